//! Plans the check of a frame: what is watched, when each key and guard is evaluated, and what the compiler may prove.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Type;

use super::audit;
use super::body::reach::Allowed;
use super::framing::Framing;
use super::keys::Planner;
use super::reach::{self, Runs};
use super::roots::{self, Held, Root};
use super::scope::{Old, Scope, Switch};
use crate::syntax::frame::{self as syntax, Exit};
use crate::syntax::signature::{Hold, is_opaque, is_primitive, lifetimes};
use crate::tokens::{Errors, has_word, is_named, text};

pub struct FrameCheck {
    pub span: Span,
    pub mode: Mode,
    pub switch: Switch,
    /// If a panic or a cancellation is checked, this has the place and the switch of each way out that is.
    pub exits: [Option<(Span, Switch)>; 3],
    pub roots: Vec<Root>,
    /// For each way out, the text of the paths that have no guard; and that of each attribute that has one, with its guard.
    pub text: ([String; 3], Vec<(String, String, Exit)>),
    pub view: Option<Ident>,
    pub attributes: Vec<Attribute>,
    /// What is known of the body's use of `self`, if anything is.
    pub proof: Option<Proof>,
    /// The `result` of a guard, where `self` is consumed, so that the function must be unable to fail.
    pub needs_successor: Option<Ident>,
    /// The types that must have no cell, because the function returns a future whose running cannot be checked.
    /// If a result type is given too, they must be so only where rustc finds that this type is a future.
    pub outlived: (Vec<Type>, Option<Type>),
    /// Whether `cargo frame` is told of the result.
    pub audits_result: bool,
    /// The keys and guards that are evaluated after the body.
    pub late: TokenStream,
}

#[derive(Clone, Copy)]
pub enum Mode {
    Run,
    /// It is only type-checked.
    Idle,
    /// The function is a `const fn`, so the compiler must prove the frame.
    Proved,
    /// The frame is `_`, at this place.
    ToInfer(Span),
}

impl PartialEq for Mode {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

pub struct Proof {
    /// The fields that the body names, unless it uses `self` in some other way too.
    pub named: Option<Vec<String>>,
    pub is_shared: bool,
    pub runs: Runs,
    /// The parts that the frame allows whole.
    pub allowed: Vec<String>,
}

/// One attribute of a frame.
#[derive(Default)]
pub struct Attribute {
    /// Its number among the guards, and its condition.
    pub guard: Option<(usize, TokenStream)>,
    pub is_guard_late: bool,
    /// Whether the guard binds variables, so that each key is evaluated inside it.
    pub has_pattern: bool,
    pub exit: Exit,
    pub paths: Vec<Path>,
    pub olds: Vec<Old>,
    pub result: Option<Ident>,
    /// Whether what it evaluates before the body only reads variables and fields.
    pub is_inert: bool,
}

pub struct Path {
    pub root: usize,
    /// Its place among the frame's paths.
    pub number: usize,
    pub text: String,
    pub span: Span,
    pub steps: Vec<Step>,
    /// Whether one of its keys mentions `result`, so that it is built after the body.
    pub is_late: bool,
    /// Whether a key leaves the block `'path` if a `?` in it fails.
    pub may_fail: bool,
    /// How many of its keys are `*`.
    pub wildcards: usize,
}

pub enum Step {
    Part(String, Span),
    EveryPart,
    Keys(Vec<Key>, Span),
    Appears,
}

pub struct Key {
    pub text: String,
    pub span: Span,
    pub value: KeyValue,
    /// The expression after `in`, and whether it is a variable, which is borrowed.
    pub iterated: Option<(TokenStream, bool)>,
    /// For a key that is evaluated before the body in a path that is built after it, the variable that holds it.
    pub early: Option<Ident>,
}

pub enum KeyValue {
    Every,
    /// `'*'`
    Star,
    AnyOne,
    /// Each of the keys after `in`.
    Each,
    Tuple(Vec<KeyValue>),
    /// An integer with no suffix, as an `i128`.
    Literal(TokenStream),
    /// The start, the end, and whether the end is included.
    Range(Option<TokenStream>, Option<TokenStream>, bool),
    /// An expression, and whether it needs parentheses to be borrowed.
    Expr(TokenStream, bool),
}

pub const UNPROVABLE: &str = "a `const fn` cannot run a check, and the types do not prove this frame: remove `const`, check at the call site with `assert_frame!`, or write `#[frame(*)]`";

impl FrameCheck {
    /// The triple holds the body, whether it is free of `unsafe`, and whether `self` is seen through a trait's model.
    pub fn of_function(
        scope: &mut Scope,
        framing: &Framing,
        (body, is_safe, is_wrapped): (&TokenStream, bool, bool),
        errors: &mut Errors,
    ) -> Self {
        let roots = roots::of_function(&scope.arguments, framing, is_safe, errors);
        let mut check = Self::new(scope, framing, roots, errors);
        let receiver = scope.receiver().filter(|_| !check.roots[0].is_free);
        if let Some(result) = framing
            .frames
            .iter()
            .find_map(|frame| scope.result_in(&frame.guard))
            .filter(|_| receiver.is_some_and(|own| own.hold == Hold::Owned))
        {
            if scope.output.as_ref().is_some_and(|output| is_named(output, &["Option", "Result"])) {
                errors.add(
                    &result,
                    "this function consumes `self`, so a failure leaves nothing to compare: remove the guard",
                );
            }
            check.needs_successor = Some(result);
        }
        if let Some(receiver) = receiver.filter(|own| is_safe && !is_wrapped && own.is_plain_borrow_of_self()) {
            check.proof = check.prove(body, receiver.hold == Hold::Shared, scope);
        }
        match framing.infer {
            Some(span) if !audit::IS_ON || scope.is_const => check.mode = Mode::ToInfer(span),
            _ if matches!(check.switch, Switch::Never) => check.stop(),
            // `#[frame]` on an impl block passes over a `const fn` that has no way to write to a cell.
            _ if scope.is_const
                && framing.is_implied
                && is_safe
                && !["replace", "swap", "set"].iter().any(|name| has_word(body, name)) =>
            {
                check.stop();
            }
            _ if scope.is_const => check.plan_proof(errors),
            _ if audit::IS_ON => check.plan_audit(scope, framing),
            _ => {}
        }
        check
    }

    pub fn new(scope: &mut Scope, framing: &Framing, mut roots: Vec<Root>, errors: &mut Errors) -> Self {
        let (routes, mut attributes) = (roots::routes(&framing.frames, &roots, errors), Vec::new());
        for route in &routes {
            let root = &mut roots[route.root];
            root.is_named |= !route.steps.is_empty();
        }
        let has_exits = framing.checked().any(|exit| exit != Exit::Return);
        for (index, root) in roots.iter_mut().enumerate() {
            let frees = |exit| {
                routes.iter().any(|route| route.root == index && route.steps.is_empty() && matches!(framing.frames[route.clause], syntax::Frame { guard: None, exit: own, .. } if own == exit))
            };
            // What is consumed has no state after a panic or a cancellation.
            root.is_free = if has_exits {
                framing.checked().all(|exit| frees(exit) || (exit != Exit::Return && root.is_consumed()))
            } else {
                frees(Exit::Return)
            };
            // Where anything may change, a panic or a cancellation must still keep the invariants of types.
            root.is_compared = !root.is_free
                || (has_exits
                    && root.argument().is_some_and(super::super::syntax::signature::Argument::is_plain_borrow_of_self));
        }
        let (mut unguarded, mut guarded) = (<[Vec<_>; 3]>::default(), Vec::new());
        for (index, frame) in framing.frames.iter().enumerate() {
            let mut planner = Planner::new(scope, frame, errors);
            for (number, route) in routes.iter().enumerate().filter(|(_, route)| route.clause == index) {
                planner.path(number, route);
            }
            match &frame.guard {
                Some(guard) => {
                    planner.guard(guarded.len(), guard);
                    guarded.push((frame.text(), text(guard), frame.exit));
                }
                None if frame.infer.is_some() => unguarded[0].push("*"),
                None => unguarded[frame.exit as usize].extend(frame.written.iter().map(String::as_str)),
            }
            attributes.push(planner.attribute);
        }
        let mut exits =
            framing.exits.clone().map(|exit| exit.map(|(span, when)| (span, scope.switch(when.as_ref(), errors))));
        let switch = match &exits {
            _ if has_exits && exits.iter().flatten().any(|exit| matches!(exit.1, Switch::Always)) => Switch::Always,
            _ if has_exits => Switch::Default,
            [exit, ..] => exit.clone().map_or(Switch::Never, |exit| exit.1),
        };
        for exit in &mut exits {
            _ = exit.take_if(|exit| !has_exits || matches!(exit.1, Switch::Never));
        }
        Self {
            span: framing.span,
            mode: Mode::Run,
            switch,
            exits,
            roots,
            text: (unguarded.map(|paths| paths.join(", ")), guarded),
            view: framing.options.view.clone(),
            attributes,
            proof: None,
            needs_successor: None,
            outlived: (Vec::new(), None),
            audits_result: false,
            late: std::mem::take(&mut scope.late),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.attributes.iter().flat_map(|attribute| &attribute.paths)
    }

    /// Whether a panic or a cancellation is checked.
    pub fn has_exits(&self) -> bool {
        self.exits.iter().any(Option::is_some)
    }

    /// Whether it has such exits, and this way out is checked too.
    pub fn checks(&self, exit: Exit) -> bool {
        self.exits[exit as usize].is_some()
    }

    pub fn exit_span(&self, exit: Exit) -> Span {
        self.exits[exit as usize].as_ref().map_or(self.span, |exit| exit.0)
    }

    /// Whether anything is done after the body.
    pub fn ends_late(&self) -> bool {
        self.mode == Mode::Run
            && (self.has_exits() || self.roots.iter().any(|root| root.is_compared) || !self.late.is_empty())
    }

    /// Whether the body may write to a part of the receiver that the frame does not allow whole.
    pub fn gains_from_notes(&self) -> bool {
        let is_settled = |proof: &Proof| {
            proof.named.as_ref().is_some_and(|named| named.iter().all(|field| proof.allowed.contains(field)))
        };
        self.mode == Mode::Run && self.roots[0].is_compared && !self.proof.as_ref().is_some_and(is_settled)
    }

    /// The places that its paths allow whole, or some elements of. There are none if a static is watched.
    pub fn allowed_places(&self) -> Vec<Allowed> {
        let allowed = |path: &Path| {
            let (is_keyed, parts) = match path.steps.split_last() {
                Some((Step::Keys(..), parts)) => (true, parts),
                _ => (false, &path.steps[..]),
            };
            let parts = parts.iter().map(|step| if let Step::Part(name, _) = step { Some(name.clone()) } else { None });
            Some(Allowed {
                root: (path.root, self.roots[path.root].argument()?.name.clone()),
                parts: parts.collect::<Option<_>>()?,
                is_keyed,
            })
        };
        self.paths().filter(|_| self.roots.iter().all(|root| root.argument().is_some())).filter_map(allowed).collect()
    }

    /// Leaves nothing of the check but what has its paths type-checked.
    pub fn stop(&mut self) {
        if self.mode == Mode::Run {
            (self.mode, self.proof, self.needs_successor) = (Mode::Idle, None, None);
            self.roots.iter_mut().for_each(|root| (root.is_free, root.is_compared) = (true, false));
        }
    }

    fn prove(&self, body: &TokenStream, is_shared: bool, scope: &Scope) -> Option<Proof> {
        let named = reach::fields(body);
        let runs = match &named {
            _ if scope.is_const && reach::runs(body, &scope.arguments) != Runs::Nothing => Runs::Const,
            Some(_) => reach::runs(body, &scope.arguments),
            None => Runs::Anything,
        };
        let unguarded = self
            .attributes
            .iter()
            .filter(|attribute| attribute.guard.is_none() && attribute.exit == Exit::Return && !self.has_exits())
            .flat_map(|attribute| &attribute.paths);
        let whole = |path: &Path| {
            if let ([Step::Part(name, _)], 0) = (&path.steps[..], path.root) { Some(name.clone()) } else { None }
        };
        // Through `&self`, the fields that are named matter only if the body can reach nothing else.
        let named = named.filter(|_| !is_shared || matches!(runs, Runs::Nothing | Runs::Std));
        (is_shared || named.is_some()).then(|| Proof {
            named,
            is_shared,
            runs,
            allowed: unguarded.filter_map(whole).collect(),
        })
    }

    fn plan_proof(&mut self, errors: &mut Errors) {
        let is_frozen = |root: &Root| {
            root.held == Held::Frozen && root.argument().is_some_and(|argument| argument.reference().is_some())
        };
        if self.roots.iter().all(|root| root.is_free) {
            return self.stop();
        }
        if self.roots.len() > 1 {
            self.proof = None;
        }
        if !self.late.is_empty() || !(self.proof.is_some() || self.roots.iter().all(is_frozen)) {
            errors.at(self.span, UNPROVABLE);
        }
        self.mode = Mode::Proved;
    }

    /// Has the whole state compared, since `cargo frame` wants to see the changes that are allowed too.
    fn plan_audit(&mut self, scope: &Scope, framing: &Framing) {
        let output = scope.output.as_ref();
        let is_readable =
            scope.receiver().is_some_and(|own| own.is_plain_borrow_of_self() && output.is_some_and(is_primitive));
        for root in &mut self.roots {
            root.is_compared |= framing.infer.is_some() || (root.name.is_empty() && is_readable);
        }
        (self.proof, self.audits_result) = (None, {
            output.is_some_and(|output| lifetimes(output).is_empty() && !is_opaque(output))
                && scope.arguments.iter().all(|argument| argument.name != "result")
                && !self.roots.iter().any(Root::is_consumed)
                && self.roots.iter().any(|root| root.is_compared)
        });
    }
}
