//! What a check adds when `cargo frame` builds it.
//!
//! The command learns of every frame, called or not, from warnings that it forces and hides: cargo
//! replays them for what it need not rebuild, and they come with their places in the source.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;

use super::frame::Pieces;
use super::user::Scope;
use crate::check::plan::roots::Root;
use crate::check::plan::{Framing, reach};
use crate::syntax::frame::{KeyKind, Path, Step};
use crate::syntax::signature::{Hold, is_primitive, lifetimes};
use crate::tokens::{code, has_word, text};

pub const IS_ON: bool = cfg!(frame_assert_audit);

/// An expression for the id of a function, the same in every build of it.
fn id(scope: &Scope, framing: &Framing) -> TokenStream {
    let (function, place) = (&scope.function, ["file", "line", "column"].map(|name| Ident::new(name, framing.span)));
    let place = place.iter().map(|name| quote::quote_spanned!(framing.span=> ::core::#name!()));
    code!(::core::concat!(#(#place, ":",)* #function))
}

fn announce(id: &TokenStream, span: Span, fields: &[&str]) -> TokenStream {
    let (name, fields) = (Ident::new("Announced", span), fields.join("\t"));
    code!({ #[deprecated = ::core::concat!("frame-assert\t", #id, "\t", #fields)] struct #name; let _ = #name; })
}

fn wildcards(path: &Path) -> usize {
    fn count(keys: &[crate::syntax::frame::Key]) -> usize {
        keys.iter()
            .map(|key| {
                if let KeyKind::Tuple(keys) = &key.kind {
                    count(keys)
                } else {
                    usize::from(matches!(key.kind, KeyKind::Every | KeyKind::Star))
                }
            })
            .sum()
    }
    path.steps.iter().map(|step| if let Step::Keys(keys, _) = step { count(keys) } else { 0 }).sum()
}

/// Announces a function, and each path of its frame. `routes` gives the path of each of
/// the site's, and whether its root is compared.
pub fn announcements(scope: &Scope, framing: &Framing, body: &TokenStream, routes: &[(&Path, bool)]) -> TokenStream {
    let id = id(scope, framing);
    let mut code = announce(
        &id,
        scope.span.unwrap_or(framing.span),
        &["function", &scope.function, if scope.is_const { "proved" } else { "" }],
    );
    code.extend(framing.infer.map(|span| {
        announce(&id, span, &["infer", &framing.options.krate.as_ref().map_or_else(|| "frame_assert".into(), text)])
    }));
    code.extend(framing.infer.map(|_| announce(&id, framing.span, &["attribute"])));
    let lends = scope.output.iter().any(|output| !lifetimes(output).is_empty())
        && scope.arguments.iter().any(|argument| argument.hold != Hold::Owned);
    for (index, (path, is_compared)) in routes.iter().enumerate().filter(|_| framing.infer.is_none()) {
        let is_exclusive =
            scope.output.iter().any(|output| text(output).to_lowercase().contains("mut") || has_word(output, "Entry"));
        let may_be_named = |fields: Vec<String>| {
            path.steps.iter().all(|step| !matches!(step, Step::Part(..)))
                || fields.iter().any(|field| path.text.contains(field))
                || scope.receiver().is_none()
        };
        if *is_compared && !(lends && is_exclusive && reach::fields(body).is_none_or(may_be_named)) {
            code.extend(announce(
                &id,
                path.span,
                &["path", &index.to_string(), &wildcards(path).to_string(), &path.text],
            ));
        }
    }
    code
}

/// Says of a function that is announced already that it cannot be checked.
pub fn refusal(announced: &TokenStream) -> TokenStream {
    crate::tokens::rewrite(announced.clone(), &mut |around| {
        (around.token().to_string() == "\"attribute\"").then(|| (1, code!("refused")))
    })
}

/// Has a check gather what the command needs.
pub fn extend(pieces: &mut Pieces, scope: &Scope, framing: &Framing, roots: &[Root]) {
    let probed = |value: TokenStream| code!((&__frame::Probe(#value)).or_nothing());
    pieces.shared.extend(code!(let mut audit = <__frame::audit::Audit as ::core::default::Default>::default();));
    for (index, root) in roots.iter().enumerate().filter(|(_, root)| !root.is_optional) {
        let value = &root.value;
        pieces.early.extend(code!(audit.root(#index, (&__frame::Probe(#value)).schema());));
    }
    for argument in scope.arguments.iter().filter(|argument| !argument.is_receiver() && argument.hold != Hold::Unique) {
        let (name, written) = (&argument.name, argument.name.to_string());
        let lend = (argument.hold != Hold::Shared || argument.ty.is_none()).then(|| code!(&));
        let value = code!(&{ use __frame::audit::{IfModelled as _, IfUnmodelled as _}; (&__frame::audit::Candidate(#lend #name)).model() });
        pieces.early.extend(code!(audit.candidate(&mut before, #written, #value);));
    }
    let is_whole = |output: &syn::Type| lifetimes(output).is_empty() && !has_word(output, "impl");
    let has_result = scope.output.as_ref().is_some_and(is_whole)
        && scope.arguments.iter().all(|argument| {
            argument.name.unraw() != "result" && !(argument.is_receiver() && argument.hold == Hold::Owned)
        });
    if has_result && !pieces.is_unread.iter().all(|is_unread| *is_unread) {
        let (result, success) = (probed(code!(returned)), probed(code!(success)));
        pieces.later.extend(code! {
            use __frame::audit::{IfFallible as _, IfInfallible as _};
            audit.candidate(&mut after, "result", #result);
            if let __frame::Some(success) = audit.success((&__frame::audit::Returned(returned)).split()) {
                audit.candidate(&mut after, "in result", #success);
            }
        });
    }
    let id = id(scope, framing);
    pieces.epilogue = code!(audit.note(#id, &mut check););
}

/// Whether a receiver that may change whole is sure to be readable after the body.
pub fn is_readable(scope: &Scope) -> bool {
    scope.receiver().is_some_and(crate::syntax::signature::Argument::is_plain_borrow_of_self)
        && scope.output.as_ref().is_some_and(is_primitive)
}
