//! The byte tape. The same calls append a model before the body and compare it afterwards.
//!
//! Checks mostly run unoptimised, where each call into std costs more than the byte it moves. So
//! the cursor is a bare address, and the few operations that follow it are the `unsafe` of this
//! module. They rest on one invariant: `base <= at <= limit`, where `limit` is the end of the
//! buffer while recording and the end of what was recorded while comparing. Recording moves `at`
//! only over bytes that it has written. No sum of addresses can overflow, so the hot ones
//! are written in ways that a debug build does not check.

#![expect(clippy::transmute_ptr_to_ref, clippy::needless_bitwise_bool, reason = "each spares a branch")]

pub(crate) mod dense;

use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::mem::{MaybeUninit, transmute};

// `core` requires both of every target. Its own wrappers cost several calls unoptimised.
unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memcmp(a: *const c_void, b: *const c_void, len: usize) -> c_int;
}

/// Room for a `T`, at any address.
#[repr(C, packed)]
union Slot<T: Copy> {
    value: T,
    _empty: (),
}

/// The slot at an address. Through a reference, an access has none of the checks of a debug build.
macro_rules! at {
    (mut $address:expr, $ty:ty) => {
        transmute::<*mut Slot<$ty>, &mut Slot<$ty>>($address as *mut Slot<$ty>).value
    };
    ($address:expr, $ty:ty) => {{ transmute::<*const Slot<$ty>, &Slot<$ty>>($address as *const Slot<$ty>).value }};
}

/// An address plus a constant, within one allocation. Unoptimised, `+` and `add` are several instructions.
macro_rules! plus {
    ($address:expr, $offset:expr) => {
        &raw const (*($address as *const [u8; 1 << 30]))[const { $offset }] as usize
    };
}

mod blocks;
pub(crate) mod pocket;

/// The buffer goes on this far past its end, so that no sum below overflows.
const SLACK: usize = 64;

/// The width of a span, a count of items or an address.
pub(crate) const WORD: usize = size_of::<usize>();
/// A count from this up takes a word more.
pub(crate) const LONG: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

pub(crate) struct Tape {
    buffer: Vec<MaybeUninit<u8>>,
    base: usize,
    at: usize,
    limit: usize,
    /// The end of the buffer.
    end: usize,
    comparing: bool,
    /// Set when a compared value is not the recorded one.
    pub differs: bool,
}

impl Default for Tape {
    fn default() -> Self {
        let mut tape = Self { buffer: Vec::new(), base: 0, at: 0, limit: 0, end: 0, comparing: false, differs: false };
        tape.grow(0);
        tape
    }
}

macro_rules! scalars {
    ($($ty:ident)*) => {$(
        #[inline(always)]
        pub fn $ty(&mut self, value: $ty) {
            let at = self.at;
            // SAFETY: the step stays within the slack. The slot lies before the limit, and so is
            // initialised if we are comparing.
            unsafe {
                self.at = plus!(at, size_of::<$ty>());
                if self.at > self.limit {
                    self.past_the_limit(at, value);
                } else if self.comparing {
                    if at!(at, $ty) != value {
                        self.differs = true;
                    }
                } else {
                    at!(mut at, $ty) = value;
                }
            }
        }
    )*};
}

impl Tape {
    scalars!(u8 u16 u32 u64 u128 usize);

    #[inline(always)]
    pub fn is_comparing(&self) -> bool {
        self.comparing
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at.wrapping_sub(self.base)
    }

    /// Where a comparison stands. It is cheaper than a position, and good until the tape grows.
    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark(self.at)
    }

    pub fn position_of(&self, mark: Mark) -> usize {
        mark.0.wrapping_sub(self.base)
    }

    #[inline(always)]
    pub fn footprint(&self) -> usize {
        self.end - self.base
    }

    /// Everything recorded.
    #[inline(always)]
    pub fn recorded(&self) -> &[u8] {
        let end = if self.comparing { self.limit } else { self.at };
        // SAFETY: by the invariant those bytes are initialised, and `&self` keeps them in place.
        unsafe { &*core::ptr::slice_from_raw_parts(self.base as *const u8, end - self.base) }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.at = self.base;
        self.limit = self.end;
        self.comparing = false;
        self.differs = false;
    }

    /// Goes on recording, after all that is there.
    #[inline(always)]
    pub fn record(&mut self) {
        if self.comparing {
            (self.at, self.limit, self.comparing) = (self.limit, self.end, false);
        }
        self.differs = false;
    }

    /// Compares what comes next with what was recorded at `position`.
    #[inline(always)]
    pub fn compare_from(&mut self, position: usize) {
        if !self.comparing {
            self.limit = self.at;
            self.comparing = true;
        }
        self.at =
            if position < self.limit.wrapping_sub(self.base) { self.base.wrapping_add(position) } else { self.limit };
    }

    /// Forgets what was recorded from `position` on. Only for a comparison that has not got there.
    pub fn truncate(&mut self, position: usize) {
        assert!(self.comparing && self.position() <= position);
        self.limit = self.limit.min(self.base.saturating_add(position));
    }

    /// Makes room for `more` bytes. A comparison that has run off the end differs instead.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) -> bool {
        if self.comparing {
            self.differs = true;
            return false;
        }
        // A quarter at a time, so that a pending check holds little more than its data.
        let (used, size) = (self.position(), self.buffer.len());
        let size = (size + size / 4).max(used.saturating_add(more).saturating_add(256 + SLACK));
        self.buffer.reserve_exact(size - self.buffer.len());
        // SAFETY: the capacity is there, and `MaybeUninit` needs no value.
        unsafe { self.buffer.set_len(size) };
        self.base = self.buffer.as_mut_ptr() as usize;
        (self.at, self.end) = (self.base + used, self.base + size - SLACK);
        self.limit = self.end;
        true
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        if count < LONG as usize {
            #[expect(clippy::cast_possible_truncation)]
            self.u8(count as u8);
        } else {
            self.long_count(count);
        }
    }

    #[inline(never)]
    fn long_count(&mut self, count: usize) {
        self.u8(LONG);
        self.usize(count);
    }

    /// Takes back a step from `at` that went too far, and records the integer if there can be room.
    #[cold]
    #[inline(never)]
    fn past_the_limit<T: Copy>(&mut self, at: usize, integer: T) {
        self.at = at;
        if self.grow(size_of::<T>()) {
            // SAFETY: there is room now.
            unsafe { at!(mut self.at, T) = integer };
            self.at += size_of::<T>();
        }
    }

    /// A word that is not compared: records `value`, or returns the word that was recorded.
    #[inline(always)]
    pub fn exchange(&mut self, value: usize) -> usize {
        let at = self.at;
        self.at = at.wrapping_add(WORD);
        // SAFETY: the slot lies before the limit, and so is initialised if we are comparing.
        unsafe {
            if self.at > self.limit {
                self.past_the_limit(at, value);
            } else if self.comparing {
                return at!(at, usize);
            } else {
                at!(mut at, usize) = value;
            }
        }
        value
    }

    /// While comparing, the next byte. Past the end, or while recording, the tape differs.
    #[inline(always)]
    pub fn take_byte(&mut self) -> u8 {
        let at = self.at;
        if self.comparing & (at < self.limit) {
            self.at = at.wrapping_add(1);
            // SAFETY: the byte lies within what was recorded.
            return unsafe { at!(at, u8) };
        }
        self.differs = true;
        0
    }

    /// Starts a span. Pass what it returns to [`end_span`](Self::end_span).
    #[inline(always)]
    pub fn span(&mut self) -> usize {
        let at = self.at;
        // SAFETY: the step stays within the slack.
        self.at = unsafe { plus!(at, WORD) };
        if self.at > self.limit {
            self.past_the_limit(at, 0_usize);
        } else if self.comparing {
            return 0;
        } else {
            // SAFETY: the word lies before the limit.
            unsafe { at!(mut at, usize) = 0 };
        }
        self.at.wrapping_sub(self.base)
    }

    #[inline(always)]
    pub fn end_span(&mut self, start: usize) {
        if !self.comparing {
            let used = self.at.wrapping_sub(self.base);
            if (WORD <= start) & (start <= used) {
                let len = used.wrapping_sub(start);
                // SAFETY: the word lies within what was recorded.
                unsafe { at!(mut self.at.wrapping_sub(len).wrapping_sub(WORD), usize) = len };
            }
        }
    }

    /// The two words that start a collection: records `count` and no span, or returns both.
    #[inline(always)]
    pub fn header(&mut self, count: usize) -> (usize, usize) {
        let (at, next) = (self.at, self.at.wrapping_add(const { 2 * WORD }));
        if next > self.limit {
            return self.header_past_the_limit(count);
        }
        self.at = next;
        // SAFETY: both words lie before the limit, and so are initialised if we are comparing.
        unsafe {
            if self.comparing {
                return (at!(at, usize), at!(at.wrapping_add(WORD), usize));
            }
            at!(mut at, usize) = count;
            at!(mut at.wrapping_add(WORD), usize) = 0;
        }
        (count, 0)
    }

    #[cold]
    fn header_past_the_limit(&mut self, count: usize) -> (usize, usize) {
        if self.grow(2 * WORD) { self.header(count) } else { (0, 0) }
    }

    /// While recording, fills in the word at `position`.
    #[inline]
    pub fn patch(&mut self, position: usize, value: usize) {
        let used = self.at.wrapping_sub(self.base);
        if !self.comparing & (used >= WORD) & (position <= used.wrapping_sub(WORD)) {
            // SAFETY: the word lies within what was recorded.
            unsafe { at!(mut self.base.wrapping_add(position), usize) = value };
        }
    }
}
