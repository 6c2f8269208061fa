//! Algebraic specifications.
//!
//! `lex` and `parse` read a module, and `theory`, `terms` and `axioms` analyze it. `declare` turns
//! each specification into a macro that carries its text, so that a `mapping` can analyze it again
//! and write its `tables` for the runtime.

mod axioms;
pub mod declare;
mod gaps;
mod lex;
pub mod mapping;
mod parse;
mod tables;
mod terms;
mod theory;
