//! Returned borrows that do more than pick a place, but only inside what the frame allows.

use std::collections::{BTreeMap, HashMap};

use frame_assert::{Model, frame};

use crate::support::{NONE, changes};

#[derive(Default, Model)]
struct Inner(Vec<u8>);

struct Taken<'a>(&'a mut Vec<u8>);

impl Inner {
    fn take_all(&mut self) -> Taken<'_> {
        self.0.push(0);
        Taken(&mut self.0)
    }

    fn get_mut(&mut self, at: usize) -> Option<&mut u8> {
        self.0.push(0);
        self.0.get_mut(at)
    }
}

#[derive(Default, Model)]
struct Outer {
    inner: Inner,
    counts: HashMap<String, u32>,
    lists: Vec<Inner>,
    #[model(secret)]
    pins: BTreeMap<u32, u32>,
    calls: u32,
}

impl Outer {
    #[frame(counts[allowed])]
    fn count(&mut self, allowed: &str, key: &str) -> &mut u32 {
        self.counts.entry(key.to_lowercase()).or_default()
    }

    #[frame(inner)]
    fn take_all(&mut self, calls: u32) -> Taken<'_> {
        self.calls = calls;
        self.inner.take_all()
    }

    #[frame(inner)]
    fn own_accessor(&mut self) -> Option<&mut u8> {
        self.inner.get_mut(0)
    }

    #[frame(counts)]
    fn above(&mut self, extra: u32) -> Option<&mut u32> {
        let least = self.calls + extra;
        self.counts.values_mut().find(|count| **count > least + self.calls)
    }

    #[frame(lists[allowed])]
    fn take_one(&mut self, allowed: usize, at: usize) -> Taken<'_> {
        self.lists[at].take_all()
    }

    #[frame(pins[0])]
    fn pin(&mut self, key: u32) -> &mut u32 {
        self.pins.entry(key).or_insert_with(|| 1234)
    }
}

#[test]
fn a_key_is_matched_by_its_value() {
    let mut outer = Outer::default();
    *outer.count("a", "A") += 1;
    assert_eq!(changes(|| *outer.count("b", "a")), NONE);
    assert_eq!(changes(|| *outer.count("a", "b")), [r#"counts["b"]: (absent) -> (inserted by the result)"#]);
    assert_eq!(outer.counts, [("a".into(), 1)].into());
}

#[test]
fn anything_may_be_done_to_a_part_that_is_allowed_whole() {
    let mut outer = Outer::default();
    *outer.count("a", "a") = 5;
    assert_eq!(outer.take_all(0).0.len(), 1);
    assert_eq!(
        (outer.own_accessor().copied(), outer.above(4).copied(), outer.above(5).copied()),
        (Some(0), Some(5), None)
    );
    assert_eq!(changes(|| outer.take_all(1).0.len()), ["calls: 0 -> 1"]);
}

#[test]
fn an_element_that_may_be_written_to_must_be_allowed() {
    let mut outer = Outer { lists: vec![Inner::default(), Inner::default()], ..Outer::default() };
    assert_eq!(outer.take_one(1, 1).0.len(), 1);
    assert_eq!(changes(|| outer.take_one(1, 0).0.len()), ["lists[0]: (as it is) -> (whatever the result makes of it)"]);
}

#[test]
fn the_key_of_a_secret_is_not_shown() {
    assert_eq!(changes(|| *Outer::default().pin(77)), ["pins: (secret) -> (secret)"]);
}

#[test]
fn a_key_is_matched_by_its_model_and_not_by_its_bytes() {
    #[derive(Default, frame_assert::Model)]
    struct Counts(std::collections::HashMap<Option<u32>, u32>);
    impl Counts {
        #[frame_assert::frame(0[id.as_ref()])]
        fn slot(&mut self, id: Option<u32>, other: Option<u32>) -> &mut u32 {
            let _ = id;
            self.0.entry(other).or_default()
        }
    }
    let mut counts = Counts::default();
    for id in [Some(2), None] {
        *counts.slot(id, id) += 1;
    }
    assert_eq!(crate::support::paths(|| *counts.slot(None, Some(3))), ["0[Some(3)]"]);
}
