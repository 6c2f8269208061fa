//! Futures that a function returns, and `assert_frame!` around an `.await`.

use std::cell::Cell;
use std::pin::{Pin, pin};

use frame_assert::{Model, assert_frame, frame, observer};

use crate::support::{NONE, block_on, changes, pause, poll};

#[derive(Default, Model)]
struct Meter {
    reads: Cell<u8>,
    writes: Cell<u8>,
    label: u8,
}

impl Meter {
    #[observer]
    fn borrowing(&self, by: u8) -> impl Future<Output = ()> {
        self.reads.set(by / 2);
        async { self.writes.set(self.label) }
    }

    #[observer]
    fn prepared(&self, text: &str) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        let owned = text.to_owned();
        Box::pin(async move { self.reads.set(owned.bytes().sum()) })
    }

    #[observer]
    fn handed_on(&self, by: u8) -> impl Future<Output = ()> + '_ {
        self.unchecked(by)
    }

    async fn unchecked(&self, by: u8) {
        pause().await;
        self.reads.set(by);
    }

    #[frame(label)]
    fn relabel(&mut self, by: u8) -> impl Future<Output = ()> + '_ {
        let next = by + 1;
        async move { (self.label, self.reads) = (next, by.into()) }
    }

    #[frame(label)]
    fn finished(mut self, early: u8, late: u8) -> impl Future<Output = Self> {
        self.reads = early.into();
        async move { Self { label: 1, writes: late.into(), ..self } }
    }

    #[frame(writes)]
    async fn write(&self) -> Result<(), ()> {
        pause().await;
        self.writes.set(1);
        Ok(())
    }

    #[frame(reads)]
    fn read(&self) {
        self.reads.set(1);
    }
}

#[test]
fn the_running_of_a_returned_future_is_checked() {
    let (meter, labelled) = (Meter::default, Meter { label: 3, ..Meter::default() });
    assert_eq!(changes(|| block_on(meter().borrowing(0))), NONE);
    assert_eq!(changes(|| block_on(labelled.borrowing(0))), ["writes: 0 -> 3"]);
    assert_eq!(changes(|| block_on(meter().prepared(""))), NONE);
    assert_eq!(changes(|| block_on(meter().prepared("a"))), ["reads: 0 -> 97"]);
    assert_eq!(changes(|| block_on(meter().handed_on(0))), NONE);
    assert_eq!(changes(|| block_on(meter().handed_on(2))), ["reads: 0 -> 2"]);
    assert_eq!(changes(|| block_on(meter().relabel(0))), NONE);
    assert_eq!(changes(|| block_on(meter().relabel(2))), ["reads: 0 -> 2"]);
    assert_eq!(changes(|| block_on(meter().finished(0, 0))), NONE);
    assert_eq!(changes(|| block_on(meter().finished(1, 0))), ["reads: 0 -> 1"]);
    assert_eq!(changes(|| block_on(meter().finished(0, 1))), ["writes: 0 -> 1"]);
}

#[test]
fn so_is_its_making_but_not_the_time_between() {
    let meter = Meter::default();
    assert_eq!(changes(|| drop(meter.borrowing(4))), ["reads: 0 -> 2"]);
    let future = meter.borrowing(4);
    meter.reads.set(9);
    assert_eq!(changes(|| block_on(future)), NONE);
}

#[test]
fn a_question_mark_after_an_await_leaves_the_check_on() {
    let meter = Meter::default();
    let task = async {
        assert_frame!(meter => meter.write().await?);
        Ok::<_, ()>(())
    };
    assert_eq!(changes(|| block_on(task)), ["writes: 0 -> 1"]);
}

#[test]
fn a_macro_that_joins_futures_counts_as_an_await() {
    macro_rules! join {
        ($only:expr) => {
            $only.await
        };
    }
    let meter = Meter::default();
    let mut task = pin!(async { assert_frame!(meter, writes => join!(meter.write())).unwrap() });
    assert!(poll(task.as_mut()).is_pending());
    meter.read();
    assert_eq!(changes(|| block_on(task)), NONE);
}
