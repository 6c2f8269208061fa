//! The fault study. Its table in the manual is what `check_spec!` reports.

use frame_assert::{catch, check_spec, requires};

use crate::imperative::{ArrayList, ArrayStack, ChainedMap, CountedBag, RingQueue, SortedSet};
use crate::library::{Bag, List, Map, Queue, Set, Stack};

macro_rules! study {
    ($($test:ident: $spec:ident $parameters:tt $ty:ident { $($number:literal $fault:literal)* })*) => {$(
        #[test]
        fn $test() {
            let rows = [$(row(stringify!($spec), $fault, catch(|| check_spec!($spec $parameters is $ty<$number>)))),*];
            let manual = include_str!("../../docs/fault-study.md");
            assert!(rows.iter().all(|row| manual.contains(row)), "the manual should have these rows:\n{}", rows.join("\n"));
        }
    )*};
}

fn row(spec: &str, fault: &str, outcome: Result<(), frame_assert::Violation>) -> String {
    let report = outcome.expect_err(fault).to_string();
    let sequence = report.lines().find_map(|line| line.strip_prefix("  shortest sequence: ")).unwrap();
    let calls = sequence.matches('(').count();
    let sequence = if calls > 9 { format!("{calls} calls") } else { format!("`{sequence}`") };
    format!("| {spec} | {fault} | `{}` | {sequence} |", report.lines().nth(1).unwrap().trim())
}

study! {
    stack: Stack [u8] ArrayStack {
        1 "`push` drops the fifth item"
        2 "Growing past 16 zeroes the bottom item †"
        3 "`push` also overwrites the item below †"
        4 "`push` swaps the two lowest items †"
        5 "`pop` removes the bottom item †"
        6 "`pop` reverses what is left †"
        7 "`clear` keeps one item"
        8 "`clone` copies only three items"
        9 "`==` compares only lengths"
        10 "`is_empty` is true of one item"
    }
    bag: Bag [u8] CountedBag {
        1 "Counts stop at three"
        2 "`remove` takes every copy"
        3 "`remove` leaves an entry of zero"
        4 "`size` counts distinct elements"
        5 "`remove` refuses a repeated element"
    }
    queue: Queue [u8] RingQueue {
        1 "The ring grows without unwrapping"
        2 "`enqueue` does not wrap round"
        3 "`front` ignores the head"
        4 "`dequeue` drops the newest item"
        5 "`elements` ignores the head"
    }
    set: Set [u8] SortedSet {
        1 "`insert` keeps duplicates"
        2 "`insert` does not keep the order"
        3 "`contains` sees only two elements"
        4 "`remove` does not keep the order"
        5 "`remove` of an absent element takes the next"
    }
    list: List [u8] ArrayList {
        1 "`get` wraps at eight"
        2 "`get` refuses the last index"
        3 "`set` also writes the next index"
        4 "`remove` swaps in the last item"
    }
    map: Map [u8, u8] ChainedMap {
        1 "`put` keeps the old value"
        2 "`put` evicts a colliding key"
        3 "`get` takes the first of the bucket"
        4 "`remove` empties the bucket"
        5 "`has_key` overlooks a value of zero"
    }
}

/// Whether the usual postconditions, on the size and the top, hold while a stack is filled and
/// emptied. The calls are made from a condition, where the monitor is suspended.
#[requires({
    let mut stack = ArrayStack::<FAULT>::new();
    let pushes = (1..=20).all(|item| (stack.push(item), stack.len() == usize::from(item) && *stack.top() == item).1);
    pushes && (0..20).rev().all(|left| (*stack.top(), left) == (stack.pop(), stack.len()))
})]
fn size_and_top<const FAULT: u8>() {}

#[test]
fn five_faults_pass_postconditions_on_the_size_and_the_top() {
    for exercise in [size_and_top::<2>, size_and_top::<3>, size_and_top::<4>, size_and_top::<5>, size_and_top::<6>] {
        assert!(catch(exercise).is_ok());
    }
    assert!(catch(size_and_top::<1>).is_err());
}

#[test]
fn a_fault_at_a_large_number_shrinks_to_that_number() {
    frame_assert::spec! {
        specification Account
          sorts Account
          constructors
            open: --> Account;
            deposit: Account int --> Account;
          observers
            balance: Account --> int;
          axioms
            A: Account; N: int;
            balance(open()) = 0;
            balance(deposit(A, N)) = balance(A) + N;
        end specification
    }
    frame_assert::refinement! {
        Account is Vec<u64> {
            open() is Vec::new();
            deposit(mut a, n: u64) is a.push(n + u64::from(n >= 100));
            balance(a) is a.iter().sum::<u64>();
        }
    }
    let report = frame_assert::catch(|| frame_assert::check_spec!(Account is Vec<u64>)).unwrap_err().to_string();
    assert!(report.contains("shortest sequence: open(), deposit(100), balance()"), "{report}");
}
