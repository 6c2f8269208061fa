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

use super::dense::{Proof, width_of};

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
                at!(mut self.at, $ty) = value;
                self.at = plus!(self.at, size_of::<$ty>());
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

    /// Starts a span. Pass what it returns to [`end_span`](Self::end_span).
    #[inline(always)]
    pub fn span(&mut self) -> usize {
        let position = self.at - self.base;
        self.usize(0);
        position
    }

    #[inline(always)]
    pub fn end_span(&mut self, span: usize) {
        let end = self.at - self.base;
        let len = end.wrapping_sub(span).wrapping_sub(WORD);
        if span < end && len < end {
            // SAFETY: the word lies within what was recorded.
            unsafe { at!(mut self.base + span, usize) = len };
        }
    }

    /// Fills in the word at `position`.
    #[inline(always)]
    pub fn patch(&mut self, position: usize, value: usize) {
        if position + WORD <= self.at - self.base && position < self.at {
            // SAFETY: the word lies within what was recorded.
            unsafe { at!(mut self.base + position, usize) = value };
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

    /// A count of the bytes, and the bytes.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the length is below `LONG`")]
    pub fn string(&mut self, bytes: &[u8]) {
        let len = bytes.len();
        if len >= SLACK {
            return self.long_string(bytes);
        }
        // SAFETY: the count and the bytes fit in the slack, and `grow` restores the invariant.
        unsafe {
            at!(mut self.at, u8) = len as u8;
            self.at = plus!(self.at, 1);
            if len != 0 {
                copy!(self.at, &raw const *bytes as *const u8 as usize, len);
                self.at += len;
            }
        }
        if self.at > self.limit {
            self.grow(0);
        }
    }

    fn long_string(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes(bytes);
    }

    /// A value whose bytes are its model, as `P` proves.
    #[inline(always)]
    pub fn dense<T: ?Sized, P: Proof<T> + ?Sized>(&mut self, value: &T) {
        let from = &raw const *value as *const u8 as usize;
        // SAFETY: the proof says that so many bytes are initialised.
        unsafe {
            if const { width_of::<T, P>() == 1 } {
                self.u8(at!(from, u8));
            } else {
                self.append(from, const { width_of::<T, P>() });
            }
        }
    }

    /// Such values one after another, without their padding.
    #[inline]
    pub fn block<T, P: Proof<T> + ?Sized>(&mut self, items: &[T]) {
        let (mut from, len) = (&raw const *items as *const u8 as usize, items.len() * const { width_of::<T, P>() });
        // SAFETY: the proof says that the first bytes of each item are initialised, and there is room for them.
        unsafe {
            if const { width_of::<T, P>() == size_of::<T>() } {
                return self.append(from, len);
            }
            if len > self.limit - self.at {
                self.grow(len);
            }
            let (mut to, end) = (self.at, self.at + len);
            while to < end {
                if const { matches!(width_of::<T, P>(), 8..=16) } {
                    at!(mut to, u64) = at!(from, u64);
                    at!(mut plus!(to, width_of::<T, P>().saturating_sub(8)), u64) =
                        at!(plus!(from, width_of::<T, P>().saturating_sub(8)), u64);
                } else {
                    memcpy(to as *mut c_void, from as *const c_void, const { width_of::<T, P>() });
                }
                (to, from) = (plus!(to, width_of::<T, P>()), plus!(from, size_of::<T>()));
            }
            self.at = end;
        }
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
    len == 0
        || (len <= bytes.len()
            && a <= bytes.len() - len
            && b <= bytes.len() - len
            // SAFETY: both runs lie within the slice.
            && unsafe { memcmp(&raw const bytes[a] as *const c_void, &raw const bytes[b] as *const c_void, len) == 0 })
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
        while at < end
            && if const { matches!(width_of::<T, P>(), 8..=16) } {
                at!(at, u64) == at!(new, u64)
                    && at!(plus!(at, width_of::<T, P>().saturating_sub(8)), u64)
                        == at!(plus!(new, width_of::<T, P>().saturating_sub(8)), u64)
            } else {
                memcmp(at as *const c_void, new as *const c_void, width) == 0
            }
        {
            (at, new) = (plus!(at, width_of::<T, P>()), plus!(new, size_of::<T>()));
        }
        (at - old) / width
    }
}
