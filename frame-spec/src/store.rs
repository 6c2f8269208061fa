//! The values of one sort. Terms hold their places, so no type needs to be `'static`.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use crate::convert::{Int, Partial};
use crate::theory::{BOOL, INT, Value};

/// A call of the method with this number.
pub struct Call<'a> {
    pub method: usize,
    pub(crate) arguments: &'a [Value],
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Value(Value),
    /// `None` or `Err`.
    Refused,
    /// A number does not fit its type.
    Unfit,
    /// The value is a clone that does not equal its original.
    UnlikeClone(Value),
}

pub struct Store<T>(pub(crate) Rc<Values<T>>);

type Conversions<T> = (fn(Value) -> Option<T>, fn(&T) -> Value);

pub(crate) struct Values<T> {
    sort: usize,
    items: RefCell<Vec<Rc<T>>>,
    equal: fn(&T, &T) -> bool,
    /// For a built-in sort, whose values stand for themselves.
    direct: Option<Conversions<T>>,
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

macro_rules! builtins {
    ($($ty:ty, $sort:ident, $variant:ident, $wrap:expr, $unwrap:expr;)*) => {$(
        impl Store<$ty> {
            #[must_use]
            pub fn builtin() -> Self {
                let from = |value| if let Value::$variant(inner) = value { Some($wrap(inner)) } else { None };
                Self(Rc::new(Values { sort: $sort, items: RefCell::default(), equal: PartialEq::eq, direct: Some((from, |inner| Value::$variant($unwrap(inner)))) }))
            }
        }
    )*};
}

builtins! {
    Int, INT, Int, Int, |int: &Int| int.0;
    bool, BOOL, Bool, bool::from, bool::clone;
}

impl<T> Store<T> {
    pub fn new(sort: usize, equal: fn(&T, &T) -> bool) -> Self {
        Self(Rc::new(Values { sort, items: RefCell::default(), equal, direct: None }))
    }

    #[must_use]
    pub fn get(&self, call: &Call<'_>, position: usize) -> Option<Rc<T>> {
        match (call.arguments[position], self.0.direct) {
            (Value::Object(_, index), None) => Some(self.0.at(index)),
            (value, direct) => direct?.0(value).map(Rc::new),
        }
    }

    fn put(&self, item: T) -> Value {
        if let Some((_, to)) = self.0.direct {
            return to(&item);
        }
        let mut items = self.0.items.borrow_mut();
        items.push(Rc::new(item));
        Value::Object(self.0.sort, items.len() - 1)
    }

    pub fn pool(&self, items: impl IntoIterator<Item = T>) -> Vec<Value> {
        items.into_iter().filter(|item| (self.0.equal)(item, item)).map(|item| self.put(item)).collect()
    }

    pub fn total(&self, item: Option<T>) -> Outcome {
        item.map_or(Outcome::Unfit, |item| Outcome::Value(self.put(item)))
    }

    pub fn partial(&self, item: Option<Partial<T>>) -> Outcome {
        item.map_or(Outcome::Unfit, |item| item.0.map_or(Outcome::Refused, |item| Outcome::Value(self.put(item))))
    }

    pub fn cloned(&self, original: &T) -> Outcome
    where
        T: Clone,
    {
        let clone = original.clone();
        if (self.0.equal)(original, &clone) || !(self.0.equal)(original, original) {
            Outcome::Value(self.put(clone))
        } else {
            Outcome::UnlikeClone(self.put(clone))
        }
    }
}

impl<T> Values<T> {
    fn at(&self, index: usize) -> Rc<T> {
        Rc::clone(&self.items.borrow()[index])
    }
}

/// A store of any type.
pub(crate) trait Sort {
    fn equal(&self, a: usize, b: usize) -> bool;
    fn show(&self, index: usize) -> String;
    fn clone_is_equal(&self, index: usize) -> bool;
    fn len(&self) -> usize;
    fn truncate(&self, len: usize);
}

impl<T: Clone + Debug> Sort for Values<T> {
    fn equal(&self, a: usize, b: usize) -> bool {
        (self.equal)(&self.at(a), &self.at(b))
    }

    fn show(&self, index: usize) -> String {
        format!("{:?}", self.at(index))
    }

    fn clone_is_equal(&self, index: usize) -> bool {
        let original = self.at(index);
        (self.equal)(&original, &T::clone(&original))
    }

    fn len(&self) -> usize {
        self.items.borrow().len()
    }

    fn truncate(&self, len: usize) {
        self.items.borrow_mut().truncate(len);
    }
}
