//! The monitor, which checks the calls that a program makes.

use std::cell::Cell;
use std::fmt::Debug;

use frame_assert::{Model, ViolationKind, catch, check_spec, contract, frame, refines};

use crate::imperative::ArrayStack;
use crate::library::Stack;

#[test]
fn a_right_type_is_left_as_the_calls_alone_would_leave_it() {
    let mut stack = ArrayStack::<0>::new();
    (1..=5).for_each(|item| stack.push(item));
    assert_eq!((stack.pop(), *stack.top(), stack.is_empty()), (5, 4, false));
    assert_eq!(stack.0, [1, 2, 3, 4]);
}

#[test]
fn a_violation_quotes_the_axiom() {
    let violation = catch(|| ArrayStack::<5>(vec![4, 7]).push(1)).unwrap_err();
    assert_eq!((violation.kind(), violation.function()), (ViolationKind::Axiom, "ArrayStack::push"));
    assert_eq!(
        violation.to_string(),
        "axiom violated by `ArrayStack`
  pop(push(S, _)) = S
  with S = ArrayStack([4, 7]), _ = 1
  left:  ArrayStack([7, 1])
  right: ArrayStack([4, 7])
  in a call of `ArrayStack::push`"
    );
    assert!(violation.location().file().ends_with("imperative.rs"));
}

#[test]
fn a_call_outside_the_domain_blames_the_caller() {
    let violation = catch(|| ArrayStack::<0>::new().pop()).unwrap_err();
    assert_eq!(violation.kind(), ViolationKind::Domain);
    assert_eq!(
        violation.to_string(),
        "domain violated by the caller of `ArrayStack::pop`\n  top(S), pop(S) if not isEmpty(S)\n  called as pop(ArrayStack([]))"
    );
}

#[test]
fn each_method_of_an_operation_is_checked() {
    assert!(catch(ArrayStack::<7>::new).is_ok());
    assert!(catch(|| ArrayStack::<7>(vec![1]).clear()).unwrap_err().to_string().contains("size(make()) = 0"));
    assert!(
        catch(|| ArrayStack::<10>(vec![1]).is_empty()).unwrap_err().to_string().contains("isEmpty(S) iff size(S) = 0")
    );
}

#[test]
fn a_clone_must_equal_its_original() {
    assert!(
        catch(|| ArrayStack::<8>(vec![1; 4]).len()).unwrap_err().to_string().contains("a clone equals its original")
    );
}

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

#[derive(Clone, Debug, Default, Model)]
struct Framed<T> {
    items: Vec<T>,
    pushes: usize,
}

impl<T: PartialEq> PartialEq for Framed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

#[frame]
#[refines(Stack[T])]
impl<T: Clone + Debug + PartialEq + Model> Framed<T> {
    fn make() -> Self {
        Self { items: Vec::new(), pushes: 0 }
    }

    #[frame(items[self.items.len()])]
    fn push(&mut self, item: T) {
        CALLS.set(CALLS.get() + 1);
        self.pushes += usize::from(self.items.len() == 1000);
        self.items.push(item);
    }

    #[frame(items[in self.items.len().checked_sub(1)] if result.is_some())]
    fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    fn top(&self) -> Option<&T> {
        self.items.last().filter(|_| self.pushes != 7)
    }

    fn size(&self) -> usize {
        self.items.len()
    }

    fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

#[test]
fn frames_go_on_the_same_impl() {
    check_spec!(Stack[bool] is Framed<bool>, cases = 4);
    let violation = catch(|| Framed { items: vec![0; 1000], pushes: 0 }.push(1)).unwrap_err();
    assert_eq!(violation.changes()[0].path(), "pushes");
}

#[test]
fn a_fallible_method_may_refuse_only_outside_its_domain() {
    assert_eq!(Framed::<u8>::make().pop(), None);
    let report = catch(|| Framed { items: vec![1], pushes: 7 }.top().copied()).unwrap_err().to_string();
    assert!(report.contains("is defined, but `top` returned `None` or `Err`"), "{report}");
}

#[test]
fn the_work_for_a_call_does_not_grow() {
    let mut stack = Framed::make();
    let calls = (0..500).map(|item| (CALLS.set(0), stack.push(item), CALLS.get()).2).collect::<Vec<_>>();
    assert!(calls.iter().all(|count| (2..20).contains(count)) && calls[499] == calls[9], "{calls:?}");
}

#[test]
fn a_nan_is_no_violation() {
    let mut stack = Framed::make();
    for item in [1.0, f64::NAN, 2.0] {
        stack.push(item);
    }
    assert_eq!(stack.pop(), Some(2.0));
}

#[refines(Stack[T])]
trait Lifo<T: Clone + Debug + PartialEq>: Clone + Debug + PartialEq {
    #[op(make)]
    fn new() -> Self;
    fn push(&mut self, _: T);
    fn pop(&mut self) -> T;
    fn top(&self) -> &T;
    fn size(&self) -> usize;
    fn is_empty(&self) -> bool {
        self.size() == 0
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Ended<const IS_WRONG: bool>(std::collections::VecDeque<char>);

#[contract]
impl<const IS_WRONG: bool> Lifo<char> for Ended<IS_WRONG> {
    fn new() -> Self {
        Self([].into())
    }

    fn push(&mut self, letter: char) {
        self.0.push_back(letter);
    }

    fn pop(&mut self) -> char {
        if IS_WRONG { self.0.pop_front() } else { self.0.pop_back() }.unwrap()
    }

    fn top(&self) -> &char {
        self.0.back().unwrap()
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

#[test]
fn the_impls_of_a_trait_are_monitored() {
    fn spell<S: Lifo<char>>() -> bool {
        let mut stack = S::new();
        "ab".chars().for_each(|letter| stack.push(letter));
        stack.is_empty()
    }
    assert!(!spell::<Ended<false>>());
    assert!(
        catch(spell::<Ended<true>>)
            .unwrap_err()
            .to_string()
            .starts_with("axiom violated by `Ended`\n  pop(push(S, _)) = S")
    );
    assert_eq!(catch(|| *Ended::<false>::new().top()).unwrap_err().kind(), ViolationKind::Domain);
    check_spec!(Stack[char] is Ended<false>, cases = 4);
    assert!(catch(|| check_spec!(Stack[char] is Ended<true>)).is_err());
}
