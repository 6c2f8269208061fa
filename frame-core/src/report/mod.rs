//! Turns what a comparison found into a [`Violation`](violation::Violation).

pub(crate) mod condition;
pub(crate) mod cut;
pub(crate) mod frame;
pub(crate) mod render;
pub(crate) mod secrets;
pub(crate) mod violation;
