//! JSON values, which paths index by position or by name at any depth.

use alloc::string::String;

use serde_json::{Map, Number, Value};

use crate::key::{Accepts, AsWritten, Key};
use crate::mask::Scope;
use crate::model::{Direct, Entry, Item, Model, walk_items};
use crate::models::leaves::TEXT;
use crate::schema::{ALL_FACTS, Items, Kind, Schema, UNIT, leaf};
use crate::shape::{self, Collection, NoParts, Position, Scalar, Shape};
use crate::walk::Walk;

const NULL: &Schema = &Schema::Leaf(leaf("null", Some(0), |_, out| out.push_str("null")));
static ARRAY: Items = Items { kind: Kind::Seq, key: UNIT, value: &VALUE };
static OBJECT: Items = Items { kind: Kind::Hashed, key: str::SCHEMA, value: &VALUE };
static VALUE: Schema = Schema::OneOf(&[
    NULL,
    bool::SCHEMA,
    TEXT,
    str::SCHEMA,
    &Schema::Items(Items { kind: Kind::Seq, key: UNIT, value: &VALUE }),
    &Schema::Items(Items { kind: Kind::Hashed, key: str::SCHEMA, value: &VALUE }),
]);

pub struct Json;
pub struct PositionOrName;

impl Shape for Json {
    type Parts = NoParts;
    fn parts(_: bool) -> NoParts {
        NoParts
    }
}

impl Collection for Json {
    type Itself = Self;
    type Key = PositionOrName;
    type Item = Self;
}

pub struct AsName;

impl<K: Model<Shape = Scalar<str>> + ?Sized> Accepts<Key<'_, K>, AsName> for PositionOrName {
    fn pick(key: Key<'_, K>, walk: &mut Walk) {
        Scalar::<str>::pick(key, walk);
    }
}

macro_rules! as_position {
    ($([$($generics:tt)*] $key:ty;)*) => {$(
        impl<$($generics)*> Accepts<$key, AsWritten> for PositionOrName {
            fn pick(key: $key, walk: &mut Walk) {
                <Position as Accepts<_, AsWritten>>::pick(key, walk);
            }
        }
    )*};
}

as_position! {
    [I: crate::key::Index + ?Sized] Key<'_, I>;
    [] crate::key::Literal;
    [] crate::key::Span;
}

impl Model for Value {
    type Shape = Json;
    const SCHEMA: &'static Schema = &VALUE;
    crate::__facts!(ALL_FACTS;);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        let scope = walk.unabridged(scope);
        match self {
            Self::Null => walk.tape.u8(0),
            Self::Bool(truth) if walk.closed_variant(1) => truth.walk(walk, scope),
            Self::Number(number) if walk.closed_variant(2) => number.walk(walk, scope),
            Self::String(text) if walk.closed_variant(3) => text.walk(walk, scope),
            Self::Array(items) if walk.closed_variant(4) => {
                walk_items(walk, &ARRAY, scope, items.iter().map(|item| Item(Direct(item))));
            }
            Self::Object(entries) if walk.closed_variant(5) => entries.walk(walk, scope),
            _ => {}
        }
    }
}

impl Model for Map<String, Value> {
    type Shape = shape::Map<Scalar<str>, Json>;
    const SCHEMA: &'static Schema = &Schema::Items(Items { kind: Kind::Hashed, key: str::SCHEMA, value: &VALUE });
    crate::__facts!(ALL_FACTS;);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, scope: Scope) {
        walk_items(walk, &OBJECT, scope, self.iter().map(|(key, value)| Entry((Direct(key), Direct(value)))));
    }
}

impl Model for Number {
    type Shape = Scalar<Self>;
    const SCHEMA: &'static Schema = TEXT;
    crate::__facts!(ALL_FACTS;);
    crate::__describe!();

    fn walk(&self, walk: &mut Walk, _: Scope) {
        walk.debug(&format_args!("{self}"));
    }
}
