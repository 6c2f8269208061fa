//! The elements of a collection that is walked through an iterator.

use super::Model;
use crate::mask::Scope;
use crate::schema::{Items, Schema, UNIT};
use crate::walk::Walk;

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
    crate::__describe!();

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
            let () = $key;
            $value;
        } else {
            $walk.tape.differs = true;
        }
        if !$walk.tape.differs {
            $progress.done = $progress.done.wrapping_add(1);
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
    walk.close(&mut progress);
}
