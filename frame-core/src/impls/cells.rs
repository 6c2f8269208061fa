//! Cells, locks and atomics. Reading one never waits, and leaves it as it was.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::type_name;
use core::cell::{Cell, OnceCell, RefCell};
use core::sync::atomic::{self, Ordering};

use crate::host::sync::Arc;
use crate::model::shape::Maybe;
use crate::model::{Adapter, Confinement, Gate, Model, Own, Walk, define_walk, models};
use crate::schema::{SEALED, STD_ONLY, Schema};

/// The facts that a cell takes over from what it holds.
pub(super) const KEPT_FACTS: u8 = STD_ONLY | SEALED;

/// A cell, or a pointer to one, that a getter may use.
pub trait Gated {
    /// Finds out whether using it now would wait or panic. `is_exclusive` is false for a mere read.
    fn gate(&self, _is_exclusive: bool) -> Gate {
        Gate { address: core::ptr::from_ref(self).addr(), is_busy: false }
    }
}

macro_rules! gated_pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Gated + ?Sized> Gated for $pointer {
            fn gate(&self, is_exclusive: bool) -> Gate {
                (**self).gate(is_exclusive)
            }
        }
    )*};
}
gated_pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

/// Implements cells that may be busy. `$read` and `$write` each give a guard, or nothing if the cell is busy.
macro_rules! locks {
    ($($(#[$cfg:meta])* $($name:ident)::+, $confinement:ident: |$cell:ident| $read:expr, $write:expr $(, $is_poisoned:expr)?;)*) => {$(
        $(#[$cfg])*
        const _: () = {
            use $crate::impls::cells::{Gated, KEPT_FACTS, holding};
            use $crate::model::{Adapter, Confinement, Gate, Model, Own, define_walk, models};
            use $crate::schema::{Access, Schema};

            impl<A: Adapter<T>, T: ?Sized> Adapter<$($name)::+<T>> for $($name)::+<A> {
                type Shape = A::Shape;
                const SCHEMA: &'static Schema =
                    &Schema::Cell { value: A::SCHEMA, type_name: core::any::type_name::<$($name)::+<T>> };
                $crate::__facts!(KEPT_FACTS; [A as Adapter<T>]);
                define_walk!(|$cell: $($name)::+<T>, walk| {
                    let address = walk.approach($cell, Confinement::$confinement);
                    let Some(guard) = (if walk.tables.is_shallow { None } else { $read }) else { return walk.cell(address, Access::BUSY) };
                    walk.cell(address, 0);
                    holding::<A, T>(guard, Confinement::$confinement, walk);
                });
            }

            impl<T: ?Sized> Gated for $($name)::+<T> {
                fn gate(&self, is_exclusive: bool) -> Gate {
                    let $cell = self;
                    // A getter would most likely panic on a poisoned lock.
                    let is_busy = $($is_poisoned ||)? if is_exclusive { $write.is_none() } else { $read.is_none() };
                    Gate { address: core::ptr::from_ref(self).addr(), is_busy }
                }
            }

            models!([T: Model + ?Sized] $($name)::+<T> => $($name)::+<Own>;);
        };
    )*};
}
#[cfg(any(feature = "parking_lot", feature = "tokio"))]
pub(super) use locks;

/// Walks what a guard protects. If the user's code panics meanwhile, no lock is poisoned.
#[inline]
pub(super) fn holding<'w, A: Adapter<T>, T: ?Sized + 'w>(
    guard: impl core::ops::Deref<Target = T>,
    confinement: Confinement,
    walk: &mut Walk<'w>,
) {
    let was_locked = walk.place.is_locked;
    walk.place.is_locked |= matches!(confinement, Confinement::AnyThread);
    #[cfg(feature = "std")]
    if const { A::FACTS & crate::schema::PLAIN == 0 } && matches!(confinement, Confinement::AnyThread) {
        let outcome = crate::host::attempt(|| A::walk(&guard, walk));
        drop(guard);
        walk.place.is_locked = was_locked;
        return outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    A::walk(&guard, walk);
    walk.place.is_locked = was_locked;
}

#[cfg(feature = "std")]
fn even_if_poisoned<G>(attempt: std::sync::TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(std::sync::TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(std::sync::TryLockError::WouldBlock) => None,
    }
}

locks! {
    RefCell, OneThread: |cell| cell.try_borrow().ok(), cell.try_borrow_mut().ok();
    #[cfg(feature = "std")]
    std::sync::Mutex, AnyThread: |lock| even_if_poisoned(lock.try_lock()), lock.try_lock().ok(), lock.is_poisoned();
    #[cfg(feature = "std")]
    std::sync::RwLock, AnyThread: |lock| even_if_poisoned(lock.try_read()), lock.try_write().ok(), lock.is_poisoned();
}

impl<A: Adapter<T>, T: Copy> Adapter<Cell<T>> for Cell<A> {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = &Schema::Cell { value: A::SCHEMA, type_name: type_name::<Cell<T>> };
    crate::__facts!(KEPT_FACTS; [A as Adapter<T>]);
    define_walk!(|cell: Cell<T>, walk| {
        let address = walk.approach(cell, Confinement::OneThread);
        walk.cell(address, 0);
        // What is walked is a copy, and the next cell's copy may have its address.
        let was_temporary = core::mem::replace(&mut walk.place.is_temporary, true);
        A::walk(&cell.get(), walk);
        walk.place.is_temporary = was_temporary;
    });
}

impl<T: ?Sized> Gated for Cell<T> {}

models!([T: Model + Copy] Cell<T> => Cell<Own>;);

macro_rules! once {
    ($($(#[$cfg:meta])* $($name:ident)::+, $confinement:ident;)*) => {$(
        $(#[$cfg])*
        impl<A: Adapter<T>, T> Adapter<$($name)::+<T>> for $($name)::+<A> {
            type Shape = Maybe<A::Shape>;
            const SCHEMA: &'static Schema = &Schema::Cell {
                value: &Schema::Option { some: A::SCHEMA, niche: false, padding: 0 },
                type_name: type_name::<$($name)::+<T>>,
            };
            crate::__facts!(KEPT_FACTS; [A as Adapter<T>]);
            define_walk!(|cell: $($name)::+<T>, walk| {
                let address = walk.approach(cell, Confinement::$confinement);
                walk.cell(address, 0);
                let value = cell.get();
                walk.tape.u8(value.is_some() as u8);
                if let Some(value) = value {
                    A::walk(value, walk);
                }
            });
        }

        $(#[$cfg])*
        impl<T> Gated for $($name)::+<T> {}

        models!($(#[$cfg])* [T: Model] $($name)::+<T> => $($name)::+<Own>;);
    )*};
}

once! {
    OnceCell, OneThread;
    #[cfg(feature = "std")] std::sync::OnceLock, AnyThread;
    #[cfg(feature = "tokio")] tokio::sync::OnceCell, AnyThread;
}

macro_rules! atomics {
    ($($width:literal $atomic:ty $(where $t:ident)? => $ty:ty, $schema:expr, $facts:expr;)*) => {$(
        #[cfg(target_has_atomic = $width)]
        impl<$($t)?> Model for $atomic {
            type Shape = <$ty as Model>::Shape;
            const SCHEMA: &'static Schema = &Schema::Cell { value: $schema, type_name: type_name::<Self> };
            crate::__facts!($facts;);
            define_walk!(|self, walk| {
                let address = walk.approach(self, Confinement::AnyThread);
                walk.cell(address, 0);
                (self.load(Ordering::SeqCst) as $ty).walk(walk);
            });
        }

        #[cfg(target_has_atomic = $width)]
        impl<$($t)?> Gated for $atomic {}
    )*};
    ($($width:literal $atomic:ident $ty:ident),*) => {
        atomics!($($width atomic::$atomic => $ty, $ty::SCHEMA, KEPT_FACTS;)*);
    };
}

atomics!("8" AtomicBool bool, "8" AtomicU8 u8, "8" AtomicI8 i8, "16" AtomicU16 u16, "16" AtomicI16 i16, "32" AtomicU32 u32,
    "32" AtomicI32 i32, "64" AtomicU64 u64, "64" AtomicI64 i64, "ptr" AtomicUsize usize, "ptr" AtomicIsize isize);
atomics!("ptr" atomic::AtomicPtr<T> where T => usize, super::leaves::ADDRESS, 0;);

/// A thread-local is modelled as its value on this thread. It counts as busy once that value has been dropped.
#[cfg(feature = "std")]
impl<T: Model + 'static> Model for std::thread::LocalKey<T> {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = &Schema::Cell { value: T::SCHEMA, type_name: type_name::<Self> };
    define_walk!(|self, walk| {
        let is_alive = crate::host::erased::with_local(self, |value| {
            walk.cell(core::ptr::from_ref(value).addr(), crate::schema::Access::THREAD_LOCAL);
            let place = core::mem::replace(&mut walk.place, crate::model::Place::SHARED);
            value.walk(walk);
            walk.place = place;
        });
        if !is_alive {
            walk.cell(0, crate::schema::Access::BUSY);
        }
    });
}
