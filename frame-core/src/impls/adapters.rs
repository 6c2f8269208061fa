//! Adapters that see a value by its address, by its `Debug` text, or by iterating over it.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::fmt::Debug;
use core::pin::Pin;
use core::ptr::NonNull;

use super::leaves::{DEBUG, POINTER};
use crate::host::sync::Arc;
use crate::model::shape::{Adapted, Shape};
use crate::model::{Adapter, AsMap, AsOrderedMap, AsSeq, AsSet, Borrows, Describer, Gather, define_walk};
use crate::schema::{CELL_FREE, FLAT, PLAIN, SEALED, Schema};

pub struct Identity;

macro_rules! identity {
    ($($ty:ty: $facts:expr, |$pointer:ident| $target:expr;)*) => {$(
        #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'a, T: ?Sized> Adapter<$ty> for Identity {
            type Shape = Adapted<Self, $ty>;
            const SCHEMA: &'static Schema = POINTER;
            crate::__facts!(PLAIN | CELL_FREE | FLAT | $facts;);
            define_walk!(#[inline] |$pointer: $ty, walk| walk.pointer::<T>($target));
        }
    )*};
}

identity! {
    &'a T: SEALED, |pointer| *pointer;
    &'a mut T: SEALED, |pointer| &raw const **pointer;
    Box<T>: SEALED, |pointer| &raw const **pointer;
    Pin<Box<T>>: SEALED, |pointer| &raw const **pointer;
    Rc<T>: SEALED, |pointer| Rc::as_ptr(pointer);
    Arc<T>: SEALED, |pointer| Arc::as_ptr(pointer);
    NonNull<T>: 0, |pointer| pointer.as_ptr();
    *const T: 0, |pointer| *pointer;
    *mut T: 0, |pointer| *pointer;
}

pub struct ByDebug;

impl<T: Debug + ?Sized> Adapter<T> for ByDebug {
    type Shape = Adapted<Self, T>;
    const SCHEMA: &'static Schema = crate::__computed!(T, Some(|| DEBUG), false);
    define_walk!(|value: T, walk| {
        walk.computed(value, Borrows::FromOwner, &[], |mut to: Describer<'_, ()>| {
            to.with(DEBUG, |walk| walk.debug(&value));
        });
    });
}

/// A reference whose items `A` can gather.
pub trait Iterable<A> {
    type Shape;
    const SCHEMA: &'static Schema;

    fn describe<S>(self, to: Describer<'_, S>);
}

impl<A: Gather<I::Item>, I: IntoIterator> Iterable<A> for I {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = A::SCHEMA;

    fn describe<S>(self, to: Describer<'_, S>) {
        to.yielded::<A, _>(self);
    }
}

macro_rules! by_iterating {
    ($($name:ident<$($a:ident),*>)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized, S: Shape, $($a),*> Adapter<T> for $name<$($a),*>
        where
            for<'a> &'a T: Iterable<Self, Shape = S>,
        {
            type Shape = S;
            const SCHEMA: &'static Schema = crate::__computed!(T, Some(|| <&T as Iterable<Self>>::SCHEMA), false);
            define_walk!(|value: T, walk| {
                walk.computed::<T, S>(value, Borrows::FromOwner, &[], |to| Iterable::<Self>::describe(value, to));
            });
        }
    )*};
}

by_iterating!(AsSeq<A> AsSet<A> AsMap<A, B> AsOrderedMap<A, B>);
