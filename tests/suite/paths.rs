//! The language of frames.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Mutex;

use frame_assert::{Model, assert_frame, frame};

use crate::support::{NONE, changes, paths};

#[derive(Clone, Default, Model)]
struct Account {
    balance: i64,
    tags: Vec<String>,
}

#[derive(Default, Model)]
struct All {
    items: Vec<u8>,
    rows: Vec<Account>,
    grid: Vec<Vec<u8>>,
    accounts: HashMap<String, Account>,
    numbered: BTreeMap<i64, u8>,
    points: HashMap<(usize, String), u8>,
    letters: BTreeMap<char, u8>,
    set: BTreeSet<u8>,
    pair: (u8, (u8, u8)),
    current: Option<Box<Account>>,
    shared: Rc<RefCell<Mutex<VecDeque<Account>>>>,
}

fn all() -> All {
    All {
        items: vec![0; 6],
        rows: vec![Account::default(); 3],
        grid: vec![vec![0; 3]; 3],
        accounts: ["ann", "bob", "cy"].map(|name| (name.to_owned(), Account::default())).into(),
        numbered: (-3..3).map(|key| (key, 0)).collect(),
        points: [(0, "a"), (0, "b"), (1, "a")].map(|(x, y)| ((x, y.to_owned()), 0)).into(),
        letters: [('*', 0), ('a', 0)].into(),
        set: [1, 2].into(),
        current: Some(Box::default()),
        shared: Rc::new(RefCell::new(Mutex::new([Account::default()].into()))),
        ..All::default()
    }
}

impl All {
    fn account(&mut self, name: &str) -> &mut Account {
        self.accounts.entry(name.to_owned()).or_default()
    }
}

/// Under one frame, as an attribute and as a macro: an edit that it allows, and some that it does not.
macro_rules! cases {
    ($($name:ident($($argument:ident: $ty:ty = $value:expr),*) [$($frame:tt)*] |$all:ident| $allowed:expr $(, $fault:expr => [$($path:expr),*])*;)*) => {$(
        impl All {
            #[frame($($frame)*)]
            fn $name(&mut self, $($argument: $ty,)* edit: &dyn Fn(&mut Self)) {
                let _ = ($(&$argument,)*);
                edit(self);
            }
        }

        #[test]
        fn $name() {
            let judge = |edit: &dyn Fn(&mut All)| {
                $(let $argument: $ty = $value;)*
                let mut value = all();
                let found = paths(|| assert_frame!(value, $($frame)* => edit(&mut value)));
                assert_eq!(found, paths(|| all().$name($($argument,)* edit)));
                found
            };
            assert_eq!(judge(&|$all| { let _ = $allowed; }), NONE);
            $(assert_eq!(judge(&|$all| { let _ = $fault; }), [$($path),*]);)*
        }
    )*};
}

cases! {
    part() [items, self.set] |all| (all.items.clear(), all.set.clear()), all.pair.0 = 1 => ["pair.0"];
    quoted(i: usize = 1) ["items[i], pair.0"] |all| (all.items[1], all.pair.0) = (1, 1), all.items[2] = 1 => ["items[2]"];
    tuple_parts() [pair.1.0] |all| all.pair.1.0 = 1, all.pair.1.1 = 1 => ["pair.1.1"];
    every_part() [pair.1.*, current.*] |all| (all.pair.1 = (1, 1), all.current.as_mut().unwrap().balance = 1), all.current = None => ["current"];
    anything() [*] |all| *all = All::default();
    itself() [self] |all| *all = All::default();
    several_keys(from: &str = "ann", to: String = "bob".into()) [accounts[from, to].balance]
        |all| (all.account("ann").balance = 1, all.account("bob").balance = 1),
        all.account("cy").balance = 1 => [r#"accounts["cy"].balance"#],
        all.account("ann").tags.push(String::new()) => [r#"accounts["ann"].tags[0]"#],
        all.accounts.remove("bob") => [r#"accounts["bob"]"#];
    set_element(element: u8 = 3) [set[element, 1]] |all| (all.set.insert(3), all.set.remove(&1)), all.set.remove(&2) => ["set[2]"];
    point_of_a_grid(x: u8 = 1, y: i64 = 2) [grid[(x, y)]] |all| all.grid[1][2] = 1, all.grid[2][1] = 1 => ["grid[2][1]"], all.grid[1].push(0) => ["grid[1][3]"];
    point_in_a_variable(point: (usize, usize) = (1, 2)) [grid[point]] |all| all.grid[1][2] = 1, all.grid[1][1] = 1 => ["grid[1][1]"];
    point_in_two_steps() [grid[1][2]] |all| all.grid[1][2] = 1, all.grid[1][1] = 1 => ["grid[1][1]"];
    row(x: usize = 1) [grid[(x, *)]] |all| all.grid[1] = vec![1; 5], all.grid[0][1] = 1 => ["grid[0][1]"];
    column(y: usize = 1) ["grid[('*', y)]"] |all| all.grid.iter_mut().for_each(|row| row[1] = 1), all.grid[1][0] = 1 => ["grid[1][0]"];
    tuple_key(name: &str = "a") [points[(0, name)]] |all| all.points.remove(&(0, "a".into())), all.points.remove(&(1, "a".into())) => [r#"points[(1, "a")]"#];
    tuple_key_with_wildcard() [points[(0, *)]] |all| all.points.retain(|key, _| key.0 != 0), all.points.clear() => [r#"points[(1, "a")]"#];
    star_as_a_character() [letters['*']] |all| all.letters.remove(&'*'), all.letters.remove(&'a') => ["letters['a']"];
    field_of_every_element() [rows[*].balance]
        |all| all.rows.iter_mut().for_each(|row| row.balance = 1),
        all.rows.pop() => ["rows[2]"], all.rows.push(Account::default()) => ["rows[3]"];
    range(a: usize = 1, b: u8 = 3) [items[a..b]] |all| all.items[1..3].fill(1), all.items.fill(1) => ["items[0]", "items[3]", "items[4]", "items[5]"];
    open_range(n: usize = 5) [items[n.., ..=0]] |all| (all.items[0] = 1, all.items.extend([1, 1])), all.items.truncate(4) => ["items[4]"];
    range_out_of_bounds(a: i64 = -9) [items[a..1, 5..99_999_999_999, 4..2]] |all| (all.items[0], all.items[5]) = (1, 1), all.items[3] = 1 => ["items[3]"];
    range_in_a_variable(range: std::ops::Range<usize> = 1..3) [items[range]] |all| all.items[2] = 1, all.items[3] = 1 => ["items[3]"];
    range_in_a_tuple(y: usize = 0) [grid[(0..2, y)]] |all| (all.grid[0][0], all.grid[1][0]) = (1, 1), all.grid[2][0] = 1 => ["grid[2][0]"];
    range_of_keys() [numbered[-2..=0, 7..]] |all| (all.numbered.remove(&-2), all.numbered.insert(9, 0)), all.numbered.clear() => ["numbered[-3]", "numbered[1]", "numbered[2]"];
    keys_in_a_variable(names: Vec<&str> = vec!["ann", "dee"]) [accounts[in names]]
        |all| (all.accounts.remove("ann"), all.account("dee")), all.accounts.remove("bob") => [r#"accounts["bob"]"#];
    keys_in_a_reference(ids: &[usize] = &[0, 2]) [rows[in ids].balance, items[in &[1, 3]]] |all| (all.rows[2].balance, all.items[3]) = (1, 1), all.rows[1].balance = 1 => ["rows[1].balance"];
    keys_in_an_option(len: usize = 6) [items[in len.checked_sub(1)]] |all| all.items.pop(), all.items.truncate(4) => ["items[4]"];
    many_keys() [numbered[in (0..100).map(|key| key * 2_i64)], items[in (0..100).step_by(2)]]
        |all| (all.numbered.insert(50, 0), all.items[4] = 1), (all.numbered.insert(51, 0), all.items[3] = 1) => ["items[3]", "numbered[51]"];
    any_one_key(key: i64 = 9) [numbered[key, ?]]
        |all| (all.numbered.insert(9, 0), all.numbered.remove(&1)), all.numbered.retain(|key, _| *key < 1) => ["numbered[1]", "numbered[2]"];
    any_one_then_a_part() [rows[?].balance] |all| all.rows[1].balance = 1, all.rows.pop() => ["rows[2]"];
    through_an_option() [current.balance] |all| all.current.as_mut().unwrap().balance = 1, all.current = None => ["current"];
    through_pointers_and_cells() [shared[0].balance]
        |all| all.shared.borrow().lock().unwrap()[0].balance = 1, all.shared.borrow().lock().unwrap().clear() => ["shared[0]"];
}

impl All {
    #[frame(items[self.items.len()])]
    fn push(&mut self, count: usize) {
        self.items.extend(vec![7; count]);
    }

    #[frame(rows[result].tags[tag])]
    fn tag(&mut self, tag: usize, row: usize, claimed: usize) -> usize {
        self.rows[row].tags.push("new".into());
        claimed
    }

    #[frame(items[0])]
    #[frame("pair")]
    fn added_up(&mut self, index: usize) {
        (self.items[0], self.items[index], self.pair.0) = (1, 1, 1);
    }
}

#[test]
fn a_key_is_evaluated_before_the_body() {
    all().push(0);
    all().push(1);
    assert_eq!(changes(|| all().push(2)), ["items[7]: (absent) -> 7"]);
}

#[test]
fn a_key_may_come_from_the_result() {
    assert_eq!(all().tag(0, 1, 1), 1);
    assert_eq!(paths(|| all().tag(0, 1, 2)), ["rows[1].tags[0]"]);
    assert_eq!(paths(|| all().tag(1, 1, 1)), ["rows[1].tags[0]"]);
}

#[test]
fn attributes_add_up() {
    all().added_up(0);
    assert_eq!(paths(|| all().added_up(1)), ["items[1]"]);
}

#[test]
fn keys_on_the_model_go_to_its_only_part() {
    #[derive(Model)]
    struct Only(Vec<(u8, u8)>);
    let (mut only, index) = (Only(vec![(0, 0); 2]), 1);
    assert_frame!(only, [index].0 => only.0[1].0 = 1);
    assert_frame!(only, 0[index].1 => only.0[1].1 = 1);
    assert_frame!(only, 0.* => only.0[0].1 = 1);
    assert_eq!(paths(|| assert_frame!(only, [index] => only.0[0].0 = 1)), ["0[0].0"]);
}
