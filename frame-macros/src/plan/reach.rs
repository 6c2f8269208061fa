//! What a body can write to, as far as its tokens prove. The first doubt ends the proof.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::scope::Scope;
use crate::syntax::signature::{Argument, is_primitive};
use crate::tokens::{Around, any, has_word, is_named, is_punct, is_word};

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

/// The macros of `log`, `tracing`, `anyhow` and `serde_json`, which use only the tokens that they are given.
const PLAIN_MACROS: &str = "trace debug info warn error log event span trace_span debug_span info_span warn_span error_span anyhow bail ensure json";

/// Whether a body may write to `self` in a way that its tokens do not show.
pub fn may_hide_writes(body: &TokenStream) -> bool {
    let is_plain =
        |around: Around<'_>| around.macro_name().is_some_and(|name| PLAIN_MACROS.split(' ').any(|plain| name == plain));
    has_word(body, "unsafe")
        || any(body, |around| (is_unknown_macro(around) && !is_plain(around)) || is_unknown_attribute(around))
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

/// The code that a body can run. The runtime has the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    Nothing,
    Std,
    Const,
    Anything,
}

/// The methods of std's numbers, strings, collections and cells that run no code of the user's on such types.
const STD_METHODS: &str = "len is_empty clone to_owned to_string as_str as_slice as_ref as_deref is_some is_none is_ok is_err \
    get get_mut first last contains contains_key copied cloned push pop insert remove clear min max abs unwrap expect \
    unwrap_or unwrap_or_default lock read write try_lock borrow borrow_mut set replace take load store swap fetch_add \
    fetch_sub checked_add checked_sub saturating_add saturating_sub wrapping_add wrapping_sub push_back pop_front";

/// The names with a capital that such a body may use.
const STD_NAMES: &[&str] =
    &["Some", "None", "Ok", "Err", "Ordering", "Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];

/// What a body runs, if the fields that it names are of std's types.
pub fn runs(body: &TokenStream, arguments: &[Argument]) -> Runs {
    let is_text = |argument: &Argument| {
        argument.reference().is_some_and(|to| to.mutability.is_none() && is_named(&to.elem, &["str"]))
    };
    let is_foreign = |around: Around<'_>| match around.token() {
        TokenTree::Ident(ident) => {
            let (name, is_called) = (ident.to_string(), is_call(around));
            match around.variable() {
                _ if STD_NAMES.contains(&&*name) => false,
                None if is_punct(around.get(-1), '.') && is_called => {
                    !STD_METHODS.split(' ').any(|known| known == name)
                }
                None => !is_punct(around.get(-1), '.') || name == "await",
                Some(_) => {
                    (is_called && !["if", "return", "let", "match"].contains(&&*name))
                        || name.starts_with(char::is_uppercase)
                        || around.macro_name().is_some()
                }
            }
        }
        token => is_punct(Some(token), '?'),
    };
    let is_more_than_a_read = |around: Around<'_>| match around.token() {
        TokenTree::Ident(name) => {
            !(name == "self" || name == "Some" || (is_word(around.get(-2), "self") && !is_call(around)))
        }
        TokenTree::Punct(punct) => !"&.,".contains(punct.as_char()),
        TokenTree::Group(group) => group.delimiter() == Delimiter::Bracket,
        TokenTree::Literal(_) => false,
    };
    if !arguments.iter().all(|argument| argument.is_receiver() || argument.is_primitive() || is_text(argument))
        || any(body, is_foreign)
    {
        Runs::Anything
    } else if any(body, is_more_than_a_read) {
        Runs::Std
    } else {
        Runs::Nothing
    }
}

fn is_call(around: Around<'_>) -> bool {
    matches!(around.get(1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis)
}

/// Whether evaluating the tokens is sure to run no checked function, so that none need be suspended.
pub fn is_scalar(scope: &Scope, tokens: &TokenStream) -> bool {
    !any(tokens, |around| {
        let is_opaque = around.variable().is_some_and(|name| {
            match scope.arguments.iter().find(|argument| argument.name == *name) {
                Some(argument) if argument.is_receiver() => !is_punct(around.get(1), '.'),
                Some(argument) => !argument.is_primitive(),
                None => name == "self" || (name == "result" && !scope.output.as_ref().is_some_and(is_primitive)),
            }
        });
        (matches!(around.token(), TokenTree::Ident(name) if name != "old" && name != "clone") && is_call(around))
            || is_opaque
            || around.macro_name().is_some()
            || (is_punct(Some(around.token()), '>') && matches!(around.get(1), Some(TokenTree::Group(_))))
    })
}
