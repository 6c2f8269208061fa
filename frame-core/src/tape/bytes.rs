//! The buffer under a tape, behind a safe interface.
//!
//! Checks mostly run unoptimised, where each call into std costs more than the byte that it moves. So
//! the cursor is a bare address, and the operations that follow it are `unsafe` inside. They rest on
//! one invariant: `base <= at <= limit`, the bytes from `base` to `at` are initialised, and the buffer
//! goes on for `SLACK` bytes after `limit`. So an integer can be written before its room is checked.
#![expect(clippy::transmute_ptr_to_ref, reason = "it spares a call when unoptimised")]

use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::mem::{MaybeUninit, transmute};

use super::dense::{Proof, padded, width_of};

// `core` requires both of every target. Its own wrappers cost several calls when unoptimised.
unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memcmp(a: *const c_void, b: *const c_void, len: usize) -> c_int;
}

const SLACK: usize = 64;
/// The width of a span, a number of items or an address.
pub(crate) const WORD: usize = size_of::<usize>();
/// A count from this up takes a word more.
pub(crate) const LONG: u8 = u8::MAX;

/// Room for a `T`, at any address.
#[repr(C, packed)]
union Unaligned<T: Copy> {
    value: T,
    _empty: (),
}

/// The integer at an address. Through a reference, an access has none of the checks of a debug build.
macro_rules! at {
    (mut $address:expr, $ty:ty) => {
        transmute::<*mut Unaligned<$ty>, &mut Unaligned<$ty>>($address as *mut Unaligned<$ty>).value
    };
    ($address:expr, $ty:ty) => {{ transmute::<*const Unaligned<$ty>, &Unaligned<$ty>>($address as *const Unaligned<$ty>).value }};
}

/// An address plus a constant, within one allocation. Unoptimised, `+` and `add` are several instructions.
macro_rules! plus {
    ($address:expr, $offset:expr) => {
        &raw const (*($address as *const [u8; 1 << 30]))[const { $offset }] as usize
    };
}

/// Copies `$len` bytes. Optimised, a short run is quicker as two integers that may overlap than as a call.
macro_rules! copy {
    ($to:expr, $from:expr, $len:ident) => {
        if cfg!(debug_assertions) || !matches!($len, 4..=32) {
            memcpy($to as *mut c_void, $from as *const c_void, $len);
        } else if $len < 8 {
            copy!(@ u32, $to, $from, $len - 4);
        } else if $len <= 16 {
            copy!(@ u64, $to, $from, $len - 8);
        } else {
            copy!(@ u128, $to, $from, $len - 16);
        }
    };
    (@ $ty:ty, $to:expr, $from:expr, $last:expr) => {
        at!(mut $to, $ty) = at!($from, $ty);
        at!(mut $to + $last, $ty) = at!($from + $last, $ty);
    };
}

/// Writes a count, and then `$len` bytes, which are at least as many. A short run fits in the slack, and moves the cursor
/// only once, since each move must wait for the one before it.
macro_rules! counted {
    ($tape:ident, $count:expr, $from:expr, $len:ident) => {
        // With no bytes, `$from` may dangle, and some `memcpy` would be slow to find that out.
        if let 1..SLACK = $len {
            let at = $tape.at;
            $tape.at = plus!(at + $len, 1);
            at!(mut at, u8) = $count as u8;
            copy!(plus!(at, 1), $from, $len);
            if $tape.at > $tape.limit {
                $tape.grow(0);
            }
        } else {
            $tape.long_counted($count, $from, $len);
        }
    };
}

pub(crate) struct Tape {
    buffer: Vec<MaybeUninit<u8>>,
    base: usize,
    at: usize,
    limit: usize,
}

impl Default for Tape {
    fn default() -> Self {
        let mut tape = Self { buffer: Vec::new(), base: 0, at: 0, limit: 0 };
        tape.grow(0);
        tape
    }
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        #[inline(always)]
        pub fn $ty(&mut self, value: $ty) {
            // SAFETY: the integer fits in the slack, and `grow` restores the invariant.
            unsafe {
                if cfg!(debug_assertions) {
                    at!(mut self.at, $ty) = value;
                    self.at = plus!(self.at, size_of::<$ty>());
                } else {
                    // The optimiser would read the cursor again after the write, for all it knows of where that went.
                    let at = self.at;
                    at!(mut at, $ty) = value;
                    self.at = at + size_of::<$ty>();
                }
            }
            if self.at > self.limit {
                self.grow(0);
            }
        }
    )*};
}

impl Tape {
    integers!(u8 u16 u32 u64 u128 usize);

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at - self.base
    }

    /// The bytes of heap that it holds.
    #[inline(always)]
    pub fn footprint(&self) -> usize {
        self.limit - self.base
    }

    #[inline(always)]
    pub fn recorded(&self) -> &[u8] {
        // SAFETY: those bytes are initialised, and `&self` keeps them in place.
        unsafe { &*core::ptr::slice_from_raw_parts(self.base as *const u8, self.at - self.base) }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.at = self.base;
    }

    /// Forgets what lies past a position.
    #[inline]
    pub fn truncate(&mut self, position: usize) {
        if position < self.position() {
            self.at = self.base + position;
        }
    }

    /// Makes room for `more` bytes.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) {
        // It grows by an eighth, so that a pending check holds little more than its data.
        let (used, size) = (self.position(), self.buffer.len());
        let size = (size + size / 8).max(used.saturating_add(more).saturating_add(256 + SLACK));
        self.buffer.reserve_exact(size - self.buffer.len());
        // SAFETY: the capacity is there, and `MaybeUninit` needs no value.
        unsafe { self.buffer.set_len(size) };
        self.base = self.buffer.as_mut_ptr() as usize;
        (self.at, self.limit) = (self.base + used, self.base + size - SLACK);
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "it is below `LONG`")]
    pub fn count(&mut self, count: usize) {
        if count < LONG as usize { self.u8(count as u8) } else { self.long_count(count) }
    }

    #[inline(never)]
    fn long_count(&mut self, count: usize) {
        self.u8(LONG);
        self.usize(count);
    }

    /// Fills in the two words before a collection's first item, and adds its index.
    #[inline(always)]
    pub fn end_items(&mut self, start: usize, count: usize, index: &[usize]) {
        // SAFETY: the index is initialised and is not ours, and the two words lie within what was recorded.
        unsafe {
            if let [_, ..] = index {
                self.append(&raw const *index as *const u8 as usize, index.len() * WORD);
            }
            if start >= const { 2 * WORD } && start <= self.at - self.base {
                let words = self.base + start - const { 2 * WORD };
                (at!(mut words, usize), at!(mut plus!(words, WORD), usize)) = (count, self.at - self.base - start);
            }
        }
    }

    /// Starts a collection, and returns where its first item goes.
    #[inline(always)]
    pub fn start_items(&mut self) -> usize {
        if const { WORD == 8 } {
            self.u128(0)
        } else {
            self.bytes(&[0; 2 * WORD])
        }
        self.at - self.base
    }

    /// Starts a span. Pass what it returns to [`end_span`](Self::end_span).
    #[inline(always)]
    pub fn span(&mut self) -> usize {
        let position = self.at - self.base;
        self.usize(0);
        position
    }

    #[inline(always)]
    pub fn end_span(&mut self, span: usize) {
        let word = self.base + span;
        if self.base <= word && word <= self.at - WORD {
            // SAFETY: the word lies within what was recorded.
            unsafe { at!(mut word, usize) = self.at - plus!(word, WORD) };
        }
    }

    /// # Safety
    ///
    /// `from` must be the address of `len` initialised bytes outside the tape.
    #[inline(always)]
    unsafe fn append(&mut self, from: usize, len: usize) {
        if len > self.limit - self.at {
            self.grow(len);
        }
        // With no bytes, `from` may dangle, and some `memcpy` would be slow to find that out.
        if len != 0 {
            // SAFETY: there are `len` bytes before the limit.
            unsafe { copy!(self.at, from, len) };
            self.at += len;
        }
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        // SAFETY: a slice of bytes is initialised, and `&mut self` shows that it is not ours.
        unsafe { self.append(&raw const *bytes as *const u8 as usize, bytes.len()) }
    }

    /// The bytes of another tape from `start` to `end`. Unoptimised, slicing them would be several calls.
    #[inline]
    pub fn bytes_of(&mut self, bytes: &[u8], start: usize, end: usize) {
        assert!(start <= end && end <= bytes.len());
        // SAFETY: they lie within the slice, and `&mut self` shows that it is not ours.
        unsafe { self.append(&raw const *bytes as *const u8 as usize + start, end - start) }
    }

    /// # Safety
    ///
    /// The rule is that of `append`.
    unsafe fn long_counted(&mut self, count: usize, from: usize, len: usize) {
        self.count(count);
        // SAFETY: the promise is passed on.
        unsafe { self.append(from, len) }
    }

    /// A count of the bytes, and the bytes.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the count is below `LONG`")]
    pub fn string(&mut self, bytes: &[u8]) {
        let len = bytes.len();
        // SAFETY: a slice of bytes is initialised, and `&mut self` shows that it is not ours.
        unsafe { counted!(self, len, &raw const *bytes as *const u8 as usize, len) }
    }

    /// A value whose bytes are its model, as `P` proves.
    #[inline(always)]
    pub fn dense<T: ?Sized, P: Proof<T> + ?Sized>(&mut self, value: &T) {
        let from = &raw const *value as *const u8 as usize;
        // SAFETY: the proof says that so many bytes are initialised.
        unsafe {
            match const { width_of::<T, P>() } {
                1 => self.u8(at!(from, u8)),
                4 => self.u32(at!(from, u32)),
                8 => self.u64(at!(from, u64)),
                width => self.append(from, width),
            }
        }
    }

    /// A count of such values, and then each without its padding.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the count is below `LONG`")]
    pub fn block<T, P: Proof<T> + ?Sized>(&mut self, items: &[T]) {
        let mut from = &raw const *items as *const u8 as usize;
        let len = items.len() * const { width_of::<T, P>() };
        // SAFETY: the proof says that the first bytes of each item are initialised, and there is room for them.
        unsafe {
            if const { width_of::<T, P>() == size_of::<T>() && size_of::<T>() > 0 } {
                return counted!(self, items.len(), from, len);
            }
            self.count(items.len());
            if len > self.limit - self.at {
                self.grow(len);
            }
            let mut to = self.at;
            self.at += len;
            // The padding is copied too, and is then overwritten by the next item or left in the slack.
            macro_rules! each {
                ($ty:ty) => { each!($ty, 0 1 2 3) };
                ($ty:ty, $($nth:literal)*) => {
                    while to + const { 4 * width_of::<T, P>() } <= self.at {
                        $(at!(mut plus!(to, $nth * width_of::<T, P>()), MaybeUninit<$ty>) =
                            at!(plus!(from, $nth * size_of::<T>()), MaybeUninit<$ty>);)*
                        to = plus!(to, 4 * width_of::<T, P>());
                        from = plus!(from, 4 * size_of::<T>());
                    }
                };
            }
            match const { if width_of::<T, P>() == 0 { 0 } else { size_of::<T>() } } {
                8 => each!(u64),
                12 => each!([u32; 3]),
                16 => each!(u128),
                _ => {}
            }
            while to < self.at {
                memcpy(to as *mut c_void, from as *const c_void, const { width_of::<T, P>() });
                to = plus!(to, width_of::<T, P>());
                from = plus!(from, size_of::<T>());
            }
        }
    }

    /// A count of options of such values, and each as a tag and then the value or as many zeros. The values must be [`padded`].
    #[inline]
    pub fn options<T, P: Proof<T> + ?Sized>(&mut self, mut items: &[Option<T>]) {
        let len = items.len() * const { padded::<T, P>() + 1 };
        self.count(items.len());
        if len > self.limit - self.at {
            self.grow(len);
        }
        let mut to = self.at;
        macro_rules! each {
            ($($ty:ty),*) => {$(
                if const { padded::<T, P>() == size_of::<$ty>() } {
                    while let [a, b, c, d, rest @ ..] = items {
                        each!(@ $ty, a 0, b 1, c 2, d 3);
                        items = rest;
                        to = plus!(to, 4 * (size_of::<$ty>() + 1));
                    }
                    while let [item, rest @ ..] = items {
                        each!(@ $ty, item 0);
                        items = rest;
                        to = plus!(to, size_of::<$ty>() + 1);
                    }
                }
            )*};
            (@ $ty:ty, $($item:ident $nth:literal),*) => {$(
                if let Some(value) = $item {
                    at!(mut plus!(to, $nth * (size_of::<$ty>() + 1)), u8) = 1;
                    at!(mut plus!(to, $nth * (size_of::<$ty>() + 1) + 1), $ty) = at!(&raw const *value, $ty);
                } else {
                    at!(mut plus!(to, $nth * (size_of::<$ty>() + 1)), u8) = 0;
                    at!(mut plus!(to, $nth * (size_of::<$ty>() + 1) + 1), $ty) = 0;
                }
            )*};
        }
        // SAFETY: the proof says that so many bytes of each value are initialised, and there is room for all.
        unsafe {
            each!(u8, u16, u32, u64, u128);
        }
        self.at = to;
    }
}

/// The word at a position, or zero past the end.
#[inline(always)]
pub(super) fn word(bytes: &[u8], position: usize) -> usize {
    if bytes.len() < WORD || position > bytes.len() - WORD {
        return 0;
    }
    // SAFETY: the word lies within the slice.
    unsafe { at!(&raw const bytes[position], usize) }
}

/// Whether two names are equal. Unoptimised, `==` is several calls.
#[inline]
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    let len = a.len();
    // SAFETY: both strings have that many bytes.
    len == b.len() && unsafe { memcmp(&raw const *a as *const c_void, &raw const *b as *const c_void, len) == 0 }
}

/// Whether there are `len` bytes at each of two positions, and they are equal.
#[inline(always)]
pub(super) fn are_equal(bytes: &[u8], a: usize, b: usize, len: usize) -> bool {
    if len == 0 || len > bytes.len() || a > bytes.len() - len || b > bytes.len() - len {
        return len == 0;
    }
    let a = &raw const bytes[a] as usize;
    let b = &raw const bytes[b] as usize;
    // SAFETY: both runs lie within the slice.
    unsafe {
        if cfg!(debug_assertions) || !matches!(len, 4..=16) {
            memcmp(a as *const c_void, b as *const c_void, len) == 0
        } else if len < 8 {
            at!(a, u32) == at!(b, u32) && at!(a + len - 4, u32) == at!(b + len - 4, u32)
        } else {
            at!(a, u64) == at!(b, u64) && at!(a + len - 8, u64) == at!(b + len - 8, u64)
        }
    }
}

/// How many of the `len` bytes at each of two positions are equal, up to the first that are not.
pub(super) fn same_prefix(bytes: &[u8], a: usize, b: usize, len: usize) -> usize {
    const PAGE: usize = 2048;
    if len == 0 || a + len > bytes.len() || b + len > bytes.len() {
        return 0;
    }
    let (a, b, mut same) = (&raw const bytes[a] as usize, &raw const bytes[b] as usize, 0);
    // SAFETY: no byte is read from `len` on, and both runs lie within the slice.
    unsafe {
        let mut run = if len < PAGE { len } else { PAGE };
        while memcmp((a + same) as *const c_void, (b + same) as *const c_void, run) == 0 {
            same += run;
            if same == len {
                return len;
            }
            run = if len - same < PAGE { len - same } else { PAGE };
        }
        // The next `run` bytes hold a difference.
        while run > 32 {
            if memcmp((a + same) as *const c_void, (b + same) as *const c_void, run >> 1) == 0 {
                (same, run) = (same + (run >> 1), run - (run >> 1));
            } else {
                run >>= 1;
            }
        }
        while same + 8 <= len {
            match u64::from_le(at!(a + same, u64) ^ at!(b + same, u64)) {
                0 => same += 8,
                bits => return same + bits.trailing_zeros() as usize / 8,
            }
        }
        while at!(a + same, u8) == at!(b + same, u8) {
            same += 1;
        }
    }
    same
}

/// Whether two runs, each given by its start and its end, hold the same bytes.
#[inline]
pub(crate) fn is_repeat(bytes: &[u8], a: (usize, usize), b: (usize, usize)) -> bool {
    a.1 - a.0 == b.1 - b.0 && are_equal(bytes, a.0, b.0, a.1 - a.0)
}

/// The position of the first item from `from` on whose bytes are not those in a recorded block, or else their number.
#[inline]
pub(crate) fn first_difference<T, P: Proof<T> + ?Sized>(items: &[T], block: &[u8], mut from: usize) -> usize {
    const RUN: usize = 256;
    let (len, width) = (items.len(), const { width_of::<T, P>() });
    if width == 0 || block.len() != len * width || from > len {
        return from;
    }
    let (base, old) = (&raw const *items as *const u8 as usize, &raw const *block as *const u8 as usize);
    // SAFETY: the proof says that the first bytes of each item are initialised, and the block has as many for each.
    unsafe {
        if const { width_of::<T, P>() == size_of::<T>() } {
            let is_same = |from: usize, run: usize| {
                memcmp((base + from * width) as *const c_void, (old + from * width) as *const c_void, run * width) == 0
            };
            for run in [RUN * 16, RUN, 16] {
                while run > 0 && from + run <= len && is_same(from, run) {
                    from += run;
                }
            }
        }
        let (mut new, mut at, end) = (base + from * size_of::<T>(), old + from * width, old + len * width);
        macro_rules! is_same {
            ($nth:literal) => {
                (is_same!($nth, 0) && is_same!($nth, width_of::<T, P>().saturating_sub(8)))
            };
            ($nth:literal, $offset:expr) => {
                (at!(plus!(at, $nth * width_of::<T, P>() + $offset), u64)
                    == at!(plus!(new, $nth * size_of::<T>() + $offset), u64))
            };
        }
        if const { matches!(width_of::<T, P>(), 8..=16) } {
            while at + const { 4 * width_of::<T, P>() } <= end
                && is_same!(0)
                && is_same!(1)
                && is_same!(2)
                && is_same!(3)
            {
                at = plus!(at, 4 * width_of::<T, P>());
                new = plus!(new, 4 * size_of::<T>());
            }
        }
        while at < end && memcmp(at as *const c_void, new as *const c_void, width) == 0 {
            at = plus!(at, width_of::<T, P>());
            new = plus!(new, size_of::<T>());
        }
        (at - old) / width
    }
}
