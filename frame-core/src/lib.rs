//! The runtime of `frame-assert`. Depend on that crate, not this one: it has the docs of the public items.
//!
//! A check walks a model (`model`, `models`, `walk`) onto a `tape` before the body, and compares it
//! in step afterwards, under a `mask`. Only if that fails are both states `read` back and compared
//! in full (`diff`) for a `report`.

#![no_std]
#![expect(
    clippy::inline_always,
    clippy::redundant_pattern_matching,
    clippy::comparison_to_empty,
    clippy::implicit_saturating_sub,
    clippy::manual_map,
    clippy::cast_lossless,
    clippy::ptr_as_ptr,
    reason = "checks mostly run unoptimised, where every call that is left costs more than its work"
)]

extern crate alloc;
#[cfg(any(feature = "std", frame_assert_audit))]
extern crate std;

mod adapt;
#[cfg(frame_assert_audit)]
#[doc(hidden)]
pub mod audit;
mod check;
mod diff;
mod digest;
#[doc(hidden)]
pub mod expansion;
mod host;
mod key;
mod mask;
mod model;
mod models;
mod overlap;
mod read;
mod report;
mod schema;
mod shape;
mod site;
mod snapshot;
mod stack;
mod tape;
mod unbounded;
mod walk;

pub use adapt::{AsMap, AsOrderedMap, AsSeq, AsSet, ByDebug, Identity};
#[cfg(feature = "std")]
pub use check::raise::catch;
pub use check::raise::on_violation;
pub use model::{Describer, Model};
#[cfg(feature = "serde")]
pub use models::foreign::serialized::BySerde;
pub use report::violation::{Change, Violation, ViolationKind};
pub use shape::{Map, Opaque, Seq, Set, Shape};
pub use snapshot::{Any, Snapshot};
