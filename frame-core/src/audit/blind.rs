//! What a check could not see.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::check::run::Run;
use crate::read::Node;
use crate::schema::{Access, Schema};

pub(super) fn unmarked(schema: &'static Schema) -> impl Iterator<Item = String> {
    let fields =
        schema.records().into_iter().flat_map(|record| record.unmarked.iter().map(|field| (record.name.text, field)));
    fields.map(|(record, field)| format!("blind\t`{record}.{field}` is left out only because it lacks `#[model]`"))
}

/// The busy cells and the unbounded values, each by the innermost part that holds it.
pub(super) fn unread(run: &Run) -> BTreeSet<String> {
    let (reader, mut facts, mut met) = (run.walk.reader(), BTreeSet::new(), BTreeSet::new());
    let roots = run
        .roots
        .iter()
        .zip(run.site.roots)
        .flat_map(|(root, name)| [Some(root.before), root.after].map(|at| Some((root.value(at?)?, ("", *name)))));
    let mut pending: Vec<_> = roots.flatten().collect();
    while let Some((value, part)) = pending.pop() {
        match reader.open(value) {
            Node::Cell(cell) if cell.access == Access::BUSY => {
                facts.insert((part, "was locked or mutably borrowed"));
            }
            Node::Cell(cell) => pending.push((cell.value, part)),
            Node::Leaf(leaf, _) if leaf.name.text == "_" => {
                facts.insert((part, "holds values of an unbounded type, of which only the presence is compared"));
            }
            Node::Shared(inner) if !met.insert(inner.at) => {}
            Node::Shared(inner) | Node::Indirect(inner) | Node::Option(Some(inner)) => pending.push((inner, part)),
            Node::Record(parts) | Node::Variant(parts) => {
                let name = |own| if parts.record.name.text.is_empty() { part } else { (parts.record.name.text, own) };
                pending.extend(
                    reader.parts(parts).filter(|(own, _)| !own.secret).map(|(own, value)| (value, name(own.name.text))),
                );
            }
            Node::Items(entries) if entries.width.is_none() => {
                pending.extend(reader.entries(entries).flat_map(|entry| [(entry.key, part), (entry.value, part)]));
            }
            _ => {}
        }
    }
    let place = |part| match part {
        ("", "") => "self".into(),
        ("", root) => String::from(root),
        (record, part) => format!("{record}.{part}"),
    };
    facts.into_iter().map(|(part, why)| format!("blind\t`{}` {why}", place(part))).collect()
}
