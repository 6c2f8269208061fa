//! The tokens of an attribute, bare or quoted, and errors that point into them.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr};

/// Deeper or longer input could overflow the stack of the parser, which recurses.
const DEEPEST: usize = 32;
const LONGEST_RUN: usize = 400;

/// Rejects input that is too deeply nested to parse.
pub fn bounded(tokens: &TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens.clone(), 0, 0)];
    while let Some((tokens, depth, outer)) = pending.pop() {
        // Every token of one expression can be a level of its tree.
        let (mut run, mut is_nested) = (outer, false);
        for token in tokens {
            let punct = if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' };
            is_nested |= "<|".contains(punct);
            run = if ",;".contains(punct) && !is_nested { outer } else { run + 1 };
            if depth > DEEPEST || run > LONGEST_RUN {
                return Err(Error::new(token.span(), "this is nested too deeply: move some of it into a function"));
            }
            if let TokenTree::Group(group) = token {
                pending.push((group.stream(), depth + 1, run));
            }
        }
    }
    Ok(())
}

/// Whether a body is sure not to overflow the stack of the parser.
pub fn is_shallow(body: &TokenStream) -> bool {
    let mut pending = vec![(body.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        let mut run = outer;
        for token in tokens {
            let is_block =
                matches!(&token, TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::Brace);
            run = if matches!(&token, TokenTree::Punct(end) if ",;".contains(end.as_char())) { outer } else { run + 1 };
            if run > 2 * LONGEST_RUN {
                return false;
            }
            if let TokenTree::Group(group) = token {
                pending.push((group.stream(), run + 8));
            }
            run -= if is_block { (run - outer) * 3 / 4 } else { 0 };
        }
    }
    true
}

type Offsets<'a> = Vec<(Cursor<'a>, usize)>;

/// Where tokens came from.
#[derive(Default)]
pub struct Source<'a> {
    /// For a string: its text, its span, and where in the text each token is.
    quoted: Option<(String, Span, Offsets<'a>)>,
}

impl<'a> Source<'a> {
    /// An error at the next token. A span cannot point into a string, so there a caret does.
    pub fn error(&self, cursor: Cursor<'a>, message: impl std::fmt::Display) -> Error {
        let Some((text, span, offsets)) = &self.quoted else {
            return Error::new(if cursor.eof() { cursor.prev_span() } else { cursor.span() }, message);
        };
        let offset = offsets.iter().find(|(known, _)| *known == cursor).map_or(text.len(), |found| found.1);
        Error::new(*span, with_caret(text, offset, message))
    }

    /// Moves an error of syn's to where parsing stopped, if it cannot point there itself.
    pub fn locate(&self, cursor: Cursor<'a>, error: Error) -> Error {
        if self.quoted.is_some() { self.error(cursor, error) } else { error }
    }
}

fn with_caret(text: &str, offset: usize, message: impl std::fmt::Display) -> String {
    let column = text[..offset].chars().count();
    format!("{message}\n  {}\n  {}^", text.replace(['\n', '\r', '\t'], " "), " ".repeat(column))
}

fn offsets<'a>(mut cursor: Cursor<'a>, text: &str, from: &mut usize, found: &mut Vec<(Cursor<'a>, usize)>) {
    let seek = |cursor, token: &str, from: &mut usize, found: &mut Vec<_>| {
        let offset = text[*from..].find(token);
        found.push((cursor, *from + offset.unwrap_or(0)));
        *from += offset.map_or(0, |offset| offset + token.len());
    };
    while let Some((token, next)) = cursor.token_tree() {
        let token = token.to_string();
        if let Some((inside, ..)) = cursor.any_group() {
            seek(cursor, token.get(..1).unwrap_or_default(), from, found);
            offsets(inside, text, from, found);
            let end = std::iter::successors(Some(inside), |cursor| Some(cursor.token_tree()?.1)).last();
            seek(end.unwrap_or(inside), token.get(token.len().saturating_sub(1)..).unwrap_or_default(), from, found);
        } else {
            seek(cursor, &token, from, found);
        }
        cursor = next;
    }
}

/// Parses the text of a string, whose tokens all get its span.
pub fn parse_quoted<T>(
    string: &LitStr,
    parse: impl for<'a> FnOnce(ParseStream<'a>, &Source<'a>) -> syn::Result<T>,
) -> syn::Result<T> {
    let text = string.value();
    let tokens =
        lex(&text).map_err(|(offset, message)| Error::new(string.span(), with_caret(&text, offset, message)))?;
    let tokens = crate::tokens::respan(tokens, string.span());
    bounded(&tokens)?;
    let parser = |input: ParseStream<'_>| {
        let mut found = Vec::new();
        offsets(input.cursor(), &text, &mut 0, &mut found);
        parse(input, &Source { quoted: Some((text.clone(), string.span(), found)) })
    };
    parser.parse2(tokens)
}

/// The compiler's lexer reports its own errors, at no useful place. So the text is vetted first.
fn lex(text: &str) -> Result<TokenStream, (usize, &'static str)> {
    let (mut open, mut rest) = (Vec::new(), text);
    while let Some(next) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let mut len = next.len_utf8();
        match next {
            '(' | '[' | '{' if open.len() > DEEPEST => return Err((offset, "this is nested too deeply")),
            '(' | '[' | '{' => open.push((offset, next)),
            ')' | ']' | '}'
                if !matches!(
                    (open.pop(), next),
                    (Some((_, '(')), ')') | (Some((_, '[')), ']') | (Some((_, '{')), '}')
                ) =>
            {
                return Err((offset, "this closes no bracket of its kind"));
            }
            '"' | '\'' => {
                let mut escaped = false;
                let end = rest[1..].find(|c| {
                    let ends = !escaped && c == next;
                    escaped = !escaped && c == '\\';
                    ends
                });
                len = end.map_or(0, |end| end + 2);
                if len == 0 || next == '\'' && rest[1..len - 1].chars().count() != 1 && !rest[1..].starts_with('\\') {
                    return Err((offset, "this quote is not closed; a string takes double quotes"));
                }
            }
            '/' if rest.starts_with("/*") || rest.starts_with("//") => {
                return Err((offset, "a comment cannot stand inside the string"));
            }
            '\\' | '`' => return Err((offset, "this character has no meaning here")),
            _ if !next.is_ascii() && !next.is_alphanumeric() || next.is_control() && !next.is_whitespace() => {
                return Err((offset, "this character has no meaning here"));
            }
            _ => {}
        }
        rest = &rest[len..];
    }
    match open.pop() {
        Some((offset, _)) => Err((offset, "this bracket is not closed")),
        None => text.parse().map_err(|_| (0, "this is not made of Rust's tokens")),
    }
}
