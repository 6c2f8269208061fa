//! Finds the exits of a body by reading it, and sends each through the check.
//!
//! ```text
//! return value    =>    break 'body value
//! value?          =>    match branch(value) { Ok(it) => it, Err(it) => break 'body from_residual(it) }
//! ```

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Macro, Stmt, Type};

use super::places::{Borrows, WAYS_OUT};
use crate::check::hooks::Hooks;
use crate::check::hooks::user::Scope;
use crate::check::plan::reach::may_exit;
use crate::syntax::signature::{Argument, nameable};
use crate::tokens::{Errors, any, code, has_word, is_punct, is_word};

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Exits<'a> {
    /// For a function: what is known of the borrows that its result may hold.
    borrows: Option<Borrows<'a>>,
    /// For an expression: the check that runs before the function around it is left.
    pub before_leaving: Option<TokenStream>,
    /// Whether each exit calls `__check_exit!`, in place of leaving the block.
    pub is_checked_in_place: bool,
    pub has_early_exit: bool,
    output: TokenStream,
    is_async: bool,
    is_const: bool,
    /// Whether the hooks ask no more of the result than whether it is a success, if they ask at all.
    asks: Option<bool>,
    errors: &'a mut Errors,
}

/// Whether a body calls a macro that may return from it.
pub fn hides_exit(body: &Block) -> bool {
    struct Macros(bool);
    impl VisitMut for Macros {
        fn visit_macro_mut(&mut self, call: &mut Macro) {
            self.0 |= may_exit(call.to_token_stream());
        }
        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }
    let mut macros = Macros(false);
    macros.visit_block_mut(&mut body.clone());
    macros.0
}

/// Calls `each` on the expressions that may be the value of `expr`.
fn leaves(expr: &mut Expr, each: &mut impl FnMut(&mut Expr)) {
    match expr {
        Expr::Block(block) if block.label.is_none() => tail(&mut block.block, each),
        Expr::Unsafe(block) => tail(&mut block.block, each),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => leaves(expr, each),
        Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| {
            leaves(&mut arm.body, each);
            arm.comma.get_or_insert_default();
        }),
        Expr::If(choice) => {
            tail(&mut choice.then_branch, each);
            choice.else_branch.iter_mut().for_each(|(_, other)| leaves(other, each));
        }
        Expr::Return(_) | Expr::Continue(_) | Expr::Break(_) => {}
        Expr::Macro(call)
            if ["panic", "unreachable", "todo", "unimplemented"].iter().any(|name| call.mac.path.is_ident(name)) => {}
        Expr::Loop(repeated)
            if !any(&repeated.body, |around| {
                is_word(Some(around.token()), "break")
                    && around.get(1).is_some()
                    && !is_punct(around.get(1), ';')
                    && !is_punct(around.get(1), ',')
            }) => {}
        _ => each(expr),
    }
}

fn tail(block: &mut Block, each: &mut impl FnMut(&mut Expr)) {
    if let Some(Stmt::Macro(call @ syn::StmtMacro { semi_token: None, .. })) = block.stmts.last().cloned() {
        block.stmts.pop();
        block.stmts.push(Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: call.attrs, mac: call.mac }), None));
    }
    if let Some(Stmt::Expr(expr, None)) = block.stmts.last_mut() {
        leaves(expr, each);
    }
}

impl<'a> Exits<'a> {
    pub fn of_function(
        scope: &Scope,
        hooks: &Hooks,
        output: &'a Type,
        locked: &'a [&'a Argument],
        errors: &'a mut Errors,
    ) -> Self {
        let is_verdict = |around: crate::tokens::Around<'_>| {
            is_punct(around.get(1), '.')
                && ["is_ok", "is_err", "is_some", "is_none"].iter().any(|name| is_word(around.get(2), name))
        };
        let asks_more = hooks.inspects_result
            || any(&hooks.late, |around| around.variable().is_some_and(|name| name == "result") && !is_verdict(around));
        Self {
            borrows: Some(Borrows::new(output, locked)),
            output: nameable(output),
            is_async: scope.is_async,
            is_const: scope.is_const,
            asks: has_word(&hooks.after, "returned").then_some(!asks_more),
            ..Self::of_expression(None, errors)
        }
    }

    pub fn of_expression(before_leaving: Option<TokenStream>, errors: &'a mut Errors) -> Self {
        Self {
            borrows: None,
            before_leaving,
            is_checked_in_place: false,
            has_early_exit: false,
            output: code!(_),
            is_async: false,
            is_const: false,
            asks: None,
            errors,
        }
    }

    pub fn rewrite_body(&mut self, body: &mut Block, is_unsafe: bool) {
        if let Some(borrows) = &mut self.borrows {
            borrows.is_unsafe = is_unsafe;
            borrows.follow(body);
            self.is_checked_in_place = borrows.is_exclusive();
        }
        let is_tail = matches!(
            body.stmts.last(),
            Some(Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }))
        );
        if is_tail {
            tail(body, &mut |leaf| *leaf = syn::parse_quote!(__exit(#leaf)));
        }
        self.visit_block_mut(body);
    }

    /// The value of an exit, checked if that is not left to the end of the block.
    fn value(&mut self, mut value: Expr) -> TokenStream {
        let (span, output) = (value.span(), self.output.clone());
        let Some(borrows) = self.borrows.as_ref().filter(|borrows| borrows.holds(&value)) else {
            self.visit_expr_mut(&mut value);
            return if self.is_checked_in_place {
                code!(span => { let result: #output = #value; __check_exit!(&result); result })
            } else {
                value.into_token_stream()
            };
        };
        let Some(mut picked) = borrows.pick(&value) else {
            self.errors.add(&value, format!("cannot check this function: its result keeps the object borrowed, and does more than pick a place in it\n{WAYS_OUT}"));
            return value.into_token_stream();
        };
        let verdict = match (self.asks, picked.is_success) {
            (None, _) => code!(()),
            (Some(true), Some(is_success)) => code!(__frame::Literally(#is_success)),
            (Some(_), _) => {
                let message = "cannot check this function: its result keeps the object borrowed, so `result` can only be asked `is_ok`, `is_err`, `is_some` or `is_none`, of a literal `Ok` or `Some`";
                self.errors.add(&value, format!("{message}\n{WAYS_OUT}"));
                code!(())
            }
        };
        picked.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        let (names, arguments, place) = (&picked.names, &picked.arguments, &picked.place);
        code!(span => match (#(#arguments,)*) { (#(#names,)*) => { __check_exit!(&#verdict); #place } })
    }

    fn leave(&mut self, value: &TokenStream) -> TokenStream {
        self.has_early_exit = true;
        match &self.before_leaving {
            Some(check) => code!({ let result = #value; #check return result; }),
            None if self.is_checked_in_place => code!(return #value),
            None => code!(break 'body (#value)),
        }
    }

    /// A copy of a macro call that is never run, and does not compile if it leaves the function.
    fn refusal(&self, call: &Macro) -> Option<TokenStream> {
        let copy = code!({ if true { #call; } loop {} });
        let is_suspect = self.borrows.is_some() && !self.is_const && may_exit(call.to_token_stream());
        is_suspect.then(|| {
            let copy = if self.is_async {
                code!(call.span() => __frame::no_exit_async(async #copy))
            } else {
                code!(call.span() => __frame::no_exit(|| #copy))
            };
            code!(if false { #copy; loop {} })
        })
    }
}

impl VisitMut for Exits<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let new = match expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => return,
            Expr::Call(call) if call.func.to_token_stream().to_string() == "__exit" => self.value(call.args[0].clone()),
            Expr::Return(exit) => {
                let mut value = exit.expr.take().map_or_else(|| syn::parse_quote!(()), |value| *value);
                if self.borrows.is_some() {
                    leaves(&mut value, &mut |leaf| *leaf = syn::parse_quote!(__exit(#leaf)));
                }
                self.visit_expr_mut(&mut value);
                let (attrs, leave) = (&exit.attrs, self.leave(&value.into_token_stream()));
                code!(#(#attrs)* #leave)
            }
            Expr::Try(attempt) => {
                self.visit_expr_mut(&mut attempt.expr);
                let (span, value) = (attempt.question_token.span, &attempt.expr);
                let residual =
                    self.value(Expr::Verbatim(code!(span => __frame::FromResidual::from_residual(residual))));
                let leave = self.leave(&residual);
                code!(span => (match __frame::Try::branch(#value) { __frame::Ok(value) => value, __frame::Err(residual) => #leave }))
            }
            Expr::Macro(call) => match self.refusal(&call.mac) {
                Some(refusal) => code!(({ #refusal #call })),
                None => return,
            },
            _ => return visit_mut::visit_expr_mut(self, expr),
        };
        *expr = Expr::Verbatim(new);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            match &mut statement {
                Stmt::Item(_) => {}
                Stmt::Macro(syn::StmtMacro { attrs, mac, .. }) => {
                    block.stmts.extend(
                        self.refusal(mac)
                            .map(|refusal| Stmt::Expr(Expr::Verbatim(code!(#(#attrs)* { #refusal })), None)),
                    );
                }
                other => self.visit_stmt_mut(other),
            }
            block.stmts.push(statement);
        }
    }
}
