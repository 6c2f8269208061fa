//! The walk over a live model. It writes the bytes that [`Schema`] describes, and knows nothing of frames.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Deref;

use super::recording::{Recording, Tables};
use super::{Describer, Model};
use crate::host::erased::Anchor;
use crate::host::{Floor, Suspension};
use crate::schema::{Access, Link, Record, STRIDE, Schema, UNIT};
use crate::tape::{LONG, Object, Tape, WORD, address};

/// How many shared pointers a walk follows by recursion. The objects beyond them wait in a list.
const NESTED_POINTERS: u8 = 64;

/// What is known of the memory that the walk is in. It fills a word, which is quicker to move than five bytes.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Place {
    /// Another call can reach it too.
    pub is_shared: bool,
    /// It is freed before the walk ends, so its address may come to mean something else.
    pub is_temporary: bool,
    /// The same is true of what the references in it point to.
    pub borrows_temporaries: bool,
    /// The walk holds a lock that guards it.
    pub is_locked: bool,
    /// How many shared pointers the walk has followed by recursion.
    pub pointers: u8,
}

impl Place {
    pub const ALONE: Self =
        Self { is_shared: false, is_temporary: false, borrows_temporaries: false, is_locked: false, pointers: 0 };
    pub const SHARED: Self = Self { is_shared: true, ..Self::ALONE };
}

/// Which threads can reach a cell.
#[derive(Clone, Copy)]
pub(crate) enum Confinement {
    OneThread,
    AnyThread,
}

/// How long what the references in a computed value point to will last.
#[derive(Clone, Copy)]
pub enum Borrows {
    /// It lasts as long as the object that the value was computed from.
    FromOwner,
    /// It may last only as long as the value.
    FromLocals,
}

/// A cell that a getter reads, as it was found just before the getter is called.
#[derive(Clone, Copy)]
pub struct Gate {
    /// It is zero where the getter may read any cell of its owner.
    pub(crate) address: usize,
    pub(crate) is_busy: bool,
}

impl Gate {
    pub const OWNER: Self = Self { address: 0, is_busy: false };
}

/// The object of a shared pointer.
pub(crate) struct Target {
    pub address: usize,
    pub size: usize,
    pub type_id: usize,
    /// Whether the object is worth remembering, in case another pointer leads there.
    pub is_remembered: bool,
    /// Whether the pointer keeps its object alive, as an `Rc` does and a reference does not.
    pub is_counted: bool,
    /// Whether the object may be read after a lock around the pointer has been released.
    pub outlasts_locks: bool,
}

impl Target {
    fn object(&self) -> Object {
        let Self { address, size, type_id, .. } = *self;
        Object { address, size, type_id, at: [0; 2], is_aliased: false, is_gone: false }
    }
}

type Waiting<'w> = Box<dyn FnOnce(&mut Walk<'w>) + 'w>;
type Anchors = Option<Vec<(usize, Box<dyn Anchor>)>>;

/// One walk over values whose types outlive `'w`. It lives on the stack of one thread, and nothing
/// outside this crate can make one.
pub struct Walk<'w> {
    pub(crate) tape: &'w mut Tape,
    pub(crate) tables: &'w mut Tables,
    pub(crate) place: Place,
    /// They keep the addresses of objects that only temporaries hold from being reused. A flat value needs none.
    anchors: Option<&'w mut Anchors>,
    on_shared_cell: &'w mut dyn FnMut(Confinement),
    #[expect(clippy::box_collection, reason = "most walks have none, and a word is quicker to set up and to drop")]
    waiting: Option<Box<Vec<Waiting<'w>>>>,
}

/// Records a collection: `walk_items!(walk, for item in items => item.walk(walk))`.
macro_rules! walk_items {
    ($walk:ident, for $element:pat in $elements:expr => $body:expr) => {
        $crate::model::walk_items!(@ $walk, |next, count| for $element in $elements { $body; next!(); })
    };
    ($walk:ident, slice $slice:ident, for $element:ident => $body:expr) => {
        $crate::model::walk_items!(@ $walk, |next, count| {
            let len = $slice.len();
            while count < len { let $element = &$slice[count]; $body; next!(); }
        })
    };
    (@ $walk:ident, |$next:ident, $count:ident| $each:expr) => {{
        let (start, mut $count) = ($walk.tape.start_items(), 0_usize);
        macro_rules! $next {
            () => {
                $count += 1;
                if $count & const { $crate::schema::STRIDE - 1 } == 0 && !$walk.index_items(start) {
                    break;
                }
            };
        }
        if !$walk.tables.is_shallow && $walk.may_descend() {
            $each
        }
        $walk.close_items(start, $count);
    }};
}
pub(crate) use walk_items;

impl<'w> Walk<'w> {
    #[inline(always)]
    pub(super) fn new(
        Recording { tape, tables, .. }: &'w mut Recording,
        anchors: Option<&'w mut Anchors>,
        on_shared_cell: &'w mut dyn FnMut(Confinement),
        place: Place,
    ) -> Self {
        Self { tape, tables, place, anchors, on_shared_cell, waiting: None }
    }

    /// A walk on the same tape, over values that may not live as long. It must be finished.
    #[inline(always)]
    pub(super) fn nested(&mut self) -> Walk<'_> {
        let Self { tape, tables, place, anchors, on_shared_cell, .. } = self;
        Walk {
            tape,
            tables,
            place: *place,
            anchors: anchors.as_deref_mut(),
            on_shared_cell: *on_shared_cell,
            waiting: None,
        }
    }

    /// Records the objects that have had to wait.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        while let Some(waiting) = &mut self.waiting {
            let Some(object) = waiting.pop() else { return };
            object(self);
        }
    }

    /// Whether the walk has the stack to go one level down. If not, the recording is void.
    #[inline(always)]
    pub(crate) fn may_descend(&mut self) -> bool {
        if self.tables.floor.is_reached() {
            self.give_up();
            return false;
        }
        true
    }

    #[cold]
    pub(crate) fn give_up(&mut self) {
        (self.tables.is_too_deep, self.tables.floor) = (true, Floor::REACHED);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn floor(&self) -> Floor {
        self.tables.floor
    }

    /// Tests the invariant of a value that is about to be recorded, if the body has run.
    #[inline]
    pub fn ask<T: Model + ?Sized>(&mut self, value: &T) {
        if self.tables.is_asking {
            let _suspension = Suspension::begin();
            self.tables
                .broken
                .extend(value.broken().map(|broken| (self.tape.position(), core::any::type_name::<T>(), broken)));
        }
    }

    /// Starts on the variant at `INDEX`.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "it is below `LONG`")]
    pub fn variant<const INDEX: usize>(&mut self) {
        if const { INDEX < LONG as usize } { self.tape.u8(INDEX as u8) } else { self.tape.count(INDEX) }
    }

    /// Whether the part at `index` of a struct or a variant belongs to the view that is being recorded.
    #[must_use]
    pub fn sees(&self, schema: &'static Schema, variant: usize, index: usize) -> bool {
        schema
            .records()
            .get(variant)
            .and_then(|record: &Record| record.parts.get(index))
            .is_some_and(|part| part.is_in(self.tables.view))
    }

    /// Notes the end of another [`STRIDE`] items. It is false if the walk has given up.
    #[inline]
    pub(crate) fn index_items(&mut self, start: usize) -> bool {
        self.tables.stops.push(self.tape.position() - start);
        !self.tables.is_too_deep
    }

    #[inline]
    pub(crate) fn close_items(&mut self, start: usize, count: usize) {
        if count < STRIDE {
            return self.tape.end_items(start, count, &[]);
        }
        let stops = &mut self.tables.stops;
        let end = stops.len;
        stops.len -= count / STRIDE;
        self.tape.end_items(start, count, &stops.items[stops.len..end]);
    }

    /// Follows a shared pointer. `hold` gives a copy of it, in case its object has to wait, and `anchor` a weak one.
    #[inline]
    pub(crate) fn shared<T: ?Sized + 'w, P: Deref<Target = T> + 'w>(
        &mut self,
        (value, target): (&T, &Target),
        walk: fn(&T, &mut Self),
        hold: impl FnOnce() -> P,
        anchor: impl FnOnce() -> Option<Box<dyn Anchor>>,
    ) {
        let outer = self.place;
        let must_wait = outer.pointers >= NESTED_POINTERS && (target.outlasts_locks || !outer.is_locked);
        // An object that has lost its other pointers in the body must still be known again.
        let is_remembered = target.is_remembered || (self.tables.has_aliases && self.tables.knows(&target.object()));
        let is_temporary =
            if target.is_counted { outer.is_temporary && !is_remembered } else { outer.borrows_temporaries };
        let place = Place { is_shared: true, is_temporary, pointers: outer.pointers.saturating_add(1), ..outer };
        let mut number = None;
        if must_wait || is_remembered {
            let Some(new) = self.link(target, must_wait, is_temporary) else { return };
            if let (true, Some(anchors)) = (outer.is_temporary, &mut self.anchors) {
                anchors.get_or_insert_default().extend(anchor().map(|anchor| (new, anchor)));
            }
            if must_wait {
                let (pointer, place) = (hold(), Place { pointers: 0, ..place });
                let later = move |this: &mut Self| this.object(Some(new), place, &*pointer, walk);
                return self.waiting.get_or_insert_default().push(Box::new(later));
            }
            number = Some(new);
        } else {
            self.tape.u8(Link::SOLE);
        }
        self.object(number, place, value, walk);
        self.place = outer;
    }

    /// Records a pointer by the number of its object, and returns that number if the object is still to be recorded.
    fn link(&mut self, target: &Target, must_wait: bool, is_temporary: bool) -> Option<usize> {
        let (number, side) = (self.tables.number(target.object()), self.tables.side());
        let object = &mut self.tables.objects.items[number];
        let is_new = object.at[side] == 0;
        if is_new {
            // The object's true position is filled in when it is recorded.
            object.at[side] = 1;
        }
        object.is_aliased |= must_wait || !is_new;
        self.tables.has_aliases |= object.is_aliased;
        self.tape.u8(if is_new && !must_wait { Link::HERE } else { Link::ELSEWHERE });
        self.tape.usize(number);
        if is_new && is_temporary {
            self.tables.temporaries.push(number);
        }
        is_new.then_some(number)
    }

    #[inline(always)]
    fn object<T: ?Sized>(&mut self, number: Option<usize>, place: Place, value: &T, walk: fn(&T, &mut Self)) {
        let span = self.tape.span();
        if let Some(number) = number {
            let side = self.tables.side();
            self.tables.objects.items[number].at[side] = span + WORD;
        }
        self.place = place;
        if self.may_descend() {
            walk(value, self);
        }
        self.tape.end_span(span);
    }

    /// Announces a cell that is about to be read, and returns its address if other calls can reach it.
    #[inline]
    pub(crate) fn approach<T: ?Sized>(&mut self, cell: &T, confinement: Confinement) -> usize {
        if !self.place.is_shared || self.place.is_temporary {
            return 0;
        }
        (self.on_shared_cell)(confinement);
        &raw const *cell as *const u8 as usize
    }

    /// Starts a cell, with the address that [`approach`](Self::approach) gave and the bits of [`Access`].
    #[inline]
    pub(crate) fn cell(&mut self, address: usize, access: u8) {
        #[cfg(frame_assert_audit)]
        {
            self.tables.has_busy_cells |= access & Access::BUSY != 0;
        }
        self.tape.u8(access | (address != 0) as u8);
        if address != 0 {
            self.tape.usize(address);
        }
    }

    /// Records the value that the user's code computes from `owner`. That code may read cells, so the value
    /// counts as one. It has the addresses of its gates, or else the owner's, and is busy if a gate is.
    #[inline]
    pub fn computed<T: ?Sized, S>(
        &mut self,
        owner: &T,
        borrows: Borrows,
        gates: &[Gate],
        describe: impl FnOnce(Describer<'_, S>),
    ) {
        let address = self.approach(owner, Confinement::AnyThread);
        let mut others = gates;
        while let [Gate { address: 0, .. }, rest @ ..] = others {
            others = rest;
        }
        if others.is_empty() && self.tables.is_shallow {
            return self.cell(address, Access::BUSY);
        } else if others.is_empty() {
            self.cell(address, 0);
        } else if !self.pass(gates, address) {
            return;
        }
        let (start, temporaries) = (self.tape.position(), self.tables.temporaries.len);
        if self.may_descend() {
            let mut walk = self.nested();
            walk.place.borrows_temporaries |= walk.place.is_temporary || matches!(borrows, Borrows::FromLocals);
            walk.place.is_temporary = true;
            describe(Describer { walk, shape: PhantomData });
        }
        if self.tape.position() == start {
            self.announce(UNIT);
        }
        let tables = &mut *self.tables;
        while tables.temporaries.len > temporaries {
            tables.temporaries.len -= 1;
            tables.objects.items[tables.temporaries.items[tables.temporaries.len]].is_gone = true;
        }
    }

    /// Starts the cell of a computed value that has gates, and says whether all are open.
    fn pass(&mut self, gates: &[Gate], owner: usize) -> bool {
        let addresses = gates.iter().map(|gate| if gate.address == 0 { owner } else { gate.address });
        let addresses = addresses.filter(|&address| address != 0).take(Access::ADDRESSES.into());
        let (count, is_busy) = (
            addresses.clone().fold(0, |count, _| count + 1),
            self.tables.is_shallow || gates.iter().any(|gate| gate.is_busy),
        );
        if count > 0 {
            (self.on_shared_cell)(Confinement::AnyThread);
        }
        self.tape.u8(count | if is_busy { Access::BUSY } else { 0 });
        addresses.for_each(|address| self.tape.usize(address));
        !is_busy
    }

    /// Names the schema of a computed value, and starts its span.
    pub(super) fn announce(&mut self, schema: &'static Schema) -> usize {
        let (schemas, id) = (&mut self.tables.schemas, address(schema));
        let mut index = schemas.len;
        while index > 0 && address(schemas.items[index - 1]) != id {
            index -= 1;
        }
        if index == 0 {
            schemas.push(schema);
        }
        self.tape.usize(id);
        self.tape.span()
    }
}
