//! Questions to the compiler about the places that a body uses: whether a method is std's, or takes notes.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, forget};

use super::body::never;
use super::values::Typed;
use super::watched::Probe;
use crate::check::follow::Helper;
use crate::model::{Live, Model};
use crate::notes::keyed::{Keyed, Searched};
use crate::notes::promises::{IfKeyed, IfMap};
use crate::notes::spot::Spot;

/// Stands for a key in code that is only type-checked.
#[must_use]
pub fn like<T>(_: &T) -> T {
    never()
}

impl<T: ?Sized> Typed<T> {
    /// The type of a place. The pointer is always absent.
    #[inline(always)]
    #[must_use]
    pub fn at(_: Option<*const T>) -> Self {
        Self::NEW
    }
}

/// The value is a `&mut`, and what it points to is meant.
pub trait IfBorrow<'a> {
    fn live_target(&self) -> Option<&'a dyn Live>;
}

impl<'a, T: Model> IfBorrow<'a> for Probe<'a, &mut T> {
    #[inline(always)]
    fn live_target(&self) -> Option<&'a dyn Live> {
        Some(&**self.0)
    }
}

pub trait IfNotLive {
    #[inline(always)]
    fn __live(&self) -> Option<&'static dyn Live> {
        None
    }

    #[inline(always)]
    fn live_target(&self) -> Option<&'static dyn Live> {
        None
    }
}

impl<T: ?Sized> IfNotLive for &Probe<'_, T> {}
impl<T: ?Sized> IfNotLive for *const T {}

pub trait IfTarget<T: ?Sized> {
    #[inline(always)]
    fn target(&self) -> Typed<T> {
        Typed::NEW
    }
}

impl<T: ?Sized> IfTarget<T> for Typed<&mut T> {}

/// A type whose `#[frame]` block has a method with the name that `NAME` is a hash of.
pub trait Helps<const NAME: u64> {
    /// It is `&mut Self` if the method only reads.
    type Reader<'a>
    where
        Self: 'a;
    const HELPER: Helper;
}

/// Stands for the receiver of a method that is not known to only read.
pub struct Nobody;

/// The receivers on which an expansion declares a rival of a helper's name.
pub trait Rivalled: Sized {}

impl Rivalled for Nobody {}

impl<T: ?Sized> Rivalled for &&mut T {}

/// The method of a `T` with such a name.
pub struct Named<const NAME: u64, T: ?Sized>(pub Typed<T>);

impl<const NAME: u64, T: Helps<NAME> + ?Sized> Named<NAME, T> {
    pub const HELPER: &'static Helper = &T::HELPER;

    #[inline(always)]
    #[must_use]
    pub fn helper(&self) -> &'static Helper {
        Self::HELPER
    }

    #[must_use]
    pub fn reader<'a>(&self) -> T::Reader<'a> {
        never()
    }
}

pub trait IfNoHelper {
    const HELPER: &'static Helper = &Helper::UNKNOWN;

    #[inline(always)]
    fn helper(&self) -> &'static Helper {
        &Helper::UNKNOWN
    }

    fn reader(&self) -> Nobody {
        Nobody
    }
}

impl<const NAME: u64, T: ?Sized> IfNoHelper for Named<NAME, T> {}

impl<'a, C: Searched<<C as Keyed>::Key> + 'a> IfKeyed<'a, C> for Typed<C> {}

impl<'a, K: 'a, V: 'a> IfMap<'a, BTreeMap<K, V>> for Typed<BTreeMap<K, V>> where
    BTreeMap<K, V>: Searched<<BTreeMap<K, V> as Keyed>::Key>
{
}

#[cfg(feature = "std")]
impl<'a, K: 'a, V: 'a, S: 'a> IfMap<'a, std::collections::HashMap<K, V, S>>
    for Typed<std::collections::HashMap<K, V, S>>
where
    std::collections::HashMap<K, V, S>: Searched<<std::collections::HashMap<K, V, S> as Keyed>::Key>,
{
}

/// What any other type answers.
pub trait IfNotStd<T: ?Sized> {
    #[inline(always)]
    fn target(&self) -> Typed<T> {
        Typed::NEW
    }

    #[inline]
    fn owned<'a, K>(&self, spot: Spot<'a>, key: K, _: bool) -> Spot<'a> {
        self.removed(spot, key)
    }

    #[inline]
    fn removed<'a, K>(&self, spot: Spot<'a>, key: K) -> Spot<'a> {
        forget(key);
        spot.only_if(false)
    }

    #[inline]
    fn lent<'a, K>(&self, spot: Spot<'a>, key: K) -> Spot<'a> {
        spot.item::<K>(&ManuallyDrop::new(key))
    }

    #[inline(always)]
    fn is_map(&self) -> bool {
        false
    }

    #[inline(always)]
    fn is_container(&self) -> bool {
        false
    }

    fn collection(&self) -> &'static mut Foreign {
        never()
    }

    fn sliced(&self) -> &'static mut [(); 0] {
        never()
    }

    #[inline(always)]
    fn is_collection(&self) -> bool {
        false
    }
}

impl<T: ?Sized> IfNotStd<T> for &Typed<T> {}

/// One of std's collections, or a string or an option.
pub trait Standard {}

/// One of those that take some methods from slices, before which a trait of the user's would come.
pub trait Sliceable: Standard {}

macro_rules! standard {
    ($($(#[$cfg:meta])* [$($generics:tt)*] $ty:ty $(: $also:ident)?;)*) => {$(
        $(#[$cfg])*
        impl<$($generics)*> Standard for $ty {}
        standard!(@ [$($generics)*] $ty $(: $also)?);
    )*};
    (@ [$($generics:tt)*] $ty:ty: $also:ident) => { impl<$($generics)*> $also for $ty {} };
    (@ [$($generics:tt)*] $ty:ty) => {};
}

standard! {
    [T] Vec<T>: Sliceable;
    [T, const N: usize] [T; N]: Sliceable;
    [T] Box<[T]>: Sliceable;
    [T] VecDeque<T>;
    [T] alloc::collections::BinaryHeap<T>;
    [T] alloc::collections::LinkedList<T>;
    [K, V] BTreeMap<K, V>;
    [T] BTreeSet<T>;
    [] String;
    [T] Option<T>;
    #[cfg(feature = "std")] [K, V, S] std::collections::HashMap<K, V, S>;
    #[cfg(feature = "std")] [T, S] std::collections::HashSet<T, S>;
}

pub trait IfStd<T> {
    fn collection<'a>(&self) -> &'a mut T {
        never()
    }

    #[inline(always)]
    fn is_collection(&self) -> bool {
        true
    }
}

impl<T: Standard> IfStd<T> for Typed<T> {}

pub trait IfContainer {
    #[inline(always)]
    fn is_container(&self) -> bool {
        true
    }
}

impl<T: super::places::Container + ?Sized> IfContainer for Typed<T> {}

pub trait IfSliced<T> {
    fn sliced<'a>(&self) -> &'a mut T {
        never()
    }
}

impl<T: Sliceable> IfSliced<T> for Typed<T> {}

/// Stands for a receiver that is not std's.
pub struct Foreign;

/// What a rival returns.
pub struct Unrivalled;

macro_rules! rivals {
    ($($name:ident($($argument:ty),*))*) => {
        /// On a `&mut` to one of std's collections, each of these loses to a method of the user's that takes `&mut self`,
        /// and wins over all that only read and over those of slices.
        #[expect(clippy::iter_not_returning_iterator)]
        pub trait Rival {
            $(fn $name(&self $(, _: $argument)*) -> Unrivalled { Unrivalled })*
        }

        #[allow(clippy::pedantic, clippy::wrong_self_convention, clippy::len_without_is_empty)]
        impl Foreign {
            $(pub fn $name(&mut self $(, _: $argument)*) {})*
        }
    };
}

rivals! {
    get_mut(()) first_mut() last_mut() swap((), ())
    len() is_empty() capacity() get(()) get_key_value(()) contains(()) contains_key(()) iter() keys() values() range(())
    first() last() front() back() peek() first_key_value() last_key_value() as_slice() as_slices() to_vec() concat() join(())
    windows(()) chunks(()) chunks_exact(()) split_at(()) split_first() split_last() starts_with(()) ends_with(())
    binary_search(()) binary_search_by(()) binary_search_by_key((), ()) partition_point(()) is_sorted() hasher()
    union(()) intersection(()) difference(()) symmetric_difference(()) is_subset(()) is_superset(()) is_disjoint(())
    as_str() as_bytes() chars() char_indices() bytes() lines() trim() is_some() is_none() as_deref()
}

impl<T: Standard> Rival for &mut T {}

/// The type of a call that is never made.
pub struct Resolved<R>(PhantomData<R>);

impl<R> Resolved<R> {
    #[inline(always)]
    #[must_use]
    pub fn of(call: Option<R>) -> Self {
        forget(call);
        Self(PhantomData)
    }
}

impl Resolved<Unrivalled> {
    /// Whether the call went to a rival, and so to no method of the user's.
    #[inline(always)]
    #[must_use]
    pub fn is_unrivalled(&self) -> bool {
        true
    }
}

pub trait IfRivalled {
    #[inline(always)]
    fn is_unrivalled(&self) -> bool {
        false
    }
}

impl<R> IfRivalled for Resolved<R> {}

/// Hands a value on, once the note after it has been taken.
#[inline(always)]
pub fn then<T>(value: T, (): ()) -> T {
    value
}
