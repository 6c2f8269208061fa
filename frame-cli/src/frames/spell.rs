//! Writes a frame as a person would: with braces, groups and points of a grid, and on lines that fit.

use super::{Elements, Inferred, Node};
use crate::records::Facts;

const WIDTH: usize = 120;

pub struct Speller<'a>(pub &'a Facts);

impl Speller<'_> {
    /// What goes between the parentheses of `#[frame]`. It is empty for an observer.
    pub fn frame(&self, inferred: &Inferred) -> String {
        let paths: Vec<_> = inferred.roots.iter().flat_map(|(root, node)| self.root(root, node)).collect();
        paths.join(", ") + &inferred.guard.as_ref().map_or_default(|guard| format!(" if {guard}"))
    }

    pub fn root(&self, root: &str, node: &Node) -> Vec<String> {
        let is_alone = self.0.all(&["root"]).count() == 1;
        match node {
            Node::Parts(parts) if root == "self" => {
                let is_a_root =
                    |path: &str| path.split(['.', '[']).next().is_some_and(|name| self.0.count(&["root", name]) > 0);
                let paths = self.parts(root, parts).into_iter();
                paths.map(|path| if is_a_root(&path) { format!("self.{path}") } else { path }).collect()
            }
            Node::Elements(_) if root == "self" && is_alone => self.after("", root, node),
            _ => self.after(root, root, node),
        }
    }

    /// The paths into a node at a place, each after `start`.
    pub fn after(&self, start: &str, place: &str, node: &Node) -> Vec<String> {
        match node {
            Node::Whole => vec![start.into()],
            Node::Parts(parts) => match &self.parts(place, parts)[..] {
                [only] => vec![format!("{start}.{only}")],
                all => vec![format!("{start}.{{{}}}", all.join(", "))],
            },
            Node::Elements(groups) => groups.iter().flat_map(|group| self.elements(start, place, group)).collect(),
        }
    }

    fn parts(&self, place: &str, parts: &[(String, Node)]) -> Vec<String> {
        let declared = self.0.parts(place);
        let is_whole = |name: &str| parts.iter().any(|(own, node)| own == name && *node == Node::Whole);
        let members = |group: &str| declared.iter().filter(|part| part.groups.contains(&group)).collect::<Vec<_>>();
        let mut paths = Vec::new();
        for (name, node) in parts {
            let mut groups = declared.iter().filter(|part| part.name == name).flat_map(|part| &part.groups);
            let group =
                groups.find(|group| members(group).len() > 1 && members(group).iter().all(|it| is_whole(it.name)));
            let name = group.map_or(&**name, |group| group);
            let is_keyword = syn::parse_str::<syn::Member>(name).is_err();
            let spelt =
                self.after(&format!("{}{name}", if is_keyword { "r#" } else { "" }), &format!("{place} {name}"), node);
            let new: Vec<_> = spelt.into_iter().filter(|path| !paths.contains(path)).collect();
            paths.extend(new);
        }
        paths
    }

    fn elements(&self, start: &str, place: &str, group: &Elements) -> Vec<String> {
        let is_coordinate = |group: &Elements| {
            group.are_positions
                && matches!(&group.keys[..], [key] if !key.starts_with("in ") && !key.starts_with("new "))
        };
        let (mut point, mut last, mut place) = (group.keys.clone(), group, format!("{place} []"));
        while let Node::Elements(inner) = &last.inside
            && let [next] = &inner[..]
            && is_coordinate(last)
            && is_coordinate(next)
            && point.len() < 5
        {
            point.extend(next.keys.iter().cloned());
            (last, place) = (next, place + " []");
        }
        let brackets = if point.len() > group.keys.len() {
            vec![format!("({})", point.join(", "))]
        } else if group.are_positions && self.0.parts(&place).iter().any(|part| part.name == "[]") {
            // Two positions in one bracket could be taken for a point of a grid.
            point
        } else {
            vec![point.join(", ")]
        };
        brackets.iter().flat_map(|keys| self.after(&format!("{start}[{keys}]"), &place, &last.inside)).collect()
    }
}

/// A frame on as many lines as it needs. `before` and `after` are the rest of its line, and `newline` is the file's own.
pub fn wrapped(frame: &str, (before, after): (&str, &str), newline: &str) -> String {
    if [before, frame, after].concat().chars().count() <= WIDTH {
        return frame.into();
    }
    let indent = &before[..before.len() - before.trim_start().len()];
    let (mut lines, mut depth) = (Vec::<String>::new(), 0);
    let mut pieces: Vec<(String, usize)> = Vec::new();
    // A line breaks between paths if it can, then inside braces, and then between keys.
    for piece in frame.split_inclusive(", ") {
        match pieces.last_mut() {
            Some((last, _)) if depth > 0 && indent.len() + 8 + last.len() + piece.len() < WIDTH => last.push_str(piece),
            _ => pieces.push((piece.into(), depth)),
        }
        depth = depth + piece.matches(['{', '[', '(']).count() - piece.matches(['}', ']', ')']).count();
    }
    for (piece, depth) in pieces {
        match lines.last_mut() {
            Some(line) if depth == 0 && line.len() + piece.len() < WIDTH => line.push_str(&piece),
            _ => lines.push(format!("{indent}{}{piece}", if depth == 0 { "    " } else { "        " })),
        }
    }
    lines.iter().flat_map(|line| [newline, line.trim_end()]).chain([newline, indent]).collect()
}

#[test]
fn a_long_frame_is_broken_between_paths_and_then_inside_braces() {
    let long = format!("first, rows[at].{{{}}}, last if result.is_ok()", ["a_rather_long_name"; 8].join(", "));
    let text = format!("    #[frame({})]", wrapped(&long, ("    #[frame(", ")]"), "\n"));
    assert!(text.lines().count() == 4 && text.lines().all(|line| line.len() <= WIDTH), "{text}");
    assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), format!("#[frame( {long} )]"));
}
