//! The mask: a frame with its keys evaluated, followed one step at a time.
//!
//! Whoever descends into a model holds a [`Scope`], the paths that are still alive there, and asks
//! the mask for the scope of each part or element. Both the comparison in step and the full one
//! do it through this module.

use crate::digest::{Hasher, mix};
use crate::read::{Node, Reader, Value, is_set};
use crate::schema::{Name, includes};
use crate::site::{Site, Step};
use crate::stack::Stack;

/// What one key picks out at one level of a collection.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Every,
    /// `?`
    AnyOne,
    /// The positions from the first to the last.
    Positions(usize, usize),
    /// The integer keys from the first rank to the last, and whether they are signed.
    Ranks(u128, u128, bool),
    Equal(Value),
    /// A tuple, whose components are the picks that follow.
    Tuple(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Selector {
    pub pick: Pick,
    /// Whether the key goes on to a deeper level, as `(x, y)` does on nested sequences.
    pub continues: bool,
}

/// The selectors that one key of the frame came to: those of many keys, after `in`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub start: usize,
    pub end: usize,
    /// Whether the key is known to be used on nothing secret.
    pub public: bool,
}

/// A place in a path.
#[derive(Clone, Copy)]
struct Cursor {
    steps: &'static [Step],
    /// Where the slots of its frame begin.
    slots: usize,
    /// The selector that comes before `steps`, if any.
    selector: usize,
    fingerprint: u64,
}

const NO_SELECTOR: usize = usize::MAX;

/// The paths that are alive at some place in a model: a range of the mask's cursors.
#[derive(Clone, Copy)]
pub struct Scope {
    start: u32,
    pub(crate) len: u32,
}

impl Scope {
    /// Nothing here may change.
    pub const CLOSED: Self = Self { start: 0, len: 0 };

    /// The same for scopes that are the same.
    pub(crate) fn id(self) -> usize {
        if self.len == 0 { 0 } else { self.start as usize + 1 }
    }

    /// Set in `len` for the watched record itself, if some of its parts are omitted.
    pub(crate) const ROOT: u32 = 1 << 31;
    pub(crate) const CLOSED_ROOT: Self = Self { start: 0, len: Self::ROOT };

    #[inline(always)]
    #[must_use]
    pub fn is_closed(self) -> bool {
        self.len == 0
    }
}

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
}

/// With more cursors than this, a level is worth sorting.
const FEW: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Mask {
    pub selectors: Stack<Selector>,
    pub slots: Stack<Slot>,
    cursors: Stack<Cursor>,
}

impl Mask {
    pub fn footprint(&self) -> usize {
        self.selectors.footprint() + self.cursors.footprint()
    }

    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.cursors.len
    }

    /// Ends the scopes and levels made since `mark`.
    #[inline(always)]
    pub fn release(&mut self, mark: usize) {
        self.cursors.len = mark;
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "there are not four billion keys")]
    pub fn since(&self, mark: usize) -> Scope {
        Scope { start: mark as u32, len: (self.cursors.len - mark) as u32 }
    }

    /// Starts the paths of `root` whose guards are among `holding`. Is false if one allows all.
    #[inline]
    pub fn start(&mut self, site: &'static Site, root: usize, holding: u64, slots: usize) -> bool {
        let (mut index, len) = (0, site.paths.len());
        while index < len && (is_set(site.spent, index) || self.start_one(site, index, root, holding, slots)) {
            index += 1;
        }
        index == len
    }

    /// The same for one path.
    #[inline(always)]
    pub fn start_one(&mut self, site: &'static Site, path: usize, root: usize, holding: u64, slots: usize) -> bool {
        let path = &site.paths[path];
        if path.root == root && (matches!(site.clauses[path.clause].guard, None) || is_set(holding, path.clause)) {
            if let [] = path.steps {
                return false;
            }
            self.cursors.push(Cursor { steps: path.steps, slots, selector: NO_SELECTOR, fingerprint: 0 });
        }
        true
    }

    /// The scope in which every part may change.
    pub fn every_part(&mut self) -> Scope {
        let mark = self.cursors.len;
        self.cursors.push(Cursor { steps: &[Step::EveryPart], slots: 0, selector: NO_SELECTOR, fingerprint: 0 });
        self.since(mark)
    }

    /// The scope of a part, or `None` if all of it may change.
    pub fn part(&mut self, scope: Scope, name: u64, groups: &[Name]) -> Option<Scope> {
        let mark = self.cursors.len;
        let (mut index, end) = (scope.start as usize, (scope.start + scope.len) as usize);
        while index < end {
            let mut cursor = self.cursors.items[index];
            index += 1;
            match cursor.steps {
                // Keys on a record are keys on its only part.
                _ if cursor.selector != NO_SELECTOR => {}
                [Step::Keys(..), ..] => {}
                [Step::EveryPart] => return None,
                [Step::Part(step)] if step.id == name || includes(groups, step.id) => return None,
                [Step::Part(step), rest @ ..] if step.id == name => cursor.steps = rest,
                _ => continue,
            }
            self.cursors.push(cursor);
        }
        Some(self.since(mark))
    }

    /// If the scope picks just one position of a sequence: that, and what [`element`](Self::element)
    /// would give for it. This is the commonest frame, and is spared the making of a level.
    #[inline]
    pub fn sole_position(&mut self, scope: Scope) -> Option<(usize, Option<Scope>)> {
        let &Cursor { mut steps, slots, mut selector, .. } = &self.cursors.items[scope.start as usize];
        if selector == NO_SELECTOR {
            let [Step::Keys(first, end), rest @ ..] = steps else { return None };
            let slot = &self.slots.items[slots + *first];
            let len = if slot.start < slot.end { 1 + self.selectors.items[slot.start].continues as usize } else { 1 };
            if *end != *first + 1 || slot.end != slot.start + len {
                return None;
            }
            (selector, steps) = (slot.start, rest);
        }
        match self.selectors.items[selector] {
            Selector { pick: Pick::Positions(first, last), continues } if first == last && scope.len == 1 => {
                if let (false, []) = (continues, steps) {
                    return Some((first, None));
                }
                let mark = self.cursors.len;
                self.cursors.push(Cursor {
                    steps,
                    slots,
                    selector: if continues { selector + 1 } else { NO_SELECTOR },
                    fingerprint: 0,
                });
                Some((first, Some(self.since(mark))))
            }
            _ => None,
        }
    }

    /// Readies a scope for a collection, or gives `None` if all its elements may change.
    pub fn level(&mut self, scope: Scope, keys: &impl Keys) -> Option<Level> {
        let start = self.cursors.len;
        let (mut index, end) = (scope.start as usize, (scope.start + scope.len) as usize);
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
            match self.fingerprint(self.cursors.items[index].selector, keys) {
                Some(fingerprint) => self.cursors.items[index].fingerprint = fingerprint,
                None => {
                    self.cursors.items.swap(sorted, index);
                    sorted += 1;
                }
            }
        }
        self.cursors.items[sorted..self.cursors.len].sort_unstable_by_key(|cursor| cursor.fingerprint);
        sorted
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
            index += self.cursors.items[index..level.end].partition_point(|cursor| cursor.fingerprint < fingerprint);
            while index < level.end && self.cursors.items[index].fingerprint == fingerprint {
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
            let sorted = &self.cursors.items[index..level.end];
            let later = sorted.get(sorted.partition_point(|cursor| cursor.fingerprint < from as u64));
            match later.and_then(|cursor| usize::try_from(cursor.fingerprint).ok()) {
                Some(position) if position < next => return (position, 0),
                _ => {}
            }
        }
        (next, run)
    }

    /// Adds another mask's keys, whose tape now starts at `offset`. Returns where its slots begin.
    pub fn absorb(&mut self, other: &Self, offset: usize) -> usize {
        let (slots, selectors) = (self.slots.len, self.selectors.len);
        for slot in other.slots.live() {
            self.slots.push(Slot { start: slot.start + selectors, end: slot.end + selectors, ..*slot });
        }
        for mut selector in other.selectors.live().iter().copied() {
            if let Pick::Equal(value) = &mut selector.pick {
                value.at += offset;
            }
            self.selectors.push(selector);
        }
        slots
    }
}
