//! A tape of a few bytes, on the stack. For a state of a few numbers and short strings, getting a
//! real tape ready would cost many times what the comparison does.

use core::mem::MaybeUninit;

use super::dense::Dense;
use super::{LONG, memcmp, memcpy};

const ROOM: usize = 96;

/// Holds the bytes that a tape would. The first `len` are initialised, and `at <= len`.
pub struct Pocket {
    bytes: MaybeUninit<[u8; ROOM]>,
    len: usize,
    at: usize,
    comparing: bool,
    /// Set when a value does not fit, or is not the recorded one.
    pub(crate) fails: bool,
}

impl Pocket {
    #[inline(always)]
    pub(crate) const fn new() -> Self {
        Self { bytes: const { MaybeUninit::uninit() }, len: 0, at: 0, comparing: false, fails: false }
    }

    #[inline(always)]
    pub(crate) fn compare(&mut self) {
        self.at = 0;
        self.comparing = true;
    }

    pub(crate) fn recorded(&self) -> &[u8] {
        // SAFETY: those bytes are initialised.
        unsafe { core::slice::from_raw_parts(self.bytes.as_ptr().cast(), self.len) }
    }

    /// # Safety
    ///
    /// `from` must point to `len` initialised bytes.
    #[inline]
    unsafe fn raw(&mut self, from: *const u8, len: usize) {
        if len > if self.comparing { self.len } else { ROOM } - self.at {
            self.fails = true;
            return;
        }
        let to = &raw mut self.bytes as *mut u8;
        // SAFETY: there are `len` bytes from `at` on, initialised if we are comparing.
        unsafe {
            if len == 0 {
            } else if self.comparing {
                self.fails |= memcmp(to.add(self.at) as _, from as _, len) != 0;
            } else {
                memcpy(to.add(self.at) as _, from as _, len);
                self.len = self.at + len;
            }
        }
        self.at += len;
    }

    #[inline(always)]
    pub(crate) fn dense<T: ?Sized>(&mut self, value: &T, dense: Dense<T>) {
        // SAFETY: the proof says that those bytes are initialised.
        unsafe { self.raw(&raw const *value as *const u8, dense.width) }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self, bytes: &[u8]) {
        const { assert!(ROOM < LONG as usize, "what fits has a count of one byte") };
        let len = bytes.len();
        #[expect(clippy::cast_possible_truncation, reason = "a longer one does not fit")]
        let count = len as u8;
        // SAFETY: both are initialised.
        unsafe {
            self.raw(&raw const count, 1);
            self.raw(&raw const *bytes as *const u8, len);
        }
    }
}
