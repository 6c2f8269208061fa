//! Reads recorded values where they lie. Nothing is decoded that is not looked at.

use crate::schema::{Access, Items, Kind, Leaf, Order, Part, Record, Schema, UNIT};
use crate::tape::{LONG, WORD};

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
    /// A watched record, written part by part, without those whose bits are set.
    Root(u64),
    /// So many items of the schema: one row of a flat sequence.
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
    /// An object that several pointers may lead to.
    Shared(Value),
    Cell(Cell),
    Any,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub access: u8,
    pub address: usize,
    pub value: Value,
}

/// The parts of a record that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub record: &'static Record,
    index: usize,
    at: usize,
    packed: bool,
    omitted: u64,
}

/// The entries of a collection that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub kind: Kind,
    pub len: usize,
    pub at: usize,
    pub key: &'static Schema,
    pub value: &'static Schema,
    /// The width of each item, if they all have one.
    pub width: Option<usize>,
    /// For rows: the length of one, and how many items are left.
    pub rows: Option<(usize, usize)>,
}

impl Entries {
    /// Whether the keys are all there is to it.
    pub fn is_set(&self) -> bool {
        self.kind == Kind::Set || (self.kind == Kind::Ordered && self.value.agrees(UNIT))
    }
}

/// An element of a sequence has no key; an element of a set is its key.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Value,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'t> {
    pub bytes: &'t [u8],
    /// The schemas that [`Schema::Dynamic`] values name.
    pub schemas: &'t [&'static Schema],
    pub view: u64,
    /// Whether any pointer leads back, so that equal bytes may be different values.
    pub has_aliases: bool,
}

impl<'t> Reader<'t> {
    /// The tape reads as zeros past its end.
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        if at < self.bytes.len() { self.bytes[at] } else { 0 }
    }

    fn word(&self, at: usize) -> usize {
        self.slice(at, WORD).first_chunk().map_or(0, |word| usize::from_ne_bytes(*word))
    }

    #[inline]
    pub fn slice(&self, at: usize, len: usize) -> &'t [u8] {
        if at + len <= self.bytes.len() { &self.bytes[at..at + len] } else { &[] }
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
    pub fn skip(&self, schema: &'static Schema, at: usize) -> usize {
        match schema {
            Schema::Leaf(Leaf { width: Some(width), .. }) => at + *width,
            Schema::Leaf(_) => {
                let (len, at) = self.count(at);
                at + len
            }
            Schema::Record(record) => self.skip_parts(record, at),
            Schema::Enum { tags: Some(_), .. } | Schema::Option { niche: true, .. } => at + 1,
            Schema::Enum { variants, .. } => {
                let (index, at) = self.count(at);
                variants.get(index).map_or(at, |variant| self.skip_parts(variant, at))
            }
            Schema::Option { some, .. } => match self.byte(at) {
                0 => at + 1,
                _ => self.skip(some, at + 1),
            },
            Schema::Block { width, len: Some(len), .. } => at + len * width,
            Schema::Block { width, .. } => {
                let (len, at) = self.count(at);
                at + len * width
            }
            Schema::Items(_) | Schema::Dynamic { .. } => at + 2 * WORD + self.word(at + WORD),
            Schema::Rows(flat) => self.skip(flat, at + WORD),
            Schema::Boxed(_) => at + WORD + self.word(at),
            Schema::Shared(_) => match self.word(at) {
                word if word % 2 == 0 => at + WORD + word / 2,
                _ => at + WORD,
            },
            Schema::Cell(inner) => match self.cell(inner, at) {
                Cell { access: Access::BUSY, value, .. } => value.at,
                Cell { value, .. } => self.skip(inner, value.at),
            },
            Schema::OneOf(schemas) => self.skip(schemas.get(usize::from(self.byte(at))).unwrap_or(&UNIT), at + 1),
            Schema::Any => at,
        }
    }

    fn skip_parts(&self, record: &'static Record, mut at: usize) -> usize {
        if let Some(width) = record.packed {
            return at + width;
        }
        let mut parts = record.parts;
        while let [part, rest @ ..] = parts {
            if part.is_in(self.view) {
                at = self.skip((part.schema)(), at);
            }
            parts = rest;
        }
        at
    }

    pub fn cell(&self, inner: &'static Schema, at: usize) -> Cell {
        match self.byte(at) {
            access @ (Access::BUSY | Access::EXCLUSIVE) => {
                Cell { access, address: 0, value: Value::new(inner, at + 1) }
            }
            access => Cell { access, address: self.word(at + 1), value: Value::new(inner, at + 1 + WORD) },
        }
    }

    pub fn open(&self, Value { schema, at, form }: Value) -> Node<'t> {
        let parts =
            |record: &'static Record, at| Parts { record, index: 0, at, packed: record.packed.is_some(), omitted: 0 };
        let seq = |value, len, at, width| Entries { kind: Kind::Seq, len, at, key: UNIT, value, width, rows: None };
        if let Form::Row(len) = form {
            return Node::Items(seq(schema, len, at, None));
        }
        match schema {
            Schema::Leaf(leaf) => {
                let (len, at) = leaf.width.map_or_else(|| self.count(at), |width| (width, at));
                Node::Leaf(leaf, self.slice(at, len))
            }
            Schema::Record(record) => Node::Record(match form {
                Form::Root(omitted) => Parts { packed: false, omitted, ..parts(record, at) },
                _ => parts(record, at),
            }),
            Schema::Enum { variants, tags } => {
                let (index, at) = match tags {
                    Some(tags) => (tags.iter().position(|&tag| tag == self.byte(at)).unwrap_or(0), at),
                    None => self.count(at),
                };
                variants.get(index).map_or(Node::Any, |variant| Node::Variant(parts(variant, at)))
            }
            Schema::Option { some, niche: true } => {
                let is_some = match some {
                    Schema::Enum { tags: Some(tags), .. } => tags.contains(&self.byte(at)),
                    _bool => self.byte(at) <= 1,
                };
                Node::Option(is_some.then_some(Value::new(some, at)))
            }
            Schema::Option { some, .. } => Node::Option((self.byte(at) != 0).then_some(Value::new(some, at + 1))),
            Schema::Block { item, width, len } => {
                let (len, at) = len.map_or_else(|| self.count(at), |len| (len, at));
                Node::Items(seq(item, len, at, Some(*width)))
            }
            Schema::Items(Items { kind, key, value }) => {
                Node::Items(Entries { kind: *kind, key, ..seq(value, self.word(at), at + 2 * WORD, None) })
            }
            Schema::Rows(flat) => match self.open(Value::new(flat, at + WORD)) {
                Node::Items(flat) => {
                    let row = self.word(at).max(1);
                    Node::Items(Entries {
                        len: flat.len.div_ceil(row),
                        rows: Some((row, flat.len)),
                        width: None,
                        ..flat
                    })
                }
                other => other,
            },
            Schema::Boxed(inner) => Node::Indirect(Value::new(inner, at + WORD)),
            Schema::Shared(inner) => {
                let word = self.word(at);
                Node::Shared(Value::new(inner, at + WORD - if word % 2 == 0 { 0 } else { word / 2 }))
            }
            Schema::Cell(inner) => Node::Cell(self.cell(inner, at)),
            Schema::Dynamic { .. } => {
                let named = self.schemas.iter().find(|&&schema| address(schema) == self.word(at));
                Node::Indirect(Value::new(named.unwrap_or(&UNIT), at + 2 * WORD))
            }
            Schema::OneOf(schemas) => {
                Node::Indirect(Value::new(schemas.get(usize::from(self.byte(at))).unwrap_or(&UNIT), at + 1))
            }
            Schema::Any => Node::Any,
        }
    }

    /// Steps through pointers and readable cells. A ring of nothing else is left as it is.
    #[inline]
    pub fn peel(&self, mut value: Value) -> Value {
        let mut steps = 0;
        while matches!(
            value.schema,
            Schema::Boxed(_) | Schema::Shared(_) | Schema::Cell(_) | Schema::Dynamic { .. } | Schema::OneOf(_)
        ) && steps < 64
        {
            match self.open(value) {
                Node::Indirect(inner) | Node::Shared(inner) => value = inner,
                Node::Cell(cell) if cell.access != Access::BUSY => value = cell.value,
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
            let value = Value::new((part.schema)(), parts.at + if parts.packed { part.offset } else { 0 });
            if !parts.packed {
                parts.at = self.skip(value.schema, value.at);
            }
            return Some((part, value));
        }
        None
    }

    pub fn parts(self, mut parts: Parts) -> impl Iterator<Item = (&'static Part, Value)> + use<'t> {
        core::iter::from_fn(move || self.next_part(&mut parts))
    }

    pub fn next_entry(&self, entries: &mut Entries) -> Option<Entry> {
        if entries.len == 0 {
            return None;
        }
        entries.len -= 1;
        let key = Value::new(entries.key, entries.at);
        let mut value = Value::new(entries.value, self.skip(key.schema, key.at));
        if let Some((row, left)) = &mut entries.rows {
            let len = (*row).min(*left);
            *left -= len;
            value.form = Form::Row(len);
        }
        entries.at = self.end(value);
        Some(Entry { key, value })
    }

    pub fn entries(self, mut entries: Entries) -> impl Iterator<Item = Entry> + use<'t> {
        core::iter::from_fn(move || self.next_entry(&mut entries))
    }

    #[inline]
    fn end(&self, value: Value) -> usize {
        match value.form {
            Form::Row(len) => (0..len).fold(value.at, |at, _| self.skip(value.schema, at)),
            _ => self.skip(value.schema, value.at),
        }
    }

    /// The bytes of a value that is not a watched record.
    #[inline]
    pub fn raw(&self, value: Value) -> &'t [u8] {
        self.slice(value.at, self.end(value) - value.at)
    }

    /// Whether the bytes alone show that two values are equal. Unequal bytes show nothing.
    pub fn identical(&self, a: Value, b: Value) -> bool {
        let comparable = match (a.form, b.form) {
            (Form::Whole, Form::Whole) => true,
            (Form::Row(m), Form::Row(n)) => m == n,
            _ => false,
        };
        comparable
            && (!self.has_aliases || is_pointer_free(a.schema, 4))
            && a.schema.agrees(b.schema)
            && self.raw(a) == self.raw(b)
    }

    /// An integer's rank among all those of its sign, as [`rank_signed`] gives for signed ones.
    pub fn rank(&self, value: Value) -> Option<u128> {
        match self.open(self.peel(value)) {
            Node::Leaf(leaf, bytes) => rank(leaf, bytes),
            _ => None,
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

/// Whether a value of the schema is sure to hold no pointer that leads back.
fn is_pointer_free(schema: &Schema, depth: u8) -> bool {
    match schema {
        Schema::Leaf(_) | Schema::Block { .. } | Schema::Enum { tags: Some(_), .. } => true,
        Schema::Option { some, .. } => is_pointer_free(some, depth),
        Schema::Record(record) => {
            depth > 0 && record.parts.iter().all(|part| is_pointer_free((part.schema)(), depth - 1))
        }
        _ => false,
    }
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
