//! The model of a trait: the methods that it marks `#[model]`, called on any type that implements it.

use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::Path;

use super::getters::candidate;
use super::options::{TypeOptions, is_model};
use super::parts::Record;
use super::subject::{Subject, receiver};
use crate::syntax::function::Block;
use crate::tokens::{Errors, code, substitute};

/// The type that wraps a receiver, as a method of the trait names it, and the items that define it.
pub fn model_of_trait(
    header: &syn::ItemTrait,
    block: &mut Block,
    krate: Option<Path>,
    errors: &mut Errors,
) -> Option<(TokenStream, TokenStream)> {
    let (name, (_, arguments, _), this) = (&header.ident, header.generics.split_for_impl(), receiver());
    let getters = block.functions().filter(|function| function.attrs.iter().any(is_model));
    let mut candidates: Vec<_> = getters
        .filter_map(|function| {
            candidate(function, |getter| code!(getter.span() => <__Self as #name #arguments>::#getter(#this.0)), errors)
        })
        .collect();
    if candidates.is_empty() {
        return None;
    }
    for candidate in &mut candidates {
        candidate.ty = errors.take(syn::parse2(substitute(&candidate.ty, "Self", &code!(__Self))))?;
    }
    let mut generics = header.generics.clone();
    generics.params.iter_mut().for_each(|param| match param {
        syn::GenericParam::Type(param) => param.default = None,
        syn::GenericParam::Const(param) => param.default = None,
        syn::GenericParam::Lifetime(_) => {}
    });
    generics.params.insert(0, syn::parse_quote!('__this));
    generics.params.push(syn::parse_quote!(__Self: ?::core::marker::Sized + #name #arguments));
    let wrapper = format_ident!("__ModelOf{name}", span = Span::mixed_site());
    let (params, own_arguments, bounds) = generics.split_for_impl();
    let lifetimes = header.generics.lifetimes().map(|param| &param.lifetime);
    let types = header.generics.type_params().map(|param| &param.ident);
    let definition = code! {
        struct #wrapper #params (&'__this __Self, ::core::marker::PhantomData<(#(&#lifetimes (),)* #(*const #types,)*)>) #bounds;

        impl #params #wrapper #own_arguments #bounds {
            fn of(this: &'__this __Self) -> Self {
                Self(this, ::core::marker::PhantomData)
            }
        }
    };
    let named = substitute(substitute(own_arguments.as_turbofish(), "__Self", &code!(Self)), "__this", &code!(_));
    let subject = Subject {
        name: name.clone(),
        this: code!(#wrapper #own_arguments),
        owner: (code!(__Self), code!(#this.0)),
        options: TypeOptions { krate, ..TypeOptions::default() },
        records: vec![Record::new(name.clone(), candidates, false, errors)],
        generics,
        is_enum: false,
        is_ordinary: false,
        is_raw: false,
        unseen: Vec::new(),
    };
    let model = subject.expand(errors);
    Some((code!(#wrapper #named), code!(#definition #model)))
}
