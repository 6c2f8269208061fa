//! `#[model(unbounded(T))]`: compares a `T` with no bound, if it turns out to be a simple type.

use alloc::string::String;
use core::any::TypeId;
use core::marker::PhantomData;

use crate::mask::Scope;
use crate::model::{Adapter, Model};
use crate::models::leaves::leaf;
use crate::schema::{ALL_FACTS, Schema};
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

/// How to walk a type that is only known at run time.
pub(crate) struct Simple<T: ?Sized> {
    pub schema: &'static Schema,
    pub walk: fn(&T, &mut Walk),
}

/// Whether `T` is a primitive or a string, or a reference to one.
pub(crate) fn simple<T: ?Sized>() -> Option<Simple<T>> {
    let id = erased_id::<T>();
    macro_rules! among {
        ($($ty:ty),*) => {$(
            among!(@ $ty, $ty, value, value);
            among!(@ &$ty, $ty, value, *value);
            among!(@ &&$ty, $ty, value, **value);
        )*};
        (@ $held:ty, $ty:ty, $value:ident, $target:expr) => {
            if id == TypeId::of::<$held>() {
                return Some(Simple { schema: <$ty>::SCHEMA, walk: |value, walk| {
                    // SAFETY: `T` is `$held` but for lifetimes, and the borrow ends in this call.
                    let $value = unsafe { *core::ptr::from_ref(&value).cast::<&$held>() };
                    <$ty>::walk($target, walk, Scope::CLOSED);
                }});
            }
        };
    }
    among!(i32, usize, u64, u32, str, String, u8, char, i64, bool, u16, i8, i16, isize, f64, f32, u128, i128);
    None
}

const PRESENT: &Schema = &Schema::Leaf(leaf("_", Some(0), |_, out| out.push_str("(not compared)")));

/// The adapter of a type parameter with no bound.
pub struct Unbounded;

impl<T: ?Sized> Adapter<T> for Unbounded {
    type Shape = Unseen<T>;
    const SCHEMA: &'static Schema = &Schema::Dynamic;
    crate::__facts!(ALL_FACTS;);

    fn walk(value: &T, walk: &mut Walk, _: Scope) {
        let simple = simple::<T>().unwrap_or(Simple { schema: PRESENT, walk: |_, _| () });
        let span = walk.dynamic(simple.schema);
        (simple.walk)(value, walk);
        walk.end_span(span);
    }
}
