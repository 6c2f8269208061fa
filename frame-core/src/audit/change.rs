//! Describes what one call changed, without its values. The facts are these:
//!
//! | Fact | Meaning |
//! |---|---|
//! | `changed`, place | The value there changed, or was removed. |
//! | `under`, place | Something changed there or further in. |
//! | `keys`, place, `new` or `old`, `positions` or `keys`, how many, ways | Elements of one collection appeared, or changed. Each key has its ways to be written, with `~` between them and `;` between keys. |
//! | `variety`, place | A key was unlike the earlier ones. |
//! | `bound`, place, `a..`, `..b` or `..=b` | The changed positions reached just to this bound. |
//! | `no bound`, place, the same | One of them lay beyond it. |
//! | `used`, number, place | That path of the frame allowed a change, and ended at this place. |

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::candidates::{Candidates, is_unbounded};
use super::{journal, root_name};
use crate::check::log::Log;
use crate::diff::{Diff, Findings, Root, Segment, What};
use crate::mask::{Key, Keys, Mask};
use crate::tape::digest::{Hasher, mix};
use crate::tape::{Node, Value};

/// Of so many keys of one collection, or fewer, each is described in full.
const FEW: usize = 4;

/// The keys that changed in each collection, by its place, the keys that lead to it, and whether they are new.
type Changed = BTreeMap<(String, Vec<usize>, bool), BTreeMap<usize, Key>>;

pub(super) fn facts(id: &'static str, log: &Log, arguments: &[(&str, Value)]) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    if log.trouble.is_some() || log.draft.recording.tables.is_too_deep {
        return facts;
    }
    log.with_diff(Mask::default(), |diff, roots| {
        let (mut changed, mut mask, mut objects) = (Changed::new(), log.draft.mask.clone(), Vec::new());
        let mut unused: BTreeSet<_> = mask.paths.live().iter().map(|path| (path.number, path.root)).collect();
        for (entry, root) in log.entries.live().iter().zip(roots) {
            let (mut findings, name) = (Findings::keeping(usize::MAX), root_name(log, entry.root));
            diff.report(&[Root { name: "", ..*root }], &mut findings);
            objects.push((name, root.old));
            for found in &findings.found {
                let mut segments = findings.path(found.trail, false);
                let opaque = segments.iter().position(|segment| matches!(segment, Segment::Opaque));
                segments.truncate(opaque.unwrap_or(segments.len()));
                let is_new = opaque.is_none() && matches!(found.what, What::Values(None, _));
                let places = note_change(name, &segments, is_new, &mut changed, &mut facts);
                unused.retain(|&(number, root)| {
                    let steps =
                        (root == entry.root).then(|| covered_at(log, diff, &mut mask, (number, root), &segments));
                    steps.flatten().map(|steps| facts.insert(format!("used\t{number}\t{}", places[steps]))).is_none()
                });
            }
        }
        if !changed.is_empty() {
            let mut describer = Describer { candidates: Candidates::new(diff.reader, arguments, &objects), diff };
            for ((place, _, is_new), keys) in &changed {
                describer.describe(id, (place, *is_new), &keys.values().copied().collect::<Vec<_>>(), &mut facts);
            }
        }
    });
    facts
}

/// Notes one change, and gives the place after each of its steps.
fn note_change(
    root: &str,
    segments: &[Segment],
    is_new: bool,
    changed: &mut Changed,
    facts: &mut BTreeSet<String>,
) -> Vec<String> {
    let (mut places, mut way, mut has_appeared) = (Vec::from([String::from(root)]), Vec::new(), false);
    for (index, segment) in segments.iter().enumerate() {
        let step = match *segment {
            Segment::Part(part) => part.name,
            Segment::Variant(name) | Segment::Root(name) => name,
            Segment::Key(key) => {
                let number = match key {
                    Key::Position(position) => position,
                    Key::Value(value) => value.at,
                };
                has_appeared = is_new && index + 1 == segments.len();
                changed.entry((places[index].clone(), way.clone(), has_appeared)).or_default().insert(number, key);
                way.push(number);
                "[]"
            }
            Segment::Opaque => "",
        };
        places.push(format!("{} {step}", places[index]));
    }
    let reached = &places[..places.len() - usize::from(has_appeared)];
    facts.extend(reached.iter().map(|place| format!("under\t{place}")));
    facts.extend((!has_appeared).then(|| format!("changed\t{}", places[segments.len()])));
    places
}

struct Describer<'a, 't> {
    diff: &'a mut Diff<'t>,
    candidates: Candidates,
}

impl Describer<'_, '_> {
    fn describe(
        &mut self,
        id: &'static str,
        (place, is_new): (&str, bool),
        keys: &[Key],
        facts: &mut BTreeSet<String>,
    ) {
        let position = |key: &Key| if let Key::Position(position) = *key { Some(position as u128) } else { None };
        let hash = |key: &Key| match *key {
            Key::Position(position) => position as u64,
            Key::Value(value) => Hasher::default().hash(&self.diff.reader, value).unwrap_or(0),
        };
        let ends = mix(mix(1, hash(&keys[0])), hash(&keys[keys.len() - 1]));
        facts.extend(journal::is_novel(id, place, ends).then(|| format!("variety\t{place}")));
        let mut ways = BTreeSet::new();
        for &key in keys {
            let mut own = self.ways(key);
            own.retain(|way| keys.len() <= FEW || (way.starts_with("in ") && !way.contains("checked_sub")));
            own.dedup();
            if ways.insert(own.join("~")) && own.is_empty() && keys.len() > FEW {
                break;
            }
        }
        let (age, kind) = (if is_new { "new" } else { "old" }, position(&keys[0]).map_or("keys", |_| "positions"));
        let ways = ways.into_iter().collect::<Vec<_>>().join(";");
        facts.insert(format!("keys\t{place}\t{age}\t{kind}\t{}\t{ways}", keys.len().min(FEW + 1)));
        if let (Some(first), Some(last)) = (position(&keys[0]), keys.last().and_then(position)) {
            self.bounds(place, first, last, facts);
        }
    }

    fn bounds(&self, place: &str, first: u128, last: u128, facts: &mut BTreeSet<String>) {
        let (numbers, own_len) = (&self.candidates.numbers, format!("{}.len()", place.replace(' ', ".")));
        // A bound at the very start or the very end says nothing.
        let is_inside = numbers.iter().all(|(name, len)| *name != own_len || last + 1 < *len);
        for (name, number) in numbers.iter().filter(|(name, _)| !name.starts_with("in ") && !name.starts_with("result"))
        {
            let sides = [
                (first < *number, first == *number && first > 0, ["", ".."]),
                (last >= *number, last + 1 == *number && is_inside, ["..", ""]),
                (last > *number, last == *number && is_inside, ["..=", ""]),
            ];
            for (is_crossed, _, [before, after]) in sides.into_iter().filter(|side| side.0 || side.1) {
                facts.insert(format!("{}bound\t{place}\t{before}{name}{after}", if is_crossed { "no " } else { "" }));
            }
        }
    }

    /// The ways to write a key. A tuple may be written by its components, and some of those as `*`.
    fn ways(&mut self, key: Key) -> Vec<String> {
        let key = match key {
            Key::Position(position) => return self.candidates.at(position),
            Key::Value(key) => key,
        };
        let (reader, mut ways) = (self.diff.reader, self.equal_to(key));
        if let Node::Record(parts) = reader.open(reader.peel(key))
            && parts.record.name.is_empty()
            && parts.record.parts.len() > 1
        {
            let mut tuples = Vec::from([Vec::new()]);
            for (_, component) in reader.parts(parts) {
                let own = self.equal_to(component).into_iter().filter(|way| !way.starts_with("in "));
                let own: Vec<_> = own.take(3).chain(["*".into()]).collect();
                let longer = |tuple: &Vec<String>| {
                    own.iter().map(|way| [&tuple[..], core::slice::from_ref(way)].concat()).collect::<Vec<_>>()
                };
                tuples = tuples.iter().flat_map(longer).take(64).collect();
            }
            tuples.retain(|tuple| tuple.iter().any(|way| way != "*"));
            ways.extend(tuples.iter().map(|tuple| format!("({})", tuple.join(", "))));
        }
        ways
    }

    fn equal_to(&mut self, key: Value) -> Vec<String> {
        // A parameter with no model compiles only as a key that has none.
        let reader = self.diff.reader;
        let fits = |value: Value| !is_unbounded(reader, value) || is_unbounded(reader, key);
        let equal = self.candidates.values.iter().filter(|(_, value)| fits(*value) && self.diff.equal(*value, key));
        equal.map(|(name, _)| name.clone()).collect()
    }
}

/// After how many of its steps a change is inside one path of the frame.
fn covered_at(
    log: &Log,
    diff: &mut Diff<'_>,
    mask: &mut Mask,
    (number, root): (usize, usize),
    segments: &[Segment],
) -> Option<usize> {
    mask.paths.clone_from(&log.draft.mask.paths);
    mask.retain(|path| path.number == number);
    mask.release(0);
    let Some(mut scope) = mask.root(root) else { return Some(0) };
    for (index, segment) in segments.iter().enumerate() {
        let inner = match *segment {
            Segment::Part(part) => mask.part(scope, part.name, part.groups),
            Segment::Variant(name) | Segment::Root(name) => mask.part(scope, name, &[]),
            Segment::Key(key) => mask.level(scope, diff.reader()).and_then(|level| {
                let chosen: Vec<_> = mask.choices(level).map(|choice| choice.0).collect();
                mask.element(level, key, &chosen, diff)
            }),
            Segment::Opaque => Some(scope),
        };
        let Some(inner) = inner else { return Some(index + 1) };
        scope = inner;
    }
    // A path that goes on to a variant is what allowed the switch.
    (!scope.is_closed()).then_some(segments.len())
}
