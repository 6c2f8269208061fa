//! JSON values, which paths index by position or by name at any depth.

use alloc::string::String;

use serde_json::{Map, Number, Value};

use crate::impls::leaves::TEXT;
use crate::model::shape::{self, Collection, NoParts, Scalar, Shape};
use crate::model::{Model, define_walk, walk_items};
use crate::schema::{ALL_FACTS, Kind, Schema, UNIT, leaf};

const NULL: &Schema = &Schema::Leaf(leaf("null", Some(0), |_, out| out.push_str("null")));
static ARRAY: Schema = Schema::Items { kind: Kind::Seq, key: UNIT, value: &VALUE };
static OBJECT: Schema = Schema::Items { kind: Kind::Hashed, key: str::SCHEMA, value: &VALUE };
static VALUE: Schema = Schema::OneOf(&[NULL, bool::SCHEMA, TEXT, str::SCHEMA, &ARRAY, &OBJECT]);

pub struct Json;
/// What a JSON value has for keys.
pub struct PositionOrName;

impl Shape for Json {
    type Parts = NoParts;
}

impl Collection for Json {
    type Itself = Self;
    type Key = PositionOrName;
    type Item = Self;
}

impl Model for Value {
    type Shape = Json;
    const SCHEMA: &'static Schema = &VALUE;
    crate::__facts!(ALL_FACTS;);
    define_walk!(|self, walk| match self {
        Self::Null => walk.tape.u8(0),
        Self::Bool(truth) => walk.one_of(1, truth),
        Self::Number(number) => walk.one_of(2, number),
        Self::String(text) => walk.one_of(3, text),
        Self::Array(items) => walk.one_of(4, items),
        Self::Object(entries) => walk.one_of(5, entries),
    });
}

impl Model for Map<String, Value> {
    type Shape = shape::Map<Scalar<str>, Json>;
    const SCHEMA: &'static Schema = &OBJECT;
    crate::__facts!(ALL_FACTS;);
    define_walk!(|self, walk| walk_items!(walk, for (key, value) in self => { key.walk(walk); value.walk(walk) }));
}

impl Model for Number {
    type Shape = Scalar<Self>;
    const SCHEMA: &'static Schema = TEXT;
    crate::__facts!(ALL_FACTS;);
    define_walk!(|self, walk| walk.debug(&format_args!("{self}")));
}
