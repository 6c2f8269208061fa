//! Finds the fields that a getter may lock or borrow, so that the walk can tell whether it would wait or panic.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::tokens::{Around, any, code, field, has_word, is_punct};

/// The methods of locks and cells that only read.
const READS: &[&str] = &["read", "borrow", "try_read", "try_borrow", "read_recursive"];

#[derive(Clone)]
pub enum Gate {
    /// A method is called on `self` and these fields. The flag says whether that may need it exclusively.
    Field(TokenStream, bool),
    /// `self` is used in some other way.
    Owner,
}

impl Gate {
    pub fn code(&self, receiver: &Ident) -> TokenStream {
        let Self::Field(fields, is_exclusive) = self else { return code!(__frame::Gate::OWNER) };
        let field = field(code!(#receiver #fields));
        code!((&&&#field).gate(#is_exclusive))
    }
}

/// The fields after a `self`, and the method that is called on them.
fn chain(around: Around<'_>) -> (TokenStream, Option<&Ident>) {
    let (mut rest, mut fields) = (&around.rest()[1..], TokenStream::new());
    loop {
        match rest {
            [dot, TokenTree::Ident(method), TokenTree::Group(call), ..]
                if is_punct(Some(dot), '.') && call.delimiter() == Delimiter::Parenthesis =>
            {
                return (fields, Some(method));
            }
            [dot, name @ (TokenTree::Ident(_) | TokenTree::Literal(_)), later @ ..]
                if is_punct(Some(dot), '.') && !is_punct(later.first(), ':') =>
            {
                fields.extend([dot.clone(), name.clone()]);
                rest = later;
            }
            _ => return (fields, None),
        }
    }
}

/// The gates of a body, and of the `helpers` that it calls on `self`. There are none if all would be the owner.
pub fn of(body: &TokenStream, helpers: &[(Ident, TokenStream)]) -> Vec<Gate> {
    let (mut gates, mut pending, mut called, mut uses_owner) = (Vec::new(), vec![body], Vec::new(), false);
    while let Some(body) = pending.pop() {
        // There a `self` may be another's, or a field may not exist.
        if has_word(body, "cfg") || has_word(body, "impl") {
            uses_owner = true;
            continue;
        }
        any(body, |around| {
            match around.variable().filter(|name| *name == "self").map(|_| chain(around)) {
                None => {}
                Some((fields, Some(method))) if !fields.is_empty() => {
                    gates.push(Gate::Field(fields, !READS.iter().any(|read| method == read)));
                }
                Some((_, method)) => match helpers.iter().find(|helper| Some(&helper.0) == method) {
                    Some((name, body)) => {
                        pending.extend((!called.contains(&name)).then_some(body).inspect(|_| called.push(name)));
                    }
                    None => uses_owner = true,
                },
            }
            false
        });
    }
    gates.extend((uses_owner && !gates.is_empty()).then_some(Gate::Owner));
    gates
}
