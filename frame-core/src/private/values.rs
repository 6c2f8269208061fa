//! Questions to the compiler about the values that a condition shows, and the fields that a getter uses.

use alloc::rc::Rc;
use core::any::type_name;
use core::marker::PhantomData;
use core::ops::Deref;

use super::watched::Probe;
use crate::host::erased::Field;
use crate::host::sync::Arc;
use crate::impls::cells::Gated;
use crate::impls::unbounded::{Unbounded, simple};
use crate::model::{Gate, Model, Own};
use crate::report::condition::Shown;
use crate::report::secrets::TypeInfo;
use crate::schema::{Record, Schema};

/// Makes the `TypeInfo` of a [`Typed`].
#[doc(hidden)]
#[macro_export]
macro_rules! __type_info {
    ($typed:expr) => {
        match $typed {
            typed => typed.info((&typed).schema().or((&typed).secret()), (&typed).derefs()),
        }
    };
}

/// A type, with no value at hand.
pub struct Typed<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Clone for Typed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Typed<T> {}

impl<T: ?Sized> Typed<T> {
    pub const NEW: Self = Self(PhantomData);

    /// The type of the place that a closure points to. The closure is not called.
    #[must_use]
    pub fn of(_: impl FnOnce() -> *const T) -> Self {
        Self::NEW
    }

    /// The type of a place inside an `Outer`.
    #[must_use]
    pub fn inside<Outer: ?Sized>(_: impl FnOnce(&Outer) -> *const T) -> Self {
        Self::NEW
    }

    #[must_use]
    pub fn info(&self, schema: Option<&'static Schema>, derefs: bool) -> TypeInfo {
        TypeInfo { name: type_name::<T>(), schema: schema.or_else(simple::<T>), derefs }
    }
}

pub trait IfSchema {
    fn schema(&self) -> Option<&'static Schema>;
}

impl<T: Model + ?Sized> IfSchema for Typed<T> {
    fn schema(&self) -> Option<&'static Schema> {
        Some(T::SCHEMA)
    }
}

impl<T: Model + ?Sized> IfSchema for Probe<'_, T> {
    fn schema(&self) -> Option<&'static Schema> {
        Some(T::SCHEMA)
    }
}

/// A generic type with a secret of its own. That is known even where its parameters give it no model.
pub trait Secretive {}

pub trait IfSecretive {
    fn secret(&self) -> Option<&'static Schema> {
        Some(const { &Schema::Record(Record { skips_a_secret: true, ..Record::of::<()>("", &[]) }) })
    }
}

impl<T: Secretive + ?Sized> IfSecretive for Typed<T> {}

pub trait IfDerefs {
    fn derefs(&self) -> bool {
        true
    }
}

impl<T: Deref + ?Sized> IfDerefs for Typed<T> {}

pub trait Otherwise {
    fn schema(&self) -> Option<&'static Schema> {
        None
    }

    fn secret(&self) -> Option<&'static Schema> {
        None
    }

    fn derefs(&self) -> bool {
        false
    }
}

impl<T: ?Sized> Otherwise for &Typed<T> {}
impl<T: ?Sized> Otherwise for &Probe<'_, T> {}

pub trait IfShown {
    fn shown(&self) -> Shown;
}

impl<T: Model + ?Sized> IfShown for Probe<'_, T> {
    fn shown(&self) -> Shown {
        Shown::of::<Own, T>(self.0, Typed::<T>::NEW.info(Some(T::SCHEMA), false))
    }
}

impl<T: Model> IfShown for &&Field<T> {
    fn shown(&self) -> Shown {
        self.with(|value| Probe(value).shown())
    }
}

pub trait IfNotShown {
    fn shown(&self) -> Shown;
}

/// A type parameter is shown if it turns out to be a primitive or a string.
impl<T: ?Sized> IfNotShown for &Probe<'_, T> {
    fn shown(&self) -> Shown {
        Shown::of::<Unbounded, T>(self.0, Typed::<T>::NEW.info(None, false))
    }
}

impl<T> IfNotShown for &Field<T> {
    fn shown(&self) -> Shown {
        self.with(|value| IfNotShown::shown(&&Probe(value)))
    }
}

/// A field with no size is only named.
pub trait IfUnsized {
    fn shown(&self) -> Shown;
}

impl<T: ?Sized> IfUnsized for Field<T> {
    fn shown(&self) -> Shown {
        Shown { ty: Typed::<T>::NEW.info(None, false), text: None }
    }
}

/// The field is a cell, or a pointer to one. This is asked first.
pub trait IfGated {
    fn gate(&self, is_exclusive: bool) -> Gate;
}

impl<T: Gated + ?Sized> IfGated for &&Field<T> {
    fn gate(&self, is_exclusive: bool) -> Gate {
        self.as_gate().gate(is_exclusive)
    }
}

/// The field points to a shared object, whose methods may use any cell in it.
pub trait IfShared {
    fn gate(&self, is_exclusive: bool) -> Gate;
}

macro_rules! shared {
    ($($pointer:ty),*) => {$(
        impl<T: ?Sized> IfShared for &Field<$pointer> {
            fn gate(&self, _: bool) -> Gate {
                self.with(|pointer| Gate { address: core::ptr::from_ref::<T>(pointer).addr(), is_busy: false })
            }
        }
    )*};
}
shared!(Rc<T>, Arc<T>);

pub trait IfOwned {
    #[inline(always)]
    fn gate(&self, _: bool) -> Gate {
        Gate::OWNER
    }
}

impl<T: ?Sized> IfOwned for Field<T> {}
