//! What each feature of a frame adds to its cost, and what the compiler's proofs take away.

use std::collections::HashMap;
use std::hint::black_box;

use frame_assert::{Model, frame, model, observer};

use crate::states::{Account, Player, account};
use crate::timing::{is_wanted, must_fail, race, repeat, spelt};

#[derive(Model)]
struct Bank {
    accounts: HashMap<u64, Account>,
    calls: u64,
    limit: u64,
}

impl Bank {
    fn new(len: usize) -> Self {
        let mut accounts = HashMap::with_capacity(2 * len);
        accounts.extend((0..len).map(|id| (id as u64, account(id))));
        Self { accounts, calls: 0, limit: 0 }
    }

    #[inline(never)]
    fn pay(&mut self, id: u64) -> Option<u64> {
        self.accounts.get_mut(&id)?.balance += 1;
        Some(id)
    }

    #[inline(never)]
    fn open_or_close(&mut self, id: u64) {
        if self.accounts.remove(&id).is_none() {
            self.accounts.insert(id, Account { owner: String::new(), balance: 0, is_open: true });
        }
    }

    #[frame(accounts[id].balance)]
    fn plain(&mut self, id: u64, skew: u64) -> Option<u64> {
        self.pay(id + skew)
    }

    #[frame(accounts[id].balance if result.is_some())]
    fn guarded(&mut self, id: u64, skew: u64) -> Option<u64> {
        self.pay(id + skew)
    }

    #[frame(accounts[result].balance)]
    fn by_result(&mut self, id: u64, skew: u64) -> u64 {
        self.pay(id + skew).map_or(0, |_| id)
    }

    #[frame(accounts[id])]
    fn toggle(&mut self, id: u64, skew: u64) {
        self.open_or_close(id + skew);
    }

    #[observer]
    fn count(&self) -> usize {
        self.accounts.len()
    }

    #[frame(calls)]
    fn tick(&mut self, skew: u64) {
        self.calls += 1;
        self.limit += skew;
    }
}

/// The board of the paper, whose model is a map that its observers fill.
struct Observed(Vec<Option<Player>>);

#[model]
impl Observed {
    fn model(&self) -> HashMap<(usize, usize), Option<Player>> {
        (0..15).flat_map(|x| (0..15).map(move |y| ((x, y), self.at(x, y)))).collect()
    }
}

#[derive(Model)]
struct Fielded(#[model(rows = 15)] Vec<Option<Player>>);

#[inline(never)]
fn put(places: &mut [Option<Player>], index: usize) {
    places[index] = if places[index].is_some() { None } else { Some(Player::Black) };
}

impl Fielded {
    #[frame([(x, y)])]
    fn play(&mut self, x: usize, y: usize, skew: usize) {
        put(&mut self.0, x * 15 + y + skew);
    }
}

impl Observed {
    fn at(&self, x: usize, y: usize) -> Option<Player> {
        self.0[x * 15 + y]
    }

    #[frame([(x, y)])]
    fn play(&mut self, x: usize, y: usize, skew: usize) {
        put(&mut self.0, x * 15 + y + skew);
    }

    fn play_as_the_paper_does(&mut self, x: usize, y: usize, skew: usize) {
        let mut old = self.model();
        put(&mut self.0, x * 15 + y + skew);
        old.insert((x, y), self.at(x, y));
        assert!(old == self.model());
    }
}

pub fn row(title: &str, times: [f64; 2]) {
    println!("| {title} | {} | {} | {:.2} |", spelt(times[0]), spelt(times[1]), times[0] / times[1]);
}

pub fn table() {
    if !is_wanted("variants") {
        return;
    }
    println!("\n| This, against that | This | That | Ratio |\n|---|--:|--:|--:|");
    let (mut fielded, mut observed, mut other) =
        (Fielded(vec![None; 225]), Observed(vec![None; 225]), Observed(vec![None; 225]));
    must_fail(|| fielded.play(0, 0, 1));
    must_fail(|| observed.play(0, 0, 1));
    must_fail(|| other.play_as_the_paper_does(0, 0, 1));
    let [paper, getter, field] = race([
        &mut repeat(|number| other.play_as_the_paper_does(number % 15, number % 14, 0)),
        &mut repeat(|number| observed.play(number % 15, number % 14, 0)),
        &mut repeat(|number| fielded.play(number % 15, number % 14, 0)),
    ]);
    row("Board: the paper's map from observers, against a field model", [paper, field]);
    row("Board: that map as a getter, against the paper's check", [getter, paper]);

    for len in [16, 10_000] {
        let [mut a, mut b, mut c, mut d] = [(); 4].map(|()| Bank::new(len));
        must_fail(|| a.plain(0, 1));
        must_fail(|| b.guarded(0, 1));
        must_fail(|| c.by_result(0, 1));
        must_fail(|| d.toggle(0, 1));
        let id = |number: usize| (number % len) as u64;
        let [plain, guarded, by_result, toggle] = race([
            &mut repeat(|number| _ = a.plain(id(number), 0)),
            &mut repeat(|number| _ = b.guarded(id(number), 0)),
            &mut repeat(|number| _ = c.by_result(id(number), 0)),
            &mut repeat(|number| d.toggle(id(number / 2), 0)),
        ]);
        row(&format!("A guard, against the plain frame ({len} accounts)"), [guarded, plain]);
        row(&format!("A `result` key, against the same ({len})"), [by_result, plain]);
        row(&format!("An insert or a removal, against the same ({len})"), [toggle, plain]);
    }

    let (mut large, mut small) = (Bank::new(1_000_000), Bank::new(100));
    must_fail(|| large.tick(1));
    row(
        "An observer: 1,000,000 accounts, against 100",
        race([
            &mut repeat(|_| _ = black_box(black_box(&large).count())),
            &mut repeat(|_| _ = black_box(black_box(&small).count())),
        ]),
    );
    row(
        "A method that names small fields: the same",
        race([&mut repeat(|_| black_box(&mut large).tick(0)), &mut repeat(|_| black_box(&mut small).tick(0))]),
    );
    let mut tenth = Bank::new(100_000);
    row(
        "A whole walk: 1,000,000 accounts, against 100,000",
        race([&mut repeat(|_| _ = large.plain(0, 0)), &mut repeat(|_| _ = tenth.plain(0, 0))]),
    );
}
