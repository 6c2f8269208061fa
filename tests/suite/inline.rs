//! Checks without attributes.

use std::collections::HashMap;

use frame_assert::{Any, Snapshot, assert_frame, snapshot};

use crate::support::{block_on, changes, panic_message, paths, pause, report};

#[test]
fn assert_frame_watches_any_expression_and_gives_the_result() {
    let mut words = vec!["a", "b"];
    let lengths = |words: &[&str]| words.iter().map(|word| word.len()).collect::<Vec<_>>();
    assert_eq!(assert_frame!(lengths(&words) => std::mem::replace(&mut words[0], "c")), "a");
    assert_eq!(assert_frame!(words, [result] if *result > 0 => { words.push("d"); 2 }), 2);
    let text = report(|| assert_frame!(lengths(&words), [0] => words[1] = "long"));
    assert_eq!(text, "frame violation in `words[1] = \"long\"`\n  may change: [0]\n  also changed:\n    [1]: 1 -> 4");
}

#[test]
fn assert_frame_checks_an_early_exit() {
    fn parse(items: &mut Vec<u8>, text: &str, at: usize) -> Option<u8> {
        assert_frame!(items, [0] => {
            items[at] = 1;
            if text.is_empty() {
                return Some(0);
            }
            text.parse::<u8>().ok()?
        })
        .checked_add(1)
    }
    assert_eq!(["1", "x", ""].map(|text| parse(&mut vec![0; 2], text, 0)), [Some(2), None, Some(0)]);
    for text in ["1", "x", ""] {
        assert_eq!(paths(|| parse(&mut vec![0; 2], text, 1)), ["[1]"]);
    }
}

#[test]
fn assert_frame_does_not_skip_a_check_in_silence() {
    let message = panic_message(|| {
        for count in 0..2 {
            assert_frame!(count => if count == 0 { break });
        }
    });
    assert!(message.contains("left by a `break`"), "{message}");
}

#[test]
fn assert_frame_may_await() {
    let run = |index: usize| async move {
        let mut items = [0; 2];
        assert_frame!(items, [0] => { pause().await; items[index] = 1 });
    };
    block_on(run(0));
    assert_eq!(changes(|| block_on(run(1))), ["[1]: 0 -> 1"]);
}

#[test]
fn a_pattern_has_wildcards() {
    let (mut grid, x) = (vec![vec![0; 2]; 2], 1);
    let before = snapshot!(grid, [(x, '*')]);
    assert_eq!(format!("{before:?}"), "[[0, 0], [_, _]]");
    grid[1] = vec![1; 3];
    assert_eq!(before, Snapshot::of(&grid));
    assert_eq!(Snapshot::of(&grid), before);
    grid[0][0] = 1;
    assert_ne!(before, Snapshot::of(&grid));
    assert_eq!(before, snapshot!(grid, [(0, 0)]));
    assert_eq!(snapshot!(grid), Snapshot::of(&grid));
}

#[test]
fn any_matches_every_value() {
    let before = Snapshot::of(&(&[1, 2], Any));
    assert_eq!(before, Snapshot::of(&(&[1, 2], "scratch")));
    assert_eq!(Snapshot::of(&(vec![1, 2], 5)), before);
    assert_ne!(before, Snapshot::of(&(&[1, 3], Any)));
    assert_eq!(Snapshot::of(&HashMap::from([(1, Any), (2, Any)])), Snapshot::of(&HashMap::from([(2, 'a'), (1, 'b')])));
}

#[test]
fn a_snapshot_is_a_value_of_its_own() {
    let snapshot = Snapshot::of(&HashMap::from([(String::from("b").as_str(), 2), ("a", 1)]));
    let copy = snapshot.clone();
    assert_eq!(std::thread::spawn(move || format!("{copy:?}")).join().unwrap(), r#"{"a": 1, "b": 2}"#);
    assert_ne!(Snapshot::of(&1_u8), Snapshot::of(&1_i8));
    assert_eq!(snapshot, Snapshot::of(&HashMap::from([("a".to_owned(), 1), ("b".to_owned(), 2)])));
}

#[test]
fn numbers_need_no_type() {
    let (mut items, mut floats, mut grid) = (vec![3, 1, 2], [0.5, 1.5], vec![vec![1, 2], vec![3, 4]]);
    let (mut map, mut pair, key) = (HashMap::from([(1, 2), (3, 4)]), (1, vec![2]), 3);
    assert_eq!(changes(|| assert_frame!(items, [0, 1] => items.reverse())), ["[2]: 2 -> 3"]);
    assert_eq!(changes(|| assert_frame!(floats, [0, 2] => floats.reverse())), ["[1]: 1.5 -> 0.5"]);
    assert_eq!(changes(|| assert_frame!(grid, [0][0, 2] => grid[0].fill(0))), ["[0][1]: 2 -> 0"]);
    assert_eq!(changes(|| assert_frame!(map, [2, key, 5..9, in [7]] => map.clear())), ["[1]: 2 -> (absent)"]);
    assert_eq!(changes(|| assert_frame!(pair, 1[key] => pair.1.clear())), ["1[0]: 2 -> (absent)"]);
}

#[test]
fn two_patterns_each_keep_their_own_keys() {
    let (a, b, c) = ([1_u8, 0, 0], [0_u8, 0, 2], [0_u8, 3, 2]);
    assert_eq!(snapshot!(a, [0]), snapshot!(b, [2]));
    assert_ne!(snapshot!(a, [0]), snapshot!(c, [2]));
    assert_ne!(snapshot!(a, [0]), snapshot!(b, [1]));
}

#[test]
fn sharing_and_getters_on_one_side_alone_are_read() {
    #[derive(frame_assert::Model)]
    struct Computed(#[model(value = self.0.first().map(ToString::to_string))] Vec<u8>);
    let once = std::rc::Rc::new("a".to_owned());
    let apart = Snapshot::of(&["a", "a"].map(|text| std::rc::Rc::new(text.to_owned())));
    assert_eq!(apart, Snapshot::of(&[once.clone(), once]));
    assert_eq!(Snapshot::of(&(Any, 1_u8)), Snapshot::of(&(Computed(vec![1]), 1_u8)));
    assert_ne!(Snapshot::of(&(Any, 1_u8)), Snapshot::of(&(Computed(vec![1]), 2_u8)));
}
