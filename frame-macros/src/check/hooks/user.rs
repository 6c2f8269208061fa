//! The user's expressions in attributes: `self`, `result` and `old(..)` in them, and when they run.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Type, UnOp};

use crate::check::plan::reach::may_exit;
use crate::syntax::options::When;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{Around, Errors, code, find, has_word, local, mention, rename, rewrite};

/// What the user's expressions can name.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Scope {
    pub arguments: Vec<Argument>,
    /// Unknown outside an attribute.
    pub output: Option<Type>,
    /// The function's name, and a `fn` that gives its type's.
    pub function: String,
    pub owner: TokenStream,
    /// That of its name.
    pub span: Option<Span>,
    /// A condition without which nothing is checked.
    pub gate: Option<TokenStream>,
    /// The paths of its frame that have keys.
    pub paths: Vec<String>,
    /// Whether the body is an async block that the function returns.
    pub is_returned: bool,
    pub is_const: bool,
    pub is_async: bool,
    /// Whether the body only computes with fields and numbers.
    pub calls_nothing: bool,
    pub count: std::cell::Cell<usize>,
}

/// The `old(..)` of some expressions.
#[derive(Default)]
pub struct Olds {
    pub names: Vec<Ident>,
    pub values: Vec<TokenStream>,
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
    pub fn receiver(&self) -> Option<&Argument> {
        self.arguments.first().filter(|argument| argument.is_receiver())
    }

    /// A variable that no other clause has.
    pub fn fresh(&self, stem: &str) -> Ident {
        local(&format!("{stem}{}", self.count.replace(self.count.get() + 1)))
    }

    /// The first mention of the returned value.
    pub fn result_in(&self, tokens: impl ToTokens) -> Option<Ident> {
        mention(tokens, "result").filter(|_| self.arguments.iter().all(|argument| argument.name != "result"))
    }

    /// Gives the returned value the name that `tokens` know it by.
    pub fn bind_result(&self, tokens: impl ToTokens) -> Option<TokenStream> {
        self.result_in(tokens).map(|result| code!(let #result = returned;))
    }

    /// An expression with the receiver's own `self`, whose hygiene may be another.
    pub fn in_scope(&self, tokens: impl ToTokens) -> TokenStream {
        self.receiver().map_or_else(|| tokens.to_token_stream(), |receiver| rename(&tokens, "self", &receiver.name))
    }

    /// The same, in a closure of its own if it could leave the function.
    pub fn evaluate(&self, tokens: impl ToTokens) -> TokenStream {
        let tokens = self.in_scope(tokens);
        if may_exit(tokens.clone()) || has_word(&tokens, "await") {
            code!(tokens.span() => __frame::run(|| #tokens))
        } else {
            tokens
        }
    }

    pub fn truth(&self, condition: impl ToTokens) -> TokenStream {
        let condition = self.evaluate(condition);
        if self.is_const { code!((#condition)) } else { code!(condition.span() => __frame::Truth::holds(#condition)) }
    }

    /// Rejects what has no meaning before the body.
    pub fn vet_early(&self, tokens: impl ToTokens, what: &str, errors: &mut Errors) {
        if let Some(old) = old_in(&tokens) {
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

    /// Whether a check with this `check` option is to run.
    pub fn enabled(&self, when: Option<&When>, errors: &mut Errors) -> TokenStream {
        let enabled = match when {
            None => code!(__frame::enabled!()),
            Some(When::Always) => code!(true),
            Some(When::Never) => return code!(false),
            Some(When::If(condition)) => {
                self.vet_early(condition, "the condition of `check = if`", errors);
                let condition = self.truth(condition);
                if self.is_const {
                    code!(__frame::enabled!() && #condition)
                } else {
                    code!(__frame::enabled!() && __frame::only_if(|| #condition))
                }
            }
        };
        self.gate.as_ref().map_or_else(|| enabled.clone(), |gate| code!(#enabled && #gate))
    }

    /// Puts a variable in the place of each `old(..)`.
    pub fn take_olds(&self, tokens: impl ToTokens, olds: &mut Olds, errors: &mut Errors) -> TokenStream {
        rewrite(tokens.into_token_stream(), &mut |around| {
            let (inside, span) = (old_call(around)?, around.token().span());
            self.vet_early(&inside, "the expression in `old(..)`", errors);
            let expr = errors.take(
                syn::parse2::<Expr>(inside)
                    .map_err(|_| syn::Error::new(span, "`old` takes one expression, as in `old(self.len())`")),
            );
            let is_borrowed_self = expr.to_token_stream().to_string() == "self"
                && self.receiver().is_some_and(|receiver| receiver.hold != Hold::Owned);
            let value = self.evaluate(&expr);
            olds.values.push(match expr {
                _ if is_borrowed_self => code!(span => <Self as __frame::Clone>::clone(&#value)),
                Some(expr) if is_place(&expr) && !self.is_const => code!(span => __frame::Clone::clone(&#value)),
                _ => value,
            });
            let mut name = self.fresh("old");
            name.set_span(crate::tokens::at(span));
            olds.names.push(name.clone());
            Some((2, name.into_token_stream()))
        })
    }
}
