//! Preconditions, postconditions and invariants: when they are evaluated, and where they fail.

use core::any::TypeId;
use core::fmt;

use super::raise::raise;
use super::thread::{Suspension, Thread};
use crate::host::around_polls;
use crate::report::condition::{Condition, Shown, violation};
use crate::unbounded::erased_id;

/// The time in which conditions are evaluated. Other checks on the thread are suspended.
pub struct Checking(#[expect(dead_code, reason = "it acts when dropped")] Suspension);

impl Checking {
    /// Gives `None` if checks are suspended already.
    #[inline(always)]
    #[must_use]
    pub fn start() -> Option<Self> {
        let suspension = Suspension::new();
        if suspension.was_suspended { None } else { Some(Self(suspension)) }
    }

    /// The same for a condition that is known to be false, so that the optimiser moves its report aside.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn start_report() -> Option<Self> {
        Self::start()
    }

    /// Reports that `part` of a condition is false.
    #[cold]
    #[track_caller]
    pub fn violated(
        &self,
        condition: &Condition,
        part: &str,
        message: Option<fmt::Arguments<'_>>,
        values: &[Shown<'_>],
    ) {
        raise(violation(condition, part, message, values));
    }
}

/// Keeps a type's invariant from being checked while it lives.
pub struct Midway(Option<Thread>);

impl Midway {
    /// Whether the invariant of `T` is due.
    #[must_use]
    pub fn is_outside<T: ?Sized>() -> bool {
        !Thread::current().is_midway(erased_id::<T>())
    }

    #[inline(always)]
    #[must_use]
    pub fn of<T: ?Sized>(enters: bool) -> Self {
        if enters { Self::enter(erased_id::<T>()) } else { Self(None) }
    }

    #[inline]
    fn enter(id: TypeId) -> Self {
        let thread = Thread::current();
        Self(if thread.enter(id) { Some(thread) } else { None })
    }

    /// Runs the body of an async method, which counts only while it is polled.
    pub fn while_polled<T: ?Sized, F: Future>(enters: bool, body: F) -> impl Future<Output = F::Output> {
        around_polls(body, move || Self::of::<T>(enters))
    }
}

impl Drop for Midway {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(thread) = self.0 {
            thread.leave();
        }
    }
}
