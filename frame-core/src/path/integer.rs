//! Keys that are integers of any type, or ranges of them.

use core::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::mask::Pick;
use crate::schema::{Leaf, Order, Schema};
use crate::tape::rank_signed;

/// An integer with no suffix, which is of whatever type the keys are.
pub struct Literal(pub i128);
/// `a..b`
pub struct Span(pub Bound<Int>, pub Bound<Int>);

/// An integer of any type.
#[derive(Clone, Copy)]
pub enum Int {
    Negative(i128),
    Natural(u128),
}

#[diagnostic::on_unimplemented(message = "the bounds of a range in a frame are integers, not `{Self}`")]
pub trait Integer {
    fn int(&self) -> Int;
}

/// What can pick from a sequence: an integer, or a range of them.
pub trait Index {
    fn positions(&self) -> (usize, usize);
}

const NO_POSITION: (usize, usize) = (1, 0);

macro_rules! integers {
    ($($ty:ty)*) => {$(
        #[allow(unused_comparisons, clippy::cast_lossless, clippy::cast_sign_loss, clippy::cast_possible_wrap, clippy::cast_possible_truncation)]
        const _: () = {
            impl Integer for $ty {
                #[inline]
                fn int(&self) -> Int {
                    if *self < 0 { Int::Negative(*self as i128) } else { Int::Natural(*self as u128) }
                }
            }

            impl Index for $ty {
                #[inline(always)]
                fn positions(&self) -> (usize, usize) {
                    let position = *self as usize;
                    if *self >= 0 && position as $ty == *self { (position, position) } else { NO_POSITION }
                }
            }
        };
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<I: Integer + ?Sized> Integer for &I {
    fn int(&self) -> Int {
        (**self).int()
    }
}

impl<I: Index + ?Sized> Index for &I {
    #[inline(always)]
    fn positions(&self) -> (usize, usize) {
        (**self).positions()
    }
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<I: Integer> Index for $range<I> {
            fn positions(&self) -> (usize, usize) {
                Span(self.start_bound().map(I::int), self.end_bound().map(I::int)).positions()
            }
        }
    )*};
}

ranges!(Range RangeInclusive RangeFrom RangeTo RangeToInclusive);

impl Index for RangeFull {
    fn positions(&self) -> (usize, usize) {
        (0, usize::MAX)
    }
}

impl Span {
    /// The first and last ranks that it holds, among signed or among unsigned integers.
    fn ranks(&self, signed: bool) -> Option<(u128, u128)> {
        // `Err(true)` is above every rank, and `Err(false)` below.
        let rank = |int| match int {
            Int::Negative(value) if signed => Ok(rank_signed(value)),
            Int::Negative(_) => Err(false),
            Int::Natural(value) if signed => i128::try_from(value).map(rank_signed).or(Err(true)),
            Int::Natural(value) => Ok(value),
        };
        let first = match self.0.map(rank) {
            Bound::Included(Ok(first)) | Bound::Excluded(Ok(first)) => first,
            Bound::Included(Err(true)) | Bound::Excluded(Err(true)) => return None,
            _ => 0,
        };
        let last = match self.1.map(rank) {
            Bound::Included(Ok(last)) => last,
            Bound::Excluded(Ok(end)) => end.checked_sub(1)?,
            Bound::Included(Err(false)) | Bound::Excluded(Err(false)) => return None,
            _ => u128::MAX,
        };
        Some((first, last))
    }

    pub(super) fn positions(&self) -> (usize, usize) {
        let position = |rank| usize::try_from(rank).unwrap_or(usize::MAX);
        self.ranks(false).map_or(NO_POSITION, |(first, last)| (position(first), position(last)))
    }

    /// Keys that are not integers cannot be told from those in the range.
    pub(super) fn pick(&self, keys: Option<&Schema>) -> Pick {
        let Some(Schema::Leaf(Leaf { order: order @ (Order::Signed | Order::Unsigned), .. })) = keys else {
            return Pick::Every;
        };
        let (first, last) = self.ranks(*order == Order::Signed).unwrap_or((1, 0));
        Pick::Ranks(first, last, *order == Order::Signed)
    }
}

impl Literal {
    pub(super) fn span(&self) -> Span {
        Span(Bound::Included(self.0.int()), Bound::Included(self.0.int()))
    }
}
