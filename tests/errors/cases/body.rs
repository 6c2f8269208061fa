use frame_assert::{Model, frame};

#[derive(Model)]
struct Counter(u8);

impl Counter {
    #[frame(0)]
    fn mistyped(&mut self, text: String) -> u8 {
        text
    }

    #[frame(0)]
    fn half_typed(&mut self) {
        self.
    }
}

fn main() {
    Counter(0).half_typed();
}
