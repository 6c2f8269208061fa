//! Finds the counterpart of each entry of a map or set.

use alloc::vec;
use alloc::vec::Vec;

use super::engine::Diff;
use crate::digest::order;
use crate::mask::Scope;
use crate::read::{Entry, Value};

const NONE: usize = usize::MAX;

/// The values with one model, as two lists of indices: the old ones and the new.
struct Class {
    sample: Value,
    hash: Option<u64>,
    /// The class before it in its bucket.
    next: usize,
    first: [usize; 2],
    last: [usize; 2],
    count: [usize; 2],
}

/// The old and the new index of one entry, either of which may be missing.
pub(super) type Match = [Option<usize>; 2];

/// Gives the scope at a key.
type ScopeOf<'a, D> = dyn Fn(&mut D, Value) -> Option<Scope> + 'a;

impl Diff<'_> {
    /// Calls `each` with the old and the new indices of every set of equal values, in order.
    fn classify(&mut self, sides: [&[Value]; 2], mut each: impl FnMut(&mut Self, [&mut Vec<usize>; 2])) {
        let mut buckets = vec![NONE; sides[0].len().max(sides[1].len()).next_power_of_two() * 2];
        let mut next = sides.map(|side| vec![NONE; side.len()]);
        let (mut classes, mut with_holes) = (Vec::<Class>::with_capacity(sides[0].len()), Vec::new());
        let mut join = |classes: &mut Vec<Class>, class: usize, side: usize, index: usize| {
            let class = &mut classes[class];
            match class.last[side] {
                NONE => class.first[side] = index,
                last => next[side][last] = index,
            }
            class.last[side] = index;
            class.count[side] += 1;
        };
        let found = |classes: &mut Vec<Class>, sample, hash, next| {
            classes.push(Class { sample, hash, next, first: [NONE; 2], last: [NONE; 2], count: [0; 2] });
            classes.len() - 1
        };
        for (side, values) in sides.into_iter().enumerate() {
            for (index, &value) in values.iter().enumerate() {
                self.hasher.met_hole = false;
                let hash = self.hasher.hash(&self.reader, value);
                if self.hasher.met_hole {
                    with_holes.push((side, index, value));
                    continue;
                }
                #[expect(clippy::cast_possible_truncation)]
                let bucket = (hash ^ hash >> 32) as usize & (buckets.len() - 1);
                let mut class = buckets[bucket];
                while class != NONE
                    && !(classes[class].hash == Some(hash) && self.allows(classes[class].sample, value, Scope::CLOSED))
                {
                    class = classes[class].next;
                }
                if class == NONE {
                    class = found(&mut classes, value, Some(hash), buckets[bucket]);
                    buckets[bucket] = class;
                }
                join(&mut classes, class, side, index);
            }
        }
        // A value with a hole in it equals many. It goes with one that has no counterpart yet.
        for (side, index, value) in with_holes {
            let lonely = classes.iter().position(|class| {
                class.count[side] < class.count[1 - side] && self.allows(class.sample, value, Scope::CLOSED)
            });
            let class = lonely.unwrap_or_else(|| found(&mut classes, value, None, NONE));
            join(&mut classes, class, side, index);
        }
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for class in &classes {
            for (side, members) in [&mut old, &mut new].into_iter().enumerate() {
                members.clear();
                let mut index = class.first[side];
                while index != NONE {
                    members.push(index);
                    index = next[side][index];
                }
            }
            each(self, [&mut old, &mut new]);
        }
    }

    /// Matches entries by key. Those of a repeated key are matched in order, unless `scope_of` is
    /// given: then their order means nothing, and they are matched so that the least changes.
    pub(super) fn pair(&mut self, old: &[Entry], new: &[Entry], scope_of: Option<&ScopeOf<'_, Self>>) -> Vec<Match> {
        let keys = [old, new].map(|side| side.iter().map(|entry| entry.key).collect::<Vec<_>>());
        let mut matches = Vec::with_capacity(old.len());
        self.classify([&keys[0], &keys[1]], |diff, [olds, news]| {
            if let (Some(scope_of), true) = (scope_of, olds.len() > 1 || news.len() > 1) {
                let key = olds.first().map_or_else(|| new[news[0]].key, |&index| old[index].key);
                let Some(scope) = scope_of(diff, key) else { return };
                diff.drop_unchanged([old, new], &mut [olds, news], scope);
            }
            in_order(olds, news, &mut matches);
        });
        matches
    }

    /// Takes out the values of one key that have a counterpart, and sorts the rest.
    fn drop_unchanged(&mut self, entries: [&[Entry]; 2], members: &mut [&mut Vec<usize>; 2], scope: Scope) {
        let values =
            [0, 1].map(|side| members[side].iter().map(|&index| entries[side][index].value).collect::<Vec<_>>());
        let mut left = [Vec::new(), Vec::new()];
        self.classify([&values[0], &values[1]], |_, equal| {
            let matched = equal[0].len().min(equal[1].len());
            for side in 0..2 {
                left[side].extend(equal[side][matched..].iter().map(|&member| members[side][member]));
            }
        });
        let [old, new] = &mut left;
        if scope.0 != 0 {
            old.retain(|&was| {
                let is = new.iter().position(|&is| self.allows(entries[0][was].value, entries[1][is].value, scope));
                is.map(|position| new.remove(position)).is_none()
            });
        }
        for (side, mut left) in left.into_iter().enumerate() {
            left.sort_by(|&a, &b| order(&self.reader, entries[side][a].value, entries[side][b].value));
            *members[side] = left;
        }
    }
}

fn in_order(old: &[usize], new: &[usize], matches: &mut Vec<Match>) {
    for nth in 0..old.len().max(new.len()) {
        matches.push([old.get(nth).copied(), new.get(nth).copied()]);
    }
}

/// The indices of the fewest positions without which the rest are in order.
pub(super) fn moved(positions: impl Iterator<Item = usize>) -> Vec<usize> {
    // For each length, the run in order that ends lowest: its last position and index.
    let (mut ends, mut before) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (index, position) in positions.enumerate() {
        let len = ends.partition_point(|end| end.0 < position);
        before.push(len.checked_sub(1).map(|shorter| ends[shorter].1));
        match ends.get_mut(len) {
            Some(end) => *end = (position, index),
            None => ends.push((position, index)),
        }
    }
    let mut stayed = vec![false; before.len()];
    core::iter::successors(ends.last().map(|end| end.1), |&index| before[index]).for_each(|index| stayed[index] = true);
    (0..stayed.len()).filter(|&index| !stayed[index]).collect()
}
