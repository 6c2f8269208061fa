//! The platform as std gives it.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::io::Write;
use std::sync::{Mutex, PoisonError};
pub(crate) use std::thread::panicking as is_unwinding;
use std::time::Instant;

pub(crate) struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Declares a static with a value for each thread, which `with` lends out.
macro_rules! per_thread {
    (static $name:ident: $ty:ty = $value:expr) => {
        std::thread_local!(static $name: $ty = const { $value });
    };
}
pub(crate) use per_thread;

/// Whether this code has interrupted the holder of a [`Lock`]. With std there are no interrupts.
#[inline(always)]
pub(crate) fn is_interrupting() -> bool {
    false
}

static CLOCK: AtomicUsize = AtomicUsize::new(0);

/// The time by a clock that orders the calls of all threads.
pub(crate) fn now() -> u64 {
    CLOCK.load(SeqCst) as u64
}

/// Advances that clock, and returns the new time.
pub(crate) fn tick() -> u64 {
    CLOCK.fetch_add(1, SeqCst) as u64 + 1
}

/// The time that has passed since some moment. It stands still on a target that has no clock.
pub(crate) fn nanoseconds() -> u64 {
    static START: std::sync::OnceLock<Instant> = std::sync::OnceLock::new();
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return 0;
    }
    let elapsed = START.get_or_init(Instant::now).elapsed();
    elapsed.as_secs() * 1_000_000_000 + elapsed.subsec_nanos() as u64
}

/// Writes a line to standard error, past the capture of the test harness.
pub(crate) fn notify(line: &str) {
    // There is nowhere to report that this failed.
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Runs the user's code, and returns its panic if it has one.
pub(crate) fn attempt<R>(action: impl FnOnce() -> R) -> Result<R, Box<dyn Any + Send>> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(action))
}

/// The message of a panic.
#[must_use]
pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = || panic.downcast_ref::<String>().map(|text| &**text);
    panic.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("(no message)")
}
