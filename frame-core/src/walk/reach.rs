//! Walks through what stands between a value and its owner: pointers, cells and users' code.

use alloc::boxed::Box;

use super::seen::Object;
use super::state::{Anchor, Place, Walk};
use crate::mask::Scope;
use crate::read::address;
use crate::schema::{Access, Schema};
use crate::tape::WORD;

/// A pointer that others may share.
pub(crate) struct Pointer {
    pub address: usize,
    pub size: usize,
    pub type_id: usize,
    /// Whether it is worth remembering, in case another leads to the same object.
    pub tracked: bool,
    /// Whether it keeps its object alive, as an `Rc` does and a reference does not.
    pub owning: bool,
}

/// What is put back when the walk leaves a shared object.
pub(crate) struct Visit {
    /// Where its word is.
    start: usize,
    /// While comparing, where to go on if the object was recorded elsewhere.
    resume: Option<usize>,
    place: Place,
    seen: [usize; 2],
}

/// What kind of cell is read.
#[derive(Clone, Copy)]
pub(crate) enum Guard {
    /// Only one thread can reach it.
    Confined,
    /// Any thread may.
    Synchronized,
    #[cfg(feature = "std")]
    ThreadLocal,
}

/// How long what the references in a computed value point to will last.
#[derive(Clone, Copy)]
pub enum Borrows {
    /// As long as the object that it was computed from.
    FromOwner,
    /// Perhaps only as long as the value.
    FromLocals,
}

/// What is put back when the walk leaves a computed value.
pub struct Computed {
    place: Place,
    seen: usize,
}

impl Walk {
    /// The scope for a value that a report may show whole, so that all of it must be recorded.
    #[inline(always)]
    pub(crate) fn unabridged(&self, scope: Scope) -> Scope {
        if self.tape.is_comparing() { scope } else { Scope::CLOSED }
    }

    /// Follows a shared pointer, or gives `None` if its object is accounted for already.
    pub(crate) fn visit(&mut self, pointer: &Pointer, scope: Scope) -> Option<Visit> {
        let start = self.tape.position();
        let word = self.tape.exchange(0);
        if !self.may_descend() {
            return None;
        }
        let temporary =
            if pointer.owning { self.place.temporary && !pointer.tracked } else { self.place.borrows_temporary };
        let mut visit =
            Visit { start, resume: None, place: self.place, seen: [self.seen[0].len(), self.seen[1].len()] };
        let comparing = self.tape.is_comparing();
        let recorded_at = if word % 2 == 0 { start } else { start - word / 2 };
        // A comparison that lets something change says nothing about the next path to the object.
        if (pointer.tracked || recorded_at != start) && (scope.0 == 0 || !comparing) {
            let Pointer { address, size, type_id, .. } = *pointer;
            let object =
                Object { address, size, type_id, against: if comparing { recorded_at } else { self.recording } };
            match self.seen[0].find(&object).or_else(|| self.seen[1].find(&object)) {
                Some(_) if comparing && recorded_at != start => return None,
                Some(_) if comparing => {}
                Some(first) => {
                    self.tape.patch(start, (start - first) * 2 + 1);
                    self.has_aliases = true;
                    return None;
                }
                None => self.seen[usize::from(temporary)].insert(object, start),
            }
            self.dirty = true;
        }
        if recorded_at != start {
            visit.resume = Some(start + WORD);
            self.tape.compare_from(recorded_at + WORD);
        }
        self.place = Place { shared: true, temporary, ..self.place };
        Some(visit)
    }

    /// Keeps the address of an object that a temporary holds from being reused during the walk.
    pub(crate) fn anchor<'a>(&mut self, visit: &Visit, anchor: impl FnOnce() -> Box<dyn Anchor + 'a>) {
        if visit.place.temporary && !self.place.temporary {
            // SAFETY: an anchor is a `Weak`, whose drop frees memory and never looks at the value,
            // so it may outlive the value's borrows. Only the lifetime is changed.
            self.anchors.0.push(unsafe { core::mem::transmute::<Box<dyn Anchor + 'a>, Box<dyn Anchor>>(anchor()) });
        }
    }

    pub(crate) fn leave(&mut self, visit: &Visit) {
        self.place = visit.place;
        if self.tape.differs {
            // What matched may have rested on the assumption that this object does.
            self.seen[0].truncate(visit.seen[0]);
            self.seen[1].truncate(visit.seen[1]);
        } else if let Some(resume) = visit.resume {
            self.tape.compare_from(resume);
        } else {
            self.tape.patch(visit.start, (self.tape.position() - visit.start - WORD) * 2);
        }
    }

    /// Announces a cell before it is read, and returns its address if others can reach it.
    #[inline]
    pub(crate) fn approach<T: ?Sized>(&mut self, cell: &T, guard: Guard) -> usize {
        if !self.place.shared || self.place.temporary {
            return 0;
        }
        let address = (&raw const *cell).addr();
        if self.watching {
            self.watch.note(address, size_of_val(cell), !matches!(guard, Guard::Synchronized));
        }
        address
    }

    /// Whether the value of a cell is to be walked: it is not if it is busy at either end.
    pub(crate) fn cell(&mut self, address: usize, guard: Guard, readable: bool, inner: &'static Schema) -> bool {
        let access = match guard {
            _ if !readable => Access::BUSY,
            _ if address == 0 => Access::EXCLUSIVE,
            #[cfg(feature = "std")]
            Guard::ThreadLocal => Access::THREAD_LOCAL,
            _ => Access::SHARED,
        };
        if !self.tape.is_comparing() {
            self.tape.u8(access);
            if access >= Access::SHARED {
                self.tape.usize(address);
            }
            if !readable {
                (self.has_holes, self.dirty) = (true, true);
            }
            return readable;
        }
        if self.tape.differs {
            return false;
        }
        let recorded = self.tape.take_byte();
        if recorded >= Access::SHARED {
            self.tape.exchange(0);
        }
        if recorded != Access::BUSY && !readable {
            self.skip(inner);
        }
        recorded != Access::BUSY && readable
    }

    /// Starts on a value that the user's code computes from `owner`. That code may read cells that
    /// the walk cannot see, so the owner counts as one.
    pub fn compute<T: ?Sized>(&mut self, owner: &T, borrows: Borrows) -> Option<Computed> {
        let address = self.approach(owner, Guard::Synchronized);
        if !self.cell(address, Guard::Synchronized, true, &Schema::Dynamic { is_opaque: false }) || !self.may_descend()
        {
            return None;
        }
        let computed = Computed { place: self.place, seen: self.seen[1].len() };
        let borrows_temporary =
            self.place.temporary || self.place.borrows_temporary || matches!(borrows, Borrows::FromLocals);
        self.place = Place { temporary: true, borrows_temporary, ..self.place };
        Some(computed)
    }

    /// Ends what [`compute`](Self::compute) started.
    #[expect(clippy::needless_pass_by_value, reason = "it is ended once")]
    pub fn end_compute(&mut self, computed: Computed) {
        self.place = computed.place;
        self.seen[1].truncate(computed.seen);
    }

    /// Starts a value whose schema is recorded with it. End it with `end_span`.
    pub(crate) fn dynamic(&mut self, schema: &'static Schema) -> usize {
        let (mut index, id) = (self.schemas.len, address(schema));
        while index > 0 && address(self.schemas.items[index - 1]) != id {
            index -= 1;
        }
        if index == 0 {
            self.schemas.push(schema);
            self.dirty = true;
        }
        self.tape.usize(id);
        self.tape.span()
    }
}
