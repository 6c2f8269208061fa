//! Compares two collections, element by element.

use alloc::vec::Vec;

use super::engine::{Diff, Task};
use super::findings::{Findings, Segment, Trail, What};
use super::pairing::Pair;
use super::quick;
use crate::mask::{Key, Level, Scope};
use crate::schema::{Kind, Schema};
use crate::tape::digest::order;
use crate::tape::{Entries, Entry, Form, Value};

/// An element whose bytes are not what they were.
#[derive(Clone, Copy)]
pub(super) struct Suspect {
    pub key: Key,
    pub what: What,
}

/// Two collections, and how far their comparison has come.
pub(super) struct Listing {
    /// The task that came to the collections.
    task: Task,
    pub level: Level,
    /// The two collections, whole and from the next element on.
    pub whole: [Entries; 2],
    pub rest: [Entries; 2],
    /// For maps and sets, the entries that may have changed, and how many of them have been looked at.
    pairs: Vec<Pair>,
    pub next: usize,
    /// The entries of an ordered map that are out of order.
    moves: Vec<Suspect>,
    /// The mask's mark, and the number of changes that had been found, when it began.
    mark: usize,
    total: usize,
}

/// The entries of a pair.
pub(super) fn entries(diff: &Diff<'_>, sides: &[Entries; 2], pair: Pair) -> [Option<Entry>; 2] {
    [0, 1].map(|side| {
        (pair[side] != 0).then(|| diff.reader.entry(&sides[side], sides[side].start + pair[side] as usize - 1))
    })
}

impl Diff<'_> {
    /// Starts on two collections, unless all their changes are allowed.
    pub(super) fn listing(
        &mut self,
        old: Entries,
        new: Entries,
        task: &Task,
        findings: Option<&Findings>,
    ) -> Option<Listing> {
        let (mut level, whole) = (self.mask.level(task.scope, &self.reader)?, [old, new]);
        let (mut pairs, mut kept) = (Vec::new(), Vec::new());
        if old.kind != Kind::Seq {
            level = if self.exceeds_limit(&whole, level) { Level::CLOSED } else { level };
            pairs = self.pair(&whole, level);
            kept = self.kept(&whole, &mut pairs);
            pairs.retain(|&pair| !self.is_plainly_allowed(&whole, pair, level));
        }
        let total = findings.map_or(0, |findings| findings.total);
        let mut listing =
            Listing { task: *task, level, whole, rest: whole, pairs, next: 0, moves: Vec::new(), mark: 0, total };
        let choices: Vec<_> = self.mask.choices(level).collect();
        if !choices.is_empty() {
            if self.fits_choices(&mut listing, &kept, &choices) {
                return None;
            }
            (listing.rest, listing.next, listing.task.trail) = (whole, 0, Trail { is_overspent: true, ..task.trail });
        }
        listing.moves = self.moves(&kept, |diff, key| diff.scope(level, key, &[]).is_none());
        listing.moves.reverse();
        if findings.is_some_and(|findings| !findings.is_full()) {
            self.sort(&whole, &mut listing.pairs);
        }
        Some(Listing { mark: self.mask.mark(), ..listing })
    }

    /// Whether more entries have changed than a level has keys. Only a true map is sure not to repeat one.
    fn exceeds_limit(&mut self, sides: &[Entries; 2], level: Level) -> bool {
        let Some(limit) = self.mask.limit(level).filter(|_| sides[0].kind == Kind::Hashed) else { return false };
        let pairs = self.pair(sides, Level::CLOSED);
        let is_change = |&&pair: &&Pair| !matches!(entries(self, sides, pair), [Some(was), Some(is)] if self.allows(was.value, is.value, Scope::CLOSED));
        pairs.iter().filter(is_change).nth(limit).is_some()
    }

    /// Whether equal bytes are equal values, so that the quick comparison can be trusted on them.
    pub(super) fn is_in_step(&self, [old, new]: &[Entries; 2]) -> bool {
        let is_alike = |a: &Schema, b| a.agrees(b) && (!self.reader.has_aliases || a.is_self_contained(4));
        old.rows.is_none() && new.rows.is_none() && is_alike(old.key, new.key) && is_alike(old.value, new.value)
    }

    fn is_plainly_allowed(&mut self, sides: &[Entries; 2], pair: Pair, level: Level) -> bool {
        let ([was, is], mark) = (entries(self, sides, pair), self.mask.mark());
        let values = was.zip(is).map(|(was, is)| (was.value, is.value));
        if values.is_some_and(|(was, is)| self.reader.identical(was, is)) {
            return true;
        }
        let scope = was.or(is).and_then(|entry| self.scope(level, Key::Value(entry.key), &[]));
        let is_allowed = scope.is_none_or(|scope| {
            self.is_in_step(sides)
                && values.is_some_and(|(was, is)| quick::passes(&self.reader, &mut self.mask, &was, is.at, scope))
        });
        self.mask.release(mark);
        is_allowed
    }

    /// The next element whose bytes differ.
    pub(super) fn next_suspect(&self, listing: &mut Listing) -> Option<Suspect> {
        if listing.whole[0].kind != Kind::Seq {
            let [was, is] = entries(self, &listing.whole, *listing.pairs.get(listing.next)?);
            listing.next += 1;
            let shown = |entry: Entry| if listing.whole[0].is_set() { entry.key } else { entry.value };
            return Some(Suspect {
                key: Key::Value(was.or(is)?.key),
                what: What::Values(was.map(shown), is.map(shown)),
            });
        }
        let (is_in_step, [old, new]) = (self.is_in_step(&listing.whole), &mut listing.rest);
        // A row that is not there is an empty one, so that its elements come and go one by one.
        let no_row = old.rows.map(|_| Value { form: Form::Row(0), ..Value::new(old.value, 0) });
        loop {
            if is_in_step {
                self.reader.skip_equal(old, new);
            }
            let position = old.position.max(new.position);
            let run =
                if is_in_step && old.width.is_some() { self.mask.allowed_run(listing.level, position) } else { 0 };
            if run > 0 && old.len + new.len > 0 {
                self.reader.skip_entries(old, run);
                self.reader.skip_entries(new, run);
                continue;
            }
            match [self.reader.next_entry(old), self.reader.next_entry(new)].map(|entry| entry.map(|entry| entry.value))
            {
                [None, None] => return None,
                [Some(was), Some(is)] if self.reader.identical(was, is) => {}
                [was, is] => {
                    return Some(Suspect {
                        key: Key::Position(position),
                        what: What::Values(was.or(no_row), is.or(no_row)),
                    });
                }
            }
        }
    }

    /// The task for the next element that may have changed outside the frame.
    pub(super) fn next_element(&mut self, listing: &mut Listing, mut findings: Option<&mut Findings>) -> Option<Task> {
        self.depth = listing.task.depth;
        if let Some(findings) = findings.as_deref_mut().filter(|findings| findings.is_full()) {
            findings.total += self.count_leaves(listing);
        }
        while let Some(Suspect { key, what }) = self.next_suspect(listing).or_else(|| listing.moves.pop()) {
            // A displaced object keeps its scope until the end.
            if self.graph.is_none() {
                self.mask.release(listing.mark);
            }
            if let Some(scope) = self.scope(listing.level, key, &[]).filter(|&scope| !self.may_appear(what, scope)) {
                return Some(Task { what, scope, segment: Some(Segment::Key(key)), ..listing.task });
            }
        }
        if let Some(findings) = findings.filter(|findings| findings.total > listing.total + 1 && !findings.is_full()) {
            findings.is_reordered |= self.is_reordered(&listing.whole);
        }
        None
    }

    /// Whether a change is an element's appearing, and its scope allows that.
    pub(super) fn may_appear(&self, change: What, scope: Scope) -> bool {
        let is_absent = |old: Option<Value>| old.is_none_or(|old| old.form == Form::Row(0));
        matches!(change, What::Values(old, Some(_)) if is_absent(old)) && self.mask.may_appear(scope)
    }

    /// Counts the rest of the changes at once, if they are to numbers that nothing allows to change.
    fn count_leaves(&self, listing: &mut Listing) -> usize {
        let [old, new] = listing.rest;
        let (Some(width), Schema::Leaf(_), true) = (old.width, old.value, listing.task.scope.is_closed()) else {
            return 0;
        };
        let len = if self.is_in_step(&listing.whole) { old.len.min(new.len) } else { 0 };
        listing.rest.iter_mut().for_each(|side| side.advance(len, len * width));
        (0..len).filter(|item| !self.reader.are_equal(old.at + item * width, new.at + item * width, width)).count()
    }

    /// Whether two sequences seem to hold the same elements. It only decides whether a report gives a hint.
    fn is_reordered(&mut self, sides: &[Entries; 2]) -> bool {
        let (reader, hasher) = (&self.reader, &mut self.hasher);
        let mut sum = |side| {
            reader.entries(side).try_fold(0_u64, |sum, entry| Some(sum.wrapping_add(hasher.hash(reader, entry.value)?)))
        };
        sides[0].kind == Kind::Seq
            && sides[0].len == sides[1].len
            && sum(sides[0]).is_some_and(|old| Some(old) == sum(sides[1]))
    }

    /// Sorts by key all of a short list, and as much of a long one as a report could show.
    fn sort(&self, sides: &[Entries; 2], pairs: &mut [Pair]) {
        const SORTED: usize = 4096;
        let key = |pair: &Pair| {
            let side = (pair[0] == 0) as usize;
            Value::new(sides[side].key, sides[side].start + pair[side] as usize - 1)
        };
        let by_key = |a: &Pair, b: &Pair| order(&self.reader, key(a), key(b)).then((a[0] == 0, a).cmp(&(b[0] == 0, b)));
        if pairs.len() > SORTED {
            pairs.select_nth_unstable_by(SORTED, by_key);
        }
        let sorted = pairs.len().min(SORTED);
        pairs[..sorted].sort_unstable_by(by_key);
    }
}
