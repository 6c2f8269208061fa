use std::cell::Cell;

use frame_assert::{Model, observer};

#[derive(Model)]
struct Holder<T>(T);

impl<T: Model> Holder<T> {
    #[observer]
    const fn get(&self) -> &T {
        std::convert::identity(&self.0)
    }
}

fn main() {
    Holder(1).get();
    Holder(Cell::new(1)).get();
}
