//! What an algebraic specification costs: its generated tests, and its monitor.

use std::hint::black_box;

use frame_assert::{check_spec, refines, spec};

use crate::timing::{is_wanted, must_fail, race, repeat, spelt};

spec! {
    include "tests/specs/files/stack.spc";
}

#[derive(Clone, Debug, PartialEq)]
struct Pile(Vec<u32>);

#[refines(Stack[u32])]
impl Pile {
    fn make() -> Self {
        Self(Vec::new())
    }

    fn push(&mut self, item: u32) {
        self.0.push(item);
    }

    fn pop(&mut self) {
        self.0.pop();
    }

    fn top(&self) -> u32 {
        self.0[self.0.len() - 1]
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn push_and_pop(pile: &mut Pile) {
    pile.push(1);
    black_box(pile).pop();
}

pub fn table() {
    if !is_wanted("specifications") {
        return;
    }
    println!("\n| A stack under its specification | Time |\n|---|--:|");
    let row = |title, call: &mut dyn FnMut()| println!("| {title} | {} |", spelt(race([&mut repeat(|_| call())])[0]));
    must_fail(|| Pile::make().pop());
    row("`check_spec!`", &mut || check_spec!(Stack[u32] is Pile));
    let (mut small, mut large) = (Pile((0..10).collect()), Pile((0..10_000).collect()));
    row("A monitored push and pop, on 10 items", &mut || push_and_pop(&mut small));
    (0..50_000).for_each(|_| push_and_pop(&mut small));
    row("The same, after 100,000 more calls", &mut || push_and_pop(&mut small));
    row("The same, on 10,000 items", &mut || push_and_pop(&mut large));
}
