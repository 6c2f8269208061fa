//! The full comparison of two recorded values under a mask. It has the last word on every check
//! that did not pass in step, and on every `Snapshot`.

mod choices;
mod collections;
mod engine;
mod findings;
mod pairing;

pub(crate) use engine::Diff;
pub(crate) use findings::{Findings, Found, Segment, What};
