use std::cell::{Ref, RefCell};
use std::rc::Rc;

use frame_assert::{Model, adapt::Identity, ensures, frame};

use crate::board::Board;
use crate::player::Player;

/// What a move led to.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Won,
    Drawn,
    Undecided,
}

/// Why a move was not made.
#[derive(Debug, PartialEq)]
pub enum Illegal {
    OffTheBoard,
    Taken,
}

/// Two players who take turns on a board.
#[derive(Model)]
pub struct Game {
    /// By reference, as a rule: which board it is. By value in the view `deep`: what is on it.
    #[model(as = Identity)]
    #[model(view = deep)]
    board: Rc<RefCell<Board>>,
    #[model(group = players, as = Identity)]
    current: Rc<Player>,
    #[model(group = players, as = Identity)]
    opponent: Rc<Player>,
}

#[frame]
impl Game {
    pub fn new(board: Rc<RefCell<Board>>, first: Player, second: Player) -> Self {
        Self { board, current: Rc::new(first), opponent: Rc::new(second) }
    }

    pub fn board(&self) -> Ref<'_, Board> {
        self.board.borrow()
    }

    pub fn current(&self) -> &Player {
        &self.current
    }

    #[ensures(result.stone() != old(self.current.stone()))]
    #[frame(players)]
    pub fn change_turn(&mut self) -> &Player {
        std::mem::swap(&mut self.current, &mut self.opponent);
        &self.current
    }

    /// By reference the game is unchanged, for it keeps its board. By value one place changes.
    #[frame(board[(x, y)] if result.is_ok(), view = deep)]
    pub fn make_move(&mut self, x: usize, y: usize) -> Result<Outcome, Illegal> {
        if !self.board().contains(x, y) {
            return Err(Illegal::OffTheBoard);
        }
        if !self.board().is_empty(x, y) {
            return Err(Illegal::Taken);
        }
        self.place(x, y);
        Ok(self.outcome())
    }

    /// The same change, seen by reference: this is an observer.
    fn place(&self, x: usize, y: usize) {
        self.board.borrow_mut().play_stone(x, y, self.current.stone());
    }

    fn outcome(&self) -> Outcome {
        if self.board().is_won_by(self.current.stone()) {
            Outcome::Won
        } else if self.board().is_full() {
            Outcome::Drawn
        } else {
            Outcome::Undecided
        }
    }

    /// The board as text, with the winning row in brackets.
    pub fn draw(&self) -> String {
        let (board, mut text) = (self.board(), String::new());
        let winning = board.winning_row();
        for y in 0..board.size() {
            for x in 0..board.size() {
                let mut players = [&self.current, &self.opponent].into_iter();
                let owner = players.find(|player| board.stone_at(x, y) == Some(player.stone()));
                let symbol = owner.map_or('.', |player| player.symbol());
                let (open, close) = if winning.contains(&(x, y)) { ('[', ']') } else { (' ', ' ') };
                text.extend([open, symbol, close]);
            }
            text.push('\n');
        }
        text
    }
}
