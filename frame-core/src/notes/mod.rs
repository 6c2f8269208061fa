//! The notes of a check: the old value of each place that the body has been about to write to.
//!
//! The notes form a tree, whose root is the receiver. A note holds the old bytes of its place, or says that the place
//! was absent, or is *open*: then nothing in the place has changed but what its children hold. The first value counts.
//! A `spot` adds notes while the body runs, and `compare` looks each place up again afterwards. `restore` rebuilds the
//! old value of a whole place from its present value and the notes inside it.

mod compare;
pub(crate) mod keyed;
mod merge;
#[expect(unsafe_code, reason = "its first comment says why")]
pub(crate) mod promises;
mod restore;
pub(crate) mod spot;

use alloc::vec::Vec;
use core::any::TypeId;

use self::promises::Key;
use crate::buffers::{Stack, Table};
use crate::model::{Live, Recording};
use crate::schema::{Schema, UNIT};
use crate::tape::digest::{digest_at, mix};
use crate::tape::{Form, Value, is_repeat, is_set};

/// The number of the receiver's note. No note has it for a child, so it also ends a list of children.
pub(crate) const ROOT: usize = 0;

/// With more children than this, a note's are found through the table.
const FEW: usize = 8;

/// From this many bytes on, a block is compared where it lies, and not recorded again.
const LARGE: usize = 4096;

/// The start and the end of some bytes on the tape.
type Bytes = (usize, usize);

#[derive(Clone, Copy)]
enum Old {
    Open,
    Absent,
    Whole(Bytes),
}

#[derive(Clone, Copy)]
struct Note {
    parent: usize,
    /// The index of its part, its position, or the digest of its key.
    step: usize,
    schema: &'static Schema,
    old: Old,
    /// For an entry of a map or a set, the model of its key, and the number of the clone that finds it again.
    key: Bytes,
    clone: usize,
    /// For an open sequence, its old length, once that has been needed.
    len: Option<usize>,
    /// Its last child, and the sibling before it.
    last: usize,
    earlier: usize,
    children: usize,
}

impl Note {
    const BLANK: Self = Self {
        parent: ROOT,
        step: 0,
        schema: UNIT,
        old: Old::Open,
        key: (0, 0),
        clone: usize::MAX,
        len: None,
        last: ROOT,
        earlier: ROOT,
        children: 0,
    };
}

/// A caller's request that the next method on an object take notes for it, of these parts.
#[derive(Clone, Copy)]
pub(crate) struct Loan {
    pub address: usize,
    pub id: TypeId,
    pub parts: u64,
}

impl Loan {
    /// It asks for nothing. An `Option` would be a word larger, and unoptimised would then be moved by a call.
    pub const NONE: Self = Self { address: 0, id: TypeId::of::<()>(), parts: 0 };
}

/// A loan that is still out: the number of its call, the note of its place, and the loan that it hides.
#[derive(Clone, Copy)]
pub(crate) struct Lent(pub usize, pub usize, pub Loan);

#[derive(Default)]
pub(crate) struct Notes {
    all: Stack<Note>,
    /// The notes that have many siblings, by their parents and steps.
    table: Table<1>,
    listed: usize,
    clones: Vec<Option<Key>>,
    /// The parts of the receiver that are noted. The others are recorded on entry, or need no check.
    pub parts: u64,
    /// The loans that are out.
    pub lent: Stack<Lent>,
}

/// The record inside any boxes.
#[inline(always)]
fn unboxed(mut schema: &'static Schema) -> &'static Schema {
    while let Schema::Boxed(inner) = schema {
        schema = inner;
    }
    schema
}

/// Records a value that holds no cell and no shared object.
#[inline(always)]
fn record(recording: &mut Recording, value: &dyn Live) -> Bytes {
    (recording.record_flat(value, 0), recording.tape.position())
}

impl Notes {
    /// Starts on a receiver, of which these parts are to be noted.
    #[inline]
    pub fn begin(&mut self, schema: &'static Schema, parts: u64) {
        self.parts = parts;
        self.all.push_copy(&Note::BLANK).schema = schema;
    }

    /// Empties the notes, and returns about how many bytes their buffers hold.
    pub fn clear(&mut self) -> usize {
        if self.listed > 0 {
            (self.table, self.listed) = (Table::default(), 0);
        }
        if !self.clones.is_empty() {
            self.clones.clear();
        }
        self.all.len = 0;
        self.parts = 0;
        self.all.items.len() * const { size_of::<Note>() + size_of::<Key>() }
    }

    #[inline(always)]
    fn is_open(&self, note: usize) -> bool {
        matches!(self.all.items[note].old, Old::Open)
    }

    fn slot(&self, parent: usize, step: usize) -> usize {
        self.table.find(mix(mix(0, parent as u64), step as u64), |&[known]| {
            let known = &self.all.items[known as usize];
            known.parent == parent && known.step == step
        })
    }

    /// The child of a note at a step, or `ROOT` if it has none.
    #[inline]
    fn child(&self, parent: usize, step: usize) -> usize {
        let Note { mut last, children, .. } = self.all.items[parent];
        if children > FEW {
            return self.table.slots[self.slot(parent, step)][0] as usize;
        }
        while last != ROOT && self.all.items[last].step != step {
            last = self.all.items[last].earlier;
        }
        last
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let some = |note| Some(note).filter(|&note| note != ROOT);
        core::iter::successors(some(self.all.items[parent].last), move |&note| some(self.all.items[note].earlier))
    }

    /// Adds an open child.
    fn add(&mut self, parent: usize, step: usize, schema: &'static Schema) -> usize {
        let number = self.all.len;
        let own = &mut self.all.items[parent];
        let earlier = own.last;
        let children = own.children + 1;
        own.last = number;
        own.children = children;
        // Unoptimised, a note that was put together first would be slow to move.
        let note = self.all.push_copy(&Note::BLANK);
        note.parent = parent;
        note.step = step;
        note.schema = schema;
        note.earlier = earlier;
        if children > FEW {
            self.list(parent, if children == FEW + 1 { children } else { 1 });
        }
        number
    }

    /// The step of the entry whose key has these bytes, and its note or else `ROOT`. Of two keys with one digest, the
    /// later takes the next step.
    #[inline]
    fn search(&self, tape: &[u8], parent: usize, (start, end): Bytes) -> (usize, usize) {
        let mut step = (digest_at(tape, start, end) >> 16) as usize;
        loop {
            let child = self.child(parent, step);
            if child == ROOT || is_repeat(tape, self.all.items[child].key, (start, end)) {
                return (step, child);
            }
            step = step.wrapping_add(1);
        }
    }

    /// Adds an open child for an entry of a map or a set.
    fn add_entry(&mut self, parent: usize, (step, key): (usize, Bytes), clone: Option<Key>) -> usize {
        let child = self.add(parent, step, self.element(parent));
        self.all.items[child].key = key;
        self.all.items[child].clone = self.clones.len();
        self.clones.push(clone);
        child
    }

    /// Enters so many of the latest children of a note in the table.
    fn list(&mut self, parent: usize, count: usize) {
        self.listed += count;
        let mut unlisted: Vec<_> = self.children(parent).take(count).collect();
        if self.table.is_full(self.listed) {
            unlisted.extend(self.table.slots.iter().map(|slot| slot[0] as usize).filter(|&note| note != ROOT));
            self.table = Table::new(4 * self.listed);
        }
        for note in unlisted {
            let slot = self.slot(self.all.items[note].parent, self.all.items[note].step);
            self.table.slots[slot] = [u32::try_from(note).expect("a call makes fewer than 2^32 notes")];
        }
    }

    /// The note of a part of a record, unless that part needs none.
    #[inline]
    pub fn part(&mut self, parent: usize, index: usize) -> Option<usize> {
        if parent == ROOT && !is_set(self.parts, index) {
            return None;
        }
        let mut note = self.child(parent, index);
        if note == ROOT {
            let Schema::Record(record) = unboxed(self.all.items[parent].schema) else { return None };
            note = self.add(parent, index, (record.parts[index].schema)());
        }
        if self.is_open(note) { Some(note) } else { None }
    }

    /// Keeps the old value of a whole place, whose present value is given.
    pub fn whole(&mut self, recording: &mut Recording, note: usize, value: &dyn Live) {
        if note != ROOT {
            let present = record(recording, value);
            return self.close(recording, note, present);
        }
        let mut index = 0;
        while index < 64 && self.parts >> index != 0 {
            if let (Some(part), Some(value)) = (self.part(ROOT, index), value.child(index)) {
                self.whole(recording, part, value);
            }
            index += 1;
        }
    }

    /// Whether nothing has been noted or lent yet.
    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        self.all.len == 1 && self.lent.len == 0
    }

    /// Records the noted parts of the receiver at once, and gives up on notes. Large parts get notes after all, and then
    /// nothing is returned: a large block is quicker to compare where it lies than to record again.
    pub fn snapshot(&mut self, recording: &mut Recording, receiver: &dyn Live) -> Option<Value> {
        let schema = self.all.items[ROOT].schema;
        let old = Value { schema, at: recording.record_flat(receiver, !self.parts), form: Form::Without(!self.parts) };
        if recording.tape.position() - old.at < LARGE || recording.tables.is_too_deep {
            (self.all.len, self.parts) = (0, 0);
            return Some(old);
        }
        let mut at = old.at;
        for index in 0..64 {
            if let Some(part) = self.part(ROOT, index) {
                let start = at;
                at = recording.reader().skip(self.all.items[part].schema, at);
                self.all.items[part].old = Old::Whole((start, at));
            }
        }
        None
    }

    /// Gives an open note its old value, from its recorded present one.
    #[inline]
    fn close(&mut self, recording: &mut Recording, note: usize, present: Bytes) {
        let is_untouched = matches!(self.all.items[note], Note { children: 0, len: None, .. });
        let old = if is_untouched || recording.tables.is_too_deep {
            present
        } else {
            self.restore(recording, note, present.0)
        };
        self.all.items[note].old = Old::Whole(old);
    }

    /// The schema of the values in a collection.
    #[inline]
    fn element(&self, note: usize) -> &'static Schema {
        match unboxed(self.all.items[note].schema) {
            Schema::Items { value: element, .. } | Schema::Block { item: element, .. } => element,
            _ => UNIT,
        }
    }

    /// Whether so many elements of a collection have notes that one walk of it is the cheaper way to go on.
    #[inline]
    fn is_crowded(&self, note: usize, len: usize) -> bool {
        let Note { schema, children, .. } = self.all.items[note];
        match unboxed(schema) {
            Schema::Block { width, .. } => children >= len * *width / 2048,
            _ if children < 4 + len / 32 => false,
            // An element that holds a collection may be far larger than the rest.
            _ => children >= 32 + len / 16 || (children == 4 + len / 32 && !self.element(note).has_collection()),
        }
    }
}
