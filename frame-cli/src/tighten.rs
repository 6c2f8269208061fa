//! The tightest paths that cover some changes.

use std::collections::BTreeMap;

use crate::records::{Function, Step};

#[derive(Clone, PartialEq)]
pub enum Piece {
    Root(String),
    Part(String),
    /// Keys at one step, and whether they are positions.
    Keys(Vec<String>, bool),
}

pub type Path = Vec<Piece>;

/// The ways to write the key of a step. A tuple may be spelt by its components.
fn spellings(step: &Step) -> Vec<String> {
    match step {
        Step::Key(whole, components) if components.len() > 1 => {
            let product = components.iter().fold(vec![Vec::new()], |tuples, spellings| {
                let options = || {
                    spellings
                        .iter()
                        .map(String::as_str)
                        .filter(|spelling| !spelling.starts_with("in "))
                        .take(3)
                        .chain(["*"])
                };
                tuples
                    .iter()
                    .flat_map(|tuple| options().map(move |option| [&tuple[..], &[option]].concat()))
                    .take(64)
                    .collect()
            });
            let tuples = product
                .into_iter()
                .filter(|tuple| tuple.iter().any(|component| *component != "*"))
                .map(|tuple| format!("({})", tuple.join(", ")));
            whole.iter().cloned().chain(tuples).collect()
        }
        Step::Key(spellings, _) | Step::Position(spellings) => spellings.clone(),
        Step::Root(_) | Step::Part(..) => Vec::new(),
    }
}

/// Sorts changes by the key that covers each: one spelling if that will do, else few, else `*`.
fn by_key<'a>(changes: &[&'a [Step]]) -> Vec<(String, Vec<&'a [Step]>)> {
    let mut left: Vec<_> = changes.iter().map(|change| (spellings(&change[0]), &change[1..])).collect();
    if left.iter().any(|(spellings, _)| spellings.is_empty()) {
        return vec![("*".into(), left.into_iter().map(|(_, rest)| rest).collect())];
    }
    let mut groups = Vec::new();
    while !left.is_empty() {
        // A tuple with a `*` in it is the last resort of a change that has no better.
        let fewest = |spellings: &[String]| spellings.iter().map(|spelling| spelling.matches('*').count()).min();
        let widest = left.iter().filter_map(|(spellings, _)| fewest(spellings)).max();
        let options = left
            .iter()
            .flat_map(|(spellings, _)| spellings)
            .filter(|spelling| Some(spelling.matches('*').count()) == widest);
        let Some(best) = options
            .rev()
            .max_by_key(|spelling| left.iter().filter(|(others, _)| others.contains(spelling)).count())
            .cloned()
        else {
            break;
        };
        let covered: Vec<_> =
            left.extract_if(.., |(spellings, _)| spellings.contains(&best)).map(|(_, rest)| rest).collect();
        groups.push((best, covered));
    }
    groups.sort_by(|a, b| a.0.cmp(&b.0));
    groups
}

fn after(piece: &Piece, paths: &[Path]) -> Vec<Path> {
    paths.iter().map(|path| [std::slice::from_ref(piece), path].concat()).collect()
}

/// The paths that cover the changes. An empty path is all that is there.
pub fn cover(changes: &[&[Step]]) -> Vec<Path> {
    if changes.iter().any(|change| change.is_empty()) {
        return vec![Vec::new()];
    }
    let (mut named, mut keyed, mut paths) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
    for change in changes {
        match &change[0] {
            step @ (Step::Root(_) | Step::Part(..)) => named.entry(step).or_default().push(&change[1..]),
            Step::Position(_) | Step::Key(..) => keyed.push(*change),
        }
    }
    let count = named.len();
    for (step, rests) in named {
        let piece = if let Step::Part(name, _) = step {
            Piece::Part(name.clone())
        } else if let Step::Root(name) = step {
            Piece::Root(name.clone())
        } else {
            continue;
        };
        paths.extend(after(&piece, &cover(&rests)));
    }
    let is_position = keyed.first().is_some_and(|change| matches!(change[0], Step::Position(_)));
    let mut groups = Vec::<(Vec<String>, Vec<Path>)>::new();
    for (key, rests) in if keyed.is_empty() { Vec::new() } else { by_key(&keyed) } {
        let inner = cover(&rests);
        // Two positions in one bracket could be taken for a point of a grid.
        let may_join = !is_position || inner.iter().all(|path| matches!(path.first(), Some(Piece::Part(_))));
        match groups.iter_mut().find(|(_, other)| may_join && *other == inner) {
            Some((keys, _)) => keys.push(key),
            None => groups.push((vec![key], inner)),
        }
    }
    paths.extend(groups.into_iter().flat_map(|(keys, inner)| after(&Piece::Keys(keys, is_position), &inner)));
    let is_every_part = count > 1
        && paths.len() == count
        && paths.iter().all(|path| path.len() == 1)
        && matches!(changes[0][0], Step::Part(_, all) if all == count);
    if is_every_part && keyed.is_empty() && changes.iter().all(|change| !matches!(change[0], Step::Root(_))) {
        vec![vec![Piece::Part("*".into())]]
    } else {
        paths
    }
}

/// Whether the paths allow all that an empty one would, or nearly so.
pub fn is_everything(paths: &[Path]) -> bool {
    let is_wildcard = |piece: &Piece| {
        matches!(piece, Piece::Part(name) if name == "*") || matches!(piece, Piece::Keys(keys, _) if *keys == ["*"])
    };
    paths.iter().any(|path| path.iter().all(is_wildcard))
}

/// Writes a path after `text`, which is what leads to it. A part named like one of `roots` needs `self.`.
pub fn spell(mut text: String, mut path: &[Piece], roots: &[&str]) -> String {
    while let [piece, rest @ ..] = path {
        path = rest;
        match piece {
            Piece::Root(name) => text.push_str(name),
            Piece::Part(name) if text.is_empty() && (name == "*" || roots.contains(&&**name)) => {
                text.extend(["self.", name]);
            }
            Piece::Part(name) => {
                text.extend([if text.is_empty() { "" } else { "." }, if is_keyword(name) { "r#" } else { "" }, name]);
            }
            Piece::Keys(keys, is_position) => {
                let mut point = keys.clone();
                let is_coordinate = |keys: &[String]| keys.len() == 1 && !keys[0].starts_with("in ");
                while let ([Piece::Keys(next, true), rest @ ..], true) =
                    (path, *is_position && is_coordinate(keys) && point.len() < 5)
                {
                    if !is_coordinate(next) {
                        break;
                    }
                    (path, ()) = (rest, point.push(next[0].clone()));
                }
                let (open, close) = if point.len() > keys.len() { ("[(", ")]") } else { ("[", "]") };
                let root = if text.is_empty() && roots.len() > 1 { "self" } else { "" };
                text.extend([root, open, &point.join(", "), close]);
            }
        }
    }
    if text.is_empty() { "self".into() } else { text }
}

fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// What goes between the parentheses of `#[frame]`, for functions that share one. Empty for an observer.
pub fn frame(functions: &[&Function]) -> String {
    let changes: Vec<_> = functions.iter().flat_map(|function| &function.changes).collect();
    let roots: Vec<_> = functions.iter().flat_map(|function| &function.roots).map(String::as_str).collect();
    let paths = cover(&changes.iter().map(|change| &*change.steps).collect::<Vec<_>>());
    let paths = paths.iter().map(|path| spell(String::new(), path, &roots)).collect::<Vec<_>>().join(", ");
    match functions.iter().find_map(|function| function.failure.as_ref()) {
        Some(test) if !paths.is_empty() && changes.iter().all(|change| !change.is_of_failure) => {
            format!("{paths} if result.{test}()")
        }
        _ => paths,
    }
}
