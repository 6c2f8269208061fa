//! Two collections for the hot paths. Unoptimised, std's make several calls for each operation, and
//! `alloc` has no hash table at all.

mod stack;
mod table;

pub(crate) use stack::Stack;
pub(crate) use table::Table;
