//! Finds the pairs of an observer and a constructor that no axiom speaks of. A pair needs none if
//! rewriting the observer's domain with the axioms shows that it is false of the constructor.

use std::cell::Cell;

use super::lex::Token;
use super::parse::Role;
use super::theory::{INT, Term, Theory};

/// What is known of a value.
#[derive(Clone, PartialEq)]
enum Known {
    Nothing,
    /// The value of a `_`, which makes no difference.
    Whatever,
    Int(i128),
    Bool(bool),
    Built(usize, Vec<Known>),
}

pub fn gaps<'a>(theory: &Theory<'a>) -> Vec<(&'a Token, String)> {
    let with_role = |role| theory.own().filter(move |(_, operation)| operation.declared.role == role);
    let mut gaps = Vec::new();
    for (index, observer) in with_role(Role::Observer) {
        for (made_by, constructor) in with_role(Role::Constructor) {
            let is_stated = theory.axioms.iter().any(|axiom| matches!(&axiom.left, Term::Apply(outer, arguments) if *outer == index && matches!(arguments.first(), Some(Term::Apply(inner, _)) if *inner == made_by)));
            let is_false_at = |domain: &Term, int| {
                let mut values: Vec<_> = observer
                    .parameters
                    .iter()
                    .map(|&sort| if sort == INT { Known::Int(int) } else { Known::Nothing })
                    .collect();
                values[0] = Known::Built(made_by, vec![Known::Nothing; constructor.parameters.len()]);
                Rewriter { theory, fuel: Cell::new(500) }.value(domain, &values) == Known::Bool(false)
            };
            if !is_stated
                && !observer.domain.as_ref().is_some_and(|(domain, _)| (-2..=8).all(|int| is_false_at(domain, int)))
            {
                let (observer, constructor) = (&observer.declared.name, &constructor.declared.name.text);
                gaps.push((
                    observer,
                    format!(
                        "no axiom says what `{}` is of `{constructor}(..)`: add one, or rule it out with a domain",
                        observer.text
                    ),
                ));
            }
        }
    }
    gaps
}

struct Rewriter<'t, 'a> {
    theory: &'t Theory<'a>,
    fuel: Cell<u32>,
}

impl Rewriter<'_, '_> {
    fn value(&self, term: &Term, values: &[Known]) -> Known {
        let Some(fuel) = self.fuel.get().checked_sub(1) else { return Known::Nothing };
        self.fuel.set(fuel);
        let all =
            |arguments: &[Term]| arguments.iter().map(|argument| self.value(argument, values)).collect::<Vec<_>>();
        match term {
            Term::Variable(index) => values.get(*index).cloned().unwrap_or(Known::Whatever),
            Term::Int(int) => Known::Int(*int),
            Term::Bool(truth) => Known::Bool(*truth),
            Term::Apply(index, arguments) if self.theory.operations[*index].declared.role == Role::Constructor => {
                Known::Built(*index, all(arguments))
            }
            Term::Apply(index, arguments) => self.rewrite(&Known::Built(*index, all(arguments))),
            Term::Builtin(name, arguments) => builtin(name, &all(arguments)),
        }
    }

    fn rewrite(&self, application: &Known) -> Known {
        let result = self.theory.axioms.iter().find_map(|axiom| {
            let mut values: Vec<_> = axiom
                .variables
                .iter()
                .map(|(name, _)| if name == "_" { Known::Whatever } else { Known::Nothing })
                .collect();
            let applies = matches!(axiom.left, Term::Apply(..))
                && matches(&axiom.left, application, &mut values)
                && self.value(&axiom.condition, &values) == Known::Bool(true);
            applies.then(|| self.value(&axiom.right, &values))
        });
        result.unwrap_or(Known::Nothing)
    }
}

fn matches(pattern: &Term, value: &Known, values: &mut [Known]) -> bool {
    match (pattern, value) {
        (Term::Variable(index), _) => {
            values[*index] = value.clone();
            true
        }
        (Term::Apply(a, patterns), Known::Built(b, arguments)) => {
            a == b && patterns.iter().zip(arguments).all(|(pattern, argument)| matches(pattern, argument, values))
        }
        _ => false,
    }
}

fn is_whole(value: &Known) -> bool {
    if let Known::Built(_, arguments) = value { arguments.iter().all(is_whole) } else { *value != Known::Nothing }
}

fn builtin(name: &str, arguments: &[Known]) -> Known {
    use Known::{Bool, Int, Nothing};
    match (name, arguments) {
        ("Not", [Bool(truth)]) => Bool(!truth),
        ("And" | "Or", [a, b]) if *a == Bool(name == "Or") || *b == Bool(name == "Or") => Bool(name == "Or"),
        ("And" | "Or", [Bool(truth), Bool(_)]) => Bool(*truth),
        ("When", [then, Bool(truth), otherwise]) => if *truth { then } else { otherwise }.clone(),
        ("Equal", [Int(a), Int(b)]) => Bool(a == b),
        ("Equal", [Bool(a), Bool(b)]) => Bool(a == b),
        ("Equal", [a, b]) if a == b && is_whole(a) => Bool(true),
        ("Less", [Int(a), Int(b)]) => Bool(a < b),
        ("AtMost", [Int(a), Int(b)]) => Bool(a <= b),
        ("Add", [Int(a), Int(b)]) => a.checked_add(*b).map_or(Nothing, Int),
        ("Subtract", [Int(a), Int(b)]) => a.checked_sub(*b).map_or(Nothing, Int),
        ("Multiply", [Int(a), Int(b)]) => a.checked_mul(*b).map_or(Nothing, Int),
        ("Divide", [Int(a), Int(b)]) => a.checked_div(*b).map_or(Nothing, Int),
        ("Remainder", [Int(a), Int(b)]) => a.checked_rem(*b).map_or(Nothing, Int),
        _ => Nothing,
    }
}
