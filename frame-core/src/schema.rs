//! What the bytes of a recorded model mean.
//!
//! A tape holds values alone, with no tags. Each type has one constant [`Schema`] that says how to
//! read them. Below, `count` is one byte, or 255 and a word; `span` is a word that holds the length
//! of what follows. Every recursive type passes through a span, so stepping over a value takes
//! time and stack in proportion to its type, not its size. Zeros are a value of every schema.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

/// The name of a part, group, field or view.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) text: &'static str,
    /// Tells the names of one type apart in one instruction.
    pub(crate) id: u64,
}

/// Makes a `Name`.
#[must_use]
pub const fn name(text: &'static str) -> Name {
    Name { text, id: digest(text.as_bytes()) }
}

/// FNV-1a.
pub(crate) const fn digest(mut bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash
}

pub(crate) const fn includes(mut names: &[Name], id: u64) -> bool {
    while let [name, rest @ ..] = names {
        if name.id == id {
            return true;
        }
        names = rest;
    }
    false
}

/// The id of the view that every type has.
pub(crate) const DEFAULT_VIEW: u64 = 0;

/// Fact: the value is owned data, which nothing can change through `&`.
pub const PLAIN: u8 = 1;
/// Fact: no other call can write to the value while this one runs.
pub const CELL_FREE: u8 = 2;
/// Every fact.
pub const ALL_FACTS: u8 = PLAIN | CELL_FREE;

/// How a value lies on a tape.
pub enum Schema {
    /// Its bytes, after a `count` if their number varies.
    Leaf(Leaf),
    /// Its parts.
    Record(Record),
    /// A `count` that picks the variant, then its parts. With `tags`, the value's own one byte.
    Enum { variants: &'static [Record], tags: Option<&'static [u8]> },
    /// 0, or 1 and the value. With `niche`, the option's own one byte.
    Option { some: &'static Schema, niche: bool },
    /// `len` items of `width` bytes each; a `count` comes first unless the type fixes it.
    Block { item: &'static Schema, width: usize, len: Option<usize> },
    /// A word that counts the items, a `span`, and the items, each after its key if it has one.
    Items(Items),
    /// A word with the length of a row, then a flat sequence.
    Rows(&'static Schema),
    /// A `span` and the value.
    Boxed(&'static Schema),
    /// Twice a `span` and the value; or twice the distance back to where that stands, plus one.
    Shared(&'static Schema),
    /// A `Access` byte, an address if it needs one, and the value if it could be read.
    Cell(&'static Schema),
    /// The address of a schema, a `span`, and a value of that schema. If it is opaque, no path leads into it.
    Dynamic { is_opaque: bool },
    /// A byte that picks a schema, and a value of that.
    OneOf(&'static [&'static Schema]),
    /// Nothing: it matches every value.
    Any,
}

/// Who could reach a cell when it was recorded.
pub(crate) struct Access;

impl Access {
    pub const BUSY: u8 = 0;
    pub const EXCLUSIVE: u8 = 1;
    pub const SHARED: u8 = 2;
    pub const THREAD_LOCAL: u8 = 3;
}

/// A value with no parts.
pub struct Leaf {
    pub(crate) name: Name,
    pub(crate) width: Option<usize>,
    pub(crate) order: Order,
    pub(crate) show: fn(&[u8], &mut String),
}

/// How the leaves of one type are sorted in a report.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Unsigned,
    Signed,
    Bytes,
}

/// A collection.
pub struct Items {
    pub(crate) kind: Kind,
    pub(crate) key: &'static Schema,
    pub(crate) value: &'static Schema,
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
pub struct Record {
    pub name: Name,
    pub type_name: fn() -> &'static str,
    pub parts: &'static [Part],
    /// The fields that it declares.
    pub fields: &'static [Name],
    /// The fields that are not parts only because others are marked.
    pub unmarked: &'static [&'static str],
    /// The width of a value that is recorded as its own bytes, with each part at its `offset`.
    pub packed: Option<usize>,
}

/// One part of a [`Record`].
pub struct Part {
    pub name: Name,
    /// The field that holds it.
    pub field: Name,
    /// A function, since a constant cannot refer to itself.
    pub schema: fn() -> &'static Schema,
    pub facts: u8,
    pub offset: usize,
    /// Whether it is likely to fit in a pocket.
    pub is_small: bool,
    pub groups: &'static [Name],
    pub secret: bool,
    /// The one view that it belongs to.
    pub view: Option<Name>,
    /// The views in which another part takes its place.
    pub overridden_in: &'static [Name],
}

impl Part {
    /// A public part of every view.
    pub(crate) const fn new(schema: fn() -> &'static Schema, facts: u8, is_small: bool) -> Self {
        let (name, groups, overridden_in): (_, &[Name], &[Name]) = (name(""), &[], &[]);
        Self { name, field: name, schema, facts, offset: 0, is_small, groups, secret: false, view: None, overridden_in }
    }

    /// Names the part, and keeps only those of its facts that are allowed.
    #[must_use]
    pub const fn named(self, text: &'static str, allowed_facts: u8) -> Self {
        Self { name: name(text), field: name(text), facts: self.facts & allowed_facts, ..self }
    }

    #[inline(always)]
    pub(crate) const fn is_in(&self, view: u64) -> bool {
        match self.view {
            Some(own) => own.id == view,
            None => view == DEFAULT_VIEW || !includes(self.overridden_in, view),
        }
    }
}

/// The empty tuple.
pub(crate) const UNIT: &Schema = &Schema::Record(Record {
    name: name(""),
    type_name: || "()",
    parts: &[],
    fields: &[],
    unmarked: &[],
    packed: Some(0),
});

impl Schema {
    /// Every struct, tuple and variant that a value is sure to be able to hold.
    pub(crate) fn records(&'static self) -> Vec<&'static Record> {
        let (mut pending, mut met, mut all) = (Vec::from([self]), BTreeSet::new(), Vec::new());
        while let Some(schema) = pending.pop() {
            let known = all.len();
            match schema {
                _ if !met.insert(core::ptr::from_ref(schema)) => {}
                Self::Record(record) => all.push(record),
                Self::Enum { variants, .. } => all.extend(*variants),
                Self::Items(items) => pending.extend([items.key, items.value]),
                Self::Option { some: inner, .. }
                | Self::Block { item: inner, .. }
                | Self::Rows(inner)
                | Self::Boxed(inner)
                | Self::Shared(inner)
                | Self::Cell(inner) => pending.push(inner),
                Self::Leaf(_) | Self::Dynamic { .. } | Self::OneOf(_) | Self::Any => {}
            }
            pending.extend(all[known..].iter().flat_map(|record| record.parts).map(|part| (part.schema)()));
        }
        all
    }

    /// Whether equal bytes under the two schemas are sure to be equal values.
    #[inline]
    pub(crate) fn agrees(&self, other: &Self) -> bool {
        if core::ptr::eq(self, other) {
            return true;
        }
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => a.name.id == b.name.id,
            (Self::Record(a), Self::Record(b))
            | (Self::Enum { variants: [a, ..], .. }, Self::Enum { variants: [b, ..], .. }) => {
                (a.type_name)() == (b.type_name)()
            }
            (Self::Block { item: a, len: m, .. }, Self::Block { item: b, len: n, .. }) => m == n && a.agrees(b),
            (Self::Option { some: a, niche: m }, Self::Option { some: b, niche: n }) => m == n && a.agrees(b),
            (Self::Items(a), Self::Items(b)) => a.kind == b.kind && a.key.agrees(b.key) && a.value.agrees(b.value),
            (Self::OneOf(a), Self::OneOf(b)) => a.len() == b.len() && a[0].agrees(b[0]),
            _ => false,
        }
    }
}

pub(crate) const fn leaf(text: &'static str, width: Option<usize>, show: fn(&[u8], &mut String)) -> Leaf {
    Leaf { name: name(text), width, order: Order::Bytes, show }
}
