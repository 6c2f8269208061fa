//! `BySerde`: sees a value as the tree that it serializes to.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;
use serde::ser;

use crate::host::Floor;
use crate::impls::leaves::{FIELD, TEXT};
use crate::model::shape::{Adapted, Opaque};
use crate::model::{Adapter, Borrows, Describer, Model, define_walk, walk_items};
use crate::schema::{Kind, Schema, UNIT};

pub struct BySerde;

impl<T: Serialize + ?Sized> Adapter<T> for BySerde {
    type Shape = Adapted<Self, T>;
    const SCHEMA: &'static Schema = crate::__computed!(T, Some(|| &TREE), true);
    define_walk!(|value: T, walk| {
        let builder = Builder(walk.floor());
        walk.computed(value, Borrows::FromLocals, &[], |mut to: Describer<'_, Opaque>| match builder.inner(value) {
            Ok(tree) => to.value(&tree),
            Err(_) => to.with(UNIT, crate::model::Walk::give_up),
        });
    });
}

/// Structs and variants are maps from names, which a report writes after a dot.
enum Tree {
    Text(String),
    Name(&'static str),
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Double(f64),
    Char(char),
    String(String),
    Option(Option<Box<Tree>>),
    Seq(Vec<Tree>),
    Set(Vec<Tree>),
    Map(Vec<(Tree, Tree)>),
    /// A lock or a cell that could not be read. It matches every value.
    Busy,
}

const fn items(kind: Kind) -> Schema {
    Schema::Items {
        kind,
        key: if matches!(kind, Kind::Seq) { UNIT } else { &TREE },
        value: if matches!(kind, Kind::Set) { UNIT } else { &TREE },
    }
}

static TREE: Schema = Schema::OneOf(&[
    TEXT,
    FIELD,
    bool::SCHEMA,
    i128::SCHEMA,
    u128::SCHEMA,
    f32::SCHEMA,
    f64::SCHEMA,
    char::SCHEMA,
    str::SCHEMA,
    &Schema::Option { some: &Schema::Boxed(&TREE), niche: true, padding: 0 },
    &items(Kind::Seq),
    &items(Kind::Set),
    &items(Kind::Grouped),
    &Schema::Any,
]);

impl Model for Tree {
    type Shape = Opaque;
    const SCHEMA: &'static Schema = &TREE;
    define_walk!(|self, walk| match self {
        Self::Text(text) => walk.one_of(0, text),
        Self::Name(name) => walk.one_of(1, *name),
        Self::Bool(truth) => walk.one_of(2, truth),
        Self::Signed(int) => walk.one_of(3, int),
        Self::Unsigned(int) => walk.one_of(4, int),
        Self::Single(float) => walk.one_of(5, float),
        Self::Double(float) => walk.one_of(6, float),
        Self::Char(letter) => walk.one_of(7, letter),
        Self::String(text) => walk.one_of(8, text),
        Self::Option(option) => walk.one_of(9, option),
        Self::Seq(all) => walk.one_of(10, all),
        Self::Set(all) => walk.one_of(11, all),
        Self::Map(all) => {
            walk.tape.u8(12);
            walk_items!(walk, for (key, value) in all => { key.walk(walk); value.walk(walk) });
        }
        Self::Busy => walk.tape.u8(13),
    });
}

/// What `serialize` said, or `None` if the value is nested too deeply.
#[derive(Debug)]
struct Failure(Option<String>);

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("nested too deeply"))
    }
}

impl ser::StdError for Failure {}

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Some(message.to_string()))
    }
}

type Built = Result<Tree, Failure>;

#[derive(Clone, Copy)]
struct Builder(Floor);

impl Builder {
    /// The tree of one value. If it cannot be serialized, that hides nothing but the value itself.
    fn inner<T: Serialize + ?Sized>(self, value: &T) -> Built {
        if self.0.is_reached() {
            return Err(Failure(None));
        }
        #[cfg(feature = "std")]
        match crate::host::erased::is_locked(value) {
            Some(false) => {}
            Some(true) => return Ok(Tree::Busy),
            None => panic!(
                "`BySerde` could wait for the lock in a `{}`: derive `Model` for the type that holds it, and put `BySerde` inside the lock, as in `#[model(as = Arc<Mutex<BySerde>>)]`",
                core::any::type_name::<T>()
            ),
        }
        match value.serialize(self) {
            // This is how serde says that a `RefCell` is busy.
            Err(Failure(Some(message))) if message == "already mutably borrowed" => Ok(Tree::Busy),
            Err(Failure(Some(message))) => Ok(Tree::Text(alloc::format!("(cannot be serialized: {message})"))),
            built => built,
        }
    }

    #[expect(clippy::unnecessary_wraps, reason = "it is what each of its callers returns")]
    fn open(self, variant: Option<&'static str>, is_map: bool) -> Result<Open, Failure> {
        Ok(Open { builder: self, variant, is_map, items: Vec::new() })
    }
}

fn in_variant(variant: &'static str, content: Tree) -> Tree {
    Tree::Map(Vec::from([(Tree::Name(variant), content)]))
}

macro_rules! methods {
    ($self:ident; $($name:ident($($argument:tt: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        fn $name($self, $($argument: $ty),*) -> $result {
            $body
        }
    )*};
    ($self:ident; $variant:ident: $($name:ident $ty:ty),*) => {
        methods!($self; $($name(value: $ty) -> Built = Ok(Tree::$variant(value.into()));)*);
    };
}

impl ser::Serializer for Builder {
    type Ok = Tree;
    type Error = Failure;
    type SerializeSeq = Open;
    type SerializeTuple = Open;
    type SerializeTupleStruct = Open;
    type SerializeTupleVariant = Open;
    type SerializeMap = Open;
    type SerializeStruct = Open;
    type SerializeStructVariant = Open;

    methods!(self; Signed: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128);
    methods!(self; Unsigned: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64, serialize_u128 u128);
    methods! { self;
        serialize_bool(value: bool) -> Built = Ok(Tree::Bool(value));
        serialize_f32(value: f32) -> Built = Ok(Tree::Single(value));
        serialize_f64(value: f64) -> Built = Ok(Tree::Double(value));
        serialize_char(value: char) -> Built = Ok(Tree::Char(value));
        serialize_str(value: &str) -> Built = Ok(Tree::String(value.into()));
        serialize_bytes(value: &[u8]) -> Built = self.collect_seq(value);
        serialize_none() -> Built = Ok(Tree::Option(None));
        serialize_unit() -> Built = Ok(Tree::Text("()".into()));
        serialize_unit_struct(name: &'static str) -> Built = Ok(Tree::Text(name.into()));
        serialize_unit_variant(_: &'static str, _: u32, name: &'static str) -> Built = Ok(Tree::Text(name.into()));
        serialize_seq(_: Option<usize>) -> Result<Open, Failure> = self.open(None, false);
        serialize_tuple(_: usize) -> Result<Open, Failure> = self.open(None, false);
        serialize_tuple_struct(_: &'static str, _: usize) -> Result<Open, Failure> = self.open(None, false);
        serialize_tuple_variant(_: &'static str, _: u32, name: &'static str, _: usize) -> Result<Open, Failure> = self.open(Some(name), false);
        serialize_map(_: Option<usize>) -> Result<Open, Failure> = self.open(None, true);
        serialize_struct(_: &'static str, _: usize) -> Result<Open, Failure> = self.open(None, true);
        serialize_struct_variant(_: &'static str, _: u32, name: &'static str, _: usize) -> Result<Open, Failure> = self.open(Some(name), true);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        Ok(Tree::Option(Some(Box::new(self.inner(value)?))))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Built {
        self.inner(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Built {
        Ok(in_variant(name, self.inner(value)?))
    }

    /// Serde has no sets, so only the name of its type tells that a sequence's order means nothing.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Built {
        let name = core::any::type_name::<I>().split('<').next().unwrap_or_default();
        let items = items.into_iter().map(|item| self.inner(&item)).collect::<Result<_, _>>()?;
        Ok(if name.ends_with("HashSet") || name.ends_with("BinaryHeap") { Tree::Set(items) } else { Tree::Seq(items) })
    }
}

/// A compound value that is being built. The items of a map are its keys and values in turn.
struct Open {
    builder: Builder,
    variant: Option<&'static str>,
    is_map: bool,
    items: Vec<Tree>,
}

impl Open {
    fn close(self) -> Tree {
        let mut items = self.items.into_iter();
        let tree = if self.is_map {
            Tree::Map(core::iter::from_fn(|| items.next().zip(items.next())).collect())
        } else {
            Tree::Seq(items.collect())
        };
        if let Some(variant) = self.variant { in_variant(variant, tree) } else { tree }
    }
}

macro_rules! compounds {
    ($($name:ident: $($method:ident($($key:ident)?)),*;)*) => {$(
        impl ser::$name for Open {
            type Ok = Tree;
            type Error = Failure;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Failure> {
                $(self.items.push(Tree::Name($key));)?
                self.items.push(self.builder.inner(value)?);
                Ok(())
            })*

            fn end(self) -> Built {
                Ok(self.close())
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(name);
    SerializeStructVariant: serialize_field(name);
}
