//! Sequences of operations, and the axioms at the values that they make.

use crate::choices::Choices;
use crate::instances::{Fault, Sample};
use crate::machine::Machine;
use crate::quiet::quietly;
use crate::search::Subject;
use crate::theory::{INT, MAIN, Receiver, Term, Value};

/// The method that a step called, and its arguments.
type Taken = (usize, Vec<Value>);

/// The calls that were made: the method, and the arguments of its operation.
pub(crate) type Calls = Vec<(usize, Vec<Value>)>;

pub(crate) struct Counterexample {
    pub fault: Box<Fault>,
    pub calls: Calls,
    /// The method that was in question, and its object.
    pub focus: (Option<usize>, Value),
}

pub(crate) struct Runner<'m, 'a> {
    pub machine: &'m Machine<'a>,
    /// The values of the parameters and of the other sorts.
    pub pools: Sample,
    /// Whether the condition of each axiom has been met.
    pub tested: Vec<bool>,
}

impl Subject for Runner<'_, '_> {
    type Failure = Counterexample;
    const LONGEST: usize = 72;
    const EFFORT: usize = 1500;

    fn fixed(&self) -> usize {
        1
    }

    fn run(&mut self, mut choices: Choices) -> impl Future<Output = (Choices, Option<Counterexample>)> {
        let failure = self.follow(&mut choices);
        std::future::ready((choices, failure))
    }
}

impl Runner<'_, '_> {
    /// The methods that make a value of a sort from nothing, or else those that make one from another.
    pub fn makers(&self, sort: usize, from_nothing: bool) -> Vec<usize> {
        let fits = |index: &usize| {
            let connected = &self.machine.methods[*index];
            let operation = &self.machine.theory.operations[connected.operation];
            let needs_nothing = match connected.method.receiver {
                Receiver::AsDeclared => operation.parameters.first() != Some(&sort),
                receiver => receiver == Receiver::Ignored,
            };
            operation.owner == sort && operation.result == sort && needs_nothing == from_nothing
        };
        (0..self.machine.methods.len()).filter(fits).collect()
    }

    /// The values that the argument of a step can take, after so many values were made. The first number of all may be a
    /// bound on the size, so it ranges up to the planned length of the sequence.
    fn range(&self, sort: usize, own: usize, made: &[Value], planned: usize) -> Vec<Value> {
        match sort {
            INT if made.is_empty() => [0, 1, -1].into_iter().chain((2..).take(planned)).map(Value::Int).collect(),
            INT => (0..)
                .take(made.len() + 1)
                .chain([-1])
                .map(Value::Int)
                .chain(self.pools.0[INT][1..].iter().copied())
                .collect(),
            _ if sort == own => made.to_vec(),
            _ => self.pools.0[sort].clone(),
        }
    }

    /// Makes the next value of a sort, unless the step is outside its domain.
    pub fn step(
        &self,
        sort: usize,
        made: &[Value],
        (method, planned): (usize, usize),
        mut choose: impl FnMut(usize) -> usize,
    ) -> (Taken, Result<Option<Value>, Box<Fault>>) {
        let (machine, current) = (self.machine, made.last().copied().unwrap_or(Value::Absent));
        let operation = machine.methods[method].operation;
        let argument = |(position, &parameter): (usize, &usize)| {
            if position == 0 && parameter == sort {
                return current;
            }
            let range = self.range(parameter, sort, made, planned);
            range.get(choose(range.len())).copied().unwrap_or(Value::Absent)
        };
        let arguments: Vec<_> =
            machine.theory.operations[operation].parameters.iter().enumerate().map(argument).collect();
        machine.focus.set((Some(method), current));
        let value = machine.apply(operation, &arguments).map(Result::ok).map_err(Into::into);
        ((method, arguments), value)
    }

    /// Makes the steps, and checks the axioms at each value made. A run that shrinks a failure checks them only at the last.
    pub fn follow(&mut self, choices: &mut Choices) -> Option<Counterexample> {
        let (mut tested, makers) =
            (std::mem::take(&mut self.tested), [false, true].map(|first| self.makers(MAIN, first)));
        let (is_quiet, planned) = (choices.is_shrinking, choices.planned);
        let steps = || {
            let (mut made, mut calls) = (Vec::new(), Vec::new());
            loop {
                let makers = &makers[usize::from(made.is_empty())];
                let Some(method) = choices.call(makers.len()).map(|call| makers[call]) else { return Ok(()) };
                let choose = |count| choices.any(count);
                let (call, value) = self.step(MAIN, &made, (method, planned), choose);
                if matches!(value, Ok(None)) {
                    choices.leave_out();
                    continue;
                }
                calls.push(call);
                let verdict = value.and_then(|value| {
                    made.extend(value);
                    if choices.is_on_the_way() {
                        Ok(())
                    } else {
                        self.machine.scoped(|| self.check(&made, &mut tested))
                    }
                });
                if let Err(fault) = verdict {
                    return Err(Counterexample { fault, calls, focus: self.machine.focus.get() });
                }
            }
        };
        let failure = quietly(is_quiet, || self.machine.scoped(steps)).err();
        self.tested = tested;
        failure
    }

    /// Checks every axiom at the last of the values, with each method of the operations on its left.
    fn check(&self, made: &[Value], tested: &mut [bool]) -> Result<(), Box<Fault>> {
        let (machine, current, mut sample) = (self.machine, made[made.len() - 1], self.pools.clone());
        machine.focus.set((None, current));
        made.iter().rev().take(4).for_each(|&value| sample.add(machine, value));
        drop(machine.observe(current, &mut sample));
        sample.0[INT].extend([1, 2].map(Value::Int));
        for (axiom, is_tested) in machine.theory.axioms.iter().zip(tested) {
            let (chain, mut fixed) = (axiom.left.chain(machine.theory), vec![None; axiom.variables.len()]);
            if let Some(Term::Variable(subject)) =
                chain.first().map_or(Some(&axiom.left), |(_, arguments)| arguments.first())
                && axiom.variables[*subject].1 == MAIN
            {
                fixed[*subject] = Some(current);
            }
            let is_on_the_left =
                |method: &usize| chain.iter().any(|(operation, _)| *operation == machine.methods[*method].operation);
            let has_rival = |method: &usize| {
                machine.methods.iter().filter(|other| other.operation == machine.methods[*method].operation).count() > 1
            };
            for focus in
                [None].into_iter().chain((0..machine.methods.len()).filter(is_on_the_left).filter(has_rival).map(Some))
            {
                machine.focus.set((focus, current));
                *is_tested |= machine.check_axiom(axiom, &fixed, &sample)?;
            }
        }
        machine.focus.set((None, current));
        if matches!(current, Value::Object(_, index) if !machine.sort(MAIN).clone_is_equal(index)) {
            return Err(Fault::UnlikeClone(current).into());
        }
        let twin = made.iter().rev().skip(1).find(|&&earlier| machine.equal(earlier, current));
        twin.map_or(Ok(()), |&twin| machine.check_agreement([twin, current], &sample))
    }
}
