//! Results that borrow from `&mut self`. In each method `fault` is written to `b`, outside the frame.

use std::collections::HashMap;
use std::fmt::Display;

use frame_assert::{Model, ensures, frame};

use crate::support::{block_on, paths, pause};

#[derive(Default, Model)]
struct Node {
    value: u8,
    name: String,
}

#[derive(Model)]
struct Subject {
    a: u8,
    b: u8,
    nodes: Vec<Node>,
    map: HashMap<String, Node>,
    boxed: Option<Box<Node>>,
}

struct Entry<'a> {
    key: u8,
    owner: &'a mut Subject,
}

fn subject() -> Subject {
    Subject {
        a: 0,
        b: 0,
        nodes: vec![Node::default()],
        map: [("k".to_owned(), Node::default())].into(),
        boxed: Some(Box::default()),
    }
}

macro_rules! borrows {
    ($(#[$attr:meta] $name:ident [$($signature:tt)*] $body:block => |$subject:ident, $fault:ident| $holds:expr;)*) => {
        impl Subject {$(
            #[$attr]
            fn $name $($signature)* $body
        )*}
        $(#[test]
        fn $name() {
            let holds = |$subject: &mut Subject, $fault| $holds;
            assert!(holds(&mut subject(), 0));
            assert_eq!(paths(|| holds(&mut subject(), 1)), ["b"]);
        })*
    };
}

borrows! {
    #[frame(a)] shared [(&mut self, fault: u8) -> &u8] { (self.a, self.b) = (1, fault); &self.a } => |s, fault| *s.shared(fault) == 1;
    #[frame(a if result.is_some())] shared_with_exits [(&mut self, key: &str, fault: u8) -> Option<&str>] {
        self.b = fault;
        let node = self.map.get(key)?;
        Some(&node.name)
    } => |s, fault| s.shared_with_exits("x", fault).is_none() && s.shared_with_exits("k", fault).is_some();
    #[frame(a)] shared_iterator [(&mut self, fault: u8) -> impl Iterator<Item = &u8>] { self.b = fault; self.nodes.iter().map(|node| &node.value) }
        => |s, fault| s.shared_iterator(fault).count() == 1;
    #[frame(a)] shared_by_a_helper [(&mut self, fault: u8) -> &u8] { self.b = fault; Self::peek(self) } => |s, fault| *s.shared_by_a_helper(fault) == 0;
    #[frame(a)] field [(&mut self, fault: u8) -> &mut u8] { self.b = fault; &mut self.b } => |s, fault| { *s.field(fault) = 9; s.b == 9 };
    #[frame(a)] itself [(&mut self, fault: u8) -> &mut Self] { self.b = fault; self } => |s, fault| s.itself(fault).itself(0).a == 0;
    #[frame(a)] indexed [(&mut self, fault: u8) -> &mut u8] { &mut self.nodes[{ self.b = fault; 0 }].value } => |s, fault| *s.indexed(fault) == 0;
    #[frame(nodes[self.nodes.len()])] pushed [(&mut self, fault: u8) -> &mut Node] { self.nodes.push(Node::default()); self.b = fault; self.nodes.last_mut().unwrap() }
        => |s, fault| s.pushed(fault).value == 0;
    #[frame(a)] accessor [(&mut self, key: &str, fault: u8) -> Option<&mut Node>] { self.b = fault; let key = key.to_lowercase(); self.map.get_mut(&key) }
        => |s, fault| s.accessor("K", fault).is_some();
    #[frame(a)] mapped [(&mut self, fault: u8) -> Option<&mut u8>] { self.b = fault; self.nodes.first_mut().map(|node| &mut node.value) } => |s, fault| s.mapped(fault).is_some();
    #[frame(a)] questioned [(&mut self, fault: u8) -> Option<&mut u8>] { self.b = fault; Some(&mut self.nodes.get_mut(7)?.value) } => |s, fault| s.questioned(fault).is_none();
    #[frame(a)] dereferenced [(&mut self, fault: u8) -> Option<&mut Node>] { self.b = fault; self.boxed.as_deref_mut() } => |s, fault| s.dereferenced(fault).is_some();
    #[frame(a)] coerced [(&mut self, fault: u8) -> &mut [Node]] { self.b = fault; &mut self.nodes } => |s, fault| s.coerced(fault).len() == 1;
    #[frame(a)] unsizing [(&mut self, fault: u8) -> &mut dyn Display] { self.b = fault; &mut self.a } => |s, fault| s.unsizing(fault).to_string() == "0";
    #[frame(a)] two [(&mut self, fault: u8) -> (&mut u8, usize, &mut str)] { self.b = fault; (&mut self.a, 1, &mut self.nodes[0].name) } => |s, fault| s.two(fault).1 == 1;
    #[frame(a)] in_a_struct [(&mut self, fault: u8) -> Entry<'_>] { self.b = fault; Entry { key: self.a, owner: self } } => |s, fault| { let entry = s.in_a_struct(fault); entry.key == entry.owner.a };
    #[frame(a)] all_of_them [(&mut self, fault: u8) -> std::slice::IterMut<'_, Node>] { self.b = fault; self.nodes.iter_mut() } => |s, fault| s.all_of_them(fault).len() == 1;
}

impl Subject {
    fn peek(&self) -> &u8 {
        &self.a
    }

    #[frame(a if result.is_ok())]
    #[ensures(result.is_err() || self.a == a)]
    fn branches(&mut self, way: u8, a: u8) -> Result<&mut u8, String> {
        self.a = a;
        let a = "7".repeat(way.into());
        a.parse::<u8>()
            .map_err(|error| error.to_string())
            .or_else(|error| if way == 0 { Ok(0) } else { Err(error) })?;
        if way == 0 {
            return Ok(&mut self.a);
        }
        match way {
            1 => Ok(&mut self.nodes[0].value),
            2 => Err(format!("{}", self.a)),
            _ => unreachable!(),
        }
    }

    #[frame(a)]
    async fn later(&mut self, fault: u8) -> &mut u8 {
        pause().await;
        self.b = fault;
        &mut self.a
    }

    #[frame(*)]
    fn anything(&mut self, key: &str) -> &mut Node {
        self.map.entry(key.to_owned()).or_default()
    }

    #[ensures(**result == 0)]
    fn only_the_result(&mut self) -> &mut u8 {
        self.nodes.iter_mut().map(|node| &mut node.value).max().unwrap()
    }
}

#[frame(items[0])]
fn first(items: &mut Vec<u8>, fault: u8) -> &mut u8 {
    items[1] = fault;
    &mut items[0]
}

#[test]
fn a_guard_is_decided_in_each_branch() {
    let outcomes = [0, 1, 2, 3].map(|way| subject().branches(way, 0).is_ok());
    assert_eq!(outcomes, [true, true, false, false]);
    assert_eq!([0, 1, 2, 3].map(|way| paths(|| subject().branches(way, 1).is_ok()).len()), [0, 0, 1, 1]);
}

#[test]
fn futures_and_free_functions_may_borrow_too() {
    assert_eq!(*block_on(subject().later(0)), 0);
    assert_eq!(paths(|| *block_on(subject().later(1))), ["b"]);
    assert_eq!(*first(&mut vec![3, 0], 0), 3);
    assert_eq!(paths(|| *first(&mut vec![0, 0], 1)), ["items[1]"]);
}

#[test]
fn any_borrow_will_do_where_the_object_is_not_read_afterwards() {
    assert_eq!(subject().anything("new").value, 0);
    assert_eq!(*subject().only_the_result(), 0);
}

#[frame(rows[(x, y)])]
fn cell(rows: &mut [Vec<u8>], x: usize, y: usize, fault: u8) -> Option<&mut u8> {
    rows[0][0] = fault;
    rows.get_mut(x)?.get_mut(y)
}

#[test]
fn accessors_may_be_chained() {
    assert_eq!(cell(&mut [vec![0, 7]], 0, 1, 0), Some(&mut 7));
    assert_eq!(cell(&mut [vec![0]], 1, 0, 0), None);
    assert_eq!(paths(|| cell(&mut [vec![0]], 1, 0, 1).is_some()), ["rows[0][0]"]);
}
