//! Std's structs and enums: tuples, options, results, ranges and wrappers.

use core::cmp::Reverse;
use core::mem::offset_of;
use core::num::{Saturating, Wrapping};
use core::ops::{Bound, ControlFlow, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use crate::__facts;
use crate::mask::Scope;
use crate::model::{Adapter, Model, Own, models};
use crate::schema::{ALL_FACTS, Part, Record, Schema, name};
use crate::shape::{self, Maybe, Opaque, Tuple1, for_tuples, with_parts};
use crate::tape::dense::{Dense, width};
use crate::walk::Walk;
use crate::walk::parts::record;

/// Walks an option that is not dense. A report may show all of a `Some`, so all of it is recorded.
macro_rules! walk_option {
    ($adapter:ident, $option:expr, $walk:ident, $scope:ident) => {
        if let Some(value) = $option {
            $walk.tape.u8(1);
            if !$walk.tape.differs {
                $adapter::WALK(
                    value,
                    $walk,
                    if $scope.0 != 0 && $walk.tape.is_comparing() { $scope } else { Scope::CLOSED },
                );
            }
        } else {
            $walk.tape.u8(0);
        }
    };
}
pub(super) use walk_option;

impl<A: Adapter<T>, T> Adapter<Option<T>> for Option<A> {
    type Shape = Maybe<A::Shape>;
    const SCHEMA: &'static Schema = &Schema::Option { some: A::SCHEMA, niche: Dense::option(A::DENSE).is_some() };
    const DENSE: Option<Dense<Option<T>>> = Dense::option(A::DENSE);
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline(always)]
    fn walk(option: &Option<T>, walk: &mut Walk, scope: Scope) {
        if const { Dense::option(A::DENSE).is_some() } {
            if let Some(dense) = const { Dense::option(A::DENSE) } {
                walk.tag(option, dense);
            }
        } else {
            walk_option!(A, option, walk, scope);
        }
    }
}

models!([T: Model] Option<T> => Option<Own>;);

macro_rules! record {
    ($name:expr, $ty:ty, $packed:expr, [$($part:expr),*]) => {
        Record { name: name($name), type_name: core::any::type_name::<($ty, *const Self)>, parts: &[$($part),*], fields: &[], unmarked: &[], packed: $packed }
    };
}

macro_rules! part {
    ($name:tt, $a:ident, $t:ident) => {
        <$a as Adapter<$t>>::PART.named(stringify!($name), ALL_FACTS)
    };
}

macro_rules! enter {
    ($walk:ident, $parts:ident, $index:tt, $a:ident, $value:expr) => {
        if $walk.enter::<$index>(&mut $parts) {
            $a::WALK($value, $walk, $parts.scope);
        }
    };
}

macro_rules! tuple {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        tuple!(@ $shape ($($t,)*) $(($index $t $a))*);
    };
    (@ $shape:ident $tuple:tt $(($index:tt $t:ident $a:ident))*) => {
        impl<$($a: Adapter<$t>, $t),*> Adapter<$tuple> for ($($a,)*) {
            type Shape = shape::$shape<$($a::Shape),*>;
            const SCHEMA: &'static Schema = &Schema::Record(record!("", $tuple, width(<Self as Adapter<$tuple>>::DENSE),
                [$(Part { offset: offset_of!($tuple, $index), ..part!($index, $a, $t) }),*]));
            // SAFETY: those are the offset and the width of each field.
            const DENSE: Option<Dense<$tuple>> = unsafe { Dense::record(&[$((offset_of!($tuple, $index), width($a::DENSE))),*]) };
            __facts!(ALL_FACTS; $([$a as Adapter<$t>])*);

            #[inline]
            fn walk(tuple: &$tuple, walk: &mut Walk, scope: Scope) {
                if let Some(dense) = <Self as Adapter<$tuple>>::DENSE {
                    if walk.packed(tuple, dense, scope) {
                        return;
                    }
                }
                if scope.0 == 0 {
                    $($a::WALK(&tuple.$index, walk, scope);)*
                    return;
                }
                let mut parts = walk.parts(const { record(<Self as Adapter<$tuple>>::SCHEMA, 0) }, scope);
                $(enter!(walk, parts, $index, $a, &tuple.$index);)*
                walk.unpacked(&parts);
            }
        }
        models!([$($t: Model),*] $tuple => ($(own!($t),)*););
    };
}

macro_rules! own {
    ($t:ident) => {
        Own
    };
}

for_tuples!(tuple);

macro_rules! structs {
    ($($name:ident as $shape:ty: |$value:ident| $($index:literal $part:tt $get:expr),*;)*) => {$(
        impl<A: Adapter<T>, T> Adapter<$name<T>> for $name<A> {
            type Shape = $shape;
            const SCHEMA: &'static Schema = &Schema::Record(record!(stringify!($name), T, None, [$(part!($part, A, T)),*]));
            __facts!(ALL_FACTS; [A as Adapter<T>]);

            #[inline]
            fn walk($value: &$name<T>, walk: &mut Walk, scope: Scope) {
                let mut parts = walk.parts(const { record(<Self as Adapter<$name<T>>>::SCHEMA, 0) }, scope);
                $(enter!(walk, parts, $index, A, $get);)*
            }
        }
        models!([T: Model] $name<T> => $name<Own>;);
    )*};
}

with_parts!(PartsOfRange<S, Marker> { start: S, end: S, _marker: Marker });
with_parts!(PartsOfRangeFrom<S> { start: S });
with_parts!(PartsOfRangeTo<S, Marker> { end: S, _marker: Marker });
with_parts!(PartsOfWrapper<S, Marker> { _0: S, _marker: Marker });

structs! {
    Range as PartsOfRange<A::Shape, Range<()>>: |range| 0 start &range.start, 1 end &range.end;
    RangeFrom as PartsOfRangeFrom<A::Shape>: |range| 0 start &range.start;
    RangeTo as PartsOfRangeTo<A::Shape, RangeTo<()>>: |range| 0 end &range.end;
    RangeToInclusive as PartsOfRangeTo<A::Shape, RangeToInclusive<()>>: |range| 0 end &range.end;
    Reverse as PartsOfWrapper<A::Shape, Reverse<()>>: |wrapper| 0 0 &wrapper.0;
    Wrapping as PartsOfWrapper<A::Shape, Wrapping<()>>: |wrapper| 0 0 &wrapper.0;
    Saturating as PartsOfWrapper<A::Shape, Saturating<()>>: |wrapper| 0 0 &wrapper.0;
}

/// An inclusive range also remembers whether it has yielded its end.
impl<T: Model> Model for RangeInclusive<T> {
    type Shape = PartsOfRange<T::Shape, RangeInclusive<()>>;
    const SCHEMA: &'static Schema = &Schema::Record(record!(
        "RangeInclusive",
        T,
        None,
        [part!(start, Own, T), part!(end, Own, T), part!(exhausted, Own, bool)]
    ));
    __facts!(ALL_FACTS; [T as Model]);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        let exhausted = matches!(core::ops::RangeBounds::end_bound(self), Bound::Excluded(_));
        let mut parts = walk.parts(const { record(Self::SCHEMA, 0) }, scope);
        enter!(walk, parts, 0, Own, self.start());
        enter!(walk, parts, 1, Own, self.end());
        enter!(walk, parts, 2, Own, &exhausted);
    }
}

macro_rules! enums {
    ($($name:ident $ty:ty => $adapter:ty, $own:ty, [$($a:ident $t:ident),*] as $shape:ty:
        $($index:literal $variant:ident $(($value:ident $va:ident $vt:ident))?),*;)*) => {$(
        impl<$($a: Adapter<$t>, $t),*> Adapter<$ty> for $adapter {
            type Shape = $shape;
            const SCHEMA: &'static Schema = &Schema::Enum {
                variants: &[$(record!(stringify!($variant), $ty, None, [$(part!(0, $va, $vt))?])),*],
                tags: None,
            };
            __facts!(ALL_FACTS; $([$a as Adapter<$t>])*);

            #[inline]
            fn walk(value: &$ty, walk: &mut Walk, scope: Scope) {
                match value {$(
                    $name::$variant $(($value))? => {
                        #[allow(unused_mut, unused_variables)]
                        let mut parts = walk.variant(const { record(<Self as Adapter<$ty>>::SCHEMA, $index) }, $index, scope);
                        $(enter!(walk, parts, 0, $va, $value);)?
                    }
                )*}
            }
        }
        models!([$($t: Model),*] $ty => $own;);
    )*};
}

with_parts!(PartsOfResult<S, R> { Ok: Tuple1<S>, Err: Tuple1<R> });
with_parts!(PartsOfControlFlow<S, R> { Break: Tuple1<S>, Continue: Tuple1<R> });
with_parts!(PartsOfBound<S> { Included: Tuple1<S>, Excluded: Tuple1<S>, Unbounded: Opaque });

enums! {
    Result Result<T, U> => Result<A, B>, Result<Own, Own>, [A T, B U] as PartsOfResult<A::Shape, B::Shape>:
        0 Ok(value A T), 1 Err(value B U);
    ControlFlow ControlFlow<T, U> => ControlFlow<A, B>, ControlFlow<Own, Own>, [A T, B U] as PartsOfControlFlow<A::Shape, B::Shape>:
        0 Continue(value B U), 1 Break(value A T);
    Bound Bound<T> => Bound<A>, Bound<Own>, [A T] as PartsOfBound<A::Shape>:
        0 Included(value A T), 1 Excluded(value A T), 2 Unbounded;
}
