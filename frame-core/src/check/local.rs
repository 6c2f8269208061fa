//! What each thread keeps for its checks.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::mem::ManuallyDrop;

use super::invariant::Subject;
use super::log::Log;
use super::meter::{Accounts, Rests};
use super::sharing::Call;
use crate::host::per_thread;
use crate::host::sync::Arc;
use crate::notes::Loan;
use crate::report::violation::Meter;

/// The most that the idle logs of a thread may hold. Each counts for at least a 64th of it.
const WORTH_KEEPING: usize = 4 << 20;

pub(super) struct Local {
    /// The logs that it has finished with, linked through `Log::idle`, so that a warm check allocates nothing.
    idle: Cell<Option<Box<Log>>>,
    /// The innermost running call that watches shared cells.
    pub call: Cell<Option<Arc<Call>>>,
    /// The objects whose invariants are suspended.
    midway: RefCell<Vec<Subject>>,
    /// The object that a caller has lent, and the log of the last call that took notes for one.
    loan: Cell<Loan>,
    returned: Cell<Option<Box<Log>>>,
    rests: Rests,
    accounts: Cell<Option<Box<Accounts>>>,
    /// Whether something will free all this when the thread ends.
    is_swept: Cell<bool>,
}

// It has no destructor, so that checks still work while the thread's other thread-locals are dropped.
per_thread!(static LOCAL: ManuallyDrop<Local> = ManuallyDrop::new(Local {
    idle: Cell::new(None),
    call: Cell::new(None),
    midway: RefCell::new(Vec::new()),
    loan: Cell::new(Loan::NONE),
    returned: Cell::new(None),
    rests: [const { Cell::new((0, 0)) }; 64],
    accounts: Cell::new(None),
    is_swept: Cell::new(cfg!(not(feature = "std"))),
}));

#[cfg(feature = "std")]
struct Sweeper;

#[cfg(feature = "std")]
impl Drop for Sweeper {
    fn drop(&mut self) {
        drop(
            LOCAL.with(|local| {
                (local.is_swept.set(false), local.idle.take(), local.midway.take(), local.accounts.take())
            }),
        );
    }
}

/// Whether the thread is known to be dropping its thread-locals. If it is not, its state will be freed when it does.
#[cold]
pub(super) fn is_ending() -> bool {
    #[cfg(feature = "std")]
    {
        std::thread_local!(static SWEEPER: Sweeper = const { Sweeper });
        SWEEPER.try_with(|_| ()).is_err()
    }
    #[cfg(not(feature = "std"))]
    false
}

impl Local {
    /// Whether it may keep memory between checks.
    #[inline(always)]
    fn may_keep(&self) -> bool {
        if !self.is_swept.get() {
            self.is_swept.set(!is_ending());
            return self.is_swept.get();
        }
        true
    }
}

/// An empty log, and whether the check that it is for is to be timed.
#[inline]
pub(super) fn take_log(meter: &Meter) -> (Box<Log>, bool) {
    LOCAL.with(|local| {
        let is_timed = !meter.is_resting(&local.rests);
        let Some(mut log) = local.idle.replace(None) else { return (Box::default(), is_timed) };
        if let Some(_) = log.idle {
            local.idle.set(log.idle.take());
        }
        (log, is_timed)
    })
}

/// Takes back an empty log whose buffers hold so many bytes, unless it is not worth keeping.
#[inline]
pub(super) fn keep_log(mut log: Box<Log>, bytes: usize) {
    log.bytes = bytes + const { WORTH_KEEPING / 64 };
    LOCAL.with(|local| {
        let Some(others) = local.idle.replace(None) else {
            if log.bytes <= WORTH_KEEPING && local.may_keep() {
                // It replaces nothing, and unoptimised even that would be dropped by a call.
                core::mem::forget(local.idle.replace(Some(log)));
            }
            return;
        };
        log.bytes += others.bytes;
        if log.bytes <= WORTH_KEEPING {
            log.idle = Some(others);
            core::mem::forget(local.idle.replace(Some(log)));
        } else {
            local.idle.set(Some(others));
        }
    });
}

/// Makes a call the innermost running one, and returns the one that was.
pub(super) fn replace_call(call: Option<Arc<Call>>) -> Option<Arc<Call>> {
    LOCAL.with(|local| local.call.replace(call))
}

pub(super) fn with_midway<R>(action: impl FnOnce(&mut Vec<Subject>) -> R) -> R {
    LOCAL.with(|local| {
        let midway = &mut *local.midway.borrow_mut();
        let answer = action(midway);
        if !local.may_keep() && midway.is_empty() {
            *midway = Vec::new();
        }
        answer
    })
}

#[inline]
pub(super) fn with_loan<R>(action: impl FnOnce(&Cell<Loan>, &Cell<Option<Box<Log>>>) -> R) -> R {
    LOCAL.with(|local| action(&local.loan, &local.returned))
}

#[inline]
pub(super) fn with_rests<R>(action: impl FnOnce(&Rests) -> R) -> R {
    LOCAL.with(|local| action(&local.rests))
}

pub(super) fn with_accounts<R>(action: impl FnOnce(&mut Accounts) -> R) -> R {
    LOCAL.with(|local| {
        let mut accounts = local.accounts.take().unwrap_or_default();
        let answer = action(&mut accounts);
        local.accounts.set(local.may_keep().then_some(accounts));
        answer
    })
}
