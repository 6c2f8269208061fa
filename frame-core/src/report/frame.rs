//! Writes the report of a frame violation.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::cut::{around, divergence};
use super::render::{Renderer, SECRET};
use super::secrets::reads_secret;
use super::violation::{Change, Violation, ViolationKind, function_name};
use crate::diff::{Findings, Found, Segment, What};
use crate::mask::{Key, Mask, Pick, Slot};
use crate::models::leaves::FIELD;
use crate::read::is_set;
use crate::schema::Schema;
use crate::schema::{Name, Part};
use crate::site::Site;

/// How many changes a report lists, and in how many bytes at most.
const LISTED: (usize, usize) = (20, 5000);

fn has_literal(code: &str) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && !"_.\"'".contains(c))
        .any(|word| word.contains(['"', '\'']) || word.starts_with(|c: char| c.is_ascii_digit()))
}

/// The components of a tuple of simple values; or else the text itself.
fn components(text: &str) -> Vec<&str> {
    let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    inside
        .filter(|inside| !inside.contains(['(', '[', '{']))
        .map_or_else(|| Vec::from([text]), |inside| inside.split(", ").collect())
}

pub(crate) struct Report<'a> {
    pub site: &'static Site,
    /// The guards that held.
    pub holding: u64,
    /// Whether another thread or task could have reached some cell during the call.
    pub has_company: bool,
    /// Those of the watched objects.
    pub schemas: &'a [Option<&'static Schema>],
    pub mask: &'a Mask,
    pub findings: &'a Findings,
    pub renderer: Renderer<'a>,
}

impl Report<'_> {
    #[track_caller]
    pub fn violation(&self) -> Violation {
        // A macro's check is named by its call, which may spell out a key.
        let has_secret_key = self.mask.slots.live().iter().any(|slot| !slot.public && slot.start < slot.end);
        let function = if has_secret_key && has_literal(self.site.function) { "…" } else { self.site.function };
        let function = function_name(self.site.owner, function);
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
                self.findings.found.iter().any(|found| found.trail.overspent),
                "each `?` allows one key, and no choice of keys covers these changes",
            ),
            (
                self.has_company && self.findings.found.iter().any(|found| found.trail.shared),
                "a changed part is shared, so another thread or task may have changed it",
            ),
        ];
        lines.extend(notes.iter().filter(|note| note.0).map(|note| format!("  note: {}", note.1)));
        let mut violation = Violation::new(ViolationKind::Frame, function, lines.join("\n"));
        (violation.0.changes, violation.0.change_count) = (changes, change_count);
        violation
    }

    /// Says what may change, and is true if that is nothing.
    fn frame(&self, lines: &mut Vec<String>) -> bool {
        let site = self.site;
        let slots = self.mask.slots.live();
        let values: Vec<_> = slots.iter().map(|&slot| self.slot(slot)).collect();
        let hidden: Vec<_> = slots
            .iter()
            .zip(&values)
            .filter(|(slot, _)| !slot.public)
            .flat_map(|(_, value)| [&**value].into_iter().chain(components(value)))
            .collect();
        let is_hidden = |index: usize| hidden.contains(&&*values[index]);
        let is_secret = |key: &str| {
            let mut roots = site.roots.iter().zip(self.schemas);
            roots.any(|(root, schema)| {
                schema.is_some_and(|schema| reads_secret(key, if root.is_empty() { "self" } else { root }, schema))
            })
        };
        let (mut allowed, mut denied, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (index, clause) in site.clauses.iter().enumerate().filter(|(_, clause)| !clause.paths.is_empty()) {
            let mut paths = clause.paths.to_string();
            for (_, key) in
                site.keys.iter().enumerate().filter(|&(slot, key)| is_hidden(slot) && has_literal(key) && *key != "'*'")
            {
                paths = paths.replace(key, "…");
            }
            match clause.guard {
                Some(guard) if !is_set(self.holding, index) => denied.push((paths, guard)),
                _ => allowed.push(paths),
            }
        }
        for (index, (key, value)) in site.keys.iter().zip(&values).enumerate() {
            let (names, values) = (components(key), components(value));
            let pairs = if names.len() == values.len() {
                names.into_iter().zip(values).collect()
            } else {
                Vec::from([(*key, &**value)])
            };
            for (name, value) in pairs {
                let binding = format!("{name} = {}", around(value, 0));
                let names_something = name.contains(char::is_alphabetic) && !name.starts_with(['"', '\'']);
                if names_something
                    && !is_hidden(index)
                    && !hidden.contains(&value)
                    && !is_secret(key)
                    && !keys.contains(&binding)
                    && keys.len() < 12
                {
                    keys.push(binding);
                }
            }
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
            What::Secret => [Some(SECRET.into()), Some(SECRET.into())],
            What::Moved(from, to) => [from, to].map(|position| Some(format!("(position {position})"))),
            What::Values(old, new) => {
                let [old, new] = [old, new].map(|side| side.map(|value| self.renderer.value(value)));
                let focus = old.as_ref().zip(new.as_ref()).map_or(0, |(old, new)| divergence(old, new));
                [old, new].map(|side| side.map(|text| around(&text, focus)))
            }
        }
    }

    fn path(&self, segments: &[Segment]) -> String {
        let mut path = String::new();
        for segment in segments {
            match *segment {
                Segment::Opaque => {}
                Segment::Part(&Part { name: Name { text: name, .. }, .. }, _)
                    if path.is_empty() && self.site.roots.contains(&name) =>
                {
                    path.extend(["self.", name]);
                }
                Segment::Root(name)
                | Segment::Name(name)
                | Segment::Part(&Part { name: Name { text: name, .. }, .. }, _) => {
                    path.extend([if path.is_empty() { "" } else { "." }, name]);
                }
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
