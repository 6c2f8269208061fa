//! Writes and compares values whose bytes are their model. The loops take four items at a turn, which an unoptimised
//! build would not do for them.

use core::ffi::c_void;
use core::mem::{MaybeUninit, transmute};

use super::{SLACK, Tape, Unaligned, memcmp, memcpy};
use crate::tape::dense::{Proof, padded, width_of};

impl Tape {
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
