//! The grammar of frames.
//!
//! ```text
//! frame = (path, ..)? ("if" expr)? (, option)*     or a string that holds that, then options
//! path  = "*" | "_" | (name | keys) ("." name | ".*" | keys)* ("." "{" path, .. "}")?
//! keys  = "[" ("new"? key), .. "]"
//! key   = "*" | "'*'" | "?" | "in" expr | range | "(" key, .. ")" | expr
//! ```

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Lit, LitStr, Token, token};

use super::options::{OF_FRAMES, Options};
use super::source::{Source, bounded, parse_quoted};
use crate::tokens::{Errors, between, text};

/// A way out of a body. The runtime has the same.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Exit {
    #[default]
    Return,
    Panic,
    Cancel,
}

/// The most paths that one attribute's braces and keys may come to.
const MOST_PATHS: usize = 256;

/// One `#[frame]`, `#[observer]`, `#[panic_safe]` or `#[cancel_safe]`.
#[derive(Clone, Default)]
pub struct Frame {
    pub exit: Exit,
    /// They have no braces, and a key that is `new` or may fail stands alone in its brackets.
    pub paths: Vec<Path>,
    /// The paths as they were written.
    pub written: Vec<String>,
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
    /// It follows a key that is `new`.
    Appears,
}

#[derive(Clone)]
pub struct Key {
    pub kind: KeyKind,
    pub is_new: bool,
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
        self.written.join(", ")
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
            if let Some(underscore) = input.parse::<Option<Token![_]>>()? {
                self.infer = Some(underscore.span);
            } else {
                self.paths.extend(paths(
                    input,
                    source,
                    &Path { steps: Vec::new(), text: String::new(), span: input.span() },
                )?);
                self.written.push(spelt(between(start, input.cursor())));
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

/// A path as rustfmt would space it if it were a `use`.
fn spelt(tokens: TokenStream) -> String {
    let text = text(tokens);
    if text.contains(".{") { text.replace("{ ", "{").replace(" }", "}") } else { text }
}

/// Parses one path, which goes on from `before`, into the plain paths that it stands for.
fn paths<'a>(input: ParseStream<'a>, source: &Source<'a>, before: &Path) -> syn::Result<Vec<Path>> {
    let (start, span, mut steps) = (input.cursor(), input.span(), before.steps.clone());
    let mut needs_name = !input.peek(token::Bracket);
    loop {
        let here = input.cursor();
        let so_far = |steps| Path { steps, text: before.text.clone() + &text(between(start, here)), span };
        if needs_name && input.peek(token::Brace) && here != start {
            let (before, mut all) = (so_far(steps), Vec::new());
            let content;
            syn::braced!(content in input);
            let mut each = || {
                while all.is_empty() || !content.is_empty() {
                    all.extend(paths(&content, source, &before)?);
                    if !content.is_empty() && content.parse::<Token![,]>().is_err() {
                        return Err(source.error(content.cursor(), "expected `,` between paths"));
                    }
                }
                Ok(())
            };
            each().inspect_err(|_| drop(content.parse::<TokenStream>()))?;
            if input.peek(token::Bracket) || input.peek(Token![.]) || all.len() > MOST_PATHS {
                return Err(
                    source.error(input.cursor(), "braces end a path, and hold at most 256: write the rest inside them")
                );
            }
            return Ok(all);
        } else if needs_name {
            needs_name = name(input, source, &mut steps)?;
        } else if !input.peek(token::Bracket) && !input.peek(Token![.]) {
            return apart(&so_far(steps))
                .ok_or_else(|| source.error(start, "this path has too many keys that are `new` or may fail"));
        } else if matches!(steps.last(), Some(Step::EveryPart)) {
            return Err(source.error(here, "nothing can follow `*`; for every element of a collection, write `[*]`"));
        } else if matches!(steps.last(), Some(Step::Keys(keys, _)) if keys.iter().any(|key| key.is_new)) {
            return Err(source.error(here, "`new` lets a whole entry appear, so nothing can follow it"));
        } else if input.peek(Token![.]) {
            needs_name = input.parse::<Token![.]>().is_ok();
        } else {
            let inside;
            let span = syn::bracketed!(inside in input).span.join();
            if inside.is_empty() {
                return Err(source.error(here, "expected a key between the brackets; for every element, write `[*]`"));
            }
            steps.push(Step::Keys(keys(&inside, source, true)?, span));
        }
    }
}

/// Gives each key that is `new` or may fail a path of its own, unless that makes too many.
fn apart(path: &Path) -> Option<Vec<Path>> {
    let mut all = vec![Vec::new()];
    for step in &path.steps {
        let choices = match step {
            Step::Keys(keys, span) => {
                let (alone, together): (Vec<_>, Vec<_>) =
                    keys.iter().cloned().partition(|key| key.is_new || key.may_fail());
                let groups = (!together.is_empty())
                    .then_some(together)
                    .into_iter()
                    .chain(alone.into_iter().map(|key| vec![key]));
                groups
                    .map(|keys| (keys[0].is_new.then_some(Step::Appears), keys))
                    .map(|(end, keys)| [Step::Keys(keys, *span)].into_iter().chain(end).collect())
                    .collect()
            }
            other => vec![vec![other.clone()]],
        };
        all =
            all.iter().flat_map(|steps| choices.iter().map(move |more: &Vec<_>| [&steps[..], more].concat())).collect();
        if all.len() > MOST_PATHS {
            return None;
        }
    }
    Some(all.into_iter().map(|steps| Path { steps, ..path.clone() }).collect())
}

fn has_try(expr: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Try(_));
            if !matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
                visit::visit_expr(self, expr);
            }
        }
    }
    let mut search = Search(false);
    search.visit_expr(expr);
    search.0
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

/// Whether the next word is the keyword `new`, and not a variable of that name.
fn is_before_a_key(input: ParseStream<'_>) -> bool {
    let Some((_, rest)) = input.cursor().ident().filter(|(word, _)| word == "new") else { return false };
    let is_end = |rest: Cursor<'_>| rest.eof() || rest.punct().is_some_and(|(comma, _)| comma.as_char() == ',');
    rest.ident().is_some_and(|(word, _)| word != "as")
        || rest.literal().is_some()
        || rest.punct().is_some_and(|(star, rest)| star.as_char() == '*' && is_end(rest))
}

fn keys<'a>(input: ParseStream<'a>, source: &Source<'a>, may_be_new: bool) -> syn::Result<Vec<Key>> {
    let all = || {
        let mut keys = Vec::new();
        while !input.is_empty() {
            let is_new = may_be_new && is_before_a_key(input) && input.parse::<Ident>().is_ok();
            keys.push(Key { is_new, ..key(input, source)? });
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
        KeyKind::Tuple(keys(&inside, source, false)?)
    } else {
        match expr(input, source, "expected a key")? {
            Expr::Lit(literal) if matches!(&literal.lit, Lit::Char(star) if star.value() == '*') => KeyKind::Star,
            expr => KeyKind::Expr(expr),
        }
    };
    let key = Key { kind, is_new: false, tokens: between(start, input.cursor()), span };
    if key.iterated().len() > 1 {
        return Err(source.error(start, "a key can hold only one `in`: iterate over the tuples instead"));
    }
    Ok(key)
}

impl Key {
    /// Whether it has a `?` operator of its own.
    pub fn may_fail(&self) -> bool {
        match &self.kind {
            KeyKind::In(expr) | KeyKind::Expr(expr) => has_try(expr),
            KeyKind::Tuple(keys) => keys.iter().any(Self::may_fail),
            _ => false,
        }
    }

    /// The expressions after `in`.
    pub fn iterated(&self) -> Vec<&Expr> {
        match &self.kind {
            KeyKind::In(expr) => vec![expr],
            KeyKind::Tuple(keys) => keys.iter().flat_map(Self::iterated).collect(),
            _ => Vec::new(),
        }
    }
}
