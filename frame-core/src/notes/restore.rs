//! Rebuilds the old value of a place: its present value, with what the notes inside it hold put back.

use alloc::vec::Vec;

use super::{Bytes, Note, Notes, Old, ROOT};
use crate::model::Recording;
use crate::schema::{Kind, STRIDE, Schema};
use crate::tape::{Reader, Tape, WORD};

impl Notes {
    /// Writes the old value of an open note, whose present value starts at `present`.
    pub(super) fn restore(&self, recording: &mut Recording, note: usize, present: usize) -> Bytes {
        let (mut out, start) = (Tape::default(), recording.tape.position());
        Restorer { notes: self, reader: recording.reader(), out: &mut out }.value(
            note,
            self.all.items[note].schema,
            present,
        );
        recording.tape.bytes(out.recorded());
        (start, recording.tape.position())
    }
}

struct Restorer<'a> {
    notes: &'a Notes,
    reader: Reader<'a>,
    out: &'a mut Tape,
}

impl Restorer<'_> {
    #[inline]
    fn copy(&mut self, (start, end): Bytes) {
        self.out.bytes_of(self.reader.bytes, start, end);
    }

    /// Writes the old value of a place that has this note, or none if that is `ROOT`.
    fn value(&mut self, note: usize, schema: &'static Schema, at: usize) {
        let own = self.notes.all.items[note];
        match (own.old, schema) {
            _ if note == ROOT => self.copy((at, self.reader.skip(schema, at))),
            (Old::Whole(bytes), _) => self.copy(bytes),
            _ if own.children == 0 && own.len.is_none() => self.value(ROOT, schema, at),
            (_, Schema::Boxed(inner)) => {
                let span = self.out.span();
                self.value(note, inner, at + WORD);
                self.out.end_span(span);
            }
            (_, Schema::Record(record)) => {
                let mut at = at;
                for (index, part) in record.parts.iter().enumerate() {
                    self.value(self.notes.child(note, index), (part.schema)(), at);
                    at = self.reader.skip((part.schema)(), at);
                }
            }
            (_, &Schema::Block { width, .. }) => self.block(note, width, at),
            _ => self.items(note, schema, at),
        }
    }

    /// The children of a sequence's note, by position.
    fn in_order(&self, note: usize) -> Vec<usize> {
        let mut children: Vec<_> = self.notes.children(note).collect();
        children.sort_unstable_by_key(|&child| self.notes.all.items[child].step);
        children
    }

    fn block(&mut self, note: usize, width: usize, at: usize) {
        let ((len, start), mut next) = (self.reader.count(at), 0);
        let old_len = self.notes.all.items[note].len.unwrap_or(len);
        self.out.count(old_len);
        for child in self.in_order(note) {
            if let Note { step, old: Old::Whole(bytes), .. } = self.notes.all.items[child] {
                self.copy((start + next.min(len) * width, start + step.min(len) * width));
                self.copy(bytes);
                next = step + 1;
            }
        }
        self.copy((start + next.min(len) * width, start + old_len.min(len) * width));
    }

    fn items(&mut self, note: usize, schema: &'static Schema, at: usize) {
        let (entries, mut children) = (self.reader.items(schema, at), self.in_order(note));
        let (start, mut stops, mut count) = (self.out.start_items(), Vec::new(), 0_usize);
        let mut written = |out: &Tape| {
            count += 1;
            if count & const { STRIDE - 1 } == 0 {
                stops.push(out.position() - start);
            }
        };
        let (mut at, mut position, mut met) = (entries.at, 0, Vec::new());
        let len = entries.len.min(self.notes.all.items[note].len.unwrap_or(usize::MAX));
        while position < len {
            let key = (at, self.reader.skip(entries.key, at));
            at = self.reader.skip(entries.value, key.1);
            let child = match entries.kind {
                _ if met.len() == children.len() => ROOT,
                Kind::Seq => self.notes.child(note, position),
                _ => self.notes.search(self.reader.bytes, note, key).1,
            };
            position += 1;
            if child == ROOT {
                self.copy((key.0, at));
            } else {
                met.push(child);
                if let Old::Absent = self.notes.all.items[child].old {
                    continue;
                }
                self.copy(key);
                self.value(child, entries.value, key.1);
            }
            written(self.out);
        }
        // What is left has been removed.
        met.sort_unstable();
        children.retain(|child| met.binary_search(child).is_err());
        for child in children {
            if let Note { key, old: Old::Whole(value), .. } = self.notes.all.items[child] {
                self.copy(key);
                self.copy(value);
                written(self.out);
            }
        }
        self.out.end_items(start, count, &stops);
    }
}
