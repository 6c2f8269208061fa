//! `.ci/run` builds this in release with and without `frames`, and compares the instructions.

use std::cell::Cell;
use std::num::ParseIntError;

#[cfg(feature = "frames")]
use frame_assert::{Model, ensures, frame, invariant, observer, panic_safe, requires};

#[cfg_attr(feature = "frames", derive(Model))]
pub struct Table {
    cells: Vec<u64>,
    name: String,
    reads: Cell<u64>,
}

#[cfg_attr(feature = "frames", invariant(self.cells.len() < 100))]
impl Table {
    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", observer)]
    pub fn probe_observer(&self) -> u64 {
        self.reads.get()
    }

    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", requires(at < 9), ensures(self.name == old(self.name)), frame(cells[at]))]
    pub fn probe_keyed(&mut self, at: usize, value: u64) {
        self.cells[at] = value;
    }

    /// # Errors
    ///
    /// If the text is not a number.
    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", frame(cells[self.cells.len()] if result.is_ok()))]
    pub fn probe_guarded(&mut self, text: &str) -> Result<(), ParseIntError> {
        self.cells.push(text.parse()?);
        Ok(())
    }

    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", panic_safe(reads))]
    pub fn probe_panicking(&mut self, make: fn() -> u64) {
        self.reads.set(0);
        self.cells.push(make());
    }

    /// The optimiser may arrange a loop in another way, so this is only searched for calls into the runtime.
    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", frame(cells[new *], cells[in result], reads))]
    pub fn looping(&mut self, values: &[u64]) -> Option<usize> {
        for &value in values {
            self.cells.push(value);
            self.reads.set(self.cells.pop()?);
            self.name.truncate(9);
        }
        *self.cells.first_mut()? += 1;
        Some(0)
    }

    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", frame(name))]
    pub fn probe_moving(&mut self, name: String) -> String {
        std::mem::replace(&mut self.name, name)
    }

    #[unsafe(no_mangle)]
    #[cfg_attr(feature = "frames", frame(reads))]
    pub fn probe_borrowing(&mut self) -> Option<&mut u64> {
        self.reads.set(0);
        self.cells.last_mut()
    }
}
