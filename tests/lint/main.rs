//! Every lint group is on here, and generated code must set off none of them.

#![forbid(unsafe_code, future_incompatible, nonstandard_style, rust_2018_idioms, let_underscore_drop)]
#![deny(unused, unused_results, unused_qualifications, unused_lifetimes, single_use_lifetimes, trivial_casts)]
#![deny(trivial_numeric_casts, unreachable_pub, unnameable_types, missing_docs, missing_debug_implementations)]
#![deny(missing_copy_implementations, variant_size_differences, macro_use_extern_crate, meta_variable_misuse)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
#![expect(
    clippy::blanket_clippy_restriction_lints,
    clippy::implicit_return,
    clippy::question_mark_used,
    clippy::missing_trait_methods,
    clippy::arbitrary_source_item_ordering,
    clippy::tests_outside_test_module,
    clippy::single_call_fn,
    reason = "these speak of the code that is written here, with or without the attributes"
)]

extern crate alloc;

use alloc::collections::BTreeMap;
use core::cell::Cell;
use core::future::ready;

use frame_assert::adapt::{AsMap, ByDebug};
use frame_assert::{
    Model, Snapshot, assert_frame, contract, ensures, frame, invariant, model, observer, requires, snapshot,
};

#[derive(Debug, Default, Model)]
struct Point(u8, u8);

#[derive(Debug, Model)]
enum Kind {
    Plain,
}

#[derive(Debug, Model)]
enum State<Job> {
    Idle,
    Busy { job: Job },
}

#[derive(Model)]
#[model(unbounded(Item))]
struct Store<'text, Item> {
    #[model(rows = 2, group = data)]
    items: Vec<Option<Item>>,
    #[model(as = BTreeMap<_, ByDebug>, secret)]
    names: BTreeMap<&'text str, u8>,
    #[model(view = internal)]
    hits: Cell<u8>,
    #[model(value = self.point.0, name = first)]
    point: Point,
    state: State<Kind>,
    count: u8,
}

#[frame]
#[invariant(self.count < 200)]
impl<'text, Item> Store<'text, Item> {
    pub(crate) fn new(state: State<Kind>) -> Self {
        Self { items: Vec::new(), names: BTreeMap::new(), hits: Cell::new(0), point: Point::default(), state, count: 0 }
    }

    fn count(&self) -> u8 {
        self.count
    }

    #[requires(!name.is_empty() && id > 0, "{name} has no id")]
    #[ensures(result.is_some() -> self.count() == old(self.count()))]
    #[frame(names[name, "other", in [name]], items[(0..2, *)], state.Busy.job if result.is_some())]
    fn add(&mut self, name: &'text str, mut id: u8, _unused: String, _: String, item: Item) -> Option<u8> {
        id = id.checked_add(1)?;
        drop(item);
        self.names.insert(name, id).or(Some(id))
    }

    #[frame(hits, view = internal, check = if self.count < 9)]
    #[track_caller]
    fn touch(&self) -> Option<u8> {
        Some(self.hits.replace(self.count.checked_add(1)?))
    }

    #[frame(count)]
    fn count_mut(&mut self) -> &mut u8 {
        self.count = 1;
        &mut self.count
    }

    #[frame(data, check = never)]
    fn idle(&mut self) {
        self.state = State::Idle;
    }

    #[frame(first)]
    fn first(&mut self) -> &u8 {
        self.point.0 = 0;
        &self.point.0
    }

    #[frame(count)]
    fn with(mut self, count: u8) -> Self {
        self.count = count;
        self
    }
}

#[frame(point.0)]
async fn later(point: &mut Point, text: String) -> usize {
    point.0 = ready(1).await;
    text.len()
}

struct Getters(Vec<u8>);

#[model]
impl Getters {
    #[model(as = AsMap)]
    fn entries(&self) -> impl Iterator<Item = (usize, &u8)> {
        self.0.iter().enumerate()
    }
}

#[contract]
trait Clear {
    #[model]
    fn size(&self) -> usize;

    #[ensures(self.size() == 0)]
    #[frame(size)]
    fn clear(&mut self);
}

#[contract]
impl Clear for Getters {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

#[observer]
const fn second(point: &Point) -> u8 {
    point.1
}

#[test]
fn checked_code_runs() {
    let mut store = Store::new(State::Busy { job: Kind::Plain }).with(2);
    store.idle();
    assert_eq!((store.add("ann", 1, String::new(), String::new(), ()), store.touch()), (Some(2), Some(0)));
    assert_eq!((*store.count_mut(), *store.first(), second(&Point::default())), (1, 0, 0));
    drop(later(&mut Point::default(), String::new()));
    let mut getters = Getters(vec![1]);
    let before = snapshot!(getters, [0]);
    assert_frame!(getters, [0] => getters.clear());
    assert_eq!(before, Snapshot::of(&getters));
}

/// The user's own warnings still fire.
#[expect(dead_code, unused_variables, unused_mut, reason = "that is the test")]
#[frame(point)]
fn neglected(point: &mut Point, unused: u8, mut text: String) -> String {
    point.0 = 1;
    text
}
