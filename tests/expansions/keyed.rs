use frame_assert::{Model, frame};

#[derive(Model)]
struct Board {
    places: [[Option<bool>; 15]; 15],
}

impl Board {
    #[frame("[(x,y)]")]
    fn play(&mut self, x: usize, y: usize, is_black: bool) {
        self.places[x][y] = Some(is_black);
    }
}

fn main() {
    Board { places: [[None; 15]; 15] }.play(1, 2, true);
}
