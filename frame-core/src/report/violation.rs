//! A failed check, as data.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::panic::Location;

#[derive(Clone)]
pub struct Violation(pub(crate) Box<Details>);

#[derive(Clone)]
pub(crate) struct Details {
    pub kind: ViolationKind,
    pub function: String,
    pub report: String,
    pub changes: Vec<Change>,
    pub change_count: usize,
    pub location: &'static Location<'static>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// Something changed outside a frame.
    Frame,
    /// A `#[requires]` was false.
    Precondition,
    /// An `#[ensures]` was false.
    Postcondition,
    /// An `#[invariant]` was false.
    Invariant,
    /// An operation of a specification was called outside its domain.
    Domain,
    /// An axiom of a specification was false.
    Axiom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(crate) path: String,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

/// Names the function of one attribute. The time that the attribute's checks take is kept under its address.
pub struct Meter {
    pub(crate) function: &'static str,
    /// It gives the name of the type that the function belongs to, or nothing.
    pub(crate) owner: fn() -> &'static str,
}

/// Makes `Bank::transfer` from `app::Bank<u8>` and `transfer`.
#[must_use]
pub fn function_name(owner: fn() -> &'static str, function: &str) -> String {
    let owner = owner();
    let name = owner.split(['<', '+']).next().unwrap_or_default().trim();
    let is_path = name.chars().all(|c| c.is_alphanumeric() || "_: &{}".contains(c));
    match name.rsplit("::").next() {
        _ if owner.is_empty() => function.into(),
        Some(name) if is_path => alloc::format!("{name}::{function}"),
        _ => alloc::format!("{owner}::{function}"),
    }
}

impl Violation {
    #[doc(hidden)]
    #[must_use]
    pub fn followed_by(mut self, lines: &str) -> Self {
        self.0.report.push_str(lines);
        self
    }

    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub fn new(kind: ViolationKind, function: String, report: String) -> Self {
        Self(Box::new(Details {
            kind,
            function,
            report,
            changes: Vec::new(),
            change_count: 0,
            location: Location::caller(),
        }))
    }

    /// Which kind of check failed.
    #[must_use]
    pub fn kind(&self) -> ViolationKind {
        self.0.kind
    }

    /// The function that broke its contract, such as `Bank::transfer`.
    #[must_use]
    pub fn function(&self) -> &str {
        &self.0.function
    }

    /// The changes outside the frame, in the order of the report: the first thousand.
    #[must_use]
    pub fn changes(&self) -> &[Change] {
        &self.0.changes
    }

    /// How many changes there were outside the frame.
    #[must_use]
    pub fn change_count(&self) -> usize {
        self.0.change_count
    }

    /// Where the attribute or the macro stands.
    #[must_use]
    pub fn location(&self) -> &'static Location<'static> {
        self.0.location
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.report)
    }
}

/// The report too, so that `unwrap` shows it.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Violation {}

impl Change {
    /// Where it is, such as `accounts["cy"].balance`.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value before the call, as the report shows it, or `None` if it was absent.
    #[must_use]
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// The value after the call, as the report shows it, or `None` if it is absent.
    #[must_use]
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }

    pub(crate) fn line(&self, path: &str) -> String {
        let [before, after] = [self.before(), self.after()].map(|side| side.unwrap_or("(absent)"));
        alloc::format!("{path}: {before} -> {after}")
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line(&self.path))
    }
}
