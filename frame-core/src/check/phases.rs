//! What an expansion calls before and after the body.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::raise::{fail, raise};
use super::run::{Root, Run};
use super::thread::{Lease, Suspension, Thread};
use crate::host::{enter_call, is_unwinding};
use crate::key::Select;
use crate::mask::Slot;
use crate::model::Model;
use crate::schema::{PLAIN, Schema};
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
///
/// In a release build its methods are always inlined, so that one that is off leaves nothing.
pub struct Check {
    lease: Lease,
    /// That of a pocketed check.
    site: &'static Site,
    is_future: bool,
    /// In place of a run, for a small state.
    pocket: Pocket,
    is_pocketed: bool,
}

impl Check {
    pub const NEW: Self =
        Self { lease: Lease::NONE, site: &Site::OBSERVER, is_future: false, pocket: Pocket::EMPTY, is_pocketed: false };

    /// A check whose body is a future, to be run through [`task`](Self::task).
    pub const OF_FUTURE: Self =
        Self { lease: Lease::NONE, site: &Site::OBSERVER, is_future: true, pocket: Pocket::EMPTY, is_pocketed: false };

    /// Starts the check, unless checks are off or the compiler has proved the frame.
    #[inline(always)]
    pub fn before(&mut self, enabled: bool, site: &'static Site) -> Option<Phase<'_>> {
        if enabled && !site.proven { self.start(site, false) } else { None }
    }

    #[inline(always)]
    pub(crate) fn start(&mut self, site: &'static Site, even_if_suspended: bool) -> Option<Phase<'_>> {
        start(&mut self.lease, site, self.is_future, even_if_suspended)
    }

    #[inline(always)]
    pub fn after(&mut self) -> Option<Phase<'_>> {
        match self.lease.run() {
            Some(run) => Some(Phase { run, resumes: None }),
            None => None,
        }
    }

    /// Ends the check, and raises what it found.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn finish(&mut self) {
        finish(&mut self.lease);
    }

    /// All that comes before the body, if the receiver alone is watched, with no key or guard.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn snapshot<T: Model + ?Sized>(&mut self, enabled: bool, site: &'static Site, value: &T, held: Held) {
        if !enabled || site.proven {
            return;
        }
        if site.is_small {
            value.pocket_parts(site.omitted, &mut self.pocket);
            self.site = site;
            self.is_pocketed = !self.pocket.fails;
        }
        if !self.is_pocketed {
            self.lease = snapshot_in_full(site, self.is_future, value, held);
        }
    }

    /// All that comes after it.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn compare<T: Model + ?Sized>(&mut self, value: &T) {
        if self.is_pocketed {
            self.is_pocketed = false;
            self.pocket.compare();
            value.pocket_parts(self.site.omitted, &mut self.pocket);
            if self.pocket.fails {
                compare_in_full(unpocket(self.site, T::SCHEMA, self.pocket.recorded().into()), value);
            }
        } else if let Some(_) = self.lease.run() {
            compare_in_full(self.lease.take(), value);
        }
    }

    /// Ends a check whose body has left by a way that the expansion could not see.
    #[inline(always)]
    pub(crate) fn miss(&mut self) {
        if self.is_pocketed || self.lease.run().is_some() {
            miss(self.lease.take(), self.site);
        }
    }

    /// What runs the body of an async function.
    #[inline]
    #[must_use]
    pub fn task(&mut self) -> Task {
        Task(self.lease.run().map_or(0, |run| run.walk.watch.id))
    }
}

#[inline]
fn start<'a>(lease: &'a mut Lease, site: &'static Site, is_future: bool, even_if_suspended: bool) -> Option<Phase<'a>> {
    let thread = Thread::current();
    let was_suspended = thread.suspend(true);
    if was_suspended && !even_if_suspended {
        return None;
    }
    lease.begin(thread);
    let Some(run) = lease.run() else { unreachable!() };
    run.start(site, is_future);
    Some(Phase { run, resumes: if was_suspended { None } else { Some(thread) } })
}

#[inline(always)]
#[track_caller]
fn finish(lease: &mut Lease) {
    match lease.run() {
        Some(Run { in_doubt: true, .. }) => conclude(lease),
        Some(_) => lease.end(),
        None => {}
    }
}

#[cold]
#[track_caller]
fn conclude(lease: &mut Lease) {
    let Some(run) = lease.run() else { return };
    let verdict = run.judge();
    lease.end();
    match verdict {
        Ok(None) => {}
        Ok(Some(violation)) => raise(violation),
        Err(trouble) => fail(trouble),
    }
}

// The next four pass the lease by value, so that the optimiser can keep a pocketed check in registers.

#[inline(never)]
fn snapshot_in_full<T: Model + ?Sized>(site: &'static Site, is_future: bool, value: &T, held: Held) -> Lease {
    let mut lease = Lease::NONE;
    if let Some(mut before) = start(&mut lease, site, is_future, false) {
        before.snapshot(0, value, held);
    }
    lease
}

#[inline(never)]
#[track_caller]
fn compare_in_full<T: Model + ?Sized>(mut lease: Lease, value: &T) {
    if let Some(run) = lease.run() {
        Phase { run, resumes: None }.compare(0, value);
    }
    finish(&mut lease);
}

#[cold]
fn miss(mut lease: Lease, pocketed: &'static Site) {
    if lease.run().is_none() {
        drop(start(&mut lease, pocketed, false, false));
    }
    if let (Some(run), false) = (lease.run(), is_unwinding()) {
        run.give_up("the body was left by a `break`, or by an exit hidden in a macro: move that out of it");
        conclude(&mut lease);
    }
}

/// Moves what a pocket held to a run, which can judge it.
#[cold]
#[expect(clippy::needless_pass_by_value)]
fn unpocket(site: &'static Site, schema: &'static Schema, recorded: Vec<u8>) -> Lease {
    let mut lease = Lease::NONE;
    if let Some(before) = start(&mut lease, site, false, false) {
        before.run.roots[0] = Root { schema: Some(schema), omitted: site.omitted, ..Root::NONE };
        before.run.walk.tape.bytes(&recorded);
    }
    lease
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
        if const { T::FACTS & PLAIN != 0 } && matches!(held, Held::Frozen) {
            self.run.roots[root].schema = None;
        } else if let Some(scope) = self.run.open(root, !matches!(held, Held::Alone), T::SCHEMA, T::FACTS) {
            value.walk(&mut self.run.walk, scope);
            self.run.close(root);
        }
    }

    /// Compares a watched object with its record.
    #[inline]
    pub fn compare<T: Model + ?Sized>(&mut self, root: usize, value: &T) {
        if const { T::FACTS & PLAIN != 0 } {
            compare(self.run, root, value);
        } else {
            catching(self.run, &|run| compare(run, root, value));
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
fn compare<T: Model + ?Sized>(run: &mut Run, root: usize, value: &T) {
    let Some(scope) = run.reopen(root) else { return };
    value.walk(&mut run.walk, scope);
    if run.walk.tape.differs {
        run.record_again(root, &|walk: &mut Walk, scope| value.walk(walk, scope));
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
