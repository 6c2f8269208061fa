//! Fills in each `#[frame(_)]`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::audit::calls;
use crate::records::{Function, Place};
use crate::run::Run;
use crate::tighten;

pub fn report(run: &Run, write: bool) -> Result<ExitCode> {
    // The functions that one `macro_rules!` writes share an attribute.
    let mut files = BTreeMap::<&str, BTreeMap<&Place, Vec<&Function>>>::new();
    for function in run.functions.sorted() {
        if let Some((place, _)) = &function.blank {
            files.entry(&place.file).or_default().entry(place).or_default().push(function);
        }
    }
    let (mut out, mut rewritten) = (std::io::stdout(), Vec::new());
    if files.is_empty() {
        writeln!(out, "there is no `#[frame(_)]` to fill in")?;
    }
    for (file, blanks) in files {
        let path = run.root.join(file);
        let source = fs::read_to_string(&path).with_context(|| format!("cannot read {file}"))?;
        let (mut text, mut copied) = (String::new(), 0);
        for (place, functions) in blanks {
            let (count, name, line) =
                (functions.iter().map(|function| function.calls).sum(), &functions[0].name, place.line);
            if count == 0 {
                let why = if functions[0].is_refused {
                    "it cannot be checked, so split it, or write `#[frame(*)]`"
                } else {
                    "no test checked it"
                };
                writeln!(out, "{file}:{line}: `{name}` is left as it is: {why}")?;
                continue;
            }
            let attribute = &functions[0].attribute;
            let filled = filled(&source, functions[0], &tighten::frame(&functions))
                .with_context(|| format!("{file}:{line}: cannot find `frame(_)` here; fill it in by hand"))?;
            writeln!(
                out,
                "{file}:{line}: `{name}`, from {}: {}",
                calls(count),
                filled.split_whitespace().collect::<Vec<_>>().join(" ")
            )?;
            text.extend([&source[copied..attribute.start], &filled]);
            copied = attribute.end;
        }
        if write && copied > 0 {
            ensure!(!fs::metadata(&path)?.permissions().readonly(), "{file} is read-only, so nothing was written");
            rewritten.push((
                prepared(&path, &(text + &source[copied..]))
                    .with_context(|| format!("cannot write beside {file}, so nothing was written"))?,
                path,
            ));
        }
    }
    for (new, path) in rewritten {
        new.persist(fs::canonicalize(&path)?).with_context(|| format!("cannot replace {}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A file with the text, ready to take the place of the one at `path` in one step.
fn prepared(path: &Path, text: &str) -> Result<tempfile::NamedTempFile> {
    let path = fs::canonicalize(path)?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// The function's attribute, with `frame` in the place of its `_`.
fn filled(source: &str, function: &Function, frame: &str) -> Option<String> {
    let (attribute, (blank, krate)) = (&function.attribute, function.blank.as_ref()?);
    source.get(blank.bytes()).filter(|blank| blank.trim_matches(['"', ' ']) == "_")?;
    let (before, after) = (source.get(attribute.start..blank.start)?, source.get(blank.end..attribute.end)?);
    if !frame.is_empty() {
        return Some([before, frame, after].concat());
    }
    let (head, inside) = before.split_once('(')?;
    let name = head.trim_end().trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let import =
        source[..attribute.start].rfind(&format!("use {krate}::")).and_then(|start| source[start..].split(';').next());
    let is_in_scope =
        name.ends_with("::") || import.is_some_and(|import| import.contains("observer") || import.contains("::*"));
    let options = after.trim_start().strip_prefix(',').map_or(after, str::trim_start);
    let rest = match options.trim_start().strip_prefix(')') {
        Some(rest) if inside.trim().is_empty() => rest.to_owned(),
        _ => format!("({inside}{options}"),
    };
    Some(format!("{name}{}observer{rest}", if is_in_scope { String::new() } else { format!("{krate}::") }))
}
