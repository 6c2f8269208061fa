//! Describes each change of a call without its values.
//!
//! A change is the paths of the frame that cover it, each as `index:steps`, and then its steps, with
//! tabs between. A step is `R` and a root's name; `N`, a part's name, `/` and how many it has beside
//! it; or `P` (a position) or `K` (a key), and the expressions that it equalled, with `|` between.
//! A key that is a tuple adds `;` and the same for each component.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::check::log::Log;
use crate::diff::{Diff, Findings, Root, Segment, What};
use crate::mask::{Key, Keys, Mask};
use crate::schema::{Kind, Order, Schema};
use crate::tape::{Node, Pointer, Reader, Value, rank_signed};

pub(super) fn all(log: &Log, candidates: &[(&'static str, Value)]) -> BTreeSet<String> {
    let (candidates, mut changes) = (spread(log.draft.recording.reader(), candidates), BTreeSet::new());
    if log.trouble.is_some() || log.draft.recording.tables.is_too_deep {
        return changes;
    }
    log.with_diff(Mask::default(), |diff, roots| {
        for (entry, root) in log.entries.live().iter().zip(roots) {
            let mut findings = Findings::keeping(usize::MAX);
            diff.report(&[Root { name: "", ..*root }], &mut findings);
            let mut describer = Describer {
                log,
                root: entry.root,
                old: root.old,
                diff,
                mask: log.draft.mask.clone(),
                candidates: &candidates,
            };
            changes.extend(
                findings.found.iter().map(|found| describer.describe(&findings.path(found.trail, false), found.what)),
            );
        }
    });
    changes
}

/// The candidates, and the components of those that are tuples.
fn spread(reader: Reader<'_>, candidates: &[(&'static str, Value)]) -> Vec<(String, Value)> {
    let components = |&(name, value): &(&'static str, Value)| {
        components(reader, value)
            .into_iter()
            .enumerate()
            .map(move |(index, component)| (format!("{name}.{index}"), component))
    };
    let simple = candidates.iter().filter(|(name, _)| !name.starts_with("in "));
    candidates.iter().map(|&(name, value)| (name.into(), value)).chain(simple.flat_map(components)).collect()
}

fn components(reader: Reader<'_>, value: Value) -> Vec<Value> {
    match reader.open(reader.peel(value)) {
        Node::Record(parts) if parts.record.name.is_empty() => reader.parts(parts).map(|(_, part)| part).collect(),
        _ => Vec::new(),
    }
}

fn is_unbounded(reader: Reader<'_>, value: Value) -> bool {
    let inside = |value: &Value| match reader.open(*value) {
        Node::Indirect(inner) | Node::Shared(Pointer { target: inner, .. }) => Some(inner),
        _ => None,
    };
    core::iter::successors(Some(value), inside).take(8).any(|value| matches!(value.schema, Schema::OneOf(_)))
}

struct Describer<'a, 't> {
    log: &'a Log,
    root: usize,
    old: Value,
    diff: &'a mut Diff<'t>,
    mask: Mask,
    candidates: &'a [(String, Value)],
}

impl Describer<'_, '_> {
    fn describe(&mut self, segments: &[Segment], what: What) -> String {
        let segments = &segments
            [..segments.iter().position(|segment| matches!(segment, Segment::Opaque)).unwrap_or(segments.len())];
        let mut steps = Vec::from([format!("R{}", self.log.site.written.roots[self.root])]);
        for (index, segment) in segments.iter().enumerate() {
            steps.push(match *segment {
                Segment::Part(part, count) => format!("N{}/{count}", part.name),
                Segment::Variant(name) | Segment::Root(name) => format!("N{name}/0"),
                Segment::Key(Key::Value(key)) => {
                    let keys = [key].into_iter().chain(components(self.log.draft.recording.reader(), key));
                    format!("K{}", keys.map(|key| self.equal_to(key).join("|")).collect::<Vec<_>>().join(";"))
                }
                Segment::Key(Key::Position(position)) => {
                    let end = (index + 1 == segments.len())
                        .then(|| self.end_of(&segments[..index], position, what))
                        .flatten();
                    format!("P{}", self.at_position(position).into_iter().chain(end).collect::<Vec<_>>().join("|"))
                }
                Segment::Opaque => continue,
            });
        }
        let covering = self
            .log
            .draft
            .mask
            .paths
            .live()
            .iter()
            .map(|path| path.number)
            .filter_map(|path| Some(format!("{path}:{}", self.covered_at(path, segments)?)));
        format!("{}\t{}", covering.collect::<Vec<_>>().join(","), steps.join("\t"))
    }

    fn equal_to(&mut self, key: Value) -> Vec<String> {
        // A parameter with no model, such as an `impl Into<String>`, compiles only as a key that has none.
        let reader = self.log.draft.recording.reader();
        let fits = |value: Value| !is_unbounded(reader, value) || is_unbounded(reader, key);
        let candidates: Vec<_> = self.candidates.iter().filter(|(_, value)| fits(*value)).collect();
        candidates.into_iter().filter(|(_, value)| self.diff.equal(*value, key)).map(|(name, _)| name.clone()).collect()
    }

    fn at_position(&self, position: usize) -> Vec<String> {
        let reader = self.log.draft.recording.reader();
        let is_at = |value: Value| match reader.open(reader.peel(value)) {
            Node::Leaf(leaf, _)
                if !matches!(reader.open(value), Node::Shared(inner) if matches!(inner.target.schema, Schema::OneOf(_) | Schema::Shared { .. } | Schema::Cell { .. }))
                    && leaf.name.starts_with(['u', 'i']) =>
            {
                let position = position as u128;
                reader.rank(value)
                    == Some(if leaf.order == Order::Signed { rank_signed(0) + position } else { position })
            }
            _ => false,
        };
        self.candidates.iter().filter(|(_, value)| is_at(*value)).map(|(name, _)| name.clone()).collect()
    }

    /// How to write the position of a push or a pop, on a parameter or a field that has `len`.
    fn end_of(&self, segments: &[Segment], position: usize, what: What) -> Option<String> {
        let (reader, root) = (
            self.log.draft.recording.reader(),
            Some(self.log.site.written.roots[self.root]).filter(|root| !root.is_empty()),
        );
        let (place, sequence) = match (segments, reader.open(self.old)) {
            ([], _) => (String::from(root.unwrap_or("self")), self.old),
            ([Segment::Part(part, _)], Node::Record(parts)) if part.field == part.name => (
                format!("{}.{}", root.unwrap_or("self"), part.name),
                reader.parts(parts).find(|(other, _)| other.name == part.name)?.1,
            ),
            _ => return None,
        };
        match (reader.open(sequence), what) {
            (Node::Items(old), _) if old.kind != Kind::Seq || old.rows.is_some() => None,
            (Node::Items(old), What::Values(None, _)) if position == old.len => Some(format!("{place}.len()")),
            (Node::Items(old), What::Values(_, None)) if position + 1 == old.len => {
                Some(format!("in {place}.len().checked_sub(1)"))
            }
            _ => None,
        }
    }

    /// After how many of its steps a change is inside the path of the frame that has this number.
    fn covered_at(&mut self, number: usize, segments: &[Segment]) -> Option<usize> {
        let mask = &mut self.mask;
        mask.paths.clone_from(&self.log.draft.mask.paths);
        mask.retain(|path| path.number == number);
        mask.release(0);
        let Some(mut scope) = mask.root(self.root) else { return Some(0) };
        for (index, segment) in segments.iter().enumerate() {
            let inner = match *segment {
                Segment::Part(part, _) => mask.part(scope, part.name, part.groups),
                Segment::Variant(name) | Segment::Root(name) => mask.part(scope, name, &[]),
                Segment::Key(key) => mask.level(scope, self.diff.reader()).and_then(|level| {
                    let chosen: Vec<_> = mask.choices(level).map(|choice| choice.0).collect();
                    mask.element(level, key, &chosen, self.diff)
                }),
                Segment::Opaque => Some(scope),
            };
            let Some(inner) = inner else { return Some(index + 1) };
            scope = inner;
        }
        // A path that goes on to a variant is what allowed the switch.
        (!scope.is_closed()).then_some(segments.len())
    }
}
