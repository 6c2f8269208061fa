use std::cell::Cell;

use frame_assert::{Model, observer};

#[derive(Model)]
struct Meter(Cell<u8>);

impl Meter {
    #[observer]
    fn maybe(&self) -> Option<impl Future<Output = ()>> {
        Some(async { self.0.set(1) })
    }
}

fn main() {
    drop(Meter(0.into()).maybe());
}
