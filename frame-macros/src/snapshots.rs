//! Keeps the expansions of the fixtures as they are meant to read. `SNAPSHOTS=overwrite` rewrites them.

use std::fs;
use std::path::Path;

use quote::{ToTokens, quote};

use crate::check::attribute;
use crate::check::marker::Kind;

fn expanded(source: &str) -> String {
    let blocks = syn::parse_file(source).unwrap().items.into_iter().filter_map(|item| match item {
        syn::Item::Impl(block) => Some(block),
        _ => None,
    });
    let expand = |block: syn::ItemImpl| {
        let methods = block.items.iter().map(|item| {
            let syn::ImplItem::Fn(mut method) = item.clone() else { panic!("expected a method") };
            let attr = method.attrs.remove(0);
            let kind = if attr.path().is_ident("frame") { Kind::Frame } else { Kind::Observer };
            let arguments = attr.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
            let mut method: syn::ImplItemFn =
                syn::parse2(attribute::expand(kind, arguments, &method.into_token_stream())).unwrap();
            method.attrs.clear();
            method
        });
        let ty = &block.self_ty;
        quote!(impl #ty { #(#methods)* })
    };
    prettyplease::unparse(&syn::parse2(blocks.map(expand).collect()).unwrap())
}

#[test]
fn expansions_are_as_kept() {
    for name in ["keyed", "plain"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/expansions").join(name);
        let (text, kept) =
            (expanded(&fs::read_to_string(path.with_extension("rs")).unwrap()), path.with_extension("expanded"));
        if std::env::var_os("SNAPSHOTS").is_some() {
            fs::write(&kept, &text).unwrap();
        }
        assert_eq!(text, fs::read_to_string(kept).unwrap().replace('\r', ""));
    }
}
