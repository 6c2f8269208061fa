//! Plans preconditions, postconditions and invariants.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, LitStr, Type};

use super::clauses::{Clauses, ConditionClause};
use super::keys::bound_by;
use super::mentions::{self, Mention};
use super::reach::{is_scalar, may_exit};
use super::scope::{Old, Scope, Switch, is_comparison, is_field, is_total, old_in, on_entry, outside_olds};
use crate::syntax::condition::Condition;
use crate::syntax::marker::Kind;
use crate::syntax::signature::{
    Argument, Hold, has_exclusive_reference, holds, is_borrowed_from, is_primitive, is_unit,
};
use crate::tokens::{Errors, any, code, has_word, is_named, is_word, mention, text};

/// One attribute of conditions.
pub struct Contract {
    pub role: Role,
    pub span: Span,
    pub switch: Switch,
    /// The variable that carries what is known on entry over the body.
    pub variable: Ident,
    pub tests: Vec<Test>,
    /// A format string and its arguments.
    pub message: Option<(LitStr, Vec<TokenStream>)>,
    pub olds: Vec<Old>,
    /// The `old(..)` that a condition may not come to, each with what must hold on entry for it to do so.
    pub deferred: Vec<(Ident, Vec<TokenStream>)>,
    /// Whether it only computes with fields and numbers, and so is evaluated in place.
    pub is_scalar: bool,
    /// The name by which it knows the result, if it does.
    pub result: Option<Ident>,
    /// Its expressions that are evaluated after the body.
    pub late: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Precondition,
    Postcondition,
    Invariant(Moments),
    /// The invariant of a type, whose failure is returned.
    Law,
}

/// When an invariant is tested.
#[derive(Clone, Copy, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Moments {
    pub on_entry: bool,
    pub on_exit: bool,
    /// Whether it is tested on a `Self` that the function returns.
    pub on_result: bool,
    /// Whether it is that of an impl block, and so is suspended while its object is midway.
    pub is_of_block: bool,
    /// Whether the thread is asked about that only once it is false, since nothing can tell the difference.
    pub is_lazy: bool,
}

impl Contract {
    /// The variable that holds its meter.
    pub fn meter(&self) -> Ident {
        quote::format_ident!("meter_of_{}", self.variable)
    }
}

impl Role {
    pub fn ends_late(self) -> bool {
        match self {
            Self::Precondition | Self::Law => false,
            Self::Postcondition => true,
            Self::Invariant(moments) => moments.on_exit || moments.on_result,
        }
    }
}

/// One condition.
pub struct Test {
    pub text: String,
    pub premises: Vec<Operand>,
    /// The operands of the outermost `&&` of its claim.
    pub claims: Vec<Operand>,
    pub mentions: Vec<Mention>,
    /// The arguments that it mentions, each with whether its value is still at hand.
    pub arguments: Vec<(Argument, bool)>,
    pub result: Option<Ident>,
}

pub struct Operand {
    pub text: String,
    pub span: Span,
    /// The deferred `old(..)` that are needed once it is reached.
    pub needs: Vec<Ident>,
    pub form: Form,
}

pub enum Form {
    Comparison(Side, BinOp, Side),
    /// `&&` or `||`.
    Junction(Box<Operand>, BinOp, Box<Operand>),
    /// It has a `let`, whose variables are in scope in the rest of the condition.
    Pattern(TokenStream),
    /// `items.all(|pattern| test)`, in those three pieces.
    All(TokenStream, TokenStream, TokenStream),
    Other(TokenStream),
}

pub struct Side {
    pub value: TokenStream,
    /// Whether it is a field, which may lie in a packed struct.
    pub is_field: bool,
}

/// Plans a function's conditions, and says when it makes its object midway.
pub fn plan(
    scope: &mut Scope,
    clauses: &Clauses,
    name: &str,
    calls_nothing: impl Fn(&Scope) -> bool,
    errors: &mut Errors,
) -> (Vec<Contract>, Option<Switch>) {
    let (mut contracts, mut midway) = (Vec::new(), None);
    for kind in [Kind::BlockInvariant, Kind::Helper, Kind::Invariant, Kind::Requires, Kind::Ensures, Kind::Law] {
        let mut own: Vec<_> = clauses.conditions.iter().filter(|clause| clause.kind == kind).collect();
        if kind == Kind::Ensures {
            // What begins later ends earlier, and postconditions are tested in order.
            own.reverse();
        }
        for clause in own {
            let (mut switch, is_quiet) =
                (scope.switch(clause.conditions.options.check.as_ref(), errors), calls_nothing(scope));
            // A `const fn` cannot say that it is running, and a call of one from a constant is no fault.
            if matches!(kind, Kind::BlockInvariant | Kind::Helper)
                && !scope.is_const
                && !is_quiet
                && !matches!(switch, Switch::Never)
            {
                midway.get_or_insert(switch.unconditional());
            }
            let role = match kind {
                Kind::Helper => continue,
                Kind::Requires => Role::Precondition,
                Kind::Law => Role::Law,
                Kind::Ensures => Role::Postcondition,
                _ => Role::Invariant(moments(scope, clause, is_quiet)),
            };
            if let Role::Invariant(Moments { is_of_block: true, on_entry, on_result, .. }) = role {
                if scope.is_const && (on_entry || on_result) {
                    errors.at(clause.span, format!("`{name}` is a `const fn`, where an invariant cannot be checked: put `#[invariant(check = never)]` on it"));
                }
                if scope.is_const || !(on_entry || on_result) {
                    continue;
                }
                // A constructor has no `self` to decide `check = if` by.
                switch = if on_entry { switch } else { switch.unconditional() };
            }
            contracts.push(
                Planner { scope, role, olds: Vec::new(), deferred: Vec::new(), bound: Vec::new(), errors }
                    .contract(clause, switch),
            );
        }
    }
    (contracts, midway)
}

fn moments(scope: &Scope, clause: &ConditionClause, calls_nothing: bool) -> Moments {
    let (is_of_block, receiver) = (clause.kind == Kind::BlockInvariant, scope.receiver());
    let may_be_self =
        |output: &Type| !is_unit(output) && !is_primitive(output) && !matches!(output, Type::Reference(_));
    // A result that keeps the object locked cannot be looked at, and is no new object.
    let is_borrow = |output: &Type| {
        receiver.is_some_and(|receiver| receiver.is_exclusive_borrow() && is_borrowed_from(output, receiver, true))
            && (has_exclusive_reference(output) || !holds(output, |ty| is_named(ty, &["Self"])))
    };
    let mut written =
        clause.conditions.list.iter().flat_map(|condition| condition.premises.iter().chain([&condition.claim]));
    Moments {
        on_entry: receiver.is_some() || !is_of_block,
        on_exit: receiver.is_some_and(|receiver| receiver.hold != Hold::Owned) || !is_of_block,
        on_result: is_of_block && scope.output.as_ref().is_some_and(|output| may_be_self(output) && !is_borrow(output)),
        is_of_block,
        is_lazy: is_of_block && calls_nothing && written.all(is_total),
    }
}

fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => unwrapped(expr),
        _ => expr,
    }
}

/// The operands of the outermost `&&`.
fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match unwrapped(expr) {
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) && bound_by(expr).is_none() => {
            [conjuncts(&binary.left), conjuncts(&binary.right)].concat()
        }
        expr => vec![expr],
    }
}

/// The closure of a call of `all` whose receiver can be evaluated again, to find the element that failed.
fn element_test(call: &syn::ExprMethodCall) -> Option<&syn::ExprClosure> {
    let (Some(Expr::Closure(test)), 1) = (call.args.first(), call.args.len()) else { return None };
    let consumes = old_in(&call.receiver).is_some() && !has_word(&call.receiver, "iter");
    let is_plain = test.inputs.len() == 1
        && test.capture.is_none()
        && matches!(test.output, syn::ReturnType::Default)
        && !may_exit(test.body.to_token_stream());
    (call.method == "all"
        && matches!(*call.receiver, Expr::MethodCall(_) | Expr::Paren(_))
        && is_plain
        && !consumes
        && !has_word(&call.receiver, "mut"))
    .then_some(test)
}

/// What stands between the start of a condition and an operand. It is `None` if nothing does. Otherwise it holds
/// those of the operands on the way that can be decided on entry, each as what must be true.
type Way = Option<Vec<TokenStream>>;

struct Planner<'a> {
    scope: &'a mut Scope,
    role: Role,
    olds: Vec<Old>,
    deferred: Vec<(Ident, Vec<TokenStream>)>,
    /// The variables that patterns have bound.
    bound: Vec<Ident>,
    errors: &'a mut Errors,
}

impl Planner<'_> {
    fn contract(mut self, clause: &ConditionClause, switch: Switch) -> Contract {
        let written =
            clause.conditions.list.iter().flat_map(|condition| condition.premises.iter().chain([&condition.claim]));
        let written = code!(#(#written;)*);
        let may_assign = any(&written, |around| {
            is_word(Some(around.token()), "mut")
                || matches!(around.token(), TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace)
        });
        let is_scalar = !may_assign && self.role != Role::Law && is_scalar(self.scope, &written);
        let tests = clause.conditions.list.iter().map(|condition| self.test(condition)).collect();
        let message = clause.conditions.message.as_ref().map(|(format, arguments)| {
            // A format string may capture any variable.
            let captured = format.value();
            let names = self.scope.arguments.iter().map(|argument| argument.name.to_string()).chain(["result".into()]);
            for name in names
                .filter(|name| {
                    name != "self" && ['}', ':'].iter().any(|end| captured.contains(&format!("{{{name}{end}")))
                })
                .collect::<Vec<_>>()
            {
                self.take(Ident::new(&name, format.span()));
            }
            (format.clone(), arguments.iter().map(|argument| self.take(argument)).collect())
        });
        let mut late = std::mem::take(&mut self.scope.late);
        if matches!(self.role, Role::Invariant(Moments { on_exit: false, .. })) {
            late = TokenStream::new();
        }
        let result = self.scope.result_in(&late).filter(|_| self.role == Role::Postcondition);
        if let (Some(result), true) = (&result, self.scope.output.as_ref().is_some_and(is_unit)) {
            self.errors.add(
                result,
                "this function returns nothing, so there is no `result`: speak of `self` or of a parameter",
            );
        }
        let Self { role, olds, deferred, scope, .. } = self;
        let variable = scope.fresh(if role == Role::Postcondition { "saved" } else { "due" });
        Contract { role, span: clause.span, switch, variable, tests, message, olds, deferred, is_scalar, result, late }
    }

    fn take(&mut self, expr: impl ToTokens) -> TokenStream {
        if self.role == Role::Postcondition {
            return self.scope.take_late(expr, &mut self.olds, self.errors);
        }
        self.scope.vet_early(
            &expr,
            if self.role == Role::Precondition { "a precondition" } else { "an invariant" },
            self.errors,
        );
        self.scope.late.extend(code!(#expr;));
        self.scope.evaluate(expr)
    }

    fn test(&mut self, condition: &Condition) -> Test {
        let mut way = None;
        self.bound.clear();
        let mut in_turn = |exprs: Vec<&Expr>| -> Vec<_> {
            let each = |expr| {
                let operand = self.operand(expr, &way);
                way = Some(self.past(expr, &way, true));
                operand
            };
            exprs.into_iter().map(each).collect()
        };
        let (premises, claims) = (in_turn(condition.premises.iter().collect()), in_turn(conjuncts(&condition.claim)));
        let (premise_exprs, claim) = (&condition.premises, &condition.claim);
        let written = code!(#(#premise_exprs;)* #claim);
        let at_hand = if self.role == Role::Postcondition { outside_olds(&written) } else { written.clone() };
        let argument = |argument: &Argument| {
            let name = argument.name.to_string();
            mention(&written, &name).filter(|_| !argument.is_receiver())?;
            Some((argument.clone(), argument.is_primitive() || mention(&at_hand, &name).is_some()))
        };
        Test {
            text: condition.text.clone(),
            premises,
            claims,
            mentions: mentions::find(self.scope, condition.premises.iter().chain([claim])),
            arguments: self.scope.arguments.iter().filter_map(argument).collect(),
            result: self.scope.result_in(&written).filter(|_| self.role == Role::Postcondition),
        }
    }

    /// The way on from an operand that has come out as `outcome`.
    fn past(&self, expr: &Expr, way: &Way, outcome: bool) -> Vec<TokenStream> {
        let mut way = way.clone().unwrap_or_default();
        let rest = outside_olds(expr);
        let may_differ =
            |argument: &Argument| !argument.is_primitive() && mention(&rest, &argument.name.to_string()).is_some();
        let reads_more = any(&rest, |around| {
            let is_global = around.variable().is_some_and(|name| name.to_string().starts_with(char::is_uppercase));
            around.macro_name().is_some()
                || is_global
                || (around.variable().is_some() && matches!(around.get(1), Some(TokenTree::Group(_))))
                || crate::tokens::is_punct(Some(around.token()), ':')
        });
        if self.role == Role::Postcondition
            && !reads_more
            && bound_by(expr).is_none()
            && self.bound.iter().all(|name| mention(&rest, &name.to_string()).is_none())
            && self.scope.result_in(&rest).is_none()
            && !self.scope.arguments.iter().any(may_differ)
        {
            let condition = self.scope.evaluate(on_entry(expr));
            way.push(if outcome { code!((#condition)) } else { code!(!(#condition)) });
        }
        way
    }

    fn operand(&mut self, expr: &Expr, way: &Way) -> Operand {
        let (first, mut needs) = (self.olds.len(), Vec::new());
        let form = match unwrapped(expr) {
            pattern if let Some(bound) = bound_by(pattern) => {
                self.bound.extend(bound);
                self.scope.is_in_place = true;
                let pattern = self.take(pattern);
                self.scope.is_in_place = false;
                Form::Pattern(pattern)
            }
            Expr::MethodCall(call) if let Some(test) = element_test(call).filter(|_| !self.scope.is_const) => {
                Form::All(self.take(&call.receiver), test.inputs.to_token_stream(), self.take(&test.body))
            }
            Expr::Binary(binary)
                if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) && self.role == Role::Postcondition =>
            {
                let (left, further) =
                    (self.operand(&binary.left, way), self.past(&binary.left, way, matches!(binary.op, BinOp::And(_))));
                Form::Junction(left.into(), binary.op, self.operand(&binary.right, &Some(further)).into())
            }
            Expr::Binary(binary) if is_comparison(&binary.op) && !self.scope.is_const => {
                let [left, right] =
                    [&binary.left, &binary.right].map(|side| Side { value: self.take(side), is_field: is_field(side) });
                Form::Comparison(left, binary.op, right)
            }
            other => Form::Other(self.take(other)),
        };
        if let (Some(way), false) = (way, matches!(form, Form::Junction(..)) || self.scope.is_const) {
            needs.extend(self.olds[first..].iter().filter(|old| !old.is_total).map(|old| old.name.clone()));
            self.deferred.extend(needs.iter().map(|name| (name.clone(), way.clone())));
        }
        Operand { text: text(expr), span: expr.span(), needs, form }
    }
}
