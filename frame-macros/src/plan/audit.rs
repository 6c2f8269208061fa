//! What `cargo frame` is told of a function when it builds it.
//!
//! The command learns of every frame, called or not, from warnings that it forces and hides. Cargo
//! replays them for what it need not rebuild, and they come with their places in the source.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Type;

use super::frame::{FrameCheck, Mode, Path, Step};
use super::framing::Framing;
use super::reach;
use super::scope::Scope;
use crate::syntax::frame::Exit;
use crate::syntax::signature::{Hold, has_exclusive_reference, holds, lifetimes};
use crate::tokens::text;

pub const IS_ON: bool = cfg!(frame_assert_audit);

/// Whether the command has found that the `#[frame(_)]` at this place does not compile when it is checked.
pub fn is_refused(blank: Span) -> bool {
    let list = IS_ON.then(|| std::env::var("FRAME_ASSERT_REFUSED").ok()).flatten().unwrap_or_default();
    list.lines().any(|line| line == format!("{}:{}", blank.unwrap().file(), blank.unwrap().line()))
}

/// One warning: its place, and its fields with tabs between them.
pub struct Announcement(pub Span, pub String);

/// Announces a function, by its identifier and its name in reports, and each path of its frame.
pub fn announcements(
    frame: &FrameCheck,
    framing: &Framing,
    scope: &Scope,
    (ident, name): (&Ident, &str),
    body: &TokenStream,
    is_refused: bool,
) -> Vec<Announcement> {
    let is_shared = frame.roots.iter().all(|root| root.argument().is_some_and(|own| own.hold == Hold::Shared));
    let kind = [("const", scope.is_const), ("shared", is_shared)].iter().find(|kind| kind.1).map_or("", |kind| kind.0);
    let mut all = vec![Announcement(ident.span(), format!("function\t{name}\t{kind}"))];
    all.extend(framing.options.accept.iter().map(|kind| Announcement(kind.span(), format!("accept\t{kind}"))));
    if let Some(span) = framing.infer {
        all.push(Announcement(
            span,
            format!("infer\t{}", framing.options.krate.as_ref().map_or_else(|| "frame_assert".into(), text)),
        ));
        all.push(Announcement(framing.span, if is_refused { "refused" } else { "attribute" }.into()));
        return all;
    }
    // A path may be there for what the caller writes through the result, which no check sees.
    let may_be_exclusive = |output: &Type| {
        has_exclusive_reference(output)
            || holds(output, |ty| matches!(ty, Type::Path(path) if path.path.segments.iter().any(has_lifetime)))
    };
    let lends = scope.output.iter().any(|output| !lifetimes(output).is_empty() && may_be_exclusive(output))
        && scope.arguments.iter().any(|argument| argument.hold != Hold::Owned);
    let may_be_lent = |path: &Path| {
        let is_named = |fields: Vec<String>| fields.iter().any(|field| path.text.contains(field));
        lends
            && (scope.receiver().is_none()
                || !path.steps.iter().any(|step| matches!(step, Step::Part(..)))
                || reach::fields(body).is_none_or(is_named))
    };
    let paths = frame
        .attributes
        .iter()
        .filter(|attribute| attribute.exit == Exit::Return)
        .flat_map(|attribute| &attribute.paths)
        .filter(|path| frame.mode == Mode::Run && frame.roots[path.root].is_compared && !may_be_lent(path));
    all.extend(
        paths.map(|path| Announcement(path.span, format!("path\t{}\t{}\t{}", path.number, path.wildcards, path.text))),
    );
    all
}

fn has_lifetime(segment: &syn::PathSegment) -> bool {
    matches!(&segment.arguments, syn::PathArguments::AngleBracketed(all) if all.args.iter().any(|argument| matches!(argument, syn::GenericArgument::Lifetime(_))))
}
