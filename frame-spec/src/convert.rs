//! Between the types of sorts and those that methods take and return. The parameter `How` is
//! never named: it keeps impls apart that would otherwise overlap.

use std::borrow::Borrow;
use std::marker::PhantomData;

/// A value of the sort `int`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Int(pub(crate) i128);

/// The result of a partial operation.
pub struct Partial<T>(pub(crate) Option<T>);

/// Gives `None` for a number that does not fit.
pub trait Convert<To, How> {
    fn convert(self) -> Option<To>;
}

pub struct Same;
pub struct Owned;
pub struct Borrowed;
pub struct Number;
pub struct Sure<How>(PhantomData<How>);
pub struct Unsure<How>(PhantomData<How>);

impl<T> Convert<T, Same> for T {
    fn convert(self) -> Option<T> {
        Some(self)
    }
}

impl<T: ToOwned + ?Sized> Convert<T::Owned, Owned> for &T {
    fn convert(self) -> Option<T::Owned> {
        Some(self.to_owned())
    }
}

macro_rules! borrowed {
    ($([$($generics:tt)*] $owned:ty => $borrowed:ty;)*) => {$(
        impl<'a, $($generics)*> Convert<&'a $borrowed, Borrowed> for &'a $owned {
            fn convert(self) -> Option<&'a $borrowed> {
                Some(self.borrow())
            }
        }
    )*};
}

borrowed! {
    [] String => str;
    [T] Vec<T> => [T];
    [] std::path::PathBuf => std::path::Path;
}

pub trait Integer: Sized {
    fn of(int: &Int) -> Option<Self>;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            fn of(int: &Int) -> Option<Self> {
                int.0.try_into().ok()
            }
        }

        impl Convert<$ty, Number> for &Int {
            fn convert(self) -> Option<$ty> {
                <$ty>::of(self)
            }
        }

        impl Convert<Int, Number> for $ty {
            fn convert(self) -> Option<Int> {
                self.try_into().ok().map(Int)
            }
        }

        impl Convert<Int, Number> for &$ty {
            fn convert(self) -> Option<Int> {
                Convert::<Int, Number>::convert(*self)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T, R: Convert<T, How>, How> Convert<Partial<T>, Sure<How>> for R {
    fn convert(self) -> Option<Partial<T>> {
        Some(Partial(Some(R::convert(self)?)))
    }
}

impl<T, R: Convert<T, How>, How> Convert<Partial<T>, Unsure<How>> for Option<R> {
    fn convert(self) -> Option<Partial<T>> {
        self.map_or(Some(Partial(None)), Convert::<_, Sure<How>>::convert)
    }
}

impl<T, R: Convert<T, How>, E, How> Convert<Partial<T>, Unsure<How>> for Result<R, E> {
    fn convert(self) -> Option<Partial<T>> {
        Convert::<_, Unsure<How>>::convert(self.ok())
    }
}

/// What a method returned beside changing its receiver.
pub struct Returned<'a, R>(pub &'a R);

pub trait IfFallible {
    fn is_refusal(&self) -> bool;
}

impl<T> IfFallible for Returned<'_, Option<T>> {
    fn is_refusal(&self) -> bool {
        self.0.is_none()
    }
}

impl<T, E> IfFallible for Returned<'_, Result<T, E>> {
    fn is_refusal(&self) -> bool {
        self.0.is_err()
    }
}

pub trait IfInfallible {
    fn is_refusal(&self) -> bool {
        false
    }
}

impl<R> IfInfallible for &Returned<'_, R> {}
