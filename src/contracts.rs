//! Preconditions, postconditions and invariants.

/// Checks conditions before the body. A format string and its arguments may follow them.
///
/// ```should_panic
/// #[frame_assert::requires(whole > 0, part <= whole, "{part} is not a part of {whole}")]
/// fn percent(part: u32, whole: u32) -> u32 {
///     100 * part / whole
/// }
///
/// percent(3, 2);
/// ```
pub use frame_assert_macros::requires;

/// Checks conditions after the body, where `result` is the returned value, borrowed, and `old(expr)`
/// is what `expr` was before it.
///
/// ```
/// #[frame_assert::ensures(result.is_some() -> items.len() == old(items.len()) - 1)]
/// fn take(items: &mut Vec<u8>) -> Option<u8> {
///     items.pop()
/// }
///
/// assert_eq!(take(&mut vec![1]), Some(1));
/// ```
pub use frame_assert_macros::ensures;

/// Checks conditions around each `pub` or trait method of an impl block, and on a returned `Self`.
///
/// They are not checked while the object is midway: in a call that another of these methods makes. On a type that
/// derives `Model`, they hold for each value of it in a watched model when a checked `pub` or trait method returns.
///
/// ```should_panic
/// struct Span(u8, u8);
///
/// #[frame_assert::invariant(self.0 <= self.1)]
/// impl Span {
///     pub fn new(low: u8, high: u8) -> Self {
///         Self(low, high)
///     }
/// }
///
/// Span::new(2, 1);
/// ```
pub use frame_assert_macros::invariant;

/// Lets the methods of a trait carry frames and conditions, and holds an impl to them.
///
/// The trait's frames speak of the methods that it marks `#[model]`.
///
/// ```should_panic
/// use frame_assert::{contract, frame};
///
/// #[contract]
/// trait Log {
///     #[model]
///     fn lines(&self) -> &[String];
///
///     #[frame(lines[self.lines().len()])]
///     fn append(&mut self, line: String);
/// }
///
/// #[contract]
/// impl Log for Vec<String> {
///     fn lines(&self) -> &[String] {
///         self
///     }
///
///     fn append(&mut self, line: String) {
///         self.insert(0, line);
///     }
/// }
///
/// Log::append(&mut vec!["first".to_owned()], "second".to_owned());
/// ```
pub use frame_assert_macros::contract;
