//! When checks run.

use std::cell::Cell;

use frame_assert::{Model, ensures, frame, observer, requires};

use crate::support::{NONE, paths};

#[derive(Default, Model)]
struct Counter(Cell<u32>, Vec<u8>);

fn unreachable<T>() -> T {
    unreachable!("this is not to be evaluated")
}

impl Counter {
    fn bump(&self) {
        self.0.set(self.0.get() + 1);
    }

    #[observer(check = always)]
    fn always(&self) {
        self.bump();
    }

    #[frame(1[unreachable::<usize>()] if result.is_some(), check = never)]
    #[requires(unreachable::<bool>(), check = never)]
    #[ensures(old(unreachable::<u8>()) == 0 && result.is_some(), check = never)]
    fn never(&mut self) -> Option<&mut u8> {
        self.bump();
        self.1.iter_mut().max()
    }

    #[observer(check = if self.0.get() < 2)]
    fn while_small(&self) {
        self.bump();
    }

    #[cfg_attr(all(), frame_assert::frame(1))]
    #[cfg_attr(any(), frame(0))]
    fn configured(&self) {
        self.bump();
    }
}

#[frame(check = if self.1.is_empty())]
impl Counter {
    fn by_default(&self) {
        self.bump();
    }

    #[observer(check = always)]
    fn overriding(&self) {
        self.bump();
    }

    #[cfg(any())]
    fn gone(&mut self) {}
}

#[test]
fn always_and_never_override_the_default() {
    assert_eq!(paths(|| Counter::default().always()), ["0"]);
    assert_eq!(Counter::default().never(), None);
}

#[test]
fn a_condition_narrows_the_default() {
    let counter = Counter::default();
    assert_eq!([(); 3].map(|()| paths(|| counter.while_small()).len()), [1, 1, 0]);
}

#[test]
fn the_options_of_a_block_are_defaults() {
    let full = Counter(Cell::new(0), vec![1]);
    assert_eq!(paths(|| Counter::default().by_default()), ["0"]);
    assert_eq!(paths(|| full.by_default()), NONE);
    assert_eq!(paths(|| full.overriding()), ["0"]);
}

#[test]
fn attributes_work_under_cfg_attr() {
    assert_eq!(paths(|| Counter::default().configured()), ["0"]);
}
