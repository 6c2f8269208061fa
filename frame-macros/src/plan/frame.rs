//! Plans the check of a frame: what is watched, when each key and guard is evaluated, and what the compiler may prove.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, Lit, RangeLimits, Type, UnOp};

use super::audit;
use super::body::reach::Allowed;
use super::clauses::Framing;
use super::reach::{self, Runs};
use super::roots::{self, Held, Root, Route};
use super::scope::{Old, Scope, Switch, is_total, old_in};
use crate::syntax::frame::{self as syntax, KeyKind};
use crate::syntax::signature::{Hold, is_opaque, is_primitive, lifetimes};
use crate::tokens::{Errors, at, has_word, is_named, text};

pub struct FrameCheck {
    pub span: Span,
    pub mode: Mode,
    pub switch: Switch,
    pub roots: Vec<Root>,
    /// The text of the paths that have no guard, and of each attribute that has one, with its guard.
    pub text: (String, Vec<(String, String)>),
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

/// One `#[frame]` attribute.
#[derive(Default)]
pub struct Attribute {
    /// Its number among the guards, and its condition.
    pub guard: Option<(usize, TokenStream)>,
    pub is_guard_late: bool,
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
    /// How many of its keys are `*`.
    pub wildcards: usize,
}

pub enum Step {
    Part(String, Span),
    EveryPart,
    Keys(Vec<Key>, Span),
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
            root.is_free |= route.steps.is_empty() && framing.frames[route.clause].guard.is_none();
            root.is_compared = !root.is_free;
        }
        let (mut unguarded, mut guarded) = (Vec::new(), Vec::new());
        for (index, frame) in framing.frames.iter().enumerate() {
            let mut planner =
                Planner { scope, attribute: Attribute { is_inert: true, ..Attribute::default() }, errors };
            for (number, route) in routes.iter().enumerate().filter(|(_, route)| route.clause == index) {
                planner.path(number, route);
            }
            match &frame.guard {
                Some(guard) => {
                    planner.guard(guarded.len(), guard);
                    guarded.push((frame.text(), text(guard)));
                }
                None => unguarded.extend(frame.paths.iter().map(|path| &*path.text)),
            }
            attributes.push(planner.attribute);
        }
        Self {
            span: framing.span,
            mode: Mode::Run,
            switch: scope.switch(framing.options.check.as_ref(), errors),
            roots,
            text: (unguarded.join(", "), guarded),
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

    /// Whether anything is done after the body.
    pub fn ends_late(&self) -> bool {
        self.mode == Mode::Run && (self.roots.iter().any(|root| root.is_compared) || !self.late.is_empty())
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
        let unguarded =
            self.attributes.iter().filter(|attribute| attribute.guard.is_none()).flat_map(|attribute| &attribute.paths);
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

struct Planner<'a> {
    scope: &'a mut Scope,
    attribute: Attribute,
    errors: &'a mut Errors,
}

impl Planner<'_> {
    /// Readies an expression of a key or a guard.
    fn take(&mut self, expr: &Expr, is_late: bool) -> TokenStream {
        if is_late {
            self.attribute.result = self.attribute.result.take().or_else(|| self.scope.result_in(expr));
            return self.scope.take_late(expr, &mut self.attribute.olds, self.errors);
        }
        self.attribute.is_inert &= is_total(expr) && !matches!(expr, Expr::Binary(_));
        self.scope.evaluate(expr)
    }

    /// Whether some tokens are evaluated after the body.
    fn is_late(&mut self, tokens: &TokenStream, what: &str) -> bool {
        let is_late = self.scope.result_in(tokens).is_some();
        if let Some(old) = old_in(tokens).filter(|_| !is_late) {
            self.errors.at(old, format!("a {what} without `result` is evaluated before the body, so it needs no `old`: write the expression itself"));
        }
        is_late
    }

    fn guard(&mut self, number: usize, guard: &Expr) {
        self.attribute.is_guard_late = self.is_late(&quote::quote!(#guard), "guard");
        self.attribute.guard = Some((number, self.take(guard, self.attribute.is_guard_late)));
    }

    fn path(&mut self, number: usize, route: &Route<'_>) {
        let keys =
            || route.steps.iter().flat_map(|step| if let syntax::Step::Keys(keys, _) = step { &keys[..] } else { &[] });
        let is_late = keys().any(|key| self.scope.result_in(&key.tokens).is_some());
        let step = |step: &syntax::Step| match step {
            syntax::Step::Part(name, span) => Step::Part(name.clone(), *span),
            syntax::Step::EveryPart => Step::EveryPart,
            syntax::Step::Keys(keys, span) => {
                Step::Keys(keys.iter().map(|key| self.key(key, is_late)).collect(), *span)
            }
        };
        let (steps, syntax::Path { text, span, .. }) = (route.steps.iter().map(step).collect(), route.path);
        let path = Path {
            root: route.root,
            number,
            text: text.clone(),
            span: *span,
            steps,
            is_late,
            wildcards: keys().map(wildcards).sum(),
        };
        self.attribute.paths.push(path);
    }

    fn key(&mut self, key: &syntax::Key, is_path_late: bool) -> Key {
        let is_late = self.is_late(&key.tokens, "key");
        let iterated = key.iterated().first().map(|&keys| {
            self.attribute.is_inert = false;
            (self.take(keys, is_late), matches!(keys, Expr::Path(_) | Expr::Field(_)))
        });
        Key {
            text: text(&key.tokens).trim_start_matches("in ").to_owned(),
            span: key.span,
            value: self.value(key, is_late),
            iterated,
            early: (is_path_late && !is_late).then(|| self.scope.fresh("key")),
        }
    }

    fn value(&mut self, key: &syntax::Key, is_late: bool) -> KeyValue {
        match &key.kind {
            KeyKind::Every => KeyValue::Every,
            KeyKind::Star => KeyValue::Star,
            KeyKind::AnyOne => KeyValue::AnyOne,
            KeyKind::In(_) => KeyValue::Each,
            KeyKind::Tuple(keys) => KeyValue::Tuple(keys.iter().map(|key| self.value(key, is_late)).collect()),
            KeyKind::Expr(Expr::Range(range)) => {
                let [start, end] = [&range.start, &range.end].map(|bound| {
                    bound.as_deref().map(|bound| literal(bound).unwrap_or_else(|| self.take(bound, is_late)))
                });
                KeyValue::Range(start, end, matches!(range.limits, RangeLimits::Closed(_)))
            }
            KeyKind::Expr(expr) => literal(expr).map_or_else(
                || {
                    KeyValue::Expr(
                        self.take(expr, is_late),
                        !matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::MethodCall(_) | Expr::Lit(_)),
                    )
                },
                KeyValue::Literal,
            ),
        }
    }
}

fn wildcards(key: &syntax::Key) -> usize {
    match &key.kind {
        KeyKind::Tuple(keys) => keys.iter().map(wildcards).sum(),
        kind => usize::from(matches!(kind, KeyKind::Every | KeyKind::Star)),
    }
}

/// An integer with no suffix, as an `i128`.
fn literal(expr: &Expr) -> Option<TokenStream> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
            let mut literal = Literal::i128_suffixed(int.base10_parse().ok()?);
            literal.set_span(at(expr.span()));
            Some(quote::quote!(#literal))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            literal(&unary.expr).map(|literal| quote::quote!(-#literal))
        }
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}
