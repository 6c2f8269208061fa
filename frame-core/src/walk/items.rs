//! Walks collections. Elements are first compared as if nothing could change, and the mask is
//! asked only about those that did.

use super::state::{Walk, reader};
use crate::mask::{Key, Level, Scope};
use crate::read::Value;
use crate::schema::{Items, Kind};
use crate::tape::{LONG, Mark, WORD};

/// Where a walk stands in one collection.
pub(crate) struct Progress {
    items: &'static Items,
    /// Where its count is.
    start: usize,
    /// How many elements were recorded, and where they end.
    pub recorded: usize,
    end: usize,
    /// How many of those have been accounted for, or how many have been recorded so far.
    pub done: usize,
    /// How many live elements have been accounted for.
    live: usize,
    /// How many of the level's `?` have been spent on elements that disappeared.
    spent: usize,
    /// `None` if nothing may change.
    level: Option<Level>,
}

/// Walks an element's key (if `None`) or its value (in the given scope).
pub(crate) type Element<'a> = &'a dyn Fn(&mut Walk, Option<Scope>);

impl Walk {
    /// Starts on a collection, or gives `None` if its elements are not to be walked.
    #[inline]
    pub(crate) fn open(&mut self, items: &'static Items, scope: Scope) -> Option<Progress> {
        let start = self.tape.position();
        let (recorded, span) = self.tape.header(usize::MAX);
        if !self.may_descend() {
            return None;
        }
        let end = start + 2 * WORD + span;
        let mut level = None;
        if scope.0 != 0 && self.tape.is_comparing() {
            level = self.level(scope);
            if let None = level {
                self.tape.compare_from(end);
                return None;
            }
        }
        Some(Progress { items, start, recorded, end, done: 0, live: 0, spent: 0, level })
    }

    /// While comparing, takes a `count` off the tape.
    #[inline]
    pub(crate) fn recorded_count(&mut self) -> usize {
        match self.tape.take_byte() {
            LONG => self.tape.exchange(0),
            count => count as usize,
        }
    }

    pub(crate) fn level(&mut self, scope: Scope) -> Option<Level> {
        self.mask.level(scope, &reader!(self))
    }

    pub(crate) fn element(&mut self, level: Level, key: Key) -> Option<Scope> {
        self.mask.element(level, key, &[], &mut reader!(self))
    }

    /// Whether an element may appear or disappear.
    fn may_come_and_go(&mut self, level: Level, key: Key) -> bool {
        let mark = self.mask.mark();
        let scope = self.element(level, key);
        self.mask.release(mark);
        scope.is_none()
    }

    /// Whether a recorded element is left to compare the next live one with.
    #[inline(always)]
    fn has_counterpart(progress: &Progress) -> bool {
        progress.done < progress.recorded
    }

    /// Accounts for a live element that is not the one recorded at `at`. Is false if it cannot.
    pub(crate) fn reconcile(&mut self, progress: &mut Progress, at: Mark, element: Element<'_>) -> bool {
        let Some(level) = progress.level else { return false };
        self.tape.differs = self.too_deep;
        self.tape.compare_from(self.tape.position_of(at));
        let mark = self.mask.mark();
        if progress.items.kind == Kind::Seq {
            let position = progress.done.max(progress.live);
            progress.live = position + 1;
            let scope = self.element(level, Key::Position(position));
            self.compare_value(progress, scope, element);
        } else {
            self.reconcile_entry(progress, level, element);
        }
        self.mask.release(mark);
        !self.tape.differs
    }

    fn compare_value(&mut self, progress: &mut Progress, scope: Option<Scope>, element: Element<'_>) {
        match scope {
            None if !Self::has_counterpart(progress) => return,
            None => self.skip(progress.items.value),
            Some(scope) if Self::has_counterpart(progress) => element(self, Some(scope)),
            Some(_) => self.tape.differs = true,
        }
        progress.done += 1;
    }

    fn reconcile_entry(&mut self, progress: &mut Progress, level: Level, element: Element<'_>) {
        let mut may_be_new = None;
        loop {
            let at = self.tape.position();
            let key = Key::Value(Value::new(progress.items.key, at));
            if Self::has_counterpart(progress) {
                element(self, None);
                if !self.tape.differs {
                    let scope = self.element(level, key);
                    return self.compare_value(progress, scope, element);
                }
                self.tape.differs = self.too_deep;
                self.tape.compare_from(at);
            }
            if *may_be_new.get_or_insert_with(|| self.may_appear(progress.items, level, element)) {
                return;
            }
            if !self.drop_recorded(progress, level) {
                return;
            }
        }
    }

    /// Records a live key at the end of the tape for a moment, to ask the mask about it.
    fn may_appear(&mut self, items: &'static Items, level: Level, element: Element<'_>) -> bool {
        let resume = self.tape.position();
        self.tape.record();
        let at = self.tape.position();
        self.recording -= 1;
        element(self, None);
        let allowed = !self.too_deep && self.may_come_and_go(level, Key::Value(Value::new(items.key, at)));
        self.tape.compare_from(resume);
        self.tape.truncate(at);
        allowed
    }

    /// Steps over the next recorded element if it may disappear, and differs if not.
    fn drop_recorded(&mut self, progress: &mut Progress, level: Level) -> bool {
        let Items { kind, key, value } = *progress.items;
        let which = match kind {
            Kind::Seq => Key::Position(progress.done),
            _ => Key::Value(Value::new(key, self.tape.position())),
        };
        if Self::has_counterpart(progress) && (self.may_come_and_go(level, which) || self.spend(progress, level)) {
            self.skip(key);
            self.skip(value);
            progress.done += 1;
        } else {
            self.tape.differs = true;
        }
        !self.tape.differs
    }

    /// Spends a `?` that allows a whole element, if one is left. A poor choice only leads to the full comparison.
    fn spend(&self, progress: &mut Progress, level: Level) -> bool {
        progress.spent += 1;
        progress.spent <= self.mask.choices(level).filter(|&(_, class)| class == 0).count()
    }

    #[inline]
    pub(crate) fn close(&mut self, progress: &mut Progress) {
        if !self.tape.is_comparing() {
            self.tape.patch(progress.start, progress.done);
            self.tape.end_span(progress.end);
        } else if let Some(level) = progress.level {
            while !self.tape.differs && Self::has_counterpart(progress) {
                self.drop_recorded(progress, level);
            }
        } else if progress.done != progress.recorded {
            self.tape.differs = true;
        }
    }

    /// Whether every position in `from..to` may appear or disappear.
    pub(crate) fn may_resize(&mut self, scope: Scope, mut from: usize, to: usize) -> bool {
        if let Some((position, None)) = self.mask.sole_position(scope) {
            return from == position && to == from + 1;
        }
        let Some(level) = self.level(scope) else { return true };
        while from < to {
            match self.mask.next_picked(level, from) {
                (next, run) if next == from && run > 0 => from = from.saturating_add(run),
                _ if self.may_come_and_go(level, Key::Position(from)) => from += 1,
                _ => return false,
            }
        }
        true
    }
}
