//! `cargo test` runs a `no_std` library on several threads.

extern crate std;

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use frame_assert::{Model, frame};

use crate::Registers;

#[test]
fn no_thread_loses_a_check_to_another() {
    let work = || {
        for _ in 0..20 {
            let mut registers = Registers::default();
            (0..200).for_each(|value| registers.write(1, value));
            assert!(std::panic::catch_unwind(move || registers.read(1)).is_err());
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
}

#[derive(Model)]
struct Ticks(AtomicU32);

impl Ticks {
    #[frame(0)]
    fn tick(&self) {
        self.0.fetch_add(1, SeqCst);
    }
}

#[test]
fn shared_cells_raise_no_false_alarm() {
    let ticks = Ticks(0.into());
    let work = || {
        for _ in 0..2000 {
            frame_assert::assert_frame!(ticks => std::hint::black_box(()));
            ticks.tick();
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(ticks.0.into_inner(), 8000);
}
