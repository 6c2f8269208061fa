//! What differs with and without std: a lock, unwinding, the running call; and the stack.

use core::pin::Pin;
use core::task::{Context, Poll};

#[cfg(feature = "std")]
mod imp {
    use std::sync::{Mutex, MutexGuard, PoisonError};

    pub(crate) struct Global<T>(Mutex<T>);

    impl<T> Global<T> {
        pub const fn new(value: T) -> Self {
            Self(Mutex::new(value))
        }

        pub fn lock(&self) -> MutexGuard<'_, T> {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        }
    }

    pub(crate) use std::thread::panicking as is_unwinding;

    /// Names the innermost running call that watches shared cells, and returns the last one.
    pub(crate) fn enter_call(call: usize) -> usize {
        std::thread_local!(static CALL: core::cell::Cell<usize> = const { core::cell::Cell::new(0) });
        CALL.replace(call)
    }
}

#[cfg(not(feature = "std"))]
mod imp {
    use core::cell::UnsafeCell;
    use core::ops::{Deref, DerefMut};
    use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

    pub(crate) struct Global<T>(AtomicBool, UnsafeCell<T>);

    // SAFETY: one guard at a time reaches the value.
    unsafe impl<T: Send> Sync for Global<T> {}

    pub(crate) struct Guard<'a, T>(&'a AtomicBool, &'a mut T);

    impl<T> Global<T> {
        pub const fn new(value: T) -> Self {
            Self(AtomicBool::new(false), UnsafeCell::new(value))
        }

        pub fn lock(&self) -> Guard<'_, T> {
            while self.0.swap(true, Ordering::Acquire) {
                core::hint::spin_loop();
            }
            // SAFETY: the flag is ours until the guard is dropped.
            Guard(&self.0, unsafe { &mut *self.1.get() })
        }
    }

    impl<T> Deref for Guard<'_, T> {
        type Target = T;
        fn deref(&self) -> &T {
            self.1
        }
    }

    impl<T> DerefMut for Guard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            self.1
        }
    }

    impl<T> Drop for Guard<'_, T> {
        fn drop(&mut self) {
            self.0.store(false, Ordering::Release);
        }
    }

    pub(crate) fn is_unwinding() -> bool {
        false
    }

    pub(crate) fn enter_call(call: usize) -> usize {
        static CALL: AtomicUsize = AtomicUsize::new(0);
        CALL.swap(call, Ordering::Relaxed)
    }
}

pub(crate) use imp::{Global, enter_call, is_unwinding};

impl<T> Global<T> {
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut self.lock())
    }
}

/// The stack that one walk may use: half of what a spawned thread has.
const STACK: usize = 1 << 20;

/// How far down the stack a recursion may go.
#[derive(Clone, Copy, Default)]
pub(crate) struct Floor(usize);

impl Floor {
    #[inline(always)]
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

/// Polls a future with the value of `enter` alive during each poll.
pub(crate) fn around_polls<F: Future, G>(future: F, enter: impl Fn() -> G) -> impl Future<Output = F::Output> {
    // An async block would keep room for the future twice, and double at each level of calls.
    struct Around<F, E>(F, E);

    impl<F: Future, G, E: Fn() -> G> Future for Around<F, E> {
        type Output = F::Output;

        fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
            let _entered = (self.1)();
            // SAFETY: the future is never moved out: the type is private, and has no `Drop`.
            unsafe { self.map_unchecked_mut(|this| &mut this.0) }.poll(context)
        }
    }

    Around(future, enter)
}

/// What a panic said.
#[cfg(feature = "std")]
#[must_use]
pub fn panic_message(panic: &(dyn core::any::Any + Send)) -> &str {
    let owned = || panic.downcast_ref::<alloc::string::String>().map(|text| &**text);
    panic.downcast_ref::<&str>().copied().or_else(owned).unwrap_or("(no message)")
}
