//! Finds the bodies that have no way out but their end. They need no closure, and so are quicker to compile and to read.

use proc_macro2::{Delimiter, Group, TokenTree};

use crate::tokens::{any, is_punct, is_word};

#[derive(Clone, Copy, PartialEq)]
pub enum Direct {
    /// It is one statement that binds nothing, and so needs no block.
    Statement,
    Block,
    /// It may never get to its end, and what comes after it must not be taken for unreachable.
    MayDiverge,
}

impl Direct {
    pub fn of(body: &Group) -> Option<Self> {
        match body {
            _ if may_leave(body) => None,
            _ if may_diverge(body) => Some(Self::MayDiverge),
            _ if is_statement(body) => Some(Self::Statement),
            _ => Some(Self::Block),
        }
    }
}

/// Whether a body has a `return` or a `?`, or a macro or an attribute that could write one.
fn may_leave(body: &Group) -> bool {
    any(body.stream(), |around| match around.token() {
        TokenTree::Punct(punct) => "?#".contains(punct.as_char()),
        TokenTree::Ident(word) => word == "return" || word == "become" || around.macro_name().is_some(),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    })
}

fn is_statement(body: &Group) -> bool {
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let is_end = |token: &TokenTree| {
        is_punct(Some(token), ';') || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
    };
    is_word(tokens.first(), "self")
        && is_punct(tokens.last(), ';')
        && tokens.iter().filter(|token| is_end(token)).count() == 1
}

/// Whether rustc could find the end of a body unreachable, because of a loop, an empty `match` or a function's result.
fn may_diverge(body: &Group) -> bool {
    any(body.stream(), |around| match around.token() {
        TokenTree::Ident(word) => word == "loop" || word == "match",
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => match around.get(-1) {
            Some(TokenTree::Ident(callee)) => !["Some", "Ok", "Err"].iter().any(|variant| callee == variant),
            Some(TokenTree::Punct(punct)) => punct.as_char() == '>',
            other => other.is_some(),
        },
        _ => false,
    })
}
