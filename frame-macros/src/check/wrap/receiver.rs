//! Lends `self` to a body that might otherwise move it. A macro cannot bind `self` anew, so where
//! the body may move it, it is reborrowed on the spot or goes by another name.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::{FnArg, Signature};

use crate::check::hooks::user::Scope;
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
    reborrowed(body).is_some() || is_captured(body)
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
            let is_captured = |token: &TokenTree| matches!(token, TokenTree::Literal(format) if ["{self}", "{self:"].iter().any(|capture| format.to_string().contains(capture)));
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

/// A shorter borrow of what an exclusive borrow leads to.
pub fn reborrow(argument: &Argument, place: &TokenStream, sig: &mut Signature) -> TokenStream {
    if argument.hold != Hold::Pinned {
        return code!(&mut *#place);
    }
    if let Some(FnArg::Receiver(receiver)) = sig.inputs.first_mut() {
        receiver.mutability.get_or_insert(syn::Token![mut](at(receiver.self_token.span)));
    }
    code!(__frame::Pin::as_mut(&mut #place))
}

/// `tracing` moves all that the body uses into a future or a closure, and runs that at once.
fn without_needless_moves(body: TokenStream) -> TokenStream {
    rewrite(body, &mut |around| {
        let is_awaited = is_word(around.get(-1), "async") && is_word(around.get(-3), "__tracing_instrument_future");
        (is_word(Some(around.token()), "move") && is_awaited).then(|| (1, TokenStream::new()))
    })
}

/// Statements that come first in the body, and the body. With `is_lent`, `self` is needed after it.
pub fn lend(scope: &Scope, is_lent: bool, sig: &mut Signature, body: &Group) -> (TokenStream, Group) {
    let Some(receiver @ Argument { name, hold, mutability, .. }) = scope.receiver() else {
        return (TokenStream::new(), body.clone());
    };
    // An async block that only reads `self` would hold a `&Self`, which may not be `Send`.
    let unique = match hold {
        Hold::Unique if scope.is_async => code!(let _ = &mut *#name;),
        // A closure that took only some fields would drop them apart from the rest.
        Hold::Owned if !scope.is_returned && mention(body, "self").is_some() => code!(let _ = &#name;),
        Hold::Shared if mutability.is_some() => {
            if let Some(FnArg::Receiver(receiver)) = sig.inputs.first_mut() {
                receiver.mutability = None;
            }
            let stand_in = stand_in();
            return (code!(let mut #stand_in = #name;), renamed(body));
        }
        _ => TokenStream::new(),
    };
    if !is_lent {
        return (unique, body.clone());
    }
    let body = regroup(body, without_needless_moves(body.stream()));
    let is_in_macro =
        || any(body.stream(), |around| macro_arguments(around).is_some_and(|arguments| has_word(arguments, "self")));
    match reborrowed(&body.stream()) {
        _ if *hold == Hold::Pinned || mutability.is_some() || is_captured(&body.stream()) => {}
        None => return (unique, body),
        Some(reborrowed) if is_in_macro() => return (unique, regroup(&body, reborrowed)),
        Some(_) => {}
    }
    let (stand_in, reborrow) = (stand_in(), reborrow(receiver, &code!(#name), sig));
    (code!(let mut #stand_in = #reborrow;), renamed(&body))
}
