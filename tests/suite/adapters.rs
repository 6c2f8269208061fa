//! `#[model(as = ..)]`.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use frame_assert::adapt::{AsMap, AsOrderedMap, AsSeq, AsSet, ByDebug, Identity};
use frame_assert::{Model, assert_frame};

use crate::support::{NONE, changes, edit, paths};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Foreign(u8);

/// A collection with no model.
#[derive(Default)]
struct List<T>(Vec<T>);

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[test]
fn identity_sees_the_address_alone() {
    #[derive(Model)]
    struct Pointers<'a> {
        #[model(as = Identity)]
        lent: &'a Cell<u8>,
        #[model(as = Identity)]
        boxed: Box<Foreign>,
        #[model(as = Option<Identity>)]
        counted: Option<Rc<dyn Fn()>>,
        #[model(as = Vec<Identity>)]
        shared: Vec<Arc<u8>>,
    }
    let cells = [Cell::new(0), Cell::new(0)];
    let mut pointers = Pointers {
        lent: &cells[0],
        boxed: Box::new(Foreign(0)),
        counted: Some(Rc::new(|| ())),
        shared: vec![Arc::new(1)],
    };
    assert_frame!(pointers => (pointers.boxed.0, ()) = (1, pointers.lent.set(1)));
    let others = Pointers {
        lent: &cells[1],
        boxed: Box::new(Foreign(1)),
        counted: Some(Rc::new(|| ())),
        shared: vec![Arc::new(1)],
    };
    assert_eq!(paths(|| assert_frame!(pointers => pointers = others)), ["lent", "boxed", "counted", "shared[0]"]);
}

#[test]
fn adapters_nest_in_containers_and_take_keys() {
    #[derive(Model)]
    struct Nested {
        #[model(as = HashMap<ByDebug, Vec<_>>)]
        map: HashMap<Foreign, Vec<u8>>,
        #[model(as = (_, [ByDebug; 1]))]
        pair: (u8, [Foreign; 1]),
    }
    let mut nested =
        Nested { map: HashMap::from([(Foreign(1), vec![1]), (Foreign(2), vec![2])]), pair: (0, [Foreign(0)]) };
    let key = Foreign(1);
    assert_frame!(nested, map[key][1], map[&key][2] => nested.map.get_mut(&key).unwrap().extend([5, 6]));
    assert_eq!(changes(|| assert_frame!(nested, map[key] => nested.map.clear())), ["map[Foreign(2)]: [2] -> (absent)"]);
    assert_eq!(edit(nested, |nested| nested.pair.1[0].0 = 3), ["pair.1[0]: Foreign(0) -> Foreign(3)"]);
}

#[derive(Default, Model)]
struct Lists {
    #[model(as = AsSeq)]
    seq: List<u8>,
    #[model(as = AsSet)]
    set: List<u8>,
    #[model(as = AsMap)]
    map: List<(char, u8)>,
    #[model(as = AsOrderedMap)]
    ordered: List<(char, u8)>,
}

fn lists() -> Lists {
    let pairs = || List(vec![('a', 1), ('b', 2), ('a', 3)]);
    Lists {
        seq: List(vec![1, 2]),
        set: List(vec![1, 1, 2]),
        map: pairs(),
        ordered: List(vec![('a', 1), ('b', 2), ('c', 3)]),
    }
}

#[test]
fn iterated_models_heed_the_order_that_they_say() {
    assert_eq!(edit(lists(), |lists| lists.seq.0.reverse()), ["seq[0]: 1 -> 2", "seq[1]: 2 -> 1"]);
    assert_eq!(edit(lists(), |lists| (lists.set.0.reverse(), lists.map.0.swap(0, 1))), NONE);
    assert_eq!(edit(lists(), |lists| lists.set.0[0] = 2), ["set[1]: 1 -> (absent)", "set[2]: (absent) -> 2"]);
    assert_eq!(edit(lists(), |lists| lists.map.0.reverse()), ["map['a']: 1 -> 3", "map['a']: 3 -> 1"]);
    assert_eq!(edit(lists(), |lists| lists.ordered.0.rotate_left(1)), ["ordered['a']: (position 0) -> (position 2)"]);
    let mut lists = lists();
    assert_frame!(lists, ordered['a'] => lists.ordered.0.rotate_left(1));
}

#[test]
fn a_whole_type_can_go_through_an_adapter() {
    #[derive(Model)]
    #[model(as = AsMap)]
    struct Pairs<V>(Vec<(u8, V)>);
    impl<'a, V> IntoIterator for &'a Pairs<V> {
        type Item = &'a (u8, V);
        type IntoIter = std::slice::Iter<'a, (u8, V)>;
        fn into_iter(self) -> Self::IntoIter {
            self.0.iter()
        }
    }
    #[derive(Debug, Model)]
    #[model(as = ByDebug)]
    struct Wrapper(Foreign);
    let mut pairs = Pairs(vec![(1, Wrapper(Foreign(1)))]);
    assert_frame!(pairs, [2] => pairs.0.insert(0, (2, Wrapper(Foreign(2)))));
    assert_eq!(edit(pairs, |pairs| pairs.0[1].1.0.0 = 5), ["[1]: Wrapper(Foreign(1)) -> Wrapper(Foreign(5))"]);
}
