//! The procedural macros of `frame-assert`. Depend on that crate, not this one: it has their docs.
//!
//! An attribute's tokens are parsed by `syntax`, turned into a `plan` that holds every decision and reports every
//! error, and written out by `expand`, which cannot fail. Each module imports only those above it.

// Tools for token streams.
mod tokens;

// The parsers.
mod syntax;

// `#[derive(Model)]` and `#[model]`.
mod model;

// Every rule and decision about a checked function, as data.
mod plan;

// From a plan to tokens.
mod expand;

// Where attributes stand, and how those of one function find each other.
mod attributes;

// Algebraic specifications.
#[cfg(feature = "spec")]
mod spec;

// `explore!`.
#[cfg(feature = "explore")]
mod explore;

#[cfg(test)]
mod snapshots;

use proc_macro::TokenStream;

use syntax::marker::Kind;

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
    attributes::expand(Kind::Frame, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn observer(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::Observer, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn panic_safe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::PanicSafe, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn cancel_safe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::CancelSafe, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::Requires, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::Ensures, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::expand(Kind::Invariant, arguments.into(), &item.into()).into()
}

#[proc_macro_attribute]
pub fn contract(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::traits::expand(&arguments.into(), &item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn __frame_clause(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attributes::resume(arguments.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __assert_frame(input: TokenStream) -> TokenStream {
    attributes::assert_frame(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __snapshot(input: TokenStream) -> TokenStream {
    attributes::snapshot(input.into()).into()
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

#[cfg(feature = "explore")]
#[doc(hidden)]
#[proc_macro]
pub fn __explore(input: TokenStream) -> TokenStream {
    explore::expand(&input.into()).into()
}
