//! Spells tokens for reports.

use proc_macro2::{Delimiter, Spacing, TokenTree};
use quote::ToTokens;

use super::scan::{is_punct, is_word};

/// The tokens as rustfmt would space them, on one line.
pub fn text(tokens: impl ToTokens) -> String {
    let tokens: Vec<_> = tokens.into_token_stream().into_iter().collect();
    // Whether the last token ended an operand, whether it takes no space after it, and what is open.
    let (mut out, mut operand, mut tight, mut in_closure, mut angles) = (String::new(), false, true, false, 0);
    // Whether the tokens are those of the type of a `let`.
    let (mut index, mut in_type) = (0, false);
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
                    if ![
                        "::", "..", "..=", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "+=", "-=",
                        "*=", "/=",
                    ]
                    .contains(&&*joined)
                        || angles > 0 && piece == ">"
                    {
                        break;
                    }
                    (piece, last, index) = (joined, next, index + 1);
                }
                let is_in_let = || {
                    out.rsplit(';').next().is_some_and(|start| start.trim().starts_with("let ") && !start.contains('='))
                };
                in_type = piece != "=" && (in_type || (piece == ":" && is_in_let()));
                match &*piece {
                    "." | "::" | ".." | "..=" => (!operand, false, true),
                    "," | ";" | ":" => (false, false, false),
                    "?" => (!operand, true, false),
                    "!" if operand => (false, true, true),
                    "<" if out.ends_with("::") || angles > 0 || in_type => {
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
