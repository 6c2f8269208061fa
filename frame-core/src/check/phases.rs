//! What an expansion calls before and after the body.

use core::marker::PhantomData;

use super::raise::{fail, raise};
use super::run::{Root, Run, TOO_DEEP};
use super::thread::{Lease, Suspension, Thread};
use crate::host::{enter_call, is_unwinding};
use crate::key::Select;
use crate::mask::{Scope, Slot};
use crate::model::Model;
use crate::schema::{CELL_FREE, PLAIN};
use crate::shape::At;
use crate::site::Site;
use crate::tape::pocket::Pocket;
use crate::walk::Walk;

/// How a call holds a watched object.
#[derive(Clone, Copy)]
pub enum Held {
    /// Through `&mut`, or by value.
    Alone,
    /// Others may reach it too.
    Shared,
    /// Through `&`, in a body with no `unsafe`.
    Frozen,
}

/// One check of a frame. It holds plain bytes, so a future that holds it is still `Send`.
pub struct Check {
    lease: Lease,
    /// The run has it too, but here the optimiser can see what it is.
    site: &'static Site,
    is_future: bool,
    /// In place of a run, for a small state.
    pocket: Pocket,
    is_pocketed: bool,
}

impl Check {
    #[inline(always)]
    #[must_use]
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { lease: Lease::NONE, site: &Site::OBSERVER, is_future: false, pocket: Pocket::new(), is_pocketed: false }
    }

    /// A check whose body is a future, to be run through [`task`](Self::task).
    #[inline(always)]
    #[must_use]
    pub const fn of_future() -> Self {
        let mut check = Self::new();
        check.is_future = true;
        check
    }

    /// Starts the check, unless checks are off or the compiler has proved the frame.
    #[inline(always)]
    pub fn before(&mut self, enabled: bool, site: &'static Site) -> Option<Phase<'_>> {
        if enabled && !site.proven { self.start(site, false) } else { None }
    }

    #[inline]
    pub(crate) fn start(&mut self, site: &'static Site, even_if_suspended: bool) -> Option<Phase<'_>> {
        let thread = Thread::current();
        let was_suspended = thread.suspend(true);
        if was_suspended && !even_if_suspended {
            return None;
        }
        self.lease.begin(thread);
        self.site = site;
        let Some(run) = self.lease.run() else { unreachable!() };
        run.start(site, self.is_future);
        Some(Phase { run, site, resumes: if was_suspended { None } else { Some(thread) } })
    }

    #[inline(always)]
    pub fn after(&mut self) -> Option<Phase<'_>> {
        match self.lease.run() {
            Some(run) => Some(Phase { run, site: self.site, resumes: None }),
            None => None,
        }
    }

    /// Ends the check, and raises what it found.
    #[inline(always)]
    #[track_caller]
    pub fn finish(&mut self) {
        match self.lease.run() {
            Some(Run { in_doubt: true, .. }) => self.conclude(),
            Some(_) => self.lease.end(),
            None => {}
        }
    }

    #[cold]
    #[track_caller]
    fn conclude(&mut self) {
        let Some(run) = self.lease.run() else { return };
        let verdict = run.judge();
        self.lease.end();
        match verdict {
            Ok(None) => {}
            Ok(Some(violation)) => raise(violation),
            Err(trouble) => fail(trouble),
        }
    }

    /// All that comes before the body, if the receiver alone is watched, with no key or guard.
    #[inline(always)]
    pub fn snapshot<T: Model + ?Sized>(&mut self, enabled: bool, site: &'static Site, value: &T, held: Held) {
        if enabled && !site.proven {
            self.snapshot_now(site, value, held);
        }
    }

    #[inline]
    fn snapshot_now<T: Model + ?Sized>(&mut self, site: &'static Site, value: &T, held: Held) {
        if site.is_small {
            value.pocket_parts(site.omitted, &mut self.pocket);
            self.site = site;
            self.is_pocketed = !self.pocket.fails;
        }
        if !self.is_pocketed {
            self.snapshot_in_full(site, value, held);
        }
    }

    #[inline(never)]
    fn snapshot_in_full<T: Model + ?Sized>(&mut self, site: &'static Site, value: &T, held: Held) {
        if let Some(mut before) = self.start(site, false) {
            before.snapshot(0, value, held);
        }
    }

    /// All that comes after it.
    #[inline]
    #[track_caller]
    pub fn compare<T: Model + ?Sized>(&mut self, value: &T) {
        if self.is_pocketed {
            self.pocket.compare();
            value.pocket_parts(self.site.omitted, &mut self.pocket);
            if self.pocket.fails {
                self.compare_in_full(value);
            }
            self.is_pocketed = false;
        } else if let Some(_) = self.lease.run() {
            self.compare_in_full(value);
        }
    }

    #[inline(never)]
    #[track_caller]
    fn compare_in_full<T: Model + ?Sized>(&mut self, value: &T) {
        if core::mem::take(&mut self.is_pocketed) {
            let (site, recorded) = (self.site, alloc::vec::Vec::from(self.pocket.recorded()));
            let Some(before) = self.start(site, false) else { return };
            before.run.roots[0] = Root { schema: Some(T::SCHEMA), omitted: site.omitted, ..Root::NONE };
            before.run.walk.tape.bytes(&recorded);
        }
        if let Some(mut after) = self.after() {
            after.compare(0, value);
        }
        self.finish();
    }

    /// Ends a check whose body has left by a way that the expansion could not see.
    #[track_caller]
    pub(crate) fn miss(&mut self) {
        if core::mem::take(&mut self.is_pocketed) && !is_unwinding() {
            drop(self.start(self.site, false));
        }
        if let (Some(run), false) = (self.lease.run(), is_unwinding()) {
            run.give_up("the body was left by a `break`, or by an exit hidden in a macro: move that out of it");
            self.conclude();
        }
    }

    /// What runs the body of an async function.
    #[inline]
    #[must_use]
    pub fn task(&mut self) -> Task {
        Task(self.lease.run().map_or(0, |run| run.walk.watch.id))
    }
}

/// A call whose body is a future.
pub struct Task(usize);

impl Task {
    /// Runs the body, counting what it calls as nested in this call.
    #[inline]
    pub fn run<F: Future>(self, body: F) -> impl Future<Output = F::Output> {
        struct Restore(usize);
        impl Drop for Restore {
            fn drop(&mut self) {
                enter_call(self.0);
            }
        }
        let Self(call) = self;
        crate::host::around_polls(body, move || (call != 0).then(|| Restore(enter_call(call))))
    }
}

/// The time before or after the body.
pub struct Phase<'a> {
    pub(crate) run: &'a mut Run,
    site: &'static Site,
    /// The thread whose other checks are suspended until it ends.
    resumes: Option<Thread>,
}

/// The shapes around a key that is evaluated before the body, in a path that is followed after.
pub struct Early<S, Item>(PhantomData<fn() -> (S, Item)>);

impl<S, Item> Early<S, Item> {
    pub const KEY: Self = Self(PhantomData);

    #[must_use]
    pub fn collection(&self) -> At<S> {
        At::new(true)
    }

    pub fn picks(&self, _: At<Item>) {}
}

impl Phase<'_> {
    /// Notes whether the guard of a clause holds, and passes that on.
    #[inline(always)]
    pub fn guard(&mut self, clause: usize, holds: bool) -> bool {
        self.run.holding |= (holds as u64) << clause;
        holds
    }

    /// Whether a guard that was evaluated before the body held.
    #[must_use]
    pub fn held(&self, clause: usize) -> bool {
        crate::read::is_set(self.run.holding, clause)
    }

    /// Adds a key to the mask.
    #[inline]
    pub fn allow<S: Select<K, How>, K, How>(&mut self, slot: usize, at: At<S>, key: K) -> At<S::Item> {
        let start = self.run.walk.mask.selectors.len;
        S::select(key, &mut self.run.walk);
        self.fill(slot, start, at.secret || S::SECRET)
    }

    /// Adds each of some keys to the mask.
    pub fn allow_each<'a, T, S: Select<K, How>, K, How>(
        &mut self,
        slot: usize,
        at: At<S>,
        items: &'a [T],
        mut key: impl FnMut(&'a T) -> K,
    ) -> At<S::Item> {
        let start = self.run.walk.mask.selectors.len;
        for item in items {
            S::select(key(item), &mut self.run.walk);
        }
        self.run.walk.dirty = true;
        self.fill(slot, start, at.secret || S::SECRET)
    }

    #[inline(always)]
    fn fill<Item>(&mut self, slot: usize, start: usize, secret: bool) -> At<Item> {
        let mask = &mut self.run.walk.mask;
        mask.slots.items[slot] = Slot { start, end: mask.selectors.len, public: !secret };
        At::new(secret)
    }

    /// Follows a path through a key that is in the mask already.
    pub fn allowed<S, Item>(&mut self, slot: usize, at: At<S>, _: &Early<S, Item>) -> At<Item>
    where
        S: crate::shape::Collection,
    {
        self.run.walk.mask.slots.items[slot].public = !(at.secret || S::SECRET);
        At::new(at.secret || S::SECRET)
    }

    /// Records a watched object.
    #[inline]
    pub fn snapshot<T: Model + ?Sized>(&mut self, root: usize, value: &T, held: Held) {
        let (site, Run { walk, roots, .. }) = (self.site, &mut *self.run);
        let (omitted, shared, root_index, root) =
            (if root == 0 { site.omitted } else { 0 }, !matches!(held, Held::Alone), root, &mut roots[root]);
        root.schema = None;
        if const { T::FACTS & PLAIN != 0 } && matches!(held, Held::Frozen) {
            return;
        }
        root.shared = shared;
        root.omitted = omitted;
        root.before = walk.tape.position();
        let (run, mut is_compared) = (&mut *self.run, true);
        let scope = if site.is_keyed {
            run.walk.closed_root(omitted)
        } else if let Some(scope) = run.scope(root_index, omitted) {
            scope
        } else if const { T::FACTS & CELL_FREE != 0 } {
            return;
        } else {
            // It is walked only so that other calls learn of its cells.
            is_compared = false;
            Scope::CLOSED
        };
        run.walk.begin(shared, true);
        value.walk(&mut run.walk, scope);
        run.walk.end();
        if !is_compared {
            (run.walk.too_deep, run.walk.tape.differs) = (false, false);
        } else if run.walk.too_deep {
            run.give_up(TOO_DEEP);
        } else {
            run.roots[root_index].schema = Some(T::SCHEMA);
        }
    }

    /// Compares a watched object with its record.
    #[inline]
    pub fn compare<T: Model + ?Sized>(&mut self, root: usize, value: &T) {
        let (run, site) = (&mut *self.run, self.site);
        if const { T::FACTS & PLAIN != 0 } {
            compare(run, site, root, value);
        } else {
            catching(run, &|run| compare(run, site, root, value));
        }
    }
}

impl Drop for Phase<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.run.walk.watch.is_unpublished {
            self.run.walk.watch.publish();
        }
        if let Some(thread) = self.resumes {
            thread.suspend(false);
        }
    }
}

#[inline(always)]
fn compare<T: Model + ?Sized>(run: &mut Run, site: &Site, index: usize, value: &T) {
    let (&Root { schema: Some(_), shared, omitted, before, .. }, None) = (&run.roots[index], &run.trouble) else {
        return;
    };
    let scope = if site.is_closed {
        run.walk.closed_root(omitted)
    } else if let Some(scope) = run.scope(index, omitted) {
        scope
    } else {
        return;
    };
    run.walk.tape.compare_from(before);
    run.walk.begin(shared, false);
    value.walk(&mut run.walk, scope);
    if run.walk.tape.differs {
        run.record_again(index, &|walk: &mut Walk, scope| value.walk(walk, scope));
    }
    run.walk.end();
}

/// The body has returned, so a panic now is the model's, and is reported as that.
fn catching(run: &mut Run, compare: &dyn Fn(&mut Run)) {
    let _suspension = Suspension::new();
    #[cfg(not(feature = "std"))]
    compare(run);
    #[cfg(feature = "std")]
    if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compare(run))) {
        run.walk.end();
        run.give_up(&alloc::format!(
            "a getter of the model panicked after the body: {}",
            crate::host::panic_message(&*panic)
        ));
    }
}
