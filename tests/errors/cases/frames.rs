use frame_assert::{Model, frame, observer};

#[derive(Model)]
struct Board {
    places: Vec<u8>,
    turn: u8,
}

impl Board {
    #[frame(places[], turn.)]
    fn two_at_once(&mut self) {}

    #[frame("places[(x,y]")]
    fn unclosed(&mut self) {}

    #[frame("places[0] turn")]
    fn no_comma(&mut self) {}

    #[frame(places.len())]
    fn call(&mut self) {}

    #[frame(places[_], *.turn)]
    fn wildcards(&mut self) {}

    #[frame(turn, veiw = internal, check = sometimes)]
    fn options(&mut self) {}

    #[frame(turn if true, places)]
    fn path_after_guard(&mut self) {}

    #[frame]
    fn empty(&mut self) {}

    #[observer(turn)]
    fn observer_with_path(&self) {}

    #[observer]
    #[frame(turn)]
    fn both(&mut self) {}

    #[frame(turn, view = a)]
    #[frame(places, view = b)]
    fn two_views(&mut self) {}

    #[frame(places[old(self.turn)])]
    fn needless_old(&mut self) {}

    #[frame(turn if result.is_some())]
    fn consumed(self) -> Option<Self> {
        Some(self)
    }

    #[frame(places[((((((((((((((((((((((((((((((((((((0))))))))))))))))))))))))))))))))))))])]
    fn deep(&mut self) {}
}

#[frame(places)]
fn free(_board: &mut Board) {}

fn main() {
    // Each function is still there.
    let mut board = Board { places: Vec::new(), turn: 0 };
    board.two_at_once();
    free(&mut board);
}
