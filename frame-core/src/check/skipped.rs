//! What a call does whose check is skipped, so that it raises no alarm in a call that overlaps it.
//!
//! It claims the cells that it can reach without entering a collection, a lock or a getter, and the types of the cells
//! that may lie deeper. That takes time in proportion to the type of its object, not to its size.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::log::{Log, Watched, place};
use super::sharing::Claim;
use crate::model::Confinement;
use crate::schema::{CELL_FREE, Record, Schema};
use crate::tape::{Form, Node, Value, address};

/// The cells that a value of one schema can hold.
pub(super) struct CellTypes {
    names: Vec<&'static str>,
    /// Whether another call could reach one of them, even if it cannot reach the value.
    may_be_shared: bool,
}

impl Log {
    /// Claims all that the call could write to in a watched object, but for the parts whose bits are set.
    pub(super) fn claim_all(&mut self, watched: &Watched<'_>, mut omitted: u64, is_shared: bool) {
        if let Schema::Record(Record { is_derived: true, parts, .. }) = watched.schema {
            let mut index = 0;
            while index < parts.len() && index < 64 {
                omitted |= ((parts[index].facts & CELL_FREE != 0) as u64) << index;
                index += 1;
            }
        }
        let (recording, presence) = (&mut self.draft.recording, &mut self.presence);
        recording.tables.is_shallow = true;
        let at =
            recording.record(watched.value, watched.facts, omitted, place(is_shared), &mut |cell| presence.join(cell));
        recording.tables.is_shallow = false;
        if core::mem::take(&mut recording.tables.is_too_deep) {
            return self.claim_types(watched.schema);
        }
        if presence.call.is_none() && !is_shared && !self.cell_types(watched.schema).may_be_shared {
            return;
        }
        let (recording, presence) = (&self.draft.recording, &self.presence);
        let root =
            Value { schema: watched.schema, at, form: if omitted == 0 { Form::Whole } else { Form::Without(omitted) } };
        let (reader, mut pending, mut met) = (recording.reader(), Vec::from([root]), BTreeSet::new());
        let mut unseen = Vec::new();
        while let Some(value) = pending.pop() {
            let node = reader.open(value);
            match node {
                Node::Shared(pointer) if pointer.object.is_some() && !met.insert(pointer.target.at) => continue,
                Node::Items(_) => unseen.push(value.schema),
                Node::Cell(cell) => {
                    if let Some(call) = &presence.call {
                        reader.addresses(&cell).for_each(|address| call.claim(Claim::Cell(address)));
                    }
                    unseen.extend(cell.is_busy().then_some(cell.value.schema));
                }
                _ => {}
            }
            reader.inside(node, |_, inner| pending.push(inner));
        }
        for schema in unseen {
            self.claim_types(schema);
        }
    }

    fn cell_types(&mut self, schema: &'static Schema) -> &CellTypes {
        self.cell_types.entry(address(schema)).or_insert_with(|| {
            let all = schema.closure();
            let name =
                |schema: &&Schema| if let Schema::Cell { type_name, .. } = schema { Some(type_name()) } else { None };
            let may_be_shared = |schema: &&Schema| match schema {
                Schema::Cell { value, .. } => !matches!(value, Schema::Computed { .. }),
                Schema::Shared { target, .. } => !target.is_self_contained(4),
                _ => false,
            };
            CellTypes { names: all.iter().filter_map(name).collect(), may_be_shared: all.iter().any(may_be_shared) }
        })
    }

    /// Claims every cell that a value of a schema could hold, by its type.
    pub(super) fn claim_types(&mut self, schema: &'static Schema) {
        for name in self.cell_types(schema).names.clone() {
            self.presence.join(Confinement::AnyThread);
            self.presence.call.iter().for_each(|call| call.claim(Claim::Type(name)));
        }
    }
}
