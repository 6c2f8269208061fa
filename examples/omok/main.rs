//! Omok, or five in a row, with every method under a frame.
//!
//! It plays a game to a win, then makes a faulty move and prints the report.

mod board;
mod game;
mod player;

use std::cell::RefCell;
use std::rc::Rc;

use board::Board;
use game::{Game, Illegal, Outcome};
use player::{Player, Stone};

const MOVES: [(usize, usize); 9] = [(7, 7), (7, 8), (8, 6), (8, 8), (6, 8), (9, 8), (5, 9), (4, 10), (9, 5)];

fn play(board: Rc<RefCell<Board>>) -> Game {
    let mut first = Player::new("Player 1", Stone::Black);
    first.rename("Black");
    let mut game = Game::new(board, first, Player::new("White", Stone::White));
    for (x, y) in MOVES {
        if game.make_move(x, y) == Ok(Outcome::Won) {
            break;
        }
        game.change_turn();
        assert_eq!(game.make_move(x, y), Err(Illegal::Taken));
        assert_eq!(game.make_move(x, 15), Err(Illegal::OffTheBoard));
    }
    game
}

fn main() {
    let board = Rc::new(RefCell::new(Board::default()));
    let game = play(Rc::clone(&board));
    println!("{}\n{} wins.\n", game.draw(), game.current().name());

    println!("A faulty move at (8, 7), which also clears (7, 8):\n");
    match frame_assert::catch(|| board.borrow_mut().play_stone_carelessly(8, 7, Stone::White)) {
        Err(violation) => println!("{violation}"),
        Ok(()) => println!("Checks are off in this build: run without `--release`."),
    }
    board.borrow_mut().clear();
}

#[cfg(test)]
mod tests;
