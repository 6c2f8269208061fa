//! The procedural macros of `frame-assert`. Depend on that crate, not this one: it has their docs.
//!
//! `syntax` parses, `model` writes impls of `Model`, and `check` wraps functions in their checks.

mod check;
mod configure;
mod model;
mod names;
#[cfg(test)]
mod snapshots;
#[cfg(feature = "spec")]
mod spec;
mod syntax;
mod tokens;

use proc_macro::TokenStream;

use check::marker::Kind;

#[proc_macro_derive(Model, attributes(model))]
pub fn derive_model(item: TokenStream) -> TokenStream {
    model::derive::expand(item.into()).into()
}

#[proc_macro_attribute]
pub fn model(arguments: TokenStream, item: TokenStream) -> TokenStream {
    model::getters::expand(&arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn frame(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::expand(Kind::Frame, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn observer(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::expand(Kind::Observer, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::expand(Kind::Requires, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::expand(Kind::Ensures, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::expand(Kind::Invariant, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn contract(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::traits::expand(&arguments.into(), &item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn __frame_clause(arguments: TokenStream, item: TokenStream) -> TokenStream {
    check::attribute::resume(arguments.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __assert_frame(input: TokenStream) -> TokenStream {
    check::inline::assert_frame(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __snapshot(input: TokenStream) -> TokenStream {
    check::inline::snapshot(input.into()).into()
}

#[cfg(feature = "spec")]
#[doc(hidden)]
#[proc_macro]
pub fn __spec_module(input: TokenStream) -> TokenStream {
    spec::declare::expand(input.into()).into()
}

#[cfg(feature = "spec")]
#[doc(hidden)]
#[proc_macro]
pub fn __with_spec(input: TokenStream) -> TokenStream {
    spec::mapping::resume(input.into()).into()
}

#[cfg(feature = "spec")]
#[proc_macro_attribute]
pub fn refines(arguments: TokenStream, item: TokenStream) -> TokenStream {
    spec::mapping::methods::expand(&arguments.into(), item.into()).into()
}

#[cfg(feature = "spec")]
#[proc_macro]
pub fn refinement(input: TokenStream) -> TokenStream {
    spec::mapping::lines::expand(input.into()).into()
}

#[cfg(feature = "spec")]
#[proc_macro]
pub fn check_spec(input: TokenStream) -> TokenStream {
    spec::mapping::check::expand(&input.into()).into()
}
