//! Models as values.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;

use crate::check::phases::{Check, Phase};
use crate::check::run::TOO_DEEP;
use crate::diff::Diff;
use crate::mask::{Mask, Scope};
use crate::model::Model;
use crate::overlap::Cells;
use crate::read::{Reader, Value};
use crate::report::render::{Renderer, secret_objects};
use crate::schema::{ALL_FACTS, DEFAULT_VIEW, Schema};
use crate::shape::NoParts;
use crate::site::Site;
use crate::walk::Walk;

#[derive(Clone)]
pub struct Snapshot(Arc<Recording>);

struct Recording {
    bytes: Box<[u8]>,
    schemas: Box<[&'static Schema]>,
    root: Value,
    has_aliases: bool,
    has_holes: bool,
    site: &'static Site,
    holding: u64,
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
        Self::pattern(&Site::OBSERVER, value, |_| ())
    }

    /// The same, with a wildcard at each path of `site`, whose keys `keys` evaluates.
    #[doc(hidden)]
    #[track_caller]
    pub fn pattern<T: Model + ?Sized>(site: &'static Site, value: &T, keys: impl FnOnce(&mut Phase<'_>)) -> Self {
        let mut check = Check::NEW;
        let Some(mut phase) = check.start(site, true) else { unreachable!() };
        keys(&mut phase);
        let walk = &mut phase.run.walk;
        let root = Value::new(T::SCHEMA, walk.tape.position());
        walk.begin(false, false);
        value.walk(walk, Scope::CLOSED);
        assert!(!walk.too_deep, "cannot take a snapshot: {TOO_DEEP}");
        Self(Arc::new(Recording {
            bytes: walk.tape.recorded().into(),
            schemas: walk.schemas.live().into(),
            root,
            has_aliases: walk.has_aliases,
            has_holes: walk.has_holes,
            site,
            mask: if site.keys.is_empty() { Mask::default() } else { walk.mask.clone() },
            holding: phase.run.holding,
        }))
    }
}

impl Recording {
    fn reader(&self) -> Reader<'_> {
        Reader { bytes: &self.bytes, schemas: &self.schemas, view: DEFAULT_VIEW, has_aliases: self.has_aliases }
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        if a.root.schema.agrees(b.root.schema) && a.bytes[a.root.at..] == b.bytes[b.root.at..] {
            return true;
        }
        // The two go on one tape, and each may differ from the other where either has a wildcard.
        let (bytes, schemas) = ([&*a.bytes, &*b.bytes].concat(), [&*a.schemas, &*b.schemas].concat());
        let reader =
            Reader { bytes: &bytes, schemas: &schemas, has_aliases: a.has_aliases || b.has_aliases, ..a.reader() };
        let (mut mask, excused) = (Mask::default(), Cells::default());
        for (side, offset) in [(a, 0), (b, a.bytes.len())] {
            let slots = mask.absorb(&side.mask, offset);
            if !mask.start(side.site, 0, side.holding, slots) {
                return true;
            }
        }
        let scope = mask.since(0);
        let mut diff = Diff::new(reader, mask, &excused, a.has_holes || b.has_holes);
        let equal = diff.allows(a.root, Value { at: b.root.at + a.bytes.len(), ..b.root }, scope);
        assert!(!diff.too_deep, "cannot compare the snapshots: {TOO_DEEP}");
        equal
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (this, mut mask) = (&*self.0, Mask::default());
        mask.absorb(&this.mask, 0);
        let scope = mask.start(this.site, 0, this.holding, 0).then(|| mask.since(0));
        let secrets = secret_objects(this.reader(), [this.root].into_iter());
        f.write_str(
            &Renderer { reader: this.reader(), secrets: &secrets, limit: usize::MAX }
                .pattern(this.root, &mut mask, scope),
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Any;

/// No collection has keys of this shape, so `Any` is never one.
pub struct Wildcard;

impl crate::shape::Shape for Wildcard {
    type Parts = NoParts;
    fn parts(_: bool) -> NoParts {
        NoParts
    }
}

impl Model for Any {
    type Shape = Wildcard;
    const SCHEMA: &'static Schema = &Schema::Any;
    crate::__facts!(ALL_FACTS;);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, _: Scope) {
        (walk.has_holes, walk.dirty) = (true, true);
    }
}
