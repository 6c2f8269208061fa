//! Finds and replaces tokens, in code that may not parse.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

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

/// The tokens from one place in the input to another.
pub fn between(mut start: syn::buffer::Cursor<'_>, end: syn::buffer::Cursor<'_>) -> TokenStream {
    let next = || {
        let (token, rest) = start.token_tree().filter(|_| start < end)?;
        start = rest;
        Some(token)
    };
    std::iter::from_fn(next).collect()
}
