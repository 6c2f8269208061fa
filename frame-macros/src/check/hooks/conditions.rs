//! The checks of preconditions, postconditions and invariants.
//!
//! ```text
//! #[requires(i < self.len)]
//! if enabled { match (&i, &self.len) { (left, right) => if !(*left < *right) { checking.violated(..) } } }
//! ```

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr};

use super::Hooks;
use super::frame::with_probes;
use super::user::{Olds, Scope};
use crate::check::marker::Kind;
use crate::check::plan::Clause;
use crate::syntax::condition::Condition;
use crate::syntax::options::When;
use crate::syntax::signature::{Hold, is_borrowed_from, is_primitive, is_unit};
use crate::tokens::{Errors, any, code, has_word, is_punct, local, mention, rename, text, words};

/// Writes the test of one clause at one moment.
struct Tester<'a> {
    scope: &'a Scope,
    clause: &'a Clause,
    moment: &'static str,
    /// Where `old(..)` is allowed, those that have been met.
    olds: Option<Olds>,
    late: TokenStream,
    /// `&&` and what must also hold for a failure to be reported.
    lazily: Option<TokenStream>,
    errors: &'a mut Errors,
}

pub fn hooks(scope: &Scope, clause: &Clause, errors: &mut Errors) -> Hooks {
    let when = clause.conditions.options.check.as_ref();
    match clause.kind {
        Kind::Requires => {
            let enabled = scope.enabled(when, errors);
            let test = Tester::new(scope, clause, "in", errors).all();
            Hooks { before: code!(if #enabled { #test }), ..Hooks::default() }
        }
        Kind::Ensures => postcondition(scope, clause, errors),
        // A `const fn` cannot say that it is running, and a call of one from a constant is no fault.
        Kind::Helper if scope.is_const || scope.calls_nothing => Hooks::default(),
        Kind::Helper => Hooks {
            midway: Some(scope.enabled(when.filter(|when| !matches!(when, When::If(_))), errors)),
            ..Hooks::default()
        },
        _ => invariant(scope, clause, errors),
    }
}

fn postcondition(scope: &Scope, clause: &Clause, errors: &mut Errors) -> Hooks {
    let when = clause.conditions.options.check.as_ref();
    let enabled = scope.enabled(when, errors);
    let mut tester = Tester { olds: Some(Olds::default()), ..Tester::new(scope, clause, "in", errors) };
    let test = tester.all();
    let (Olds { names, values }, late) = (tester.olds.unwrap_or_default(), tester.late);
    if let (Some(result), true) = (scope.result_in(&late), scope.output.as_ref().is_some_and(is_unit)) {
        errors.add(result, "this function returns nothing, so there is no `result`: speak of `self` or of a parameter");
    }
    let result = scope.bind_result(&late);
    if names.is_empty() && !matches!(when, Some(When::If(_))) && scope.gate.is_none() {
        return Hooks { after: code!(if #enabled { #result #test }), late, ..Hooks::default() };
    }
    let saved = scope.fresh("saved");
    let mut save = code!(#saved = __frame::Some((#(#values,)*)););
    if !scope.is_const && !values.iter().all(|value| is_scalar(scope, value)) {
        save = code!(if let __frame::Some(_checking) = __frame::Checking::start() { #save });
    }
    Hooks {
        before: code!(let mut #saved = __frame::None; if #enabled { #save }),
        after: code!(if let __frame::Some((#(#names,)*)) = #saved { #result #test }),
        late,
        ..Hooks::default()
    }
}

fn invariant(scope: &Scope, clause: &Clause, errors: &mut Errors) -> Hooks {
    let (when, is_of_block) = (clause.conditions.options.check.as_ref(), clause.kind == Kind::BlockInvariant);
    let receiver = scope.receiver().map(|receiver| receiver.hold);
    let may_return_self = is_of_block
        && scope.output.as_ref().is_some_and(|output| {
            !is_unit(output) && !is_primitive(output) && !matches!(output, syn::Type::Reference(_))
        });
    let is_due = !is_of_block || receiver.is_some() || may_return_self;
    if scope.is_const && is_of_block {
        if is_due {
            errors.at(clause.span, format!("`{}` is a `const fn`, where an invariant cannot be checked: put `#[invariant(check = never)]` on it", scope.function));
        }
        return Hooks::default();
    }
    let on = scope.enabled(when.filter(|when| !matches!(when, When::If(_))), errors);
    // A constructor has no `self` to decide `check = if` by.
    let enabled = if is_of_block && receiver.is_none() { on.clone() } else { scope.enabled(when, errors) };
    // Where nothing can tell the difference, the thread is asked only once the invariant is false.
    let is_lazy = scope.calls_nothing
        && clause
            .conditions
            .list
            .iter()
            .all(|condition| condition.premises.iter().chain([&condition.claim]).all(is_total));
    let (due, outside) = (scope.fresh("due"), is_of_block.then(|| code!(&&__frame::Midway::is_outside::<Self>())));
    let (outside, lazily) = if is_lazy { (None, outside) } else { (outside, None) };
    let mut hooks = Hooks {
        before: code!(let #due = #enabled #outside;),
        midway: (is_of_block && !scope.calls_nothing).then_some(on),
        ..Hooks::default()
    };
    if receiver.is_some() || !is_of_block {
        let test = Tester { lazily: lazily.clone(), ..Tester::new(scope, clause, "on entry to", errors) }.all();
        hooks.before.extend(code!(if #due { #test }));
    }
    if receiver.is_some_and(|hold| hold != Hold::Owned) || !is_of_block {
        let mut tester = Tester { lazily: lazily.clone(), ..Tester::new(scope, clause, "on exit from", errors) };
        let test = tester.all();
        (hooks.after, hooks.late) = (code!(if #due { #test }), tester.late);
    }
    // A result that keeps the object locked cannot be looked at, and is no new object.
    let is_borrow = scope.receiver().zip(scope.output.as_ref()).is_some_and(|(receiver, output)| {
        receiver.is_exclusive_borrow()
            && is_borrowed_from(output, receiver, true)
            && (has_word(output, "mut") || !has_word(output, "Self"))
    });
    if may_return_self && !is_borrow {
        let test = rename(
            Tester { lazily, ..Tester::new(scope, clause, "by the result of", errors) }.all(),
            "self",
            &local("this"),
        );
        let this = code!((&__frame::Outcome::<Self, _>(returned, __frame::PhantomData)).state());
        hooks.after.extend(code!(if #due { use __frame::probing::*; if let __frame::Some(this) = #this { #test } }));
        hooks.inspects_result = true;
    }
    hooks
}

/// Whether evaluating the tokens is sure to run no checked function, so that none need be suspended.
pub fn is_scalar(scope: &Scope, tokens: &TokenStream) -> bool {
    !any(tokens, |around| {
        let is_call = matches!(around.token(), TokenTree::Ident(name) if name != "old" && name != "clone")
            && matches!(around.get(1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
        let is_opaque = around.variable().is_some_and(|name| {
            match scope.arguments.iter().find(|argument| argument.name == *name) {
                Some(argument) if argument.is_receiver() => !is_punct(around.get(1), '.'),
                Some(argument) => !argument.is_primitive(),
                None => name == "self" || (name == "result" && !scope.output.as_ref().is_some_and(is_primitive)),
            }
        });
        is_call
            || is_opaque
            || around.macro_name().is_some()
            || (is_punct(Some(around.token()), '>') && matches!(around.get(1), Some(TokenTree::Group(_))))
    })
}

/// Whether an expression only compares fields and constants, and so cannot panic.
fn is_total(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => {
            (is_comparison(&binary.op) || matches!(binary.op, BinOp::And(_) | BinOp::Or(_)))
                && is_total(&binary.left)
                && is_total(&binary.right)
        }
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Field(syn::ExprField { base: expr, .. }) => is_total(expr),
        _ => matches!(expr, Expr::Lit(_) | Expr::Path(_)),
    }
}

fn is_comparison(op: &BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

/// The operands of the outermost `&&`.
fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
            [conjuncts(&binary.left), conjuncts(&binary.right)].concat()
        }
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => conjuncts(expr),
        _ => vec![expr],
    }
}

impl<'a> Tester<'a> {
    fn new(scope: &'a Scope, clause: &'a Clause, moment: &'static str, errors: &'a mut Errors) -> Self {
        Self { scope, clause, moment, olds: None, late: TokenStream::new(), lazily: None, errors }
    }

    fn all(&mut self) -> TokenStream {
        let conditions = &self.clause.conditions;
        let written = conditions.list.iter().flat_map(|condition| condition.premises.iter().chain([&condition.claim]));
        let is_scalar = is_scalar(self.scope, &code!(#(#written;)*));
        let tests: TokenStream = conditions.list.iter().map(|condition| self.condition(condition, is_scalar)).collect();
        let tests = with_probes(&tests);
        if is_scalar || self.scope.is_const {
            tests
        } else {
            code!(if let __frame::Some(checking) = __frame::Checking::start() { #tests })
        }
    }

    /// One of the user's expressions, with its `old(..)` taken out.
    fn take(&mut self, expr: impl ToTokens) -> TokenStream {
        let tokens = if let Some(olds) = &mut self.olds {
            self.scope.take_olds(expr, olds, self.errors)
        } else {
            let what = if self.clause.kind == Kind::Requires { "a precondition" } else { "an invariant" };
            self.scope.vet_early(&expr, what, self.errors);
            expr.into_token_stream()
        };
        self.late.extend(code!(#tokens;));
        tokens
    }

    fn condition(&mut self, condition: &Condition, is_scalar: bool) -> TokenStream {
        let premises: Vec<_> = condition.premises.iter().map(|premise| self.take(premise)).collect();
        let premises = premises.iter().map(|premise| self.scope.truth(premise));
        let parts = conjuncts(&condition.claim).into_iter().map(|part| {
            match part {
                Expr::Binary(binary) if is_comparison(&binary.op) && !self.scope.is_const => {
                    let ([left, right], op) = ([&binary.left, &binary.right].map(|side| self.take(side)), &binary.op);
                    let (left, right) = (self.scope.evaluate(left), self.scope.evaluate(right));
                    let fail = self.fail(condition, part, &[local("left"), local("right")], is_scalar);
                    code!(part.span() => match (&(#left), &(#right)) { (left, right) => *left #op *right || { #fail false } })
                }
                _ => {
                    let (holds, fail) = (self.take(part), self.fail(condition, part, &[], is_scalar));
                    let holds = self.scope.truth(holds);
                    code!(#holds || { #fail false })
                }
            }
        });
        let parts: Vec<_> = parts.collect();
        code!(let _ = #(!#premises ||)* #((#parts))&&*;)
    }

    /// The statement that reports `part` as false.
    fn fail(&mut self, condition: &Condition, part: &Expr, sides: &[Ident], is_scalar: bool) -> TokenStream {
        let (scope, moment, whole, span) = (self.scope, self.moment, &condition.text, self.clause.span);
        let Scope { function, owner, .. } = scope;
        let kind = match self.clause.kind {
            Kind::Requires => "Precondition",
            Kind::Ensures => "Postcondition",
            _ => "Invariant",
        };
        if scope.is_const {
            let message = self
                .clause
                .conditions
                .message
                .as_ref()
                .map(|(message, _)| format!(": {}", message.value()))
                .unwrap_or_default();
            let report = format!("{} violated {moment} `{function}`{message}\n  {whole}", kind.to_lowercase());
            return quote::quote_spanned!(span=> if true { __frame::panic!("{}", #report) });
        }
        let message = self.clause.conditions.message.as_ref().map_or_else(
            || code!(None),
            |(format, arguments)| {
                let arguments: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.take(argument))
                    .map(|argument| scope.in_scope(argument))
                    .collect();
                if format.value().contains("{result") {
                    self.take(Ident::new("result", format.span()));
                }
                code!(Some(__frame::format_args!(#format #(, #arguments)*)))
            },
        );
        let shown = |role: TokenStream, value: TokenStream| code!(__frame::Shown(__frame::Role::#role, (&__frame::Probe(#value)).debug(), (&__frame::Probe(#value)).schema()));
        let mut values: Vec<_> = sides.iter().map(|side| shown(code!(Side), code!(#side))).collect();
        let (premises, claim) = (&condition.premises, &condition.claim);
        let written = code!(#(#premises;)* #claim);
        for argument in scope
            .arguments
            .iter()
            .filter(|argument| !argument.is_receiver() && mention(&written, &argument.name.to_string()).is_some())
        {
            let (name, spelt) = (&argument.name, argument.name.unraw().to_string());
            if self.clause.kind == Kind::Requires
                || argument.is_primitive()
                || mention(&self.late, &name.to_string()).is_some()
            {
                values.push(shown(
                    code!(Argument(#spelt)),
                    if argument.hold == Hold::Unique { code!(&*#name) } else { code!(&#name) },
                ));
            }
        }
        let mentions = |path: &String, name: &str| words(path).any(|word| word == name);
        let is_key_of = |path: &&String| {
            let mut names = scope.arguments.iter().map(|argument| argument.name.to_string());
            names.any(|name| name != "self" && mentions(path, &name) && mention(&written, &name).is_some())
        };
        let keyed = scope.paths.iter().filter(is_key_of).cloned().collect::<Vec<_>>().join(", ");
        let source = |name: &str, ty: TokenStream| code!(__frame::Shown(__frame::Role::Source(#name), __frame::None, (&__frame::Typed::<#ty>(__frame::PhantomData)).schema()));
        if mention(&written, "self").is_some() || (!keyed.is_empty() && scope.receiver().is_some()) {
            values.push(source("self", code!(Self)));
        }
        for argument in scope.arguments.iter().filter(|argument| !argument.is_receiver()) {
            let name = argument.name.to_string();
            let ty = argument.reference().filter(|reference| mentions(&keyed, &name) && !has_word(reference, "impl"));
            values.extend(ty.map(|reference| source(&name, reference.elem.to_token_stream())));
        }
        if let (Some(result), true) = (scope.result_in(&self.late), self.olds.is_some()) {
            values.push(shown(
                if sides.is_empty() { code!(Argument("result")) } else { code!(Source("result")) },
                code!(#result),
            ));
        }
        let (kind, violated, part) = (Ident::new(kind, span), Ident::new("violated", span), text(part));
        let condition = code!(&__frame::Condition { kind: __frame::ViolationKind::#kind, moment: #moment, owner: #owner, function: #function, text: #whole, keyed: #keyed });
        let mut report = code!(checking.#violated(#condition, #part, __frame::#message, &[#(#values),*]););
        if let Some(lazily) = &self.lazily {
            report = code!(if true #lazily { #report });
        }
        if is_scalar {
            code!(if let __frame::Some(checking) = __frame::Checking::start_report() { #report })
        } else {
            report
        }
    }
}
