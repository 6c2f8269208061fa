//! Refinement mappings, and the tests that are generated from them.
//!
//! Each entry point calls the macro of its specification, which comes back to [`resume`] with the text.

mod binding;
pub mod check;
pub mod lines;
pub mod methods;

use proc_macro2::{Ident, TokenStream};
use syn::parse::{ParseStream, Parser};

use super::declare::Carried;
use crate::tokens::Errors;

pub fn resume(input: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let (carried, entry) = (input.parse::<Carried>()?, input.parse::<Ident>()?);
        let mut errors = Errors::default();
        let expansion = match &*entry.to_string() {
            "refines" => methods::resume(&carried, input, &mut errors)?,
            _ if carried.module.is_empty() => input.parse::<TokenStream>().map(|_| TokenStream::new())?,
            "refinement" => lines::resume(&carried, input, &mut errors)?,
            _ => check::resume(&carried, input, &mut errors)?,
        };
        Ok(if entry == "check" { quote::quote!({ #errors #expansion }) } else { quote::quote!(#errors #expansion) })
    };
    parser.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}
