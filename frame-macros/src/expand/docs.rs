//! Puts frames and conditions on the rustdoc page. Only rustdoc sees them, so `missing_docs` and
//! the lints of doc comments speak of the user's text alone.

use syn::Attribute;

use crate::plan::clauses::Clauses;
use crate::syntax::condition::Conditions;
use crate::syntax::frame::{Exit, Frame};
use crate::syntax::marker::Kind;
use crate::tokens::{has_word, text};

pub fn section(title: &str, items: &[String]) -> Option<Attribute> {
    let text = format!("\n # {title}\n\n{}", items.iter().fold(String::new(), |list, item| list + " - " + item + "\n"));
    (!items.is_empty()).then(|| syn::parse_quote!(#[cfg_attr(doc, doc = #text)]))
}

pub fn is_section(attr: &Attribute) -> bool {
    attr.path().is_ident("cfg_attr")
        && attr.meta.require_list().is_ok_and(|list| has_word(list.tokens.clone().into_iter().next(), "doc"))
}

fn quoted(code: &str) -> String {
    if code.contains('`') { format!("`` {code} ``") } else { format!("`{code}`") }
}

pub fn conditions(label: &str, conditions: &Conditions) -> Vec<String> {
    conditions.list.iter().map(|condition| format!("{label}{}", quoted(&condition.text))).collect()
}

pub fn of(clauses: &Clauses) -> Vec<Attribute> {
    let mut items = Vec::new();
    for (kind, label) in [(Kind::Requires, "Requires "), (Kind::Invariant, "Maintains "), (Kind::Ensures, "Ensures ")] {
        items.extend(
            clauses
                .conditions
                .iter()
                .filter(|clause| clause.kind == kind)
                .flat_map(|clause| conditions(label, &clause.conditions)),
        );
    }
    let framing = clauses.framing.as_ref().filter(|framing| framing.infer.is_none());
    let allowed = |exit, verb: &str| -> Option<Vec<String>> {
        let frames = framing
            .filter(|framing| framing.has(exit))?
            .frames
            .iter()
            .filter(|frame| frame.exit == exit && !frame.paths.is_empty());
        let item = |frame: &Frame| {
            let guard = frame.guard.as_ref().map_or_default(|guard| format!(" if {}", quoted(&text(guard))));
            format!("{verb} {}{guard}", quoted(&frame.text()))
        };
        Some(frames.map(item).collect())
    };
    if let Some(allowed) = allowed(Exit::Return, "May change") {
        let last = if allowed.is_empty() { "Changes nothing" } else { "Changes nothing else" };
        items.extend(allowed.into_iter().chain([last.into()]));
    }
    let safety = |exit, title, event: &str| {
        let mut items = allowed(exit, &format!("If {event}, it may have changed"))?;
        items.push(if items.is_empty() {
            format!("If {event}, nothing has changed")
        } else {
            "Nothing else has changed".into()
        });
        section(title, &items)
    };
    let (panic, cancel) = (
        safety(Exit::Panic, "Panic safety", "it panics"),
        safety(Exit::Cancel, "Cancel safety", "its future is dropped midway"),
    );
    [section("Contract", &items), panic, cancel].into_iter().flatten().collect()
}
