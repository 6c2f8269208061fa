//! Decides how a function is checked. A plan holds every decision as data, and every error.
//!
//! `clauses` merges the attributes. `frame` and `conditions` say what is done before and after the body,
//! and `body` how the body is run so that every exit is seen.

pub mod audit;
pub mod body;
pub mod clauses;
pub mod conditions;
pub mod frame;
pub mod framing;
pub mod inline;
mod keys;
pub mod mentions;
pub mod notes;
pub mod reach;
pub mod roots;
pub mod scope;

use proc_macro2::{Group, TokenStream};
use syn::Type;
use syn::ext::IdentExt;

use self::audit::Announcement;
use self::body::future::{self, Future};
use self::body::{After, Body};
use self::clauses::Clauses;
use self::conditions::{Contract, Role};
use self::frame::{FrameCheck, Mode};
use self::scope::{Scope, Switch};
use crate::syntax::frame::Exit;
use crate::syntax::function::{Function, split_inner_attrs};
use crate::syntax::marker::Marker;
use crate::syntax::signature::{self, Argument, Hold};
use crate::tokens::{Errors, bare, has_word, mention};

pub struct Plan {
    pub function: Function,
    pub clauses: Clauses,
    pub errors: Errors,
    /// What `cargo frame` is told of the function.
    pub announcements: Vec<Announcement>,
    /// It is `None` if the function is left as it is.
    pub checks: Option<Checks>,
}

pub struct Checks {
    pub name: String,
    pub scope: Scope,
    /// In the order in which they begin. They end in the opposite order.
    pub contracts: Vec<Contract>,
    pub frame: Option<FrameCheck>,
    /// For a function of an `#[invariant]` block, when it makes its object midway.
    pub midway: Option<Switch>,
    /// The future that the function returns, if its running is checked.
    pub future: Option<Future>,
    pub inner_attrs: TokenStream,
    pub body: Body,
}

impl Checks {
    /// The paths of fields through which the body uses `self`, those with notes first. An empty one stands for any use.
    pub fn fields(&self) -> Vec<Vec<String>> {
        let mut fields = self.body.noting.as_ref().and_then(|noting| noting.paths.clone()).unwrap_or_default();
        let named = self.frame.as_ref().and_then(|frame| frame.proof.as_ref()?.named.clone());
        for path in named.map_or_else(|| vec![Vec::new()], |named| named.into_iter().map(|name| vec![name]).collect()) {
            if fields.iter().all(|known| known.first() != path.first()) {
                fields.push(path);
            }
        }
        fields
    }
}

impl Plan {
    pub fn new(markers: &[Marker], mut function: Function) -> Self {
        let is_secret = function.take_secrets();
        let (arguments, mut errors) = (signature::arguments(&function.sig), Errors::default());
        let clauses =
            Clauses::new(markers, &function, arguments.first().filter(|argument| argument.is_receiver()), &mut errors);
        let mut plan = Self {
            function,
            clauses: Clauses { is_secret, ..clauses },
            errors,
            announcements: Vec::new(),
            checks: None,
        };
        match plan.function.body.clone() {
            _ if plan.clauses.is_declaration || !plan.errors.is_empty() => {}
            Some(body) => plan.check(arguments, &body),
            None => plan.errors.add(
                &plan.function.sig.ident,
                "a method with no body is checked in its impls: put `#[contract]` on the trait",
            ),
        }
        plan
    }

    fn check(&mut self, mut arguments: Vec<Argument>, body: &Group) {
        let (Self { function, clauses, errors, announcements, checks }, (inner_attrs, whole)) =
            (self, split_inner_attrs(body));
        let (sig, future) = (&function.sig, future::find(function, &whole, clauses, &arguments, errors));
        if let Some(future) = future.as_ref().filter(|future| future.making.is_none()) {
            // A block is given no argument that neither it nor the checks use, since it would keep that alive.
            let is_used = |name: &str| future.uses(name) || mention(&clauses.tokens, name).is_some();
            arguments.retain(|argument| argument.is_receiver() || is_used(&argument.name.to_string()));
        }
        let (body, output) = future.as_ref().map_or_else(
            || (whole.clone(), signature::output(sig)),
            |future| (future.block.clone(), future.output.clone()),
        );
        // The checks go inside a returned block, so that block may take the receiver.
        let statements = match future.as_ref().and_then(|future| future.making.as_ref()) {
            Some(future::Making::Statements(statements)) => {
                statements.clone().into_iter().chain(body.stream()).collect()
            }
            _ => body.stream(),
        };
        if let Some(receiver) =
            arguments.first_mut().filter(|first| first.hold == Hold::Counted && body::receiver::is_moved(&statements))
        {
            receiver.hold = Hold::Owned;
        }
        let (is_async, never_returns) =
            (sig.asyncness.is_some() || future.is_some(), matches!(bare(&output), Type::Never(_)));
        let mut scope = Scope::new(arguments, output, sig.constness.is_some());
        let name = clauses.name.clone().unwrap_or_else(|| sig.ident.unraw().to_string());
        clauses.has_owner |= has_word(&sig.output, "Self");

        let calls_nothing = |scope: &Scope| {
            !is_async && !scope.arguments.iter().any(Argument::is_by_value) && reach::is_scalar(scope, &body.stream())
        };
        let (mut contracts, midway) = conditions::plan(&mut scope, clauses, &name, calls_nothing, errors);
        let is_safe = !matches!(sig.safety, syn::Safety::Unsafe(_)) && !reach::may_be_unsafe(&whole.stream());
        let mut frame = clauses.framing.as_ref().map(|framing| {
            FrameCheck::of_function(&mut scope, framing, (&whole.stream(), is_safe, clauses.model.is_some()), errors)
        });
        if never_returns {
            contracts
                .iter_mut()
                .filter(|contract| contract.role.ends_late())
                .for_each(|contract| contract.switch = Switch::Never);
            frame.iter_mut().filter(|frame| !frame.has_exits()).for_each(FrameCheck::stop);
        }
        if let Some(frame) = &mut frame {
            future::watch(frame, future.as_ref(), sig, &whole.stream(), errors);
        }
        let mut after = After::new(&scope, &contracts, frame.as_ref());
        let can_follow = clauses.model.is_none() && future.is_none() && !scope.is_const && !audit::IS_ON;
        after.notes = match (&frame, scope.receiver()) {
            (Some(frame), Some(own)) if can_follow && own.hold == Hold::Unique && own.is_plain_borrow_of_self() => {
                (clauses.is_helper || (frame.gains_from_notes() && !frame.has_exits())).then_some(clauses.is_helper)
            }
            _ => None,
        };
        if let Some(frame) = frame.as_ref().filter(|frame| frame.has_exits() && frame.mode == Mode::Run) {
            (after.is_due, after.has_exits, after.is_cancelled) = (true, true, frame.checks(Exit::Cancel));
            future::vet_exits(frame, future.as_ref(), function, errors);
        }
        if let Some(future) = &future {
            future.vet(&after, &scope, errors);
        }
        let is_tracked = is_async && (midway.is_some() || frame.as_ref().is_some_and(|frame| frame.mode == Mode::Run));
        let mut new = function.sig.clone();
        let body = Body::new(
            &mut scope,
            &after,
            (function, &mut new),
            (body, future.as_ref(), is_tracked),
            &clauses.tokens,
            errors,
        );

        if let (Some(frame), Some(framing), true) = (&frame, &clauses.framing, audit::IS_ON) {
            // No frame but `*` would do for a function that is refused, so none is inferred.
            let is_refused = framing.infer.is_some_and(|blank| !errors.is_empty() || audit::is_refused(blank));
            *announcements =
                audit::announcements(frame, framing, &scope, (&function.sig.ident, &name), &whole.stream(), is_refused);
            if is_refused {
                *errors = Errors::default();
                return;
            }
        }
        let is_idle = contracts.is_empty() && frame.is_none() && midway.is_none() && clauses.monitors.is_empty();
        if errors.is_empty() && !is_idle {
            function.sig = new;
            *checks = Some(Checks { name, scope, contracts, frame, midway, future, inner_attrs, body });
        }
    }
}

impl After {
    fn new(scope: &Scope, contracts: &[Contract], frame: Option<&FrameCheck>) -> Self {
        let ending = || {
            contracts.iter().filter(|contract| contract.role.ends_late() && !matches!(contract.switch, Switch::Never))
        };
        let frame = frame.filter(|frame| frame.ends_late());
        let roots = || frame.iter().flat_map(|frame| &frame.roots).filter(|root| root.is_compared && root.is_in_future);
        let late: TokenStream =
            ending().map(|contract| contract.late.clone()).chain(frame.map(|frame| frame.late.clone())).collect();
        let is_watched = |argument: &Argument| {
            roots().any(|root| !root.is_consumed() && root.argument().is_some_and(|own| own.name == argument.name))
        };
        let read = scope
            .arguments
            .iter()
            .filter(|argument| is_watched(argument) || mention(&late, &argument.name.to_string()).is_some());
        let inspects_result = roots().any(roots::Root::is_consumed)
            || ending().any(|contract| matches!(contract.role, Role::Invariant(moments) if moments.on_result))
            || frame.is_some_and(|frame| frame.audits_result);
        Self {
            is_due: frame.is_some() || ending().next().is_some(),
            read: read.map(|argument| argument.name.clone()).collect(),
            needs_result: inspects_result || scope.result_in(&late).is_some(),
            inspects_result,
            late,
            notes: None,
            needs_model: frame.is_some_and(|frame| frame.roots.first().is_some_and(|root| !root.is_free)),
            has_exits: false,
            is_cancelled: false,
            allowed: frame.filter(|_| ending().next().is_none()).map_or_default(FrameCheck::allowed_places),
        }
    }
}
