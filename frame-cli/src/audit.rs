//! Finds what is amiss with the frames that are written, and reports it as rustc would.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use serde_json::json;

use crate::records::{Function, Path, Place};
use crate::run::Run;
use crate::tighten::{self, cover, is_everything, spell};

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

pub fn calls(count: u64) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}

fn findings(function: &Function) -> Vec<Finding<'_>> {
    let name = &function.name;
    let finding =
        |kind, message| Finding { kind, function, place: &function.place, path: None, message, suggestion: None };
    if function.calls == 0 {
        return Vec::from_iter(
            (!function.is_proved || function.blank.is_some())
                .then(|| finding("never checked", format!("no test checks `{name}`"))),
        );
    }
    let mut findings = Vec::new();
    if let Some((place, _)) = &function.blank {
        let frame = Some(tighten::frame(&[function]))
            .filter(|frame| !frame.is_empty())
            .map_or_else(|| "#[observer]".into(), |frame| format!("#[frame({frame})]"));
        findings.push(Finding {
            place,
            suggestion: Some(frame),
            ..finding("to be inferred", format!("the frame of `{name}` checks nothing yet"))
        });
    }
    // `*` is one path for each watched object, and is used if any of them is.
    let mut met = BTreeSet::new();
    for path in function.paths.values().filter(|path| met.insert((&path.place, &path.text))) {
        let indices: Vec<_> = function
            .paths
            .iter()
            .filter(|(_, other)| (&other.place, &other.text) == (&path.place, &path.text))
            .map(|(index, _)| index)
            .collect();
        let changes: Vec<_> = function
            .changes
            .iter()
            .filter_map(|change| Some((&*change.steps, *indices.iter().find_map(|index| change.covered.get(index))?)))
            .collect();
        let about = |kind, message, suggestion| Finding {
            place: &path.place,
            path: Some(&path.text),
            suggestion,
            ..finding(kind, message)
        };
        if changes.is_empty() {
            findings.push(about(
                "never changed",
                format!("`{}` did not change in {} of `{name}`", path.text, calls(function.calls)),
                None,
            ));
        } else if let Some(tighter) = tighter(function, path, &changes) {
            findings.push(about(
                "too wide",
                format!("`{}` is wider than what changed in {} of `{name}`", path.text, calls(function.calls)),
                Some(tighter),
            ));
        }
    }
    findings.extend(function.blind.iter().map(|what| finding(NOT_COMPARED, what.clone())));
    findings
}

/// Paths that would do in the place of one, if they say more than it does. Each change comes with
/// how many steps after its root the path takes.
fn tighter(function: &Function, path: &Path, changes: &[(&[crate::records::Step], usize)]) -> Option<String> {
    let roots: Vec<_> = function.roots.iter().map(String::as_str).collect();
    let spelt = |start: &str, paths: Vec<tighten::Path>| {
        paths.iter().map(|path| spell(start.to_owned(), path, &roots)).collect::<Vec<_>>()
    };
    let halves: Vec<_> = changes.iter().map(|(steps, depth)| steps.split_at(steps.len().min(depth + 1))).collect();
    let (heads, tails): (Vec<_>, Vec<_>) = halves.into_iter().unzip();
    let is_narrowed =
        path.wildcards > 0 && spelt("", cover(&heads)).iter().all(|head| head.matches('*').count() < path.wildcards);
    let inside = cover(&tails);
    if is_everything(&inside) && !is_narrowed {
        return None;
    }
    // A group, or a path that ends in `*`, has no one place to go on from.
    let may_go_on = !is_narrowed && !path.text.ends_with('*') && heads.iter().all(|head| head.iter().all(|step| !matches!(step, crate::records::Step::Part(name, _) if step == &head[head.len() - 1] && !path.text.ends_with(name))));
    let whole = || spelt("", cover(&changes.iter().map(|(steps, _)| *steps).collect::<Vec<_>>()));
    Some(if may_go_on { spelt(&path.text, inside) } else { whole() }.join(", "))
}

pub fn report(run: &Run, deny: bool, json: bool) -> Result<ExitCode> {
    let (functions, mut said) = (run.functions.sorted(), BTreeSet::new());
    let mut findings: Vec<_> = functions.iter().flat_map(|function| findings(function)).collect();
    findings.retain(|finding| finding.kind != NOT_COMPARED || said.insert(finding.message.clone()));
    let checked = functions.iter().filter(|function| function.calls > 0 || function.is_proved).count();
    let mut out = anstream::stdout();
    if json {
        let findings = findings.iter().map(|Finding { kind, function, place, path, message, suggestion }| {
            json!({ "kind": kind, "function": function.name, "file": place.file, "line": place.line, "column": place.column, "path": path, "calls": function.calls, "message": message, "suggestion": suggestion })
        });
        writeln!(
            out,
            "{}",
            json!({ "functions": functions.len(), "checked": checked, "findings": findings.collect::<Vec<_>>() })
        )?;
    } else {
        for finding in &findings {
            writeln!(out, "{}\n", rendered(run, finding)?)?;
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

fn rendered(run: &Run, Finding { kind, place, path, message, suggestion, .. }: &Finding<'_>) -> Result<String> {
    let source =
        std::fs::read_to_string(run.root.join(&place.file)).with_context(|| format!("cannot read {}", place.file))?;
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
