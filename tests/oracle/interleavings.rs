//! Runs random calls on shared cells in a random order, and compares each verdict with a plain statement of the rule.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use frame_assert::{Model, catch, frame};
use proptest::prelude::*;

use crate::{Dice, config};

const CELLS: usize = 4;

#[derive(Debug)]
struct Script {
    allowed: Vec<usize>,
    steps: Vec<Step>,
}

#[derive(Debug)]
enum Step {
    Write(usize),
    Park,
    /// Awaits a call, and writes to the cell, if there is one, whenever that call is parked.
    Await(Script, Option<usize>),
    /// Makes a call that is no future.
    Call(Script),
    /// Makes such a call on another thread, and waits for it.
    Spawn(Script),
}

impl Script {
    fn random(dice: &mut Dice, depth: usize) -> Self {
        let allowed = dice.many(2, |dice| dice.below(CELLS));
        let step = |dice: &mut Dice| match dice.below(if depth == 0 { 4 } else { 8 }) {
            0 | 1 => Step::Write(dice.below(CELLS)),
            2 | 3 => Step::Park,
            4 | 5 => Step::Await(Self::random(dice, depth - 1), dice.one_in(2).then(|| dice.below(CELLS))),
            6 => Step::Call(Self::random(dice, depth - 1)),
            _ => Step::Spawn(Self::random(dice, depth - 1)),
        };
        Self { allowed, steps: dice.many(4, step) }
    }
}

/// What one call did. Times are positions in the list of events.
#[derive(Debug, Default)]
struct Call {
    parent: Option<usize>,
    allowed: Vec<usize>,
    running: std::ops::Range<usize>,
    parked: Vec<std::ops::Range<usize>>,
    reported: Vec<String>,
}

#[derive(Debug, Default)]
struct History {
    /// The cell that each event wrote to, if it did.
    events: Vec<Option<usize>>,
    calls: Vec<Call>,
}

impl History {
    fn tick(&mut self) -> usize {
        self.events.push(None);
        self.events.len()
    }

    fn encloses(&self, outer: usize, inner: usize) -> bool {
        self.calls[inner].parent.is_some_and(|parent| parent == outer || self.encloses(outer, parent))
    }

    /// The rule. A change is excused by a call that was in progress meanwhile and whose frame allows it, unless
    /// that call is nested in this one. One that encloses this one excuses only writes made while this one was parked.
    fn is_excused(&self, own: usize, cell: usize) -> bool {
        let this = &self.calls[own];
        self.calls.iter().enumerate().any(|(index, other)| {
            let overlaps = other.running.start < this.running.end && this.running.start < other.running.end;
            let ran_meanwhile = || this.parked.iter().any(|time| self.events[time.clone()].contains(&Some(cell)));
            overlaps
                && other.allowed.contains(&cell)
                && !self.encloses(own, index)
                && (!self.encloses(index, own) || ran_meanwhile())
        })
    }

    /// The cells that changed outside a call's frame.
    fn strays(&self, call: &Call) -> impl Iterator<Item = usize> {
        (0..CELLS)
            .filter(|cell| self.events[call.running.clone()].contains(&Some(*cell)) && !call.allowed.contains(cell))
    }
}

#[derive(Default, Model)]
struct World {
    cells: [Mutex<u32>; CELLS],
    #[model(skip)]
    history: Mutex<History>,
}

fn poll(future: Pin<&mut impl Future>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

impl World {
    fn note<R>(&self, action: impl FnOnce(&mut History) -> R) -> R {
        action(&mut self.history.lock().unwrap())
    }

    fn write(&self, cell: usize) {
        *self.cells[cell].lock().unwrap() += 1;
        self.note(|history| history.events.push(Some(cell)));
    }

    async fn steps(&self, script: &Script, own: usize) {
        for step in &script.steps {
            match step {
                Step::Write(cell) => self.write(*cell),
                Step::Park => {
                    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
                    poll_fn(|_| polls.next().unwrap()).await;
                }
                Step::Await(inner, cell) => {
                    let mut nested = self.call(inner, Some(own), true);
                    let turn = |context: &mut Context<'_>| {
                        let outcome = nested.as_mut().poll(context);
                        cell.iter().filter(|_| outcome.is_pending()).for_each(|cell| self.write(*cell));
                        outcome
                    };
                    poll_fn(turn).await;
                }
                Step::Call(inner) => self.call(inner, Some(own), false).await,
                Step::Spawn(inner) => std::thread::scope(|scope| {
                    scope.spawn(|| assert!(poll(pin!(self.call(inner, None, false)))));
                }),
            }
        }
    }

    #[frame(cells[in &script.allowed])]
    async fn as_future(&self, script: &Script, own: usize) {
        self.steps(script, own).await;
    }

    #[frame(cells[in &script.allowed])]
    fn at_once(&self, script: &Script, own: usize) {
        let mut steps = pin!(self.steps(script, own));
        while !poll(steps.as_mut()) {}
    }

    /// Makes one checked call, and notes its times and its verdict.
    fn call<'a>(
        &'a self,
        script: &'a Script,
        parent: Option<usize>,
        is_future: bool,
    ) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
        Box::pin(async move {
            let own = self.note(|history| {
                let now = history.tick();
                history.calls.push(Call {
                    parent,
                    allowed: script.allowed.clone(),
                    running: now..now,
                    ..Call::default()
                });
                history.calls.len() - 1
            });
            let mut body =
                pin!(async { if is_future { self.as_future(script, own).await } else { self.at_once(script, own) } });
            let turn = |context: &mut Context<'_>| {
                self.note(|history| {
                    let now = history.tick();
                    history.calls[own].parked.last_mut().into_iter().for_each(|time| time.end = now);
                });
                let outcome = catch(|| body.as_mut().poll(context));
                self.note(|history| {
                    let (now, call) = (history.tick(), &mut history.calls[own]);
                    call.running.end = now;
                    call.parked.push(now..now);
                    let changes = outcome.as_ref().err().into_iter().flat_map(frame_assert::Violation::changes);
                    call.reported = changes.map(|change| change.path().to_owned()).collect();
                });
                outcome.unwrap_or(Poll::Ready(()))
            };
            poll_fn(turn).await;
        })
    }
}

#[test]
fn calls_excuse_each_other_as_the_rule_says() {
    let tally = std::cell::RefCell::new([0; 2]);
    let case = |bytes: Vec<u8>| {
        let (mut dice, world) = (Dice(bytes.into_iter()), World::default());
        let scripts: Vec<_> = (0..=dice.below(3)).map(|_| Script::random(&mut dice, 3)).collect();
        let mut tasks: Vec<_> = scripts.iter().map(|script| world.call(script, None, true)).collect();
        while !tasks.is_empty() {
            let next = dice.below(tasks.len());
            if poll(pin!(&mut tasks[next])) {
                drop(tasks.remove(next));
            }
        }
        let history = world.history.lock().unwrap();
        for (own, call) in history.calls.iter().enumerate() {
            let (excused, reported): (Vec<_>, Vec<_>) =
                history.strays(call).partition(|&cell| history.is_excused(own, cell));
            let expected: Vec<_> = reported.iter().map(|cell| format!("cells[{cell}]")).collect();
            prop_assert_eq!(&call.reported, &expected, "call {} of {:?}\n{:?}", own, scripts, history);
            tally.replace_with(|[a, b]| [*a + excused.len(), *b + reported.len()]);
        }
        Ok(())
    };
    let outcome =
        proptest::test_runner::TestRunner::new(config(2000)).run(&prop::collection::vec(any::<u8>(), 0..200), case);
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let [excused, reported] = tally.into_inner();
    println!("{excused} changes excused, {reported} reported");
    assert!(excused > reported / 10 && reported > excused / 10, "the cases are lopsided");
}
