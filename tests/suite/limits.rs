//! Models that are deep, large or tangled.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use frame_assert::{Model, Snapshot, assert_frame, catch, model};

use crate::support::{changes, panic_message, paths, report};

#[derive(Default, Model)]
struct Node {
    value: Cell<u32>,
    edges: RefCell<Vec<Rc<Node>>>,
}

fn ring(len: usize) -> Vec<Rc<Node>> {
    let nodes: Vec<Rc<Node>> = (0..len).map(|_| Rc::default()).collect();
    (0..len).for_each(|index| nodes[index].edges.borrow_mut().push(Rc::clone(&nodes[(index + 1) % len])));
    nodes
}

#[test]
fn cycles_end() {
    let nodes = ring(3);
    let mut first = Rc::clone(&nodes[0]);
    assert_frame!(first => ());
    assert_eq!(changes(|| assert_frame!(first => nodes[2].value.set(1))), ["edges[0].edges[0].value: 0 -> 1"]);
    assert!(format!("{:?}", Snapshot::of(&first)).contains("(cycle)"));
    // The ring leads back to the first node, which is judged only where it was first reached.
    assert_frame!(first, value => nodes[0].value.set(2));
    assert_eq!(paths(|| assert_frame!(first, edges => nodes[0].value.set(3))), ["value"]);
    let (short, long) = (ring(2), ring(5));
    first = Rc::clone(&short[0]);
    assert_frame!(first => first = Rc::clone(&long[0]));
    [nodes, short, long].concat().iter().for_each(|node| drop(node.edges.take()));
}

#[test]
fn stacked_diamonds_end() {
    let tower = |bottom: &Rc<Node>| {
        (0..60).fold(Rc::clone(bottom), |below, _| {
            Rc::new(Node { edges: vec![Rc::clone(&below), below].into(), ..Node::default() })
        })
    };
    let bottom = Rc::<Node>::default();
    let mut top = Some(tower(&bottom));
    assert_frame!(top => top = Some(tower(&bottom)));
    assert_eq!(catch(|| assert_frame!(top => bottom.value.set(1))).unwrap_err().change_count(), 1);
    assert!(format!("{:?}", Snapshot::of(&top)).len() < 100_000);
    assert!(report(|| assert_frame!(top => top = None)).len() < 1000);
}

#[derive(Model)]
struct Link {
    value: u32,
    next: Option<Box<Link>>,
}

struct List(Option<Box<Link>>);

impl List {
    fn new(len: u32) -> Self {
        Self((0..len).fold(None, |next, value| Some(Box::new(Link { value, next }))))
    }

    fn change_last(&mut self) {
        let mut link = self.0.as_mut().unwrap();
        while let Some(next) = &mut link.next {
            link = next;
        }
        link.value += 1;
    }
}

impl Drop for List {
    fn drop(&mut self) {
        while let Some(link) = self.0.take() {
            self.0 = link.next;
        }
    }
}

#[model]
impl List {
    fn values(&self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.0.as_deref(), |link| link.next.as_deref()).map(|link| link.value)
    }
}

#[test]
fn a_list_of_a_thousand_boxes_is_checked() {
    let mut list = List::new(1000);
    assert_frame!(list.0 => ());
    assert_eq!(paths(|| assert_frame!(list.0 => list.change_last())), [format!("{}value", "next.".repeat(999))]);
    assert!(report(|| assert_frame!(list.0 => list = List::new(0))).len() < 1000);
}

#[test]
fn a_longer_list_names_the_cure_and_the_cure_works() {
    let mut list = List::new(1_000_000);
    let message = panic_message(|| assert_frame!(list.0 => ()));
    assert!(message.contains("nested too deeply") && message.contains("AsSeq"), "{message}");
    assert!(panic_message(|| Snapshot::of(&list.0)).contains("nested too deeply"));
    let mut short = List::new(1);
    assert!(
        panic_message(|| assert_frame!(short.0 => std::mem::swap(&mut short, &mut list))).contains("nested too deeply")
    );
    assert_eq!(changes(|| assert_frame!(short => short.change_last())), ["values[999999]: 0 -> 1"]);
}

#[test]
fn a_million_changes_make_a_short_report() {
    let mut items = vec![0_u32; 1_000_000];
    let violation = catch(|| assert_frame!(items => items.fill(1))).unwrap_err();
    assert_eq!((violation.change_count(), violation.changes().len()), (1_000_000, 1000));
    assert!(violation.to_string().len() < 8000 && violation.to_string().ends_with("… and 999980 more"));

    let mut map: HashMap<_, _> = (0..20_000).map(|key| (format!("{key:0500}"), "é".repeat(300))).collect();
    assert!(report(|| assert_frame!(map => map.clear())).len() < 8000);
}

#[test]
fn a_getter_that_never_ends_is_too_deep() {
    struct Endless(usize);
    #[model]
    impl Endless {
        fn next(&self) -> Self {
            Self(self.0 + 1)
        }
    }
    assert!(panic_message(|| assert_frame!(Endless(0) => ())).contains("nested too deeply"));
}

#[test]
fn long_lines_make_a_short_report() {
    let long = |letter: &str| letter.repeat(500);
    let mut map: HashMap<_, _> = (0..100).map(|key| (format!("{}{key}", long("k")), long("a"))).collect();
    let text = report(|| assert_frame!(map => map.values_mut().for_each(|value| *value = long("b"))));
    assert!(text.len() < 8000 && text.ends_with(" more"), "{} bytes", text.len());
}
