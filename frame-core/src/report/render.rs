//! Spells recorded values as `Debug` would.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::mask::{Key, Mask, Scope};
use crate::schema::Kind;
use crate::tape::digest::order;
use crate::tape::{Entries, Entry, Node, Parts, Pointer, Reader, Value};

pub(crate) const SECRET: &str = "(secret)";

/// What is still to be written.
enum Piece {
    Text(&'static str),
    /// A value whose scope is `None` is written as a wildcard.
    Value(Value, Option<Scope>),
    /// The end of the shared object at this place, which began at this length of the text.
    Leave(usize, usize),
}

/// A shared object that is longer than this is written out only once.
const REPEATABLE: usize = 200;

pub(crate) struct Renderer<'a> {
    pub reader: Reader<'a>,
    pub secrets: &'a BTreeSet<usize>,
    /// The text is cut off soon after it reaches this length.
    pub limit: usize,
}

impl Renderer<'_> {
    pub fn value(&self, value: Value) -> String {
        self.pattern(value, &mut Mask::default(), Some(Scope::CLOSED))
    }

    /// The value, with `_` for whatever the scope allows.
    pub fn pattern(&self, value: Value, mask: &mut Mask, scope: Option<Scope>) -> String {
        let (mut out, mut pieces) = (String::new(), vec![Piece::Value(value, scope)]);
        // How long each shared object came out, once it has.
        let mut lengths = BTreeMap::new();
        while let Some(piece) = pieces.pop() {
            if out.len() > self.limit {
                out.push('…');
                break;
            }
            let (value, scope) = match piece {
                Piece::Value(value, Some(scope)) => (value, scope),
                Piece::Value(_, None) => {
                    out.push('_');
                    continue;
                }
                Piece::Text(text) => {
                    out.push_str(text);
                    continue;
                }
                Piece::Leave(at, start) => {
                    lengths.insert(at, Some(out.len() - start));
                    continue;
                }
            };
            let (queued, inner) = (pieces.len(), |inner| Piece::Value(inner, Some(scope)));
            match self.reader.open(value) {
                Node::Leaf(leaf, bytes) => (leaf.show)(bytes, &mut out),
                Node::Any => out.push('_'),
                Node::Option(None) => out.push_str("None"),
                Node::Option(Some(some)) => pieces.extend([Piece::Text("Some("), inner(some), Piece::Text(")")]),
                Node::Cell(cell) if cell.is_busy() => out.push_str("(busy)"),
                Node::Cell(cell) => pieces.push(inner(cell.value)),
                Node::Indirect(value) => pieces.push(inner(value)),
                Node::Shared(Pointer { target: object, .. }) if self.secrets.contains(&object.at) => {
                    out.push_str(SECRET);
                }
                Node::Shared(Pointer { target: object, .. }) => match lengths.get(&object.at) {
                    Some(None) => out.push_str("(cycle)"),
                    Some(&Some(len)) if len > REPEATABLE => out.push_str("(as above)"),
                    _ => {
                        lengths.insert(object.at, None);
                        pieces.extend([inner(object), Piece::Leave(object.at, out.len())]);
                    }
                },
                Node::Record(parts) => self.record(parts, mask, scope, &mut pieces),
                Node::Variant(parts) => match mask.part(scope, parts.record.name, &[]) {
                    Some(scope) => self.record(parts, mask, scope, &mut pieces),
                    None => out.push('_'),
                },
                Node::Items(entries) => self.items(entries, mask, scope, &mut pieces),
            }
            pieces[queued..].reverse();
        }
        out
    }

    fn record(&self, parts: Parts, mask: &mut Mask, scope: Scope, pieces: &mut Vec<Piece>) {
        let name = parts.record.name;
        let parts: Vec<_> = self.reader.parts(parts).collect();
        let is_tuple = parts.iter().all(|(part, _)| part.name.starts_with(|c: char| c.is_ascii_digit()));
        let (open, close) = match parts.len() {
            0 if !name.is_empty() => ("", ""),
            1 if name.is_empty() => ("(", ",)"),
            _ if is_tuple => ("(", ")"),
            _ => (" { ", " }"),
        };
        pieces.extend([Piece::Text(name), Piece::Text(open)]);
        for (index, (part, value)) in parts.into_iter().enumerate() {
            pieces.extend((index > 0).then_some(Piece::Text(", ")));
            if !is_tuple {
                pieces.extend([Piece::Text(part.name), Piece::Text(": ")]);
            }
            pieces.push(if part.secret {
                Piece::Text(SECRET)
            } else {
                Piece::Value(value, mask.part(scope, part.name, part.groups))
            });
        }
        pieces.push(Piece::Text(close));
    }

    fn items(&self, entries: Entries, mask: &mut Mask, scope: Scope, pieces: &mut Vec<Piece>) {
        let (kind, is_set, mut reader) = (entries.kind, entries.is_set(), &self.reader);
        let (open, close) = if kind == Kind::Seq { ("[", "]") } else { ("{", "}") };
        let is_ordered = matches!(kind, Kind::Seq | Kind::Ordered);
        let mut entries: Vec<_> =
            reader.entries(entries).take(if is_ordered { self.limit } else { usize::MAX }).collect();
        if !is_ordered {
            let by_key = |a: &Entry, b: &Entry| order(reader, a.key, b.key);
            if entries.len() > self.limit {
                entries.select_nth_unstable_by(self.limit, by_key);
                entries.truncate(self.limit);
            }
            entries.sort_by(by_key);
        }
        let level = mask.level(scope, reader);
        pieces.push(Piece::Text(open));
        for (position, entry) in entries.into_iter().enumerate() {
            let key = if kind == Kind::Seq { Key::Position(position) } else { Key::Value(entry.key) };
            let scope = level.and_then(|level| mask.element(level, key, &[], &mut reader));
            pieces.extend((position > 0).then_some(Piece::Text(", ")));
            match kind {
                Kind::Seq => pieces.push(Piece::Value(entry.value, scope)),
                _ if is_set => pieces.push(Piece::Value(entry.key, scope.and(Some(Scope::CLOSED)))),
                _ => pieces.extend([
                    Piece::Value(entry.key, Some(Scope::CLOSED)),
                    Piece::Text(": "),
                    Piece::Value(entry.value, scope),
                ]),
            }
        }
        pieces.push(Piece::Text(close));
    }
}
