//! Run-time checks that a method changes what it says, and nothing else.
//!
//! Give a type a [model](trait@Model), and each method a [frame](macro@frame): the parts of the model that it may change.
//! With debug assertions on, a call that changes anything more panics with a list of the changes.
//!
//! ```should_panic
//! use frame_assert::{Model, frame};
//!
//! #[derive(Model)]
//! struct Scores(Vec<u32>);
//!
//! impl Scores {
//!     #[frame([player])]
//!     fn award(&mut self, player: usize) {
//!         self.0[player] += 1;
//!         self.0.sort(); // this moves the others' scores
//!     }
//! }
//!
//! Scores(vec![5, 5]).award(0);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Say what an object is | [`derive(Model)`](derive@Model), [`model`](macro@model), [`adapt`] |
//! | Say what a call may change | [`frame`](macro@frame), [`observer`], [`assert_frame!`], [`snapshot!`] |
//! | Say what a panic or a cancellation may leave | [`panic_safe`], [`cancel_safe`], [`cancel_everywhere`] |
//! | State conditions | [`requires`], [`ensures`], [`invariant`], [`contract`] |
//! | State axioms (feature `spec`) | `spec!`, `refines`, `refinement!`, `check_spec!` |
//! | Search for a sequence of calls that fails (feature `explore`) | `explore!` |
//! | Deal with a failure | `catch`, [`on_violation`], [`Violation`] |
//!
//! The manual is the `docs` folder of this package.

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]

pub mod adapt;
mod contracts;
mod exits;
#[cfg(feature = "explore")]
mod exploring;
#[cfg(doctest)]
mod manual;
pub mod shape;
#[cfg(feature = "spec")]
mod specifications;

pub use contracts::*;
pub use exits::*;
#[cfg(feature = "explore")]
pub use exploring::*;
#[doc(hidden)]
pub use frame_assert_core::private as __private;
#[doc(hidden)]
pub use frame_assert_macros::{__assert_frame, __frame_clause, __snapshot};
#[cfg(any(feature = "spec", feature = "explore"))]
#[doc(hidden)]
pub use frame_assert_spec as __spec;
#[cfg(feature = "spec")]
pub use specifications::*;

/// Makes the fields of a struct or an enum the parts of its model.
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[model]` | A part, and fields without a `#[model…]` attribute are not |
/// | `#[model(skip)]` | Not a part |
/// | `#[model(value = expr)]` | The part is `expr`; also `ty = Type` and `name = part` |
/// | `#[model(rows = n)]` | A flat sequence, seen as rows of that length |
/// | `#[model(as = Adapter)]` | Seen through an [adapter](adapt) |
/// | `#[model(group = name)]` | `name` in a frame stands for every member |
/// | `#[model(view = name)]` | A part only in that view |
/// | `#[model(secret)]` | Compared, but never printed |
///
/// The type takes `as = Adapter`, `unbounded(T)` and `crate = path`, below the derive.
///
/// ```
/// use frame_assert::{Model, Snapshot};
///
/// #[derive(Model)]
/// struct User {
///     name: String,
///     #[model(skip)]
///     lookups: u32,
/// }
///
/// let user = User { name: "ann".into(), lookups: 7 };
/// assert_eq!(format!("{:?}", Snapshot::of(&user)), r#"User { name: "ann" }"#);
/// ```
pub use frame_assert_macros::Model;

/// Makes the getters of an impl block the parts of its type's model.
///
/// A getter returns a model, owned or borrowed, or an iterator. The block takes the options of a
/// [derived](derive@Model) type, and its methods those of the fields.
///
/// ```
/// use frame_assert::{assert_frame, model};
///
/// struct Bits(u8);
///
/// #[model]
/// impl Bits {
///     fn flags(&self) -> impl Iterator<Item = bool> {
///         (0..8).map(|bit| self.0 >> bit & 1 == 1)
///     }
/// }
///
/// let mut bits = Bits(0);
/// assert_frame!(bits, flags[3] => bits.0 |= 1 << 3);
/// ```
pub use frame_assert_macros::model;

/// Checks that a function changes nothing but these paths of the model.
///
/// | Path | May change |
/// |---|---|
/// | `players`, `board.places`, `state.Running.ticks` | That part, and all inside it |
/// | `items[i]`, `accounts[from, to].balance`, `[(x, y)]` | The elements at those keys |
/// | `rows[*].total`, `items[a..b]`, `items[in &ids]` | Every key, a range, those yielded |
/// | `entries[key, ?]`, `slots[result]` | Any one key; a key known after the call |
/// | `orders[id].{status, updated}` | Both paths |
/// | `orders[new id]`, `log[new *]` | That key may appear, but no entry may change or go |
/// | `*` | Anything |
///
/// A guard, `if condition`, may follow the paths, and then the options `view = name`, `watch = expr`,
/// `check = always | never | sampled | if condition`, `accept = finding` and `crate = path`. On an impl block, `#[frame]` makes each
/// bare `&self` method an [`observer`], and asks for a frame on each `&mut self` one.
///
/// ```
/// use frame_assert::{Model, frame};
///
/// #[derive(Model)]
/// struct Stock(Vec<u32>);
///
/// impl Stock {
///     /// A call that fails changes nothing.
///     #[frame([shelf] if result.is_some())]
///     fn take(&mut self, shelf: usize) -> Option<u32> {
///         self.0[shelf] = self.0[shelf].checked_sub(1)?;
///         Some(self.0[shelf])
///     }
/// }
///
/// assert_eq!(Stock(vec![0, 2]).take(1), Some(1));
/// ```
pub use frame_assert_macros::frame;

/// Checks that a function changes nothing. It takes the options of [`frame`](macro@frame).
///
/// ```should_panic
/// use std::cell::Cell;
///
/// #[frame_assert::observer]
/// fn peek(counter: &Cell<u32>) -> u32 {
///     counter.replace(0)
/// }
///
/// peek(&Cell::new(1)); // counter: 1 -> 0
/// ```
pub use frame_assert_macros::observer;

/// Evaluates an expression, and checks that it changes only these paths of a model. It is always on.
///
/// The first argument is evaluated before and after. The paths and guard are those of [`frame`](macro@frame).
///
/// ```
/// use frame_assert::assert_frame;
///
/// let mut items = vec![3, 1, 2];
/// assert_frame!(items, [0, 1] => items.swap(0, 1));
/// let total: u8 = assert_frame!(items => items.iter().sum());
/// assert_eq!(total, 6);
/// ```
#[macro_export]
macro_rules! assert_frame {
    ($($input:tt)*) => { $crate::__assert_frame!($crate, $($input)*) };
}

/// Takes a [`Snapshot`] with a wildcard at each of these paths.
///
/// ```
/// use frame_assert::{Snapshot, snapshot};
///
/// let mut grid = [[1, 2], [3, 4]];
/// let pattern = snapshot!(grid, [(0, *)]);
/// grid[0].fill(0);
/// assert_eq!(pattern, Snapshot::of(&grid));
/// ```
#[macro_export]
macro_rules! snapshot {
    ($($input:tt)*) => { $crate::__snapshot!($crate, $($input)*) };
}

/// A type with an abstract value, which frames speak of.
///
/// [Derive it](derive@Model), give the type [getters](macro@model), or implement it. No impl, however
/// wrong, can cause undefined behaviour.
///
/// ```
/// use frame_assert::{Describer, Model, assert_frame, shape};
///
/// struct Bits(u8);
///
/// impl Model for Bits {
///     type Shape = shape::Set<<u8 as Model>::Shape>;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.elements((0..8_u8).filter(|bit| self.0 >> bit & 1 == 1));
///     }
/// }
///
/// let mut bits = Bits(0);
/// assert_frame!(bits, [3] => bits.0 |= 1 << 3);
/// ```
pub use frame_assert_core::Model;

/// Takes the description of one value. Its [`shape`] decides which methods it has.
///
/// ```
/// use frame_assert::{Describer, Model, Snapshot};
///
/// struct Cents(u64);
///
/// impl Model for Cents {
///     type Shape = <u64 as Model>::Shape;
///
///     fn describe(&self, to: Describer<'_, Self::Shape>) {
///         to.value(&self.0);
///     }
/// }
///
/// assert_eq!(format!("{:?}", Snapshot::of(&Cents(250))), "250");
/// ```
pub use frame_assert_core::Describer;

/// The model of a value at one moment. It is not `Eq`, because wildcards are not transitive.
///
/// ```
/// use frame_assert::Snapshot;
///
/// let mut items = vec![1, 2];
/// let before = Snapshot::of(&items);
/// items.reserve(100);
/// assert_eq!(before, Snapshot::of(&items));
/// assert_eq!(format!("{before:?}"), "[1, 2]");
/// ```
pub use frame_assert_core::Snapshot;

/// A model that matches every value. It cannot be a key.
///
/// ```
/// use frame_assert::{Any, Snapshot};
///
/// assert_eq!(Snapshot::of(&(1, Any)), Snapshot::of(&(1, "anything")));
/// ```
pub use frame_assert_core::Any;

/// Runs `action`, and returns the first violation on this thread in place of its panic.
///
/// The handler is not called, and other panics pass through. It needs unwinding.
///
/// # Errors
///
/// If a check fails.
///
/// ```
/// use frame_assert::{assert_frame, catch};
///
/// let mut count = 0;
/// assert_eq!(catch(|| assert_frame!(count => count + 1)).unwrap(), 1);
/// assert!(catch(|| assert_frame!(count => count += 1)).is_err());
/// ```
#[cfg(feature = "std")]
pub use frame_assert_core::catch;

/// Calls `handler` for each violation, on any thread, in place of the panic. It replaces the last handler.
///
/// ```
/// frame_assert::on_violation(|violation| eprintln!("{}: {violation}", violation.location()));
///
/// let mut count = 0;
/// frame_assert::assert_frame!(count => count += 1);
/// assert_eq!(count, 1);
/// ```
pub use frame_assert_core::on_violation;

/// Runs `action` with no check on this thread. It is for filling a large state before a test.
///
/// A checked call that encloses it still answers for what it writes.
///
/// ```
/// use frame_assert::{assert_frame, unchecked};
///
/// let mut items = Vec::new();
/// unchecked(|| assert_frame!(items => items.extend(0..1000)));
/// assert_eq!(items.len(), 1000);
/// ```
pub use frame_assert_core::unchecked;

/// A check that failed. Its `Display` is the report.
///
/// ```
/// use frame_assert::{assert_frame, catch};
///
/// let mut items = vec![1, 2, 3];
/// let violation = catch(|| assert_frame!(items, [0] => items.reverse())).unwrap_err();
/// assert_eq!(violation.change_count(), 1);
/// assert!(violation.to_string().ends_with("[2]: 3 -> 1"));
/// ```
pub use frame_assert_core::Violation;

/// Which kind of check failed.
///
/// ```
/// use frame_assert::{ViolationKind, catch, requires};
///
/// #[requires(divisor != 0)]
/// fn share(divisor: u32) -> u32 {
///     60 / divisor
/// }
///
/// assert_eq!(catch(|| share(0)).unwrap_err().kind(), ViolationKind::Precondition);
/// ```
pub use frame_assert_core::ViolationKind;

/// One change outside a frame. Its `Display` is its line in the report.
///
/// ```
/// use frame_assert::{assert_frame, catch};
///
/// let mut items = vec![1];
/// let violation = catch(|| assert_frame!(items => items.push(2))).unwrap_err();
/// let change = &violation.changes()[0];
/// assert_eq!((change.path(), change.before(), change.after()), ("[1]", None, Some("2")));
/// ```
pub use frame_assert_core::Change;
