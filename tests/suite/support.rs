use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use frame_assert::{Change, Model, ViolationKind, assert_frame, catch};

/// The changes that a frame violation lists, or none if there is no violation. Any other kind fails the test.
#[track_caller]
fn listed<T>(action: impl FnOnce() -> T) -> Vec<Change> {
    let Err(violation) = catch(action) else { return Vec::new() };
    assert!(violation.kind() == ViolationKind::Frame && !violation.changes().is_empty(), "{violation}");
    violation.changes().to_vec()
}

/// The lines of those changes.
#[track_caller]
pub fn changes<T>(action: impl FnOnce() -> T) -> Vec<String> {
    listed(action).iter().map(ToString::to_string).collect()
}

/// Their paths.
#[track_caller]
pub fn paths<T>(action: impl FnOnce() -> T) -> Vec<String> {
    listed(action).iter().map(|change| change.path().to_owned()).collect()
}

#[track_caller]
pub fn report<T>(action: impl FnOnce() -> T) -> String {
    catch(action).err().expect("there is a violation").to_string()
}

#[track_caller]
pub fn panic_message<T>(action: impl FnOnce() -> T) -> String {
    let panic = catch_unwind(AssertUnwindSafe(action)).err().expect("there is a panic");
    panic
        .downcast_ref::<String>()
        .cloned()
        .or_else(|| panic.downcast_ref::<&str>().map(|text| (*text).to_owned()))
        .unwrap()
}

/// What an edit changes in a model.
pub fn edit<T: Model, R>(mut value: T, edit: impl FnOnce(&mut T) -> R) -> Vec<String> {
    assert_frame!(value => ());
    changes(|| assert_frame!(value => drop(edit(&mut value))))
}

pub const NONE: [&str; 0] = [];

pub fn poll<F: Future + ?Sized>(future: std::pin::Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll(future.as_mut()) {
            return output;
        }
    }
}

/// A future that is pending once.
pub fn pause() -> impl Future<Output = ()> {
    let mut is_ready = false;
    std::future::poll_fn(move |context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut is_ready, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}
