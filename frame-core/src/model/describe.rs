//! Models that the user's code computes: getters, abstraction functions and impls by hand.

use core::marker::PhantomData;

use super::element::{Element, Entry, Item, Member, walk_items};
use super::{Adapter, Model, Own};
use crate::mask::Scope;
use crate::schema::{Items, Kind, Schema, UNIT};
use crate::shape::{self, Opaque};
use crate::walk::Walk;
use crate::walk::reach::Borrows;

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
