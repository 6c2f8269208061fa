//! A hash table of fixed size, whose user hashes and compares the keys.

use alloc::boxed::Box;
use alloc::vec;

/// Each slot holds `N` numbers, and is empty while the first is zero.
#[derive(Default)]
pub(crate) struct Table<const N: usize> {
    pub slots: Box<[[u32; N]]>,
}

impl<const N: usize> Table<N> {
    /// A table with room for `len` keys.
    pub fn new(len: usize) -> Self {
        Self { slots: vec![[0; N]; len + len / 3 + 2].into() }
    }

    /// Whether `len` keys would leave it too full.
    pub fn is_full(&self, len: usize) -> bool {
        len + len / 3 + 2 > self.slots.len()
    }

    /// The index of the slot that `is_key` accepts, or else of the empty one where it belongs.
    #[inline(always)]
    pub fn find(&self, hash: u64, mut is_key: impl FnMut(&[u32; N]) -> bool) -> usize {
        let len = self.slots.len();
        #[expect(clippy::cast_possible_truncation, reason = "the result is below `len`")]
        let mut index = ((hash as u128 * len as u128) >> 64) as usize;
        while self.slots[index][0] != 0 && !is_key(&self.slots[index]) {
            index = if index + 1 == len { 0 } else { index + 1 };
        }
        index
    }
}
