//! Hands the arguments to a wrapped body, so that they are dropped when and in the order that they
//! were, and so that the checks after it still see their values on entry.

use proc_macro2::{Ident, Span, TokenStream};
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Pat, Signature};

use super::After;
use crate::plan::scope::Scope;
use crate::syntax::signature::{Argument, Hold, bound_by, is_primitive};
use crate::tokens::{any, at, bare, has_word, is_punct, is_word, local, mention};

/// What is done for one argument.
pub enum Handoff {
    /// The argument is read after the body, here, and so must be `Copy`. If it is `self`, a copy is kept.
    Copied(Ident, Span),
    /// An `Option<&mut T>` or a `Pin<&mut T>` is lent to the body.
    Wrapped(Argument),
    /// A `&mut` is lent to the body.
    Reborrowed(Argument),
    /// A value is moved into the body, which binds it to this pattern. An async block takes it through a carrier.
    Moved { name: Ident, pattern: TokenStream, carrier: Option<Ident> },
    /// A parameter that has been given a name is taken apart in the body. Conditions see it through `lent`.
    Unpacked { name: Ident, pattern: Box<Pat>, lent: Option<Box<Pat>> },
}

/// The pattern without `mut` on its variables.
fn immutable(pattern: &Pat) -> Pat {
    struct Immutable;
    impl VisitMut for Immutable {
        fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
            binding.mutability = binding.mutability.filter(|_| binding.by_ref.is_some());
            visit_mut::visit_pat_ident_mut(self, binding);
        }
    }
    let mut pattern = pattern.clone();
    Immutable.visit_pat_mut(&mut pattern);
    pattern
}

/// Whether a parameter holds something that its pattern binds to no variable.
fn has_remainder(typed: &syn::PatType) -> bool {
    let is_unbound = has_word(&typed.pat, "_")
        || has_word(&typed.pat, "ref")
        || any(&typed.pat, |around| is_punct(Some(around.token()), '.'));
    is_unbound && !is_primitive(&typed.ty) && !matches!(bare(&typed.ty), syn::Type::Reference(_))
}

/// A mention of an argument, unless the tokens bind its name anew.
fn reading(tokens: &TokenStream, argument: &Argument) -> Option<proc_macro2::Ident> {
    let is_rebound = any(tokens, |around| {
        let follows_binder = is_word(around.get(-1), "let")
            || [-1, 1].iter().any(|&side| is_punct(around.get(side), '|') && !is_punct(around.get(2 * side), '|'));
        around.variable() == Some(&argument.name) && follows_binder
    });
    mention(tokens, &argument.name.to_string()).filter(|_| !is_rebound)
}

/// An async block drops what it has captured in the order that it first mentions them. This gives that order to the
/// arguments that are moved into a returned block. Those that come after a `self` that it owns are left where they are.
pub fn order_as_captured(handoffs: &mut Vec<Handoff>, scope: &Scope, block: &TokenStream) {
    let mut mentions = Vec::new();
    any(block, |around| {
        mentions.extend(around.variable().cloned());
        false
    });
    let position = |name: &Ident| mentions.iter().position(|mention| mention == name);
    let owner = scope.receiver().filter(|own| own.hold == Hold::Counted).and_then(|own| position(&own.name));
    let place = |handoff: &Handoff| if let Handoff::Moved { name, .. } = handoff { position(name) } else { None };
    let is_plain = |handoff: &Handoff| matches!(handoff, Handoff::Moved { name, .. } if scope.arguments.iter().any(|own| own.name == *name && own.mutability.is_none() && own.is_by_value()));
    handoffs.retain(|handoff| owner.is_none() || place(handoff) < owner || !is_plain(handoff));
    handoffs.sort_by_key(|handoff| std::cmp::Reverse(place(handoff).unwrap_or(usize::MAX)));
}

/// An argument in `locked` is not reborrowed, since the result is to borrow from it. `attributes` holds the tokens
/// of all the attributes. The pair says whether the body is async, and whether it is a block that is returned.
pub fn hand_over(
    scope: &mut Scope,
    sig: &mut Signature,
    after: &After,
    attributes: &TokenStream,
    locked: &[&Argument],
    (is_async, is_returned): (bool, bool),
) -> Vec<Handoff> {
    let (mut all, mut follows_owned) = (Vec::new(), false);
    let is_mentioned = |argument: &Argument| mention(attributes, &argument.name.to_string()).is_some();
    for (index, input) in std::mem::take(&mut sig.inputs).into_iter().enumerate() {
        let FnArg::Typed(mut typed) = input.clone() else {
            let receiver = scope.receiver().filter(|receiver| receiver.hold == Hold::Owned);
            follows_owned = receiver.is_some();
            all.extend(
                receiver.and_then(|own| Some(Handoff::Copied(own.name.clone(), reading(&after.late, own)?.span()))),
            );
            sig.inputs.push(input);
            continue;
        };
        if follows_owned && has_remainder(&typed) && !scope.is_const && !is_returned {
            // What is not bound is dropped with its parameter, so that needs a name.
            let (name, ty) = (local(&format!("argument{index}")), &typed.ty);
            let (carrier, lent) = (
                is_async.then(|| scope.fresh("moved")),
                bound_by(&input).iter().any(is_mentioned).then(|| immutable(&typed.pat).into()),
            );
            all.push(Handoff::Moved { name: name.clone(), pattern: quote::quote!(mut #name), carrier });
            all.push(Handoff::Unpacked { name: name.clone(), pattern: typed.pat.clone(), lent });
            sig.inputs
                .extend([syn::parse_quote!(#[cfg(doc)] #input), syn::parse_quote!(#[cfg(not(doc))] #name: #ty)]
                    as [FnArg; 2]);
            continue;
        }
        for argument in bound_by(&input) {
            let (Argument { name, mutability, .. }, is_read) = (&argument, after.reads(&argument));
            if scope.arguments.iter().all(|passed| passed.name != *name) {
                continue;
            }
            if argument.is_wrapped_borrow() && is_read {
                all.push(Handoff::Wrapped(argument));
                continue;
            }
            if argument.hold == Hold::Unique
                && is_read
                && (mutability.is_some() || locked.iter().all(|locked| locked.name != *name))
            {
                all.push(Handoff::Reborrowed(argument.clone()));
            } else if argument.is_by_value() || mutability.is_some() || (is_async && argument.hold == Hold::Unique) {
                let (pattern, mut name, mut carrier) =
                    (quote::quote!(#mutability #name), name.clone(), is_async.then(|| scope.fresh("moved")));
                let is_idle = name.to_string().starts_with('_')
                    && !is_mentioned(&argument)
                    && argument.hold == Hold::Owned
                    && !argument.is_wrapped_borrow();
                if let (Pat::Ident(binding), true, false) = (&mut *typed.pat, is_idle, scope.is_const) {
                    // It is passed on under a name that only looks the same, for lints would object.
                    name.set_span(at(name.span()));
                    (binding.ident, carrier) = (name.clone(), Some(name.clone()));
                }
                all.push(Handoff::Moved { name, pattern, carrier });
            }
            if let Some(reading) = reading(&after.late, &argument).filter(|_| argument.is_by_value() && !scope.is_const)
            {
                all.push(Handoff::Copied(argument.name.clone(), reading.span()));
            }
            follows_owned |= argument.is_by_value();
        }
        *typed.pat = immutable(&typed.pat);
        sig.inputs.push(FnArg::Typed(typed));
    }
    all
}
