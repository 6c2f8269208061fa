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

use crate::check::run::Run;
use crate::diff::{Diff, Findings, Segment, What};
use crate::mask::{Key, Keys, Mask, Scope};
use crate::read::{Node, Reader, Value, rank_signed};
use crate::schema::{Kind, Order, Schema};

pub(super) fn all(run: &Run, candidates: &[(&'static str, Value)]) -> BTreeSet<String> {
    let (reader, mut changes) = (run.walk.reader(), BTreeSet::new());
    for (index, root) in run.roots.iter().enumerate().filter(|_| run.trouble.is_none()) {
        let Some((old, new)) = root.value(root.before).zip(root.after.and_then(|after| root.value(after))) else {
            continue;
        };
        let (excused, mut findings) = (run.walk.watch.contended(), Findings::keeping(usize::MAX));
        let mut describer = Describer {
            run,
            root: index,
            old,
            diff: Diff::new(reader, Mask::default(), &excused, run.walk.has_holes),
            mask: run.walk.mask.clone(),
            candidates: spread(reader, candidates),
        };
        describer.diff.report("", old, new, Scope::CLOSED, &mut findings);
        changes.extend(
            findings.found.iter().map(|found| describer.describe(&findings.path(found.trail, false), found.what)),
        );
    }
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
        Node::Record(parts) if parts.record.name.text.is_empty() => reader.parts(parts).map(|(_, part)| part).collect(),
        _ => Vec::new(),
    }
}

fn is_unbounded(reader: Reader<'_>, value: Value) -> bool {
    let inside = |value: &Value| match reader.open(*value) {
        Node::Indirect(inner) | Node::Shared(inner) => Some(inner),
        _ => None,
    };
    core::iter::successors(Some(value), inside).take(8).any(|value| matches!(value.schema, Schema::OneOf(_)))
}

struct Describer<'a> {
    run: &'a Run,
    root: usize,
    old: Value,
    diff: Diff<'a>,
    mask: Mask,
    candidates: Vec<(String, Value)>,
}

impl Describer<'_> {
    fn describe(&mut self, segments: &[Segment], what: What) -> String {
        let segments = &segments
            [..segments.iter().position(|segment| matches!(segment, Segment::Opaque)).unwrap_or(segments.len())];
        let mut steps = Vec::from([format!("R{}", self.run.site.roots[self.root])]);
        for (index, segment) in segments.iter().enumerate() {
            steps.push(match *segment {
                Segment::Part(part, count) => format!("N{}/{count}", part.name.text),
                Segment::Name(name) | Segment::Root(name) => format!("N{name}/0"),
                Segment::Key(Key::Value(key)) => {
                    let keys = [key].into_iter().chain(components(self.diff.reader(), key));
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
        let covering = (0..self.run.site.paths.len())
            .filter_map(|path| Some(format!("{path}:{}", self.covered_at(path, segments)?)));
        format!("{}\t{}", covering.collect::<Vec<_>>().join(","), steps.join("\t"))
    }

    fn equal_to(&mut self, key: Value) -> Vec<String> {
        // A parameter with no model, such as an `impl Into<String>`, compiles only as a key that has none.
        let reader = self.diff.reader();
        let fits = |value: Value| !is_unbounded(reader, value) || is_unbounded(reader, key);
        let candidates: Vec<_> = self.candidates.iter().filter(|(_, value)| fits(*value)).collect();
        candidates.into_iter().filter(|(_, value)| self.diff.equal(*value, key)).map(|(name, _)| name.clone()).collect()
    }

    fn at_position(&self, position: usize) -> Vec<String> {
        let reader = self.diff.reader();
        let is_at = |value: Value| match reader.open(reader.peel(value)) {
            Node::Leaf(leaf, _)
                if !matches!(reader.open(value), Node::Shared(inner) if matches!(inner.schema, Schema::OneOf(_) | Schema::Shared(_) | Schema::Cell(_)))
                    && leaf.name.text.starts_with(['u', 'i']) =>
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
        let (reader, root) = (self.diff.reader(), Some(self.run.site.roots[self.root]).filter(|root| !root.is_empty()));
        let (place, sequence) = match (segments, reader.open(self.old)) {
            ([], _) => (String::from(root.unwrap_or("self")), self.old),
            ([Segment::Part(part, _)], Node::Record(parts)) if part.field.id == part.name.id => (
                format!("{}.{}", root.unwrap_or("self"), part.name.text),
                reader.parts(parts).find(|(other, _)| other.name.id == part.name.id)?.1,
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

    /// After how many of its steps a change is inside one path of the frame.
    fn covered_at(&mut self, path: usize, segments: &[Segment]) -> Option<usize> {
        let mask = &mut self.mask;
        mask.release(0);
        if !mask.start_one(self.run.site, path, self.root, self.run.holding, 0) {
            return Some(0);
        }
        let mut scope = mask.since(0);
        for (index, segment) in segments.iter().enumerate() {
            let inner = match *segment {
                Segment::Part(part, _) => mask.part(scope, part.name.id, part.groups),
                Segment::Name(name) | Segment::Root(name) => mask.part(scope, crate::schema::name(name).id, &[]),
                Segment::Key(key) => mask.level(scope, &self.diff).and_then(|level| {
                    let chosen: Vec<_> = mask.choices(level).map(|choice| choice.0).collect();
                    mask.element(level, key, &chosen, &mut self.diff)
                }),
                Segment::Opaque => Some(scope),
            };
            let Some(inner) = inner else { return Some(index + 1) };
            scope = inner;
        }
        // A path that goes on to a variant is what allowed the switch.
        (scope.0 != 0).then_some(segments.len())
    }
}
