//! Checks on functions and expressions.
//!
//! Each `attribute` leaves a `marker`, and the last to run reads them all into a `plan`. From that
//! come the `hooks`, which are the code before and after the body, and `wrap` puts them around it.

pub mod attribute;
mod docs;
mod function;
mod hooks;
pub mod inline;
pub mod marker;
mod plan;
pub mod traits;
mod wrap;
