//! What a panic or a cancellation may leave behind.

/// Checks that if the body panics, nothing has changed but these paths. It takes the options of [`frame`](macro@crate::frame).
///
/// The state is compared once the body's locals are dropped, and invariants are checked then too. On an impl block it
/// stands for each method that has none of its own.
///
/// ```
/// use frame_assert::{catch, panic_safe};
///
/// #[panic_safe]
/// fn replace(slot: &mut Option<u8>, make: impl FnOnce() -> u8) {
///     slot.take();
///     *slot = Some(make());
/// }
///
/// let violation = catch(|| replace(&mut Some(1), || panic!("no more"))).unwrap_err();
/// assert!(violation.to_string().contains("panicked: no more"));
/// ```
pub use frame_assert_macros::panic_safe;

/// Checks that if the future is dropped midway, nothing has changed but these paths. It takes the options of
/// [`frame`](macro@crate::frame).
///
/// [`cancel_everywhere`] drops it at each place in turn. On an impl block it stands for each async method that has none of its own.
///
/// ```
/// use std::task::{Context, Waker};
///
/// #[frame_assert::cancel_safe]
/// async fn take(spare: &mut Vec<u8>) -> Option<u8> {
///     let tool = spare.pop();
///     std::future::pending::<()>().await;
///     tool
/// }
///
/// let mut spare = vec![7];
/// let mut future = Box::pin(take(&mut spare));
/// assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
/// let violation = frame_assert::catch(|| drop(future)).unwrap_err();
/// assert_eq!(violation.changes()[0].to_string(), "spare[0]: 7 -> (absent)");
/// ```
pub use frame_assert_macros::cancel_safe;

/// Runs the closure's future again and again, drops the nth run at its nth stop, and returns how many it dropped.
///
/// Inside a [`cancel_safe`] function there is a stop just before each `.await`, and another each time that the awaited future
/// is pending. It ends with the first run that completes, and works on any executor.
///
/// # Panics
///
/// If it meets no stop, or after 10,000 runs.
///
/// ```
/// #[frame_assert::cancel_safe]
/// async fn push(items: &mut Vec<u8>) {
///     let item = async { 7 }.await;
///     items.push(item);
/// }
///
/// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
/// let dropped = frame_assert::cancel_everywhere(|| async { push(&mut Vec::new()).await }).await;
/// assert_eq!(dropped, 1);
/// # });
/// ```
pub use frame_assert_core::cancel_everywhere;
