//! Steps through the entries of a recorded collection.

use super::bytes::WORD;
use super::bytes::equal::same_prefix;
use super::read::Reader;
use super::value::{Entries, Entry, Form, Value};
use crate::schema::{Kind, STRIDE, Schema, UNIT};

impl Reader<'_> {
    /// The entries of a block or a collection.
    #[inline]
    pub fn items(&self, schema: &'static Schema, at: usize) -> Entries {
        match *schema {
            Schema::Block { item, width, len } => {
                let (len, at) = if let Some(len) = len { (len, at) } else { self.count(at) };
                let (kind, end, width) = (Kind::Seq, at + len * width, Some(width));
                Entries { kind, position: 0, len, start: at, at, end, key: UNIT, value: item, width, rows: None }
            }
            Schema::Items { kind, key, value } => {
                let len = self.word(at);
                let end = self.spanned(at + WORD).wrapping_sub(len / STRIDE * WORD);
                let at = at + const { 2 * WORD };
                Entries { kind, position: 0, len, start: at, at, end, key, value, width: None, rows: None }
            }
            _ => Entries {
                width: None,
                ..self.items(const { &Schema::Block { item: UNIT, width: 0, len: Some(0) } }, at)
            },
        }
    }

    /// The entry of a collection that starts at `at`.
    #[inline(always)]
    pub fn entry(&self, entries: &Entries, at: usize) -> Entry {
        Entry { key: Value::new(entries.key, at), value: Value::new(entries.value, self.skip(entries.key, at)) }
    }

    pub fn next_entry(&self, entries: &mut Entries) -> Option<Entry> {
        if entries.len == 0 {
            return None;
        }
        let mut entry = self.entry(entries, entries.at);
        if let Some((row, left)) = &mut entries.rows {
            let len = (*row).min(*left);
            *left -= len;
            entry.value.form = Form::Row(len);
        }
        entries.advance(1, self.end(entry.value) - entries.at);
        Some(entry)
    }

    pub fn entries(&self, mut entries: Entries) -> impl Iterator<Item = Entry> {
        core::iter::from_fn(move || self.next_entry(&mut entries))
    }

    /// Steps over so many entries, or all that are left. Only those of one width may be more than one.
    #[inline]
    pub fn skip_entries(&self, entries: &mut Entries, count: usize) {
        let count = if count < entries.len { count } else { entries.len };
        let bytes = match entries.width {
            _ if count == 0 => 0,
            Some(width) => count * width,
            None => self.skip(entries.value, self.skip(entries.key, entries.at)) - entries.at,
        };
        entries.advance(count, bytes);
    }

    /// Steps over as many entries of two collections of one schema as have the same bytes.
    #[expect(clippy::implicit_saturating_sub, clippy::manual_midpoint, reason = "those are calls when unoptimised")]
    pub fn skip_equal(&self, old: &mut Entries, new: &mut Entries) {
        let left = if old.at < old.end { old.end - old.at } else { 0 };
        let right = if new.at < new.end { new.end - new.at } else { 0 };
        let same = same_prefix(self.bytes, old.at, new.at, if left < right { left } else { right });
        let start = old.at;
        let limit = start + same;
        let mut entries = if old.len < new.len { old.len } else { new.len };
        let mut at = start;
        if let Some(width) = old.width {
            entries = if same < entries * width { same / width } else { entries };
            at += entries * width;
        } else if left > 0 && same == left && old.len <= new.len {
            at = limit;
        } else {
            // The index tells where each stride ends, so only the entries of the last one are read.
            let (mut position, end) = (old.position, old.position + entries);
            let (mut low, mut high) = (position / STRIDE, if left > 0 { end / STRIDE } else { 0 });
            let first = low;
            while low < high {
                let middle = if low == first { low } else { (low + high) >> 1 };
                match old.start + self.word(old.end + middle * WORD) {
                    stop if stop <= limit => (at, low, position) = (stop, middle + 1, (middle + 1) * STRIDE),
                    _ => high = middle,
                }
            }
            while position < end {
                let next = self.skip(old.value, if let Kind::Seq = old.kind { at } else { self.skip(old.key, at) });
                if next > limit {
                    break;
                }
                at = next;
                position += 1;
            }
            entries = position - old.position;
        }
        old.advance(entries, at - start);
        new.advance(entries, at - start);
    }
}
