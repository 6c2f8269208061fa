//! Follows a mask into the elements of a collection.

use alloc::vec::Vec;

use super::{Cursor, Mask, NO_SELECTOR, Pick, Scope, Selector, Slot, Step};
use crate::schema::Schema;
use crate::tape::digest::Hasher;
use crate::tape::{Node, Reader, Value};

/// A scope at a collection, ready to be asked about many keys.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    start: usize,
    /// From here on each cursor picks one key, and they are sorted by fingerprint.
    sorted: usize,
    end: usize,
}

impl Level {
    /// The level at which nothing may change.
    pub const CLOSED: Self = Self { start: 0, sorted: 0, end: 0 };

    pub fn is_closed(self) -> bool {
        self.start == self.end
    }
}

/// The key of an element.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Position(usize),
    Value(Value),
}

/// A way to tell keys apart.
pub(crate) trait Keys {
    fn reader(&self) -> &Reader<'_>;

    /// It may deny that two keys are equal, if that only makes its caller stricter.
    fn equal(&mut self, a: Value, b: Value) -> bool;

    /// Whether a key that cannot be compared picks every key. The caller must then hold the level to its
    /// [`limit`](Mask::limit).
    fn counts_unseen(&self) -> bool;
}

/// A reader takes two keys to be equal only if their bytes show it.
impl Keys for &Reader<'_> {
    fn reader(&self) -> &Reader<'_> {
        self
    }

    fn equal(&mut self, a: Value, b: Value) -> bool {
        let (a, b) = (self.peel(a), self.peel(b));
        if self.identical(a, b) {
            return true;
        }
        // A tuple of references has other bytes than the tuple that it stands for.
        let Schema::Record(_) = a.schema else { return false };
        let (Node::Record(p), Node::Record(q)) = (self.open(a), self.open(b)) else { return false };
        p.record.name == q.record.name
            && p.record.parts.len() == q.record.parts.len()
            && self.parts(p).zip(self.parts(q)).all(|((_, a), (_, b))| self.identical(self.peel(a), self.peel(b)))
    }

    fn counts_unseen(&self) -> bool {
        false
    }
}

/// With more cursors than this, a level is worth sorting.
const FEW: usize = 8;

impl Mask {
    /// If the scope picks just one position of a sequence, this gives that position and what
    /// [`element`](Self::element) would give for it. The commonest frame is thus spared a level.
    #[inline]
    pub fn sole_position(&mut self, scope: Scope) -> Option<(usize, Option<Scope>)> {
        if scope.end != scope.start + 1 {
            return None;
        }
        let Cursor { mut step, end, mut selector } = self.cursors.items[scope.start];
        let mut selectors = 0;
        if selector == NO_SELECTOR {
            let Step::Keys(first, last) = self.steps.items[step] else { return None };
            let slot = &self.slots.items[first];
            if last - first != 1 || slot.start == slot.end {
                return None;
            }
            selector = slot.start;
            selectors = slot.end - slot.start;
            step += 1;
        }
        let &Selector { pick: Pick::Positions(first, last), continues, .. } = &self.selectors.items[selector] else {
            return None;
        };
        if first != last || selectors > 1 + continues as usize {
            return None;
        }
        if !continues && step == end {
            return Some((first, None));
        }
        self.cursors.push(Cursor { step, end, selector: if continues { selector + 1 } else { NO_SELECTOR } });
        Some((first, Some(self.since(self.cursors.len - 1))))
    }

    /// Readies a scope for a collection, or gives `None` if all its elements may change.
    pub fn level(&mut self, scope: Scope, reader: &Reader<'_>) -> Option<Level> {
        let start = self.cursors.len;
        let mut index = scope.start;
        while index < scope.end {
            let cursor = self.cursors.items[index];
            index += 1;
            if cursor.selector != NO_SELECTOR {
                self.cursors.push(cursor);
                continue;
            }
            match self.steps.items[cursor.step] {
                Step::EveryPart => return None,
                Step::Keys(..) if cursor.step + 1 == cursor.end && self.is_every_key(cursor.step) => return None,
                Step::Keys(mut slot, end) => {
                    while slot < end {
                        self.fork(Cursor { step: cursor.step + 1, ..cursor }, self.slots.items[slot]);
                        slot += 1;
                    }
                }
                Step::Part(_) | Step::Appears => {}
            }
        }
        let end = self.cursors.len;
        Some(Level { start, sorted: if end - start > FEW { self.sort(start, reader) } else { end }, end })
    }

    /// Whether a step picks every key.
    #[inline]
    pub fn is_every_key(&self, step: usize) -> bool {
        let Step::Keys(slot, _) = self.steps.items[step] else { return false };
        let Slot { start, end, .. } = self.slots.items[slot];
        start < end && matches!(self.selectors.items[start], Selector { pick: Pick::Every, continues: false, .. })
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
    fn sort(&mut self, start: usize, reader: &Reader<'_>) -> usize {
        let mut sorted = start;
        for index in start..self.cursors.len {
            let selector = self.cursors.items[index].selector;
            if let Some(fingerprint) = self.fingerprint(selector, reader) {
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

    fn fingerprint(&self, selector: usize, reader: &Reader<'_>) -> Option<u64> {
        let value = |selector: &Selector| if let Pick::Equal(value) = selector.pick { Some(value) } else { None };
        match self.selectors.items[selector].pick {
            Pick::Positions(first, last) if first == last => Some(first as u64),
            Pick::Equal(value) => Hasher::default().hash(reader, value),
            Pick::Tuple(len) => {
                let components: Option<Vec<_>> =
                    self.selectors.items[selector + 1..][..len].iter().map(value).collect();
                Hasher::default().tuple(reader, &components?)
            }
            _ => None,
        }
    }

    /// The sorted cursors of a level that may pick a key. A key with a hole in it may be any.
    #[cold]
    fn candidates(&self, level: Level, key: Key, reader: &Reader<'_>) -> core::ops::Range<usize> {
        let wanted = match key {
            Key::Position(position) => Some(position as u64),
            Key::Value(value) => Hasher::default().hash(reader, value),
        };
        let Some(wanted) = wanted else { return level.sorted..level.end };
        let fingerprint = |cursor: &Cursor| self.selectors.items[cursor.selector].fingerprint;
        let sorted = &self.cursors.items[level.sorted..level.end];
        let first = sorted.partition_point(|cursor| fingerprint(cursor) < wanted);
        let len = sorted[first..].iter().take_while(|cursor| fingerprint(cursor) == wanted).count();
        level.sorted + first..level.sorted + first + len
    }

    /// The cursors of a level that hold a `?`. Each comes with a number that it shares with those that
    /// allow just what it does, which is zero if that is a whole element.
    pub fn choices(&self, level: Level) -> impl Iterator<Item = (usize, usize)> {
        (level.start..level.sorted).filter_map(|index| {
            let Cursor { selector, step, end } = self.cursors.items[index];
            let picks = &self.selectors.items[selector..self.after(selector)];
            let class = match picks {
                [Selector { continues: false, .. }] if step == end => 0,
                [Selector { continues: false, .. }] => 2 * step + 1,
                _ => 2 * selector + 2,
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
            if self.enter(index, key, is_chosen, mark, keys) {
                return None;
            }
            index += 1;
        }
        if index < level.end
            && self.candidates(level, key, keys.reader()).any(|at| self.enter(at, key, false, mark, keys))
        {
            return None;
        }
        Some(self.since(mark))
    }

    /// Moves a cursor into the element, if it picks it. It is true if the cursor's path ends there.
    #[inline]
    fn enter(&mut self, index: usize, key: Key, chosen: bool, mark: usize, keys: &mut impl Keys) -> bool {
        let mut cursor = self.cursors.items[index];
        if !self.picks(cursor.selector, key, chosen, keys) {
            return false;
        }
        if self.selectors.items[cursor.selector].continues {
            cursor.selector = self.after(cursor.selector);
        } else if cursor.step == cursor.end {
            return true;
        } else {
            cursor.selector = NO_SELECTOR;
            // Two keys may pick one element, but a `?` further on is still only one.
            if self.cursors.len > mark && self.cursors.live()[mark..].contains(&cursor) {
                return false;
            }
        }
        self.cursors.push(cursor);
        false
    }

    fn picks(&self, selector: usize, key: Key, chosen: bool, keys: &mut impl Keys) -> bool {
        match (&self.selectors.items[selector].pick, key) {
            (Pick::Every, _) => true,
            (Pick::AnyOne, _) => chosen,
            (Pick::Unseen, _) => keys.counts_unseen(),
            (&Pick::Positions(first, last), Key::Position(position)) => first <= position && position <= last,
            (&Pick::Equal(value), Key::Value(key)) => keys.equal(value, key),
            (&Pick::Ranks(first, last, _), Key::Value(key)) => {
                keys.reader().rank(key).is_some_and(|rank| (first..=last).contains(&rank))
            }
            (&Pick::Tuple(len), Key::Value(key)) => {
                let Node::Record(mut parts) = keys.reader().open(keys.reader().peel(key)) else { return false };
                let mut component = selector + 1;
                (0..len).all(|_| {
                    let this = component;
                    component = self.after(this);
                    let part = keys.reader().next_part(&mut parts);
                    part.is_some_and(|(_, part)| self.picks(this, Key::Value(part), chosen, keys))
                })
            }
            _ => false,
        }
    }

    /// How many positions in a row, from this one on, one range of the level allows whole.
    pub fn allowed_run(&self, level: Level, position: usize) -> usize {
        let run = |cursor: &Cursor| match self.selectors.items[cursor.selector] {
            Selector { continues: true, .. } => 0,
            _ if cursor.step < cursor.end => 0,
            Selector { pick: Pick::Every, .. } => usize::MAX,
            Selector { pick: Pick::Positions(first, last), .. } if first <= position && position <= last => {
                (last - position).saturating_add(1)
            }
            _ => 0,
        };
        self.cursors.items[level.start..level.sorted].iter().map(run).max().unwrap_or(0)
    }
}
