//! Decides from the text of an expression whether its value may give a secret away.

use crate::schema::{Part, Schema};

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word(character))
}

/// Whether a type holds, at any depth, a secret part that passes the test.
fn has_secret(schema: &'static Schema, test: impl Fn(&Part) -> bool) -> bool {
    schema.records().iter().flat_map(|record| record.parts).any(|part| part.secret && test(part))
}

pub(super) fn holds_secret(schema: &'static Schema) -> bool {
    has_secret(schema, |_| true)
}

pub(super) fn names_secret(text: &str, schema: &'static Schema) -> bool {
    has_secret(schema, |part| words(text).any(|word| word == part.name.text || word == part.field.text))
}

/// Whether `text` names a secret of `variable`, or makes a call that could reach one.
pub(super) fn reads_secret(text: &str, variable: &str, schema: &'static Schema) -> bool {
    let is_clean = |field: &str| {
        let parts = schema.records().first().map_or(&[][..], |record| record.parts);
        parts.iter().any(|part| {
            part.field.text == field && !part.secret && !matches!((part.schema)(), Schema::Cell(Schema::Dynamic { .. }))
        }) && !parts.iter().any(|part| part.field.text == field && holds_secret((part.schema)()))
    };
    let is_exposed = |(at, _): (usize, &str)| {
        let rest = &text[at + variable.len()..];
        let field = rest.strip_prefix('.').and_then(|rest| words(rest).next());
        !text[..at].ends_with(is_word)
            && !rest.starts_with(is_word)
            && field.is_none_or(|field| rest[1 + field.len()..].starts_with('(') || !is_clean(field))
    };
    let has_call = text.matches('(').count() > text.matches("old(").count();
    names_secret(text, schema) || (has_call && holds_secret(schema) && text.match_indices(variable).any(is_exposed))
}
