//! The variables of a body, and what each may borrow. It decides whether they can be dropped before a check.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat};

use crate::syntax::signature::bindings;
use crate::tokens::mention;

/// Each variable, with the expression that it is bound from.
#[derive(Default)]
pub struct Locals(pub Vec<(Ident, Expr)>);

/// How an argument of a place gets out of the body's block, before the check.
pub enum Carried {
    /// It is a value that borrows no variable.
    Value,
    /// It borrows this value, which is moved out. The tokens before and after the value borrow it again.
    Owner(Box<Expr>, TokenStream, TokenStream),
    /// It may borrow a variable in some way that cannot be repeated.
    Unknown,
}

impl Locals {
    pub fn of(body: &Block) -> Self {
        let mut locals = Self::default();
        locals.visit_block(body);
        locals
    }

    /// The variables that the statements of a block bind themselves.
    pub fn bound_in(block: &Block) -> Vec<Ident> {
        let locals = block
            .stmts
            .iter()
            .filter_map(|statement| if let syn::Stmt::Local(local) = statement { Some(&local.pat) } else { None });
        locals.flat_map(bindings).map(|binding| binding.ident).collect()
    }

    fn bind(&mut self, pattern: &Pat, value: &Expr) {
        self.0.extend(bindings(pattern).into_iter().map(|binding| (binding.ident, value.clone())));
    }

    /// The variables that some tokens mention, directly or through what those are bound from.
    pub fn behind(&self, tokens: impl ToTokens) -> Vec<&Ident> {
        let (mut found, mut pending) = (Vec::new(), vec![tokens.into_token_stream()]);
        while let Some(tokens) = pending.pop() {
            for (name, value) in &self.0 {
                if !found.contains(&name) && mention(&tokens, &name.to_string()).is_some() {
                    found.push(name);
                    pending.push(value.to_token_stream());
                }
            }
        }
        found
    }

    /// `owned` holds the parameters that the body's block drops too.
    pub fn carried(&self, argument: &Expr, owned: &[&Ident]) -> Carried {
        let is_own = |expr: &Expr| {
            !self.behind(expr).is_empty() || owned.iter().any(|name| mention(expr, &name.to_string()).is_some())
        };
        // A variable that is bound from another may borrow it.
        let is_chained = |expr: &Expr| {
            self.0
                .iter()
                .any(|(name, value)| mention(expr, &name.to_string()).is_some() && !is_number(value) && is_own(value))
        };
        let is_movable = |expr: &Expr| {
            !is_chained(expr)
                && !matches!(expr, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_))
                && (!matches!(expr, Expr::Path(_)) || is_own(expr))
        };
        match argument {
            _ if is_number(argument) => Carried::Value,
            Expr::Reference(syn::ExprReference { expr, mutability: None, .. }) if is_movable(expr) => {
                Carried::Owner(expr.clone(), quote::quote!(&), TokenStream::new())
            }
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. })
                if args.is_empty()
                    && is_movable(receiver)
                    && ["as_str", "as_slice", "as_bytes"].iter().any(|name| method == name) =>
            {
                Carried::Owner(receiver.clone(), TokenStream::new(), quote::quote!(.#method()))
            }
            Expr::Reference(_) | Expr::MethodCall(_) | Expr::Call(_) | Expr::Macro(_) | Expr::Tuple(_)
                if is_own(argument) || has_temporary(argument) =>
            {
                Carried::Unknown
            }
            _ if is_chained(argument) => Carried::Unknown,
            _ => Carried::Value,
        }
    }
}

/// Whether an expression is seen to give a number, or a range of them.
fn is_number(expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => call.method == "len",
        _ => matches!(expr, Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Unary(_)),
    }
}

fn has_temporary(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if matches!(*call.receiver, Expr::MethodCall(_) | Expr::Call(_) | Expr::Macro(_)))
}

impl Visit<'_> for Locals {
    fn visit_local(&mut self, binding: &syn::Local) {
        if let Some(init) = &binding.init {
            self.bind(&binding.pat, &init.expr);
        }
        visit::visit_local(self, binding);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Let(binding) => self.bind(&binding.pat, &binding.expr),
            Expr::ForLoop(repeated) => self.bind(&repeated.pat, &repeated.expr),
            Expr::Match(choice) => choice.arms.iter().for_each(|arm| self.bind(&arm.pat, &choice.expr)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
