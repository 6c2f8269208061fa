use frame_assert::{Model, frame};

/// The colour of a stone.
#[derive(Clone, Copy, Debug, PartialEq, Model)]
pub enum Stone {
    Black,
    White,
}

/// Someone who plays stones of one colour.
#[derive(Debug, Model)]
pub struct Player {
    name: String,
    stone: Stone,
}

#[frame]
impl Player {
    pub fn new(name: &str, stone: Stone) -> Self {
        Self { name: name.to_owned(), stone }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn stone(&self) -> Stone {
        self.stone
    }

    pub fn symbol(&self) -> char {
        match self.stone {
            Stone::Black => 'X',
            Stone::White => 'O',
        }
    }

    #[frame(name)]
    pub fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.name);
    }
}
