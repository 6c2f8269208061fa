//! Keys and guards in combinations that are too rare for the oracle to meet.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use frame_assert::adapt::AsMap;
use frame_assert::{Any, Model, Snapshot, assert_frame, frame, snapshot};

use crate::support::{NONE, changes, paths, report};

#[test]
fn a_range_in_a_variable_is_a_key() {
    let (mut items, all, some) = (vec![1_u8, 2, 3], .., 1..=1);
    assert_frame!(items, [all] => items.fill(0));
    assert_eq!(paths(|| assert_frame!(items, [some] => items.fill(1))), ["[0]", "[2]"]);
}

#[test]
fn a_range_beyond_the_type_of_the_keys_holds_none() {
    let (mut map, high) = (BTreeMap::from([(1_i8, 0_u8)]), u128::MAX);
    let text = report(|| assert_frame!(map, [high..] => map.clear()));
    assert!(text.contains("high.. = none") && text.ends_with("[1]: 0 -> (absent)"), "{text}");
    let (low, high) = (1, 1);
    map.insert(2, 0);
    assert!(report(|| assert_frame!(map, [low..=high] => map.clear())).contains("low..=high = 1)"));
}

#[test]
fn a_false_guard_skips_its_late_keys() {
    let items = vec![0_u8];
    assert_frame!(items, [100 / *result] if items.is_empty() => 0_usize);
}

#[test]
fn tuple_keys_must_agree_in_every_component() {
    let mut map = BTreeMap::from([((1_u8, "a".to_owned()), 0_u8), ((1, "b".to_owned()), 0)]);
    let key = (&1_u8, "a");
    assert_eq!(paths(|| assert_frame!(map, [key] => map.clear())), [r#"[(1, "b")]"#]);
}

#[test]
fn a_key_in_a_cell_is_its_value() {
    #[derive(Model)]
    struct Pairs(#[model(as = AsMap)] Vec<(Cell<u8>, u8)>);
    let mut pairs = Pairs([9, 1, 200].map(|key| (key.into(), 0)).into());
    assert_eq!(paths(|| assert_frame!(pairs, [0..5] => pairs.0.clear())), ["0[9]", "0[200]"]);
}

#[test]
fn a_busy_cell_in_a_key_matches_among_many_keys() {
    #[derive(Model)]
    struct Pairs(#[model(as = AsMap)] Vec<(RefCell<u8>, Cell<u8>)>);
    let (pairs, keys) = (Pairs(vec![(1.into(), 0.into())]), [1_u8; 20]);
    let busy = pairs.0[0].0.borrow_mut();
    assert_frame!(pairs, [in keys] => pairs.0[0].1.set(1));
    let pattern = snapshot!(pairs, [in keys]);
    drop(busy);
    pairs.0[0].1.set(2);
    assert_eq!([pattern == Snapshot::of(&pairs), Snapshot::of(&pairs) == pattern], [true; 2]);
    assert_eq!(Snapshot::of(&BTreeSet::from([(1_u8, 2_u8)])), Snapshot::of(&BTreeSet::from([(&1_u8, &2_u8)])));
    assert_ne!(Snapshot::of(&(Any, 1_u8)), Snapshot::of(&(1_u8, 2_u8)));
}

#[test]
fn two_keys_for_one_element_give_one_question_mark() {
    let (mut maps, first, second) = (vec![BTreeSet::from([1_u8, 2])], 0, 0);
    assert_eq!(paths(|| assert_frame!(maps, [first, second][?] => maps[0].clear())), ["[0][1]", "[0][2]"]);
}

#[test]
fn a_key_that_cannot_be_compared_is_still_one_entry_of_a_map() {
    #[derive(Model)]
    #[model(unbounded(K))]
    struct Counts<K>(BTreeMap<K, (u8, u8)>);
    impl<K: Ord> Counts<K> {
        #[frame([a].0, [b].1, [c])]
        fn edit(&mut self, a: K, b: K, c: K, edit: impl FnOnce(&mut BTreeMap<K, (u8, u8)>, [K; 3])) {
            edit(&mut self.0, [a, b, c]);
        }
    }
    let mut counts = Counts((0..9).map(|key| ([key], (key, key))).collect());
    counts.edit([1], [0], [7], |map, [a, b, c]| {
        map.get_mut(&a).unwrap().0 = 50;
        map.get_mut(&b).unwrap().1 = 60;
        map.remove(&c);
    });
    assert_eq!(paths(|| counts.edit([0], [1], [2], |map, _| map.clear())).len(), 8);
}

#[test]
fn the_values_of_a_repeated_key_are_one_key_for_a_question_mark() {
    #[derive(Model)]
    struct Pairs(#[model(as = AsMap)] Vec<(u8, u8)>);
    let pairs = || Pairs(vec![(1, 1), (2, 1), (2, 2), (3, 1), (2, 3)]);
    let [mut a, mut b] = [pairs(), pairs()];
    assert_frame!(a, [?, ?] => a.0.retain(|pair| pair.0 == 1));
    assert_ne!(paths(|| assert_frame!(b, [?, ?] => b.0.clear())), NONE);
}

#[test]
fn entries_whose_keys_look_alike_are_matched_so_that_least_changes() {
    #[derive(Model)]
    #[model(unbounded(K))]
    struct Rows<K>(BTreeMap<K, (u8, u8)>);
    let mut rows = Rows(BTreeMap::from([([0], (1, 0)), ([1], (2, 0)), ([2], (3, 0))]));
    assert_frame!(rows, [*].1 => rows.0 = [([0], (3, 7)), ([1], (1, 8)), ([2], (2, 9))].into());
    assert_eq!(
        paths(|| assert_frame!(rows, [*].1 => rows.0 = [([0], (2, 0)), ([1], (4, 0)), ([2], (3, 0))].into())).len(),
        1
    );
    let mut one = Rows(BTreeMap::from([([5], (1, 1))]));
    assert_eq!(changes(|| assert_frame!(one => one.0.insert([0], (2, 2)))).len(), 1);
    assert_eq!(changes(|| assert_frame!(one => one.0.remove(&[0]))).len(), 1);
}

#[test]
fn a_guard_may_be_the_borrowed_result() {
    let mut count = 0_u8;
    let mut bump = |answer| paths(|| assert_frame!(count, * if result => (count += 1, answer).1));
    assert_eq!((bump(true).len(), bump(false).len()), (0, 1));
}
