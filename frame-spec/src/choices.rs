//! The choices that make one sequence of calls: which call comes next, and which value each argument takes.
//!
//! A run asks for them one by one. They are drawn at random, or else replayed from a plan, and in both cases recorded,
//! so that the record of one run can be edited into the plan of the next.

use proptest::test_runner::{RngAlgorithm, TestRng};

/// One of several alternatives. The first is the simplest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Choice {
    pub index: usize,
    pub count: usize,
}

/// The choices of one step. The first picks the call.
#[derive(Clone, Default)]
pub(crate) struct Step {
    pub choices: Vec<Choice>,
    pub is_left_out: bool,
}

pub(crate) struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::XorShift, &(seed ^ 0x9e37_79b9_7f4a_7c15).to_le_bytes().repeat(2)))
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::try_from(proptest::prelude::Rng::next_u64(&mut self.0) % count.max(1) as u64).unwrap_or(0)
    }

    pub fn fork(&mut self) -> Self {
        Self::new(proptest::prelude::Rng::next_u64(&mut self.0))
    }
}

/// What sets one random run apart from the others. Runs that favour a few calls, or a few values, build the large and
/// the colliding states that even odds would seldom reach.
struct Mood {
    dice: Dice,
    /// How often each call is made. They are drawn as they are needed.
    weights: Vec<usize>,
    /// The call that the first steps all make, and how many they are.
    opening: (usize, usize),
    /// How many of the simplest values are used, as a rule.
    spread: usize,
}

enum Source {
    Random(Box<Mood>),
    Plan(Vec<Step>),
}

pub(crate) struct Choices {
    source: Source,
    len: usize,
    /// The length of the random run that this one is, or that it was shrunk from.
    pub planned: usize,
    pub taken: Vec<Step>,
    /// Whether a failure has been found already.
    pub is_shrinking: bool,
}

impl Choices {
    pub fn random(mut dice: Dice, len: usize) -> Self {
        let opening = (dice.below(1 << 16), if dice.below(3) == 0 { dice.below(len) } else { 0 });
        let spread = [2, 3, 3, 4, 6, usize::MAX][dice.below(6)];
        let mood = Mood { dice, weights: Vec::new(), opening, spread };
        Self { source: Source::Random(Box::new(mood)), len, planned: len, taken: Vec::new(), is_shrinking: false }
    }

    pub fn replay(plan: Vec<Step>, planned: usize) -> Self {
        Self { len: plan.len(), source: Source::Plan(plan), planned, taken: Vec::new(), is_shrinking: true }
    }

    pub fn shrinking(self) -> Self {
        Self { is_shrinking: true, ..self }
    }

    /// Whether only the end of this run is in question, and that end is still to come.
    pub fn is_on_the_way(&self) -> bool {
        self.is_shrinking && self.taken.len() < self.len
    }

    /// Starts a step with one of so many calls, unless the sequence is over.
    pub fn call(&mut self, count: usize) -> Option<usize> {
        let at = self.taken.len();
        (at < self.len && count > 0).then(|| {
            self.taken.push(Step::default());
            self.choose(count, |Mood { dice, weights, opening, .. }| {
                if at < opening.1 {
                    return opening.0;
                }
                weights.resize_with(count.max(weights.len()), || [0, 2, 2, 2, 2, 3, 8][dice.below(7)]);
                let mut left = dice.below(weights[..count].iter().sum());
                let chosen = weights[..count]
                    .iter()
                    .position(|&weight| left.checked_sub(weight).inspect(|&rest| left = rest).is_none());
                chosen.unwrap_or_else(|| dice.below(count))
            })
        })
    }

    /// One of so many values, each as likely as the next.
    pub fn any(&mut self, count: usize) -> usize {
        self.choose(count, |mood| mood.dice.below(count))
    }

    /// One of so many values, most often one of the first few.
    #[cfg_attr(not(feature = "explore"), expect(dead_code))]
    pub fn small(&mut self, count: usize) -> usize {
        self.choose(count, |Mood { dice, spread, .. }| {
            let among = if dice.below(10) == 0 { count } else { count.min(*spread) };
            dice.below(among)
        })
    }

    /// Says that the current step could not be made.
    pub fn leave_out(&mut self) {
        if let Some(step) = self.taken.last_mut() {
            step.is_left_out = true;
        }
    }

    fn choose(&mut self, count: usize, draw: impl FnOnce(&mut Mood) -> usize) -> usize {
        let at = self.taken.len() - 1;
        let taken = &mut self.taken[at].choices;
        let index = match &mut self.source {
            Source::Random(mood) => draw(mood) % count.max(1),
            Source::Plan(plan) => {
                plan[at].choices.get(taken.len()).map_or(0, |choice| choice.index.min(count.saturating_sub(1)))
            }
        };
        taken.push(Choice { index, count });
        index
    }
}
