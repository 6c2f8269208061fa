//! Panics and cancellations leave later checks working, and abort nothing.

use std::cell::Cell;
use std::sync::Mutex;

use frame_assert::{Model, frame, model, observer};

use crate::support::{panic_message, paths, pause, poll};

#[derive(Default)]
pub struct Fragile {
    items: [Cell<u8>; 2],
    is_broken: Cell<bool>,
}

#[model]
impl Fragile {
    fn items(&self) -> [u8; 2] {
        assert!(!self.is_broken.get(), "broken");
        [self.items[0].get(), self.items[1].get()]
    }
}

impl Fragile {
    #[frame([key()])]
    pub fn run(&self, key: fn() -> usize, body: impl FnOnce(&Self)) {
        let _ = key;
        body(self);
    }

    #[observer]
    async fn wait(&self) {
        pause().await;
    }

    #[track_caller]
    fn is_still_checked(&self) {
        self.is_broken.set(false);
        self.run(|| 0, |this| this.items[0].set(this.items[0].get() + 1));
        assert_eq!(paths(|| self.run(|| 0, |this| this.items[1].set(this.items[1].get() + 1))), ["items[1]"]);
    }
}

#[test]
fn a_panic_in_a_body_a_key_or_a_getter() {
    let fragile = Fragile::default();
    assert_eq!(panic_message(|| fragile.run(|| 0, |this| panic!("body {}", this.items[1].replace(5)))), "body 0");
    fragile.is_still_checked();
    assert_eq!(
        panic_message(|| fragile.run(|| panic!("key"), |_| ())),
        "cannot check the frame of `Fragile::run`: a key or a guard panicked: key"
    );
    fragile.is_still_checked();
    fragile.is_broken.set(true);
    assert_eq!(panic_message(|| fragile.run(|| 0, |_| ())), "broken");
    fragile.is_still_checked();
}

#[test]
fn a_getter_that_panics_after_the_body_is_reported_as_that() {
    let fragile = Fragile::default();
    let message = panic_message(|| fragile.run(|| 0, |this| this.is_broken.set(true)));
    assert_eq!(
        message,
        "cannot check the frame of `Fragile::run`: a getter of the model panicked after the body: broken"
    );
    fragile.is_still_checked();
}

#[test]
fn a_getter_that_panics_poisons_no_lock() {
    let lock = Mutex::new(Fragile { is_broken: true.into(), ..Fragile::default() });
    panic_message(|| frame_assert::assert_frame!(lock => ()));
    assert!(!lock.is_poisoned());
}

#[test]
fn a_future_dropped_midway() {
    let fragile = Fragile::default();
    let mut future = Box::pin(fragile.wait());
    assert!(poll(future.as_mut()).is_pending());
    drop(future);
    fragile.is_still_checked();
}

#[derive(Default, Model)]
struct Faulty(Vec<u8>);

impl Drop for Faulty {
    #[observer]
    fn drop(&mut self) {
        self.0.push(1);
    }
}

#[test]
fn a_violation_during_unwinding_does_not_abort() {
    let unwind = || {
        let _faulty = Faulty::default();
        panic!("first");
    };
    assert_eq!(panic_message(unwind), "first");
    assert_eq!(panic_message(|| frame_assert::catch(unwind)), "first");
    assert_eq!(paths(|| drop(Faulty::default())), ["0[0]"]);
}

#[test]
fn a_violation_in_a_thread_local_that_outlives_the_checks_own_does_not_abort() {
    thread_local!(static EARLY: Faulty = Faulty::default());
    let thread = std::thread::spawn(|| {
        EARLY.with(|_| ());
        Fragile::default().is_still_checked();
    });
    assert!(thread.join().is_ok());
}
