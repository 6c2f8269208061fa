//! `explore!` leaves the process as it found it. This sets a hook and a handler, so it has a binary of its own.

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use frame_assert::{assert_frame, explore};

static PRINTED: AtomicUsize = AtomicUsize::new(0);

#[test]
fn the_hook_stays_and_a_handler_does_not_hide_a_failure() {
    let tag = std::hint::black_box(1);
    let hook: Box<dyn Fn(&panic::PanicHookInfo<'_>) + Send + Sync> =
        Box::new(move |_| _ = PRINTED.fetch_add(tag, Relaxed));
    let address = (&raw const *hook).addr();
    panic::set_hook(hook);
    frame_assert::on_violation(|_| ());
    let panics = || explore!(items = vec![0_u8], [items.push(_), items.remove(_)]);
    let violates = || explore!(items = vec![0_u8], [assert_frame!(items => items.push(_))]);
    let failed = [panics, panics, violates].map(std::thread::spawn).map(|thread| thread.join().is_err());
    let left = panic::take_hook();
    assert_eq!((failed, (&raw const *left).addr()), ([true; 3], address));
    // Each of the three reports is printed, and so is the first panic of the two that have one.
    assert_eq!(PRINTED.load(Relaxed), 5);
}
