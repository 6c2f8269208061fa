//! Requires of generated bodies the same result, the same state and the same report, whether they take notes or are
//! walked whole. `NOTES_CASES` says on how many random states each runs.

#![cfg(test)]

#[allow(warnings, clippy::pedantic, clippy::all, clippy::duplicate_mod, reason = "the bodies are generated")]
mod noted {
    include!("state.rs");
    include!(concat!(env!("OUT_DIR"), "/noted.rs"));
}

#[allow(warnings, clippy::pedantic, clippy::all, clippy::duplicate_mod, reason = "the bodies are generated")]
mod walked {
    include!("state.rs");
    include!(concat!(env!("OUT_DIR"), "/walked.rs"));
}

use std::panic::{AssertUnwindSafe, catch_unwind};

use frame_assert::{Snapshot, catch};

type Method<State> = fn(&mut State, usize, usize) -> Option<usize>;

const METHODS: &[(&str, Method<noted::State>, Method<walked::State>)] = include!(concat!(env!("OUT_DIR"), "/list.rs"));

#[derive(Debug, PartialEq)]
enum Outcome {
    Returned(Option<usize>),
    Violated(String),
    Panicked(Option<String>),
}

fn outcome(call: impl FnOnce() -> Option<usize>) -> Outcome {
    match catch_unwind(AssertUnwindSafe(|| catch(call))) {
        Ok(Ok(result)) => Outcome::Returned(result),
        Ok(Err(violation)) => Outcome::Violated(format!("{violation}\n{:?}", violation.changes())),
        Err(panic) => Outcome::Panicked(panic.downcast_ref().cloned()),
    }
}

#[test]
fn notes_give_the_verdict_and_the_report_of_a_whole_walk() {
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_some_and(|place| place.file().ends_with("src/lib.rs")) {
            eprintln!("{panic}");
        }
    }));
    let (cases, mut tally) = (std::env::var("NOTES_CASES").map_or(12, |cases| cases.parse().unwrap()), [0; 3]);
    for (index, (source, with_notes, whole)) in (0..).zip(METHODS) {
        for seed in (0..cases).map(|case| index << 32 | case) {
            let (mut noted, mut walked, mut random) =
                (noted::State::random(seed), walked::State::random(seed), fastrand::Rng::with_seed(!seed));
            let (a, b) = (random.usize(..5), random.usize(..5));
            let (found, expected) = (outcome(|| with_notes(&mut noted, a, b)), outcome(|| whole(&mut walked, a, b)));
            assert_eq!(found, expected, "{source} with a = {a}, b = {b}, seed = {seed}");
            assert!(Snapshot::of(&noted) == Snapshot::of(&walked), "{source} left another state, with seed {seed}");
            tally[match found {
                Outcome::Returned(_) => 0,
                Outcome::Violated(_) => 1,
                Outcome::Panicked(_) => 2,
            }] += 1;
        }
    }
    println!("{} methods: {tally:?} calls passed, were violations and panicked", METHODS.len());
    assert!(tally[0] > tally[2] && tally[1] > tally[2], "the cases are lopsided: {tally:?}");
}
