//! Resolves the names in a term, and checks its sorts.

use super::lex::Token;
use super::parse::{self, Specification};
use super::theory::{BOOL, INT, SortId, Term, Theory, UNKNOWN, count};
use crate::tokens::Errors;

/// Resolves the terms of one domain or axiom.
pub struct Resolver<'r, 'a> {
    pub theory: &'r mut Theory<'a>,
    pub owner: SortId,
    pub specification: &'a Specification,
    pub is_domain: bool,
    pub variables: Vec<(String, SortId)>,
    pub errors: &'r mut Errors,
}

impl Resolver<'_, '_> {
    pub fn report(&mut self, token: &Token, message: impl std::fmt::Display) -> (Term, SortId) {
        self.errors.take::<()>(Err(token.error(message)));
        (Term::Bool(false), UNKNOWN)
    }

    /// A term that must have a sort.
    pub fn of_sort(&mut self, term: &parse::Term, expected: SortId) -> Term {
        let (resolved, sort) = self.term(term, expected);
        if sort != expected && sort != UNKNOWN && expected != UNKNOWN {
            let [expected, found] = [expected, sort].map(|sort| self.theory.sorts[sort].name.clone());
            self.report(&term.token, format!("expected a term of sort `{expected}`, found one of sort `{found}`"));
        }
        resolved
    }

    /// `hint` settles the sort of `_`, and which of several operations of one name is meant.
    pub fn term(&mut self, term: &parse::Term, hint: SortId) -> (Term, SortId) {
        let Some(arguments) = &term.arguments else { return self.leaf(&term.token, hint) };
        let (name, sort, result) = match (&*term.token.text, &arguments[..]) {
            ("not", _) => ("Not", BOOL, BOOL),
            ("and", _) => ("And", BOOL, BOOL),
            ("or", _) => ("Or", BOOL, BOOL),
            ("+", _) => ("Add", INT, INT),
            ("*", _) => ("Multiply", INT, INT),
            ("/", _) => ("Divide", INT, INT),
            ("%", _) => ("Remainder", INT, INT),
            ("-", [only]) => return (Term::Builtin("Subtract", vec![Term::Int(0), self.of_sort(only, INT)]), INT),
            ("-", _) => ("Subtract", INT, INT),
            ("when", [then, condition, otherwise]) => {
                let (then, sort) = self.term(then, hint);
                return (
                    Term::Builtin("When", vec![then, self.of_sort(condition, BOOL), self.of_sort(otherwise, sort)]),
                    sort,
                );
            }
            (operator, [left, right]) if parse::COMPARISONS.contains(&operator) => {
                return (self.comparison(&term.token, left, right), BOOL);
            }
            _ => return self.application(&term.token, arguments, hint),
        };
        (Term::Builtin(name, arguments.iter().map(|argument| self.of_sort(argument, sort)).collect()), result)
    }

    fn leaf(&mut self, token: &Token, hint: SortId) -> (Term, SortId) {
        let name = &token.text;
        // A variable of the other section serves if this one has none of the name.
        let named = self.specification.variables.iter().filter(|variable| variable.name.text == *name);
        let declared = named.max_by_key(|variable| variable.is_of_domains == self.is_domain);
        let sort = match (declared, &**name) {
            (Some(parse::Variable { sort, .. }), _) => {
                self.theory.sort(self.owner, &sort.name, &sort.arguments).unwrap_or(UNKNOWN)
            }
            (None, "_") => hint,
            (None, "true" | "false") => return (Term::Bool(name == "true"), BOOL),
            _ if !token.is_name() => {
                return name.replace('_', "").parse().map_or_else(
                    |_| self.report(token, "expected a whole number of at most 38 digits"),
                    |int| (Term::Int(int), INT),
                );
            }
            _ if self.theory.operations.iter().any(|operation| operation.declared.name.text == *name) => {
                return self.application(token, &[], hint);
            }
            _ => {
                return self.report(
                    token,
                    format!("unknown variable `{name}`: declare it in this section, as in `{name}: int;`"),
                );
            }
        };
        let index = self.variables.iter().position(|(known, _)| known == name && name != "_").unwrap_or_else(|| {
            self.variables.push((name.clone(), sort));
            self.variables.len() - 1
        });
        (Term::Variable(index), sort)
    }

    fn comparison(&mut self, operator: &Token, left: &parse::Term, right: &parse::Term) -> Term {
        if left.token.text == "_" && ["=", "!="].contains(&&*operator.text) {
            return self.report(&left.token, "`_` has no sort here: name the variable").0;
        }
        let (left, sort) = self.term(left, if left.token.text == "_" { INT } else { UNKNOWN });
        let right = self.of_sort(right, sort);
        let less = |left, right| Term::Builtin("Less", vec![left, right]);
        let at_most = |left, right| Term::Builtin("AtMost", vec![left, right]);
        match &*operator.text {
            "=" => Term::Builtin("Equal", vec![left, right]),
            "!=" => Term::Builtin("Not", vec![Term::Builtin("Equal", vec![left, right])]),
            text if sort != INT && sort != UNKNOWN => match self
                .theory
                .operations
                .iter()
                .position(|operation| operation.owner == sort && operation.declared.name.text == text)
            {
                Some(index) => Term::Apply(index, vec![left, right]),
                None => {
                    self.report(operator, format!("`{text}` compares `int`s; for this sort, declare `_ {text} _`")).0
                }
            },
            "<" => less(left, right),
            "<=" => at_most(left, right),
            ">" => less(right, left),
            _ => at_most(right, left),
        }
    }

    fn application(&mut self, name: &Token, arguments: &[parse::Term], hint: SortId) -> (Term, SortId) {
        let named = |index: &usize| self.theory.operations[*index].declared.name.text == name.text;
        let mut candidates: Vec<_> = (0..self.theory.operations.len()).filter(named).collect();
        // The first argument tells operations of one name apart, unless it needs to be told itself.
        let first = arguments
            .first()
            .filter(|first| candidates.len() > 1 && first.token.text != "_")
            .map(|first| self.term(first, self.owner));
        candidates.sort_by_key(|&index| {
            let operation = &self.theory.operations[index];
            (
                first.as_ref().is_some_and(|first| operation.parameters.first() != Some(&first.1)),
                operation.parameters.len() != arguments.len(),
                operation.result != hint,
                operation.owner != self.owner,
            )
        });
        let Some(&index) = candidates.first() else {
            for argument in arguments {
                drop(self.term(argument, UNKNOWN));
            }
            return self.report(
                name,
                format!("unknown operation `{}`: declare it under `constructors`, `observers` or `others`", name.text),
            );
        };
        let operation = &self.theory.operations[index];
        let (parameters, result) = (operation.parameters.clone(), operation.result);
        if parameters.len() != arguments.len() {
            return self.report(
                name,
                format!(
                    "`{}` takes {}, not {}",
                    operation.declared.text,
                    count(parameters.len(), "argument"),
                    arguments.len()
                ),
            );
        }
        let mut first = first;
        let argument = |(argument, sort): (&parse::Term, SortId)| match first.take() {
            Some((term, found)) if found == sort || found == UNKNOWN => term,
            Some(_) => {
                self.report(&argument.token, format!("no `{}` takes a first argument of this sort", name.text)).0
            }
            None => self.of_sort(argument, sort),
        };
        (Term::Apply(index, arguments.iter().zip(parameters).map(argument).collect()), result)
    }
}
