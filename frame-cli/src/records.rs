//! The functions that have frames, as the compiler announced them, and what their checks saw.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub start: usize,
    pub end: usize,
}

impl Place {
    fn of(span: &DiagnosticSpan) -> Self {
        Self {
            file: span.file_name.clone(),
            line: span.line_start,
            column: span.column_start,
            start: span.byte_start as usize,
            end: span.byte_end as usize,
        }
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// One path of a written frame.
pub struct Path {
    pub text: String,
    pub place: Place,
    pub wildcards: usize,
}

/// The ways to write a key that it was seen to equal, the best first.
pub type Spellings = Vec<String>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Root(String),
    /// A part, and how many its record has.
    Part(String, usize),
    Position(Spellings),
    /// A key, and each component of it if it is a tuple.
    Key(Spellings, Vec<Spellings>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub is_of_failure: bool,
    /// The paths that cover it, each with how many steps after the root it takes to.
    pub covered: BTreeMap<usize, usize>,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub place: Place,
    /// Whether the compiler has checked it.
    pub is_proved: bool,
    /// Whether it is of a shape that cannot be checked.
    pub is_refused: bool,
    pub paths: BTreeMap<usize, Path>,
    /// For `#[frame(_)]`: where the `_` is, and the path of the crate.
    pub blank: Option<(Place, String)>,
    pub attribute: Place,
    /// The names of the objects that it watches.
    pub roots: Vec<String>,
    pub calls: u64,
    /// The method of the result that was false of its failures.
    pub failure: Option<String>,
    pub changes: BTreeSet<Change>,
    pub blind: BTreeSet<String>,
}

#[derive(Default)]
pub struct Functions(pub BTreeMap<String, Function>);

impl Functions {
    /// Takes note of a warning, if it is an announcement.
    pub fn announce(&mut self, warning: &Diagnostic) {
        let (Some((_, note)), Some(span)) =
            (warning.message.split_once(": frame-assert\t"), warning.spans.iter().find(|span| span.is_primary))
        else {
            return;
        };
        let (fields, place): (Vec<_>, _) = (note.splitn(5, '\t').collect(), Place::of(span));
        let function = self.0.entry(fields[0].to_owned()).or_default();
        match fields[1..] {
            ["function", name, proved] => {
                (function.name, function.place, function.is_proved) = (name.into(), place, !proved.is_empty());
            }
            ["infer", krate] => function.blank = Some((place, krate.into())),
            ["refused"] => function.is_refused = true,
            ["attribute"] => function.attribute = place,
            ["path", index, wildcards, text] => {
                _ = function
                    .paths
                    .insert(number(index), Path { text: text.into(), place, wildcards: number(wildcards) });
            }
            _ => {}
        }
    }

    /// Adds one line of what a test process wrote.
    pub fn record(&mut self, line: &str) {
        let fields: Vec<_> = line.split('\t').collect();
        let ([_, count, fact @ ..], Some(function)) = (&fields[..], self.0.get_mut(fields[0])) else { return };
        match *fact {
            ["call"] => function.calls += count.parse::<u64>().unwrap_or(0),
            ["name", name, ref roots @ ..] => {
                (function.name, function.roots) = (name.into(), roots.iter().map(|&root| root.into()).collect());
            }
            ["failure", test] => function.failure = Some(test.into()),
            ["blind", what] => _ = function.blind.insert(what.into()),
            ["change", outcome, covered, ref steps @ ..] => {
                let covered = covered
                    .split(',')
                    .filter_map(|pair| pair.split_once(':'))
                    .map(|(path, depth)| (number(path), number(depth)))
                    .collect();
                function.changes.insert(Change {
                    is_of_failure: outcome == "failure",
                    covered,
                    steps: steps.iter().filter_map(|step| Step::parse(step)).collect(),
                });
            }
            _ => {}
        }
    }

    /// In the order of the source.
    pub fn sorted(&self) -> Vec<&Function> {
        let mut functions: Vec<_> = self.0.values().collect();
        functions.sort_by_key(|function| &function.place);
        functions
    }
}

fn number(text: &str) -> usize {
    text.parse().unwrap_or(0)
}

impl Step {
    fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_at_checked(1)?;
        let mut lists = rest
            .split(';')
            .map(|list| list.split('|').filter(|spelling| !spelling.is_empty()).map(Into::into).collect());
        Some(match kind {
            "R" => Self::Root(rest.into()),
            "N" => rest.split_once('/').map(|(name, count)| Self::Part(name.into(), number(count)))?,
            "P" => Self::Position(lists.next()?),
            _ => Self::Key(lists.next()?, lists.collect()),
        })
    }
}
