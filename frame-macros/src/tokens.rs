//! Small tools for token streams.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Path, Type};

/// The span of generated code that stands for the user's at `span`. Lints leave it alone, errors
/// land on the user's token, and its variables are hidden from the user's code.
pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A variable that the user's code cannot name.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Like `quote!`, for code whose variables the user's code cannot name.
macro_rules! code {
    ($($span:ident $(($($none:literal)?))?).+ => $($tokens:tt)*) => {{
        let span = $crate::tokens::at($($span $(($($none)?))?).+);
        quote::quote_spanned!(span=> $($tokens)*)
    }};
    ($($tokens:tt)*) => {{
        let span = proc_macro2::Span::mixed_site();
        quote::quote_spanned!(span=> $($tokens)*)
    }};
}
pub(crate) use code;

pub fn crate_path(path: Option<&Path>) -> TokenStream {
    path.map_or_else(|| quote!(::frame_assert), ToTokens::to_token_stream)
}

/// Brings the runtime into scope as `__frame`, which is all that generated code names.
pub fn import(path: Option<&Path>) -> TokenStream {
    let path = crate_path(path);
    code!(use #path::__private as __frame;)
}

/// Errors, collected so that all are shown at once.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn at(&mut self, span: Span, message: impl std::fmt::Display) {
        self.0.push(syn::Error::new(span, message));
    }

    pub fn take<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn finish<T>(self, value: T) -> syn::Result<T> {
        self.0
            .into_iter()
            .reduce(|mut all, next| {
                all.combine(next);
                all
            })
            .map_or(Ok(value), Err)
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

pub fn is_punct(token: Option<&TokenTree>, punct: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == punct)
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(found)) if found == word)
}

/// A token among its siblings.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    siblings: &'a [TokenTree],
    index: usize,
}

impl<'a> Around<'a> {
    pub fn token(self) -> &'a TokenTree {
        &self.siblings[self.index]
    }

    pub fn get(self, offset: isize) -> Option<&'a TokenTree> {
        self.siblings.get(self.index.checked_add_signed(offset)?)
    }

    /// This token and those after it.
    pub fn rest(self) -> &'a [TokenTree] {
        &self.siblings[self.index..]
    }

    /// The identifier here, if it is a name by itself and not a field or part of a path.
    pub fn variable(self) -> Option<&'a Ident> {
        let TokenTree::Ident(ident) = self.token() else { return None };
        let is_field = is_punct(self.get(-1), '.') && !is_punct(self.get(-2), '.');
        let in_path = [(-2, -1), (1, 2)].iter().any(|&(a, b)| is_punct(self.get(a), ':') && is_punct(self.get(b), ':'));
        (!is_field && !in_path && !is_punct(self.get(-1), '\'')).then_some(ident)
    }

    /// The name of the macro that is called here.
    pub fn macro_name(self) -> Option<&'a Ident> {
        let TokenTree::Ident(ident) = self.token() else { return None };
        let is_call =
            is_punct(self.get(1), '!') && (matches!(self.get(2), Some(TokenTree::Group(_))) || ident == "macro_rules");
        (is_call && !["if", "while", "match", "return", "in", "else", "break"].iter().any(|word| ident == word))
            .then_some(ident)
    }
}

/// The first answer that `look` gives, at any depth.
pub fn find<T>(tokens: TokenStream, look: &mut impl FnMut(Around<'_>) -> Option<T>) -> Option<T> {
    let siblings: Vec<_> = tokens.into_iter().collect();
    (0..siblings.len()).find_map(|index| {
        look(Around { siblings: &siblings, index }).or_else(|| match &siblings[index] {
            TokenTree::Group(group) => find(group.stream(), look),
            _ => None,
        })
    })
}

pub fn any(tokens: impl ToTokens, mut test: impl FnMut(Around<'_>) -> bool) -> bool {
    find(tokens.into_token_stream(), &mut |around| test(around).then_some(())).is_some()
}

/// The first use of a variable.
pub fn mention(tokens: impl ToTokens, name: &str) -> Option<Ident> {
    find(tokens.into_token_stream(), &mut |around| around.variable().filter(|ident| *ident == name).cloned())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && !"_#".contains(character))
}

/// Whether the word stands anywhere in the tokens.
pub fn has_word(tokens: impl ToTokens, word: &str) -> bool {
    any(tokens, |around| is_word(Some(around.token()), word))
}

/// Replaces tokens at any depth. `edit` says how many it takes, and what it puts in their place.
pub fn rewrite(tokens: TokenStream, edit: &mut impl FnMut(Around<'_>) -> Option<(usize, TokenStream)>) -> TokenStream {
    let siblings: Vec<_> = tokens.into_iter().collect();
    let (mut out, mut index) = (Vec::new(), 0);
    while index < siblings.len() {
        match (edit(Around { siblings: &siblings, index }), &siblings[index]) {
            (Some((taken, replacement)), _) => {
                out.extend(replacement);
                index += taken - 1;
            }
            (None, TokenTree::Group(group)) => out.push(regroup(group, rewrite(group.stream(), edit)).into()),
            (None, token) => out.push(token.clone()),
        }
        index += 1;
    }
    out.into_iter().collect()
}

/// The same delimiters around other tokens.
pub fn regroup(group: &Group, tokens: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new
}

/// Puts `with` in the place of each use of a variable.
pub fn rename(tokens: impl ToTokens, name: &str, with: &Ident) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| {
        let mut with = with.clone();
        with.set_span(with.span().located_at(around.variable().filter(|ident| *ident == name)?.span()));
        Some((1, with.into_token_stream()))
    })
}

/// Puts `with` in the place of each use of a word, in paths too.
pub fn substitute(tokens: impl ToTokens, word: &str, with: &TokenStream) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| is_word(Some(around.token()), word).then(|| (1, with.clone())))
}

/// The type inside any parentheses, seen or unseen.
pub fn bare(mut ty: &Type) -> &Type {
    loop {
        match ty {
            Type::Group(group) => ty = &group.elem,
            Type::Paren(paren) => ty = &paren.elem,
            _ => return ty,
        }
    }
}

/// The last segment of a type that is a path.
pub fn head(ty: &Type) -> Option<&syn::PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    head(ty).is_some_and(|segment| names.iter().any(|name| segment.ident == name))
}

/// The types among a segment's arguments.
pub fn type_arguments(segment: &syn::PathSegment) -> impl Iterator<Item = &Type> {
    let arguments = match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => Some(&arguments.args),
        _ => None,
    };
    arguments.into_iter().flatten().filter_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// The type that `bounds` give to an associated type, such as `Item`.
pub fn bound_to<'a>(bounds: impl IntoIterator<Item = &'a syn::TypeParamBound>, name: &str) -> Option<&'a Type> {
    bounds.into_iter().find_map(|bound| {
        let syn::TypeParamBound::Trait(bound) = bound else { return None };
        let syn::PathArguments::AngleBracketed(arguments) = &bound.path.segments.last()?.arguments else { return None };
        arguments.args.iter().find_map(|argument| match argument {
            syn::GenericArgument::AssocType(assoc) if assoc.ident == name => Some(&assoc.ty),
            _ => None,
        })
    })
}

/// The tokens as rustfmt would space them, on one line.
pub fn text(tokens: impl ToTokens) -> String {
    let tokens: Vec<_> = tokens.into_token_stream().into_iter().collect();
    // Whether the last token ended an operand, whether it takes no space after it, and what is open.
    let (mut out, mut operand, mut tight, mut in_closure, mut angles) = (String::new(), false, true, false, 0);
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += 1;
        let mut piece = token.to_string();
        let (space, ends_operand, holds_next) = match token {
            TokenTree::Group(group) => {
                let inner = text(group.stream());
                piece = match group.delimiter() {
                    Delimiter::Parenthesis => format!("({inner})"),
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace => format!("{{ {inner} }}"),
                    Delimiter::None => inner,
                };
                (!operand || matches!(group.delimiter(), Delimiter::Brace | Delimiter::None), true, false)
            }
            TokenTree::Ident(_) => {
                (true, !["if", "in", "as", "match", "else", "mut", "let", "return", "move"].contains(&&*piece), false)
            }
            TokenTree::Literal(_) => (true, true, false),
            TokenTree::Punct(first) => {
                let mut last = first;
                while let (Spacing::Joint, Some(TokenTree::Punct(next))) = (last.spacing(), tokens.get(index)) {
                    let joined = format!("{piece}{next}");
                    if !["::", "..", "..=", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>"]
                        .contains(&&*joined)
                        || angles > 0 && piece == ">"
                    {
                        break;
                    }
                    (piece, last, index) = (joined, next, index + 1);
                }
                match &*piece {
                    "." | "::" | ".." | "..=" => (!operand, false, true),
                    "," | ";" | ":" => (false, false, false),
                    "?" => (!operand, true, false),
                    "!" if operand => (false, true, true),
                    "<" if out.ends_with("::") || angles > 0 => {
                        angles += 1;
                        (false, false, true)
                    }
                    ">" if angles > 0 => {
                        angles -= 1;
                        (false, true, false)
                    }
                    "|" if in_closure || !operand => {
                        in_closure = !in_closure;
                        (in_closure, false, in_closure)
                    }
                    "*" if !operand
                        && (index == tokens.len()
                            || is_punct(tokens.get(index), ',')
                            || is_word(tokens.get(index), "if")) =>
                    {
                        (true, true, false)
                    }
                    "&" | "&&" | "*" | "-" | "!" | "'" if !operand => (true, false, true),
                    _ => (true, false, false),
                }
            }
        };
        if space && !tight {
            out.push(' ');
        }
        out.push_str(&piece);
        (operand, tight) = (ends_operand, holds_next);
    }
    out
}

/// Gives every token one span.
pub fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let respan = |token| {
        let mut token = match token {
            TokenTree::Group(group) => Group::new(group.delimiter(), respan(group.stream(), span)).into(),
            other => other,
        };
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}

/// The user's types and lifetimes, as generated code, which lints leave alone.
pub fn generated(tokens: impl ToTokens) -> TokenStream {
    rewrite(tokens.into_token_stream(), &mut |around| {
        let mut token = around.token().clone();
        token.set_span(at(token.span()));
        (!matches!(token, TokenTree::Group(_)) && around.token().to_string() != "$crate").then(|| (1, token.into()))
    })
}

/// The tokens from one place in the input to another.
pub fn between(mut start: syn::buffer::Cursor<'_>, end: syn::buffer::Cursor<'_>) -> TokenStream {
    let next = || {
        let (token, rest) = start.token_tree().filter(|_| start < end)?;
        start = rest;
        Some(token)
    };
    std::iter::from_fn(next).collect()
}

/// A statement that gives a warning. A macro can do that only by using something deprecated.
pub fn warning(name: &str, span: Span, message: &str) -> TokenStream {
    let name = Ident::new(name, span);
    code!({ #[deprecated(note = #message)] struct #name; let _ = #name; })
}
