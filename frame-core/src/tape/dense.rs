//! Proof that a type's model is its own bytes.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

/// Proof that the first `width` bytes of every `T` are initialised, lie in no cell, and are all of
/// its model. Only `unsafe` code makes one, so a safe `Model` impl cannot have padding read.
pub struct Dense<T: ?Sized> {
    pub(crate) width: usize,
    /// Whether the schema can tell its byte from the one that `None` takes.
    pub(crate) niche: bool,
    of: PhantomData<fn(&T) -> &T>,
}

impl<T: ?Sized> Clone for Dense<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Dense<T> {}

/// Larger arrays are sequences, so that a frame can leave them out.
const WIDEST_ARRAY: usize = 256;

impl<T> Dense<T> {
    const fn new(width: usize, niche: bool) -> Self {
        Self { width, niche, of: PhantomData }
    }

    /// # Safety
    ///
    /// `T` must be an enum with no fields.
    #[must_use]
    pub const unsafe fn fieldless() -> Option<Self> {
        if size_of::<T>() == 1 { Some(Self::new(1, true)) } else { None }
    }

    /// Holds if the fields are dense and leave no gap before the last. The compiler sorts fields
    /// by alignment, so most padding is at the end.
    ///
    /// # Safety
    ///
    /// `fields` must hold the offset and the [`width`] of each field of `T`.
    #[must_use]
    pub const unsafe fn record(mut fields: &[(usize, Option<usize>)]) -> Option<Self> {
        let (mut total, mut end) = (0, 0);
        while let [(offset, width), rest @ ..] = fields {
            let Some(width) = *width else { return None };
            total += width;
            if width > 0 && *offset + width > end {
                end = *offset + width;
            }
            fields = rest;
        }
        if total == end { Some(Self::new(total, false)) } else { None }
    }

    pub(crate) const fn array<const N: usize>(item: Option<Self>) -> Option<Dense<[T; N]>> {
        match item {
            Some(item) if item.width == size_of::<T>() && item.width * N <= WIDEST_ARRAY => {
                Some(Dense::new(item.width * N, false))
            }
            _ => None,
        }
    }

    /// An option of one byte has no room for an uninitialised one: that byte is its tag.
    pub(crate) const fn option(some: Option<Self>) -> Option<Dense<Option<T>>> {
        match some {
            Some(some) if some.niche && size_of::<Option<T>>() == 1 => Some(Dense::new(1, false)),
            _ => None,
        }
    }
}

/// The width of a type, if it is dense.
#[must_use]
pub const fn width<T: ?Sized>(dense: Option<Dense<T>>) -> Option<usize> {
    match dense {
        Some(dense) => Some(dense.width),
        None => None,
    }
}

/// The byte that a variant of a dense enum is.
#[must_use]
pub const fn tag<T>(dense: Option<Dense<T>>, variant: T) -> u8 {
    let variant = ManuallyDrop::new(variant);
    match dense {
        // SAFETY: the proof says that the first byte is initialised.
        Some(Dense { width: 1, .. }) => unsafe { *(&raw const variant).cast::<u8>() },
        _ => 0,
    }
}

/// Something that may hold the proof for a `T`, as a constant that loops can be built around.
pub(crate) trait Proof<T: ?Sized> {
    const PROOF: Option<Dense<T>>;
}

/// The width that `P` proves, or none.
pub(crate) const fn width_of<T: ?Sized, P: Proof<T> + ?Sized>() -> usize {
    match P::PROOF {
        Some(dense) => dense.width,
        None => 0,
    }
}

/// The width that `P` proves, if an absent `T` is recorded as so many zeros. Then all such options have one width.
pub(crate) const fn padded<T, P: Proof<T> + ?Sized>() -> usize {
    match (Dense::option(P::PROOF), width_of::<T, P>()) {
        (None, width @ (1 | 2 | 4 | 8 | 16)) => width,
        _ => 0,
    }
}

/// A type of std's that has no padding, no uninitialised byte and no cell. Only this file names them.
pub(crate) trait Solid: Sized {
    const PROOF: Dense<Self> = Dense::new(size_of::<Self>(), false);
}

macro_rules! solid {
    ($($integer:ty)*) => {$(
        impl Solid for $integer {}
        impl Solid for core::num::NonZero<$integer> {}
    )*};
}
solid!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
impl Solid for f32 {}
impl Solid for f64 {}
impl Solid for char {}
impl Solid for () {}
impl Solid for core::marker::PhantomPinned {}
impl<T: ?Sized> Solid for PhantomData<T> {}
impl Solid for bool {
    const PROOF: Dense<Self> = Dense::new(1, true);
}

macro_rules! tuple {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        tuple!(@ ($($t,)*) $(($index $t))*);
    };
    (@ $tuple:tt $(($index:tt $t:ident))*) => {
        impl<$($t),*> Dense<$tuple> {
            /// The proof for a tuple, from those for its components.
            pub(crate) const fn tuple(proofs: &($(Option<Dense<$t>>,)*)) -> Option<Self> {
                // SAFETY: those are the offset and the width of each field.
                unsafe { Self::record(&[$((core::mem::offset_of!($tuple, $index), width(proofs.$index))),*]) }
            }
        }
    };
}

/// Calls a macro once for each size of tuple.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::tape::dense::for_tuples!($each []
            (Tuple1 0 _0 T0 A0) (Tuple2 1 _1 T1 A1) (Tuple3 2 _2 T2 A2) (Tuple4 3 _3 T3 A3)
            (Tuple5 4 _4 T4 A4) (Tuple6 5 _5 T5 A5) (Tuple7 6 _6 T6 A6) (Tuple8 7 _7 T7 A7)
            (Tuple9 8 _8 T8 A8) (Tuple10 9 _9 T9 A9) (Tuple11 10 _10 T10 A10) (Tuple12 11 _11 T11 A11));
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] ($shape:ident $($next:tt)*) $($rest:tt)*) => {
        $each!($shape $($done)* ($($next)*));
        $crate::tape::dense::for_tuples!($each [$($done)* ($($next)*)] $($rest)*);
    };
}
pub(crate) use for_tuples;

for_tuples!(tuple);
