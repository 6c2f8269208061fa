//! What a check could not see.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::check::log::Log;
use crate::schema::Schema;
use crate::tape::{Node, Value};

pub(super) fn unmarked(schema: &'static Schema) -> impl Iterator<Item = String> {
    let records = schema.closure().into_iter().flat_map(Schema::records);
    let fields = records.flat_map(|record| record.unmarked.iter().map(|field| (record.name, field)));
    fields.map(|(record, field)| format!("blind\t`{record}.{field}` is left out only because it lacks `#[model]`"))
}

/// The busy cells and the unbounded values, each by the innermost part that holds it.
pub(super) fn unread(log: &Log) -> BTreeSet<String> {
    let (reader, mut facts, mut met) = (log.draft.recording.reader(), BTreeSet::new(), BTreeSet::new());
    let types = log.draft.recording.tables.uncompared.iter().map(|name| crate::report::condition::short(name));
    let advice = format!(
        "holds values of which only the presence is compared: add `compare = [{}]` to its `unbounded(..)`",
        types.collect::<Vec<_>>().join(", ")
    );
    let ends = |entry: &crate::check::log::Entry| {
        [Some(entry.old.at), entry.new]
            .map(|at| Some((Value { at: at?, ..entry.old }, ("", log.site.written.roots[entry.root]))))
    };
    let mut pending: Vec<_> = log.entries.live().iter().flat_map(ends).flatten().collect();
    while let Some((value, part)) = pending.pop() {
        match reader.open(value) {
            Node::Cell(cell) if cell.is_busy() => _ = facts.insert((part, "was locked or mutably borrowed")),
            Node::Leaf(leaf, _) if leaf.name == "_" => {
                facts.insert((part, &*advice));
            }
            Node::Shared(pointer) if !met.insert(pointer.target.at) => {}
            node => reader.inside(node, |own, value| match (node, own) {
                (_, Some(own)) if own.secret => {}
                (Node::Record(parts) | Node::Variant(parts), Some(own)) if !parts.record.name.is_empty() => {
                    pending.push((value, (parts.record.name, own.name)));
                }
                _ => pending.push((value, part)),
            }),
        }
    }
    let place = |part| match part {
        ("", "") => "self".into(),
        ("", root) => String::from(root),
        (record, part) => format!("{record}.{part}"),
    };
    facts.into_iter().map(|(part, why)| format!("blind\t`{}` {why}", place(part))).collect()
}
