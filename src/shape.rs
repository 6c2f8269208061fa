//! Shapes, for a [`Model`](trait@crate::Model) written by hand. They tell the compiler what a path may name.

/// The layout of a model, as paths see it. That of another type is `<T as Model>::Shape`.
///
/// ```
/// use frame_assert::{Describer, Model, assert_frame};
///
/// struct Sorted(Vec<u8>);
///
/// impl Model for Sorted {
///     type Shape = <Vec<u8> as Model>::Shape;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.value(&self.0);
///     }
/// }
///
/// let mut sorted = Sorted(vec![1]);
/// assert_frame!(sorted, [1] => sorted.0.push(2));
/// ```
pub use frame_assert_core::Shape;

/// A model that a path can name only as a whole.
///
/// ```
/// use frame_assert::{Describer, Model, Snapshot, shape};
///
/// struct Fraction(u32, u32);
///
/// impl Model for Fraction {
///     type Shape = shape::Opaque;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.opaque(&(f64::from(self.0) / f64::from(self.1)));
///     }
/// }
///
/// assert_eq!(Snapshot::of(&Fraction(1, 2)), Snapshot::of(&Fraction(2, 4)));
/// ```
pub use frame_assert_core::Opaque;

/// A sequence whose items have the shape `S`.
///
/// ```
/// use frame_assert::{Describer, Model, assert_frame, shape};
///
/// struct Word(String);
///
/// impl Model for Word {
///     type Shape = shape::Seq<<char as Model>::Shape>;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.items(self.0.chars());
///     }
/// }
///
/// let mut word = Word("cat".into());
/// assert_frame!(word, [3] => word.0.push('s'));
/// ```
pub use frame_assert_core::Seq;

/// A set whose elements have the shape `S`.
///
/// ```
/// use frame_assert::{Describer, Model, assert_frame, shape};
///
/// struct Letters(String);
///
/// impl Model for Letters {
///     type Shape = shape::Set<<char as Model>::Shape>;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.elements(self.0.chars());
///     }
/// }
///
/// let mut letters = Letters("bc".into());
/// assert_frame!(letters, ['a'] => letters.0.insert(0, 'a'));
/// ```
pub use frame_assert_core::Set;

/// A map whose keys have the shape `K`, and its values the shape `V`.
///
/// ```
/// use frame_assert::{Describer, Model, assert_frame, shape};
///
/// struct Query(String);
///
/// impl Model for Query {
///     type Shape = shape::Map<<str as Model>::Shape, <str as Model>::Shape>;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.entries(self.0.split('&').filter_map(|pair| pair.split_once('=')));
///     }
/// }
///
/// let mut query = Query("page=1".into());
/// assert_frame!(query, ["sort"] => query.0.insert_str(0, "sort=name&"));
/// ```
pub use frame_assert_core::Map;
