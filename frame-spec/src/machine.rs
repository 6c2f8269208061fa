//! Evaluates terms, by calling the methods that a mapping has connected.

use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::store::{Call, Outcome, Sort, Store};
use crate::theory::{Builtin, MAIN, Method, Receiver, Term, Theory, Value};

/// A specification, by a hash of its module.
pub struct Spec<const ID: u64>;

/// A mapping of a specification to `T`. `Marker` is a type of the mapping's own, which lets it be
/// written for any `T`; those who use the mapping leave it to inference.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not mapped to this specification, with these parameters",
    label = "no mapping for this type",
    note = "put `#[refines(..)]` on its impl block, or write a `refinement!`"
)]
pub trait Refines<Marker, T, Parameters> {
    /// The stores of the sorts that the mapping binds by name.
    type Others;
    const METHODS: &'static [Method];
    fn equal(a: &T, b: &T) -> bool;
    /// Gives `None` if an argument does not fit its type.
    fn operate(call: &Call<'_>, own: &Store<T>, parameters: &Parameters, others: &Self::Others) -> Option<Outcome>;
    fn machine<'a>(own: Store<T>, parameters: Parameters) -> (Machine<'a>, Self::Others)
    where
        (T, Parameters, Self::Others): 'a;
}

/// A method, among all that are connected. Those of the main sort come first.
#[derive(Clone, Copy)]
pub(crate) struct Connected {
    pub operation: usize,
    pub method: &'static Method,
    number: usize,
    mapping: usize,
}

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Undefined {
    OutsideDomain,
    /// A number does not fit its type, or a variable has no value.
    Unfit,
}

pub(crate) type Evaluated = Result<Value, Undefined>;

/// A call that went wrong inside its domain.
pub(crate) struct Failure {
    pub method: Connected,
    pub arguments: Vec<Value>,
    /// What it panicked with, unless it returned `None` or `Err`.
    pub panic: Option<String>,
}

/// Makes a call, if it is to one of the mapping's methods.
type Mapping<'a> = Box<dyn Fn(&Call<'_>) -> Option<Outcome> + 'a>;

pub struct Machine<'a> {
    pub(crate) theory: &'static Theory,
    pub(crate) owner: fn() -> &'static str,
    sorts: Vec<Rc<dyn Sort + 'a>>,
    mappings: Vec<Mapping<'a>>,
    pub(crate) methods: Vec<Connected>,
    /// The method that is used for its operation in place of the first, and an object for it if it needs one more.
    pub(crate) focus: Cell<(Option<usize>, Value)>,
}

impl<'a> Machine<'a> {
    #[must_use]
    pub fn new(theory: &'static Theory, owner: fn() -> &'static str) -> Self {
        Self {
            theory,
            owner,
            sorts: Vec::new(),
            mappings: Vec::new(),
            methods: Vec::new(),
            focus: Cell::new((None, Value::Absent)),
        }
    }

    /// Adds the store of the next sort.
    pub fn hold<T: Clone + Debug + 'a>(&mut self, store: &Store<T>) {
        self.sorts.push(store.0.clone());
    }

    /// Adds the methods of a sort whose operations start at `first`.
    pub fn connect(
        &mut self,
        first: usize,
        methods: &'static [Method],
        operate: impl Fn(&Call<'_>) -> Option<Outcome> + 'a,
    ) {
        let mapping = self.mappings.len();
        self.methods.extend(methods.iter().enumerate().map(|(number, method)| Connected {
            operation: first + method.operation,
            method,
            number,
            mapping,
        }));
        self.mappings.push(Box::new(operate));
    }

    pub(crate) fn sort(&self, sort: usize) -> &dyn Sort {
        &*self.sorts[sort - MAIN]
    }

    /// Runs `action`, and forgets the values that it made unless it fails.
    pub(crate) fn scoped<T, E>(&self, action: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let lens: Vec<_> = self.sorts.iter().map(|sort| sort.len()).collect();
        action().inspect(|_| self.sorts.iter().zip(lens).for_each(|(sort, len)| sort.truncate(len)))
    }

    pub(crate) fn equal(&self, a: Value, b: Value) -> bool {
        match (a, b) {
            (Value::Object(sort, a), Value::Object(_, b)) => a == b || self.sort(sort).equal(a, b),
            _ => a == b,
        }
    }

    /// Both undefined, or both defined and equal.
    pub(crate) fn strongly_equal(&self, a: Evaluated, b: Evaluated) -> bool {
        match (a, b) {
            (Ok(a), Ok(b)) => self.equal(a, b),
            _ => a.is_err() && b.is_err(),
        }
    }

    pub(crate) fn holds(&self, formula: &Term, variables: &[Value]) -> Result<bool, Failure> {
        Ok(self.evaluate(formula, variables)? == Ok(Value::Bool(true)))
    }

    pub(crate) fn evaluate(&self, term: &Term, variables: &[Value]) -> Result<Evaluated, Failure> {
        match term {
            Term::Variable(index) => Ok(Ok(variables.get(*index).copied().unwrap_or(Value::Absent))),
            Term::Constant(value) => Ok(Ok(*value)),
            Term::Apply(operation, arguments) => match self.arguments(arguments, variables)? {
                Ok(arguments) => self.apply(*operation, &arguments),
                Err(undefined) => Ok(Err(undefined)),
            },
            Term::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, variables),
        }
    }

    pub(crate) fn arguments(
        &self,
        terms: &[Term],
        variables: &[Value],
    ) -> Result<Result<Vec<Value>, Undefined>, Failure> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            match self.evaluate(term, variables)? {
                Ok(value) => values.push(value),
                Err(undefined) => return Ok(Err(undefined)),
            }
        }
        Ok(Ok(values))
    }

    /// A predicate or a comparison of something undefined is false.
    fn builtin(&self, builtin: Builtin, terms: &[Term], variables: &[Value]) -> Result<Evaluated, Failure> {
        let (holds, value) = (
            |index: usize| self.holds(&terms[index], variables),
            |index: usize| self.evaluate(&terms[index], variables),
        );
        let ints = || {
            Ok(if let (Ok(Value::Int(a)), Ok(Value::Int(b))) = (value(0)?, value(1)?) { Some((a, b)) } else { None })
        };
        let compute = |operator: fn(i128, i128) -> Option<i128>| {
            Ok(ints()?.and_then(|(a, b)| operator(a, b)).map(Value::Int).ok_or(Undefined::OutsideDomain))
        };
        Ok(Ok(Value::Bool(match builtin {
            Builtin::Not => !holds(0)?,
            Builtin::And => holds(0)? && holds(1)?,
            Builtin::Or => holds(0)? || holds(1)?,
            Builtin::Equal => self.strongly_equal(value(0)?, value(1)?),
            Builtin::Less => ints()?.is_some_and(|(a, b)| a < b),
            Builtin::AtMost => ints()?.is_some_and(|(a, b)| a <= b),
            Builtin::Add => return compute(i128::checked_add),
            Builtin::Subtract => return compute(i128::checked_sub),
            Builtin::Multiply => return compute(i128::checked_mul),
            Builtin::Divide => return compute(i128::checked_div),
            Builtin::Remainder => return compute(i128::checked_rem),
            Builtin::When => return value(if holds(1)? { 0 } else { 2 }),
        })))
    }

    pub(crate) fn is_in_domain(&self, operation: usize, arguments: &[Value]) -> Result<bool, Failure> {
        self.theory.operations[operation].domain.as_ref().map_or(Ok(true), |(domain, _)| self.holds(domain, arguments))
    }

    pub(crate) fn apply(&self, operation: usize, arguments: &[Value]) -> Result<Evaluated, Failure> {
        let (focus, object) = self.focus.get();
        let focus = focus.map(|method| &self.methods[method]).filter(|method| method.operation == operation);
        // Of several methods, the one that needs least comes first.
        let need = |method: &&Connected| [1, 2, 0][method.method.receiver as usize];
        let Some(&method) =
            focus.or_else(|| self.methods.iter().filter(|method| method.operation == operation).min_by_key(need))
        else {
            return Ok(Err(Undefined::Unfit));
        };
        if !self.is_in_domain(operation, arguments)? {
            return Ok(Err(Undefined::OutsideDomain));
        }
        let object = [object];
        let passed = match method.method.receiver {
            Receiver::AsDeclared => arguments,
            Receiver::Extra => &object,
            Receiver::Ignored => &arguments[1..],
        };
        let failure = |panic| Err(Failure { method, arguments: arguments.to_vec(), panic });
        match catch_unwind(AssertUnwindSafe(|| {
            self.mappings[method.mapping](&Call { method: method.number, arguments: passed })
        })) {
            Ok(Some(Outcome::Value(value) | Outcome::UnlikeClone(value))) => Ok(Ok(value)),
            Ok(Some(Outcome::Unfit) | None) => Ok(Err(Undefined::Unfit)),
            Ok(Some(Outcome::Refused)) => failure(None),
            Err(panic) => failure(Some(frame_assert_core::private::panic_message(&*panic).to_owned())),
        }
    }
}
