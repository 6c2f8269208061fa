//! The runtime of `frame-assert`. Depend on that crate, not this one: it has the docs of the public items.
//!
//! A `check` records a `model` on a `tape` before the body and again after it. `diff` compares the
//! two under the frame's `mask`, and `report` spells out what it finds. The modules are declared in
//! the order of their imports: each uses only those above it.
#![no_std]
#![deny(unsafe_code)]
#![cfg_attr(
    not(target_has_atomic = "ptr"),
    allow(unused_imports, dead_code, reason = "some models are left out there")
)]
#![expect(
    clippy::inline_always,
    clippy::redundant_pattern_matching,
    clippy::cast_lossless,
    clippy::ptr_as_ptr,
    clippy::question_mark,
    reason = "checks mostly run unoptimised, where every call that is left costs more than its work"
)]

extern crate alloc;
#[cfg(any(feature = "std", frame_assert_audit))]
extern crate std;

// Threads, locks and the stack, with and without std.
mod host;

// A stack and a hash table that are quick when unoptimised.
mod buffers;

// What recorded bytes mean.
mod schema;

// Writing and reading those bytes.
mod tape;

// The matcher of a frame's paths.
mod mask;

// The `Model` trait, its shapes, and the walk that records a value.
mod model;

// The models of core, alloc, std and other crates, and the adapters.
mod impls;

// The typed chain of calls that builds a mask.
mod path;

// From two recorded values to their changes.
mod diff;

// The old values of the places that a body writes to.
mod notes;
// From changes to text.
mod report;

// The life of one checked call.
mod check;

// What `cargo frame` is told of each check.
#[cfg(frame_assert_audit)]
#[doc(hidden)]
pub mod audit;

// What expansions name.
#[doc(hidden)]
pub mod private;

pub use check::cancel::cancel_everywhere;
pub use check::meter::unchecked;
#[cfg(feature = "std")]
pub use check::raise::catch;
pub use check::raise::on_violation;
pub use check::snapshot::Snapshot;
pub use impls::adapters::{ByDebug, Identity};
#[cfg(feature = "serde")]
pub use impls::foreign::serialized::BySerde;
pub use impls::leaves::Any;
pub use model::shape::{Map, Opaque, Seq, Set, Shape};
pub use model::{AsMap, AsOrderedMap, AsSeq, AsSet, Describer, Model};
pub use report::violation::{Change, Violation, ViolationKind};
