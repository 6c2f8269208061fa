//! Writes the checks of `#[panic_safe]` and `#[cancel_safe]`.
//!
//! ```text
//! let result = match catching(due, || body) { Ok(result) => result, Err(panic) => panic.after(|| checks) };
//! let guard = OnCancel::new(stops, (&mut *self,), |(this,)| checks); let result = body.await; guard.disarm();
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::Function;
use crate::plan::frame::FrameCheck;
use crate::syntax::frame::Exit;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{code, local, rename};

/// The variable that says whether a way out is checked in this call.
pub(super) fn is_due(exit: Exit) -> Ident {
    local(["checks_return", "checks_panic", "checks_cancel"][exit as usize])
}

pub(super) fn name(exit: Exit) -> TokenStream {
    let name = local(["Return", "Panic", "Cancel"][exit as usize]);
    code!(__frame::Exit::#name)
}

/// A shorter borrow of what an exclusive borrow leads to.
pub(super) fn reborrow(argument: &Argument, place: &TokenStream) -> TokenStream {
    match argument.hold {
        _ if argument.is_wrapped_borrow() => code!(__frame::Reborrow::reborrow(&mut #place)),
        Hold::Pinned => code!(__frame::Pin::as_mut(&mut #place)),
        _ => code!(&mut *#place),
    }
}

impl Function<'_> {
    /// The frame, if it has paths for a way out.
    fn leaving_by(&self, exit: Exit) -> Option<&FrameCheck> {
        self.running_frame().filter(|frame| frame.checks(exit))
    }

    /// The statements that check the frame and the invariants after a way out.
    fn checks_after(&self, frame: &FrameCheck, exit: Exit) -> TokenStream {
        let (code, invariants) = (self.frame_code(frame), self.invariants_on_exit());
        let (exit, look_ups, finish) =
            (name(exit), code.look_ups_of_borrows(), Ident::new("finish", frame.exit_span(exit)));
        code!(check.leave_by(#exit); #look_ups check.#finish(); #invariants)
    }

    /// Takes the result out of the outcome of a body, or checks after its panic and goes on with that.
    fn unless_panicked(&self, outcome: &TokenStream) -> TokenStream {
        let (checks, is_secret) =
            (self.leaving_by(Exit::Panic).map(|frame| self.checks_after(frame, Exit::Panic)), self.clauses.is_secret);
        code!(match #outcome { __frame::Ok(result) => result, __frame::Err(panic) => panic.after(#is_secret, || { #checks }) })
    }

    /// Calls the closure that holds a body.
    pub(super) fn called(&self, closure: &TokenStream) -> TokenStream {
        let due = is_due(Exit::Panic);
        if self.leaving_by(Exit::Panic).is_some() {
            self.unless_panicked(&code!(__frame::catching(#due, #closure)))
        } else {
            code!(__frame::run(#closure))
        }
    }

    /// The statements that await the future which `making` binds, and bind its `result`. It is `None` if only a return is checked.
    pub(super) fn awaited_with_exits(
        &self,
        making: Option<&TokenStream>,
        task: Option<&TokenStream>,
    ) -> Option<TokenStream> {
        let frame = self.running_frame().filter(|frame| frame.has_exits())?;
        let catches = if frame.checks(Exit::Panic) { is_due(Exit::Panic).into_token_stream() } else { code!(false) };
        let result = self.unless_panicked(&code!(outcome));
        let run =
            |stops| self.awaited_through(code!(future), |future| code!(__frame::polling(#catches, #stops, #future)));
        if !frame.checks(Exit::Cancel) {
            let run = run(code!(__frame::None));
            return Some(code!(#task let outcome = { #making #run }; let result = #result;));
        }
        let (lent, due, run) = (&self.checks.body.lent, is_due(Exit::Cancel), run(code!(stops)));
        let inner = |argument: &Argument| if argument.is_receiver() { local("this") } else { argument.name.clone() };
        let (names, borrows): (Vec<_>, Vec<_>) =
            lent.iter().map(|own| (inner(own), reborrow(own, &own.name.to_token_stream()))).unzip();
        let inside = lent
            .iter()
            .zip(&names)
            .map(|(own, name)| if own.is_wrapped_borrow() { reborrow(own, &code!(*#name)) } else { code!(&**#name) });
        let outside =
            lent.iter().zip((0..).map(syn::Index::from)).map(|(own, index)| reborrow(own, &code!(guard.lent.#index)));
        let through_guard = |tokens: TokenStream| {
            if lent.iter().any(Argument::is_receiver) { rename(tokens, "self", &local("this")) } else { tokens }
        };
        let checks = through_guard(self.checks_after(frame, Exit::Cancel));
        Some(code! {
            #task
            let stops = __frame::Stops::new(#due);
            let stops = stops.as_ref();
            let outcome = {
                let mut guard = __frame::OnCancel::new(stops, (#(#borrows,)*), |(#(#names,)*)| { #(let #names = #inside;)* #checks });
                let outcome = { #(let mut #names = #outside;)* #making #run };
                guard.disarm();
                outcome
            };
            let result = #result;
        })
    }
}
