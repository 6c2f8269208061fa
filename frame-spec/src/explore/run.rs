//! One run of an exploration: its steps, the values that they draw, and how each ends.

use std::any::Any;
use std::cell::RefCell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;

use frame_assert_core::private::{Witness, panic_message, thoroughly};
use frame_assert_core::{Violation, ViolationKind, catch};

use super::Listed;
use super::values::Pools;
use crate::choices::Choices;
use crate::quiet::quietly;

/// What keeps a step from being made.
pub(super) enum Obstacle {
    NoValue(&'static str),
    NothingToPick,
    NotAwaited,
    Precondition(Violation),
}

impl Obstacle {
    pub fn explain(&self) -> String {
        match self {
            Self::NoValue(name) => format!(
                "nothing supplies a `{name}` for its `_`: build one from parts, as in `Id(_)`, `&_` or `Some(_)`, or \
                 write `pick([..])`"
            ),
            Self::NotAwaited => "it gives a future: add `.await`, or a `;` if it is meant to be dropped".into(),
            Self::NothingToPick => "its `pick` never had an item".into(),
            Self::Precondition(violation) => format!("its precondition never held:\n{violation}"),
        }
    }
}

pub struct Failure {
    pub(super) violation: Option<Violation>,
    /// The message of the panic, if it was no violation.
    pub(super) panic: String,
    pub(super) statements: Vec<String>,
}

/// A step that has been started.
struct Made {
    entry: usize,
    /// The text of each value that it has drawn, under the number of its hole.
    texts: Vec<(usize, String)>,
    obstacle: Option<Obstacle>,
}

pub(super) struct State {
    pub choices: Choices,
    pub pools: Pools,
    made: Vec<Made>,
    failure: Option<(Option<Violation>, String)>,
    checks: u64,
}

pub struct Run {
    list: &'static [Listed],
    variables: usize,
    pub(super) state: RefCell<State>,
}

pub(super) struct Ending {
    pub choices: Choices,
    pub failure: Option<Failure>,
    pub checks: u64,
    pub outcomes: Vec<(usize, Option<Obstacle>)>,
}

impl Run {
    pub(super) fn new(list: &'static [Listed], variables: usize, choices: Choices) -> Self {
        let state = State { choices, pools: Pools::default(), made: Vec::new(), failure: None, checks: 0 };
        Self { list, variables, state: RefCell::new(state) }
    }

    /// Starts the next step, and gives its place in the list. The variables of the state come first, in their order.
    pub fn next(&self) -> Option<usize> {
        let state = &mut *self.state.borrow_mut();
        if state.failure.is_some() {
            return None;
        }
        let entry = match state.made.len() {
            made if made < self.variables => made + state.choices.call(1)?,
            _ => self.variables + state.choices.call(self.list.len() - self.variables)?,
        };
        state.made.push(Made { entry, texts: Vec::new(), obstacle: None });
        Some(entry)
    }

    /// Runs the step that has been started. It gives `None` if that fails or is left out.
    pub async fn step<T>(&self, call: impl Future<Output = T>) -> Option<T> {
        let (outcome, witness) = watched(call).await;
        let state = &mut *self.state.borrow_mut();
        state.checks += witness.checks;
        let made = state.made.last_mut()?;
        let is_own = |violation: &Violation| {
            let name = violation.function().rsplit("::").next().unwrap_or_default();
            matches!(violation.kind(), ViolationKind::Precondition | ViolationKind::Domain)
                && !witness.is_nested
                && self.list[made.entry].functions.contains(&name)
        };
        match (witness.violation.clone(), outcome) {
            (Some(violation), _) if is_own(&violation) => made.obstacle = Some(Obstacle::Precondition(violation)),
            (Some(violation), _) => state.failure = Some((Some(violation), String::new())),
            (None, _) if made.obstacle.is_some() => {}
            (None, Ok(value)) => return Some(value),
            (None, Err(panic)) => state.failure = Some((None, panic_message(&*panic).into())),
        }
        if state.failure.is_none() {
            state.choices.leave_out();
        }
        None
    }

    /// Runs all the steps. What fails outside them is the dropping of the state.
    pub(super) async fn whole(&self, steps: impl Future<Output = ()>) {
        let (is_quiet, mut steps) = (self.state.borrow().choices.is_shrinking, pin!(steps));
        let (outcome, witness) =
            watched(poll_fn(|context| quietly(is_quiet, || thoroughly(|| steps.as_mut().poll(context))))).await;
        if witness.violation.is_some() || outcome.is_err() {
            let panic = outcome.err().map_or_default(|panic| panic_message(&*panic).into());
            self.state.borrow_mut().failure.get_or_insert((witness.violation, panic));
        }
    }

    /// Records the text of a value that has been drawn.
    pub(super) fn show(&self, hole: usize, text: String) {
        if let Some(made) = self.state.borrow_mut().made.last_mut() {
            made.texts.push((hole, text));
        }
    }

    /// Leaves the current step, from the middle of the user's expression.
    pub(super) fn give_up(&self, obstacle: Obstacle) -> ! {
        if let Some(made) = self.state.borrow_mut().made.last_mut() {
            made.obstacle = Some(obstacle);
        }
        resume_unwind(Box::new("there is no value to draw"))
    }

    pub(super) fn end(self) -> Ending {
        let State { choices, made, failure, checks, .. } = self.state.into_inner();
        let statements = || made.iter().map(|made| made.statement(&self.list[made.entry])).collect();
        let failure = failure.map(|(violation, panic)| Failure { violation, panic, statements: statements() });
        let outcomes = made.into_iter().map(|made| (made.entry, made.obstacle)).collect();
        Ending { choices, failure, checks, outcomes }
    }
}

impl Made {
    fn statement(&self, listed: &Listed) -> String {
        let mut statement = listed.statement.to_owned();
        for hole in 0..listed.text.len() {
            let marker = format!("__hole{hole}_");
            let Some(at) = statement.find(&marker) else { continue };
            let texts: Vec<_> = self.texts.iter().filter(|text| text.0 == hole).map(|text| &*text.1).collect();
            let is_receiver = statement[at + marker.len()..].starts_with(['.', '[']);
            let text = match texts[..] {
                [] => "unreachable!()".into(),
                [only] if is_receiver && only.starts_with(['&', '-']) => format!("({only})"),
                [only] => only.into(),
                [first, ..] => format!("{first} /* then {} */", texts[1..].join(", ")),
            };
            statement = statement.replace(&marker, &text);
        }
        if self.obstacle.is_some() { statement + " // this stopped midway" } else { statement }
    }
}

/// Runs a future, and gives what came of it and of its checks.
async fn watched<T>(future: impl Future<Output = T>) -> (Result<T, Box<dyn Any + Send>>, Witness) {
    let (mut future, mut witness) = (pin!(future), Witness::default());
    let outcome = poll_fn(|context| {
        let poll = witness.watch(|| catch_unwind(AssertUnwindSafe(|| catch(|| future.as_mut().poll(context)))))?;
        poll.map_err(|violation| Box::new(violation) as Box<dyn Any + Send>)?.map(Ok)
    })
    .await;
    (outcome, witness)
}
