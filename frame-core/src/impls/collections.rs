//! Collections that are walked by iterating over them.

use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

/// Implements the adapter of a collection, and its model.
macro_rules! collection {
    ($form:ident $($rest:tt)*) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::{
                model::shape::{Map, Seq, Set},
                model::{Adapter, Model, Own, define_walk, models, walk_items},
                schema::{ALL_FACTS, Kind, Schema, UNIT},
            };
            collection!(@ $form $($rest)*);
        };
    };
    (@ seq $name:ident $($kind:ident)?) => {
        collection!([A: Adapter<T>, T] $name<T> => $name<A>, Seq<A::Shape>, Seq, UNIT, A::SCHEMA, [[A as Adapter<T>]],
            |item, walk| A::walk(item, walk));
        models!([T: Model] $name<T> => $name<Own> { $($crate::model::sequence!($kind);)? };);
    };
    (@ set $name:ident $kind:ident $($hasher:ident)?) => {
        collection!([A: Adapter<T>, T, $($hasher)?] $name<T, $($hasher)?> => $name<A>, Set<A::Shape>, $kind, A::SCHEMA, UNIT,
            [[A as Adapter<T>]], |element, walk| A::walk(element, walk));
        models!([T: Model, $($hasher)?] $name<T, $($hasher)?> => $name<Own>;);
    };
    (@ map $name:ident $kind:ident $($hasher:ident)?) => {
        collection!([A: Adapter<K>, B: Adapter<V>, K, V, $($hasher)?] $name<K, V, $($hasher)?> => $name<A, B>,
            Map<A::Shape, B::Shape>, $kind, A::SCHEMA, B::SCHEMA, [[A as Adapter<K>] [B as Adapter<V>]],
            |(key, value), walk| { A::walk(key, walk); B::walk(value, walk) });
        models!([K: Model, V: Model, $($hasher)?] $name<K, V, $($hasher)?> => $name<Own, Own>;);
    };
    ([$($generics:tt)*] $ty:ty => $adapter:ty, $shape:ty, $kind:ident, $key:expr, $value:expr, [$($facts:tt)*],
        |$element:pat_param, $walk:ident| $body:expr) => {
        impl<$($generics)*> Adapter<$ty> for $adapter {
            type Shape = $shape;
            const SCHEMA: &'static Schema = &Schema::Items { kind: Kind::$kind, key: $key, value: $value };
            $crate::__facts!(ALL_FACTS; $($facts)*);
            define_walk!(|collection: $ty, $walk| walk_items!($walk, for $element in collection => $body));
        }
    };
}
#[cfg(any(feature = "indexmap", feature = "hashbrown"))]
pub(super) use collection;

collection!(seq VecDeque Deque);
collection!(seq LinkedList);
collection!(set BTreeSet Set);
collection!(set BinaryHeap Set);
collection!(map BTreeMap Hashed);
#[cfg(feature = "std")]
collection!(set HashSet Set S);
#[cfg(feature = "std")]
collection!(map HashMap Hashed S);
