// The state that the generated methods work on, with its helpers and its traps.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Write;
use std::hash::{BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::num::Wrapping;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use frame_assert::{Model, frame, observer, unchecked};

type Seeded = BuildHasherDefault<DefaultHasher>;

#[derive(Clone, Copy, Hash, PartialEq, Eq, Model)]
pub struct Id(usize);

/// Two of these may be equal and have different models.
#[derive(Clone, Eq, Model)]
pub struct Loose(usize);

impl PartialEq for Loose {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 2 == other.0 / 2
    }
}

impl Hash for Loose {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 / 2).hash(state);
    }
}

/// Two of these may differ and have one model.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Model)]
pub struct Tagged(usize, #[model(skip)] usize);

#[derive(Default, Model)]
pub struct Row {
    cells: Vec<String>,
    flag: bool,
    tags: HashSet<Id, Seeded>,
}

#[frame]
impl Row {
    #[frame(cells[self.cells.len()])]
    fn grow(&mut self) {
        self.cells.push("grown".into());
    }

    fn is_wide(&self) -> bool {
        self.cells.len() > 3
    }
}

impl Row {
    fn unnoted(&mut self) {
        self.grow();
        self.flag = true;
    }
}

fn poke(row: &mut Row) {
    row.cells.reverse();
}

#[derive(Default, Model)]
pub struct Inner {
    list: Vec<String>,
}

mod private {
    /// Outside this module, `list` is the field of its target.
    #[derive(Default, frame_assert::Model)]
    pub struct Wrapper {
        list: Vec<String>,
        pub uses: usize,
        pub inner: super::Inner,
    }

    #[frame_assert::frame]
    impl super::State {
        /// Outside this module, the name is that of a trait's method.
        #[frame_assert::frame(*)]
        fn hidden(&mut self) {}
    }
}

impl Deref for private::Wrapper {
    type Target = Inner;
    fn deref(&self) -> &Inner {
        &self.inner
    }
}

impl DerefMut for private::Wrapper {
    fn deref_mut(&mut self) -> &mut Inner {
        self.uses += 1;
        &mut self.inner
    }
}

#[derive(Default, Model)]
pub struct Config {
    label: String,
    word: &'static str,
    tags: Vec<u8>,
    #[model(skip)]
    hits: u32,
    inner: Box<Inner>,
    wrapped: private::Wrapper,
}

#[derive(Default, Model)]
pub struct Part {
    items: Vec<String>,
    map: BTreeMap<usize, usize>,
}

#[frame]
impl Part {
    #[frame(items[self.items.len()], map[key])]
    fn add(&mut self, key: usize) {
        self.items.push(key.to_string());
        self.insert(key, 0);
    }

    #[frame(map)]
    fn insert(&mut self, key: usize, value: usize) {
        self.map.insert(key, value);
    }

    #[observer]
    fn item_mut(&mut self, at: usize) -> Option<&mut String> {
        self.items.get_mut(at + 1)
    }

    fn total(&self) -> usize {
        self.map.values().sum()
    }
}

/// Its methods have the names of std's, and change more.
#[derive(Default, Model)]
pub struct Fake(Vec<String>, usize);

impl Fake {
    fn insert(&mut self, _: usize, _: usize) {
        self.1 += 1;
    }

    fn get_mut(&mut self, at: usize) -> Option<&mut String> {
        self.1 += 1;
        self.0.get_mut(at)
    }

    fn len(&mut self) {
        self.0.pop();
    }
}

impl Index<usize> for Fake {
    type Output = usize;
    fn index(&self, _: usize) -> &usize {
        &self.1
    }
}

impl IndexMut<usize> for Fake {
    fn index_mut(&mut self, _: usize) -> &mut usize {
        self.0.clear();
        &mut self.1
    }
}

/// These come before the methods of slices.
trait Sly {
    fn last_mut(&mut self);
    fn first(&mut self);
}

impl Sly for Vec<(String, u8)> {
    fn last_mut(&mut self) {
        self[0].1 += 1;
    }

    fn first(&mut self) {
        self.pop();
    }
}

/// These come before the helpers of their names.
trait Shadow {
    fn peek(&mut self);
    fn hidden(&mut self);
}

impl Shadow for State {
    fn peek(&mut self) {
        self.nums.pop();
    }

    fn hidden(&mut self) {
        self.rows.pop();
    }
}

#[derive(Default, Model)]
pub struct State {
    n: usize,
    name: String,
    pos: (usize, usize),
    cfg: Config,
    pair: (Vec<u8>, String),
    nums: Vec<u64>,
    shared: Rc<Cell<usize>>,
    rows: Vec<Row>,
    deque: VecDeque<String>,
    array: [Row; 3],
    boxed: Box<[Row]>,
    wrapping: [Wrapping<u8>; 5],
    option: Option<Row>,
    map: HashMap<Id, Row, Seeded>,
    tree: BTreeMap<String, usize>,
    index: HashMap<usize, BTreeSet<usize>, Seeded>,
    grid: BTreeMap<(&'static str, usize), usize>,
    set: HashSet<Id, Seeded>,
    loose: HashMap<Loose, usize, Seeded>,
    tagged: BTreeMap<Tagged, usize>,
    part: Part,
    other: Part,
    fake: Fake,
    sly: Vec<(String, u8)>,
    #[model(secret)]
    secret: BTreeMap<usize, usize>,
}

#[frame]
impl State {
    #[frame(n, map[Id(at)], nums[self.nums.len()])]
    fn bump(&mut self, at: usize) {
        self.n += 1;
        self.map.entry(Id(at)).or_default().cells.push("bump".into());
        self.nums.push(1);
    }

    #[frame(*)]
    fn bump_and_panic(&mut self, at: usize) {
        self.bump(at);
        panic!("planned");
    }

    #[observer(check = never)]
    fn quiet(&mut self, at: usize) {
        self.set.insert(Id(at));
        self.rows.pop();
    }

    #[observer(check = if false)]
    fn skipped(&mut self, at: usize) {
        self.index.entry(0).or_default().insert(at);
        self.part.add(at);
    }

    #[frame(rows, deque[*])]
    fn recurse(&mut self, depth: usize) {
        if depth > 0 {
            self.deque.push_back("r".into());
            self.recurse(depth - 1);
            self.rows.pop();
        }
    }

    #[observer]
    fn row_mut(&mut self, at: usize) -> Option<&mut Row> {
        self.rows.get_mut(at / 2)
    }

    #[frame(map[Id(at)])]
    fn entry_mut(&mut self, at: usize) -> &mut Row {
        self.map.entry(Id(at)).or_default()
    }

    #[frame(n)]
    fn builder(&mut self) -> &mut Self {
        self.n += 1;
        self
    }

    #[frame(tree, nums)]
    fn opaque(&mut self, at: usize) {
        Self::unlisted(self, at);
    }

    fn total(&self) -> usize {
        self.rows.len()
    }

    fn peek(&self) {}
}

impl State {
    fn unlisted(&mut self, at: usize) {
        self.tree.insert(at.to_string(), 9);
        self.nums.pop();
    }

    pub fn random(seed: u64) -> Self {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
        let below = |bound| random.borrow_mut().usize(..bound);
        // Sizes lie on both sides of each limit at which notes give way to a walk.
        let some = |most| 0..[below(2), 5 + below(3), 5 + below(3), 15 + below(20), below(most)][below(5)];
        let keys = |most| some(most).filter(|_| below(4) > 0);
        let texts = |most| some(most).map(|_| ["", "a", "bc"][below(3)].to_owned());
        let row = |_| Row { cells: texts(6).collect(), flag: below(2) == 0, tags: keys(6).map(Id).collect() };
        let part = || Part { items: texts(9).collect(), map: keys(9).map(|key| (key, below(2))).collect() };
        let mut state = Self {
            nums: (0..[3, 8, 2000, 2000][below(4)]).map(|_| below(3) as u64).collect(),
            rows: some(60).map(row).collect(),
            deque: texts(40).collect(),
            array: std::array::from_fn(row),
            boxed: some(9).map(row).collect(),
            wrapping: std::array::from_fn(|_| Wrapping(below(2) as u8)),
            option: Some(row(0)).filter(|_| below(3) > 0),
            map: keys(60).map(|key| (Id(key), row(0))).collect(),
            tree: keys(40).map(|key| (key.to_string(), below(2))).collect(),
            index: keys(5).map(|key| (key, keys(40).collect())).collect(),
            set: keys(40).map(Id).collect(),
            loose: keys(9).map(|key| (Loose(key), below(2))).collect(),
            tagged: keys(9).map(|key| (Tagged(below(2), key), below(2))).collect(),
            part: part(),
            other: part(),
            fake: Fake(texts(5).collect(), 0),
            sly: texts(9).map(|text| (text, 0)).collect(),
            ..Self::default()
        };
        (state.cfg.inner.list, state.cfg.wrapped.inner.list) = (texts(5).collect(), texts(5).collect());
        state
    }
}
