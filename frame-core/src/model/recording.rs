//! A tape, together with the tables that its bytes refer to.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Adapter, Broken, Confinement, Place, Walk, Walked};
use crate::buffers::{Stack, Table};
use crate::host::{Floor, Suspension, nanoseconds};
use crate::schema::{CELL_FREE, FLAT, PLAIN, Schema};
use crate::tape::digest::mix;
use crate::tape::{Object, Reader, Tape, Value, WORD};

#[derive(Default)]
pub(crate) struct Recording {
    pub tape: Tape,
    pub tables: Tables,
    pub clock: Clock,
}

/// The time that a check has taken, if it is timed.
#[derive(Default)]
pub(crate) struct Clock {
    pub is_running: bool,
    pub spent: u64,
}

impl Clock {
    #[inline(always)]
    pub fn start(&self) -> u64 {
        if self.is_running { nanoseconds() } else { 0 }
    }

    #[inline(always)]
    pub fn stop(&mut self, start: u64) {
        if self.is_running {
            self.spent += nanoseconds() - start;
        }
    }
}

/// What a walk notes beside the tape.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Tables {
    pub view: &'static str,
    pub is_too_deep: bool,
    /// Whether values are asked about the invariants of their types, and where each starts that has broken one.
    pub is_asking: bool,
    pub broken: Vec<(usize, &'static str, Broken)>,
    #[cfg(frame_assert_audit)]
    pub uncompared: Vec<&'static str>,
    /// Whether collections are recorded as empty, and locks and getters as busy.
    pub is_shallow: bool,
    #[cfg(frame_assert_audit)]
    pub has_busy_cells: bool,
    pub(super) floor: Floor,
    /// The places in the indexes of the collections that are still open.
    pub(super) stops: Stack<usize>,
    pub schemas: Stack<&'static Schema>,
    pub objects: Stack<Object>,
    /// The number of each object, plus one, by its address.
    numbers: Table<1>,
    /// The objects that will be gone when the computed value that borrows them is.
    pub(super) temporaries: Stack<usize>,
    /// Where the recording after the body starts, once it has.
    split: Option<usize>,
    pub(super) has_aliases: bool,
    /// The last two types with no bound that were looked up: the address of the function that asks, and its answer.
    pub last_unbounded: [(usize, u8); 2],
}

impl Tables {
    /// It is 0 before the body, and 1 after it.
    #[inline(always)]
    pub(super) fn side(&self) -> usize {
        matches!(self.split, Some(_)) as usize
    }

    fn slot(&self, object: &Object) -> usize {
        self.numbers.find(mix(0, object.address as u64), |&[number]| {
            let known = &self.objects.items[number as usize - 1];
            known.address == object.address && known.size == object.size && known.type_id == object.type_id
        })
    }

    fn find(&self, object: &Object) -> Option<usize> {
        match self.numbers.slots[self.slot(object)][0] as usize {
            number if number > 0 && !self.objects.items[number - 1].is_gone => Some(number - 1),
            _ => None,
        }
    }

    /// Whether an object was remembered before the body, if this is after it.
    pub(super) fn knows(&self, object: &Object) -> bool {
        self.side() == 1 && self.find(object).is_some()
    }

    /// The number of an object, which is added to the table if it is new.
    pub(super) fn number(&mut self, object: Object) -> usize {
        let mut unlisted = self.objects.len;
        if self.numbers.is_full(self.objects.len + 1) {
            (self.numbers, unlisted) = (Table::new(2 * self.objects.len + 16), 0);
            while unlisted < self.objects.len {
                unlisted = self.list(unlisted);
            }
        }
        if let Some(number) = self.find(&object) {
            return number;
        }
        self.objects.push(object);
        self.list(unlisted) - 1
    }

    /// Enters an object in the table, and returns its number plus one.
    fn list(&mut self, number: usize) -> usize {
        let slot = self.slot(&self.objects.items[number]);
        self.numbers.slots[slot] = [u32::try_from(number + 1).expect("a model has fewer than 2^32 shared objects")];
        number + 1
    }

    /// Keeps the objects from number `first` on from being taken for any that are met later.
    pub fn forget_objects(&mut self, first: usize) {
        self.objects.items[first..self.objects.len].iter_mut().for_each(|object| object.is_gone = true);
    }

    #[cold]
    fn clear_objects(&mut self) {
        if self.numbers.slots.len() > 8 * self.objects.len + 64 {
            self.numbers = Table::default();
        }
        self.numbers.slots.fill([0]);
        (self.objects.len, self.temporaries.len, self.has_aliases) = (0, 0, false);
    }
}

impl Recording {
    /// Empties the recording, and returns about how many bytes its buffers hold.
    #[inline(always)]
    pub fn clear(&mut self) -> usize {
        let tables = &mut self.tables;
        if tables.objects.len > 0 {
            tables.clear_objects();
        }
        tables.schemas.len = 0;
        tables.stops.len = 0;
        tables.split = None;
        tables.is_too_deep = false;
        if tables.is_asking {
            (tables.is_asking, tables.broken) = (false, Vec::new());
        }
        #[cfg(frame_assert_audit)]
        {
            tables.uncompared.clear();
            tables.has_busy_cells = false;
        }
        self.tape.clear();
        self.tape.footprint()
            + tables.objects.items.len() * const { size_of::<Object>() }
            + tables.stops.items.len() * WORD
    }

    /// Says that what is recorded from now on is the state after the body.
    #[inline(always)]
    pub fn split(&mut self) {
        if let None = self.tables.split {
            self.tables.split = Some(self.tape.position());
        }
    }

    /// Says that what is recorded from now on is a new state before a body.
    pub fn restart(&mut self) {
        self.tables.forget_objects(0);
        self.tables.split = None;
    }

    /// Records a value without the parts whose bits are set, and returns where it starts. `on_shared_cell` is
    /// called before each cell that other calls can reach is read, and learns whether it is confined to this thread.
    pub fn record(
        &mut self,
        value: &dyn Walked,
        facts: u8,
        omitted: u64,
        place: Place,
        on_shared_cell: &mut dyn FnMut(Confinement),
    ) -> usize {
        if facts & (FLAT | CELL_FREE) == FLAT | CELL_FREE {
            return self.record_flat(value, omitted);
        }
        // A getter may call checked methods.
        let _suspension = if facts & CELL_FREE == 0 { Some(Suspension::begin()) } else { None };
        let (start, mut anchors, time) = (self.tape.position(), None, self.clock.start());
        self.tables.floor = Floor::below_here();
        let mut walk = Walk::new(self, Some(&mut anchors), on_shared_cell, place);
        value.walk_without(omitted, &mut walk);
        walk.finish();
        drop(walk);
        self.clock.stop(time);
        if let Some(anchors) = anchors {
            for (number, _) in anchors.iter().filter(|(_, anchor)| !anchor.is_alive()) {
                self.tables.objects.items[*number].is_gone = true;
            }
        }
        start
    }

    /// Records a value that holds no cell and no shared object, and so leaves a walk nothing to finish.
    pub fn record_flat(&mut self, value: &dyn Walked, omitted: u64) -> usize {
        let start = self.tape.position();
        let time = self.clock.start();
        self.tables.floor = Floor::below_here();
        value.walk_without(omitted, &mut Walk::new(self, None, &mut |_| (), Place::ALONE));
        self.clock.stop(time);
        start
    }

    /// Records a value that may soon be freed, such as a key. No later value refers to the objects that it adds.
    #[inline]
    pub fn record_apart<A: Adapter<T>, T: ?Sized>(&mut self, value: &T) -> Value {
        self.record_at::<A, T>(value, Place::ALONE)
    }

    /// The same for a key. Before the body, the object that a plain key borrows is not worth remembering.
    #[inline]
    pub fn record_key<A: Adapter<T>, T: ?Sized>(&mut self, key: &T) -> Value {
        let is_temporary = const { A::FACTS & PLAIN != 0 } && self.tables.side() == 0;
        self.record_at::<A, T>(key, Place { is_temporary, ..Place::ALONE })
    }

    #[inline(always)]
    fn record_at<A: Adapter<T>, T: ?Sized>(&mut self, value: &T, place: Place) -> Value {
        if const { A::FACTS & (FLAT | CELL_FREE) == FLAT | CELL_FREE } {
            return Value::new(A::SCHEMA, self.record_flat(&Seen::<A, T>(value, PhantomData), 0));
        }
        let objects = self.tables.objects.len;
        let at = self.record(&Seen::<A, T>(value, PhantomData), A::FACTS, 0, place, &mut |_| ());
        if self.tables.objects.len > objects {
            self.tables.forget_objects(objects);
        }
        Value::new(A::SCHEMA, at)
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        let tables = &self.tables;
        let objects = &*self.tables.objects.items;
        Reader {
            bytes: self.tape.recorded(),
            schemas: if tables.schemas.len == 0 { &[] } else { tables.schemas.live() },
            objects: [objects, objects],
            split: if let Some(split) = tables.split { split } else { usize::MAX },
            view: tables.view,
            has_aliases: tables.has_aliases,
        }
    }
}

/// A borrowed `T`, recorded as what `A` sees of it.
struct Seen<'a, A, T: ?Sized>(&'a T, PhantomData<A>);

impl<A: Adapter<T>, T: ?Sized> Walked for Seen<'_, A, T> {
    #[inline]
    fn walk_without<'w>(&self, _: u64, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        A::walk(self.0, walk);
    }
}
