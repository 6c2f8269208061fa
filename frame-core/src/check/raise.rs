//! Where a violation goes: to `catch`, to the handler, or into a panic.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::cell::Cell;
use core::mem::ManuallyDrop;

use crate::host::sync::Arc;
use crate::host::{Lock, Suspension, per_thread};
#[cfg(feature = "std")]
use crate::host::{attempt, is_unwinding};
use crate::report::violation::Violation;

type Handler = Arc<dyn Fn(&Violation) + Send + Sync>;

static HANDLER: Lock<Option<Handler>> = Lock::new(None);

pub fn on_violation(handler: impl Fn(&Violation) + Send + Sync + 'static) {
    let handler = Handler::from(Box::new(handler) as Box<dyn Fn(&Violation) + Send + Sync>);
    drop(HANDLER.with(|slot| slot.replace(handler)));
}

#[cfg(feature = "std")]
std::thread_local! {
    /// Whether the innermost `catch` on this thread, if any, was entered while unwinding.
    static CATCHING: Cell<Option<bool>> = const { Cell::new(None) };
}

#[cfg(feature = "std")]
#[expect(clippy::missing_errors_doc, reason = "the facade has its docs")]
pub fn catch<T>(action: impl FnOnce() -> T) -> Result<T, Violation> {
    let outer = CATCHING.replace(Some(is_unwinding()));
    let outcome = attempt(action);
    CATCHING.set(outer);
    outcome.map_err(|panic| *panic.downcast().unwrap_or_else(|other| std::panic::resume_unwind(other)))
}

// How the body was left that is being checked, unless it returned. It has no destructor, and is empty between checks.
per_thread!(static CAUSE: ManuallyDrop<Cell<Option<String>>> = ManuallyDrop::new(Cell::new(None)));

/// Runs checks whose reports are to have this line below their first.
pub(super) fn explaining(cause: String, checks: impl FnOnce()) {
    struct Restore(Option<String>);
    impl Drop for Restore {
        fn drop(&mut self) {
            drop(CAUSE.with(|cause| cause.replace(self.0.take())));
        }
    }
    let _restore = Restore(CAUSE.with(|slot| slot.replace(Some(cause))));
    checks();
}

#[cold]
#[track_caller]
pub fn raise(mut violation: Violation) {
    if let Some(cause) = CAUSE.with(|cause| cause.take()) {
        let report = &mut violation.0.report;
        report.insert_str(report.find('\n').unwrap_or(report.len()), &alloc::format!("\n  {cause}"));
        CAUSE.with(|slot| slot.set(Some(cause)));
    }
    #[cfg(feature = "explore")]
    super::witness::saw(&violation);
    #[cfg(feature = "std")]
    match CATCHING.get() {
        Some(false) if is_unwinding() => return fail(violation.to_string()),
        Some(_) => std::panic::resume_unwind(Box::new(violation)),
        None => {}
    }
    let Some(handler) = HANDLER.with(|slot| slot.clone()) else { return fail(violation.to_string()) };
    // The handler may call the very function that is at fault.
    let _suspension = Suspension::begin();
    #[cfg(feature = "std")]
    if let Err(panic) = attempt(|| handler(&violation))
        && !would_abort()
    {
        std::panic::resume_unwind(panic);
    }
    #[cfg(not(feature = "std"))]
    handler(&violation);
}

/// Panics with a `String`, or prints it where a panic would abort the process.
#[cold]
#[track_caller]
pub(crate) fn fail(message: String) {
    #[cfg(feature = "std")]
    {
        if !would_abort() {
            std::panic::panic_any(message);
        }
        crate::host::notify(&alloc::format!("{}: {message}", core::panic::Location::caller()));
    }
    #[cfg(not(feature = "std"))]
    panic!("{message}");
}

/// Whether the thread is unwinding, or is known to be running the destructors of its thread-locals.
#[cfg(feature = "std")]
fn would_abort() -> bool {
    is_unwinding() || super::local::is_ending()
}
