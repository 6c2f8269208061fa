//! The objects that a check watches, and which of them each path starts at.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Expr;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::framing::Framing;
use crate::syntax::frame::{Frame, Path, Step};
use crate::syntax::signature::{Argument, Hold, holds};
use crate::tokens::{Errors, is_named, text};

/// How a call holds an object. The runtime has the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    Alone,
    Shared,
    Frozen,
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Root {
    /// It is empty for the receiver.
    pub name: String,
    pub span: Span,
    pub source: Source,
    pub held: Held,
    /// Whether it is watched only if it has a model.
    pub is_optional: bool,
    /// Whether some path leads into it.
    pub is_named: bool,
    /// Whether all of it may change.
    pub is_free: bool,
    /// Whether it is looked at after the body.
    pub is_compared: bool,
    /// Whether it is still watched while a future that the function has made is running.
    pub is_in_future: bool,
}

pub enum Source {
    Argument(Box<Argument>),
    /// A static, or the model of a macro.
    Expr(TokenStream),
}

impl Root {
    pub fn new(name: String, span: Span, source: Source, held: Held) -> Self {
        Self {
            name,
            span,
            source,
            held,
            is_optional: false,
            is_named: false,
            is_free: false,
            is_compared: true,
            is_in_future: true,
        }
    }

    pub fn argument(&self) -> Option<&Argument> {
        if let Source::Argument(argument) = &self.source { Some(argument) } else { None }
    }

    /// Whether it is a `self` that the body consumes, so that the result is its state afterwards.
    pub fn is_consumed(&self) -> bool {
        self.argument().is_some_and(|argument| argument.is_receiver() && argument.hold == Hold::Owned)
    }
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
        Expr::Path(path) => path.path.segments.last().map_or_default(|last| last.ident.unraw().to_string()),
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => name_of(expr),
        _ => text(expr),
    }
}

/// What a function watches. With `is_safe`, its body cannot write through `&` but to a cell.
pub fn of_function(arguments: &[Argument], framing: &Framing, is_safe: bool, errors: &mut Errors) -> Vec<Root> {
    let (watch, has_receiver) = (&framing.options.watch, arguments.iter().any(Argument::is_receiver));
    let mut roots = Vec::<Root>::new();
    for argument in arguments {
        let name = argument.name.unraw().to_string();
        let asked = watch.iter().find(|expr| name_of(expr) == name);
        let is_watched = match argument.hold {
            _ if argument.is_receiver() => true,
            _ if framing.is_implied && asked.is_none() => false,
            Hold::Shared => !has_receiver || asked.is_some(),
            hold => hold == Hold::Unique || argument.is_wrapped_borrow(),
        };
        if !is_watched {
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
        let is_direct = !argument.is_receiver() || argument.is_plain_borrow_of_self();
        let held = match argument.hold {
            Hold::Shared if is_safe && is_direct => Held::Frozen,
            Hold::Unique if !is_direct => Held::Shared,
            Hold::Owned
                if argument.is_receiver()
                    && argument.ty.as_ref().is_some_and(|ty| holds(ty, |ty| is_named(ty, &["Rc", "Arc"]))) =>
            {
                Held::Shared
            }
            Hold::Unique | Hold::Pinned | Hold::Owned => Held::Alone,
            Hold::Shared | Hold::Counted => Held::Shared,
        };
        let name = if argument.is_receiver() { String::new() } else { name };
        let is_optional = argument.hold == Hold::Shared && !argument.is_receiver() && asked.is_none();
        roots.push(Root {
            is_optional,
            ..Root::new(name, argument.name.span(), Source::Argument(argument.clone().into()), held)
        });
    }
    for expr in watch {
        let name = name_of(expr);
        if !arguments.iter().any(|argument| argument.name.unraw() == name) && roots.iter().all(|root| root.name != name)
        {
            roots.push(Root::new(name, expr.span(), Source::Expr(expr.to_token_stream()), Held::Shared));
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
