//! `#[invariant]`.

use std::cell::Cell;
use std::pin::pin;

use frame_assert::{Model, ViolationKind, catch, frame, invariant};

use crate::support::{block_on, paths, pause, poll, report};

#[derive(Debug, Model)]
struct Span {
    low: Cell<u8>,
    high: Cell<u8>,
}

#[frame]
#[invariant(self.low() <= self.high.get(), "a span runs upwards")]
impl Span {
    pub fn new(low: u8, high: u8) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub fn parse(low: &str, high: u8) -> Result<Span, std::num::ParseIntError> {
        Ok(Self::new(low.parse()?, high))
    }

    pub fn describe() -> String {
        "a span".into()
    }

    pub fn low(&self) -> u8 {
        self.low.get()
    }

    #[frame(low)]
    pub fn set_low(&mut self, low: u8) {
        self.low.set(low);
    }

    #[frame(low, high)]
    pub fn shift(&mut self, by: u8) {
        self.set_low(self.low() + by);
        self.high.set(self.high.get() + by);
    }

    #[frame(low)]
    fn break_in_private(&mut self) {
        self.set_low(200);
    }

    #[frame(*)]
    pub async fn shift_later(&self, by: u8) {
        self.low.set(self.low() + by);
        pause().await;
        self.high.set(self.low() + by - 5);
    }

    pub fn flipped(self) -> Self {
        Self { low: self.high, high: self.low }
    }

    #[frame(*)]
    pub fn low_mut(&mut self) -> &mut Cell<u8> {
        &mut self.low
    }

    #[invariant(check = never)]
    #[frame(*)]
    pub fn smaller(&mut self) -> &mut u8 {
        std::cmp::min(self.low.get_mut(), self.high.get_mut())
    }

    pub fn peek(&self) {
        self.high.set(9);
    }
}

#[invariant(self.low.get() <= self.high.get())]
impl Iterator for Span {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        Some(self.low.replace(self.low() + 1))
    }
}

#[invariant(items.is_sorted())]
fn append(items: &mut Vec<u8>, item: u8) {
    items.push(item);
}

#[test]
fn an_invariant_holds_for_what_a_constructor_returns() {
    assert_eq!((Span::parse("x", 0).is_err(), Span::describe().len()), (true, 6));
    let violation = catch(|| Span::new(2, 1)).unwrap_err();
    assert_eq!(violation.kind(), ViolationKind::Invariant);
    assert_eq!(
        violation.to_string(),
        "invariant violated by the result of `Span::new`: a span runs upwards\n  self.low() <= self.high.get()\n  left:  2\n  right: 1"
    );
    assert!(report(|| Span::parse("2", 1)).starts_with("invariant violated by the result of `Span::parse`"));
    assert!(report(|| Span::new(1, 2).flipped()).starts_with("invariant violated by the result of `Span::flipped`"));
}

#[test]
fn an_invariant_holds_on_entry_and_on_exit() {
    let mut span = Span::new(1, 2);
    assert!(report(|| span.set_low(3)).starts_with("invariant violated on exit from `Span::set_low`"));
    assert!(report(|| span.low()).starts_with("invariant violated on entry to `Span::low`"));
    assert!(report(|| span.low_mut().get()).starts_with("invariant violated on entry"));
    assert_eq!(*span.smaller(), 2);
    assert!(report(|| Span::new(1, 1).next()).starts_with("invariant violated on exit from `Span::next`"));
}

#[test]
fn a_method_may_call_another_while_the_object_is_midway() {
    let mut span = Span::new(1, 2);
    span.shift(10);
    assert_eq!(span.low(), 11);
    span.break_in_private();
    assert!(report(|| span.low()).contains("on entry"));
}

#[test]
fn an_async_method_counts_only_while_it_is_polled() {
    let span = Span::new(1, 2);
    let mut future = pin!(span.shift_later(5));
    assert!(poll(future.as_mut()).is_pending());
    assert!(report(|| span.low()).contains("on entry"));
    assert!(poll(future).is_ready());
    assert!(report(|| block_on(span.shift_later(1))).contains("on exit from `Span::shift_later`"));
}

#[test]
fn a_block_may_have_frames_too() {
    assert_eq!(paths(|| Span::new(1, 2).peek()), ["high"]);
}

#[test]
fn a_function_may_have_an_invariant_of_its_own() {
    let mut items = vec![1];
    append(&mut items, 2);
    assert_eq!(
        report(|| append(&mut items, 0)),
        "invariant violated on exit from `append`\n  items.is_sorted()\n  with items = [1, 2, 0]"
    );
    assert!(report(|| append(&mut items, 3)).contains("on entry"));
}
