//! Shortens text without hiding the place where it differs from other text.

use alloc::format;
use alloc::string::String;

use crate::impls::leaves::show_text;

/// How many bytes of a value or a path are shown.
const WIDTH: usize = 120;
/// How many of them come from its start, and how many from just before the difference.
const LEAD: usize = 24;

fn boundary(text: &str, mut at: usize) -> usize {
    at = at.min(text.len());
    while !text.is_char_boundary(at) {
        at -= 1;
    }
    at
}

/// Where two texts first differ.
pub(super) fn divergence(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// The start of `text` and what lies around `focus`, with a count for each stretch left out.
pub(super) fn around(text: &str, focus: usize) -> String {
    if text.len() <= WIDTH {
        return text.into();
    }
    let (lead, from) =
        if focus <= 3 * LEAD { (0, 0) } else { (boundary(text, LEAD), boundary(text, focus.min(text.len()) - LEAD)) };
    let to = boundary(text, from + WIDTH - lead - LEAD);
    let gap = |skipped: &str| {
        if skipped.is_empty() { String::new() } else { format!("…({} more)…", skipped.chars().count()) }
    };
    format!("{}{}{}{}", &text[..lead], gap(&text[lead..from]), &text[from..to], gap(&text[to..]))
}

/// Text of the user's, with its control characters escaped, cut around where it differs from `other`.
#[must_use]
pub fn shortened(text: &str, other: &str) -> String {
    let [text, other] = [text, other].map(|text| {
        let mut escaped = String::new();
        show_text(text.as_bytes(), &mut escaped);
        escaped
    });
    around(&text, divergence(&text, &other))
}
