//! Cells, locks and atomics. Reading one never waits, and leaves it as it was.

use core::cell::{Cell, OnceCell, RefCell};
use core::sync::atomic::{self, Ordering};

use crate::mask::Scope;
use crate::model::{Adapter, Model, Own, models};
use crate::schema::Schema;
use crate::shape::Maybe;
use crate::walk::Walk;
use crate::walk::reach::Guard;

/// Implements cells whose `$read` gives something that derefs to the value, unless they are busy.
macro_rules! cells {
    ($($(#[$cfg:meta])* $($name:ident)::+ [$($bound:tt)*] $guard:ident: |$cell:ident| $read:expr;)*) => {$(
        $(#[$cfg])*
        const _: () = {
            use $crate::{mask::Scope, model::{Adapter, Model, Own, models}, models::cells::holding, schema::Schema, walk::{Walk, reach::Guard}};

            impl<A: Adapter<T>, T: $($bound)*> Adapter<$($name)::+<T>> for $($name)::+<A> {
                type Shape = A::Shape;
                const SCHEMA: &'static Schema = &Schema::Cell(A::SCHEMA);

                fn walk($cell: &$($name)::+<T>, walk: &mut Walk, scope: Scope) {
                    let address = walk.approach($cell, Guard::$guard);
                    let value = $read;
                    if let (true, Some(value)) = (walk.cell(address, Guard::$guard, value.is_some(), A::SCHEMA), value) {
                        holding::<A, T>(value, walk, scope);
                    }
                }
            }
            models!([T: Model + $($bound)*] $($name)::+<T> => $($name)::+<Own>;);
        };
    )*};
}
#[cfg(feature = "parking_lot")]
pub(super) use cells;

/// Walks what a guard protects. If the user's code panics meanwhile, no lock is poisoned.
#[inline]
pub(super) fn holding<A: Adapter<T>, T: ?Sized>(
    guard: impl core::ops::Deref<Target = T>,
    walk: &mut Walk,
    scope: Scope,
) {
    #[cfg(feature = "std")]
    if const { A::FACTS & crate::schema::PLAIN == 0 } {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| A::walk(&guard, walk, scope)));
        drop(guard);
        return outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    A::walk(&guard, walk, scope);
}

#[cfg(feature = "std")]
fn even_if_poisoned<G>(attempt: std::sync::TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(std::sync::TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(std::sync::TryLockError::WouldBlock) => None,
    }
}

cells! {
    RefCell [?Sized] Confined: |cell| cell.try_borrow().ok();
    #[cfg(feature = "std")] std::sync::Mutex [?Sized] Synchronized: |lock| even_if_poisoned(lock.try_lock());
    #[cfg(feature = "std")] std::sync::RwLock [?Sized] Synchronized: |lock| even_if_poisoned(lock.try_read());
}

impl<A: Adapter<T>, T: Copy> Adapter<Cell<T>> for Cell<A> {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = &Schema::Cell(A::SCHEMA);

    fn walk(cell: &Cell<T>, walk: &mut Walk, scope: Scope) {
        let address = walk.approach(cell, Guard::Confined);
        if walk.cell(address, Guard::Confined, true, A::SCHEMA) {
            // What is walked is a copy, and the next cell's may have its address.
            let was_temporary = core::mem::replace(&mut walk.place.temporary, true);
            A::walk(&cell.get(), walk, scope);
            walk.place.temporary = was_temporary;
        }
    }
}

models!([T: Model + Copy] Cell<T> => Cell<Own>;);

macro_rules! once {
    ($($(#[$cfg:meta])* $($name:ident)::+, $guard:ident;)*) => {$(
        $(#[$cfg])*
        impl<A: Adapter<T>, T> Adapter<$($name)::+<T>> for $($name)::+<A> {
            type Shape = Maybe<A::Shape>;
            const SCHEMA: &'static Schema = &Schema::Cell(&Schema::Option { some: A::SCHEMA, niche: false });

            fn walk(cell: &$($name)::+<T>, walk: &mut Walk, scope: Scope) {
                let address = walk.approach(cell, Guard::$guard);
                if walk.cell(address, Guard::$guard, true, A::SCHEMA) {
                    super::records::walk_option!(A, cell.get(), walk, scope);
                }
            }
        }
        models!($(#[$cfg])* [T: Model] $($name)::+<T> => $($name)::+<Own>;);
    )*};
}

once! {
    OnceCell, Confined;
    #[cfg(feature = "std")] std::sync::OnceLock, Synchronized;
}

macro_rules! atomics {
    ($($width:literal $atomic:ty $(where $t:ident)? => $ty:ty, $schema:expr;)*) => {$(
        #[cfg(target_has_atomic = $width)]
        impl<$($t)?> Model for $atomic {
            type Shape = <$ty as Model>::Shape;
            const SCHEMA: &'static Schema = &Schema::Cell($schema);
            crate::__describe!();

            fn walk(&self, walk: &mut Walk, _: Scope) {
                let address = walk.approach(self, Guard::Synchronized);
                if walk.cell(address, Guard::Synchronized, true, $schema) {
                    (self.load(Ordering::SeqCst) as $ty).walk(walk, Scope::CLOSED);
                }
            }
        }
    )*};
    ($($width:literal $atomic:ident $ty:ident),*) => {
        atomics!($($width atomic::$atomic => $ty, $ty::SCHEMA;)*);
    };
}

atomics!("8" AtomicBool bool, "8" AtomicU8 u8, "8" AtomicI8 i8, "16" AtomicU16 u16, "16" AtomicI16 i16, "32" AtomicU32 u32,
    "32" AtomicI32 i32, "64" AtomicU64 u64, "64" AtomicI64 i64, "ptr" AtomicUsize usize, "ptr" AtomicIsize isize);
atomics!("ptr" atomic::AtomicPtr<T> where T => usize, super::leaves::ADDRESS;);

/// A key is the value that it has on this thread, and is busy once that has been dropped.
#[cfg(feature = "std")]
impl<T: Model + 'static> Model for std::thread::LocalKey<T> {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = &Schema::Cell(T::SCHEMA);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        // SAFETY: a key is only a function that finds the value, and is used within this call.
        let key: &'static Self = unsafe { &*core::ptr::from_ref(self) };
        let read = key.try_with(|value| {
            if walk.cell(core::ptr::from_ref(value).addr(), Guard::ThreadLocal, true, T::SCHEMA) {
                let place = core::mem::take(&mut walk.place);
                walk.place.shared = true;
                value.walk(walk, scope);
                walk.place = place;
            }
        });
        if read.is_err() {
            walk.cell(0, Guard::ThreadLocal, false, T::SCHEMA);
        }
    }
}
