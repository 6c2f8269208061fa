//! The shared objects that a walk has met.

use alloc::boxed::Box;
use alloc::vec;

use crate::digest::mix;
use crate::stack::Stack;

/// An object, and what it is being matched with.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub address: usize,
    pub size: usize,
    /// Tells a struct from its first field.
    pub type_id: usize,
    /// While comparing, where its counterpart was recorded. While recording, which recording.
    pub against: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    object: Object,
    position: usize,
    bucket: usize,
    /// The entry before it in its bucket, plus one.
    next: usize,
}

/// A hash table that forgets in the order opposite to that in which it learnt. `alloc` has none,
/// and this one allocates nothing once it has grown.
#[derive(Default)]
pub(super) struct Seen {
    entries: Stack<Entry>,
    buckets: Box<[usize]>,
}

impl Seen {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len
    }

    pub fn footprint(&self) -> usize {
        self.entries.footprint()
    }

    #[inline]
    fn bucket(&self, object: &Object) -> usize {
        (mix(object.against as u64, object.address as u64) >> 32) as usize & (self.buckets.len() - 1)
    }

    pub fn find(&self, object: &Object) -> Option<usize> {
        let mut next = if self.entries.len == 0 { 0 } else { self.buckets[self.bucket(object)] };
        while next != 0 {
            let entry = &self.entries.items[next - 1];
            let Object { address, size, type_id, against } = entry.object;
            if address == object.address
                && size == object.size
                && type_id == object.type_id
                && against == object.against
            {
                return Some(entry.position);
            }
            next = entry.next;
        }
        None
    }

    pub fn insert(&mut self, object: Object, position: usize) {
        if self.entries.len == self.buckets.len() {
            self.buckets = vec![0; (self.entries.len * 2).max(16)].into();
            for index in 0..core::mem::take(&mut self.entries.len) {
                let entry = self.entries.items[index];
                self.insert(entry.object, entry.position);
            }
        }
        let bucket = self.bucket(&object);
        self.entries.push(Entry { object, position, bucket, next: self.buckets[bucket] });
        self.buckets[bucket] = self.entries.len;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        while self.entries.len > len {
            self.entries.len -= 1;
            let entry = &self.entries.items[self.entries.len];
            self.buckets[entry.bucket] = entry.next;
        }
    }
}
