//! `check_spec!`: random sequences of operations, and the search for a shortest one that fails.

use std::cell::Cell;
use std::sync::Once;

use frame_assert_core::ViolationKind;
use frame_assert_core::private::Suspension;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

use crate::instances::{Fault, Sample};
use crate::machine::Machine;
use crate::sequence::{Counterexample, Runner, Step};
use crate::theory::{INT, MAIN, Value};

/// The most steps in a sequence, and the most sequences that are tried in search of a shorter one.
const LONGEST: usize = 72;
const SEARCHED: usize = 1500;
/// The most candidates that proptest's own shrinking tries.
const SHRUNK: usize = 400;

thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });

/// Keeps the panics of this thread from being printed: a search meets the same one hundreds of times.
struct Quiet;

impl Quiet {
    fn new() -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let print = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                if !IS_QUIET.get() {
                    print(panic);
                }
            }));
        });
        IS_QUIET.set(true);
        Self
    }
}

impl Drop for Quiet {
    fn drop(&mut self) {
        IS_QUIET.set(false);
    }
}

pub struct Settings {
    pub seed: u64,
    /// How many sequences are run.
    pub cases: u32,
}

impl Settings {
    pub const DEFAULT: Self = Self { seed: 1, cases: 48 };

    /// # Panics
    ///
    /// If `FRAME_SPEC_SEED` is not a number.
    #[must_use]
    pub fn or_from_environment(self) -> Self {
        Self {
            seed: std::env::var("FRAME_SPEC_SEED")
                .map_or(self.seed, |seed| seed.parse().expect("FRAME_SPEC_SEED is a number")),
            ..self
        }
    }

    fn runner(&self) -> TestRunner {
        let config = Config {
            cases: self.cases,
            failure_persistence: None,
            max_shrink_iters: u32::MAX - 1,
            ..Config::default()
        };
        TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &self.seed.to_le_bytes().repeat(4)))
    }

    /// A small pool: the three simplest values of a type, and one that is not simple.
    #[must_use]
    pub fn elements<T: Arbitrary + PartialEq>(&self) -> Vec<T> {
        let (mut runner, mut pool) = (self.runner(), Vec::new());
        for mut tree in (0..40).filter_map(|_| any::<T>().new_tree(&mut runner).ok()) {
            let (mut simplest, mut steps) = (tree.current(), 0..if pool.len() < 3 { 500 } else { 0 });
            while steps.next().is_some()
                && if pool.contains(&tree.current()) { tree.complicate() } else { tree.simplify() }
            {
                simplest = Some(tree.current()).filter(|value| !pool.contains(value)).unwrap_or(simplest);
            }
            if pool.len() < 4 && !pool.contains(&simplest) {
                pool.push(simplest);
            }
        }
        pool
    }
}

impl Machine<'_> {
    /// `elements` holds the values of each parameter.
    ///
    /// # Panics
    ///
    /// If no value can be made, or an axiom was never tested.
    #[track_caller]
    pub fn check(&self, settings: &Settings, elements: &[Vec<Value>]) {
        let _suspension = Suspension::begin();
        let mut runner = Runner { machine: self, pools: Sample::new(self) };
        runner.pools.0[MAIN + 1..][..elements.len()].clone_from_slice(elements);
        for sort in (MAIN + 1 + elements.len()..self.theory.sorts.len()).rev() {
            runner.fill_pool(sort);
        }
        let name = self.type_name();
        assert!(
            !runner.makers(MAIN, true).is_empty(),
            "cannot test `{name}`: nothing makes a first value; map a function such as `new` to a constructor, with `#[op(..)]`"
        );
        let tested = std::cell::RefCell::new(vec![false; self.theory.axioms.len()]);
        // Proptest would print a notice at a limit of its own. Past this one, its candidates just pass.
        let shrunk = Cell::new(0);
        let run = |steps: Vec<Step>| {
            let has_failed = shrunk.get() <= SHRUNK && runner.run(&steps, false, &mut tested.borrow_mut()).is_err();
            shrunk.set(shrunk.get() + usize::from(has_failed || shrunk.get() > 0));
            if has_failed { Err(TestCaseError::fail("")) } else { Ok(()) }
        };
        let quiet = Quiet::new();
        if let Err(TestError::Fail(_, steps)) = settings.runner().run(&runner.sequences(), run) {
            let found = runner.run(&steps, false, &mut tested.borrow_mut()).err();
            let Some(found) = found else {
                drop(quiet);
                panic!("cannot test `{name}`: the same calls failed once and passed once")
            };
            let found = runner.shortest(found);
            let Counterexample { fault, calls, .. } = runner.with_its_numbers(found);
            drop(quiet);
            let report = format!(
                "{}\n  shortest sequence: {}\n  seed: {}",
                self.explain(&fault),
                self.sequence(calls, &fault),
                settings.seed
            );
            return self.raise(ViolationKind::Axiom, None, report);
        }
        drop(quiet);
        let mut untested: Vec<_> = self
            .theory
            .axioms
            .iter()
            .zip(tested.into_inner())
            .filter(|(_, is_tested)| !is_tested)
            .map(|(axiom, _)| axiom.text)
            .collect();
        untested.dedup();
        assert!(
            untested.is_empty(),
            "an axiom was not tested on `{name}`, because its condition was never met:\n  {}",
            untested.join("\n  ")
        );
    }
}

impl Runner<'_, '_> {
    /// Makes a few values of another specification's sort, by its own operations.
    fn fill_pool(&mut self, sort: usize) {
        let mut made = Vec::new();
        for number in 0..12 {
            made.extend(self.step(sort, &made, (number / 3, [number; 3])).1.ok().flatten());
        }
        for value in made {
            self.pools.add(self.machine, value);
        }
    }

    /// Some sequences favour one method, so that values grow large too.
    fn sequences(&self) -> impl Strategy<Value = Vec<Step>> + use<> {
        let methods =
            u8::try_from(self.makers(MAIN, false).len().max(self.makers(MAIN, true).len())).unwrap_or(u8::MAX);
        let steps = prop::collection::vec((0..methods, any::<[u8; 3]>(), 0..8_u8), 1..=LONGEST);
        (0..methods, 0..=8_u8, steps).prop_map(|(favourite, bias, steps)| {
            steps
                .into_iter()
                .map(|(method, picks, odds)| (if odds < bias { favourite } else { method }, picks))
                .collect()
        })
    }

    fn fails(&self, steps: &[Step]) -> Option<Counterexample> {
        self.run(steps, true, &mut vec![false; self.machine.theory.axioms.len()]).err()
    }

    /// Drops steps, singly and in pairs, and then tries every shorter sequence that there is time for.
    fn shortest(&self, mut best: Counterexample) -> Counterexample {
        let without = |steps: &[Step], a: usize, b: usize| {
            steps
                .iter()
                .enumerate()
                .filter(|(index, _)| ![a, b].contains(index))
                .map(|(_, step)| *step)
                .collect::<Vec<_>>()
        };
        loop {
            let pairs = (1..best.steps.len()).flat_map(|a| (a..best.steps.len()).map(move |b| (a, b)));
            let Some(shorter) = pairs.take(SEARCHED).find_map(|(a, b)| self.fails(&without(&best.steps, a, b))) else {
                break;
            };
            best = shorter;
        }
        let mut queue = std::collections::VecDeque::from([Vec::new()]);
        for _ in 0..SEARCHED {
            let Some(steps) = queue.pop_front().filter(|steps: &Vec<Step>| steps.len() <= best.steps.len()) else {
                break;
            };
            if let Some(found) = self.fails(&steps) {
                return found;
            }
            if queue.len() < SEARCHED {
                queue.extend(self.next_steps(steps.len()).map(|step| [&steps[..], &[step]].concat()));
            }
        }
        best
    }

    /// A large number takes many steps to reach. So it is offered outright, and then made as small as will do.
    fn with_its_numbers(&mut self, mut best: Counterexample) -> Counterexample {
        let variables = if let Fault::Axiom { variables, .. } = &*best.fault { &variables[..] } else { &[] };
        let values = variables.iter().chain(best.calls.iter().flat_map(|call| &call.1));
        let numbers = values.filter_map(|value| if let Value::Int(int) = *value { Some(int) } else { None });
        let Some(mut high) = numbers.max().filter(|&largest| largest > 2) else { return best };
        self.pools.0[INT].push(Value::Int(high));
        let len = best.steps.len();
        best = self.shortest(best);
        let mut low = if best.steps.len() < len { 0 } else { high };
        while low < high {
            let middle = low + (high - low) / 2;
            self.pools.0[INT][1] = Value::Int(middle);
            match self.fails(&best.steps) {
                Some(found) => (best, high) = (found, middle),
                None => low = middle + 1,
            }
        }
        best
    }

    /// Every step that may follow so many others.
    fn next_steps(&self, len: usize) -> impl Iterator<Item = Step> {
        (0..).zip(self.makers(MAIN, len == 0)).flat_map(move |(number, method)| {
            let parameters = self.machine.theory.operations[self.machine.methods[method].operation].parameters;
            let choices = |position: usize| {
                0..parameters.get(position).map_or(1, |&sort| {
                    u8::try_from(self.range(sort, MAIN, &vec![Value::Absent; len]).len().max(1)).unwrap_or(u8::MAX)
                })
            };
            let (first, second, third) = (choices(1), choices(2), choices(3));
            first
                .flat_map(move |a| second.clone().map(move |b| (a, b)))
                .flat_map(move |(a, b)| third.clone().map(move |c| (number, [a, b, c])))
        })
    }
}
