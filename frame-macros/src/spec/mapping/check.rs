//! `check_spec!(Stack[u8] is Vec<u8>, options)`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Expr, Token};

use super::binding::Binding;
use super::lines::subject;
use crate::spec::declare::Carried;
use crate::spec::theory::MAIN;
use crate::tokens::{Errors, code};

pub fn expand(input: &TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| Ok((subject(input)?.0.path, input.parse::<TokenStream>()?).0);
    parser.parse2(input.clone()).map_or_else(syn::Error::into_compile_error, |path| quote!(#path!(check #input)))
}

pub fn resume(carried: &Carried, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<TokenStream> {
    let ((target, this), mut options) = (subject(input)?, Vec::<(Ident, Expr)>::new());
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        options.push((input.parse()?, input.parse::<Token![=]>().and_then(|_| input.parse())?));
    }
    let Some(binding) = Binding::new(carried, &target, &this, false, errors) else { return Ok(TokenStream::new()) };
    let mut take =
        |name: &str| options.iter().position(|(known, _)| known == name).map(|index| options.remove(index).1);
    let settings = ["seed", "cases"].map(|name| take(name).map(|value| (Ident::new(name, value.span()), value)));
    let settings: Vec<_> =
        settings.into_iter().flatten().map(|(name, value)| code!(settings.#name = #value;)).collect();
    let pools = binding.theory.parameters().map(|sort| {
        let (store, ty) = (Binding::store(sort), &binding.types[sort]);
        let elements = take(&binding.theory.sorts[sort].name)
            .map_or_else(|| code!(ty.span() => settings.elements::<#ty>()), |elements| quote!(#elements));
        code!(#store.pool(#elements))
    });
    let pools: Vec<_> = pools.collect();
    for (unknown, _) in options {
        errors.add(&unknown, format!("unknown option `{unknown}`: expected `seed`, `cases`, or a parameter and its values, as in `Element = [1, 2]`"));
    }
    let (import, stores, mapping) = (binding.import(), binding.new_stores(), binding.mapping(MAIN));
    let (own, parameters) = (Binding::stores([MAIN]), Binding::stores(binding.theory.parameters()));
    Ok(code! {
        #import #stores
        let mut settings = __spec::Settings::OF_SPEC;
        #(#settings)*
        let settings = settings.or_from_environment();
        #mapping::machine(#own.0, #parameters).0.check(&settings, &[#(#pools),*]);
    })
}
