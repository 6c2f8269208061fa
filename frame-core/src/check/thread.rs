//! What each thread keeps for its checks: whether they are suspended, the types that are midway,
//! and the runs that it has finished with, so that a warm check allocates nothing.
//!
//! It is all in one place and behind bare pointers, because unoptimised each look at a
//! thread-local, a `Cell` or an `Option<Box>` is several calls. A pointer becomes a reference by
//! `transmute`, which has none of the checks of a debug build.

#![expect(clippy::transmute_ptr_to_ref)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::mem::{ManuallyDrop, transmute};
use core::ptr::null_mut;

use super::run::Run;

/// The most that the idle runs of a thread may hold. Each counts for at least a 64th.
const WORTH_KEEPING: usize = 4 << 20;

struct State {
    is_suspended: bool,
    /// Whether something will free the rest when the thread ends. Until then it is empty.
    is_open: bool,
    /// A list of boxes, through `Run::idle`.
    idle: usize,
    midway: ManuallyDrop<Vec<TypeId>>,
}

const NEW: State =
    State { is_suspended: false, is_open: cfg!(not(feature = "std")), idle: 0, midway: ManuallyDrop::new(Vec::new()) };

/// The current thread.
#[derive(Clone, Copy)]
pub(crate) struct Thread(#[cfg(feature = "std")] *mut State);

#[cfg(feature = "std")]
impl Thread {
    #[inline(always)]
    pub fn current() -> Self {
        // With no destructor, it can be used even while the thread is being torn down.
        std::thread_local!(static STATE: core::cell::UnsafeCell<State> = const { core::cell::UnsafeCell::new(NEW) });
        Self(STATE.with(|state| &raw const *state as *mut State))
    }

    #[inline(always)]
    fn state<'a>(self) -> &'a mut State {
        // SAFETY: a `Thread` is not `Send`, its state lasts as long as the thread runs, and this
        // module lets go of each such reference before it makes another or runs any other code.
        unsafe { transmute::<*mut State, &mut State>(self.0) }
    }

    /// Has the state emptied when the thread ends. Is false if that time has come.
    #[cold]
    fn open(self) -> bool {
        struct Closer;
        impl Drop for Closer {
            fn drop(&mut self) {
                let thread = Thread::current();
                thread.state().is_open = false;
                drop(core::mem::take(&mut *thread.state().midway));
                while thread.state().idle != 0 {
                    // SAFETY: the list has handed over the run, which came from a box.
                    drop(unsafe { Box::from_raw(thread.take()) });
                }
            }
        }
        std::thread_local!(static CLOSER: Closer = const { Closer });
        let is_open = CLOSER.try_with(|_| ()).is_ok();
        self.state().is_open = is_open;
        is_open
    }
}

#[cfg(not(feature = "std"))]
#[expect(clippy::unused_self)]
impl Thread {
    pub fn current() -> Self {
        Self()
    }

    fn state(self) -> impl core::ops::DerefMut<Target = State> {
        static STATE: crate::host::Global<State> = crate::host::Global::new(NEW);
        STATE.lock()
    }

    fn open(self) -> bool {
        true
    }
}

#[allow(unused_mut, reason = "without std the state is behind a guard")]
impl Thread {
    /// Turns checks off or on, and says whether they were off.
    #[inline(always)]
    pub fn suspend(self, is_suspended: bool) -> bool {
        let mut state = self.state();
        let was = state.is_suspended;
        state.is_suspended = is_suspended;
        was
    }

    #[inline(always)]
    fn take(self) -> *mut Run {
        if self.state().idle == 0 {
            return new_run();
        }
        let mut state = self.state();
        let run = state.idle as *mut Run;
        // SAFETY: the list owns its runs, and hands this one over.
        state.idle = unsafe { transmute::<*mut Run, &Run>(run).idle };
        run
    }

    /// Takes back a run that holds `bytes`, unless it is not worth keeping.
    #[inline(always)]
    fn keep(self, run: &mut Run, bytes: usize) -> bool {
        let is_open = self.state().is_open;
        let is_open = is_open || self.open();
        let mut state = self.state();
        // SAFETY: the list owns its runs.
        let others = if state.idle == 0 { 0 } else { unsafe { (*(state.idle as *const Run)).bytes } };
        run.bytes = bytes + const { WORTH_KEEPING / 64 } + others;
        if is_open && run.bytes <= WORTH_KEEPING {
            run.idle = state.idle;
            state.idle = &raw mut *run as usize;
            return true;
        }
        false
    }

    /// A thread that is being torn down cannot tell, and so takes every type to be midway.
    pub fn is_midway(self, id: TypeId) -> bool {
        let is_open = self.state().is_open;
        !(is_open || self.open()) || self.state().midway.contains(&id)
    }

    /// Notes that a type is midway, and is true if [`leave`](Self::leave) is to follow.
    pub fn enter(self, id: TypeId) -> bool {
        let is_open = self.state().is_open;
        (is_open || self.open()) && {
            self.state().midway.push(id);
            true
        }
    }

    pub fn leave(self) {
        self.state().midway.pop();
    }
}

#[cold]
fn new_run() -> *mut Run {
    Box::into_raw(Box::default())
}

/// A run that is in use, or none. It goes back to whichever thread drops it.
pub(crate) struct Lease(*mut Run);

// SAFETY: it is a box, of a run that is `Send` and `Sync`.
unsafe impl Send for Lease where Run: Send {}
// SAFETY: the same.
unsafe impl Sync for Lease where Run: Sync {}

impl Lease {
    pub const NONE: Self = Self(null_mut());

    /// Takes a run. One that it has already is leaked.
    #[inline(always)]
    pub fn begin(&mut self, thread: Thread) {
        self.0 = thread.take();
    }

    #[inline(always)]
    pub fn run(&mut self) -> Option<&mut Run> {
        // SAFETY: the lease owns the run, and a null pointer is how `None` is laid out.
        unsafe { transmute::<*mut Run, Option<&mut Run>>(self.0) }
    }

    #[inline(always)]
    pub fn take(&mut self) -> Self {
        let run = self.0;
        self.0 = const { null_mut() };
        Self(run)
    }

    #[inline(always)]
    pub fn end(&mut self) {
        let run = self.0;
        if run as usize != 0 {
            self.0 = const { null_mut() };
            // SAFETY: the lease owned the run, which came from a box.
            unsafe { give_back(run) };
        }
    }
}

/// # Safety
///
/// The caller must own the run, which must have come from a box.
#[inline]
unsafe fn give_back(run: *mut Run) {
    // SAFETY: it is ours.
    unsafe {
        let idle = transmute::<*mut Run, &mut Run>(run);
        let bytes = idle.reset();
        if !Thread::current().keep(idle, bytes) {
            drop(Box::from_raw(run));
        }
    }
}

impl Drop for Lease {
    #[inline(always)]
    fn drop(&mut self) {
        self.end();
    }
}

/// Keeps checks off on this thread while it lives.
pub struct Suspension {
    pub(crate) thread: Thread,
    pub(crate) was_suspended: bool,
}

impl Suspension {
    #[inline(always)]
    #[must_use]
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        let thread = Thread::current();
        Self { thread, was_suspended: thread.suspend(true) }
    }
}

impl Drop for Suspension {
    #[inline(always)]
    fn drop(&mut self) {
        self.thread.suspend(self.was_suspended);
    }
}
