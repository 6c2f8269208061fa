//! Spellings that a model and a frame must agree on.

use proc_macro2::{Ident, Literal, Span};

/// The field of a shape that stands for a part.
pub fn part_field(name: &str, span: Span) -> Ident {
    if name.starts_with(|first: char| first.is_ascii_digit()) || ["self", "Self", "super", "crate", "_"].contains(&name)
    {
        Ident::new(&format!("_{name}"), span)
    } else if name != "gen" && syn::parse_str::<Ident>(name).is_ok() {
        Ident::new(name, span)
    } else {
        Ident::new_raw(name, span)
    }
}

/// The constant that stands for a view in types.
pub fn view_id(view: &str) -> Literal {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    Literal::u64_unsuffixed(BuildHasherDefault::<DefaultHasher>::default().hash_one(view))
}
