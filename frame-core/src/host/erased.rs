//! The few places where the runtime knows more of a type than the compiler does. Each is `unsafe`
//! inside, and is here so that they can be read together.

use alloc::boxed::Box;
use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, transmute};
use core::pin::Pin;

/// The id of `T`, with its lifetimes taken as `'static`.
#[inline]
pub(crate) fn type_id<T: ?Sized>() -> TypeId {
    trait Identified {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }
    impl<T: ?Sized> Identified for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }
    // SAFETY: only a lifetime changes, on a value with no data, whose one method reads nothing.
    unsafe { transmute::<&dyn Identified, &(dyn Identified + 'static)>(&PhantomData::<T>) }.id()
}

/// The value as a `U`, if it is one behind at most two references. `U` must have no lifetime in it.
#[inline]
pub(crate) fn downcast<T: ?Sized, U: ?Sized + 'static>(value: &T) -> Option<&U> {
    let (id, reference) = (type_id::<T>(), &raw const value);
    // SAFETY: `T` is that type but for the lifetimes of its references, which outlive `value`.
    unsafe {
        if id == const { TypeId::of::<U>() } {
            Some(*reference.cast::<&U>())
        } else if id == const { TypeId::of::<&U>() } {
            Some(**reference.cast::<&&U>())
        } else if id == const { TypeId::of::<&&U>() } {
            Some(***reference.cast::<&&&U>())
        } else {
            None
        }
    }
}

/// Whether [`downcast`] would succeed.
pub(crate) fn is_behind_references<T: ?Sized, U: 'static>() -> bool {
    [TypeId::of::<U>(), TypeId::of::<&U>(), TypeId::of::<&&U>()].contains(&type_id::<T>())
}

/// A weak pointer, which keeps the address of an object from being reused.
pub(crate) trait Anchor {
    fn is_alive(&self) -> bool;
}

impl<T: ?Sized> Anchor for alloc::rc::Weak<T> {
    fn is_alive(&self) -> bool {
        self.strong_count() > 0
    }
}

impl<T: ?Sized> Anchor for super::sync::Weak<T> {
    fn is_alive(&self) -> bool {
        self.strong_count() > 0
    }
}

/// Lets a weak pointer outlive the borrows in its object. The result is neither `Send` nor `Sync`.
pub(crate) fn anchor<'a>(weak: impl Anchor + 'a) -> Box<dyn Anchor> {
    // SAFETY: both impls of `Anchor` only read the counts and free the memory. They never look at the object.
    unsafe { transmute::<Box<dyn Anchor + 'a>, Box<dyn Anchor>>(Box::new(weak)) }
}

/// The pointer inside a pin. The caller passes on nothing but a `&` to its object.
pub(crate) fn pinned<P>(pin: &Pin<P>) -> &P {
    // SAFETY: `Pin` is transparent.
    unsafe { &*core::ptr::from_ref(pin).cast::<P>() }
}

/// Lends this thread's value of a key, which std does only for a `'static` borrow of the key.
#[cfg(feature = "std")]
pub(crate) fn with_local<T: 'static>(key: &std::thread::LocalKey<T>, action: impl FnOnce(&T)) -> bool {
    // SAFETY: a key is only a function that finds the value, and it is used within this call.
    unsafe { &*core::ptr::from_ref(key) }.try_with(action).is_ok()
}

/// Whether a value of an unknown type is one of std's locks, behind any references or boxes, and cannot be read now.
/// It is `None` for a lock behind an `Rc` or `Arc`, whose offset there is unknown.
#[cfg(all(feature = "std", feature = "serde"))]
pub(crate) fn is_locked<T: ?Sized>(value: &T) -> Option<bool> {
    use std::sync::{Mutex, RwLock, TryLockError::WouldBlock};
    fn inside<Outer>(name: &str) -> Option<&str> {
        name.strip_prefix(core::any::type_name::<Outer>().split_inclusive('<').next()?)
    }
    let (mut name, mut pointers, mut is_counted) = (core::any::type_name::<T>(), 0, false);
    loop {
        let unique = || name.strip_prefix("&mut ").or(name.strip_prefix('&')).or(inside::<Box<()>>(name));
        let counted = inside::<alloc::sync::Arc<()>>(name).or(inside::<alloc::rc::Rc<()>>(name));
        let Some(inner) = counted.or_else(unique) else { break };
        (name, pointers, is_counted) = (inner, pointers + 1, is_counted || counted.is_some());
    }
    let is_mutex = inside::<Mutex<()>>(name).is_some();
    if !is_mutex && inside::<RwLock<()>>(name).is_none() {
        return Some(false);
    }
    if is_counted || (pointers > 0 && size_of_val(value) != size_of::<usize>()) {
        return None;
    }
    // SAFETY: the name shows so many thin pointers to a lock. A lock can be unsized, so its state lies
    // before its data at offsets that do not depend on the data's type. Only that state is touched.
    unsafe {
        let lock = (0..pointers).fold(core::ptr::from_ref(value).cast::<()>(), |at, _| *at.cast::<*const ()>());
        Some(if is_mutex {
            matches!((*lock.cast::<Mutex<()>>()).try_lock(), Err(WouldBlock))
        } else {
            matches!((*lock.cast::<RwLock<()>>()).try_read(), Err(WouldBlock))
        })
    }
}

/// A field that the user's code reads. It may belong to a packed struct, and then cannot be borrowed.
pub struct Field<T: ?Sized>(*const T);

impl<T: ?Sized> Field<T> {
    /// # Safety
    ///
    /// The field must be readable for as long as the result is used, and aligned if it is used as a gate.
    #[inline(always)]
    pub unsafe fn new(field: *const T) -> Self {
        Self(field)
    }

    pub(crate) fn as_gate(&self) -> &T {
        // SAFETY: `new` was promised this.
        unsafe { &*self.0 }
    }
}

impl<T> Field<T> {
    /// Lends the field, or a copy of it if it is not aligned.
    #[inline(always)]
    pub fn with<R>(&self, action: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the field is readable. The copy is only lent out, and never dropped.
        unsafe {
            if self.0 as usize & const { align_of::<T>() - 1 } == 0 {
                action(&*self.0)
            } else {
                action(&ManuallyDrop::new(self.0.read_unaligned()))
            }
        }
    }
}
