//! Compares two recorded values under a mask.
//!
//! `quick` goes through both in step, and passes most correct calls without allocating. Where it
//! cannot, the `engine` has the last word: it settles hash order, shared objects and `?`, and lists
//! the changes.

mod choices;
mod collections;
mod engine;
mod findings;
mod graph;
mod order;
mod pairing;
mod quick;

pub(crate) use engine::{Diff, Root};
pub(crate) use findings::{Findings, Found, Segment, Trail, What};
pub(crate) use quick::{aliases_are_unchanged, passes};
