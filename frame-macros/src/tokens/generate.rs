//! Writes code that the user's cannot name, and whose errors land on the user's tokens.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Path;

use super::scan::rewrite;

/// The span of generated code that stands for the user's at `span`. Lints leave it alone, errors
/// land on the user's token, and its variables are hidden from the user's code.
pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A variable that the user's code cannot name.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Like `quote!`, for code whose variables the user's code cannot name.
macro_rules! code {
    ($($span:ident $(($($none:literal)?))?).+ => $($tokens:tt)*) => {{
        let span = $crate::tokens::at($($span $(($($none)?))?).+);
        quote::quote_spanned!(span=> $($tokens)*)
    }};
    ($($tokens:tt)*) => {{
        let span = proc_macro2::Span::mixed_site();
        quote::quote_spanned!(span=> $($tokens)*)
    }};
}
pub(crate) use code;

pub fn crate_path(path: Option<&Path>) -> TokenStream {
    path.map_or_else(|| quote!(::frame_assert), ToTokens::to_token_stream)
}

/// Brings the runtime into scope as `__frame`, which is all that generated code names.
pub fn import(path: Option<&Path>) -> TokenStream {
    let path = crate_path(path);
    code!(use #path::__private::{self as __frame, probing::*};)
}

/// The user's types and lifetimes, as generated code, which lints leave alone.
pub fn generated(tokens: impl ToTokens) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| {
        let mut token = around.token().clone();
        token.set_span(at(token.span()));
        (!matches!(token, TokenTree::Group(_)) && around.token().to_string() != "$crate").then(|| (1, token.into()))
    })
}

/// A `Field` for a place such as `self.len`, which may lie in a packed struct.
pub fn field(place: impl ToTokens) -> TokenStream {
    // It is used at once, and as a gate only where the user's code borrows the place too.
    code!((match &raw const #place { field => unsafe { __frame::Field::new(field) } }))
}

/// A statement that gives a warning, which the user may allow or deny. A macro can give one only through a lint.
#[cfg(feature = "spec")]
pub fn warning(name: &str, span: Span, message: &str) -> TokenStream {
    let name = Ident::new(name, span);
    code!({ #[deprecated(note = #message)] struct #name; let _ = #name; })
}

/// A statement that gives a warning, which stays one even where warnings are denied.
pub fn reminder(span: Span, message: &str) -> TokenStream {
    quote::quote_spanned!(span=> #[warn(warnings, unfulfilled_lint_expectations)] { #[expect(unused_labels, reason = #message)] {} })
}
