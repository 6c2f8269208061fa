//! What an expansion needs to hand arguments to a body, and to read them again after it.

use core::pin::Pin;

/// A `&mut` parameter in a wrapper, which is lent to the body so that it can be read afterwards.
pub trait Reborrow<'a> {
    type Lent;
    fn reborrow(&'a mut self) -> Self::Lent;
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for Option<&mut T> {
    type Lent = Option<&'a mut T>;
    #[inline]
    fn reborrow(&'a mut self) -> Self::Lent {
        self.as_deref_mut()
    }
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for Pin<&mut T> {
    type Lent = Pin<&'a mut T>;
    #[inline]
    fn reborrow(&'a mut self) -> Self::Lent {
        self.as_mut()
    }
}

/// An argument on its way into an async block, which would only borrow one that is `Copy`.
pub struct Moved<T>(pub T);

impl<T> Moved<T> {
    #[inline(always)]
    pub fn take(self) -> T {
        self.0
    }
}

/// A parameter that is read after the body.
#[diagnostic::on_unimplemented(
    message = "after the body, a by-value parameter of type `{Self}` may have been moved",
    label = "this needs `Copy`",
    note = "save what you need of it before the body, with `old(..)`"
)]
pub trait OnEntry: Sized {
    #[must_use]
    fn on_entry(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> OnEntry for T {
    #[inline(always)]
    fn on_entry(&self) -> T {
        *self
    }
}
