//! Std's maps and sets, whose entries are found by key.

use alloc::collections::{BTreeMap, BTreeSet};
use core::borrow::Borrow;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use crate::model::{Live, Model};

/// A map or a set whose keys can be cloned.
pub trait Keyed {
    type Key: Model + Clone;
    /// Whether it is a map.
    const HAS_VALUES: bool;
    fn count(&self) -> usize;
}

/// One that can be searched for a `Q`.
pub trait Searched<Q: ?Sized>: Keyed {
    /// The key that it holds, and the value.
    fn search(&self, key: &Q) -> Option<(&Self::Key, &dyn Live)>;
}

macro_rules! keyed {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty, [$($bound:tt)*], $has_values:literal: |$this:ident, $key:ident| $search:expr;)*) => {$(
        $(#[$cfg])*
        impl<K: Model + Clone + $($bound)*, $($generics)*> Keyed for $ty {
            type Key = K;
            const HAS_VALUES: bool = $has_values;

            #[inline]
            fn count(&self) -> usize {
                self.len()
            }
        }

        $(#[$cfg])*
        impl<K: Model + Clone + $($bound)* + Borrow<Q>, Q: $($bound)* + ?Sized, $($generics)*> Searched<Q> for $ty {
            #[inline]
            fn search(&self, $key: &Q) -> Option<(&K, &dyn Live)> {
                let $this = self;
                $search
            }
        }
    )*};
}

#[inline(always)]
fn of_map<'a, K, V: Model>(entry: Option<(&'a K, &'a V)>) -> Option<(&'a K, &'a dyn Live)> {
    if let Some((key, value)) = entry { Some((key, value)) } else { None }
}

#[inline(always)]
fn of_set<K>(element: Option<&K>) -> Option<(&K, &dyn Live)> {
    if let Some(element) = element { Some((element, &())) } else { None }
}

keyed! {
    [V: Model] BTreeMap<K, V>, [Ord], true: |map, key| of_map(map.get_key_value(key));
    [] BTreeSet<K>, [Ord], false: |set, key| of_set(set.get(key));
    #[cfg(feature = "std")] [V: Model, S: BuildHasher] HashMap<K, V, S>, [Hash + Eq], true: |map, key| of_map(map.get_key_value(key));
    #[cfg(feature = "std")] [S: BuildHasher] HashSet<K, S>, [Hash + Eq], false: |set, key| of_set(set.get(key));
}
