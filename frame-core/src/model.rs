//! The `Model` trait, adapters, and the ways to describe a value by hand.

use core::marker::PhantomData;

use crate::mask::Scope;
use crate::schema::{Items, Kind, Part, Schema, UNIT};
use crate::shape::{self, Opaque, Shape};
use crate::tape::dense::Dense;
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

/// A type with an abstract value, which frames speak of.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no model",
    label = "this needs a model",
    note = "for a type of your own, add `#[derive(Model)]`, or `#[model]` on an impl block of getters",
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
        match Self::DENSE {
            Some(dense) => pocket.dense(self, dense),
            None => pocket.fails = true,
        }
    }

    /// The same for the parts of a struct, without those whose bits are set.
    #[doc(hidden)]
    fn pocket_parts(&self, _omitted: u64, pocket: &mut Pocket) {
        pocket.fails = true;
    }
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
    no_facts!();
    fn walk(value: &T, walk: &mut Walk, scope: Scope);
}

/// The adapter that `_` stands for.
pub struct Own;

impl<T: Model + ?Sized> Adapter<T> for Own {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = T::SCHEMA;
    const DENSE: Option<Dense<T>> = T::DENSE;
    const PART: Part = T::PART;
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

/// Walks the value that `describe` computes from `owner`.
#[inline]
pub fn compute<T: ?Sized, S>(
    owner: &T,
    borrows: Borrows,
    walk: &mut Walk,
    scope: Scope,
    describe: impl FnOnce(Describer<'_, S>),
) {
    if let Some(computed) = walk.compute(owner, borrows) {
        let (scope, mut described) = (walk.unabridged(scope), false);
        describe(Describer { walk, scope, described: &mut described, shape: PhantomData });
        if !described {
            let span = walk.dynamic(UNIT);
            walk.tape.end_span(span);
        }
        walk.end_compute(computed);
    }
}

/// Takes the description of one value whose shape is `S`.
pub struct Describer<'a, S> {
    walk: &'a mut Walk,
    scope: Scope,
    described: &'a mut bool,
    shape: PhantomData<fn(S)>,
}

impl<S> Describer<'_, S> {
    #[inline]
    pub(crate) fn with(self, schema: &'static Schema, contents: impl FnOnce(&mut Walk, Scope)) {
        *self.described = true;
        let span = self.walk.dynamic(schema);
        if !self.walk.tape.differs {
            contents(self.walk, self.scope);
        }
        self.walk.tape.end_span(span);
    }

    /// The model is that of `value`.
    pub fn value<T: Model<Shape = S> + ?Sized>(self, value: &T) {
        self.adapted::<Own, T>(value);
    }

    #[doc(hidden)]
    #[inline]
    pub fn adapted<A: Adapter<T> + ?Sized, T: ?Sized>(self, value: &T) {
        self.with(A::SCHEMA, |walk, scope| A::walk(value, walk, scope));
    }

    pub(crate) fn yielded<const KIND: u8, E: Element>(self, elements: impl IntoIterator<Item = E>) {
        let items = const { &Items { kind: KINDS[KIND as usize], key: E::KEY, value: E::VALUE } };
        let schema = const { &Schema::Items(Items { kind: KINDS[KIND as usize], key: E::KEY, value: E::VALUE }) };
        self.with(schema, |walk, scope| walk_items(walk, items, scope, elements));
    }
}

/// A constant parameter cannot be an enum, so it is an index into this.
const KINDS: [Kind; 5] = [Kind::Seq, Kind::Set, Kind::Hashed, Kind::Grouped, Kind::Ordered];

impl Describer<'_, Opaque> {
    /// The model is that of `value`, whatever its shape. Reports go inside it, but paths cannot.
    pub fn opaque<T: Model + ?Sized>(self, value: &T) {
        self.adapted::<Own, T>(value);
    }
}

impl<S> Describer<'_, shape::Seq<S>> {
    /// The model is these items, in order.
    pub fn items<T: Model<Shape = S>>(self, items: impl IntoIterator<Item = T>) {
        self.yielded::<{ Kind::Seq as u8 }, _>(items.into_iter().map(Item));
    }
}

impl<S> Describer<'_, shape::Set<S>> {
    /// The model is these elements, in any order, with duplicates counted.
    pub fn elements<T: Model<Shape = S>>(self, elements: impl IntoIterator<Item = T>) {
        self.yielded::<{ Kind::Set as u8 }, _>(elements.into_iter().map(Member));
    }
}

impl<KS, VS> Describer<'_, shape::Map<KS, VS>> {
    /// The model is these entries, in any order. The values of a repeated key keep theirs.
    pub fn entries<K: Model<Shape = KS>, V: Model<Shape = VS>>(self, entries: impl IntoIterator<Item = (K, V)>) {
        self.yielded::<{ Kind::Grouped as u8 }, _>(entries.into_iter().map(Entry));
    }
}

/// One element of a collection: a key, a value, or both.
pub(crate) trait Element {
    const KEY: &'static Schema = UNIT;
    const VALUE: &'static Schema = UNIT;
    #[inline(always)]
    fn key(&self, _: &mut Walk) {}
    #[inline(always)]
    fn value(&self, _: &mut Walk, _: Scope) {}
}

/// A reference that is recorded as what it points to, with nothing to say that it was one.
#[cfg(any(feature = "serde", feature = "serde_json"))]
pub(crate) struct Direct<'a, T>(pub &'a T);

#[cfg(any(feature = "serde", feature = "serde_json"))]
impl<T: Model> Model for Direct<'_, T> {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = T::SCHEMA;
    __describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        self.0.walk(walk, scope);
    }
}

pub(crate) struct Item<T>(pub T);

impl<T: Model> Element for Item<T> {
    const VALUE: &'static Schema = T::SCHEMA;
    #[inline(always)]
    fn value(&self, walk: &mut Walk, scope: Scope) {
        self.0.walk(walk, scope);
    }
}

pub(crate) struct Member<T>(pub T);

impl<T: Model> Element for Member<T> {
    const KEY: &'static Schema = T::SCHEMA;
    #[inline(always)]
    fn key(&self, walk: &mut Walk) {
        self.0.walk(walk, Scope::CLOSED);
    }
}

/// A key and a value, or a reference to the two.
#[diagnostic::on_unimplemented(message = "a map is made of key-value pairs with models, not of `{Self}`")]
pub trait Pair {
    type Key: Model;
    type Value: Model;
    fn pair(&self) -> &(Self::Key, Self::Value);
}

impl<K: Model, V: Model> Pair for (K, V) {
    type Key = K;
    type Value = V;
    #[inline(always)]
    fn pair(&self) -> &Self {
        self
    }
}

impl<P: Pair> Pair for &P {
    type Key = P::Key;
    type Value = P::Value;
    #[inline(always)]
    fn pair(&self) -> &(P::Key, P::Value) {
        (**self).pair()
    }
}

pub(crate) struct Entry<P>(pub P);

impl<P: Pair> Element for Entry<P> {
    const KEY: &'static Schema = P::Key::SCHEMA;
    const VALUE: &'static Schema = P::Value::SCHEMA;
    #[inline(always)]
    fn key(&self, walk: &mut Walk) {
        self.0.pair().0.walk(walk, Scope::CLOSED);
    }
    #[inline(always)]
    fn value(&self, walk: &mut Walk, scope: Scope) {
        self.0.pair().1.walk(walk, scope);
    }
}

/// Walks one element of an open collection. `$key` and `$value` walk its two halves.
macro_rules! step {
    ($walk:ident, $progress:ident, |$scope:ident| $key:expr, $value:expr) => {
        let (at, $scope) = ($walk.tape.mark(), Scope::CLOSED);
        if $progress.done < $progress.recorded {
            $key;
            $value;
        } else {
            $walk.tape.differs = true;
        }
        if !$walk.tape.differs {
            $progress.done += 1;
        } else if !$walk.reconcile(&mut $progress, at, &|$walk, half| match half {
            None => $key,
            #[allow(unused_variables)]
            Some($scope) => $value,
        }) {
            break;
        }
    };
}
pub(crate) use step;

pub(crate) fn walk_items<E: Element>(
    walk: &mut Walk,
    items: &'static Items,
    scope: Scope,
    elements: impl IntoIterator<Item = E>,
) {
    let Some(mut progress) = walk.open(items, scope) else { return };
    for element in elements {
        step!(walk, progress, |scope| element.key(walk), element.value(walk, scope));
    }
    walk.close(progress);
}
