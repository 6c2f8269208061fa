//! Finds the uses of `self` that may write.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Macro, Stmt};

use super::Noter;
use super::bindings::bound_by;
use super::methods::{Effect, Wrapping, effect, lent_by, unwrapped};
use super::place::{Step, is_assignment, is_named, is_quiet, is_step, last_indexed, split, start, variable};
use super::write::Use;
use crate::tokens::{any, code, has_word, is_punct, local, mention};

/// The expression, with a note just before it.
fn after(notes: &TokenStream, expr: &Expr) -> Expr {
    Expr::Verbatim(code!(expr.span() => (#notes, #expr).1))
}

impl Noter {
    pub(super) fn holder(&self, expr: &Expr) -> Option<usize> {
        variable(expr).and_then(|name| self.holders.iter().rposition(|holder| holder.name == *name))
    }

    pub(super) fn fresh(&mut self, stem: &str) -> Ident {
        self.count += 1;
        local(&format!("{stem}{}", self.count - 1))
    }

    pub(super) fn detached(&mut self, action: impl FnOnce(&mut Self)) {
        let was_detached = std::mem::replace(&mut self.is_detached, true);
        action(self);
        self.is_detached = was_detached;
    }

    /// What is wrapped around the `&mut` that an expression gives, if it is seen to lend one element of a holder's.
    pub(super) fn wrapping(&self, expr: &Expr) -> Option<Wrapping> {
        let starts_at_holder = |place: &Expr| {
            let base = start(place);
            self.holder(base).is_some() || self.wrapping(base) == Some(Wrapping::Nothing)
        };
        match expr {
            _ if self.is_detached || self.ahead.is_some() => None,
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                starts_at_holder(&borrow.expr).then_some(Wrapping::Nothing)
            }
            Expr::Try(attempt) => self
                .wrapping(&attempt.expr)
                .filter(|inner| matches!(inner, Wrapping::Option | Wrapping::Result))
                .map(|_| Wrapping::Nothing),
            Expr::MethodCall(call) => match lent_by(call) {
                Some(wrapping) => starts_at_holder(&call.receiver).then_some(wrapping),
                None => unwrapped(self.wrapping(&call.receiver)?, &call.method),
            },
            _ => None,
        }
    }

    /// Notes an expression that has a [`wrapping`](Self::wrapping), and leaves the note of its element in `mark`.
    pub(super) fn carry(&mut self, expr: &mut Expr, mark: &Ident) {
        match expr {
            Expr::Try(attempt) => self.carry(&mut attempt.expr, mark),
            Expr::MethodCall(call) if lent_by(call).is_none() => {
                self.carry(&mut call.receiver, mark);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            _ => self.borrow_or_call(expr, Some(mark)),
        }
    }

    pub(super) fn new_mark(&mut self) -> Ident {
        let mark = self.fresh("mark");
        self.variables.extend(code!(let mut #mark = __frame::Mark::NONE;));
        mark
    }

    fn borrow_or_call(&mut self, expr: &mut Expr, mark: Option<&Ident>) {
        let (number, notes) = (
            self.count,
            match expr {
                Expr::Reference(borrow) => self.note(&mut borrow.expr, Use::Write, mark),
                Expr::MethodCall(call) => {
                    let mut receiver = std::mem::replace(&mut *call.receiver, Expr::PLACEHOLDER);
                    let notes = self.note(&mut receiver, Use::Call(call), mark);
                    *call.receiver = receiver;
                    notes
                }
                _ => return,
            },
        );
        let Some(notes) = notes else { return };
        *expr = match expr {
            Expr::MethodCall(call) => {
                // A method of the user's may never return.
                let allow = (effect(call) == Effect::Unknown).then(|| code!(#[allow(unreachable_code)]));
                Expr::Verbatim(code!(expr.span() => (#notes, #expr, #allow check.collect(#number)).1))
            }
            _ => after(&notes, expr),
        };
    }

    pub(super) fn statements(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let (outer, mut done, mut rest) = (std::mem::take(&mut self.variables), Vec::new(), statements);
        while !rest.is_empty() {
            let (mut statement, mut is_bound) = (rest.remove(0), false);
            if let Stmt::Local(syn::Local { pat, init: Some(init), .. }) = &mut statement {
                is_bound = bound_by(pat).is_some_and(|bound| self.bind(bound, &mut init.expr, &mut rest));
                init.diverge.iter_mut().filter(|_| is_bound).for_each(|(_, other)| self.visit_expr_mut(other));
            }
            let mut note = None;
            match &mut statement {
                Stmt::Expr(Expr::Assign(assignment), Some(_)) if self.can_note_ahead(assignment) => {
                    note = self.note(&mut assignment.left, Use::Write, None);
                }
                Stmt::Expr(expr @ Expr::MethodCall(_), Some(_)) => {
                    let is_unknown = matches!(expr, Expr::MethodCall(call) if effect(call) == Effect::Unknown);
                    self.visit_expr_mut(expr);
                    // Clippy would object to a call that never returns, now that it is not the whole statement.
                    if let (Expr::Verbatim(noted), true) = (expr, is_unknown) {
                        *noted = code!(#[allow(clippy::diverging_sub_expression)] #noted);
                    }
                }
                _ if is_bound => {}
                _ => self.visit_stmt_mut(&mut statement),
            }
            let mut variables = std::mem::take(&mut self.variables);
            variables.extend(note);
            done.extend((!variables.is_empty()).then(|| Stmt::Expr(Expr::Verbatim(variables), None)));
            done.push(statement);
            if is_bound {
                done.append(&mut rest);
            }
        }
        self.variables = outer;
        done
    }

    /// Whether an assignment to a place in `self` only reads parameters, so that its note can stand before it.
    fn can_note_ahead(&self, assignment: &syn::ExprAssign) -> bool {
        let is_borrowing = any(&assignment.right, |around| {
            around.variable().is_some_and(|name| self.locals.contains(name) || *name == self.holders[0].name)
        });
        let mut place = (*assignment.left).clone();
        let (base, steps) = split(&mut place);
        let are_keys_named = steps.iter().all(|step| !matches!(step, Step::Index(key) if !is_named(key)));
        self.holder(base) == Some(0)
            && !steps.is_empty()
            && are_keys_named
            && !is_borrowing
            && is_quiet(&assignment.right)
    }

    fn assignment(&mut self, expr: &mut Expr) {
        let (left, right, is_compound) = match expr {
            Expr::Assign(assignment) => (&mut *assignment.left, &mut *assignment.right, false),
            Expr::Binary(binary) => (&mut *binary.left, &mut *binary.right, true),
            _ => return,
        };
        let start = start(left).clone();
        let (is_indexed, is_own) = (last_indexed(left).is_some(), self.holder(&start).is_some());
        // An operator of the user's borrows its left side first, which may forbid a note anywhere in the statement.
        let is_entangled =
            is_compound && variable(&start).is_some_and(|name| mention(&*right, &name.to_string()).is_some());
        let is_early = is_entangled && is_indexed && reads_only(right, &start);
        self.visit_expr_mut(right);
        if !is_step(left) || (is_own && is_compound && !is_early && (is_entangled || !is_indexed)) {
            return self.detached(|noter| noter.written(left));
        }
        let Some(notes) = self.note(left, Use::Write, None).filter(|_| is_own) else { return };
        match last_indexed(left) {
            Some(_) if is_early => *expr = after(&notes, expr),
            Some(element) => *element = Expr::Verbatim(code!(element.span() => (*(#notes, &mut #element).1))),
            None => *right = Expr::Verbatim(code!(right.span() => __frame::then(#right, #notes))),
        }
    }

    /// Notes each place in the left side of an assignment.
    fn written(&mut self, left: &mut Expr) {
        match left {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => elems.iter_mut().for_each(|left| self.written(left)),
            Expr::Struct(literal) => literal.fields.iter_mut().for_each(|field| self.written(&mut field.expr)),
            Expr::Paren(inner) => self.written(&mut inner.expr),
            _ if is_step(left) => drop(self.note(left, Use::Write, None)),
            _ => self.visit_expr_mut(left),
        }
    }

    /// Goes through a value that patterns are matched against.
    pub(super) fn matched(&mut self, value: &mut Expr, patterns: impl ToTokens) {
        if has_word(patterns, "ref") && is_step(value) {
            self.detached(|noter| noter.written(value));
        } else {
            self.visit_expr_mut(value);
        }
    }

    /// Goes through one argument of a macro, which may follow a label or one of `tracing`'s sigils.
    fn argument(&mut self, tokens: &[TokenTree], is_written: bool) {
        let is_label = |len: usize| {
            tokens[..len].iter().all(|token| matches!(token, TokenTree::Ident(name) if self.holders.iter().all(|holder| holder.name != *name)))
        };
        let value = match tokens {
            [_, sign, next, ..] if is_label(1) && is_punct(Some(sign), '=') && !is_punct(Some(next), '=') => {
                &tokens[2..]
            }
            _ => tokens,
        };
        let value = &value[usize::from(is_punct(value.first(), '%') || is_punct(value.first(), '?'))..];
        match syn::parse2::<Expr>(value.iter().cloned().collect()) {
            Ok(mut value) if is_written && is_step(&value) => self.written(&mut value),
            Ok(mut value) => self.visit_expr_mut(&mut value),
            Err(_) => self.unread(&tokens.iter().cloned().collect()),
        }
    }

    /// Takes tokens that do not parse to write to each field that they name.
    fn unread(&mut self, tokens: &TokenStream) {
        any(tokens, |around| {
            let Some(name) = around.variable().filter(|name| self.holders.iter().any(|holder| holder.name == **name))
            else {
                return false;
            };
            let is_field = is_punct(around.get(1), '.')
                && !matches!(around.get(3), Some(TokenTree::Group(_)))
                && !is_punct(around.get(3), ':');
            let field = around.get(2).filter(|field| is_field && matches!(field, TokenTree::Ident(_)));
            self.written(
                &mut field
                    .and_then(|field| syn::parse2(code!(#name.#field)).ok())
                    .unwrap_or_else(|| syn::parse_quote!(#name)),
            );
            false
        });
    }
}

/// Whether an expression only reads places in `start`, so that it can hold no other borrow of it.
fn reads_only(expr: &Expr, start: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => is_quiet(expr) && reads_only(&binary.left, start) && reads_only(&binary.right, start),
        Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => reads_only(expr, start),
        Expr::Lit(_) | Expr::Path(_) => true,
        _ => is_quiet(expr) && variable(super::place::start(expr)) == variable(start),
    }
}

impl VisitMut for Noter {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts = self.statements(std::mem::take(&mut block.stmts));
    }

    fn visit_local_mut(&mut self, binding: &mut syn::Local) {
        let Some(init) = &mut binding.init else { return };
        self.matched(&mut init.expr, &binding.pat);
        init.diverge.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(_) => {
                if let Some(holder) = self.holder(expr) {
                    self.whole(holder);
                }
            }
            Expr::Closure(_) | Expr::Async(_) => self.detached(|noter| visit_mut::visit_expr_mut(noter, expr)),
            Expr::Assign(_) => self.assignment(expr),
            Expr::Binary(binary) if is_assignment(&binary.op) => self.assignment(expr),
            Expr::Reference(syn::ExprReference { mutability: Some(_), .. }) | Expr::MethodCall(_) => {
                self.borrow_or_call(expr, None);
            }
            Expr::RawAddr(raw) => self.detached(|noter| noter.written(&mut raw.expr)),
            Expr::Reference(borrow) if self.holder(&borrow.expr).is_some() => {}
            Expr::Let(binding) => self.matched(&mut binding.expr, &binding.pat),
            Expr::If(choice) => {
                self.condition(&mut choice.cond, &mut choice.then_branch);
                choice.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::Match(choice) => self.choice(choice),
            // A place that is only read needs no note, unless it is all that a holder points to.
            _ if is_step(expr) && self.holder(start(expr)).is_some() => {
                let (base, steps) = split(expr);
                if steps.is_empty() {
                    self.visit_expr_mut(base);
                }
                for step in steps {
                    if let Step::Index(key) = step {
                        self.visit_expr_mut(key);
                    }
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if has_word(&call.tokens, "ref") {
            return self.detached(|noter| noter.unread(&call.tokens));
        }
        let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
        let writes = call.path.segments.last().is_some_and(|last| last.ident == "write" || last.ident == "writeln");
        // A comma between `|` or `<` splits an argument into pieces that do not parse, which is on the safe side.
        for (index, argument) in tokens.split(|token| is_punct(Some(token), ',')).enumerate() {
            self.detached(|noter| noter.argument(argument, writes && index == 0));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
