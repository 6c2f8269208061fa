//! Puts hooks around a body, so that every exit is checked and nothing else about it changes.
//!
//! A closure sees every exit, and so does an async block. Where a closure would lose the caller's
//! location, or keep the object locked, the exits are found by reading the body instead.

mod arguments;
pub mod exits;
pub mod future;
mod places;
pub mod receiver;

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::Type;

use self::arguments::Handover;
use self::exits::Exits;
use super::hooks::Hooks;
use super::hooks::user::Scope;
use crate::syntax::function::Function;
use crate::syntax::signature::{Argument, is_borrowed_from, nameable};
use crate::tokens::{Errors, code, has_word, local, mention, regroup, rename};

struct Wrapper<'a> {
    scope: &'a Scope,
    hooks: Hooks,
    output: Type,
    body: &'a Group,
    /// The exclusive borrows that are read after the body.
    lent: Vec<&'a Argument>,
}

/// The statements of the new body. The signature may lose a `mut`, or gain a name for a `_`.
pub fn wrap(
    scope: &Scope,
    mut hooks: Hooks,
    function: &mut Function,
    body: &Group,
    errors: &mut Errors,
) -> TokenStream {
    if function.has_attr("track_caller") {
        hooks.before = at_attribute(&hooks.before);
        hooks.after = at_attribute(&hooks.after);
    }
    if hooks.after.is_empty() && !(scope.is_async && (hooks.has_check || hooks.midway.is_some())) {
        let (before, midway, body) = (&hooks.before, midway(&hooks), block(body));
        return code!(#before #midway #body);
    }
    let is_read_after = |argument: &&Argument| {
        argument.is_exclusive_borrow() && mention(&hooks.after, &argument.name.to_string()).is_some()
    };
    let lent = scope.arguments.iter().filter(is_read_after).collect();
    let output = scope.output.clone().unwrap_or_else(|| syn::parse_quote!(_));
    Wrapper { scope, hooks, output, body, lent }.statements(function, errors)
}

/// In a `#[track_caller]` function, a report would be located at its caller, unless a closure stands between.
fn at_attribute(hooks: &TokenStream) -> TokenStream {
    crate::tokens::rewrite(hooks.clone(), &mut |around| {
        let is_report =
            ["finish", "compare", "violated"].iter().any(|method| crate::tokens::is_word(around.get(2), method));
        let object = around.variable().filter(|object| is_report && (*object == "check" || *object == "checking"))?;
        let (method, arguments) = (around.get(2), around.get(3));
        Some((4, code!(__frame::run(|| #object.#method #arguments))))
    })
}

fn midway(hooks: &Hooks) -> Option<TokenStream> {
    hooks.midway.as_ref().map(|on| code!(let _midway = __frame::Midway::of::<Self>(#on);))
}

/// A body as an expression. The label keeps `unused_braces` quiet.
fn block(body: &Group) -> TokenStream {
    code!('body: #body)
}

impl Wrapper<'_> {
    fn statements(mut self, function: &mut Function, errors: &mut Errors) -> TokenStream {
        let has_borrowed_receiver = self.scope.receiver().is_some_and(|receiver| receiver.reference().is_some());
        let locked: Vec<_> = self
            .lent
            .iter()
            .copied()
            .filter(|argument| is_borrowed_from(&self.output, argument, has_borrowed_receiver))
            .collect();
        let is_read =
            !locked.is_empty() || self.scope.is_const || (function.has_attr("track_caller") && !self.scope.is_async);
        let handover = Handover::new(self.scope, &mut function.sig, &mut self.hooks, &locked);
        let parsed = is_read.then(|| syn::parse2::<syn::Block>(self.body.to_token_stream()));
        let run = match parsed {
            // A returned closure learns its signature only as the function's last expression.
            None if self.returns_closure() && self.can_be_guarded() => self.guarded(&handover, function),
            None => self.closure(&handover, function),
            // The compiler will say what is wrong with it.
            Some(Err(_)) => return block(self.body),
            Some(Ok(parsed)) if locked.is_empty() && self.can_be_guarded() && exits::hides_exit(&parsed) => {
                self.guarded(&handover, function)
            }
            Some(Ok(parsed)) => self.read(parsed, &handover, &locked, function, errors),
        };
        let (outer, before) = (&handover.outer, &self.hooks.before);
        code!(#outer #before #run)
    }

    /// The hooks after the body, for a result in `result`.
    fn after(&self) -> TokenStream {
        let after = &self.hooks.after;
        if has_word(after, "returned") { code!(let returned = &result; #after) } else { after.clone() }
    }

    /// The body with its arguments handed to it. The user's braces keep it in coverage, and ours,
    /// of edition 2024, drop the temporaries of its last expression before the arguments.
    fn inner(&self, handover: &TokenStream, body: &TokenStream) -> Group {
        regroup(self.body, code!({ #handover #body }))
    }

    /// Awaits an async block as the body of this call.
    fn awaited(&self, block: &Group) -> TokenStream {
        let mut future = code!(async #block);
        if let Some(on) = &self.hooks.midway {
            future = code!(__frame::Midway::while_polled::<Self, _>(#on, #future));
        }
        if self.hooks.has_check { code!(check.task().run(#future).await) } else { code!(#future.await) }
    }

    /// Makes the compiler expect the function's result of an async block.
    fn expect_result(&self) -> TokenStream {
        let output = nameable(&self.output);
        code!(if false { return __frame::never::<#output>(); })
    }

    /// ```text
    /// let result = run(|| body);
    /// after
    /// result
    /// ```
    fn closure(&self, handover: &Handover, function: &mut Function) -> TokenStream {
        let is_lent = self.lent.iter().any(|argument| argument.is_receiver());
        let (lend, body) = receiver::lend(self.scope, is_lent, &mut function.sig, self.body);
        let (inner, output, after) = (&handover.inner, nameable(&self.output), self.after());
        let run = if self.scope.is_async {
            let expect = self.expect_result();
            let run = self.awaited(&self.inner(&code!(#expect #lend #inner), &block(&body)));
            code!(let result = #run;)
        } else {
            let midway = midway(&self.hooks);
            let prelude = code!(#midway #lend #inner);
            let body = if prelude.is_empty() { body } else { self.inner(&prelude, &block(&body)) };
            code!(let result = __frame::run(|| -> #output #body);)
        };
        code!(#run #after result)
    }

    fn returns_closure(&self) -> bool {
        has_word(&self.output, "impl") && ["Fn", "FnMut", "FnOnce"].iter().any(|name| has_word(&self.output, name))
    }

    fn can_be_guarded(&self) -> bool {
        !self.scope.is_const && !self.scope.is_async && !has_word(&self.hooks.after, "returned")
    }

    /// ```text
    /// let mut guard = OnExit::new((&mut *self,), |(this,)| after);
    /// let this = &mut *guard.lent.0;
    /// body
    /// ```
    fn guarded(&self, handover: &Handover, function: &mut Function) -> TokenStream {
        let (mut after, mut body) = (self.hooks.after.clone(), self.body.clone());
        let (mut lent, mut names, mut reborrows) = (Vec::new(), Vec::new(), TokenStream::new());
        for (index, argument) in self.lent.iter().enumerate() {
            let (mut name, index) = (argument.name.clone(), syn::Index::from(index));
            lent.push(receiver::reborrow(argument, &code!(#name), &mut function.sig));
            if argument.is_receiver() {
                (after, name) = (rename(after, "self", &local("this")), local("this"));
                body = receiver::renamed(&body);
            }
            let (inner, reborrow) = (
                if argument.is_receiver() { receiver::stand_in() } else { name.clone() },
                receiver::reborrow(argument, &code!(guard.lent.#index), &mut function.sig),
            );
            reborrows.extend(code!(let mut #inner = #reborrow;));
            names.push(name);
        }
        let (inner, midway, body) = (&handover.inner, midway(&self.hooks), block(&body));
        code! {
            let mut guard = __frame::OnExit::new((#(#lent,)*), |(#(#names,)*)| { #after });
            #midway
            { #reborrows #inner #body }
        }
    }

    /// ```text
    /// let result = 'body: { .. break 'body value .. };
    /// after
    /// result
    /// ```
    /// An exit that borrows the object exclusively is checked just before it instead.
    fn read(
        &self,
        mut body: syn::Block,
        handover: &Handover,
        locked: &[&Argument],
        function: &mut Function,
        errors: &mut Errors,
    ) -> TokenStream {
        let (after, output) = (&self.hooks.after, nameable(&self.output));
        let mut exits = Exits::of_function(self.scope, &self.hooks, &self.output, locked, errors);
        exits.rewrite_body(&mut body, has_word(&function.sig, "unsafe") || has_word(self.body, "unsafe"));
        let (is_checked_in_place, body) = (
            exits.is_checked_in_place,
            Group::new(proc_macro2::Delimiter::Brace, body.stmts.iter().map(ToTokens::to_token_stream).collect()),
        );
        let body = regroup(self.body, body.stream());
        let is_lent = self.lent.iter().any(|argument| argument.is_receiver())
            && !locked.iter().any(|argument| argument.is_receiver());
        let (lend, body) = receiver::lend(
            self.scope,
            is_lent
                || self
                    .scope
                    .receiver()
                    .is_some_and(|receiver| receiver.hold == crate::syntax::signature::Hold::Pinned),
            &mut function.sig,
            &body,
        );
        let (inner, midway) = (&handover.inner, midway(&self.hooks).filter(|_| !self.scope.is_async));
        // Should a macro with the name of one of std's leave early, the check says so.
        let watchdog = (self.hooks.has_check && !self.scope.is_async)
            .then(|| code!(let mut check = __frame::EveryExit(check); let mut check = &mut check.0;));
        let run = if is_checked_in_place {
            // Through a macro, the check names the arguments and not the variables that hide them.
            let returned = if has_word(after, "returned") { code!(returned) } else { code!(_) };
            code!(macro_rules! __check_exit { ($result:expr) => { let #returned = $result; #after }; } #midway { #lend #inner 'user: #body })
        } else {
            let after = self.after();
            code!(let result: #output = 'body: { if false { break 'body __frame::never(); } #midway #lend #inner 'user: #body }; #after result)
        };
        if self.scope.is_async { self.awaited(&self.inner(&self.expect_result(), &run)) } else { code!(#watchdog #run) }
    }
}
