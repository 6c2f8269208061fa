//! The calls that an expansion makes to check a frame.
//!
//! ```text
//! let mut check = Check::new(site, enabled);
//! if check.is_on() { check.allow(..); check.snapshot(..); }
//! body
//! check.assert_unchanged(..);
//! ```

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::follow::release;
use super::local::take_log;
use super::log::{Held, Log, Watched};
use super::raise::{fail, raise};
use super::site::Site;
use super::task::Task;
use crate::host::{Checking, Suspension, attempt, is_unwinding};
use crate::model::{AsRoot, Model, Recording};
use crate::path::key::Select;
use crate::path::{Early, Path};
use crate::report::violation::Meter;
use crate::schema::CELL_FREE;
use crate::tape::is_set;

/// One check of a frame. It holds plain bytes, so a future that holds it is still `Send`.
///
/// What tests whether it is on is inlined in a release build, so that a check that is off leaves nothing behind. In a
/// debug build it is a call, which is much quicker to compile.
/// Its `drop` frees the log out of line for the same reason: the compiler's own would be too large to inline.
pub struct Check {
    pub(crate) log: ManuallyDrop<Option<Box<Log>>>,
    /// A check that is skipped may still have a log, for the sake of other calls.
    pub(super) is_on: bool,
    /// Whether checks are on in this build, so that a caller may be waiting for notes.
    pub(crate) is_enabled: bool,
    /// It has a bit for each path of fields that the body uses, which is set while that may need a note.
    pub(super) wants: u64,
}

impl Check {
    /// Starts a check, unless checks are off or the compiler has proved the frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn new(site: &'static Site, enabled: bool) -> Self {
        Self::when(site, enabled, true, false)
    }

    /// Starts a check that is skipped unless it is due. If its body is a future, that is run through [`task`](Self::task).
    #[inline(always)]
    #[must_use]
    pub fn when(site: &'static Site, enabled: bool, is_due: bool, is_future: bool) -> Self {
        Self::with(enabled, if enabled && !site.is_proven { start(site, is_due, is_future) } else { None })
    }

    /// Stands for a frame that is never checked, in a method that still takes notes for its callers.
    #[inline(always)]
    #[must_use]
    pub fn idle(enabled: bool) -> Self {
        Self::with(enabled, None)
    }

    pub(super) fn always(site: &'static Site) -> Self {
        Self::with(true, Some(open(site, true, false)))
    }

    #[inline(always)]
    fn with(is_enabled: bool, log: Option<Box<Log>>) -> Self {
        #[cfg(feature = "explore")]
        if is_enabled {
            super::witness::tally();
        }
        Self { is_on: matches!(&log, Some(log) if log.is_on), log: ManuallyDrop::new(log), is_enabled, wants: 0 }
    }

    /// Whether the frame is checked in this call.
    #[inline(always)]
    #[must_use]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Whether the watched objects are to be shown to it, which they are even if it is skipped.
    #[inline(always)]
    #[must_use]
    pub fn is_open(&self) -> bool {
        matches!(*self.log, Some(_))
    }

    #[inline(always)]
    pub(crate) fn log(&mut self) -> &mut Log {
        let Some(log) = &mut *self.log else { unreachable!("the check is on") };
        log
    }

    /// Evaluates the user's keys or guards. As a `Fn`, the closure can change nothing that it names.
    #[inline]
    #[track_caller]
    pub fn evaluate<R>(&mut self, expressions: impl Fn(&mut Self) -> R) -> R {
        self.evaluate_with((), |check, ()| expressions(check))
    }

    /// Evaluates keys or guards that may consume the values of their `old(..)`.
    #[inline]
    #[track_caller]
    pub fn evaluate_with<S, R>(&mut self, saved: S, expressions: impl Fn(&mut Self, S) -> R) -> R {
        let (_suspension, start) = (Suspension::begin(), self.log().draft.recording.clock.start());
        let outcome = attempt(|| expressions(self, saved));
        self.log().draft.recording.clock.stop(start);
        match outcome {
            Ok(value) => value,
            Err(panic) => self.log().blame_a_key(panic),
        }
    }

    /// Drops the path that was being built when a `?` in one of its keys failed.
    pub fn drop_path(&mut self) {
        self.log().draft.mask.paths.len -= 1;
    }

    /// Starts a path that may change, at the watched object with this number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn allow<T: Model + ?Sized>(&mut self, root: usize, _: &T) -> Path<'_, T::Shape> {
        self.log().draft.path(root)
    }

    /// Evaluates a key before the body, for a path that is built after it.
    pub fn early<S: Select<K, How>, K, How>(&mut self, text: &'static str, key: K) -> Early<S, S::Item> {
        Early(self.log().draft.slot::<S, K, How>(text, key), PhantomData)
    }

    /// Notes whether a guard holds, and passes that on. If it does not, the paths that hang on it are dropped.
    pub fn guard(&mut self, guard: usize, holds: bool) -> bool {
        let log = self.log();
        log.holding |= (holds as u64) << guard;
        if !holds {
            log.draft.mask.retain(|path| path.guard != Some(guard));
        }
        holds
    }

    /// Whether a guard that was evaluated before the body held.
    pub fn held(&mut self, guard: usize) -> bool {
        is_set(self.log().holding, guard)
    }

    /// Drops the paths that stood in for those that can be built now, after the body.
    pub fn drop_provisional(&mut self) {
        let draft = &mut self.log().draft;
        draft.recording.split();
        draft.mask.retain(|path| !path.is_provisional);
    }

    /// Runs the initialiser of a lazy static, so that what it changes is not laid to the body.
    pub fn initialise<T: Model + ?Sized>(&mut self, value: &T) {
        if const { T::FACTS & CELL_FREE == 0 } {
            Recording::default().record(&AsRoot(value), T::FACTS, 0, crate::model::Place::ALONE, &mut |_| ());
        }
    }

    /// Records a watched object before the body.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn snapshot<T: Model + ?Sized>(&mut self, root: usize, value: &T, held: Held) {
        let address = &raw const *value as *const u8 as usize;
        if let Some(log) = &mut *self.log {
            log.snapshot(
                root,
                &Watched {
                    value: &AsRoot(value),
                    schema: T::SCHEMA,
                    facts: T::FACTS,
                    address,
                    size: size_of_val(value),
                },
                held,
            );
        }
    }

    /// Records a watched object after the body.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn look_up<T: Model + ?Sized>(&mut self, root: usize, value: &T) {
        if let Some(log) = &mut *self.log {
            log.look_up(root, &AsRoot(value), T::FACTS);
        }
    }

    /// Looks up the last of the watched objects, and ends the check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn assert_unchanged<T: Model + ?Sized>(&mut self, root: usize, value: &T) {
        if let Some(log) = &mut *self.log {
            log.look_up(root, &AsRoot(value), T::FACTS);
            self.finish();
        }
    }

    /// Ends the check, and raises what it found.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn finish(&mut self) {
        self.is_on = false;
        self.wants = 0;
        if let Some(log) = self.log.take() {
            finish(log);
        }
    }

    /// Raises what has been found so far, and empties the log for the running of a future that has been made.
    #[track_caller]
    pub fn pause(&mut self) {
        let Some(log) = &mut *self.log else { return };
        let verdict = if log.passes() { Ok(None) } else { log.judge() };
        log.presence.leave();
        (log.entries.len, log.presence.is_future) = (0, true);
        log.draft.recording.restart();
        deliver(verdict);
    }

    /// Makes it a fault to leave the body by a way that does not end the check.
    #[inline(always)]
    pub fn expect_an_end(&mut self) {
        if let Some(log) = &mut *self.log {
            log.must_finish = log.is_on;
        }
    }

    /// What runs the body of an async function.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[must_use]
    pub fn task(&self) -> Task {
        let Some(log) = &*self.log else { return Task(None, Vec::new()) };
        Task(log.presence.call.clone().map(|call| (call, log.site.view)), log.laws.subjects.clone())
    }
}

impl Drop for Check {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if let Some(_) = *self.log {
            abandon(self.log.take());
        }
    }
}

#[cfg_attr(debug_assertions, inline(always))]
fn start(site: &'static Site, is_due: bool, is_future: bool) -> Option<Box<Log>> {
    match Checking::now() {
        Checking::On if is_due => Some(open(site, true, is_future)),
        Checking::On | Checking::Skipped if site.may_have_cells => Some(open(site, false, is_future)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn open(site: &'static Site, is_on: bool, is_future: bool) -> Box<Log> {
    let (mut log, is_timed) = take_log(if is_on { &site.written.meter } else { &NOBODY });
    log.site = site;
    log.draft.recording.tables.view = site.view;
    log.presence.is_future = is_future;
    log.is_on = is_on;
    log.draft.recording.clock.is_running = is_on && is_timed;
    log
}

/// Stands for the meter of a check that is skipped, and so is not timed.
const NOBODY: Meter = Meter::new("", || "");

#[track_caller]
fn finish(mut log: Box<Log>) {
    let start = log.draft.recording.clock.start();
    if log.passes() {
        log.draft.recording.clock.stop(start);
        return release(log);
    }
    let verdict = log.judge();
    log.draft.recording.clock.stop(start);
    release(log);
    deliver(verdict);
}

#[track_caller]
fn deliver(verdict: Result<Option<crate::Violation>, alloc::string::String>) {
    match verdict {
        Ok(None) => {}
        Ok(Some(violation)) => raise(violation),
        Err(trouble) => fail(trouble),
    }
}

/// Ends a check whose body has panicked, been cancelled, or left by a way that the expansion could not see.
#[inline(never)]
fn abandon(log: Option<Box<Log>>) {
    let Some(mut log) = log else { return };
    #[cfg(feature = "explore")]
    super::witness::unwound();
    if log.must_finish && !is_unwinding() {
        log.give_up("the body was left by a `break`, or by an exit hidden in a macro: move that out of it");
        return finish(log);
    }
    release(log);
}
