use super::*;

#[test]
fn black_wins_on_a_diagonal() {
    let board = Rc::new(RefCell::new(Board::default()));
    let game = play(Rc::clone(&board));
    assert_eq!(game.current().name(), "Black");
    assert_eq!(game.board().winning_row(), [(5, 9), (6, 8), (7, 7), (8, 6), (9, 5)]);
    assert_eq!(game.draw().matches("[X]").count(), 5);
    board.borrow_mut().clear();
    assert!(game.board().is_empty(7, 7));
}

#[test]
fn a_careless_move_is_right_while_the_mirrored_place_is_empty() {
    let mut board = Board::default();
    board.play_stone_carelessly(1, 2, Stone::White);
    board.play_stone_carelessly(3, 4, Stone::Black);
    assert_eq!(board.stone_at(1, 2), Some(Stone::White));
}

#[test]
fn planted_fault_is_caught() {
    let mut board = Board::default();
    board.play_stone(7, 8, Stone::White);
    let violation = frame_assert::catch(|| board.play_stone_carelessly(8, 7, Stone::Black)).unwrap_err();
    assert_eq!(violation.changes()[0].to_string(), "places[7][8]: Some(White) -> None");
}

#[cfg(feature = "explore")]
#[test]
fn explored_board() {
    frame_assert::explore!(
        board = Board::default(),
        [board.play_stone(_, _, pick([Stone::Black, Stone::White])), board.is_full(), board.clear()]
    );
}

#[cfg(feature = "explore")]
#[test]
fn explored_game() {
    frame_assert::explore!(
        game = Game::new(Rc::default(), Player::new("Ann", Stone::Black), Player::new("Bob", Stone::White)),
        [game.make_move(_, _), game.change_turn()]
    );
}
