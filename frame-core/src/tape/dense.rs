//! Proof that a type's model is its own bytes.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

/// Proof that the first `width` bytes of every `T` are initialised, lie in no cell, and are all of
/// its model. Only `unsafe` code makes one, so a safe `Model` impl cannot have padding read.
pub struct Dense<T: ?Sized> {
    pub(crate) width: usize,
    /// Whether the schema can tell its byte from the one that `None` takes.
    pub(crate) niche: bool,
    of: PhantomData<fn(&T) -> &T>,
}

impl<T: ?Sized> Clone for Dense<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Dense<T> {}

/// Larger arrays are sequences, so that a frame can leave them out.
const WIDEST_ARRAY: usize = 256;

impl<T> Dense<T> {
    const fn new(width: usize, niche: bool) -> Self {
        Self { width, niche, of: PhantomData }
    }

    /// # Safety
    ///
    /// `T` must have no padding, no uninitialised byte and no cell.
    pub(crate) const unsafe fn scalar(niche: bool) -> Self {
        Self::new(size_of::<T>(), niche)
    }

    /// # Safety
    ///
    /// `T` must be an enum with no fields.
    #[must_use]
    pub const unsafe fn fieldless() -> Option<Self> {
        if size_of::<T>() == 1 { Some(Self::new(1, true)) } else { None }
    }

    /// Holds if the fields are dense and leave no gap before the last. The compiler sorts fields
    /// by alignment, so most padding is at the end.
    ///
    /// # Safety
    ///
    /// `fields` must hold the offset and the [`width`] of each field of `T`.
    #[must_use]
    pub const unsafe fn record(mut fields: &[(usize, Option<usize>)]) -> Option<Self> {
        let (mut total, mut end) = (0, 0);
        while let [(offset, width), rest @ ..] = fields {
            let Some(width) = *width else { return None };
            total += width;
            if width > 0 && *offset + width > end {
                end = *offset + width;
            }
            fields = rest;
        }
        if total == end { Some(Self::new(total, false)) } else { None }
    }

    pub(crate) const fn array<const N: usize>(item: Option<Self>) -> Option<Dense<[T; N]>> {
        match item {
            Some(item) if item.width == size_of::<T>() && item.width * N <= WIDEST_ARRAY => {
                Some(Dense::new(item.width * N, false))
            }
            _ => None,
        }
    }

    /// An option of one byte has no room for an uninitialised one: that byte is its tag.
    pub(crate) const fn option(some: Option<Self>) -> Option<Dense<Option<T>>> {
        match some {
            Some(some) if some.niche && size_of::<Option<T>>() == 1 => Some(Dense::new(1, false)),
            _ => None,
        }
    }
}

/// The width of a type, if it is dense.
#[must_use]
pub const fn width<T: ?Sized>(dense: Option<Dense<T>>) -> Option<usize> {
    match dense {
        Some(dense) => Some(dense.width),
        None => None,
    }
}

/// The byte that a variant of a dense enum is.
#[must_use]
pub const fn tag<T>(dense: Option<Dense<T>>, variant: T) -> u8 {
    let variant = ManuallyDrop::new(variant);
    match dense {
        // SAFETY: the proof says that the first byte is initialised.
        Some(Dense { width: 1, .. }) => unsafe { *(&raw const variant).cast::<u8>() },
        _ => 0,
    }
}

/// Something that may hold the proof for a `T`, as a constant that loops can be built around.
pub(crate) trait Proof<T: ?Sized> {
    const DENSE: Option<Dense<T>>;
}

/// The width that `P` proves, or none.
pub(crate) const fn width_of<T: ?Sized, P: Proof<T>>() -> usize {
    match P::DENSE {
        Some(dense) => dense.width,
        None => 0,
    }
}

pub(crate) struct Bytes;

impl Proof<u8> for Bytes {
    const DENSE: Option<Dense<u8>> = Some(Dense::new(1, false));
}
