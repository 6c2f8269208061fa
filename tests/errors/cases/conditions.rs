use frame_assert::{ensures, invariant, requires};

#[requires(old(_n) > 0, result > 0)]
fn too_early(_n: u8) -> u8 {
    0
}

#[ensures(result.is_ok())]
fn no_result() {}

#[requires(_n + 1)]
fn no_bool(_n: u8) {}

#[requires("_n > 0")]
#[ensures]
#[ensures(true, view = internal)]
fn malformed(_n: u8) {}

#[ensures(_text.is_empty())]
fn moved(_text: String) {}

struct Counter(u8);

#[invariant(self.0 > 0)]
impl Counter {
    pub const fn new() -> Self {
        Self(1)
    }
}

fn main() {
    too_early(Counter::new().0);
}
