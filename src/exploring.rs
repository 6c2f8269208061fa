//! The items of the feature `explore`.

#[doc(hidden)]
pub use frame_assert_macros::__explore;

/// Makes random sequences of the listed calls, and fails with a shortest one that violates a frame or a contract, or panics.
///
/// ```should_panic
/// use frame_assert::{Model, explore, frame};
///
/// #[derive(Default, Model)]
/// struct Names(Vec<String>);
///
/// impl Names {
///     #[frame([new *])]
///     fn add(&mut self, name: &str) {
///         self.0.push(name.to_owned());
///         self.0.sort(); // this moves the names that were there
///     }
/// }
///
/// explore!(names = Names::default(), [names.add(_)]);
/// ```
///
/// | In a call | Stands for |
/// |---|---|
/// | `_` | A small value of the type that is needed there, or one that an earlier call has returned. `_ as u8` names the type. |
/// | `pick(items)` | One of the items, which may be read from the state. |
/// | `;` after it | Its result is not kept. |
///
/// A step that violates the precondition of the listed call is left out. `seed = n` and `cases = n` may follow the list.
#[macro_export]
macro_rules! explore {
    ($($input:tt)*) => { $crate::__explore!($crate $($input)*) };
}
