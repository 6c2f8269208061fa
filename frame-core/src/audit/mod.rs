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
use core::ffi::c_int;

use crate::check::phases::{Check, Phase};
use crate::host::Global;
use crate::mask::Scope;
use crate::model::{Model, Via};
use crate::read::Value;
use crate::report::violation::function_name;
use crate::schema::Schema;
use crate::site::Site;
use crate::unbounded::Unbounded;

/// The most facts that are kept of one function. Past that, a change is noted by its first part.
const FACTS: usize = 400;

static SEEN: Global<BTreeMap<&'static str, BTreeMap<String, u64>>> = Global::new(BTreeMap::new());

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

extern "C" fn write_out() {
    let Some(folder) = std::env::var_os("FRAME_ASSERT_RECORDS") else { return };
    let seen = SEEN.lock();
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

impl Site {
    /// Has the whole state recorded, and compared as if nothing could change.
    #[must_use]
    pub const fn audited(self) -> Self {
        Self { is_closed: true, is_keyed: true, ..self }
    }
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

    pub fn candidate<T: Model + ?Sized>(&mut self, phase: &mut Phase<'_>, written: &'static str, value: &T) {
        let walk = &mut phase.run.walk;
        let recorded = Value::new(T::SCHEMA, walk.tape.position());
        walk.begin(false, false);
        value.walk(walk, Scope::CLOSED);
        walk.end();
        if !core::mem::take(&mut walk.too_deep) {
            self.candidates.push((written, recorded));
        }
        walk.tape.differs = false;
    }

    /// What an `Option` or a `Result` holds if it is a success. `test` is how a guard would ask.
    pub fn success<'a, T>(&mut self, (test, success): (&'static str, Option<&'a T>)) -> Option<&'a T> {
        self.failure = Some(test).filter(|test| success.is_none() && !test.is_empty());
        success
    }

    /// Counts the call, with all that it showed.
    pub fn note(&self, id: &'static str, check: &mut Check) {
        let Some(phase) = check.after() else { return };
        let (run, calls) =
            (&*phase.run, SEEN.with(|seen| seen.get(id).and_then(|facts| facts.get("call").copied()).unwrap_or(0)));
        let outcome = if self.failure.is_some() { "failure" } else { "success" };
        let mut facts: BTreeSet<_> = change::all(run, &self.candidates)
            .into_iter()
            .map(|change| format!("change\t{outcome}\t{change}"))
            .collect();
        facts.extend(self.failure.map(|test| format!("failure\t{test}")));
        if calls == 0 {
            facts.insert(format!(
                "name\t{}\t{}",
                function_name(run.site.owner, run.site.function),
                run.site.roots.join("\t")
            ));
            facts.extend(self.unmodelled.iter().map(|&root| format!("change\tsuccess\t\tR{}", run.site.roots[root])));
            facts.extend(self.schemas.iter().flat_map(|schema| blind::unmarked(schema)));
        }
        if calls < 64 || calls.is_power_of_two() || run.walk.has_holes {
            facts.extend(blind::unread(run));
        }
        SEEN.with(|seen| {
            if seen.is_empty() {
                atexit(write_out);
            }
            let known = seen.entry(id).or_default();
            for mut fact in facts.into_iter().chain(["call".into()]) {
                if known.len() >= FACTS && !known.contains_key(&fact) {
                    fact.truncate(fact.match_indices('\t').nth(4).map_or(fact.len(), |(end, _)| end));
                }
                *known.entry(fact).or_default() += 1;
            }
        });
    }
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
