//! Shapes: what a path may name inside a model. They exist so that the compiler checks frames.

use core::marker::PhantomData;

use crate::tape::dense::for_tuples;

pub trait Shape {
    /// A struct with a field for each part.
    #[doc(hidden)]
    type Parts;
    /// Whether `'*'` is a key of this shape, and so not a wildcard.
    #[doc(hidden)]
    const IS_CHAR: bool = false;
    #[doc(hidden)]
    const IS_OPAQUE: bool = false;
}

/// A shape whose elements have keys.
#[diagnostic::on_unimplemented(
    message = "this part of the model is not a collection, so it takes no keys",
    label = "these keys have nothing to pick from",
    note = "name the part without keys; for a computed part, give its type with `ty = Type`"
)]
pub trait Collection {
    /// It is `Self`. What is no collection fails here, with one error and not one for each key.
    type Itself;
    type Key;
    type Item;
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

/// Stands for a place of shape `S`. Paths are checked against types made of these, which have no values.
pub struct At<S>(pub(crate) PhantomData<fn() -> S>);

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

/// A value of a type parameter with no bound, which the adapter `A` sees.
pub struct Unseen<A, T: ?Sized>(PhantomData<fn(A) -> *const T>);

/// What a sequence has for keys.
pub struct Position;

/// A key that holds a type parameter with no bound. It is a `T`, seen through `A`, whose shape is `S`.
pub struct Partial<A, T, S>(PhantomData<fn(A, T) -> S>);
/// The shape of [`Any`](crate::Any). No collection has such keys, so `Any` is never one.
pub struct Wildcard;
/// A layer that paths step through, such as an option.
pub struct Maybe<S>(PhantomData<fn() -> S>);

macro_rules! without_parts {
    ($([$($generics:tt)*] $shape:ty $(where $flag:ident)?,)*) => {$(
        impl<$($generics)*> Shape for $shape {
            type Parts = NoParts;
            $(const $flag: bool = true;)?
        }
    )*};
}

without_parts! {
    [] Opaque where IS_OPAQUE,
    [] Position,
    [] Wildcard,
    [A, T, S] Partial<A, T, S>,
    [] Char where IS_CHAR,
    [S] Seq<S>,
    [S] Set<S>,
    [K, V] Map<K, V>,
    [T: ?Sized] Scalar<T>,
    [A, T: ?Sized] Unseen<A, T>,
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
}

impl<S: Collection> Collection for Maybe<S> {
    type Itself = Self;
    type Key = S::Key;
    type Item = S::Item;
}

impl<const VIEW: u64, S: InView<VIEW>> InView<VIEW> for Maybe<S> {
    type Shape = Maybe<S::Shape>;
}

/// Declares a shape with named parts. A part that is a number has an underscore before it.
macro_rules! with_parts {
    ($name:ident<$($param:ident),*> { $($part:ident: $shape:ty),* }) => {
        #[allow(non_snake_case, clippy::pub_underscore_fields)]
        pub struct $name<$($param),*> {
            $(pub $part: $crate::model::shape::At<$shape>,)*
        }

        impl<$($param),*> $crate::model::shape::Shape for $name<$($param),*> {
            type Parts = Self;
        }
    };
}
pub(crate) use with_parts;

macro_rules! tuple_shape {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        with_parts!($shape<$($t),*> { $($part: $t),* });
    };
}
for_tuples!(tuple_shape);
