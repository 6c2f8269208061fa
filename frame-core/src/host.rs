//! What differs with and without std: state for each thread, a lock, and unwinding.

use core::pin::Pin;
use core::task::{Context, Poll};

#[cfg(feature = "std")]
mod imp {
    use core::cell::Cell;
    use std::sync::{Mutex, PoisonError};

    pub(super) struct State {
        pub suspended: Cell<bool>,
        pub caller: Cell<usize>,
    }

    std::thread_local! {
        // With no destructor, it can be used even while the thread is being torn down.
        static STATE: State = const { State { suspended: Cell::new(false), caller: Cell::new(0) } };
    }

    /// The current thread. Finding it once spares several calls for each use.
    #[derive(Clone, Copy)]
    pub(crate) struct Thread(*const State);

    impl Thread {
        #[inline(always)]
        pub fn current() -> Self {
            Self(STATE.with(|state| &raw const *state))
        }

        #[inline(always)]
        fn state(&self) -> &State {
            // SAFETY: a `Thread` is not `Send`, and the state lasts as long as its thread runs.
            unsafe { &*self.0 }
        }

        /// Turns checks off or on, and says whether they were off.
        #[inline(always)]
        pub fn suspend(self, suspended: bool) -> bool {
            // SAFETY: no reference into the cell exists. `Cell::replace` is three calls deep.
            let slot = unsafe { &mut *self.state().suspended.as_ptr() };
            let was = *slot;
            *slot = suspended;
            was
        }

        /// Names the innermost running call that watches shared cells, and returns the last one.
        pub fn enter(self, call: usize) -> usize {
            self.state().caller.replace(call)
        }
    }

    pub(crate) struct Global<T>(Mutex<T>);

    impl<T> Global<T> {
        pub const fn new(value: T) -> Self {
            Self(Mutex::new(value))
        }

        pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
            action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
        }
    }

    pub(crate) fn is_unwinding() -> bool {
        std::thread::panicking()
    }
}

#[cfg(not(feature = "std"))]
mod imp {
    use core::cell::UnsafeCell;
    use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

    static SUSPENDED: AtomicBool = AtomicBool::new(false);
    static CALLER: AtomicUsize = AtomicUsize::new(0);

    /// The one thread of control.
    #[derive(Clone, Copy)]
    pub(crate) struct Thread(());

    #[expect(clippy::unused_self)]
    impl Thread {
        pub fn current() -> Self {
            Self(())
        }

        pub fn suspend(self, suspended: bool) -> bool {
            SUSPENDED.swap(suspended, Ordering::Relaxed)
        }

        pub fn enter(self, call: usize) -> usize {
            CALLER.swap(call, Ordering::Relaxed)
        }
    }

    pub(crate) struct Global<T>(AtomicBool, UnsafeCell<T>);

    // SAFETY: `with` lets one caller at a time reach the value.
    unsafe impl<T: Send> Sync for Global<T> {}

    impl<T> Global<T> {
        pub const fn new(value: T) -> Self {
            Self(AtomicBool::new(false), UnsafeCell::new(value))
        }

        pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
            while self.0.swap(true, Ordering::Acquire) {
                core::hint::spin_loop();
            }
            // SAFETY: the flag is ours until it is cleared below.
            let result = action(unsafe { &mut *self.1.get() });
            self.0.store(false, Ordering::Release);
            result
        }
    }

    pub(crate) fn is_unwinding() -> bool {
        false
    }
}

pub(crate) use imp::{Global, Thread, is_unwinding};

/// Declares a function that lends out a variable of the thread. It is false once that has gone.
macro_rules! local {
    ($(#[$doc:meta])* static $name:ident: $ty:ty = $value:expr;) => {
        $(#[$doc])*
        #[expect(non_snake_case)]
        fn $name(action: &mut dyn FnMut(&mut $ty) -> bool) -> bool {
            #[cfg(feature = "std")]
            {
                std::thread_local!(static VALUE: core::cell::RefCell<$ty> = const { core::cell::RefCell::new($value) });
                VALUE.try_with(|value| action(&mut value.borrow_mut())).unwrap_or(false)
            }
            #[cfg(not(feature = "std"))]
            {
                static VALUE: $crate::host::Global<$ty> = $crate::host::Global::new($value);
                VALUE.with(action)
            }
        }
    };
}
pub(crate) use local;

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
