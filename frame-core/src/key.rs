//! Keys: which may be used on which collection, and what each picks.
//!
//! The parameter `How` is never named. It keeps impls apart that would otherwise overlap, and the
//! compiler infers it from the one that fits.

use core::marker::PhantomData;
use core::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::mask::{Pick, Scope, Selector};
use crate::model::{Adapter, Model};
use crate::read::{Value, rank_signed};
use crate::schema::{Leaf, Order, Schema};
use crate::shape::{self, Adapted, Collection, Position, Scalar, Shape, Unseen, for_tuples};
use crate::unbounded::{Unbounded, simple};
use crate::walk::Walk;

/// An expression.
pub struct Key<'a, K: ?Sized>(pub &'a K);
/// An integer with no suffix, which is of whatever type the keys are.
pub struct Literal(pub i128);
/// `*`
pub struct Every;
/// `'*'`
pub struct Star;
/// `?`
pub struct AnyOne;
/// `a..b`
pub struct Span(pub Bound<Int>, pub Bound<Int>);
/// `(a, b)`
pub struct Tuple<T>(pub T);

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

    fn positions(&self) -> (usize, usize) {
        let position = |rank| usize::try_from(rank).unwrap_or(usize::MAX);
        self.ranks(false).map_or(NO_POSITION, |(first, last)| (position(first), position(last)))
    }

    /// Keys that are not integers cannot be told from those in the range.
    fn pick(&self, keys: Option<&Schema>) -> Pick {
        let Some(Schema::Leaf(Leaf { order: order @ (Order::Signed | Order::Unsigned), .. })) = keys else {
            return Pick::Every;
        };
        let (first, last) = self.ranks(*order == Order::Signed).unwrap_or((1, 0));
        Pick::Ranks(first, last, *order == Order::Signed)
    }
}

impl Literal {
    fn span(&self) -> Span {
        Span(Bound::Included(self.0.int()), Bound::Included(self.0.int()))
    }
}

impl Walk {
    #[inline(always)]
    fn pick(&mut self, pick: Pick) {
        self.mask.selectors.push(Selector { pick, continues: false, fingerprint: 0 });
    }

    /// Unoptimised, it spares the commonest pick the copies that `pick` would make.
    #[inline(always)]
    fn pick_positions(&mut self, (first, last): (usize, usize)) {
        self.mask.selectors.push(Selector { pick: Pick::Positions(first, last), continues: false, fingerprint: 0 });
    }

    #[inline]
    fn pick_equal(&mut self, schema: &'static Schema, record: impl FnOnce(&mut Self)) {
        self.pick(Pick::Equal(Value::new(schema, self.tape.position())));
        self.begin(false, false);
        record(self);
        self.end();
    }
}

/// A shape of keys that a `K` can stand for.
pub trait Accepts<K, How> {
    fn pick(key: K, walk: &mut Walk);
}

pub struct ByModel;
pub struct AsWritten;
pub struct Referent<How>(PhantomData<How>);

macro_rules! accepts {
    ($([$($generics:tt)*] $shape:ty, $key:ty, $how:ty: |$value:pat_param, $walk:ident| $pick:expr;)*) => {$(
        impl<$($generics)*> Accepts<$key, $how> for $shape {
            #[inline(always)]
            fn pick($value: $key, $walk: &mut Walk) {
                $pick;
            }
        }
    )*};
}

accepts! {
    [S, K: Model<Shape = S> + ?Sized] S, Key<'_, K>, ByModel: |key, walk| walk.pick_equal(K::SCHEMA, |walk| key.0.walk(walk, Scope::CLOSED));
    [S] S, Every, AsWritten: |_, walk| walk.pick(Pick::Every);
    [S] S, AnyOne, AsWritten: |_, walk| walk.pick(Pick::AnyOne);
    [S: Shape] S, Star, AsWritten: |_, walk| if S::IS_CHAR {
        walk.pick_equal(char::SCHEMA, |walk| '*'.walk(walk, Scope::CLOSED));
    } else {
        walk.pick(Pick::Every);
    };

    [I: Index + ?Sized] Position, Key<'_, I>, AsWritten: |key, walk| walk.pick_positions(key.0.positions());
    [] Position, Literal, AsWritten: |literal, walk| walk.pick_positions(literal.0.positions());
    [] Position, Span, AsWritten: |span, walk| walk.pick_positions(span.positions());
    [I: Integer + Model] Scalar<I>, Literal, AsWritten: |literal, walk| walk.pick(literal.span().pick(Some(I::SCHEMA)));
    [I: Integer + Model] Scalar<I>, Span, AsWritten: |span, walk| walk.pick(span.pick(Some(I::SCHEMA)));

    [A: Adapter<T>, T: ?Sized] Adapted<A, T>, Key<'_, T>, AsWritten:
        |key, walk| walk.pick_equal(A::SCHEMA, |walk| A::walk(key.0, walk, Scope::CLOSED));

    // A key that cannot be compared may be any key.
    [T: ?Sized, K: ?Sized] Unseen<T>, Key<'_, K>, AsWritten: |key, walk| match (simple::<T>(), simple::<K>()) {
        (Some(keys), Some(own)) if keys.agrees(own) => {
            walk.pick_equal(<Unbounded as Adapter<K>>::SCHEMA, |walk| Unbounded::walk(key.0, walk, Scope::CLOSED));
        }
        _ => walk.pick(Pick::Unseen),
    };
    [T: ?Sized] Unseen<T>, Span, AsWritten: |span, walk| walk.pick(span.pick(simple::<T>()));
    [T: ?Sized] Unseen<T>, Literal, AsWritten: |literal, walk| <Self as Accepts<Span, _>>::pick(literal.span(), walk);
}

impl<'a, A, T: ?Sized, K: ?Sized, How> Accepts<Key<'_, &'a K>, Referent<How>> for Adapted<A, T>
where
    Self: Accepts<Key<'a, K>, How>,
{
    fn pick(key: Key<'_, &'a K>, walk: &mut Walk) {
        <Self as Accepts<Key<'a, K>, How>>::pick(Key(*key.0), walk);
    }
}

macro_rules! tuple_key {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        #[allow(non_camel_case_types)]
        impl<$($t: Accepts<$a, $part>, $a, $part),*> Accepts<Tuple<($($a,)*)>, ($($part,)*)> for shape::$shape<$($t),*> {
            fn pick(key: Tuple<($($a,)*)>, walk: &mut Walk) {
                walk.pick(Pick::Tuple([$($index),*].len()));
                $($t::pick(key.0.$index, walk);)*
            }
        }
    };
}
for_tuples!(tuple_key);

/// A tuple key, as the key of the outer collection and the rest.
pub trait Split {
    type First;
    type Rest;
    fn split(self) -> (Self::First, Self::Rest);
}

macro_rules! splits {
    ($($first:ident $($rest:ident)* => $written:ty, $held:ty, $wrap:tt;)*) => {$(
        #[allow(non_snake_case, unused_parens)]
        impl<$first, $($rest),*> Split for Tuple<($first, $($rest),*)> {
            type First = $first;
            type Rest = $written;
            #[inline(always)]
            fn split(self) -> ($first, $written) {
                let ($first, $($rest),*) = self.0;
                ($first, splits!(@ $wrap ($($rest),*)))
            }
        }

        #[allow(non_snake_case, unused_parens)]
        impl<'a, $first, $($rest),*> Split for Key<'a, ($first, $($rest),*)> {
            type First = Key<'a, $first>;
            type Rest = $held;
            #[inline(always)]
            fn split(self) -> (Self::First, $held) {
                let ($first, $($rest),*) = self.0;
                (Key($first), splits!(@ $wrap ($(Key($rest)),*)))
            }
        }
    )*};
    (@ one $rest:expr) => { $rest };
    (@ many $rest:expr) => { Tuple($rest) };
}

splits! {
    A B => B, Key<'a, B>, one;
    A B C => Tuple<(B, C)>, Tuple<(Key<'a, B>, Key<'a, C>)>, many;
    A B C D => Tuple<(B, C, D)>, Tuple<(Key<'a, B>, Key<'a, C>, Key<'a, D>)>, many;
    A B C D E => Tuple<(B, C, D, E)>, Tuple<(Key<'a, B>, Key<'a, C>, Key<'a, D>, Key<'a, E>)>, many;
}

impl<'a, K> Split for Key<'_, &'a K>
where
    Key<'a, K>: Split,
{
    type First = <Key<'a, K> as Split>::First;
    type Rest = <Key<'a, K> as Split>::Rest;
    fn split(self) -> (Self::First, Self::Rest) {
        Key(*self.0).split()
    }
}

/// A collection that a `K` picks from, at one level or at several.
#[diagnostic::on_unimplemented(
    message = "this key is of the wrong type for the collection",
    label = "not a key of this collection",
    note = "a sequence takes any integer; a map or set takes its key type, a reference to it, or std's borrowed form (`str`, `[T]`, `Path`); nested ones take a tuple",
    note = "for a generic `&Q`, look the key up: `map[in self.map.get_key_value(key).map(|entry| entry.0)]`"
)]
pub trait Select<K, How> {
    type Item;
    /// Whether the key is used on something secret on its way.
    const SECRET: bool;
    fn select(key: K, walk: &mut Walk);
}

pub struct Direct<How>(PhantomData<How>);
pub struct Nested<First, Rest>(PhantomData<(First, Rest)>);

#[diagnostic::do_not_recommend]
impl<S: Collection<Key: Accepts<K, How>>, K, How> Select<K, Direct<How>> for S {
    type Item = S::Item;
    const SECRET: bool = S::SECRET;

    #[inline(always)]
    fn select(key: K, walk: &mut Walk) {
        S::Key::pick(key, walk);
    }
}

#[diagnostic::do_not_recommend]
impl<S, K: Split, First, Rest> Select<K, Nested<First, Rest>> for S
where
    S: Collection<Key: Accepts<K::First, First>, Item: Select<K::Rest, Rest>>,
{
    type Item = <S::Item as Select<K::Rest, Rest>>::Item;
    const SECRET: bool = S::SECRET || <S::Item as Select<K::Rest, Rest>>::SECRET;

    #[inline(always)]
    fn select(key: K, walk: &mut Walk) {
        let ((first, rest), selector) = (key.split(), walk.mask.selectors.len);
        S::Key::pick(first, walk);
        walk.mask.selectors.items[selector].continues = true;
        S::Item::select(rest, walk);
    }
}
