//! The mask: a frame with its keys evaluated, followed one step at a time.
//!
//! Whoever descends into a model holds a [`Scope`], which is the set of paths that are still alive
//! there, and asks the mask for the scope of each part or element.

mod follow;
mod level;

use alloc::vec::Vec;

pub(crate) use follow::follow;
pub(crate) use level::{Key, Keys, Level};

use crate::buffers::Stack;
use crate::schema::includes;
use crate::tape::Value;
use crate::tape::is_same_name;

/// One step of a path.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A part, group or variant.
    Part(&'static str),
    /// `.*`
    EveryPart,
    /// The keys in the slots `first..end`.
    Keys(usize, usize),
    /// The end of a path whose last key is `new`: the element may appear, and no more.
    Appears,
}

/// A way out of a body.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Exit {
    #[default]
    Return,
    Panic,
    Cancel,
}

/// One path of a frame.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    /// The watched object that it starts at.
    pub root: usize,
    /// Its steps, as a range of the mask's.
    pub start: usize,
    pub end: usize,
    /// The way out that it is for.
    pub exit: Exit,
    /// The guard that will be decided after the body, if it hangs on one.
    pub guard: Option<usize>,
    /// Whether it stands in for a path whose keys will be known only after the body.
    pub is_provisional: bool,
    /// Its place among the frame's paths.
    #[cfg(frame_assert_audit)]
    pub number: usize,
}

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

/// One key of the frame, and the selectors that it came to. After `in` there may be many.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub text: &'static str,
    pub start: usize,
    pub end: usize,
}

/// A place in a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cursor {
    /// The steps that are left.
    step: usize,
    end: usize,
    /// The selector that comes before those steps, if any.
    selector: usize,
}

const NO_SELECTOR: usize = usize::MAX;

/// The paths that are alive at some place in a model, as a range of the mask's cursors.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    start: usize,
    end: usize,
}

impl Scope {
    /// The scope in which nothing may change.
    pub const CLOSED: Self = Self { start: 0, end: 0 };

    #[inline(always)]
    pub fn is_closed(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Default)]
pub(crate) struct Mask {
    pub paths: Stack<Path>,
    pub steps: Stack<Step>,
    pub slots: Stack<Slot>,
    pub selectors: Stack<Selector>,
    cursors: Stack<Cursor>,
}

impl Mask {
    /// Empties the mask, and returns about how many bytes its buffers hold.
    #[inline(always)]
    pub fn clear(&mut self) -> usize {
        self.paths.len = 0;
        self.steps.len = 0;
        self.slots.len = 0;
        self.selectors.len = 0;
        self.cursors.len = 0;
        (self.selectors.items.len() + self.cursors.items.len()) * const { size_of::<Selector>() }
    }

    /// Drops the paths that fail a test.
    pub fn retain(&mut self, keeps: impl Fn(&Path) -> bool) {
        for index in 0..core::mem::take(&mut self.paths.len) {
            if keeps(&self.paths.items[index]) {
                self.paths.push(self.paths.items[index]);
            }
        }
    }

    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.cursors.len
    }

    /// Ends the scopes and levels that were made since `mark`.
    #[inline(always)]
    pub fn release(&mut self, mark: usize) {
        self.cursors.len = mark;
    }

    #[inline(always)]
    fn since(&self, mark: usize) -> Scope {
        Scope { start: mark, end: self.cursors.len }
    }

    /// The scope of a watched object, or `None` if all of it may change.
    pub fn root(&mut self, root: usize) -> Option<Scope> {
        let mark = self.cursors.len;
        let mut index = 0;
        while index < self.paths.len {
            let path = &self.paths.items[index];
            index += 1;
            if path.root == root {
                if path.start == path.end {
                    return None;
                }
                self.cursors.push(Cursor { step: path.start, end: path.end, selector: NO_SELECTOR });
            }
        }
        Some(self.since(mark))
    }

    /// The scope of a part, or `None` if all of it may change.
    pub fn part(&mut self, scope: Scope, name: &str, groups: &[&str]) -> Option<Scope> {
        let mark = self.cursors.len;
        let mut index = scope.start;
        while index < scope.end {
            let Cursor { mut step, end, selector } = self.cursors.items[index];
            index += 1;
            // Keys on a record are keys on its only part, so their cursors go in as they are.
            if selector == NO_SELECTOR {
                match self.steps.items[step] {
                    Step::Keys(..) => {}
                    Step::Part(own) if own.len() == name.len() && is_same_name(own, name) => step += 1,
                    Step::Part(own) if matches!(groups, []) || step + 1 < end || !includes(groups, own) => continue,
                    Step::Appears => continue,
                    Step::Part(_) | Step::EveryPart => return None,
                }
                if step == end {
                    return None;
                }
            }
            self.cursors.push(Cursor { step, end, selector });
        }
        Some(Scope { start: mark, end: self.cursors.len })
    }

    /// Whether the scope of an element that was absent lets it appear.
    pub fn may_appear(&self, scope: Scope) -> bool {
        self.cursors.items[scope.start..scope.end].iter().any(|cursor| self.is_for_new(cursor))
    }

    /// The scope of an element that is there already.
    pub fn of_existing(&self, scope: Scope) -> Scope {
        if self.cursors.items[scope.start..scope.end].iter().all(|cursor| self.is_for_new(cursor)) {
            Scope::CLOSED
        } else {
            scope
        }
    }

    fn is_for_new(&self, cursor: &Cursor) -> bool {
        cursor.selector == NO_SELECTOR && matches!(self.steps.items[cursor.step], Step::Appears)
    }

    /// The cursors of a scope. Two scopes with the same cursors allow the same changes.
    pub fn cursors(&self, scope: Scope) -> Vec<Cursor> {
        self.cursors.items[scope.start..scope.end].to_vec()
    }

    /// The scope that allows what `scope` does, and what `more` do.
    pub fn widened(&mut self, scope: Scope, more: &[Cursor]) -> Scope {
        let (mark, mut all) = (self.cursors.len, self.cursors(scope));
        all.extend(more);
        all.sort_unstable();
        all.dedup();
        for cursor in all {
            self.cursors.push(cursor);
        }
        self.since(mark)
    }

    /// Adds the paths of another mask, whose keys are recorded `offset` bytes further on now.
    pub fn absorb(&mut self, other: &Self, offset: usize) {
        let (steps, slots, selectors) = (self.steps.len, self.slots.len, self.selectors.len);
        for &path in other.paths.live() {
            self.paths.push(Path { start: path.start + steps, end: path.end + steps, ..path });
        }
        for &step in other.steps.live() {
            self.steps.push(if let Step::Keys(first, end) = step {
                Step::Keys(first + slots, end + slots)
            } else {
                step
            });
        }
        for &slot in other.slots.live() {
            self.slots.push(Slot { start: slot.start + selectors, end: slot.end + selectors, ..slot });
        }
        for mut selector in other.selectors.live().iter().copied() {
            if let Pick::Equal(value) = &mut selector.pick {
                value.at += offset;
            }
            self.selectors.push(selector);
        }
    }
}
