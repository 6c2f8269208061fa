//! The walk over a live model, which records it or compares it in step with the record.
//!
//! The comparison may be too strict, never too lax. It passes what is byte for byte the same, and
//! what the mask plainly allows. Anything else (a rehash, a `?`, a real violation) only sets
//! `differs`, and the full comparison decides.

pub(crate) mod items;
pub(crate) mod parts;
pub(crate) mod reach;
mod seen;
mod state;

pub(crate) use state::Anchor;
pub use state::Walk;
