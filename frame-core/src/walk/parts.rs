//! Walks the parts of structs, tuples and variants.

use super::state::Walk;
use crate::mask::Scope;
use crate::read::Reader;
use crate::schema::{CELL_FREE, Record, Schema};
use crate::tape::dense::Dense;

/// Where a walk stands among the parts of one record.
///
/// ```text
/// let mut parts = walk.parts(record, scope);
/// if walk.enter::<0>(&mut parts) { self.name.walk(walk, parts.scope) }
/// ```
pub struct Parts {
    /// The scope of the part that was last entered.
    pub scope: Scope,
    record: &'static Record,
    outer: Scope,
    omitted: u64,
    /// Where the record starts, if it was recorded as its own bytes.
    packed: Option<usize>,
}

impl Walk {
    /// Walks a value as its own bytes, if its type and the scope allow that.
    #[inline(always)]
    pub fn packed<T: ?Sized>(&mut self, value: &T, dense: Dense<T>, scope: Scope) -> bool {
        let whole = scope.0 == 0 || (scope.0 < Scope::ROOT && !self.tape.is_comparing());
        if whole {
            self.tape.dense(value, dense);
        }
        whole
    }

    /// Walks an enum with no fields.
    #[inline(always)]
    pub fn tag<T>(&mut self, value: &T, dense: Dense<T>) {
        self.tape.tag(value, dense);
    }

    /// Starts on a struct or a tuple.
    #[inline(always)]
    pub fn parts(&mut self, record: &'static Record, scope: Scope) -> Parts {
        let (mut outer, mut omitted, mut packed) = (scope, 0, None);
        if scope.0 >= Scope::ROOT {
            outer.0 -= Scope::ROOT;
            omitted = self.omitted;
        } else if let Some(_) = record.packed {
            // The parts are sought at their offsets, and the cursor is left at the end.
            packed = Some(self.tape.position());
        }
        Parts { scope: Scope::CLOSED, record, outer, omitted, packed }
    }

    /// Ends a record that [`packed`](Self::packed) turned down.
    #[inline(always)]
    pub fn unpacked(&mut self, parts: &Parts) {
        if let (Some(start), Some(width)) = (parts.packed, parts.record.packed) {
            self.tape.compare_from(start + width);
        }
    }

    /// Starts on the variant at `index`, in a closed scope. Is true if its parts are to be walked.
    #[inline(always)]
    pub fn closed_variant(&mut self, index: u8) -> bool {
        self.tape.u8(index);
        !self.tape.differs
    }

    /// Starts on the variant at `index`.
    #[inline]
    pub fn variant(&mut self, record: &'static Record, index: usize, scope: Scope) -> Parts {
        self.tape.count(index);
        let parts = Parts { scope: Scope::CLOSED, record, outer: Scope::CLOSED, omitted: 0, packed: None };
        if scope.0 == 0 && !self.tape.differs { parts } else { self.variant_within(parts, scope) }
    }

    fn variant_within(&mut self, parts: Parts, scope: Scope) -> Parts {
        // What is on the tape is another variant, and cannot be read as this one.
        if self.tape.differs {
            return Parts { outer: self.mask.every_part(), ..parts };
        }
        // A report may show the whole of a variant, so none of it goes unrecorded.
        if !self.tape.is_comparing() {
            return parts;
        }
        let outer = self.mask.part(scope, parts.record.name.id, &[]).unwrap_or_else(|| self.mask.every_part());
        Parts { outer, ..parts }
    }

    /// Whether the part at `INDEX` is to be walked, in `parts.scope`.
    #[inline(always)]
    pub fn enter<const INDEX: usize>(&mut self, parts: &mut Parts) -> bool {
        parts.omitted & const { if INDEX < 64 { 1 << INDEX } else { 0 } } == 0
            && (parts.outer.0 == 0 || self.enter_within(parts, INDEX))
    }

    /// The same for a part that is not in every view.
    pub fn enter_in_view<const INDEX: usize>(&mut self, parts: &mut Parts) -> bool {
        parts.record.parts[INDEX].is_in(self.view) && self.enter::<INDEX>(parts)
    }

    fn enter_within(&mut self, parts: &mut Parts, index: usize) -> bool {
        if self.tape.differs {
            return false;
        }
        let part = &parts.record.parts[index];
        if let Some(start) = parts.packed {
            self.tape.compare_from(start + part.offset);
        }
        parts.scope = Scope::CLOSED;
        match self.mask.part(parts.outer, part.name.id, part.groups) {
            Some(scope) => parts.scope = scope,
            None if self.tape.is_comparing() => {
                self.skip((part.schema)());
                return false;
            }
            None if part.facts & CELL_FREE != 0 => {
                self.blank((part.schema)());
                return false;
            }
            None => {}
        }
        true
    }

    /// Records zeros in the place of a part that may change, however large it is.
    fn blank(&mut self, schema: &'static Schema) {
        let width = Reader { bytes: &[], ..self.reader() }.skip(schema, 0);
        (0..width / 8).for_each(|_| self.tape.u64(0));
        (0..width % 8).for_each(|_| self.tape.u8(0));
    }
}

/// The record of a struct, or of the variant at `index`.
///
/// # Panics
///
/// If the schema is of neither.
#[must_use]
pub const fn record(schema: &'static Schema, index: usize) -> &'static Record {
    match schema {
        Schema::Record(record) => record,
        Schema::Enum { variants, .. } => &variants[index],
        _ => panic!("only structs and enums have records"),
    }
}
