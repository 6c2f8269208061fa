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

// They come after the macros, which they use.
pub(super) mod blocks;
pub(super) mod equal;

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
            self.u128(0);
        } else {
            self.bytes(&[0; 2 * WORD]);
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
}
