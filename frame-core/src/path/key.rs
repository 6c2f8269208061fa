//! Keys: which may be used on which collection, and what each picks.
//!
//! A key that is an expression is a reference to its value, and `(a, b)` is a tuple of keys.
//!
//! The parameter `How` is never named. It keeps impls apart that would otherwise overlap, and the
//! compiler infers it from the one that fits.

use core::marker::PhantomData;

use super::Draft;
use super::integer::{Index, Integer, Literal, Span};
use crate::impls::unbounded::{PRESENT, Recognises, simple};
use crate::mask::Pick;
use crate::model::shape::{self, Adapted, Collection, Partial, Position, Scalar, Shape, Unseen};
use crate::model::{Adapter, Model, Own};
use crate::tape::dense::for_tuples;

/// `*`
pub struct Every;
/// `'*'`
pub struct Star;
/// `?`
pub struct AnyOne;

/// A shape of keys that a `K` can stand for.
pub trait Accepts<K, How> {
    fn pick(key: K, draft: &mut Draft);
}

pub struct ByModel;
pub struct AsWritten;
pub struct Referent<How>(PhantomData<How>);

macro_rules! accepts {
    ($([$($generics:tt)*] $shape:ty $(where [$($bound:tt)*])?, $key:ty, $how:ty: |$value:pat_param, $draft:ident| $pick:expr;)*) => {$(
        impl<$($generics)*> Accepts<$key, $how> for $shape where $($($bound)*)? {
            #[inline(always)]
            fn pick($value: $key, $draft: &mut Draft) {
                $pick;
            }
        }
    )*};
}

accepts! {
    [S, K: Model<Shape = S> + ?Sized] S, &K, ByModel: |key, draft| draft.pick_equal::<Own, K>(key);
    [S] S, Every, AsWritten: |_, draft| draft.pick(Pick::Every);
    [S] S, AnyOne, AsWritten: |_, draft| draft.pick(Pick::AnyOne);
    [S: Shape] S, Star, AsWritten: |_, draft| if S::IS_CHAR { draft.pick_equal::<Own, _>(&'*') } else { draft.pick(Pick::Every) };
    [I: Index + ?Sized] Position, &I, AsWritten: |key, draft| draft.pick_positions(key.positions());
    [] Position, Literal, AsWritten: |literal, draft| draft.pick_positions(literal.0.positions());
    [] Position, Span, AsWritten: |span, draft| draft.pick_positions(span.positions());
    [I: Integer + Model] Scalar<I>, Literal, AsWritten: |literal, draft| draft.pick(literal.span().pick(Some(I::SCHEMA)));
    [I: Integer + Model] Scalar<I>, Span, AsWritten: |span, draft| draft.pick(span.pick(Some(I::SCHEMA)));
    [A: Adapter<T>, T: ?Sized] Adapted<A, T>, &T, AsWritten: |key, draft| draft.pick_equal::<A, T>(key);
    ['a, A, T: ?Sized, K: ?Sized, How] Adapted<A, T> where [Self: Accepts<&'a K, How>], &&'a K, Referent<How>:
        |key, draft| <Self as Accepts<&'a K, How>>::pick(*key, draft);
    // A key that cannot be compared may be any key.
    [A: Adapter<K> + Recognises, T: ?Sized, K: ?Sized] Unseen<A, T>, &K, AsWritten: |key, draft| match (A::schema::<T>(), A::schema::<K>()) {
        (Some(keys), Some(own)) if keys.agrees(own) => draft.pick_equal::<A, K>(key),
        _ => draft.pick(Pick::Unseen),
    };
    [A, T: ?Sized] Unseen<A, T>, Span, AsWritten: |span, draft| draft.pick(span.pick(simple::<T>()));
    [A, T: ?Sized] Unseen<A, T>, Literal, AsWritten: |literal, draft| <Self as Accepts<Span, _>>::pick(literal.span(), draft);
    [A: Adapter<T>, T, S] Partial<A, T, S>, &T, AsWritten: |key, draft| {
        let key = draft.recording.record_apart::<A, T>(key);
        let is_partial = draft.recording.reader().holds(key, PRESENT);
        draft.pick(if is_partial { Pick::Unseen } else { Pick::Equal(key) });
    };
    ['a, A, T, S, K, How] Partial<A, T, S> where [Self: Accepts<&'a K, How>], &&'a K, Referent<How>:
        |key, draft| <Self as Accepts<&'a K, How>>::pick(*key, draft);
}

#[cfg(feature = "serde_json")]
const _: () = {
    use crate::impls::foreign::json::PositionOrName;

    accepts! {
        [K: Model<Shape = Scalar<str>> + ?Sized] PositionOrName, &K, Referent<()>: |key, draft| draft.pick_equal::<Own, K>(key);
        [I: Index + ?Sized] PositionOrName, &I, AsWritten: |key, draft| draft.pick_positions(key.positions());
        [] PositionOrName, Literal, AsWritten: |literal, draft| draft.pick_positions(literal.0.positions());
        [] PositionOrName, Span, AsWritten: |span, draft| draft.pick_positions(span.positions());
    }
};

macro_rules! tuple_key {
    ($shape:ident $(($index:tt $part:ident $t:ident $a:ident))*) => {
        #[allow(non_camel_case_types)]
        impl<$($t: Accepts<$a, $part>, $a, $part),*> Accepts<($($a,)*), ($($part,)*)> for shape::$shape<$($t),*> {
            fn pick(key: ($($a,)*), draft: &mut Draft) {
                draft.pick(Pick::Tuple([$($index),*].len()));
                $($t::pick(key.$index, draft);)*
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
    ($($first:ident $($rest:ident)*;)*) => {$(
        #[allow(non_snake_case, unused_parens)]
        impl<$first, $($rest),*> Split for ($first, $($rest),*) {
            type First = $first;
            type Rest = ($($rest),*);

            #[inline(always)]
            fn split(self) -> (Self::First, Self::Rest) {
                let ($first, $($rest),*) = self;
                ($first, ($($rest),*))
            }
        }

        #[allow(non_snake_case, unused_parens)]
        impl<'a, $first, $($rest),*> Split for &'a ($first, $($rest),*) {
            type First = &'a $first;
            type Rest = ($(&'a $rest),*);

            #[inline(always)]
            fn split(self) -> (Self::First, Self::Rest) {
                let ($first, $($rest),*) = self;
                ($first, ($($rest),*))
            }
        }
    )*};
}

splits!(A B; A B C; A B C D; A B C D E;);

impl<'a, K> Split for &&'a K
where
    &'a K: Split,
{
    type First = <&'a K as Split>::First;
    type Rest = <&'a K as Split>::Rest;

    fn split(self) -> (Self::First, Self::Rest) {
        (*self).split()
    }
}

/// A collection that a `K` picks from, at one level or at several.
#[diagnostic::on_unimplemented(
    message = "this key is of the wrong type for the collection",
    label = "not a key of this collection",
    note = "a sequence takes any integer; a map or set takes its key type, a reference to it, or std's borrowed form (`str`, `[T]`, `Path`); nested ones take a tuple",
    note = "for the value inside an `Option` or a `Result`, write `[in result]`",
    note = "for a generic `&Q`, look the key up: `map[in self.map.get_key_value(key).map(|entry| entry.0)]`"
)]
pub trait Select<K, How> {
    type Item;
    fn select(key: K, draft: &mut Draft);
}

pub struct Direct<How>(PhantomData<How>);
pub struct Nested<First, Rest>(PhantomData<(First, Rest)>);

#[diagnostic::do_not_recommend]
impl<S: Collection<Key: Accepts<K, How>>, K, How> Select<K, Direct<How>> for S {
    type Item = S::Item;

    #[inline(always)]
    fn select(key: K, draft: &mut Draft) {
        S::Key::pick(key, draft);
    }
}

#[diagnostic::do_not_recommend]
impl<S, K: Split, First, Rest> Select<K, Nested<First, Rest>> for S
where
    S: Collection<Key: Accepts<K::First, First>, Item: Select<K::Rest, Rest>>,
{
    type Item = <S::Item as Select<K::Rest, Rest>>::Item;

    #[inline(always)]
    fn select(key: K, draft: &mut Draft) {
        let ((first, rest), selector) = (key.split(), draft.mask.selectors.len);
        S::Key::pick(first, draft);
        draft.mask.selectors.items[selector].continues = true;
        S::Item::select(rest, draft);
    }
}
