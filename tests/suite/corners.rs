//! Combinations of keys, sharing and holes that are too rare for the oracle to meet.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use frame_assert::adapt::AsMap;
use frame_assert::{Any, Model, Snapshot, assert_frame, frame, model, snapshot};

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
fn a_computed_part_can_have_rows() {
    #[derive(Model)]
    struct Grid(#[model(value = self.0.bytes().collect::<Vec<_>>(), ty = Vec<u8>, rows = 2)] String);
    let mut grid = Grid("abcd".into());
    assert_eq!(paths(|| assert_frame!(grid, [(1, 0)] => grid.0 = "abxy".into())), ["0[1][1]"]);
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
fn references_may_form_a_cycle() {
    #[derive(Model)]
    struct Node<'a>(Cell<Option<&'a Node<'a>>>, Cell<u8>);
    let nodes = [(); 2].map(|()| Node(None.into(), 0.into()));
    nodes[0].0.set(Some(&nodes[1]));
    nodes[1].0.set(Some(&nodes[0]));
    assert_eq!(changes(|| assert_frame!(&nodes[0] => nodes[1].1.set(1))), ["0.1: 0 -> 1"]);
}

#[test]
fn objects_that_a_getter_makes_and_frees_are_not_taken_for_one() {
    struct Fresh(Vec<u8>);
    #[model]
    impl Fresh {
        fn twins(&self) -> impl Iterator<Item = [Rc<Cell<u8>>; 2]> {
            self.0.iter().map(|&value| Rc::new(Cell::new(value))).map(|one| [Rc::clone(&one), one])
        }
    }
    let mut fresh = Fresh(vec![1, 2, 3]);
    assert_eq!(changes(|| assert_frame!(fresh => fresh.0[2] = 4)), ["twins[2][0]: 3 -> 4"]);
}

#[test]
fn a_secret_hides_the_keys_after_an_early_one() {
    #[derive(Model)]
    struct Vault(#[model(secret)] BTreeMap<u32, BTreeMap<u32, u8>>, u8);
    let (mut vault, outer, inner) = (Vault(BTreeMap::new(), 0), 4321_u32, 8765_u32);
    let text = report(|| assert_frame!(vault, 0[outer][result] => { vault.1 = 1; inner }));
    assert!(!text.contains("4321") && !text.contains("8765"), "{text}");
}

#[test]
fn a_part_of_another_view_is_not_walked() {
    #[derive(Default, Model)]
    struct Inner {
        #[model(view = deep)]
        hidden: u8,
        shown: u8,
    }
    #[derive(Default, Model)]
    struct Outer(Vec<Inner>, u8);
    let mut outer = Outer(vec![Inner::default()], 0);
    assert_eq!(paths(|| assert_frame!(outer => outer.0[0].hidden = 1)), NONE);
    assert_eq!(
        changes(|| assert_frame!(outer => (outer.0[0].shown, outer.1) = (2, 3))),
        ["0[0].shown: 0 -> 2", "1: 0 -> 3"]
    );
}

#[test]
fn a_path_past_the_sixty_fourth_still_counts() {
    #[derive(Model)]
    struct Three(u8, u8, u8);
    impl Three {
        #[frame(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)]
        #[frame(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)]
        fn fill(&mut self) {
            *self = Self(1, 1, 1);
        }
    }
    assert_eq!(paths(|| Three(0, 0, 0).fill()), ["2"]);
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
fn a_report_blames_no_thread_that_cannot_be() {
    let (cell, mut weak) = (Rc::new(Cell::new(0_u8)), std::rc::Weak::new());
    assert!(report(|| assert_frame!(cell => cell.set(1))).ends_with("0 -> 1"));
    assert!(report(|| assert_frame!(weak => weak = Rc::downgrade(&cell))).contains("(dangling) -> 0x"));
}

#[test]
fn rows_change_with_their_length() {
    #[derive(Model)]
    struct Grid(usize, #[model(rows = self.0)] Vec<u8>);
    impl Grid {
        #[frame(0)]
        fn widen(&mut self) {
            self.0 = 2;
        }
    }
    assert_eq!(paths(|| Grid(1, vec![1, 2]).widen()), ["1[0][1]", "1[1][0]"]);
}

#[test]
fn temporaries_at_one_address_are_not_taken_for_one() {
    #[derive(Clone, Copy, Model)]
    struct Label(#[model(as = frame_assert::adapt::ByDebug)] u8);
    #[derive(Clone, Copy)]
    struct Piece(Label);
    #[model]
    impl Piece {
        fn label(&self) -> &Label {
            &self.0
        }
    }
    struct Boxes(Vec<u8>);
    #[model]
    impl Boxes {
        fn pinned(&self) -> impl Iterator<Item = std::pin::Pin<Box<String>>> {
            self.0.iter().map(|byte| Box::pin(byte.to_string().repeat(300)))
        }
    }
    let (cells, mut boxes) = ([1, 2].map(|label| Cell::new(Piece(Label(label)))), Boxes(vec![1, 2]));
    assert_eq!(paths(|| assert_frame!(cells => cells[1].set(Piece(Label(3))))), ["[1].label.0"]);
    assert_eq!(paths(|| assert_frame!(boxes => boxes.0[1] = 3)), ["pinned[1]"]);
}

#[test]
fn values_of_the_same_bytes_are_equal_only_if_their_models_are() {
    #[derive(Model)]
    struct Left(u8);
    #[derive(Model)]
    struct Right(u8);
    let all = [
        Snapshot::of(&1_u8),
        Snapshot::of(&1_i8),
        Snapshot::of(&true),
        Snapshot::of(&Some(true)),
        Snapshot::of(&Left(1)),
        Snapshot::of(&Right(1)),
        Snapshot::of(&[1_u8]),
        Snapshot::of(&[1_i8]),
        Snapshot::of(&[1_u8, 1]),
        Snapshot::of(&vec![true]),
        Snapshot::of(&Some(1_u8)),
        Snapshot::of(&Some(1_i8)),
        Snapshot::of(&BTreeSet::from([1_u8])),
        Snapshot::of(&BTreeSet::from([1_i8])),
        Snapshot::of(&BTreeMap::from([(1_u8, 1_u8)])),
        Snapshot::of(&BTreeMap::from([(1_u8, 1_i8)])),
        Snapshot::of(&BTreeMap::from([(1_i8, 1_u8)])),
        Snapshot::of(&std::collections::VecDeque::from([(1_u8, 1_u8)])),
        Snapshot::of(&Box::new("a")),
        Snapshot::of(&Rc::new(std::path::Path::new("a"))),
    ];
    for (a, left) in all.iter().enumerate() {
        for (b, right) in all.iter().enumerate() {
            assert_eq!(left == right, a == b, "{left:?}, {right:?}");
        }
    }
    assert_ne!(Snapshot::of(&vec![1_u8]), Snapshot::of(&[1_u8, 1]));
    assert_eq!(Snapshot::of(&vec![1_u8]), Snapshot::of(&[1_u8]));
}

#[test]
fn snapshots_of_rings_compare_with_those_of_chains() {
    #[derive(Default, Model)]
    struct Node(RefCell<Option<Rc<Node>>>);
    let [ring, other, chain] = [(); 3].map(|()| Rc::<Node>::default());
    ring.0.replace(Some(Rc::clone(&ring)));
    other.0.replace(Some(Rc::new(Node(Some(Rc::clone(&other)).into()))));
    assert_eq!(Snapshot::of(&ring), Snapshot::of(&other));
    assert_ne!(Snapshot::of(&chain), Snapshot::of(&ring));
    drop((ring.0.take(), other.0.take()));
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
fn a_group_holds_for_a_member_that_has_to_be_walked() {
    #[derive(Default, Model)]
    struct Pair {
        #[model(group = both)]
        plain: u8,
        #[model(group = both)]
        cell: Cell<u8>,
        other: Vec<u8>,
    }
    impl Pair {
        #[frame(both)]
        fn set(&mut self, pushes: bool) {
            *self = Self { plain: 1, cell: 1.into(), other: vec![1; pushes.into()] };
        }
    }
    Pair::default().set(false);
    assert_eq!(paths(|| Pair::default().set(true)), ["other[0]"]);
}

#[test]
fn a_guard_may_be_the_borrowed_result() {
    let mut count = 0_u8;
    let mut bump = |answer| paths(|| assert_frame!(count, * if result => (count += 1, answer).1));
    assert_eq!((bump(true).len(), bump(false).len()), (0, 1));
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
