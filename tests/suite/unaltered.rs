//! Code that compiles and runs without an attribute does the same with one.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use frame_assert::adapt::ByDebug;
use frame_assert::{Model, ensures, frame, model, observer, requires};

use crate::support::{NONE, changes, paths, report};

#[derive(Default, Model)]
struct Shelf {
    slots: [u8; 2],
    visits: Mutex<u8>,
    users: Cell<u8>,
}

struct Using<'a>(&'a Cell<u8>);

impl Drop for Using<'_> {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

macro_rules! spelt {
    ($place:expr) => {
        stringify!($place)
    };
}

impl Shelf {
    #[observer]
    fn slot(&mut self, visits: u8) -> &mut u8 {
        self.users.set(1);
        let (_using, mut guard) = (Using(&self.users), self.visits.lock().unwrap());
        *guard += visits;
        &mut self.slots[0]
    }

    #[frame(slots)]
    fn named(&mut self) -> (&'static str, String) {
        let mut fill = move || {
            self.slots.fill(1);
            spelt!(self.slots)
        };
        (fill(), format!("{{self}} {}", 1))
    }

    #[observer]
    fn listed(&mut self, value: u8) {
        let mut all = vec![self];
        all.pop().unwrap().slots[1] = value;
    }
}

#[test]
fn locals_are_dropped_before_the_check_of_a_returned_borrow() {
    assert_eq!(changes(|| *Shelf::default().slot(0)), NONE);
    assert_eq!(changes(|| *Shelf::default().slot(1)), ["visits: 0 -> 1"]);
}

#[test]
fn macros_see_self_as_it_was_written() {
    assert_eq!(Shelf::default().named(), ("self.slots", "{self} 1".into()));
    assert_eq!([0, 1].map(|value| paths(|| Shelf::default().listed(value)).len()), [0, 1]);
}

#[test]
fn an_old_is_not_evaluated_under_a_premise_that_was_false() {
    #[ensures(old(!items.is_empty()) -> *result == old(items[0]))]
    fn shift(items: &mut Vec<u8>, at: usize) -> u8 {
        if items.is_empty() { 0 } else { items.remove(at) }
    }
    assert_eq!([shift(&mut vec![], 0), shift(&mut vec![4, 5], 0)], [0, 4]);
    assert!(report(|| shift(&mut vec![4, 5], 1)).contains("right: 4"));
}

#[test]
fn a_condition_reads_a_packed_field() {
    #[repr(C, packed)]
    struct Packet(u8, u64);
    impl Packet {
        #[ensures(self.1 > old(self.1))]
        fn add(&mut self) {
            self.1 += u64::from(self.0);
        }
    }
    Packet(1, 7).add();
    assert!(report(|| Packet(0, 7).add()).contains("left:  7"));
}

#[test]
fn the_switch_of_a_blocks_frames_leaves_its_conditions_on() {
    #[derive(Model)]
    struct Total(u8, u8);
    #[frame(check = if self.0 == 0)]
    impl Total {
        #[requires(by > 0)]
        #[frame(0)]
        fn add(&mut self, by: u8) {
            self.1 += by;
        }
    }
    assert_eq!([0, 1].map(|first| paths(|| Total(first, 0).add(1)).len()), [1, 0]);
    assert!(report(|| Total(1, 0).add(0)).contains("by > 0"));
}

#[test]
fn an_implied_observer_holds_only_the_receiver_and_passes_over_a_const_fn() {
    struct Flags(Cell<u8>);
    #[model]
    impl Flags {
        fn bits(&self) -> u8 {
            self.0.get()
        }
    }
    #[frame]
    impl Flags {
        const fn cell(&self) -> &Cell<u8> {
            &self.0
        }

        fn copy_to(&self, out: &mut Vec<u8>) {
            out.push(self.cell().take());
        }
    }
    assert_eq!(changes(|| Flags(0.into()).copy_to(&mut vec![])), NONE);
    assert_eq!(changes(|| Flags(1.into()).copy_to(&mut vec![])), ["bits: 1 -> 0"]);
}

#[test]
fn a_builder_that_always_returns_itself_may_have_a_guard() {
    #[derive(Model)]
    struct Builder(Option<(u8, u8)>);
    impl Builder {
        #[frame(0.0)]
        #[frame(0 if result.0.is_none())]
        fn first(self, value: u8) -> Self {
            Self(self.0.filter(|_| value > 0).map(|_| (value, value - 1)))
        }
    }
    assert_eq!([0, 1, 2].map(|value| paths(|| Builder(Some((0, 0))).first(value)).len()), [0, 0, 1]);
}

#[test]
fn a_key_of_exactly_the_maps_type_is_accepted() {
    #[derive(Debug, PartialEq, Eq, Hash, Model)]
    #[model(as = ByDebug)]
    struct Tag(u8);
    #[derive(Default, Model)]
    #[model(unbounded(K))]
    struct Maps<K>(HashMap<Tag, u8>, BTreeMap<(K, K), u8>, HashMap<Range<K>, u8>);
    impl<K: Ord + std::hash::Hash + Copy> Maps<K> {
        #[frame(0[tag], 1[pair], 2[range])]
        fn put(&mut self, tag: Tag, pair: (K, K), range: Range<K>, stray: K) {
            self.0.insert(tag, 1);
            self.1.insert((pair.0, stray), 1);
            self.2.insert(range, 1);
        }
    }
    assert_eq!(paths(|| Maps::default().put(Tag(1), (1, 2), 3..4, 2)), NONE);
    assert_eq!(paths(|| Maps::default().put(Tag(1), (1, 2), 3..4, 5)), ["1[(1, 5)]"]);
}

#[test]
fn the_derive_hides_no_module_of_the_users() {
    mod part {
        pub type Number = u8;
    }
    #[derive(Model)]
    struct Engine(part::Number, u8);
    assert_eq!(crate::support::edit(Engine(0, 0), |engine| engine.0 = 1), ["0: 0 -> 1"]);
}

#[test]
#[deny(unreachable_code)]
fn a_body_that_never_ends_makes_no_code_unreachable() {
    #[derive(frame_assert::Model)]
    struct Doomed(u8, u8);
    impl Doomed {
        fn fail(&self) -> ! {
            panic!("{}", self.0)
        }

        #[frame_assert::frame(0)]
        fn by_a_method(&mut self) {
            self.fail();
        }

        #[frame_assert::frame(0)]
        fn by_a_loop(&mut self) -> u8 {
            loop {
                self.0 = self.0.checked_add(1).unwrap();
            }
        }
    }
    assert!(std::panic::catch_unwind(|| Doomed(0, 0).by_a_method()).is_err());
    assert!(std::panic::catch_unwind(|| Doomed(0, 0).by_a_loop()).is_err());
}

#[test]
fn a_guard_in_the_last_expression_is_dropped_before_the_check() {
    use std::cell::RefCell;
    use std::collections::BinaryHeap;

    use frame_assert::{Model, assert_frame, frame, observer};

    #[derive(Model)]
    struct Named {
        name: RefCell<(&'static str, u32)>,
        heap: BinaryHeap<&'static str>,
    }
    impl Named {
        #[observer]
        fn tail(&self) -> &'static str {
            self.name.borrow_mut().1 += 1;
            &self.name.borrow_mut().0[1..]
        }

        #[observer]
        #[track_caller]
        fn tracked(&self) -> &'static str {
            self.name.borrow_mut().1 += 1;
            &self.name.borrow_mut().0[1..]
        }

        #[frame(heap)]
        fn top(&mut self) -> &'static str {
            &self.heap.peek_mut().unwrap()[1..]
        }
    }
    let mut named = Named { name: RefCell::new(("ab", 0)), heap: ["cd"].into() };
    assert_eq!(named.top(), "d");
    assert_eq!(crate::support::paths(|| named.tail()), ["name.1"]);
    assert_eq!(crate::support::paths(|| named.tracked()), ["name.1"]);
    let inline = || assert_frame!(named => { named.name.borrow_mut().1 += 1; &named.name.borrow_mut().0[1..] });
    assert_eq!(crate::support::paths(inline), ["name.1"]);
}
