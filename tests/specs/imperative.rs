//! Types that change in place. Each is right with `FAULT` at zero, and has one planted fault otherwise.

use frame_assert::{check_spec, refines};

use crate::library::{Bag, List, Map, Queue, Set, Stack};

#[derive(Debug)]
pub struct ArrayStack<const FAULT: u8>(pub Vec<u8>);

impl<const FAULT: u8> Clone for ArrayStack<FAULT> {
    fn clone(&self) -> Self {
        Self(self.0.iter().copied().take(if FAULT == 8 { 3 } else { usize::MAX }).collect())
    }
}

impl<const FAULT: u8> PartialEq for ArrayStack<FAULT> {
    fn eq(&self, other: &Self) -> bool {
        if FAULT == 9 { self.0.len() == other.0.len() } else { self.0 == other.0 }
    }
}

#[refines(Stack[u8])]
impl<const FAULT: u8> ArrayStack<FAULT> {
    #[op(make)]
    pub fn new() -> Self {
        Self(Vec::new())
    }

    #[op(make)]
    pub fn clear(&mut self) {
        self.0.truncate(usize::from(FAULT == 7));
    }

    pub fn push(&mut self, item: u8) {
        match (FAULT, self.0.len()) {
            (1, 4) => return,
            (2, 16) => self.0[0] = 0,
            (3, 1..) => *self.0.last_mut().unwrap() = item,
            (4, 2..) => self.0.swap(0, 1),
            _ => {}
        }
        self.0.push(item);
    }

    pub fn pop(&mut self) -> u8 {
        let top = self.top().to_owned();
        match FAULT {
            5 => drop(self.0.remove(0)),
            _ => drop(self.0.pop()),
        }
        if FAULT == 6 {
            self.0.reverse();
        }
        top
    }

    pub fn top(&self) -> &u8 {
        &self.0[self.0.len() - 1]
    }

    #[op(size)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() <= usize::from(FAULT == 10)
    }
}

/// Each element with its count.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedBag<const FAULT: u8>(Vec<(u8, u32)>);

#[refines(Bag[u8])]
impl<const FAULT: u8> CountedBag<FAULT> {
    fn make() -> Self {
        Self(Vec::new())
    }

    fn add(&mut self, element: u8) {
        match self.0.binary_search_by_key(&element, |entry| entry.0) {
            Ok(at) if FAULT == 1 => self.0[at].1 = 3.min(self.0[at].1 + 1),
            Ok(at) => self.0[at].1 += 1,
            Err(at) => self.0.insert(at, (element, 1)),
        }
    }

    fn count(&self, element: &u8) -> u32 {
        self.0.iter().find(|entry| entry.0 == *element).map_or(0, |entry| entry.1)
    }

    fn remove(&mut self, element: &u8) -> Result<(), &'static str> {
        let at = self.0.iter().position(|entry| entry.0 == *element && (FAULT != 5 || entry.1 == 1)).ok_or("absent")?;
        self.0[at].1 -= if FAULT == 2 { self.0[at].1 } else { 1 };
        self.0.retain(|entry| entry.1 > 0 || FAULT == 3);
        Ok(())
    }

    fn size(&self) -> u32 {
        self.0.iter().map(|entry| if FAULT == 4 { 1 } else { entry.1 }).sum()
    }
}

/// A ring that doubles when it is full.
#[derive(Clone)]
pub struct RingQueue<const FAULT: u8> {
    slots: Vec<u8>,
    head: usize,
    len: usize,
}

impl<const FAULT: u8> RingQueue<FAULT> {
    fn items(&self) -> Vec<u8> {
        self.slots.iter().cycle().skip(self.head).take(self.len).copied().collect()
    }
}

impl<const FAULT: u8> PartialEq for RingQueue<FAULT> {
    fn eq(&self, other: &Self) -> bool {
        self.items() == other.items()
    }
}

impl<const FAULT: u8> std::fmt::Debug for RingQueue<FAULT> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.items().fmt(f)
    }
}

#[refines(Queue[u8], Bag = CountedBag<0>)]
impl<const FAULT: u8> RingQueue<FAULT> {
    fn make() -> Self {
        Self { slots: vec![0; 2], head: 0, len: 0 }
    }

    fn enqueue(&mut self, item: u8) {
        if self.len == self.slots.len() {
            if FAULT != 1 {
                (self.slots, self.head) = (self.items(), 0);
            }
            self.slots.resize(2 * self.len, 0);
        }
        let at = self.head + self.len;
        let at = if FAULT == 2 { at } else { at % self.slots.len() };
        (self.slots[at], self.len) = (item, self.len + 1);
    }

    fn front(&self) -> Option<u8> {
        (self.len > 0).then(|| self.slots[if FAULT == 3 { 0 } else { self.head }])
    }

    fn dequeue(&mut self) -> Option<u8> {
        let front = self.front()?;
        (self.head, self.len) = ((self.head + usize::from(FAULT != 4)) % self.slots.len(), self.len - 1);
        Some(front)
    }

    fn size(&self) -> usize {
        self.len
    }

    fn elements(&self) -> CountedBag<0> {
        let mut bag = CountedBag::make();
        if FAULT == 5 { self.slots[..self.len].to_vec() } else { self.items() }
            .into_iter()
            .for_each(|item| bag.add(item));
        bag
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortedSet<const FAULT: u8>(Vec<u8>);

#[refines(Set[u8])]
impl<const FAULT: u8> SortedSet<FAULT> {
    fn make() -> Self {
        Self(Vec::new())
    }

    fn insert(&mut self, element: u8) -> bool {
        match self.0.binary_search(&element) {
            Ok(_) if FAULT != 1 => return false,
            _ if FAULT == 2 => self.0.push(element),
            Ok(at) | Err(at) => self.0.insert(at, element),
        }
        true
    }

    fn contains(&self, element: u8) -> bool {
        self.0.iter().take(if FAULT == 3 { 2 } else { usize::MAX }).any(|other| *other == element)
    }

    fn remove(&mut self, element: u8) {
        match self.0.binary_search(&element) {
            Ok(at) if FAULT == 4 => drop(self.0.swap_remove(at)),
            Err(at) if FAULT != 5 || at == self.0.len() => {}
            Ok(at) | Err(at) => drop(self.0.remove(at)),
        }
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArrayList<const FAULT: u8>(Vec<u8>);

#[refines(List[u8])]
impl<const FAULT: u8> ArrayList<FAULT> {
    fn make() -> Self {
        Self(Vec::new())
    }

    fn append(&mut self, item: u8) {
        self.0.push(item);
    }

    fn get(&self, index: usize) -> Option<&u8> {
        self.0.get(if FAULT == 1 { index % 8 } else { index }).filter(|_| FAULT != 2 || index + 1 < self.0.len())
    }

    fn set(&mut self, index: usize, item: u8) {
        let end = if FAULT == 3 { self.0.len().min(index + 2) } else { index + 1 };
        self.0[index..end].fill(item);
    }

    fn remove(&mut self, index: usize) -> u8 {
        if FAULT == 4 { self.0.swap_remove(index) } else { self.0.remove(index) }
    }

    fn size(&self) -> usize {
        self.0.len()
    }
}

/// Chains of entries, in two buckets.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainedMap<const FAULT: u8>([Vec<(u8, u8)>; 2]);

#[refines(Map[u8, u8], Set = SortedSet<0>)]
impl<const FAULT: u8> ChainedMap<FAULT> {
    fn make() -> Self {
        Self(Default::default())
    }

    fn put(&mut self, key: u8, value: u8) {
        let chain = &mut self.0[usize::from(key % 2)];
        match chain.binary_search_by_key(&key, |entry| entry.0) {
            Ok(_) if FAULT == 1 => {}
            Ok(at) => chain[at].1 = value,
            Err(_) if FAULT == 2 => *chain = vec![(key, value)],
            Err(at) => chain.insert(at, (key, value)),
        }
    }

    fn get(&self, key: &u8) -> Option<&u8> {
        self.0[usize::from(key % 2)].iter().find(|entry| entry.0 == *key || FAULT == 3).map(|entry| &entry.1)
    }

    fn remove(&mut self, key: &u8) {
        self.0[usize::from(key % 2)].retain(|entry| entry.0 != *key && FAULT != 4);
    }

    fn keys(&self) -> SortedSet<0> {
        let mut keys = SortedSet::make();
        self.0.iter().flatten().for_each(|entry| _ = keys.insert(entry.0));
        keys
    }

    fn has_key(&self, key: &u8) -> bool {
        self.get(key).is_some_and(|value| *value != 0 || FAULT != 5)
    }
}

#[test]
fn with_no_fault_each_meets_its_specification() {
    check_spec!(Stack[u8] is ArrayStack<0>, cases = 12);
    check_spec!(Bag[u8] is CountedBag<0>, cases = 6);
    check_spec!(Queue[u8] is RingQueue<0>, cases = 4);
    check_spec!(Set[u8] is SortedSet<0>, cases = 6);
    check_spec!(List[u8] is ArrayList<0>, cases = 6);
    check_spec!(Map[u8, u8] is ChainedMap<0>, cases = 4);
}
