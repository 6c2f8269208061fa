//! The chain of calls that adds one path to a mask. The same chain has rustc check the path against
//! the model's shape:
//!
//! ```text
//! accounts[id].balance
//! check.allow(0, self).part("accounts", |it| it.accounts).at("id", &id).part("balance", |it| it.balance)
//! ```
//!
//! The closures are never called. They are there for their types.

pub(crate) mod integer;
pub(crate) mod key;

use core::marker::PhantomData;

use crate::mask::{self, Exit, Mask, Pick, Selector, Slot, Step};
use crate::model::shape::{At, Collection, Is, Of, Shape};
use crate::model::{Adapter, Recording};
use key::Select;

/// A mask that is being built, and the recording that holds its keys.
#[derive(Default)]
pub struct Draft {
    pub(crate) mask: Mask,
    pub(crate) recording: Recording,
    /// The way out that new paths are for, and in the end the one that was taken.
    pub(crate) exit: Exit,
}

impl Draft {
    /// Starts a path at a watched object.
    #[inline(always)]
    pub(crate) fn path<S>(&mut self, root: usize) -> Path<'_, S> {
        self.start(root);
        Path(self, PhantomData)
    }

    fn start(&mut self, root: usize) {
        let start = self.mask.steps.len;
        self.mask.paths.push(mask::Path {
            root,
            start,
            end: start,
            exit: self.exit,
            guard: None,
            is_provisional: false,
            #[cfg(frame_assert_audit)]
            number: usize::MAX,
        });
    }

    #[inline(always)]
    fn last_path(&mut self) -> &mut mask::Path {
        &mut self.mask.paths.items[self.mask.paths.len - 1]
    }

    fn part(&mut self, name: &'static str) {
        self.step(Step::Part(name));
    }

    #[inline(always)]
    fn step(&mut self, step: Step) {
        self.mask.steps.push(step);
        self.last_path().end += 1;
    }

    /// Adds a key to the path. It joins the last step if `is_another`.
    fn key(&mut self, slot: Slot, is_another: bool) {
        let index = self.mask.slots.len;
        self.mask.slots.push(slot);
        if !is_another {
            self.step(Step::Keys(index, index + 1));
        } else if let Step::Keys(_, end) = &mut self.mask.steps.items[self.mask.steps.len - 1] {
            *end += 1;
        }
    }

    #[inline(always)]
    fn pick(&mut self, pick: Pick) {
        self.mask.selectors.push(Selector { pick, continues: false, fingerprint: 0 });
    }

    /// Unoptimised, this spares the commonest pick the copies that `pick` would make.
    #[inline(always)]
    fn pick_positions(&mut self, (first, last): (usize, usize)) {
        self.mask.selectors.push(Selector { pick: Pick::Positions(first, last), continues: false, fingerprint: 0 });
    }

    #[inline]
    fn pick_equal<A: Adapter<T>, T: ?Sized>(&mut self, key: &T) {
        let key = self.recording.record_key::<A, T>(key);
        self.pick(Pick::Equal(key));
    }

    /// Evaluates a key on a collection of shape `S`.
    #[inline(always)]
    pub(crate) fn slot<S: Select<K, How>, K, How>(&mut self, text: &'static str, key: K) -> Slot {
        let start = self.mask.selectors.len;
        S::select(key, self);
        Slot { text, start, end: self.mask.selectors.len }
    }
}

/// The keys after `in`. The function makes a key of each item.
pub struct Each<'a, T, F>(&'a [T], F);

/// Makes the keys after `in` from the items that were gathered.
pub fn each<'a, T, K, F: FnMut(&'a T) -> K>(items: &'a [T], key: F) -> Each<'a, T, F> {
    Each(items, key)
}

/// A key that is evaluated before the body, for a path that is built after it.
pub struct Early<S, Item>(pub(crate) Slot, pub(crate) PhantomData<fn() -> (S, Item)>);

impl<S, Item> Early<S, Item> {
    pub const NONE: Self = Self(Slot { text: "", start: 0, end: 0 }, PhantomData);
}

impl<S, Item> Default for Early<S, Item> {
    fn default() -> Self {
        Self::NONE
    }
}

/// A path so far, which has led to a place of shape `S`.
pub struct Path<'a, S>(&'a mut Draft, PhantomData<fn() -> S>);

/// A path that has led to a collection of shape `C`, and whose keys so far pick elements of shape `S`.
pub struct Keyed<'a, C, S>(&'a mut Draft, bool, PhantomData<fn() -> (C, S)>);

/// A collection, and what one of several keys picks from it.
pub struct Several<C, S>(PhantomData<fn() -> (C, S)>);

#[expect(clippy::must_use_candidate, clippy::return_self_not_must_use, reason = "a path may end at any step")]
impl<'a, S> Path<'a, S> {
    #[inline(always)]
    pub fn part<Inner>(self, name: &'static str, _: impl FnOnce(S::Parts) -> At<Inner>) -> Path<'a, Inner>
    where
        S: Shape,
    {
        self.0.part(name);
        Path(self.0, PhantomData)
    }

    /// Ends the path at an element that may appear, and no more.
    pub fn appearing(self) {
        self.0.step(Step::Appears);
    }

    pub fn every_part(self) {
        self.0.step(Step::EveryPart);
    }

    /// Goes on to the element at one key.
    #[inline]
    pub fn at<C: Collection<Itself: Select<K, How>>, K, How>(
        self,
        text: &'static str,
        key: K,
    ) -> Path<'a, <C::Itself as Select<K, How>>::Item>
    where
        Of<S>: Is<It = C>,
    {
        let slot = self.0.slot::<C::Itself, K, How>(text, key);
        self.0.key(slot, false);
        Path(self.0, PhantomData)
    }

    /// Starts a step with several keys, or with one that was evaluated earlier.
    pub fn keys<C: Collection>(self) -> Keyed<'a, C::Itself, ()>
    where
        Of<S>: Is<It = C>,
    {
        Keyed(self.0, false, PhantomData)
    }

    /// The same place, with the shape that it has in some view.
    pub fn viewed<InView>(self, _: impl FnOnce(At<S>) -> At<InView>) -> Path<'a, InView> {
        Path(self.0, PhantomData)
    }

    /// Makes the path hang on a guard that is decided after the body.
    pub fn guarded(self, guard: usize) -> Self {
        self.0.last_path().guard = Some(guard);
        self
    }

    /// Makes the path stand in for one that is built after the body, of which it is the start.
    pub fn provisional(self) -> Self {
        self.0.last_path().is_provisional = true;
        self
    }

    #[cfg(frame_assert_audit)]
    pub fn numbered(self, number: usize) -> Self {
        self.0.last_path().number = number;
        self
    }
}

#[expect(clippy::must_use_candidate, clippy::return_self_not_must_use, reason = "a path may end at any step")]
impl<'a, C, S> Keyed<'a, C, S> {
    pub fn key<K, How>(self, text: &'static str, key: K) -> Keyed<'a, C, C::Item>
    where
        C: Select<K, How>,
    {
        let slot = self.0.slot::<C, K, How>(text, key);
        self.0.key(slot, self.1);
        Keyed(self.0, true, PhantomData)
    }

    pub fn early<Item>(self, key: &Early<C, Item>) -> Keyed<'a, C, Item> {
        self.0.key(key.0, self.1);
        Keyed(self.0, true, PhantomData)
    }

    /// Adds another key, which must pick elements of the same shape, since the path goes on.
    pub fn alike<K, How>(self, text: &'static str, key: K) -> Self
    where
        C: Select<K, How, Item = S>,
    {
        self.key(text, key)
    }

    /// Has rustc check that several keys cannot have been meant as one tuple.
    pub fn unambiguous<Answer: Unambiguous>(self, _: impl FnOnce(Several<C, S>) -> Answer) -> Self {
        self
    }

    pub fn done(self) -> Path<'a, S> {
        Path(self.0, PhantomData)
    }
}

/// The answer that a collection is not a sequence of sequences.
#[diagnostic::on_unimplemented(
    message = "on a sequence of sequences, `[x, y]` would allow two whole rows",
    label = "one element, or two rows?",
    note = "for one element write `grid[(x, y)]`; for two rows write `grid[x], grid[y]`"
)]
pub trait Unambiguous {}

/// It keeps the impl of [`Select`] for [`Each`] apart from the others.
pub struct Many<How>(PhantomData<How>);

#[diagnostic::do_not_recommend]
impl<'a, S: Select<K, How>, T, K, F: FnMut(&'a T) -> K, How> Select<Each<'a, T, F>, Many<How>> for S {
    type Item = S::Item;

    fn select(Each(items, mut key): Each<'a, T, F>, draft: &mut Draft) {
        for item in items {
            S::select(key(item), draft);
        }
    }
}
