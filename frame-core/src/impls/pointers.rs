//! References and smart pointers, which are modelled by what they point to.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use core::cell::{Ref, RefMut};
use core::mem::{ManuallyDrop, needs_drop};
use core::pin::Pin;

use super::leaves::POINTER;
use crate::__facts;
use crate::host::erased;
use crate::host::sync::{self, Arc};
use crate::model::shape::Scalar;
use crate::model::{Adapter, Live, Model, Own, Sequence, Target, Walk, define_walk, models};
use crate::schema::{ALL_FACTS, CELL_FREE, EXACT, FLAT, PLAIN, SEALED, Schema};

/// Pointers that no other leads to the object of.
macro_rules! unique {
    ($($(#[$cfg:meta])* [$($bound:tt)*] $ty:ty => $adapter:ty, $own:ty, $facts:expr $(, $more:tt)?;)*) => {$(
        $(#[$cfg])*
        #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'a, A: Adapter<T> + ?Sized, T: ?Sized + $($bound)*> Adapter<$ty> for $adapter {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = if A::DENSE.is_some() { A::SCHEMA } else { &Schema::Boxed(A::SCHEMA) };
            __facts!($facts; [A as Adapter<T>]);

            define_walk!(#[inline(always)] |pointer: $ty, walk| boxed::<A, T>(pointer, walk));
        }
        models!($(#[$cfg])* #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)] ['a, T: Model + ?Sized + $($bound)*] $ty => $own $($more)?;);
    )*};
}

#[inline(always)]
fn boxed<'w, A: Adapter<T> + ?Sized, T: ?Sized + 'w>(value: &T, walk: &mut Walk<'w>) {
    if const { A::DENSE.is_some() } {
        return A::walk(value, walk);
    }
    let span = walk.tape.span();
    if walk.may_descend() {
        A::walk(value, walk);
    }
    walk.tape.end_span(span);
}

/// The adapter of pointers that are seldom seen through one, or that cannot hold one.
pub struct Through<A: ?Sized>(core::marker::PhantomData<A>);

unique! {
    [] Box<T> => Box<A>, Box<Own>, ALL_FACTS, {
        #[inline]
        fn inner(&self, index: usize) -> Option<&dyn Live> {
            (**self).inner(index)
        }

        #[inline]
        fn broken(&self) -> Option<crate::model::Broken> {
            (**self).broken()
        }

        #[inline]
        fn same_until(&self, block: &[u8], from: usize) -> usize {
            (**self).same_until(block, from)
        }

        #[inline]
        fn sequence(&self) -> Option<(Sequence, usize)> {
            (**self).sequence().map(|(_, len)| (Sequence::Boxed, len))
        }
    };
    [] &'a mut T => &mut A, &'static mut Own, ALL_FACTS & !FLAT;
    [] ManuallyDrop<T> => ManuallyDrop<A>, ManuallyDrop<Own>, ALL_FACTS;
    [ToOwned] Cow<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
    [] Ref<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
    [] RefMut<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
    #[cfg(feature = "std")] [] std::sync::MutexGuard<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
    #[cfg(feature = "std")] [] std::sync::RwLockReadGuard<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
    #[cfg(feature = "std")] [] std::sync::RwLockWriteGuard<'a, T> => Through<A>, Through<Own>, CELL_FREE | SEALED;
}

/// A pinned pointer is modelled as the pointer is.
macro_rules! pinned {
    ($($pointer:ty => $adapter:ty),*) => {$(
        #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'a, A: Adapter<T> + ?Sized, T: ?Sized> Adapter<Pin<$pointer>> for Pin<$adapter> {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = <$adapter as Adapter<$pointer>>::SCHEMA;
            __facts!(CELL_FREE | SEALED; [A as Adapter<T>]);

            define_walk!(|pin: Pin<$pointer>, walk| <$adapter>::walk(erased::pinned(pin), walk));
        }
    )*};
}

pinned!(Box<T> => Box<A>, &'a T => &'a A, &'a mut T => &'a mut A, Rc<T> => Rc<A>, Arc<T> => Arc<A>);

models! {
    [T: Model + ?Sized] Pin<Box<T>> => Pin<Box<Own>>;
    ['a, T: Model + ?Sized] Pin<&'a T> => Pin<&'a Own>;
    ['a, T: Model + ?Sized] Pin<&'a mut T> => Pin<&'a mut Own>;
    [T: Model + ?Sized] Pin<Rc<T>> => Pin<Rc<Own>>;
    [T: Model + ?Sized] Pin<Arc<T>> => Pin<Arc<Own>>;
}

/// An object up to this size is recorded at each pointer to it, if it is plain and owns nothing.
const SMALL: usize = 256;

/// The object of a pointer. `is_remembered` says whether a second pointer to it must be recognised.
#[inline(always)]
fn target<A: ?Sized, T: ?Sized>(value: &T, is_remembered: bool, is_counted: bool, outlasts_locks: bool) -> Target {
    let type_id = &raw const *core::any::type_name::<(*const A, *const T)>() as *const u8 as usize;
    Target {
        address: &raw const *value as *const u8 as usize,
        size: size_of_val(value),
        type_id,
        is_remembered,
        is_counted,
        outlasts_locks,
    }
}

impl<'a, A: Adapter<T> + ?Sized, T: ?Sized> Adapter<&'a T> for &A {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema =
        if A::DENSE.is_some() { A::SCHEMA } else { &Schema::Shared { target: A::SCHEMA, is_counted: false } };
    __facts!(PLAIN | CELL_FREE | SEALED | if A::IS_LEAF { FLAT | EXACT } else { 0 }; [A as Adapter<T>]);
    define_walk!(
        #[inline]
        |reference: &'a T, walk| {
            if const { A::DENSE.is_some() } {
                return A::walk(reference, walk);
            }
            // The references that an iterator yields are many, and seldom lead to one object.
            let is_large = size_of_val(*reference) > SMALL || (const { needs_drop::<T>() } && !walk.place.is_temporary);
            let target = target::<A, T>(reference, A::FACTS & PLAIN == 0 || (is_large && !A::IS_LEAF), false, false);
            walk.shared((*reference, &target), A::walk, || *reference, || None);
        }
    );
}

models!(['a, T: Model + ?Sized] &'a T => &'static Own;);

macro_rules! counted {
    ($($strong:ident $module:ident $outlasts_locks:literal $(if $has_weak:meta)?),*) => {$(
        impl<A: Adapter<T> + ?Sized, T: ?Sized> Adapter<$strong<T>> for $strong<A> {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = &Schema::Shared { target: A::SCHEMA, is_counted: true };
            __facts!(CELL_FREE | SEALED; [A as Adapter<T>]);
            define_walk!(|strong: $strong<T>, walk| {
                let is_slight = const { A::FACTS & PLAIN != 0 && !needs_drop::<T>() } && size_of_val(&**strong) <= SMALL;
                let target = target::<A, T>(strong, !is_slight && $strong::strong_count(strong) > 1, true, $outlasts_locks);
                let anchor = || Some(erased::anchor($strong::downgrade(strong)));
                walk.shared((&**strong, &target), A::walk, || $strong::clone(strong), anchor);
            });
        }

        models!([T: Model + ?Sized] $strong<T> => $strong<Own>;);

        $(#[cfg($has_weak)])?
        impl<T: ?Sized> Model for $module::Weak<T> {
            type Shape = Scalar<$module::Weak<()>>;
            const SCHEMA: &'static Schema = POINTER;
            __facts!(PLAIN | CELL_FREE | SEALED | FLAT;);
            define_walk!(|self, walk| walk.pointer(self.as_ptr()));
        }
    )*};
}

counted!(Rc rc false, Arc sync true if target_has_atomic = "ptr");
