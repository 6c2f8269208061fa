//! References and smart pointers, which are modelled by what they point to.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::sync::{self, Arc};
use core::cell::{Ref, RefMut};
use core::mem::{ManuallyDrop, needs_drop};
use core::pin::Pin;

use super::leaves::ADDRESS;
use crate::__facts;
use crate::mask::Scope;
use crate::model::{Adapter, Model, Own, models};
use crate::schema::{ALL_FACTS, CELL_FREE, PLAIN, Schema};
use crate::shape::Scalar;
use crate::walk::reach::Pointer;
use crate::walk::{Anchor, Walk};

/// Pointers that no other leads to the object of.
macro_rules! unique {
    ($($(#[$cfg:meta])* [$($bound:tt)*] $ty:ty => $adapter:ty, $own:ty, $facts:expr;)*) => {$(
        $(#[$cfg])*
        impl<A: Adapter<T> + ?Sized, T: ?Sized + $($bound)*> Adapter<$ty> for $adapter {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = if A::DENSE.is_some() { A::SCHEMA } else { &Schema::Boxed(A::SCHEMA) };
            __facts!($facts; [A as Adapter<T>]);

            #[inline(always)]
            fn walk(pointer: &$ty, walk: &mut Walk, scope: Scope) {
                boxed::<A, T>(pointer, walk, scope);
            }
        }
        models!($(#[$cfg])* [T: Model + ?Sized + $($bound)*] $ty => $own;);
    )*};
}

#[inline(always)]
fn boxed<A: Adapter<T> + ?Sized, T: ?Sized>(value: &T, walk: &mut Walk, scope: Scope) {
    if const { A::DENSE.is_some() } {
        return A::WALK(value, walk, scope);
    }
    let span = walk.tape.span();
    if walk.may_descend() {
        A::WALK(value, walk, scope);
    }
    walk.tape.end_span(span);
}

/// The adapter of pointers that are seldom seen through one, or that cannot hold one.
pub struct Through<A: ?Sized>(core::marker::PhantomData<A>);

unique! {
    [] Box<T> => Box<A>, Box<Own>, ALL_FACTS;
    [] &mut T => &mut A, &'static mut Own, ALL_FACTS;
    [] ManuallyDrop<T> => ManuallyDrop<A>, ManuallyDrop<Own>, ALL_FACTS;
    [ToOwned] Cow<'_, T> => Through<A>, Through<Own>, CELL_FREE;
    [] Ref<'_, T> => Through<A>, Through<Own>, CELL_FREE;
    [] RefMut<'_, T> => Through<A>, Through<Own>, CELL_FREE;
    #[cfg(feature = "std")] [] std::sync::MutexGuard<'_, T> => Through<A>, Through<Own>, CELL_FREE;
    #[cfg(feature = "std")] [] std::sync::RwLockReadGuard<'_, T> => Through<A>, Through<Own>, CELL_FREE;
    #[cfg(feature = "std")] [] std::sync::RwLockWriteGuard<'_, T> => Through<A>, Through<Own>, CELL_FREE;
}

/// A pinned pointer is modelled as the pointer is.
macro_rules! pinned {
    ($($pointer:ty => $adapter:ty),*) => {$(
        #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'a, A: Adapter<T> + ?Sized, T: ?Sized> Adapter<Pin<$pointer>> for Pin<$adapter> {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = <$adapter as Adapter<$pointer>>::SCHEMA;
            __facts!(CELL_FREE; [A as Adapter<T>]);

            fn walk(pin: &Pin<$pointer>, walk: &mut Walk, scope: Scope) {
                // SAFETY: `Pin` is transparent, and these adapters show the user's code only a `&T`.
                <$adapter>::walk(unsafe { &*core::ptr::from_ref(pin).cast::<$pointer>() }, walk, scope);
            }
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

#[inline(always)]
fn pointer<A: ?Sized, T: ?Sized>(value: &T, tracked: bool, owning: bool) -> Pointer {
    let type_id = if tracked { core::any::type_name::<(*const A, *const T)>().as_ptr().addr() } else { 0 };
    Pointer { address: &raw const *value as *const u8 as usize, size: size_of_val(value), type_id, tracked, owning }
}

/// A reference to more than this is remembered even if its object is plain.
const SMALL: usize = 256;

impl<A: Adapter<T> + ?Sized, T: ?Sized> Adapter<&T> for &A {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = if A::DENSE.is_some() { A::SCHEMA } else { &Schema::Shared(A::SCHEMA) };
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline]
    fn walk(reference: &&T, walk: &mut Walk, scope: Scope) {
        if const { A::DENSE.is_some() } {
            return A::WALK(reference, walk, scope);
        }
        // The references that an iterator yields are many, and seldom lead to one object.
        let large = size_of_val(*reference) > SMALL || (const { needs_drop::<T>() } && !walk.place.temporary);
        if let Some(visit) = walk.visit(&pointer::<A, T>(reference, A::FACTS & PLAIN == 0 || large, false), scope) {
            A::WALK(reference, walk, walk.unabridged(scope));
            walk.leave(&visit);
        }
    }
}

models!([T: Model + ?Sized] &T => &'static Own;);

macro_rules! counted {
    ($($strong:ident $module:ident),*) => {$(
        impl<A: Adapter<T> + ?Sized, T: ?Sized> Adapter<$strong<T>> for $strong<A> {
            type Shape = A::Shape;
            const SCHEMA: &'static Schema = &Schema::Shared(A::SCHEMA);
            __facts!(CELL_FREE; [A as Adapter<T>]);

            fn walk(strong: &$strong<T>, walk: &mut Walk, scope: Scope) {
                if let Some(visit) = walk.visit(&pointer::<A, T>(strong, $strong::strong_count(strong) > 1, true), scope) {
                    walk.anchor(&visit, || Box::new($strong::downgrade(strong)));
                    A::WALK(strong, walk, walk.unabridged(scope));
                    walk.leave(&visit);
                }
            }
        }
        models!([T: Model + ?Sized] $strong<T> => $strong<Own>;);

        impl<T: ?Sized> Anchor for $module::Weak<T> {}

        impl<T: ?Sized> Model for $module::Weak<T> {
            type Shape = Scalar<$module::Weak<()>>;
            const SCHEMA: &'static Schema = ADDRESS;
            __facts!(ALL_FACTS;);
            crate::__describe!();

            fn walk(&self, walk: &mut Walk, _: Scope) {
                walk.tape.usize(self.as_ptr().addr());
            }
        }
    )*};
}

counted!(Rc rc, Arc sync);
