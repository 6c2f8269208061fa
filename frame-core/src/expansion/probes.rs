//! Questions that an expansion puts to the compiler about the user's types.
//!
//! Where there are two traits with one method, that on the receiver itself is found if its bounds
//! hold, and that on a reference to the receiver if not.

use alloc::boxed::Box;
use core::fmt::Debug;
use core::marker::PhantomData;

use crate::mask::Scope;
use crate::model::Model;
use crate::schema::{PLAIN, Schema};
use crate::shape::{At, Collection, InView, Position, Scalar};
use crate::site::{Reach, Site};
use crate::walk::Walk;

/// Where the paths of a watched object start.
#[inline(always)]
#[must_use]
pub fn shape_of<T: Model + ?Sized>(_: &T) -> At<T::Shape> {
    At::new(false)
}

/// The object behind a receiver such as `Pin<&mut Self>`.
#[inline(always)]
pub const fn receiver<T: ?Sized>(this: &T) -> &T {
    this
}

impl Site {
    /// Completes the site of a method of `T`.
    #[must_use]
    pub const fn on<T: Model + ?Sized>(self, reach: &Reach) -> Self {
        self.of(core::any::type_name::<T>).prove(T::SCHEMA, T::FACTS, reach)
    }

    /// Completes any other.
    #[must_use]
    pub const fn of(self, owner: fn() -> &'static str) -> Self {
        Self { owner, ..self }
    }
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

pub trait Otherwise {
    #[inline(always)]
    fn or_nothing(&self) -> &'static () {
        &()
    }

    fn schema(&self) -> Option<&'static Schema> {
        None
    }

    fn debug(&self) -> Option<&dyn Debug> {
        None
    }
}

impl<T: ?Sized> Otherwise for &Probe<'_, T> {}

pub trait IfSchema {
    fn schema(&self) -> Option<&'static Schema>;
}

impl<T: Model + ?Sized> IfSchema for Probe<'_, T> {
    fn schema(&self) -> Option<&'static Schema> {
        Some(T::SCHEMA)
    }
}

/// A type, with no value at hand.
pub struct Typed<T: ?Sized>(pub PhantomData<T>);

impl<T: Model + ?Sized> IfSchema for Typed<T> {
    fn schema(&self) -> Option<&'static Schema> {
        Some(T::SCHEMA)
    }
}

impl<T: ?Sized> Otherwise for &Typed<T> {}

pub trait IfDebug {
    fn debug(&self) -> Option<&dyn Debug>;
}

impl<T: Debug + ?Sized> IfDebug for Probe<'_, T> {
    fn debug(&self) -> Option<&dyn Debug> {
        Some(&self.0)
    }
}

/// Whether a `T` cannot change behind `&`, as a constant. One with no model is not watched.
pub struct Frozen<T: ?Sized>(PhantomData<T>);

impl<T: Model + ?Sized> Frozen<T> {
    pub const PROVEN: bool = T::FACTS & PLAIN != 0;
}

pub trait Unwatched {
    const PROVEN: bool = true;
}

impl<T: ?Sized> Unwatched for Frozen<T> {}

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
    [] alloc::sync::Arc<T>: |result| Some(result);
    [] core::pin::Pin<Box<T>>: |result| Some(result);
    [] Option<T>: |result| result.as_ref();
    [E] Result<T, E>: |result| result.as_ref().ok();
}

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

/// A place, in the view with this id.
pub struct View<const VIEW: u64, S>(pub At<S>);

pub struct Yes;
pub struct No;

pub trait IfDeclared {
    type Shape;
    fn in_view(&self) -> At<Self::Shape>;
    fn declares(&self) -> Yes {
        Yes
    }
}

impl<const VIEW: u64, S: InView<VIEW>> IfDeclared for View<VIEW, S> {
    type Shape = S::Shape;
    #[inline(always)]
    fn in_view(&self) -> At<S::Shape> {
        At::new(self.0.secret)
    }
}

pub trait IfNotDeclared {
    type Shape;
    fn in_view(&self) -> At<Self::Shape>;
    fn declares(&self) -> No {
        No
    }
}

impl<const VIEW: u64, S> IfNotDeclared for &View<VIEW, S> {
    type Shape = S;
    #[inline(always)]
    fn in_view(&self) -> At<S> {
        self.0
    }
}

/// A list of answers with a [`Yes`] in it.
#[diagnostic::on_unimplemented(
    message = "the watched type declares no view of this name",
    label = "unknown view",
    note = "declare it on a field or getter of that type, with `#[model(view = ..)]`"
)]
pub trait SomeDeclare {}

impl<Rest> SomeDeclare for (Yes, Rest) {}
#[diagnostic::do_not_recommend]
impl<Rest: SomeDeclare> SomeDeclare for (No, Rest) {}

pub fn known_view(_: impl SomeDeclare) {}

/// A collection, and what one of several keys picks from it.
pub struct Several<S, Item>(pub At<S>, pub At<Item>);

/// It is asked first, as the type of a literal such as `1` is not yet known, and could be anything.
pub trait IfLeaves {
    fn is_grid(&self) -> No {
        No
    }
}

#[diagnostic::on_unimplemented(message = "the type of these elements must be known here: give the collection's type")]
pub trait IsLeaf {}

impl<T: ?Sized> IsLeaf for Scalar<T> {}

impl<S, Item: IsLeaf> IfLeaves for &&Several<S, Item> {}

pub trait IfGrid {
    fn is_grid(&self) -> Yes {
        Yes
    }
}

impl<S: Collection<Key = Position>, Item: Collection<Key = Position>> IfGrid for &Several<S, Item> {}

pub trait IfNotGrid {
    fn is_grid(&self) -> No {
        No
    }
}

impl<S, Item> IfNotGrid for Several<S, Item> {}

#[diagnostic::on_unimplemented(
    message = "on a sequence of sequences, `[x, y]` would allow two whole rows",
    label = "one element, or two rows?",
    note = "for one element write `grid[(x, y)]`; for two rows write `grid[x], grid[y]`"
)]
pub trait Unambiguous {}

#[diagnostic::do_not_recommend]
impl Unambiguous for No {}

pub fn unambiguous(_: impl Unambiguous) {}

pub fn gather<I: IntoIterator>(keys: I) -> alloc::vec::Vec<I::Item> {
    keys.into_iter().collect()
}

/// The keys in a variable that is a collection.
pub trait BorrowedKeys<'a> {
    type Keys: Iterator;
    fn borrowed_keys(&'a self) -> Self::Keys;
}

impl<'a, T: ?Sized + 'a> BorrowedKeys<'a> for T
where
    &'a T: IntoIterator,
{
    type Keys = <&'a T as IntoIterator>::IntoIter;
    fn borrowed_keys(&'a self) -> Self::Keys {
        self.into_iter()
    }
}

/// The keys in a variable that is a range, or another iterator.
pub trait ClonedKeys: Iterator + Clone {
    #[must_use]
    fn borrowed_keys(&self) -> Self {
        self.clone()
    }
}

impl<I: Iterator + Clone> ClonedKeys for I {}

/// Stands for a reference in the shape of a getter's result, where it can have no lifetime.
pub struct Lent<T: ?Sized>(PhantomData<T>);

impl<T: Model + ?Sized> Model for Lent<T> {
    type Shape = T::Shape;
    const SCHEMA: &'static Schema = crate::schema::UNIT;
    crate::__describe!();
    fn walk(&self, _: &mut Walk, _: Scope) {}
}
