use frame_assert::{Model, frame};

#[derive(Model)]
pub struct Inbox {
    pub letters: Vec<u8>,
    pub capacity: usize,
}

impl Inbox {
    #[frame(letters)]
    pub async fn receive(&mut self, letter: impl Future<Output = u8>) {
        self.letters.push(letter.await);
    }
}

fn main() {}
