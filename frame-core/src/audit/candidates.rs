//! The expressions that a key may turn out to equal: arguments, the result, and the fields and lengths inside those and
//! inside the watched objects.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::schema::{Kind, Order, Schema};
use crate::tape::{Node, Pointer, Reader, Value, rank_signed};

/// The most places that are looked at in one call, and the most elements of an argument.
const PLACES: usize = 300;
const ELEMENTS: usize = 100;

#[derive(Default)]
pub(super) struct Candidates {
    /// One that starts with `in` stands for several keys, and is listed once for each.
    pub values: Vec<(String, Value)>,
    /// Those that could be positions.
    pub numbers: Vec<(String, u128)>,
}

/// What lies behind boxes and pointers. An expression needs no call to get there, as it would for a cell.
fn through_pointers(reader: Reader<'_>, value: Value) -> Value {
    let inside = |value: &Value| match (value.schema, reader.open(*value)) {
        (Schema::Computed { .. } | Schema::OneOf(_), _) => None,
        (_, Node::Indirect(inner) | Node::Shared(Pointer { target: inner, .. })) => Some(inner),
        _ => None,
    };
    core::iter::successors(Some(value), inside).take(8).last().unwrap_or(value)
}

/// Whether it stands for a value that has no model, such as an `impl Into<String>`.
pub(super) fn is_unbounded(reader: Reader<'_>, value: Value) -> bool {
    matches!(through_pointers(reader, value).schema, Schema::OneOf(_))
}

/// The fields of a struct or a tuple that are parts under their own names, and not secret.
fn fields(reader: Reader<'_>, value: Value) -> Vec<(&'static str, Value)> {
    let Node::Record(parts) = reader.open(value) else { return Vec::new() };
    let parts = reader.parts(parts).filter(|(part, _)| part.field == part.name && !part.secret);
    parts.map(|(part, value)| (part.name, through_pointers(reader, value))).collect()
}

impl Candidates {
    /// `objects` are the watched ones, as they were on entry.
    pub fn new(reader: Reader<'_>, arguments: &[(&str, Value)], objects: &[(&str, Value)]) -> Self {
        let mut all = Self::default();
        let start = |&(name, value): &(&str, Value)| (String::from(name), through_pointers(reader, value));
        let mut pending: VecDeque<_> = arguments.iter().chain(objects).map(start).collect();
        for _ in 0..PLACES {
            let Some((name, value)) = pending.pop_front() else { break };
            if name == "in result" {
                all.add_elements(reader, "result", &[value]);
                continue;
            }
            let is_argument = arguments.iter().any(|argument| name.split('.').next() == Some(argument.0));
            match reader.open(value) {
                Node::Cell(_) => continue,
                Node::Items(entries) => {
                    all.numbers.extend(entries.rows.is_none().then(|| (format!("{name}.len()"), entries.len as u128)));
                    if is_argument && entries.len <= ELEMENTS && (entries.kind == Kind::Seq || entries.is_set()) {
                        let element =
                            |entry: crate::tape::Entry| if entries.is_set() { entry.key } else { entry.value };
                        all.add_elements(reader, &name, &reader.entries(entries).map(element).collect::<Vec<_>>());
                    }
                }
                Node::Option(Some(inner)) if name != "result" => all.add_elements(reader, &name, &[inner]),
                _ => pending.extend(fields(reader, value).into_iter().map(|it| (format!("{name}.{}", it.0), it.1))),
            }
            all.add(reader, name, value);
        }
        all
    }

    fn add_elements(&mut self, reader: Reader<'_>, name: &str, elements: &[Value]) {
        for element in elements.iter().map(|&element| through_pointers(reader, element)) {
            self.add(reader, format!("in {name}{}", if name.contains('.') { ".iter()" } else { "" }), element);
            for (field, value) in fields(reader, element) {
                self.add(reader, format!("in {name}.iter().map(|it| &it.{field})"), value);
            }
        }
    }

    fn add(&mut self, reader: Reader<'_>, name: String, value: Value) {
        if let (Node::Leaf(leaf, _), Some(rank)) = (reader.open(value), reader.rank(value))
            && leaf.name.starts_with(['u', 'i'])
        {
            let zero = if leaf.order == Order::Signed { rank_signed(0) } else { 0 };
            self.numbers.extend(rank.checked_sub(zero).map(|number| (name.clone(), number)));
        }
        self.values.push((name, value));
    }

    /// The ways to write a position.
    pub fn at(&self, position: usize) -> Vec<String> {
        let position = position as u128;
        let spell = |(name, number): &(String, u128)| match name.starts_with("in ") {
            _ if *number == position => Some(name.clone()),
            false if position.checked_sub(1) == Some(*number) => Some(format!("{name} + 1")),
            false if *number == position + 1 => Some(format!("in {name}.checked_sub(1)")),
            _ => None,
        };
        self.numbers.iter().filter_map(spell).collect()
    }
}
