//! Takes a place expression apart, and says which of its keys can be evaluated a little earlier.

use syn::{Expr, Member, UnOp};

use super::methods::is_harmless;

pub enum Step<'a> {
    Field(&'a Member),
    Index(&'a mut Expr),
    Deref,
}

/// The expression that a place starts at, and the steps from there.
pub fn split(mut expr: &mut Expr) -> (&mut Expr, Vec<Step<'_>>) {
    let mut steps = Vec::new();
    while is_step(expr) {
        expr = match expr {
            Expr::Field(syn::ExprField { base, member, .. }) => {
                steps.push(Step::Field(member));
                base
            }
            Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                steps.push(Step::Index(index));
                expr
            }
            Expr::Unary(syn::ExprUnary { expr, .. }) => {
                steps.push(Step::Deref);
                expr
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => expr,
            _ => unreachable!("it is a step"),
        };
    }
    steps.reverse();
    (expr, steps)
}

/// The expression that a place starts at.
pub fn start(expr: &Expr) -> &Expr {
    match expr {
        _ if !is_step(expr) => expr,
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) => start(inner),
        _ => expr,
    }
}

pub fn is_step(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => matches!(expr, Expr::Field(_) | Expr::Index(_) | Expr::Paren(_) | Expr::Group(_)),
    }
}

/// The part of a place that ends with its last index.
pub fn last_indexed(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Index(_) => Some(expr),
        _ if !is_step(expr) => None,
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => last_indexed(expr),
        _ => None,
    }
}

pub fn variable(expr: &Expr) -> Option<&syn::Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident().filter(|name| !name.to_string().starts_with(char::is_uppercase)),
        Expr::Group(group) => variable(&group.expr),
        _ => None,
    }
}

/// Whether a key can simply be named again: it is a variable, or a borrow of one.
pub fn is_named(key: &Expr) -> bool {
    match key {
        Expr::Reference(syn::ExprReference { mutability: None, expr, .. }) => variable(expr).is_some(),
        _ => variable(key).is_some(),
    }
}

/// Whether an expression has the same type in a variable as where it stands, whatever is expected of it there.
pub fn types_itself(expr: &Expr) -> bool {
    match expr {
        Expr::Reference(syn::ExprReference { expr, mutability: None, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => types_itself(expr),
        Expr::MethodCall(call) => call.args.is_empty() || is_harmless(&call.method),
        _ => matches!(
            expr,
            Expr::Path(_)
                | Expr::Lit(_)
                | Expr::Field(_)
                | Expr::Index(_)
                | Expr::Binary(_)
                | Expr::Unary(_)
                | Expr::Cast(_)
        ),
    }
}

/// Whether an expression only reads and computes, so that no one can tell just when it is evaluated.
pub fn is_quiet(expr: &Expr) -> bool {
    match expr {
        Expr::Reference(syn::ExprReference { expr, mutability: None, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => is_quiet(expr),
        Expr::Index(syn::ExprIndex { expr: left, index: right, .. }) => is_quiet(left) && is_quiet(right),
        Expr::Binary(binary) => !is_assignment(&binary.op) && is_quiet(&binary.left) && is_quiet(&binary.right),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_quiet),
        Expr::MethodCall(call) => {
            is_harmless(&call.method) && is_quiet(&call.receiver) && call.args.iter().all(is_quiet)
        }
        Expr::Call(call) => {
            let name = if let Expr::Path(path) = &*call.func { path.path.segments.last() } else { None };
            let is_conversion = |name: String| name == "from" || name.starts_with(char::is_uppercase);
            name.is_some_and(|last| is_conversion(last.ident.to_string())) && call.args.iter().all(is_quiet)
        }
        _ => matches!(expr, Expr::Path(_) | Expr::Lit(_)),
    }
}

pub fn is_assignment(op: &syn::BinOp) -> bool {
    use syn::BinOp::{
        AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign, RemAssign, ShlAssign, ShrAssign,
        SubAssign,
    };
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}
