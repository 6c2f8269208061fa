//! The life of one checked call.

pub(crate) mod cancel;
pub(crate) mod condition;
pub(crate) mod exit;
pub(crate) mod follow;
pub(crate) mod frame;
pub(crate) mod invariant;
mod laws;
mod local;
pub(crate) mod log;
pub(crate) mod meter;
pub(crate) mod proof;
pub(crate) mod raise;
mod reserve;
mod sharing;
pub(crate) mod site;
mod skipped;
pub(crate) mod snapshot;
pub(crate) mod task;
mod verdict;
#[cfg(feature = "explore")]
pub(crate) mod witness;
