//! Models that the user's code computes: getters, abstraction functions and impls by hand.

use core::marker::PhantomData;

use super::shape::{self, Opaque};
use super::{Adapter, Model, Own, Walk, walk_items};
use crate::schema::{Kind, Schema, UNIT};

pub struct Describer<'a, S> {
    pub(super) walk: Walk<'a>,
    pub(super) shape: PhantomData<fn(S)>,
}

impl<S> Describer<'_, S> {
    /// Records a value together with its schema. The value may borrow from the caller's locals.
    #[inline]
    pub(crate) fn with<'x>(&'x mut self, schema: &'static Schema, contents: impl FnOnce(&mut Walk<'x>)) {
        let mut walk = self.walk.nested();
        let span = walk.announce(schema);
        contents(&mut walk);
        walk.finish();
        walk.tape.end_span(span);
    }

    /// The model is that of `value`.
    pub fn value<T: Model<Shape = S> + ?Sized>(self, value: &T) {
        self.adapted::<Own, T>(value);
    }

    #[doc(hidden)]
    #[inline]
    pub fn adapted<A: Adapter<T> + ?Sized, T: ?Sized>(mut self, value: &T) {
        self.with(A::SCHEMA, |walk| A::walk(value, walk));
    }

    /// The model is what an iterator yields, as the kind of collection that `E` says.
    #[doc(hidden)]
    pub fn yielded<E: Gather<T>, T>(mut self, elements: impl IntoIterator<Item = T>) {
        self.with(E::SCHEMA, |walk| walk_items!(walk, for element in elements => E::walk(&element, walk)));
    }
}

impl Describer<'_, Opaque> {
    /// The model is that of `value`, whatever its shape. Reports go inside it, but paths cannot.
    pub fn opaque<T: Model + ?Sized>(self, value: &T) {
        self.adapted::<Own, T>(value);
    }
}

impl<S> Describer<'_, shape::Seq<S>> {
    /// The model is these items, in order.
    pub fn items<T: Model<Shape = S>>(self, items: impl IntoIterator<Item = T>) {
        self.yielded::<AsSeq, _>(items);
    }
}

impl<S> Describer<'_, shape::Set<S>> {
    /// The model is these elements, in any order, with duplicates counted.
    pub fn elements<T: Model<Shape = S>>(self, elements: impl IntoIterator<Item = T>) {
        self.yielded::<AsSet, _>(elements);
    }
}

impl<KS, VS> Describer<'_, shape::Map<KS, VS>> {
    /// The model is these entries, in any order. The values of a repeated key keep theirs.
    pub fn entries<K: Model<Shape = KS>, V: Model<Shape = VS>>(self, entries: impl IntoIterator<Item = (K, V)>) {
        self.yielded::<AsMap, _>(entries);
    }
}

/// A key and a value, or a reference to the two.
#[diagnostic::on_unimplemented(message = "a map is made of key-value pairs, not of `{Self}`")]
pub trait Pair {
    type Key;
    type Value;
    fn with(&self, action: impl FnOnce(&Self::Key, &Self::Value));
}

impl<K, V> Pair for (K, V) {
    type Key = K;
    type Value = V;
    #[inline(always)]
    fn with(&self, action: impl FnOnce(&K, &V)) {
        action(&self.0, &self.1);
    }
}

impl<'a, K, V> Pair for &'a (K, V) {
    type Key = &'a K;
    type Value = &'a V;
    #[inline(always)]
    fn with(&self, action: impl FnOnce(&&'a K, &&'a V)) {
        action(&&self.0, &&self.1);
    }
}

/// An adapter that makes a collection of the items, of type `T`, that an iterator yields.
#[diagnostic::on_unimplemented(
    message = "an iterator over `{T}` cannot be modelled as `{Self}`",
    note = "use `AsSeq` or `AsSet` for items with a model, and `AsMap` or `AsOrderedMap` for pairs"
)]
pub trait Gather<T>: Sized {
    type Shape: shape::Shape;
    const SCHEMA: &'static Schema;

    fn walk<'w>(element: &T, walk: &mut Walk<'w>)
    where
        T: 'w;
}

macro_rules! gatherers {
    ($($name:ident<$($a:ident),*> [$($bound:tt)*]: $shape:ty, $kind:ident, $key:expr, $value:expr, |$element:ident, $walk:ident| $body:expr;)*) => {$(
        pub struct $name<$($a = Own),*>($(PhantomData<$a>),*);

        impl<T, $($a),*> Gather<T> for $name<$($a),*> where $($bound)* {
            type Shape = $shape;
            const SCHEMA: &'static Schema = &Schema::Items { kind: Kind::$kind, key: $key, value: $value };
            super::define_walk!(#[inline(always)] |$element: T, $walk| $body);
        }
    )*};
    (@ map $name:ident $kind:ident) => {
        gatherers! {
            $name<A, B> [T: Pair, A: Adapter<T::Key>, B: Adapter<T::Value>]: shape::Map<A::Shape, B::Shape>, $kind, A::SCHEMA, B::SCHEMA,
            |entry, walk| entry.with(|key, value| {
                A::walk(key, walk);
                B::walk(value, walk);
            });
        }
    };
}

gatherers! {
    AsSeq<A> [A: Adapter<T>]: shape::Seq<A::Shape>, Seq, UNIT, A::SCHEMA, |item, walk| A::walk(item, walk);
    AsSet<A> [A: Adapter<T>]: shape::Set<A::Shape>, Set, A::SCHEMA, UNIT, |element, walk| A::walk(element, walk);
}
gatherers!(@ map AsMap Grouped);
gatherers!(@ map AsOrderedMap Ordered);
