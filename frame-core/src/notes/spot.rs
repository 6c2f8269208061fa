//! The chain of calls that notes a place, just before the body uses it in a way that may write.
//!
//! ```text
//! self.rows[y].cells.push(cell)
//! check.spot(&self.rows).at(&y).field("cells").call(Method::Push).keep()
//! ```
//!
//! Each step goes further in if it can, and otherwise keeps the whole of the place that it has come to. Once the old
//! value is safe, the rest of the chain does nothing.

use super::{Notes, ROOT, unboxed};
use crate::host::erased::downcast;
use crate::model::{Live, Recording, Sequence};
use crate::schema::{FLAT, Schema, includes};
use crate::tape::is_same_name;

/// A place that the body is about to use.
#[must_use]
pub struct Spot<'a> {
    pub(crate) notes: &'a mut Notes,
    pub(crate) recording: &'a mut Recording,
    /// Its note and its value, unless its old value is safe already.
    pub(crate) place: Option<(usize, &'a dyn Live)>,
}

/// The note of a place that the body holds a `&mut` to. Its uses of that are noted from here on.
#[derive(Clone, Copy)]
pub struct Mark(pub(crate) Option<usize>);

impl Mark {
    pub const NONE: Self = Self(None);
}

/// The methods of std's sequences that leave most elements alone.
#[derive(Clone, Copy)]
pub enum Method {
    Push,
    PushBack,
    PushFront,
    Extend,
    Pop,
    PopBack,
    PopFront,
    LastMut,
    FirstMut,
    BackMut,
    FrontMut,
}

/// What the name of a field leads to.
pub(crate) enum Field {
    Part(usize),
    /// It is no part of the model.
    Skipped,
    /// It may be anything, since it lies behind a `Deref` or an adapter, or in a value that is copied as a block.
    Unknown,
}

pub(crate) fn field(schema: &'static Schema, name: &str) -> Field {
    let Schema::Record(record @ crate::schema::Record { packed: None, derefs: false, .. }) = unboxed(schema) else {
        return Field::Unknown;
    };
    let mut index = 0;
    while index < record.parts.len() {
        if is_same_name(record.parts[index].field, name) {
            return if record.parts[index].facts & FLAT == 0 { Field::Unknown } else { Field::Part(index) };
        }
        index += 1;
    }
    if includes(record.skipped, name) { Field::Skipped } else { Field::Unknown }
}

impl Notes {
    /// The open note that some fields lead to. It is `None` where the old value is safe already.
    #[inline]
    pub(crate) fn find(&mut self, mut note: usize, mut fields: &[&str]) -> Option<usize> {
        while let [name, rest @ ..] = fields {
            let (true, Field::Part(index)) = (self.is_open(note), field(self.all.items[note].schema, name)) else {
                return None;
            };
            let Some(part) = self.part(note, index) else { return None };
            (note, fields) = (part, rest);
        }
        if self.is_open(note) { Some(note) } else { None }
    }
}

impl Spot<'_> {
    /// Keeps the old value of all of the place.
    #[inline]
    pub fn keep(mut self) {
        self.settle();
    }

    #[inline(always)]
    fn settle(&mut self) {
        if let Some((note, value)) = self.place {
            self.place = None;
            self.notes.whole(self.recording, note, value);
        }
    }

    /// Keeps nothing yet, since each use of the borrow that the body is about to take is noted.
    #[inline(always)]
    #[must_use]
    pub fn mark(self) -> Mark {
        Mark(if let Some((note, _)) = self.place { Some(note) } else { None })
    }

    /// Gives up on the place unless a method is known to be std's.
    #[inline(always)]
    pub fn only_if(mut self, is_std: bool) -> Self {
        if !is_std {
            self.settle();
        }
        self
    }

    pub fn field(mut self, name: &str) -> Self {
        let Some((note, value)) = self.place else { return self };
        match field(self.notes.all.items[note].schema, name) {
            Field::Part(index) => {
                self.place = match (self.notes.part(note, index), value.child(index)) {
                    (Some(part), Some(value)) => Some((part, value)),
                    (Some(_), None) => return self.only_if(false),
                    (None, _) => None,
                };
            }
            Field::Skipped => self.place = None,
            Field::Unknown => self.settle(),
        }
        self
    }

    /// Keeps whole the place where each of these paths of fields can no longer be followed. A later use of one cannot
    /// do that, since the body may hold a borrow of a field beside it.
    pub fn vet(&mut self, mut paths: &[&[&str]]) {
        while let [fields, rest @ ..] = paths {
            let start = Spot { notes: self.notes, recording: self.recording, place: self.place };
            drop(fields.iter().fold(start, |spot, name| spot.field(name)));
            self.place = self.place.filter(|(note, _)| self.notes.is_open(*note));
            paths = rest;
        }
    }

    /// Goes on to the item that an index picks, if that is a position.
    #[inline]
    pub fn at<I>(self, index: &I) -> Self {
        match downcast::<I, usize>(index) {
            Some(&position) if const { size_of::<I>() == size_of::<usize>() } => self.position(position),
            _ => self.only_if(false),
        }
    }

    /// The kind and the length of the sequence that it is, whose old length is then safe.
    fn sequence(&mut self) -> Option<(Sequence, usize)> {
        let Some((note, value)) = self.place else { return None };
        let (Some((kind, len)), false) =
            (value.length(), matches!(self.notes.all.items[note].schema, Schema::Block { len: Some(_), .. }))
        else {
            self.settle();
            return None;
        };
        if let old @ None = &mut self.notes.all.items[note].len {
            *old = Some(len);
        }
        Some((kind, len))
    }

    fn position(mut self, position: usize) -> Self {
        let (Some((_, len)), Some((note, value))) = (self.sequence(), self.place) else { return self };
        // An item past the old end is new, and one past the present end has been noted or is out of bounds.
        let (Some(item), true) =
            (value.child(position), matches!(self.notes.all.items[note].len, Some(old) if position < old))
        else {
            return Self { place: None, ..self };
        };
        let mut child = self.notes.child(note, position);
        if child == ROOT {
            if self.notes.is_crowded(note, len) {
                return self.only_if(false);
            }
            child = self.notes.add(note, position, self.notes.element(note));
        }
        self.place = if self.notes.is_open(child) { Some((child, item)) } else { None };
        self
    }

    /// Goes on to the item that a method removes or lends, or to nothing if it only adds one.
    pub fn call(mut self, method: Method) -> Self {
        use {Method as M, Sequence as S};
        match (method, self.sequence()) {
            (M::Push | M::Extend, Some((S::Vec, _)))
            | (M::PushBack | M::Extend, Some((S::Deque, _)))
            | (M::PushFront, Some((S::Deque, 0))) => Self { place: None, ..self },
            (M::Pop, Some((S::Vec, len)))
            | (M::LastMut, Some((S::Vec | S::Fixed, len)))
            | (M::PopBack | M::BackMut, Some((S::Deque, len))) => self.position(len.wrapping_sub(1)),
            (M::FirstMut, Some((S::Vec | S::Fixed, _)))
            | (M::FrontMut, Some((S::Deque, _)))
            | (M::PopFront, Some((S::Deque, 0 | 1))) => self.position(0),
            _ => self.only_if(false),
        }
    }

    /// Goes on to the item that `get_mut` lends.
    pub fn item<I>(mut self, index: &I) -> Self {
        let is_own = !matches!(self.sequence(), Some((Sequence::Boxed, _)));
        self.only_if(is_own).at(index)
    }

    /// Keeps the first of two items that are swapped, and goes on to the second.
    pub fn swap<I, J>(mut self, first: &I, second: &J) -> Self {
        Spot { notes: self.notes, recording: self.recording, place: self.place }.item(first).keep();
        self.place = self.place.filter(|(note, _)| self.notes.is_open(*note));
        self.item(second)
    }
}
