//! Shapes: what a path may name inside a model. They exist so that the compiler checks frames.

use core::marker::PhantomData;

pub trait Shape {
    /// A struct with a field for each part.
    #[doc(hidden)]
    type Parts;
    /// Whether `'*'` is a key of this shape, and so not a wildcard.
    #[doc(hidden)]
    const IS_CHAR: bool = false;
    #[doc(hidden)]
    const IS_OPAQUE: bool = false;
    #[doc(hidden)]
    fn parts(secret: bool) -> Self::Parts;
}

/// A shape whose elements have keys.
#[diagnostic::on_unimplemented(
    message = "this part of the model is not a collection, so it takes no keys",
    label = "these keys have nothing to pick from",
    note = "name the part without keys; for a computed part, give its type with `ty = Type`"
)]
pub trait Collection {
    /// Going through it, what is no collection gives one error, and none for each key.
    type Itself;
    type Key;
    type Item;
    const SECRET: bool = false;
}

/// What a record with several parts lacks.
#[diagnostic::on_unimplemented(
    message = "this model has several parts, so keys need the name of one: {Parts}",
    label = "write the name of a part before these keys"
)]
pub trait OnlyPart<Parts> {
    type Shape;
}

/// A shape that differs in the view with this id.
pub trait InView<const VIEW: u64> {
    type Shape;
}

/// Names a type by a parameter, which may stand in a public impl even if the type is private.
pub trait Is {
    type It;
}

pub struct Of<T>(PhantomData<T>);

impl<T> Is for Of<T> {
    type It = T;
}

/// A place in a model of shape `S`.
pub struct At<S> {
    /// Whether it lies in something secret.
    pub(crate) secret: bool,
    shape: PhantomData<fn() -> S>,
}

impl<S> Clone for At<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for At<S> {}

impl<S> At<S> {
    #[inline(always)]
    #[must_use]
    pub const fn new(secret: bool) -> Self {
        Self { secret, shape: PhantomData }
    }

    #[inline(always)]
    #[must_use]
    pub fn parts(self) -> S::Parts
    where
        S: Shape,
    {
        S::parts(self.secret)
    }

    /// The same place, as one that keys are used on.
    #[inline(always)]
    #[must_use]
    pub fn keyed<C: Collection>(self) -> At<C::Itself>
    where
        Of<S>: Is<It = C>,
    {
        At::new(self.secret)
    }
}

/// What a model with no parts has for them.
pub struct NoParts;

pub struct Opaque;

pub struct Seq<S>(PhantomData<fn() -> S>);

pub struct Set<S>(PhantomData<fn() -> S>);

pub struct Map<K, V>(PhantomData<fn() -> (K, V)>);

/// A value of type `T`, with no parts.
pub struct Scalar<T: ?Sized>(PhantomData<fn() -> *const T>);

/// A `char`.
pub struct Char;

/// A leaf that the adapter `A` makes of a `T`.
pub struct Adapted<A, T: ?Sized>(PhantomData<fn(A) -> *const T>);

/// A value of a type parameter with no bound.
pub struct Unseen<T: ?Sized>(PhantomData<fn() -> *const T>);

/// What a sequence has for keys.
pub struct Position;

/// An option, which paths step through.
pub struct Maybe<S>(PhantomData<fn() -> S>);

macro_rules! without_parts {
    ($([$($generics:tt)*] $shape:ty $(where $flag:ident)?,)*) => {$(
        impl<$($generics)*> Shape for $shape {
            type Parts = NoParts;
            $(const $flag: bool = true;)?
            fn parts(_: bool) -> NoParts {
                NoParts
            }
        }
    )*};
}

without_parts! {
    [] Opaque where IS_OPAQUE,
    [] Position,
    [] Char where IS_CHAR,
    [S] Seq<S>,
    [S] Set<S>,
    [K, V] Map<K, V>,
    [T: ?Sized] Scalar<T>,
    [T: ?Sized] Unseen<T>,
    [A, T: ?Sized] Adapted<A, T>,
}

impl<S> Collection for Seq<S> {
    type Itself = Self;
    type Key = Position;
    type Item = S;
}

impl<S> Collection for Set<S> {
    type Itself = Self;
    type Key = S;
    type Item = Opaque;
}

impl<K, V> Collection for Map<K, V> {
    type Itself = Self;
    type Key = K;
    type Item = V;
}

impl<S: Shape> Shape for Maybe<S> {
    type Parts = S::Parts;
    #[inline(always)]
    fn parts(secret: bool) -> S::Parts {
        S::parts(secret)
    }
}

impl<S: Collection> Collection for Maybe<S> {
    type Itself = Self;
    type Key = S::Key;
    type Item = S::Item;
    const SECRET: bool = S::SECRET;
}

impl<const VIEW: u64, S: InView<VIEW>> InView<VIEW> for Maybe<S> {
    type Shape = Maybe<S::Shape>;
}

/// Declares a shape with named parts. A part that is a number has an underscore before it.
macro_rules! with_parts {
    ($name:ident<$($param:ident),*> { $($part:ident: $shape:ty),* }) => {
        #[allow(non_snake_case, clippy::pub_underscore_fields)]
        pub struct $name<$($param),*> {
            $(pub $part: $crate::shape::At<$shape>,)*
        }

        impl<$($param),*> $crate::shape::Shape for $name<$($param),*> {
            type Parts = Self;
            #[inline]
            fn parts(secret: bool) -> Self {
                Self { $($part: $crate::shape::At::new(secret),)* }
            }
        }
    };
}
pub(crate) use with_parts;

/// Calls a macro once for each size of tuple.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::shape::for_tuples!($each []
            (Tuple1 0 _0 T0 A0) (Tuple2 1 _1 T1 A1) (Tuple3 2 _2 T2 A2) (Tuple4 3 _3 T3 A3)
            (Tuple5 4 _4 T4 A4) (Tuple6 5 _5 T5 A5) (Tuple7 6 _6 T6 A6) (Tuple8 7 _7 T7 A7)
            (Tuple9 8 _8 T8 A8) (Tuple10 9 _9 T9 A9) (Tuple11 10 _10 T10 A10) (Tuple12 11 _11 T11 A11));
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] ($shape:ident $($next:tt)*) $($rest:tt)*) => {
        $each!($shape $($done)* ($($next)*));
        $crate::shape::for_tuples!($each [$($done)* ($($next)*)] $($rest)*);
    };
}
pub(crate) use for_tuples;

macro_rules! tuple_shape {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        with_parts!($shape<$($t),*> { $($part: $t),* });
    };
}
for_tuples!(tuple_shape);
