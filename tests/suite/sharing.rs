//! Which calls excuse a change to a shared cell, and what a check may lock. `tests/oracle` has the rule in full.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};

use frame_assert::{Describer, Model, frame, invariant, model, observer};

use crate::support::{NONE, changes, paths, pause, poll, report};

fn on_a_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(action).join().unwrap())
}

#[derive(Default, Model)]
struct Pair(Mutex<u8>, Mutex<u8>);

impl Pair {
    #[frame(0)]
    async fn serve(&self) {
        pause().await;
    }

    #[observer]
    fn observe(&self, action: impl FnOnce()) {
        action();
    }

    fn raise_both(&self) {
        *self.0.lock().unwrap() += 1;
        *self.1.lock().unwrap() += 1;
    }
}

#[test]
fn a_parked_task_excuses_only_what_its_frame_allows() {
    let pair = Pair::default();
    let mut task = pin!(pair.serve());
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(paths(|| pair.observe(|| pair.raise_both())), ["1"]);
}

#[test]
fn an_observer_on_another_thread_excuses_nothing() {
    let pair = Pair::default();
    let body = || {
        on_a_thread(|| pair.observe(|| ()));
        pair.raise_both();
    };
    assert_eq!(paths(|| pair.observe(body)), ["0", "1"]);
}

#[test]
fn a_call_that_found_its_lock_busy_excuses_the_types_behind_it() {
    #[derive(Default, Model)]
    struct Hub(Mutex<Vec<Arc<AtomicU32>>>);
    #[frame(hub.0)]
    async fn broadcast(hub: &Hub) {
        pause().await;
        hub.0.lock().unwrap().iter().for_each(|count| count.store(1, SeqCst));
    }
    #[observer(watch = *count)]
    fn watch(count: &AtomicU32, action: impl FnOnce()) {
        action();
    }
    let count = Arc::new(AtomicU32::new(0));
    let hub = Hub(vec![Arc::clone(&count)].into());
    let (guard, mut task) = (hub.0.lock(), pin!(broadcast(&hub)));
    assert!(poll(task.as_mut()).is_pending());
    drop(guard);
    assert_eq!(paths(|| watch(&count, || assert!(poll(task).is_ready()))), NONE);
    assert_eq!(paths(|| watch(&count, || count.store(2, SeqCst))).len(), 1);
}

#[derive(Clone, Default)]
struct Handle {
    total: Arc<Mutex<u8>>,
}

#[model]
impl Handle {
    fn total(&self) -> u8 {
        *self.total.lock().unwrap()
    }
}

impl Handle {
    #[frame(total)]
    fn add(&self) {
        *self.total.lock().unwrap() += 1;
    }

    #[observer]
    fn hold(&self, action: impl FnOnce()) -> MutexGuard<'_, u8> {
        action();
        self.total.lock().unwrap()
    }

    #[observer]
    fn observe(&self, action: impl FnOnce()) {
        action();
    }
}

#[test]
fn a_getter_that_locks_a_field_neither_hangs_nor_hides_the_lock() {
    let handle = Handle::default();
    let (clone, guard) = (handle.clone(), handle.hold(|| ()));
    handle.observe(|| drop(guard));
    assert_eq!(changes(|| handle.observe(|| on_a_thread(|| clone.add()))), NONE);
    assert_eq!(changes(|| handle.observe(|| clone.add())), ["total: 1 -> 2"]);
}

#[test]
fn a_getter_is_not_called_on_a_poisoned_lock() {
    let handle = Handle::default();
    crate::support::panic_message(|| {
        let _guard = handle.total.lock();
        panic!("it poisons the lock")
    });
    handle.observe(|| handle.total.clear_poison());
    assert_eq!(changes(|| handle.observe(|| handle.add())), ["total: 0 -> 1"]);
}

#[test]
fn a_getter_that_borrows_a_field_does_not_panic_and_hides_no_other() {
    #[derive(Default)]
    struct Journal(RefCell<Vec<u8>>, Cell<u8>);
    #[model]
    impl Journal {
        fn entries(&self) -> usize {
            self.0.borrow().len()
        }

        fn clock(&self) -> u8 {
            self.1.get()
        }
    }
    impl Journal {
        #[observer]
        fn stamp(&self, by: u8) -> u8 {
            self.1.replace(by)
        }
    }
    let journal = Journal::default();
    let mut entries = journal.0.borrow_mut();
    entries.push(journal.stamp(0));
    assert_eq!(changes(|| journal.stamp(1)), ["clock: 0 -> 1"]);
}

#[test]
fn a_lock_that_the_body_cannot_reach_is_not_taken() {
    thread_local!(static WALKS: Cell<u8> = const { Cell::new(0) });
    struct Counted;
    impl Model for Counted {
        type Shape = <u8 as Model>::Shape;
        fn describe(&self, to: Describer<'_, Self::Shape>) {
            WALKS.set(WALKS.get() + 1);
            to.value(&0_u8);
        }
    }
    #[derive(Model)]
    struct Job(u8, Mutex<Counted>);
    impl Job {
        #[observer]
        fn number(&self) -> u8 {
            self.0
        }

        #[observer]
        fn is_free(&self) -> bool {
            self.1.try_lock().is_ok()
        }
    }
    let job = Job(7, Counted.into());
    assert_eq!((job.number(), WALKS.get()), (7, 0));
    assert_eq!((job.is_free(), WALKS.get()), (true, 2));
}

#[test]
fn an_invariant_is_suspended_only_for_the_object_that_is_midway() {
    struct Tank(i8);
    #[invariant(self.0 >= 0)]
    impl Tank {
        pub fn add(&mut self, litres: i8) {
            self.0 += litres;
        }

        pub fn siphon(&mut self, other: &mut Self, litres: i8) {
            self.add(-9);
            other.add(-litres);
            self.add(9 + litres);
        }
    }
    Tank(0).siphon(&mut Tank(2), 2);
    assert!(report(|| Tank(0).siphon(&mut Tank(2), 3)).contains("on exit from `Tank::add`"));
}

#[test]
fn statics_that_an_initialiser_changes_are_not_laid_to_the_body() {
    static ISSUED: AtomicU32 = AtomicU32::new(0);
    thread_local!(static TICKET: Cell<u32> = Cell::new(ISSUED.fetch_add(1, SeqCst)));
    #[observer(watch = ISSUED, watch = TICKET)]
    fn stamp(by: u32) {
        TICKET.set(TICKET.get() + by);
    }
    assert_eq!((paths(|| stamp(0)).len(), paths(|| stamp(1)).len()), (0, 1));
}

#[test]
fn a_guard_that_is_not_yet_known_counts_as_allowing() {
    #[frame(pair.1 if *result)]
    async fn maybe(pair: &Pair) -> bool {
        pause().await;
        false
    }
    let pair = Pair::default();
    let mut task = pin!(maybe(&pair));
    assert!(poll(task.as_mut()).is_pending());
    assert_eq!(paths(|| pair.observe(|| pair.raise_both())), ["0"]);
}
