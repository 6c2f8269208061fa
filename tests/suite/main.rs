//! The product as its users meet it, one module a topic.

#![expect(
    clippy::unused_self,
    clippy::needless_pass_by_value,
    clippy::unnecessary_wraps,
    clippy::linkedlist,
    clippy::type_complexity,
    clippy::mutable_key_type,
    reason = "signatures and types are chosen for their shapes"
)]

mod adapters;
mod borrows;
mod conditions;
mod derive;
mod faults;
mod getters;
mod guards;
mod inline;
mod invariants;
mod limits;
mod paths;
mod reports;
mod shapes;
mod shortcuts;
mod std_types;
mod support;
mod switching;
mod threads;
mod traits;
mod watched;
