//! The runtime of `frame-assert`'s specifications and of `explore!`. Turn on that crate's features to use it.
//!
//! A mapping puts values in a `store` and connects its methods to a `machine`, which evaluates the
//! terms of a `theory`. The `monitor` checks the `instances` of the axioms around one call, and
//! `generate` those along random sequences of calls. `search` finds and shrinks such sequences, for `explore` too.

mod choices;
mod convert;
#[cfg(feature = "explore")]
pub mod explore;
mod generate;
mod instances;
mod machine;
mod monitor;
mod quiet;
mod report;
mod search;
mod sequence;
mod store;
mod theory;

pub use convert::{Convert, IfFallible, IfInfallible, Int, Integer, Partial, Returned};
pub use machine::{Machine, Refines, Spec};
pub use search::{Settings, now};
pub use store::{Call, Outcome, Store};
pub use theory::{Axiom, Builtin, Method, Operation, Receiver, Term, Theory, Value};
