//! `cancel_everywhere`, which drops a future at each of its stops in turn.

use alloc::boxed::Box;
use core::cell::Cell;
use core::future::poll_fn;
use core::task::Poll;

use crate::host::per_thread;

const MOST_RUNS: usize = 10_000;

/// The run that is being polled on this thread.
#[derive(Clone, Copy)]
struct Run {
    /// How many stops it may still pass. At zero it is to be dropped.
    left: usize,
    /// Whether a `#[cancel_safe]` function has been pending in this poll.
    is_waiting: bool,
}

per_thread!(static RUN: Cell<Option<Run>> = Cell::new(None));

/// Counts the stop before an `.await`, and says whether the run ends there.
pub(super) fn arrive() -> bool {
    RUN.with(|slot| {
        let run = slot.get().map(|run| Run { left: run.left.saturating_sub(1), ..run });
        slot.set(run);
        run.is_some_and(|run| run.left == 0)
    })
}

/// Notes the end of a poll of a `#[cancel_safe]` function.
pub(super) fn note(is_pending: bool) {
    if is_pending {
        RUN.with(|slot| slot.set(slot.get().map(|run| Run { is_waiting: true, ..run })));
    }
}

/// Puts back the run that encloses this one, also after a panic.
struct Enclosing(Option<Run>);

impl Drop for Enclosing {
    fn drop(&mut self) {
        RUN.with(|slot| slot.set(self.0));
    }
}

#[expect(clippy::missing_panics_doc, reason = "the facade has its docs")]
pub async fn cancel_everywhere<F: Future>(mut make: impl FnMut() -> F) -> usize {
    for dropped in 0..MOST_RUNS {
        let (mut future, mut left) = (Box::pin(make()), dropped + 1);
        let run = poll_fn(|context| {
            let _enclosing = Enclosing(RUN.with(|slot| slot.replace(Some(Run { left, is_waiting: false }))));
            let is_ready = future.as_mut().poll(context).is_ready();
            left =
                RUN.with(Cell::get).map_or(left, |run| run.left.saturating_sub((run.is_waiting && !is_ready) as usize));
            if left == 0 || is_ready { Poll::Ready(left > 0) } else { Poll::Pending }
        });
        if run.await {
            assert!(
                dropped > 0,
                "`cancel_everywhere` met no stop: the future must await inside a `#[cancel_safe]` function whose checks are on, \
                 and do so itself, not in a task that it spawns"
            );
            return dropped;
        }
    }
    panic!("`cancel_everywhere` has dropped {MOST_RUNS} runs, and none has completed")
}
