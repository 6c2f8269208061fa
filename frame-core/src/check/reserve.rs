//! The place that a returned borrow is about to be taken from, after the check has ended.
//!
//! What the returned expression does there cannot be seen, so the frame must allow it beforehand.

use alloc::vec::Vec;

use super::frame::Check;
use super::log::Log;
use crate::diff::{Diff, Findings, Segment, What};
use crate::mask::{Key, Pick};
use crate::model::Model;
use crate::path::key::Select;
use crate::schema::Schema;

#[derive(Clone, Copy)]
pub(crate) struct Reserved {
    root: usize,
    schema: &'static Schema,
    fields: &'static [&'static str],
    key: Option<Key>,
    /// Whether the key is about to be inserted, and whether more than that may be done.
    is_absent: bool,
    may_write: bool,
}

impl Check {
    /// Says that the result may write anywhere in these fields of a watched object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve<T: Model + ?Sized>(&mut self, root: usize, _: &T, fields: &'static [&'static str]) {
        if self.is_on {
            self.log().reserved =
                Some(Reserved { root, schema: T::SCHEMA, fields, key: None, is_absent: false, may_write: true });
        }
    }

    /// Narrows that to one element of the collection there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve_key<C: Model<Shape: Select<K, How>> + ?Sized, K, How>(
        &mut self,
        _: &C,
        key: K,
        is_absent: bool,
        may_write: bool,
    ) {
        let log = self.log();
        let slot = log.draft.slot::<C::Shape, K, How>("", key);
        let key = match log.draft.mask.selectors.live()[slot.start..].first().map(|selector| selector.pick) {
            Some(Pick::Equal(value)) => Some(Key::Value(value)),
            Some(Pick::Positions(first, last)) if first == last => Some(Key::Position(first)),
            _ => None,
        };
        log.reserved = log.reserved.map(|whole| Reserved { key, is_absent, may_write, ..whole });
    }

    /// Refuses to go on unless the result can reach nothing but its own part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn require_reach(&mut self, is_contained: bool) {
        if self.is_on && !is_contained {
            self.log()
                .give_up("its result is borrowed through a part that is not plain data, and so may change other parts");
        }
    }
}

impl Log {
    /// The way to the reserved place and what may happen there, unless the frame allows that.
    pub(super) fn overreach(&mut self) -> Option<(Vec<Segment>, What)> {
        let Reserved { root, mut schema, fields, key, is_absent, may_write } = self.reserved?;
        let (mask, reader) = (&mut self.draft.mask, self.draft.recording.reader());
        let (mut scope, mut is_secret) = (mask.root(root).filter(|_| is_absent || may_write)?, false);
        let mut path =
            Vec::from_iter(Some(self.site.written.roots[root]).filter(|name| !name.is_empty()).map(Segment::Root));
        for field in fields {
            while let Schema::Boxed(inner) = schema {
                schema = inner;
            }
            let Schema::Record(record) = schema else { return Some((path, What::Lent)) };
            let part = record.parts.iter().find(|part| part.field == *field && part.is_in(reader.view))?;
            path.extend((!is_secret).then_some(Segment::Part(part)));
            (scope, schema, is_secret) =
                (mask.part(scope, part.name, part.groups)?, (part.schema)(), is_secret || part.secret);
        }
        if let Some(key) = key {
            let level = mask.level(scope, &reader)?;
            // Two keys may be equal though their bytes are not, and here that must be settled.
            let mut diff = Diff::new(reader, core::mem::take(mask), &|_| false, &[]);
            let inner = diff.scope(level, key, &[]);
            *mask = diff.mask;
            scope = inner?;
            path.extend((!is_secret).then_some(Segment::Key(key)));
        }
        let what = if is_absent { What::Inserted } else { What::Lent };
        (!is_absent || !mask.may_appear(scope)).then_some((path, if is_secret { What::Secret } else { what }))
    }

    pub(super) fn add_overreach(&mut self, findings: &mut Findings) {
        if let Some((path, what)) = self.overreach() {
            let trail =
                path.into_iter().fold(crate::diff::Trail::default(), |trail, segment| findings.extend(trail, segment));
            findings.add(trail, what);
        }
    }
}
