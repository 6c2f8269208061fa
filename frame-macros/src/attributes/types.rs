//! `#[invariant]` on a struct or an enum. It writes the function that tests one value, and the derive has each walk call it.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::DeriveInput;

use crate::expand::{self, docs};
use crate::model::options::is_invariant;
use crate::plan::Plan;
use crate::syntax::condition::Conditions;
use crate::syntax::marker::{Kind, Marker};
use crate::syntax::options::When;
use crate::tokens::{Errors, code, has_word, import};

const UNDERIVED: &str = "the invariant of a type is checked where its model is walked: add `#[derive(Model)]` beside it, with no `as` for the whole type";

pub fn expand(first: Marker, mut ty: DeriveInput) -> TokenStream {
    // The type has one such function, so the first attribute takes the others in.
    let others = ty
        .attrs
        .extract_if(.., |attr| is_invariant(attr))
        .filter_map(|attr| Some(Marker::new(Kind::Law, &attr.meta.require_list().ok()?.tokens)));
    let (markers, mut errors) =
        ([Marker { kind: Kind::Law, ..first }].into_iter().chain(others).collect::<Vec<_>>(), Errors::default());
    let mut krate = None;
    for conditions in markers.iter().filter_map(|marker| Conditions::parse(marker.arguments.clone()).ok()) {
        if matches!(conditions.options.check, Some(When::Always | When::Sampled(_))) {
            errors.at(
                Span::call_site(),
                "the invariant of a type is checked with the frames that watch it: give `check` to those",
            );
        }
        ty.attrs.extend(docs::section("Invariant", &docs::conditions("", &conditions)));
        krate = krate.or(conditions.options.krate);
    }
    // A derive above has seen this attribute. One below is told of it.
    if ty.attrs.iter().any(|attr| attr.path().is_ident("derive") && has_word(attr, "Model")) {
        ty.attrs.push(syn::parse_quote!(#[model(__invariant)]));
    }
    let (name, (params, arguments, bounds), import) = (&ty.ident, ty.generics.split_for_impl(), import(krate.as_ref()));
    let this = syn::Ident::new("self", Span::call_site());
    let test = syn::parse2(code!(fn test(&#this, broken: &__frame::Cell<__frame::Option<__frame::Broken>>) {}));
    let test = errors.take(test).map(|test| expand::function(Plan::new(&markers, test)));
    let is_derived =
        ty.generics.params.is_empty().then(|| code!(__frame::assert!(<__frame::Type<#name>>::HAS_LAW, #UNDERIVED);));
    let ty = ty.to_token_stream();
    code! {
        #ty
        #errors
        const _: () = {
            #import
            #is_derived
            #[automatically_derived]
            impl #params __frame::Law for #name #arguments #bounds { #test }
        };
    }
}
