//! The life of one checked call.

pub(crate) mod condition;
pub(crate) mod frame;
pub(crate) mod invariant;
mod local;
pub(crate) mod log;
pub(crate) mod raise;
mod sharing;
pub(crate) mod site;
pub(crate) mod snapshot;
pub(crate) mod task;
mod verdict;
