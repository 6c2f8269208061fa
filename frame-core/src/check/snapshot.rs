//! Models as values.

use alloc::boxed::Box;
use core::fmt;

use super::frame::Check;
use super::log::TOO_DEEP;
use super::site::Site;
use crate::diff::{Diff, Findings, Root};
use crate::host::sync::Arc;
use crate::mask::Mask;
use crate::model::{AsRoot, Model, Place};
use crate::path::Draft;
use crate::report::render::Renderer;
use crate::report::secrets::secret_objects;
use crate::schema::Schema;
use crate::tape::{Object, Reader, Value};

#[derive(Clone)]
pub struct Snapshot(Arc<Recorded>);

struct Recorded {
    bytes: Box<[u8]>,
    schemas: Box<[&'static Schema]>,
    objects: Box<[Object]>,
    has_aliases: bool,
    root: Value,
    mask: Mask,
}

impl Snapshot {
    /// Records the model of `value`.
    ///
    /// # Panics
    ///
    /// If the model is nested too deeply to check.
    #[track_caller]
    pub fn of<T: Model + ?Sized>(value: &T) -> Self {
        Self::pattern(value, |_| ())
    }

    /// Records the model of `value`, with a wildcard at each path that `paths` allows.
    #[doc(hidden)]
    #[track_caller]
    pub fn pattern<T: Model + ?Sized>(value: &T, paths: impl FnOnce(&mut Check)) -> Self {
        let mut check = Check::always(const { &Site::new("", "") });
        paths(&mut check);
        let Draft { mask, recording, .. } = &mut check.log().draft;
        let root = Value::new(T::SCHEMA, recording.record(&AsRoot(value), T::FACTS, 0, Place::ALONE, &mut |_| ()));
        assert!(!recording.tables.is_too_deep, "cannot take a snapshot: {TOO_DEEP}");
        let (reader, mut own) = (recording.reader(), Mask::default());
        own.absorb(mask, 0);
        let (bytes, schemas, objects) =
            (reader.bytes.into(), reader.schemas.into(), recording.tables.objects.live().into());
        Self(Arc::new(Recorded { bytes, schemas, objects, has_aliases: reader.has_aliases, root, mask: own }))
    }
}

impl Recorded {
    fn reader(&self) -> Reader<'_> {
        let (bytes, schemas, objects) = (&*self.bytes, &*self.schemas, [&*self.objects; 2]);
        Reader { bytes, schemas, objects, split: usize::MAX, view: "", has_aliases: self.has_aliases }
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        // A pattern is the earlier of the two, on whichever side it stands.
        let (a, b) = if self.0.mask.paths.len == 0 { (&*other.0, &*self.0) } else { (&*self.0, &*other.0) };
        let has_keys = a.root.at + b.root.at > 0 && (a.has_aliases || b.has_aliases);
        if !has_keys && a.root.schema.agrees(b.root.schema) && a.bytes[a.root.at..] == b.bytes[b.root.at..] {
            return true;
        }
        // The two go on one tape, and each may differ from the other where either has a wildcard.
        let (bytes, schemas, split) =
            ([&*a.bytes, &*b.bytes].concat(), [&*a.schemas, &*b.schemas].concat(), a.bytes.len());
        let later: Box<[_]> =
            b.objects.iter().map(|object| Object { at: [0, object.at[0] + split], ..*object }).collect();
        let has_aliases = a.has_aliases || b.has_aliases;
        let reader =
            Reader { bytes: &bytes, schemas: &schemas, objects: [&a.objects, &later], split, view: "", has_aliases };
        let mut mask = a.mask.clone();
        mask.absorb(&b.mask, split);
        let roots =
            [Root { name: "", old: a.root, new: Value { at: b.root.at + split, ..b.root }, scope: mask.root(0) }];
        let (mut diff, mut findings) = (Diff::new(reader, mask, &|_| false, &roots), Findings::keeping(0));
        diff.report(&roots, &mut findings);
        assert!(!diff.is_too_large, "cannot compare the snapshots: {TOO_DEEP}");
        findings.total == 0
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (reader, mut mask) = (self.0.reader(), self.0.mask.clone());
        let (scope, secrets) = (mask.root(0), secret_objects(&reader, [self.0.root].into_iter()));
        f.write_str(&Renderer { reader, secrets: &secrets, limit: usize::MAX }.pattern(self.0.root, &mut mask, scope))
    }
}
