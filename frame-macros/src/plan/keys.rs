//! Plans the keys and the guard of one attribute: whether each is evaluated before the body or after it.

use proc_macro2::{Ident, Literal, TokenStream};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, RangeLimits, UnOp};

use super::frame::{Attribute, Key, KeyValue, Path, Step};
use super::roots::Route;
use super::scope::{Scope, is_total, old_in};
use crate::syntax::frame::{self as syntax, Exit, KeyKind};
use crate::syntax::signature::bindings;
use crate::tokens::{Errors, at, code, is_named, mention, text};

/// The variables that the `let` of a condition binds, if it has one.
pub fn bound_by(condition: &Expr) -> Option<Vec<Ident>> {
    match condition {
        Expr::Let(binding) => Some(bindings(&binding.pat).into_iter().map(|binding| binding.ident).collect()),
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => [&both.left, &both.right]
            .into_iter()
            .filter_map(|side| bound_by(side))
            .reduce(|left, right| [left, right].concat()),
        _ => None,
    }
}

/// Has each `?` of a key leave the block `'path`.
struct Failing;

impl VisitMut for Failing {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            visit_mut::visit_expr_mut(self, expr);
        }
        if let Expr::Try(syn::ExprTry { expr: value, question_token, .. }) = expr {
            *expr = Expr::Verbatim(
                code!(question_token.span => (match __frame::Try::branch(#value) { __frame::Ok(value) => value, __frame::Err(_) => break 'path __frame::Default::default() })),
            );
        }
    }
}

pub struct Planner<'a> {
    scope: &'a mut Scope,
    pub attribute: Attribute,
    /// The variables that a guard binds after the body.
    late: Vec<Ident>,
    errors: &'a mut Errors,
}

impl<'a> Planner<'a> {
    pub fn new(scope: &'a mut Scope, frame: &syntax::Frame, errors: &'a mut Errors) -> Self {
        let bound = frame.guard.as_ref().and_then(bound_by);
        let attribute = Attribute {
            is_inert: bound.is_none(),
            has_pattern: bound.is_some(),
            exit: frame.exit,
            ..Attribute::default()
        };
        let late = bound.filter(|_| scope.result_in(&frame.guard).is_some()).unwrap_or_default();
        Self { scope, attribute, late, errors }
    }

    fn needs_result(&self, tokens: &TokenStream) -> bool {
        self.scope.result_in(tokens).is_some()
            || self.late.iter().any(|name| mention(tokens, &name.to_string()).is_some())
    }

    /// Readies an expression of a key or a guard.
    fn take(&mut self, expr: &Expr, is_late: bool) -> TokenStream {
        let (mut failing, written) = (expr.clone(), expr);
        if self.attribute.guard.is_none() {
            Failing.visit_expr_mut(&mut failing);
        }
        let expr = &failing;
        if is_late {
            self.attribute.result = self.attribute.result.take().or_else(|| self.scope.result_in(expr));
            return self.scope.take_late(expr, &mut self.attribute.olds, self.errors);
        }
        self.attribute.is_inert &= is_total(written) && !matches!(written, Expr::Binary(_));
        self.scope.evaluate(expr)
    }

    /// Whether some tokens are evaluated after the body.
    fn is_late(&mut self, tokens: &TokenStream, what: &str) -> bool {
        if let Some(result) = self.scope.result_in(tokens).filter(|_| self.attribute.exit != Exit::Return) {
            self.errors.add(
                result,
                "a body that panics or is cancelled has no `result`: list all that may have changed by then",
            );
        }
        let is_late = self.needs_result(tokens);
        if let Some(old) = old_in(tokens).filter(|_| !is_late) {
            self.errors.at(old, format!("a {what} without `result` is evaluated before the body, so it needs no `old`: write the expression itself"));
        }
        is_late
    }

    pub fn guard(&mut self, number: usize, guard: &Expr) {
        // The keys have been planned, and a `?` in the guard is its own affair.
        self.attribute.guard = Some((number, TokenStream::new()));
        self.attribute.is_guard_late = self.is_late(&quote::quote!(#guard), "guard");
        self.scope.is_in_place = self.attribute.has_pattern;
        self.attribute.guard = Some((number, self.take(guard, self.attribute.is_guard_late)));
        self.scope.is_in_place = false;
    }

    pub fn path(&mut self, number: usize, route: &Route<'_>) {
        let keys =
            || route.steps.iter().flat_map(|step| if let syntax::Step::Keys(keys, _) = step { &keys[..] } else { &[] });
        let is_late = keys().any(|key| self.needs_result(&key.tokens));
        let step = |step: &syntax::Step| match step {
            syntax::Step::Part(name, span) => Step::Part(name.clone(), *span),
            syntax::Step::EveryPart => Step::EveryPart,
            syntax::Step::Appears => Step::Appears,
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
            may_fail: keys().any(syntax::Key::may_fail),
            wildcards: keys().map(wildcards).sum(),
        };
        self.attribute.paths.push(path);
    }

    fn key(&mut self, key: &syntax::Key, is_path_late: bool) -> Key {
        let is_late = self.is_late(&key.tokens, "key");
        let is_outcome = self.scope.output.as_ref().is_some_and(|output| is_named(output, &["Result"]));
        if is_late && is_outcome && text(&key.tokens) == "result" && self.attribute.exit == Exit::Return {
            self.errors.at(
                key.span,
                "`result` is a `Result`, and so is no key: for the value inside an `Ok`, write `[in result]`",
            );
        }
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
