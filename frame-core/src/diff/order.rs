//! Finds the entries of an ordered map that have moved.

use alloc::vec;
use alloc::vec::Vec;

use super::collections::Suspect;
use super::engine::Diff;
use super::findings::What;
use super::pairing::Pair;
use crate::mask::Key;
use crate::schema::Kind;
use crate::tape::{Entries, Value};

/// An entry of an ordered map that is there at both ends.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    key: Value,
    positions: (usize, usize),
}

impl Diff<'_> {
    /// The entries that two ordered maps both have, unless all of them are in the same order.
    pub(super) fn kept(&self, sides: &[Entries; 2], pairs: &mut [Pair]) -> Vec<Kept> {
        if sides.iter().any(|side| side.kind != Kind::Ordered) {
            return Vec::new();
        }
        pairs.sort_unstable();
        let kept = pairs.iter().filter(|pair| !pair.contains(&0));
        if kept.clone().is_sorted_by_key(|pair| pair[1]) {
            return Vec::new();
        }
        let starts = sides.map(|side| self.reader.entries(side).map(|entry| entry.key.at).collect::<Vec<_>>());
        let position = |side: usize, pair: &Pair| {
            starts[side].partition_point(|&at| at < sides[side].start + pair[side] as usize) - 1
        };
        let key = |pair: &Pair| Value::new(sides[0].key, sides[0].start + pair[0] as usize - 1);
        kept.map(|pair| Kept { key: key(pair), positions: (position(0, pair), position(1, pair)) }).collect()
    }

    /// The entries that have moved, among those that are not allowed to.
    pub(super) fn moves(&mut self, kept: &[Kept], mut is_allowed: impl FnMut(&mut Self, Key) -> bool) -> Vec<Suspect> {
        let bound: Vec<_> = kept.iter().filter(|entry| !is_allowed(self, Key::Value(entry.key))).collect();
        // There are two ways to tell it. The better names the entries that went furthest.
        let forwards = moved(bound.iter().map(|entry| entry.positions.1));
        let backwards = moved(bound.iter().rev().map(|entry| !entry.positions.1));
        let backwards = backwards.into_iter().rev().map(|index| bound.len() - 1 - index).collect();
        let distance = |moved: &Vec<usize>| {
            moved.iter().map(|&index| bound[index].positions.0.abs_diff(bound[index].positions.1)).sum::<usize>()
        };
        let suspect =
            |&Kept { key, positions: (from, to) }| Suspect { key: Key::Value(key), what: What::Moved(from, to) };
        core::cmp::max_by_key(backwards, forwards, distance).into_iter().map(|index| suspect(bound[index])).collect()
    }
}

/// The indices of the fewest positions without which the rest are in order.
fn moved(positions: impl Iterator<Item = usize>) -> Vec<usize> {
    // For each length, this holds the last position and index of the run in order that ends lowest.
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
