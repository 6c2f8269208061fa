//! The items of the feature `spec`.

#[doc(hidden)]
pub use frame_assert_macros::{__spec_module, __with_spec};

/// Declares a module of algebraic specifications and analyzes them.
///
/// `include "specs/bag.spc";` reads one from a file, relative to the crate's root.
///
/// ```
/// frame_assert::spec! {
///     specification Counter
///       sorts Counter
///       constructors
///         zero: --> Counter;
///         tick: Counter --> Counter;
///       observers
///         count: Counter --> int;
///       axioms
///         C: Counter;
///         count(zero()) = 0;
///         count(tick(C)) = 1 + count(C);
///     end specification
/// }
/// ```
#[macro_export]
macro_rules! spec {
    ($($input:tt)*) => { $crate::__spec_module! { $crate $($input)* } };
}

/// Maps the methods of an impl block or a trait to a specification, and checks its axioms around each call.
///
/// A method maps to the operation of its name, or to the one that `#[op(name)]` gives.
///
/// ```should_panic
/// # frame_assert::spec! {
/// #     specification Counter sorts Counter constructors zero: --> Counter; tick: Counter --> Counter;
/// #     observers count: Counter --> int; axioms C: Counter; count(zero()) = 0; count(tick(C)) = 1 + count(C);
/// #     end specification
/// # }
/// #[derive(Clone, Debug, PartialEq)]
/// struct Tally(u32);
///
/// #[frame_assert::refines(Counter)]
/// impl Tally {
///     #[op(zero)]
///     fn new() -> Self {
///         Self(0)
///     }
///
///     fn tick(&mut self) {
///         self.0 *= 2;
///     }
///
///     fn count(&self) -> u32 {
///         self.0
///     }
/// }
///
/// Tally::new().tick(); // count(tick(C)) = 1 + count(C)
/// ```
pub use frame_assert_macros::refines;

/// Maps a specification to a type that you do not own, for [`check_spec!`].
///
/// ```
/// # frame_assert::spec! {
/// #     specification Counter sorts Counter constructors zero: --> Counter; tick: Counter --> Counter;
/// #     observers count: Counter --> int; axioms C: Counter; count(zero()) = 0; count(tick(C)) = 1 + count(C);
/// #     end specification
/// # }
/// frame_assert::refinement! {
///     Counter is String {
///         zero() is String::new();
///         tick(mut c) is c.push('|');
///         count(c) is c.len();
///     }
/// }
///
/// frame_assert::check_spec!(Counter is String);
/// ```
pub use frame_assert_macros::refinement;

/// Checks every axiom along random sequences of operations, and shrinks a failure to a shortest one.
///
/// The options are `seed = n`, `cases = n`, and `Element = [..]` for the values of a parameter.
///
/// ```should_panic
/// # frame_assert::spec! {
/// #     specification Counter sorts Counter constructors zero: --> Counter; tick: Counter --> Counter;
/// #     observers count: Counter --> int; axioms C: Counter; count(zero()) = 0; count(tick(C)) = 1 + count(C);
/// #     end specification
/// # }
/// frame_assert::refinement! {
///     Counter is Vec<u8> {
///         zero() is Vec::new();
///         tick(mut c) is c.push(0);
///         count(c) is c.len().min(2);
///     }
/// }
///
/// frame_assert::check_spec!(Counter is Vec<u8>, seed = 7); // zero(), tick(), tick(), tick(), count()
/// ```
pub use frame_assert_macros::check_spec;
