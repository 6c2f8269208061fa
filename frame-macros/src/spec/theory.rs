//! One specification with all that it uses, and its names resolved to numbers.

use super::lex::Token;
use super::parse::{self, Role, Specification};
use crate::tokens::Errors;

pub type SortId = usize;
pub const INT: SortId = 0;
pub const BOOL: SortId = 1;
pub const MAIN: SortId = 2;

pub struct Sort {
    pub name: String,
    /// The specification that gives it operations, and what that one's parameters stand for here.
    pub specification: Option<usize>,
    pub arguments: Vec<SortId>,
    /// Where its operations start.
    pub operations: usize,
}

#[derive(Clone, PartialEq)]
pub enum Term {
    Variable(usize),
    Int(i128),
    Bool(bool),
    Apply(usize, Vec<Term>),
    /// A built-in operator, by the name that the runtime has for it.
    Builtin(&'static str, Vec<Term>),
}

pub struct Operation<'a> {
    pub declared: &'a parse::Operation,
    pub owner: SortId,
    pub parameters: Vec<SortId>,
    pub result: SortId,
    /// A formula whose variables are the parameters, and the text that it came from.
    pub domain: Option<(Term, &'a str)>,
}

/// `left = right if condition`. A predicate is equal to `true` or `false`.
pub struct Axiom<'a> {
    pub owner: SortId,
    pub text: &'a str,
    pub variables: Vec<(String, SortId)>,
    pub left: Term,
    pub right: Term,
    pub condition: Term,
}

pub struct Theory<'a> {
    pub module: &'a [Specification],
    pub specification: &'a Specification,
    /// `int`, `bool`, the main sort, its parameters, and then the others.
    pub sorts: Vec<Sort>,
    pub operations: Vec<Operation<'a>>,
    pub axioms: Vec<Axiom<'a>>,
}

impl<'a> Theory<'a> {
    /// Only the errors of the specification itself are reported: each of the others has its turn.
    pub fn new(module: &'a [Specification], index: usize, errors: &mut Errors) -> Self {
        let specification = &module[index];
        let mut theory = Self { module, specification, sorts: Vec::new(), operations: Vec::new(), axioms: Vec::new() };
        let plain = |name: &str, specification| Sort {
            name: name.to_owned(),
            specification,
            arguments: Vec::new(),
            operations: 0,
        };
        let parameters = &specification.sort.arguments;
        theory.sorts.extend([
            plain("int", None),
            plain("bool", None),
            plain(&specification.sort.name.text, Some(index)),
        ]);
        theory.sorts[MAIN].arguments = (MAIN + 1..=MAIN + parameters.len()).collect();
        for parameter in parameters {
            let specification = theory
                .defining(&parameter.text)
                .filter(|&index| !module[index].operations.is_empty() && module[index].sort.arguments.is_empty());
            theory.sorts.push(plain(&parameter.text, specification));
        }
        let (mut signed, mut stated, mut others) = (MAIN, MAIN, Errors::default());
        while stated < theory.sorts.len() {
            let (next, is_signature) =
                if signed < theory.sorts.len() { (&mut signed, true) } else { (&mut stated, false) };
            let (sort, errors) = (*next, if *next == MAIN { &mut *errors } else { &mut others });
            *next += 1;
            match theory.sorts[sort].specification {
                Some(index) if is_signature => theory.signature(sort, &module[index], errors),
                Some(index) => theory.statements(sort, &module[index], errors),
                None => {}
            }
        }
        theory
    }

    fn defining(&self, sort: &str) -> Option<usize> {
        self.module.iter().position(|specification| specification.sort.name.text == sort)
    }

    pub fn parameters(&self) -> std::ops::Range<SortId> {
        MAIN + 1..MAIN + 1 + self.sorts[MAIN].arguments.len()
    }

    /// The sorts that a mapping must bind by name.
    pub fn others(&self) -> std::ops::Range<SortId> {
        self.parameters().end..self.sorts.len()
    }

    /// What a name means inside the specification of `within`.
    pub fn sort(&mut self, within: SortId, name: &Token, arguments: &[Token]) -> syn::Result<SortId> {
        let own = &self.module[self.sorts[within].specification.unwrap_or_default()].sort;
        let plain = match &*name.text {
            "int" => Some(INT),
            "bool" => Some(BOOL),
            _ => own
                .arguments
                .iter()
                .position(|parameter| parameter.text == name.text)
                .map(|index| self.sorts[within].arguments[index]),
        };
        if let Some(sort) = plain {
            return arguments
                .first()
                .map_or(Ok(sort), |argument| Err(argument.error(format!("`{}` takes no arguments", name.text))));
        }
        let Some(index) = self.defining(&name.text) else {
            return Err(name.error(format!(
                "unknown sort `{}`: expected `int`, `bool`, a parameter, or a sort that this `spec!` defines",
                name.text
            )));
        };
        let declared = &self.module[index].sort.arguments;
        if !arguments.is_empty() && arguments.len() != declared.len() {
            return Err(name.error(format!("`{}` has {} in its brackets", name.text, count(declared.len(), "sort"))));
        }
        let mut resolved = Vec::new();
        for (position, parameter) in declared.iter().enumerate() {
            // With no brackets, the parameters are those of the same names.
            let mut argument = arguments.get(position).unwrap_or(name).clone();
            argument.text.clone_from(&arguments.get(position).unwrap_or(parameter).text);
            if own.arguments.iter().all(|own| own.text != argument.text)
                && self.defining(&argument.text).is_some_and(|index| !self.module[index].sort.arguments.is_empty())
            {
                return Err(argument.error(format!("`{}` has parameters, so it cannot be an argument", argument.text)));
            }
            resolved.push(self.sort(within, &argument, &[])?);
        }
        match self.sorts.iter().position(|sort| sort.specification == Some(index)) {
            Some(known) if self.sorts[known].arguments == resolved => Ok(known),
            Some(_) => Err(name.error(format!(
                "`{}` is already used with other arguments: one specification can use it in only one way",
                name.text
            ))),
            None => {
                self.sorts.push(Sort {
                    name: name.text.clone(),
                    specification: Some(index),
                    arguments: resolved,
                    operations: 0,
                });
                Ok(self.sorts.len() - 1)
            }
        }
    }

    fn signature(&mut self, owner: SortId, specification: &'a Specification, errors: &mut Errors) {
        self.sorts[owner].operations = self.operations.len();
        let main = &specification.sort.name.text;
        for (index, declared) in specification.operations.iter().enumerate() {
            let mut resolve =
                |sort: &parse::Sort| errors.take(self.sort(owner, &sort.name, &sort.arguments)).unwrap_or(UNKNOWN);
            let (parameters, result) = (
                declared.parameters.iter().map(&mut resolve).collect::<Vec<_>>(),
                declared.result.as_ref().map_or(BOOL, resolve),
            );
            let (name, is_constructor) = (&declared.name, declared.role == Role::Constructor);
            let mut report = |token: &Token, message: String| errors.take::<()>(Err(token.error(message)));
            if specification.operations[..index].iter().any(|earlier| earlier.name.text == name.text) {
                report(name, format!("`{}` is declared twice: rename one", name.text));
            }
            // A constructor may also make a value from other sorts alone.
            let is_creator = is_constructor && !parameters.contains(&owner);
            if !is_creator && parameters.first().is_none_or(|&first| first != owner && first != UNKNOWN) {
                report(
                    declared.parameters.first().map_or(name, |first| &first.name),
                    format!("the first parameter of `{}` must have the main sort, `{main}`", name.text),
                );
            }
            match &declared.result {
                None if is_constructor => report(
                    name,
                    format!(
                        "a predicate is not a constructor: give `{}` the result `--> {main}`, or move it to `observers`",
                        name.text
                    ),
                ),
                Some(written) if is_constructor && result != owner && result != UNKNOWN => report(
                    &written.name,
                    format!("a constructor returns the main sort, `{main}`: move `{}` to `observers`", name.text),
                ),
                _ => None,
            };
            self.operations.push(Operation { declared, owner, parameters, result, domain: None });
        }
        for parse::Variable { sort, .. } in &specification.variables {
            errors.take(self.sort(owner, &sort.name, &sort.arguments));
        }
        for import in &specification.imports {
            match self.module.iter().find(|other| other.name.text == import.text) {
                Some(other) => drop(self.sort(owner, &other.sort.name, &[])),
                None => drop(errors.take::<()>(Err(import.error(format!(
                    "this `spec!` has no specification named `{0}`: add one, or `include \"..\" as {0};`",
                    import.text
                ))))),
            }
        }
        // An operation of another specification may be used though its sort is never named.
        let words: Vec<_> = specification.text.split(' ').collect();
        let is_called = |name: &str| {
            words.windows(2).any(|pair| pair == [name, "("])
                && specification.operations.iter().all(|own| own.name.text != name)
        };
        for other in self.module {
            let is_known = |name: &str| {
                self.sorts
                    .iter()
                    .filter_map(|sort| sort.specification)
                    .any(|known| self.module[known].operations.iter().any(|operation| operation.name.text == name))
            };
            if other
                .operations
                .iter()
                .any(|operation| is_called(&operation.name.text) && !is_known(&operation.name.text))
            {
                drop(self.sort(owner, &other.sort.name, &[]));
            }
        }
    }

    pub fn own(&self) -> impl Iterator<Item = (usize, &Operation<'a>)> {
        self.operations.iter().enumerate().filter(|(_, operation)| operation.owner == MAIN)
    }
}

/// The sort of what has been reported already. It fits anywhere.
pub const UNKNOWN: SortId = usize::MAX;

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
