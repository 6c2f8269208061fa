//! The tokens of the notation, from a macro's input or from a file.

use std::rc::Rc;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

#[derive(Clone)]
pub struct Token {
    pub text: String,
    pub span: Span,
    /// The file, line and column, where the span cannot say.
    place: Option<(Rc<str>, usize, usize)>,
}

impl Token {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_') && self.text != "_"
    }

    pub fn locate(&self, message: impl std::fmt::Display) -> String {
        self.place
            .as_ref()
            .map_or_else(|| message.to_string(), |(file, line, column)| format!("{file}:{line}:{column}: {message}"))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> syn::Error {
        syn::Error::new(self.span, self.locate(message))
    }
}

/// Joins the characters of an operator.
fn push(tokens: &mut Vec<Token>, token: Token) {
    let tail: String = tokens.iter().rev().take(2).rev().map(|token| &*token.text).collect();
    let joins = match (tokens.last().map(|last| &*last.text), &*token.text) {
        (Some("-"), ">") if tail == "--" => 2,
        (Some("-->"), "?") | (Some("<" | ">" | "!"), "=") => 1,
        _ => return tokens.push(token),
    };
    let start = tokens.len() - joins;
    let text = tokens[start..].iter().chain([&token]).map(|token| &*token.text).collect();
    tokens.truncate(start + 1);
    tokens[start].text = text;
}

pub fn of_stream(stream: TokenStream) -> Vec<Token> {
    let (mut tokens, mut open) = (Vec::new(), vec![(stream.into_iter(), None)]);
    while let Some((rest, close)) = open.last_mut() {
        let token = |text: &str, span| Token { text: text.to_owned(), span, place: None };
        match rest.next() {
            Some(TokenTree::Group(group)) => {
                let (left, right) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::None => ("", ""),
                };
                // A doc comment arrives as an attribute.
                if left == "[" && tokens.last().is_some_and(|last: &Token| last.text == "#") {
                    tokens.pop();
                    continue;
                }
                tokens.extend((!left.is_empty()).then(|| token(left, group.span_open())));
                open.push((group.stream().into_iter(), (!right.is_empty()).then(|| token(right, group.span_close()))));
            }
            Some(other) => push(&mut tokens, token(other.to_string().trim_start_matches("r#"), other.span())),
            None => {
                tokens.extend(close.take());
                open.pop();
            }
        }
    }
    tokens
}

/// The length of the block comment that starts the text, if it is closed.
fn comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        let (change, len) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (1, 2),
            b"*/" => (-1, 2),
            _ => (0, 1),
        };
        (depth, at) = (depth + change, at + len);
        if depth == 0 {
            return Some(at);
        }
    }
}

pub fn of_text(text: &str, file: &str, span: Span) -> syn::Result<Vec<Token>> {
    let (text, file) = (text.replace("\r\n", "\n").replace('\r', "\n"), Rc::<str>::from(file));
    let (mut tokens, mut rest, mut line, mut column) = (Vec::new(), &*text, 1, 1);
    while let Some(first) = rest.chars().next() {
        let token = |text: &str| Token { text: text.to_owned(), span, place: Some((Rc::clone(&file), line, column)) };
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let len = if [char::REPLACEMENT_CHARACTER, '\0'].contains(&first) {
            return Err(token("").error("this is not UTF-8: save the file in that encoding"));
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            comment(rest).ok_or_else(|| token("").error("this comment is not closed"))?
        } else {
            let len =
                if is_word(first) { rest.find(|next| !is_word(next)).unwrap_or(rest.len()) } else { first.len_utf8() };
            if !first.is_whitespace() {
                push(&mut tokens, token(&rest[..len]));
            }
            len
        };
        for character in rest[..len].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        rest = &rest[len..];
    }
    Ok(tokens)
}

/// The tokens on one line, spaced as is usual.
pub fn text(tokens: &[Token]) -> String {
    const WORDS: &[&str] = &["not", "and", "or", "if", "iff", "when", "else"];
    let (mut out, mut is_tight, mut follows_operand) = (String::new(), true, false);
    for token in tokens {
        let text = &*token.text;
        if !(is_tight || [")", "]", ",", ";", ":"].contains(&text) || follows_operand && ["(", "["].contains(&text)) {
            out.push(' ');
        }
        out.push_str(text);
        is_tight = ["(", "["].contains(&text) || (text == "-" && !follows_operand);
        follows_operand = [")", "]"].contains(&text)
            || (text.starts_with(|first: char| first.is_alphanumeric() || first == '_') && !WORDS.contains(&text));
    }
    out
}
