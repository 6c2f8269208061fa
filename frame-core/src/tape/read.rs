//! Reads recorded values where they lie. Nothing is decoded that is not looked at.

use super::bytes::equal::{are_equal, word};
use super::bytes::{LONG, WORD};
use super::value::{Cell, Entries, Form, Node, Object, Parts, Pointer, Value};
use crate::schema::{Access, Leaf, Link, NO_BOX, Order, Part, Record, Schema, UNIT};

/// The tape reads as zeros past its end, so a wrong `Model` impl can do no worse than give a wrong verdict.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'t> {
    pub bytes: &'t [u8],
    /// The schemas that computed values name.
    pub schemas: &'t [&'static Schema],
    /// The objects that pointers name, before the position `split` and from it on.
    pub objects: [&'t [Object]; 2],
    pub split: usize,
    pub view: &'static str,
    /// Whether equal bytes may be different values, because a pointer's object lies elsewhere.
    pub has_aliases: bool,
}

impl<'t> Reader<'t> {
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        if at < self.bytes.len() { self.bytes[at] } else { 0 }
    }

    #[inline(always)]
    pub fn word(&self, at: usize) -> usize {
        word(self.bytes, at)
    }

    /// Whether the `len` bytes at `a` are those at `b`.
    #[inline(always)]
    pub fn are_equal(&self, a: usize, b: usize, len: usize) -> bool {
        are_equal(self.bytes, a, b, len)
    }

    /// A count, and where it ends.
    #[inline(always)]
    pub fn count(&self, at: usize) -> (usize, usize) {
        match self.byte(at) {
            LONG => (self.word(at + 1), at + 1 + WORD),
            count => (count as usize, at + 1),
        }
    }

    /// Where the value that starts at `at` ends.
    #[inline(always)]
    pub fn skip(&self, schema: &'static Schema, at: usize) -> usize {
        match schema {
            Schema::Leaf(Leaf { width: Some(width), .. }) | Schema::Record(Record { packed: Some(width), .. }) => {
                at + *width
            }
            _ => self.skip_varying(schema, at),
        }
    }

    fn skip_varying(&self, schema: &'static Schema, at: usize) -> usize {
        match schema {
            Schema::Leaf(_) => {
                let (len, at) = self.count(at);
                at + len
            }
            Schema::Record(record) => self.skip_parts(record, at),
            Schema::Option { some: Schema::Boxed(_), niche: true, .. } => {
                if self.word(at) == NO_BOX {
                    at + WORD
                } else {
                    self.spanned(at)
                }
            }
            Schema::Enum { tags: Some(_), .. } | Schema::Option { niche: true, .. } => at + 1,
            Schema::Enum { variants, .. } => match self.count(at) {
                (index, at) if index < variants.len() => self.skip_parts(&variants[index], at),
                (_, at) => at,
            },
            Schema::Option { padding, .. } if self.byte(at) == 0 => at + 1 + *padding,
            Schema::Option { some, .. } => self.skip(some, at + 1),
            Schema::Block { width, len: Some(len), .. } => at + *len * *width,
            Schema::Block { width, .. } => {
                let (len, at) = self.count(at);
                at + len * *width
            }
            Schema::Items { .. } | Schema::Computed { .. } => self.spanned(at + WORD),
            Schema::Rows(flat) => self.skip(flat, at + WORD),
            Schema::Boxed(_) => self.spanned(at),
            Schema::Shared { .. } => match self.byte(at) {
                Link::SOLE => self.spanned(at + 1),
                Link::HERE => self.spanned(at + 1 + WORD),
                _ => at + 1 + WORD,
            },
            Schema::Cell { value, .. } => {
                let inside = at + 1 + (self.byte(at) & Access::ADDRESSES) as usize * WORD;
                if self.byte(at) & Access::BUSY == 0 { self.skip(value, inside) } else { inside }
            }
            Schema::OneOf(schemas) => self.skip(schemas.get(self.byte(at) as usize).unwrap_or(&UNIT), at + 1),
            Schema::Any => at,
        }
    }

    /// The end of what the span at `span` measures.
    #[inline(always)]
    pub(super) fn spanned(&self, span: usize) -> usize {
        span + WORD + self.word(span)
    }

    fn skip_parts(&self, record: &'static Record, mut at: usize) -> usize {
        let mut parts = record.parts;
        while let [part, rest @ ..] = parts {
            if part.is_in(self.view) {
                at = self.skip((part.schema)(), at);
            }
            parts = rest;
        }
        at
    }

    pub fn open(&self, Value { schema, at, form }: Value) -> Node<'t> {
        let parts = |record, at| Parts { record, at, index: 0, omitted: 0 };
        if let Form::Row(len) = form {
            return Node::Items(Entries { len, value: schema, ..self.items(UNIT, at) });
        }
        match *schema {
            Schema::Leaf(ref leaf) => {
                let (len, at) = if let Some(width) = leaf.width { (width, at) } else { self.count(at) };
                Node::Leaf(leaf, self.bytes.get(at..at + len).unwrap_or_default())
            }
            Schema::Record(ref record) => Node::Record(Parts {
                omitted: if let Form::Without(bits) = form { bits } else { 0 },
                ..parts(record, at)
            }),
            Schema::Enum { variants, tags } => {
                let (index, at) = match tags {
                    Some(tags) => (tags.iter().position(|&tag| tag == self.byte(at)).unwrap_or(0), at),
                    None => self.count(at),
                };
                if index < variants.len() { Node::Variant(parts(&variants[index], at)) } else { Node::Any }
            }
            Schema::Option { some, niche: true, .. } => {
                let is_some = match some {
                    Schema::Enum { tags: Some(tags), .. } => tags.contains(&self.byte(at)),
                    Schema::Boxed(_) => self.word(at) != NO_BOX,
                    _bool => self.byte(at) <= 1,
                };
                Node::Option(is_some.then_some(Value::new(some, at)))
            }
            Schema::Option { some, .. } => Node::Option((self.byte(at) != 0).then_some(Value::new(some, at + 1))),
            Schema::Block { .. } | Schema::Items { .. } => Node::Items(self.items(schema, at)),
            Schema::Rows(flat) => {
                let (flat, row) = (self.items(flat, at + WORD), self.word(at).max(1));
                Node::Items(Entries { len: flat.len.div_ceil(row), rows: Some((row, flat.len)), ..flat })
            }
            Schema::Boxed(inner) => Node::Indirect(Value::new(inner, at + WORD)),
            Schema::Shared { target, is_counted } => {
                let (side, number) = ((at >= self.split) as usize, self.word(at + 1));
                let (at, object) = match (self.byte(at), self.objects[side].get(number)) {
                    (Link::SOLE, _) | (_, None) => (at + 1 + WORD, None),
                    (_, Some(object)) => (object.at[side], Some((number, object.address))),
                };
                Node::Shared(Pointer { target: Value::new(target, at), is_counted, object })
            }
            Schema::Cell { value, type_name } => {
                let (access, addresses) = (self.byte(at), (self.byte(at) & Access::ADDRESSES) as usize);
                let address = if addresses == 0 { 0 } else { self.word(at + 1) };
                Node::Cell(Cell { at, access, address, type_name, value: Value::new(value, at + 1 + addresses * WORD) })
            }
            Schema::Computed { .. } => {
                let named = self.schemas.iter().find(|&&schema| address(schema) == self.word(at));
                Node::Indirect(Value::new(named.unwrap_or(&UNIT), at + 2 * WORD))
            }
            Schema::OneOf(schemas) => {
                Node::Indirect(Value::new(schemas.get(self.byte(at) as usize).unwrap_or(&UNIT), at + 1))
            }
            Schema::Any => Node::Any,
        }
    }

    /// The addresses that other calls know a cell by.
    pub fn addresses(&self, cell: &Cell) -> impl Iterator<Item = usize> {
        (0..(cell.access & Access::ADDRESSES) as usize).map(|nth| self.word(cell.at + 1 + nth * WORD))
    }

    /// Steps through pointers and readable cells. A ring of nothing else is left as it is.
    #[inline]
    pub fn peel(&self, mut value: Value) -> Value {
        let mut steps = 0;
        while steps < 64 && !matches!(value.schema, Schema::Leaf(_) | Schema::Record(_) | Schema::Enum { .. }) {
            match self.open(value) {
                Node::Indirect(inner) | Node::Shared(Pointer { target: inner, .. }) => value = inner,
                Node::Cell(cell) if !cell.is_busy() => value = cell.value,
                _ => break,
            }
            steps += 1;
        }
        value
    }

    pub fn next_part(&self, parts: &mut Parts) -> Option<(&'static Part, Value)> {
        while let Some(part) = parts.record.parts.get(parts.index) {
            parts.index += 1;
            if !part.is_in(self.view) || is_set(parts.omitted, parts.index - 1) {
                continue;
            }
            if parts.record.packed.is_some() && parts.omitted == 0 {
                return Some((part, Value::new((part.schema)(), parts.at + part.offset)));
            }
            let value = Value::new((part.schema)(), parts.at);
            parts.at = self.skip(value.schema, value.at);
            return Some((part, value));
        }
        None
    }

    pub fn parts(&self, mut parts: Parts) -> impl Iterator<Item = (&'static Part, Value)> {
        core::iter::from_fn(move || self.next_part(&mut parts))
    }

    /// Where a value ends that has all its parts.
    #[inline]
    pub(super) fn end(&self, value: Value) -> usize {
        match value.form {
            Form::Row(len) => (0..len).fold(value.at, |at, _| self.skip(value.schema, at)),
            _ => self.skip(value.schema, value.at),
        }
    }

    /// Whether the bytes alone show that two values are equal. Unequal bytes show nothing.
    #[inline]
    pub fn identical(&self, a: Value, b: Value) -> bool {
        let is_comparable = match (a.form, b.form) {
            (Form::Whole, Form::Whole) => true,
            (Form::Row(m), Form::Row(n)) => m == n,
            _ => false,
        };
        is_comparable
            && a.schema.agrees(b.schema)
            && self.are_equal(a.at, b.at, self.end(a) - a.at)
            && (!self.has_aliases || a.schema.is_self_contained(4))
    }

    /// An integer's rank among all those of its sign, as [`rank_signed`] gives for signed ones.
    pub fn rank(&self, value: Value) -> Option<u128> {
        match self.open(self.peel(value)) {
            Node::Leaf(leaf, bytes) => rank(leaf, bytes),
            _ => None,
        }
    }

    /// Whether a value is of a schema, or has one of it close inside.
    pub fn holds(&self, value: Value, schema: &Schema) -> bool {
        let (mut pending, mut budget) = (alloc::vec![value], 0..256);
        while let (Some(value), Some(_)) = (pending.pop(), budget.next()) {
            if value.schema.agrees(schema) {
                return true;
            }
            self.inside(self.open(value), |_, inner| pending.push(inner));
        }
        false
    }

    /// Calls `each` on the values that lie directly inside a node, each with the part that it is.
    /// It passes over a collection that can hold no pointer and no cell.
    pub fn inside(&self, node: Node<'_>, mut each: impl FnMut(Option<&'static Part>, Value)) {
        match node {
            Node::Indirect(inner) | Node::Option(Some(inner)) | Node::Shared(Pointer { target: inner, .. }) => {
                each(None, inner);
            }
            Node::Cell(cell) if !cell.is_busy() => each(None, cell.value),
            Node::Record(parts) | Node::Variant(parts) => {
                self.parts(parts).for_each(|(part, value)| each(Some(part), value));
            }
            Node::Items(entries) if !(entries.key.is_self_contained(4) && entries.value.is_self_contained(4)) => {
                self.entries(entries).flat_map(|entry| [entry.key, entry.value]).for_each(|value| each(None, value));
            }
            _ => {}
        }
    }
}

pub(crate) fn rank(leaf: &Leaf, bytes: &[u8]) -> Option<u128> {
    let (mut wide, spare) = ([0; 16], 128 - 8 * bytes.len().clamp(1, 16));
    if leaf.order == Order::Bytes {
        return None;
    }
    // The integer goes to the top of the wide one, so that a shift can extend its sign.
    let top = if cfg!(target_endian = "little") { 16 - bytes.len()..16 } else { 0..bytes.len() };
    wide[top].copy_from_slice(bytes);
    Some(match leaf.order {
        Order::Signed => rank_signed(i128::from_ne_bytes(wide) >> spare),
        _ => u128::from_ne_bytes(wide) >> spare,
    })
}

/// Maps signed integers to unsigned ones, keeping their order.
pub(crate) const fn rank_signed(value: i128) -> u128 {
    value.abs_diff(i128::MIN)
}

#[inline(always)]
pub(crate) fn address(schema: &'static Schema) -> usize {
    &raw const *schema as usize
}

/// Whether the part at `index` is among `bits`, which speak only of the first 64.
#[inline(always)]
pub(crate) const fn is_set(bits: u64, index: usize) -> bool {
    index < 64 && bits >> index & 1 == 1
}
