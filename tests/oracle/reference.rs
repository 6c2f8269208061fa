//! Plain trees, and plain matching of paths.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crate::frames::{Frame, Pick, Step};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Position(usize),
    Number(i8),
    Text(String),
    Pair(i8, String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keys {
    Positions,
    /// Positions, of which one that is absent holds an empty row.
    Rows,
    Numbers,
    Texts,
    Pairs,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Leaf(String),
    /// How many times a set or a heap holds an element.
    Count(usize),
    Record(Vec<(&'static str, Tree)>),
    Variant(&'static str, Box<Tree>),
    Option(Option<Box<Tree>>),
    Map(Keys, BTreeMap<Key, Tree>),
    /// The object of an `Rc`, by its address.
    Shared(Address, Box<Tree>),
}

impl Tree {
    /// The addresses that its shared pointers hold, in order.
    pub fn pointers(&self) -> Vec<usize> {
        match self {
            Self::Leaf(_) | Self::Count(_) | Self::Option(None) => Vec::new(),
            Self::Record(parts) => parts.iter().flat_map(|(_, part)| part.pointers()).collect(),
            Self::Variant(_, inner) | Self::Option(Some(inner)) => inner.pointers(),
            Self::Map(_, entries) => entries.values().flat_map(Self::pointers).collect(),
            Self::Shared(Address(address), inner) => [vec![*address], inner.pointers()].concat(),
        }
    }
}

/// It is no part of a value, so all are equal.
#[derive(Clone, Copy, Debug)]
pub struct Address(pub usize);

impl PartialEq for Address {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The parts in the one data group.
pub const GROUP: (&str, [&str; 2]) = ("both", ["left", "right"]);

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Position(position) => write!(f, "{position}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Pair(number, text) => write!(f, "({number}, {text:?})"),
        }
    }
}

/// Where shared objects are judged. The default judges them at every path.
#[derive(Default)]
pub struct Sharing<'a> {
    /// For each object, the fewest pointers that lead to it.
    depths: BTreeMap<usize, usize>,
    /// What is left of the frame's paths where they come to an object, and through how many pointers.
    named: Vec<(usize, usize, &'a [Step])>,
    /// Whether an object had its pointer replaced on a shortest path. The engine then judges it once more.
    pub is_displaced: Cell<bool>,
}

impl<'a> Sharing<'a> {
    pub fn of(old: &Tree, frame: &'a Frame) -> Self {
        let mut sharing = Self::default();
        sharing.visit(old, &frame.0.iter().map(Vec::as_slice).collect::<Vec<_>>(), 0);
        sharing
    }

    fn visit(&mut self, tree: &Tree, paths: &[&'a [Step]], depth: usize) {
        let alive: Vec<_> = paths.iter().copied().filter(|path| !path.is_empty()).collect();
        match tree {
            Tree::Shared(Address(address), inner) => {
                self.depths.entry(*address).and_modify(|known| *known = depth.min(*known)).or_insert(depth);
                self.named.extend(paths.iter().map(|path| (*address, depth, *path)));
                self.visit(inner, paths, depth + 1);
            }
            Tree::Option(Some(inner)) => self.visit(inner, paths, depth),
            Tree::Variant(name, inner) => self.visit(inner, &into_part(&alive, name), depth),
            Tree::Record(parts) => {
                for (name, part) in parts {
                    self.visit(part, &into_part(&alive, name), depth);
                }
            }
            Tree::Map(_, all) => {
                for (key, element) in all {
                    self.visit(element, &into_element(&alive, key, None), depth);
                }
            }
            Tree::Leaf(_) | Tree::Count(_) | Tree::Option(None) => {}
        }
    }
}

/// The paths of the changes that the frame does not allow.
pub fn changes<'a>(old: &Tree, new: &Tree, frame: &'a Frame, sharing: &Sharing<'a>) -> Vec<String> {
    let paths: Vec<_> = frame.0.iter().map(Vec::as_slice).collect();
    compare(Some(old), Some(new), &paths, ("", 0, sharing)).iter().map(|path| path[1..].to_owned()).collect()
}

/// What is left of the paths that go into a part.
fn into_part<'a>(paths: &[&'a [Step]], part: &str) -> Vec<&'a [Step]> {
    let goes_in = |step: &Step| match step {
        Step::Part(name) => *name == part || (*name == GROUP.0 && GROUP.1.contains(&part)),
        Step::EveryPart => true,
        Step::Keys(..) | Step::Appears => false,
    };
    paths.iter().filter(|path| goes_in(&path[0])).map(|path| &path[1..]).collect()
}

fn compare<'a>(
    old: Option<&Tree>,
    new: Option<&Tree>,
    paths: &[&'a [Step]],
    (at, depth, sharing): (&str, usize, &Sharing<'a>),
) -> Vec<String> {
    if old == new || paths.iter().any(|path| path.is_empty()) {
        return Vec::new();
    }
    match (old, new) {
        (Some(Tree::Record(old)), Some(Tree::Record(new))) => {
            let part = |((name, old), (_, new)): (&(&str, Tree), &(&str, Tree))| {
                compare(Some(old), Some(new), &into_part(paths, name), (&format!("{at}.{name}"), depth, sharing))
            };
            old.iter().zip(new).flat_map(part).collect()
        }
        (Some(Tree::Variant(was, old)), Some(Tree::Variant(is, new))) if was == is => {
            compare(Some(old), Some(new), &into_part(paths, was), (&format!("{at}.{was}"), depth, sharing))
        }
        (Some(Tree::Variant(was, _)), Some(Tree::Variant(is, _)))
            if [was, is].iter().all(|name| into_part(paths, name).iter().any(|path| path.is_empty())) =>
        {
            Vec::new()
        }
        (Some(Tree::Option(Some(old))), Some(Tree::Option(Some(new)))) => {
            compare(Some(old), Some(new), paths, (at, depth, sharing))
        }
        (Some(Tree::Shared(Address(was), old)), Some(Tree::Shared(Address(is), new))) => {
            let (shortest, mut paths) = (sharing.depths.get(was).copied().unwrap_or(depth), paths.to_vec());
            if was != is {
                sharing.is_displaced.set(true);
            } else if depth > shortest {
                return Vec::new();
            } else {
                paths.extend(
                    sharing.named.iter().filter(|named| named.0 == *was && named.1 > shortest).map(|named| named.2),
                );
            }
            compare(Some(old), Some(new), &paths, (at, depth + 1, sharing))
        }
        (Some(Tree::Map(keys, old)), Some(Tree::Map(_, new))) => {
            let changed: BTreeSet<_> =
                old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)).collect();
            let no_row = (*keys == Keys::Rows).then_some(Tree::Map(Keys::Positions, BTreeMap::new()));
            let element = |key: &Key, chosen: &[(usize, usize, &Key)]| {
                let paths = into_element(paths, key, Some(chosen));
                let has_grown =
                    matches!((old.get(key), new.get(key)), (Some(Tree::Count(was)), Some(Tree::Count(is))) if was < is);
                if (!old.contains_key(key) || has_grown) && paths.iter().any(|path| matches!(path, [Step::Appears])) {
                    return Vec::new();
                }
                let (old, new) = (old.get(key).or(no_row.as_ref()), new.get(key).or(no_row.as_ref()));
                compare(old, new, &paths, (&format!("{at}[{key}]"), depth, sharing))
            };
            let needy: Vec<_> = changed.into_iter().filter(|key| !element(key, &[]).is_empty()).collect();
            let under = |chosen: &[_]| -> Vec<String> { needy.iter().flat_map(|key| element(key, chosen)).collect() };
            let mut choices = Vec::new();
            for (path, steps) in paths.iter().enumerate() {
                let Step::Keys(_, picks) = &steps[0] else { continue };
                choices.extend(
                    (0..picks.len()).filter(|&pick| matches!(picks[pick], Pick::AnyOne)).map(|pick| (path, pick)),
                );
            }
            // Every way to let each `?` stand for one of the keys that need one.
            let mut ways = vec![Vec::new(); usize::from(needy.len() <= choices.len())];
            for (path, pick) in choices {
                let with_each = |way| needy.iter().map(move |key| [Vec::as_slice(way), &[(path, pick, *key)]].concat());
                ways = ways.iter().flat_map(with_each).collect();
            }
            if ways.iter().any(|way| under(way).is_empty()) { Vec::new() } else { under(&[]) }
        }
        _ => vec![at.to_owned()],
    }
}

/// With no choices made, a `?` picks every key.
fn into_element<'a>(paths: &[&'a [Step]], key: &Key, chosen: Option<&[(usize, usize, &Key)]>) -> Vec<&'a [Step]> {
    let picks = |path: usize, index: usize, pick: &Pick| match (pick, key) {
        (Pick::Every, _) => true,
        (Pick::AnyOne, _) => chosen.is_none_or(|chosen| chosen.contains(&(path, index, key))),
        (Pick::Among(keys), _) => keys.contains(key),
        (Pick::Range(range), Key::Position(position)) => range.contains(&i32::try_from(*position).unwrap()),
        (Pick::Range(range), Key::Number(number) | Key::Pair(number, _)) => range.contains(&i32::from(*number)),
        (Pick::Range(_), Key::Text(_)) => false,
    };
    let goes_in = |path: usize| match &paths[path][0] {
        Step::Keys(_, all) => all.iter().enumerate().any(|(index, pick)| picks(path, index, pick)),
        step => matches!(step, Step::EveryPart),
    };
    (0..paths.len()).filter(|&path| goes_in(path)).map(|path| &paths[path][1..]).collect()
}
