//! What the runtime needs of the platform: locks, per-thread state, unwinding and the stack.

#[cfg(not(feature = "std"))]
#[expect(unsafe_code, reason = "its first comment says why")]
mod bare;
#[expect(unsafe_code, reason = "its first comment says why")]
pub(crate) mod erased;
#[cfg(feature = "std")]
mod hosted;

/// A target with no compare-and-swap has neither `Arc` nor atomic updates, so there they are built on critical sections.
pub(crate) mod sync {
    #[cfg(target_has_atomic = "ptr")]
    pub(crate) use {
        alloc::sync::{Arc, Weak},
        core::sync::atomic,
    };
    #[cfg(not(target_has_atomic = "ptr"))]
    pub(crate) use {
        portable_atomic as atomic,
        portable_atomic_util::{Arc, Weak},
    };

    pub(crate) use self::atomic::AtomicUsize;
}

use core::cell::Cell;
use core::marker::PhantomData;

#[cfg(not(feature = "std"))]
pub(crate) use bare::{
    Lock, PerThread, attempt, is_interrupting, is_unwinding, nanoseconds, notify, now, per_thread, tick,
};
#[cfg(feature = "std")]
pub use hosted::panic_message;
#[cfg(feature = "std")]
pub(crate) use hosted::{Lock, attempt, is_interrupting, is_unwinding, nanoseconds, notify, now, per_thread, tick};

/// Whether checks run on a thread.
#[derive(Clone, Copy)]
pub(crate) enum Checking {
    On,
    /// The thread is evaluating a model, a key or a condition, so no check may start.
    Suspended,
    /// The thread is inside `unchecked`.
    Skipped,
}

per_thread!(static CHECKING: Cell<Checking> = Cell::new(Checking::On));

impl Checking {
    #[inline(always)]
    pub fn now() -> Self {
        if is_interrupting() { Self::Suspended } else { CHECKING.with(Cell::get) }
    }

    /// Has checks skipped on this thread while the result lives.
    pub fn skip() -> Suspension {
        Suspension::of(Self::Skipped)
    }
}

/// Keeps checks off on this thread while it lives.
pub struct Suspension {
    /// Whether checks were on until it began.
    pub(crate) is_outermost: bool,
    thread: PhantomData<*const ()>,
}

impl Suspension {
    #[inline(always)]
    #[must_use]
    pub fn begin() -> Self {
        Self::of(Checking::Suspended)
    }

    #[inline(always)]
    fn of(new: Checking) -> Self {
        let change = |state: &Cell<Checking>| matches!(state.get(), Checking::On) && (state.set(new), true).1;
        Self { is_outermost: !is_interrupting() && CHECKING.with(change), thread: PhantomData }
    }

    /// Begins one, unless checks are suspended already.
    #[must_use]
    pub fn outermost() -> Option<Self> {
        Some(Self::begin()).filter(|suspension| suspension.is_outermost)
    }
}

impl Drop for Suspension {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_outermost {
            CHECKING.with(|state| state.set(Checking::On));
        }
    }
}

/// The stack that one recursion may use. It is half of what Windows gives its main thread.
const STACK: usize = 512 << 10;

/// The address below which a recursion must stop.
#[derive(Clone, Copy, Default)]
pub(crate) struct Floor(usize);

impl Floor {
    /// A floor that every recursion has reached already.
    pub const REACHED: Self = Self(usize::MAX);

    #[inline(always)]
    #[expect(clippy::implicit_saturating_sub, reason = "that is a call when unoptimised")]
    pub fn below_here() -> Self {
        let here = 0_u8;
        let here = &raw const here as usize;
        Self(if here > STACK { here - STACK } else { 0 })
    }

    #[inline(always)]
    pub fn is_reached(self) -> bool {
        let here = 0_u8;
        (&raw const here as usize) < self.0
    }
}
