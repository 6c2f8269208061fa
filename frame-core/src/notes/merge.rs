//! Hands the notes of a callee up to its caller.

use super::{Bytes, Note, Notes, Old, ROOT, unboxed};
use crate::model::Recording;
use crate::schema::{Schema, every_part};

#[inline]
fn copy(recording: &mut Recording, from: &[u8], (start, end): Bytes) -> Bytes {
    let at = recording.tape.position();
    recording.tape.bytes_of(from, start, end);
    (at, at + end - start)
}

impl Notes {
    /// The parts of a place that a method of its own would have to note. It is `None` if it could not note them all.
    pub fn to_lend(&self, note: usize) -> Option<u64> {
        match self.all.items[note].schema {
            _ if note == ROOT => Some(self.parts),
            Schema::Record(record) => every_part(record),
            _ => None,
        }
    }

    /// Takes over the notes of a call whose receiver is the place of `note`. What those call old is the value that the
    /// place had when the call began, so what is known here already comes first.
    pub fn merge(&mut self, recording: &mut Recording, note: usize, (callee, own, tape): (&mut Self, usize, &[u8])) {
        let Note { old, len, mut last, .. } = callee.all.items[own];
        match old {
            _ if !self.is_open(note) => return,
            Old::Whole(bytes) => {
                let present = copy(recording, tape, bytes);
                return self.close(recording, note, present);
            }
            Old::Absent => return self.all.items[note].old = Old::Absent,
            Old::Open => {}
        }
        if let old @ None = &mut self.all.items[note].len {
            *old = len;
        }
        let is_record = matches!(unboxed(self.all.items[note].schema), Schema::Record(_));
        while last != ROOT {
            let Note { step, schema, key, clone, earlier, .. } = callee.all.items[last];
            let child = match self.all.items[note].len {
                _ if is_record => self.part(note, step),
                Some(len) if step >= len => None,
                Some(_) => Some(match self.child(note, step) {
                    ROOT => self.add(note, step, schema),
                    child => child,
                }),
                None => {
                    let key = copy(recording, tape, key);
                    Some(match self.search(recording.tape.recorded(), note, key) {
                        (step, ROOT) => self.add_entry(note, (step, key), callee.clones[clone].take()),
                        (_, child) => child,
                    })
                }
            };
            if let Some(child) = child {
                self.merge(recording, child, (callee, last, tape));
            }
            last = earlier;
        }
    }
}
