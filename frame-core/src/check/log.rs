//! The log of one check: the old value of each place that the body may write to.
//!
//! An entry is recorded before the body can write to its place, is recorded again at the end, and the
//! two are compared under the mask. A snapshot is the entry whose place is a whole watched object.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::laws::Laws;
use super::reserve::Reserved;
use super::sharing::{Claim, Presence};
use super::site::Site;
use super::skipped::CellTypes;
use crate::buffers::Stack;
use crate::host::attempt;
use crate::mask::{Exit, Step, follow};
use crate::model::{Live, Place};
use crate::notes::Notes;
use crate::path::Draft;
use crate::report::violation::function_name;
use crate::schema::{CELL_FREE, FIXED, LAWLESS, Schema, includes, is_unseen};
use crate::tape::{Form, Node, Value, is_same_name};

/// How a call holds a watched object.
#[derive(Clone, Copy)]
pub enum Held {
    /// It holds it through `&mut`, or by value.
    Alone,
    /// Others may reach it too.
    Shared,
    /// It holds it through `&`, in a body with no `unsafe`.
    Frozen,
}

/// A watched object, and what its type says of it.
pub(super) struct Watched<'a> {
    pub value: &'a dyn Live,
    pub schema: &'static Schema,
    pub facts: u8,
    pub address: usize,
    pub size: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub root: usize,
    pub old: Value,
    /// Where its value after the body is, once that has been recorded.
    pub new: Option<usize>,
    /// Whether all of it may change, so that it was recorded only for the cells in it.
    pub(super) is_free: bool,
    pub(super) is_shared: bool,
    /// The address of the watched object.
    pub address: usize,
}

pub(crate) struct Log {
    pub draft: Draft,
    pub site: &'static Site,
    /// Whether the frame is checked. If not, the log only serves other calls.
    pub(super) is_on: bool,
    pub entries: Stack<Entry>,
    pub notes: Notes,
    pub(super) laws: Laws,
    /// The receiver's parts that the frame has been found to allow whole.
    pub(super) allowed: u64,
    /// The note that the next spot starts at.
    pub(super) next: Option<usize>,
    pub(super) reserved: Option<Reserved>,
    /// Whether a caller is waiting for the notes.
    pub(super) is_borrowed: bool,
    /// The types of cell that some schemas hold, by their addresses. They are kept from check to check.
    pub(super) cell_types: BTreeMap<usize, CellTypes>,
    /// The schemas of the watched objects that have no entry. A report must still know their secrets.
    pub unlogged: Stack<&'static Schema>,
    /// It has a bit for each of the frame's `if` conditions, which is set if that condition holds.
    pub holding: u64,
    /// If the function has a frame for a panic or a cancellation, this has a bit for each way out that is checked.
    pub(super) due_exits: u8,
    pub(super) presence: Presence,
    /// Why the check could not be made.
    pub trouble: Option<String>,
    /// Whether it is a fault to drop the check before its end.
    pub(super) must_finish: bool,
    /// The next log in the thread's list of unused ones.
    pub(super) idle: Option<Box<Log>>,
    /// The heap that this log and the rest of that list hold.
    pub(super) bytes: usize,
}

impl Default for Log {
    fn default() -> Self {
        let ((draft, entries, unlogged, presence), site) = (Default::default(), const { &Site::new("", "") });
        Self {
            draft,
            site,
            is_on: false,
            entries,
            notes: Notes::default(),
            laws: Laws::default(),
            allowed: 0,
            next: None,
            reserved: None,
            is_borrowed: false,
            cell_types: BTreeMap::new(),
            unlogged,
            holding: 0,
            due_exits: 0,
            presence,
            trouble: None,
            must_finish: false,
            idle: None,
            bytes: 0,
        }
    }
}

pub(crate) const TOO_DEEP: &str = "the model is nested too deeply to check: give the long chain a getter that iterates over it, or `#[model(as = AsSeq)]`";

impl Log {
    /// Tells other calls and the invariants of types that this call has ended.
    #[inline(always)]
    pub fn leave(&mut self) {
        if let Some(_) = self.presence.call {
            self.presence.leave();
        }
        if self.laws.is_watching {
            self.laws.clear();
        }
    }

    /// Empties the log, and returns about how many bytes its buffers hold.
    #[inline(always)]
    pub fn clear(&mut self) -> usize {
        self.leave();
        if let Some(_) = self.trouble {
            self.trouble = None;
        }
        self.entries.len = 0;
        self.unlogged.len = 0;
        self.holding = 0;
        self.must_finish = false;
        self.reserved = None;
        self.allowed = 0;
        self.due_exits = 0;
        self.draft.exit = Exit::Return;
        if self.draft.recording.clock.is_running {
            self.site.written.meter.charge(core::mem::take(&mut self.draft.recording.clock).spent);
        }
        self.draft.mask.clear()
            + self.draft.recording.clear()
            + if self.notes.parts == 0 { 0 } else { self.notes.clear() }
    }

    #[cold]
    pub fn give_up(&mut self, why: &str) {
        let function = function_name(self.site.written.meter.owner, self.site.written.meter.function);
        self.trouble.get_or_insert_with(|| format!("cannot check the frame of `{function}`: {why}"));
    }

    /// Goes on with the panic of a key or a guard, as one that names the function.
    #[cold]
    #[track_caller]
    pub(super) fn blame_a_key(&mut self, panic: Box<dyn core::any::Any + Send>) -> ! {
        #[cfg(feature = "std")]
        {
            if panic.is::<crate::Violation>() || crate::host::is_unwinding() {
                std::panic::resume_unwind(panic);
            }
            self.give_up(&format!("a key or a guard panicked{}", self.quoted(&*panic)));
            std::panic::panic_any(self.trouble.take().unwrap_or_default())
        }
        #[cfg(not(feature = "std"))]
        {
            drop(panic);
            unreachable!("without std a panic is not caught")
        }
    }

    /// The message of a panic after a colon, unless it may be secret.
    #[cfg(feature = "std")]
    fn quoted(&self, panic: &(dyn core::any::Any + Send)) -> String {
        if self.site.written.is_secret { String::new() } else { format!(": {}", crate::host::panic_message(panic)) }
    }

    /// The parts of a root that are sure to be allowed whole and have no cell, or `None` if all of it is allowed.
    pub(super) fn allowed_parts(&self, root: usize, schema: &Schema) -> Option<u64> {
        let mask = &self.draft.mask;
        let mut index = 0;
        let mut allowed = 0;
        while index < mask.paths.len && self.due_exits == 0 {
            let path = &mask.paths.items[index];
            index += 1;
            if path.root != root || path.is_provisional || matches!(path.guard, Some(_)) {
                continue;
            }
            if path.start == path.end {
                return None;
            }
            // All the elements of a collection are all of it.
            let is_of_elements = path.end - path.start > 1;
            if is_of_elements && (path.end - path.start > 2 || !mask.is_every_key(path.start + 1)) {
                continue;
            }
            let (&Step::Part(name), Schema::Record(record)) = (&mask.steps.items[path.start], schema) else { continue };
            let mut nth = if record.is_derived { 0 } else { 64 };
            while nth < record.parts.len() && nth < 64 {
                let part = &record.parts[nth];
                let is_named = if is_of_elements {
                    is_same_name(part.name, name)
                        && matches!((part.schema)(), Schema::Items { .. } | Schema::Block { .. })
                } else {
                    is_same_name(part.name, name) || includes(part.groups, name)
                };
                allowed |= ((is_named && is_unseen(record, part)) as u64) << nth;
                nth += 1;
            }
        }
        Some(allowed)
    }

    /// Logs a whole watched object, except for the parts that need no check.
    pub(super) fn snapshot(
        &mut self,
        root: usize,
        watched @ &Watched { value, schema, facts, address, .. }: &Watched<'_>,
        held: Held,
    ) {
        if facts & FIXED == FIXED && matches!(held, Held::Frozen) {
            return self.unlogged.push(schema);
        }
        let is_shared = !matches!(held, Held::Alone);
        let known = if root == 0 { self.site.omitted | self.notes.parts | self.allowed } else { 0 };
        if !self.is_on {
            if facts & CELL_FREE == 0 {
                self.claim_all(watched, known, is_shared);
            }
            return;
        }
        if facts & LAWLESS == 0 {
            self.watch_laws(root, watched);
        }
        if covers(schema, known) {
            return self.unlogged.push(schema);
        }
        let (is_free, omitted) = match self.allowed_parts(root, schema) {
            // `cargo frame` wants to see the changes that are allowed too.
            allowed if cfg!(frame_assert_audit) => (allowed.is_none(), 0),
            None if facts & CELL_FREE != 0 => return self.unlogged.push(schema),
            None => (true, 0),
            Some(allowed) => (false, allowed),
        };
        let (omitted, presence) = (omitted | known, &mut self.presence);
        if covers(schema, omitted) {
            return self.unlogged.push(schema);
        }
        let at = self.draft.recording.record(value, facts, omitted, place(is_shared), &mut |cell| presence.join(cell));
        let old = Value { schema, at, form: if omitted == 0 { Form::Whole } else { Form::Without(omitted) } };
        self.add(Entry { root, old, new: None, is_free, is_shared, address });
    }

    fn add(&mut self, entry: Entry) {
        if self.draft.recording.tables.is_too_deep {
            self.draft.recording.tables.is_too_deep = false;
            if !entry.is_free {
                self.give_up(TOO_DEEP);
            }
            return;
        }
        self.entries.push(entry);
        if let Some(_) = self.presence.call {
            self.claim(&entry);
        }
    }

    /// Splits the receiver's entries into one for each part, in the order in which a report lists them.
    #[cold]
    pub(super) fn sort_parts(&mut self) {
        let (reader, mut all) = (self.draft.recording.reader(), Vec::new());
        for entry in self.entries.live() {
            let (0, Some(new), Node::Record(old)) = (entry.root, entry.new, reader.open(entry.old)) else {
                all.push(*entry);
                continue;
            };
            let Node::Record(new) = reader.open(Value { at: new, ..entry.old }) else { continue };
            for ((part, was), (_, is)) in reader.parts(old).zip(reader.parts(new)) {
                let index = old.record.parts.iter().take_while(|other| !core::ptr::eq(*other, part)).count();
                let old = Value { at: was.at, form: Form::Without(!(1 << index)), ..entry.old };
                all.push(Entry { old, new: Some(is.at), ..*entry });
            }
        }
        all.sort_by_key(|entry| (entry.root, if let Form::Without(bits) = entry.old.form { !bits } else { 0 }));
        self.entries.len = 0;
        for entry in all {
            self.entries.push(entry);
        }
    }

    /// Tells other calls which cells of an entry the frame leads to or into.
    fn claim(&mut self, entry: &Entry) {
        let (Draft { mask, recording, .. }, Some(claimant)) = (&mut self.draft, &self.presence.call) else { return };
        let (reader, scope, mut unseen) = (recording.reader(), mask.root(entry.root), Vec::new());
        follow(&reader, mask, (entry.old, scope), &mut |_, _, node| {
            let Node::Cell(cell) = node else { return };
            reader.addresses(&cell).for_each(|address| claimant.claim(Claim::Cell(address)));
            unseen.extend(cell.is_busy().then_some(cell.value.schema));
        });
        mask.release(0);
        for schema in unseen {
            self.claim_types(schema);
        }
    }

    /// Records the entries of a watched object again, after the body.
    pub fn look_up(&mut self, root: usize, value: &dyn Live, facts: u8) {
        let mut index = 0;
        let snapshots = self.entries.len;
        if self.laws.is_watching {
            self.ask_root(root, value);
        }
        if root == 0 && self.notes.parts != 0 && self.is_on {
            self.revisit(value);
        }
        while index < snapshots {
            let entry = &mut self.entries.items[index];
            let recording = &mut self.draft.recording;
            index += 1;
            if entry.root != root || (entry.is_free && !cfg!(frame_assert_audit)) {
                continue;
            }
            let omitted = if let Form::Without(omitted) = entry.old.form { omitted } else { 0 };
            recording.split();
            if facts & CELL_FREE != 0 {
                entry.new = Some(recording.record(value, facts, omitted, Place::ALONE, &mut |_| ()));
                continue;
            }
            let place = place(entry.is_shared);
            // The body has returned, so a panic now is the model's, and is reported as that.
            match attempt(|| recording.record(value, facts, omitted, place, &mut |_| ())) {
                Ok(new) => entry.new = Some(new),
                #[cfg(feature = "std")]
                Err(panic) => {
                    self.give_up(&format!("a getter of the model panicked after the body{}", self.quoted(&*panic)));
                }
                #[cfg(not(feature = "std"))]
                Err(_) => {}
            }
        }
    }
}

/// Whether a set of parts holds all that a record has.
#[inline(always)]
fn covers(schema: &Schema, parts: u64) -> bool {
    matches!(schema, Schema::Record(record) if parts != 0 && parts.trailing_ones() as usize >= record.parts.len())
}

#[inline(always)]
pub(super) fn place(is_shared: bool) -> Place {
    if is_shared { Place::SHARED } else { Place::ALONE }
}
