//! Proposes a frame for each `#[frame(_)]`, or says why it has none.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use quote::ToTokens;

use crate::edit::{self, Edit};
use crate::frames::{self, Confidence, Evidence, Inferred, Node, Speller};
use crate::records::{Facts, Function, Functions, Place, calls};
use crate::run::Project;
use crate::source::Source;

/// The frame of some functions that share an attribute. `text` is their file's.
pub fn inferred(source: &Source, text: &str, function: &Function, facts: &Facts, may_use_fields: bool) -> Inferred {
    let found = source.of(function);
    // Of a function that a macro writes, a key may use only the words that stand in the macro.
    let written = text.get(function.attribute.end..).and_then(|rest| rest.split("\n}").next()).unwrap_or_default();
    let words = || written.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    let may_name = |name: &str| found.is_some() || words().any(|word| word == name);
    frames::infer(&Evidence {
        facts,
        effects: found.as_ref().map(|found| &*found.1),
        may_name: &may_name,
        may_use_fields,
    })
}

/// Why the receiver has no model in this function, if it has none.
pub fn missing_model(source: &Source, function: &Function) -> Option<String> {
    if function.facts.count(&["unmodelled", "self"]) == 0 {
        return None;
    }
    let found = source.of(function);
    let Some((ty, generics)) = found.and_then(|(definition, _)| definition.owner.as_ref()) else {
        return Some("`self` has no model here".into());
    };
    let ty = ty.to_token_stream().to_string().replace(' ', "").replace(',', ", ");
    let is_unbounded = |parameter: &&syn::TypeParam| !parameter.bounds.to_token_stream().to_string().contains("Model");
    Some(match generics.type_params().find(is_unbounded).map(|parameter| &parameter.ident) {
        Some(name) => format!(
            "`{ty}` has no model here, as `{name}` lacks `Model`: skip the field that holds it, or use `unbounded({name})`"
        ),
        None => format!("`{ty}` has no model: derive `Model` for it"),
    })
}

/// An edit that fills in the blank, or the reason for leaving it.
fn propose<'a>(source: &Source, text: &str, functions: &[&'a Function]) -> Result<Edit<'a>, String> {
    let (function, mut facts) = (functions[0], functions[0].facts.clone());
    functions[1..].iter().for_each(|other| facts.merge(&other.facts));
    let count = facts.count(&["call"]);
    match missing_model(source, function) {
        _ if function.is_const => Err("a `const fn` cannot be inferred, since no check runs in it")?,
        _ if function.is_refused => Err("it cannot be checked, so split it, or write `#[frame(*)]`")?,
        _ if count == 0 && facts.count(&["suspended"]) > 0 => Err("only conditions and getters call it")?,
        _ if count == 0 => Err("no test checked it")?,
        Some(reason) => Err(reason)?,
        None => {}
    }
    let [best, plain] = [true, false].map(|may_use_fields| inferred(source, text, function, &facts, may_use_fields));
    let mut remark = match &best.confidence {
        Confidence::Sure => "sure".into(),
        Confidence::Likely(doubt) => format!("likely: {doubt}"),
        Confidence::Unsure(reason) => Err(reason)?,
    };
    let whole: Vec<_> = best.roots.iter().filter(|(_, node)| *node == Node::Whole).map(|(name, _)| &**name).collect();
    if let Some(name) = whole.iter().find(|name| facts.count(&["unmodelled", name]) > 0) {
        remark += &["; `", name, "` has no model, so all of it may change"].concat();
    }
    let free = best.roots.iter().filter(|(root, node)| node.is_all(&facts, root)).count();
    if free == facts.all(&["root"]).count() && free > 0 && best.guard.is_none() {
        remark += "; this checks nothing, since the function can change all that it watches";
    }
    let sees_observer = source.of(function).is_some_and(|found| found.0.sees_observer);
    let mut attributes: Vec<_> = [best, plain]
        .iter()
        .map(|inferred| edit::filled(text, function, &Speller(&facts).frame(inferred), sees_observer))
        .collect::<Option<_>>()
        .ok_or("its `frame(_)` cannot be found in the file, so fill it in by hand")?;
    attributes.dedup();
    let names = functions.iter().map(|function| &*function.name).collect();
    Ok(Edit { function, names, attributes, support: format!("from {} ({remark})", calls(count)), failure: None })
}

pub fn report(project: &Project, functions: &Functions, write: bool) -> Result<ExitCode> {
    // The functions that one `macro_rules!` writes share an attribute.
    let mut blanks = BTreeMap::<&Place, Vec<&Function>>::new();
    for function in functions.sorted() {
        function.blank.iter().for_each(|(place, _)| blanks.entry(place).or_default().push(function));
    }
    let (source, mut texts, mut edits, mut lines) =
        (Source::read(&project.root), BTreeMap::new(), Vec::new(), BTreeMap::new());
    for (Place { file, line, start, .. }, functions) in &blanks {
        let text = fs::read_to_string(project.root.join(file)).with_context(|| format!("cannot read {file}"))?;
        match propose(&source, &text, functions) {
            Ok(edit) => edits.push(edit),
            Err(why) => {
                _ = lines.insert((file, line, start), format!("`{}` is left as it is: {why}", functions[0].name));
            }
        }
        texts.insert(&**file, text);
    }
    if write {
        edit::apply(project, &texts, &mut edits)?;
    }
    for Edit { function, attributes, support, failure, .. } in &edits {
        let said = match (attributes.first(), failure) {
            (Some(attribute), _) => format!(", {support}: {}", edit::on_one_line(attribute)),
            (None, why) => format!(" is restored: {}", why.as_deref().unwrap_or_default()),
        };
        lines.extend(
            function
                .blank
                .iter()
                .map(|(at, _)| ((&at.file, &at.line, &at.start), format!("`{}`{said}", function.name))),
        );
    }
    let mut out = std::io::stdout();
    if blanks.is_empty() {
        writeln!(out, "there is no `#[frame(_)]` to fill in")?;
    }
    lines.iter().try_for_each(|((file, line, _), said)| writeln!(out, "{file}:{line}: {said}"))?;
    Ok(ExitCode::SUCCESS)
}
