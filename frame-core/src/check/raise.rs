//! Where a violation goes: to `catch`, to the handler, or into a panic.

use alloc::string::{String, ToString};
use alloc::sync::Arc;

use crate::host::{Lock, Suspension};
#[cfg(feature = "std")]
use crate::host::{attempt, is_unwinding};
use crate::report::violation::Violation;

type Handler = Arc<dyn Fn(&Violation) + Send + Sync>;

static HANDLER: Lock<Option<Handler>> = Lock::new(None);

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
    let outcome = attempt(action);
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
