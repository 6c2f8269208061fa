//! Guards, and what is evaluated when.

use std::cell::RefCell;

use frame_assert::{Model, frame};

use crate::support::{changes, paths, report};

#[derive(Default, Model)]
struct Slots {
    slots: Vec<u8>,
    count: u8,
}

thread_local!(static LOG: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

fn logged<T>(what: &'static str, value: T) -> T {
    LOG.with_borrow_mut(|log| log.push(what));
    value
}

impl Slots {
    #[frame(count if result.is_ok())]
    fn parse(&mut self, text: &str, is_hasty: bool) -> Result<(), std::num::ParseIntError> {
        self.count += u8::from(is_hasty);
        self.count = text.parse()?;
        Ok(())
    }

    #[frame(slots[logged("key", index)] if logged("guard", index < self.slots.len()))]
    #[frame(slots[logged("late key", result.unwrap())] if logged("late guard", result.is_some()))]
    fn ordered(&mut self, index: usize, outcome: Option<usize>) -> Option<usize> {
        logged("body", outcome)
    }

    #[frame(slots[self.slots.len() - 1] if !self.slots.is_empty())]
    #[frame(count if *result)]
    fn pop(&mut self, count: u8) -> bool {
        self.count = count;
        self.slots.pop().is_some()
    }

    #[frame(slots[old(self.slots.len())..result + extra], count if *result > old(self.slots.len()))]
    fn grow(&mut self, mut extra: usize, claimed: usize) -> usize {
        extra += 2;
        self.slots.extend(vec![0; extra]);
        self.count += 1;
        claimed
    }

    #[frame(slots[result])]
    fn hidden(&mut self, result: usize, index: usize) -> usize {
        self.slots[index] = 1;
        result + 1
    }

    #[frame(slots[(|| { return index; })()] if { if index == 9 { return false; } true })]
    fn with_return(&mut self, index: usize) -> &'static str {
        self.slots[0] = 1;
        "body"
    }
}

#[test]
fn a_failed_call_changes_nothing() {
    let mut slots = Slots::default();
    assert_eq!(slots.parse("7", true), Ok(()));
    assert!(slots.parse("x", false).is_err());
    assert_eq!(
        report(|| slots.parse("x", true)),
        "frame violation in `Slots::parse`\n  may change: nothing, as `result.is_ok()` is false\n  changed:\n    count: 7 -> 8"
    );
}

#[test]
fn a_guard_runs_ahead_of_its_keys_and_skips_them() {
    let mut slots = Slots { slots: vec![0], count: 0 };
    slots.ordered(0, Some(0));
    assert_eq!(LOG.take(), ["guard", "key", "body", "late guard", "late key"]);
    slots.ordered(1, None);
    assert_eq!(LOG.take(), ["guard", "body", "late guard"]);
}

#[test]
fn each_guard_holds_for_its_own_attribute() {
    let mut slots = Slots { slots: vec![0], count: 0 };
    assert!(slots.pop(1));
    assert!(!slots.pop(1));
    assert_eq!(changes(|| slots.pop(2)), ["count: 1 -> 2"]);
}

#[test]
fn after_the_body_old_and_parameters_mean_their_values_on_entry() {
    assert_eq!(Slots::default().grow(1, 2), 2);
    assert_eq!(paths(|| Slots::default().grow(1, 1)), ["slots[2]"]);
    assert_eq!(paths(|| Slots::default().grow(0, 0)), ["slots[0]", "slots[1]", "count"]);
}

#[test]
fn a_parameter_named_result_hides_the_returned_value() {
    let new = || Slots { slots: vec![0; 2], count: 0 };
    assert_eq!(new().hidden(0, 0), 1);
    assert_eq!(paths(|| new().hidden(0, 1)), ["slots[1]"]);
}

#[test]
fn a_return_in_a_key_or_guard_does_not_leave_the_function() {
    let new = || Slots { slots: vec![0], count: 0 };
    assert_eq!(new().with_return(0), "body");
    assert_eq!(paths(|| new().with_return(9)), ["slots[0]"]);
}
