//! The grammar of `#[requires]`, `#[ensures]` and `#[invariant]`.
//!
//! ```text
//! conditions = condition, .. (, "message" (, argument)*)? (, option)*
//! condition  = (expr "->")* expr
//! ```

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, LitStr, Token};

use super::options::{OF_CONDITIONS, Options};
use super::source::bounded;
use crate::tokens::{is_punct, rewrite, text};

#[derive(Clone)]
pub struct Condition {
    /// What stands before each `->`.
    pub premises: Vec<Expr>,
    pub claim: Expr,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Conditions {
    pub list: Vec<Condition>,
    /// A format string and its arguments.
    pub message: Option<(LitStr, Vec<Expr>)>,
    pub options: Options,
}

impl Conditions {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        bounded(&tokens)?;
        let parser = |input: ParseStream<'_>| {
            let mut all = Self::default();
            while !input.is_empty() {
                let is_message = input.peek(LitStr)
                    && (input.peek2(Token![,]) || input.cursor().token_tree().is_some_and(|(_, rest)| rest.eof()));
                if Options::is_next(input) {
                    all.options.parse_one(input, OF_CONDITIONS)?;
                } else if let Some((_, arguments)) = &mut all.message {
                    arguments.push(input.parse()?);
                } else if is_message && all.list.is_empty() {
                    return Err(
                        input.error("a condition is an expression, with no quotes around it; a message follows it")
                    );
                } else if is_message {
                    all.message = Some((input.parse()?, Vec::new()));
                } else {
                    all.list.push(condition(input)?);
                }
                if !input.is_empty() {
                    input.parse::<Token![,]>().map_err(|error| Error::new(error.span(), "expected `,` here"))?;
                }
            }
            Ok(all)
        };
        parser.parse2(arrows(tokens))
    }
}

/// An expression cannot be followed by `->`, but it can by `=>`. A closure's own arrow stays.
fn arrows(tokens: TokenStream) -> TokenStream {
    rewrite(tokens, &mut |around| match around.token() {
        TokenTree::Group(group) => Some((1, TokenTree::from(group.clone()).into())),
        TokenTree::Punct(minus)
            if minus.as_char() == '-'
                && minus.spacing() == Spacing::Joint
                && is_punct(around.get(1), '>')
                && !is_punct(around.get(-1), '|') =>
        {
            Some((2, quote::quote_spanned!(minus.span()=> =>)))
        }
        _ => None,
    })
}

fn condition(input: ParseStream<'_>) -> syn::Result<Condition> {
    let (mut premises, mut claim) = (Vec::new(), input.parse::<Expr>()?);
    while input.parse::<Option<Token![=>]>>()?.is_some() {
        premises.push(std::mem::replace(&mut claim, input.parse()?));
    }
    let text = premises.iter().chain([&claim]).map(text).collect::<Vec<_>>().join(" -> ");
    Ok(Condition { premises, claim, text })
}
