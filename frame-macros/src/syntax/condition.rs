//! The grammar of `#[requires]`, `#[ensures]` and `#[invariant]`.
//!
//! ```text
//! conditions = condition, .. (, "message" (, argument)*)? (, option)*
//! condition  = (expr "->")* expr
//! ```

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, LitStr, Token};

use super::options::{OF_CONDITIONS, Options};
use super::source::bounded;
use crate::tokens::{Around, is_punct, is_word, regroup, rewrite, text};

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
            if let Some((message, _)) =
                all.message.as_mut().filter(|(it, arguments)| arguments.is_empty() && !is_format(&it.value()))
            {
                *message = LitStr::new(&message.value().replace('{', "{{").replace('}', "}}"), message.span());
            }
            Ok(all)
        };
        parser.parse2(arrows(tokens))
    }
}

/// Whether each pair of braces in a message is doubled, or names a variable to be shown.
fn is_format(message: &str) -> bool {
    let message = message.replace("{{", "");
    let mut pieces = message.split('{');
    let is_text = |text: &str| !text.replace("}}", "").contains('}');
    let is_name = |inside: &str| {
        inside.split(':').next().is_some_and(|name| {
            name == "self" || (name.trim_start() == name && syn::parse_str::<syn::Ident>(name).is_ok())
        })
    };
    let is_spec = |inside: &str| {
        inside.split_once(':').is_none_or(|(_, spec)| {
            !spec.contains(',') && (!spec.starts_with(' ') || spec[1..].starts_with(['<', '^', '>']))
        })
    };
    pieces.next().is_some_and(is_text)
        && pieces.all(|piece| {
            piece.split_once('}').is_some_and(|(inside, text)| is_name(inside) && is_spec(inside) && is_text(text))
        })
}

/// An expression cannot be followed by `->`, but it can by `=>`. A closure's own arrow stays.
fn arrows(tokens: TokenStream) -> TokenStream {
    rewrite(tokens, &mut |around| match around.token() {
        TokenTree::Group(group) => Some((1, TokenTree::from(regroup(group, implications(group.stream()))).into())),
        token if is_arrow(around) => Some((2, quote_spanned!(token.span()=> =>))),
        _ => None,
    })
}

fn is_arrow(around: Around<'_>) -> bool {
    let is_after = |word| (-3..=-2).any(|offset| is_word(around.get(offset), word));
    matches!(around.token(), TokenTree::Punct(minus) if minus.as_char() == '-' && minus.spacing() == Spacing::Joint)
        && is_punct(around.get(1), '>')
        && !is_punct(around.get(-1), '|')
        && !["fn", "Fn", "FnMut", "FnOnce"].into_iter().any(is_after)
}

/// Inside brackets, writes each `a -> b` as `!(a) || (b)`.
fn implications(tokens: TokenStream) -> TokenStream {
    let marked = rewrite(tokens, &mut |around| match around.token() {
        TokenTree::Group(group) => Some((1, TokenTree::from(regroup(group, implications(group.stream()))).into())),
        token if is_arrow(around) => Some((2, quote_spanned!(token.span()=> __implies))),
        _ => None,
    });
    let mut rest: Vec<_> = marked.into_iter().collect();
    while let Some(arrow) = rest.iter().rposition(|token| is_word(Some(token), "__implies")) {
        // Each side is the longest expression that stands next to the arrow.
        let parsed = |tokens: &[TokenTree]| syn::parse2::<Expr>(tokens.iter().cloned().collect()).ok();
        let before = (0..arrow).find_map(|start| parsed(&rest[start..arrow]));
        let start = before.map(|before| arrow.saturating_sub(innermost(&before).to_token_stream().into_iter().count()));
        let end = (arrow + 2..=rest.len()).rfind(|&end| parsed(&rest[arrow + 1..end]).is_some());
        let (Some(start), Some(end)) = (start, end) else { break };
        let (premise, claim) = (&rest[start..arrow], &rest[arrow + 1..end]);
        let span = crate::tokens::at(rest[arrow].span());
        let implication: Vec<_> = quote_spanned!(span=> (!(#(#premise)*) || (#(#claim)*))).into_iter().collect();
        rest.splice(start..end, implication);
    }
    rest.into_iter().collect()
}

/// What an expression ends with, behind the head of a closure or the left side of an assignment.
fn innermost(expr: &Expr) -> &Expr {
    match expr {
        Expr::Closure(syn::ExprClosure { body: inner, .. })
        | Expr::Assign(syn::ExprAssign { right: inner, .. })
        | Expr::Let(syn::ExprLet { expr: inner, .. }) => innermost(inner),
        _ => expr,
    }
}

/// Undoes [`implications`], for reports.
fn as_written(tokens: TokenStream) -> TokenStream {
    rewrite(tokens, &mut |around| {
        let TokenTree::Group(group) = around.token() else { return None };
        let [not, TokenTree::Group(premise), _, _, TokenTree::Group(claim)] =
            &group.stream().into_iter().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (premise, claim) = (as_written(premise.stream()), as_written(claim.stream()));
        (is_punct(Some(not), '!') && not.span().source_text().is_some_and(|text| text == "-"))
            .then(|| (1, quote!(#premise -> #claim)))
    })
}

fn condition(input: ParseStream<'_>) -> syn::Result<Condition> {
    let (mut premises, mut claim) = (Vec::new(), input.parse::<Expr>()?);
    while input.parse::<Option<Token![=>]>>()?.is_some() {
        premises.push(std::mem::replace(&mut claim, input.parse()?));
    }
    let text = premises
        .iter()
        .chain([&claim])
        .map(|it| text(as_written(it.to_token_stream())))
        .collect::<Vec<_>>()
        .join(" -> ");
    Ok(Condition { premises, claim, text })
}
