//! Writes the check of a frame: a mask and a snapshot before the body, and an assertion after it.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::paths::Paths;
use super::{Function, Hooks, audit, exits, number};
use crate::plan::audit::IS_ON as IS_AUDITED;
use crate::plan::frame::{FrameCheck, Mode, Proof, UNPROVABLE};
use crate::plan::reach::Runs;
use crate::plan::roots::{Held, Root, Source};
use crate::plan::scope::Switch;
use crate::syntax::frame::Exit;
use crate::syntax::signature::Hold;
use crate::tokens::{code, reminder, respan, text};

const OUTLIVED: &str = "cannot check this function: it returns a future whose running cannot be seen, and a watched object has a cell or a getter through which that future could change it: end the body with an async block that names the object itself and not a clone of it, add `+ '_` to an `impl Future`, check at the call site with `assert_frame!`, or write `#[frame(*)]`";

/// The code of one frame, wherever it stands.
pub(super) struct Frame<'a> {
    pub plan: &'a FrameCheck,
    /// The type through which a trait's frames see the receiver.
    pub model: Option<&'a TokenStream>,
    /// Statements that come first at both ends.
    pub prelude: TokenStream,
    /// Whether the body takes notes on the receiver.
    pub is_followed: bool,
}

impl Frame<'_> {
    /// A reference to a watched object.
    pub fn object(&self, root: &Root) -> TokenStream {
        let argument = match &root.source {
            Source::Expr(expr) => return code!(root.span => &(#expr)),
            Source::Argument(argument) => argument,
        };
        let name = &argument.name;
        let object = match argument.hold {
            _ if argument.is_receiver() && !argument.is_plain_borrow_of_self() => {
                code!(root.span => __frame::receiver::<Self>(&#name))
            }
            _ if argument.is_wrapped_borrow() => code!(root.span => &#name),
            Hold::Unique if !argument.is_receiver() => code!(root.span => &*#name),
            Hold::Unique if root.is_free || self.model.is_some() => code!(root.span => &*#name),
            _ => name.to_token_stream(),
        };
        self.model
            .filter(|_| argument.is_receiver())
            .map_or_else(|| object.clone(), |model| code!(root.span => &#model::of(#object)))
    }

    /// A reference to its model. One that needs none is `()` if it has none.
    pub fn watched(&self, root: &Root) -> TokenStream {
        let object = self.object(root);
        match root.argument() {
            _ if root.is_named => object,
            _ if root.is_optional || root.is_free => code!(root.span => (&__frame::Probe(#object)).or_nothing()),
            Some(argument)
                if argument.is_wrapped_borrow() || (argument.hold == Hold::Unique && !argument.is_receiver()) =>
            {
                code!(root.span => __frame::Watchable::watched(#object))
            }
            _ => object,
        }
    }

    pub fn paths(&self) -> (TokenStream, Hooks) {
        Paths { frame: self.plan, roots: &self.plan.roots.iter().map(|root| self.watched(root)).collect::<Vec<_>>() }
            .all()
    }

    /// The constant `Site`, which `new` makes of the frame's text and the call that names its view.
    pub fn site(&self, new: impl FnOnce(&str, Option<TokenStream>) -> TokenStream) -> TokenStream {
        let (FrameCheck { roots, text: ([paths, panic, cancel], guarded), view, .. }, names) =
            (self.plan, self.plan.roots.iter().map(|root| &root.name));
        let watching =
            (!matches!(&roots[..], [only] if only.name.is_empty())).then(|| code!(.watching(&[#(#names),*])));
        let each = guarded
            .iter()
            .map(|(paths, guard, exit)| (paths, guard, exits::name(*exit)))
            .map(|(paths, guard, exit)| code!((#paths, #guard, #exit)));
        let exits = self.plan.has_exits().then(|| code!(.exits(#panic, #cancel)));
        let (guarded, view) = (
            (!guarded.is_empty()).then(|| code!(.guarded(&[#(#each),*]))),
            view.as_ref().map(text).map(|view| code!(.in_view(#view))),
        );
        let new = new(paths, view);
        code!(#new #watching #guarded #exits)
    }

    /// What each end starts with. The user's expressions for statics and models may call checked functions.
    fn opening(&self) -> TokenStream {
        let prelude = &self.prelude;
        let suspension = self
            .plan
            .roots
            .iter()
            .any(|root| root.argument().is_none())
            .then(|| code!(let _suspension = __frame::Suspension::begin();));
        code!(#suspension #prelude)
    }

    fn roots(&self, is_in_future: bool) -> impl Iterator<Item = (proc_macro2::Literal, &Root)> {
        self.plan
            .roots
            .iter()
            .enumerate()
            .filter(move |(_, root)| root.is_in_future || !is_in_future)
            .map(|(index, root)| (number(index), root))
    }

    /// Records the watched objects, or those of them that a returned future is checked on.
    pub fn snapshots(&self, is_in_future: bool) -> TokenStream {
        let snapshot = |(index, root): (_, &Root)| {
            let (model, held) =
                (self.watched(root), Ident::new(["Alone", "Shared", "Frozen"][root.held as usize], self.plan.span));
            if self.is_followed && root.name.is_empty() {
                return code!(root.span => check.follow(site, #model););
            }
            code!(root.span => check.snapshot(#index, #model, __frame::Held::#held);)
        };
        self.roots(is_in_future).map(snapshot).collect()
    }

    /// Records them again.
    pub fn look_ups(&self, is_in_future: bool) -> TokenStream {
        let look_up = |(index, root): (_, &Root)| {
            // An object that a future is to consume is still there when that has been made.
            if !root.is_consumed() || !is_in_future {
                let model = self.watched(root);
                return code!(root.span => check.look_up(#index, #model););
            }
            let model = self.model.map_or_else(|| code!(successor), |model| code!(&#model::of(successor)));
            code!(root.span => if let __frame::Some(successor) = __frame::Successor::<Self>::successor(returned) { check.look_up(#index, #model); })
        };
        self.roots(is_in_future).filter(|(_, root)| root.is_compared).map(look_up).collect()
    }

    /// Records them again where there is no result.
    pub fn look_ups_of_borrows(&self) -> TokenStream {
        let roots = self.roots(true).filter(|(_, root)| root.is_compared && !root.is_consumed());
        let (indices, models): (Vec<_>, Vec<_>) = roots.map(|(index, root)| (index, self.watched(root))).unzip();
        let opening = self.opening();
        code!(if check.is_on() { #opening #(check.look_up(#indices, #models);)* })
    }

    /// `start` makes the check. `extra` is what `cargo frame` adds at each end, and just before the verdict.
    pub fn hooks(&self, start: &TokenStream, (extra, note): (Hooks, TokenStream), is_tracking_caller: bool) -> Hooks {
        let ((variables, paths), opening, snapshots) = (self.paths(), self.opening(), self.snapshots(false));
        let statics = self
            .plan
            .roots
            .iter()
            .filter(|root| root.argument().is_none() && !root.name.is_empty() && self.plan.roots.len() > 1)
            .map(|root| self.watched(root));
        let (early, late, first, last) = (paths.before, paths.after, extra.before, extra.after);
        let early = code!(#(check.initialise(#statics);)* #early #first);
        let early = (!early.is_empty()).then(|| code!(if check.is_on() { #early }));
        let before = if opening.is_empty() {
            code!(#early #snapshots)
        } else {
            // A helper takes notes for its caller even if it has no check of its own.
            let this = self.is_followed.then(|| self.watched(&self.plan.roots[0]));
            let helping = this.map(|this| code!(else { check.help(site, #this); }));
            code!(if check.is_open() { #opening #early #snapshots } #helping)
        };
        let before = code!(#variables let mut check = #start; #before);
        if !self.plan.ends_late() {
            return Hooks { before: code!(#before #note), after: TokenStream::new() };
        }
        let compared: Vec<_> = self.roots(true).filter(|(_, root)| root.is_compared).collect();
        let (finish, assert) = (Ident::new("finish", self.plan.span), Ident::new("assert_unchanged", self.plan.span));
        let (look_ups, end) = match &compared[..] {
            [(index, root)] if opening.is_empty() && !root.is_consumed() && !IS_AUDITED => {
                let model = self.watched(root);
                (TokenStream::new(), code!(root.span => check.#assert(#index, #model)))
            }
            _ => (self.look_ups(true), code!(check.#finish())),
        };
        let successor = self
            .plan
            .needs_successor
            .as_ref()
            .map(|result| code!(result.span() => __frame::infallible::<Self, _>(returned);));
        let late = code!(#successor #late #last #look_ups);
        // With checks off, the constant lets the optimiser see at once that `check` is never lent out, and so drop all of it.
        let enabled = (!self.plan.late.is_empty() && !matches!(self.plan.switch, Switch::Always))
            .then(|| code!(__frame::enabled!() &&));
        let late = (!late.is_empty()).then(|| code!(if #enabled check.is_on() { #opening #late }));
        let leave = self.plan.has_exits().then(|| code!(check.leave_by(__frame::Exit::Return);));
        // In a `#[track_caller]` function, a report would be located at its caller, unless a closure stands between.
        let end = if is_tracking_caller { code!(__frame::run(|| #end)) } else { end };
        Hooks { before, after: code!(#leave #late #note #end;) }
    }
}

/// What the site is told of a body, beside the fields that it uses.
fn proof(Proof { is_shared, runs, allowed, .. }: &Proof) -> TokenStream {
    let shared = is_shared.then(|| code!(.shared()));
    let runs = match runs {
        Runs::Nothing => code!(.reading()),
        Runs::Std => code!(.std()),
        Runs::Const => code!(.constant()),
        Runs::Anything => code!(),
    };
    let allowed = (!allowed.is_empty()).then(|| code!(.allowing(&[#(#allowed),*])));
    code!(#shared #runs #allowed)
}

impl Function<'_> {
    pub(super) fn frame_code<'a>(&'a self, plan: &'a FrameCheck) -> Frame<'a> {
        let is_followed = self.checks.body.noting.is_some();
        Frame { plan, model: self.clauses.model.as_ref(), prelude: TokenStream::new(), is_followed }
    }

    /// The statements that decide which ways out are checked in this call, and whether any is.
    fn dues(&self, plan: &FrameCheck) -> (TokenStream, Option<TokenStream>) {
        let names = [Exit::Return, Exit::Panic, Exit::Cancel].map(exits::is_due);
        let values = plan.exits.iter().map(|exit| {
            let Some((_, switch)) = exit else { return code!(false) };
            let (enabled, due) =
                (self.enabled(switch), self.due(switch, &code!(site.meter())).map(|due| code!(&& #due)));
            code!(#enabled #due)
        });
        (code!(#(let #names = #values;)*), Some(code!((#(#names)||*))))
    }

    /// The constant `Site`, with what is known of the body.
    fn site(&self, frame: &Frame<'_>) -> TokenStream {
        let (plan, name, noting) = (frame.plan, &self.checks.name, self.checks.body.noting.as_ref());
        let Some(root) = plan.roots.first().filter(|_| plan.proof.is_some() || noting.is_some()) else {
            let (site, owner) =
                (frame.site(|paths, view| code!(__frame::Site::new(#name, #paths) #view)), self.owner());
            return code!(#site.of(#owner));
        };
        let (fields, proof) = (self.checks.fields(), plan.proof.as_ref().map(proof));
        let site = frame.site(|paths, view| {
            let arguments = code!(#name, #paths, &[#(&[#(#fields),*]),*]);
            let site = if root.is_free {
                code!(site_if(<__frame::Type<Self>>::RECEIVER, #arguments))
            } else {
                code!(site(#arguments))
            };
            // With the span of `self`, a type that has no model gets one error and not two.
            respan(code!(<__frame::Type<Self>>::BODY #proof #view.#site), root.span)
        });
        let opaque = noting.is_some_and(|noting| noting.paths.is_none()).then(|| code!(.opaque()));
        let helping = noting.is_some_and(|noting| noting.is_helper).then(|| code!(.helping()));
        code!(#site #opaque #helping)
    }

    pub(super) fn frame(&self, plan: &FrameCheck) -> Hooks {
        let (frame, body) = (self.frame_code(plan), &self.checks.body);
        let site = self.site(&frame);
        // A method whose own frame is not checked still takes notes for its callers.
        let helping = frame.is_followed.then(|| frame.watched(&plan.roots[0])).map(|this| {
            code!(let mut check = __frame::Check::idle(__frame::enabled!()); check.help(const { &#site }, #this);)
        });
        if let Mode::ToInfer(span) = plan.mode {
            let before =
                reminder(span, "this frame checks nothing until it is filled in: run `cargo frame infer --write`");
            return Hooks { before: code!(#before #helping), after: TokenStream::new() };
        }
        if plan.mode != Mode::Run {
            let (variables, Hooks { before, after }) = frame.paths();
            let mut hooks =
                Hooks { before: code!(#variables let mut check = __frame::never::<__frame::Check>(); #before), after };
            hooks = self.type_checked(hooks, !plan.late.is_empty());
            let frozen = plan
                .roots
                .iter()
                .filter(|root| root.held == Held::Frozen)
                .filter_map(|root| Some(&root.argument()?.reference()?.elem));
            let is_proven = if plan.proof.is_some() {
                code!(#site.is_proven)
            } else {
                code!(true #(&& <__frame::Type<#frozen>>::IS_FROZEN)*)
            };
            hooks.before.extend(
                (plan.mode == Mode::Proved)
                    .then(|| code!(plan.span => const { __frame::assert!(#is_proven, #UNPROVABLE) };)),
            );
            hooks.before.extend(helping);
            return hooks;
        }
        let is_future = body.is_async && self.checks.future.as_ref().is_none_or(|future| future.making.is_none());
        let (enabled, due) = (self.enabled(&plan.switch.unconditional()), self.due(&plan.switch, &code!(site.meter())));
        let has_calls = !plan.late.is_empty() || plan.attributes.iter().any(|attribute| !attribute.is_inert);
        let evaluating = (has_calls && plan.proof.is_some()).then(|| code!(.evaluating()));
        let (dues, due) = if plan.has_exits() { self.dues(plan) } else { (TokenStream::new(), due) };
        let start = match due {
            Some(due) => code!(__frame::Check::when(site, #enabled, #enabled && #due, #is_future)),
            None if is_future => code!(__frame::Check::when(site, #enabled, true, true)),
            None => code!(__frame::Check::new(site, #enabled)),
        };
        let extra = if IS_AUDITED { audit::hooks(self, &frame) } else { Default::default() };
        let Hooks { before, after } = frame.hooks(&start, extra, body.is_tracking_caller);
        let (types, unless) =
            (&plan.outlived.0, plan.outlived.1.as_ref().map(|ty| code!(!<__frame::Type<#ty>>::IS_FUTURE ||)));
        let outlived = (!types.is_empty()).then(|| {
            let are_out_of_reach = if frame.model.is_some() {
                code!(false)
            } else {
                code!((true #(&& <__frame::Type<#types>>::IS_CELL_FREE)*))
            };
            code!(plan.span => const { __frame::assert!(#unless #are_out_of_reach, #OUTLIVED) };)
        });
        let (secret, public) =
            (self.clauses.is_secret.then(|| code!(.secret())), self.clauses.is_public.then(|| code!(.public())));
        let audit = IS_AUDITED.then(|| audit::start(self, plan.span));
        Hooks {
            before: code!(#outlived #audit let site = const { &#site #evaluating #secret #public }; #dues #before),
            after,
        }
    }
}
