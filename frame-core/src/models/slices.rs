//! Sequences that lie in one piece: slices, arrays, vectors, and those seen as rows.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::__facts;
use crate::mask::{Key, Scope};
use crate::model::{Adapter, Describer, Model, Own, models, step};
use crate::read::{Node, Value};
use crate::schema::{ALL_FACTS, Items, Kind, Schema, UNIT};
use crate::shape::Seq;
use crate::tape::dense::{Dense, Proof, width_of};
use crate::walk::Walk;

pub(crate) struct Slice<A, T>(PhantomData<fn(&A, T)>);

impl<A: Adapter<T>, T> Proof<T> for Slice<A, T> {
    const DENSE: Option<Dense<T>> = A::DENSE;
}

impl<A: Adapter<T>, T> Slice<A, T> {
    pub const ITEMS: Items = Items { kind: Kind::Seq, key: UNIT, value: A::SCHEMA };

    const fn schema(len: Option<usize>) -> Schema {
        match A::DENSE {
            Some(dense) => Schema::Block { item: A::SCHEMA, width: dense.width, len },
            None => Schema::Items(Self::ITEMS),
        }
    }

    #[inline(always)]
    fn walk(items: &[T], counted: bool, walk: &mut Walk, scope: Scope) {
        if const { A::DENSE.is_none() } {
            if scope.0 != 0 && walk.tape.is_comparing() {
                Self::one_by_one(items, walk, scope);
            } else {
                Self::all(items, walk);
            }
        } else if scope.0 != 0 && walk.tape.is_comparing() {
            Self::masked(items, counted, walk, scope);
        } else if counted {
            walk.tape.counted::<T, Self>(items);
        } else {
            walk.tape.block::<T, Self>(items);
        }
    }

    fn within(items: &[T], walk: &mut Walk, scope: Scope) {
        Self::walk(items, true, walk, scope);
    }

    /// With nothing allowed to change, there is no need to keep track of the elements.
    #[inline]
    fn all(mut items: &[T], walk: &mut Walk) {
        if walk.tape.header(items.len()).0 != items.len() {
            walk.tape.differs = true;
        }
        if walk.may_descend() {
            let start = walk.tape.position();
            while let ([item, rest @ ..], false) = (items, walk.tape.differs) {
                A::WALK(item, walk, Scope::CLOSED);
                items = rest;
            }
            walk.tape.end_span(start);
        }
    }

    fn one_by_one(mut items: &[T], walk: &mut Walk, scope: Scope) {
        let Some(mut progress) = walk.open(const { &Self::ITEMS }, scope) else { return };
        while let [item, rest @ ..] = items {
            step!(walk, progress, |scope| (), A::WALK(item, walk, scope));
            items = rest;
        }
        walk.close(&mut progress);
    }

    const WIDTH: usize = width_of::<T, Self>();

    fn masked(items: &[T], counted: bool, walk: &mut Walk, scope: Scope) {
        let len = items.len();
        let recorded = if counted { walk.recorded_count() } else { len };
        if walk.tape.differs {
            return;
        }
        let (start, mark) = (walk.tape.position(), walk.mask.mark());
        if recorded == len {
            Self::runs(items, 1, walk, scope, |item, walk, scope| A::WALK(&item[0], walk, scope));
        } else {
            let (common, most) = if recorded < len { (recorded, len) } else { (len, recorded) };
            Self::runs(&items[..common], 1, walk, scope, |item, walk, scope| A::WALK(&item[0], walk, scope));
            walk.tape.differs |= !walk.may_resize(scope, common, most);
        }
        walk.mask.release(mark);
        walk.tape.compare_from(start + recorded * Self::WIDTH);
    }

    /// Compares elements of `len` items each: in bulk between those that the mask picks.
    #[inline]
    fn runs(items: &[T], len: usize, walk: &mut Walk, scope: Scope, within: fn(&[T], &mut Walk, Scope)) {
        let (start, total) = (walk.tape.position(), items.len());
        if let Some((position, scope)) = walk.mask.sole_position(scope) {
            let from = if position as u128 * (len as u128) < total as u128 { position * len } else { total };
            let to = if total - from > len { from + len } else { total };
            walk.tape.range::<T, Self>(items, 0, from);
            if let (Some(scope), true) = (scope, from < to) {
                within(&items[from..to], walk, scope);
            }
            walk.tape.compare_from(start + to * Self::WIDTH);
            return walk.tape.range::<T, Self>(items, to, total);
        }
        let count = total.div_ceil(len);
        let (Some(level), mut from) = (walk.level(scope), 0) else { return };
        while from < count && !walk.tape.differs {
            let (next, allowed) = walk.mask.next_picked(level, from);
            walk.tape.compare_from(start + from * len * Self::WIDTH);
            walk.tape.range::<T, Self>(items, from * len, if next < count { next * len } else { total });
            if next >= count {
                return;
            }
            if allowed > 0 {
                from = next + if allowed < count { allowed } else { count };
                continue;
            }
            from = next + 1;
            let (element, mark) = (&items[next * len..if from < count { from * len } else { total }], walk.mask.mark());
            if let Some(scope) = walk.element(level, Key::Position(next)) {
                within(element, walk, scope);
            }
            walk.mask.release(mark);
        }
    }

    /// Rows are compared in step only if they are dense, and as many as they were.
    fn rows(items: &[T], len: usize, walk: &mut Walk, scope: Scope) {
        let len = if len == 0 { items.len().max(1) } else { len };
        walk.tape.usize(len);
        match A::DENSE {
            Some(_) if scope.0 != 0 && walk.tape.is_comparing() => {
                walk.tape.count(items.len());
                let (start, mark) = (walk.tape.position(), walk.mask.mark());
                Self::runs(items, len, walk, scope, |row, walk, scope| Self::walk(row, false, walk, scope));
                walk.mask.release(mark);
                walk.tape.compare_from(start + items.len() * Self::WIDTH);
            }
            None if scope.0 != 0 && walk.tape.is_comparing() => Self::rows_one_by_one(items, len, walk, scope),
            _ => Self::walk(items, true, walk, Scope::CLOSED),
        }
    }

    fn rows_one_by_one(items: &[T], len: usize, walk: &mut Walk, scope: Scope) {
        let recorded = walk.reader().open(Value::new(<[A] as Adapter<[T]>>::SCHEMA, walk.tape.position()));
        let Node::Items(recorded) = recorded else { return };
        walk.tape.differs |= recorded.len != items.len();
        walk.tape.compare_from(recorded.at);
        let level = walk.level(scope);
        for (index, item) in items.iter().enumerate() {
            if !walk.may_descend() {
                return;
            }
            let at = walk.tape.position();
            A::WALK(item, walk, Scope::CLOSED);
            if walk.tape.differs {
                let mark = walk.mask.mark();
                walk.tape.differs = walk.too_deep;
                walk.tape.compare_from(at);
                let row = level.and_then(|level| walk.element(level, Key::Position(index / len)));
                let row = row.and_then(|row| walk.level(row));
                match row.and_then(|row| walk.element(row, Key::Position(index % len))) {
                    Some(scope) => A::WALK(item, walk, scope),
                    None => walk.skip(A::SCHEMA),
                }
                walk.mask.release(mark);
            }
        }
    }
}

impl<A: Adapter<T>, T> Adapter<[T]> for [A] {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema = &Slice::<A, T>::schema(None);
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline(always)]
    fn walk(items: &[T], walk: &mut Walk, scope: Scope) {
        Slice::<A, T>::walk(items, true, walk, scope);
    }
}

#[expect(clippy::mismatching_type_param_order, reason = "it is a vector of adapters")]
impl<A: Adapter<T>, T> Adapter<Vec<T>> for Vec<A> {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema = <[A] as Adapter<[T]>>::SCHEMA;
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline(always)]
    fn walk(items: &Vec<T>, walk: &mut Walk, scope: Scope) {
        if scope.0 != 0 {
            Slice::<A, T>::within(items.as_slice(), walk, scope);
        } else if const { A::DENSE.is_some() } {
            walk.tape.counted::<T, Slice<A, T>>(items.as_slice());
        } else {
            Slice::<A, T>::all(items.as_slice(), walk);
        }
    }
}

impl<A: Adapter<T>, T, const N: usize> Adapter<[T; N]> for [A; N] {
    type Shape = Seq<A::Shape>;
    const SCHEMA: &'static Schema =
        &Slice::<A, T>::schema(if Dense::array::<N>(A::DENSE).is_some() { Some(N) } else { None });
    const DENSE: Option<Dense<[T; N]>> = Dense::array(A::DENSE);
    __facts!(ALL_FACTS; [A as Adapter<T>]);

    #[inline]
    fn walk(items: &[T; N], walk: &mut Walk, scope: Scope) {
        Slice::<A, T>::walk(items, const { Dense::array::<N>(A::DENSE).is_none() }, walk, scope);
    }
}

models! {
    [T: Model] [T] => [Own];
    [T: Model] Vec<T> => Vec<Own>;
    [T: Model, const N: usize] [T; N] => [Own; N];
}

/// An adapter that sees a `T` as one slice.
#[diagnostic::on_unimplemented(
    message = "`rows` needs a flat sequence, and `{T}` is not one",
    note = "use it on a `Vec`, an array or a slice whose elements have a model"
)]
pub trait Flat<T: ?Sized> {
    type Item;
    type Each: Adapter<Self::Item>;
    fn slice(value: &T) -> &[Self::Item];
}

macro_rules! flat {
    ($([$($generics:tt)*] $ty:ty => $adapter:ty;)*) => {$(
        flat!(@ [A: Adapter<T>, T, $($generics)*] $ty, $adapter, A);
        flat!(@ [T: Model, $($generics)*] $ty, Own, Own);
    )*};
    (@ [$($generics:tt)*] $ty:ty, $adapter:ty, $each:ty) => {
        #[allow(clippy::extra_unused_lifetimes, clippy::elidable_lifetime_names, clippy::needless_lifetimes)]
        impl<'a, $($generics)*> Flat<$ty> for $adapter {
            type Item = T;
            type Each = $each;
            #[inline(always)]
            fn slice<'b>(value: &'b $ty) -> &'b [T] {
                value
            }
        }
    };
}

flat! {
    [] [T] => [A];
    [] Vec<T> => Vec<A>;
    [] Box<[T]> => Box<[A]>;
    [] &'a [T] => &[A];
    [] &'a mut [T] => &mut [A];
    [const N: usize] [T; N] => [A; N];
}

/// `#[model(rows = ..)]` on a `T` that is seen through `A`.
pub struct Rows<A: ?Sized>(PhantomData<fn(&A)>);

impl<A: Flat<T> + ?Sized, T: ?Sized> Adapter<T> for Rows<A> {
    type Shape = Seq<Seq<<A::Each as Adapter<A::Item>>::Shape>>;
    const SCHEMA: &'static Schema = &Schema::Rows(<[A::Each] as Adapter<[A::Item]>>::SCHEMA);
    __facts!(ALL_FACTS; [A::Each as Adapter<A::Item>]);

    /// With no length given, there is one row.
    fn walk(value: &T, walk: &mut Walk, scope: Scope) {
        Self::rows(value, 0, walk, scope);
    }
}

impl<A: ?Sized> Rows<A> {
    #[inline]
    pub fn rows<T: ?Sized>(value: &T, len: usize, walk: &mut Walk, scope: Scope)
    where
        A: Flat<T>,
    {
        Slice::<A::Each, A::Item>::rows(A::slice(value), len, walk, scope);
    }
}

impl<S> Describer<'_, S> {
    #[doc(hidden)]
    pub fn rows<A: Flat<T> + ?Sized, T: ?Sized>(self, value: &T, len: usize) {
        self.with(<Rows<A>>::SCHEMA, |walk, scope| Rows::<A>::rows(value, len, walk, scope));
    }
}
