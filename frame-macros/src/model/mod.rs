//! `#[derive(Model)]` and `#[model]`: read the options, list the parts, write the impls.

pub mod derive;
mod emit;
mod gates;
pub mod getters;
pub mod options;
mod parts;
mod shape;
mod subject;
pub mod traits;
mod types;
mod walk;
