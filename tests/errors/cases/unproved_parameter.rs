use std::cell::Cell;

#[frame_assert::observer]
const fn of_a_cell(_count: &Cell<u8>) {}

fn main() {
    of_a_cell(&Cell::new(1));
}
