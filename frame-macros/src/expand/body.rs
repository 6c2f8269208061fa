//! Puts the hooks around a body, in the form that the plan has chosen.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;

use super::exits::reborrow;
use super::{Function, Hooks};
use crate::plan::body::Form;
use crate::plan::body::arguments::Handoff;
use crate::plan::body::direct::Direct;
use crate::plan::body::exits::Pick;
use crate::plan::body::future::{Future, HOLE, Making};
use crate::plan::body::receiver::{Lending, stand_in};
use crate::plan::frame::{FrameCheck, Mode};
use crate::plan::roots::Held;
use crate::syntax::signature::{Argument, Hold, is_unit, nameable};
use crate::tokens::{code, local, regroup, rename, substitute};

/// The statements that hand the arguments to a body.
#[derive(Default)]
struct Handover {
    /// They come before the hooks, between the hooks and the body, and first in the body.
    outer: TokenStream,
    moves: TokenStream,
    inner: TokenStream,
}

impl Handover {
    fn new(handoffs: &[Handoff]) -> Self {
        // The name must be the user's own, so these lints take it for the user's doing.
        let rebind = |pattern: TokenStream, value: TokenStream| code!(#[allow(clippy::shadow_same, clippy::shadow_reuse, clippy::shadow_unrelated)] let #pattern = #value;);
        let mut all = Self::default();
        for handoff in handoffs {
            match *handoff {
                Handoff::Copied(ref name, span) if name == "self" => {
                    all.outer.extend(code!(span => let self_on_entry = __frame::OnEntry::on_entry(&#name);));
                }
                Handoff::Copied(ref name, span) => {
                    all.outer.extend(code!(span => if false { let _ = __frame::OnEntry::on_entry(&#name); }));
                }
                Handoff::Wrapped(Argument { ref name, mutability, .. }) => {
                    all.outer.extend(rebind(code!(mut #name), code!(#name)));
                    all.inner.extend(rebind(code!(#mutability #name), code!(__frame::Reborrow::reborrow(&mut #name))));
                }
                Handoff::Reborrowed(Argument { ref name, mutability, .. }) => {
                    all.inner.extend(rebind(code!(#mutability #name), code!(&mut *#name)));
                }
                Handoff::Moved { ref name, ref pattern, carrier: None } => {
                    all.inner.extend(rebind(pattern.clone(), code!(#name)));
                }
                Handoff::Moved { ref name, ref pattern, carrier: Some(ref carrier) } => {
                    all.moves.extend(code!(let #carrier = __frame::Moved(#name);));
                    all.inner.extend(rebind(pattern.clone(), code!(#carrier.take())));
                }
                Handoff::Unpacked { ref name, ref pattern, ref lent } => {
                    all.outer.extend(lent.as_ref().map(|lent| code!(let #lent = &#name;)));
                    all.inner.extend(code!(let #pattern = #name;));
                }
            }
        }
        all
    }
}

/// The user's block as an expression. The label keeps `unused_braces` quiet. It has the block's own span, since
/// that decides which edition's rules the temporaries of the last expression are dropped by.
fn expression(block: &Group) -> TokenStream {
    quote::quote_spanned!(block.span()=> '_body: #block)
}

impl Function<'_> {
    /// The statements of the new body.
    pub(super) fn wrap(&self) -> TokenStream {
        let (Hooks { before, after }, Handover { outer, moves, inner }) =
            (self.hooks(), Handover::new(&self.checks.body.handoffs));
        let subject = self.checks.midway.as_ref().map(|_| match self.checks.scope.receiver() {
            Some(Argument { name, hold, .. }) if *hold != Hold::Owned => {
                code!(let midway = __frame::Subject::of::<Self>(&#name);)
            }
            _ => code!(let midway = __frame::Subject::any::<Self>();),
        });
        let (before, run) = (code!(#outer #before #subject #moves), self.run(&inner, &after));
        match &self.checks.future {
            None => code!(#before #run),
            Some(future) => self.returning(future, &before, &run),
        }
    }

    /// A statement that suspends the object's invariant until the end of the block that the statement is in.
    fn midway(&self) -> Option<TokenStream> {
        self.checks
            .midway
            .as_ref()
            .map(|switch| self.enabled(switch))
            .map(|enabled| code!(let _midway = midway.enter(#enabled);))
    }

    pub(super) fn running_frame(&self) -> Option<&FrameCheck> {
        self.checks.frame.as_ref().filter(|frame| frame.mode == Mode::Run)
    }

    fn is_unit(&self) -> bool {
        self.checks.scope.output.as_ref().is_some_and(is_unit)
    }

    fn output(&self) -> TokenStream {
        self.checks.scope.output.as_ref().map_or_else(|| code!(_), nameable)
    }

    /// The body of a function that returns a future, which `run` runs and checks.
    fn returning(&self, future: &Future, before: &TokenStream, run: &TokenStream) -> TokenStream {
        let wrapped = |statements: TokenStream| {
            let block = regroup(&future.block, statements);
            substitute(&future.wrapper, HOLE, &code!(async move #block))
        };
        let (midway, block) = (self.midway(), &future.block);
        let making = match &future.making {
            None => return wrapped(code!(#before #run)),
            Some(Making::Statements(statements)) => code!(#statements),
            Some(Making::Whole { ty }) => {
                let ty = nameable(ty);
                code!(let future = __frame::run(|| -> #ty #block);)
            }
        };
        let settled = midway.as_ref().map(|_| code!(__frame::drop(_midway);));
        let (pause, resume) = self
            .running_frame()
            .map(|plan| self.frame_code(plan))
            .map(|frame| (frame.look_ups(false), frame.snapshots(true)))
            .unzip();
        let (pause, resume) = (
            pause.map(|look_ups| code!(#look_ups check.pause();)),
            resume.map(|snapshots| code!(if check.is_open() { #snapshots })),
        );
        let future = wrapped(code!(#resume #run));
        code!(#before #midway #making #settled #pause #future)
    }

    /// It comes before the body, which may borrow the check.
    fn task(&self) -> Option<TokenStream> {
        self.running_frame().map(|_| code!(let task = check.task();))
    }

    /// Awaits a future as the body of this call.
    fn awaited(&self, future: TokenStream) -> TokenStream {
        self.awaited_through(future, |future| future)
    }

    /// The same, with one more layer around the pinned future.
    pub(super) fn awaited_through(
        &self,
        future: TokenStream,
        layer: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let frame = self.running_frame();
        let mut future =
            if frame.is_some() || self.checks.midway.is_some() { code!(__frame::pin!(#future)) } else { future };
        if let Some(enabled) = self.checks.midway.as_ref().map(|switch| self.enabled(switch)) {
            future = code!(midway.while_polled(#enabled, #future));
        }
        future = layer(future);
        match frame.map(|frame| (frame, &frame.roots[..])) {
            Some((frame, [root]))
                if root.held != Held::Alone
                    && root.is_compared
                    && root.is_in_future
                    && !root.is_consumed()
                    && root.argument().is_some()
                    && self.clauses.model.is_none() =>
            {
                let object = self.frame_code(frame).watched(root);
                if root.argument().is_some_and(Argument::is_exclusive_borrow) {
                    code!(task.run(#future).await)
                } else {
                    code!(task.watch(#future, __frame::Some(#object)).await)
                }
            }
            Some(_) => code!(task.run(#future).await),
            None => code!(#future.await),
        }
    }

    fn lending(&self) -> Option<TokenStream> {
        let (receiver, stand_in) = (self.checks.scope.receiver()?, stand_in());
        let name = &receiver.name;
        Some(match self.checks.body.lending {
            Lending::None => return None,
            Lending::Exclusive => code!(let _ = &mut *#name;),
            Lending::Whole => code!(let _ = &#name;),
            Lending::Copied => code!(let mut #stand_in = #name;),
            Lending::Reborrowed => {
                let is_guarded = self.checks.body.lent.iter().any(Argument::is_receiver);
                let reborrow = reborrow(receiver, &if is_guarded { code!(this) } else { code!(#name) });
                code!(let mut #stand_in = #reborrow;)
            }
        })
    }

    /// Runs the body, which starts with `handover`, and then the statements in `after`.
    fn run(&self, handover: &TokenStream, after: &TokenStream) -> TokenStream {
        let (body, output, lending) = (&self.checks.body, self.output(), self.lending());
        let (block, midway) = (expression(&body.block), self.midway().filter(|_| !body.is_async));
        let returned = body.needs_result.then(|| code!(let returned = &result;));
        // The user's braces keep the body in coverage. Ours, of edition 2024, drop its temporaries before the arguments.
        let enclosed = |statements: TokenStream| regroup(&body.block, code!({ #statements }));
        let expect_result = code!(if false { return __frame::never::<#output>(); });
        match &body.form {
            Form::InPlace => code!(#midway #block),
            &Form::Direct(direct) => {
                let escape = (direct == Direct::MayDiverge).then(|| {
                    code!(if false {
                        break '_block __frame::never();
                    })
                });
                let prelude = code!(#escape #midway #lending #handover);
                if direct == Direct::Statement && prelude.is_empty() && !body.needs_result && self.is_unit() {
                    let statement = body.block.stream();
                    return code!(#statement #after);
                }
                let run = if prelude.is_empty() { block } else { code!('_block: { #prelude #block }) };
                // As the value of a `let`, the block could keep the temporaries of its last expression alive.
                code!(let result: #output; result = #run; #returned #after result)
            }
            Form::Enclosed if body.is_async => {
                let is_made = matches!(self.checks.future, Some(Future { making: Some(Making::Whole { .. }), .. }));
                let block = enclosed(code!(#expect_result #lending #handover #block));
                let (future, run) =
                    ((!is_made).then(|| code!(let future = async #block;)), self.awaited(code!(future)));
                let task = self.task();
                let run = self
                    .awaited_with_exits(future.as_ref(), task.as_ref())
                    .unwrap_or_else(|| code!(#task #future let result = #run;));
                code!(#run #returned #after result)
            }
            Form::Enclosed => {
                let prelude = code!(#midway #lending #handover);
                let block = if prelude.is_empty() { body.block.clone() } else { enclosed(code!(#prelude #block)) };
                if self.is_unit() && !body.needs_result {
                    let call = self.called(&code!(|| -> () #block));
                    code!(#call; #after)
                } else {
                    let call = self.called(&code!(|| -> #output #block));
                    code!(let result = #call; #returned #after result)
                }
            }
            Form::Guarded(lent) => guarded(lent, after, &code!(#midway), &code!(#handover #block)),
            Form::Labelled { picks, has_picks_in_place } => {
                let verdict = if body.needs_result { code!(returned) } else { code!(_) };
                // Through a macro, the check names the arguments and not the variables that hide them.
                let in_place = has_picks_in_place.then(|| {
                    code!(
                        macro_rules! __check_exit { ($result:expr) => { let #verdict = $result; #after }; }
                    )
                });
                let mut run = code!(let result: #output; result = 'body: { if false { break 'body __frame::never(); } #midway #lending #handover #block }; #returned #after);
                let mut value = code!(result);
                for Pick { label, names, reborrows, verdict: result, place, notes, reserve, .. } in picks {
                    run = code!(let (#(#names,)*) = #label: { #run return #value; }; #reborrows #notes #reserve let #verdict = &#result; #after);
                    value = code!({ #place });
                }
                if body.is_async {
                    let block = enclosed(code!(#expect_result #in_place #run #value));
                    let (task, run) = (self.task(), self.awaited(code!(async #block)));
                    return code!(#task #run);
                }
                // Should a macro with the name of one of std's leave early, the check says so.
                let watchdog =
                    self.running_frame().filter(|frame| frame.ends_late()).map(|_| code!(check.expect_an_end();));
                code!(#watchdog #in_place #run #value)
            }
        }
    }
}

/// ```text
/// let mut guard = OnExit::new((&mut *self,), |(this,)| after);
/// let __self = &mut *guard.lent.0;
/// body
/// ```
fn guarded(lent: &[Argument], after: &TokenStream, midway: &TokenStream, body: &TokenStream) -> TokenStream {
    let names: Vec<_> = lent
        .iter()
        .map(|argument| if argument.is_receiver() { local("this") } else { argument.name.clone() })
        .collect();
    let borrows = lent.iter().map(|argument| reborrow(argument, &argument.name.to_token_stream()));
    let reborrows = lent.iter().enumerate().map(|(index, argument)| {
        let (name, index) =
            (if argument.is_receiver() { stand_in() } else { argument.name.clone() }, syn::Index::from(index));
        let reborrow = reborrow(argument, &code!(guard.lent.#index));
        code!(let mut #name = #reborrow;)
    });
    let after =
        if lent.iter().any(Argument::is_receiver) { rename(after, "self", &local("this")) } else { after.clone() };
    code! {
        let mut guard = __frame::OnExit::new((#(#borrows,)*), |(#(#names,)*)| { #(let #names = &**#names;)* #after });
        #midway
        { #(#reborrows)* #body }
    }
}
