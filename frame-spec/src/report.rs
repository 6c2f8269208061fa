//! Reports, in the words of the user's own specification.

use frame_assert_core::private::{function_name, raise, shortened};
use frame_assert_core::{Violation, ViolationKind};

use crate::instances::Fault;
use crate::machine::{Connected, Evaluated, Failure, Machine};
use crate::sequence::Calls;
use crate::theory::{MAIN, Term, Value};

impl Machine<'_> {
    pub(crate) fn type_name(&self) -> String {
        function_name(self.owner, "").trim_end_matches("::").to_owned()
    }

    /// `called` is the method that the program called, if it was one.
    #[track_caller]
    pub(crate) fn raise(&self, kind: ViolationKind, called: Option<Connected>, mut report: String) {
        let function = called.map_or_else(|| self.type_name(), |called| function_name(self.owner, called.method.name));
        if kind == ViolationKind::Axiom && called.is_some() {
            report.extend(["\n  in a call of `", &function, "`"]);
        }
        raise(Violation::new(kind, function, report));
    }

    fn text(&self, value: Value) -> String {
        match value {
            Value::Int(int) => int.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::Object(sort, index) => self.sort(sort).show(index),
            Value::Absent => "_".into(),
        }
    }

    fn show(&self, value: Value) -> String {
        shortened(&self.text(value), "")
    }

    fn both(&self, sides: [Evaluated; 2]) -> String {
        let [left, right] = sides.map(|side| side.map_or_else(|_| "(undefined)".into(), |value| self.text(value)));
        format!("\n  left:  {}\n  right: {}", shortened(&left, &right), shortened(&right, &left))
    }

    fn call(&self, name: &str, arguments: &[Value]) -> String {
        format!("{name}({})", arguments.iter().map(|&argument| self.show(argument)).collect::<Vec<_>>().join(", "))
    }

    fn failure(&self, Failure { method, arguments, panic }: &Failure) -> String {
        let call = self.call(self.theory.operations[method.operation].name, arguments);
        let outcome = panic.as_ref().map_or_else(
            || "returned `None` or `Err`".into(),
            |message| format!("panicked: {}", shortened(message, "")),
        );
        format!("\n  {call} is defined, but `{}` {outcome}", method.method.name)
    }

    pub(crate) fn explain(&self, fault: &Fault) -> String {
        let details = match fault {
            Fault::Axiom { axiom, variables, sides } => {
                let known = axiom.variables.iter().zip(variables).filter(|(_, value)| **value != Value::Absent);
                let bindings: Vec<_> =
                    known.map(|((name, _), &value)| format!("{name} = {}", self.show(value))).collect();
                let bindings =
                    if bindings.is_empty() { String::new() } else { format!("\n  with {}", bindings.join(", ")) };
                format!(
                    "\n  {}{bindings}{}",
                    axiom.text,
                    sides.as_ref().map_or_else(|failure| self.failure(failure), |&sides| self.both(sides))
                )
            }
            Fault::Within(axiom, _, fault) => {
                return format!("{}\n  A and B are the sides of {}", self.explain(fault), axiom.text);
            }
            Fault::Call(failure) => {
                let domain = self.theory.operations[failure.method.operation].domain.as_ref();
                domain.map_or_default(|(_, text)| format!("\n  {text}")) + &self.failure(failure)
            }
            Fault::UnlikeClone(value) => format!("\n  a clone equals its original\n  with {}", self.show(*value)),
            Fault::Disagreement { values, operation, arguments, results } => {
                let (name, [a, b]) = (self.theory.operations[*operation].name, values.map(|value| self.show(value)));
                let rest: String =
                    arguments[1..].iter().flat_map(|&argument| [", ".into(), self.show(argument)]).collect();
                format!(
                    "\n  equal values agree on every observer: {name}(A{rest}) = {name}(B{rest}) if A = B\n  with A = {a}, B = {b}{}",
                    self.both(*results)
                )
            }
        };
        format!("axiom violated by `{}`{details}", self.type_name())
    }

    pub(crate) fn explain_domain(&self, called: Connected, arguments: &[Value]) -> String {
        let (operation, function) =
            (&self.theory.operations[called.operation], function_name(self.owner, called.method.name));
        let domain = operation.domain.as_ref().map_or("", |(_, text)| text);
        format!(
            "domain violated by the caller of `{function}`\n  {domain}\n  called as {}",
            self.call(operation.name, arguments)
        )
    }

    /// It is 1 if the first argument of an operation is the object, which a sequence does not show, and otherwise 0.
    fn subjects(&self, operation: usize) -> usize {
        usize::from(self.theory.operations[operation].parameters.first() == Some(&MAIN))
    }

    /// The calls that made the value, and then those on the left of the axiom.
    pub(crate) fn sequence(&self, calls: Calls, fault: &Fault) -> String {
        let name = |method: usize| {
            let connected = self.methods[method];
            let has_rival = self.methods.iter().filter(|other| other.operation == connected.operation).count() > 1;
            if has_rival { connected.method.name } else { self.theory.operations[connected.operation].name }
        };
        let mut calls: Vec<_> = calls
            .into_iter()
            .map(|(method, arguments)| {
                self.call(name(method), &arguments[self.subjects(self.methods[method].operation)..])
            })
            .collect();
        if let Fault::Axiom { axiom, variables, .. } | Fault::Within(axiom, variables, _) = fault {
            let chain = axiom.left.chain(self.theory);
            for (position, (operation, terms)) in chain.into_iter().enumerate() {
                let focus = self.focus.get().0.filter(|&method| self.methods[method].operation == operation);
                let is_from_nothing = position == 0
                    && !matches!(terms.first(), Some(Term::Variable(index)) if axiom.variables[*index].1 == MAIN);
                if is_from_nothing
                    && focus.is_none_or(|method| self.methods[method].method.receiver != crate::theory::Receiver::Extra)
                {
                    calls.clear();
                }
                let arguments = self
                    .arguments(&terms[self.subjects(operation)..], variables)
                    .ok()
                    .and_then(Result::ok)
                    .unwrap_or_default();
                calls.push(self.call(focus.map_or(self.theory.operations[operation].name, name), &arguments));
            }
        }
        calls.join(", ")
    }
}
