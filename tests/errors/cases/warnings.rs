#![deny(warnings)]

use frame_assert::{Model, frame};

#[derive(Model)]
struct Counter(u8);

impl Counter {
    #[frame(0)]
    fn never_called(&mut self, unused: u8, mut owned: String) {
        let local = owned.len();
    }

    #[frame(_)]
    fn unfinished(&mut self) {}
}

fn main() {
    Counter(0).unfinished();
}
