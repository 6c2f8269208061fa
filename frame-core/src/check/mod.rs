//! The life of one check: a snapshot before the body, and a comparison after it.

pub(crate) mod condition;
pub(crate) mod phases;
pub(crate) mod raise;
pub(crate) mod run;
pub(crate) mod thread;
