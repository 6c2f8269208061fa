//! How a report spells and orders what it shows.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use frame_assert::{Model, assert_frame};

use crate::support::{changes, paths, report};

#[test]
fn a_secret_hides_the_keys_after_an_early_one() {
    #[derive(Model)]
    struct Vault(#[model(secret)] BTreeMap<u32, BTreeMap<u32, u8>>, u8);
    let (mut vault, outer, inner) = (Vault(BTreeMap::new(), 0), 4321_u32, 8765_u32);
    let text = report(|| assert_frame!(vault, 0[outer][result] => { vault.1 = 1; inner }));
    assert!(!text.contains("4321") && !text.contains("8765"), "{text}");
}

#[test]
fn a_report_blames_no_thread_that_cannot_be() {
    let (cell, mut weak) = (Rc::new(Cell::new(0_u8)), std::rc::Weak::new());
    assert!(report(|| assert_frame!(cell => cell.set(1))).ends_with("0 -> 1"));
    assert!(report(|| assert_frame!(weak => weak = Rc::downgrade(&cell))).contains("(dangling) -> 0x"));
}

#[test]
fn compound_keys_are_listed_in_their_order() {
    fn listed<K: Model + Ord + std::hash::Hash + std::fmt::Debug>(mut keys: Vec<K>) {
        keys.sort();
        let expected: Vec<_> = keys.iter().map(|key| format!("[{key:?}]")).collect();
        let mut set: std::collections::HashSet<_> = keys.into_iter().collect();
        assert_eq!(paths(|| assert_frame!(set => set.clear())), expected);
    }
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Model)]
    enum Key {
        Zero,
        One(i16),
        Another(String),
    }
    let numbers = || [300, -2, 7, 0, -300, 256].into_iter();
    listed(
        numbers().flat_map(|a| numbers().map(move |b| vec![a, b])).chain([vec![], vec![7]]).collect::<Vec<Vec<i16>>>(),
    );
    listed(numbers().flat_map(|a| ["b", "a", "ab"].map(|b| (b, a))).collect::<Vec<(_, i16)>>());
    listed(numbers().map(Some).chain([None]).collect::<Vec<Option<i16>>>());
    listed(numbers().map(Key::One).chain([Key::Zero, Key::Another("a".into())]).collect());
}

#[test]
fn the_values_of_keys_are_spelt_out() {
    let (mut items, mut map) = (vec![0_u8; 3], BTreeMap::from([((1_u8, -1_i8), 0_u8)]));
    let (low, high, minus) = (1_usize, 3_usize, -1_i8);
    let text = report(|| assert_frame!(items, [low..high, high.., high..low, minus, in [low, high]] => items.fill(1)));
    assert!(
        text.contains("(low..high = 1..=2, high.. = 3.., high..low = none, minus = none, [low, high] = [1, 3])"),
        "{text}"
    );
    let text = report(|| assert_frame!(map, [(low.., ..minus), (..high, high..)] => map.clear()));
    assert!(text.contains("(low.. = 1.., ..minus = ..=-2, ..high = 0..=2, high.. = 3..)"), "{text}");
}

#[test]
fn keys_with_no_order_are_listed_in_the_same_order_every_time() {
    let listed = || {
        let mut map: std::collections::HashMap<_, _> = (0..8_u8).map(|key| (BTreeSet::from([key]), 0_u8)).collect();
        paths(|| assert_frame!(map => map.clear()))
    };
    assert_eq!(listed(), listed());
}

#[test]
fn a_long_text_is_cut_between_characters() {
    for shift in 0..3 {
        let mut text = format!("{}{}a{}", "-".repeat(shift), "€".repeat(99), "€".repeat(99));
        let change = changes(|| assert_frame!(text => text = text.replace('a', "b"))).remove(0);
        assert!(change.contains("€a€") && change.contains("€b€") && change.len() < 320, "{change}");
    }
}

#[test]
fn a_sequence_that_is_only_reordered_suggests_a_set() {
    let mut names = vec!["a", "b", "c"];
    assert!(report(|| assert_frame!(names => names.reverse())).contains("AsSet"));
    assert!(!report(|| assert_frame!(names => names[0] = "z")).contains("AsSet"));
}
