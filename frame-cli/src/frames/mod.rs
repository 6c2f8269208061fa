//! The frame that a maintainer would write, from what the tests saw and what the body can write.

mod keys;
mod spell;

use std::collections::{BTreeMap, BTreeSet};

pub use self::spell::{Speller, wrapped};
use crate::records::{Facts, calls};
use crate::source::{Effects, Write};

/// So many calls make a case for a narrower path if the body agrees, and so many if it cannot be followed.
const STRONG: u64 = 10;
const OVERWHELMING: u64 = 50;

/// What may change at one place.
#[derive(Clone, PartialEq)]
pub enum Node {
    Whole,
    Parts(Vec<(String, Node)>),
    Elements(Vec<Elements>),
}

impl Node {
    /// Whether it allows every change at its place.
    pub fn is_all(&self, facts: &Facts, place: &str) -> bool {
        let Self::Parts(parts) = self else { return *self == Self::Whole };
        parts.len() == facts.parts(place).len() && parts.iter().all(|(_, node)| *node == Self::Whole)
    }
}

#[derive(Clone, PartialEq)]
pub struct Elements {
    pub keys: Vec<String>,
    pub are_positions: bool,
    pub inside: Node,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Sure,
    /// The frame is written, with this doubt.
    Likely(String),
    /// The frame is not written, for this reason.
    Unsure(String),
}

pub struct Inferred {
    /// What may change of each watched object. If there is none, the function is an observer.
    pub roots: Vec<(String, Node)>,
    pub guard: Option<String>,
    pub confidence: Confidence,
}

/// What is known of one function, or of all that share an attribute.
pub struct Evidence<'a> {
    pub facts: &'a Facts,
    /// It is `None` if a macro has written the body.
    pub effects: Option<&'a Effects>,
    /// Whether a key may use this word, if the body is not known.
    pub may_name: &'a dyn Fn(&str) -> bool,
    /// Whether keys may go into fields, which may be private.
    pub may_use_fields: bool,
}

/// Where a place that the body names lies in the model.
pub enum Mapped {
    At(String),
    /// It is skipped.
    Outside,
    /// It is behind an adapter or a getter.
    Unknown,
}

pub fn mapped(facts: &Facts, steps: &[String]) -> Mapped {
    let mut place = steps[0].clone();
    if facts.count(&["root", &place]) == 0 {
        return Mapped::Unknown;
    }
    for step in &steps[1..] {
        let parts = facts.parts(&place);
        match parts.iter().find(|part| part.field == step) {
            Some(part) => place = format!("{place} {}", part.name),
            None if parts.is_empty() || step == "[]" || parts.iter().any(|part| ["", "[]"].contains(&part.field)) => {
                return Mapped::Unknown;
            }
            None => return Mapped::Outside,
        }
    }
    Mapped::At(place)
}

struct Inferrer<'a> {
    evidence: &'a Evidence<'a>,
    facts: &'a Facts,
    /// The places of the model that the body can be seen to write, and those that it writes in a loop.
    writes: BTreeMap<String, Write>,
    looped: Vec<String>,
    confidence: Confidence,
}

fn is_within(place: &str, outer: &str) -> bool {
    place.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// A place as a frame would name it.
fn named(place: &str) -> String {
    place.replace(" []", "[..]").replace(' ', ".").trim_start_matches("self.").into()
}

pub fn infer(evidence: &Evidence<'_>) -> Inferred {
    let (facts, effects) = (evidence.facts, evidence.effects);
    let in_model = |steps: &Vec<String>| if let Mapped::At(place) = mapped(facts, steps) { Some(place) } else { None };
    let writes = effects.iter().flat_map(|it| &it.writes).filter_map(|(steps, &write)| Some((in_model(steps)?, write)));
    let looped = effects.iter().flat_map(|it| &it.looped).filter_map(in_model).collect();
    let mut inferrer = Inferrer { evidence, facts, writes: writes.collect(), looped, confidence: Confidence::Sure };
    let root = |root: &str| match facts.count(&["unmodelled", root]) {
        0 => Some((root.to_owned(), inferrer.node(root)?)),
        _ => Some((root.to_owned(), Node::Whole)),
    };
    let mut roots: Vec<_> = facts.all(&["root"]).map(|(fields, _)| fields[0]).filter_map(root).collect();
    roots.sort_by_key(|(name, _)| name != "self");
    let (count, is_opaque) = (facts.count(&["call"]), effects.is_none_or(|effects| effects.is_opaque));
    if is_opaque && count < STRONG && !(roots.is_empty() && facts.is_shared) {
        let doubt = format!("its body cannot be followed all the way, and there {}", there_were(count));
        inferrer.doubt(if count < 3 || roots.is_empty() {
            Confidence::Unsure(doubt)
        } else {
            Confidence::Likely(doubt)
        });
    }
    let is_guarded = !roots.is_empty() && facts.count(&["changed by a failure"]) == 0;
    let guard = facts.all(&["failure"]).next().filter(|_| is_guarded).map(|(test, _)| format!("result.{}()", test[0]));
    Inferred { roots, guard, confidence: inferrer.confidence }
}

fn there_were(count: u64) -> String {
    format!("{} only {}", if count == 1 { "was" } else { "were" }, calls(count))
}

impl Inferrer<'_> {
    fn doubt(&mut self, doubt: Confidence) {
        self.confidence = doubt.max(self.confidence.clone());
    }

    fn seen(&self, place: &str) -> u64 {
        self.facts.count(&["under", place])
    }

    /// Whether the keys of the collection at a place were seen to be positions.
    fn are_positions(&self, place: &str) -> bool {
        self.facts.all(&["keys", place]).any(|(fields, _)| fields[1] == "positions")
    }

    fn written(&self, outer: &str) -> impl Iterator<Item = (&String, &Write)> {
        self.writes.iter().filter(move |(place, _)| is_within(place, outer))
    }

    /// It is `None` if nothing changes there.
    fn node(&mut self, place: &str) -> Option<Node> {
        if self.seen(place) == 0 {
            self.written(place).next()?;
            if place != "self" {
                self.doubt(Confidence::Likely(format!("the body can write to `{}`, but no test saw it", named(place))));
            }
        }
        let is_collection = self.facts.all(&["keys", place]).next().is_some()
            || self.facts.parts(place).iter().any(|part| part.name == "[]");
        Some(match self.writes.get(place) {
            _ if self.facts.count(&["changed", place]) > 0 => Node::Whole,
            Some(Write::Whole) if is_collection && self.seen(place) > 0 => self.swept(place),
            Some(Write::Whole) => Node::Whole,
            _ if is_collection => self.elements(place),
            Some(_) => Node::Whole,
            None => self.parts(place),
        })
    }

    /// A collection that the body can rewrite whole. If the tests saw much less, that branch may never have run.
    fn swept(&mut self, place: &str) -> Node {
        let before = self.confidence.clone();
        let keys = self.keys(place, &["new", "old"]);
        let was_sure = std::mem::replace(&mut self.confidence, before) == Confidence::Sure;
        if was_sure && keys != ["*"] {
            self.doubt(Confidence::Likely(format!(
                "the body can write to all of `{}`, but no test saw it",
                named(place)
            )));
        }
        Node::Whole
    }

    fn parts(&mut self, place: &str) -> Node {
        let (seen, declared) = (self.seen(place), self.facts.parts(place));
        let places = self.facts.all(&["under"]).map(|(fields, _)| fields[0]).chain(self.writes.keys().map(|it| &**it));
        let names: BTreeSet<_> = places
            .filter_map(|it| it.strip_prefix(place)?.strip_prefix(' ')?.split(' ').next())
            .map(String::from)
            .collect();
        let inside = |name: &str| format!("{place} {name}");
        let is_foreseen = names.iter().all(|name| self.written(&inside(name)).next().is_some());
        let is_steady = seen >= OVERWHELMING && names.iter().all(|name| self.seen(&inside(name)) >= seen / 10);
        let before = self.confidence.clone();
        let mut parts: Vec<_> =
            names.into_iter().filter_map(|name| Some((name.clone(), self.node(&inside(&name))?))).collect();
        parts.sort_by_key(|(name, _)| declared.iter().position(|part| part.name == name));
        let whole = parts.iter().filter(|(_, node)| *node == Node::Whole).count();
        let is_strong = is_steady
            || if place.contains("[]") { is_foreseen && seen >= STRONG } else { is_foreseen || whole < parts.len() };
        let is_nearly_all = !declared.is_empty() && 3 * whole > 2 * declared.len();
        if place.contains(' ') && (!is_strong || is_nearly_all) {
            // Doubts about what lies inside no longer matter.
            self.confidence = before;
            return Node::Whole;
        }
        Node::Parts(parts)
    }

    fn elements(&mut self, place: &str) -> Node {
        let (own, inside) = (self.writes.get(place).copied(), self.node(&format!("{place} []")));
        let are_positions = self.are_positions(place);
        let has_new = self.facts.all(&["keys", place, "new"]).next().is_some();
        let group = |keys: Vec<String>, inside| Elements { keys, are_positions, inside };
        let groups = match (own, inside) {
            (Some(Write::Append), None) if !has_new && are_appends_safe(self.facts, place) => {
                vec![group(vec!["new *".into()], Node::Whole)]
            }
            // The body can take elements out of a sequence, and the tests have not shown which.
            (Some(Write::Once | Write::InLoop), None) if are_positions || !has_new => return Node::Whole,
            (_, None) => vec![group(self.keys(place, &["new"]), Node::Whole)],
            (Some(Write::Once | Write::InLoop), _) | (_, Some(Node::Whole)) => {
                vec![group(self.keys(place, &["new", "old"]), Node::Whole)]
            }
            (_, Some(inside)) => {
                let new = (has_new || own.is_some()).then(|| group(self.keys(place, &["new"]), Node::Whole));
                [group(self.keys(place, &["old"]), inside)].into_iter().chain(new).collect()
            }
        };
        let is_all = groups.iter().any(|group| group.keys == ["*"] && group.inside == Node::Whole);
        if is_all { Node::Whole } else { Node::Elements(groups) }
    }
}

/// Whether the elements of a collection have no elements of their own, so that it cannot be a grid of rows.
fn are_appends_safe(facts: &Facts, place: &str) -> bool {
    facts.parts(&format!("{place} []")).iter().all(|part| part.name != "[]")
}
