//! The user's expressions in attributes: `self`, `result` and `old(..)` in them, and when they run.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Type, UnOp};

use super::reach::may_exit;
use crate::syntax::options::When;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{Around, Errors, at, code, find, has_word, local, mention, rename, rewrite};

/// What the user's expressions can name.
#[derive(Default)]
pub struct Scope {
    pub arguments: Vec<Argument>,
    /// The type of `result`. It is unknown outside an attribute.
    pub output: Option<Type>,
    pub is_const: bool,
    /// The expressions that are evaluated after the body, without their `old(..)`.
    pub late: TokenStream,
    /// Whether the expression at hand has a `let`, and so cannot be put in a closure.
    pub is_in_place: bool,
    count: usize,
}

/// When a check runs.
#[derive(Clone)]
pub enum Switch {
    /// It runs where debug assertions do.
    Default,
    Always,
    Never,
    /// It runs as by default, and only if this holds on entry.
    If(TokenStream),
    /// It runs as by default, as often as this many thousandths of the time allow.
    Sampled(u64),
}

impl Switch {
    /// The same without its condition.
    pub fn unconditional(&self) -> Self {
        if let Self::If(_) | Self::Sampled(_) = self { Self::Default } else { self.clone() }
    }
}

/// One `old(..)`, and the variable that stands for it after the body.
pub struct Old {
    pub name: Ident,
    pub value: TokenStream,
    pub taken: Taken,
    /// Whether evaluating it cannot panic.
    pub is_total: bool,
}

/// How the value of an `old(..)` is got from its expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Taken {
    AsItIs,
    Cloned,
    /// It is cloned from a field, which may lie in a packed struct.
    ClonedField,
    ClonedReceiver,
}

fn old_call(around: Around<'_>) -> Option<TokenStream> {
    match (around.variable(), around.get(1)) {
        (Some(name), Some(TokenTree::Group(inside)))
            if name == "old" && inside.delimiter() == Delimiter::Parenthesis =>
        {
            Some(inside.stream())
        }
        _ => None,
    }
}

/// The first `old` that is called.
pub fn old_in(tokens: impl ToTokens) -> Option<Span> {
    find(tokens.into_token_stream(), &mut |around| old_call(around).map(|_| around.token().span()))
}

/// Whether an expression is a place, whose value `old` must clone.
fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => is_place(expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

impl Scope {
    pub fn new(arguments: Vec<Argument>, output: Type, is_const: bool) -> Self {
        Self { arguments, output: Some(output), is_const, ..Self::default() }
    }

    pub fn receiver(&self) -> Option<&Argument> {
        self.arguments.first().filter(|argument| argument.is_receiver())
    }

    /// A variable that no other clause has.
    pub fn fresh(&mut self, stem: &str) -> Ident {
        self.count += 1;
        local(&format!("{stem}{}", self.count - 1))
    }

    /// The first mention of the returned value.
    pub fn result_in(&self, tokens: impl ToTokens) -> Option<Ident> {
        mention(tokens, "result").filter(|_| self.arguments.iter().all(|argument| argument.name != "result"))
    }

    /// An expression with the receiver's own `self`, whose hygiene may be another.
    pub fn in_scope(&self, tokens: impl ToTokens) -> TokenStream {
        self.receiver().map_or_else(|| tokens.to_token_stream(), |receiver| rename(&tokens, "self", &receiver.name))
    }

    /// Does as `in_scope`, and puts the expression in a closure of its own if it could leave the function.
    pub fn evaluate(&self, tokens: impl ToTokens) -> TokenStream {
        let tokens = self.in_scope(tokens);
        if !self.is_in_place && (may_exit(tokens.clone()) || has_word(&tokens, "await")) {
            code!(tokens.span() => __frame::run(|| #tokens))
        } else {
            tokens
        }
    }

    /// Rejects what has no meaning before the body.
    pub fn vet_early(&self, tokens: impl ToTokens, what: &str, errors: &mut Errors) {
        if let Some(old) = old_in(&tokens).filter(|_| what == "an invariant") {
            errors.at(old, "an invariant speaks of one state, so it has no `old`: to compare two, use `#[ensures]`");
        } else if let Some(old) = old_in(&tokens) {
            errors.at(
                old,
                format!("{what} is evaluated before the body, so it needs no `old`: write the expression itself"),
            );
        }
        if let Some(result) = self.result_in(&tokens) {
            errors
                .add(result, format!("{what} has no `result`: use `#[ensures]` for a condition on the returned value"));
        }
    }

    pub fn switch(&self, when: Option<&When>, errors: &mut Errors) -> Switch {
        match when {
            None => Switch::Default,
            Some(When::Always) => Switch::Always,
            Some(When::Never) => Switch::Never,
            Some(&When::Sampled(share)) => Switch::Sampled(share),
            Some(When::If(condition)) => {
                self.vet_early(condition, "the condition of `check = if`", errors);
                Switch::If(self.evaluate(condition))
            }
        }
    }

    /// Readies an expression that is evaluated after the body. A variable takes the place of each `old(..)`.
    pub fn take_late(&mut self, tokens: impl ToTokens, olds: &mut Vec<Old>, errors: &mut Errors) -> TokenStream {
        let tokens = rewrite(tokens.into_token_stream(), &mut |around| {
            let (inside, span) = (old_call(around)?, around.token().span());
            self.vet_early(&inside, "the expression in `old(..)`", errors);
            let expr = syn::parse2::<Expr>(inside)
                .map_err(|_| syn::Error::new(span, "`old` takes one expression, as in `old(self.len())`"));
            let (expr, mut name) = (errors.take(expr), self.fresh("old"));
            let is_borrowed = self.receiver().is_some_and(|receiver| receiver.hold != Hold::Owned);
            let taken = match &expr {
                Some(Expr::Path(path)) if path.path.is_ident("self") && is_borrowed => Taken::ClonedReceiver,
                Some(expr) if self.is_const || !is_place(expr) => Taken::AsItIs,
                Some(expr) if is_field(expr) => Taken::ClonedField,
                _ => Taken::Cloned,
            };
            name.set_span(at(span));
            olds.push(Old {
                name: name.clone(),
                value: self.evaluate(&expr),
                taken,
                is_total: expr.as_ref().is_some_and(is_total),
            });
            Some((2, name.into_token_stream()))
        });
        self.late.extend(code!(#tokens;));
        // The body consumes an owned `self`, so a copy stands for it.
        let is_consumed = self.receiver().is_some_and(|receiver| receiver.hold == Hold::Owned);
        self.evaluate(if is_consumed { rename(tokens, "self", &local("self_on_entry")) } else { tokens })
    }
}

/// The expression of each `old(..)` in the place of the call, for an operand that can be evaluated on entry.
pub fn on_entry(tokens: impl ToTokens) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| old_call(around).map(|inside| (2, code!((#inside)))))
}

/// The tokens that stand outside every `old(..)`.
pub fn outside_olds(tokens: impl ToTokens) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| old_call(around).map(|_| (2, code!(()))))
}

/// Whether an expression is a variable followed by fields.
pub fn is_field(expr: &Expr) -> bool {
    let Expr::Field(field) = expr else { return false };
    matches!(&*field.base, Expr::Path(path) if path.path.get_ident().is_some_and(|name| !name.to_string().starts_with(char::is_uppercase)))
        || is_field(&field.base)
}

pub fn is_comparison(op: &BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

/// Whether an expression only compares fields and constants, and so can neither panic nor change anything.
pub fn is_total(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => {
            (is_comparison(&binary.op) || matches!(binary.op, BinOp::And(_) | BinOp::Or(_)))
                && is_total(&binary.left)
                && is_total(&binary.right)
        }
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => is_total(expr),
        _ => matches!(expr, Expr::Lit(_) | Expr::Path(_)),
    }
}
