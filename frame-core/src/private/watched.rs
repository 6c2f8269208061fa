//! Questions to the compiler about the objects that a check watches.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ops::Deref;

use crate::check::proof::{Body, Receiver};
use crate::model::Model;
use crate::schema::{CELL_FREE, Schema};

/// The object behind a receiver such as `Pin<&mut Self>`.
#[inline(always)]
pub const fn receiver<T: ?Sized>(this: &T) -> &T {
    this
}

/// A `&mut` parameter, which must have a model.
#[diagnostic::on_unimplemented(
    message = "this `&mut` parameter cannot be watched, because `{Self}` has no model",
    label = "list this parameter whole in the frame",
    note = "write its name in `#[frame(..)]` to let all of it change, or give its type a model"
)]
pub trait Watchable {
    type Model: Model + ?Sized;
    fn watched(&self) -> &Self::Model;
}

#[diagnostic::do_not_recommend]
impl<T: Model + ?Sized> Watchable for T {
    type Model = T;
    #[inline(always)]
    fn watched(&self) -> &T {
        self
    }
}

/// A value whose type may or may not have a model.
pub struct Probe<'a, T: ?Sized>(pub &'a T);

pub trait IfModelled<'a, T: ?Sized> {
    fn or_nothing(&self) -> &'a T;
}

impl<'a, T: Model + ?Sized> IfModelled<'a, T> for Probe<'a, T> {
    #[inline(always)]
    fn or_nothing(&self) -> &'a T {
        self.0
    }
}

pub trait IfNotModelled {
    #[inline(always)]
    fn or_nothing(&self) -> &'static () {
        &()
    }
}

impl<T: ?Sized> IfNotModelled for &Probe<'_, T> {}

/// Constants that say what a `T` is. Where its bounds fail, each is found in [`Unknown`] instead.
pub struct Type<T: ?Sized>(PhantomData<T>);

impl<T: Model + ?Sized> Type<T> {
    /// Whether it cannot change behind `&`.
    pub const IS_FROZEN: bool = T::FACTS & crate::schema::PLAIN != 0;
    pub const IS_CELL_FREE: bool = T::FACTS & CELL_FREE != 0;
    pub const RECEIVER: Option<&'static Receiver> = Some(&Receiver::of::<T>());
    pub const HAS_MODEL: bool = true;
    pub const HAS_LAW: bool = T::SCHEMA.has_law();
}

impl<T: Deref + ?Sized> Type<T> {
    pub const BODY: Body<T> = Body::new(true);
    pub const DEREFS: bool = true;
}

pub trait IfNoDeref<T: ?Sized> {
    const BODY: Body<T> = Body::new(false);
}

impl<T: ?Sized> IfNoDeref<T> for Type<T> {}

impl<T: Future + ?Sized> Type<T> {
    pub const IS_FUTURE: bool = true;
}

/// A raw pointer is not `Send`, and nor is a type that holds one, whatever its name.
impl<T: Send + ?Sized> Type<T> {
    pub const ALLOWED_FACTS: u8 = crate::schema::ALL_FACTS;
}

pub trait Unknown {
    /// A parameter with no model is not watched.
    const IS_FROZEN: bool = true;
    const IS_CELL_FREE: bool = true;
    const RECEIVER: Option<&'static Receiver> = None;
    const HAS_MODEL: bool = false;
    const HAS_LAW: bool = false;
    const DEREFS: bool = false;
    const IS_FUTURE: bool = false;
    const ALLOWED_FACTS: u8 = !crate::schema::SEALED;
}

impl<T: ?Sized> Unknown for Type<T> {}

/// A result that holds what `self` became.
#[diagnostic::on_unimplemented(
    message = "cannot check the frame: the function consumes `self`, and `{Self}` is not what it became",
    label = "expected `Self`, or an `Option` or `Result` of it",
    note = "check at the call site with `assert_frame!`, or write `#[frame(*)]`"
)]
pub trait Successor<T> {
    fn successor(&self) -> Option<&T>;
}

macro_rules! successors {
    ($([$($generics:tt)*] $ty:ty: |$result:ident| $successor:expr;)*) => {$(
        impl<T, $($generics)*> Successor<T> for $ty {
            #[inline(always)]
            fn successor(&self) -> Option<&T> {
                let $result = self;
                $successor
            }
        }
    )*};
}

successors! {
    [] T: |result| Some(result);
    [] Box<T>: |result| Some(result);
    [] alloc::rc::Rc<T>: |result| Some(result);
    [] crate::host::sync::Arc<T>: |result| Some(result);
    [] core::pin::Pin<Box<T>>: |result| Some(result);
    [] Option<T>: |result| result.as_ref();
    [E] Result<T, E>: |result| result.as_ref().ok();
}

/// A result that is sure to hold what `self` became.
#[diagnostic::on_unimplemented(
    message = "this function consumes `self`, so a failure leaves nothing to compare: remove the guard",
    label = "`{Self}` may hold no object"
)]
pub trait Infallible<T> {}

impl<T> Infallible<T> for T {}
impl<T> Infallible<T> for Box<T> {}
impl<T> Infallible<T> for alloc::rc::Rc<T> {}
impl<T> Infallible<T> for crate::host::sync::Arc<T> {}
impl<T> Infallible<T> for core::pin::Pin<Box<T>> {}

pub fn infallible<T, R: Infallible<T>>(_: &R) {}

/// A result, which may or may not hold a `T`.
pub struct Outcome<'a, T, R>(pub &'a R, pub PhantomData<T>);

pub trait IfSuccessor<'a, T> {
    fn state(&self) -> Option<&'a T>;
}

impl<'a, T, R: Successor<T>> IfSuccessor<'a, T> for Outcome<'a, T, R> {
    fn state(&self) -> Option<&'a T> {
        self.0.successor()
    }
}

pub trait IfNoSuccessor<'a, T> {
    fn state(&self) -> Option<&'a T> {
        None
    }
}

impl<'a, T, R> IfNoSuccessor<'a, T> for &Outcome<'a, T, R> {}

/// Stands among the fields of a derived type to take away the facts that it does not have.
pub struct Keeping<const FACTS: u8>;

impl<const FACTS: u8> Model for Keeping<FACTS> {
    type Shape = crate::model::shape::Opaque;
    const SCHEMA: &'static Schema = crate::schema::UNIT;
    crate::__facts!(@ FACTS, [], FACTS FACTS, FACTS_1 FACTS, FACTS_2 FACTS, FACTS_3 FACTS, FACTS_4 FACTS, FACTS_5 FACTS, FACTS_6 FACTS, FACTS_END FACTS);
    crate::model::define_walk!(|self, _| ());
}
