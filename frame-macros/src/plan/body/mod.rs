//! Decides how a body is run, so that every exit is checked and nothing else about it changes.
//!
//! A body with no exit but its end stays a block. A closure sees every exit, and so does an async block. Where a
//! closure would lose the caller's location, or keep the object locked, the exits are found by reading the body instead.

pub mod arguments;
pub mod direct;
pub mod exits;
pub mod future;
mod locals;
pub mod places;
pub mod reach;
pub mod receiver;
mod stops;

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use syn::{Signature, Type, TypeParamBound};

use self::arguments::Handoff;
use self::direct::Direct;
use self::exits::{Exits, Pick};
use self::future::{Future, Making};
use self::receiver::Lending;
use super::notes::{self, Noting};
use super::scope::Scope;
use crate::syntax::function::Function;
use crate::syntax::signature::{Argument, Hold, holds, is_borrowed_from};
use crate::tokens::{Errors, regroup};

/// What the checks do after the body.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct After {
    /// Whether they do anything.
    pub is_due: bool,
    /// The user's expressions that they evaluate.
    pub late: TokenStream,
    /// The arguments that they read.
    pub read: Vec<Ident>,
    pub needs_result: bool,
    /// Whether they need the whole of the result, for the object in it.
    pub inspects_result: bool,
    /// Whether the body is to take notes, and then whether its callers count on them.
    pub notes: Option<bool>,
    /// Whether the receiver must have a model.
    pub needs_model: bool,
    /// Whether they look at a panic or a cancellation, and whether at the latter.
    pub has_exits: bool,
    pub is_cancelled: bool,
    /// The places that a returned borrow may write to. There are none if a condition is to see what it did.
    pub allowed: Vec<reach::Allowed>,
}

impl After {
    pub fn reads(&self, argument: &Argument) -> bool {
        self.read.contains(&argument.name)
    }
}

pub struct Body {
    pub form: Form,
    /// The user's block, with whatever changes its form needs.
    pub block: Group,
    pub is_async: bool,
    pub is_tracking_caller: bool,
    pub needs_result: bool,
    pub handoffs: Vec<Handoff>,
    pub lending: Lending,
    pub noting: Option<Noting>,
    /// The exclusive borrows that are read after it.
    pub lent: Vec<Argument>,
}

pub enum Form {
    /// Nothing comes after the body, so it stays where it is.
    InPlace,
    /// It has no way out but its end, so it runs as a block.
    Direct(Direct),
    /// It runs as a closure or an async block.
    Enclosed,
    /// It stays the last expression, and a guard that holds these exclusive borrows checks when it is dropped.
    Guarded(Vec<Argument>),
    /// Its exits leave a labelled block. Those that pick a place have a block each.
    Labelled { picks: Vec<Pick>, has_picks_in_place: bool },
}

/// A returned closure learns its signature only as the function's last expression.
fn is_closure(output: &Type) -> bool {
    let is_call = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.iter().any(|segment| matches!(segment.arguments, syn::PathArguments::Parenthesized(_))));
    holds(output, |ty| matches!(ty, Type::ImplTrait(opaque) if opaque.bounds.iter().any(is_call)))
}

impl Body {
    /// `sig` is the function's new signature, which may lose a `mut` or gain a name for a `_`. The triple holds the
    /// block to run, the future that it belongs to, and whether something must know when that block is polled.
    pub fn new(
        scope: &mut Scope,
        after: &After,
        (function, sig): (&Function, &mut Signature),
        (block, future, is_tracked): (Group, Option<&Future>, bool),
        attributes: &TokenStream,
        errors: &mut Errors,
    ) -> Self {
        let is_async = sig.asyncness.is_some() || future.is_some();
        let is_tracking_caller = function.has_attr("track_caller") && !is_async;
        let mut body = Self {
            form: Form::InPlace,
            block,
            is_async,
            is_tracking_caller,
            needs_result: after.needs_result,
            handoffs: Vec::new(),
            lending: Lending::None,
            noting: None,
            lent: Vec::new(),
        };
        let making = future.and_then(|future| future.making.as_ref());
        if !after.is_due && !is_tracked && making.is_none() {
            body.take_notes(scope, after, sig);
            return body;
        }
        body.form = Form::Enclosed;
        if let Some(Making::Whole { .. }) = making {
            return body;
        }
        let output = scope.output.clone().unwrap_or_else(|| syn::parse_quote!(_));
        let lent: Vec<_> = scope
            .arguments
            .iter()
            .filter(|argument| argument.is_exclusive_borrow() && after.reads(argument))
            .cloned()
            .collect();
        let has_borrowed_receiver = scope.receiver().is_some_and(|receiver| receiver.reference().is_some());
        let locked: Vec<_> =
            lent.iter().filter(|argument| is_borrowed_from(&output, argument, has_borrowed_receiver)).collect();
        if making.is_none() {
            body.handoffs = arguments::hand_over(scope, sig, after, attributes, &locked, (is_async, future.is_some()));
            if future.is_some() {
                arguments::order_as_captured(&mut body.handoffs, scope, &body.block.stream());
            }
        }
        let (can_be_guarded, mut is_lent) = (
            !scope.is_const && !is_async && !after.needs_result && !after.has_exits,
            lent.iter().any(Argument::is_receiver),
        );
        // Such a receiver is anything but `&self` or `&mut self`.
        let has_other_receiver = scope.receiver().is_some_and(|receiver| !receiver.is_plain_borrow_of_self());
        let is_read = !locked.is_empty() || scope.is_const || is_tracking_caller;
        match is_read.then(|| syn::parse2::<syn::Block>(body.block.to_token_stream())) {
            None if is_closure(&output) && can_be_guarded => body.form = Form::Guarded(lent.clone()),
            None if !is_async && !after.has_exits && !has_other_receiver => {
                body.form = Direct::of(&body.block).map_or(Form::Enclosed, Form::Direct);
            }
            // The compiler will say what is wrong with a body that does not parse.
            None | Some(Err(_)) => {}
            Some(Ok(parsed)) if locked.is_empty() && can_be_guarded && exits::hides_exit(&parsed) => {
                body.form = Form::Guarded(lent.clone());
            }
            Some(Ok(mut parsed)) => {
                let is_unsafe =
                    matches!(sig.safety, syn::Safety::Unsafe(_)) || crate::tokens::has_word(&body.block, "unsafe");
                body.form =
                    Exits::of_function(&mut parsed, scope, after, (&output, &locked), (is_async, is_unsafe), errors);
                body.block = regroup(&body.block, parsed.stmts.iter().map(ToTokens::to_token_stream).collect());
                is_lent &= !locked.iter().any(|argument| argument.is_receiver());
                is_lent |= scope.receiver().is_some_and(|receiver| receiver.hold == Hold::Pinned);
            }
        }
        // A note moves nothing, and the body is quicker to search without its notes.
        let is_moved = is_lent && receiver::is_moved(&body.block.stream());
        body.take_notes(scope, after, sig);
        if after.is_cancelled {
            body.block = stops::marked(&body.block);
            body.lent = scope
                .arguments
                .iter()
                .filter(|own| (own.is_exclusive_borrow() || own.is_wrapped_borrow()) && after.reads(own))
                .cloned()
                .collect();
        }
        (body.lending, body.block) = match body.form {
            // The guard that checks a cancellation holds `self`, and lends it under another name.
            _ if after.is_cancelled && is_lent => (Lending::Reborrowed, receiver::renamed(&body.block)),
            Form::Guarded(_) if is_lent => (Lending::None, receiver::renamed(&body.block)),
            Form::Guarded(_) => (Lending::None, body.block),
            _ => receiver::lend(scope, (is_lent, is_moved, is_async, future.is_some()), sig, &body.block),
        };
        if matches!(body.lending, Lending::Reborrowed) || matches!(body.form, Form::Guarded(_) if is_lent) {
            receiver::make_mutable_if_pinned(scope, sig);
        }
        body
    }

    fn take_notes(&mut self, scope: &Scope, after: &After, sig: &Signature) {
        let (Some(is_helper), Some(receiver)) = (after.notes, scope.receiver()) else { return };
        let this = (&receiver.name, after.needs_model);
        let noted = match &mut self.form {
            _ if matches!(sig.safety, syn::Safety::Unsafe(_)) || receiver.mutability.is_some() => None,
            // A helper that panics hands up no notes, and a guard holds the check.
            _ if after.has_exits => None,
            Form::Guarded(_) => None,
            Form::Labelled { picks, .. } => notes::take(this, &self.block, picks),
            Form::InPlace | Form::Direct(_) | Form::Enclosed => notes::take(this, &self.block, &mut []),
        };
        let paths = noted.map(|(block, paths)| {
            self.block = block;
            paths
        });
        self.noting = (is_helper || paths.is_some()).then_some(Noting { paths, is_helper });
    }
}
