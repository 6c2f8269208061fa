//! Std's maps and sets, whose entries are found by key.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use core::borrow::Borrow;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use crate::host::erased::type_id;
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

/// The value as a `C`, if it is one.
///
/// # Safety
///
/// If it is one but for its lifetimes, it must have those of `C` too.
#[inline]
pub(super) unsafe fn cast<C>(value: &dyn Live) -> Option<&C> {
    // SAFETY: the type is the same.
    if value.id() == type_id::<C>() { Some(unsafe { &*(&raw const *value as *const C) }) } else { None }
}

trait Finder {
    fn find<'a>(&'a self, collection: &'a dyn Live) -> Option<(&'a dyn Live, &'a dyn Live)>;
}

struct KeyOf<C: Keyed>(C::Key);

impl<C: Searched<<C as Keyed>::Key>> Finder for KeyOf<C> {
    fn find<'a>(&'a self, collection: &'a dyn Live) -> Option<(&'a dyn Live, &'a dyn Live)> {
        // SAFETY: the key was cloned from this very collection, as `Key::new` was promised.
        let Some(collection) = (unsafe { cast::<C>(collection) }) else { return None };
        if let Some((key, value)) = collection.search(&self.0) { Some((key, value)) } else { None }
    }
}

/// The clone of a key, of any type, by which an entry is found again.
pub(super) struct Key(Box<dyn Finder>);

// SAFETY: a key is held only by a call that holds the collection exclusively, and goes to no thread that the
// collection does not. It is used only through `&mut` to its check.
unsafe impl Send for Key {}
// SAFETY: as above.
unsafe impl Sync for Key {}

impl Key {
    /// # Safety
    ///
    /// It must be dropped while the lifetimes in `C` last, and be used only on the place that it was made for.
    pub unsafe fn new<'a, C: Searched<<C as Keyed>::Key> + 'a>(key: C::Key) -> Self {
        // SAFETY: only a lifetime changes.
        Self(unsafe { core::mem::transmute::<Box<dyn Finder + 'a>, Box<dyn Finder>>(Box::new(KeyOf::<C>(key))) })
    }

    /// The key that a collection holds for it, and the value.
    #[inline]
    pub fn find<'a>(&'a self, collection: &'a dyn Live) -> Option<(&'a dyn Live, &'a dyn Live)> {
        self.0.find(collection)
    }
}
