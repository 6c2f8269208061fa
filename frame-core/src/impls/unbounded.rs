//! `#[model(unbounded(T))]`, which compares a `T` with no bound if it turns out to be a simple type.

use alloc::string::String;
use core::any::TypeId;
use core::marker::PhantomData;

use crate::host::erased::{downcast, is_behind_references, type_id};
use crate::model::shape::{Partial, Unseen};
use crate::model::{Adapter, Model, Parameter, Walk, define_walk};
use crate::schema::{CELL_FREE, FLAT, PLAIN, SEALED, Schema, leaf};

/// The schema of a value of which only the presence is recorded.
pub(crate) const PRESENT: &Schema = &Schema::Leaf(leaf("_", Some(0), |_, out| out.push_str("(not compared)")));

macro_rules! simple_types {
    ($($index:literal $ty:ty),*) => {

        /// What the first byte of an unbounded value picks from.
        const SCHEMAS: &[&Schema] = &[PRESENT, $(<$ty>::SCHEMA),*];

        /// Which of those schemas a `T` has.
        #[inline]
        fn classify<T: ?Sized>() -> u8 {
            let id = type_id::<T>();
            $(if [TypeId::of::<$ty>(), TypeId::of::<&$ty>(), TypeId::of::<&&$ty>()].contains(&id) {
                return $index;
            })*
            0
        }

        #[inline(always)]
        fn walk_as<T: ?Sized>(class: u8, value: &T, walk: &mut Walk<'_>) {
            match class {
                $($index => walk_simple::<T, $ty>(value, walk),)*
                _ => {}
            }
        }
    };
}

simple_types!(1 i32, 2 usize, 3 u64, 4 u32, 5 str, 6 String, 7 u8, 8 char, 9 i64, 10 bool, 11 u16, 12 i8, 13 i16, 14 isize, 15 f64, 16 f32, 17 u128, 18 i128);

macro_rules! blocks {
    ($($index:literal $ty:ty),*) => {
        /// What the first byte of a vector of unbounded values, or of options of them, picks from.
        pub(super) const fn block_schemas<A: Adapter<T>, T>() -> [&'static Schema; 1 + [$($index),*].len()] {
            match A::UNBOUNDED {
                Parameter::Itself => [<[A] as Adapter<[T]>>::SCHEMA, $(<[$ty]>::SCHEMA),*],
                _ => [<[A] as Adapter<[T]>>::SCHEMA, $(<[Option<$ty>]>::SCHEMA),*],
            }
        }

        /// Starts on such a vector, and records it whole if it turns out to be one of numbers. It says whether it has.
        pub(super) fn walk_as_block<A: Adapter<T>, T>(items: &[T], walk: &mut Walk<'_>) -> bool {
            let is_done = $(if const { matches!(A::UNBOUNDED, Parameter::Itself) } {
                (const { size_of::<T>() == size_of::<$ty>() }) && walk_if::<T, $ty>($index, items, walk)
            } else {
                (const { size_of::<T>() == size_of::<Option<$ty>>() }) && walk_if::<T, Option<$ty>>($index, items, walk)
            })||*;
            if !is_done {
                walk.tape.u8(0);
            }
            is_done
        }
    };
}

blocks!(1 i32, 2 usize, 3 u64, 4 u32, 5 u8, 6 char, 7 i64, 8 bool, 9 u16, 10 i8, 11 i16, 12 isize, 13 f64, 14 f32);

/// Records an index and then the items, if they are of type `U`.
fn walk_if<T, U: Model + 'static>(index: u8, items: &[T], walk: &mut Walk<'_>) -> bool {
    let Some(items) = downcast::<[T], [U]>(items) else { return false };
    walk.tape.u8(index);
    items.walk(walk);
    true
}

#[inline]
fn walk_simple<T: ?Sized, U: Model + ?Sized + 'static>(value: &T, walk: &mut Walk<'_>) {
    if let Some(simple) = downcast::<T, U>(value) {
        simple.walk(walk);
    }
}

/// The schema of `T`, if it is a primitive or a string, or a reference to one.
pub(crate) fn simple<T: ?Sized>() -> Option<&'static Schema> {
    Some(classify::<T>()).filter(|&index| index != 0).map(|index| SCHEMAS[usize::from(index)])
}

/// The adapter of a type parameter with no bound.
pub struct Unbounded;

impl<T: ?Sized> Adapter<T> for Unbounded {
    type Shape = Unseen<Self, T>;
    const SCHEMA: &'static Schema = &Schema::OneOf(SCHEMAS);
    const UNBOUNDED: Parameter = Parameter::Itself;
    crate::__facts!(PLAIN | CELL_FREE | SEALED | FLAT;);
    define_walk!(
        #[inline]
        |value: T, walk| {
            // Unoptimised, the question is slow. Functions at one address give one answer.
            let question = classify::<T> as fn() -> u8 as usize;
            let class = match walk.tables.last_unbounded {
                _ if !cfg!(debug_assertions) => classify::<T>(),
                [(asked, class), _] | [_, (asked, class)] if asked == question => class,
                [last, _] => {
                    walk.tables.last_unbounded = [(question, classify::<T>()), last];
                    walk.tables.last_unbounded[0].1
                }
            };
            #[cfg(frame_assert_audit)]
            if class == 0 && !walk.tables.uncompared.contains(&core::any::type_name::<T>()) {
                walk.tables.uncompared.push(core::any::type_name::<T>());
            }
            walk.tape.u8(class);
            walk_as(class, value, walk);
        }
    );
}

/// An adapter that finds out at run time what a type is.
pub trait Recognises {
    /// The schema of `T`, if it is compared.
    fn schema<T: ?Sized>() -> Option<&'static Schema>;
}

impl Recognises for Unbounded {
    fn schema<T: ?Sized>() -> Option<&'static Schema> {
        simple::<T>()
    }
}

/// The adapter of a type parameter that is compared if it is a `U`, and is otherwise left to `Rest`.
pub struct Compared<U, Rest>(PhantomData<(U, Rest)>);

impl<U: Model + 'static, Rest: Recognises> Recognises for Compared<U, Rest> {
    fn schema<T: ?Sized>() -> Option<&'static Schema> {
        if is_behind_references::<T, U>() { Some(U::SCHEMA) } else { Rest::schema::<T>() }
    }
}

impl<U: Model + 'static, Rest: Adapter<T>, T: ?Sized> Adapter<T> for Compared<U, Rest> {
    type Shape = Unseen<Self, T>;
    const SCHEMA: &'static Schema = &Schema::OneOf(&[Rest::SCHEMA, U::SCHEMA]);
    crate::__facts!(PLAIN | CELL_FREE | SEALED | FLAT; [U as Model] [Rest as Adapter<T>]);
    define_walk!(|value: T, walk| {
        let known = downcast::<T, U>(value);
        walk.tape.u8(known.is_some() as u8);
        if let Some(known) = known { known.walk(walk) } else { Rest::walk(value, walk) }
    });
}

/// The adapter of a collection's key that has a type parameter with no bound inside it.
pub struct PartlyUnbounded<A>(PhantomData<A>);

impl<A: Adapter<T>, T> Adapter<T> for PartlyUnbounded<A> {
    type Shape = Partial<A, T, A::Shape>;
    const SCHEMA: &'static Schema = A::SCHEMA;
    crate::__facts!(crate::schema::ALL_FACTS; [A as Adapter<T>]);
    define_walk!(
        #[inline(always)]
        |key: T, walk| A::walk(key, walk)
    );
}
