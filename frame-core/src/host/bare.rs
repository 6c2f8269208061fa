//! The platform without std. Its `unsafe` is a spin lock and a list that only grows.
//!
//! A `no_std` library is tested on the threads of an operating system, so each of those has its own
//! state here. On bare metal all code shares one state, and an interrupt that arrives while a lock
//! is held must not wait for it: it asks [`is_interrupting`] first, and skips its check.

use alloc::boxed::Box;
use core::any::Any;
use core::cell::UnsafeCell;
use core::sync::atomic::Ordering::SeqCst;

use super::sync::{
    AtomicUsize,
    atomic::{AtomicBool, AtomicPtr},
};

fn thread_id() -> usize {
    #[cfg(unix)]
    {
        unsafe extern "C" {
            safe fn pthread_self() -> usize;
        }
        pthread_self()
    }
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentThreadId() -> u32;
        }
        GetCurrentThreadId() as usize
    }
    #[cfg(not(any(unix, windows)))]
    0
}

struct Node<T> {
    thread: usize,
    value: T,
    next: AtomicPtr<Node<T>>,
}

/// A value for each thread. A new thread that is given the id of an ended one takes over its value.
struct Threads<T>(AtomicPtr<Node<T>>, fn() -> T);

impl<T: Send + Sync> Threads<T> {
    fn own(&self) -> &T {
        let (thread, mut link) = (thread_id(), &self.0);
        loop {
            // SAFETY: a link is null, or points to a node that is never freed or moved.
            match unsafe { link.load(SeqCst).as_ref() } {
                Some(node) if node.thread == thread => return &node.value,
                Some(node) => link = &node.next,
                None => {
                    let node = Box::into_raw(Box::new(Node { thread, value: self.1(), next: AtomicPtr::default() }));
                    if link.compare_exchange(core::ptr::null_mut(), node, SeqCst, SeqCst).is_err() {
                        // SAFETY: the node came from a box, and no one else has seen it.
                        drop(unsafe { Box::from_raw(node) });
                    }
                }
            }
        }
    }
}

/// How many locks each thread holds or waits for.
static HELD: Threads<AtomicUsize> = Threads(AtomicPtr::new(core::ptr::null_mut()), AtomicUsize::default);

/// Whether this code has interrupted the holder of a [`Lock`], and so must not take one.
pub(crate) fn is_interrupting() -> bool {
    HELD.own().load(SeqCst) > 0
}

pub(crate) struct Lock<T>(AtomicBool, UnsafeCell<T>);

// SAFETY: the flag lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self(AtomicBool::new(false), UnsafeCell::new(value))
    }

    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        struct Release<'a>(&'a AtomicBool, &'a AtomicUsize);
        impl Drop for Release<'_> {
            fn drop(&mut self) {
                self.0.store(false, SeqCst);
                self.1.fetch_sub(1, SeqCst);
            }
        }
        let held = HELD.own();
        held.fetch_add(1, SeqCst);
        while self.0.swap(true, SeqCst) {
            core::hint::spin_loop();
        }
        let _release = Release(&self.0, held);
        // SAFETY: the flag is ours until `_release` is dropped.
        action(unsafe { &mut *self.1.get() })
    }
}

pub(crate) struct PerThread<T>(Threads<Lock<T>>);

impl<T: Send> PerThread<T> {
    pub const fn new(value: fn() -> Lock<T>) -> Self {
        Self(Threads(AtomicPtr::new(core::ptr::null_mut()), value))
    }

    pub fn with<R>(&self, action: impl FnOnce(&T) -> R) -> R {
        self.0.own().with(|value| action(value))
    }
}

/// Declares a static with a value for each thread, which `with` lends out.
macro_rules! per_thread {
    (static $name:ident: $ty:ty = $value:expr) => {
        static $name: $crate::host::PerThread<$ty> = $crate::host::PerThread::new(|| $crate::host::Lock::new($value));
    };
}
pub(crate) use per_thread;

static CLOCK: Lock<u64> = Lock::new(0);

/// The time by a clock that orders the calls of all threads.
pub(crate) fn now() -> u64 {
    CLOCK.with(|time| *time)
}

/// Without std there is no time to measure, so no check is ever spaced out.
pub(crate) fn nanoseconds() -> u64 {
    0
}

pub(crate) fn notify(_: &str) {}

/// Advances that clock, and returns the new time.
pub(crate) fn tick() -> u64 {
    CLOCK.with(|time| {
        *time += 1;
        *time
    })
}

pub(crate) fn is_unwinding() -> bool {
    false
}

/// Runs the user's code. Without std its panic cannot be caught.
#[expect(clippy::unnecessary_wraps, reason = "with std it can fail")]
pub(crate) fn attempt<R>(action: impl FnOnce() -> R) -> Result<R, Box<dyn Any + Send>> {
    Ok(action())
}

#[cfg(test)]
mod tests {
    use crate::check::{frame::Check, site::Site};

    #[test]
    fn an_interrupt_skips_its_check_while_a_lock_is_held() {
        let is_checked = || Check::new(const { &Site::new("handler", "") }, true).is_on();
        assert!(is_checked());
        assert!(!super::CLOCK.with(|_| is_checked()));
        assert!(is_checked());
    }
}
