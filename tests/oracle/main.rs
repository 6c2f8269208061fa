//! Compares the engine with a slow, plain reference, on random values, edits and frames.
//!
//! `PROPTEST_CASES` sets how many cases run, and `ORACLE_SEED` which.

mod frames;
mod interleavings;
mod reference;
mod values;

use frame_assert::__private::{Check, Held, Site, Type, probing::*};
use frame_assert::{Snapshot, Violation, catch};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use frames::Frame;
use reference::Sharing;
use values::{Plain, Root};

/// The random choices that a case is made from. Fewer and smaller ones make a simpler case.
struct Dice(std::vec::IntoIter<u8>);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % bound.max(1)
    }

    fn byte(&mut self, bound: u8) -> u8 {
        self.0.next().unwrap_or(0) % bound
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == chances - 1
    }

    fn many<T, C: FromIterator<T>>(&mut self, most: usize, mut each: impl FnMut(&mut Self) -> T) -> C {
        (0..self.below(most + 1)).map(|_| each(self)).collect()
    }
}

fn config(cases: u32) -> Config {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (cases, seed): (u32, u32) = (number("PROPTEST_CASES", cases), number("ORACLE_SEED", 1));
    Config { cases, rng_seed: RngSeed::Fixed(seed.into()), failure_persistence: None, ..Config::default() }
}

/// Runs one case, and says whether it was a violation and whether anything changed.
fn case(values: &[u8], edits: &[u8], frame: &[u8]) -> Result<(bool, bool), TestCaseError> {
    let dice = |bytes: &[u8]| Dice(Vec::from(bytes).into_iter());
    // A rehearsal gives the reference its two states, and the frame something to speak of.
    let (mut rehearsal, _) = Root::random(&mut dice(values));
    let old = rehearsal.plain();
    let fields = rehearsal.edit(&mut dice(edits));
    let new = rehearsal.plain();
    let frame = Frame::random(&old, &new, &mut dice(frame));
    let sharing = Sharing::of(&old, &frame);
    let mut expected = reference::changes(&old, &new, &frame, &sharing);
    let at_every_path = reference::changes(&old, &new, &frame, &Sharing::default());

    let (mut root, has_aliases) = Root::random(&mut dice(values));
    let pattern = Snapshot::pattern(&root, |check| frame.allow(check));
    let fields = fields.leak().chunks(1).collect::<Vec<_>>().leak();
    let site = if edits.len().is_multiple_of(2) {
        Site::new("edit", "..")
    } else {
        <Type<Root>>::BODY.site("edit", "..", fields)
    };
    let site = Box::leak(Box::new(site));
    let verdict = catch(|| {
        let mut check = Check::new(site, true);
        if check.is_on() {
            frame.allow(&mut check);
            check.snapshot(0, &root, Held::Alone);
        }
        root.edit(&mut dice(edits));
        check.assert_unchanged(0, &root);
    });

    let is_cut = verdict.as_ref().is_err_and(|violation| violation.change_count() > violation.changes().len());
    let mut found: Vec<_> =
        verdict.err().iter().flat_map(Violation::changes).map(|change| change.path().to_owned()).collect();
    for paths in [&mut found, &mut expected] {
        paths.sort();
        paths.dedup();
    }
    let context = format!("\nold: {old:?}\nnew: {new:?}\nframe: {frame:?}\nfound: {found:?}\nexpected: {expected:?}");
    let may_find_more = has_aliases && sharing.is_displaced.get() && !at_every_path.is_empty();
    prop_assert!(found.is_empty() == expected.is_empty() || (may_find_more && expected.is_empty()), "{}", context);
    // A change that several paths lead to is reported at only one of them.
    prop_assert!(
        if has_aliases || is_cut {
            may_find_more || found.iter().all(|path| expected.contains(path))
        } else {
            found == expected
        },
        "{}",
        context
    );
    // Two snapshots do not know an object again that has lost all its pointers but one, and so compare it by value.
    let is_equal = pattern == Snapshot::of(&root);
    let may_differ = has_aliases && old.pointers() != new.pointers() && !at_every_path.is_empty();
    prop_assert!(is_equal == found.is_empty() || (may_differ && !is_equal), "{}", context);
    Ok((!expected.is_empty(), old != new))
}

#[test]
fn the_engine_agrees_with_the_reference() {
    let (config, cases) = (config(6000), config(6000).cases);
    let bytes = |len| prop::collection::vec(any::<u8>(), len);
    let tally = std::cell::RefCell::new([0; 3]);
    let outcome = proptest::test_runner::TestRunner::new(config).run(
        &(bytes(0..300), bytes(0..80), bytes(0..120)),
        |(values, edits, frame)| {
            let (is_violation, has_changed) = case(&values, &edits, &frame)?;
            tally.borrow_mut()[usize::from(is_violation) + usize::from(has_changed)] += 1;
            Ok(())
        },
    );
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let [unchanged, allowed, violations] = tally.into_inner();
    println!("{unchanged} unchanged, {allowed} changed within the frame, {violations} violations");
    assert!([unchanged, allowed, violations].iter().all(|&count| count > cases / 10), "the cases are lopsided");
}
