//! What an expansion needs to see every exit from a body that it has read.

use core::convert::Infallible;
use core::ops::ControlFlow;
use core::task::Poll;

use crate::host::is_unwinding;

/// Stands for the result while a guard is decided, if the result is a borrow not yet taken.
pub struct Literally(pub bool);

macro_rules! verdicts {
    ($($name:ident $success:literal),*) => {
        impl Literally {$(
            #[must_use]
            pub fn $name(&self) -> bool {
                self.0 == $success
            }
        )*}
    };
}
verdicts!(is_ok true, is_some true, is_err false, is_none false);

/// The `?` operator, in two steps, so that a check can run between them.
#[diagnostic::on_unimplemented(message = "the `?` operator cannot be applied to `{Self}`")]
pub trait Try {
    type Output;
    type Residual;
    /// # Errors
    ///
    /// With what `?` would return.
    fn branch(self) -> Result<Self::Output, Self::Residual>;
}

#[diagnostic::on_unimplemented(message = "`?` cannot turn `{R}` into the `{Self}` that this function returns")]
pub trait FromResidual<R> {
    #[track_caller]
    fn from_residual(residual: R) -> Self;
}

macro_rules! tries {
    ($([$($generics:tt)*] $ty:ty => $output:ty, $residual:ty, |$value:ident| $branch:expr;)*) => {$(
        impl<$($generics)*> Try for $ty {
            type Output = $output;
            type Residual = $residual;
            #[inline]
            fn branch(self) -> Result<$output, $residual> {
                let $value = self;
                $branch
            }
        }
    )*};
}

tries! {
    [T] Option<T> => T, Option<Infallible>, |option| option.ok_or(None);
    [T, E] Result<T, E> => T, Result<Infallible, E>, |result| result.map_err(Err);
    [B, C] ControlFlow<B, C> => C, ControlFlow<B, Infallible>, |flow| match flow {
        ControlFlow::Continue(value) => Ok(value),
        ControlFlow::Break(value) => Err(ControlFlow::Break(value)),
    };
    [T, E] Poll<Result<T, E>> => Poll<T>, Result<Infallible, E>, |poll| match poll {
        Poll::Ready(result) => result.map(Poll::Ready).map_err(Err),
        Poll::Pending => Ok(Poll::Pending),
    };
    [T, E] Poll<Option<Result<T, E>>> => Poll<Option<T>>, Result<Infallible, E>, |poll| match poll {
        Poll::Ready(item) => item.transpose().map(Poll::Ready).map_err(Err),
        Poll::Pending => Ok(Poll::Pending),
    };
}

macro_rules! residuals {
    ($([$($generics:tt)*] $residual:ty => $ty:ty;)*) => {$(
        impl<$($generics)*> FromResidual<$residual> for $ty {
            #[inline]
            fn from_residual(residual: $residual) -> Self {
                match residual? {}
            }
        }
    )*};
}

residuals! {
    [T] Option<Infallible> => Option<T>;
    [T, E, F: From<E>] Result<Infallible, E> => Result<T, F>;
    [B, C] ControlFlow<B, Infallible> => ControlFlow<B, C>;
    [T, E, F: From<E>] Result<Infallible, E> => Poll<Result<T, F>>;
    [T, E, F: From<E>] Result<Infallible, E> => Poll<Option<Result<T, F>>>;
}

/// What a closure that ends in `loop {}` returns, unless it has an early exit.
#[diagnostic::on_unimplemented(
    message = "cannot check this function: a macro in it returns early, where no check can be put",
    label = "this macro hides an exit",
    note = "write the `return` out, split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait NoExit {}

pub trait Returns {
    type Output;
}

impl<R> Returns for fn() -> R {
    type Output = R;
}

#[diagnostic::do_not_recommend]
impl NoExit for () {}
#[diagnostic::do_not_recommend]
impl NoExit for <fn() -> ! as Returns>::Output {}

pub fn no_exit<R: NoExit>(_: impl FnOnce() -> R) {}

pub fn no_exit_async<R: NoExit>(_: impl Future<Output = R>) {}

/// Lends out what a body borrows, and checks it when the body is left.
pub struct OnExit<T, F: FnOnce(&mut T)> {
    pub lent: T,
    check: Option<F>,
    was_unwinding: bool,
}

impl<T, F: FnOnce(&mut T)> OnExit<T, F> {
    #[inline]
    pub fn new(lent: T, check: F) -> Self {
        Self { lent, check: Some(check), was_unwinding: is_unwinding() }
    }
}

impl<T, F: FnOnce(&mut T)> Drop for OnExit<T, F> {
    #[inline]
    fn drop(&mut self) {
        if let (Some(check), true) = (self.check.take(), self.was_unwinding || !is_unwinding()) {
            check(&mut self.lent);
        }
    }
}
