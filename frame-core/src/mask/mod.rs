//! The mask: a frame with its keys evaluated, followed one step at a time.
//!
//! Whoever descends into a model holds a [`Scope`], the paths that are still alive there, and asks
//! the mask for the scope of each part or element. Both the comparison in step and the full one
//! do it through this module.

mod level;

pub(crate) use level::{Key, Keys, Level};

use crate::read::{Value, is_set};
use crate::schema::{Name, includes};
use crate::site::{Site, Step};
use crate::stack::Stack;

/// What one key picks out at one level of a collection.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Every,
    /// `?`
    AnyOne,
    /// One key, of a type that cannot be compared, and so perhaps any.
    Unseen,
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
    /// What it is sorted by, in a level of many keys.
    pub fingerprint: u64,
}

/// The selectors that one key of the frame came to: those of many keys, after `in`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub start: usize,
    pub end: usize,
    /// Whether the key is known to be used on nothing secret.
    pub public: bool,
}

/// A place in a path. It is four words, the most that a debug build copies without a call.
#[derive(Clone, Copy)]
struct Cursor {
    steps: &'static [Step],
    /// Where the slots of its frame begin.
    slots: usize,
    /// The selector that comes before `steps`, if any.
    selector: usize,
}

const NO_SELECTOR: usize = usize::MAX;

/// The paths that are alive at some place in a model: a range of the mask's cursors, or 0 for none.
/// It is one word, because unoptimised each level of a walk copies it.
#[derive(Clone, Copy)]
pub struct Scope(pub(crate) u64);

impl Scope {
    /// Nothing here may change.
    pub const CLOSED: Self = Self(0);

    /// Set for the watched record itself, if some of its parts are omitted.
    pub(crate) const ROOT: u64 = 1 << 63;
    pub(crate) const CLOSED_ROOT: Self = Self(Self::ROOT);

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation)]
    fn start(self) -> usize {
        self.0 as u32 as usize
    }

    /// The same for scopes that are the same.
    pub(crate) fn id(self) -> usize {
        if self.0 == 0 { 0 } else { self.start() + 1 }
    }

    #[inline(always)]
    fn end(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    #[must_use]
    pub fn is_closed(self) -> bool {
        self.0 == 0
    }
}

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
    pub fn since(&self, mark: usize) -> Scope {
        Scope(if self.cursors.len == mark { 0 } else { (self.cursors.len as u64) << 32 | mark as u64 })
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
            self.cursors.push(Cursor { steps: path.steps, slots, selector: NO_SELECTOR });
        }
        true
    }

    /// The scope in which every part may change.
    pub fn every_part(&mut self) -> Scope {
        let mark = self.cursors.len;
        self.cursors.push(Cursor { steps: &[Step::EveryPart], slots: 0, selector: NO_SELECTOR });
        self.since(mark)
    }

    /// The scope of a part, or `None` if all of it may change.
    pub fn part(&mut self, scope: Scope, name: u64, groups: &[Name]) -> Option<Scope> {
        let mark = self.cursors.len;
        let (mut index, end) = (scope.start(), scope.end());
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
