//! What a check costs when the body takes notes. `tests/consumers/notes` shows that the verdict is the same.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use frame_assert::__private::{self as private, Schema, Walk};
use frame_assert::{Model, frame, observer};

use crate::support::{block_on, changes, pause};

thread_local!(static WALKED: Cell<usize> = const { Cell::new(0) });

/// A number that counts how often it is recorded.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Counted(usize);

impl Model for Counted {
    type Shape = <usize as Model>::Shape;
    const SCHEMA: &'static Schema = usize::SCHEMA;
    private::facts!(private::ALL_FACTS;);
    private::describe!();

    fn walk<'w>(&self, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        WALKED.set(WALKED.get() + 1);
        self.0.walk(walk);
    }
}

const LEN: usize = 1000;

#[derive(Default, Model)]
struct Row {
    cells: Vec<Counted>,
    is_wrapped: bool,
}

#[derive(Default, Model)]
struct Part {
    items: Vec<Counted>,
}

#[frame]
impl Part {
    #[frame(items[self.items.len()])]
    fn push(&mut self, item: usize) {
        self.items.push(Counted(item));
    }

    fn total(&self) -> usize {
        self.items.iter().map(|item| item.0).sum()
    }
}

#[derive(Default, Model)]
struct State {
    rows: Vec<Row>,
    queue: VecDeque<Counted>,
    slice: Box<[Counted]>,
    map: HashMap<String, Counted>,
    index: BTreeMap<usize, BTreeSet<Counted>>,
    part: Part,
    boxed: Box<Part>,
}

fn state() -> State {
    let many = || (0..LEN).map(Counted);
    State {
        rows: (0..3).map(|_| Row { cells: many().collect(), is_wrapped: false }).collect(),
        queue: many().collect(),
        slice: many().collect(),
        map: many().map(|item| (item.0.to_string(), item)).collect(),
        index: (0..3).map(|key| (key, many().collect())).collect(),
        part: Part { items: many().collect() },
        boxed: Box::new(Part { items: many().collect() }),
    }
}

#[frame]
impl State {
    #[observer]
    fn entry_mut(&mut self, key: &str) -> Option<&mut Counted> {
        self.map.get_mut(key)
    }

    #[frame(*)]
    fn free(&mut self) {
        self.queue.pop_back();
    }

    #[observer(check = never)]
    fn unwatched(&mut self) {
        self.part.push(1);
    }

    fn len(&self) -> usize {
        self.map.len()
    }
}

/// How many numbers a call records.
fn cost<R>(call: impl FnOnce(&mut State) -> R) -> usize {
    let mut state = state();
    WALKED.set(0);
    call(&mut state);
    WALKED.get()
}

/// Each body has a frame that allows its elements but no part whole, and may record so many numbers.
macro_rules! costs {
    ($($name:ident($this:ident, $at:ident) $costs:expr, { $($body:tt)* })*) => {
        impl State {$(
            #[frame(rows[0..], queue[0..], slice[0..], map["1", "k1", ?], index[$at], part.items[0..], boxed.items[0..])]
            fn $name(&mut $this, $at: usize) -> Option<()> {
                $($body)*
                Some(())
            }
        )*}
        $(#[test]
        fn $name() {
            let cost = cost(|state| state.$name(1));
            assert!($costs.contains(&cost), "{cost}");
        })*
    };
}

costs! {
    nested_indices(self, at) 1..=2, { self.rows[at].cells[at + 1].0 += 1; self.rows[at].is_wrapped = true; }
    a_boxed_slice(self, at) 1..=2, { self.slice[self.slice.len() - at] = Counted(0); }
    a_boxed_part(self, at) 1..=2, { self.boxed.items[at].0 = 0; }
    the_ends(self, at) 1..=6, { self.rows[at].cells.pop(); self.queue.push_back(Counted(1)); self.queue.front_mut()?.0 = 1; }
    a_swap_and_an_extension(self, at) 1..=4, { self.part.items.swap(at, 5); self.queue.extend([Counted(1)]); }
    computed_keys(self, at) 1..=4, { self.map.remove(&at.to_string()); self.map.insert(format!("k{at}"), Counted(1)); }
    a_chain(self, at) 1..=2, { self.index.entry(at).or_default().insert(Counted(LEN + at)); }
    a_variable(self, at) 1..=2, { if let Some(set) = self.index.get_mut(&at) && !set.is_empty() { set.remove(&Counted(at)); } }
    a_row_in_a_variable(self, at) 1..=2, { let row = &mut self.rows[at]; row.cells[at].0 = 0; row.is_wrapped = true; }
    reads(self, at) 0..=0, { assert!(self.map.contains_key("1") && self.map["1"].0 < self.len() + self.part.total() + self.rows.len() + at); }
    helpers(self, at) 1..=4, { self.entry_mut("1")?.0 = at; self.free(); self.unwatched(); self.part.push(2); }
    another_use_costs_its_part(self, at) LEN..=2 * LEN, { self.part.items.rotate_left(at); self.rows[at].is_wrapped = true; }
    but_only_if_it_is_reached(self, at) 0..=0, { if at == 0 { self.part.items.clear(); } }
    a_loop_costs_one_walk(self, at) LEN..=2 * LEN + LEN / 16, { for nth in 0..LEN { self.part.items[nth].0 += at; } }
}

#[test]
fn a_collection_whose_every_element_may_change_is_not_recorded() {
    #[derive(Model)]
    struct Lists {
        all: Vec<Counted>,
        maybe: Option<Vec<u8>>,
    }
    impl Lists {
        #[frame(all[*], maybe[*])]
        fn turn(&mut self, maybe: Option<Vec<u8>>) {
            self.all.reverse();
            self.maybe = maybe;
        }
    }
    let mut lists = Lists { all: vec![Counted(0); LEN], maybe: Some(vec![1]) };
    WALKED.set(0);
    lists.turn(Some(vec![2, 3]));
    assert_eq!(WALKED.get(), 0);
    assert_eq!(crate::support::paths(|| lists.turn(None)), ["maybe"]);
}

impl State {
    #[frame(map[key])]
    async fn later(&mut self, key: &str, other: &str) {
        self.map.remove(key);
        pause().await;
        self.map.remove(other);
    }
}

#[test]
fn an_async_method_takes_notes() {
    fn is_send(_: impl Send) {}
    is_send(state().later("1", "2"));
    assert_eq!(cost(|state| block_on(state.later("1", "none"))), 1);
    assert_eq!(changes(|| block_on(state().later("1", "2"))), [r#"map["2"]: 2 -> (absent)"#]);
}

impl State {
    #[frame(map[key, ?])]
    fn evict(&mut self, key: String, victims: &[&str]) {
        self.map.insert(key, Counted(0));
        for victim in victims {
            self.map.remove(*victim);
        }
    }
}

#[test]
fn an_eviction_is_settled_without_a_walk() {
    assert_eq!(cost(|state| state.evict("new".into(), &["1"])), 1);
    assert_eq!(changes(|| state().evict("new".into(), &["1", "2"])).len(), 2);
}

#[test]
fn a_note_alters_neither_types_nor_the_order_of_effects() {
    #[derive(Default, Model)]
    #[repr(C, packed)]
    struct Packed(u8, u32);
    #[derive(Default)]
    struct Registry(Vec<Option<Box<dyn Fn(u8) -> u8>>>);
    impl Registry {
        fn insert(&mut self, hook: Option<Box<dyn Fn(u8) -> u8>>) {
            self.0.push(hook);
        }
    }
    #[derive(Default, Model)]
    struct Odd {
        packed: Packed,
        many: Vec<Packed>,
        bytes: [usize; 4],
        at: usize,
        #[model(skip)]
        registry: Registry,
    }
    impl Odd {
        fn next(&mut self) -> usize {
            self.at += 1;
            self.at
        }

        #[frame(packed.1, many[*], bytes[1, 3], at)]
        fn run(&mut self) {
            self.packed.1 = 7;
            self.many.push(Packed(0, 0));
            self.many[0].1 += self.packed.1;
            self.bytes[self.at] = self.next();
            self.bytes[self.next()] = self.next();
            self.registry.insert(Some(Box::new(|byte| byte.wrapping_add(1))));
        }
    }
    let mut odd = Odd::default();
    odd.run();
    assert_eq!((odd.bytes, { odd.many[0].1 }), ([0, 1, 0, 2], 7));
}

#[test]
fn a_helper_that_watches_a_static_takes_notes_though_its_check_is_skipped() {
    static LIMIT: usize = 1;
    #[derive(Default, Model)]
    struct Pair(Vec<u8>, Vec<u8>);
    #[frame]
    impl Pair {
        #[frame(0)]
        fn outer(&mut self) {
            self.inner(false);
        }

        #[frame(0, watch = LIMIT, check = if is_checked)]
        fn inner(&mut self, is_checked: bool) {
            self.1.push(1);
        }
    }
    assert_eq!(crate::support::paths(|| Pair::default().outer()), ["1[0]"]);
}

#[test]
fn a_method_that_takes_no_notes_is_checked_on_a_state_of_any_size() {
    #[derive(Model)]
    struct Mixed {
        items: Vec<u64>,
        calls: Cell<u8>,
        name: String,
    }
    impl Mixed {
        fn edit(&mut self, at: usize, is_loud: bool) {
            self.items[at] += 1;
            if is_loud {
                self.calls.set(1);
                self.name.push('!');
            }
        }

        #[frame(items[at])]
        fn framed(&mut self, at: usize, skew: usize, is_loud: bool) {
            self.edit(at + skew, is_loud);
        }
    }
    for len in [3, 5000] {
        let mut mixed = Mixed { items: vec![0; len], calls: Cell::new(0), name: String::new() };
        mixed.framed(1, 0, false);
        assert_eq!(crate::support::paths(|| mixed.framed(1, 1, true)), ["items[2]", "calls", "name"]);
    }
}
