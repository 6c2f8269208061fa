//! The models of std's types and of other crates', and the adapters.
//!
//! Each container is written once, as an adapter around the adapters of its contents. Its own
//! model is that adapter around `Own`.

pub(crate) mod adapters;
pub(crate) mod cells;
mod collections;
pub(crate) mod foreign;
pub(crate) mod leaves;
mod pointers;
mod records;
pub(crate) mod slices;
pub(crate) mod unbounded;
