//! Writes what a check adds when `cargo frame` builds it.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;

use super::frame::Frame;
use super::{Function, Hooks};
use crate::plan::audit::Announcement;
use crate::plan::clauses::Clauses;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::code;

/// An expression for the id of a function whose frame is at `span`. It is the same in every build.
fn id(span: Span, name: &str) -> TokenStream {
    let place = ["file", "line", "column"]
        .map(|name| Ident::new(name, span))
        .map(|name| quote::quote_spanned!(span=> ::core::#name!()));
    code!(::core::concat!(#(#place, ":",)* #name))
}

pub(super) fn announce(all: &[Announcement], frame: Span, clauses: &Clauses, function: &Ident) -> TokenStream {
    let announce = |Announcement(span, fields): &Announcement| {
        let (name, id) = (
            Ident::new("Announced", *span),
            id(frame, &clauses.name.clone().unwrap_or_else(|| function.unraw().to_string())),
        );
        code!({ #[deprecated = ::core::concat!("frame-assert\t", #id, "\t", #fields)] struct #name; #[allow(deprecated)] let _ = #name; })
    };
    all.iter().map(announce).collect()
}

/// The statement that starts the record of a call.
pub(super) fn start(function: &Function<'_>, frame: Span) -> TokenStream {
    let id = id(frame, &function.checks.name);
    code!(let mut audit = __frame::audit::Audit::new(#id);)
}

/// The statements that gather what the command needs at each end, and the one that notes the call.
pub(super) fn hooks(function: &Function<'_>, frame: &Frame<'_>) -> (Hooks, TokenStream) {
    let mut hooks = Hooks::default();
    for (index, root) in frame.plan.roots.iter().enumerate().filter(|(_, root)| !root.is_optional) {
        let object = frame.object(root);
        hooks.before.extend(code!(audit.root(#index, (&__frame::Probe(&*#object)).schema());));
    }
    for argument in function
        .checks
        .scope
        .arguments
        .iter()
        .filter(|argument| !argument.is_receiver() && argument.hold != Hold::Unique)
    {
        let (name, written) = (&argument.name, argument.name.to_string());
        let lend = (argument.hold != Hold::Shared || argument.ty.is_none()).then(|| code!(&));
        let value = code!(&{ use __frame::audit::{IfModelled as _, IfUnmodelled as _}; (&__frame::audit::Candidate(#lend #name)).model() });
        hooks.before.extend(code!(audit.candidate(&mut check, #written, #value);));
    }
    if frame.plan.audits_result {
        hooks.after = code! {
            use __frame::audit::{IfFallible as _, IfInfallible as _};
            check.drop_provisional();
            audit.candidate(&mut check, "result", (&__frame::Probe(returned)).or_nothing());
            if let __frame::Some(success) = audit.success((&__frame::audit::Returned(returned)).split()) {
                audit.candidate(&mut check, "in result", (&__frame::Probe(success)).or_nothing());
            }
        };
    }
    if function.checks.scope.receiver().is_some_and(Argument::is_plain_borrow_of_self) && frame.model.is_none() {
        hooks
            .before
            .extend(code!(audit.is_frozen = <__frame::Type<Self>>::HAS_MODEL && <__frame::Type<Self>>::IS_FROZEN;));
    }
    (hooks, code!(audit.note(&mut check);))
}
