//! Types whose operations return new values.

use std::fmt::Debug;
use std::rc::Rc;

use frame_assert::{check_spec, refines};

use crate::library::{Bag, List, Map, Queue, Set, Stack};

/// One sequence that is a stack, a queue and a list at once.
#[derive(Clone, Debug, PartialEq)]
struct Sequence<T>(Rc<[T]>);

#[refines(Stack[T])]
#[refines(Queue[T], Bag = Sorted<T, true>)]
#[refines(List[T])]
impl<T: Clone + Debug + Ord> Sequence<T> {
    #[op(make)]
    fn new() -> Self {
        Self(Rc::new([]))
    }

    #[op(push, enqueue)]
    #[op(append)]
    fn with(&self, item: T) -> Self {
        Self([&self.0[..], &[item]].concat().into())
    }

    fn top(&self) -> Option<&T> {
        self.0.last()
    }

    fn pop(&self) -> Option<Self> {
        Some(Self(self.0.split_last()?.1.into()))
    }

    fn front(&self) -> &T {
        &self.0[0]
    }

    fn dequeue(self) -> Self {
        self.remove(0)
    }

    fn get(&self, index: u16) -> T {
        self.0[usize::from(index)].clone()
    }

    fn set(&self, index: usize, item: &T) -> Self {
        Self([&self.0[..index], std::slice::from_ref(item), &self.0[index + 1..]].concat().into())
    }

    fn remove(&self, index: usize) -> Self {
        Self([&self.0[..index], &self.0[index + 1..]].concat().into())
    }

    fn elements(&self) -> Sorted<T, true> {
        Sorted::of(self.0.to_vec())
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Sorted<T, const REPEATS: bool>(Rc<[T]>);

impl<T: Clone + Ord, const REPEATS: bool> Sorted<T, REPEATS> {
    fn of(mut items: Vec<T>) -> Self {
        items.sort();
        items.dedup_by(|a, b| !REPEATS && a == b);
        Self(items.into())
    }

    fn without(&self, element: &T) -> Self {
        let at = self.0.iter().position(|other| other == element);
        Self(self.0.iter().enumerate().filter(|(index, _)| Some(*index) != at).map(|(_, item)| item.clone()).collect())
    }
}

#[refines(Bag[T])]
impl<T: Clone + Debug + Ord> Sorted<T, true> {
    fn make() -> Self {
        Self::of(Vec::new())
    }

    fn add(&self, element: T) -> Self {
        Self::of([&self.0[..], &[element]].concat())
    }

    fn count(&self, element: &T) -> usize {
        self.0.iter().filter(|other| *other == element).count()
    }

    fn remove(&self, element: &T) -> Self {
        self.without(element)
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

#[refines(Set[T])]
impl<T: Clone + Debug + Ord> Sorted<T, false> {
    fn make() -> Self {
        Self::of(Vec::new())
    }

    fn insert(&self, element: T) -> Self {
        Self::of([&self.0[..], &[element]].concat())
    }

    fn contains(&self, element: &T) -> bool {
        self.0.contains(element)
    }

    fn remove(&self, element: &T) -> Self {
        self.without(element)
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Names(Sorted<(String, u8), false>);

#[refines(Map[String, u8], Set = Sorted<String, false>)]
impl Names {
    fn make() -> Self {
        Self(Sorted::of(Vec::new()))
    }

    fn put(&self, key: &str, value: u8) -> Self {
        Self(self.remove(key).0.insert((key.to_owned(), value)))
    }

    fn get(&self, key: &str) -> Option<u8> {
        self.0.0.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    fn remove(&self, key: &str) -> Self {
        Self(Sorted::of(self.0.0.iter().filter(|entry| entry.0 != key).cloned().collect()))
    }

    fn keys(&self) -> Sorted<String, false> {
        Sorted::of(self.0.0.iter().map(|entry| entry.0.clone()).collect())
    }

    fn has_key(&self, key: &str) -> bool {
        self.0.0.iter().any(|entry| entry.0 == key)
    }
}

#[test]
fn each_meets_its_specification() {
    check_spec!(Stack[u8] is Sequence<u8>, cases = 8);
    check_spec!(Queue[u8] is Sequence<u8>, cases = 4);
    check_spec!(List[u8] is Sequence<u8>, cases = 4);
    check_spec!(Bag[u8] is Sorted<u8, true>, cases = 4);
    check_spec!(Set[u8] is Sorted<u8, false>, cases = 4);
    check_spec!(Map[String, u8] is Names, cases = 2);
}

#[test]
fn the_monitor_takes_elements_that_borrow() {
    let text = String::from("a b");
    let words = text.split(' ').fold(Sequence::new(), |words, word| words.with(word));
    assert_eq!((words.top(), words.get(0), words.clone().dequeue().size()), (Some(&"b"), "a", 1));
    assert_eq!(Names::make().put("a", 1).put("b", 2).get("a"), Some(1));
}
