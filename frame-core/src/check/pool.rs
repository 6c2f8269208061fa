//! Each thread keeps the runs that it has finished with, so that a warm check allocates nothing.

use alloc::boxed::Box;

use super::run::Run;

#[cfg(feature = "std")]
std::thread_local! {
    static IDLE: core::cell::Cell<Option<Box<Run>>> = const { core::cell::Cell::new(None) };
}

#[inline]
pub(super) fn take() -> Box<Run> {
    #[cfg(feature = "std")]
    if let Ok(Some(run)) = IDLE.try_with(|idle| {
        let mut run = idle.take()?;
        idle.set(run.idle.take());
        Some(run)
    }) {
        return run;
    }
    Box::default()
}

#[inline]
#[cfg_attr(not(feature = "std"), expect(clippy::boxed_local))]
pub(super) fn put(mut run: Box<Run>) {
    if run.walk.watch.id != 0 {
        run.walk.watch.leave();
    }
    #[cfg(feature = "std")]
    {
        /// The most that the idle runs of a thread may hold. Each counts for at least a 64th.
        const WORTH_KEEPING: usize = 4 << 20;
        let bytes = run.walk.reset() + WORTH_KEEPING / 64;
        run.trouble = None;
        // If the thread is being torn down, the run is dropped.
        let _ = IDLE.try_with(|idle| {
            let rest = idle.take();
            run.idle_bytes = bytes + rest.as_ref().map_or(0, |rest| rest.idle_bytes);
            if run.idle_bytes <= WORTH_KEEPING {
                run.idle = rest;
                idle.set(Some(run));
            } else {
                idle.set(rest);
            }
        });
    }
}
