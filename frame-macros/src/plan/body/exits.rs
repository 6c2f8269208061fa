//! Finds the exits of a body by reading it, and sends each through the check.
//!
//! ```text
//! return value    =>    break 'body value
//! value?          =>    match branch(value) { Ok(it) => it, Err(it) => break 'body from_residual(it) }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Lifetime, Macro, Stmt, Type};

use super::locals::{Carried, Locals};
use super::places::{Borrows, Picked, WAYS_OUT};
use super::reach::{Allowed, Reach};
use super::{After, Form};
use crate::plan::reach::may_exit;
use crate::plan::scope::Scope;
use crate::syntax::signature::Argument;
use crate::tokens::{Errors, any, code, is_punct, is_word, mention};

/// What an exit leaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaving {
    /// It leaves the block `'body` of a function.
    Function,
    AsyncFunction,
    ConstFunction,
    /// It leaves the block `'exit` around an expression, with an `Err` of what the function is to return.
    Expression,
    /// It returns that `Err` from an async block.
    AsyncExpression,
}

/// An exit that picks a place. It leaves a block of its own with the place's arguments, so that the body's
/// locals are dropped. Then the check runs, and only then is the place borrowed.
pub struct Pick {
    pub label: Lifetime,
    pub names: Vec<Ident>,
    /// Statements that borrow the arguments again which were moved out.
    pub reborrows: TokenStream,
    /// What stands for the result in the check.
    pub verdict: TokenStream,
    pub place: TokenStream,
    /// The expression as it was written, with the names in place of its arguments.
    pub written: Expr,
    /// What is done for it just before the check: notes for the caller, and a word to the frame.
    pub notes: TokenStream,
    pub reserve: TokenStream,
}

pub struct Exits<'a> {
    leaving: Leaving,
    /// For a function, what is known of the borrows that its result may hold.
    borrows: Option<Borrows<'a>>,
    locals: Locals,
    /// The parameters that are dropped with the locals.
    owned: Vec<&'a Ident>,
    /// Whether the body has items, which a place may name.
    has_items: bool,
    picks: Vec<Pick>,
    /// Whether some exit calls `__check_exit!` where it stands, because its place may borrow a local.
    has_picks_in_place: bool,
    has_early_exit: bool,
    /// Whether the checks ask no more of the result than whether it is a success, if they ask at all.
    asks: Option<bool>,
    allowed: &'a [Allowed],
    /// The arguments that are `&mut`.
    exclusive: Vec<&'a Ident>,
    errors: &'a mut Errors,
}

/// Looks for exits. It finds those in macros, and with `is_plain` those in plain sight too.
struct Search {
    is_plain: bool,
    found: bool,
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        self.found |= self.is_plain && matches!(expr, Expr::Return(_) | Expr::Try(_));
        if !(self.is_plain && matches!(expr, Expr::Closure(_) | Expr::Async(_))) {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.found |= may_exit(if self.is_plain { call.tokens.clone() } else { call.to_token_stream() });
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn search(body: &Block, is_plain: bool) -> bool {
    let mut search = Search { is_plain, found: false };
    search.visit_block(body);
    search.found
}

/// Whether a body calls a macro that may return from it.
pub fn hides_exit(body: &Block) -> bool {
    search(body, false)
}

/// Whether a body is seen to have a `return` or a `?`.
pub fn may_leave(body: &Block) -> bool {
    search(body, true)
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

/// Marks an expression as the value of an exit, for the pass that rewrites them.
fn mark(leaf: &mut Expr) {
    *leaf = syn::parse_quote!(__exit(#leaf));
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
    fn new(leaving: Leaving, errors: &'a mut Errors) -> Self {
        let (locals, owned, picks) = Default::default();
        Self {
            leaving,
            borrows: None,
            locals,
            owned,
            has_items: false,
            picks,
            has_picks_in_place: false,
            has_early_exit: false,
            asks: None,
            allowed: &[],
            exclusive: Vec::new(),
            errors,
        }
    }

    /// Rewrites the exits of a function whose result, of type `output`, may borrow from the arguments in `locked`.
    pub fn of_function(
        body: &mut Block,
        scope: &'a Scope,
        after: &'a After,
        (output, locked): (&'a Type, &'a [&'a Argument]),
        (is_async, is_unsafe): (bool, bool),
        errors: &'a mut Errors,
    ) -> Form {
        let is_verdict = |around: crate::tokens::Around<'_>| {
            is_punct(around.get(1), '.')
                && ["is_ok", "is_err", "is_some", "is_none"].iter().any(|name| is_word(around.get(2), name))
        };
        let asks_more = after.inspects_result
            || any(&after.late, |around| around.variable().is_some_and(|name| name == "result") && !is_verdict(around));
        let leaving = match (is_async, scope.is_const) {
            (true, _) => Leaving::AsyncFunction,
            (_, true) => Leaving::ConstFunction,
            _ => Leaving::Function,
        };
        let locals = Locals::of(body);
        let mut exits = Self {
            borrows: Some(Borrows::new(output, locked, &locals, is_unsafe)),
            locals,
            owned: scope
                .arguments
                .iter()
                .filter(|argument| argument.is_by_value() || argument.mutability.is_some())
                .map(|argument| &argument.name)
                .collect(),
            has_items: body.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_))),
            asks: after.needs_result.then_some(!asks_more),
            allowed: &after.allowed,
            exclusive: scope
                .arguments
                .iter()
                .filter(|own| own.is_exclusive_borrow() || own.is_wrapped_borrow())
                .map(|own| &own.name)
                .collect(),
            ..Self::new(leaving, errors)
        };
        if matches!(body.stmts.last(), Some(Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. })))
        {
            tail(body, &mut mark);
        }
        exits.visit_block_mut(body);
        Form::Labelled { picks: exits.picks, has_picks_in_place: exits.has_picks_in_place }
    }

    /// Rewrites the exits from the function around an expression, and says whether there are any.
    pub fn of_expression(body: &mut Expr, leaving: Leaving, errors: &'a mut Errors) -> bool {
        let mut exits = Self::new(leaving, errors);
        exits.visit_expr_mut(body);
        exits.has_early_exit
    }

    /// The value of an exit. One that keeps the object borrowed becomes an exit of its own.
    fn value(&mut self, mut value: Expr) -> TokenStream {
        let Some(borrows) = &self.borrows else { unreachable!("only a function's exits are marked") };
        let is_held = borrows.holds(&value);
        // A bare `self` in a named type may be either kind of borrow. Checking before it does for both.
        let picked = (is_held || self.asks.is_none()).then(|| borrows.pick(&value)).flatten();
        let picked = picked.filter(|picked| is_held || picked.lends_root);
        let reach =
            Reach { borrows, allowed: self.allowed, exclusive: &self.exclusive, is_held, is_picked: picked.is_some() };
        let reached = (is_held || self.asks.is_none()).then(|| reach.of(&value)).flatten();
        let Some(mut picked) = reached.or(picked) else {
            if is_held {
                self.errors.add(&value, format!("cannot check this function: its result keeps the object borrowed, and does more than pick a place in it\n{WAYS_OUT}"));
            } else {
                self.visit_expr_mut(&mut value);
            }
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
        let carried: Vec<_> =
            picked.arguments.iter().map(|argument| self.locals.carried(argument, &self.owned)).collect();
        let stays = self.must_stay(&picked, &carried);
        let (mut reborrows, written) = (TokenStream::new(), picked.written(&value));
        for ((argument, name), carried) in picked.arguments.iter_mut().zip(&picked.names).zip(carried) {
            if let (Carried::Owner(owner, before, after), false) = (carried, stays) {
                *argument = *owner;
                reborrows.extend(code!(let #name = #before #name #after;));
            }
            self.visit_expr_mut(argument);
        }
        let (span, Picked { arguments, names, place, reserve, .. }) = (value.span(), picked);
        // What follows an exit that is sure to be taken would be called unreachable.
        let leaving = |exit: TokenStream| code!(span => if true { #exit } else { __frame::never() });
        if stays {
            self.has_picks_in_place = true;
            return leaving(
                code!(span => match (#(#arguments,)*) { (#(#names,)*) => { #reserve __check_exit!(&#verdict); return { #place } } }),
            );
        }
        let label = Lifetime::new(&format!("'pick{}", self.picks.len()), Span::mixed_site());
        self.picks.push(Pick {
            label: label.clone(),
            names,
            reborrows,
            verdict,
            place,
            written,
            notes: TokenStream::new(),
            reserve,
        });
        leaving(code!(span => break #label (#(#arguments,)*)))
    }

    /// Whether a place must be picked where it stands, with the locals alive, since it may need them. It does not if
    /// some other local comes from a watched object: that may be a guard, which has to go before the check.
    fn must_stay(&self, picked: &Picked, carried: &[Carried]) -> bool {
        let (arguments, locked) = (&picked.arguments, self.borrows.iter().flat_map(|borrows| borrows.locked));
        let rest = &picked.rest;
        let needed = self.locals.behind(code!(#(#arguments;)* #rest));
        let may_be_guard = |(name, value): &(Ident, Expr)| {
            !needed.contains(&name)
                && !crate::plan::scope::is_total(value)
                && locked.clone().any(|root| mention(value, &root.name.to_string()).is_some())
        };
        let is_rebound = locked.clone().any(|root| root.mutability.is_some() && !root.is_receiver());
        let needs_body = (self.has_items && (picked.names_a_type || !rest.is_empty()))
            || !self.locals.behind(rest).is_empty()
            || self.owned.iter().any(|name| mention(rest, &name.to_string()).is_some())
            || carried.iter().any(|carried| matches!(carried, Carried::Unknown));
        is_rebound || (needs_body && !self.locals.0.iter().any(may_be_guard))
    }

    fn leave(&mut self, value: &TokenStream) -> TokenStream {
        self.has_early_exit = true;
        match self.leaving {
            Leaving::Expression => code!(break 'exit __frame::Err(#value)),
            Leaving::AsyncExpression => code!(return __frame::Err(#value)),
            _ => code!(break 'body (#value)),
        }
    }

    /// A copy of a macro call that is never run, and does not compile if it leaves the function.
    fn refusal(&self, call: &Macro) -> Option<TokenStream> {
        let copy = code!({ if true { let _ = { #call }; } loop {} });
        let is_suspect = self.leaving != Leaving::ConstFunction && may_exit(call.to_token_stream());
        is_suspect.then(|| {
            let copy = if matches!(self.leaving, Leaving::AsyncFunction | Leaving::AsyncExpression) {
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
            Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if path.path.is_ident("__exit")) => {
                self.value(call.args[0].clone())
            }
            Expr::Return(exit) => {
                let mut value = exit.expr.take().map_or_else(|| syn::parse_quote!(()), |value| *value);
                if self.borrows.is_some() {
                    leaves(&mut value, &mut mark);
                }
                self.visit_expr_mut(&mut value);
                let (attrs, leave) = (&exit.attrs, self.leave(&value.into_token_stream()));
                code!(#(#attrs)* #leave)
            }
            Expr::Try(attempt) => {
                self.visit_expr_mut(&mut attempt.expr);
                let (span, value) = (attempt.question_token.span, &attempt.expr);
                let leave = self.leave(&code!(span => __frame::FromResidual::from_residual(residual)));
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
