//! The places that a condition mentions. Their types decide whether its report may show values.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Member, Type};

use super::scope::Scope;
use crate::syntax::signature::{bindings, is_opaque};
use crate::tokens::{mention, text};

/// A variable or a static, and the fields that are followed from it.
pub struct Mention {
    pub origin: Origin,
    pub fields: Vec<Member>,
}

pub enum Origin {
    Receiver,
    /// An argument of this type, or a reference to one.
    Argument(Box<Type>),
    /// A place that is at hand when the condition fails: the result, or a static.
    Place(TokenStream),
    /// Something whose type cannot be named, by its text.
    Unknown(String),
}

pub fn find<'a>(scope: &Scope, exprs: impl Iterator<Item = &'a Expr>) -> Vec<Mention> {
    let mut finder = Finder { scope, bound: Vec::new(), found: Vec::new() };
    exprs.for_each(|expr| finder.visit_expr(expr));
    finder.found
}

struct Finder<'a> {
    scope: &'a Scope,
    /// The variables that the condition binds itself. They come from the places that it mentions.
    bound: Vec<syn::Ident>,
    found: Vec<Mention>,
}

/// The expression that a chain of fields, indices and method calls starts at.
fn start(expr: &Expr) -> &Expr {
    match expr {
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => start(expr),
        _ => expr,
    }
}

impl Finder<'_> {
    fn variable(&self, name: &syn::Ident) -> Option<Origin> {
        let Some(argument) = self.scope.arguments.iter().find(|argument| argument.name == *name) else {
            return match &*name.to_string() {
                "self" => Some(Origin::Receiver),
                "result" => Some(Origin::Place(quote::quote!((*#name)))),
                _ => None,
            };
        };
        Some(match argument.reference().map(|reference| &*reference.elem).or(argument.ty.as_ref()) {
            _ if argument.is_receiver() => Origin::Receiver,
            Some(ty) if !is_opaque(ty) => Origin::Argument(ty.clone().into()),
            ty => Origin::Unknown(ty.map_or_else(|| name.to_string(), text)),
        })
    }

    fn add(&mut self, origin: Origin, fields: Vec<Member>) {
        self.found.push(Mention { origin, fields });
    }

    /// Adds a static or a constant that is looked into.
    fn global(&mut self, expr: &Expr, fields: Vec<Member>) {
        let Expr::Path(path) = expr else { return };
        let name = path.path.segments.last().map_or_default(|last| last.ident.to_string());
        if name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase) {
            self.add(Origin::Place(path.to_token_stream()), fields);
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let (mut base, mut fields) = (expr, Vec::new());
        while let Expr::Field(field) = base {
            fields.insert(0, field.member.clone());
            base = &field.base;
        }
        if let Expr::Path(path) = base {
            match path.path.get_ident().and_then(|name| Some((name, self.variable(name)?))) {
                // The name may be the argument's here, or another variable's. Its whole type covers both.
                Some((name, origin)) if self.bound.contains(name) => self.add(origin, Vec::new()),
                Some((_, origin)) => self.add(origin, fields),
                None => self.global(base, fields),
            }
        } else {
            if let (Expr::Call(call), false) = (start(base), fields.is_empty())
                && !matches!(&*call.func, Expr::Path(path) if path.path.is_ident("old"))
            {
                self.add(Origin::Unknown(text(call)), Vec::new());
            }
            visit::visit_expr(self, base);
        }
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.bound.extend(bindings(pattern).into_iter().map(|binding| binding.ident));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let names = self.scope.arguments.iter().map(|argument| argument.name.to_string()).chain(["result".into()]);
        let origins: Vec<_> = names.filter_map(|name| self.variable(&mention(&call.tokens, &name)?)).collect();
        for origin in origins {
            self.add(origin, Vec::new());
        }
    }
}
