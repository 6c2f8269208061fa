//! What a reader finds on a tape, one layer at a time.

use crate::schema::{Access, Kind, Leaf, Record, Schema, UNIT};

/// A value on a tape.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub schema: &'static Schema,
    pub at: usize,
    pub form: Form,
}

/// How a value departs from its schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Whole,
    /// It is a record, written part by part, without the parts whose bits are set.
    Without(u64),
    /// It is so many items of the schema: one row of a flat sequence.
    Row(usize),
}

impl Value {
    #[inline(always)]
    pub fn new(schema: &'static Schema, at: usize) -> Self {
        Self { schema, at, form: Form::Whole }
    }
}

/// The outermost layer of a value.
#[derive(Clone, Copy)]
pub(crate) enum Node<'t> {
    Leaf(&'static Leaf, &'t [u8]),
    Record(Parts),
    Variant(Parts),
    Option(Option<Value>),
    Items(Entries),
    /// A box, or a value whose schema was recorded with it.
    Indirect(Value),
    Shared(Pointer),
    Cell(Cell),
    Any,
}

/// An object that several pointers may lead to.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub address: usize,
    pub size: usize,
    /// It tells a struct from its first field.
    pub type_id: usize,
    /// Where its value was recorded before the body and after it, or zero if it was not.
    pub at: [usize; 2],
    /// Whether some pointer to it is recorded apart from its value.
    pub is_aliased: bool,
    /// Whether it was a temporary, whose address may since have been reused.
    pub is_gone: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub target: Value,
    /// Whether it is an `Rc` or an `Arc`.
    pub is_counted: bool,
    /// The number and the address of its object, unless no other pointer can lead there.
    pub object: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    /// Where its [`Access`] byte is.
    pub at: usize,
    pub access: u8,
    /// The first of its addresses, or zero if no other call can reach it.
    pub address: usize,
    pub type_name: fn() -> &'static str,
    pub value: Value,
}

impl Cell {
    pub fn is_busy(&self) -> bool {
        self.access & Access::BUSY != 0
    }

    /// Whether it stands for the user's code, which may read cells that the walk cannot see.
    pub fn is_computed(&self) -> bool {
        matches!(self.value.schema, Schema::Computed { .. })
    }
}

/// The parts of a record that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub record: &'static Record,
    pub at: usize,
    pub(super) index: usize,
    pub(super) omitted: u64,
}

/// The entries of a collection that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub kind: Kind,
    /// How many have been read, and how many are left.
    pub position: usize,
    pub len: usize,
    /// Where the first entry starts, where the next one does, and where the last one ends.
    pub start: usize,
    pub at: usize,
    pub(super) end: usize,
    pub key: &'static Schema,
    pub value: &'static Schema,
    /// The width of each item, if they all have one.
    pub width: Option<usize>,
    /// For rows, the length of one and how many items are left.
    pub rows: Option<(usize, usize)>,
}

impl Entries {
    /// Whether the keys are all there is to it.
    pub fn is_set(&self) -> bool {
        self.kind == Kind::Set || (self.kind == Kind::Ordered && self.value.agrees(UNIT))
    }

    #[inline(always)]
    pub fn advance(&mut self, entries: usize, bytes: usize) {
        self.position += entries;
        self.len -= entries;
        self.at += bytes;
    }
}

/// An element of a sequence has no key. An element of a set is its key.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Value,
}
