//! What `cargo frame` learns from a test run. Only that command's builds compile it.
//!
//! Each process counts what its checks saw, and writes that to a file of its own as it exits. A line
//! holds the id of a function, a count and a fact, with tabs between them. The facts are `call`,
//! `failure`, `name`, `blind` and `change`; none holds a value.

mod blind;
mod change;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::check::frame::Check;
use crate::host::Lock;
use crate::impls::unbounded::Unbounded;
use crate::model::{Model, Own, Via};
use crate::report::violation::function_name;
use crate::schema::Schema;
use crate::tape::Value;

/// The most facts that are kept of one function. Past that, a change is noted by its first part.
const FACTS: usize = 400;

static SEEN: Lock<BTreeMap<&'static str, BTreeMap<String, u64>>> = Lock::new(BTreeMap::new());

extern "C" fn write_out() {
    let Some(folder) = std::env::var_os("FRAME_ASSERT_RECORDS") else { return };
    let seen = SEEN.with(core::mem::take);
    let lines =
        seen.iter().flat_map(|(id, facts)| facts.iter().map(move |(fact, count)| format!("{id}\t{count}\t{fact}\n")));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    if let Err(error) = std::fs::write(
        std::path::Path::new(&folder).join(format!("{}-{now}", std::process::id())),
        lines.collect::<String>(),
    ) {
        std::eprintln!("cannot record what the checks saw: {error}");
    }
}

/// Whether the command is `infer`, which needs to see every call.
pub(crate) fn is_inferring() -> bool {
    static IS_INFERRING: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *IS_INFERRING.get_or_init(|| std::env::var_os("FRAME_ASSERT_INFER").is_some())
}

/// What is known of one call.
#[derive(Default)]
pub struct Audit {
    /// The values that a key may turn out to equal, each with the way to write it.
    candidates: Vec<(&'static str, Value)>,
    schemas: Vec<&'static Schema>,
    /// The watched objects that have no model.
    unmodelled: Vec<usize>,
    /// The method of the result that was false, if it was a failure.
    failure: Option<&'static str>,
}

impl Audit {
    pub fn root(&mut self, index: usize, schema: Option<&'static Schema>) {
        match schema {
            Some(schema) => self.schemas.push(schema),
            None => self.unmodelled.push(index),
        }
    }

    pub fn candidate<T: Model + ?Sized>(&mut self, check: &mut Check, written: &'static str, value: &T) {
        let recording = &mut check.log().draft.recording;
        let recorded = recording.record_apart::<Own, T>(value);
        if !core::mem::take(&mut recording.tables.is_too_deep) {
            self.candidates.push((written, recorded));
        }
    }

    /// What an `Option` or a `Result` holds if it is a success. `test` is how a guard would ask.
    pub fn success<'a, T>(&mut self, (test, success): (&'static str, Option<&'a T>)) -> Option<&'a T> {
        self.failure = Some(test).filter(|test| success.is_none() && !test.is_empty());
        success
    }

    /// Counts the call, with all that it showed.
    pub fn note(&self, id: &'static str, check: &mut Check) {
        let Some(log) = check.log.as_deref() else { return };
        if !check.is_on() {
            return count(id, ["skipped".into()].into_iter());
        }
        let calls = SEEN.with(|seen| seen.get(id).and_then(|facts| facts.get("call").copied()).unwrap_or(0));
        let outcome = if self.failure.is_some() { "failure" } else { "success" };
        let mut facts: BTreeSet<_> = change::all(log, &self.candidates)
            .into_iter()
            .map(|change| format!("change\t{outcome}\t{change}"))
            .collect();
        facts.extend(self.failure.map(|test| format!("failure\t{test}")));
        if calls == 0 {
            facts.insert(format!(
                "name\t{}\t{}",
                function_name(log.site.written.meter.owner, log.site.written.meter.function),
                log.site.written.roots.join("\t")
            ));
            facts.extend(
                self.unmodelled.iter().map(|&root| format!("change\tsuccess\t\tR{}", log.site.written.roots[root])),
            );
            facts.extend(self.schemas.iter().flat_map(|schema| blind::unmarked(schema)));
        }
        if calls < 64 || calls.is_power_of_two() || log.draft.recording.tables.has_busy_cells {
            facts.extend(blind::unread(log));
        }
        count(id, facts.into_iter().chain(["call".into()]));
    }
}

fn count(id: &'static str, facts: impl Iterator<Item = String>) {
    SEEN.with(|seen| {
        if seen.is_empty() {
            crate::host::erased::at_exit(write_out);
        }
        let known = seen.entry(id).or_default();
        for mut fact in facts {
            if known.len() >= FACTS && !known.contains_key(&fact) {
                fact.truncate(fact.match_indices('\t').nth(4).map_or(fact.len(), |(end, _)| end));
            }
            *known.entry(fact).or_default() += 1;
        }
    });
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
