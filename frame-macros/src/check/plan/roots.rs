//! The objects that a check watches, and which of them each path starts at.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Expr;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::syntax::frame::{Frame, Path, Step};
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{Errors, code, text};

/// How a call holds an object. The runtime has the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    Alone,
    Shared,
    Frozen,
}

pub struct Root {
    /// Empty for the receiver.
    pub name: String,
    pub span: Span,
    /// A reference to it.
    pub value: TokenStream,
    pub held: Held,
    /// The argument that it is.
    pub argument: Option<Argument>,
    /// Whether it is watched only if it has a model.
    pub is_optional: bool,
}

/// A path, from its root on.
pub struct Route<'a> {
    pub root: usize,
    pub clause: usize,
    pub steps: &'a [Step],
    pub path: &'a Path,
}

/// The name that paths know a watched expression by.
fn name_of(expr: &Expr) -> String {
    match expr {
        Expr::Path(path) => path.path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default(),
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => name_of(expr),
        _ => text(expr),
    }
}

/// What a function watches. With `is_safe`, its body cannot write through `&` but to a cell.
pub fn of_function(
    arguments: &[Argument],
    watch: &[Expr],
    model: Option<&TokenStream>,
    is_safe: bool,
    errors: &mut Errors,
) -> Vec<Root> {
    let is_free = !arguments.iter().any(Argument::is_receiver);
    let mut roots = Vec::<Root>::new();
    for argument in arguments {
        let (name, ident) = (argument.name.unraw().to_string(), &argument.name);
        let asked = watch.iter().find(|expr| name_of(expr) == name);
        let held = match argument.hold {
            Hold::Shared if is_safe && (!argument.is_receiver() || argument.is_plain_borrow_of_self()) => Held::Frozen,
            Hold::Unique if argument.is_receiver() && !argument.is_plain_borrow_of_self() => Held::Shared,
            Hold::Unique | Hold::Pinned | Hold::Owned => Held::Alone,
            Hold::Shared | Hold::Counted => Held::Shared,
        };
        let value = match argument.hold {
            _ if argument.is_receiver() && !argument.is_plain_borrow_of_self() => {
                code!(ident.span() => __frame::receiver::<Self>(&#ident))
            }
            _ if argument.is_wrapped_borrow() => code!(ident.span() => &#ident),
            Hold::Unique => code!(ident.span() => &*#ident),
            Hold::Shared if argument.is_receiver() || is_free || asked.is_some() => ident.to_token_stream(),
            _ => {
                if let Some(asked) = asked {
                    errors.add(
                        asked,
                        format!(
                            "`{name}` is passed by value, so it is gone after the body: only a reference can be watched"
                        ),
                    );
                }
                continue;
            }
        };
        let (name, value) = match model {
            _ if !argument.is_receiver() => (name, value),
            Some(model) => (String::new(), code!(ident.span() => &#model::of(#value))),
            None => (String::new(), value),
        };
        let is_optional = argument.hold == Hold::Shared && !argument.is_receiver() && asked.is_none();
        roots.push(Root { name, span: ident.span(), value, held, argument: Some(argument.clone()), is_optional });
    }
    for expr in watch {
        let name = name_of(expr);
        if !arguments.iter().any(|argument| argument.name.unraw() == name) && roots.iter().all(|root| root.name != name)
        {
            let value = code!(expr.span() => &(#expr));
            roots.push(Root { name, span: expr.span(), value, held: Held::Shared, argument: None, is_optional: false });
        }
    }
    roots
}

pub fn routes<'a>(frames: &'a [Frame], roots: &[Root], errors: &mut Errors) -> Vec<Route<'a>> {
    let named = |name: &str| roots.iter().position(|root| root.name == name);
    let mut routes = Vec::new();
    for (clause, path) in
        frames.iter().enumerate().flat_map(|(clause, frame)| frame.paths.iter().map(move |path| (clause, path)))
    {
        let (root, steps) = match &path.steps[..] {
            [Step::EveryPart] => {
                routes.extend((0..roots.len()).map(|root| Route { root, clause, steps: &[], path }));
                continue;
            }
            [Step::Part(name, _), rest @ ..] if name == "self" => (named(""), rest),
            [Step::Part(name, _), rest @ ..] if named(name).is_some() => (named(name), rest),
            steps @ [Step::Keys(..), ..] if roots.len() == 1 => (Some(0), steps),
            steps => (named(""), steps),
        };
        match root {
            Some(root) => routes.push(Route { root, clause, steps, path }),
            None if roots.is_empty() => errors.at(
                path.span,
                "nothing is watched here: take a `&mut` parameter, or name a static with `watch = NAME`",
            ),
            None => {
                let listed = roots.iter().map(|root| format!("`{}`", root.name)).collect::<Vec<_>>().join(", ");
                errors.at(path.span, format!("there is no `self`, so a path starts with one of {listed}; to watch a static, add `watch = NAME`"));
            }
        }
    }
    routes
}
