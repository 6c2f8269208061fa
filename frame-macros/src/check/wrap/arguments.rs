//! Hands the arguments to a wrapped body, so that they are dropped when and in the order that they
//! were, and so that the hooks after it still see their values on entry.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Pat, Signature};

use crate::check::hooks::Hooks;
use crate::check::hooks::user::Scope;
use crate::syntax::signature::{Argument, Hold, bound_by, is_primitive};
use crate::tokens::{any, at, bare, code, has_word, is_punct, is_word, local, mention, rename};

#[derive(Default)]
pub struct Handover {
    /// Statements that come before the hooks.
    pub outer: TokenStream,
    /// Statements that come first in the body.
    pub inner: TokenStream,
    /// Statements that come between the hooks and the body.
    moves: TokenStream,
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

impl Handover {
    /// An argument in `locked` is not reborrowed: the result is to borrow from it.
    pub fn new(scope: &Scope, sig: &mut Signature, hooks: &mut Hooks, locked: &[&Argument]) -> Self {
        let (mut handover, mut follows_owned) = (Self::default(), false);
        for (index, input) in std::mem::take(&mut sig.inputs).into_iter().enumerate() {
            let FnArg::Typed(mut typed) = input.clone() else {
                let receiver = scope.receiver().filter(|receiver| receiver.hold == Hold::Owned);
                follows_owned = receiver.is_some();
                if let Some(reading) = receiver.and_then(|receiver| reading(&hooks.late, receiver)) {
                    let name = receiver.map(|receiver| &receiver.name);
                    handover
                        .outer
                        .extend(code!(reading.span() => let self_on_entry = __frame::OnEntry::on_entry(&#name);));
                    hooks.after = rename(&hooks.after, "self", &local("self_on_entry"));
                }
                sig.inputs.push(input);
                continue;
            };
            if follows_owned && has_remainder(&typed) && !scope.is_const && !scope.is_returned {
                // What is not bound is dropped with its parameter, so that needs a name.
                let (name, pattern, lent) =
                    (local(&format!("argument{index}")), typed.pat.clone(), immutable(&typed.pat));
                if bound_by(&input).iter().any(|argument| mention(&hooks.before, &argument.name.to_string()).is_some())
                {
                    handover.outer.extend(code!(let #lent = &#name;));
                }
                handover.by_value(scope, &name, &code!(mut #name));
                handover.inner.extend(code!(let #pattern = #name;));
                let ty = &typed.ty;
                sig.inputs
                    .extend([syn::parse_quote!(#[cfg(doc)] #input), syn::parse_quote!(#[cfg(not(doc))] #name: #ty)]
                        as [FnArg; 2]);
                continue;
            }
            let is_passed = |argument: &Argument| scope.arguments.iter().any(|passed| passed.name == argument.name);
            for argument in bound_by(&input).into_iter().filter(is_passed) {
                let (Argument { name, mutability, .. }, Hooks { before, after, .. }) = (&argument, &*hooks);
                let is_locked = locked.iter().any(|locked| locked.name == *name);
                if argument.is_wrapped_borrow() && mention(&hooks.after, &name.to_string()).is_some() {
                    handover.outer.extend(rebinding(&code!(mut #name), &code!(#name)));
                    handover.rebind(&code!(#mutability #name), &code!(__frame::Reborrow::reborrow(&mut #name)));
                    continue;
                }
                if argument.hold == Hold::Unique
                    && mention(&hooks.after, &name.to_string()).is_some()
                    && (!is_locked || mutability.is_some())
                {
                    handover.rebind(&code!(#mutability #name), &code!(&mut *#name));
                } else if argument.is_by_value()
                    || mutability.is_some()
                    || (scope.is_async && argument.hold == Hold::Unique)
                {
                    let is_idle = name.to_string().starts_with('_')
                        && mention(code!(#before #after), &name.to_string()).is_none();
                    if let (Pat::Ident(binding), true, false) = (&mut *typed.pat, is_idle, scope.is_const) {
                        // It is passed on under a name that only looks the same, for lints would object.
                        binding.ident.set_span(at(name.span()));
                        let twin = &binding.ident;
                        handover.moves.extend(code!(let #twin = __frame::Moved(#twin);));
                        handover.rebind(&code!(#mutability #name), &code!(#twin.take()));
                    } else {
                        handover.by_value(scope, name, &code!(#mutability #name));
                    }
                }
                if let Some(reading) = reading(&hooks.late, &argument).filter(|_| argument.is_by_value()) {
                    handover.outer.extend(
                        code!(reading.span() => if false { let _ = __frame::OnEntry::on_entry(&#name); })
                            .into_iter()
                            .filter(|_| !scope.is_const),
                    );
                }
                follows_owned |= argument.is_by_value();
            }
            *typed.pat = immutable(&typed.pat);
            sig.inputs.push(FnArg::Typed(typed));
        }
        hooks.before.extend(std::mem::take(&mut handover.moves));
        handover
    }

    fn by_value(&mut self, scope: &Scope, name: &proc_macro2::Ident, pattern: &TokenStream) {
        let mut value = name.to_token_stream();
        if scope.is_async {
            let moved = scope.fresh("moved");
            self.moves.extend(code!(let #moved = __frame::Moved(#name);));
            value = code!(#moved.take());
        }
        self.rebind(pattern, &value);
    }

    fn rebind(&mut self, pattern: &TokenStream, value: &TokenStream) {
        self.inner.extend(rebinding(pattern, value));
    }
}

/// The name must be the user's own, so these lints take it for the user's doing.
fn rebinding(pattern: &TokenStream, value: &TokenStream) -> TokenStream {
    code!(#[allow(clippy::shadow_same, clippy::shadow_reuse, clippy::shadow_unrelated)] let #pattern = #value;)
}
