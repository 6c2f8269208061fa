//! A tape of a few bytes, on the stack. For a state of a few numbers and short strings, getting a
//! real tape ready would cost many times what the comparison does.

use core::mem::{MaybeUninit, transmute};

use super::dense::{Bytes, Proof, width_of};
use super::{LONG, Slot, memcmp, memcpy};

const ROOM: usize = 96;

/// Holds the bytes that a tape would. `at <= limit <= ROOM`; the bytes before `at` are initialised,
/// and while comparing so are those before `limit`.
pub struct Pocket {
    bytes: MaybeUninit<[u8; ROOM]>,
    at: usize,
    limit: usize,
    comparing: bool,
    /// Set when a value does not fit, or is not the recorded one.
    pub(crate) fails: bool,
}

impl Pocket {
    pub(crate) const EMPTY: Self =
        Self { bytes: MaybeUninit::uninit(), at: 0, limit: ROOM, comparing: false, fails: false };

    #[inline(always)]
    pub(crate) fn compare(&mut self) {
        self.limit = self.at;
        self.at = 0;
        self.comparing = true;
    }

    /// What is being compared with.
    #[inline]
    pub(crate) fn recorded(&self) -> &[u8] {
        // SAFETY: those bytes are initialised.
        unsafe { core::slice::from_raw_parts(self.bytes.as_ptr().cast(), if self.comparing { self.limit } else { 0 }) }
    }

    /// # Safety
    ///
    /// `from` must point to `len` initialised bytes.
    #[inline]
    unsafe fn raw(&mut self, from: *const u8, len: usize) {
        if len > self.limit - self.at {
            self.fails = true;
            return;
        }
        let to = (&raw mut self.bytes as *mut u8).wrapping_add(self.at);
        self.at += len;
        // SAFETY: there are `len` bytes at `to`, initialised if we are comparing.
        unsafe {
            if len == 0 {
            } else if self.comparing {
                self.fails |= memcmp(to as _, from as _, len) != 0;
            } else {
                memcpy(to as _, from as _, len);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn dense<T: ?Sized, P: Proof<T>>(&mut self, value: &T) {
        macro_rules! by_width {
            ($($ty:ty)*) => {
                $(if const { width_of::<T, P>() == size_of::<$ty>() } {
                    let next = self.at + const { size_of::<$ty>() };
                    let to = (&raw mut self.bytes as *mut u8).wrapping_add(self.at);
                    if next > self.limit {
                        self.fails = true;
                    } else {
                        self.at = next;
                        if self.comparing {
                            self.fails |= at!(to, $ty) != at!(&raw const *value, $ty);
                        } else {
                            at!(mut to, $ty) = at!(&raw const *value, $ty);
                        }
                    }
                } else)* if const { P::DENSE.is_some() } {
                    self.raw(&raw const *value as *const u8, const { width_of::<T, P>() });
                } else {
                    self.fails = true;
                }
            };
        }
        // SAFETY: the proof says that those bytes are initialised, and their place lies before the limit.
        unsafe { by_width!(u8 u16 u32 u64) }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self, bytes: &[u8]) {
        const { assert!(ROOM < LONG as usize, "what fits has a count of one byte") };
        #[expect(clippy::cast_possible_truncation, reason = "a longer one does not fit")]
        self.dense::<u8, Bytes>(&(bytes.len() as u8));
        // SAFETY: a slice of bytes is initialised.
        unsafe { self.raw(&raw const *bytes as *const u8, bytes.len()) }
    }
}
