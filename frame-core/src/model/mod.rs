//! The `Model` trait and adapters.

mod describe;
mod element;

use core::marker::PhantomData;

pub use describe::{Describer, compute};
pub use element::Pair;
#[cfg(any(feature = "serde", feature = "serde_json"))]
pub(crate) use element::{Direct, walk_items};
pub(crate) use element::{Entry, Item, Member, step};

use crate::mask::Scope;
use crate::schema::{Part, Schema};
use crate::shape::Shape;
use crate::tape::dense::{Dense, Proof};
use crate::tape::pocket::Pocket;
use crate::walk::Walk;
use crate::walk::reach::Borrows;

/// Declares the facts of a type, which by default are none.
///
/// The facts of a recursive type would be a cycle of constants. So they form a ladder: a derived
/// type takes each rung from the next rung of its fields, and the last has nothing to take.
macro_rules! no_facts {
    () => {
        no_facts!(FACTS FACTS_1 FACTS_2 FACTS_3 FACTS_4 FACTS_5 FACTS_6 FACTS_END);
    };
    ($($rung:ident)*) => {
        $(#[doc(hidden)] const $rung: u8 = 0;)*
    };
}

/// States that a type has those of `$facts` that all it contains has.
#[doc(hidden)]
#[macro_export]
macro_rules! __facts {
    ($facts:expr; $($inner:tt)*) => {
        $crate::__facts!(@ $facts, [$($inner)*], FACTS FACTS, FACTS_1 FACTS_1, FACTS_2 FACTS_2,
            FACTS_3 FACTS_3, FACTS_4 FACTS_4, FACTS_5 FACTS_5, FACTS_6 FACTS_6, FACTS_END FACTS_END);
    };
    (@ $facts:expr, $inner:tt, $($rung:ident $from:ident),*) => {
        $(const $rung: u8 = $crate::__facts!(@ $facts, $from $inner);)*
    };
    (@ $facts:expr, $from:ident [$([$($inner:tt)*])*]) => {
        $facts $(& <$($inner)*>::$from)*
    };
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no model",
    label = "this needs a model",
    note = "for a type of your own, add `#[derive(Model)]`, or `#[model]` on an impl block of getters",
    note = "for a type parameter that is to stay without a bound, put `#[model(unbounded(T))]` on the type",
    note = "for a field, leave it out with `#[model(skip)]`, or see it through an adapter: `#[model(as = ByDebug)]`, `AsSeq`, `AsSet`, `AsMap`, `Identity`, `BySerde`",
    note = "these features of frame-assert give models to the types of the crates of their names: `serde_json`, `indexmap`, `hashbrown`, `smallvec`, `bytes`, `uuid`, `chrono`, `time`, `rust_decimal`, `parking_lot`; `serde` gives `BySerde`"
)]
pub trait Model {
    /// What a path may name inside the model: one of the types in the `shape` module.
    type Shape: Shape;

    /// Says what the abstract value is, by calling one method of `to`.
    fn describe(&self, to: Describer<'_, Self::Shape>);

    #[doc(hidden)]
    const SCHEMA: &'static Schema = if Self::Shape::IS_OPAQUE { OPAQUE } else { COMPUTED };
    #[doc(hidden)]
    const DENSE: Option<Dense<Self>> = None;
    no_facts!();

    #[doc(hidden)]
    fn walk(&self, walk: &mut Walk, scope: Scope) {
        compute(self, Borrows::FromLocals, walk, scope, |to| self.describe(to));
    }

    /// The part of `walk` that follows a mask, kept apart so that the rest takes little stack.
    #[doc(hidden)]
    fn walk_within(&self, _: &mut Walk, _: Scope) {}

    /// Whether `pocket` is worth trying.
    #[doc(hidden)]
    const IS_SMALL: bool = Self::DENSE.is_some();

    /// A part of this type, still to be named.
    #[doc(hidden)]
    const PART: Part = Part::new(|| Self::SCHEMA, Self::FACTS, Self::IS_SMALL);

    #[doc(hidden)]
    #[inline(always)]
    fn pocket(&self, pocket: &mut Pocket) {
        pocket.dense::<Self, Own>(self);
    }

    /// The same for the parts of a struct, without those whose bits are set.
    #[doc(hidden)]
    fn pocket_parts(&self, _omitted: u64, pocket: &mut Pocket) {
        pocket.fails = true;
    }
}

/// Keeps the optimiser from merging a `walk_within` into its `walk`, which would then be too large to inline.
#[cfg_attr(debug_assertions, inline(always))]
#[cfg_attr(not(debug_assertions), inline(never))]
pub fn within<T: Model + ?Sized>(value: &T, walk: &mut Walk, scope: Scope) {
    value.walk_within(walk, scope);
}

/// A way to model a `T` other than its own.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be modelled as `{Self}`",
    label = "this adapter does not fit the type",
    note = "`ByDebug` needs `Debug`; `Identity` a pointer; `AsSeq`, `AsSet` and `AsMap` need `&T: IntoIterator`",
    note = "inside a std container, repeat the container around the adapter: `Vec<ByDebug>`"
)]
pub trait Adapter<T: ?Sized> {
    type Shape: Shape;
    const SCHEMA: &'static Schema;
    const DENSE: Option<Dense<T>> = None;
    const PART: Part = Part::new(|| Self::SCHEMA, Self::FACTS, false);
    /// `walk`, with no step between where it only passes the call on.
    const WALK: fn(&T, &mut Walk, Scope) = Self::walk;
    no_facts!();
    fn walk(value: &T, walk: &mut Walk, scope: Scope);
}

/// The adapter that `_` stands for.
pub struct Own;

impl<T: Model + ?Sized> Proof<T> for Own {
    const DENSE: Option<Dense<T>> = T::DENSE;
}

impl<T: Model + ?Sized> Adapter<T> for Own {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = T::SCHEMA;
    const DENSE: Option<Dense<T>> = T::DENSE;
    const PART: Part = T::PART;
    const WALK: fn(&T, &mut Walk, Scope) = T::walk;
    __facts!(crate::schema::ALL_FACTS; [T as Model]);

    #[inline(always)]
    fn walk(value: &T, walk: &mut Walk, scope: Scope) {
        value.walk(walk, scope);
    }
}

/// Fills in an impl of `Model` from an adapter.
#[doc(hidden)]
#[macro_export]
macro_rules! __model_as {
    ($adapter:ty) => {
        type Shape = <$adapter as $crate::expansion::Adapter<Self>>::Shape;
        const SCHEMA: &'static $crate::expansion::Schema = <$adapter as $crate::expansion::Adapter<Self>>::SCHEMA;
        const DENSE: ::core::option::Option<$crate::expansion::Dense<Self>> =
            <$adapter as $crate::expansion::Adapter<Self>>::DENSE;
        $crate::__facts!($crate::expansion::ALL_FACTS; [$adapter as $crate::expansion::Adapter<Self>]);
        $crate::__describe!();

        #[inline(always)]
        fn walk(&self, walk: &mut $crate::expansion::Walk, scope: $crate::expansion::Scope) {
            <$adapter as $crate::expansion::Adapter<Self>>::walk(self, walk, scope);
        }
    };
}

/// Gives each type the model that its adapter does.
macro_rules! models {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty => $adapter:ty;)*) => {$(
        $(#[$cfg])*
        impl<$($generics)*> $crate::model::Model for $ty {
            $crate::__model_as!($adapter);
        }
    )*};
}
pub(crate) use models;

/// The `describe` of a type that has its own `walk`.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe {
    () => {
        #[inline]
        fn describe(&self, to: $crate::Describer<'_, <Self as $crate::Model>::Shape>) {
            to.value(self);
        }
    };
}

/// The schema of whatever the user's code computes.
pub const COMPUTED: &Schema = &Schema::Cell(&Schema::Dynamic { is_opaque: false });
/// The same, where its shape is not known.
pub const OPAQUE: &Schema = &Schema::Cell(&Schema::Dynamic { is_opaque: true });

/// A part that is computed, still to be named.
pub const COMPUTED_PART: Part = Part::new(|| COMPUTED, 0, false);
pub const OPAQUE_PART: Part = Part::new(|| OPAQUE, 0, false);

/// A `T` whose model is what `A` sees.
pub struct Via<A, T: ?Sized>(PhantomData<A>, T);

impl<A, T> Via<A, T> {
    pub fn new(value: T) -> Self {
        Self(PhantomData, value)
    }
}

impl<A: Adapter<T>, T: ?Sized> Model for Via<A, T> {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = A::SCHEMA;
    __describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        A::walk(&self.1, walk, scope);
    }
}
