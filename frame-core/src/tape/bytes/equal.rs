//! Reads and compares runs of recorded bytes. Each function checks its bounds once, and then works on bare addresses.

use core::ffi::c_void;
use core::mem::transmute;

use super::{Unaligned, WORD, memcmp};

/// The word at a position, or zero past the end.
#[inline(always)]
pub(crate) fn word(bytes: &[u8], position: usize) -> usize {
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
pub(crate) fn are_equal(bytes: &[u8], a: usize, b: usize, len: usize) -> bool {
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
pub(crate) fn same_prefix(bytes: &[u8], a: usize, b: usize, len: usize) -> usize {
    const PAGE: usize = 2048;
    if len == 0 || a + len > bytes.len() || b + len > bytes.len() {
        return 0;
    }
    let (a, b, mut same) = (&raw const bytes[a] as usize, &raw const bytes[b] as usize, 0);
    // SAFETY: no byte is read from `len` on, and both runs lie within the slice.
    unsafe {
        // Where much has changed, the next difference is near.
        let mut run = if len < 32 { len } else { 32 };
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
