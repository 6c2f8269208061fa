//! Writes the report of a condition that is false.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::{self, Debug};

use super::cut::shortened;
use super::render::SECRET;
use super::secrets::{holds_secret, names_secret, reads_secret};
use super::violation::{Violation, ViolationKind, function_name};
use crate::schema::Schema;

/// One condition, as it was written.
pub struct Condition {
    pub kind: ViolationKind,
    /// Where it was checked, such as "on entry to".
    pub moment: &'static str,
    pub owner: fn() -> &'static str,
    pub function: &'static str,
    pub text: &'static str,
    /// The paths of the frame that use an argument of the condition as a key.
    pub keyed: &'static str,
}

/// Why a value is at hand.
#[derive(Clone, Copy)]
pub enum Role {
    /// It is one side of the comparison that failed.
    Side,
    Argument(&'static str),
    /// The condition reads it, so it is asked for its secrets.
    Source(&'static str),
}

/// A value, with its `Debug` and its schema if its type has them.
pub struct Shown<'a>(pub Role, pub Option<&'a dyn Debug>, pub Option<&'static Schema>);

#[track_caller]
pub(crate) fn violation(
    condition: &Condition,
    part: &str,
    message: Option<fmt::Arguments<'_>>,
    values: &[Shown<'_>],
) -> Violation {
    let function = function_name(condition.owner, condition.function);
    let kind = match condition.kind {
        ViolationKind::Precondition => "precondition",
        ViolationKind::Postcondition => "postcondition",
        _ => "invariant",
    };
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    let mut lines = Vec::from([
        format!("{kind} violated {} `{function}`{message}", condition.moment),
        format!("  {}", condition.text),
    ]);
    lines.extend((part != condition.text).then(|| format!("  failed at: {part}")));

    // What is compared with a secret says as much as the secret would.
    let is_secret = values.iter().any(|Shown(role, _, schema)| match (*role, *schema) {
        (Role::Argument(name) | Role::Source(name), Some(schema)) => {
            reads_secret(condition.text, name, schema) || names_secret(condition.keyed, schema)
        }
        _ => false,
    });
    let text = |Shown(_, value, schema): &Shown<'_>| {
        if is_secret || schema.is_some_and(holds_secret) {
            return value.map(|_| SECRET.into());
        }
        value.map(|value| format!("{value:?}"))
    };
    let argument = |value: &Shown<'_>| match value.0 {
        Role::Argument(name) => Some(format!("{name} = {}", shortened(&text(value)?, ""))),
        _ => None,
    };
    let sides: Vec<_> = values.iter().filter(|value| matches!(value.0, Role::Side)).map(text).collect();
    if let [left, right] = &sides[..] {
        for (label, side, other) in [("left: ", left, right), ("right:", right, left)] {
            lines.extend(
                side.as_ref()
                    .map(|side| format!("  {label} {}", shortened(side, other.as_deref().unwrap_or_default()))),
            );
        }
    }
    let arguments: Vec<_> = values.iter().filter_map(argument).collect();
    lines.extend((!arguments.is_empty()).then(|| format!("  with {}", arguments.join(", "))));
    Violation::new(condition.kind, function, lines.join("\n"))
}
