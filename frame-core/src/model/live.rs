//! A live value of any type, and the way to the values inside it.

use core::any::TypeId;

use super::{Broken, Model, Walk};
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

/// Something that can be recorded. Through this, the code around a walk is compiled once, and not for each of the user's types.
pub trait Walked {
    /// Records the value, without the parts whose bits are set.
    fn walk_without<'w>(&self, omitted: u64, walk: &mut Walk<'w>)
    where
        Self: 'w;
}

/// A value with a model, whatever its type. The notes of a check find their places again through it.
pub trait Live: Walked {
    /// The part or the item at an index.
    fn child(&self, index: usize) -> Option<&dyn Live>;
    /// Its kind and its length, if it is a sequence.
    fn length(&self) -> Option<(Sequence, usize)>;
    /// A position from `from` on before which no item differs from a recorded block.
    fn unchanged_until(&self, block: &[u8], from: usize) -> usize;
    /// Tests the invariant of its own type.
    fn broken_invariant(&self) -> Option<Broken>;
    fn id(&self) -> TypeId;
}

impl<T: Model> Walked for T {
    #[inline]
    fn walk_without<'w>(&self, _: u64, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        self.walk(walk);
    }
}

impl<T: Model> Live for T {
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

/// A watched object. It may have no size, and only it is ever recorded without some of its parts.
pub(crate) struct AsRoot<'a, T: ?Sized>(pub &'a T);

impl<T: Model + ?Sized> Walked for AsRoot<'_, T> {
    #[inline]
    fn walk_without<'w>(&self, omitted: u64, walk: &mut Walk<'w>)
    where
        Self: 'w,
    {
        if omitted == 0 { self.0.walk(walk) } else { self.0.walk_parts::<false>(omitted, walk) }
    }
}

/// Notes follow a watched object only if it is a record.
impl<T: Model + ?Sized> Live for AsRoot<'_, T> {
    #[inline]
    fn child(&self, index: usize) -> Option<&dyn Live> {
        if const { matches!(T::SCHEMA, crate::schema::Schema::Record(_)) } { self.0.inner(index) } else { None }
    }

    fn length(&self) -> Option<(Sequence, usize)> {
        None
    }

    fn unchanged_until(&self, _: &[u8], from: usize) -> usize {
        from
    }

    fn broken_invariant(&self) -> Option<Broken> {
        self.0.broken()
    }

    #[inline]
    fn id(&self) -> TypeId {
        type_id::<T>()
    }
}
