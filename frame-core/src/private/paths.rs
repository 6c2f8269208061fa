//! Questions to the compiler about the paths of a frame and their keys.

use core::marker::PhantomData;

use crate::model::shape::{At, Collection, InView, Position, Scalar};
use crate::model::{Adapter, Model, define_walk};
use crate::path::{Several, Unambiguous};
use crate::schema::Schema;

/// The place that a watched object is.
#[must_use]
pub fn shape_of<T: Model + ?Sized>(_: &T) -> At<T::Shape> {
    At(PhantomData)
}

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
        At(PhantomData)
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
        At(PhantomData)
    }
}

/// A list of answers with a [`Yes`] in it.
#[diagnostic::on_unimplemented(
    message = "the watched type declares no view named `{Name}`",
    label = "unknown view",
    note = "declare it on a field or getter of that type, with `#[model(view = {Name})]`"
)]
pub trait Declared<Name> {}

#[diagnostic::do_not_recommend]
impl<Name, Rest> Declared<Name> for (Yes, Rest) {}
#[diagnostic::do_not_recommend]
impl<Name, Rest: Declared<Name>> Declared<Name> for (No, Rest) {}

pub fn known_view<Name>(_: impl Declared<Name>) {}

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

impl<C, S> IfNotGrid for Several<C, S> {}

#[diagnostic::do_not_recommend]
impl Unambiguous for No {}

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
    const SCHEMA: &'static Schema = T::SCHEMA;
    define_walk!(|self, _| ());
}

impl<A: Adapter<T> + ?Sized, T: ?Sized> Adapter<Lent<T>> for &A {
    type Shape = A::Shape;
    const SCHEMA: &'static Schema = A::SCHEMA;
    define_walk!(|_lent: Lent<T>, _| ());
}
