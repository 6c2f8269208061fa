//! Decides what a report may show. A value is shown only if its types prove that it gives no secret away.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use crate::impls::leaves::POINTER;
use crate::impls::unbounded::Unbounded;
use crate::model::Adapter;
use crate::schema::{ALL_FACTS, Leaf, Part, Schema, UNIT};
use crate::tape::{Node, Reader, Value};

/// What the compiler knows of a type where a condition uses it.
#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub name: &'static str,
    /// It is `None` if the type has no model, and is no primitive or string.
    pub schema: Option<&'static Schema>,
    /// Whether it has a `Deref`, through which a field may belong to another type.
    pub derefs: bool,
}

impl TypeInfo {
    /// Stands for a type that is not there, such as the model of a trait that has none.
    pub const NOTHING: Self = Self { name: "()", schema: Some(UNIT), derefs: false };

    /// A type that cannot be named where the condition is.
    #[must_use]
    pub const fn unknown(name: &'static str) -> Self {
        Self { name, schema: None, derefs: true }
    }

    pub(crate) fn exposure(&self) -> Exposure {
        let Some(schema) = self.schema else { return Exposure::Unknown(self.name) };
        let all = schema.closure();
        let is_unknown = |schema: &&Schema| {
            matches!(schema, Schema::Computed { declared: None, .. })
                || schema.agrees(<Unbounded as Adapter<()>>::SCHEMA)
        };
        if all
            .iter()
            .flat_map(|schema| schema.records())
            .any(|record| record.skips_a_secret || record.parts.iter().any(|part| part.secret))
        {
            Exposure::Secret
        } else if all.iter().any(is_unknown) {
            Exposure::Unknown(self.name)
        } else {
            Exposure::None
        }
    }

    /// Whether it may hold more than its model shows: it has no model, or a getter, or an `Identity`, or a field that is left out.
    pub(crate) fn may_hide(&self) -> bool {
        let hides = |schema: &&Schema| {
            matches!(schema, Schema::Computed { .. } | Schema::OneOf(_))
                || schema.agrees(POINTER)
                || schema.records().iter().any(|record| record.facts != ALL_FACTS)
        };
        self.schema.is_none_or(|schema| schema.closure().iter().any(hides))
    }

    /// Whether it holds text or bytes.
    pub(crate) fn holds_text(&self) -> bool {
        let is_text = |schema: &&Schema| {
            matches!(
                schema,
                Schema::Leaf(Leaf { width: None, .. })
                    | Schema::Block { item: Schema::Leaf(Leaf { name: "u8", .. }), .. }
            )
        };
        self.schema.is_some_and(|schema| schema.closure().iter().any(is_text))
    }

    /// What reading one field of it exposes, apart from what that field's own type holds.
    fn exposure_of(&self, field: &str) -> Exposure {
        let mut schema = self.schema;
        while let Some(Schema::Boxed(inner) | Schema::Shared { target: inner, .. }) = schema {
            schema = Some(inner);
        }
        let mut parts = schema
            .into_iter()
            .flat_map(Schema::records)
            .flat_map(|record| record.parts)
            .filter(|part| part.field == field);
        match parts.next() {
            Some(part) if part.secret => Exposure::Secret,
            None if self.exposure() == Exposure::Secret => Exposure::Secret,
            None if self.derefs => Exposure::Unknown(self.name),
            _ => Exposure::None,
        }
    }
}

/// What showing a value may give away, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exposure {
    None,
    /// A type of this name may hold anything.
    Unknown(&'static str),
    Secret,
}

/// A variable and the fields that a condition follows from it, such as `self.admin.name`, each with its type.
pub type Mention<'a> = &'a [(&'static str, TypeInfo)];

pub(crate) fn exposure(mention: Mention<'_>) -> Exposure {
    let steps = mention.windows(2).map(|step| step[0].1.exposure_of(step[1].0));
    steps.chain(mention.last().map(|last| last.1.exposure())).max().unwrap_or(Exposure::None)
}

/// Every part that the schemas are declared to hold, and whether it is the only one of its record.
pub(super) fn parts_of(schemas: &[&'static Schema]) -> Vec<(&'static Part, bool)> {
    let records = schemas.iter().flat_map(|schema| schema.closure()).flat_map(Schema::records);
    let is_only = |parts: &[Part]| parts.iter().filter(|part| !part.secret && part.is_in("")).count() == 0;
    records.flat_map(|record| record.parts.iter().map(move |part| (part, is_only(record.parts)))).collect()
}

pub(super) fn has_literal(code: &str) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && !"_.\"'".contains(c))
        .any(|word| word != "'" && (word.contains(['"', '\'']) || word.starts_with(|c: char| c.is_ascii_digit())))
}

/// The text of some paths, with `…` for the keys that may spell a value out.
pub(super) fn without_literals(paths: &str) -> String {
    let Some((start, end)) =
        paths.find('[').zip(paths.rfind(']')).filter(|&(start, end)| has_literal(&paths[start..end]))
    else {
        return paths.into();
    };
    [&paths[..=start], "…", &paths[end..]].concat()
}

/// The shared objects that a secret part leads to. They stay secret on every other path.
pub(crate) fn secret_objects(reader: &Reader<'_>, roots: impl Iterator<Item = Value>) -> BTreeSet<usize> {
    let may_matter = |root: &Value| {
        reader.has_aliases && parts_of(&[&[root.schema], reader.schemas].concat()).iter().any(|(part, _)| part.secret)
    };
    let mut pending: Vec<_> = roots.collect();
    pending.truncate(if pending.iter().any(may_matter) { usize::MAX } else { 0 });
    let mut pending: Vec<_> = pending.into_iter().map(|root| (root, false)).collect();
    let mut met = [BTreeSet::new(), BTreeSet::new()];
    while let Some((value, is_secret)) = pending.pop() {
        match reader.open(value) {
            Node::Shared(pointer) if !met[usize::from(is_secret)].insert(pointer.target.at) => {}
            node => reader
                .inside(node, |part, inner| pending.push((inner, is_secret || part.is_some_and(|part| part.secret)))),
        }
    }
    let [_, secret] = met;
    secret
}
