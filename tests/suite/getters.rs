//! `#[model]` on an impl block.

use std::collections::HashMap;

use frame_assert::adapt::{AsMap, AsOrderedMap, AsSet, ByDebug};
use frame_assert::{assert_frame, frame, model, observer};

use crate::support::{NONE, changes, edit, paths};

struct Board(Vec<Option<char>>);

#[model]
impl Board {
    fn model(&self) -> HashMap<(usize, usize), Option<char>> {
        (0..9).map(|index| ((index / 3, index % 3), self.at(index / 3, index % 3))).collect()
    }
}

impl Board {
    #[observer]
    fn at(&self, x: usize, y: usize) -> Option<char> {
        self.0[x * 3 + y]
    }

    #[frame("[(x,y)]")]
    fn play(&mut self, x: usize, y: usize, index: usize) {
        self.0[index] = Some('X');
    }

    #[frame("[(x,'*')]")]
    fn clear(&mut self, x: usize, range: std::ops::Range<usize>) {
        self.0[range].fill(None);
    }
}

#[test]
fn a_getter_may_call_observers() {
    let mut board = Board(vec![None; 9]);
    board.play(1, 2, 5);
    assert_eq!(changes(|| board.play(1, 2, 7)), ["model[(2, 1)]: None -> Some('X')"]);
    board.clear(1, 3..6);
    assert_eq!(paths(|| board.clear(1, 3..9)), ["model[(2, 1)]"]);
}

struct Library<T> {
    name: String,
    books: Vec<(u32, T)>,
    status: std::fmt::Alignment,
}

#[model]
impl<T> Library<T> {
    fn name(&self) -> &str {
        &self.name
    }

    fn ids(&self) -> impl Iterator<Item = u32> {
        self.books.iter().map(|book| book.0)
    }

    #[model(as = AsMap, group = stock)]
    fn books(&self) -> impl Iterator<Item = (u32, &T)> {
        self.books.iter().map(|(id, book)| (*id, book))
    }

    #[model(as = AsSet, group = stock)]
    fn titles<'a>(&'a self) -> Box<dyn Iterator<Item = &'a T> + 'a> {
        Box::new(self.books.iter().map(|book| &book.1))
    }

    #[model(as = ByDebug)]
    fn status(&self) -> std::fmt::Alignment {
        self.helper(0)
    }

    #[model(skip)]
    fn helper(&self, _: u8) -> std::fmt::Alignment {
        self.status
    }

    #[cfg(any())]
    fn gone(&self) -> NoSuchType {}

    #[cfg_attr(all(), model(view = internal))]
    fn capacity(&self) -> usize {
        self.books.capacity()
    }
}

fn library() -> Library<String> {
    Library { name: "a".into(), books: vec![(1, "x".into()), (2, "y".into())], status: std::fmt::Alignment::Left }
}

#[test]
fn each_getter_is_a_part() {
    assert_eq!(edit(library(), |library| library.books.reserve(100)), NONE);
    assert_eq!(edit(library(), |library| library.books.reverse()), ["ids[0]: 1 -> 2", "ids[1]: 2 -> 1"]);
    assert_eq!(edit(library(), |library| library.name.clear()), [r#"name: "a" -> """#]);
    assert_eq!(edit(library(), |library| library.status = std::fmt::Alignment::Right), ["status: Left -> Right"]);
    let mut library = library();
    assert_frame!(library, ids[2], books[3], titles["z"] => library.books.push((3, "z".into())));
    assert_frame!(library, stock => library.books[0].1.push('!'));
    assert_eq!(paths(|| assert_frame!(library, books[1], titles => library.books[1].1.clear())), ["books[2]"]);
    assert_eq!(paths(|| assert_frame!(library, view = internal => library.books.reserve(100))), ["capacity"]);
}

struct Lru<K, V>(Vec<(K, V)>);

#[model(unbounded(K, V))]
impl<K, V> Lru<K, V> {
    #[model(as = AsOrderedMap)]
    fn entries(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

impl<K: PartialEq, V> Lru<K, V> {
    #[frame([key])]
    fn promote(&mut self, key: &K, swaps: bool) {
        let index = self.0.iter().position(|entry| entry.0 == *key).unwrap();
        if swaps { self.0.swap(0, index) } else { self.0[..=index].rotate_right(1) }
    }

    #[frame([key, ?])]
    fn put(&mut self, key: K, value: V, kept: usize) {
        self.0.truncate(kept);
        self.0.insert(0, (key, value));
    }
}

#[test]
fn an_ordered_map_keeps_the_order_of_the_other_keys() {
    let mut lru = Lru(vec![("a", 1), ("b", 2), ("c", 3), ("d", 4)]);
    lru.promote(&"c", false);
    assert_eq!(changes(|| lru.promote(&"d", true)), [r#"entries["c"]: (position 0) -> (position 3)"#]);
    lru.put("e", 5, 3);
    assert_eq!(paths(|| lru.put("f", 6, 2)), [r#"entries["a"]"#, r#"entries["b"]"#]);
}
