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
    clippy::manual_assert_eq,
    clippy::needless_bool,
    clippy::type_complexity,
    clippy::unused_async_trait_impl,
    reason = "signatures, types and bodies are chosen for their shapes"
)]

mod adapters;
mod blind_spots;
mod blocks;
mod borrows;
mod conditions;
#[path = "../consumers/corpus.rs"]
mod corpus;
mod derive;
mod exits;
mod faults;
mod futures;
mod getters;
mod graphs;
mod guards;
mod inline;
mod invariants;
mod keys;
mod limits;
mod manual;
mod notes;
mod parameters;
mod parts;
mod paths;
mod reaches;
mod reports;
mod secret_conditions;
mod secret_parameters;
mod secrets;
mod shapes;
mod sharing;
mod shortcuts;
mod shorthands;
mod skipping;
mod spelling;
mod std_types;
mod support;
mod switching;
mod threads;
mod traits;
mod type_invariants;
mod unaltered;
mod watched;
