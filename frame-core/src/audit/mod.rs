//! What `cargo frame` learns from a test run. Only that command's builds compile it.
//!
//! It learns facts, such as that a call changed something at a place. None holds a value. A place is the name of a
//! watched object and then its steps, with spaces between, and with `[]` for any element. `journal` writes the facts out.

mod blind;
mod candidates;
mod change;
mod journal;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::check::frame::Check;
use crate::check::log::Log;
use crate::host::Checking;
use crate::impls::unbounded::Unbounded;
use crate::model::{Model, Own, Via};
use crate::report::violation::function_name;
use crate::schema::Schema;
use crate::tape::Value;

/// Whether the command is `infer`, which needs to see every call.
pub(crate) fn is_inferring() -> bool {
    static IS_INFERRING: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *IS_INFERRING.get_or_init(|| std::env::var_os("FRAME_ASSERT_INFER").is_some())
}

/// The name that places give to a watched object.
fn root_name(log: &Log, root: usize) -> &'static str {
    Some(log.site.written.roots[root]).filter(|name| !name.is_empty()).unwrap_or("self")
}

/// What is known of one call.
#[derive(Default)]
pub struct Audit {
    id: &'static str,
    /// The arguments and the result, each with the way to write it.
    values: Vec<(&'static str, Value)>,
    /// The schema of each watched object that has a model.
    roots: Vec<(usize, Option<&'static Schema>)>,
    /// Whether nothing can change the receiver through `&`.
    pub is_frozen: bool,
    /// The method of the result that was false, if it was a failure.
    failure: Option<&'static str>,
}

impl Audit {
    #[must_use]
    pub fn new(id: &'static str) -> Self {
        if matches!(Checking::now(), Checking::Suspended) {
            journal::count(id, ["suspended".into()]);
        }
        Self { id, ..Self::default() }
    }

    pub fn root(&mut self, index: usize, schema: Option<&'static Schema>) {
        self.roots.push((index, schema));
    }

    pub fn candidate<T: Model + ?Sized>(&mut self, check: &mut Check, written: &'static str, value: &T) {
        let recording = &mut check.log().draft.recording;
        let recorded = recording.record_apart::<Own, T>(value);
        if !core::mem::take(&mut recording.tables.is_too_deep) {
            self.values.push((written, recorded));
        }
    }

    /// What an `Option` or a `Result` holds if it is a success. `test` is how a guard would ask.
    pub fn success<'a, T>(&mut self, (test, success): (&'static str, Option<&'a T>)) -> Option<&'a T> {
        self.failure = Some(test).filter(|test| success.is_none() && !test.is_empty());
        success
    }

    /// Counts the call, with all that it showed.
    pub fn note(&self, check: &mut Check) {
        let Some(log) = check.log.as_deref().filter(|_| check.is_on()) else {
            if check.is_enabled && !matches!(Checking::now(), Checking::Suspended) {
                journal::count(self.id, ["skipped".into()]);
            }
            return;
        };
        let (calls, mut facts) = (journal::times(self.id, "call"), change::facts(self.id, log, &self.values));
        if let Some(test) = self.failure {
            facts.extend((!facts.is_empty()).then(|| "changed by a failure".into()));
            facts.insert(format!("failure\t{test}"));
        }
        if calls == 0 {
            facts.extend(self.introduction(log));
        }
        if calls < 64 || calls.is_power_of_two() || log.draft.recording.tables.has_busy_cells {
            facts.extend(blind::unread(log));
        }
        journal::count(self.id, facts.into_iter().chain(["call".into()]));
    }

    /// The facts that are the same in every call.
    fn introduction(&self, log: &Log) -> BTreeSet<String> {
        let meter = &log.site.written.meter;
        let mut facts = BTreeSet::from([format!("name\t{}", function_name(meter.owner, meter.function))]);
        facts.extend((0..log.site.written.roots.len()).map(|root| format!("root\t{}", root_name(log, root))));
        facts.extend(self.is_frozen.then(|| "frozen".into()));
        for &(root, schema) in &self.roots {
            let name = root_name(log, root);
            match schema {
                Some(schema) => facts.extend(blind::unmarked(schema).chain(outline(name, schema, log.site.view))),
                None => facts.extend([format!("unmodelled\t{name}")]),
            }
        }
        facts
    }
}

/// The places of a model, the nearest first, each with the field that holds it and its groups.
fn outline(root: &str, schema: &'static Schema, view: &str) -> Vec<String> {
    let (mut facts, mut pending) = (Vec::new(), alloc::collections::VecDeque::from([(String::from(root), schema)]));
    for _ in 0..600 {
        let Some((place, schema)) = pending.pop_front() else { break };
        let mut step = |name: &str, details: String, inner: Option<&'static Schema>| {
            facts.push(format!("has\t{place}\t{}\t{name}\t{details}", facts.len()));
            pending.extend(inner.map(|inner| (format!("{place} {name}"), inner)));
        };
        match *schema {
            Schema::Record(ref record) => {
                for part in record.parts.iter().filter(|part| part.is_in(view)) {
                    let inner = (!part.secret).then(part.schema);
                    step(part.name, format!("{}\t{}", part.field, part.groups.join(" ")), inner);
                }
            }
            Schema::Block { item, .. } | Schema::Items { value: item, .. } => step("[]", "[]\t".into(), Some(item)),
            Schema::Option { some: inner, .. }
            | Schema::OneOf(&[inner @ Schema::Items { .. }, ..])
            | Schema::Boxed(inner)
            | Schema::Shared { target: inner, .. }
            | Schema::Cell { value: inner, .. } => pending.push_front((place, inner)),
            _ => {}
        }
    }
    facts
}

/// A parameter, which is seen as a value with no bound if it has no model.
pub struct Candidate<'a, T: ?Sized>(pub &'a T);

pub trait IfModelled {
    type Model: Model;
    fn model(&self) -> Self::Model;
}

impl<'a, T: Model + ?Sized> IfModelled for Candidate<'a, T> {
    type Model = &'a T;
    fn model(&self) -> &'a T {
        self.0
    }
}

pub trait IfUnmodelled {
    type Model: Model;
    fn model(&self) -> Self::Model;
}

impl<'a, T: ?Sized> IfUnmodelled for &Candidate<'a, T> {
    type Model = Via<&'static Unbounded, &'a T>;
    fn model(&self) -> Self::Model {
        Via::new(self.0)
    }
}

/// A result, which may be an `Option` or a `Result`.
pub struct Returned<'a, R>(pub &'a R);

pub trait IfFallible<'a, T> {
    fn split(&self) -> (&'static str, Option<&'a T>);
}

impl<'a, T> IfFallible<'a, T> for Returned<'a, Option<T>> {
    fn split(&self) -> (&'static str, Option<&'a T>) {
        ("is_some", self.0.as_ref())
    }
}

impl<'a, T, E> IfFallible<'a, T> for Returned<'a, Result<T, E>> {
    fn split(&self) -> (&'static str, Option<&'a T>) {
        ("is_ok", self.0.as_ref().ok())
    }
}

pub trait IfInfallible {
    fn split(&self) -> (&'static str, Option<&'static ()>) {
        ("", None)
    }
}

impl<R> IfInfallible for &Returned<'_, R> {}
