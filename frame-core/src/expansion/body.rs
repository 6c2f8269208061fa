//! Ways to run a body so that every exit from it is seen.

use core::convert::Infallible;
use core::ops::ControlFlow;
use core::pin::Pin;
use core::task::Poll;

use crate::check::phases::Check;
use crate::check::thread::Suspension;
use crate::host::is_unwinding;

/// Runs a body, or a key that may `return`, as a closure that is called once.
#[inline(always)]
pub fn run<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Evaluates the condition of `check = if`.
#[inline]
pub fn only_if(condition: impl FnOnce() -> bool) -> bool {
    let suspension = Suspension::new();
    !suspension.was_suspended && condition()
}

/// Whether checks are on by default in the crate that this is expanded in.
#[doc(hidden)]
#[macro_export]
macro_rules! __enabled {
    () => {
        (::core::cfg!(debug_assertions) || $crate::expansion::ALWAYS)
    };
}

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

/// A value for code that is only type-checked. Unlike `panic!()`, it leaves what follows reachable.
///
/// # Panics
///
/// Always.
#[must_use]
pub const fn never<T>() -> T {
    panic!("this code is never run")
}

/// A `bool`, or a borrowed `result` that is one.
#[diagnostic::on_unimplemented(message = "a condition must be a `bool`, not `{Self}`", label = "expected `bool`")]
pub trait Truth {
    fn holds(self) -> bool;
}

impl Truth for bool {
    #[inline(always)]
    fn holds(self) -> bool {
        self
    }
}

impl Truth for &bool {
    #[inline(always)]
    fn holds(self) -> bool {
        *self
    }
}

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

/// Holds a check whose exits are found by reading the body. Std's macros are taken not to return;
/// should one of the user's, with the same name, do so, this says that the check was missed.
pub struct EveryExit(pub Check);

impl Drop for EveryExit {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.miss();
    }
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

/// The value of an `old(..)`, in code that runs only if that was evaluated.
///
/// # Panics
///
/// If it was not.
#[inline(always)]
pub fn saved<T>(old: Option<T>) -> T {
    old.expect("it was saved before the body")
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

/// The type whose function holds a closure, or nothing in a free function.
#[must_use]
pub fn enclosing<F>(_: F) -> &'static str {
    let mut path = core::any::type_name::<F>();
    while let Some((outer, _)) = path.rsplit_once("::").filter(|(_, last)| last.starts_with('{')) {
        path = outer;
    }
    let path =
        path.split_once("<impl ").map_or(path, |(_, block)| block.split_once(" for ").map_or(block, |(_, ty)| ty));
    let is_method_of_trait = path.starts_with('<');
    let path = path.trim_start_matches('<');
    let end = path.find(['<', '>', ' ']).unwrap_or(path.len());
    let mut segments = path[..end].rsplit("::");
    let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
    segments.by_ref().take(2).find(|segment| is_method_of_trait || is_type(segment)).unwrap_or_default()
}
