//! Calls whose checks are skipped: by `unchecked`, by `check = if` and by sampling.

use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use frame_assert::{Model, ViolationKind, catch, frame, invariant, observer, requires, unchecked};

use crate::support::{NONE, paths, pause, poll};

#[derive(Default, Model)]
struct Hub {
    hits: AtomicU32,
    deep: Vec<Arc<Mutex<u8>>>,
}

impl Hub {
    fn new() -> Self {
        Self { hits: AtomicU32::new(0), deep: vec![Arc::default()] }
    }

    fn write(&self) {
        self.hits.fetch_add(1, SeqCst);
        *self.deep[0].lock().unwrap() += 1;
    }

    #[observer(check = if false)]
    async fn skipped(&self) {
        pause().await;
    }

    #[observer]
    #[requires(self.deep.is_empty())]
    fn faulty(&self) {
        self.write();
    }

    #[observer]
    fn observe(&self, action: impl FnOnce()) {
        action();
    }
}

#[test]
fn no_check_runs_inside_unchecked() {
    let hub = Hub::new();
    unchecked(|| hub.faulty());
    assert_eq!(catch(|| hub.faulty()).unwrap_err().kind(), ViolationKind::Precondition);
}

#[test]
fn a_caller_answers_for_what_is_skipped_inside_it() {
    let hub = Hub::new();
    assert_eq!(paths(|| hub.observe(|| unchecked(|| hub.faulty()))), ["hits", "deep[0]"]);
}

#[test]
fn a_skipped_call_raises_no_alarm_in_one_that_overlaps_it() {
    let hub = Hub::new();
    let elsewhere = || std::thread::scope(|scope| scope.spawn(|| unchecked(|| hub.faulty())).join().unwrap());
    assert_eq!(paths(|| hub.observe(elsewhere)), NONE);
    let mut parked = pin!(hub.skipped());
    assert!(poll(parked.as_mut()).is_pending());
    assert_eq!(paths(|| hub.observe(|| hub.write())), NONE);
    assert!(poll(parked).is_ready());
    assert_eq!(paths(|| hub.observe(|| hub.write())), ["hits", "deep[0]"]);
}

#[test]
fn the_first_calls_of_a_sampled_function_are_checked() {
    #[derive(Default, Model)]
    struct Sorted(Vec<u8>, u8);
    #[invariant(self.0.is_sorted(), check = sampled(0.5%))]
    impl Sorted {
        #[frame(0, check = sampled)]
        pub fn push(&mut self, item: u8, other: u8) {
            self.0.extend([1, item]);
            self.1 = other;
        }
    }
    assert_eq!(paths(|| Sorted::default().push(1, 0)), NONE);
    assert_eq!(paths(|| Sorted::default().push(1, 1)), ["1"]);
    assert_eq!(catch(|| Sorted::default().push(0, 0)).unwrap_err().kind(), ViolationKind::Invariant);
}
