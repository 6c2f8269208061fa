//! Lends `self` to a body that might otherwise move it. A macro cannot bind `self` anew, so where
//! the body may move it, it is reborrowed on the spot or goes by another name.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, Signature};

use super::locals::Locals;

use crate::plan::scope::Scope;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{Around, any, at, code, has_word, is_punct, is_word, local, mention, regroup, rewrite};

pub fn stand_in() -> Ident {
    local("__self")
}

/// The arguments of the macro that is called here.
fn macro_arguments(around: Around<'_>) -> Option<&Group> {
    around.macro_name().and_then(|_| match around.get(2) {
        Some(TokenTree::Group(arguments)) => Some(arguments),
        _ => None,
    })
}

/// How many tokens a nested `fn` takes from here on. Its `self` is another.
fn nested_function(around: Around<'_>) -> Option<usize> {
    if !is_word(Some(around.token()), "fn") || !matches!(around.get(1), Some(TokenTree::Ident(_))) {
        return None;
    }
    let is_end = |token: &TokenTree| {
        is_punct(Some(token), ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
    };
    around.rest().iter().position(is_end).map(|end| end + 1)
}

/// Like [`rewrite`], but leaves nested functions and `use` items alone.
fn rewrite_own(tokens: TokenStream, edit: &mut impl FnMut(Around<'_>) -> Option<(usize, TokenStream)>) -> TokenStream {
    rewrite(tokens, &mut |around| {
        let import = is_word(Some(around.token()), "use")
            .then(|| around.rest().iter().position(|token| is_punct(Some(token), ';')))
            .flatten();
        match nested_function(around).or(import.filter(|_| !is_punct(around.get(1), '<'))) {
            Some(len) => Some((len, around.rest()[..len].iter().cloned().collect())),
            None => edit(around),
        }
    })
}

/// Whether `self` stands here as a value.
fn is_bare(around: Around<'_>) -> bool {
    let is_projected = (is_punct(around.get(1), '.') && !is_punct(around.get(2), '.'))
        || matches!(around.get(1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Bracket);
    let is_borrowed = is_punct(around.get(-1), '&') || is_punct(around.get(-1), '*') || is_word(around.get(-1), "mut");
    around.variable().is_some_and(|name| name == "self") && !is_projected && !is_borrowed
}

/// Puts a reborrow in the place of each bare `self` outside macros, if there is one.
fn reborrowed(body: &TokenStream) -> Option<TokenStream> {
    let mut found = false;
    let body = rewrite_own(body.clone(), &mut |around| match macro_arguments(around) {
        // The elements of a `vec!` are moved, like those of an array.
        Some(_) if is_word(Some(around.token()), "vec") => None,
        Some(_) => Some((3, around.rest()[..3].iter().cloned().collect())),
        None if is_bare(around) => {
            found = true;
            let this = around.token();
            Some((1, code!(this.span() => (&mut *#this))))
        }
        None => None,
    });
    found.then_some(body)
}

/// Whether a `move` closure or block takes `self`.
fn is_captured(body: &TokenStream) -> bool {
    any(body, |around| {
        let ends = |token: &&TokenTree| is_punct(Some(token), ';');
        is_word(Some(around.token()), "move")
            && mention(around.rest().iter().take_while(|token| !ends(token)).cloned().collect::<TokenStream>(), "self")
                .is_some()
    })
}

pub fn is_moved(body: &TokenStream) -> bool {
    let is_candidate = |around: Around<'_>| is_bare(around) || is_word(Some(around.token()), "move");
    any(body, is_candidate) && (reborrowed(body).is_some() || is_captured(body))
}

/// The body, with the stand-in for `self`. What its macros print is kept as it was.
pub fn renamed(body: &Group) -> Group {
    regroup(body, rename(body.stream()))
}

fn rename(tokens: TokenStream) -> TokenStream {
    rewrite_own(tokens, &mut |around| {
        if let (Some(name), Some(arguments)) = (around.macro_name(), macro_arguments(around)) {
            let (written, stand_in) = (arguments.stream(), stand_in());
            let mut renamed = if name == "stringify" { written.clone() } else { rename(written.clone()) };
            let tokens: Vec<_> = written.clone().into_iter().collect();
            let comma = (!is_punct(tokens.last(), ',')).then(|| code!(,));
            let is_captured = |token: &TokenTree| matches!(token, TokenTree::Literal(format) if ["{self}", "{self:"].iter().any(|capture| format.to_string().replace("{{", "").contains(capture)));
            if tokens.iter().any(is_captured) {
                let this = Ident::new("self", name.span());
                renamed.extend(code!(#comma #this = #stand_in));
            } else if (name == "assert" || name == "debug_assert")
                && has_word(&written, "self")
                && syn::parse2::<syn::Expr>(written.clone()).is_ok()
            {
                renamed.extend(code!(, "{}", __frame::concat!("assertion failed: ", __frame::stringify!(#written))));
            }
            let (bang, arguments) = (around.get(1), regroup(arguments, renamed));
            return Some((3, code!(#name #bang #arguments)));
        }
        // `self = ..` names a field of a log record.
        let is_label = is_punct(around.get(1), '=') && !is_punct(around.get(2), '=') && is_punct(around.get(-1), ',');
        let this = around.variable().filter(|name| *name == "self" && !is_label)?;
        Some((1, TokenTree::from(Ident::new("__self", at(this.span()))).into()))
    })
}

/// What comes first in a body, so that it holds `self` in the right way.
#[derive(Clone, Copy)]
pub enum Lending {
    None,
    /// It borrows `*self` exclusively. An async block that only read it would hold a `&Self`, which may not be `Send`.
    Exclusive,
    /// It captures all of `self`. A closure that took only some fields would drop them apart from the rest.
    Whole,
    /// It binds the stand-in to a copy of `self`, which the body assigns to.
    Copied,
    /// It binds the stand-in to a reborrow of `self`.
    Reborrowed,
}

/// A pinned receiver can be reborrowed only if it is `mut`.
pub fn make_mutable_if_pinned(scope: &Scope, sig: &mut Signature) {
    if let (Some(FnArg::Receiver(receiver)), Some(Hold::Pinned)) =
        (sig.inputs.first_mut(), scope.receiver().map(|own| own.hold))
    {
        receiver.mutability.get_or_insert(syn::Token![mut](at(receiver.self_token.span)));
    }
}

/// Takes `move` off the closures and async blocks that capture `self`, where it makes no difference to their
/// other captures. Then `self` keeps its name, and macros see what was written.
struct Unmove<'a> {
    arguments: &'a [Argument],
    locals: Locals,
}

impl VisitMut for Unmove<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let inside = match expr {
            Expr::Closure(closure) if closure.capture.is_some() => &*closure.body,
            Expr::Async(block) if block.capture.is_some() => &*expr,
            _ => return,
        };
        let (inner, tokens) = (Locals::of(&syn::parse_quote!({ #inside })), inside.to_token_stream());
        let is_used = |name: &Ident| {
            any(&tokens, |around| match around.token() {
                TokenTree::Literal(format) => crate::tokens::words(&format.to_string()).any(|word| name == word),
                _ => around.variable() == Some(name),
            })
        };
        let count = |locals: &Locals, name: &Ident| locals.0.iter().filter(|local| local.0 == *name).count();
        let has_local =
            self.locals.0.iter().any(|(name, _)| is_used(name) && count(&self.locals, name) > count(&inner, name));
        let others = self.arguments.iter().filter(|argument| !argument.is_receiver() && is_used(&argument.name));
        let owned: Vec<_> = others.filter(|argument| argument.is_by_value() || argument.mutability.is_some()).collect();
        match expr {
            _ if has_local || mention(&*expr, "self").is_none() => {}
            Expr::Closure(closure) if owned.is_empty() => closure.capture = None,
            Expr::Async(block) if owned.iter().all(|argument| argument.mutability.is_none()) => {
                let moves = owned
                    .iter()
                    .map(|Argument { name, .. }| syn::Stmt::Expr(Expr::Verbatim(code!(let #name = #name;)), None));
                (block.capture, block.block.stmts) =
                    (None, moves.chain(std::mem::take(&mut block.block.stmts)).collect());
            }
            _ => {}
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn without_needless_moves(scope: &Scope, body: &Group) -> Option<Group> {
    let mut block = syn::parse2::<syn::Block>(is_captured(&body.stream()).then_some(body)?.to_token_stream()).ok()?;
    Unmove { arguments: &scope.arguments, locals: Locals::of(&block) }.visit_block_mut(&mut block);
    Some(regroup(body, block.stmts.iter().map(ToTokens::to_token_stream).collect()))
}

/// Readies a body. The flags say whether `self` is needed after it, whether it may move `self`, whether it is async, and
/// whether it is returned.
pub fn lend(
    scope: &Scope,
    (is_lent, is_moved, is_async, is_returned): (bool, bool, bool, bool),
    sig: &mut Signature,
    body: &Group,
) -> (Lending, Group) {
    let Some(Argument { hold, mutability, .. }) = scope.receiver() else { return (Lending::None, body.clone()) };
    let lending = match hold {
        Hold::Unique if is_async => Lending::Exclusive,
        Hold::Owned if !is_returned && mention(body, "self").is_some() => Lending::Whole,
        Hold::Shared if mutability.is_some() => {
            if let Some(FnArg::Receiver(receiver)) = sig.inputs.first_mut() {
                receiver.mutability = None;
            }
            return (Lending::Copied, renamed(body));
        }
        _ => Lending::None,
    };
    if !is_lent || (!is_moved && *hold != Hold::Pinned && mutability.is_none()) {
        return (lending, body.clone());
    }
    let body = without_needless_moves(scope, body).unwrap_or_else(|| body.clone());
    let is_in_macro =
        || any(body.stream(), |around| macro_arguments(around).is_some_and(|arguments| has_word(arguments, "self")));
    match reborrowed(&body.stream()) {
        _ if *hold == Hold::Pinned || mutability.is_some() || is_captured(&body.stream()) => {}
        None => return (lending, body),
        Some(reborrowed) if is_in_macro() => return (lending, regroup(&body, reborrowed)),
        Some(_) => {}
    }
    (Lending::Reborrowed, renamed(&body))
}
