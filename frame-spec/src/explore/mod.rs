//! `explore!`: random sequences of the user's own calls, whose frames and contracts are the oracle.

mod results;
mod run;
mod values;

use frame_assert_core::private::{raise, shortened};

pub use results::Probe;
pub use run::Run;
use run::{Ending, Failure, Obstacle};

use crate::choices::Choices;
use crate::search::{Settings, Subject, search};

/// The traits that an expansion needs in scope.
pub mod probing {
    pub use super::results::{
        Discards as _, Keeps as _, KeepsNothing as _, Opens as _, OpensNothing as _, Refuses as _, Shows as _,
        ShowsNothing as _,
    };
}

/// A call of the list, or the making of a variable of the state.
pub struct Listed {
    /// As it is written.
    pub text: &'static str,
    /// As a statement, with `__hole0_`, `__hole1_` and so on for the values that are drawn.
    pub statement: &'static str,
    /// The functions that it calls by name.
    pub functions: &'static [&'static str],
}

struct Explorer<F> {
    list: &'static [Listed],
    variables: usize,
    body: F,
    checks: u64,
    /// For each entry of the list, whether it has run, and the last thing that kept it from running.
    history: Vec<(bool, Option<Obstacle>)>,
}

impl<F: AsyncFnMut(&Run)> Subject for Explorer<F> {
    type Failure = Failure;
    const LONGEST: usize = 48;
    const EFFORT: usize = 20_000;

    fn fixed(&self) -> usize {
        self.variables
    }

    fn checks(&self) -> u64 {
        self.checks
    }

    async fn run(&mut self, choices: Choices) -> (Choices, Option<Failure>) {
        let run = Run::new(self.list, self.variables, choices);
        run.whole((self.body)(&run)).await;
        let Ending { choices, failure, checks, outcomes } = run.end();
        self.checks += checks;
        for (entry, obstacle) in outcomes {
            match obstacle {
                None => self.history[entry].0 = true,
                // That nothing can supply a type says more than a precondition that other values failed.
                Some(_) if matches!(self.history[entry].1, Some(Obstacle::NoValue(_))) => {}
                obstacle => self.history[entry].1 = obstacle,
            }
        }
        (choices, failure)
    }
}

/// Why an exploration has failed.
pub enum Verdict {
    Failed(Box<Failure>, u64),
    Idle(String),
}

/// `body` makes one run. The list starts with the makings of so many variables.
pub async fn explore(
    settings: Settings,
    list: &'static [Listed],
    variables: usize,
    body: impl AsyncFnMut(&Run),
) -> Option<Verdict> {
    let history = list.iter().map(|_| (false, None)).collect();
    let mut explorer = Explorer { list, variables, body, checks: 0, history };
    if let Some(found) = search(&mut explorer, &settings).await {
        return Some(Verdict::Failed(Box::new(found.failure), settings.seed));
    }
    let mut idle: Vec<_> = list.iter().zip(&explorer.history).enumerate().filter(|(_, (_, past))| !past.0).collect();
    // Without a state no call can run, so only the state is at fault.
    if idle.first().is_some_and(|first| first.0 < variables) {
        idle.truncate(1);
    }
    let line = |(_, (listed, (_, obstacle))): &(usize, (&Listed, &(bool, Option<Obstacle>)))| {
        let reason = obstacle.as_ref().map_or_else(|| "it was never chosen: raise `cases`".into(), Obstacle::explain);
        format!("`{}` never ran, because {reason}", listed.text)
    };
    if !idle.is_empty() {
        return Some(Verdict::Idle(idle.iter().map(line).collect::<Vec<_>>().join("\n")));
    }
    (explorer.checks == 0).then(|| {
        Verdict::Idle(
            "no check ran on this thread, so the calls were not judged: give them frames or contracts, and keep debug \
             assertions on or use the feature `always`"
                .into(),
        )
    })
}

/// # Panics
///
/// If there is a verdict. Inside `catch`, a violation is returned as data instead.
#[track_caller]
pub fn conclude(verdict: Option<Verdict>) {
    let (Failure { violation, panic, statements }, seed) = match verdict {
        None => return,
        Some(Verdict::Idle(reason)) => panic!("{reason}"),
        Some(Verdict::Failed(failure, seed)) => (*failure, seed),
    };
    let sequence = format!("\n  shortest sequence:\n    {}\n  seed: {seed}", statements.join("\n    "));
    let Some(violation) = violation else { panic!("a call panicked: {}{sequence}", shortened(&panic, "")) };
    let checked_at = format!("\n  checked at {}{sequence}", violation.location());
    let violation = violation.followed_by(&checked_at);
    raise(violation.clone());
    // A handler of violations must not let the test pass.
    panic!("{violation}")
}
