//! Sequences of operations, and the axioms at the values that they make.

use crate::instances::{Fault, Sample};
use crate::machine::Machine;
use crate::theory::{INT, MAIN, Receiver, Term, Value};

/// Which method is called, and which values its arguments take, each modulo how many there are.
pub(crate) type Step = (u8, [u8; 3]);

/// The method that a step called, and its arguments.
type Taken = (usize, Vec<Value>);

/// The calls that were made: the method, and the arguments of its operation.
pub(crate) type Calls = Vec<(usize, Vec<Value>)>;

pub(crate) struct Counterexample {
    pub fault: Box<Fault>,
    pub calls: Calls,
    /// The steps that led to the calls.
    pub steps: Vec<Step>,
}

pub(crate) struct Runner<'m, 'a> {
    pub machine: &'m Machine<'a>,
    /// The values of the parameters and of the other sorts.
    pub pools: Sample,
}

impl Runner<'_, '_> {
    /// The methods that make a value of a sort from nothing, or else those that make one from another.
    pub fn makers(&self, sort: usize, from_nothing: bool) -> Vec<usize> {
        let fits = |index: &usize| {
            let connected = &self.machine.methods[*index];
            let operation = &self.machine.theory.operations[connected.operation];
            let needs_nothing = match connected.method.receiver {
                Receiver::AsDeclared => operation.parameters.is_empty(),
                receiver => receiver == Receiver::Ignored,
            };
            operation.owner == sort && operation.result == sort && needs_nothing == from_nothing
        };
        (0..self.machine.methods.len()).filter(fits).collect()
    }

    /// The values that the argument of a step can take, after so many values were made.
    pub fn range(&self, sort: usize, own: usize, made: &[Value]) -> Vec<Value> {
        match sort {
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
        (method, picks): Step,
    ) -> (Option<Taken>, Result<Option<Value>, Box<Fault>>) {
        let (machine, current) = (self.machine, made.last().copied().unwrap_or(Value::Absent));
        let makers = self.makers(sort, made.is_empty());
        let Some(&method) = makers.get(usize::from(method) % makers.len().max(1)) else { return (None, Ok(None)) };
        let operation = machine.methods[method].operation;
        let argument = |(position, &parameter): (usize, &usize)| {
            let range = if position == 0 { vec![current] } else { self.range(parameter, sort, made) };
            range.get(usize::from(picks[(position + 2) % 3]) % range.len().max(1)).copied().unwrap_or(Value::Absent)
        };
        let arguments: Vec<_> =
            machine.theory.operations[operation].parameters.iter().enumerate().map(argument).collect();
        machine.focus.set((Some(method), current));
        let value = machine.apply(operation, &arguments).map(Result::ok).map_err(Into::into);
        (Some((method, arguments)), value)
    }

    /// Runs the steps, and checks the axioms at each value made, or only at the last.
    pub fn run(&self, steps: &[Step], only_last: bool, tested: &mut [bool]) -> Result<(), Counterexample> {
        self.machine.scoped(|| {
            let (mut made, mut calls, mut taken) = (Vec::new(), Vec::new(), Vec::new());
            for (index, &step) in steps.iter().enumerate() {
                let (call, value) = self.step(MAIN, &made, step);
                if matches!(value, Ok(None)) {
                    continue;
                }
                calls.extend(call);
                taken.push(step);
                let verdict = value.and_then(|value| {
                    made.extend(value);
                    if only_last && index + 1 < steps.len() {
                        Ok(())
                    } else {
                        self.machine.scoped(|| self.check(&made, tested))
                    }
                });
                if let Err(fault) = verdict {
                    return Err(Counterexample { fault, calls, steps: taken });
                }
            }
            Ok(())
        })
    }

    /// Checks every axiom at the last of the values, with each method of the operations on its left.
    fn check(&self, made: &[Value], tested: &mut [bool]) -> Result<(), Box<Fault>> {
        let (machine, current, mut sample) = (self.machine, made[made.len() - 1], self.pools.clone());
        machine.focus.set((None, current));
        made.iter().rev().take(4).for_each(|&value| sample.add(machine, value));
        drop(machine.observe(current, &mut sample));
        sample.0[INT].extend([1, 2].map(Value::Int));
        for (axiom, is_tested) in machine.theory.axioms.iter().zip(tested) {
            let (chain, mut fixed) = (axiom.left.chain(), vec![None; axiom.variables.len()]);
            if let Some(Term::Variable(subject)) =
                chain.first().map_or(Some(&axiom.left), |(_, arguments)| arguments.first())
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
