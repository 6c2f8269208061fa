//! One frame on many states, checked three ways. Every body goes through a helper method that takes no notes, so
//! nothing is proved and the whole state is walked.

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

use frame_assert::{Model, frame};

use crate::timing::{is_wanted, must_fail, race, repeat, spelt};

#[derive(Clone, Copy, PartialEq, Model)]
pub enum Player {
    Black,
    White,
}

#[derive(Clone, PartialEq, Model)]
pub struct Account {
    pub owner: String,
    pub balance: u64,
    pub is_open: bool,
}

pub fn account(number: usize) -> Account {
    Account { owner: format!("owner {number}"), balance: 0, is_open: true }
}

#[derive(Clone, Copy, PartialEq, Model)]
struct Padded {
    id: u64,
    weight: u32,
    kind: u8,
}

#[derive(Clone, PartialEq, Model)]
struct Tree {
    value: u64,
    left: Option<Box<Tree>>,
    right: Option<Box<Tree>>,
}

fn tree(nodes: usize) -> Tree {
    let child = || (nodes > 1).then(|| Box::new(tree(nodes / 2)));
    Tree { value: 0, left: child(), right: child() }
}

#[derive(Clone, PartialEq, Model)]
enum Event {
    Idle,
    Moved { x: i32, y: i32 },
    Said(String),
}

fn event(number: usize) -> Event {
    [Event::Idle, Event::Moved { x: 1, y: 2 }, Event::Said(format!("event {number}"))][number % 3].clone()
}

#[expect(clippy::unnecessary_wraps, reason = "it maps a place to a place")]
fn other(place: Option<Player>) -> Option<Player> {
    Some(if place == Some(Player::Black) { Player::White } else { Player::Black })
}

/// Each state says how it is made, what its frame is, the edit that the frame allows, and a fault.
/// A careful person checks by hand with one clone, into which `patch` copies what may change.
macro_rules! states {
    ($($module:ident $title:literal $sizes:tt {
        |$len:ident, $names:ident| $($(#[$mark:meta])? $field:ident: $ty:ty = $make:expr),*;
        |$number:ident| $key:ident: $key_ty:ty = $choose:expr, [$($frame:tt)*],
        |$this:ident, $old:ident| $edit:expr, $patch:expr, $fault:expr
    })*) => {
        $(#[allow(unused_variables, clippy::wildcard_imports, clippy::clone_on_copy, clippy::assigning_clones)]
        mod $module {
            use super::*;

            #[derive(Clone, PartialEq, Model)]
            struct State { $($(#[$mark])? $field: $ty),* }

            impl State {
                #[inline(never)]
                fn work(&mut self, $key: $key_ty, is_faulty: bool) {
                    let $this = self;
                    $edit;
                    if is_faulty {
                        $fault;
                    }
                }

                fn is_patched(&self, $old: &mut Self, $key: $key_ty) -> bool {
                    let $this = self;
                    $patch;
                    *$old == *self
                }

                #[frame($($frame)*)]
                fn framed(&mut self, $key: $key_ty, is_faulty: bool) {
                    self.work($key, is_faulty);
                }

                fn by_hand(&mut self, $key: $key_ty, is_faulty: bool) {
                    let mut old = self.clone();
                    self.work($key, is_faulty);
                    assert!(self.is_patched(&mut old, $key));
                }

                #[contracts::ensures(self.is_patched(&mut { old(self.clone()) }, key))]
                fn with_contracts(&mut self, key: $key_ty, is_faulty: bool) {
                    self.work(key, is_faulty);
                }
            }

            pub fn time($len: usize) -> [f64; 3] {
                let $names: Vec<_> = (0..$len).map(|number| format!("name {number}")).collect();
                let state = State { $($field: $make),* };
                let key = |$number: usize| -> $key_ty { $choose };
                for check in [State::framed, State::by_hand, State::with_contracts] {
                    must_fail(|| check(&mut state.clone(), key(0), true));
                }
                let [mut a, mut b, mut c] = [state.clone(), state.clone(), state];
                race([
                    &mut repeat(|number| black_box(&mut a).framed(key(number), false)),
                    &mut repeat(|number| black_box(&mut b).by_hand(key(number), false)),
                    &mut repeat(|number| black_box(&mut c).with_contracts(key(number), false)),
                ])
            }
        })*

        const STATES: &[(&str, &[usize], fn(usize) -> [f64; 3])] = &[$(($title, &$sizes, $module::time)),*];
    };
}

states! {
    board "15 × 15 board" [225] {
        |len, names| #[model(rows = 15)] places: Vec<Option<Player>> = vec![None; len];
        |number| at: (usize, usize) = (number % 14, number % 13), [[at]],
        |this, old| this.places[at.0 * 15 + at.1] = other(this.places[at.0 * 15 + at.1]),
        old.places[at.0 * 15 + at.1] = this.places[at.0 * 15 + at.1], this.places[224] = Some(Player::White)
    }
    numbers "`Vec<u64>`" [100, 100_000] {
        |len, names| items: Vec<u64> = vec![1; len];
        |number| at: usize = number % len, [items[at]],
        |this, old| this.items[at] += 1, old.items[at] = this.items[at], this.items[9] += 1
    }
    strings "`Vec<String>`" [100, 10_000] {
        |len, names| items: Vec<String> = names.clone();
        |number| at: usize = number % len, [items[at]],
        |this, old| flip(&mut this.items[at]), old.items[at].clone_from(&this.items[at]), this.items[9].clear()
    }
    accounts "`HashMap<u64, Account>`" [100, 10_000] {
        |len, names| accounts: HashMap<u64, Account> = (0..len).map(|id| (id as u64, account(id))).collect();
        |number| id: u64 = (number % len) as u64, [accounts[id].balance],
        |this, old| this.accounts.get_mut(&id).unwrap().balance += 1,
        old.accounts.get_mut(&id).unwrap().balance = this.accounts[&id].balance, this.accounts.get_mut(&0).unwrap().is_open = false
    }
    counts "`HashMap<u64, u64>`" [100, 10_000] {
        |len, names| counts: HashMap<u64, u64> = (0..len).map(|id| (id as u64, 0)).collect();
        |number| id: u64 = (number % len) as u64, [counts[id]],
        |this, old| *this.counts.get_mut(&id).unwrap() += 1, old.counts.insert(id, this.counts[&id]), this.counts.remove(&9)
    }
    sorted "`BTreeMap<String, u64>`" [100, 10_000] {
        |len, names| counts: BTreeMap<String, u64> = names.iter().map(|name| (name.clone(), 0)).collect();
        |number| name: &str = &names[number % len], [counts[name]],
        |this, old| *this.counts.get_mut(name).unwrap() += 1, *old.counts.get_mut(name).unwrap() = this.counts[name], this.counts.pop_last()
    }
    named "`HashMap<String, String>`" [100, 10_000] {
        |len, names| values: HashMap<String, String> = names.iter().map(|name| (name.clone(), name.clone())).collect();
        |number| name: &str = &names[number % len], [values[name]],
        |this, old| flip(this.values.get_mut(name).unwrap()), old.values.get_mut(name).unwrap().clone_from(&this.values[name]), this.values.remove("name 9")
    }
    padded "`Vec` of padded structs" [100, 10_000] {
        |len, names| items: Vec<Padded> = vec![Padded { id: 1, weight: 2, kind: 3 }; len];
        |number| at: usize = number % len, [items[at].id],
        |this, old| this.items[at].id += 1, old.items[at].id = this.items[at].id, this.items[9].kind += 1
    }
    events "`Vec` of enums with data" [100, 10_000] {
        |len, names| items: Vec<Event> = (0..len).map(event).collect();
        |number| at: usize = number % (len / 3) * 3 + 1, [items[at].Moved.x],
        |this, old| if let Event::Moved { x, .. } = &mut this.items[at] { *x += 1 },
        if let (Event::Moved { x: was, .. }, Event::Moved { x, .. }) = (&mut old.items[at], &this.items[at]) { *was = *x }, this.items[2] = Event::Idle
    }
    nested "`BTreeMap<u32, Vec<Vec<u32>>>`" [20, 1000] {
        |len, names| groups: BTreeMap<u32, Vec<Vec<u32>>> = (0..).take(len).map(|id| (id, vec![vec![0; 8]; 4])).collect();
        |number| id: u32 = u32::try_from(number % len).unwrap(), [groups[id][(1, 2)]],
        |this, old| this.groups.get_mut(&id).unwrap()[1][2] += 1, old.groups.get_mut(&id).unwrap()[1][2] = this.groups[&id][1][2], this.groups.pop_last()
    }
    boxed "Boxed tree" [127, 8191] {
        |len, names| root: Tree = tree(len);
        |number| by: u64 = number as u64, [root.value],
        |this, old| this.root.value ^= by, old.root.value = this.root.value, this.root.left = None
    }
    small "Three small fields: a number, a name, a flag" [3] {
        |len, names| count: u64 = 0, name: String = names[0].clone(), is_open: bool = true;
        |number| by: u64 = number as u64, [count],
        |this, old| this.count ^= by, old.count = this.count, this.is_open = false
    }
    scalars "Three small fields, all numbers" [3] {
        |len, names| count: u64 = 0, limit: u32 = 0, level: u8 = 0;
        |number| by: u64 = number as u64, [count],
        |this, old| this.count ^= by, old.count = this.count, this.level += 1
    }
}

/// Makes a text longer or shorter, in turn.
fn flip(text: &mut String) {
    if text.ends_with('!') { text.truncate(text.len() - 1) } else { text.push('!') }
}

pub fn table() {
    println!("\n| State | Size | This crate | By hand | `contracts` | Times faster |\n|---|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for &(title, sizes, time) in STATES {
        for &size in sizes.iter().filter(|size| is_wanted(&format!("{title} {size}."))) {
            let times = time(size);
            let ([ours, by_hand, contracts], ratio) = (times.map(spelt), times[1].min(times[2]) / times[0]);
            println!("| {title} | {size} | {ours} | {by_hand} | {contracts} | {ratio:.2} |");
            ratios.extend((size > 3).then(|| ratio.ln()));
        }
    }
    if let Ok(count @ 1..) = u32::try_from(ratios.len()) {
        println!(
            "| **Geometric mean, without the three small fields** | | | | | **{:.2}** |",
            (ratios.iter().sum::<f64>() / f64::from(count)).exp()
        );
    }
}
