//! Std's structs and enums: tuples, options, results, ranges and wrappers.

use core::cmp::Reverse;
use core::mem::offset_of;
use core::num::{Saturating, Wrapping};
use core::ops::{Bound, ControlFlow, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use crate::__facts;
use crate::model::shape::{self, Maybe, Opaque, Tuple1, with_parts};
use crate::model::{Adapter, Model, Own, Parameter, Walk, define_walk, models};
use crate::schema::{ALL_FACTS, NO_BOX, Part, Record, Schema};
use crate::tape::dense::{Dense, for_tuples, padded, width};

const fn is_boxed(schema: &Schema) -> bool {
    matches!(schema, Schema::Boxed(_))
}

impl<A: Adapter<T>, T> Adapter<Option<T>> for Option<A> {
    type Shape = Maybe<A::Shape>;
    const SCHEMA: &'static Schema = &Schema::Option {
        some: A::SCHEMA,
        niche: Dense::option(A::DENSE).is_some() || is_boxed(A::SCHEMA),
        padding: padded::<T, A>(),
    };
    const DENSE: Option<Dense<Option<T>>> = Dense::option(A::DENSE);
    const WIDTH: Option<usize> = match padded::<T, A>() {
        0 => width(<Self as Adapter<Option<T>>>::DENSE),
        width => Some(width + 1),
    };
    const UNBOUNDED: Parameter =
        if let Parameter::Itself = A::UNBOUNDED { Parameter::InOption } else { Parameter::Neither };
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline]
    fn walk_block(items: &[Option<T>], walk: &mut Walk<'_>) {
        if const { padded::<T, A>() > 0 } {
            walk.tape.options::<T, A>(items);
        } else {
            walk.tape.block::<_, Self>(items);
        }
    }

    define_walk!(
        #[inline(always)]
        |option: Option<T>, walk| {
            if const { Dense::option(A::DENSE).is_some() } {
                walk.tape.dense::<_, Self>(option);
            } else if let Some(value) = option {
                if const { !is_boxed(A::SCHEMA) } {
                    walk.tape.u8(1);
                }
                A::walk(value, walk);
            } else if const { is_boxed(A::SCHEMA) } {
                walk.tape.usize(NO_BOX);
            } else if const { padded::<T, A>() > 0 } {
                walk.tape.bytes(const { [0; 17].split_at(padded::<T, A>() + 1).0 });
            } else {
                walk.tape.u8(0);
            }
        }
    );
}

models!([T: Model] Option<T> => Option<Own> {
    const WIDTH: Option<usize> = <Option<Own> as Adapter<Self>>::WIDTH;

    #[inline]
    fn walk_block(items: &[Self], walk: &mut Walk<'_>) {
        <Option<Own>>::walk_block(items, walk);
    }
};);

macro_rules! record {
    ($name:expr, $ty:ty, $packed:expr, [$($part:expr),*]) => {
        Record { is_derived: false, packed: $packed, ..Record::of::<($ty, *const Self)>($name, const { &[$($part),*] }) }
    };
}

macro_rules! part {
    ($name:tt, $a:ident, $t:ident) => {
        <$a as Adapter<$t>>::PART.named(stringify!($name))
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
            const DENSE: Option<Dense<$tuple>> = Dense::<$tuple>::tuple(&($($a::DENSE,)*));
            __facts!(ALL_FACTS; $([$a as Adapter<$t>])*);
            define_walk!(#[inline] |tuple: $tuple, walk| {
                if const { <Self as Adapter<$tuple>>::DENSE.is_some() } {
                    walk.tape.dense::<_, Self>(tuple);
                } else {
                    $($a::walk(&tuple.$index, walk);)*
                }
            });
        }

        models!([$($t: Model),*] $tuple => ($(own!($t),)*) {
            #[inline]
            fn inner(&self, index: usize) -> Option<&dyn crate::model::Live> {
                match index {
                    $($index => Some(&self.$index),)*
                    _ => None,
                }
            }
        };);
    };
}

macro_rules! own {
    ($t:ident) => {
        Own
    };
}

for_tuples!(tuple);

macro_rules! structs {
    ($($name:ident as $shape:ty: $($part:tt),*;)*) => {$(
        impl<A: Adapter<T>, T> Adapter<$name<T>> for $name<A> {
            type Shape = $shape;
            const SCHEMA: &'static Schema = &Schema::Record(record!(stringify!($name), T, None, [$(part!($part, A, T)),*]));
            __facts!(ALL_FACTS; [A as Adapter<T>]);
            define_walk!(#[inline] |value: $name<T>, walk| { $(A::walk(&value.$part, walk);)* });
        }

        models!([T: Model] $name<T> => $name<Own>;);
    )*};
}

with_parts!(PartsOfRange<S, Marker> { start: S, end: S, _marker: Marker });
with_parts!(PartsOfRangeFrom<S> { start: S });
with_parts!(PartsOfRangeTo<S, Marker> { end: S, _marker: Marker });
with_parts!(PartsOfWrapper<S, Marker> { _0: S, _marker: Marker });

structs! {
    Range as PartsOfRange<A::Shape, Range<()>>: start, end;
    RangeFrom as PartsOfRangeFrom<A::Shape>: start;
    RangeTo as PartsOfRangeTo<A::Shape, RangeTo<()>>: end;
    RangeToInclusive as PartsOfRangeTo<A::Shape, RangeToInclusive<()>>: end;
    Reverse as PartsOfWrapper<A::Shape, Reverse<()>>: 0;
    Wrapping as PartsOfWrapper<A::Shape, Wrapping<()>>: 0;
    Saturating as PartsOfWrapper<A::Shape, Saturating<()>>: 0;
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
    define_walk!(|self, walk| {
        self.start().walk(walk);
        self.end().walk(walk);
        matches!(core::ops::RangeBounds::end_bound(self), Bound::Excluded(_)).walk(walk);
    });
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
            define_walk!(#[inline] |value: $ty, walk| match value {$(
                $name::$variant $(($value))? => {
                    walk.variant::<$index>();
                    $($va::walk($value, walk);)?
                }
            )*});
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
