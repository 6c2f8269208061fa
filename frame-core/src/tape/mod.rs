//! The byte tape. The same calls append a model before the body and compare it afterwards.
//!
//! Checks mostly run unoptimised, where each call into std costs more than the byte it moves. So
//! the cursor is a bare address, and the few operations that follow it are the `unsafe` of this
//! module. They rest on one invariant: `base <= at <= limit`, where `limit` is the end of the
//! buffer while recording and the end of what was recorded while comparing. Recording moves `at`
//! only over bytes that it has written.

pub(crate) mod dense;

use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;

use dense::Dense;

// `core` requires both of every target. Its own wrappers cost several calls unoptimised.
unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memcmp(a: *const c_void, b: *const c_void, len: usize) -> c_int;
}

#[repr(C, packed)]
struct Unaligned<T>(T);

macro_rules! at {
    ($address:expr, $ty:ty) => {
        (*($address as *mut Unaligned<$ty>)).0
    };
}

/// The width of a span, a count of items or an address.
pub(crate) const WORD: usize = size_of::<usize>();
/// A count from this up takes a word more.
pub(crate) const LONG: u8 = u8::MAX;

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
            const WIDTH: usize = size_of::<$ty>();
            if self.limit - self.at < WIDTH && !self.grow(WIDTH) {
                return;
            }
            // SAFETY: there are `WIDTH` bytes before the limit, initialised if we are comparing.
            unsafe {
                if !self.comparing {
                    at!(self.at, $ty) = value;
                } else if { at!(self.at, $ty) } != value {
                    self.differs = true;
                }
            }
            self.at += WIDTH;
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
        self.at - self.base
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
        (self.at, self.limit, self.comparing, self.differs) = (self.base, self.end, false, false);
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
            (self.limit, self.comparing) = (self.at, true);
        }
        self.at = if position < self.limit - self.base { self.base + position } else { self.limit };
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
        let size = (size + size / 4).max(used.saturating_add(more).saturating_add(256));
        self.buffer.reserve_exact(size - self.buffer.len());
        // SAFETY: the capacity is there, and `MaybeUninit` needs no value.
        unsafe { self.buffer.set_len(size) };
        self.base = self.buffer.as_mut_ptr() as usize;
        (self.at, self.end) = (self.base + used, self.base + size);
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

    /// A word that is not compared: records `value`, or returns the word that was recorded.
    #[inline(always)]
    pub fn exchange(&mut self, mut value: usize) -> usize {
        if self.limit - self.at < WORD && !self.grow(WORD) {
            return 0;
        }
        // SAFETY: there is a word before the limit, initialised if we are comparing.
        unsafe {
            if self.comparing {
                value = at!(self.at, usize);
            } else {
                at!(self.at, usize) = value;
            }
        }
        self.at += WORD;
        value
    }

    /// While recording, fills in the word at `position`.
    #[inline(always)]
    pub fn patch(&mut self, position: usize, value: usize) {
        if !self.comparing && position + WORD <= self.at - self.base {
            // SAFETY: the word lies within what was recorded.
            unsafe { at!(self.base + position, usize) = value };
        }
    }

    /// # Safety
    ///
    /// `from` must be the address of `len` initialised bytes outside the tape.
    #[inline(always)]
    unsafe fn raw(&mut self, from: usize, len: usize) {
        if len == 0 || (self.limit - self.at < len && !self.grow(len)) {
            return;
        }
        // SAFETY: there are `len` bytes before the limit, initialised if we are comparing.
        unsafe {
            if !self.comparing {
                memcpy(self.at as *mut c_void, from as *const c_void, len);
            } else if memcmp(self.at as *const c_void, from as *const c_void, len) != 0 {
                self.differs = true;
            }
        }
        self.at += len;
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        // SAFETY: a slice of bytes is initialised, and `&mut self` shows that it is not ours.
        unsafe { self.raw(&raw const *bytes as *const u8 as usize, bytes.len()) }
    }

    #[inline(always)]
    pub fn dense<T: ?Sized>(&mut self, value: &T, dense: Dense<T>) {
        // SAFETY: the proof says that those bytes are initialised.
        unsafe { self.raw(&raw const *value as *const u8 as usize, dense.width) }
    }

    /// The items one after another, without their padding.
    #[inline(always)]
    pub fn block<T>(&mut self, items: &[T], dense: Dense<T>) {
        let (from, len) = (&raw const *items as *const u8 as usize, items.len());
        // SAFETY: the proof says that the first `width` bytes of each item are initialised.
        unsafe {
            if dense.width == const { size_of::<T>() } {
                self.raw(from, len * dense.width);
            } else {
                self.strided::<T>(from, len, dense.width);
            }
        }
    }

    /// # Safety
    ///
    /// `from` must be the address of `len` values of `T`, each with `width` initialised bytes.
    #[inline]
    unsafe fn strided<T>(&mut self, from: usize, len: usize, width: usize) {
        let total = len * width;
        if total == 0 || (self.limit - self.at < total && !self.grow(total)) {
            return;
        }
        let (start, end, stride) = (self.at, self.at + total, size_of::<T>());
        // Each item goes in units of `$ty`, of which the last may overlap the one before.
        macro_rules! in_units_of {
            ($ty:ty) => {{
                const UNIT: usize = size_of::<$ty>();
                let (mut from, mut to, last, mut unequal) = (from, start, width - UNIT, 0);
                if self.comparing {
                    while to < end {
                        let mut offset = 0;
                        while offset < last {
                            unequal |= at!(to + offset, $ty) ^ at!(from + offset, $ty);
                            offset += UNIT;
                        }
                        unequal |= at!(to + last, $ty) ^ at!(from + last, $ty);
                        to += width;
                        from += stride;
                    }
                    self.differs |= unequal != 0;
                } else {
                    while to < end {
                        let mut offset = 0;
                        while offset < last {
                            at!(to + offset, $ty) = at!(from + offset, $ty);
                            offset += UNIT;
                        }
                        at!(to + last, $ty) = at!(from + last, $ty);
                        to += width;
                        from += stride;
                    }
                }
            }};
        }
        // SAFETY: every unit lies within the first `width` bytes of an item, and before the limit.
        unsafe {
            match width {
                8.. => in_units_of!(u64),
                4.. => in_units_of!(u32),
                _ => in_units_of!(u8),
            }
        }
        self.at = end;
    }
}
