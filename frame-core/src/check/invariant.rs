//! Suspends the invariant of an object that is midway: one of its own methods is running.

use core::any::TypeId;
use core::future::poll_fn;
use core::marker::PhantomData;
use core::pin::Pin;

use super::local::with_midway;
use crate::host::erased::type_id;
use crate::host::is_interrupting;

/// What a function of an `#[invariant]` block works on. With no size, it stands for every object of its type.
#[derive(Clone, Copy)]
pub struct Subject {
    ty: fn() -> TypeId,
    address: usize,
    size: usize,
}

impl Subject {
    #[inline(always)]
    pub fn of<T: ?Sized>(object: &T) -> Self {
        Self { ty: type_id::<T>, address: &raw const *object as *const u8 as usize, size: size_of_val(object) }
    }

    #[inline(always)]
    #[must_use]
    pub fn any<T: ?Sized>() -> Self {
        Self { ty: type_id::<T>, address: 0, size: 0 }
    }

    pub(super) fn at(address: usize, size: usize) -> Self {
        Self { ty: type_id::<()>, address, size }
    }

    fn covers(&self, other: &Self) -> bool {
        if self.size == 0 || other.size == 0 {
            self.size == 0 && (self.ty)() == (other.ty)()
        } else {
            self.address <= other.address && other.address + other.size <= self.address + self.size
        }
    }

    /// Whether its invariant is to be checked, since neither it nor an object that it lies in is midway.
    #[must_use]
    pub fn is_settled(self) -> bool {
        !is_interrupting() && with_midway(|midway| !midway.iter().rev().any(|subject| subject.covers(&self)))
    }

    /// Makes it midway until the result is dropped, if checks are on.
    #[inline(always)]
    #[must_use]
    pub fn enter(self, enabled: bool) -> Midway {
        let has_entered = enabled && !is_interrupting();
        if has_entered {
            with_midway(|midway| midway.push(self));
        }
        Midway(has_entered, PhantomData)
    }

    /// Runs the body of an async method, during whose polls alone it is midway.
    pub fn while_polled<F: Future + Unpin>(
        self,
        enabled: bool,
        mut body: F,
    ) -> impl Future<Output = F::Output> + Unpin {
        poll_fn(move |context| {
            let _midway = self.enter(enabled);
            Pin::new(&mut body).poll(context)
        })
    }
}

pub struct Midway(bool, PhantomData<*const ()>);

impl Drop for Midway {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0 {
            leave();
        }
    }
}

/// It is kept out of line, so that the drop of a `Midway` is small enough to vanish where checks are off.
#[inline(never)]
pub(super) fn leave() {
    with_midway(|midway| _ = midway.pop());
}
