//! Compares two recordings of one type in step. It may be too strict, but never too lax: it passes
//! what is byte for byte the same, and what the mask plainly allows.

use crate::buffers::Table;
use crate::host::Floor;
use crate::mask::{Key, Level, Mask, Scope};
use crate::schema::{Kind, Record, Schema};
use crate::tape::digest::digest_at;
use crate::tape::{Entries, Form, Node, Reader, Value, WORD, is_set};

/// Whether the objects that several pointers lead to are unchanged. All but one of those pointers are recorded as a
/// mere number, so only then do equal bytes mean equal values.
pub(crate) fn aliases_are_unchanged(reader: &Reader<'_>, objects: usize) -> bool {
    reader.objects[0][..objects].iter().all(|object| match object.at {
        [old, new] if object.is_aliased && old >= WORD && new >= WORD => {
            reader.are_equal(old - WORD, new - WORD, WORD + reader.word(old - WORD))
        }
        _ => true,
    })
}

/// Whether the scope is seen to allow every change from `old` to the value of its schema at `new`.
#[inline]
pub(crate) fn passes(reader: &Reader<'_>, mask: &mut Mask, old: &Value, new: usize, scope: Scope) -> bool {
    let mut quick = Quick { reader, mask, floor: Floor::below_here() };
    match (old.form, old.schema) {
        (Form::Whole, schema) => quick.value(schema, old.at, new, scope),
        (Form::Without(omitted), Schema::Record(record)) => quick.parts(record, omitted, old.at, new, scope),
        _ => false,
    }
}

/// A digest, and an odd number that is made of half of it.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "half of it is wanted")]
fn halved(digest: u64) -> (u64, u32) {
    (digest, (digest >> 16) as u32 | 1)
}

struct Quick<'a, 't> {
    reader: &'a Reader<'t>,
    mask: &'a mut Mask,
    floor: Floor,
}

impl Quick<'_, '_> {
    fn value(&mut self, schema: &'static Schema, old: usize, new: usize, scope: Scope) -> bool {
        if scope.is_closed() {
            let is_same = self.reader.are_equal(old, new, self.reader.skip(schema, old) - old);
            if is_same || !matches!(schema, Schema::Items { kind: Kind::Hashed | Kind::Set, .. }) {
                return is_same;
            }
        }
        match schema {
            _ if self.floor.is_reached() => false,
            Schema::Record(record) => self.parts(record, 0, old, new, scope),
            Schema::Items { kind: Kind::Seq, .. } | Schema::Block { .. } => self.sequence(schema, 0, old, new, scope),
            Schema::Items { .. } => self.keyed(schema, old, new, scope),
            Schema::Rows(flat) => {
                let row = self.reader.word(old);
                row != 0 && row == self.reader.word(new) && self.sequence(flat, row, old + WORD, new + WORD, scope)
            }
            _ => self.layer(Value::new(schema, old), Value::new(schema, new), scope),
        }
    }

    /// Steps through a pointer, a cell, an option or a variant.
    fn layer(&mut self, old: Value, new: Value, scope: Scope) -> bool {
        let (old, new) = match (self.reader.open(old), self.reader.open(new)) {
            (Node::Variant(a), Node::Variant(b)) if core::ptr::eq(a.record, b.record) => {
                let Some(scope) = self.mask.part(scope, a.record.name, &[]) else { return true };
                return self.parts(a.record, 0, a.at, b.at, scope);
            }
            (Node::Cell(a), Node::Cell(b)) if a.is_busy() || b.is_busy() => return true,
            (Node::Cell(a), Node::Cell(b)) => (a.value, b.value),
            (Node::Shared(a), Node::Shared(b)) => (a.target, b.target),
            (Node::Indirect(a), Node::Indirect(b)) | (Node::Option(Some(a)), Node::Option(Some(b))) => (a, b),
            _ => return self.value(old.schema, old.at, new.at, Scope::CLOSED),
        };
        core::ptr::eq(old.schema, new.schema) && self.value(old.schema, old.at, new.at, scope)
    }

    fn parts(&mut self, record: &'static Record, omitted: u64, mut old: usize, mut new: usize, scope: Scope) -> bool {
        let is_packed = omitted == 0 && matches!(record.packed, Some(_));
        let mut index = 0;
        while index < record.parts.len() {
            let part = &record.parts[index];
            index += 1;
            if (omitted != 0 && is_set(omitted, index - 1)) || !part.is_in(self.reader.view) {
                continue;
            }
            let schema = (part.schema)();
            let offset = if is_packed { part.offset } else { 0 };
            let inner = if scope.is_closed() { Some(scope) } else { self.mask.part(scope, part.name, part.groups) };
            if !is_packed && matches!(inner, Some(inner) if inner.is_closed()) {
                let len = self.reader.skip(schema, old) - old;
                if self.reader.are_equal(old, new, len) {
                    old += len;
                    new += len;
                    continue;
                }
            }
            if matches!(inner, Some(inner) if !self.value(schema, old + offset, new + offset, inner)) {
                return false;
            }
            if !is_packed && index < record.parts.len() {
                old = self.reader.skip(schema, old);
                new = self.reader.skip(schema, new);
            }
        }
        true
    }

    /// Compares two sequences, which are seen as rows of length `row` unless that is zero.
    fn sequence(&mut self, schema: &'static Schema, row: usize, old: usize, new: usize, scope: Scope) -> bool {
        if let Schema::Block { item, width, len } = *schema {
            let (count, start) = if let Some(len) = len { (len, old) } else { self.reader.count(old) };
            if (start == old || self.reader.are_equal(old, new, start - old))
                && let Some(verdict) = self.around_one((item, width), count, row, start, new + start - old, scope)
            {
                return verdict;
            }
        }
        let mut old = self.reader.items(schema, old);
        let mut new = self.reader.items(schema, new);
        let Some(level) = self.mask.level(scope, self.reader) else { return true };
        loop {
            self.reader.skip_equal(&mut old, &mut new);
            if old.len == 0 && new.len == 0 {
                return true;
            }
            let position = if old.len > 0 { old.position } else { new.position };
            let mark = self.mask.mark();
            let mut run = 1;
            match self.position(level, row, position) {
                None if row == 0 && matches!(old.width, Some(_)) => run = self.mask.allowed_run(level, position).max(1),
                None => {}
                Some(scope) if old.len > 0 && new.len > 0 && self.value(old.value, old.at, new.at, scope) => {}
                Some(scope) if old.len == 0 && row == 0 && self.mask.may_appear(scope) => {}
                Some(_) => return false,
            }
            self.mask.release(mark);
            self.reader.skip_entries(&mut old, run);
            self.reader.skip_entries(&mut new, run);
        }
    }

    /// Compares two blocks of `len` items, if the scope picks just one item or row.
    #[inline]
    fn around_one(
        &mut self,
        item: (&'static Schema, usize),
        len: usize,
        row: usize,
        old: usize,
        new: usize,
        scope: Scope,
    ) -> Option<bool> {
        let Some((position, inner)) = self.mask.sole_position(scope) else { return None };
        let step = if row == 0 { 1 } else { row };
        let width = item.1;
        let first = if position < len && position * step < len { position * step } else { len };
        let end = if len - first > step { first + step } else { len };
        let from = first * width;
        let to = end * width;
        if !self.reader.are_equal(old, new, from) || !self.reader.are_equal(old + to, new + to, len * width - to) {
            return Some(false);
        }
        match inner {
            Some(_) if first == end => Some(true),
            Some(inner) if row == 0 => Some(self.value(item.0, old + from, new + from, inner)),
            Some(inner) => self.around_one(item, end - first, 0, old + from, new + from, inner),
            None => Some(true),
        }
    }

    /// The scope of the item at a position of a flat sequence.
    fn position(&mut self, level: Level, row: usize, position: usize) -> Option<Scope> {
        if row == 0 {
            return self.element(level, Key::Position(position));
        }
        let scope = self.element(level, Key::Position(position / row))?;
        let level = self.mask.level(scope, self.reader)?;
        self.element(level, Key::Position(position % row))
    }

    #[inline(always)]
    fn element(&mut self, level: Level, key: Key) -> Option<Scope> {
        self.mask.element(level, key, &[], &mut self.reader)
    }

    /// The scope of the next entry of a map or a set.
    #[inline(always)]
    fn next(&mut self, level: Level, entries: &Entries) -> Option<Scope> {
        self.element(level, Key::Value(Value::new(entries.key, entries.at)))
    }

    fn keyed(&mut self, schema: &'static Schema, old: usize, new: usize, scope: Scope) -> bool {
        let old = self.reader.items(schema, old);
        let new = self.reader.items(schema, new);
        let Some(level) = self.mask.level(scope, self.reader) else { return true };
        self.in_step(old, new, level)
            || (matches!(old.kind, Kind::Hashed | Kind::Set) && self.rehashed(&old, new, level))
    }

    /// Compares two maps or sets whose entries are in any order.
    fn rehashed(&mut self, old: &Entries, mut new: Entries, level: Level) -> bool {
        let (reader, mut at, mut left) = (self.reader, old.start, old.len);
        let Ok(_) = u32::try_from(reader.bytes.len()) else { return false };
        // Each slot holds where an old entry starts, and half of its key's digest, whose last bit is set until a new entry has
        // taken it.
        let (mut table, mut unpaired) = (Table::<2>::new(old.len + old.len / 2 + old.len.min(1 << 14)), old.len);
        let (key_width, value_width) = (old.key.width(), old.value.width());
        let ends = |start: usize| {
            let key = if let Some(width) = key_width { start + width } else { reader.skip(old.key, start) };
            (key, if let Some(width) = value_width { key + width } else { reader.skip(old.value, key) })
        };
        while left > 0 {
            let (key, end) = ends(at);
            let (digest, half) = halved(digest_at(reader.bytes, at, key));
            let slot =
                table.find(digest, |known| known[1] == half && reader.are_equal(known[0] as usize, at, key - at));
            // Keys that are repeated would pile up here, and only the full comparison can match them.
            if table.slots[slot][0] != 0 {
                return false;
            }
            #[expect(clippy::cast_possible_truncation, reason = "the tape is short enough")]
            let entry = [at as u32, half];
            (table.slots[slot], at, left) = (entry, end, left - 1);
        }
        while new.len > 0 {
            let (start, (key, end), mark, mut is_same) = (new.at, ends(new.at), self.mask.mark(), false);
            let (digest, half) = halved(digest_at(reader.bytes, start, key));
            let slot = table.find(digest, |&[was, known]| {
                is_same = known | 1 == half && reader.are_equal(was as usize, start, end - start);
                is_same || (known | 1 == half && reader.are_equal(was as usize, start, key - start))
            });
            let passes = match table.slots[slot] {
                [0, _] => self.next(level, &new).is_none_or(|scope| self.mask.may_appear(scope)),
                // The key is repeated.
                [_, known] if known != half => false,
                [was, _] => {
                    (table.slots[slot][1], unpaired) = (half - 1, unpaired - 1);
                    is_same
                        || !matches!(self.next(level, &new), Some(scope) if !self.value(old.value, was as usize + key - start, key, scope))
                }
            };
            if !passes {
                return false;
            }
            self.mask.release(mark);
            new.advance(1, end - start);
        }
        let mut gone = table.slots.iter().filter(|slot| slot[1] & 1 == 1).take(unpaired);
        gone.all(|slot| self.element(level, Key::Value(Value::new(old.key, slot[0] as usize))).is_none())
    }

    /// Whether all the entries that are left may appear.
    fn all_appear(&mut self, level: Level, mut new: Entries) -> bool {
        while new.len > 0 && self.next(level, &new).is_none_or(|scope| self.mask.may_appear(scope)) {
            self.reader.skip_entries(&mut new, 1);
        }
        new.len == 0
    }

    /// Compares two maps or sets whose common keys are in the same order.
    fn in_step(&mut self, mut old: Entries, mut new: Entries, level: Level) -> bool {
        let (mut spent, mut gone) = (0, 0);
        loop {
            self.reader.skip_equal(&mut old, &mut new);
            if old.len == 0 && new.len == 0 {
                return true;
            }
            let (mark, key) =
                (self.mask.mark(), if old.len > 0 { self.reader.skip(old.key, old.at) - old.at } else { 0 });
            let (mut from_old, mut from_new, mut is_allowed) = (1, 1, true);
            if old.len > 0 && new.len > 0 && self.reader.are_equal(old.at, new.at, key) {
                is_allowed = !matches!(self.next(level, &old), Some(scope) if !self.value(old.value, old.at + key, new.at + key, scope));
            } else if new.len > 0 && matches!(self.next(level, &new), None) {
                from_old = 0;
            } else if old.len == 0 && gone == 0 && self.all_appear(level, new) {
                // An entry that seemed to go may only have moved here, and then it would not be new.
                return true;
            } else if new.len > old.len && (old.len == 0 || matches!(self.next(level, &old), Some(_))) {
                (from_old, is_allowed) = (0, false);
            } else {
                (from_new, gone, is_allowed) = (0, gone + 1, matches!(self.next(level, &old), None));
            }
            // A `?` that is spent on the wrong entry only leads to the full comparison.
            spent += !is_allowed as usize;
            if !is_allowed && spent > self.mask.choices(level).filter(|&(_, class)| class == 0).count() {
                return false;
            }
            self.mask.release(mark);
            self.reader.skip_entries(&mut old, from_old);
            self.reader.skip_entries(&mut new, from_new);
        }
    }
}
