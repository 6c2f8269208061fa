//! What the bytes of a recorded model mean.
//!
//! A tape holds values alone, with no tags. Each type has one constant [`Schema`] that says how to
//! read them. Below, a `count` is one byte, or 255 and a word. A `span` is a word that holds the
//! length of what follows. Every recursive type passes through a span, so stepping over a value
//! takes time and stack in proportion to its type, not its size.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

/// The fact that a value is owned data, which nothing can change through `&`.
pub const PLAIN: u8 = 1;
/// The fact that no other call can write to a value while this one runs.
pub const CELL_FREE: u8 = 2;
/// The fact that a value is made of std's types alone and shares nothing, so its methods reach nothing else.
pub const STD_ONLY: u8 = 4;
/// The fact that no field which the model leaves out can be a raw pointer.
pub const SEALED: u8 = 8;
/// The fact that a value's bytes refer to nothing else on the tape and are the same in every view, so that notes can
/// stand in for them. A [`Part`] has it only if it is a field, as its own type models it.
pub const FLAT: u8 = 16;
/// The fact that the model is all there is to a value, so that two keys with one model are one key.
pub const EXACT: u8 = 32;
/// The fact that no type in a value has an invariant.
pub const LAWLESS: u8 = 64;
pub const ALL_FACTS: u8 = PLAIN | CELL_FREE | STD_ONLY | SEALED | FLAT | EXACT | LAWLESS;
/// The facts of a value that only a `&mut` to it can change.
pub(crate) const FIXED: u8 = PLAIN | SEALED;

/// How a value lies on a tape.
pub enum Schema {
    /// Its bytes, after a `count` if their number varies.
    Leaf(Leaf),
    /// Its parts.
    Record(Record),
    /// A `count` that picks the variant, then its parts. With `tags`, it is the value's own one byte.
    Enum { variants: &'static [Record], tags: Option<&'static [u8]> },
    /// 0 and so many zeros of `padding`, or 1 and the value. With `niche`, it is the option's own one byte,
    /// or else a box alone, for which `NO_BOX` stands if there is none.
    Option { some: &'static Schema, niche: bool, padding: usize },
    /// `len` items of `width` bytes each. A `count` comes first unless the type fixes it.
    Block { item: &'static Schema, width: usize, len: Option<usize> },
    /// A word that counts the items, and a `span`. In it are the items, each after its key, and then a
    /// word for every `STRIDE` of them, which says how far from the first item they end.
    Items { kind: Kind, key: &'static Schema, value: &'static Schema },
    /// A word with the length of a row, then a flat sequence.
    Rows(&'static Schema),
    /// A `span` and the value.
    Boxed(&'static Schema),
    /// A `Link` byte and what it announces. The pointer is counted if it is an `Rc` or an `Arc`.
    Shared { target: &'static Schema, is_counted: bool },
    /// An `Access` byte, the addresses that it counts, and the value unless the cell was busy.
    Cell { value: &'static Schema, type_name: fn() -> &'static str },
    /// The address of a schema, a `span`, and a value of that schema, which the user's code computed.
    /// The user's signature may declare that schema. If it is opaque, no path leads into it.
    Computed { declared: Option<fn() -> &'static Schema>, is_opaque: bool },
    /// A byte that picks a schema, and a value of that.
    OneOf(&'static [&'static Schema]),
    /// Nothing. It matches every value.
    Any,
}

/// How many items of a collection lie between two of the places that its index holds.
pub(crate) const STRIDE: usize = 16;

/// The word that stands in the place of the span of a box that is absent.
pub(crate) const NO_BOX: usize = usize::MAX;

/// Where the object of a shared pointer is.
pub(crate) struct Link;

impl Link {
    /// No other pointer leads to it. A `span` and the object follow.
    pub const SOLE: u8 = 0;
    /// A word with its number follows, and then a `span` and the object.
    pub const HERE: u8 = 1;
    /// A word with its number follows. The object is recorded elsewhere, after a `span`.
    pub const ELSEWHERE: u8 = 2;
}

/// The bits of the byte that starts a cell.
pub(crate) struct Access;

impl Access {
    /// How many addresses other calls know the cell by. With none, no other call can reach it.
    pub const ADDRESSES: u8 = 0x3f;
    pub const THREAD_LOCAL: u8 = 0x40;
    /// It was locked or mutably borrowed.
    pub const BUSY: u8 = 0x80;
}

/// A value with no parts.
pub struct Leaf {
    pub(crate) name: &'static str,
    pub(crate) width: Option<usize>,
    pub(crate) order: Order,
    pub(crate) show: fn(&[u8], &mut String),
}

pub(crate) const fn leaf(name: &'static str, width: Option<usize>, show: fn(&[u8], &mut String)) -> Leaf {
    Leaf { name, width, order: Order::Bytes, show }
}

/// How the leaves of one type are sorted in a report.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Unsigned,
    Signed,
    Bytes,
}

/// What a collection's keys are, and how much its order matters.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The keys are positions, and are not recorded.
    Seq,
    /// Keys alone, in any order.
    Set,
    /// Entries in any order, even those whose keys have one model.
    Hashed,
    /// Entries in any order, but those of one key keep theirs.
    Grouped,
    /// Entries in order. Those of a set have the unit for a value.
    Ordered,
}

/// A struct, a tuple or a variant.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Record {
    pub name: &'static str,
    pub type_name: fn() -> &'static str,
    pub parts: &'static [Part],
    /// Whether its `Model::walk_parts` can leave parts out.
    pub is_derived: bool,
    /// The facts that its parts may have, as far as its other fields go.
    pub facts: u8,
    /// The fields that are not parts only because others are marked.
    pub unmarked: &'static [&'static str],
    /// All the fields that are no parts.
    pub skipped: &'static [&'static str],
    /// Whether it has a `Deref`, so that a name may be a field of its target.
    pub derefs: bool,
    /// Whether the type has an invariant.
    pub has_law: bool,
    /// Whether a field that is no part is marked `secret`.
    pub skips_a_secret: bool,
    /// The width of a value that is recorded as its own bytes, with each part at its `offset`.
    pub packed: Option<usize>,
}

impl Record {
    /// The record of a type that has a derived model, or a model from getters.
    #[must_use]
    pub const fn of<T: ?Sized>(name: &'static str, parts: &'static [Part]) -> Self {
        let type_name = core::any::type_name::<T>;
        Self {
            name,
            type_name,
            parts,
            is_derived: true,
            facts: ALL_FACTS,
            unmarked: &[],
            skipped: &[],
            derefs: false,
            has_law: false,
            skips_a_secret: false,
            packed: None,
        }
    }
}

/// Whether a part that may change whole needs no recording: it has no cell to claim, and no invariant hangs on it.
#[inline(always)]
pub(crate) const fn is_unseen(record: &Record, part: &Part) -> bool {
    part.facts & (CELL_FREE | LAWLESS) == CELL_FREE | LAWLESS && !record.has_law
}

/// The bits of the parts of a record, if notes can follow every one of them.
pub(crate) fn every_part(record: &Record) -> Option<u64> {
    let mut parts = record.parts;
    while let [Part { facts, .. }, rest @ ..] = parts {
        if *facts & FLAT == 0 {
            return None;
        }
        parts = rest;
    }
    let is_open = record.is_derived && record.packed.is_none() && record.parts.len() < 64;
    if is_open { Some((1 << record.parts.len()) - 1) } else { None }
}

/// One part of a [`Record`].
pub struct Part {
    pub name: &'static str,
    /// The field that holds it. It is empty if the part is computed from the whole object.
    pub field: &'static str,
    /// It is a function, since a constant cannot refer to itself.
    pub schema: fn() -> &'static Schema,
    pub facts: u8,
    pub offset: usize,
    pub groups: &'static [&'static str],
    pub secret: bool,
    pub views: Views,
}

/// The views that a part belongs to. The default view has the empty name.
pub enum Views {
    All,
    Only(&'static str),
    Except(&'static [&'static str]),
}

impl Part {
    /// A part that is the field of its name, in every view, and neither secret nor in a group.
    #[must_use]
    pub const fn new(name: &'static str, schema: fn() -> &'static Schema, facts: u8) -> Self {
        Self { name, field: name, schema, facts, offset: 0, groups: &[], secret: false, views: Views::All }
    }

    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, field: name, ..self }
    }

    /// Keeps notes from following it.
    #[must_use]
    pub const fn unfollowed(self) -> Self {
        Self { facts: self.facts & !FLAT, ..self }
    }

    #[inline(always)]
    pub(crate) const fn is_in(&self, view: &str) -> bool {
        matches!(self.views, Views::All) || self.views.include(view)
    }
}

impl Views {
    pub(crate) const fn include(&self, view: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(own) => is_same(own, view),
            Self::Except(others) => !includes(others, view),
        }
    }
}

/// `==` on names, for constants. Unoptimised it is also the quicker, since most names differ in length.
#[inline]
pub(crate) const fn is_same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (rest_a, rest_b);
    }
    true
}

#[inline]
pub(crate) const fn includes(mut names: &[&str], wanted: &str) -> bool {
    while let [name, rest @ ..] = names {
        if is_same(name, wanted) {
            return true;
        }
        names = rest;
    }
    false
}

/// The empty tuple.
pub(crate) const UNIT: &Schema =
    &Schema::Record(Record { is_derived: false, packed: Some(0), ..Record::of::<()>("", &[]) });

impl Schema {
    /// This schema, and every schema that a value of it is declared to be able to hold.
    pub(crate) fn closure(&'static self) -> Vec<&'static Self> {
        let (mut pending, mut met, mut all) = (Vec::from([self]), BTreeSet::new(), Vec::new());
        while let Some(schema) = pending.pop() {
            if !met.insert(core::ptr::from_ref(schema)) {
                continue;
            }
            all.push(schema);
            pending.extend(schema.records().iter().flat_map(|record| record.parts).map(|part| (part.schema)()));
            match schema {
                Self::Items { key, value, .. } => pending.extend([key, value]),
                Self::Option { some: inner, .. }
                | Self::Block { item: inner, .. }
                | Self::Rows(inner)
                | Self::Boxed(inner)
                | Self::Shared { target: inner, .. }
                | Self::Cell { value: inner, .. } => pending.push(inner),
                Self::OneOf(schemas) => pending.extend(*schemas),
                Self::Computed { declared, .. } => pending.extend(declared.map(|schema| schema())),
                _ => {}
            }
        }
        all
    }

    /// The number of bytes that each of its values takes, if that is plain to see.
    pub(crate) fn width(&self) -> Option<usize> {
        if let Self::Leaf(Leaf { width, .. }) | Self::Record(Record { packed: width, .. }) = self {
            *width
        } else {
            None
        }
    }

    /// Whether its own type has an invariant.
    pub(crate) const fn has_law(&self) -> bool {
        matches!(
            self,
            Self::Record(Record { has_law: true, .. })
                | Self::Enum { variants: [Record { has_law: true, .. }, ..], .. }
        )
    }

    /// Whether a value of it can hold a collection.
    pub(crate) fn has_collection(&'static self) -> bool {
        self.closure().iter().any(|schema| matches!(schema, Self::Items { .. } | Self::Block { len: None, .. }))
    }

    /// Its record, or those of its variants.
    pub(crate) fn records(&self) -> &[Record] {
        match self {
            Self::Record(record) => core::slice::from_ref(record),
            Self::Enum { variants, .. } => variants,
            _ => &[],
        }
    }

    /// Whether equal bytes under the two schemas are sure to be equal values.
    #[inline]
    pub(crate) fn agrees(&self, other: &Self) -> bool {
        if core::ptr::eq(self, other) {
            return true;
        }
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => is_same(a.name, b.name),
            (Self::Record(a), Self::Record(b))
            | (Self::Enum { variants: [a, ..], .. }, Self::Enum { variants: [b, ..], .. }) => {
                core::ptr::fn_addr_eq(a.type_name, b.type_name) || (a.type_name)() == (b.type_name)()
            }
            (Self::Block { item: a, len: m, .. }, Self::Block { item: b, len: n, .. }) => m == n && a.agrees(b),
            (Self::Option { some: a, niche: m, padding }, Self::Option { some: b, niche: n, padding: other }) => {
                m == n && padding == other && a.agrees(b)
            }
            (Self::Items { kind, key, value: a }, Self::Items { kind: other_kind, key: other_key, value: b }) => {
                kind == other_kind && key.agrees(other_key) && a.agrees(b)
            }
            (Self::OneOf(a), Self::OneOf(b)) => {
                a.len() == b.len() && a[0].agrees(b[0]) && (a.len() != 2 || a[1].agrees(b[1]))
            }
            _ => false,
        }
    }

    /// Whether a value of it is sure to hold no shared pointer and no cell. It looks `depth` records down.
    pub(crate) fn is_self_contained(&self, depth: u8) -> bool {
        match self {
            Self::Leaf(_) | Self::Block { .. } | Self::Any => true,
            Self::Option { some: inner, .. } | Self::Rows(inner) | Self::Boxed(inner) => inner.is_self_contained(depth),
            _ if depth == 0 => false,
            Self::Items { key, value, .. } => key.is_self_contained(depth - 1) && value.is_self_contained(depth - 1),
            Self::Record(_) | Self::Enum { .. } => {
                let mut parts = self.records().iter().flat_map(|record| record.parts);
                parts.all(|part| (part.schema)().is_self_contained(depth - 1))
            }
            _ => false,
        }
    }
}
