//! A specification and a mapping, as the constants that the macros write.

pub(crate) const INT: usize = 0;
pub(crate) const BOOL: usize = 1;
pub(crate) const MAIN: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Int(i128),
    Bool(bool),
    /// A sort, and a place in its store.
    Object(usize, usize),
    /// What a variable is if there is no value of its sort at hand.
    Absent,
}

pub struct Theory {
    /// `int`, `bool`, the main sort, its parameters, and then the others.
    pub sorts: &'static [&'static str],
    pub operations: &'static [Operation],
    pub axioms: &'static [Axiom],
}

pub struct Operation {
    pub name: &'static str,
    pub owner: usize,
    pub is_constructor: bool,
    pub parameters: &'static [usize],
    pub result: usize,
    /// A formula whose variables are the parameters, and the text that it came from.
    pub domain: Option<(Term, &'static str)>,
}

/// `left = right if condition`. A predicate is equal to `true` or `false`.
pub struct Axiom {
    pub text: &'static str,
    pub variables: &'static [(&'static str, usize)],
    pub left: Term,
    pub right: Term,
    pub condition: Term,
}

pub enum Term {
    Variable(usize),
    Constant(Value),
    Apply(usize, &'static [Term]),
    Builtin(Builtin, &'static [Term]),
}

#[derive(Clone, Copy)]
pub enum Builtin {
    Not,
    And,
    Or,
    Equal,
    Less,
    AtMost,
    Add,
    Subtract,
    Multiply,
    /// These two round towards zero, as Rust and Java do.
    Divide,
    Remainder,
    /// The first argument when the second holds, else the third.
    When,
}

/// One way to carry out an operation.
pub struct Method {
    /// Among the operations of its own specification.
    pub operation: usize,
    pub name: &'static str,
    pub receiver: Receiver,
}

/// How the arguments of a method differ from those of its operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    AsDeclared,
    /// It takes an object where the operation takes nothing, as `clear` does for `make`.
    Extra,
    /// It does without the operation's first argument, as `new` does for `clear(_)`.
    Ignored,
}

impl Term {
    /// The operations of the main sort that are applied to one another's results on the way out, innermost first.
    pub(crate) fn chain(&'static self, theory: &Theory) -> Vec<(usize, &'static [Self])> {
        if let Self::Apply(operation, arguments) = self
            && theory.operations[*operation].owner != MAIN
        {
            return arguments.iter().map(|inner| inner.chain(theory)).find(|it| !it.is_empty()).unwrap_or_default();
        }
        let applied = |term: &'static Self| {
            if let Self::Apply(operation, arguments) = term { Some((*operation, *arguments)) } else { None }
        };
        let mut chain: Vec<_> =
            std::iter::successors(applied(self), |(_, arguments)| applied(arguments.first()?)).collect();
        chain.reverse();
        chain
    }
}
