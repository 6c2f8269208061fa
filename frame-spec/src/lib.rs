//! The runtime of `frame-assert`'s specifications. Turn on that crate's `spec` feature to use it.
//!
//! A mapping puts values in a `store` and connects its methods to a `machine`, which evaluates the
//! terms of a `theory`. The `monitor` checks the `instances` of the axioms around one call, and
//! `generate` those along random sequences of calls.

mod convert;
mod generate;
mod instances;
mod machine;
mod monitor;
mod report;
mod sequence;
mod store;
mod theory;

pub use convert::{Convert, IfFallible, IfInfallible, Int, Integer, Partial, Returned};
pub use generate::Settings;
pub use machine::{Machine, Refines, Spec};
pub use store::{Call, Outcome, Store};
pub use theory::{Axiom, Builtin, Method, Operation, Receiver, Term, Theory, Value};
