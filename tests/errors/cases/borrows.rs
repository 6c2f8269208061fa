use std::collections::HashMap;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use frame_assert::{Model, frame, observer};

/// Counts each time that it is looked into.
#[derive(Model)]
struct Counting(Inner, u8);

#[derive(Model)]
struct Inner {
    value: u8,
}

impl Counting {
    fn get_mut(&mut self, _: usize) -> Option<&mut u8> {
        self.1 += 1;
        None
    }
}

impl Index<usize> for Counting {
    type Output = u8;
    fn index(&self, _: usize) -> &u8 {
        &self.1
    }
}

impl IndexMut<usize> for Counting {
    fn index_mut(&mut self, _: usize) -> &mut u8 {
        &mut self.1
    }
}

impl Deref for Counting {
    type Target = Inner;
    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl DerefMut for Counting {
    fn deref_mut(&mut self) -> &mut Inner {
        self.1 += 1;
        &mut self.0
    }
}

#[derive(Model)]
struct Cache {
    map: HashMap<u8, u8>,
    counting: Counting,
}

macro_rules! give_up {
    () => {
        return None
    };
}

impl Cache {
    #[frame(map)]
    fn entry(&mut self) -> &mut u8 {
        self.map.entry(0).or_default()
    }

    #[frame(map)]
    fn helper(&mut self) -> &u8 {
        self.entry()
    }

    #[frame(map)]
    fn variable(&mut self) -> Option<&mut u8> {
        let value;
        value = self.map.get_mut(&0)?;
        Some(value)
    }

    #[frame(map if result.is_some())]
    fn undecided(&mut self) -> Option<&mut u8> {
        self.map.get_mut(&0)
    }

    #[observer]
    fn own_accessor(&mut self) -> Option<&mut u8> {
        self.counting.get_mut(0)
    }

    #[observer]
    fn own_index(&mut self) -> &mut u8 {
        &mut self.counting[0]
    }

    #[observer]
    fn own_coercion(&mut self) -> &mut Inner {
        &mut self.counting
    }

    #[observer]
    fn own_deref(&mut self) -> &mut u8 {
        &mut self.counting.value
    }

    #[observer]
    fn index_after_an_exit(&mut self, keys: &[u8]) -> Option<(&mut u8, u8)> {
        Some((self.map.get_mut(&0)?, keys[0]))
    }

    #[observer]
    fn aliased(&mut self, pointer: *mut u8) -> &mut u8 {
        unsafe { &mut *pointer }
    }

    #[observer]
    fn hidden_exit(&mut self) -> Option<&mut u8> {
        if self.map.is_empty() {
            give_up!();
        }
        self.map.get_mut(&0)
    }
}

fn main() {}
