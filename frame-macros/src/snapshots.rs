//! Keeps the expansions of the fixtures as they are meant to read. `SNAPSHOTS=overwrite` rewrites them.

use std::fs;
use std::path::Path;

use quote::{ToTokens, quote};

use crate::syntax::marker::Kind;
use crate::{attributes, model};

/// A method without its docs, expanded under its first attribute.
fn method(item: &syn::ImplItem) -> syn::ImplItemFn {
    let syn::ImplItem::Fn(mut method) = item.clone() else { panic!("expected a method") };
    let attr = method.attrs.remove(0);
    let kinds = [Kind::Frame, Kind::Observer, Kind::Requires, Kind::Ensures];
    let kind = kinds.into_iter().find(|kind| attr.path().is_ident(kind.name())).unwrap();
    let arguments = attr.meta.require_list().map_or_default(|list| list.tokens.clone());
    let method: syn::ImplItemFn =
        syn::parse2(attributes::expand(kind, arguments, &method.into_token_stream())).unwrap();
    syn::ImplItemFn { attrs: Vec::new(), ..method }
}

/// The expansions of a file's impl blocks, or of its types if it has no such block.
fn expanded(source: &str) -> String {
    let items = syn::parse_file(source).unwrap().items;
    let has_block = items.iter().any(|item| matches!(item, syn::Item::Impl(_)));
    let expand = |item: syn::Item| match item {
        syn::Item::Impl(block) if block.attrs.is_empty() => {
            let (ty, methods) = (&block.self_ty, block.items.iter().map(method));
            quote!(impl #ty { #(#methods)* })
        }
        syn::Item::Impl(block) => {
            model::getters::expand(&quote!(), &syn::ItemImpl { attrs: Vec::new(), ..block }.into_token_stream())
        }
        syn::Item::Struct(ty) if !has_block => model::derive::expand(ty.into_token_stream()),
        _ => quote!(),
    };
    prettyplease::unparse(&syn::parse2(items.into_iter().map(expand).collect()).unwrap())
}

#[test]
fn expansions_are_as_kept() {
    for name in ["keyed", "plain", "derived", "getters", "conditions", "future"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/expansions").join(name);
        let (text, kept) =
            (expanded(&fs::read_to_string(path.with_extension("rs")).unwrap()), path.with_extension("expanded"));
        if std::env::var_os("SNAPSHOTS").is_some() {
            fs::write(&kept, &text).unwrap();
        }
        assert_eq!(text, fs::read_to_string(kept).unwrap().replace('\r', ""));
    }
}
