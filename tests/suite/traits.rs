//! `#[contract]`.

use frame_assert::{Model, contract, ensures, frame, observer, requires};

use crate::support::{NONE, block_on, changes, paths, report};

#[contract]
trait Stack<T: Model> {
    #[model]
    fn items(&self) -> &[T];

    #[requires(self.items().len() < 3)]
    #[ensures(self.items().len() > old(self.items().len()))]
    #[frame(items[self.items().len()])]
    fn push(&mut self, item: T);

    #[frame(items[at..])]
    fn truncate(&mut self, at: usize) {
        while self.items().len() >= at {
            self.pop();
        }
    }

    fn pop(&mut self) -> Option<T>;

    #[ensures(result.items().is_empty())]
    fn new() -> Self
    where
        Self: Sized;
}

#[derive(Model)]
struct Checked {
    items: Vec<u8>,
    calls: u8,
}

#[contract]
impl Stack<u8> for Checked {
    fn items(&self) -> &[u8] {
        &self.items
    }

    #[requires(value != 9)]
    #[frame(items)]
    fn push(&mut self, mut value: u8) {
        value += 1;
        match value {
            1 => {}
            2 => self.items.insert(0, value),
            3 => self.calls += 1,
            _ => self.items.push(value),
        }
    }

    fn pop(&mut self) -> Option<u8> {
        self.items.pop()
    }

    fn new() -> Self {
        Self { items: vec![7], calls: 0 }
    }
}

struct Unchecked(Vec<u8>);

impl Stack<u8> for Unchecked {
    fn items(&self) -> &[u8] {
        &self.0
    }

    fn push(&mut self, _: u8) {}

    fn pop(&mut self) -> Option<u8> {
        self.0.pop()
    }

    fn new() -> Self {
        Self(vec![7])
    }
}

fn checked() -> Checked {
    Checked { items: vec![7], calls: 0 }
}

#[test]
fn an_impl_is_held_to_the_clauses_of_its_trait() {
    let mut stack = checked();
    stack.push(4);
    stack.push(4);
    assert!(report(|| stack.push(4)).starts_with("precondition violated in `Checked::push`\n  self.items().len() < 3"));
    assert!(report(|| checked().push(0)).starts_with("postcondition violated in `Checked::push`"));
    assert_eq!(changes(|| checked().push(1)), ["items[0]: 7 -> 2"]);
    assert!(report(Checked::new).starts_with("postcondition violated in `Checked::new`"));
}

#[test]
fn an_impl_is_held_to_its_own_clauses_too() {
    assert!(report(|| checked().push(9)).starts_with("precondition violated in `Checked::push`\n  value != 9"));
    assert_eq!(paths(|| checked().push(2)), ["calls"]);
}

#[test]
fn clauses_hold_through_dyn_and_for_default_methods() {
    let stack: &mut dyn Stack<u8> = &mut checked();
    assert_eq!(paths(|| stack.push(1)), ["items[0]"]);
    assert_eq!(paths(|| stack.truncate(2)), ["items[1]"]);
}

#[test]
fn an_impl_without_the_attribute_is_unchecked() {
    let mut stack = Unchecked::new();
    stack.push(1);
    assert_eq!(paths(|| stack.truncate(1)), NONE);
}

#[contract]
trait Source {
    type Item: Model + Copy;

    #[model]
    fn pending(&self) -> impl Iterator<Item = Self::Item>;

    #[observer]
    fn peek<U: From<Self::Item>, const N: usize>(&mut self, _: impl Into<u8>) -> Option<U>;

    #[frame(pending[*] if result.is_some())]
    async fn next(&mut self) -> Option<Self::Item>;

    #[requires(index < 1)]
    unsafe fn get(&self, index: usize) -> Self::Item;

    #[ensures(*result == old(self.pending().count()))]
    fn count(self) -> usize
    where
        Self: Sized;

    #[cfg(any())]
    #[observer]
    fn gone(&self);
}

#[contract]
impl<T: Model + Copy> Source for Vec<T> {
    type Item = T;

    fn pending(&self) -> impl Iterator<Item = T> {
        self.iter().copied()
    }

    fn peek<U: From<T>, const N: usize>(&mut self, _: impl Into<u8>) -> Option<U> {
        self.truncate(N);
        self.last().copied().map(U::from)
    }

    async fn next(&mut self) -> Option<T> {
        self.pop().filter(|_| !self.is_empty())
    }

    unsafe fn get(&self, index: usize) -> T {
        self[index]
    }

    fn count(self) -> usize {
        self.len().min(1)
    }
}

#[test]
fn methods_of_every_kind_carry_clauses() {
    assert_eq!(vec![1_u8].peek::<u32, 1>(0), Some(1));
    assert_eq!(paths(|| vec![1_u8].peek::<u32, 0>(0)), ["pending[0]"]);
    assert_eq!(block_on(Source::next(&mut vec![1, 2])), Some(2));
    assert_eq!(paths(|| block_on(Source::next(&mut vec![1]))), ["pending[0]"]);
    // SAFETY: the impl checks its bounds.
    assert!(report(|| unsafe { Source::get(&vec![1, 2], 1) }).starts_with("precondition violated in `Vec::get`"));
    assert!(report(|| Source::count(vec![1, 2])).starts_with("postcondition"));
}

#[contract]
#[async_trait::async_trait]
trait Service: Send {
    #[ensures(*result > 0)]
    async fn call(&mut self, value: u8) -> u8;
}

#[contract]
#[async_trait::async_trait]
impl Service for Checked {
    async fn call(&mut self, value: u8) -> u8 {
        value
    }
}

#[test]
fn async_trait_goes_below() {
    let service: &mut dyn Service = &mut checked();
    assert_eq!(block_on(service.call(1)), 1);
    assert!(report(|| block_on(service.call(0))).starts_with("postcondition"));
}
