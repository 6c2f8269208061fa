//! Hashes and orders recorded values, to find candidates and to sort reports. Neither ever
//! decides that two values are equal.

use alloc::collections::BTreeMap;
use core::cmp::Ordering;

use crate::overlap::Cells;
use crate::read::{Node, Reader, Value, rank};
use crate::schema::{Access, Kind, Schema, digest};

/// How far both look into a value. The bound makes them blind to where a cycle was entered.
const DEPTH: u8 = 12;

pub(crate) const fn mix(hash: u64, next: u64) -> u64 {
    (hash.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Gives values with equal models equal hashes.
#[derive(Default)]
pub(crate) struct Hasher<'a> {
    pub excused: Option<&'a Cells>,
    /// Set on meeting a wildcard or a cell that is left out, which equal values of any hash.
    pub met_hole: bool,
    shared: BTreeMap<(usize, u8), (u64, bool)>,
}

impl Hasher<'_> {
    pub fn hash(&mut self, reader: &Reader<'_>, value: Value) -> u64 {
        self.within(reader, value, DEPTH)
    }

    /// The hash of a component, as it counts towards that of its tuple.
    pub fn component(&mut self, reader: &Reader<'_>, value: Value) -> u64 {
        self.within(reader, value, DEPTH - 1)
    }

    fn within(&mut self, reader: &Reader<'_>, value: Value, depth: u8) -> u64 {
        match reader.open(value) {
            Node::Leaf(_, bytes) => digest(bytes),
            _ if depth == 0 => 0,
            Node::Indirect(inner) => self.within(reader, inner, depth),
            Node::Shared(inner) if !reader.has_aliases => self.within(reader, inner, depth),
            Node::Shared(inner) => {
                if let Some(&(hash, hole)) = self.shared.get(&(inner.at, depth)) {
                    self.met_hole |= hole;
                    return hash;
                }
                self.shared.insert((inner.at, depth), (0, false));
                let hash = self.within(reader, inner, depth);
                self.shared.insert((inner.at, depth), (hash, self.met_hole));
                hash
            }
            Node::Cell(cell)
                if cell.access != Access::BUSY && !self.excused.is_some_and(|cells| cells.contains(cell.address)) =>
            {
                self.within(reader, cell.value, depth)
            }
            Node::Cell(_) | Node::Any => {
                self.met_hole = true;
                0
            }
            Node::Option(None) => 0,
            Node::Option(Some(inner)) => mix(1, self.within(reader, inner, depth - 1)),
            node @ (Node::Record(parts) | Node::Variant(parts)) => {
                let seed = if matches!(node, Node::Variant(_)) { parts.record.name.id } else { 0 };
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
        Node::Leaf(leaf, _) => (0, leaf.name.id),
        Node::Record(_) | Node::Variant(_) if depth > 0 => (1, 0),
        Node::Option(_) if depth > 0 => (2, 0),
        Node::Items(entries) if depth > 0 && entries.kind == Kind::Seq => (3, 0),
        _ => (4, 0),
    };
    let variant = |value: Value, node: &Node<'_>| match (value.schema, node) {
        (Schema::Enum { variants, .. }, Node::Variant(parts)) => {
            variants.iter().position(|v| v.name.id == parts.record.name.id)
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
