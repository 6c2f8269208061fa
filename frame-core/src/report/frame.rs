//! Writes the report of a frame violation.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::cut::{around, divergence};
use super::render::{Renderer, SECRET};
use super::secrets::{has_literal, parts_of, without_literals};
use super::violation::{Change, Meter, Violation, ViolationKind, function_name};
use crate::diff::{Findings, Found, Segment, What};
use crate::impls::leaves::FIELD;
use crate::mask::{Exit, Key, Mask, Pick, Slot, Step};
use crate::model::Broken;
use crate::schema::{Part, Schema};
use crate::tape::is_set;

/// How many changes a report lists, and in how many bytes at most.
const LISTED: (usize, usize) = (20, 5000);

/// The components of a tuple of simple values, or else the text itself.
fn components(text: &str) -> Vec<&str> {
    let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    inside
        .filter(|inside| !inside.contains(['(', '[', '{']))
        .map_or_else(|| Vec::from([text]), |inside| inside.split(", ").collect())
}

/// A frame, as it was written.
pub struct Written {
    pub meter: Meter,
    /// The names of the watched objects. The receiver's is empty.
    pub roots: &'static [&'static str],
    /// The paths that have no guard, for each way out.
    pub paths: [&'static str; 3],
    /// The paths of each attribute that has a guard, that guard, and the way out that they are for.
    pub guarded: &'static [(&'static str, &'static str, Exit)],
    /// Whether the function has a `#[secret]` parameter, so that no value may be shown.
    pub is_secret: bool,
}

pub(crate) struct Report<'a> {
    pub frame: &'static Written,
    /// The guards that held.
    pub holding: u64,
    pub exit: Exit,
    /// Whether another thread or task could have reached some cell during the call.
    pub has_company: bool,
    /// The schemas of the watched objects, and of all that was computed from them.
    pub schemas: Vec<&'static Schema>,
    pub mask: &'a Mask,
    pub findings: &'a Findings,
    pub renderer: Renderer<'a>,
}

impl Report<'_> {
    #[track_caller]
    pub fn violation(&self) -> Violation {
        // A macro's check is named by its call, which may spell out a key.
        let mut texts = self.frame.guarded.iter().map(|guarded| guarded.0).chain(self.frame.paths);
        let is_telling = has_literal(self.frame.meter.function)
            && texts.any(|paths| paths.contains('[') && self.names_secret(paths));
        let function = function_name(self.frame.meter.owner, if is_telling { "…" } else { self.frame.meter.function });
        let (changes, change_count) = self.changes();
        let mut lines = Vec::from([format!("frame violation in `{function}`")]);
        let is_empty = self.frame(&mut lines);
        lines.push(if is_empty { "  changed:" } else { "  also changed:" }.into());
        let (mut listed, mut bytes) = (0, 0);
        while listed < changes.len().min(LISTED.0) && bytes < LISTED.1 {
            // A long path is shown where it parts from its neighbours, or else at its end.
            let path = &changes[listed].path;
            let neighbours = [listed.wrapping_sub(1), listed + 1].into_iter().filter_map(|index| changes.get(index));
            let focus = neighbours.map(|other| divergence(path, &other.path)).max().unwrap_or(path.len());
            lines.push(format!("    {}", changes[listed].line(&around(path, focus))));
            bytes += lines[lines.len() - 1].len();
            listed += 1;
        }
        if change_count > listed {
            lines.push(format!("    … and {} more", change_count - listed));
        }
        let is_alike = |change: &Change| change.before == change.after && change.before() != Some(SECRET);
        let notes = [
            (changes[..listed].iter().any(is_alike), "two values that print alike differ in their bits or their types"),
            (
                self.findings.found.iter().any(|found| found.trail.is_overspent),
                "each `?` allows one key, and no choice of keys covers these changes",
            ),
            (
                self.has_company && self.findings.found.iter().any(|found| found.trail.is_shared),
                "a changed part is shared, so another thread or task may have changed it",
            ),
            (
                self.findings.is_reordered,
                "a sequence has the same elements in another order; if its order does not matter, model it with `AsSet`",
            ),
        ];
        lines.extend(notes.iter().filter(|note| note.0).map(|note| format!("  note: {}", note.1)));
        let mut violation = Violation::new(ViolationKind::Frame, function, lines.join("\n"));
        (violation.0.changes, violation.0.change_count) = (changes, change_count);
        violation
    }

    /// The report of the invariant of a type, which the value at the one finding has broken.
    #[track_caller]
    pub fn of_invariant(&self, broken: &Broken) -> Violation {
        let (function, Found { trail, what }) =
            (function_name(self.frame.meter.owner, self.frame.meter.function), self.findings.found[0]);
        let (message, lines) = if self.frame.is_secret || matches!(what, What::Secret) {
            ("", format!("  {}", broken.condition))
        } else {
            (&*broken.message, broken.lines.clone())
        };
        let path = self.path(&self.findings.path(trail, false));
        let report = format!(
            "invariant violated on exit from `{function}`{message}\n  at: {}\n{lines}",
            around(&path, path.len())
        );
        Violation::new(ViolationKind::Invariant, function, report)
    }

    /// Whether paths may lead into a secret: they name one, or some secret can be reached with keys alone.
    fn names_secret(&self, paths: &str) -> bool {
        let mut secrets = parts_of(&self.schemas).into_iter().filter(|(part, _)| part.secret);
        self.frame.is_secret
            || secrets.any(|(part, is_only)| {
                is_only || paths.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == part.name)
            })
    }

    /// Whether the value of a key can be shown. One that reads a field or makes a call might fetch a secret,
    /// unless it does so only on watched objects, and those hold none.
    fn is_harmless(&self, key: &str) -> bool {
        let key = key.replace("..", " ");
        let mut operands = key
            .split(|c: char| !c.is_alphanumeric() && !"_.()".contains(c))
            .map(|operand| operand.trim_start_matches('('));
        let is_watched = |name| name == "self" || self.frame.roots.contains(&name);
        operands.all(|operand| {
            operand.split_once(['.', '(']).is_none_or(|(name, _)| {
                is_watched(name) && parts_of(&self.schemas).iter().all(|(part, _)| !part.secret)
            })
        })
    }

    /// The keys that can be shown, each as `name = value`.
    fn keys(&self) -> Vec<String> {
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        for path in self.mask.paths.live() {
            let mut is_secret = false;
            for step in &self.mask.steps.items[path.start..path.end] {
                let slots = if let Step::Keys(first, end) = *step { &self.mask.slots.items[first..end] } else { &[] };
                is_secret |= self.names_secret(if let Step::Part(name) = step { name } else { "" });
                for &slot in slots {
                    let value = self.slot(slot);
                    let (names, values) = (components(slot.text), components(&value));
                    let pairs = if names.len() == values.len() {
                        names.into_iter().zip(values).collect()
                    } else {
                        Vec::from([(slot.text, &*value)])
                    };
                    if is_secret { &mut hidden } else { &mut shown }
                        .extend(pairs.into_iter().map(|(name, value)| (name, String::from(value))));
                }
            }
        }
        let mut keys = Vec::new();
        for (name, value) in shown {
            let (binding, is_named) = (
                format!("{name} = {}", around(&value, 0)),
                name.contains(char::is_alphabetic) && !name.starts_with(['"', '\'']),
            );
            let is_public = self.is_harmless(name) && hidden.iter().all(|secret| secret.0 != name && secret.1 != value);
            if is_named && is_public && !keys.contains(&binding) && keys.len() < 12 {
                keys.push(binding);
            }
        }
        keys
    }

    /// Says what may change, and is true if that is nothing.
    fn frame(&self, lines: &mut Vec<String>) -> bool {
        let shown = |paths: &str| if self.names_secret(paths) { without_literals(paths) } else { paths.into() };
        let (mut allowed, mut denied, keys) = (Vec::new(), Vec::new(), self.keys());
        let paths = self.frame.paths[self.exit as usize];
        allowed.extend((!paths.is_empty()).then(|| shown(paths)));
        for (index, (paths, guard, _)) in self.frame.guarded.iter().enumerate().filter(|(_, own)| own.2 == self.exit) {
            if is_set(self.holding, index) { allowed.push(shown(paths)) } else { denied.push((shown(paths), guard)) }
        }
        if allowed.is_empty() {
            let guards: Vec<_> = denied.iter().map(|(_, guard)| format!("`{guard}` is false")).collect();
            lines.push(format!(
                "  may change: nothing{}{}",
                if guards.is_empty() { "" } else { ", as " },
                guards.join(" and ")
            ));
        } else {
            let keys = if keys.is_empty() { String::new() } else { format!("   ({})", keys.join(", ")) };
            lines.push(format!("  may change: {}{keys}", allowed.join(", ")));
            lines.extend(denied.iter().map(|(paths, guard)| format!("  but not: {paths}, as `{guard}` is false")));
        }
        allowed.is_empty()
    }

    /// The keys that a slot was evaluated to.
    fn slot(&self, slot: Slot) -> String {
        let (mut keys, mut levels, mut selector) = (Vec::new(), Vec::new(), slot.start);
        while selector < slot.end && keys.len() < 100 {
            levels.push(self.pick(selector));
            if !self.mask.selectors.items[selector].continues {
                keys.push(if levels.len() == 1 { levels.concat() } else { format!("({})", levels.join(", ")) });
                levels.clear();
            }
            selector = self.mask.after(selector);
        }
        if keys.len() == 1 { keys.concat() } else { format!("[{}]", keys.join(", ")) }
    }

    fn pick(&self, selector: usize) -> String {
        let range = |first: &dyn ToString, last: Option<&dyn ToString>| match (
            first.to_string(),
            last.map(ToString::to_string),
        ) {
            (first, Some(last)) if first == last => first,
            (first, Some(last)) => format!("{first}..={last}"),
            (first, None) => format!("{first}.."),
        };
        match self.mask.selectors.items[selector].pick {
            Pick::Every => "*".into(),
            Pick::AnyOne => "?".into(),
            Pick::Unseen => "(not compared)".into(),
            Pick::Positions(first, last) if first > last => "none".into(),
            Pick::Ranks(first, last, _) if first > last => "none".into(),
            Pick::Positions(first, last) => range(&first, (last < usize::MAX).then_some(&last)),
            Pick::Ranks(first, last, false) => range(&first, (last < u128::MAX).then_some(&last)),
            Pick::Ranks(first, last, true) => {
                let [low, high] = [first, last].map(|rank| i128::MIN.wrapping_add_unsigned(rank));
                range(if first == 0 { &"" } else { &low }, (last < u128::MAX).then_some(&high))
            }
            Pick::Equal(value) => self.renderer.value(value),
            Pick::Tuple(len) => {
                let components = core::iter::successors(Some(selector + 1), |&component| {
                    (component + 1 < self.mask.selectors.len).then(|| self.mask.after(component))
                });
                format!(
                    "({})",
                    components.take(len).map(|component| self.pick(component)).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    /// The changes, and their number. One that several paths lead to is listed at the first.
    fn changes(&self) -> (Vec<Change>, usize) {
        let (mut changes, mut in_cells) = (Vec::new(), BTreeMap::new());
        for &Found { trail, what } in &self.findings.found {
            let [before, after] = self.sides(what);
            let is_first = trail.cell.is_none_or(|(address, reached_at)| {
                let change = (address, self.path(&self.findings.path(trail, true)), before.clone(), after.clone());
                *in_cells.entry(change).or_insert(reached_at) == reached_at
            });
            if is_first {
                changes.push(Change { path: self.path(&self.findings.path(trail, false)), before, after });
            }
        }
        let count = self.findings.total - (self.findings.found.len() - changes.len());
        (changes, count)
    }

    fn sides(&self, what: What) -> [Option<String>; 2] {
        match what {
            What::Values(old, new) if self.frame.is_secret => [old, new].map(|side| side.map(|_| SECRET.into())),
            What::Secret => [Some(SECRET.into()), Some(SECRET.into())],
            What::Inserted => [None, Some("(inserted by the result)".into())],
            What::Lent => [Some("(as it is)".into()), Some("(whatever the result makes of it)".into())],
            What::Moved(from, to) => [from, to].map(|position| Some(format!("(position {position})"))),
            What::Values(old, new) => {
                let [old, new] = [old, new].map(|side| side.map(|value| self.renderer.value(value)));
                let focus = old.as_ref().zip(new.as_ref()).map_or(0, |(old, new)| divergence(old, new));
                [old, new].map(|side| side.map(|text| around(&text, focus)))
            }
        }
    }

    pub fn path(&self, segments: &[Segment]) -> String {
        let mut path = String::new();
        for segment in segments {
            match *segment {
                Segment::Opaque => {}
                Segment::Part(&Part { name, .. }) if path.is_empty() && self.frame.roots.contains(&name) => {
                    path.extend(["self.", name]);
                }
                Segment::Root(name) | Segment::Variant(name) | Segment::Part(&Part { name, .. }) => {
                    path.extend([if path.is_empty() { "" } else { "." }, name]);
                }
                Segment::Key(_) if self.frame.is_secret => path.extend(["[", SECRET, "]"]),
                Segment::Key(Key::Position(position)) => path.extend(["[", &position.to_string(), "]"]),
                Segment::Key(Key::Value(key)) if self.renderer.reader.peel(key).schema.agrees(FIELD) => {
                    path.extend([".", &self.renderer.value(key)]);
                }
                Segment::Key(Key::Value(key)) => path.extend(["[", &self.renderer.value(key), "]"]),
            }
        }
        if path.is_empty() { "self".into() } else { path }
    }
}
