//! The older dialect: the stack of integers, over the closed specification of integers.

use frame_assert::{catch, check_spec, refinement, refines, spec};

spec! {
    include "tests/specs/files/integer.spc" as IntegerSpec;

    specification
      import IntegerSpec
      sort IntStack
      constructors
        clear: IntStack --> IntStack;
        push: IntStack Integer --> IntStack;
      observers
        top: IntStack -->? Integer;
        pop: IntStack -->? IntStack;
        size: IntStack --> Integer;
      derived
        isEmpty: IntStack;
      domains
        s: IntStack;
        top(s), pop(s) if not isEmpty(s);
      axioms
        s: IntStack, i: Integer;
        top(push(_, i)) = i;
        pop(push(s, _)) = s;
        size(clear(_)) = zero(_);
        size(push(s, _)) = suc(size(s));
        isEmpty(s) if size(s) = zero(_);
        not isEmpty(s) if not size(s) = zero(_);
}

refinement! {
    IntegerSpec is i32 {
        zero(_) is 0;
        suc(x) is x + 1;
        pred(x) is x - 1;
        x < y is x < y;
    }
}

#[derive(Clone, Debug, PartialEq)]
struct ArrayStack<const KEPT: usize>(Vec<i32>);

#[refines(IntStack, Integer = i32)]
impl<const KEPT: usize> ArrayStack<KEPT> {
    #[op(clear)]
    fn new() -> Self {
        Self(Vec::new())
    }

    fn clear(&mut self) {
        self.0.truncate(KEPT);
    }

    fn push(&mut self, item: i32) {
        self.0.push(item);
    }

    fn pop(&mut self) {
        self.0.pop();
    }

    fn top(&self) -> i32 {
        self.0[self.0.len() - 1]
    }

    fn size(&self) -> i32 {
        self.0.len().try_into().unwrap()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[test]
fn the_figures_hold() {
    check_spec!(Integer is i32);
    check_spec!(IntStack is ArrayStack<0>);
    let mut stack = ArrayStack::<0>::new();
    stack.push(i32::MAX);
    stack.clear();
    assert!(stack.is_empty());
}

#[test]
fn a_clear_that_keeps_something_is_caught() {
    let report = catch(|| check_spec!(IntStack is ArrayStack<1>)).unwrap_err().to_string();
    assert!(
        report.contains("size(clear(_)) = zero(_)")
            && report.contains("shortest sequence: new(), push(0), clear(), size()"),
        "{report}"
    );
    assert!(catch(|| ArrayStack::<1>(vec![1]).clear()).is_err());
}

#[test]
fn a_primitive_that_wraps_is_caught() {
    refinement! {
        Integer is u8 {
            zero(_) is 0;
            suc(x) is x.wrapping_add(1);
            pred(x) is x.wrapping_sub(1);
            x < y is x < y;
        }
    }
    assert!(catch(|| check_spec!(Integer is u8)).unwrap_err().to_string().contains("pred(zero(_)) < zero(_)"));
}
