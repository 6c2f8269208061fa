//! Random values of every kind of container, random edits of them, and their plain trees.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::Mutex;

use frame_assert::adapt::AsMap;
use frame_assert::{Model, model};

use crate::Dice;
use crate::reference::{Address, Key, Keys, Tree};

pub fn number(dice: &mut Dice) -> i8 {
    i8::try_from(dice.byte(8)).unwrap() - 3
}

/// Few texts, some of which look alike when put end to end, and one too long for a short count.
pub fn text(dice: &mut Dice) -> String {
    let texts = ["", "a", "ab", "b", "bc", "c", "\u{1}a"];
    texts.get(dice.below(8)).map_or_else(|| "z".repeat(300), |text| (*text).to_owned())
}

/// What a value is made with.
pub struct Maker<'a> {
    dice: &'a mut Dice,
    depth: usize,
    /// The shared objects that are finished, which another pointer may lead to.
    shared: Vec<Rc<RefCell<Node>>>,
    /// An edit shares nothing, so that it makes no cycle.
    may_share: bool,
    has_aliases: bool,
}

pub trait Plain: Sized {
    fn make(maker: &mut Maker<'_>) -> Self;
    fn plain(&self) -> Tree;
    /// Changes the value, or only how it is represented.
    fn change(&mut self, maker: &mut Maker<'_>) {
        *self = Self::make(maker);
    }
}

macro_rules! leaves {
    ($($ty:ty: |$dice:ident| $make:expr;)*) => {$(
        impl Plain for $ty {
            fn make(maker: &mut Maker<'_>) -> Self {
                let $dice = &mut *maker.dice;
                $make
            }
            fn plain(&self) -> Tree {
                Tree::Leaf(format!("{self:?}"))
            }
        }
    )*};
}

leaves! {
    bool: |dice| dice.one_in(2);
    u8: |dice| [0, 1, 2, 255][dice.below(4)];
    u16: |dice| [0, 1, 256][dice.below(3)];
    u32: |dice| [0, 1, 1 << 24][dice.below(3)];
    u64: |dice| [0, 1, 1 << 56][dice.below(3)];
    f32: |dice| [0.0, -0.0, f32::NAN][dice.below(3)];
    String: |dice| text(dice);
}

macro_rules! records {
    ($($(#[$attr:meta])* $name:ident { $($(#[$mark:meta])* $field:ident: $ty:ty),* })*) => {$(
        #[derive(Model)]
        $(#[$attr])*
        pub struct $name { $($(#[$mark])* $field: $ty),* }

        impl Plain for $name {
            fn make(maker: &mut Maker<'_>) -> Self {
                Self { $($field: Plain::make(maker)),* }
            }
            fn plain(&self) -> Tree {
                Tree::Record(vec![$((stringify!($field), self.$field.plain())),*])
            }
            fn change(&mut self, maker: &mut Maker<'_>) {
                self.change_field(maker);
            }
        }

        impl $name {
            fn change_field(&mut self, maker: &mut Maker<'_>) -> &'static str {
                let names = [$(stringify!($field)),*];
                let name = names[maker.dice.below(names.len())];
                $(if name == stringify!($field) { self.$field.change(maker) })*
                name
            }
        }
    )*};
}

records! {
    Root { first: Node, second: Node, third: Node, padded: Vec<Padded>, small: Short }
    Padded { wide: u64, flag: Option<bool>, middle: u16 }
    Short { a: u32, b: u8 }
    Tiny { a: u16, b: bool }
    #[repr(C)] Gapped { a: u8, b: u32, float: f32 }
    Mixed { #[model(group = both)] left: Node, name: String, #[model(group = both)] right: Vec<u32>, count: Cell<u8>, small: Short }
}

impl Root {
    /// The value, and whether two pointers in it lead to one object.
    pub fn random(dice: &mut Dice) -> (Self, bool) {
        let mut maker = Maker { dice, depth: 0, shared: Vec::new(), may_share: true, has_aliases: false };
        (Self::make(&mut maker), maker.has_aliases)
    }

    /// Makes a few edits, and names the fields that they went through.
    pub fn edit(&mut self, dice: &mut Dice) -> Vec<&'static str> {
        let count = 1 + dice.below(3);
        let mut maker = Maker { dice, depth: 2, shared: Vec::new(), may_share: false, has_aliases: false };
        (0..count).map(|_| self.change_field(&mut maker)).collect()
    }
}

macro_rules! nodes {
    ($($variant:ident($ty:ty)),*; $($nested:ident($nested_ty:ty)),*) => {
        #[derive(Model)]
        #[expect(clippy::large_enum_variant, reason = "a large array is one of the cases")]
        pub enum Node { $($variant($ty),)* $($nested($nested_ty),)* }

        impl Plain for Node {
            fn make(maker: &mut Maker<'_>) -> Self {
                let flat: &[fn(&mut Maker<'_>) -> Self] = &[$(|maker| Self::$variant(Plain::make(maker))),*];
                let nested: &[fn(&mut Maker<'_>) -> Self] = &[$(|maker| Self::$nested(Plain::make(maker))),*];
                let among = if maker.dice.below(4) > maker.depth { nested } else { flat };
                maker.depth += 1;
                let node = among[maker.dice.below(among.len())](maker);
                maker.depth -= 1;
                node
            }
            fn plain(&self) -> Tree {
                let (name, inner) = match self {
                    $(Self::$variant(inner) => (stringify!($variant), inner.plain()),)*
                    $(Self::$nested(inner) => (stringify!($nested), inner.plain()),)*
                };
                Tree::Variant(name, Box::new(Tree::Record(vec![("0", inner)])))
            }
            fn change(&mut self, maker: &mut Maker<'_>) {
                match self {
                    _ if maker.dice.one_in(16) => *self = Self::make(maker),
                    $(Self::$variant(inner) => inner.change(maker),)*
                    $(Self::$nested(inner) => inner.change(maker),)*
                }
            }
        }
    };
}

nodes! {
    Byte(u8), Texts((String, String)), Bytes(Vec<u8>), Options(Vec<Option<u32>>), Flags(Vec<Option<bool>>), Padded(Vec<Padded>),
    Shorts(Vec<Short>), Tinies(Vec<Tiny>), Gaps(Vec<Gapped>), Array([[u16; 3]; 2]), Large([u64; 40]), Matrix(Vec<Vec<u8>>), Grid(Grid<u16>),
    Sparse(Grid<Option<u32>>), Set(HashSet<i8>), Sorted(BTreeSet<i8>), Heap(BinaryHeap<i8>), Tuples(Vec<(u8, u32)>),
    Counts(HashMap<i8, u64>), Words(Vec<String>), Names(HashMap<String, Short>);
    List(Vec<Node>), Deque(VecDeque<Node>), Linked(LinkedList<Node>), Hash(HashMap<i8, Node>), Tree(BTreeMap<String, Node>),
    Pairs(HashMap<(i8, String), Node>), Maybe(Option<Box<Node>>), Shared(Rc<RefCell<Node>>), Twice((Rc<RefCell<Node>>, Rc<RefCell<Node>>)),
    Lock(Box<Mutex<Node>>), Mixed(Box<Mixed>), Getters(Getters)
}

fn seq(items: impl Iterator<Item = Tree>) -> Tree {
    Tree::Map(Keys::Positions, items.enumerate().map(|(position, item)| (Key::Position(position), item)).collect())
}

fn change_items<T: Plain>(items: &mut Vec<T>, maker: &mut Maker<'_>) {
    let index = maker.dice.below(items.len());
    match maker.dice.below(10) {
        0 => items.reserve(50),
        1 => items.push(T::make(maker)),
        2 => drop(items.pop()),
        3 => items.insert(index, T::make(maker)),
        4 => items.truncate(index),
        _ => items.iter_mut().skip(index).take(1).for_each(|item| item.change(maker)),
    }
}

macro_rules! sequences {
    ($($name:ident),*) => {$(
        impl<T: Plain> Plain for $name<T> {
            fn make(maker: &mut Maker<'_>) -> Self {
                let most = match size_of::<T>() {
                    1..=2 if maker.dice.one_in(8) => 400,
                    ..=16 => 13,
                    _ => 4,
                };
                (0..maker.dice.below(most) * if most == 400 { 2 } else { 1 }).map(|_| T::make(maker)).collect()
            }
            fn plain(&self) -> Tree {
                seq(self.iter().map(T::plain))
            }
            fn change(&mut self, maker: &mut Maker<'_>) {
                let mut items = Vec::from_iter(std::mem::take(self));
                change_items(&mut items, maker);
                // Built from the back, a deque has another place in its ring.
                let mut ring = VecDeque::with_capacity(7);
                items.into_iter().rev().for_each(|item| ring.push_front(item));
                *self = ring.into_iter().collect();
            }
        }
    )*};
}

sequences!(Vec, VecDeque, LinkedList);

macro_rules! bags {
    ($($name:ident),*) => {$(
        impl Plain for $name<i8> {
            fn make(maker: &mut Maker<'_>) -> Self {
                maker.dice.many(8, number)
            }
            fn plain(&self) -> Tree {
                let count = |element: &i8| Tree::Count(self.iter().filter(|other| *other == element).count());
                Tree::Map(Keys::Numbers, self.iter().map(|element| (Key::Number(*element), count(element))).collect())
            }
            fn change(&mut self, maker: &mut Maker<'_>) {
                let element = number(maker.dice);
                match maker.dice.below(3) {
                    0 => *self = Vec::from_iter(std::mem::take(self)).into_iter().rev().collect(),
                    1 => self.extend([element]),
                    _ => self.retain(|other| *other != element),
                }
            }
        }
    )*};
}

bags!(HashSet, BTreeSet, BinaryHeap);

macro_rules! maps {
    ($($name:ident<$key:ty>, $keys:ident, |$dice:ident| $make:expr, |$held:pat_param| $plain:expr;)*) => {$(
        impl<T: Plain> Plain for $name<$key, T> {
            fn make(maker: &mut Maker<'_>) -> Self {
                (0..maker.dice.below(6)).map(|_| ({ let $dice = &mut *maker.dice; $make }, T::make(maker))).collect()
            }
            fn plain(&self) -> Tree {
                Tree::Map(Keys::$keys, self.iter().map(|($held, value)| ($plain, value.plain())).collect())
            }
            fn change(&mut self, maker: &mut Maker<'_>) {
                let present = self.keys().collect::<BTreeSet<_>>().into_iter().nth(maker.dice.below(self.len())).cloned();
                match (maker.dice.below(6), present) {
                    (0, _) => *self = std::mem::take(self).into_iter().collect(),
                    (1, Some(key)) => drop(self.remove(&key)),
                    (2, _) | (_, None) => drop(self.insert({ let $dice = &mut *maker.dice; $make }, T::make(maker))),
                    (_, Some(key)) => self.get_mut(&key).unwrap().change(maker),
                }
            }
        }
    )*};
}

maps! {
    HashMap<i8>, Numbers, |dice| number(dice), |key| Key::Number(*key);
    HashMap<String>, Texts, |dice| text(dice), |key| Key::Text(key.clone());
    BTreeMap<String>, Texts, |dice| text(dice), |key| Key::Text(key.clone());
    HashMap<(i8, String)>, Pairs, |dice| (number(dice), text(dice)), |(number, text)| Key::Pair(*number, text.clone());
}

macro_rules! wrappers {
    ($([$($generics:tt)*] $ty:ty: |$maker:ident| $make:expr, |$this:ident| $plain:expr, $change:expr;)*) => {$(
        impl<$($generics)*> Plain for $ty {
            fn make($maker: &mut Maker<'_>) -> Self {
                $make
            }
            fn plain(&self) -> Tree {
                let $this = self;
                $plain
            }
            fn change(&mut self, $maker: &mut Maker<'_>) {
                let $this = self;
                $change;
            }
        }
    )*};
}

wrappers! {
    [T: Plain] Box<T>: |maker| Self::new(T::make(maker)), |this| (**this).plain(), (**this).change(maker);
    [] Cell<u8>: |maker| Self::new(u8::make(maker)), |this| this.get().plain(), this.get_mut().change(maker);
    [] Mutex<Node>: |maker| Self::new(Node::make(maker)), |this| this.lock().unwrap().plain(), this.get_mut().unwrap().change(maker);
    [A: Plain, B: Plain] (A, B): |maker| (A::make(maker), B::make(maker)), |this| Tree::Record(vec![("0", this.0.plain()), ("1", this.1.plain())]),
        if maker.dice.one_in(2) { this.0.change(maker) } else { this.1.change(maker) };
    [T: Plain, const N: usize] [T; N]: |maker| std::array::from_fn(|_| T::make(maker)), |this| seq(this.iter().map(T::plain)), this[maker.dice.below(N)].change(maker);
    [T: Plain] Option<T>: |maker| (!maker.dice.one_in(3)).then(|| T::make(maker)), |this| Tree::Option(this.as_ref().map(|some| Box::new(some.plain()))),
        match this { Some(some) if !maker.dice.one_in(3) => some.change(maker), _ => *this = Self::make(maker) };
    [T: Plain] Grid<T>: |maker| Self { cells: Plain::make(maker) }, |this| {
        let rows = this.cells.chunks(3).enumerate().map(|(x, row)| (Key::Position(x), seq(row.iter().map(T::plain))));
        Tree::Record(vec![("cells", Tree::Map(Keys::Rows, rows.collect()))])
    }, this.cells.change(maker);
    [] Getters: |maker| Self(Plain::make(maker), Plain::make(maker)), |this| Tree::Record(vec![("items", this.0.plain()), ("entries", this.1.plain()), ("copy", this.1.plain())]),
        if maker.dice.one_in(2) { this.0.change(maker) } else { this.1.change(maker) };
    [] Rc<RefCell<Node>>: |maker| maker.share(), |this| Tree::Shared(Address(Rc::as_ptr(this).addr()), this.borrow().plain().into()), match Rc::get_mut(this) {
        // The same value at another address.
        Some(node) if maker.dice.one_in(4) => *this = Rc::new(RefCell::new(node.replace(Node::Byte(0)))),
        None if maker.dice.one_in(4) => *this = maker.share(),
        _ => this.borrow_mut().change(maker),
    };
}

impl Maker<'_> {
    fn share(&mut self) -> Rc<RefCell<Node>> {
        if let Some(earlier) = self.shared.get(self.dice.below(self.shared.len() + 1)) {
            self.has_aliases = true;
            return Rc::clone(earlier);
        }
        let node = Rc::new(RefCell::new(Node::make(self)));
        self.shared.extend(self.may_share.then(|| Rc::clone(&node)));
        node
    }
}

#[derive(Model)]
pub struct Grid<T> {
    #[model(rows = 3)]
    cells: Vec<T>,
}

pub struct Getters(Vec<Node>, HashMap<i8, String>);

#[model]
impl Getters {
    fn items(&self) -> impl Iterator<Item = &Node> {
        self.0.iter()
    }

    #[model(as = AsMap)]
    fn entries(&self) -> impl Iterator<Item = (i8, &String)> {
        self.1.iter().map(|(key, value)| (*key, value))
    }

    /// A new map each time, in another order.
    fn copy(&self) -> HashMap<i8, Rc<str>> {
        self.1.iter().map(|(key, value)| (*key, value.as_str().into())).collect()
    }
}
