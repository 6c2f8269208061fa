//! Turns what a comparison found into a [`Violation`](violation::Violation), and raises it.

pub(crate) mod condition;
mod cut;
pub(crate) mod frame;
pub(crate) mod raise;
pub(crate) mod render;
pub(crate) mod violation;
