//! Keeps panics from being printed while a sequence is shrunk, since that meets the same one hundreds of times.

use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Mutex, PoisonError};

type Hook = dyn Fn(&PanicHookInfo<'_>) + Send + Sync;

thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });

/// The hook that was there before, the address of the one that stands in for it, and how many searches need that.
type Replaced = (Arc<Box<Hook>>, usize, usize);

static REPLACED: Mutex<Option<Replaced>> = Mutex::new(None);

/// While there is one, [`quietly`] has its effect. The last to go puts the old hook back.
pub(crate) struct Quiet(());

fn address(hook: &Hook) -> usize {
    std::ptr::from_ref(hook).addr()
}

impl Quiet {
    pub fn new() -> Self {
        let mut replaced = REPLACED.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, _, users) = replaced.get_or_insert_with(|| {
            let old = Arc::new(panic::take_hook());
            let print = Arc::clone(&old);
            let own: Box<Hook> = Box::new(move |panic| {
                if !IS_QUIET.get() {
                    print(panic);
                }
            });
            let at = address(&*own);
            panic::set_hook(own);
            (old, at, 0)
        });
        *users += 1;
        Self(())
    }
}

impl Drop for Quiet {
    fn drop(&mut self) {
        let mut replaced = REPLACED.lock().unwrap_or_else(PoisonError::into_inner);
        let last = replaced.take_if(|(_, _, users)| {
            *users -= 1;
            *users == 0
        });
        // A thread that is panicking may not touch the hook.
        let Some((old, at, _)) = last.filter(|_| !std::thread::panicking()) else { return };
        let current = panic::take_hook();
        if address(&*current) != at {
            // Somebody else has set a hook meanwhile, and it stays.
            return panic::set_hook(current);
        }
        drop(current);
        panic::set_hook(Arc::try_unwrap(old).unwrap_or_else(|shared| Box::new(move |panic| shared(panic))));
    }
}

/// Runs `action`. If `is_quiet`, its panics are not printed.
pub(crate) fn quietly<R>(is_quiet: bool, action: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_QUIET.set(self.0);
        }
    }
    let _restore = Restore(IS_QUIET.replace(is_quiet));
    action()
}
