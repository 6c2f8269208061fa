//! `#[requires]` and `#[ensures]`.

use std::collections::BTreeMap;

use frame_assert::{Model, ViolationKind, catch, ensures, frame, observer, requires, requires as needs};

use crate::support::{block_on, panic_message, paths, pause, report};

struct NoDebug(u8);

#[derive(Clone, Debug, Default, PartialEq, Model)]
struct Stack {
    items: Vec<i32>,
    count: u8,
}

const FIRST: u32 = line!() + 2;
impl Stack {
    #[needs(self.items.len() < capacity, "{item} was pushed onto a full stack")]
    #[frame(items[self.items.len()])]
    #[frame_assert::ensures(self.len() == old(self.len()) + 1 && self.items.last() == Some(&item))]
    fn push(&mut self, item: i32, capacity: usize, fault: fn(&mut Self)) {
        self.items.push(item);
        fault(self);
    }

    #[observer]
    #[ensures(*result == self.len())]
    fn len(&self) -> usize {
        self.items.len()
    }

    #[ensures(result.is_err() -> *self == old(self), result.is_ok() -> self.items[..self.len() - 1] == old(self.items)[..])]
    fn parse(&mut self, text: String, is_hasty: bool) -> Result<(), std::num::ParseIntError> {
        self.count += u8::from(is_hasty);
        self.items.push(text.parse()?);
        Ok(())
    }

    #[ensures(result.count == old(self.count) + by, "counted {}, not {by} more", result.count)]
    fn counted(mut self, mut by: u8) -> Self {
        by = by.min(3);
        self.count += by;
        self
    }

    #[requires(by > 0)]
    #[ensures(self.count > old(self.count))]
    async fn count_later(&mut self, by: u8) {
        pause().await;
        self.count = self.count.wrapping_add(by);
    }

    #[contracts::requires(by > 0)]
    #[frame(count)]
    #[contracts::ensures(self.count == old(self.count) + by)]
    fn with_both_crates(&mut self, by: u8, pushes: bool) {
        self.count += by.min(3);
        self.items.extend(pushes.then_some(1));
    }
}

#[requires(name.starts_with('a') || hidden.0 > 0, low <= high)]
#[ensures(result.len() == old(name.len()))]
fn free(name: String, hidden: &NoDebug, low: u8, high: u8) -> String {
    name + &"!".repeat((high - low + hidden.0).into())
}

#[requires(n < 13, "too large")]
#[ensures(*result >= n)]
const fn factorial(n: u32) -> u32 {
    if n == 0 {
        return 1;
    }
    if n == 5 { 0 } else { n * factorial(n - 1) }
}

#[test]
fn conditions_that_hold_change_nothing() {
    let mut stack = Stack::default();
    stack.push(1, 1, |_| ());
    assert_eq!((stack.parse("2".into(), true).is_ok(), stack.parse("x".into(), false).is_ok()), (true, false));
    assert_eq!(stack.counted(2), Stack { items: vec![1, 2], count: 3 });
    assert_eq!(free("a".into(), &NoDebug(0), 1, 1), "a");
}

#[test]
fn a_precondition_shows_both_sides_and_its_arguments() {
    let violation = catch(|| Stack::default().push(7, 0, |_| unreachable!())).unwrap_err();
    assert_eq!(
        (violation.kind(), violation.function(), violation.location().line()),
        (ViolationKind::Precondition, "Stack::push", FIRST)
    );
    assert_eq!(
        violation.to_string(),
        "precondition violated in `Stack::push`: 7 was pushed onto a full stack\n  self.items.len() < capacity\n  left:  0\n  right: 0\n  with capacity = 0"
    );
    assert_eq!(
        panic_message(|| free("b\n".into(), &NoDebug(0), 1, 1)),
        "precondition violated in `free`\n  name.starts_with('a') || hidden.0 > 0\n  with name = \"b\\n\", hidden = (NoDebug)\n  note: `NoDebug` may hold a secret; deriving `Model` for all of it would show the values"
    );
    assert!(
        report(|| free("a".into(), &NoDebug(0), 2, 1))
            .ends_with("low <= high\n  left:  2\n  right: 1\n  with low = 2, high = 1")
    );
}

#[test]
fn a_postcondition_says_which_part_failed() {
    let violation = catch(|| Stack::default().push(7, 1, |stack| stack.items[0] = 8)).unwrap_err();
    assert_eq!((violation.kind(), violation.location().line()), (ViolationKind::Postcondition, FIRST + 2));
    assert_eq!(
        violation.to_string(),
        "postcondition violated in `Stack::push`
  self.len() == old(self.len()) + 1 && self.items.last() == Some(&item)
  failed at: self.items.last() == Some(&item)
  left:  Some(8)
  right: Some(7)
  with item = 7"
    );
    assert!(report(|| free("a".into(), &NoDebug(1), 1, 1)).contains("left:  2\n  right: 1"));
}

#[test]
fn a_frame_shares_the_wrapper() {
    let violation = catch(|| Stack::default().push(7, 1, |stack| stack.count = 1)).unwrap_err();
    assert_eq!((violation.kind(), violation.location().line()), (ViolationKind::Frame, FIRST + 1));
}

#[test]
fn a_postcondition_is_checked_after_a_question_mark() {
    assert!(report(|| Stack::default().parse("x".into(), true)).contains("result.is_err() -> *self == old(self)"));
}

#[test]
fn a_parameter_means_its_value_on_entry() {
    assert!(
        report(|| Stack::default().counted(4))
            .starts_with("postcondition violated in `Stack::counted`: counted 3, not 4 more")
    );
}

#[test]
fn a_future_is_checked_when_it_runs() {
    let mut stack = Stack::default();
    drop(stack.count_later(0));
    assert!(report(|| block_on(stack.count_later(0))).starts_with("precondition"));
    block_on(stack.count_later(200));
    assert!(report(|| block_on(stack.count_later(200))).starts_with("postcondition"));
}

#[test]
fn a_const_function_has_conditions_too() {
    let computed = const { factorial(4) };
    assert_eq!(computed, 24);
    assert_eq!(panic_message(|| factorial(13)), "precondition violated in `factorial`: too large\n  n < 13");
    assert_eq!(panic_message(|| factorial(5)), "postcondition violated in `factorial`\n  *result >= n");
}

#[test]
fn the_contracts_crate_can_share_a_function() {
    Stack::default().with_both_crates(1, false);
    assert_eq!(paths(|| Stack::default().with_both_crates(1, true)), ["items[0]"]);
    assert!(panic_message(|| Stack::default().with_both_crates(0, false)).contains("Pre-condition"));
    assert!(panic_message(|| Stack::default().with_both_crates(4, false)).contains("Post-condition"));
}

#[test]
fn a_condition_may_call_its_own_function() {
    #[derive(Debug)]
    struct Symmetric(u8);
    impl PartialEq for Symmetric {
        #[ensures(*result == (other == self))]
        fn eq(&self, other: &Self) -> bool {
            self.0 <= other.0
        }
    }
    assert_eq!(Symmetric(1), Symmetric(1));
    assert!(report(|| Symmetric(1) == Symmetric(2)).starts_with("postcondition"));
}

#[test]
fn a_secret_is_not_shown() {
    #[derive(Clone, Debug, PartialEq, Model)]
    struct Login {
        #[model(secret)]
        password: String,
    }
    #[derive(Model)]
    struct Logins(BTreeMap<u8, Login>);
    impl Logins {
        #[requires(self.0[&0].password == guess)]
        fn enter(&self, guess: &str) {}

        #[ensures(self.0 == old(self.0))]
        fn clear(&mut self) {
            self.0.clear();
        }
    }
    let mut logins = Logins([(0, Login { password: "hunter2".into() })].into());
    for text in [report(|| logins.enter("hunter3")), report(|| logins.clear())] {
        assert!(text.contains("(secret)") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn an_implication_may_stand_in_parentheses_and_in_closures() {
    #[frame_assert::requires((a > 0 -> b > 0) && b < 9, all.iter().all(|&x| x > a -> x > b -> x % 2 == 0))]
    #[frame_assert::requires(all.iter().map(|x| -> u8 { *x / 2 }).all(|x| (u8::pow as fn(u8, u32) -> u8)(x, 1) < 99))]
    fn take(a: u8, b: u8, all: &[u8]) {}

    let failure = |a, b, all: &[u8]| frame_assert::catch(|| take(a, b, all)).err().map(|it| it.to_string());
    assert_eq!((failure(0, 0, &[2]), failure(1, 3, &[1, 3, 4])), (None, None));
    assert!(failure(1, 0, &[]).unwrap().contains("(a > 0 -> b > 0)"));
    assert!(failure(1, 3, &[5]).unwrap().contains("all(|&x| x > a -> x > b -> x % 2 == 0)"));
}

#[test]
fn a_message_whose_braces_are_no_format_is_plain_text() {
    #[frame_assert::requires(x != 1, "x is in {0, 2}, not {} or {a: 1} }")]
    #[frame_assert::requires(x != 2, "{x} is {{two}}")]
    fn take(x: u8) {}

    let failure = |x| frame_assert::catch(|| take(x)).unwrap_err().to_string();
    assert!(failure(1).contains(": x is in {0, 2}, not {} or {a: 1} }\n") && failure(2).contains(": 2 is {two}\n"));
}
