//! The invariants of types. Each value is asked as it is recorded after the body. One that answers no is then looked for
//! in both recordings, since it is a violation only if it is new or has changed.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::invariant::{Subject, leave};
use super::log::{Log, Watched};
use crate::diff::{Diff, Findings, Root, Segment, Trail, What};
use crate::host::Suspension;
use crate::mask::{Key, Mask, Scope};
use crate::model::Live;
use crate::report::secrets::secret_objects;
use crate::schema::{Kind, Schema};
use crate::tape::digest::Hasher;
use crate::tape::{Entries, Node, Reader, Value, address};

/// Stands for the place on the tape of a watched object, which may be recorded in several pieces.
const ROOTS: usize = usize::MAX - 64;

#[derive(Default)]
pub(super) struct Laws {
    pub is_watching: bool,
    /// The watched objects whose values are asked, since they were not midway.
    asked: u64,
    /// The objects that this call makes midway, and how many of them it has entered itself.
    pub subjects: Vec<Subject>,
    entered: usize,
    /// Whether each of some schemas can hold a type with an invariant. It is kept from check to check.
    known: BTreeMap<usize, bool>,
}

impl Laws {
    pub fn is_asked(&self, root: usize) -> bool {
        self.is_watching && crate::tape::is_set(self.asked, root)
    }

    pub fn clear(&mut self) {
        (0..self.entered).for_each(|_| leave());
        (self.is_watching, self.asked, self.entered) = (false, 0, 0);
        self.subjects.clear();
    }
}

impl Log {
    /// Makes a watched object midway, if it can hold a type with an invariant.
    pub(super) fn watch_laws(&mut self, root: usize, watched: &Watched<'_>) {
        let may_have_one =
            |schema: &&Schema| schema.has_law() || matches!(schema, Schema::Computed { declared: None, .. });
        let (laws, subject) = (&mut self.laws, Subject::at(watched.address, watched.size));
        if !*laws
            .known
            .entry(address(watched.schema))
            .or_insert_with(|| watched.schema.closure().iter().any(may_have_one))
            || root >= 64
        {
            return;
        }
        laws.is_watching = true;
        laws.asked |= ((self.site.is_public && subject.is_settled()) as u64) << root;
        // What only might hold one does not suspend the invariants of impl blocks.
        if watched.size == 0 || matches!(watched.schema, Schema::Cell { value: Schema::Computed { .. }, .. }) {
            return;
        }
        laws.subjects.push(subject);
        if !self.presence.is_future {
            core::mem::forget(subject.enter(true));
            laws.entered += 1;
        }
    }

    /// Has the values of a watched object asked from now on, and asks the object itself.
    pub(super) fn ask_root(&mut self, root: usize, value: &dyn Live) {
        let (tables, _suspension) = (&mut self.draft.recording.tables, Suspension::begin());
        tables.is_asking = self.laws.is_asked(root);
        if tables.is_asking {
            tables.broken.extend(value.broken_invariant().map(|broken| (ROOTS + root, "", broken)));
        }
    }

    /// Adds the first value that has broken its invariant and is new or has changed, and gives its number.
    pub(super) fn locate_broken(&self, findings: &mut Findings) -> Option<usize> {
        let broken = &self.draft.recording.tables.broken;
        if broken.is_empty() {
            return None;
        }
        let numbers: BTreeMap<_, _> =
            broken.iter().enumerate().map(|(number, &(at, name, _))| ((at, name), number)).collect();
        self.with_diff(Mask::default(), |diff, roots| {
            diff.secrets = secret_objects(&diff.reader, roots.iter().map(|root| root.new));
            self.entries.live().iter().zip(roots).find_map(|(entry, &Root { name, old, new, .. })| {
                let trail = if name.is_empty() {
                    Trail::default()
                } else {
                    findings.extend(Trail::default(), Segment::Root(name))
                };
                let own = numbers.get(&(ROOTS + entry.root, "")).filter(|_| !diff.allows(old, new, Scope::CLOSED));
                let (number, trail, is_secret) = own
                    .map(|&number| (number, trail, false))
                    .or_else(|| search(diff, findings, &numbers, (Some(old), new, trail)))?;
                findings.add(trail, if is_secret { What::Secret } else { What::Lent });
                Some(number)
            })
        })
    }
}

/// Goes through a new value beside the old one. It gives the number of a broken value, its trail, and whether it is secret.
fn search(
    diff: &mut Diff<'_>,
    findings: &mut Findings,
    numbers: &BTreeMap<(usize, &str), usize>,
    (old, new, trail): (Option<Value>, Value, Trail),
) -> Option<(usize, Trail, bool)> {
    let (reader, mut pending, mut met) = (diff.reader, Vec::from([(old, new, trail, false)]), BTreeSet::new());
    while let Some((old, new, trail, is_secret)) = pending.pop() {
        let (was, queued) = (old.map(|old| reader.open(old)), pending.len());
        let mut push = |old, new, segment: Option<Segment>, is_own_secret: bool| {
            let trail = segment.filter(|_| !is_secret).map_or(trail, |segment| findings.extend(trail, segment));
            pending.push((old, new, trail, is_secret || is_own_secret));
        };
        match reader.open(new) {
            Node::Record(parts) | Node::Variant(parts) => {
                let number = numbers.get(&(new.at, (parts.record.type_name)()));
                if let Some(&number) = number.filter(|_| old.is_none_or(|old| !diff.allows(old, new, Scope::CLOSED))) {
                    return Some((number, trail, is_secret));
                }
                let mut olds = match was {
                    Some(Node::Record(old) | Node::Variant(old)) if old.record.name == parts.record.name => {
                        Some(reader.parts(old))
                    }
                    _ => None,
                };
                for (part, value) in reader.parts(parts) {
                    push(
                        olds.as_mut().and_then(Iterator::next).map(|old| old.1),
                        value,
                        Some(Segment::Part(part)),
                        part.secret,
                    );
                }
            }
            Node::Items(entries) => {
                let olds =
                    if let Some(Node::Items(olds)) = was { by_key(&reader, olds).collect() } else { BTreeMap::new() };
                for (id, (key, value)) in by_key(&reader, entries) {
                    push(olds.get(&id).map(|old| old.1), value, Some(Segment::Key(key)), false);
                }
            }
            Node::Shared(pointer) if !met.insert(pointer.target.at) => {}
            // What another call may have written, or what could not be read on entry, is not laid to this one.
            Node::Cell(cell) if (diff.excuses)(&cell) || matches!(was, Some(Node::Cell(old)) if old.is_busy()) => {}
            node => {
                let mut inner = None;
                was.inspect(|&was| reader.inside(was, |_, old| inner = Some(old)));
                let is_shared_secret =
                    matches!(node, Node::Shared(pointer) if diff.secrets.contains(&pointer.target.at));
                reader.inside(node, |_, new| push(inner, new, None, is_shared_secret));
            }
        }
        pending[queued..].reverse();
    }
    None
}

/// The elements of a collection, each under a number that it shares with its counterpart. That of a set is its key.
fn by_key<'a>(reader: &'a Reader<'_>, entries: Entries) -> impl Iterator<Item = (Option<u64>, (Key, Value))> + 'a {
    reader.entries(entries).enumerate().map(move |(position, entry)| match entries.kind {
        Kind::Seq => (Some(position as u64), (Key::Position(position), entry.value)),
        _ => (
            Hasher::default().hash(reader, entry.key),
            (Key::Value(entry.key), if entries.is_set() { entry.key } else { entry.value }),
        ),
    })
}
