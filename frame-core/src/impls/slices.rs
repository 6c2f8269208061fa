//! Sequences that lie in one piece: slices, arrays, vectors, and those seen as rows.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::unbounded::{block_schemas, walk_as_block};
use crate::__facts;
use crate::model::shape::Seq;
use crate::model::{Adapter, Describer, Model, Own, Parameter, Walk, define_walk, models, sequence, walk_items};
use crate::schema::{ALL_FACTS, Kind, Schema, UNIT};
use crate::tape::dense::Dense;

/// The schema of a sequence whose length, if given, is fixed by its type.
const fn schema<A: Adapter<T>, T>(len: Option<usize>) -> Schema {
    match A::WIDTH {
        Some(width) => Schema::Block { item: A::SCHEMA, width, len },
        None => Schema::Items { kind: Kind::Seq, key: UNIT, value: A::SCHEMA },
    }
}

impl<A: Adapter<T>, T> Adapter<[T]> for [A] {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema = &schema::<A, T>(None);
    __facts!(ALL_FACTS; [A as Adapter<T>]);
    define_walk!(
        #[inline]
        |items: [T], walk| {
            if const { A::WIDTH.is_some() } && !walk.tables.is_shallow {
                A::walk_block(items, walk);
            } else if const { A::WIDTH.is_some() } {
                walk.tape.count(0);
            } else {
                walk_items!(walk, slice items, for item => A::walk(item, walk));
            }
        }
    );
}

#[expect(clippy::mismatching_type_param_order, reason = "it is a vector of adapters")]
impl<A: Adapter<T>, T> Adapter<Vec<T>> for Vec<A> {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema = match A::UNBOUNDED {
        Parameter::Neither => <[A] as Adapter<[T]>>::SCHEMA,
        _ => &Schema::OneOf(&block_schemas::<A, T>()),
    };
    __facts!(ALL_FACTS; [A as Adapter<T>]);
    define_walk!(
        #[inline(always)]
        |items: Vec<T>, walk| {
            if const { matches!(A::UNBOUNDED, Parameter::Neither) } || !walk_as_block::<A, T>(items, walk) {
                <[A]>::walk(items.as_slice(), walk);
            }
        }
    );
}

impl<A: Adapter<T>, T, const N: usize> Adapter<[T; N]> for [A; N] {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema = &schema::<A, T>(if Dense::array::<N>(A::DENSE).is_some() { Some(N) } else { None });
    const DENSE: Option<Dense<[T; N]>> = Dense::array(A::DENSE);
    __facts!(ALL_FACTS; [A as Adapter<T>]);
    define_walk!(
        #[inline]
        |items: [T; N], walk| {
            if const { Dense::array::<N>(A::DENSE).is_some() } {
                walk.tape.dense::<_, Self>(items);
            } else {
                <[A] as Adapter<[T]>>::walk(items, walk);
            }
        }
    );
}

models! {
    [T: Model] [T] => [Own] { sequence!(Fixed of T); };
    [T: Model] Vec<T> => Vec<Own> { sequence!(Vec of T); };
    [T: Model, const N: usize] [T; N] => [Own; N] { sequence!(Fixed of T); };
}

/// A sequence that is one slice.
#[diagnostic::on_unimplemented(
    message = "`rows` needs a flat sequence, and `{Self}` is not one",
    note = "use it on a `Vec`, an array or a slice whose elements have a model"
)]
pub trait Sliced {
    type Item;

    fn slice(&self) -> &[Self::Item];
}

/// An adapter that sees each item of a flat sequence through `Each`.
#[diagnostic::on_unimplemented(
    message = "`rows` needs a flat sequence, and `{T}` is not one",
    note = "use it on a `Vec`, an array or a slice whose elements have a model"
)]
pub trait Flat<T: Sliced + ?Sized> {
    type Each: Adapter<T::Item>;
}

macro_rules! flat {
    ($([$($generics:tt)*] $ty:ty => $adapter:ty;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes, clippy::elidable_lifetime_names, clippy::needless_lifetimes)]
        const _: () = {
            impl<'a, T, $($generics)*> Sliced for $ty {
                type Item = T;

                #[inline(always)]
                fn slice(&self) -> &[T] {
                    self
                }
            }

            impl<'a, A: Adapter<T>, T, $($generics)*> Flat<$ty> for $adapter {
                type Each = A;
            }

            impl<'a, T: Model, $($generics)*> Flat<$ty> for Own {
                type Each = Own;
            }
        };
    )*};
}

flat! {
    [] [T] => [A];
    [] Vec<T> => Vec<A>;
    [] Box<[T]> => Box<[A]>;
    [] &'a [T] => &[A];
    [] &'a mut [T] => &mut [A];
    [const N: usize] [T; N] => [A; N];
}

/// `#[model(rows = ..)]` on a `T` that is seen through `A`.
pub struct Rows<A: ?Sized>(PhantomData<fn(&A)>);

impl<A: Flat<T> + ?Sized, T: Sliced + ?Sized> Adapter<T> for Rows<A> {
    type Shape = Seq<Seq<<A::Each as Adapter<T::Item>>::Shape>>;
    const SCHEMA: &'static Schema = &Schema::Rows(<[A::Each] as Adapter<[T::Item]>>::SCHEMA);
    __facts!(ALL_FACTS; [A::Each as Adapter<T::Item>]);

    // With no length given, there is one row.
    define_walk!(|value: T, walk| Self::rows(value, 0, walk));
}

impl<A: ?Sized> Rows<A> {
    #[inline]
    pub fn rows<'w, T: Sliced + ?Sized + 'w>(value: &T, len: usize, walk: &mut Walk<'w>)
    where
        A: Flat<T>,
    {
        let items = value.slice();
        walk.tape.usize(if len == 0 { items.len() } else { len });
        <[A::Each] as Adapter<[T::Item]>>::walk(items, walk);
    }
}

impl<S> Describer<'_, S> {
    #[doc(hidden)]
    pub fn rows<A: Flat<T> + ?Sized, T: Sliced + ?Sized>(mut self, value: &T, len: usize) {
        self.with(<Rows<A>>::SCHEMA, |walk| Rows::<A>::rows(value, len, walk));
    }
}
