//! `#[model(unbounded(T))]`: compares a `T` with no bound, if it turns out to be a simple type.

use alloc::string::String;
use core::any::TypeId;
use core::marker::PhantomData;

use crate::mask::Scope;
use crate::model::{Adapter, Model};
use crate::schema::{ALL_FACTS, Schema, leaf};
use crate::shape::Unseen;
use crate::walk::Walk;

/// The id of `T` with its lifetimes taken as `'static`.
#[inline]
pub(crate) fn erased_id<T: ?Sized>() -> TypeId {
    trait Identified {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }

    impl<T: ?Sized> Identified for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    // SAFETY: only a lifetime changes, on a value with no data, whose one method reads nothing.
    unsafe { core::mem::transmute::<&dyn Identified, &(dyn Identified + 'static)>(&PhantomData::<T>) }.id()
}

const PRESENT: &Schema = &Schema::Leaf(leaf("_", Some(0), |_, out| out.push_str("(not compared)")));

macro_rules! simple_types {
    ($($index:literal $ty:ty),*) => {
        /// What the first byte of an unbounded value picks from.
        const SCHEMAS: &[&Schema] = &[PRESENT, $(<$ty>::SCHEMA),*];

        /// Which of the schemas a `T` has, and through how many references.
        #[inline]
        fn classify<T: ?Sized>() -> (u8, u8) {
            let id = erased_id::<T>();
            $(if let Some(depth) = [TypeId::of::<$ty>(), TypeId::of::<&$ty>(), TypeId::of::<&&$ty>()].iter().position(|known| *known == id) {
                #[expect(clippy::cast_possible_truncation)]
                return ($index, depth as u8);
            })*
            (0, 0)
        }

        /// # Safety
        ///
        /// `class` must be what `classify` gives for `T`.
        #[inline(always)]
        unsafe fn walk_as<T: ?Sized>(class: (u8, u8), value: &T, walk: &mut Walk) {
            let mut reference = &raw const value as *const *const ();
            // SAFETY: `T` is that type but for lifetimes, behind so many references.
            unsafe {
                if class.1 > 0 {
                    reference = *reference as *const *const ();
                }
                if class.1 > 1 {
                    reference = *reference as *const *const ();
                }
                match class.0 {
                    $($index => walk_simple::<$ty>(*(reference as *const &$ty), walk),)*
                    _ => {}
                }
            }
        }
    };
}

simple_types!(1 i32, 2 usize, 3 u64, 4 u32, 5 str, 6 String, 7 u8, 8 char, 9 i64, 10 bool, 11 u16, 12 i8, 13 i16, 14 isize, 15 f64, 16 f32, 17 u128, 18 i128);

#[inline]
fn walk_simple<T: Model + ?Sized>(value: &T, walk: &mut Walk) {
    value.walk(walk, Scope::CLOSED);
}

/// The schema of `T`, if it is a primitive or a string, or a reference to one.
pub(crate) fn simple<T: ?Sized>() -> Option<&'static Schema> {
    Some(classify::<T>().0).filter(|&index| index != 0).map(|index| SCHEMAS[usize::from(index)])
}

/// The adapter of a type parameter with no bound.
pub struct Unbounded;

impl<T: ?Sized> Adapter<T> for Unbounded {
    type Shape = Unseen<T>;
    const SCHEMA: &'static Schema = &Schema::OneOf(SCHEMAS);
    crate::__facts!(ALL_FACTS;);

    #[inline]
    fn walk(value: &T, walk: &mut Walk, _: Scope) {
        // Unoptimised, the question is slow. Functions at one address give one answer.
        let question = classify::<T> as fn() -> (u8, u8) as usize;
        let class = match walk.classes {
            _ if !cfg!(debug_assertions) => classify::<T>(),
            [(asked, class), _] if asked == question => class,
            [_, (asked, class)] if asked == question => class,
            [last, _] => {
                walk.classes = [(question, classify::<T>()), last];
                walk.classes[0].1
            }
        };
        walk.tape.u8(class.0);
        // SAFETY: that is the class of `T`.
        unsafe { walk_as(class, value, walk) };
    }
}
