//! Braces, `new`, keys that may fail, patterns, and the paths of a block.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use frame_assert::adapt::{AsMap, AsSeq, ByDebug, Identity};
use frame_assert::{Model, Snapshot, assert_frame, ensures, frame, model, observer, requires, snapshot};

use crate::support::{NONE, changes, edit, panic_message, paths, report};

#[derive(Clone, Default, Model)]
struct Order {
    status: u8,
    updated: (u8, u8),
    skus: Vec<u8>,
}

#[derive(Default, Model)]
struct Shop {
    orders: BTreeMap<u8, Order>,
    stock: HashMap<u8, u8>,
    log: Vec<String>,
    requests: u8,
}

fn shop() -> Shop {
    let order = Order { skus: vec![1], ..Order::default() };
    Shop { orders: [(1, order)].into(), stock: [(1, 5), (2, 5)].into(), log: vec!["opened".into()], requests: 0 }
}

impl Shop {
    #[frame(orders[id].{status, updated.{0}})]
    fn touch(&mut self, id: u8, second: u8) {
        let order = self.orders.get_mut(&id).unwrap();
        (order.status, order.updated) = (1, (1, second));
    }

    #[frame(orders[new id], stock[new *], log[new *])]
    fn noted(&mut self, id: u8, at: usize) {
        self.orders.insert(id, Order::default());
        self.stock.insert(id, 0);
        self.log.extend(["a".into(), "b".into()]);
        self.log[at].push('!');
    }

    #[frame(stock[in &self.orders.get(&id)?.skus, u8::try_from(other)?, 9])]
    fn release(&mut self, id: u8, other: i32, skus: &[u8]) {
        for sku in skus {
            self.stock.insert(*sku, 0);
        }
    }

    #[frame(orders[new id] if let Ok(id) = result)]
    #[ensures(let Ok(id) = result -> *id > old(self.requests) -> self.orders[id].status == 0)]
    fn place(&mut self, id: u8, status: u8, outcome: Result<u8, ()>) -> Result<u8, ()> {
        self.orders.insert(id, Order { status, ..Order::default() });
        outcome
    }

    #[frame(stock[sku] if let Some(order) = self.orders.get(&id) && let [sku] = &order.skus[..])]
    fn only_sku(&mut self, id: u8, sku: u8) {
        self.stock.remove(&sku);
    }

    #[frame(stock[self.orders[&id].skus[0]])]
    fn unknown(&mut self, id: u8) {}
}

#[frame(requests, log[new *])]
impl Shop {
    fn count(&mut self, sku: u8) {
        self.requests += 1;
        self.log.push("counted".into());
        self.stock.remove(&sku);
    }

    #[frame(stock[sku] if result)]
    fn sell(&mut self, sku: u8, is_sold: bool) -> bool {
        self.count(0);
        self.stock.remove(&sku);
        is_sold
    }

    #[observer]
    fn look(&mut self) {
        self.requests += 1;
    }
}

#[test]
fn braces_stand_for_each_path_in_them() {
    assert_eq!(paths(|| shop().touch(1, 0)), NONE);
    assert!(
        report(|| shop().touch(1, 1))
            .ends_with("orders[id].{status, updated.{0}}   (id = 1)\n  also changed:\n    orders[1].updated.1: 0 -> 1")
    );
}

#[test]
fn a_new_key_may_appear_and_no_more() {
    assert_eq!(paths(|| shop().noted(7, 2)), NONE);
    assert_eq!(paths(|| shop().noted(1, 0)), ["orders[1].skus[0]", "stock[1]", "log[0]"]);
    let (mut set, new) = (BTreeSet::from([1, 2]), 2);
    assert_frame!(set, [new in 0..4, 2] => set = [0, 1, 3].into());
    assert_eq!(paths(|| assert_frame!(set, [new 3, new - 1, new] => set.clear())), ["[0]", "[3]"]);
    let mut items = vec![1];
    let pattern = snapshot!(items, [new *]);
    items.push(2);
    assert!(pattern == Snapshot::of(&items) && Snapshot::of(&items) == pattern && pattern != Snapshot::of(&vec![2]));
}

#[test]
fn a_key_that_fails_is_no_key() {
    assert_eq!(paths(|| shop().release(1, 2, &[1, 2, 9])), NONE);
    assert_eq!(paths(|| shop().release(7, 2, &[1, 2, 9])), ["stock[1]"]);
    assert_eq!(paths(|| shop().release(1, -1, &[1, 2, 9])), ["stock[2]"]);
}

#[test]
fn a_key_that_panics_is_reported_as_that() {
    let message = panic_message(|| shop().unknown(7));
    assert!(
        message.starts_with("cannot check the frame of `Shop::unknown`: a key or a guard panicked: no entry"),
        "{message}"
    );
}

#[test]
fn the_variables_of_a_pattern_serve_as_keys() {
    assert_eq!(paths(|| shop().place(2, 0, Ok(2))), NONE);
    assert_eq!(paths(|| shop().place(2, 0, Ok(1))), ["orders[2]"]);
    assert!(report(|| shop().place(2, 0, Err(()))).contains("nothing, as `let Ok(id) = result` is false"));
    assert!(report(|| shop().place(2, 1, Ok(2))).starts_with("postcondition violated"));
    assert_eq!([(1, 1), (1, 2), (7, 1)].map(|(id, sku)| paths(|| shop().only_sku(id, sku)).len()), [0, 1, 1]);
}

#[test]
fn the_paths_of_a_block_hold_for_all_its_methods_but_observers() {
    assert_eq!(paths(|| (shop().count(0), shop().sell(1, true), shop().sell(0, false))), NONE);
    assert_eq!(paths(|| shop().count(1)), ["stock[1]"]);
    assert_eq!(paths(|| shop().sell(1, false)), ["stock[1]"]);
    assert_eq!(paths(|| shop().look()), ["requests"]);
}

#[test]
fn listed_types_are_compared_behind_an_unbounded_parameter() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Model)]
    struct Point(u8);
    #[derive(Model)]
    #[model(unbounded(K, V, compare = [Point, (i32, i32)]))]
    struct Table<K, V>(BTreeMap<K, V>);
    impl<K: Ord, V> Table<K, V> {
        #[frame([allowed])]
        fn set(&mut self, allowed: &K, key: K, value: V) {
            self.0.insert(key, value);
        }
    }
    let table = || Table(BTreeMap::from([(Point(1), (0, 0))]));
    assert_eq!(changes(|| table().set(&Point(1), Point(1), (0, 1))), NONE);
    assert_eq!(changes(|| table().set(&Point(2), Point(1), (0, 1))), ["0[Point(1)].1: 0 -> 1"]);
    assert_eq!(edit(Table([(1, "a")].into()), |table| table.0.insert(1, "b")), [r#"0[1]: "a" -> "b""#]);
    assert_eq!(edit(Table([(1, [0_u8])].into()), |table| table.0.insert(1, [1])), NONE);
}

#[test]
fn elements_take_an_adapter() {
    #[derive(Debug)]
    struct Opaque(#[expect(dead_code)] u8);
    #[derive(Model)]
    struct Fields(
        #[model(as = AsSeq<ByDebug>)] Vec<Opaque>,
        #[model(as = AsMap<ByDebug, _>)] Vec<(Opaque, u8)>,
        #[model(as = AsSeq<Identity>)] Vec<Rc<u8>>,
    );
    struct Getters(Vec<Opaque>);
    #[model]
    impl Getters {
        #[model(as = AsMap<_, ByDebug>)]
        fn lent(&self) -> impl Iterator<Item = (usize, &Opaque)> {
            self.0.iter().enumerate()
        }

        #[model(as = AsSeq<ByDebug>)]
        fn owned(&self) -> impl Iterator<Item = Opaque> {
            std::iter::once(Opaque(u8::from(self.0.is_empty())))
        }
    }
    let mut fields = Fields(vec![Opaque(1)], vec![(Opaque(1), 0)], vec![Rc::new(0)]);
    assert_frame!(fields, 1[Opaque(1)] => { fields.1[0].1 = 1; fields.2.reserve(100) });
    let changed =
        paths(|| assert_frame!(fields => (fields.0[0], fields.1[0].1, fields.2[0]) = (Opaque(2), 2, Rc::new(0))));
    assert_eq!(changed, ["0[0]", "1[Opaque(1)]", "2[0]"]);
    assert_eq!(
        edit(Getters(vec![Opaque(1)]), |all| all.0.pop()),
        ["lent[0]: Opaque(1) -> (absent)", "owned[0]: Opaque(0) -> Opaque(1)"]
    );
}

#[test]
fn the_first_element_to_fail_is_shown() {
    #[requires(pairs.iter().all(|(low, high)| low <= high))]
    fn sorted(pairs: &[(u8, u8)]) -> usize {
        pairs.len()
    }
    assert_eq!(sorted(&[(1, 2)]), 1);
    let text = report(|| sorted(&[(1, 2), (4, 3), (6, 5)]));
    assert!(text.contains("\n  the first to fail, at position 1: (4, 3)\n"), "{text}");
}

#[test]
fn a_second_equal_element_may_appear_in_a_heap_but_none_may_go() {
    let mut heap = std::collections::BinaryHeap::from([3, 3]);
    frame_assert::assert_frame!(heap, [new 3] => heap.push(3));
    assert_eq!(crate::support::paths(|| frame_assert::assert_frame!(heap, [new 3] => heap.pop())), ["[3]"]);
}
