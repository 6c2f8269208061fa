//! Hashes and orders recorded values, to find candidates and to sort reports. Neither ever
//! decides that two values are equal.

use alloc::collections::BTreeMap;
use core::cmp::Ordering;

use super::bytes::{WORD, equal::word};
use super::{Cell, Node, Reader, Value, rank};
use crate::schema::{Kind, Schema};

/// How far a hash looks into a value. The bound makes it blind to where a cycle was entered.
const DEPTH: u8 = 12;

#[inline(always)]
#[expect(clippy::manual_rotate, reason = "that is a call when unoptimised")]
pub(crate) const fn mix(hash: u64, next: u64) -> u64 {
    ((hash << 23 | hash >> 41) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn digest(bytes: &[u8]) -> u64 {
    digest_at(bytes, 0, bytes.len())
}

/// A digest of some bytes of a tape.
#[inline(always)]
pub(crate) fn digest_at(bytes: &[u8], mut start: usize, end: usize) -> u64 {
    let mut hash = 0;
    while start + WORD <= end {
        hash = mix(hash, word(bytes, start) as u64);
        start += WORD;
    }
    if start == end {
        return mix(hash, 1);
    }
    // What is left is read as the end of one word, unless the tape starts too late for that.
    let mut last = 0;
    if end >= WORD {
        last = usize::from_le(word(bytes, end - WORD)) >> (8 * (WORD + start - end));
    } else {
        (start..end).rev().for_each(|at| last = last << 8 | bytes[at] as usize);
    }
    mix(hash, last as u64 + 1)
}

/// Says whether a cell is left out of a comparison because another call may have written to it.
pub(crate) type Excuses<'a> = &'a dyn Fn(&Cell) -> bool;

/// Gives values with equal models equal hashes.
#[derive(Default)]
pub(crate) struct Hasher<'a> {
    excuses: Option<Excuses<'a>>,
    /// Whether an object that was there before the body is hashed by the value that it had then.
    pub prefers_old: bool,
    has_met_hole: bool,
    shared: BTreeMap<(usize, u8), (u64, bool)>,
}

impl<'a> Hasher<'a> {
    pub fn new(excuses: Excuses<'a>) -> Self {
        Self { excuses: Some(excuses), ..Self::default() }
    }

    pub fn is_excused(&self, cell: &Cell) -> bool {
        self.excuses.is_some_and(|excuses| excuses(cell))
    }

    /// It is `None` for a value with a hole in it: a wildcard or a cell that is left out, which equals anything.
    pub fn hash(&mut self, reader: &Reader<'_>, value: Value) -> Option<u64> {
        self.has_met_hole = false;
        let hash = self.within(reader, value, DEPTH);
        if self.has_met_hole { None } else { Some(hash) }
    }

    /// The hash of the tuple that has these components.
    pub fn tuple(&mut self, reader: &Reader<'_>, components: &[Value]) -> Option<u64> {
        self.has_met_hole = false;
        let hash = components.iter().fold(0, |hash, &component| mix(hash, self.within(reader, component, DEPTH - 1)));
        (!self.has_met_hole).then_some(hash)
    }

    fn within(&mut self, reader: &Reader<'_>, value: Value, depth: u8) -> u64 {
        match reader.open(value) {
            Node::Leaf(_, bytes) => digest(bytes),
            _ if depth == 0 => 0,
            Node::Indirect(inner) => self.within(reader, inner, depth),
            Node::Shared(pointer) => {
                let Some((number, _)) = pointer.object else { return self.within(reader, pointer.target, depth) };
                let old =
                    reader.objects[0].get(number).map(|object| object.at[0]).filter(|&at| self.prefers_old && at != 0);
                let inner = Value { at: old.unwrap_or(pointer.target.at), ..pointer.target };
                if let Some(&(hash, hole)) = self.shared.get(&(inner.at, depth)) {
                    self.has_met_hole |= hole;
                    return hash;
                }
                self.shared.insert((inner.at, depth), (0, false));
                let hash = self.within(reader, inner, depth);
                self.shared.insert((inner.at, depth), (hash, self.has_met_hole));
                hash
            }
            Node::Cell(cell) if !cell.is_busy() && !self.is_excused(&cell) => self.within(reader, cell.value, depth),
            Node::Cell(_) | Node::Any => {
                self.has_met_hole = true;
                0
            }
            Node::Option(None) => 0,
            Node::Option(Some(inner)) => mix(1, self.within(reader, inner, depth - 1)),
            node @ (Node::Record(parts) | Node::Variant(parts)) => {
                let seed = if matches!(node, Node::Variant(_)) { digest(parts.record.name.as_bytes()) } else { 0 };
                reader.parts(parts).fold(seed, |hash, (_, part)| mix(hash, self.within(reader, part, depth - 1)))
            }
            Node::Items(entries) => reader.entries(entries).fold(0, |hash: u64, entry| {
                let entry = mix(self.within(reader, entry.key, depth - 1), self.within(reader, entry.value, depth - 1));
                if entries.kind == Kind::Seq { mix(hash, entry) } else { hash.wrapping_add(entry) }
            }),
        }
    }
}

/// Orders keys as their `Ord` usually would, and in a way that hash order has no part in.
pub(crate) fn order(reader: &Reader<'_>, a: Value, b: Value) -> Ordering {
    order_within(reader, a, b, 4)
}

fn order_within(reader: &Reader<'_>, a: Value, b: Value, depth: u8) -> Ordering {
    let (a, b) = (reader.peel(a), reader.peel(b));
    let in_turn = |a: &mut dyn Iterator<Item = Value>, b: &mut dyn Iterator<Item = Value>| loop {
        match (a.next(), b.next()) {
            (Some(a), Some(b)) => match order_within(reader, a, b, depth - 1) {
                Ordering::Equal => {}
                unequal => break unequal,
            },
            (a, b) => break a.is_some().cmp(&b.is_some()),
        }
    };
    let class = |node: &Node<'_>| match node {
        Node::Leaf(leaf, _) => (0, leaf.name),
        Node::Record(_) | Node::Variant(_) if depth > 0 => (1, ""),
        Node::Option(_) if depth > 0 => (2, ""),
        Node::Items(entries) if depth > 0 && entries.kind == Kind::Seq => (3, ""),
        _ => (4, ""),
    };
    let variant = |value: Value, node: &Node<'_>| match (value.schema, node) {
        (Schema::Enum { variants, .. }, Node::Variant(parts)) => {
            variants.iter().position(|v| v.name == parts.record.name)
        }
        _ => None,
    };
    let (left, right) = (reader.open(a), reader.open(b));
    match (left, right) {
        _ if class(&left) != class(&right) => class(&left).cmp(&class(&right)),
        (Node::Leaf(leaf, left), Node::Leaf(_, right)) => (rank(leaf, left), left).cmp(&(rank(leaf, right), right)),
        _ if class(&left).0 == 4 => Hasher::default().hash(reader, a).cmp(&Hasher::default().hash(reader, b)),
        (Node::Record(ours) | Node::Variant(ours), Node::Record(theirs) | Node::Variant(theirs)) => {
            variant(a, &left).cmp(&variant(b, &right)).then_with(|| {
                in_turn(&mut reader.parts(ours).map(|part| part.1), &mut reader.parts(theirs).map(|part| part.1))
            })
        }
        (Node::Option(ours), Node::Option(theirs)) => in_turn(&mut ours.into_iter(), &mut theirs.into_iter()),
        (Node::Items(ours), Node::Items(theirs)) => in_turn(
            &mut reader.entries(ours).map(|entry| entry.value),
            &mut reader.entries(theirs).map(|entry| entry.value),
        ),
        _ => Ordering::Equal,
    }
}
