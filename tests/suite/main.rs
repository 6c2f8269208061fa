//! The product as its users meet it, one module a topic.

#![expect(
    clippy::needless_pass_by_value,
    clippy::trivially_copy_pass_by_ref,
    clippy::needless_arbitrary_self_type,
    clippy::needless_return,
    clippy::needless_question_mark,
    clippy::explicit_auto_deref,
    clippy::zero_sized_map_values,
    clippy::drain_collect,
    reason = "signatures, types and bodies are chosen for their shapes"
)]

mod adapters;
mod blocks;
mod borrows;
mod conditions;
mod corners;
mod derive;
mod faults;
mod getters;
mod guards;
mod inline;
mod invariants;
mod limits;
mod manual;
mod parameters;
mod paths;
mod reports;
mod secrets;
mod shapes;
mod shortcuts;
mod std_types;
mod support;
mod switching;
mod threads;
mod traits;
mod watched;
