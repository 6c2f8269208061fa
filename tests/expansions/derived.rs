#[derive(frame_assert::Model)]
pub struct Shelf {
    pub books: Vec<String>,
}

fn main() {}
