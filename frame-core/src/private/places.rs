//! Proofs that a returned borrow only picks a place, so that the check can run just before it.
//!
//! Each function takes a receiver only if it is one of std's, and hands it on as a type whose own
//! methods come before any trait's.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::slice::SliceIndex;

/// A std container, whose accessors run none of the user's code that could change it.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: the result is borrowed through `{Self}`, whose methods may change it",
    label = "not one of std's containers",
    note = "split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Container {
    type Own: ?Sized;
    type Element: ?Sized;
    fn own_mut(&mut self) -> &mut Self::Own;
}

macro_rules! containers {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty => $own:ty, $element:ty;)*) => {$(
        $(#[$cfg])*
        impl<$($generics)*> Container for $ty {
            type Own = $own;
            type Element = $element;

            #[inline]
            fn own_mut(&mut self) -> &mut $own {
                self
            }
        }
    )*};
}

containers! {
    [T] [T] => [T], T;
    [T] Vec<T> => [T], T;
    [T, const N: usize] [T; N] => [T], T;
    [] str => str, str;
    [] String => str, str;
    [T] Option<T> => Self, T;
    [T, E] Result<T, E> => Self, T;
    [T] VecDeque<T> => Self, T;
    [T] LinkedList<T> => Self, T;
    [K, V] BTreeMap<K, V> => Self, V;
    [T] alloc::collections::BTreeSet<T> => Self, T;
    [T] Cell<T> => Self, T;
    [T] RefCell<T> => Self, T;
    [T] OnceCell<T> => Self, T;
    #[cfg(feature = "std")] [K, V, S] std::collections::HashMap<K, V, S> => Self, V;
    #[cfg(feature = "std")] [T, S] std::collections::HashSet<T, S> => Self, T;
    #[cfg(feature = "std")] [T] std::sync::Mutex<T> => Self, T;
    #[cfg(feature = "std")] [T] std::sync::RwLock<T> => Self, T;
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<C: Container + ?Sized> Container for $ty {
            type Own = C::Own;
            type Element = C::Element;

            #[inline]
            fn own_mut(&mut self) -> &mut C::Own {
                (**self).own_mut()
            }
        }
    )*};
}

pointers!(Box<C>, &mut C);

/// Stands for an element, in the constant that proves each field to be a real one.
#[must_use]
pub const fn element<C: Container + ?Sized>(_: &C) -> &C::Element {
    super::body::never()
}

/// Stands for what `as_deref_mut` leads to.
#[must_use]
pub const fn pointee<P: core::ops::Deref + Coerces<P::Target, How>, How>(_: &P) -> &P::Target {
    super::body::never()
}

/// An index that is std's own. Users can implement `IndexMut` for a `Vec` with an index of theirs.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: indexing `{Self}` by `{I}` may change it",
    note = "split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Indexed<I> {}

impl<T, I: SliceIndex<[T]>> Indexed<I> for [T] {}
impl<I: SliceIndex<str>> Indexed<I> for str {}
impl<T> Indexed<usize> for VecDeque<T> {}
impl<K, V, Q: ?Sized> Indexed<&Q> for BTreeMap<K, V> {}
#[cfg(feature = "std")]
impl<K, V, S, Q: ?Sized> Indexed<&Q> for std::collections::HashMap<K, V, S> {}

#[inline]
pub fn indexed_mut<'a, C: Container<Own: Indexed<I>> + ?Sized, I>(container: &'a mut C, _: &I) -> &'a mut C::Own {
    container.own_mut()
}

/// One of std's maps.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: the result is borrowed through `{Self}`, whose `entry` may change it",
    note = "let the frame allow all of it, split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Entries {
    type Key;
    fn lacks(&self, key: &Self::Key) -> bool;
}

impl<K: Ord, V> Entries for BTreeMap<K, V> {
    type Key = K;
    fn lacks(&self, key: &K) -> bool {
        !self.contains_key(key)
    }
}

#[cfg(feature = "std")]
impl<K: Eq + core::hash::Hash, V, S: core::hash::BuildHasher> Entries for std::collections::HashMap<K, V, S> {
    type Key = K;
    fn lacks(&self, key: &K) -> bool {
        !self.contains_key(key)
    }
}

/// Whether code that is given one field of a `T`, or all of it, can change no other part of its model.
#[must_use]
pub const fn is_contained<T: crate::Model + ?Sized>(field: &str) -> bool {
    use crate::schema::{CELL_FREE, FIXED, SEALED, Schema, is_same};
    let Schema::Record(record) = T::SCHEMA else { return T::FACTS & FIXED == FIXED };
    let (mut parts, mut is_plain, mut are_others_closed) = (record.parts, T::FACTS & FIXED == FIXED, true);
    while let [part, rest @ ..] = parts {
        if part.field.is_empty() || !record.is_derived {
            return T::FACTS & FIXED == FIXED;
        } else if is_same(part.field, field) {
            is_plain = part.facts & FIXED == FIXED;
        } else {
            are_others_closed &= part.facts & CELL_FREE != 0;
        }
        parts = rest;
    }
    record.facts & SEALED != 0 && (is_plain || (are_others_closed && !field.is_empty()))
}

/// A reference that becomes the returned one with no `Deref` of the user's.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: `{Self}` becomes `{To}` through a `Deref` that may change it",
    note = "split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Coerces<To: ?Sized, How> {}

pub struct Itself;
pub struct Inner<How>(How);

impl<T: ?Sized> Coerces<T, Itself> for T {}

macro_rules! coercions {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty => $target:ty;)*) => {$(
        $(#[$cfg])*
        impl<To: ?Sized, How, $($generics)*> Coerces<To, Inner<How>> for $ty where $target: Coerces<To, How> {}
    )*};
}

coercions! {
    [T: ?Sized] &T => T;
    [T: ?Sized] &mut T => T;
    [T: ?Sized] Box<T> => T;
    [T: ?Sized] alloc::rc::Rc<T> => T;
    [T: ?Sized] crate::host::sync::Arc<T> => T;
    [T: ?Sized + alloc::borrow::ToOwned] alloc::borrow::Cow<'_, T> => T;
    [T] Vec<T> => [T];
    [T, const N: usize] [T; N] => [T];
    [] String => str;
    [] alloc::ffi::CString => core::ffi::CStr;
    #[cfg(feature = "std")] [] std::path::PathBuf => std::path::Path;
    #[cfg(feature = "std")] [] std::ffi::OsString => std::ffi::OsStr;
}

/// Learns the type that a reference is expected to have, and that which it has.
pub struct Coercion<From: ?Sized, To: ?Sized>(core::marker::PhantomData<fn(&From, &To)>);

impl<From: ?Sized, To: ?Sized> Coercion<From, To> {
    #[must_use]
    pub const fn new<How>() -> Self
    where
        From: Coerces<To, How>,
    {
        Self(core::marker::PhantomData)
    }

    #[must_use]
    pub fn expected<'a>(&self) -> &'a mut To {
        super::body::never()
    }

    #[inline]
    pub fn of<R: core::ops::Deref<Target = From>>(&self, _: &R) {}
}

/// What an accessor gives if it may find nothing.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: the result is borrowed through `{Self}`, whose methods may change it",
    note = "split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Fallible: Sized {
    #[inline]
    #[must_use]
    fn itself(self) -> Self {
        self
    }
}

impl<T> Fallible for Option<T> {}
impl<T, E> Fallible for Result<T, E> {}

macro_rules! rivals {
    ($($name:ident)*) => {
        /// Loses to a container's own accessor, but makes one from a trait of the user's ambiguous.
        #[expect(clippy::iter_not_returning_iterator)]
        pub trait NotAnAccessorOfStd {
            $(fn $name(&mut self) {})*
        }
    };
}

rivals!(get_mut first_mut last_mut front_mut back_mut as_mut as_deref_mut iter_mut values_mut split_at_mut);

impl<T: ?Sized> NotAnAccessorOfStd for T {}
