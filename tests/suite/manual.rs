//! What the manual shows outside its examples, which run as doctests.

use std::collections::HashMap;

use frame_assert::{Model, frame};

use crate::support::report;

const README: &str = include_str!("../../README.md");

#[track_caller]
fn assert_shows(page: &str, text: &str) {
    assert!(page.contains(&format!("\n{}\n```", text.trim_end())), "the page lacks:\n{text}");
}

#[test]
fn the_readme_shows_its_report() {
    #[derive(Model)]
    struct Board {
        places: [[char; 3]; 3],
    }
    impl Board {
        #[frame("[(x,y)]")]
        fn play(&mut self, x: usize, y: usize) {
            (self.places[x][y], self.places[y][x]) = ('X', '.');
        }
    }
    assert_shows(README, &report(|| Board { places: [['O'; 3]; 3] }.play(0, 2)));
}

#[test]
fn the_guide_shows_its_report() {
    #[derive(Model)]
    struct Shop {
        stock: HashMap<String, u32>,
    }
    impl Shop {
        #[frame(stock[item] if result.is_ok())]
        fn order(&mut self, item: &str) -> Result<(), ()> {
            self.stock.insert(item.into(), 2);
            Err(())
        }
    }
    let mut shop = Shop { stock: [("tea".into(), 3)].into() };
    assert_shows(include_str!("../../docs/guide.md"), &report(|| shop.order("tea")));
}

#[test]
fn the_architecture_page_shows_a_real_expansion() {
    assert_shows(include_str!("../../docs/architecture.md"), include_str!("../expansions/keyed.expanded"));
}

/// The lines that are there only for frames, and the others. Blanks, comments and conditions are neither.
fn lines(source: &str) -> (usize, usize) {
    let starts = |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let lines = source.lines().map(str::trim).filter(|line| !line.is_empty());
    let (added, own): (Vec<_>, Vec<_>) = lines
        .filter(|line| !starts(line, &["//", "#[requires", "#[ensures"]))
        .partition(|line| starts(line, &["#[frame", "#[observer", "#[model", "#[derive(Model)]", "use frame_assert"]));
    (added.len(), own.len())
}

#[test]
fn the_readme_gives_the_lines_that_frames_add_to_omok() {
    let (added, types) = lines(concat!(
        include_str!("../../examples/omok/board.rs"),
        include_str!("../../examples/omok/game.rs"),
        include_str!("../../examples/omok/player.rs"),
    ));
    let all = types + lines(include_str!("../../examples/omok/main.rs")).1;
    let [of_all, of_types] = [all, types].map(|own| (100 * added + own / 2) / own);
    let figure = format!("{added} lines to its {all}: {of_all}%, or {of_types}% of its three types alone");
    assert!(README.contains(&figure), "{figure}");
}
