//! Compares two collections, element by element.

use alloc::vec::Vec;

use super::choices::{Choice, Claim};
use super::engine::{Diff, Task};
use super::findings::{Segment, Trail, What};
use super::pairing::moved;
use crate::digest::order;
use crate::mask::{Key, Level, Scope};
use crate::read::{Entries, Entry, Form, Node, Value, rank};
use crate::schema::Kind;

/// An element whose bytes are not what they were.
#[derive(Clone, Copy)]
struct Suspect {
    key: Key,
    what: What,
}

/// An entry of an ordered map that is there at both ends.
#[derive(Clone, Copy)]
struct Kept {
    key: Value,
    positions: (usize, usize),
}

impl Diff<'_> {
    /// Queues the elements that may have changed outside the frame, in the order of their keys.
    pub(super) fn items(&mut self, old: Entries, new: Entries, task: &Task, listed: bool, tasks: &mut Vec<Task>) {
        let mut level = None;
        if task.scope.0 != 0 {
            level = self.with_mask(|mask, keys| mask.level(task.scope, keys));
            if level.is_none() {
                return;
            }
        }
        level = level.filter(|&level| !self.exceeds_limit(old, new, level));
        let (mut suspects, kept) = match old.kind {
            Kind::Seq => (self.by_position(old, new), Vec::new()),
            _ => self.by_key(old, new, level),
        };
        let choices: Vec<_> = level.iter().flat_map(|&level| self.mask.choices(level)).collect();
        if !choices.is_empty() && self.fits_choices(level, &suspects, &kept, &choices) {
            return;
        }
        let allowed: Vec<_> =
            kept.iter().map(|entry| self.scope(level, Key::Value(entry.key), &[]).is_none()).collect();
        suspects.extend(moves(&kept, &allowed));
        if listed && old.kind != Kind::Seq {
            self.sort(&mut suspects);
        }
        let trail = Trail { overspent: task.trail.overspent || !choices.is_empty(), ..task.trail };
        for Suspect { key, what } in suspects {
            if let Some(scope) = self.scope(level, key, &[]) {
                tasks.push(Task::new(what, scope, trail, Some(Segment::Key(key))));
            }
        }
    }

    /// Whether more entries have changed than a level has keys. Only a true map is sure not to repeat one.
    fn exceeds_limit(&mut self, old: Entries, new: Entries, level: Level) -> bool {
        let Some(limit) = self.mask.limit(level).filter(|_| old.kind == Kind::Hashed && self.excused.is_empty()) else {
            return false;
        };
        let suspects = self.by_key(old, new, None).0;
        let is_change = |suspect: &&Suspect| !matches!(suspect.what, What::Values(Some(was), Some(is)) if self.allows(was, is, Scope::CLOSED));
        suspects.iter().filter(is_change).nth(limit).is_some()
    }

    fn by_position(&self, mut old: Entries, mut new: Entries) -> Vec<Suspect> {
        let (reader, mut suspects, mut position) = (self.reader, Vec::new(), 0);
        let width = old.width.filter(|_| old.width == new.width && old.value.agrees(new.value));
        // A row that is not there is an empty one, so that its elements come and go one by one.
        let no_row = old.rows.map(|_| Value { form: Form::Row(0), ..Value::new(old.value, 0) });
        loop {
            const STRIDE: usize = 64;
            if let Some(width) = width.filter(|_| position % STRIDE == 0 && old.len.min(new.len) >= STRIDE) {
                if reader.slice(old.at, STRIDE * width) == reader.slice(new.at, STRIDE * width) {
                    for side in [&mut old, &mut new] {
                        (side.at, side.len) = (side.at + STRIDE * width, side.len - STRIDE);
                    }
                    position += STRIDE;
                    continue;
                }
            }
            match (reader.next_entry(&mut old), reader.next_entry(&mut new)) {
                (None, None) => return suspects,
                (Some(was), Some(is)) if reader.identical(was.value, is.value) => {}
                (was, is) => {
                    let what =
                        What::Values(was.map(|entry| entry.value).or(no_row), is.map(|entry| entry.value).or(no_row));
                    suspects.push(Suspect { key: Key::Position(position), what });
                }
            }
            position += 1;
        }
    }

    /// The suspects of one key come together.
    fn by_key(&mut self, old: Entries, new: Entries, level: Option<Level>) -> (Vec<Suspect>, Vec<Kept>) {
        let kind = if old.kind == new.kind { old.kind } else { Kind::Hashed };
        let sides = [old, new].map(|side| self.reader.entries(side).collect::<Vec<Entry>>());
        let scope_of = |diff: &mut Self, key| diff.scope(level, Key::Value(key), &[]);
        let (mut suspects, mut kept) = (Vec::new(), Vec::new());
        for pair in self.pair(&sides[0], &sides[1], matches!(kind, Kind::Hashed | Kind::Set).then_some(&scope_of)) {
            let [was, is] = [0, 1].map(|side| pair[side].map(|index| sides[side][index]));
            let Some(Entry { key, .. }) = was.or(is) else { continue };
            if let (Kind::Ordered, [Some(from), Some(to)]) = (kind, pair) {
                kept.push(Kept { key, positions: (from, to) });
            }
            let shown = |entry: Entry| if old.is_set() { entry.key } else { entry.value };
            match (was, is) {
                (Some(was), Some(is)) if kind == Kind::Set || self.reader.identical(was.value, is.value) => {}
                _ => suspects.push(Suspect { key: Key::Value(key), what: What::Values(was.map(shown), is.map(shown)) }),
            }
        }
        (suspects, kept)
    }

    /// Whether the `?` of a level can be spent so that nothing is left to report.
    fn fits_choices(&mut self, level: Option<Level>, suspects: &[Suspect], kept: &[Kept], choices: &[Choice]) -> bool {
        let changes: Vec<_> = suspects.iter().map(|suspect| suspect.what).collect();
        let (mut claims, mut start) = (Vec::<Claim<'_>>::new(), 0);
        while start < suspects.len() && claims.len() <= choices.len() {
            let key = suspects[start].key;
            let len = 1 + suspects[start + 1..].iter().take_while(|next| self.is_same_key(key, next.key)).count();
            let claim = (key, &changes[start..start + len]);
            if !self.covers(level, claim, &[]) {
                claims.push(claim);
            }
            start += len;
        }
        self.spend(level, &claims, choices, &mut Vec::new(), &mut |diff, spent, free| {
            let allowed = kept.iter().map(|entry| {
                let key = Key::Value(entry.key);
                let claim = claims.iter().position(|claim| diff.is_same_key(claim.0, key));
                diff.scope(level, key, claim.map_or(&[], |claim| &spent[claim])).is_none()
            });
            let moves = moves(kept, &allowed.collect::<Vec<_>>());
            let claims: Vec<_> =
                moves.iter().map(|suspect| (suspect.key, core::slice::from_ref(&suspect.what))).collect();
            diff.spend(level, &claims, free, &mut Vec::new(), &mut |_, _, _| true)
        })
    }

    fn is_same_key(&mut self, a: Key, b: Key) -> bool {
        matches!((a, b), (Key::Value(a), Key::Value(b)) if self.allows(a, b, Scope::CLOSED))
    }

    /// Sorts by key: all of a short list, and as much of a long one as a report could show.
    fn sort(&self, suspects: &mut Vec<Suspect>) {
        const SORTED: usize = 4096;
        let reader = self.reader;
        let keys = suspects.iter().enumerate().filter_map(|(index, suspect)| {
            let Key::Value(key) = suspect.key else { return None };
            let leaf = match reader.open(reader.peel(key)) {
                Node::Leaf(leaf, bytes) => Some((leaf.name.id, rank(leaf, bytes), bytes)),
                _ => None,
            };
            Some((leaf, key, index))
        });
        let mut keys: Vec<_> = keys.collect();
        let by_key = |a: &(Option<_>, Value, usize), b: &(Option<_>, Value, usize)| {
            let keys = if let (Some(x), Some(y)) = (&a.0, &b.0) { Ord::cmp(x, y) } else { order(&reader, a.1, b.1) };
            keys.then(a.2.cmp(&b.2))
        };
        if keys.len() > SORTED {
            keys.select_nth_unstable_by(SORTED, by_key);
        }
        let sorted = keys.len().min(SORTED);
        keys[..sorted].sort_unstable_by(by_key);
        *suspects = keys.iter().map(|key| suspects[key.2]).collect();
    }
}

/// The entries that have moved, among those that are not `allowed` to.
fn moves(kept: &[Kept], allowed: &[bool]) -> Vec<Suspect> {
    let mut bound: Vec<_> =
        kept.iter().zip(allowed).filter(|(_, allowed)| !**allowed).map(|(entry, _)| *entry).collect();
    bound.sort_unstable_by_key(|entry| entry.positions);
    // Of two ways to tell it, the one that names the entries that went furthest.
    let forwards = moved(bound.iter().map(|entry| entry.positions.1));
    let backwards = moved(bound.iter().rev().map(|entry| !entry.positions.1))
        .into_iter()
        .map(|index| bound.len() - 1 - index)
        .collect();
    let distance = |moved: &Vec<usize>| {
        moved.iter().map(|&index| bound[index].positions.0.abs_diff(bound[index].positions.1)).sum::<usize>()
    };
    let moved = core::cmp::max_by_key(backwards, forwards, distance);
    let suspect =
        |entry: Kept| Suspect { key: Key::Value(entry.key), what: What::Moved(entry.positions.0, entry.positions.1) };
    moved.into_iter().map(|index| suspect(bound[index])).collect()
}
