//! Follows a `&mut` into the variable that a `let`, an `if let` or a `match` binds it to.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Pat, Stmt};

use super::methods::Wrapping;
use super::{Holder, Noter};
use crate::syntax::signature::bindings;
use crate::tokens::{code, is_word};

/// The variable that a pattern binds to a whole `&mut`, and what that is wrapped in.
pub fn bound_by(pattern: &Pat) -> Option<(&Ident, Wrapping)> {
    match pattern {
        Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) => {
            (!bindings(pattern).is_empty()).then_some((ident, Wrapping::Nothing))
        }
        Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => bound_by(&some.elems[0])
            .filter(|inner| inner.1 == Wrapping::Nothing)
            .map(|(name, _)| (name, Wrapping::Option)),
        _ => None,
    }
}

/// The variables that some statements bind, at any depth.
pub fn bound_in(statements: &[Stmt]) -> Vec<Ident> {
    struct Search(Vec<Ident>);
    impl Visit<'_> for Search {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.clone());
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut search = Search(Vec::new());
    for statement in statements {
        search.visit_stmt(statement);
    }
    search.0
}

impl Noter {
    /// Goes through the statements in which `name` holds the `&mut` that `value` gives, and then through `value`.
    pub(super) fn bind(
        &mut self,
        (name, wrapping): (&Ident, Wrapping),
        value: &mut Expr,
        scope: &mut Vec<Stmt>,
    ) -> bool {
        if self.wrapping(value) != Some(wrapping) || bound_in(scope).contains(name) {
            return false;
        }
        let mark = self.new_mark();
        self.holders.push(Holder::new(name.clone(), Some(mark.clone())));
        *scope = self.statements(std::mem::take(scope));
        let Some(holder) = self.holders.pop().filter(|holder| !holder.is_opaque) else {
            self.visit_expr_mut(value);
            return true;
        };
        self.carry(value, &mark);
        scope.insert(0, Stmt::Expr(Expr::Verbatim(holder.opening()), None));
        true
    }

    /// An `if let Some(name)` makes a holder of that name, for the rest of its condition and for its block.
    pub(super) fn condition(&mut self, condition: &mut Expr, block: &mut Block) {
        let (mut first, mut rest) = (&mut *condition, Vec::new());
        while matches!(first, Expr::Binary(binary) if matches!(binary.op, syn::BinOp::And(_))) {
            let Expr::Binary(binary) = first else { unreachable!("it has just matched") };
            rest.insert(0, &*binary.right);
            first = &mut binary.left;
        }
        let Expr::Let(binding) = first else { return self.unbound(condition, block) };
        let is_chain = !rest.is_empty();
        let mut scope = if is_chain { vec![syn::parse_quote!(if #(#rest)&&* #block)] } else { block.stmts.clone() };
        if !bound_by(&binding.pat).is_some_and(|bound| self.bind(bound, &mut binding.expr, &mut scope)) {
            return self.unbound(condition, block);
        }
        match scope.pop_if(|_| is_chain) {
            Some(Stmt::Expr(Expr::If(inner), _)) => {
                // The holder's opening comes first in the scope, and then the variables of the inner `if`.
                let (declarations, opening): (Vec<_>, Vec<_>) = scope
                    .iter()
                    .partition(|statement| is_word(statement.to_token_stream().into_iter().next().as_ref(), "let"));
                self.variables.extend(code!(#(#declarations)*));
                let rest = inner.cond;
                (*condition, *block) =
                    (Expr::Verbatim(code!(#binding && { #(#opening)* true } && #rest)), inner.then_branch);
            }
            _ => block.stmts = scope,
        }
    }

    fn unbound(&mut self, condition: &mut Expr, block: &mut Block) {
        self.visit_expr_mut(condition);
        self.visit_block_mut(block);
    }

    /// A `match` whose one binding arm is `Some(name)` makes a holder of that name.
    pub(super) fn choice(&mut self, choice: &mut syn::ExprMatch) {
        let mut binding = choice.arms.iter().enumerate().filter(|(_, arm)| !bindings(&arm.pat).is_empty());
        let mut bound = binding.next().map(|(index, _)| index).filter(|_| binding.next().is_none());
        if let Some(arm) = bound.map(|index| &mut choice.arms[index]) {
            let mut scope = vec![Stmt::Expr((*arm.body).clone(), None)];
            if bound_by(&arm.pat).is_some_and(|bound| self.bind(bound, &mut choice.expr, &mut scope)) {
                *arm.body = syn::parse_quote!({ #(#scope)* });
            } else {
                bound = None;
            }
        }
        if bound.is_none() {
            let patterns = choice.arms.iter().map(|arm| &arm.pat);
            self.matched(&mut choice.expr, code!(#(#patterns)*));
        }
        for (_, arm) in choice.arms.iter_mut().enumerate().filter(|(index, _)| Some(*index) != bound) {
            // A guard may not borrow mutably what is being matched, and so runs no note that could.
            self.detached(|noter| noter.visit_pat_mut(&mut arm.pat));
            self.visit_expr_mut(&mut arm.body);
            arm.comma.get_or_insert_default();
        }
    }
}
