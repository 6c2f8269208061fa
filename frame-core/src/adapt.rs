//! Adapters: other ways to see a value than its own model.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::fmt::Debug;
use core::pin::Pin;
use core::ptr::NonNull;

use crate::mask::Scope;
use crate::model::{Adapter, COMPUTED, Describer, Entry, Item, Member, Model, Pair, compute};
use crate::models::leaves::{ADDRESS, TEXT};
use crate::schema::{ALL_FACTS, Kind, Schema};
use crate::shape::{Adapted, Map, Seq, Set, Shape};
use crate::walk::Walk;
use crate::walk::reach::Borrows;

pub struct Identity;

macro_rules! identity {
    ($($ty:ty: |$pointer:ident| $target:expr;)*) => {$(
        #[allow(unused_lifetimes, clippy::extra_unused_lifetimes)]
        impl<'a, T: ?Sized> Adapter<$ty> for Identity {
            type Shape = Adapted<Self, $ty>;
            const SCHEMA: &'static Schema = ADDRESS;
            crate::__facts!(ALL_FACTS;);

            #[inline]
            fn walk($pointer: &$ty, walk: &mut Walk, _: Scope) {
                let target: *const T = $target;
                walk.tape.usize(target.addr());
            }
        }
    )*};
}

identity! {
    &'a T: |pointer| *pointer;
    &'a mut T: |pointer| &raw const **pointer;
    Box<T>: |pointer| &raw const **pointer;
    Pin<Box<T>>: |pointer| &raw const **pointer;
    Rc<T>: |pointer| Rc::as_ptr(pointer);
    Arc<T>: |pointer| Arc::as_ptr(pointer);
    NonNull<T>: |pointer| pointer.as_ptr();
    *const T: |pointer| *pointer;
    *mut T: |pointer| *pointer;
}

pub struct ByDebug;

impl<T: Debug + ?Sized> Adapter<T> for ByDebug {
    type Shape = Adapted<Self, T>;
    const SCHEMA: &'static Schema = COMPUTED;

    fn walk(value: &T, walk: &mut Walk, scope: Scope) {
        compute(value, Borrows::FromOwner, walk, scope, |to: Describer<'_, ()>| {
            to.with(TEXT, |walk, _| walk.debug(&value));
        });
    }
}

/// An adapter that makes a collection of what an iterator yields.
#[diagnostic::on_unimplemented(
    message = "an iterator over `{E}` cannot be modelled as `{Self}`",
    note = "use `AsSeq` or `AsSet` for items with a model, and `AsMap` or `AsOrderedMap` for pairs"
)]
pub trait Gather<E> {
    type Shape: Shape;
    fn gather<S>(elements: impl IntoIterator<Item = E>, to: Describer<'_, S>);
}

/// A reference that `A` can gather the items of.
pub trait Iterable<A> {
    type Shape;
    fn describe<S>(self, to: Describer<'_, S>);
}

impl<A: Gather<I::Item>, I: IntoIterator> Iterable<A> for I {
    type Shape = A::Shape;

    fn describe<S>(self, to: Describer<'_, S>) {
        A::gather(self, to);
    }
}

macro_rules! gatherers {
    ($($name:ident: $bound:ident, $shape:ty, $kind:ident, $element:ident;)*) => {$(
        pub struct $name;

        impl<E: $bound> Gather<E> for $name {
            type Shape = $shape;

            fn gather<S>(elements: impl IntoIterator<Item = E>, to: Describer<'_, S>) {
                to.yielded::<{ Kind::$kind as u8 }, _>(elements.into_iter().map($element));
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized, S: Shape> Adapter<T> for $name
        where
            for<'a> &'a T: Iterable<Self, Shape = S>,
        {
            type Shape = S;
            const SCHEMA: &'static Schema = COMPUTED;

            fn walk(value: &T, walk: &mut Walk, scope: Scope) {
                compute::<T, S>(value, Borrows::FromOwner, walk, scope, |to| Iterable::<Self>::describe(value, to));
            }
        }
    )*};
}

gatherers! {
    AsSeq: Model, Seq<E::Shape>, Seq, Item;
    AsSet: Model, Set<E::Shape>, Set, Member;
    AsMap: Pair, Map<<E::Key as Model>::Shape, <E::Value as Model>::Shape>, Grouped, Entry;
    AsOrderedMap: Pair, Map<<E::Key as Model>::Shape, <E::Value as Model>::Shape>, Ordered, Entry;
}
