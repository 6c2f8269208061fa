//! Following a mask into the elements of a collection.

use super::{Cursor, Mask, NO_SELECTOR, Pick, Scope, Selector, Slot};
use crate::digest::{Hasher, mix};
use crate::read::{Node, Reader, Value};
use crate::site::Step;

/// A scope at a collection, ready to be asked about many keys.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    start: usize,
    /// From here on each cursor picks one key, and they are sorted by fingerprint.
    sorted: usize,
    end: usize,
}

/// The key of an element.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Position(usize),
    Value(Value),
}

/// How keys are told apart.
pub(crate) trait Keys {
    fn reader(&self) -> Reader<'_>;
    /// May deny that two keys are equal, if that only makes the caller stricter.
    fn equal(&mut self, a: Value, b: Value) -> bool;
    /// Whether equal keys are sure to have equal hashes.
    fn hashable(&self) -> bool;
    /// Whether the caller holds a level to its [`limit`](Mask::limit), and so may let such keys pick all.
    fn counts_unseen(&self) -> bool;
}

/// With more cursors than this, a level is worth sorting.
const FEW: usize = 8;

impl Mask {
    /// If the scope picks just one position of a sequence: that, and what [`element`](Self::element)
    /// would give for it. This is the commonest frame, and is spared the making of a level.
    #[inline]
    pub fn sole_position(&mut self, scope: Scope) -> Option<(usize, Option<Scope>)> {
        let start = scope.start();
        if scope.end() != start + 1 {
            return None;
        }
        let cursor = &self.cursors.items[start];
        let (mut steps, mut selector, mut end) = (cursor.steps, cursor.selector, usize::MAX);
        if selector == NO_SELECTOR {
            let [Step::Keys(first, last), rest @ ..] = steps else { return None };
            let slot = &self.slots.items[cursor.slots + *first];
            if (*last - *first != 1) || (slot.start == slot.end) {
                return None;
            }
            (selector, end, steps) = (slot.start, slot.end, rest);
        }
        let &Selector { pick: Pick::Positions(first, last), continues, .. } = &self.selectors.items[selector] else {
            return None;
        };
        if (first != last) || ((end != usize::MAX) && (end - selector != 1 + continues as usize)) {
            return None;
        }
        if let (false, []) = (continues, steps) {
            return Some((first, None));
        }
        let (mark, slots) = (self.cursors.len, cursor.slots);
        self.cursors.push(Cursor { steps, slots, selector: if continues { selector + 1 } else { NO_SELECTOR } });
        Some((first, Some(self.since(mark))))
    }

    /// Readies a scope for a collection, or gives `None` if all its elements may change.
    pub fn level(&mut self, scope: Scope, keys: &impl Keys) -> Option<Level> {
        let start = self.cursors.len;
        let (mut index, end) = (scope.start(), scope.end());
        while index < end {
            let cursor = self.cursors.items[index];
            index += 1;
            match cursor.steps {
                _ if cursor.selector != NO_SELECTOR => self.cursors.push(cursor),
                [Step::EveryPart] => return None,
                [Step::Keys(first, end), steps @ ..] => {
                    let mut slot = cursor.slots + *first;
                    while slot < cursor.slots + *end {
                        self.fork(Cursor { steps, ..cursor }, self.slots.items[slot]);
                        slot += 1;
                    }
                }
                _ => {}
            }
        }
        let end = self.cursors.len;
        let sorted = if end - start > FEW { self.sort(start, keys) } else { end };
        Some(Level { start, sorted, end })
    }

    /// Adds a cursor for each key in a slot.
    #[inline]
    fn fork(&mut self, cursor: Cursor, slot: Slot) {
        let (mut selector, mut first) = (slot.start, true);
        while selector < slot.end {
            if first {
                self.cursors.push(Cursor { selector, ..cursor });
            }
            first = !self.selectors.items[selector].continues;
            selector = self.after(selector);
        }
    }

    /// The selector after this one and its components.
    #[inline]
    pub fn after(&self, selector: usize) -> usize {
        match self.selectors.items[selector].pick {
            Pick::Tuple(len) => (0..len).fold(selector + 1, |next, _| self.after(next)),
            _ => selector + 1,
        }
    }

    /// Sorts the cursors that pick one key to the end, and says where they begin.
    #[cold]
    fn sort(&mut self, start: usize, keys: &impl Keys) -> usize {
        let mut sorted = start;
        for index in start..self.cursors.len {
            let selector = self.cursors.items[index].selector;
            if let Some(fingerprint) = self.fingerprint(selector, keys) {
                self.selectors.items[selector].fingerprint = fingerprint;
            } else {
                self.cursors.items.swap(sorted, index);
                sorted += 1;
            }
        }
        self.cursors.items[sorted..self.cursors.len]
            .sort_unstable_by_key(|cursor| self.selectors.items[cursor.selector].fingerprint);
        sorted
    }

    fn fingerprint_at(&self, cursor: usize) -> u64 {
        self.selectors.items[self.cursors.items[cursor].selector].fingerprint
    }

    /// The first sorted cursor of a level whose fingerprint is at least `least`, or the level's end.
    fn seek(&self, level: Level, least: u64) -> usize {
        let sorted = &self.cursors.items[level.sorted..level.end];
        level.sorted + sorted.partition_point(|cursor| self.selectors.items[cursor.selector].fingerprint < least)
    }

    fn fingerprint(&self, selector: usize, keys: &impl Keys) -> Option<u64> {
        match self.selectors.items[selector].pick {
            Pick::Positions(first, last) if first == last => Some(first as u64),
            _ if !keys.hashable() => None,
            Pick::Equal(value) => Some(Hasher::default().hash(&keys.reader(), value)),
            Pick::Tuple(len) => self.selectors.items[selector + 1..][..len].iter().try_fold(0, |hash, component| {
                let Pick::Equal(value) = component.pick else { return None };
                Some(mix(hash, Hasher::default().component(&keys.reader(), value)))
            }),
            _ => None,
        }
    }

    /// The cursors of a level that hold a `?`, each with a number that its equals share.
    pub fn choices(&self, level: Level) -> impl Iterator<Item = (usize, usize)> {
        (level.start..level.sorted).filter_map(|index| {
            let Cursor { selector, steps, .. } = self.cursors.items[index];
            let picks = &self.selectors.items[selector..self.after(selector)];
            let class = match picks {
                [Selector { continues: false, .. }] if steps.is_empty() => 0,
                [Selector { continues: false, .. }] => steps.as_ptr().addr(),
                _ => selector + 1,
            };
            picks.iter().any(|selector| matches!(selector.pick, Pick::AnyOne)).then_some((index, class))
        })
    }

    /// The most keys that a level picks, if some cannot be compared and each is just one.
    pub fn limit(&self, level: Level) -> Option<usize> {
        let mut picks =
            self.cursors.items[level.start..level.end].iter().map(|cursor| self.selectors.items[cursor.selector].pick);
        (picks.clone().any(|pick| matches!(pick, Pick::Unseen))
            && picks.all(|pick| matches!(pick, Pick::Unseen | Pick::AnyOne | Pick::Equal(_))))
        .then_some(level.end - level.start)
    }

    /// The scope of an element, or `None` if it may change, appear or disappear. `chosen` holds
    /// the [`choices`](Self::choices) that are spent on it.
    pub fn element(&mut self, level: Level, key: Key, chosen: &[usize], keys: &mut impl Keys) -> Option<Scope> {
        let mark = self.cursors.len;
        let mut index = level.start;
        while index < level.sorted {
            let is_chosen = !matches!(chosen, []) && chosen.contains(&index);
            if self.follow(index, key, is_chosen, mark, keys) {
                return None;
            }
            index += 1;
        }
        if index < level.end {
            let fingerprint = match key {
                Key::Position(position) => position as u64,
                Key::Value(value) => Hasher::default().hash(&keys.reader(), value),
            };
            index = self.seek(level, fingerprint);
            while index < level.end && self.fingerprint_at(index) == fingerprint {
                if self.follow(index, key, false, mark, keys) {
                    return None;
                }
                index += 1;
            }
        }
        Some(self.since(mark))
    }

    /// Moves a cursor into the element, if it picks it. Is true if its path ends there.
    #[inline]
    fn follow(&mut self, index: usize, key: Key, chosen: bool, mark: usize, keys: &mut impl Keys) -> bool {
        let mut cursor = self.cursors.items[index];
        if !self.picks(cursor.selector, key, chosen, keys) {
            return false;
        }
        if self.selectors.items[cursor.selector].continues {
            cursor.selector = self.after(cursor.selector);
        } else if let [] = cursor.steps {
            return true;
        } else {
            // Two keys may pick one element, but a `?` further on is still only one.
            let is_twin = |other: &Cursor| {
                other.selector == NO_SELECTOR && other.slots == cursor.slots && core::ptr::eq(other.steps, cursor.steps)
            };
            if self.cursors.len > mark && self.cursors.live()[mark..].iter().any(is_twin) {
                return false;
            }
            cursor.selector = NO_SELECTOR;
        }
        self.cursors.push(cursor);
        false
    }

    fn picks(&self, selector: usize, key: Key, chosen: bool, keys: &mut impl Keys) -> bool {
        match (self.selectors.items[selector].pick, key) {
            (Pick::Every, _) => true,
            (Pick::AnyOne, _) => chosen,
            (Pick::Unseen, _) => keys.counts_unseen(),
            (Pick::Positions(first, last), Key::Position(position)) => first <= position && position <= last,
            (Pick::Equal(value), Key::Value(key)) => keys.equal(value, key),
            (Pick::Ranks(first, last, _), Key::Value(key)) => {
                keys.reader().rank(key).is_some_and(|rank| (first..=last).contains(&rank))
            }
            (Pick::Tuple(len), Key::Value(key)) => {
                let Node::Record(mut parts) = keys.reader().open(keys.reader().peel(key)) else { return false };
                let mut component = selector + 1;
                (0..len).all(|_| {
                    let this = core::mem::replace(&mut component, 0);
                    component = self.after(this);
                    let part = keys.reader().next_part(&mut parts);
                    part.is_some_and(|(_, part)| self.picks(this, Key::Value(part), chosen, keys))
                })
            }
            _ => false,
        }
    }

    /// The first position from `from` on that some cursor of the level picks, and how many in a
    /// row are then sure to be allowed whole.
    pub fn next_picked(&self, level: Level, from: usize) -> (usize, usize) {
        let (mut next, mut run) = (usize::MAX, 0);
        let mut index = level.start;
        while index < level.sorted {
            let cursor = self.cursors.items[index];
            let selector = self.selectors.items[cursor.selector];
            index += 1;
            let (first, last) = match selector.pick {
                Pick::Positions(first, last) if from <= last && first <= last => {
                    (if first < from { from } else { first }, last)
                }
                Pick::Every => (from, usize::MAX),
                _ => continue,
            };
            if first < next {
                let ends = !selector.continues && matches!(cursor.steps, []);
                (next, run) = (first, if ends { (last - first).saturating_add(1) } else { 0 });
            }
        }
        if index < level.end {
            let later = Some(self.seek(level, from as u64)).filter(|&later| later < level.end);
            match later.and_then(|later| usize::try_from(self.fingerprint_at(later)).ok()) {
                Some(position) if position < next => return (position, 0),
                _ => {}
            }
        }
        (next, run)
    }
}
