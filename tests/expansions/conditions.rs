use frame_assert::{ensures, requires};

pub struct Pile(pub Vec<u8>);

impl Pile {
    #[requires(len > 0)]
    pub fn cut(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[ensures(self.0.len() > old(self.0.len()))]
    pub fn grow(&mut self) {
        self.0.push(0);
    }
}

fn main() {}
