//! Whole values and slices on the tape, where a [`Dense`] proves that their bytes are their model.

use core::ffi::c_void;
use core::mem::transmute;

use super::dense::{Bytes, Dense, Proof, width_of};
use super::{LONG, Slot, Tape, memcmp, memcpy};

/// A count below this is one byte.
const SHORT: usize = LONG as usize;

/// Copies (`copy`) or compares (`differ`) `$len` bytes at two addresses. Optimised, a short run is
/// quicker as two words that may overlap than as a call.
macro_rules! bytes {
    ($do:ident, $a:expr, $b:expr, $len:ident) => {
        if cfg!(debug_assertions) || !matches!($len, 4..=32) {
            bytes!(@ $do, $a as *mut c_void, $b as *const c_void, $len)
        } else if $len < 8 {
            bytes!(@ $do u32, $a, $b, $len - 4)
        } else if $len <= 16 {
            bytes!(@ $do u64, $a, $b, $len - 8)
        } else {
            bytes!(@ $do u128, $a, $b, $len - 16)
        }
    };
    (@ copy, $to:expr, $from:expr, $len:ident) => {{
        memcpy($to, $from, $len);
    }};
    (@ differ, $a:expr, $b:expr, $len:ident) => {
        memcmp($a, $b, $len) != 0
    };
    (@ copy $ty:ty, $to:expr, $from:expr, $last:expr) => {{
        at!(mut $to, $ty) = at!($from, $ty);
        at!(mut $to + $last, $ty) = at!($from + $last, $ty);
    }};
    (@ differ $ty:ty, $a:expr, $b:expr, $last:expr) => {
        (at!($a, $ty) != at!($b, $ty)) | (at!($a + $last, $ty) != at!($b + $last, $ty))
    };
}

impl Tape {
    /// A leaf of varying width.
    #[inline(always)]
    pub fn string(&mut self, bytes: &[u8]) {
        self.counted::<u8, Bytes>(bytes);
    }

    /// A count of the items, and the items.
    #[inline]
    pub fn counted<T, P: Proof<T>>(&mut self, items: &[T]) {
        if const { width_of::<T, P>() == size_of::<T>() && size_of::<T>() > 0 } {
            if let 1..SHORT = items.len() {
                let len =
                    if const { size_of::<T>() == 1 } { items.len() } else { items.len() * const { size_of::<T>() } };
                // SAFETY: the first step stays within the slack. The proof says that the items are
                // initialised. They and their count lie before the limit, where the tape is
                // initialised if we are comparing.
                #[expect(clippy::cast_possible_truncation)]
                unsafe {
                    let (at, next) = (self.at, plus!(self.at, 1) + len);
                    if next <= self.limit {
                        self.at = next;
                        if !self.comparing {
                            at!(mut at, u8) = items.len() as u8;
                            bytes!(copy, plus!(at, 1), &raw const *items as *const u8 as usize, len);
                        } else if at!(at, u8) != items.len() as u8
                            || bytes!(differ, plus!(at, 1), &raw const *items as *const u8 as usize, len)
                        {
                            self.differs = true;
                        }
                        return;
                    }
                }
            }
        }
        self.counted_slowly::<T, P>(items);
    }

    #[inline(never)]
    fn counted_slowly<T, P: Proof<T>>(&mut self, items: &[T]) {
        self.count(items.len());
        self.block::<T, P>(items);
    }

    /// # Safety
    ///
    /// `from` must be the address of `len` initialised bytes outside the tape.
    #[inline(always)]
    unsafe fn raw(&mut self, from: usize, len: usize) {
        if len > self.limit.wrapping_sub(self.at) && !self.grow(len) {
            return;
        }
        let at = self.at;
        self.at = at.wrapping_add(len);
        // SAFETY: there are `len` bytes before the limit, initialised if we are comparing. With
        // none, `from` may dangle, and some `memcmp` would be slow to find that out.
        unsafe {
            if len == 0 {
            } else if self.comparing {
                self.differs |= bytes!(differ, at, from, len);
            } else {
                bytes!(copy, at, from, len);
            }
        }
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

    /// The same for an enum or an option, which is one byte.
    #[inline(always)]
    pub fn tag<T>(&mut self, value: &T, dense: Dense<T>) {
        if dense.width == 1 {
            // SAFETY: the proof says that the byte is initialised.
            self.u8(unsafe { at!(&raw const *value, u8) });
        }
    }

    /// The items one after another, without their padding.
    #[inline(always)]
    pub fn block<T, P: Proof<T>>(&mut self, items: &[T]) {
        self.range::<T, P>(items, 0, items.len());
    }

    /// The same for `items[first..end]`, which unoptimised is costly to slice.
    #[inline(always)]
    pub fn range<T, P: Proof<T>>(&mut self, items: &[T], first: usize, end: usize) {
        assert!((first <= end) & (end <= items.len()));
        let from = (&raw const *items as *const u8 as usize).wrapping_add(first.wrapping_mul(const { size_of::<T>() }));
        let len = end.wrapping_sub(first);
        // SAFETY: the proof says that the first `width` bytes of each item are initialised.
        unsafe {
            if const { width_of::<T, P>() == size_of::<T>() } {
                self.raw(from, len.wrapping_mul(const { size_of::<T>() }));
            } else if const { width_of::<T, P>() > 0 } {
                self.strided::<T, P>(from, len);
            }
        }
    }

    /// # Safety
    ///
    /// `from` must be the address of `len` values of `T`.
    #[inline]
    unsafe fn strided<T, P: Proof<T>>(&mut self, mut from: usize, len: usize) {
        let total = len * const { width_of::<T, P>() };
        if self.limit - self.at < total && !self.grow(total) {
            return;
        }
        let (mut to, end) = (self.at, self.at + total);
        self.at = end;
        macro_rules! compare {
            ($ty:ty, $to:expr, $from:expr) => {
                if at!($to, $ty) != at!($from, $ty) {
                    return self.differs = true;
                }
            };
        }
        macro_rules! record {
            ($ty:ty, $to:expr, $from:expr) => {
                at!(mut $to, $ty) = at!($from, $ty)
            };
        }
        // Each item goes in units of `$ty`, of which the last may overlap the one before.
        macro_rules! items {
            ($ty:ty, $step:ident, $count:literal: $($nth:literal)*) => {
                $(items!(@ $ty, $step, $nth * width_of::<T, P>(), $nth * size_of::<T>());)*
                to = plus!(to, $count * width_of::<T, P>());
                from = plus!(from, $count * size_of::<T>());
            };
            (@ $ty:ty, $step:ident, $to:expr, $from:expr) => {
                $step!($ty, plus!(to, $to), plus!(from, $from));
                if const { width_of::<T, P>() > 2 * size_of::<$ty>() } {
                    let mut offset = const { size_of::<$ty>() };
                    while offset < const { last_unit::<T, P, $ty>() } {
                        $step!($ty, plus!(to, $to).wrapping_add(offset), plus!(from, $from).wrapping_add(offset));
                        offset = offset.wrapping_add(const { size_of::<$ty>() });
                    }
                }
                if const { last_unit::<T, P, $ty>() > 0 } {
                    $step!($ty, plus!(to, $to + last_unit::<T, P, $ty>()), plus!(from, $from + last_unit::<T, P, $ty>()));
                }
            };
        }
        // Four at a time, because unoptimised each turn of a loop waits for the stores of the last.
        let fours = end - len % 4 * const { width_of::<T, P>() };
        macro_rules! units {
            ($ty:ty, $step:ident) => {
                while to < fours {
                    items!($ty, $step, 4: 0 1 2 3);
                }
                while to < end {
                    items!($ty, $step, 1: 0);
                }
            };
            ($ty:ty) => {
                if self.comparing {
                    units!($ty, compare);
                } else {
                    units!($ty, record);
                }
            };
        }
        // SAFETY: every unit lies within the first `width` bytes of an item, and before the limit.
        unsafe {
            if const { width_of::<T, P>() >= 8 } {
                units!(u64);
            } else if const { width_of::<T, P>() >= 4 } {
                units!(u32);
            } else {
                units!(u8);
            }
        }
    }
}

/// Where the last `U` of a dense `T` starts.
const fn last_unit<T, P: Proof<T>, U>() -> usize {
    width_of::<T, P>().saturating_sub(size_of::<U>())
}
