//! Checks an axiom for each of some values of its variables.

use crate::machine::{Evaluated, Failure, Machine, Undefined};
use crate::theory::{Axiom, BOOL, INT, MAIN, Term, Value};

/// The most instances of one axiom that are checked at one place.
const INSTANCES: usize = 64;
/// The most values of one sort in a sample.
const SAMPLED: usize = 7;

pub(crate) enum Fault {
    /// With the values of its two sides, or the call that failed on the way to them.
    Axiom {
        axiom: &'static Axiom,
        variables: Vec<Value>,
        sides: Result<[Evaluated; 2], Failure>,
    },
    Call(Failure),
    UnlikeClone(Value),
    /// Two equal values, an observer with its arguments for the first, and what it gave for each.
    Disagreement {
        values: [Value; 2],
        operation: usize,
        arguments: Vec<Value>,
        results: [Evaluated; 2],
    },
    /// The same, of the two sides of an axiom with these values of its variables.
    Within(&'static Axiom, Vec<Value>, Box<Self>),
}

impl From<Failure> for Box<Fault> {
    fn from(failure: Failure) -> Self {
        Self::new(Fault::Call(failure))
    }
}

/// The values that variables range over, for each sort.
#[derive(Clone)]
pub(crate) struct Sample(pub Vec<Vec<Value>>);

impl Sample {
    pub fn new(machine: &Machine<'_>) -> Self {
        let mut sample = Self(vec![Vec::new(); machine.theory.sorts.len()]);
        (sample.0[INT], sample.0[BOOL]) = (vec![Value::Int(0)], vec![Value::Bool(false), Value::Bool(true)]);
        sample
    }

    /// Adds a value, and a number's neighbours, while there is room.
    pub fn add(&mut self, machine: &Machine<'_>, value: Value) {
        let (sort, values) = match value {
            Value::Int(int) => (INT, [int, int.saturating_sub(1), int.saturating_add(1)].map(Value::Int).to_vec()),
            Value::Object(sort, _) => (sort, vec![value]),
            Value::Bool(_) | Value::Absent => return,
        };
        for value in values {
            // Values of the main sort that are equal must still be shown to behave alike.
            let is_known = |known: &Value| if sort == MAIN { *known == value } else { machine.equal(*known, value) };
            if self.0[sort].len() < SAMPLED && !self.0[sort].iter().any(is_known) {
                self.0[sort].push(value);
            }
        }
    }

    /// At most `most` ways to fill in the values that are not `fixed`, spread over all that there are.
    pub fn choices(&self, sorts: impl Iterator<Item = usize>, fixed: &[Option<Value>], most: usize) -> Vec<Vec<Value>> {
        let ranges: Vec<&[Value]> = sorts
            .enumerate()
            .map(|(index, sort)| match fixed.get(index) {
                Some(Some(value)) => std::slice::from_ref(value),
                _ if self.0[sort].is_empty() => &[Value::Absent],
                _ => &self.0[sort],
            })
            .collect();
        let total = ranges.iter().fold(1_usize, |total, range| total.saturating_mul(range.len())).min(1 << 24);
        // A prime that is larger than any range visits each way once.
        let stride = if total > most { 101 } else { 1 };
        let choice = |mut number: usize| {
            let pick = |range: &&[Value]| {
                let digit = number % range.len();
                number /= range.len();
                range[digit]
            };
            ranges.iter().map(pick).collect()
        };
        // The simplest values come first, so that they are the ones in a report.
        let mut numbers: Vec<_> = (0..total.min(most)).map(|nth| nth * stride % total).collect();
        numbers.sort_unstable();
        numbers.into_iter().map(choice).collect()
    }
}

impl Machine<'_> {
    /// The operations that tell something of a value of the main sort, each with some arguments.
    fn observations(&self, subject: Value, sample: &Sample) -> impl Iterator<Item = (usize, Vec<Value>)> {
        let observers = self
            .theory
            .operations
            .iter()
            .enumerate()
            .filter(|(_, operation)| operation.owner == MAIN && !operation.is_constructor);
        let calls = observers.flat_map(|(index, observer)| {
            sample
                .choices(observer.parameters.iter().copied(), &[Some(subject)], SAMPLED)
                .into_iter()
                .map(move |arguments| (index, arguments))
        });
        calls.collect::<Vec<_>>().into_iter()
    }

    /// Adds what the observers say of a value. Sizes come first, so that indices can be tried.
    pub(crate) fn observe(&self, subject: Value, sample: &mut Sample) -> Result<(), Failure> {
        for takes_more in [false, true] {
            for (operation, arguments) in
                self.observations(subject, &sample.clone()).filter(|(_, arguments)| (arguments.len() > 1) == takes_more)
            {
                self.apply(operation, &arguments)?.into_iter().for_each(|value| sample.add(self, value));
            }
        }
        Ok(())
    }

    pub(crate) fn check_agreement(&self, values: [Value; 2], sample: &Sample) -> Result<(), Box<Fault>> {
        for (operation, arguments) in self.observations(values[0], sample) {
            // A call that fails is for an axiom to name.
            let (Ok(first), Ok(second)) =
                (self.apply(operation, &arguments), self.apply(operation, &[&values[1..], &arguments[1..]].concat()))
            else {
                continue;
            };
            let results = [first, second];
            if !self.strongly_equal(results[0], results[1]) {
                return Err(Fault::Disagreement { values, operation, arguments, results }.into());
            }
        }
        Ok(())
    }

    /// Checks the instances of an axiom, and says whether there was one whose condition held.
    pub(crate) fn check_axiom(
        &self,
        axiom: &'static Axiom,
        fixed: &[Option<Value>],
        sample: &Sample,
    ) -> Result<bool, Box<Fault>> {
        let (mut is_tested, mut may_agree) = (false, 2);
        for variables in sample.choices(axiom.variables.iter().map(|variable| variable.1), fixed, INSTANCES) {
            is_tested |= self.scoped(|| match self.sides(axiom, &variables) {
                Ok(None) => Ok::<_, Box<Fault>>(false),
                Ok(Some([Ok(left @ Value::Object(MAIN, _)), Ok(right)]))
                    if may_agree > 0 && left != right && self.equal(left, right) =>
                {
                    may_agree -= 1;
                    self.check_agreement([left, right], sample)
                        .map(|()| true)
                        .map_err(|fault| Fault::Within(axiom, variables, fault).into())
                }
                Ok(Some([left, right])) if self.strongly_equal(left, right) => Ok(left.is_ok()),
                Ok(Some(sides)) => Err(Fault::Axiom { axiom, variables, sides: Ok(sides) }.into()),
                Err(failure) => Err(Fault::Axiom { axiom, variables, sides: Err(failure) }.into()),
            })?;
        }
        Ok(is_tested)
    }

    /// The two sides, unless the condition is false or the left speaks of no value of the type.
    fn sides(&self, axiom: &Axiom, variables: &[Value]) -> Result<Option<[Evaluated; 2]>, Failure> {
        let is_lacking =
            variables.iter().zip(axiom.variables).any(|(value, (name, _))| *value == Value::Absent && *name != "_");
        if is_lacking || !self.holds(&axiom.condition, variables)? {
            return Ok(None);
        }
        let left = match &axiom.left {
            Term::Apply(operation, arguments) => match self.arguments(arguments, variables)? {
                Ok(arguments) => self.apply(*operation, &arguments)?,
                Err(_) => return Ok(None),
            },
            variable => self.evaluate(variable, variables)?,
        };
        if left == Err(Undefined::Unfit) {
            return Ok(None);
        }
        let right = self.evaluate(&axiom.right, variables)?;
        Ok((right != Err(Undefined::Unfit) || !variables.contains(&Value::Absent)).then_some([left, right]))
    }
}
