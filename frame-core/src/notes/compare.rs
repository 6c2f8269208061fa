//! Looks each noted place up again after the body, and compares it under the mask. Like the quick comparison it may be
//! too strict, but never too lax.

use alloc::vec::Vec;

use super::{LARGE, Note, Notes, Old, ROOT, record, unboxed};
use crate::diff::{Diff, passes};
use crate::host::Suspension;
use crate::mask::{Key, Level, Scope};
use crate::model::{Live, Recording};
use crate::path::Draft;
use crate::schema::{Kind, Schema};
use crate::tape::{Form, Reader, Value, WORD, is_repeat};

impl Notes {
    /// Whether the scope is seen to allow every change to the receiver's noted parts.
    pub fn pass(&self, draft: &mut Draft, receiver: &dyn Live, scope: Scope) -> bool {
        self.passes(draft, ROOT, receiver, scope) && !draft.recording.tables.is_too_deep
    }

    /// Whether no invariant is broken in a place that has a note, or around one.
    pub fn obey(&self, recording: &mut Recording, receiver: &dyn Live) -> bool {
        let (_suspension, known) = (Suspension::begin(), recording.tables.broken.len());
        let was_asking = core::mem::replace(&mut recording.tables.is_asking, true);
        let mut pending = Vec::from([(ROOT, receiver)]);
        while let Some((note, value)) = pending.pop() {
            if !self.is_open(note) {
                record(recording, value);
            } else if value.broken_invariant().is_some() {
                recording.tables.is_asking = was_asking;
                return false;
            } else {
                pending.extend(
                    self.children(note).filter_map(|child| Some((child, self.look_up(recording, child, value)?))),
                );
                let added = self.all.items[note].len.zip(value.length()).map_or(0..0, |(old, (_, new))| old..new);
                added.filter_map(|position| value.child(position)).for_each(|item| _ = record(recording, item));
            }
        }
        recording.tables.is_asking = was_asking;
        recording.tables.broken.drain(known..).count() == 0
    }

    /// The present value of a note, which lies in `parent`.
    #[inline]
    fn look_up<'a>(&'a self, recording: &mut Recording, note: usize, parent: &'a dyn Live) -> Option<&'a dyn Live> {
        let Note { step, key, clone, .. } = self.all.items[note];
        let Some(clone) = (if clone == usize::MAX { &None } else { &self.clones[clone] }) else {
            return parent.child(step);
        };
        let Some((found, value)) = clone.find(parent) else { return None };
        // An equal key with another model has a note of its own.
        let found = record(recording, found);
        if is_repeat(recording.tape.recorded(), key, found) { Some(value) } else { None }
    }

    /// The old and the new value of each noted part, as records with that part alone, for the full comparison.
    pub fn parts(&mut self, draft: &mut Draft, receiver: &dyn Live) -> Vec<(Value, usize)> {
        let (schema, mut parts) = (self.all.items[ROOT].schema, Vec::new());
        for note in self.children(ROOT).collect::<Vec<_>>() {
            let index = self.all.items[note].step;
            let Some(part) = receiver.child(index) else { continue };
            let present = record(&mut draft.recording, part);
            if self.is_open(note) {
                self.close(&mut draft.recording, note, present);
            }
            if let Old::Whole((at, _)) = self.all.items[note].old {
                parts.push((Value { schema, at, form: Form::Without(!(1 << index)) }, present.0));
            }
        }
        parts
    }

    fn passes(&self, draft: &mut Draft, note: usize, value: &dyn Live, scope: Scope) -> bool {
        let own = &self.all.items[note];
        if let Old::Whole(old) = own.old {
            return is_allowed(draft, own.schema, old, value, scope);
        }
        match unboxed(own.schema) {
            Schema::Record(record) => {
                let mut last = own.last;
                while last != ROOT {
                    let Note { step, earlier, .. } = self.all.items[last];
                    let part = &record.parts[step];
                    if let Some(scope) = draft.mask.part(scope, part.name, part.groups)
                        && !matches!(value.child(step), Some(part) if self.passes(draft, last, part, scope))
                    {
                        return false;
                    }
                    last = earlier;
                }
                true
            }
            Schema::Items { kind: Kind::Hashed | Kind::Set, key, .. } => {
                self.elements_pass(draft, own, Some(key), value, scope)
            }
            Schema::Items { .. } | Schema::Block { .. } => self.elements_pass(draft, own, None, value, scope),
            _ => true,
        }
    }

    /// The same for a collection, whose keys have this schema unless they are positions.
    fn elements_pass(
        &self,
        draft: &mut Draft,
        &Note { mut last, len, .. }: &Note,
        keys: Option<&'static Schema>,
        value: &dyn Live,
        scope: Scope,
    ) -> bool {
        let Some(level) = draft.mask.level(scope, &draft.recording.reader()) else { return true };
        let mut spent = Vec::new();
        while last != ROOT {
            let Note { step, key, earlier, .. } = self.all.items[last];
            let key = if let Some(schema) = keys { Key::Value(Value::new(schema, key.0)) } else { Key::Position(step) };
            if !spend(draft, (level, key), &mut spent, &mut |draft, scope| {
                self.element_passes(draft, last, value, scope)
            }) {
                return false;
            }
            last = earlier;
        }
        let Some(mut position) = len else { return true };
        let Some((_, end)) = value.length() else { return true };
        while position < end {
            if !spend(draft, (level, Key::Position(position)), &mut spent, &mut |draft, scope| {
                draft.mask.may_appear(scope)
            }) {
                return false;
            }
            position += 1;
        }
        true
    }

    /// Whether a scope allows what has become of an element of a collection.
    fn element_passes(&self, draft: &mut Draft, note: usize, collection: &dyn Live, scope: Scope) -> bool {
        match (self.all.items[note].old, self.look_up(&mut draft.recording, note, collection)) {
            (Old::Absent, None) => true,
            (Old::Absent, Some(_)) => draft.mask.may_appear(scope),
            (_, Some(value)) => self.passes(draft, note, value, scope),
            (_, None) => false,
        }
    }
}

/// Whether an element passes a test in its scope, if need be by spending on it one of the `?` that are left.
fn spend(
    draft: &mut Draft,
    (level, key): (Level, Key),
    spent: &mut Vec<usize>,
    test: &mut dyn FnMut(&mut Draft, Scope) -> bool,
) -> bool {
    let mut attempt = |draft: &mut Draft, chosen: &[usize]| {
        let mark = draft.mask.mark();
        let scope = draft.mask.element(level, key, chosen, &mut &draft.recording.reader());
        let passes = if let Some(scope) = scope { test(draft, scope) } else { true };
        draft.mask.release(mark);
        passes
    };
    if attempt(draft, &[]) {
        return true;
    }
    let choices: Vec<_> = draft.mask.choices(level).map(|choice| choice.0).collect();
    let choice = choices.into_iter().find(|choice| !spent.contains(choice) && attempt(draft, &[*choice]));
    spent.extend(choice);
    choice.is_some()
}

/// Whether a block has kept its length, and a scope allows the changes to the few items that differ.
fn is_allowed_in_place(
    draft: &mut Draft,
    schema: &'static Schema,
    old: super::Bytes,
    value: &dyn Live,
    scope: Scope,
) -> bool {
    let (&Schema::Block { item, width, len: None }, Some((_, len))) = (unboxed(schema), value.length()) else {
        return false;
    };
    let (old_len, start) =
        draft.recording.reader().count(if let Schema::Boxed(_) = schema { old.0 + WORD } else { old.0 });
    let Some(level) = draft.mask.level(scope, &draft.recording.reader()) else { return true };
    let (mut position, mut spent) = (0, Vec::new());
    for _ in 0..if old_len == len && start + len * width == old.1 { 8 } else { 0 } {
        position = value.unchanged_until(&draft.recording.tape.recorded()[start..old.1], position);
        let (Some(new), old) = (value.child(position), start + position * width) else { return true };
        if !spend(draft, (level, Key::Position(position)), &mut spent, &mut |draft, scope| {
            is_allowed(draft, item, (old, old + width), new, scope)
        }) {
            return false;
        }
        position += 1;
    }
    false
}

/// Whether a scope allows the change from some old bytes to a value.
fn is_allowed(draft: &mut Draft, schema: &'static Schema, old: super::Bytes, value: &dyn Live, scope: Scope) -> bool {
    if old.1 - old.0 >= LARGE && is_allowed_in_place(draft, schema, old, value, scope) {
        return true;
    }
    let (new, Draft { mask, recording, .. }) = (record(&mut draft.recording, value), draft);
    if recording.tables.is_too_deep || (scope.is_closed() && is_repeat(recording.tape.recorded(), old, new)) {
        return true;
    }
    let (reader, old) = (Reader { has_aliases: false, ..recording.reader() }, Value::new(schema, old.0));
    if passes(&reader, mask, &old, new.0, scope) {
        return true;
    }
    let mut diff = Diff::new(reader, core::mem::take(mask), &|_| false, &[]);
    let is_allowed = diff.allows(old, Value::new(schema, new.0), scope);
    *mask = diff.mask;
    is_allowed
}
