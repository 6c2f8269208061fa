//! Checks one call, on clones, before it is made.

use frame_assert_core::ViolationKind;

use crate::instances::{Fault, Sample};
use crate::machine::Machine;
use crate::store::Outcome;
use crate::theory::{MAIN, Receiver, Term, Value};

impl Machine<'_> {
    /// With `is_fallible`, the method may be called outside its domain.
    #[track_caller]
    pub fn monitor(&self, method: usize, is_fallible: bool, passed: &[Outcome]) {
        #[cfg(feature = "explore")]
        frame_assert_core::private::tally();
        let (connected, mut arguments) = (self.methods[method], Vec::new());
        for outcome in passed {
            match *outcome {
                // No axiom can be judged of what does not even equal itself, such as a NaN.
                Outcome::Value(Value::Object(sort, index)) if !self.sort(sort).equal(index, index) => return,
                Outcome::Value(value) => arguments.push(value),
                Outcome::UnlikeClone(value) => {
                    return self.raise(ViolationKind::Axiom, Some(connected), self.explain(&Fault::UnlikeClone(value)));
                }
                Outcome::Refused | Outcome::Unfit => return,
            }
        }
        let mut sample = Sample::new(self);
        for &argument in &arguments {
            sample.add(self, argument);
        }
        let object = arguments.first().copied().filter(|first| matches!(first, Value::Object(MAIN, _)));
        self.focus.set((Some(method), object.unwrap_or(Value::Absent)));
        match connected.method.receiver {
            Receiver::AsDeclared => {}
            Receiver::Extra => arguments.clear(),
            Receiver::Ignored => arguments.insert(0, Value::Absent),
        }
        let verdict = match self.is_in_domain(connected.operation, &arguments) {
            Ok(true) => self.check_call(connected.operation, object, &arguments, sample),
            Ok(false) if is_fallible => Ok(()),
            Ok(false) => {
                return self.raise(ViolationKind::Domain, Some(connected), self.explain_domain(connected, &arguments));
            }
            Err(failure) => Err(failure.into()),
        };
        if let Err(fault) = verdict {
            self.raise(ViolationKind::Axiom, Some(connected), self.explain(&fault));
        }
    }

    fn check_call(
        &self,
        operation: usize,
        object: Option<Value>,
        arguments: &[Value],
        mut sample: Sample,
    ) -> Result<(), Box<Fault>> {
        let result = self.apply(operation, arguments)?.ok();
        let made = result.filter(|result| matches!(result, Value::Object(MAIN, _)));
        if let Some(result) = result {
            sample.add(self, result);
        }
        // An observer that fails is named by an axiom below, or when it is called.
        made.iter().chain(&object).for_each(|&subject| drop(self.observe(subject, &mut sample)));
        for axiom in self.theory.axioms {
            let mut fixed = vec![None; axiom.variables.len()];
            let concerns = match (axiom.left.chain(self.theory).first(), &axiom.left) {
                (Some(&(innermost, terms)), _) => {
                    let mut bind = |(term, &value): (&Term, &Value)| !matches!(term, Term::Variable(index) if !self.equal(*fixed[*index].get_or_insert(value), value));
                    innermost == operation && terms.iter().zip(arguments).all(&mut bind)
                }
                (None, Term::Variable(index)) => {
                    fixed[*index] = made;
                    self.theory.operations[operation].is_constructor
                }
                (None, _) => false,
            };
            if concerns {
                self.check_axiom(axiom, &fixed, &sample)?;
            }
        }
        match (object, made) {
            (Some(before), Some(after)) if self.equal(before, after) => self.check_agreement([before, after], &sample),
            _ => Ok(()),
        }
    }
}
