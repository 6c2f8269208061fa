//! The functions that have frames, as the compiler announced them, and what their checks saw.

use std::collections::BTreeMap;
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

/// One part of a model.
pub struct Part<'a> {
    pub name: &'a str,
    /// It is empty if the part is computed.
    pub field: &'a str,
    pub groups: Vec<&'a str>,
}

/// What the checks of a function saw, with how often. The runtime's module `audit` says what each fact means.
#[derive(Clone, Default)]
pub struct Facts {
    counts: BTreeMap<String, u64>,
    /// Whether the function borrows all that it watches through `&`.
    pub is_shared: bool,
}

impl Facts {
    pub fn count(&self, fields: &[&str]) -> u64 {
        self.counts.get(&fields.join("\t")).copied().unwrap_or(0)
    }

    fn after(&self, start: String) -> impl Iterator<Item = (Vec<&str>, u64)> {
        let from = self.counts.range(start.clone()..);
        from.map_while(move |(fact, &count)| Some((fact.strip_prefix(&start)?.split('\t').collect(), count)))
    }

    /// The facts that start with these fields, without those.
    pub fn all<'a>(&'a self, fields: &[&str]) -> impl Iterator<Item = (Vec<&'a str>, u64)> + use<'a> {
        self.after(fields.join("\t") + "\t")
    }

    /// The parts of the model at a place, in the order of their declaration.
    pub fn parts(&self, place: &str) -> Vec<Part<'_>> {
        let mut all: Vec<_> = self.all(&["has", place]).map(|(fields, _)| fields).filter(|it| it.len() == 4).collect();
        all.sort_by_key(|fields| number(fields[0]));
        all.iter().map(|it| Part { name: it[1], field: it[2], groups: it[3].split_whitespace().collect() }).collect()
    }

    fn add(&mut self, fact: &str, count: u64) {
        let known = self.counts.entry(fact.into()).or_default();
        // Two processes may have seen the same keys.
        *known = if fact.starts_with("variety") { count.max(*known) } else { count + *known };
    }

    pub fn merge(&mut self, other: &Self) {
        other.counts.iter().for_each(|(fact, &count)| self.add(fact, count));
    }
}

pub fn calls(count: u64) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub place: Place,
    pub is_const: bool,
    /// Whether it is of a shape that cannot be checked.
    pub is_refused: bool,
    pub paths: BTreeMap<usize, Path>,
    /// For `#[frame(_)]`: where the `_` is, and the path of the crate.
    pub blank: Option<(Place, String)>,
    pub attribute: Place,
    /// The kinds of finding that its source accepts.
    pub accepted: Vec<String>,
    pub facts: Facts,
}

impl Function {
    pub fn calls(&self) -> u64 {
        self.facts.count(&["call"])
    }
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
            ["function", name, kind] => {
                (function.name, function.place) = (name.into(), place);
                (function.is_const, function.facts.is_shared) = (kind == "const", kind == "shared");
            }
            ["accept", kind] => function.accepted.push(kind.replace('_', " ")),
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

    /// Adds what one test process wrote. Of the lines of one fact, the last counts.
    pub fn record(&mut self, journal: &str) {
        let lines = journal.split_inclusive('\n').filter_map(|line| {
            let mut fields = line.strip_suffix('\n')?.splitn(3, '\t');
            let (id, count) = (fields.next()?, fields.next()?.parse::<u64>().ok()?);
            Some(((id, fields.next()?), count))
        });
        for ((id, fact), count) in lines.collect::<BTreeMap<_, _>>() {
            let Some(function) = self.0.get_mut(id) else { continue };
            match fact.strip_prefix("name\t") {
                Some(name) => function.name = name.into(),
                None => function.facts.add(fact, count),
            }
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
