use std::collections::HashMap;

use frame_assert::{Any, Model, assert_frame, frame, observer};

#[derive(Model)]
struct Account {
    balance: u64,
}

#[derive(Model)]
struct Bank {
    accounts: HashMap<String, Account>,
    grid: Vec<Vec<u8>>,
    total: u64,
}

impl Bank {
    #[frame(acounts)]
    fn misspelt(&mut self) {}

    #[frame(accounts["ann"].balanse, check = never)]
    fn misspelt_while_off(&mut self) {}

    #[frame(accounts[_id])]
    fn wrong_key(&mut self, _id: u64) {}

    #[frame(total[0])]
    fn not_a_collection(&mut self) {}

    #[frame([0])]
    fn several_parts(&mut self) {}

    #[frame(grid[_x, _y])]
    fn two_rows(&mut self, _x: usize, _y: usize) {}

    #[observer(view = internal)]
    fn unknown_view(&self) {}

    #[frame(total if self.total)]
    fn guard_is_no_bool(&mut self) {}

    #[observer]
    fn no_model(&self, _out: &mut std::fmt::Formatter<'_>) {}

    #[frame(accounts[name] if *result == name.is_empty())]
    fn moved(&mut self, name: String) -> bool {
        name.is_empty()
    }

    #[frame(total)]
    fn close(self) {}
}

fn main() {
    let map = HashMap::from([(1_u8, 2_u8)]);
    assert_frame!(map, [Any] => ());
}

fn no_call() {
    assert_frame!([0], [1]);
}
