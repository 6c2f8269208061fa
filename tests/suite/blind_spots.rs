//! What the manual says a check does not see, each beside the nearest thing that it does see.

use std::cell::Cell;
use std::pin::pin;
use std::sync::Mutex;

use frame_assert::adapt::{ByDebug, Identity};
use frame_assert::{Model, assert_frame, frame, model, observer, requires};

use crate::support::{NONE, block_on, changes, edit, paths, pause, poll};

#[test]
fn what_the_model_leaves_out() {
    struct Terse(u8, u8);
    impl std::fmt::Debug for Terse {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(out)
        }
    }
    #[model]
    impl Terse {
        fn first(&self) -> u8 {
            self.0
        }
    }
    #[derive(Model)]
    #[model(unbounded(T))]
    struct All<T>(#[model(skip)] u8, #[model(as = ByDebug)] Terse, Terse, T);
    let all = || All(0, Terse(0, 0), Terse(0, 0), [0]);
    assert_eq!(edit(all(), |all| (all.0, all.1.1, all.2.1, all.3) = (1, 1, 1, [1])), NONE);
    assert_eq!(edit(all(), |all| (all.1.0, all.2.0) = (1, 1)).len(), 2);
}

#[test]
fn a_static_that_is_not_watched_and_the_initialiser_of_one_that_is() {
    thread_local!(static STARTS: Cell<u8> = const { Cell::new(0) });
    thread_local!(static LAZY: Cell<u8> = Cell::new(STARTS.replace(1)));
    #[observer(watch = LAZY)]
    fn count() -> u8 {
        STARTS.replace(2)
    }
    assert_eq!(count(), 1);
}

#[test]
fn an_address_that_is_the_same_again() {
    #[derive(Model)]
    struct Held(#[model(as = Identity)] Box<u8>);
    assert_eq!(edit(Held(Box::new(0)), |held| *held.0 = 1), NONE);
    assert_eq!(edit(Held(Box::new(0)), |held| *held = Held(Box::new(0))).len(), 1);
}

#[test]
fn a_condition_that_writes_to_a_cell_has_its_effect() {
    #[requires(cell.replace(1) == 0)]
    fn read(cell: &Cell<u8>) -> u8 {
        cell.get()
    }
    assert_eq!(read(&Cell::new(0)), 1);
}

#[test]
fn a_lock_that_is_busy_at_one_end() {
    let pair = (Mutex::new(0_u8), Mutex::new(0_u8));
    let body = || {
        let mut guard = pair.0.lock().unwrap();
        (*guard, *pair.1.lock().unwrap()) = (1, 1);
        guard
    };
    assert_eq!(paths(|| assert_frame!(pair => body())), ["1"]);
}

#[test]
fn a_write_is_excused_only_through_a_cell_that_both_calls_show() {
    #[derive(Default, Model)]
    struct Visit(Cell<u8>);
    impl Visit {
        #[frame(0)]
        fn count(&self) {
            self.0.set(self.0.get() + 1);
        }

        #[frame(0)]
        fn reset(&mut self) {
            self.0.set(9);
        }
    }
    struct Summed<'a>(&'a [Visit]);
    #[model]
    impl Summed<'_> {
        fn total(&self) -> u8 {
            self.0.iter().map(|visit| visit.0.get()).sum()
        }
    }
    fn while_parked(watched: &impl Model, action: impl FnOnce()) -> Vec<String> {
        let mut task = pin!(async { assert_frame!(watched => pause().await) });
        assert!(poll(task.as_mut()).is_pending());
        action();
        paths(|| block_on(task))
    }
    let (visits, locked) = ([Visit::default()], Mutex::new(Visit::default()));
    assert_eq!(while_parked(&visits, || visits[0].count()), NONE);
    assert_eq!(while_parked(&Summed(&visits), || visits[0].count()), ["total"]);
    assert_eq!(while_parked(&locked, || locked.lock().unwrap().reset()), ["0"]);
}

#[test]
fn a_copy_of_a_secret() {
    #[derive(Model)]
    struct Pins(#[model(secret)] u32, u32);
    let mut pins = Pins(0, 0);
    assert_eq!(changes(|| assert_frame!(pins => pins = Pins(7, 7))), ["0: (secret) -> (secret)", "1: 0 -> 7"]);
}

#[test]
fn a_macro_in_a_closure_that_owns_more_than_self_sees_another_name() {
    macro_rules! spelt {
        ($place:expr) => {
            stringify!($place)
        };
    }
    #[derive(Model)]
    struct Names(Vec<String>, u8);
    impl Names {
        #[frame(0)]
        fn add(&mut self, name: String) -> &'static str {
            let add = move || (self.0.push(name), spelt!(self.0)).1;
            add()
        }
    }
    assert_eq!(Names(vec![], 0).add(String::new()), "__self.0");
}
