//! What a walk carries with it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::seen::Seen;
use crate::host::Floor;
use crate::mask::{Keys, Mask, Scope};
use crate::overlap::Watch;
use crate::read::{Node, Reader, Value};
use crate::schema::Schema;
use crate::stack::Stack;
use crate::tape::Tape;

/// What is known of the memory that the walk is in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// Someone else can reach it too.
    pub shared: bool,
    /// It is freed before the walk ends, so its address may come to mean something else.
    pub temporary: bool,
    /// So is what the references in it point to.
    pub borrows_temporary: bool,
}

/// Keeps an allocation from being reused until the walk ends.
pub(crate) trait Anchor {}

pub(super) struct Anchors(pub Vec<Box<dyn Anchor>>);

// SAFETY: the list is emptied at the end of each walk, on the thread that filled it.
unsafe impl Send for Anchors {}
// SAFETY: nothing can be done with it through `&`.
unsafe impl Sync for Anchors {}

/// A walk over models, and the buffers that it reuses.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Walk {
    pub(crate) tape: Tape,
    pub(crate) mask: Mask,
    pub(crate) watch: Watch,
    pub(crate) schemas: Stack<&'static Schema>,
    pub(crate) view: u64,
    /// The parts of the watched record that are left out.
    pub(crate) omitted: u64,
    pub(crate) has_aliases: bool,
    /// Whether a cell was busy, or a value was `Any`.
    pub(crate) has_holes: bool,
    pub(crate) too_deep: bool,
    /// Whether the cells that are met are those that the call watches.
    pub(crate) watching: bool,
    /// Whether a buffer other than the tape has been used since the last reset.
    pub(crate) dirty: bool,
    pub(crate) place: Place,
    pub(crate) floor: Floor,
    /// The last two types with no bound that were classified, each by the address of its question.
    pub(crate) classes: [(usize, (u8, u8)); 2],
    /// Tells a key that is recorded in mid-walk from the walk around it.
    pub(super) recording: usize,
    /// The objects that outlast the walk, and those that do not.
    pub(super) seen: [Seen; 2],
    pub(super) anchors: Anchors,
    /// The bytes that its buffers hold, but for the tape.
    footprint: usize,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            tape: Tape::default(),
            mask: Mask::default(),
            watch: Watch::default(),
            schemas: Stack::default(),
            view: 0,
            omitted: 0,
            has_aliases: false,
            has_holes: false,
            too_deep: false,
            watching: false,
            dirty: false,
            place: Place::default(),
            floor: Floor::default(),
            classes: [(0, (0, 0)); 2],
            recording: usize::MAX,
            seen: Default::default(),
            anchors: Anchors(Vec::new()),
            footprint: 0,
        }
    }
}

/// Borrows the tape of a walk for reading, and leaves its other fields free.
macro_rules! reader {
    ($walk:expr) => {
        $crate::read::Reader {
            bytes: $walk.tape.recorded(),
            schemas: if $walk.schemas.len == 0 { &[] } else { $walk.schemas.live() },
            view: $walk.view,
            has_aliases: $walk.has_aliases,
        }
    };
}
pub(crate) use reader;

impl Walk {
    #[inline(always)]
    pub(crate) fn reader(&self) -> Reader<'_> {
        reader!(self)
    }

    /// Starts on one value.
    #[inline(always)]
    pub(crate) fn begin(&mut self, shared: bool, watching: bool) {
        self.place.shared = shared;
        self.place.temporary = false;
        self.place.borrows_temporary = false;
        self.watching = watching;
        self.floor = Floor::below_here();
    }

    /// The scope of a watched object in which nothing may change, and some parts are left out.
    #[inline(always)]
    pub(crate) fn closed_root(&mut self, omitted: u64) -> Scope {
        self.omitted = omitted;
        if omitted == 0 { Scope::CLOSED } else { Scope::CLOSED_ROOT }
    }

    /// Ends the walk of one value. Its addresses mean nothing from here on.
    #[inline(always)]
    pub(crate) fn end(&mut self) {
        if self.dirty {
            self.forget_objects();
        }
    }

    fn forget_objects(&mut self) {
        self.seen[0].truncate(0);
        self.seen[1].truncate(0);
        self.anchors.0.clear();
    }

    /// Readies the walk for another check. Returns how many bytes its buffers hold.
    #[inline(always)]
    pub(crate) fn reset(&mut self) -> usize {
        self.tape.clear();
        self.mask.selectors.len = 0;
        self.mask.slots.len = 0;
        if self.dirty {
            self.reset_buffers();
        }
        self.tape.footprint() + self.footprint
    }

    fn reset_buffers(&mut self) {
        self.forget_objects();
        self.schemas.len = 0;
        (self.has_aliases, self.has_holes, self.too_deep, self.dirty) = (false, false, false, false);
        self.recording = usize::MAX;
        self.footprint = self.mask.footprint() + self.seen[0].footprint() + self.seen[1].footprint();
    }

    /// Whether the walk may go one level down.
    #[inline(always)]
    pub(crate) fn may_descend(&mut self) -> bool {
        if self.floor.is_reached() {
            self.give_up();
        }
        !self.tape.differs
    }

    #[cold]
    pub(crate) fn give_up(&mut self) {
        (self.too_deep, self.dirty, self.tape.differs) = (true, true, true);
    }

    /// While comparing, steps over one recorded value.
    pub(crate) fn skip(&mut self, schema: &'static Schema) {
        let end = self.reader().skip(schema, self.tape.position());
        self.tape.compare_from(end);
    }
}

/// Keys are equal in step only if their bytes show it.
impl Keys for Reader<'_> {
    fn reader(&self) -> Reader<'_> {
        *self
    }

    fn equal(&mut self, a: Value, b: Value) -> bool {
        let (a, b) = (self.peel(a), self.peel(b));
        if self.identical(a, b) {
            return true;
        }
        // A tuple of references has other bytes than the tuple that it stands for.
        let (Schema::Record(_), Node::Record(p), Node::Record(q)) = (a.schema, self.open(a), self.open(b)) else {
            return false;
        };
        p.record.name.id == q.record.name.id
            && p.record.parts.len() == q.record.parts.len()
            && self.parts(p).zip(self.parts(q)).all(|((_, a), (_, b))| self.identical(self.peel(a), self.peel(b)))
    }

    fn hashable(&self) -> bool {
        true
    }

    fn counts_unseen(&self) -> bool {
        false
    }
}
