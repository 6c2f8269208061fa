//! The grammar of frames.
//!
//! ```text
//! frame = (path, ..)? ("if" expr)? (, option)*     or a string that holds that, then options
//! path  = "*" | "_" | (name | keys) ("." name | ".*" | keys)*
//! keys  = "[" key, .. "]"
//! key   = "*" | "'*'" | "?" | "in" expr | range | "(" key, .. ")" | expr
//! ```

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Lit, LitStr, Token, token};

use super::options::{OF_FRAMES, Options};
use super::source::{Source, bounded, parse_quoted};
use crate::tokens::{Errors, between, text};

/// One `#[frame]` or `#[observer]`.
#[derive(Clone, Default)]
pub struct Frame {
    pub paths: Vec<Path>,
    pub guard: Option<Expr>,
    /// `_`: the frame is still to be inferred.
    pub infer: Option<Span>,
    pub options: Options,
}

#[derive(Clone)]
pub struct Path {
    pub steps: Vec<Step>,
    pub text: String,
    pub span: Span,
}

#[derive(Clone)]
pub enum Step {
    /// A name with no `r#`, or a number.
    Part(String, Span),
    EveryPart,
    Keys(Vec<Key>, Span),
}

#[derive(Clone)]
pub struct Key {
    pub kind: KeyKind,
    pub tokens: TokenStream,
    pub span: Span,
}

#[derive(Clone)]
pub enum KeyKind {
    Every,
    Star,
    AnyOne,
    In(Expr),
    Tuple(Vec<Key>),
    Expr(Expr),
}

impl Frame {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        bounded(&tokens)?;
        let parser = |input: ParseStream<'_>| {
            let mut frame = Self::default();
            if input.peek(LitStr) {
                parse_quoted(&input.parse()?, |input, source| frame.items(input, source))?;
                if !input.peek(Token![if]) && !input.is_empty() {
                    input.parse::<Token![,]>().map_err(|error| {
                        syn::Error::new(error.span(), "expected `,` and an option after the string")
                    })?;
                }
            }
            frame.items(input, &Source::default()).map(|()| frame)
        };
        parser.parse2(tokens)
    }

    /// The paths, as they were written.
    pub fn text(&self) -> String {
        self.paths.iter().map(|path| &*path.text).collect::<Vec<_>>().join(", ")
    }

    /// Parses every item, going on at the next comma after one that is wrong.
    fn items<'a>(&mut self, input: ParseStream<'a>, source: &Source<'a>) -> syn::Result<()> {
        let (mut errors, mut past_paths) = (Errors::default(), false);
        while !input.is_empty() {
            if errors.take(self.item(input, source, &mut past_paths)).is_none() {
                while !input.is_empty() && !input.peek(Token![,]) {
                    input.parse::<TokenTree>()?;
                }
            }
            input.parse::<Option<Token![,]>>()?;
        }
        errors.finish(())
    }

    fn item<'a>(&mut self, input: ParseStream<'a>, source: &Source<'a>, past_paths: &mut bool) -> syn::Result<()> {
        let start = input.cursor();
        if Options::is_next(input) {
            *past_paths = true;
            self.options.parse_one(input, OF_FRAMES).map_err(|error| source.locate(start, error))?;
        } else if !input.peek(Token![if]) {
            if *past_paths {
                return Err(source.error(start, "paths come first: move this one before the guard and the options"));
            }
            match input.parse::<Option<Token![_]>>()? {
                Some(underscore) => self.infer = Some(underscore.span),
                None => self.paths.push(path(input, source)?),
            }
            if self.infer.is_some() && !self.paths.is_empty() {
                return Err(source.error(start, "`_` asks for the whole frame to be inferred, so it stands alone"));
            }
        }
        if input.peek(Token![if]) {
            if std::mem::replace(past_paths, true) || self.paths.is_empty() || self.guard.is_some() {
                return Err(source.error(
                    input.cursor(),
                    "a guard follows the paths that it allows; for a second guard, add another `#[frame]`",
                ));
            }
            input.parse::<Token![if]>()?;
            self.guard = Some(expr(input, source, "expected a condition after `if`")?);
        }
        if input.is_empty() || input.peek(Token![,]) {
            return Ok(());
        }
        let message = if input.peek(token::Paren) {
            "a path names parts, not calls: remove the parentheses"
        } else {
            "expected `,` here"
        };
        Err(source.error(input.cursor(), message))
    }
}

fn expr<'a>(input: ParseStream<'a>, source: &Source<'a>, expected: &str) -> syn::Result<Expr> {
    if input.is_empty() || input.peek(Token![,]) {
        return Err(source.error(input.cursor(), expected));
    }
    input.parse().map_err(|error| source.locate(input.cursor(), error))
}

fn path<'a>(input: ParseStream<'a>, source: &Source<'a>) -> syn::Result<Path> {
    let (start, span, mut steps) = (input.cursor(), input.span(), Vec::new());
    let mut needs_name = !input.peek(token::Bracket);
    loop {
        let here = input.cursor();
        if needs_name {
            needs_name = name(input, source, &mut steps)?;
        } else if !input.peek(token::Bracket) && !input.peek(Token![.]) {
            return Ok(Path { steps, text: text(between(start, here)), span });
        } else if matches!(steps.last(), Some(Step::EveryPart)) {
            return Err(source.error(here, "nothing can follow `*`; for every element of a collection, write `[*]`"));
        } else if input.peek(Token![.]) {
            needs_name = input.parse::<Token![.]>().is_ok();
        } else {
            let inside;
            let span = syn::bracketed!(inside in input).span.join();
            if inside.is_empty() {
                return Err(source.error(here, "expected a key between the brackets; for every element, write `[*]`"));
            }
            steps.push(Step::Keys(keys(&inside, source)?, span));
        }
    }
}

/// Parses what may follow a dot. Is true if that itself ended in a dot, as the float `0.` does.
fn name<'a>(input: ParseStream<'a>, source: &Source<'a>, steps: &mut Vec<Step>) -> syn::Result<bool> {
    let (here, span) = (input.cursor(), input.span());
    if input.parse::<Option<Token![*]>>()?.is_some() {
        steps.push(Step::EveryPart);
        return Ok(false);
    }
    if input.peek(Ident) || input.peek(Token![self]) && steps.is_empty() {
        steps.push(Step::Part(Ident::parse_any(input)?.unraw().to_string(), span));
        return Ok(false);
    }
    let number = here.literal().map_or_default(|(literal, _)| literal.to_string());
    let indices: Option<Vec<u32>> =
        number.strip_suffix('.').unwrap_or(&number).split('.').map(|index| index.parse().ok()).collect();
    let Some(indices) = indices else {
        return Err(source.error(here, "expected the name of a part, such as `items`, `board.places` or `[key]`"));
    };
    input.parse::<TokenTree>()?;
    steps.extend(indices.iter().map(|index| Step::Part(index.to_string(), span)));
    Ok(number.ends_with('.'))
}

fn keys<'a>(input: ParseStream<'a>, source: &Source<'a>) -> syn::Result<Vec<Key>> {
    let all = || {
        let mut keys = Vec::new();
        while !input.is_empty() {
            keys.push(key(input, source)?);
            if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                return Err(source.error(input.cursor(), "expected `,` between keys"));
            }
        }
        Ok(keys)
    };
    // Tokens that are left over would be a second error.
    all().inspect_err(|_| drop(input.parse::<TokenStream>()))
}

fn key<'a>(input: ParseStream<'a>, source: &Source<'a>) -> syn::Result<Key> {
    let (start, span) = (input.cursor(), input.span());
    let stands_alone = start
        .token_tree()
        .is_some_and(|(_, rest)| rest.eof() || rest.punct().is_some_and(|(punct, _)| punct.as_char() == ','));
    let is_tuple = |(inside, ..): (Cursor<'_>, _, _)| {
        inside.token_stream().into_iter().any(|token| crate::tokens::is_punct(Some(&token), ','))
    };
    let kind = if stands_alone && input.parse::<Option<Token![*]>>()?.is_some() {
        KeyKind::Every
    } else if stands_alone && input.parse::<Option<Token![?]>>()?.is_some() {
        KeyKind::AnyOne
    } else if input.peek(Token![_]) {
        return Err(source.error(start, "write `*` for every key, or `?` for any one"));
    } else if input.parse::<Option<Token![in]>>()?.is_some() {
        KeyKind::In(expr(input, source, "expected the keys to iterate over after `in`")?)
    } else if stands_alone && start.group(Delimiter::Parenthesis).is_some_and(is_tuple) {
        let inside;
        syn::parenthesized!(inside in input);
        KeyKind::Tuple(keys(&inside, source)?)
    } else {
        match expr(input, source, "expected a key")? {
            Expr::Lit(literal) if matches!(&literal.lit, Lit::Char(star) if star.value() == '*') => KeyKind::Star,
            expr => KeyKind::Expr(expr),
        }
    };
    let key = Key { kind, tokens: between(start, input.cursor()), span };
    if key.iterated().len() > 1 {
        return Err(source.error(start, "a key can hold only one `in`: iterate over the tuples instead"));
    }
    Ok(key)
}

impl Key {
    /// The expressions after `in`.
    pub fn iterated(&self) -> Vec<&Expr> {
        match &self.kind {
            KeyKind::In(expr) => vec![expr],
            KeyKind::Tuple(keys) => keys.iter().flat_map(Self::iterated).collect(),
            _ => Vec::new(),
        }
    }
}
