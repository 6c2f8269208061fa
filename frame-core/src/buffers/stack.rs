//! A growable array whose push and index are built-in operations.

use alloc::boxed::Box;
use alloc::vec::Vec;

#[derive(Clone)]
pub(crate) struct Stack<T> {
    /// The first `len` are live.
    pub items: Box<[T]>,
    pub len: usize,
    capacity: usize,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self { items: Box::default(), len: 0, capacity: 0 }
    }
}

impl<T: Copy> Stack<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len == self.capacity {
            self.grow(item);
        }
        self.items[self.len] = item;
        self.len += 1;
    }

    /// Pushes an item that is still to be filled in.
    #[inline(always)]
    pub fn push_copy(&mut self, item: &T) -> &mut T {
        if self.len == self.capacity {
            self.grow(*item);
        }
        let slot = &mut self.items[self.len];
        *slot = *item;
        self.len += 1;
        slot
    }

    #[cold]
    fn grow(&mut self, filler: T) {
        let mut items = Vec::from(core::mem::take(&mut self.items));
        self.capacity = (self.capacity * 2).max(8);
        items.resize(self.capacity, filler);
        self.items = items.into_boxed_slice();
    }

    pub fn live(&self) -> &[T] {
        &self.items[..self.len]
    }
}
