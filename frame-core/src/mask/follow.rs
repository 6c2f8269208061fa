//! Finds the cells and shared objects of one recorded value that a frame leads to.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::vec::Vec;

use super::{Key, Keys, Mask, Scope};
use crate::schema::Kind;
use crate::tape::{Node, Reader, Value};

/// A value that some path of the frame leads to or into.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub value: Value,
    /// It is `None` if all of the value may change.
    pub scope: Option<Scope>,
    /// Whether a path spells out every step to the value, and does not just end somewhere above it.
    pub is_named: bool,
    /// How many `Rc`s and `Arc`s lie on the way to it.
    pub depth: usize,
}

/// Takes every key that cannot be decided to be picked.
struct Lenient<'a, 't>(&'a Reader<'t>);

impl Keys for Lenient<'_, '_> {
    fn reader(&self) -> &Reader<'_> {
        self.0
    }

    fn equal(&mut self, a: Value, b: Value) -> bool {
        let mut hasher = crate::tape::digest::Hasher::default();
        hasher.hash(self.0, a).zip(hasher.hash(self.0, b)).is_none_or(|(a, b)| a == b)
    }

    fn counts_unseen(&self) -> bool {
        true
    }
}

/// Calls `visit` on each cell and shared pointer that the scope leads to or into. A `?` leads to every key.
pub(crate) fn follow(
    reader: &Reader<'_>,
    mask: &mut Mask,
    (value, scope): (Value, Option<Scope>),
    visit: &mut dyn FnMut(&Mask, &Stop, Node<'_>),
) {
    let (mut next, mut pending) = (Some(Stop { value, scope, is_named: true, depth: 0 }), VecDeque::new());
    let mut met = BTreeSet::new();
    while let Some(mut stop) = next.take().or_else(|| pending.pop_front()) {
        if stop.scope.is_some_and(Scope::is_closed) {
            continue;
        }
        let node = reader.open(stop.value);
        if let Node::Shared(_) | Node::Cell(_) = node {
            visit(mask, &stop, node);
        }
        if let Node::Shared(pointer) = node {
            stop.depth += pointer.is_counted as usize;
            let cursors = || stop.scope.map(|scope| mask.cursors(scope));
            if pointer.object.is_some() && !met.insert((pointer.target.at, stop.is_named, cursors())) {
                continue;
            }
        }
        let mut push = |value, scope: Option<Scope>, is_named| {
            if !scope.is_some_and(Scope::is_closed) {
                pending.extend(next.replace(Stop { value, scope, is_named, ..stop }));
            }
        };
        match (node, stop.scope) {
            (Node::Record(parts) | Node::Variant(parts), Some(scope)) => {
                let scope =
                    if let Node::Variant(_) = node { mask.part(scope, parts.record.name, &[]) } else { Some(scope) };
                for (part, value) in reader.parts(parts) {
                    push(value, scope.and_then(|scope| mask.part(scope, part.name, part.groups)), scope.is_some());
                }
            }
            (Node::Items(entries), _) if entries.key.is_self_contained(4) && entries.value.is_self_contained(4) => {}
            (Node::Items(entries), Some(scope)) => {
                let level = mask.level(scope, reader);
                let choices: Vec<_> =
                    level.iter().flat_map(|&level| mask.choices(level)).map(|choice| choice.0).collect();
                for (position, entry) in reader.entries(entries).enumerate() {
                    let key = if entries.kind == Kind::Seq { Key::Position(position) } else { Key::Value(entry.key) };
                    let scope = level.and_then(|level| mask.element(level, key, &choices, &mut Lenient(reader)));
                    push(entry.value, scope.map(|scope| mask.of_existing(scope)), true);
                    if scope.is_none() {
                        push(entry.key, None, true);
                    }
                }
            }
            (Node::Record(_) | Node::Variant(_) | Node::Items(_), None) => {
                reader.inside(node, |_, value| push(value, None, false));
            }
            _ => reader.inside(node, |_, value| push(value, stop.scope, stop.is_named)),
        }
    }
}
