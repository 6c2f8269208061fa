//! Adapters: other ways to see a value than its own model, for `#[model(as = Adapter)]`.
//!
//! They nest inside std containers, with `_` for "its own model": `HashMap<ByDebug, Vec<_>>`.
//! [`AsSeq`] and [`AsMap`] take adapters for their elements in the same way: `AsSeq<ByDebug>`, `AsMap<ByDebug, _>`.

/// Sees a pointer as its address. One that is freed and reused within the call looks unchanged.
///
/// ```
/// use frame_assert::{Model, adapt::Identity, assert_frame};
/// use std::{cell::Cell, rc::Rc};
///
/// #[derive(Model)]
/// struct Handle(#[model(as = Identity)] Rc<Cell<u8>>);
///
/// let handle = Handle(Rc::default());
/// assert_frame!(handle => handle.0.set(1));
/// ```
pub use frame_assert_core::Identity;

/// Sees a value as its `Debug` text, and so only what that shows.
///
/// ```
/// use frame_assert::{Model, Snapshot, adapt::ByDebug};
///
/// #[derive(Debug)]
/// struct Foreign(u8);
///
/// #[derive(Model)]
/// struct Mine {
///     #[model(as = Vec<ByDebug>)]
///     all: Vec<Foreign>,
/// }
///
/// assert_eq!(format!("{:?}", Snapshot::of(&Mine { all: vec![Foreign(1)] })), "Mine { all: [Foreign(1)] }");
/// ```
pub use frame_assert_core::ByDebug;

/// Sees a value as its `Serialize` structure. Maps, `HashSet` and `BinaryHeap` are taken in any order.
///
/// ```
/// use frame_assert::{Model, adapt::BySerde, assert_frame, catch};
///
/// #[derive(serde::Serialize)]
/// struct Config {
///     port: u16,
/// }
///
/// #[derive(Model)]
/// struct Server {
///     #[model(as = BySerde)]
///     config: Config,
/// }
///
/// let mut server = Server { config: Config { port: 80 } };
/// let violation = catch(|| assert_frame!(server => server.config.port = 81)).unwrap_err();
/// assert_eq!(violation.changes()[0].to_string(), "config.port: 80 -> 81");
/// ```
#[cfg(feature = "serde")]
pub use frame_assert_core::BySerde;

/// Sees a value as what iterating over a reference to it yields, in order.
///
/// ```
/// use frame_assert::{Model, adapt::AsSeq, assert_frame};
/// use std::collections::BTreeSet;
///
/// #[derive(Model)]
/// struct Ranking(#[model(as = AsSeq)] BTreeSet<u8>);
///
/// let mut ranking = Ranking([1, 2].into());
/// assert_frame!(ranking, [2] => ranking.0.insert(9));
/// ```
pub use frame_assert_core::AsSeq;

/// Sees a value as what iterating over a reference to it yields, in any order, with duplicates counted.
///
/// ```
/// use frame_assert::{Model, adapt::AsSet, assert_frame};
///
/// #[derive(Model)]
/// struct Tags(#[model(as = AsSet)] Vec<char>);
///
/// let mut tags = Tags(vec!['a', 'b', 'c']);
/// assert_frame!(tags, ['a'] => tags.0.swap_remove(0));
/// ```
pub use frame_assert_core::AsSet;

/// Sees a value as the key-value pairs that iterating over a reference to it yields, in any order.
/// The values of a repeated key keep theirs.
///
/// ```
/// use frame_assert::{Model, adapt::AsMap, assert_frame};
///
/// #[derive(Model)]
/// struct Headers(#[model(as = AsMap)] Vec<(String, u8)>);
///
/// let mut headers = Headers(vec![("age".into(), 1)]);
/// assert_frame!(headers, ["size"] => headers.0.insert(0, ("size".into(), 2)));
/// ```
pub use frame_assert_core::AsMap;

/// As [`AsMap`], and the keys outside the frame must keep their order among themselves.
///
/// ```
/// use frame_assert::{Model, adapt::AsOrderedMap, assert_frame, catch};
///
/// #[derive(Model)]
/// struct Recent(#[model(as = AsOrderedMap)] Vec<(char, u8)>);
///
/// let mut recent = Recent(vec![('a', 1), ('b', 2), ('c', 3)]);
/// assert_frame!(recent, ['c'] => recent.0.rotate_right(1));
/// assert!(catch(|| assert_frame!(recent, ['c'] => recent.0.reverse())).is_err());
/// ```
pub use frame_assert_core::AsOrderedMap;
