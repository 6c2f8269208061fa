//! The state of one check.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use crate::diff::{Diff, Findings};
use crate::mask::{Scope, Slot};
use crate::read::{Form, Value};
use crate::report::frame::Report;
use crate::report::render::{Renderer, secret_objects};
use crate::report::violation::{Violation, function_name};
use crate::schema::{CELL_FREE, Schema};
use crate::site::Site;
use crate::walk::Walk;

/// One watched object.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    /// `None` if it was not recorded.
    pub schema: Option<&'static Schema>,
    pub shared: bool,
    pub omitted: u64,
    /// Where it was recorded before the body; and after it, if it did not pass in step.
    pub before: usize,
    pub after: Option<usize>,
}

impl Root {
    pub const NONE: Self = Self { schema: None, shared: false, omitted: 0, before: 0, after: None };

    pub fn value(&self, at: usize) -> Option<Value> {
        Some(Value {
            schema: self.schema?,
            at,
            form: if self.omitted == 0 { Form::Whole } else { Form::Root(self.omitted) },
        })
    }
}

pub(crate) struct Run {
    pub walk: Walk,
    pub site: &'static Site,
    /// At least as many as the site has.
    pub roots: Box<[Root]>,
    /// The guards that hold.
    pub holding: u64,
    /// Whether some root is to be compared in full.
    pub in_doubt: bool,
    /// Why the check could not be made.
    pub trouble: Option<String>,
    /// While it is idle: the next idle run of the thread, and the bytes that it and those after it hold.
    pub(super) idle: usize,
    pub(super) bytes: usize,
}

impl Default for Run {
    fn default() -> Self {
        let (walk, roots) = Default::default();
        Self { walk, site: &Site::OBSERVER, roots, holding: 0, in_doubt: false, trouble: None, idle: 0, bytes: 0 }
    }
}

/// How many changes a violation keeps. The rest are only counted.
const KEPT: usize = 1000;

pub(crate) const TOO_DEEP: &str = "the model is nested too deeply to check: give the long chain a getter that iterates over it, or `#[model(as = AsSeq)]`";

impl Run {
    #[inline(always)]
    pub fn start(&mut self, site: &'static Site, is_future: bool) {
        self.site = site;
        self.holding = 0;
        if site.roots.len() > self.roots.len() {
            self.roots = alloc::vec![Root::NONE; site.roots.len()].into();
        }
        self.walk.view = site.view_id();
        self.walk.watch.is_future = is_future;
        let mut keys = site.keys;
        while let [_, rest @ ..] = keys {
            self.walk.mask.slots.push(Slot { start: 0, end: 0, public: false });
            keys = rest;
        }
    }

    /// Readies the run for another check. Returns how many bytes its buffers hold.
    #[inline(always)]
    pub fn reset(&mut self) -> usize {
        if self.walk.watch.id != 0 {
            self.walk.watch.leave();
        }
        if self.in_doubt {
            (self.in_doubt, self.trouble) = (false, None);
            self.roots.fill(Root::NONE);
        }
        self.walk.reset()
    }

    /// The scope of a root, or `None` if all of it may change.
    #[inline(always)]
    fn scope(&mut self, is_closed: bool, root: usize, omitted: u64) -> Option<Scope> {
        if is_closed {
            return Some(self.walk.closed_root(omitted));
        }
        self.walk.mask.release(0);
        self.walk.omitted = omitted;
        if !self.walk.mask.start(self.site, root, self.holding, 0) {
            return None;
        }
        let mut scope = self.walk.mask.since(0);
        if omitted != 0 {
            scope.0 += Scope::ROOT;
        }
        Some(scope)
    }

    /// Starts to record a root, and gives the scope to walk it in, unless there is no need.
    #[inline]
    pub fn open(&mut self, index: usize, shared: bool, schema: &'static Schema, facts: u8) -> Option<Scope> {
        let omitted = if index == 0 { self.site.omitted } else { 0 };
        let scope = self.scope(self.site.is_keyed, index, omitted);
        let root = &mut self.roots[index];
        (root.shared, root.omitted, root.before) = (shared, omitted, self.walk.tape.position());
        self.walk.begin(shared, true);
        if let Some(_) = scope {
            root.schema = Some(schema);
            return scope;
        }
        // All of it may change, so it is walked only so that other calls learn of its cells.
        root.schema = None;
        if facts & CELL_FREE == 0 { Some(Scope::CLOSED) } else { None }
    }

    #[inline(always)]
    pub fn close(&mut self, index: usize) {
        if self.walk.dirty {
            self.tidy(index);
        }
    }

    fn tidy(&mut self, index: usize) {
        self.walk.end();
        if self.roots[index].schema.is_none() {
            (self.walk.too_deep, self.walk.tape.differs) = (false, false);
        } else if self.walk.too_deep {
            self.give_up(TOO_DEEP);
        }
    }

    /// Starts to compare a root, and gives the scope to walk it in, unless there is no need.
    #[inline]
    pub fn reopen(&mut self, index: usize) -> Option<Scope> {
        let (&Root { schema: Some(_), shared, omitted, before, .. }, None) = (&self.roots[index], &self.trouble) else {
            return None;
        };
        self.walk.tape.compare_from(before);
        self.walk.begin(shared, false);
        self.scope(self.site.is_closed, index, omitted)
    }

    /// Records a root again, for the full comparison.
    #[cold]
    pub fn record_again(&mut self, nth: usize, walk: &dyn Fn(&mut Walk, Scope)) {
        let root = self.roots[nth];
        self.walk.end();
        self.walk.tape.record();
        (self.walk.too_deep, self.in_doubt) = (false, true);
        self.roots[nth].after = Some(self.walk.tape.position());
        self.walk.begin(root.shared, false);
        let scope = self.scope(self.site.is_closed, nth, root.omitted);
        walk(&mut self.walk, scope.unwrap_or(Scope::CLOSED));
        if self.walk.too_deep {
            self.give_up(TOO_DEEP);
        }
    }

    #[cold]
    pub fn give_up(&mut self, why: &str) {
        let function = function_name(self.site.owner, self.site.function);
        self.trouble.get_or_insert_with(|| format!("cannot check the frame of `{function}`: {why}"));
        self.in_doubt = true;
    }

    /// Compares in full the roots that did not pass in step.
    #[cold]
    #[track_caller]
    pub fn judge(&mut self) -> Result<Option<Violation>, String> {
        self.trouble.take().map_or(Ok(()), Err)?;
        let (site, excused, mask) = (self.site, self.walk.watch.contended(), self.walk.mask.clone());
        let reader = self.walk.reader();
        let pairs = self
            .roots
            .iter()
            .enumerate()
            .filter_map(|(index, root)| Some((index, root.value(root.before)?, root.value(root.after?)?)));
        let mut diff = Diff::new(reader, mask, &excused, self.walk.has_holes);
        diff.secrets = secret_objects(reader, pairs.clone().flat_map(|(_, old, new)| [old, new]));
        let mut findings = Findings::keeping(KEPT);
        for (root, old, new) in pairs {
            let start = diff.mask().mark();
            if diff.mask().start(site, root, self.holding, 0) {
                let scope = diff.mask().since(start);
                diff.report(site.roots[root], old, new, scope, &mut findings);
            }
        }
        if diff.too_deep {
            drop(diff);
            self.give_up(TOO_DEEP);
            return self.judge();
        }
        if findings.total == 0 {
            return Ok(None);
        }
        let renderer = Renderer { reader, secrets: &diff.secrets, limit: 2000 };
        Ok(Some(
            Report {
                site,
                schemas: &self.roots.iter().map(|root| root.schema).collect::<alloc::vec::Vec<_>>(),
                holding: self.holding,
                has_company: self.walk.watch.id != 0,
                mask: &self.walk.mask,
                findings: &findings,
                renderer,
            }
            .violation(),
        ))
    }
}
