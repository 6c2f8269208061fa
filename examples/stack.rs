//! An algebraic specification of stacks, one type that meets it, and one that does not.
//!
//! Run it with `cargo run --example stack --features spec`.

use std::fmt::Debug;

use frame_assert::{catch, check_spec, refinement, refines, spec};

spec! {
    specification Stack[Element]
      sorts
        Stack[Element]
      constructors
        make: --> Stack[Element];
        push: Stack[Element] Element --> Stack[Element];
      observers
        top: Stack[Element] -->? Element;
        pop: Stack[Element] -->? Stack[Element];
        size: Stack[Element] --> int;
      others
        isEmpty: Stack[Element];
      domains
        S: Stack[Element];
        top(S), pop(S) if not isEmpty(S);
      axioms
        S: Stack[Element]; E: Element;
        top(push(_, E)) = E;
        pop(push(S, _)) = S;
        size(make()) = 0;
        size(push(S, _)) = 1 + size(S);
        isEmpty(S) iff size(S) = 0;
    end specification
}

refinement! {
    Stack[u8] is Vec<u8> {
        make() is Vec::new();
        push(mut s, e) is s.push(e);
        pop(mut s) is s.pop();
        top(s) is s[s.len() - 1];
        size(s) is s.len();
        isEmpty(s) is s.is_empty();
    }
}

/// Its `pop` returns the top, as a postcondition would ask, but removes the bottom.
#[derive(Clone, Debug, PartialEq)]
struct LeakyStack<T>(Vec<T>);

#[refines(Stack[T])]
impl<T: Clone + PartialEq + Debug> LeakyStack<T> {
    #[op(make)]
    fn new() -> Self {
        Self(Vec::new())
    }

    fn push(&mut self, item: T) {
        self.0.push(item);
    }

    fn pop(&mut self) -> T {
        let top = self.top().clone();
        self.0.remove(0);
        top
    }

    fn top(&self) -> &T {
        &self.0[self.0.len() - 1]
    }

    #[op(size)]
    fn len(&self) -> usize {
        self.0.len()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn main() {
    check_spec!(Stack[u8] is Vec<u8>);
    println!("`Vec<u8>` meets the specification.\n\nThe monitor, on a program that pops too soon:\n");
    if let Err(violation) = catch(|| LeakyStack::<u8>::new().pop()) {
        println!("{violation}");
    }
    println!("\nThe generated tests, on the leaky stack:\n");
    if let Err(violation) = catch(|| check_spec!(Stack[u8] is LeakyStack<u8>)) {
        println!("{violation}");
    }
}

#[test]
fn planted_fault_is_caught() {
    let violation = catch(|| check_spec!(Stack[u8] is LeakyStack<u8>)).unwrap_err();
    assert!(violation.to_string().contains("shortest sequence: make(), push(0), push(1), pop()"));
}
