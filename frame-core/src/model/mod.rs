//! The `Model` trait, and the walk that records a value of it on a tape.

mod describe;
mod live;
mod recording;
pub(crate) mod shape;
mod walk;

use alloc::string::String;
use core::cell::Cell;
use core::marker::PhantomData;

pub use describe::{AsMap, AsOrderedMap, AsSeq, AsSet, Describer, Gather};
pub(crate) use live::{AsRoot, Walked};
pub use live::{Live, Sequence};
pub(crate) use recording::Recording;
pub use walk::{Borrows, Gate, Walk};
pub(crate) use walk::{Confinement, Place, Target, walk_items};

use crate::schema::{ALL_FACTS, Part, STD_ONLY, Schema};
use crate::tape::dense::{Dense, Proof, width};
use shape::Shape;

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

/// States that a type has those of `$facts` that all its contents have. A derived type goes down a rung.
#[doc(hidden)]
#[macro_export]
macro_rules! __facts {
    (derived $($inner:tt)*) => {
        $crate::__facts!(@ Self::OWN_FACTS, [$($inner)*], FACTS FACTS_1, FACTS_1 FACTS_2, FACTS_2 FACTS_3,
            FACTS_3 FACTS_4, FACTS_4 FACTS_5, FACTS_5 FACTS_6, FACTS_6 FACTS_END);
    };
    ($facts:expr; $($inner:tt)*) => {
        $crate::__facts!(@ $facts | $crate::private::LAWLESS, [$($inner)*], FACTS FACTS, FACTS_1 FACTS_1, FACTS_2 FACTS_2,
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
    note = "a `dyn` value or a closure behind a pointer takes `#[model(as = Identity)]`, which sees it being replaced; for its state, give its trait a `&self` method and write `#[model(value = self.field.method())]`",
    note = "a channel's contents cannot be read without taking them: write `#[model(skip)]`, or count with `#[model(value = self.field.len())]`",
    note = "these features of frame-assert give models to the types of the crates of their names: `serde_json`, `indexmap`, `hashbrown`, `smallvec`, `bytes`, `uuid`, `chrono`, `time`, `rust_decimal`, `parking_lot`, `tokio`; `serde` gives `BySerde`"
)]
pub trait Model {
    /// What a path may name inside the model: one of the types in the `shape` module.
    type Shape: Shape;

    /// Says what the abstract value is, by calling one method of `to`.
    fn describe(&self, to: Describer<'_, Self::Shape>);

    #[doc(hidden)]
    const SCHEMA: &'static Schema = crate::__computed!(Self, None, Self::Shape::IS_OPAQUE);

    #[doc(hidden)]
    const DENSE: Option<Dense<Self>> = None;

    /// The number of bytes that every value takes on a tape, if a sequence of them is recorded as a block.
    #[doc(hidden)]
    const WIDTH: Option<usize> = width(Self::DENSE);

    no_facts!();

    /// The facts that a derived type may have, as far as the fields outside its model go.
    #[doc(hidden)]
    const OWN_FACTS: u8 = ALL_FACTS & !STD_ONLY;
    /// Whether it is a number, a string or the like.
    #[doc(hidden)]
    const IS_LEAF: bool = false;

    /// A part of this type, still to be named.
    #[doc(hidden)]
    const PART: Part = Part::new("", || Self::SCHEMA, Self::FACTS);

    /// Records the value.
    #[doc(hidden)]
    #[inline(always)]
    fn walk<'w>(&self, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        if const { Self::DENSE.is_some() } {
            walk.tape.dense::<Self, Own>(self);
        } else {
            self.walk_parts::<true>(0, walk);
        }
    }

    /// Records the parts of a derived model: all of them, or all but those whose bits are set.
    #[doc(hidden)]
    fn walk_parts<'w, const ALL: bool>(&self, _omitted: u64, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        walk.computed(self, Borrows::FromLocals, &[], |to| self.describe(to));
    }

    /// Records the number of some values that have a `WIDTH`, and then each of them.
    #[doc(hidden)]
    #[inline(always)]
    fn walk_block(items: &[Self], walk: &mut Walk<'_>)
    where
        Self: Sized,
    {
        walk.tape.block::<Self, Own>(items);
    }

    /// Tests the invariant of its type.
    #[doc(hidden)]
    #[inline]
    fn broken(&self) -> Option<Broken> {
        None
    }

    /// The part or the item at an index, if notes can follow it.
    #[doc(hidden)]
    #[inline]
    fn inner(&self, _index: usize) -> Option<&dyn Live> {
        None
    }

    /// For a sequence that is recorded as a block, a position from `from` on before which no item differs from a block.
    #[doc(hidden)]
    #[inline]
    fn same_until(&self, _block: &[u8], from: usize) -> usize {
        from
    }

    /// The value, with its type forgotten.
    #[doc(hidden)]
    #[inline(always)]
    fn live(&self) -> Option<&dyn Live>
    where
        Self: Sized,
    {
        Some(self)
    }

    /// Its kind and its length, if it is one of std's sequences.
    #[doc(hidden)]
    #[inline]
    fn sequence(&self) -> Option<(Sequence, usize)> {
        None
    }
}

/// A type with an `#[invariant]`.
pub trait Law {
    /// Leaves the first condition that is false in `broken`.
    fn test(&self, broken: &Cell<Option<Broken>>);

    fn broken_law(&self) -> Option<Broken> {
        let broken = Cell::new(None);
        self.test(&broken);
        broken.into_inner()
    }
}

/// The invariant of a type, found false. It has the user's message with its colon, the condition, and the lines that follow.
pub struct Broken {
    pub(crate) message: String,
    pub(crate) condition: &'static str,
    pub(crate) lines: String,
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
    const WIDTH: Option<usize> = width(Self::DENSE);
    const UNBOUNDED: Parameter = Parameter::Neither;
    const PART: Part = Part::new("", || Self::SCHEMA, Self::FACTS).unfollowed();
    const IS_LEAF: bool = false;

    no_facts!();

    fn walk<'w>(value: &T, walk: &mut Walk<'w>)
    where
        T: 'w;

    #[inline(always)]
    fn walk_block(items: &[T], walk: &mut Walk<'_>)
    where
        T: Sized,
    {
        walk.tape.block::<T, Self>(items);
    }
}

/// Where a type that an adapter sees has a parameter with no bound.
pub enum Parameter {
    Itself,
    InOption,
    Neither,
}

/// Writes the `walk` of an impl of `Model` or of `Adapter`.
macro_rules! define_walk {
    ($(#[$attr:meta])* |$value:ident: $ty:ty, $walk:pat_param| $body:expr) => {
        $(#[$attr])*
        fn walk<'w>($value: &$ty, $walk: &mut $crate::model::Walk<'w>) where $ty: 'w {
            $body
        }
    };
    ($(#[$attr:meta])* |$this:ident, $walk:pat_param| $body:expr) => {
        $crate::__describe!();

        $(#[$attr])*
        fn walk<'w>(&$this, $walk: &mut $crate::model::Walk<'w>) where Self: 'w {
            $body
        }
    };
}
pub(crate) use define_walk;

/// The adapter that `_` stands for.
pub struct Own;

impl<A: Adapter<T> + ?Sized, T: ?Sized> Proof<T> for A {
    const PROOF: Option<Dense<T>> = A::DENSE;
}

impl<T: Model + ?Sized> Adapter<T> for Own {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = T::SCHEMA;
    const DENSE: Option<Dense<T>> = T::DENSE;
    const WIDTH: Option<usize> = T::WIDTH;
    const PART: Part = T::PART;
    const IS_LEAF: bool = T::IS_LEAF;
    __facts!(crate::schema::ALL_FACTS; [T as Model]);
    define_walk!(
        #[inline(always)]
        |value: T, walk| value.walk(walk)
    );

    #[inline(always)]
    fn walk_block(items: &[T], walk: &mut Walk<'_>)
    where
        T: Sized,
    {
        T::walk_block(items, walk);
    }
}

/// Fills in an impl of `Model`, except for its shape, from an adapter.
#[doc(hidden)]
#[macro_export]
macro_rules! __model_as {
    ($adapter:ty) => {
        const SCHEMA: &'static $crate::private::Schema = <$adapter as $crate::private::Adapter<Self>>::SCHEMA;
        const DENSE: ::core::option::Option<$crate::private::Dense<Self>> =
            <$adapter as $crate::private::Adapter<Self>>::DENSE;
        $crate::__facts!($crate::private::ALL_FACTS; [$adapter as $crate::private::Adapter<Self>]);
        $crate::__describe!();

        #[inline(always)]
        fn walk<'__walk>(&self, walk: &mut $crate::private::Walk<'__walk>) where Self: '__walk {
            <$adapter as $crate::private::Adapter<Self>>::walk(self, walk);
        }
    };
}

/// Gives each type the model that its adapter does.
macro_rules! models {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty => $adapter:ty $({ $($more:tt)* })?;)*) => {$(
        $(#[$cfg])*
        impl<$($generics)*> $crate::model::Model for $ty {
            type Shape = <$adapter as $crate::model::Adapter<Self>>::Shape;
            $crate::__model_as!($adapter);
            $($($more)*)?
        }
    )*};
}
pub(crate) use models;

/// Lets notes follow the items of a sequence of this kind.
macro_rules! sequence {
    ($kind:ident of $item:ident) => {
        $crate::model::sequence!($kind);

        #[inline]
        fn same_until(&self, block: &[u8], from: usize) -> usize {
            $crate::tape::first_difference::<$item, $crate::model::Own>(self, block, from)
        }
    };
    ($kind:ident) => {
        #[inline]
        fn inner(&self, index: usize) -> Option<&dyn $crate::model::Live> {
            if index < self.len() { Some(&self[index]) } else { None }
        }

        #[inline]
        fn sequence(&self) -> Option<($crate::model::Sequence, usize)> {
            Some(($crate::model::Sequence::$kind, self.len()))
        }
    };
}
pub(crate) use sequence;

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

/// The schema of what the user's code computes from an owner: its type, its declared schema, and whether it is opaque.
#[doc(hidden)]
#[macro_export]
macro_rules! __computed {
    ($owner:ty, $declared:expr, $is_opaque:expr) => {
        const {
            &$crate::private::Schema::Cell {
                type_name: $crate::private::type_name::<$owner>,
                value: &$crate::private::Schema::Computed { declared: $declared, is_opaque: $is_opaque },
            }
        }
    };
}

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
    define_walk!(|self, walk| A::walk(&self.1, walk));
}
