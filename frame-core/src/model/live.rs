//! A live value of any type, and the way to the values inside it.

use core::any::TypeId;

use super::{AnyModel, Broken, Model, Walk};
use crate::host::erased::type_id;

/// Which of std's sequences a value is.
#[derive(Clone, Copy)]
pub enum Sequence {
    Vec,
    Deque,
    /// An array or a boxed slice.
    Fixed,
    /// A boxed sequence, whose methods a trait of the user's could stand in for.
    Boxed,
}

/// A value with a model, whatever its type. The notes of a check find their places again through it.
pub trait Live {
    fn write<'w>(&self, walk: &mut Walk<'w>)
    where
        Self: 'w;
    /// The part or the item at an index.
    fn child(&self, index: usize) -> Option<&dyn Live>;
    /// Its kind and its length, if it is a sequence.
    fn length(&self) -> Option<(Sequence, usize)>;
    /// A position from `from` on before which no item differs from a recorded block.
    fn unchanged_until(&self, block: &[u8], from: usize) -> usize;
    fn broken_invariant(&self) -> Option<Broken>;
    fn id(&self) -> TypeId;
}

impl<T: Model> Live for T {
    #[inline]
    fn write<'w>(&self, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        self.walk(walk);
    }

    #[inline]
    fn child(&self, index: usize) -> Option<&dyn Live> {
        self.inner(index)
    }

    #[inline]
    fn length(&self) -> Option<(Sequence, usize)> {
        self.sequence()
    }

    #[inline]
    fn unchanged_until(&self, block: &[u8], from: usize) -> usize {
        self.same_until(block, from)
    }

    #[inline]
    fn broken_invariant(&self) -> Option<Broken> {
        self.broken()
    }

    #[inline]
    fn id(&self) -> TypeId {
        type_id::<T>()
    }
}

/// Lets a live value be recorded.
pub(crate) struct Whole<'a>(pub &'a dyn Live);

impl AnyModel for Whole<'_> {
    #[inline]
    fn walk_without<'w>(&self, _: u64, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        self.0.write(walk);
    }
}
