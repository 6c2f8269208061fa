//! Finds what is amiss with the frames that are written, and reports it as rustc would.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use serde_json::json;

use crate::frames::{Confidence, Elements, Inferred, Mapped, Node, Speller, mapped};
use crate::infer::{inferred, missing_model};
use crate::records::{Function, Functions, Path, Place, calls};
use crate::run::Project;
use crate::source::Source;

const NOT_COMPARED: &str = "not compared";

struct Finding<'a> {
    kind: &'static str,
    function: &'a Function,
    place: &'a Place,
    /// The path that it is about, if any.
    path: Option<&'a str>,
    message: String,
    suggestion: Option<String>,
}

struct Auditor {
    source: Source,
    /// The types that nothing can change through `&`.
    frozen: BTreeSet<String>,
    /// For the place of each path, how many functions have it and whether any has used it. The methods of a block share its paths.
    paths: BTreeMap<Place, (usize, bool)>,
}

impl Auditor {
    fn owner(&self, function: &Function) -> Option<String> {
        self.source.of(function)?.0.owner_name()
    }

    /// Whether it was checked, or needs no check: the compiler proves it, or only conditions and getters call it.
    fn is_checked(&self, function: &Function) -> bool {
        let is_frozen =
            function.facts.is_shared && self.owner(function).is_some_and(|owner| self.frozen.contains(&owner));
        let needs_none = function.is_const || is_frozen || function.facts.count(&["suspended"]) > 0;
        function.calls() > 0 || (needs_none && function.blank.is_none())
    }

    /// Why its frame cannot see what its body changes, if it cannot.
    fn blindness(&self, function: &Function) -> Option<String> {
        if let Some(reason) = missing_model(&self.source, function) {
            return Some(reason);
        }
        let (facts, (_, effects)) = (&function.facts, self.source.of(function)?);
        let is_outside = |steps: &Vec<String>| matches!(mapped(facts, steps), Mapped::Outside);
        let field = effects.writes.keys().next()?.get(1)?;
        // An observer that reads the model may well keep a cache beside it.
        let is_blind = effects.writes.keys().all(is_outside)
            && facts.all(&["under"]).next().is_none()
            && (!facts.is_shared || effects.touched.iter().all(is_outside));
        is_blind.then(|| {
            format!("all that `{}` writes is left out of the model, such as what is in `{field}`", function.name)
        })
    }

    fn findings<'a>(&self, function: &'a Function) -> Vec<Finding<'a>> {
        let (name, facts, count) = (&function.name, &function.facts, function.calls());
        let finding =
            |kind, message| Finding { kind, function, place: &function.place, path: None, message, suggestion: None };
        if count == 0 {
            let unchecked = finding("never checked", format!("no test checks `{name}`"));
            return Vec::from_iter((!self.is_checked(function)).then_some(unchecked));
        }
        if let Some(reason) = self.blindness(function) {
            return vec![finding("watches nothing", reason)];
        }
        let (inferred, mut findings) = (inferred(&self.source, "", function, facts, true), Vec::new());
        if let Some((place, _)) = &function.blank {
            let frame = Speller(facts).frame(&inferred);
            let frame = if frame.is_empty() { "#[observer]".into() } else { format!("#[frame({frame})]") };
            let suggestion = (!matches!(inferred.confidence, Confidence::Unsure(_))).then_some(frame);
            let message = format!("the frame of `{name}` checks nothing yet");
            findings.push(Finding { place, suggestion, ..finding("to be inferred", message) });
        }
        // `*` is one path for each watched object, and is used if any of them is.
        let mut met = BTreeSet::new();
        for path in function.paths.values().filter(|path| met.insert((&path.place, &path.text))) {
            let twins =
                function.paths.iter().filter(|(_, other)| (&other.place, &other.text) == (&path.place, &path.text));
            let ends =
                twins.flat_map(|(number, _)| facts.all(&["used", &number.to_string()])).map(|(fields, _)| fields[0]);
            let (kind, what, suggestion) = match ends.collect::<Vec<_>>()[..] {
                _ if matches!(self.paths[&path.place], (2.., true)) => continue,
                [] if facts.count(&["unmodelled", &path.text]) > 0 => continue,
                [] => ("never changed", "did not change", None),
                [end] if let Some(narrower) = narrower(function, &inferred, path, end) => {
                    ("too wide", "is wider than what changed", Some(narrower))
                }
                _ => continue,
            };
            let message = format!("`{}` {what} in {} of `{name}`", path.text, calls(count));
            findings.push(Finding { place: &path.place, path: Some(&path.text), suggestion, ..finding(kind, message) });
        }
        findings.extend(facts.all(&["blind"]).map(|(what, _)| finding(NOT_COMPARED, what[0].into())));
        if let skipped @ 1.. = facts.count(&["skipped"]) {
            let share = 100 * count / (count + skipped);
            findings.push(finding(NOT_COMPARED, format!("only {share}% of the calls of `{name}` were checked")));
        }
        findings
    }
}

/// Only the branch of a node that leads to a place, what is at that place, and how many keys on the way are `*`.
fn branch<'a>(node: &'a Node, steps: &[&str]) -> Option<(Node, &'a Node, usize)> {
    let Some((step, rest)) = steps.split_first() else { return Some((node.clone(), node, 0)) };
    match node {
        Node::Parts(parts) => {
            let (inside, end, stars) = branch(&parts.iter().find(|(name, _)| name == step)?.1, rest)?;
            Some((Node::Parts(vec![((*step).into(), inside)]), end, stars))
        }
        Node::Elements(groups) if let [group] = &groups[..] => {
            let (inside, end, stars) = branch(&group.inside, rest)?;
            let own = group.keys.concat().matches('*').count();
            Some((Node::Elements(vec![Elements { inside, ..group.clone() }]), end, stars + own))
        }
        _ => None,
    }
}

/// The paths that inference is sure would do in the place of one that ends at `place`, if they say more than it does.
fn narrower(function: &Function, inferred: &Inferred, path: &Path, place: &str) -> Option<String> {
    let (steps, speller): (Vec<_>, _) = (place.split(' ').collect(), Speller(&function.facts));
    let (root, node) = inferred.roots.iter().find(|(root, _)| root == steps[0])?;
    let (whole, end, stars) = branch(node, &steps[1..]).filter(|_| inferred.confidence == Confidence::Sure)?;
    if stars >= path.wildcards && end.is_all(&function.facts, place) {
        return None;
    }
    // A group, or a path that ends in `*`, has no one place to go on from.
    let has_one_end = path.text.ends_with(']') || (steps.len() > 1 && path.text.ends_with(steps[steps.len() - 1]));
    let goes_on = has_one_end && stars >= path.wildcards;
    let paths = if goes_on { speller.after(&path.text, place, end) } else { speller.root(root, &whole) };
    Some(paths.join(", "))
}

pub fn report(project: &Project, functions: &Functions, deny: bool, json: bool) -> Result<ExitCode> {
    let (functions, mut said) = (functions.sorted(), BTreeSet::new());
    let mut auditor = Auditor { source: Source::read(&project.root), frozen: BTreeSet::new(), paths: BTreeMap::new() };
    for function in &functions {
        for place in function.paths.values().map(|path| &path.place).collect::<BTreeSet<_>>() {
            let mut numbers =
                function.paths.iter().filter(|(_, path)| path.place == *place).map(|(number, _)| number.to_string());
            let (sharers, is_used) = auditor.paths.entry(place.clone()).or_default();
            *sharers += 1;
            *is_used |= numbers.any(|number| function.facts.all(&["used", &number]).next().is_some());
        }
    }
    let frozen = functions.iter().filter(|function| function.facts.count(&["frozen"]) > 0);
    auditor.frozen = frozen.filter_map(|function| auditor.owner(function)).collect();
    let mut findings: Vec<_> = functions.iter().flat_map(|function| auditor.findings(function)).collect();
    findings.retain(|finding| !finding.function.accepted.iter().any(|kind| kind == finding.kind));
    findings.retain(|finding| finding.kind != NOT_COMPARED || said.insert(finding.message.clone()));
    let checked = functions.iter().filter(|function| auditor.is_checked(function)).count();
    let mut out = anstream::stdout();
    if json {
        let findings = findings.iter().map(|Finding { kind, function, place, path, message, suggestion }| {
            json!({ "kind": kind, "function": function.name, "file": place.file, "line": place.line, "column": place.column, "path": path, "calls": function.calls(), "message": message, "suggestion": suggestion })
        });
        writeln!(
            out,
            "{}",
            json!({ "functions": functions.len(), "checked": checked, "findings": findings.collect::<Vec<_>>() })
        )?;
    } else {
        for finding in &findings {
            writeln!(out, "{}\n", rendered(project, finding)?)?;
        }
        writeln!(
            out,
            "{checked} of {} functions checked; {} finding{}",
            functions.len(),
            findings.len(),
            if findings.len() == 1 { "" } else { "s" }
        )?;
    }
    Ok(if deny && findings.iter().any(|finding| finding.kind != NOT_COMPARED) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn rendered(project: &Project, Finding { kind, place, path, message, suggestion, .. }: &Finding<'_>) -> Result<String> {
    let source = std::fs::read_to_string(project.root.join(&place.file))
        .with_context(|| format!("cannot read {}", place.file))?;
    let rest = source
        .get(place.bytes())
        .and_then(|_| source.get(place.start..))
        .with_context(|| format!("{} has changed since it was built", place.file))?;
    // The compiler gave the first token of a path.
    let end = path.filter(|path| rest.starts_with(path)).map_or(place.end, |path| place.start + path.len());
    let (level, title) =
        (if *kind == NOT_COMPARED { Level::NOTE } else { Level::WARNING }, format!("{kind}: {message}"));
    let snippet = Snippet::source(&source).path(&place.file).annotation(AnnotationKind::Primary.span(place.start..end));
    let help = suggestion.iter().map(|suggestion| Level::HELP.message(format!("the tests support `{suggestion}`")));
    Ok(Renderer::styled().render(&[level.primary_title(title).element(snippet).elements(help)]))
}
