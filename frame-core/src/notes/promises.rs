//! All the `unsafe` of notes. An expansion calls it, and promises what the types cannot show: that a field can be
//! borrowed, that the copy of a key is forgotten, and that the check ends before the lifetimes in a collection do.

use alloc::boxed::Box;
use core::mem::ManuallyDrop;

use super::keyed::{Keyed, Searched};
use super::spot::Spot;
use super::{Old, ROOT, record};
use crate::host::erased::type_id;
use crate::model::{Live, Model};
use crate::schema::EXACT;

/// The place has a model.
pub trait IfLive<T> {
    /// # Safety
    ///
    /// The place must be one that can be borrowed for `'a`.
    unsafe fn __live<'a>(self) -> Option<&'a dyn Live>
    where
        T: 'a;
}

impl<T: Model> IfLive<T> for *const T {
    #[inline(always)]
    unsafe fn __live<'a>(self) -> Option<&'a dyn Live>
    where
        T: 'a,
    {
        // SAFETY: the caller has promised it.
        Some(unsafe { &*self })
    }
}

/// A copy of a key, which is coerced just as the key will be. Whoever takes it must forget it.
///
/// # Safety
///
/// The copy must not be dropped, or used once the key has been.
#[inline(always)]
pub unsafe fn again<T>(key: &T) -> T {
    // SAFETY: the caller has promised that only one of the two is ever dropped.
    unsafe { core::ptr::read(key) }
}

/// The keyed methods of one of std's maps or sets. Each takes a copy from [`again`].
pub trait IfKeyed<'a, C: Searched<<C as Keyed>::Key> + 'a> {
    /// `insert` or `entry`, which maps and sets have with different numbers of arguments.
    ///
    /// # Safety
    ///
    /// The rule is that of `Spot::entry`.
    #[inline]
    unsafe fn owned(&self, spot: Spot<'a>, key: C::Key, is_of_map: bool) -> Spot<'a> {
        let key = ManuallyDrop::new(key);
        // SAFETY: the promise is passed on.
        unsafe { spot.only_if(is_of_map == C::HAS_VALUES).entry::<C, C::Key>(&key, Some(&key)) }
    }

    /// `remove`.
    ///
    /// # Safety
    ///
    /// The rule is that of `Spot::entry`.
    #[inline]
    unsafe fn removed<Q: ?Sized>(&self, spot: Spot<'a>, key: &Q) -> Spot<'a>
    where
        C: Searched<Q>,
        C::Key: core::borrow::Borrow<Q>,
    {
        // SAFETY: the promise is passed on.
        unsafe { spot.entry::<C, Q>(key, None) }
    }
}

/// `get_mut` of one of std's maps.
pub trait IfMap<'a, C: Searched<<C as Keyed>::Key> + 'a> {
    #[inline(always)]
    fn is_map(&self) -> bool {
        true
    }

    /// # Safety
    ///
    /// The rule is that of `Spot::entry`.
    #[inline]
    unsafe fn lent<Q: ?Sized>(&self, spot: Spot<'a>, key: &Q) -> Spot<'a>
    where
        C: Searched<Q>,
        C::Key: core::borrow::Borrow<Q>,
    {
        // SAFETY: the promise is passed on.
        unsafe { spot.entry::<C, Q>(key, None) }
    }
}

impl<'a> Spot<'a> {
    /// Goes on to the entry of a map or a set that has this key. If there is none, `new` is a key that may be inserted.
    ///
    /// # Safety
    ///
    /// The check must end while the lifetimes in `C` last, and the place must have just those.
    unsafe fn entry<C, Q: ?Sized>(self, key: &Q, new: Option<&C::Key>) -> Self
    where
        C: Searched<Q> + Searched<<C as Keyed>::Key> + 'a,
    {
        let Some((note, value)) = self.place else { return self };
        // SAFETY: the caller has promised that the lifetimes are the same.
        let (Some(collection), true) = (unsafe { cast::<C>(value) }, const { C::Key::FACTS & EXACT != 0 }) else {
            return self.only_if(false);
        };
        // An entry is known by the key that the collection holds, whose model may not be that of an equal key.
        let (key, value) = match (collection.search(key), new) {
            (Some((key, value)), _) => (key, Some(value)),
            (None, Some(key)) => (key, None),
            (None, None) => return Self { place: None, ..self },
        };
        let bytes = record(self.recording, key);
        let (step, mut child) = self.notes.search(self.recording.tape.recorded(), note, bytes);
        if child != ROOT {
            self.recording.tape.truncate(bytes.0);
        } else if self.notes.is_crowded(note, collection.count()) {
            return self.only_if(false);
        } else {
            // SAFETY: the caller has promised that the clone is dropped in time.
            child = self.notes.add_entry(note, (step, bytes), Some(unsafe { Key::new::<C>(key.clone()) }));
            if let None = value {
                self.notes.all.items[child].old = Old::Absent;
            }
        }
        let place =
            if let (Some(value), true) = (value, self.notes.is_open(child)) { Some((child, value)) } else { None };
        Self { place, ..self }
    }
}

/// The value as a `C`, if it is one.
///
/// # Safety
///
/// If it is one but for its lifetimes, it must have those of `C` too.
#[inline]
unsafe fn cast<C>(value: &dyn Live) -> Option<&C> {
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
    unsafe fn new<'a, C: Searched<<C as Keyed>::Key> + 'a>(key: C::Key) -> Self {
        // SAFETY: only a lifetime changes.
        Self(unsafe { core::mem::transmute::<Box<dyn Finder + 'a>, Box<dyn Finder>>(Box::new(KeyOf::<C>(key))) })
    }

    /// The key that a collection holds for it, and the value.
    #[inline]
    pub fn find<'a>(&'a self, collection: &'a dyn Live) -> Option<(&'a dyn Live, &'a dyn Live)> {
        self.0.find(collection)
    }
}
