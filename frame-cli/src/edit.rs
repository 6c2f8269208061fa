//! Writes frames into the source, tests them, and takes back each that fails.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::frames::wrapped;
use crate::records::Function;
use crate::run::{Outcome, Project, culprit};

pub struct Edit<'a> {
    pub function: &'a Function,
    /// The names of all the functions that share the attribute.
    pub names: Vec<&'a str>,
    /// The attribute to write, and then a plainer one for if that does not compile. With none, the blank stays.
    pub attributes: Vec<String>,
    /// What the frame rests on.
    pub support: String,
    pub failure: Option<String>,
}

/// The text of each file before any edit, by its name.
type Texts<'a> = BTreeMap<&'a str, String>;

pub fn on_one_line(attribute: &str) -> String {
    let text = attribute.split_whitespace().collect::<Vec<_>>().join(" ");
    if attribute.contains('\n') { text.replacen("( ", "(", 1).replace(" )", ")") } else { text }
}

/// The function's attribute, with `frame` in the place of its `_`.
pub fn filled(source: &str, function: &Function, frame: &str, sees_observer: bool) -> Option<String> {
    let (attribute, (blank, krate)) = (&function.attribute, function.blank.as_ref()?);
    source.get(blank.bytes()).filter(|blank| blank.trim_matches(['"', ' ']) == "_")?;
    let (before, after) = (source.get(attribute.start..blank.start)?, source.get(blank.end..attribute.end)?);
    if !frame.is_empty() {
        let line =
            (source[..blank.start].rsplit('\n').next()?, source[blank.end..].lines().next()?.split(" //").next()?);
        return Some(
            [before, &wrapped(frame, line, if source.contains("\r\n") { "\r\n" } else { "\n" }), after].concat(),
        );
    }
    let (head, inside) = before.split_once('(')?;
    let name = head.trim_end().trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let options = after.trim_start().strip_prefix(',').map_or(after, str::trim_start);
    let rest = match options.trim_start().strip_prefix(')') {
        Some(rest) if inside.trim().is_empty() => rest.to_owned(),
        _ => format!("({inside}{options}"),
    };
    let path = if sees_observer || name.ends_with("::") { String::new() } else { format!("{krate}::") };
    Some(format!("{name}{path}observer{rest}"))
}

/// Ends with the edits that build and pass the tests in the files, and no others.
pub fn apply(project: &Project, texts: &Texts<'_>, edits: &mut [Edit<'_>]) -> Result<()> {
    for file in edits.iter().map(|edit| &edit.function.attribute.file) {
        let is_read_only = fs::metadata(project.root.join(file))?.permissions().readonly();
        ensure!(!is_read_only, "{file} is read-only, so nothing was written");
    }
    let outcome = verify(project, texts, edits);
    if outcome.is_err() {
        for edit in edits.iter_mut() {
            edit.attributes.clear();
        }
        write(project, texts, edits)?;
    }
    outcome
}

fn verify(project: &Project, texts: &Texts<'_>, edits: &mut [Edit<'_>]) -> Result<()> {
    loop {
        let lines = write(project, texts, edits)?;
        let mut live: Vec<_> = edits.iter_mut().zip(lines).filter(|(edit, _)| !edit.attributes.is_empty()).collect();
        if live.is_empty() {
            return Ok(());
        }
        eprintln!("Testing {} written frames", live.len());
        let outcome = project.test()?;
        if outcome.has_passed {
            return Ok(());
        }
        for (index, (why, may_try_another)) in blame(&outcome, &live) {
            let edit = &mut *live[index].0;
            edit.failure = Some(format!("with `{}`, {why}", on_one_line(&edit.attributes.remove(0))));
            edit.attributes.retain(|_| may_try_another);
        }
    }
}

/// The edits that a failure is laid to, each with the reason and with whether a plainer frame could do. There is at least one.
fn blame(outcome: &Outcome, live: &[(&mut Edit<'_>, usize)]) -> BTreeMap<usize, (String, bool)> {
    let places: Vec<_> = live.iter().map(|(edit, line)| (&*edit.function.attribute.file, *line)).collect();
    let unbuilt = |error: &cargo_metadata::diagnostic::Diagnostic| {
        format!("it does not build: {}", error.message.replace('\n', "; "))
    };
    let mut blamed: BTreeMap<_, _> = outcome
        .errors
        .iter()
        .rev()
        .filter_map(|error| Some((culprit(error, &places)?, (unbuilt(error), true))))
        .collect();
    for (index, (edit, _)) in live.iter().enumerate() {
        for name in &edit.names {
            if let Some((_, report)) = outcome.output.split_once(&format!("frame violation in `{name}`")) {
                let change = report.lines().skip_while(|line| !line.ends_with("changed:")).nth(1).unwrap_or_default();
                blamed.insert(index, (format!("a test fails, as this changed too: {}", change.trim()), false));
            } else if outcome.output.contains(&format!("cannot check the frame of `{name}`")) {
                blamed.insert(index, ("a test fails, as the frame cannot be evaluated".into(), true));
            }
        }
    }
    if !blamed.is_empty() {
        return blamed;
    }
    // An observer may have left the import of `frame` unused. Otherwise any of them may be at fault.
    let why = outcome.errors.first().map_or_else(|| "the tests fail, and name no frame".into(), unbuilt);
    let is_suspect = |index: &usize| !outcome.errors.is_empty() && live[*index].0.attributes[0].contains("observer");
    let has_suspect = (0..live.len()).any(|index| is_suspect(&index));
    (0..live.len())
        .filter(|index| !has_suspect || is_suspect(index))
        .map(|index| (index, (why.clone(), false)))
        .collect()
}

/// Brings the files in line with the edits, and gives the line at which each attribute now starts.
fn write(project: &Project, texts: &Texts<'_>, edits: &[Edit<'_>]) -> Result<Vec<usize>> {
    let (mut lines, mut ready) = (vec![0; edits.len()], Vec::new());
    for (&file, source) in texts {
        let (path, mut text, mut copied) = (fs::canonicalize(project.root.join(file))?, String::new(), 0);
        for (edit, line) in edits.iter().zip(&mut lines).filter(|(edit, _)| edit.function.attribute.file == file) {
            let (attribute, Some(new)) = (&edit.function.attribute, edit.attributes.first()) else { continue };
            text.push_str(&source[copied..attribute.start]);
            (*line, copied) = (text.matches('\n').count() + 1, attribute.end);
            text.push_str(new);
        }
        text.push_str(&source[copied..]);
        if fs::read_to_string(&path)? != text {
            ready.push((prepared(&path, &text).with_context(|| format!("cannot write beside {file}"))?, path));
        }
    }
    for (new, path) in ready {
        new.persist(&path).with_context(|| format!("cannot replace {}", path.display()))?;
    }
    Ok(lines)
}

/// A file with the text, ready to take the place of the one at `path` in one step.
fn prepared(path: &Path, text: &str) -> Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(fs::metadata(path)?.permissions())?;
    file.as_file().sync_all()?;
    Ok(file)
}
