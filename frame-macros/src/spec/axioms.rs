//! The rules for domains and axioms.

use super::parse::{self, Role, Specification, Statement};
use super::terms::Resolver;
use super::theory::{Axiom, BOOL, SortId, Term, Theory};
use crate::tokens::Errors;

const FORMS: &str =
    "an axiom has the form `f(..) = term`, `p(..)`, `not p(..)` or `x = y`, with any condition after `if`";

fn not(formula: Term) -> Term {
    Term::Builtin("Not", vec![formula])
}

fn and(left: &Term, right: Term) -> Term {
    if *left == Term::Bool(true) { right } else { Term::Builtin("And", vec![left.clone(), right]) }
}

fn is_variable(term: &Term) -> bool {
    matches!(term, Term::Variable(_))
}

impl<'a> Theory<'a> {
    pub(super) fn statements(&mut self, owner: SortId, specification: &'a Specification, errors: &mut Errors) {
        for domain in &specification.domains {
            for head in &domain.heads {
                Resolver { theory: self, owner, specification, is_domain: true, variables: Vec::new(), errors }
                    .domain(head, domain);
            }
        }
        let is_named = |name: &str| {
            specification.domains.iter().flat_map(|domain| &domain.heads).any(|head| head.token.text == name)
        };
        for name in specification
            .operations
            .iter()
            .filter(|operation| operation.is_partial)
            .map(|operation| &operation.name)
            .filter(|name| !is_named(&name.text))
        {
            errors.take::<()>(Err(name.error(format!(
                "`{0}` is partial, so it needs a domain: under `domains`, write `{0}(..) if condition;`",
                name.text
            ))));
        }
        for axiom in &specification.axioms {
            Resolver { theory: self, owner, specification, is_domain: false, variables: Vec::new(), errors }
                .axiom(axiom);
        }
    }
}

impl<'a> Resolver<'_, 'a> {
    fn domain(mut self, head: &parse::Term, domain: &'a Statement) {
        let (errors, (applied, _)) = (self.errors.len(), self.term(head, super::theory::UNKNOWN));
        let arity = self.variables.len();
        let condition = domain.condition.as_ref().map(|condition| self.of_sort(condition, BOOL));
        if self.errors.len() > errors {
            return;
        }
        let message = match &applied {
            Term::Apply(index, arguments) if arguments.iter().cloned().eq((0..arity).map(Term::Variable)) => {
                let operation = &mut self.theory.operations[*index];
                if operation.owner != self.owner {
                    "a domain belongs in the specification that declares the operation"
                } else if !operation.declared.is_partial {
                    "only a partial operation has a domain: declare it with `-->?`"
                } else if operation.domain.is_some() {
                    "this operation has a domain already: join the two with `and` or `or`"
                } else if self.variables[arity..].iter().any(|(name, _)| name != "_") {
                    "the condition of a domain can name only the variables of its operation"
                } else if condition.as_ref().is_some_and(|condition| self.theory.depends_on(condition, *index)) {
                    "this domain depends on itself: state it with other operations"
                } else {
                    self.theory.operations[*index].domain = condition.map(|condition| (condition, &*domain.text));
                    return;
                }
            }
            _ => "a domain has the form `f(variables) if condition`, with each variable once",
        };
        self.report(&head.token, message);
    }

    fn axiom(mut self, axiom: &'a Statement) {
        let (head, errors) = (&axiom.heads[0], self.errors.len());
        let formula = self.of_sort(head, BOOL);
        let iff = axiom.iff.as_ref().map(|iff| self.of_sort(iff, BOOL));
        let condition = axiom.condition.as_ref().map_or(Term::Bool(true), |condition| self.of_sort(condition, BOOL));
        if self.errors.len() > errors {
            return;
        }
        let inner = || head.arguments.as_ref().and_then(|arguments| arguments.first()).unwrap_or(head);
        let (written, left, right) = match formula {
            Term::Apply(..) => (head, formula, Term::Bool(true)),
            Term::Builtin("Not", negated) if matches!(negated[0], Term::Apply(..)) => {
                (inner(), negated[0].clone(), Term::Bool(false))
            }
            Term::Builtin("Equal", sides) if iff.is_none() => (inner(), sides[0].clone(), sides[1].clone()),
            Term::Builtin("Equal", _) => {
                return drop(self.report(
                    &head.token,
                    "`iff` defines a predicate, as in `p(..) iff formula`: for an equation, write `if`",
                ));
            }
            _ => return drop(self.report(&head.token, FORMS)),
        };
        if let Err((token, message)) = self.limits(written, &left, &right) {
            return drop(self.report(&token.token, message));
        }
        let mut cases = match (iff, right) {
            (Some(iff), Term::Bool(truth)) => {
                vec![(Term::Bool(!truth), and(&condition, not(iff.clone()))), (Term::Bool(truth), and(&condition, iff))]
            }
            (_, right) => vec![(right, condition)],
        };
        while let Some((right, condition)) = cases.pop() {
            match right {
                Term::Builtin("When", parts) => {
                    cases.extend([
                        (parts[2].clone(), and(&condition, not(parts[1].clone()))),
                        (parts[0].clone(), and(&condition, parts[1].clone())),
                    ]);
                }
                right => self.theory.axioms.push(Axiom {
                    owner: self.owner,
                    text: &axiom.text,
                    variables: self.variables.clone(),
                    left: left.clone(),
                    right,
                    condition,
                }),
            }
        }
    }

    /// What the arguments on the left of an axiom may be.
    fn limits<'t>(
        &self,
        written: &'t parse::Term,
        left: &Term,
        right: &Term,
    ) -> Result<(), (&'t parse::Term, &'static str)> {
        let is_subject = |term: &Term| matches!(term, Term::Variable(index) if self.variables[*index].1 == self.owner);
        let (operation, arguments) = match left {
            Term::Apply(index, arguments) => (&self.theory.operations[*index], arguments),
            _ if is_subject(left) && is_subject(right) => return Ok(()),
            Term::Variable(_) if is_variable(right) => {
                return Err((
                    written,
                    "`x = y` speaks of the equality of the main sort, so both variables must have it",
                ));
            }
            _ => return Err((written, FORMS)),
        };
        if operation.owner != self.owner {
            let message = "an axiom about another specification's operation must apply it to a term of this one";
            return if self.speaks_of_own(left) { Ok(()) } else { Err((written, message)) };
        }
        let (role, argument) = (operation.declared.role, |index: usize| {
            written.arguments.as_ref().and_then(|arguments| arguments.get(index)).unwrap_or(written)
        });
        let (is_fit, limit) = match role {
            Role::Constructor => (
                arguments.first().is_none_or(|first| is_variable(first) || self.is_built(first, false)),
                "the first argument of a constructor must be a variable, or a constructor applied to variables",
            ),
            Role::Observer => (
                arguments.first().is_none_or(|first| self.is_built(first, true)),
                "the first argument of an observer must be a constructor applied to variables; an operation that is defined on any value belongs under `others`",
            ),
            Role::Other => (
                arguments.first().is_none_or(|first| is_variable(first) || self.is_built(first, true)),
                "the first argument here must be a variable, or an operation applied to variables",
            ),
        };
        match arguments.iter().skip(1).position(|argument| !is_variable(argument)) {
            _ if !is_fit => Err((argument(0), limit)),
            Some(index) if role != Role::Observer => {
                Err((argument(index + 1), "this argument must be a variable: say what it is after `if`"))
            }
            _ => Ok(()),
        }
    }

    fn speaks_of_own(&self, term: &Term) -> bool {
        let Term::Apply(index, arguments) = term else { return false };
        self.theory.operations[*index].owner == self.owner || arguments.iter().any(|inner| self.speaks_of_own(inner))
    }

    /// Whether a term is a constructor applied to variables; or, if they may nest, observers on one.
    fn is_built(&self, term: &Term, may_nest: bool) -> bool {
        let Term::Apply(index, arguments) = term else { return false };
        if self.theory.operations[*index].declared.role == Role::Constructor {
            // The paper's integers have `pred(zero(_))`: a constant counts as a variable.
            let is_blank = |term: &Term| matches!(term, Term::Variable(index) if self.variables[*index].0 == "_");
            let is_constant = |term: &Term| matches!(term, Term::Apply(_, inner) if inner.iter().all(is_blank) && inner.len() < 2 && self.is_built(term, false));
            return arguments.iter().all(|argument| is_variable(argument) || is_constant(argument));
        }
        may_nest
            && arguments.first().is_some_and(|first| is_variable(first) || self.is_built(first, true))
            && arguments[1..].iter().all(is_variable)
    }
}

impl Theory<'_> {
    /// Whether evaluating the term may need the domain of an operation.
    fn depends_on(&self, term: &Term, operation: usize) -> bool {
        let (mut pending, mut met) = (vec![term], Vec::new());
        while let Some(term) = pending.pop() {
            if let Term::Apply(index, _) = term {
                pending.extend(
                    self.operations[*index].domain.iter().map(|(domain, _)| domain).filter(|_| !met.contains(index)),
                );
                met.push(*index);
            }
            if let Term::Apply(_, arguments) | Term::Builtin(_, arguments) = term {
                pending.extend(arguments);
            }
        }
        met.contains(&operation)
    }
}
