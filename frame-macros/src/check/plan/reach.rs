//! What a body can write to, as far as its tokens prove. The first doubt ends the proof.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;

use crate::tokens::{Around, any, has_word, is_punct, is_word};

/// Std's macros that do nothing with their arguments but evaluate them, and never return.
const HARMLESS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "unreachable",
    "todo",
    "unimplemented",
    "format",
    "format_args",
    "print",
    "println",
    "eprint",
    "eprintln",
    "write",
    "writeln",
    "vec",
    "matches",
    "dbg",
    "cfg",
    "concat",
    "stringify",
    "line",
    "column",
    "file",
    "module_path",
    "env",
    "option_env",
    "include_str",
    "include_bytes",
    "pin",
];

pub fn is_harmless(name: &proc_macro2::Ident) -> bool {
    HARMLESS.iter().any(|harmless| name == harmless)
}

fn is_unknown_macro(around: Around<'_>) -> bool {
    let is_foreign = is_punct(around.get(-1), ':')
        && is_punct(around.get(-2), ':')
        && !["std", "core", "alloc"].iter().any(|krate| is_word(around.get(-3), krate));
    around.macro_name().is_some_and(|name| is_foreign || !is_harmless(name))
}

/// Whether the tokens may leave the function that they stand in.
pub fn may_exit(tokens: TokenStream) -> bool {
    any(tokens, |around| {
        is_unknown_macro(around) || is_punct(Some(around.token()), '?') || is_word(Some(around.token()), "return")
    })
}

fn is_unknown_attribute(around: Around<'_>) -> bool {
    let Some(TokenTree::Group(attribute)) = around.get(1).filter(|_| is_punct(Some(around.token()), '#')) else {
        return false;
    };
    let name = attribute.stream().into_iter().next();
    !["allow", "expect", "warn", "deny", "cfg", "doc", "inline", "rustfmt"]
        .iter()
        .any(|inert| is_word(name.as_ref(), inert))
}

/// Whether a body may hold `unsafe`, with which it could write through `&`.
pub fn may_be_unsafe(body: &TokenStream) -> bool {
    has_word(body, "unsafe") || any(body, |around| is_unknown_macro(around) || is_unknown_attribute(around))
}

/// The fields of `self` that a safe body names, unless it uses `self` in some other way too.
pub fn fields(body: &TokenStream) -> Option<Vec<String>> {
    let mut fields = Vec::new();
    let is_in_doubt = any(body, |around| {
        if around.variable().is_none_or(|name| name != "self") {
            return false;
        }
        let is_call = is_punct(around.get(3), ':')
            || matches!(around.get(3), Some(TokenTree::Group(group)) if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None));
        let field = match around.get(2).filter(|_| is_punct(around.get(1), '.') && !is_call) {
            Some(TokenTree::Ident(field)) => field.unraw().to_string(),
            // `self.0.1` holds a float.
            Some(TokenTree::Literal(index)) => index.to_string().split('.').next().unwrap_or_default().to_owned(),
            _ => return true,
        };
        if !fields.contains(&field) {
            fields.push(field);
        }
        false
    });
    (!is_in_doubt).then_some(fields)
}
