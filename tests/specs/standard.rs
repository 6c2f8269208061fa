//! Each specification against one of std's types.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt::Debug;

use frame_assert::{check_spec, refinement};

use crate::library::{Bag, List, Map, Queue, Set, Stack};

refinement! {
    Stack[u8] is Vec<u8> {
        make() is Vec::new();
        push(mut s, e) is s.push(e);
        pop(mut s) is s.pop();
        top(s) is s[s.len() - 1];
        size(s) is s.len();
        isEmpty(s) is s.is_empty();
    }

    impl<T: Clone + Debug + PartialEq> List[T] is Vec<T> {
        make() is Vec::new();
        make(mut l) is l.clear();
        append(mut l, e) is l.push(e);
        get(l, i: usize) is l.get(i);
        set(mut l, i, e) is l[i] = e;
        remove(mut l, i) is l.remove(i);
        size(l) is l.len();
    }

    Bag[u8] is BinaryHeap<u8> {
        make() is BinaryHeap::new();
        add(mut b, e) is b.push(e);
        count(b, e) is b.iter().filter(|other| **other == e).count();
        remove(b, e) is { let mut items = b.into_vec(); items.iter().position(|other| *other == e).map(|at| { items.remove(at); BinaryHeap::from(items) }) };
        size(b) is b.len();
        a = b is a.into_sorted_vec() == b.into_sorted_vec();
    }

    Queue[u8] is VecDeque<u8>, Bag = BinaryHeap<u8> {
        make() is VecDeque::new();
        enqueue(mut q, e) is q.push_back(e);
        front(q) is q.front();
        dequeue(mut q) is q.pop_front();
        size(q) is q.len();
        elements(q) is q.into_iter().collect::<BinaryHeap<_>>();
    }

    Set[String] is HashSet<String> {
        make() is HashSet::new();
        insert(mut s, e) is s.insert(e);
        contains(s, e) is s.contains(&e);
        remove(mut s, e) is s.remove(&e);
        size(s) is s.len();
    }

    impl<T> Set[T] is BTreeSet<T> where T: Clone + Debug + Ord {
        make() is BTreeSet::new();
        insert(mut s, e) is s.insert(e);
        contains(s, e) is s.contains(&e);
        remove(mut s, e) is s.remove(&e);
        size(s) is s.len();
    }

    Map[String, i64] is HashMap<String, i64>, Set = HashSet<String> {
        make() is HashMap::new();
        put(mut m, k, v) is m.insert(k, v);
        get(m, k) is m[&k];
        remove(mut m, k) is m.remove(&k);
        keys(m) is m.into_keys().collect::<HashSet<_>>();
        hasKey(m, k) is m.contains_key(&k);
    }

    Map[u8, bool] is BTreeMap<u8, bool>, Set = BTreeSet<u8> {
        make() is BTreeMap::new();
        put(mut m, k, v) is m.insert(k, v);
        get(m, k) is m.get(&k);
        remove(mut m, k) is m.remove(&k);
        keys(m) is m.into_keys().collect::<BTreeSet<_>>();
        hasKey(m, k) is m.contains_key(&k);
    }
}

#[test]
fn stack() {
    check_spec!(Stack[u8] is Vec<u8>);
}

#[test]
fn list() {
    check_spec!(List[char] is Vec<char>, cases = 12);
    check_spec!(List[f32] is Vec<f32>, Element = [0.5, 1.0], seed = 7, cases = 6);
}

#[test]
fn bag_and_queue() {
    check_spec!(Bag[u8] is BinaryHeap<u8>, cases = 6);
    check_spec!(Queue[u8] is VecDeque<u8>, cases = 6);
}

#[test]
fn set_and_map() {
    check_spec!(Set[String] is HashSet<String>, cases = 4);
    check_spec!(Map[String, i64] is HashMap<String, i64>, cases = 2);
    check_spec!(Map[u8, bool] is BTreeMap<u8, bool>, cases = 4);
}

#[test]
#[should_panic = "its condition was never met:\n  add(add(B, E), F) = add(add(B, F), E)"]
fn an_axiom_that_was_not_tested_is_a_failure() {
    check_spec!(Bag[u8] is BinaryHeap<u8>, Element = [], cases = 1);
}

#[test]
fn a_file_from_windows_reads_as_a_clean_one_does() {
    frame_assert::spec!(include "tests/specs/files/saved-on-windows.spc" as Saved;);
    refinement! {
        Saved[char] is String {
            make() is String::new();
            push(mut s, e) is s.push(e);
            pop(mut s) is s.pop();
            top(s) is s.chars().next();
            size(s) is s.chars().count();
            isEmpty(s) is s.is_empty();
        }
    }
    let violation = frame_assert::catch(|| check_spec!(Saved[char] is String, Element = ['a', 'b'])).unwrap_err();
    assert!(violation.to_string().starts_with("axiom violated by `String`\n  top(push(_, E)) = E\n"), "{violation}");
}
