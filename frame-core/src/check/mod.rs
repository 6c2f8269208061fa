//! The life of one check: a snapshot before the body, and a comparison after it.

pub(crate) mod condition;
pub(crate) mod phases;
mod pool;
pub(crate) mod run;
