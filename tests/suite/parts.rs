//! Rows, views and groups where they meet, and models whose bytes are alike.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use frame_assert::adapt::Identity;
use frame_assert::{Model, Snapshot, assert_frame, frame};

use crate::support::{NONE, changes, edit, paths};

#[test]
fn a_computed_part_can_have_rows() {
    #[derive(Model)]
    struct Grid(#[model(value = self.0.bytes().collect::<Vec<_>>(), ty = Vec<u8>, rows = 2)] String);
    let mut grid = Grid("abcd".into());
    assert_eq!(paths(|| assert_frame!(grid, [(1, 0)] => grid.0 = "abxy".into())), ["0[1][1]"]);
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
fn a_bare_mark_picks_among_the_fields_of_its_own_variant() {
    #[derive(Model)]
    enum Door {
        Open(#[model] u8, u8),
        Locked(u8),
    }
    assert_eq!(edit(Door::Open(1, 1), |door| *door = Door::Open(1, 2)), NONE);
    assert_eq!(edit(Door::Locked(1), |door| *door = Door::Locked(2)), ["Locked.0: 1 -> 2"]);
}

#[test]
fn an_identity_has_a_length_and_a_type() {
    #[derive(Debug)]
    struct Left;
    #[derive(Debug)]
    struct Right;
    #[derive(Model)]
    struct Held(#[model(as = Identity)] &'static str, #[model(as = Identity)] Box<dyn std::fmt::Debug>);
    let mut held = Held("abc", Box::new(Left));
    assert_eq!(paths(|| assert_frame!(held => held.0 = &held.0[..2])), ["0"]);
    assert_eq!(paths(|| assert_frame!(held => held.1 = Box::new(Right))), ["1"]);
}
