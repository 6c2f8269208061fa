//! `#[derive(Model)]` and its options.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use frame_assert::adapt::Identity;
use frame_assert::{Describer, Model, Snapshot, assert_frame, frame, observer, shape};

use crate::support::{NONE, changes, edit, paths, report};

#[derive(Default, Model)]
struct Point {
    x: i32,
    y: i32,
}

struct Handle(u8);

#[test]
fn every_field_is_a_part() {
    #[derive(Model)]
    struct Pair(u8, String);
    #[derive(Model)]
    struct Unit;
    assert_eq!(edit(Point::default(), |point| point.y = -2), ["y: 0 -> -2"]);
    assert_eq!(edit(Pair(1, "a".into()), |pair| pair.1.push('b')), [r#"1: "a" -> "ab""#]);
    assert_eq!(format!("{:?}", Snapshot::of(&Unit)), "Unit");
}

#[test]
fn a_bare_mark_leaves_out_unmarked_fields() {
    #[derive(Model)]
    struct Marked {
        #[model]
        a: u8,
        #[model(group = others)]
        b: u8,
        handle: Handle,
    }
    let new = || Marked { a: 0, b: 0, handle: Handle(0) };
    assert_eq!(edit(new(), |marked| (marked.a, marked.b, marked.handle.0) = (1, 2, 3)), ["a: 0 -> 1", "b: 0 -> 2"]);
}

#[test]
fn a_skipped_field_is_not_a_part() {
    #[derive(Model)]
    struct Cached(u8, #[model(skip)] Handle);
    assert_eq!(edit(Cached(0, Handle(0)), |cached| cached.1.0 = 1), NONE);
    assert_eq!(edit(Cached(0, Handle(0)), |cached| cached.0 = 1), ["0: 0 -> 1"]);
}

#[test]
fn abstraction_functions_give_the_parts() {
    #[derive(Model)]
    struct Stack {
        #[model(value = &self.slots[..self.len], ty = &[u8], name = items)]
        slots: [u8; 4],
        #[model("self.len % 2")]
        len: usize,
        #[model(value = self.flags & 1 != 0, name = open)]
        #[model(value = self.flags & 2 != 0, name = dirty)]
        flags: u8,
    }
    let new = || Stack { slots: [1, 2, 3, 4], len: 2, flags: 0 };
    assert_eq!(edit(new(), |stack| (stack.slots[3], stack.flags) = (9, 4)), NONE);
    assert_eq!(edit(new(), |stack| stack.len = 4), ["items[2]: (absent) -> 3", "items[3]: (absent) -> 4"]);
    let mut stack = new();
    assert_frame!(stack, items[1], open => (stack.slots[1], stack.flags) = (7, 1));
    assert_eq!(
        changes(|| assert_frame!(stack, items[1], open => (stack.slots[0], stack.flags) = (7, 2))),
        ["items[0]: 1 -> 7", "dirty: false -> true"]
    );
}

#[test]
fn rows_make_a_grid_of_a_flat_sequence() {
    #[derive(Model)]
    struct Grid<T> {
        #[model(rows = self.width)]
        cells: Vec<T>,
        #[model(skip)]
        width: usize,
    }
    fn exercise<T: Model + From<u8>>() {
        let mut grid = Grid { cells: (0..12).map(T::from).collect(), width: 4 };
        assert_frame!(grid, [(1, 2)] => grid.cells[6] = T::from(50));
        assert_frame!(grid, [(*, 3)] => (grid.cells[3], grid.cells[11]) = (T::from(51), T::from(52)));
        assert_frame!(grid, [2] => grid.cells[8] = T::from(53));
        assert_eq!(paths(|| assert_frame!(grid, [(1, 2)] => grid.cells[9] = T::from(54))), ["cells[2][1]"]);
        assert_eq!(paths(|| assert_frame!(grid, [(1, 2)] => grid.cells.push(T::from(55)))), ["cells[3][0]"]);
        grid.width = 0;
        assert_eq!(paths(|| assert_frame!(grid, [(0, 2)] => grid.cells[1] = T::from(56))), ["cells[0][1]"]);
    }
    exercise::<u8>();
    exercise::<Option<u8>>();
}

#[derive(Model)]
enum State<T> {
    Idle,
    Running { ticks: u32, job: T },
    Done(T, #[model(skip)] Handle),
}

#[test]
fn enums_have_their_variants_for_parts() {
    let mut state = State::Running { ticks: 0, job: 'a' };
    assert_frame!(state, Running.ticks => state = State::Running { ticks: 1, job: 'a' });
    assert_eq!(
        changes(|| assert_frame!(state, Running.ticks => state = State::Running { ticks: 2, job: 'b' })),
        ["Running.job: 'a' -> 'b'"]
    );
    assert_eq!(
        changes(|| assert_frame!(state, Running.ticks => state = State::Idle)),
        ["self: Running { ticks: 2, job: 'b' } -> Idle"]
    );
    assert_frame!(state, Idle, Done => state = State::Done('c', Handle(0)));
    assert_frame!(state => if let State::Done(_, handle) = &mut state { handle.0 = 1 });
    assert_eq!(paths(|| assert_frame!(state, Done => state = State::Idle)), ["self"]);
}

#[test]
fn generic_and_borrowing_types_need_no_other_trait() {
    #[derive(Model)]
    struct Window<'a, 'b, T: ?Sized, I: Iterator, const N: usize> {
        text: &'a T,
        counts: &'b mut [u8; N],
        next: Option<I::Item>,
        #[model(skip)]
        _rest: I,
    }
    let (text, mut counts) = (String::from("ab"), [0; 2]);
    let window = Window { text: text.as_str(), counts: &mut counts, next: None, _rest: text.chars() };
    assert_eq!(
        edit(window, |window| (window.counts[1], window.next) = (1, Some('a'))),
        ["counts[1]: 0 -> 1", "next: None -> Some('a')"]
    );
}

#[test]
fn recursive_packed_empty_and_raw_named_types_derive() {
    #[derive(Model)]
    enum Tree<T> {
        Leaf(T),
        Fork(Vec<Tree<T>>, Option<Box<Self>>),
    }
    #[derive(Model)]
    #[repr(C, packed)]
    struct Packed(u8, u64);
    #[derive(Model)]
    enum Never {}
    #[derive(Model)]
    struct Raw {
        r#type: Option<Never>,
        r#fn: u8,
        #[cfg(any())]
        gone: Handle,
    }
    let tree = |leaf| Tree::Fork(vec![Tree::Leaf(1)], Some(Box::new(Tree::Leaf(leaf))));
    assert_eq!(edit(tree(2), |old| *old = tree(3)), ["Fork.1.Leaf.0: 2 -> 3"]);
    assert_eq!(edit(Packed(1, 2), |packed| packed.1 = 3), ["1: 2 -> 3"]);
    let mut raw = Raw { r#type: None, r#fn: 0 };
    assert_frame!(raw, r#fn => raw.r#fn = 1);
    assert_eq!(changes(|| assert_frame!(raw, r#type => raw.r#fn = 2)), ["fn: 1 -> 2"]);
}

#[test]
fn a_group_stands_for_its_members() {
    #[derive(Default, Model)]
    struct Game {
        #[model(group = players)]
        first: u8,
        #[model(group = players, group = score)]
        second: u8,
        #[model(group = score)]
        score: u8,
    }
    let mut game = Game::default();
    assert_frame!(game, players => (game.first, game.second) = (1, 1));
    assert_frame!(game, score => (game.second, game.score) = (2, 2));
    assert_eq!(paths(|| assert_frame!(game, players => game.score = 3)), ["score"]);
}

#[derive(Default, Model)]
struct Inner {
    shown: Cell<u8>,
    #[model(view = internal)]
    hidden: Cell<u8>,
}

#[derive(Default, Model)]
struct Outer {
    inner: Vec<Inner>,
    #[model(as = Identity)]
    #[model(view = internal)]
    shared: Rc<Cell<u8>>,
}

impl Outer {
    #[observer]
    fn public(&self, edit: impl FnOnce(&Self)) {
        edit(self);
    }

    #[frame(inner[0].hidden, view = internal)]
    fn internal(&self, edit: impl FnOnce(&Self)) {
        edit(self);
    }
}

#[test]
fn a_view_adds_and_overrides_parts_at_every_depth() {
    let outer = Outer { inner: vec![Inner::default(), Inner::default()], ..Outer::default() };
    outer.public(|outer| (outer.inner[1].hidden.set(1), outer.shared.set(1)).0);
    outer.internal(|outer| outer.inner[0].hidden.set(1));
    assert_eq!(paths(|| outer.internal(|outer| outer.inner[1].hidden.set(2))), ["inner[1].hidden"]);
    assert_eq!(changes(|| outer.internal(|outer| outer.shared.set(2))), ["shared: 1 -> 2"]);
    assert_eq!(paths(|| outer.internal(|outer| outer.inner[0].shown.set(2))), ["inner[0].shown"]);
}

#[derive(Default, Model)]
struct Vault {
    #[model(secret)]
    keys: BTreeMap<String, u32>,
    #[model(secret)]
    #[model(view = internal, value = self.pin.borrow().len())]
    pin: Rc<RefCell<String>>,
    alias: Option<Rc<RefCell<String>>>,
    spare: Option<Box<Vault>>,
}

impl Vault {
    #[frame(keys[name, "hunter2"])]
    fn set(&mut self, name: &str, edit: impl FnOnce(&mut Self)) {
        self.keys.insert(name.into(), 4711);
        edit(self);
    }
}

#[test]
fn a_secret_is_compared_and_never_shown() {
    let mut vault = Vault::default();
    vault.alias = Some(Rc::clone(&vault.pin));
    vault.set("hunter1", |_| ());
    let text = report(|| {
        vault.set("hunter1", |vault| {
            vault.keys.insert("hunter3".into(), 4712);
            vault.pin.replace("hunter4".into());
            vault.spare = Some(Box::new(Vault { keys: vault.keys.clone(), ..Vault::default() }));
        });
    });
    assert!(text.contains("keys: (secret) -> (secret)") && text.contains("pin: (secret) -> (secret)"), "{text}");
    let text = format!("{text} {:?}", Snapshot::of(&vault));
    assert!(!text.contains("hunter") && !text.contains("471"), "{text}");
}

#[derive(Model)]
#[model(unbounded(K, V))]
struct Table<K, V> {
    slots: Vec<Option<V>>,
    index: HashMap<K, (usize, V)>,
}

impl<K, V> Table<K, V> {
    #[frame(slots[0], index[key])]
    fn change(&mut self, key: &K, edit: impl FnOnce(&mut Self, &K)) {
        edit(self, key);
    }
}

#[test]
fn an_unbounded_parameter_is_compared_when_it_is_simple() {
    let mut table = Table { slots: vec![Some("a"), Some("b")], index: HashMap::from([(1, (0, "a")), (2, (1, "b"))]) };
    table.change(&1, |table, key| (table.slots[0], _) = (None, table.index.remove(key)));
    assert_eq!(changes(|| table.change(&1, |table, _| table.slots[1] = Some("c"))), [r#"slots[1]: "b" -> "c""#]);
    assert_eq!(paths(|| table.change(&1, |table, _| table.index.clear())), ["index[2]"]);

    let mut table = Table::<u8, _> { slots: vec![None, Some(Handle(0))], index: HashMap::new() };
    table.change(&1, |table, _| table.slots[1] = Some(Handle(1)));
    assert_eq!(
        changes(|| table.change(&1, |table, _| table.slots[1] = None)),
        ["slots[1]: Some((not compared)) -> None"]
    );
}

#[test]
fn a_model_can_be_written_by_hand() {
    struct Bits(u8);
    impl Model for Bits {
        type Shape = shape::Set<<u8 as Model>::Shape>;
        fn describe(&self, to: Describer<'_, Self::Shape>) {
            to.elements((0..8_u8).filter(|bit| self.0 >> bit & 1 == 1));
        }
    }
    let mut bits = Bits(0);
    assert_frame!(bits, [3] => bits.0 |= 8);
    assert_eq!(changes(|| assert_frame!(bits, [3] => bits.0 = 2)), ["[1]: (absent) -> 1"]);
}

#[test]
fn the_crate_can_go_by_another_path() {
    mod vendor {
        pub use frame_assert as checks;
    }
    #[derive(vendor::checks::Model)]
    #[model(crate = vendor::checks)]
    struct Renamed(u8, u8);
    impl Renamed {
        #[vendor::checks::frame(0, crate = vendor::checks)]
        #[vendor::checks::requires(true, crate = vendor::checks)]
        fn set(&mut self) {
            (self.0, self.1) = (1, 1);
        }
    }
    assert_eq!(paths(|| Renamed(0, 0).set()), ["1"]);
}
