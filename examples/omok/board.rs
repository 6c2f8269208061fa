use std::cell::RefCell;

use frame_assert::{Model, ensures, frame, requires};

use crate::player::Stone;

pub const SIZE: usize = 15;
const TO_WIN: usize = 5;
const DIRECTIONS: [(isize, isize); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];

/// A place on the board: its column and its row.
pub type Place = (usize, usize);

/// A grid of places, each empty or holding a stone.
#[derive(Default, Model)]
pub struct Board {
    places: [[Option<Stone>; SIZE]; SIZE],
    /// The row that was last found to win. Clients do not see it change.
    #[model(view = internal)]
    win_seq: RefCell<Vec<Place>>,
}

#[frame]
impl Board {
    pub fn size(&self) -> usize {
        self.places.len()
    }

    pub fn contains(&self, x: usize, y: usize) -> bool {
        x < self.size() && y < self.size()
    }

    pub fn stone_at(&self, x: usize, y: usize) -> Option<Stone> {
        *self.places.get(x)?.get(y)?
    }

    pub fn is_empty(&self, x: usize, y: usize) -> bool {
        self.stone_at(x, y).is_none()
    }

    pub fn is_full(&self) -> bool {
        self.places.iter().flatten().all(Option::is_some)
    }

    #[requires(self.contains(x, y), self.is_empty(x, y))]
    #[ensures(self.stone_at(x, y) == Some(stone))]
    #[frame("[(x,y)]")]
    pub fn play_stone(&mut self, x: usize, y: usize, stone: Stone) {
        self.places[x][y] = Some(stone);
    }

    /// `play_stone` with a fault in it. Its postcondition holds, and so would any test of the move.
    #[requires(self.contains(x, y), self.is_empty(x, y))]
    #[ensures(self.stone_at(x, y) == Some(stone))]
    #[frame("[(x,y)]")]
    pub fn play_stone_carelessly(&mut self, x: usize, y: usize, stone: Stone) {
        self.places[x][y] = Some(stone);
        self.places[y][x] = None;
    }

    #[frame(places)]
    pub fn clear(&mut self) {
        self.places = Default::default();
        self.win_seq.get_mut().clear();
    }

    /// An observer, though it fills `win_seq`: that is outside the model that clients see.
    pub fn is_won_by(&self, stone: Stone) -> bool {
        for x in 0..self.size() {
            for y in 0..self.size() {
                if self.is_won_at(stone, x, y) {
                    return true;
                }
            }
        }
        false
    }

    /// Its caller does see `win_seq`, so here that is in the frame.
    #[frame(win_seq, view = internal)]
    fn is_won_at(&self, stone: Stone, x: usize, y: usize) -> bool {
        for direction in DIRECTIONS {
            let row = self.row_from((x, y), direction, stone);
            if row.len() >= TO_WIN {
                self.win_seq.replace(row);
                return true;
            }
        }
        false
    }

    fn row_from(&self, start: Place, (dx, dy): (isize, isize), stone: Stone) -> Vec<Place> {
        let next = |&(x, y): &Place| Some((x.checked_add_signed(dx)?, y.checked_add_signed(dy)?));
        let places = std::iter::successors(Some(start), next);
        places.take_while(|&(x, y)| self.stone_at(x, y) == Some(stone)).collect()
    }

    pub fn winning_row(&self) -> Vec<Place> {
        self.win_seq.borrow().clone()
    }
}
