//! Questions about a value's type, which the expansion puts to the compiler.
//!
//! Where several traits have a method of one name, the impl that needs the fewest dereferences is found, if its bounds hold.

use std::fmt::Debug;

use super::Run;
use super::run::Obstacle;

pub struct Probe<'a, T>(pub Option<&'a T>);

/// Goes inside an `Ok` or a `Some`.
pub trait Opens<'a> {
    type Inside;
    fn open(&self) -> Probe<'a, Self::Inside>;
}

impl<'a, T> Opens<'a> for &Probe<'a, Option<T>> {
    type Inside = T;
    fn open(&self) -> Probe<'a, T> {
        Probe(self.0.and_then(Option::as_ref))
    }
}

impl<'a, T, E> Opens<'a> for &Probe<'a, Result<T, E>> {
    type Inside = T;
    fn open(&self) -> Probe<'a, T> {
        Probe(self.0.and_then(|result| result.as_ref().ok()))
    }
}

pub trait OpensNothing<'a, T> {
    fn open(&self) -> Probe<'a, T>;
}

impl<'a, T> OpensNothing<'a, T> for Probe<'a, T> {
    fn open(&self) -> Self {
        Self(self.0)
    }
}

/// A future that is not awaited has run nothing.
pub trait Refuses {
    fn keep_in(&self, run: &Run) {
        run.give_up(Obstacle::NotAwaited);
    }
}

impl<T: Future> Refuses for &&&Probe<'_, T> {}

/// A reference is not kept.
pub trait Discards {
    fn keep_in(&self, _: &Run) {}
}

impl<T: ?Sized> Discards for &&Probe<'_, &T> {}

pub trait Keeps {
    fn keep_in(&self, run: &Run);
}

impl<T: Clone + Debug + 'static> Keeps for &Probe<'_, T> {
    fn keep_in(&self, run: &Run) {
        self.0.inspect(|value| run.keep(*value));
    }
}

pub trait KeepsNothing {
    fn keep_in(&self, _: &Run) {}
}

impl<T> KeepsNothing for Probe<'_, T> {}

pub trait Shows {
    fn text(&self) -> Option<String>;
}

impl<T: Debug> Shows for &Probe<'_, T> {
    fn text(&self) -> Option<String> {
        self.0.map(|value| format!("{value:?}"))
    }
}

pub trait ShowsNothing {
    fn text(&self) -> Option<String> {
        None
    }
}

impl<T> ShowsNothing for Probe<'_, T> {}
