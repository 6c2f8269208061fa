//! The ways out of a body other than a return: a panic, and the dropping of its future.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::any::Any;
use core::future::poll_fn;
use core::panic::Location;
use core::pin::Pin;
use core::task::Poll;

use super::frame::Check;
use super::raise::explaining;
use crate::host::{Lock, attempt};
use crate::mask::Exit;
use crate::report::cut::shortened;

impl Check {
    /// Says that the paths which follow are for one way out, and passes on whether that is checked in this call.
    pub fn expects(&mut self, exit: Exit, is_due: bool) -> bool {
        let log = self.log();
        (log.draft.exit, log.due_exits) = (exit, log.due_exits | (is_due as u8) << exit as u8);
        if let (Exit::Return, false) = (exit, is_due) {
            // Other calls must still know that this one may change anything.
            (0..log.site.written.roots.len()).for_each(|root| _ = log.draft.path::<()>(root));
        }
        is_due
    }

    /// Keeps the paths for the way out that has been taken. If that is not checked, the check ends here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave_by(&mut self, exit: Exit) {
        if !self.is_on {
            return;
        }
        let log = self.log();
        log.draft.exit = exit;
        log.draft.mask.retain(|path| path.exit == exit);
        if log.due_exits >> exit as u8 & 1 == 0 {
            log.entries.len = 0;
            self.finish();
        }
    }
}

/// A panic that has left the body.
pub struct Panicked(Box<dyn Any + Send>);

/// Runs a body, and returns its panic if `is_due`.
#[inline(always)]
#[expect(clippy::missing_errors_doc, reason = "the sentence above says it")]
pub fn catching<R>(is_due: bool, body: impl FnOnce() -> R) -> Result<R, Panicked> {
    if is_due { attempt(body).map_err(Panicked) } else { Ok(body()) }
}

/// The same for a future. While it is polled, `stops` knows it.
pub fn polling<F: Future + Unpin>(
    is_due: bool,
    stops: Option<&Stops>,
    mut body: F,
) -> impl Future<Output = Result<F::Output, Panicked>> + Unpin {
    poll_fn(move |context| {
        stops.inspect(|stops| stops.0.with(|state| state.is_polled = true));
        let poll = catching(is_due, || Pin::new(&mut body).poll(context))?;
        if let Some(stops) = stops {
            stops.0.with(|state| state.is_polled = false);
            super::cancel::note(poll.is_pending());
        }
        poll.map(Ok)
    })
}

impl Panicked {
    /// Runs the checks, whose reports quote the panic unless that is secret. If they raise nothing, the panic goes on.
    pub fn after(self, is_secret: bool, checks: impl FnOnce()) -> ! {
        #[cfg(feature = "explore")]
        super::witness::unwound();
        #[cfg(feature = "std")]
        {
            let violation = self.0.downcast_ref::<crate::Violation>().map(|violation| format!("{violation}"));
            let message = violation.as_deref().unwrap_or_else(|| crate::host::panic_message(&*self.0));
            let line = if is_secret { "panicked".into() } else { format!("panicked: {}", shortened(message, "")) };
            explaining(line, checks);
            std::panic::resume_unwind(self.0)
        }
        #[cfg(not(feature = "std"))]
        {
            let _ = (self.0, is_secret, checks, shortened);
            unreachable!("without std a panic is not caught")
        }
    }
}

/// Where the future of a `#[cancel_safe]` function stands. The lock keeps that future `Send`.
pub struct Stops(Lock<State>);

struct State {
    /// It stays set if a panic leaves the poll.
    is_polled: bool,
    waits_at: Option<&'static Location<'static>>,
}

impl Stops {
    /// It is `None` if cancellation is not checked.
    #[inline(always)]
    #[must_use]
    pub fn new(is_due: bool) -> Option<Self> {
        if is_due { Some(Self(Lock::new(State { is_polled: false, waits_at: None }))) } else { None }
    }

    /// Comes just before an `.await`. It is pending only where `cancel_everywhere` is about to drop the future.
    #[track_caller]
    pub fn stop(&self) -> impl Future<Output = ()> + Unpin + use<> {
        let location = Location::caller();
        self.0.with(|state| state.waits_at = Some(location));
        let mut is_last = super::cancel::arrive();
        poll_fn(move |_| if core::mem::take(&mut is_last) { Poll::Pending } else { Poll::Ready(()) })
    }

    /// Comes just after it.
    pub fn pass(&self) {
        self.0.with(|state| state.waits_at = None);
    }
}

/// Lends out what a future borrows, and checks it if the future is dropped midway.
pub struct OnCancel<'a, T, F: FnOnce(&mut T)> {
    pub lent: T,
    armed: Option<(&'a Stops, F)>,
}

impl<'a, T, F: FnOnce(&mut T)> OnCancel<'a, T, F> {
    #[inline(always)]
    pub fn new(stops: Option<&'a Stops>, lent: T, checks: F) -> Self {
        Self { lent, armed: if let Some(stops) = stops { Some((stops, checks)) } else { None } }
    }

    #[inline(always)]
    pub fn disarm(mut self) {
        self.armed = None;
    }
}

impl<T, F: FnOnce(&mut T)> Drop for OnCancel<'_, T, F> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some((stops, checks)) = self.armed.take()
            && let Some(line) = stops.0.with(|state| (!state.is_polled).then(|| state.cause()))
        {
            explaining(line, || checks(&mut self.lent));
        }
    }
}

impl State {
    fn cause(&self) -> String {
        self.waits_at.map_or_else(|| "cancelled".into(), |location| format!("cancelled at the `.await` at {location}"))
    }
}
