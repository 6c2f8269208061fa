//! Where a violation goes: to `catch`, to the handler, or into a panic.

use alloc::string::{String, ToString};
use alloc::sync::Arc;

use super::thread::Suspension;
use crate::host::Global;
#[cfg(feature = "std")]
use crate::host::is_unwinding;
use crate::report::violation::Violation;

type Handler = Arc<dyn Fn(&Violation) + Send + Sync>;

static HANDLER: Global<Option<Handler>> = Global::new(None);

pub fn on_violation(handler: impl Fn(&Violation) + Send + Sync + 'static) {
    let handler: Handler = Arc::new(handler);
    drop(HANDLER.with(|slot| slot.replace(handler)));
}

#[cfg(feature = "std")]
std::thread_local! {
    /// Whether the innermost `catch` on this thread, if any, was entered while unwinding.
    static CATCHING: core::cell::Cell<Option<bool>> = const { core::cell::Cell::new(None) };
}

#[cfg(feature = "std")]
#[expect(clippy::missing_errors_doc, reason = "the facade has its docs")]
pub fn catch<T>(action: impl FnOnce() -> T) -> Result<T, Violation> {
    let outer = CATCHING.replace(Some(is_unwinding()));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(action));
    CATCHING.set(outer);
    outcome.map_err(|panic| *panic.downcast().unwrap_or_else(|other| std::panic::resume_unwind(other)))
}

#[cold]
#[track_caller]
pub fn raise(violation: Violation) {
    #[cfg(feature = "std")]
    match CATCHING.get() {
        Some(false) if is_unwinding() => return fail(violation.to_string()),
        Some(_) => std::panic::resume_unwind(alloc::boxed::Box::new(violation)),
        None => {}
    }
    let Some(handler) = HANDLER.with(|slot| slot.clone()) else { return fail(violation.to_string()) };
    // The handler may call the very function that is at fault.
    let _suspension = Suspension::new();
    #[cfg(feature = "std")]
    if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| handler(&violation))) {
        if !would_abort() {
            std::panic::resume_unwind(panic);
        }
    }
    #[cfg(not(feature = "std"))]
    handler(&violation);
}

/// Panics with a `String`; or prints it, where a panic would abort the process.
#[cold]
#[track_caller]
pub(crate) fn fail(message: String) {
    #[cfg(feature = "std")]
    {
        use std::io::Write;
        if !would_abort() {
            std::panic::panic_any(message);
        }
        // There is nowhere to report that this failed.
        let _ = writeln!(std::io::stderr(), "{}: {message}", core::panic::Location::caller());
    }
    #[cfg(not(feature = "std"))]
    panic!("{message}");
}

/// Std has no other way to tell that a thread-local's destructor is running than its stack.
#[cfg(feature = "std")]
fn would_abort() -> bool {
    let is_destructor = |line: &str| line.contains("std::sys::thread_local::") && line.contains("::destroy");
    is_unwinding() || std::backtrace::Backtrace::force_capture().to_string().lines().any(is_destructor)
}
