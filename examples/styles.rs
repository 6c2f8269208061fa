//! One method, "put a stone at (x, y) and change nothing else", in each style of asserting a frame.

use frame_assert::{Any, Model, Snapshot, assert_frame, frame, snapshot};

#[derive(Default, Model)]
struct Board {
    places: [[Option<char>; 3]; 3],
}

impl Board {
    /// The work itself. With `faulty`, it also clears the corner.
    fn put(&mut self, x: usize, y: usize, faulty: bool) {
        self.places[x][y] = Some('X');
        if faulty {
            self.places[0][0] = None;
        }
    }

    /// Direct embedding: a copy, a loop and an assertion, all written by hand.
    fn embedded(&mut self, x: usize, y: usize, faulty: bool) {
        let before = self.places;
        self.put(x, y, faulty);
        for (i, j) in (0..3).flat_map(|i| (0..3).map(move |j| (i, j))).filter(|&place| place != (x, y)) {
            assert_eq!(before[i][j], self.places[i][j], "({i}, {j}) changed");
        }
    }

    /// An assertion method, which is told what may change.
    fn with_assertion(&mut self, x: usize, y: usize, faulty: bool) {
        assert_frame!(self, [(x, y)] => self.put(x, y, faulty));
    }

    /// A wildcard object, in the place of what may change.
    fn with_wildcard(&mut self, y: usize, faulty: bool) {
        let [left, _, right] = &self.places;
        let before = Snapshot::of(&(left, Any, right));
        self.put(1, y, faulty);
        let [left, middle, right] = &self.places;
        assert_eq!(before, Snapshot::of(&(left, middle, right)));
    }

    /// A pattern: the model with wildcards in it.
    fn with_pattern(&mut self, x: usize, y: usize, faulty: bool) {
        let before = snapshot!(self, [(x, y)]);
        self.put(x, y, faulty);
        assert_eq!(before, Snapshot::of(self));
    }

    /// An annotation, which leaves the body as it was.
    #[frame("[(x,y)]", check = always)]
    fn annotated(&mut self, x: usize, y: usize, faulty: bool) {
        self.put(x, y, faulty);
    }
}

type Style = fn(&mut Board, bool);

const STYLES: [(&str, Style); 5] = [
    ("direct embedding", |board, faulty| board.embedded(1, 2, faulty)),
    ("assertion method", |board, faulty| board.with_assertion(1, 2, faulty)),
    ("wildcard object", |board, faulty| board.with_wildcard(2, faulty)),
    ("pattern", |board, faulty| board.with_pattern(1, 2, faulty)),
    ("annotation", |board, faulty| board.annotated(1, 2, faulty)),
];

/// What a style says of a move, if it objects.
fn objection(style: Style, faulty: bool) -> Option<String> {
    let mut board = Board::default();
    board.places[0][0] = Some('O');
    let panic = std::panic::catch_unwind(move || style(&mut board, faulty)).err()?;
    panic.downcast_ref::<String>().cloned()
}

fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    for (name, style) in STYLES {
        assert_eq!(objection(style, false), None);
        println!("== {name}\n{}\n", objection(style, true).unwrap_or_default());
    }
}

#[test]
fn each_style_passes_the_right_move() {
    for (name, style) in STYLES {
        assert_eq!(objection(style, false), None, "{name}");
    }
}

#[test]
fn planted_fault_is_caught() {
    for (name, style) in STYLES {
        assert!(objection(style, true).is_some_and(|text| text.contains("Some('O')")), "{name}");
    }
}
