//! Finds the counterpart of each entry of a map or a set.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::collections::entries;
use super::engine::Diff;
use crate::buffers::Table;
use crate::mask::{Key, Level, Scope};
use crate::schema::{Kind, Schema};
use crate::tape::digest::{mix, order};
use crate::tape::{Entries, Node, Value};

/// Where one entry lies in the old and in the new collection, plus one. It is zero where the entry is absent.
pub(super) type Pair = [u32; 2];

fn key(side: &Entries, offset: u32) -> Value {
    Value::new(side.key, side.start + offset as usize - 1)
}

impl Diff<'_> {
    /// Matches entries by key. Those at the start whose bytes are equal are left out.
    pub(super) fn pair(&mut self, sides: &[Entries; 2], level: Level) -> Vec<Pair> {
        let [mut old, mut new] = *sides;
        if self.is_in_step(sides) {
            self.reader.skip_equal(&mut old, &mut new);
        }
        let (mut table, mut others, mut holes) = (Table::<2>::new(old.len), Vec::new(), Vec::new());
        // The further entries of a key that is repeated, by the slot of its first.
        let mut repeated = BTreeMap::<usize, [Vec<u32>; 2]>::new();
        for (side, mut rest) in [old, new].into_iter().enumerate() {
            while rest.len > 0 {
                let Ok(offset) = u32::try_from(rest.at - rest.start + 1) else {
                    self.is_too_large = true;
                    return Vec::new();
                };
                self.reader.skip_entries(&mut rest, 1);
                let own = key(&rest, offset);
                let Some(hash) = self.hasher.hash(&self.reader, own) else {
                    holes.push((side, offset));
                    continue;
                };
                let slot = table.find(hash, |&[known, _]| self.is_key(key(&old, known), own, hash));
                match table.slots[slot] {
                    [0, _] if side == 1 => others.push([0, offset]),
                    pair if pair[side] == 0 => table.slots[slot][side] = offset,
                    _ => repeated.entry(slot).or_default()[side].push(offset),
                }
            }
        }
        for (slot, mut members) in repeated {
            let first = core::mem::take(&mut table.slots[slot]);
            (0..2).filter(|&side| first[side] != 0).for_each(|side| members[side].insert(0, first[side]));
            if old.kind != new.kind || matches!(old.kind, Kind::Hashed | Kind::Set) {
                let Some(scope) = self.scope(level, Key::Value(key(&old, first[0])), &[]) else { continue };
                self.drop_matches(sides, &mut members, scope);
            }
            let nth = |side: usize, nth: usize| members[side].get(nth).copied().unwrap_or(0);
            others.extend((0..members[0].len().max(members[1].len())).map(|index| [nth(0, index), nth(1, index)]));
        }
        let mut pairs = Vec::from(table.slots);
        pairs.retain(|pair| pair[0] != 0);
        pairs.reserve_exact(others.len());
        pairs.append(&mut others);
        // A key with a hole in it equals many. It goes with one that has no counterpart yet.
        for (side, offset) in holes {
            let fits = |pair: &&mut Pair| {
                pair[side] == 0
                    && self.allows(key(&sides[1 - side], pair[1 - side]), key(&sides[side], offset), Scope::CLOSED)
            };
            match pairs.iter_mut().find(fits) {
                Some(pair) => pair[side] = offset,
                None => pairs.push(if side == 0 { [offset, 0] } else { [0, offset] }),
            }
        }
        pairs
    }

    /// Whether a known key is the one that has this hash.
    fn is_key(&mut self, known: Value, wanted: Value, hash: u64) -> bool {
        self.reader.identical(known, wanted)
            || (!matches!((known.schema, wanted.schema), (Schema::Leaf(_), Schema::Leaf(_)))
                && self.hasher.hash(&self.reader, known) == Some(hash)
                && self.allows(known, wanted, Scope::CLOSED))
    }

    /// Takes out the entries of one key that have a counterpart, first those that are unchanged and then those
    /// that the scope allows for, and sorts the rest. So the entries are matched in the way that changes least.
    fn drop_matches(&mut self, sides: &[Entries; 2], members: &mut [Vec<u32>; 2], scope: Scope) {
        let value = |diff: &Self, side: usize, offset| {
            entries(diff, &[sides[side]; 2], [offset, 0])[0].map_or(key(&sides[side], offset), |entry| entry.value)
        };
        for scope in [Scope::CLOSED, scope].into_iter().take(2 - scope.is_closed() as usize) {
            let mut candidates = BTreeMap::<Option<u64>, Vec<u32>>::new();
            for offset in members[1].drain(..) {
                candidates.entry(self.masked_hash(value(self, 1, offset), scope, 8)).or_default().push(offset);
            }
            members[0].retain(|&offset| {
                let was = value(self, 0, offset);
                let hashes: Vec<_> = self
                    .masked_hash(was, scope, 8)
                    .map_or_else(|| candidates.keys().copied().collect(), |hash| [Some(hash), None].into());
                !hashes.iter().any(|hash| {
                    let Some(alike) = candidates.get_mut(hash) else { return false };
                    let found = alike.iter().rposition(|&is| self.allows(was, value(self, 1, is), scope));
                    found.map(|index| alike.swap_remove(index)).is_some()
                })
            });
            members[1].extend(candidates.into_values().flatten());
        }
        for (side, rest) in members.iter_mut().enumerate() {
            rest.sort_by(|&a, &b| order(&self.reader, value(self, side, a), value(self, side, b)));
        }
    }

    /// A hash of what the scope does not allow to change, so many layers down.
    fn masked_hash(&mut self, value: Value, scope: Scope, depth: u8) -> Option<u64> {
        if scope.is_closed() {
            return self.hasher.hash(&self.reader, value);
        }
        let (reader, mark) = (self.reader, self.mask.mark());
        let inner = |diff: &mut Self, value, scope: Option<Scope>| {
            scope.map_or(Some(0), |scope| diff.masked_hash(value, scope, depth - 1))
        };
        let hash = match reader.open(value) {
            _ if depth == 0 => Some(0),
            Node::Record(parts) => reader.parts(parts).try_fold(0, |hash, (part, value)| {
                let scope = self.mask.part(scope, part.name, part.groups);
                Some(mix(hash, inner(self, value, scope)?))
            }),
            Node::Indirect(value) | Node::Option(Some(value)) => inner(self, value, Some(scope)),
            Node::Shared(pointer) if self.graph.is_none() => inner(self, pointer.target, Some(scope)),
            Node::Cell(cell) if cell.is_busy() || self.hasher.is_excused(&cell) => None,
            Node::Cell(cell) => inner(self, cell.value, Some(scope)),
            Node::Items(entries) if entries.rows.is_none() => match self.mask.level(scope, &reader) {
                Some(level) if self.mask.choices(level).next().is_none() => {
                    reader.entries(entries).enumerate().try_fold(0_u64, |sum, (position, entry)| {
                        let key =
                            if entries.kind == Kind::Seq { Key::Position(position) } else { Key::Value(entry.key) };
                        let scope = self.scope(level, key, &[]);
                        Some(sum.wrapping_add(inner(self, entry.value, scope)?))
                    })
                }
                _ => Some(0),
            },
            Node::Any => None,
            _ => Some(0),
        };
        self.mask.release(mark);
        hash
    }
}
