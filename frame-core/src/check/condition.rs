//! Evaluates preconditions, postconditions and invariants, and raises those that are false.

use alloc::boxed::Box;
use core::any::Any;

use super::meter::Stopwatch;
use super::raise::raise;
use crate::host::{Suspension, attempt};
use crate::report::condition::Failure;
use crate::report::violation::Meter;

/// Evaluates the user's expressions while other checks on the thread are suspended. It gives `None` if they are
/// suspended already. As a `Fn`, the closure can change nothing that it names; `saved` is what it may consume.
#[inline]
pub fn evaluate<S, R>(meter: &Meter, saved: S, expressions: impl Fn(S) -> R) -> Option<R> {
    let suspension = Suspension::begin();
    if !suspension.is_outermost {
        return None;
    }
    #[cfg(feature = "explore")]
    super::witness::tally();
    let _stopwatch = Stopwatch::start(meter);
    Some(expressions(saved))
}

/// Evaluates the condition of `check = if`.
#[inline]
pub fn only_if(condition: impl Fn() -> bool) -> bool {
    let suspension = Suspension::begin();
    suspension.is_outermost && condition()
}

/// Has the compiler check that expressions change nothing, where they are evaluated in place.
pub const fn read_only<R, F: Fn() -> R>(expressions: &F) -> &F {
    expressions
}

/// Builds the report of a condition that was evaluated in place. It is out of line, so that the condition stays cheap.
#[cold]
#[inline(never)]
pub fn failing(report: impl FnOnce()) {
    let suspension = Suspension::begin();
    if suspension.is_outermost {
        report();
    }
}

impl Failure<'_> {
    #[cold]
    #[track_caller]
    pub fn raise(&self) {
        raise(self.violation());
    }
}

/// The value of an `old(..)` that the condition may not come to. A panic in it counts only if the condition does.
pub struct Deferred<T>(Option<Result<T, Panic>>);

/// A panic's payload. The lock keeps a future that holds it `Sync`.
struct Panic(crate::host::Lock<Option<Box<dyn Any + Send>>>);

impl<T> Deferred<T> {
    /// Evaluates it. The closure gives `None` if what is known on entry shows that it is not needed.
    pub fn new(value: impl FnOnce() -> Option<T>) -> Self {
        Self(attempt(value).map_err(|panic| Panic(crate::host::Lock::new(Some(panic)))).transpose())
    }

    /// # Panics
    ///
    /// It goes on with the panic that its evaluation raised.
    pub fn get(self) -> T {
        match self.0.expect("an operand that guards an `old(..)` has one value before and after the body") {
            Ok(value) => value,
            #[cfg(feature = "std")]
            Err(Panic(panic)) => std::panic::resume_unwind(panic.with(Option::take).unwrap_or_else(|| Box::new(()))),
            #[cfg(not(feature = "std"))]
            Err(Panic(_panic)) => unreachable!("without std a panic is not caught"),
        }
    }
}
