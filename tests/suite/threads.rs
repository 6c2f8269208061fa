//! Checked calls that overlap on one shared object.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Barrier, Mutex, RwLock};
use std::thread;

use frame_assert::{Model, assert_frame, frame, model, observer};

use crate::support::{NONE, block_on, paths, pause, poll, report};

#[derive(Default, Model)]
struct Shared {
    locked: Mutex<[u64; 4]>,
    read: RwLock<u64>,
    atomic: AtomicU64,
}

impl Shared {
    #[frame(locked[index])]
    fn bump(&self, index: usize) {
        self.locked.lock().unwrap()[index] += 1;
    }

    #[frame(read, atomic)]
    fn count(&self) {
        *self.read.write().unwrap() += 1;
        self.atomic.fetch_add(1, Ordering::SeqCst);
    }

    #[frame(*)]
    fn anything(&self) {
        self.atomic.fetch_add(1, Ordering::SeqCst);
    }

    #[observer]
    fn observe(&self, meanwhile: impl FnOnce()) {
        meanwhile();
    }

    #[frame(locked[index])]
    async fn bump_later(&self, index: usize) {
        tokio::task::yield_now().await;
        self.locked.lock().unwrap()[index] += 1;
    }
}

fn beside(action: impl FnOnce() + Send) {
    thread::scope(|scope| scope.spawn(action).join().unwrap());
}

#[test]
fn contending_threads_raise_no_false_alarm() {
    let (shared, start) = (Shared::default(), Barrier::new(4));
    thread::scope(|scope| {
        for index in 0..4 {
            let (shared, start) = (&shared, &start);
            scope.spawn(move || {
                start.wait();
                for _ in 0..3000 {
                    shared.bump(index);
                    shared.count();
                    shared.anything();
                    shared.observe(thread::yield_now);
                }
            });
        }
    });
    assert_eq!(*shared.locked.lock().unwrap(), [3000; 4]);
    assert_eq!(paths(|| shared.observe(|| shared.bump(1))), ["locked[1]"]);
}

#[test]
fn only_the_contended_cells_are_excused() {
    #[derive(Model)]
    struct Handle(Arc<Shared>, AtomicU64);
    impl Handle {
        #[observer]
        fn observe(&self) {
            beside(|| self.0.bump(0));
            self.1.store(1, Ordering::SeqCst);
        }
    }
    assert_eq!(paths(|| Handle(Arc::default(), AtomicU64::new(0)).observe()), ["1"]);
}

#[test]
fn checks_on_other_objects_lose_nothing() {
    let (mine, theirs) = (Shared::default(), Shared::default());
    let meanwhile = || {
        beside(|| theirs.count());
        mine.atomic.store(1, Ordering::SeqCst);
    };
    assert_eq!(paths(|| mine.observe(meanwhile)), ["atomic"]);
}

#[test]
fn a_write_by_unchecked_code_is_a_change_that_the_report_explains() {
    let shared = Shared::default();
    let text = report(|| shared.observe(|| beside(|| shared.atomic.store(1, Ordering::SeqCst))));
    assert!(
        text.ends_with(
            "atomic: 0 -> 1\n  note: a changed part is shared, so another thread or task may have changed it"
        ),
        "{text}"
    );
}

#[test]
fn a_check_never_waits_for_a_lock() {
    let shared = Shared::default();
    let (_locked, _written) = (shared.locked.lock().unwrap(), shared.read.write().unwrap());
    beside(|| assert_eq!(paths(|| shared.observe(|| shared.atomic.store(1, Ordering::SeqCst))), ["atomic"]));
}

#[test]
fn getters_over_shared_state_are_excused_too() {
    #[derive(Default)]
    struct Counter(Mutex<u64>);
    #[model]
    impl Counter {
        fn value(&self) -> u64 {
            *self.0.lock().unwrap()
        }
    }
    impl Counter {
        #[frame(value)]
        fn bump(&self) {
            *self.0.lock().unwrap() += 1;
        }

        #[observer]
        fn observe(&self, meanwhile: impl FnOnce()) {
            meanwhile();
        }
    }
    let counter = Counter::default();
    assert_eq!(paths(|| counter.observe(|| beside(|| counter.bump()))), NONE);
    assert_eq!(paths(|| counter.observe(|| counter.bump())), ["value"]);
}

#[test]
fn tasks_on_many_threads_raise_no_false_alarm() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(3).build().unwrap();
    let shared = Arc::new(Shared::default());
    let spawn = |task: usize| {
        let shared = Arc::clone(&shared);
        runtime.spawn(async move {
            for _ in 0..200 {
                shared.bump_later(task % 4).await;
                shared.count();
            }
        })
    };
    for task in (0..16).map(spawn).collect::<Vec<_>>() {
        runtime.block_on(task).unwrap();
    }
    assert_eq!(*shared.locked.lock().unwrap(), [800; 4]);
    assert_eq!(paths(|| shared.observe(|| shared.count())), ["read", "atomic"]);
}

#[derive(Default, Model)]
struct Local(RefCell<[u8; 2]>);

impl Local {
    #[frame([index])]
    async fn bump_later(&self, index: usize) {
        pause().await;
        self.0.borrow_mut()[index] += 1;
    }

    #[frame([index])]
    fn bump(&self, index: usize) {
        self.0.borrow_mut()[index] += 1;
    }

    #[observer]
    async fn nesting(&self, is_async: bool) {
        pause().await;
        if is_async { self.bump_later(0).await } else { self.bump(0) }
    }
}

#[test]
fn tasks_on_one_thread_raise_no_false_alarm() {
    let (local, tasks) = (Rc::new(Local::default()), tokio::task::LocalSet::new());
    let spawn = |index: usize| {
        let local = Rc::clone(&local);
        tasks.spawn_local(async move { local.bump_later(index % 2).await })
    };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    for task in (0..10).map(spawn).collect::<Vec<_>>() {
        tasks.block_on(&runtime, task).unwrap();
    }
    assert_eq!(*local.0.borrow(), [5, 5]);
}

#[test]
fn a_call_between_the_polls_of_a_future_overlaps_it() {
    let local = Local::default();
    let mut future = pin!(local.bump_later(0));
    assert!(poll(future.as_mut()).is_pending());
    local.bump(1);
    assert!(poll(future).is_ready());
}

#[test]
fn a_call_nested_in_a_future_does_not() {
    for is_async in [false, true] {
        assert_eq!(paths(|| block_on(Local::default().nesting(is_async))), ["0[0]"]);
    }
}

#[test]
fn a_future_that_changes_threads_has_another_thread_local() {
    thread_local!(static DEPTH: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });
    #[observer(watch = DEPTH)]
    async fn wait() {
        pause().await;
    }
    DEPTH.set(1);
    let mut future = Box::pin(wait());
    assert!(poll(future.as_mut()).is_pending());
    beside(move || block_on(future));
}

/// Runs `action` while another thread is inside a check that allows all of `other` to change.
fn while_watching<T: Model + Sync>(other: &T, action: impl FnOnce()) {
    let barrier = Barrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| assert_frame!(other, * => (barrier.wait(), barrier.wait())));
        barrier.wait();
        action();
        barrier.wait();
    });
}

#[test]
fn replacing_a_shared_object_is_not_excused() {
    #[derive(Model)]
    struct Config(#[model(as = frame_assert::adapt::ByDebug)] u8);
    let (shared, mut found) = (Arc::new(Config(1)), Vec::new());
    let mut own = Arc::clone(&shared);
    while_watching(&shared, || found = paths(|| assert_frame!(own => own = Arc::new(Config(2)))));
    assert_eq!(found, ["0"]);
}

#[test]
fn handles_whose_getter_gives_the_lock_know_of_each_other() {
    #[derive(Clone, Default)]
    struct Handle(Arc<Mutex<u8>>);
    #[model]
    impl Handle {
        fn count(&self) -> &Mutex<u8> {
            &self.0
        }
    }
    let first = Handle::default();
    let second = first.clone();
    while_watching(&first, || assert_frame!(second, count => *second.0.lock().unwrap() += 1));
    assert_eq!(paths(|| assert_frame!(first => *second.0.lock().unwrap() += 1)), ["count"]);
}

#[test]
fn exactly_the_cells_that_the_other_call_may_change_are_excused() {
    let cells: Vec<_> = (0..12).map(|_| AtomicU64::new(0)).collect();
    let orders: [&[usize]; 6] = [&[0], &[3, 1], &[9, 2, 3, 4], &[11, 10, 5, 0, 7], &[4, 6, 8, 5], &[7, 1, 7, 2, 9, 8]];
    for (ours, theirs) in orders.into_iter().flat_map(|ours| orders.map(|theirs| (ours, theirs))) {
        let [watched, other] = [ours, theirs].map(|order| order.iter().map(|&at| &cells[at]).collect::<Vec<_>>());
        let bump = || watched.iter().map(|cell| cell.fetch_add(1, Ordering::SeqCst)).sum::<u64>();
        let mut found = Vec::new();
        while_watching(&other, || found = paths(|| assert_frame!(watched => bump())));
        let is_due = |&nth: &usize| !theirs.contains(&ours[nth]) && !ours[..nth].contains(&ours[nth]);
        assert_eq!(found, (0..ours.len()).filter(is_due).map(|nth| format!("[{nth}]")).collect::<Vec<_>>());
    }
}

#[test]
fn nested_calls_do_not_excuse_each_other() {
    let cell = AtomicU64::new(0);
    let bump = || cell.fetch_add(1, Ordering::SeqCst);
    assert_eq!(paths(|| assert_frame!(cell, * => assert_frame!(cell, * => assert_frame!(cell => bump())))).len(), 1);
    assert_eq!(paths(|| assert_frame!(cell => assert_frame!(cell, * => assert_frame!(cell, * => bump())))).len(), 1);
}

#[test]
fn a_call_that_may_change_anything_is_still_known_to_others() {
    #[derive(Default, Model)]
    struct Counter(AtomicU64);
    impl Counter {
        #[frame(*)]
        fn bump(&self) {
            self.0.fetch_add(1, Ordering::SeqCst);
        }
    }
    let counter = Counter::default();
    assert_frame!(counter => beside(|| counter.bump()));
}

#[test]
fn handles_that_are_held_alone_still_share_what_they_point_to() {
    #[derive(Clone, Default, Model)]
    struct Handle {
        total: Arc<Mutex<u8>>,
        calls: u8,
    }
    impl Handle {
        #[frame(calls)]
        fn wait(&mut self, meanwhile: impl FnOnce()) {
            self.calls += 1;
            meanwhile();
        }

        #[frame(total)]
        fn add(&mut self) {
            *self.total.lock().unwrap() += 1;
        }
    }
    let mut ours = Handle::default();
    let mut theirs = ours.clone();
    assert_eq!(paths(|| ours.wait(|| beside(|| theirs.add()))), NONE);
    assert_eq!(paths(|| ours.wait(|| theirs.add())), ["total"]);
}
