//! The search for a sequence of calls that fails, and then for a shortest one. `check_spec!` and `explore!` share it.

use std::task::{Context, Poll, Waker};

use crate::choices::{Choices, Dice, Step};
use crate::quiet::Quiet;

pub struct Settings {
    pub seed: u64,
    /// How many sequences are run.
    pub cases: u32,
    /// No more are started after so many checks. Unlike a time, this limit is the same in every run.
    pub most_checks: u64,
}

impl Settings {
    pub const OF_SPEC: Self = Self { seed: 1, cases: 48, most_checks: u64::MAX };
    pub const OF_EXPLORE: Self = Self { seed: 1, cases: 2000, most_checks: 1_000_000 };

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
}

/// What can be run many times, from a fresh state.
pub(crate) trait Subject {
    type Failure;
    /// The most steps in a sequence.
    const LONGEST: usize;
    /// The most sequences that each way of shrinking tries.
    const EFFORT: usize;

    /// How many steps make the state. Shrinking never drops them.
    fn fixed(&self) -> usize;

    /// How many checks its runs have made.
    fn checks(&self) -> u64 {
        0
    }

    /// Makes the calls that `choices` picks, up to the first that fails.
    async fn run(&mut self, choices: Choices) -> (Choices, Option<Self::Failure>);
}

pub(crate) struct Found<F> {
    pub failure: F,
    pub steps: Vec<Step>,
    pub planned: usize,
}

/// Runs a future that never waits.
///
/// # Panics
///
/// If it does.
pub fn now<T>(future: impl Future<Output = T>) -> T {
    let Poll::Ready(value) = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("a macro in a listed call hides an `.await`: write `async {{ the_macro!(..) }}.await`")
    };
    value
}

pub(crate) async fn search<S: Subject>(subject: &mut S, settings: &Settings) -> Option<Found<S::Failure>> {
    let mut dice = Dice::new(settings.seed);
    for _ in 0..settings.cases {
        if subject.checks() > settings.most_checks {
            break;
        }
        let len = subject.fixed() + 1 + dice.below(S::LONGEST);
        if let (choices, Some(failure)) = subject.run(Choices::random(dice.fork(), len)).await {
            return Some(shortest(subject, Found { failure, steps: choices.taken, planned: len }).await);
        }
    }
    None
}

pub(crate) async fn shortest<S: Subject>(subject: &mut S, best: Found<S::Failure>) -> Found<S::Failure> {
    let (_quiet, mut shrinker) = (Quiet::new(), Shrinker { subject, best, left: 0 });
    shrinker.reduce().await;
    if !shrinker.enumerate().await {
        let mut dice = Dice::new(0);
        while shrinker.vary(&mut dice).await {
            shrinker.reduce().await;
        }
    }
    shrinker.best
}

struct Shrinker<'a, S: Subject> {
    subject: &'a mut S,
    best: Found<S::Failure>,
    /// How many more runs the current way of shrinking may try.
    left: usize,
}

/// Shorter sequences are simpler, and then those with earlier choices.
fn complexity(steps: &[Step]) -> (usize, usize) {
    (steps.len(), steps.iter().flat_map(|step| step.choices.iter().skip(1)).map(|choice| choice.index).sum())
}

impl<S: Subject> Shrinker<'_, S> {
    /// Makes a run, unless the effort is spent. A run that makes many checks counts as several.
    async fn attempt(&mut self, choices: Choices) -> Option<(Choices, Option<S::Failure>)> {
        let (left, before) = (self.left.checked_sub(1)?, self.subject.checks());
        let outcome = self.subject.run(choices).await;
        self.left = left.saturating_sub(usize::try_from((self.subject.checks() - before) / 500).unwrap_or(left));
        Some(outcome)
    }

    /// Runs a plan, and keeps it if it fails and is simpler than the best so far.
    async fn improves(&mut self, plan: Vec<Step>) -> bool {
        self.is_improved_by(Choices::replay(plan, self.best.planned)).await
    }

    async fn is_improved_by(&mut self, choices: Choices) -> bool {
        let Some((choices, failure)) = self.attempt(choices).await else { return false };
        let failure = failure.filter(|_| complexity(&choices.taken) < complexity(&self.best.steps));
        failure.map(|failure| (self.best.failure, self.best.steps) = (failure, choices.taken)).is_some()
    }

    fn without(&self, is_dropped: impl Fn(usize) -> bool) -> Vec<Step> {
        let is_kept = |&(at, _): &(usize, &Step)| at < self.subject.fixed() || !is_dropped(at);
        self.best.steps.iter().enumerate().filter(is_kept).map(|(_, step)| step.clone()).collect()
    }

    /// Drops steps and lowers choices for as long as that helps.
    async fn reduce(&mut self) {
        self.left = S::EFFORT;
        self.improves(self.best.steps.iter().filter(|step| !step.is_left_out).cloned().collect()).await;
        while self.drop_runs().await || self.lower().await || self.drop_pairs().await {}
    }

    async fn drop_runs(&mut self) -> bool {
        let (before, mut size) = (self.best.steps.len(), self.best.steps.len() / 2);
        while size > 0 {
            let mut start = self.subject.fixed();
            while start + size < self.best.steps.len() {
                if !self.improves(self.without(|at| (start..start + size).contains(&at))).await {
                    start += size;
                }
            }
            size /= 2;
        }
        self.best.steps.len() < before
    }

    /// Drops two steps, or drops one and renumbers the later arguments, which may have counted what it made.
    async fn drop_pairs(&mut self) -> bool {
        let len = self.best.steps.len();
        for first in self.subject.fixed()..len {
            for second in first + 1..len {
                let mut renumbered = self.without(|at| at == first);
                for choice in renumbered.iter_mut().skip(first).flat_map(|step| step.choices.iter_mut().skip(1)) {
                    choice.index -= usize::from(choice.index >= second - first);
                }
                if self.improves(self.without(|at| at == first || at == second)).await
                    || self.improves(renumbered).await
                {
                    return true;
                }
            }
        }
        false
    }

    /// Lowers each argument, both alone and together with all that are like it.
    async fn lower(&mut self) -> bool {
        let steps = self.best.steps.clone();
        for (at, step) in steps.iter().enumerate() {
            for (position, &old) in step.choices.iter().enumerate().skip(1) {
                for index in
                    (0..old.index).filter(|&index| index < 3 || index == old.index / 2 || index + 1 == old.index)
                {
                    let (mut alone, mut together) = (steps.clone(), steps.clone());
                    alone[at].choices[position].index = index;
                    for choice in together.iter_mut().flat_map(|step| step.choices.iter_mut().skip(1)) {
                        choice.index = if *choice == old { index } else { choice.index };
                    }
                    if self.improves(together).await || self.improves(alone).await {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Tries all sequences in order of length, and says whether that has shown the best to be a shortest one.
    async fn enumerate(&mut self) -> bool {
        let planned = self.best.steps.len();
        self.left = S::EFFORT;
        for len in self.subject.fixed().max(1)..planned {
            let mut plan = Some(vec![Step::default(); len]);
            while let Some(steps) = plan {
                let Some((choices, failure)) = self.attempt(Choices::replay(steps, planned)).await else {
                    return false;
                };
                if let Some(failure) = failure {
                    self.best = Found { failure, steps: choices.taken, planned };
                    return true;
                }
                plan = successor(choices.taken, len);
            }
        }
        true
    }

    /// Drops a step or two at random and changes other choices at random, or starts afresh, until a shorter sequence fails.
    async fn vary(&mut self, dice: &mut Dice) -> bool {
        self.left = S::EFFORT;
        let (fixed, len) = (self.subject.fixed(), self.best.steps.len());
        while self.left > 0 && len > fixed + 1 {
            let dropped = [(); 2].map(|()| fixed + dice.below(len - fixed));
            let (count, odds) = (1 + dice.below(2), 2 + dice.below(8));
            let mut plan = self.without(|at| dropped[..count].contains(&at));
            for (position, choice) in plan.iter_mut().flat_map(|step| step.choices.iter_mut().enumerate()) {
                if dice.below(if position == 0 { 4 * odds } else { odds }) == 0 {
                    choice.index = dice.below(choice.count);
                }
            }
            if self.improves(plan).await || self.is_improved_by(Choices::random(dice.fork(), len - 1).shrinking()).await
            {
                return true;
            }
        }
        false
    }
}

/// The next plan of this length, counted as an odometer does. Nothing follows a step that was left out.
fn successor(mut steps: Vec<Step>, len: usize) -> Option<Vec<Step>> {
    steps.truncate(steps.iter().position(|step| step.is_left_out).map_or(len, |at| at + 1));
    loop {
        let choices = &mut steps.last_mut()?.choices;
        while choices.pop_if(|choice| choice.index + 1 >= choice.count).is_some() {}
        if let Some(choice) = choices.last_mut() {
            choice.index += 1;
            steps.resize(len, Step::default());
            return Some(steps);
        }
        steps.pop();
    }
}
