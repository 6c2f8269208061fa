//! `check_spec!`: the values that it starts from, and its verdict.

use frame_assert_core::ViolationKind;
use frame_assert_core::private::Suspension;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::choices::Choices;
use crate::instances::{Fault, Sample};
use crate::machine::Machine;
use crate::quiet::Quiet;
use crate::search::{Found, Settings, now, search, shortest};
use crate::sequence::{Counterexample, Runner};
use crate::theory::{INT, MAIN, Value};

impl Settings {
    /// A small pool: the three simplest values of a type, and one that is not simple.
    #[must_use]
    pub fn elements<T: Arbitrary + PartialEq>(&self) -> Vec<T> {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &self.seed.to_le_bytes().repeat(4));
        let (mut runner, mut pool) = (TestRunner::new_with_rng(Config::default(), rng), Vec::new());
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
        let mut runner =
            Runner { machine: self, pools: Sample::new(self), tested: vec![false; self.theory.axioms.len()] };
        runner.pools.0[MAIN + 1..][..elements.len()].clone_from_slice(elements);
        for sort in (MAIN + 1 + elements.len()..self.theory.sorts.len()).rev() {
            runner.fill_pool(sort);
        }
        let name = self.type_name();
        assert!(
            !runner.makers(MAIN, true).is_empty(),
            "cannot test `{name}`: nothing makes a first value; map a function such as `new` to a constructor, with `#[op(..)]`"
        );
        if let Some(found) = now(search(&mut runner, settings)) {
            let Counterexample { fault, calls, focus } = runner.with_its_numbers(found);
            self.focus.set(focus);
            let report = format!(
                "{}\n  shortest sequence: {}\n  seed: {}",
                self.explain(&fault),
                self.sequence(calls, &fault),
                settings.seed
            );
            return self.raise(ViolationKind::Axiom, None, report);
        }
        let mut untested: Vec<_> = self
            .theory
            .axioms
            .iter()
            .zip(runner.tested)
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
            let makers = self.makers(sort, made.is_empty());
            let Some(&method) = makers.get(number / 3 % makers.len().max(1)) else { break };
            made.extend(self.step(sort, &made, (method, 3), |count| number % count.max(1)).1.ok().flatten());
        }
        for value in made {
            self.pools.add(self.machine, value);
        }
    }

    /// A large number takes many steps to reach. So it is offered outright, and then made as small as will do.
    fn with_its_numbers(&mut self, mut best: Found<Counterexample>) -> Counterexample {
        let variables = if let Fault::Axiom { variables, .. } = &*best.failure.fault { &variables[..] } else { &[] };
        let values = variables.iter().chain(best.failure.calls.iter().flat_map(|call| &call.1));
        let numbers = values.filter_map(|value| if let Value::Int(int) = *value { Some(int) } else { None });
        let Some(mut high) = numbers.max().filter(|&largest| largest > 2) else { return best.failure };
        self.pools.0[INT].push(Value::Int(high));
        let (len, _quiet) = (best.steps.len(), Quiet::new());
        best = now(shortest(self, best));
        let mut low = if best.steps.len() < len { 0 } else { high };
        while low < high {
            let middle = low + (high - low) / 2;
            self.pools.0[INT][1] = Value::Int(middle);
            match self.follow(&mut Choices::replay(best.steps.clone(), best.planned)) {
                Some(failure) => (best.failure, high) = (failure, middle),
                None => low = middle + 1,
            }
        }
        best.failure
    }
}
