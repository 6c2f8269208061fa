//! A function that returns a future. Its making is checked like any body, and then its running is.
//!
//! ```text
//! { statements; async move { block } }
//! { snapshot; statements; compare; async move { snapshot; let result = async { block }.await; compare; result } }
//! ```

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Block, Expr, Signature, Stmt, Type, TypeParamBound};

use super::After;
use super::locals::Locals;
use super::places::WAYS_OUT;
use crate::plan::clauses::Clauses;
use crate::plan::frame::{FrameCheck, Mode};
use crate::plan::reach::may_exit;
use crate::plan::scope::Scope;
use crate::syntax::frame::Exit;
use crate::syntax::function::Function;
use crate::syntax::marker::Kind;
use crate::syntax::signature::{self, Argument, Hold, holds, is_borrowed_from, is_opaque, lifetimes};
use crate::tokens::{Errors, bare, bound_to, has_word, head, is_named, mention, type_arguments, words};

pub struct Future {
    /// What it resolves to.
    pub output: Type,
    /// The user's async block, or the whole body if that is run as the making.
    pub block: Group,
    /// The expression around the block, such as `Box::pin(..)`, with [`HOLE`] in the block's place.
    pub wrapper: TokenStream,
    /// It is `None` if the function does nothing but return the block.
    pub making: Option<Making>,
    /// The variables that the statements before the block bind.
    bound: Vec<Ident>,
}

pub const HOLE: &str = "__future";

pub enum Making {
    /// The statements before the block.
    Statements(TokenStream),
    /// The whole body, whose value is a future of this type that borrows the watched objects only through `&`.
    Whole { ty: Box<Type> },
}

type Bounds = syn::punctuated::Punctuated<TypeParamBound, syn::Token![+]>;

fn is_trait(bound: &TypeParamBound, names: &[&str]) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name)))
}

/// The bounds of `impl Future` or `dyn Future`.
fn future_bounds(ty: &Type) -> Option<&Bounds> {
    let (Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) | Type::TraitObject(syn::TypeTraitObject { bounds, .. })) =
        bare(ty)
    else {
        return None;
    };
    bounds.iter().any(|bound| is_trait(bound, &["Future"])).then_some(bounds)
}

const ALIASES: &[&str] = &["BoxFuture", "LocalBoxFuture"];

/// The output of a future that an async block can stand in for, and whether it is boxed.
fn replaceable(ty: &Type) -> Option<(&Type, bool)> {
    let inside = |ty, name| head(ty).filter(|head| head.ident == name).and_then(|head| type_arguments(head).next());
    if is_named(ty, ALIASES) {
        return Some((type_arguments(head(ty)?).next()?, true));
    }
    let boxed = inside(ty, "Pin").and_then(|ty| inside(ty, "Box"));
    let bounds = future_bounds(boxed.unwrap_or(ty))?;
    let is_met = |bound: &TypeParamBound| {
        !matches!(bound, TypeParamBound::Trait(_)) || is_trait(bound, &["Future", "Send", "Sync"])
    };
    bounds.iter().all(is_met).then_some((bound_to(bounds, "Output")?, boxed.is_some()))
}

/// What the future that a function returns resolves to, if its body has an async block that could be that future,
/// or if it has no body.
pub fn resolved(function: &Function) -> Option<Type> {
    replaceable(&signature::output(&function.sig))
        .filter(|_| has_word(&function.body, "async") || function.body.is_none())
        .map(|(output, _)| output.clone())
}

/// Takes the async block out of an expression that only boxes it.
fn take_block(expr: &mut Expr) -> Option<Group> {
    match expr {
        Expr::Async(block) => {
            let group = syn::parse2(block.block.to_token_stream()).ok();
            *expr = Expr::Verbatim(Ident::new(HOLE, Span::call_site()).into_token_stream());
            group
        }
        Expr::Call(call)
            if call.args.len() == 1
                && matches!(&*call.func, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "pin")) =>
        {
            take_block(&mut call.args[0])
        }
        Expr::MethodCall(call) if call.method == "boxed" || call.method == "boxed_local" => {
            take_block(&mut call.receiver)
        }
        Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => take_block(expr),
        _ => None,
    }
}

/// Whether the tokens use a variable, also by capturing it in a format string.
fn uses(tokens: impl ToTokens, name: &str) -> bool {
    words(&tokens.into_token_stream().to_string()).any(|word| word == name)
}

/// The future that a function returns, if its running can be checked.
pub fn find(
    function: &Function,
    body: &Group,
    clauses: &Clauses,
    arguments: &[Argument],
    errors: &mut Errors,
) -> Option<Future> {
    let (sig, ty) = (&function.sig, signature::output(&function.sig));
    if sig.asyncness.is_some()
        || signature::is_primitive(&ty)
        || (replaceable(&ty).is_none() && !has_word(body, "async"))
    {
        return None;
    }
    let (output, has_receiver) = (replaceable(&ty).map(|(output, _)| output.clone()), sig.receiver().is_some());
    let is_watched = |argument: &&Argument| {
        argument.is_receiver() || argument.hold == Hold::Unique || (!has_receiver && argument.hold == Hold::Shared)
    };
    let is_borrowed =
        |argument: &Argument| argument.reference().is_some() && is_borrowed_from(&ty, argument, has_receiver);
    let watched = || arguments.iter().filter(is_watched).filter(|argument| uses(body, &argument.name.to_string()));
    let has_postcondition = clauses.conditions.iter().any(|clause| clause.kind == Kind::Ensures);

    let mut parsed = syn::parse2::<Block>(body.to_token_stream()).ok()?;
    let tail = match parsed.stmts.pop() {
        Some(Stmt::Expr(mut tail, None)) => take_block(&mut tail).map(|block| (block, tail.into_token_stream())),
        _ => None,
    };
    let statements: TokenStream = parsed.stmts.iter().map(ToTokens::to_token_stream).collect();
    let is_in_block =
        |argument: &Argument| tail.as_ref().is_some_and(|(block, _)| uses(block, &argument.name.to_string()));
    let is_reached =
        |argument: &Argument| is_in_block(argument) || (argument.hold == Hold::Shared && is_borrowed(argument));
    let is_only_a_block = statements.is_empty()
        && (has_postcondition || arguments.first().is_none_or(|first| !first.is_receiver() || is_in_block(first)));
    let (is_wanted, leaves_early) = (
        watched().any(is_reached) || has_postcondition,
        may_exit(statements.clone()) && super::exits::may_leave(&parsed),
    );
    if let Some((block, wrapper)) = tail.clone().filter(|_| is_only_a_block || (is_wanted && !leaves_early)) {
        let (making, bound) = ((!is_only_a_block).then_some(Making::Statements(statements)), Locals::bound_in(&parsed));
        return Some(Future { output: output.unwrap_or_else(|| syn::parse_quote!(_)), block, wrapper, making, bound });
    }
    let is_checked = |argument: &Argument| clauses.framing.as_ref().is_some_and(|framing| !framing.frees(argument));
    if let Some(argument) = watched().find(|own| {
        own.is_exclusive_borrow() && is_checked(own) && output.is_some() && (is_borrowed(own) || is_in_block(own))
    }) {
        let message = "cannot check this function: it returns a future that keeps the object borrowed, and that is not an async block at its end";
        errors.add(
            &argument.name,
            format!("{message}\nwrite it as one, as in `async move {{ future().await }}`; or {WAYS_OUT}"),
        );
    }
    let (output, is_boxed) =
        replaceable(&ty).filter(|_| is_wanted && watched().all(|argument| argument.hold == Hold::Shared))?;
    let hole = Ident::new(HOLE, Span::call_site());
    let wrapper = if is_boxed { crate::tokens::code!(__frame::Box::pin(#hole)) } else { hole.into_token_stream() };
    Some(Future {
        output: output.clone(),
        block: body.clone(),
        wrapper,
        making: Some(Making::Whole { ty: ty.clone().into() }),
        bound: Vec::new(),
    })
}

impl Future {
    pub fn uses(&self, name: &str) -> bool {
        uses(&self.block, name)
    }

    /// Refuses a future whose checks would read an argument that is no longer what it was on entry.
    pub fn vet(&self, after: &After, scope: &Scope, errors: &mut Errors) {
        for argument in scope.arguments.iter().filter(|argument| self.making.is_some() && after.reads(argument)) {
            let is_changed =
                argument.mutability.is_some() && mention(&after.late, &argument.name.to_string()).is_some();
            if let Some(name) =
                self.bound.iter().find(|name| **name == argument.name).or(is_changed.then_some(&argument.name))
            {
                errors.add(name, format!("the checks need `{name}` as it was on entry once the future has run: give the new value another name"));
            }
        }
    }
}

/// Says which watched objects the running of a returned future is checked on. The others must be out of its reach.
pub fn watch(
    frame: &mut FrameCheck,
    future: Option<&Future>,
    sig: &Signature,
    body: &TokenStream,
    errors: &mut Errors,
) {
    let ty = signature::output(sig);
    let is_future = holds(&ty, |ty| future_bounds(ty).is_some() || is_named(ty, ALIASES)) || future.is_some();
    // Only the compiler knows whether a named type is a future. It is asked where that could borrow or hold the object.
    let may_be_future = head(&ty).is_some()
        && !is_named(&ty, &["Option", "Result"])
        && !is_opaque(&ty)
        && (!lifetimes(&ty).is_empty() || has_word(body, "async"));
    if frame.mode != Mode::Run
        || !(is_future || may_be_future)
        || future.as_ref().is_some_and(|future| future.making.is_none())
    {
        return;
    }
    for root in &mut frame.roots {
        let Some(argument) = root.argument().cloned() else { continue };
        let name = argument.name.to_string();
        if let Some(future) = &future {
            let is_in_block = matches!(future.making, Some(Making::Statements(_))) && future.uses(&name);
            let is_borrowed = argument.hold == Hold::Shared
                && (is_borrowed_from(&ty, &argument, sig.receiver().is_some())
                    || (argument.is_receiver() && future.uses(&name) && has_word(body, "async")));
            root.is_in_future = is_in_block || is_borrowed;
            if root.is_compared && root.is_consumed() && !is_in_block {
                errors.add(&argument.name, format!("cannot check this function: it consumes `self` before its future runs\nmove that into the async block; or {WAYS_OUT}"));
            }
        }
        if root.is_compared && root.is_consumed() && is_future && future.is_none() {
            errors.add(&argument.name, format!("cannot check this function: it moves `self` into a future that is not one async block at its end\nmove each early `return` into that block; or {WAYS_OUT}"));
        }
        if root.is_compared && !root.is_consumed() && uses(body, &name) && !(future.is_some() && root.is_in_future) {
            let own = if argument.is_receiver() {
                Some(syn::parse_quote!(Self))
            } else {
                argument.reference().map(|reference| (*reference.elem).clone())
            };
            frame.outlived.0.extend(own.filter(|own| !is_opaque(own)));
        }
    }
    frame.outlived.1 = (!is_future).then_some(ty);
}

/// Refuses to check the panic or the cancellation of a returned future where some of it would go unseen.
pub fn vet_exits(frame: &FrameCheck, future: Option<&Future>, function: &Function, errors: &mut Errors) {
    let exit = match future.map(|future| future.making.is_some()) {
        None if function.sig.asyncness.is_none() && frame.checks(Exit::Cancel) => Exit::Cancel,
        Some(true) if frame.checks(Exit::Panic) => Exit::Panic,
        _ => return,
    };
    errors.at(frame.exit_span(exit), "cannot check this on a function that makes its future in this way: write an `async fn`, or make the body one async block");
}
