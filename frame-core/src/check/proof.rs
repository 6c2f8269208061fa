//! Finds the parts of a receiver that need no recording, from what rustc knows of its type and the macro of its body.
//!
//! All this runs in the compiler's interpreter, where each statement is slow. So what depends on the type alone is worked
//! out once for that type, as sets of parts. In such a set, each part is the bit of its index.

use core::any::type_name;
use core::marker::PhantomData;

use super::site::{Fields, PATHS, Site};
use crate::model::Model;
use crate::schema::{CELL_FREE, FIXED, FLAT, PLAIN, Part, Record, SEALED, STD_ONLY, Schema, Views, is_same, is_unseen};

/// The bit of all the parts from the 64th on, and of a model that is not made of fields.
const REST: u64 = 1 << 63;

/// What the type of a receiver says of its parts.
pub struct Receiver {
    facts: u8,
    /// It is empty unless the model can be recorded part by part.
    parts: &'static [Part],
    all: u64,
    /// The parts that safe code cannot change through `&`, and those that no code can.
    plain: u64,
    fixed: u64,
    /// The parts that getters compute, which any write may change.
    computed: u64,
    std_only: u64,
    /// The parts that need no recording if the frame allows them whole.
    unseen: u64,
    /// Whether some part is not in every view.
    has_views: bool,
    /// The parts that notes can follow.
    followed: u64,
}

impl Receiver {
    pub(crate) const fn of<T: Model + ?Sized>() -> Self {
        Self::new(T::SCHEMA, T::FACTS)
    }

    const fn new(schema: &'static Schema, facts: u8) -> Self {
        let mut new = Self {
            facts,
            parts: &[],
            all: REST,
            plain: 0,
            fixed: 0,
            computed: 0,
            std_only: 0,
            unseen: 0,
            has_views: false,
            followed: 0,
        };
        let Schema::Record(record @ Record { is_derived: true, .. }) = schema else { return new };
        let (mut rest, mut bit, mut allowance) = (record.parts, 1, record.facts);
        while let ([part, later @ ..], ..REST) = (rest, bit) {
            let is_in_every_view = matches!(part.views, Views::All);
            new.plain |= bit * (part.facts & PLAIN != 0) as u64;
            new.fixed |= bit * (part.facts & FIXED == FIXED) as u64;
            new.computed |= bit * part.field.is_empty() as u64;
            new.std_only |= bit * (part.facts & STD_ONLY != 0) as u64;
            new.unseen |= bit * is_unseen(record, part) as u64;
            new.has_views |= !is_in_every_view;
            new.followed |= bit * (part.facts & FLAT != 0 && is_in_every_view) as u64;
            (rest, bit) = (later, bit << 1);
        }
        (new.parts, new.all, rest) = (record.parts, (bit - 1) | if rest.is_empty() { 0 } else { REST }, record.parts);
        while let [part, later @ ..] = rest {
            // A raw pointer that is hidden in one part may lead to any.
            allowance &= if part.facts & FIXED == PLAIN { !SEALED } else { !0 };
            rest = later;
        }
        new.plain *= (allowance & PLAIN != 0) as u64;
        new.fixed *= (allowance & FIXED == FIXED) as u64;
        new.followed &= if new.all < REST && record.packed.is_none() { new.fixed } else { 0 };
        new
    }

    /// The parts that lie outside a view.
    const fn outside(&self, view: &str) -> u64 {
        let (mut rest, mut bit, mut outside) = (self.parts, 1, 0);
        while let ([part, later @ ..], ..REST) = (rest, bit) {
            (rest, bit, outside) = (later, bit << 1, outside | (bit * !part.is_in(view) as u64));
        }
        outside
    }

    /// The parts that have this name, or that are made of the field of this name.
    const fn called(&self, name: &str, is_field: bool) -> u64 {
        let (mut rest, mut bit, mut found) = (self.parts, 1, 0);
        while let ([part, later @ ..], ..REST) = (rest, bit) {
            if is_same(name, if is_field { part.field } else { part.name }) {
                found |= bit;
            }
            (rest, bit) = (later, bit << 1);
        }
        found
    }
}

/// The code that a body can run, as far as its tokens show.
#[derive(Clone, Copy)]
enum Runs {
    Nothing,
    Std,
    Const,
    Anything,
}

/// The body of a method of `T`. It may do anything, until its methods say otherwise.
pub struct Body<T: ?Sized> {
    /// Whether the receiver has a `Deref`, so that a name may be a field of its target.
    derefs: bool,
    is_shared: bool,
    runs: Runs,
    allowed: &'static [&'static str],
    view: &'static str,
    of: PhantomData<T>,
}

impl<T: ?Sized> Body<T> {
    pub(crate) const fn new(derefs: bool) -> Self {
        Self { derefs, is_shared: false, runs: Runs::Anything, allowed: &[], view: "", of: PhantomData }
    }

    /// Says that the receiver is `&self`, and that the body has no `unsafe`.
    pub const fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// Says that it only reads fields.
    pub const fn reading(self) -> Self {
        Self { runs: Runs::Nothing, ..self }
    }

    /// Says that it uses only operators and the names of std's methods, on fields and primitives.
    pub const fn std(self) -> Self {
        Self { runs: Runs::Std, ..self }
    }

    /// Says that it is a `const fn`.
    pub const fn constant(self) -> Self {
        Self { runs: Runs::Const, ..self }
    }

    /// Gives the parts that the frame allows whole.
    pub const fn allowing(self, allowed: &'static [&'static str]) -> Self {
        Self { allowed, ..self }
    }

    pub const fn in_view(self, view: &'static str) -> Self {
        Self { view, ..self }
    }

    /// The site of a function, whose frame has these paths with no guard, and whose body uses `self` only through these
    /// fields. An empty path of fields stands for any other use.
    pub const fn site(self, function: &'static str, paths: &'static str, fields: Fields) -> Site
    where
        T: Model,
    {
        self.site_if(Some(const { &Receiver::of::<T>() }), function, paths, fields)
    }

    /// The same, for a receiver that may have no model.
    pub const fn site_if(
        self,
        receiver: Option<&'static Receiver>,
        function: &'static str,
        paths: &'static str,
        fields: Fields,
    ) -> Site {
        let mut site = Site::new(function, paths);
        (site.view, site.written.meter.owner) = (self.view, type_name::<T>);
        let Some(receiver) = receiver else { return site };
        let (facts, fixed) =
            if let Runs::Const = self.runs { (PLAIN, receiver.plain) } else { (FIXED, receiver.fixed) };
        (site.followed, site.fields, site.is_opaque) = (receiver.followed, fields, self.derefs);
        site.may_have_cells = cfg!(frame_assert_audit) || receiver.facts & CELL_FREE == 0;
        let untouched = if receiver.facts & facts == facts && (self.is_shared || matches!(fields, [])) {
            u64::MAX
        } else {
            self.untouched(&mut site, receiver, fixed)
                | if receiver.has_views { receiver.outside(self.view) } else { 0 }
        };
        site.omitted = if receiver.parts.is_empty() { 0 } else { untouched };
        site.is_proven = receiver.all & !untouched == 0;
        site
    }

    /// The parts that the body cannot reach, or that may change whole and have no cell.
    const fn untouched(&self, site: &mut Site, receiver: &Receiver, fixed: u64) -> u64 {
        let (mut fields, mut index) = (site.fields, 0);
        let (mut named, mut is_contained) = (receiver.computed | REST, matches!(self.runs, Runs::Std));
        while let [path, rest @ ..] = fields {
            let parts = if let ([name, ..], false) = (path, self.derefs) { receiver.called(name, true) } else { !0 };
            (named, is_contained) = (named | parts, is_contained && parts & receiver.std_only != 0);
            if index < PATHS && parts & receiver.followed != 0 {
                site.firsts[index] = parts.trailing_zeros().to_le_bytes()[0];
                site.uses |= 1 << index;
                site.is_deep |= matches!(path, [_, _, ..]);
            }
            (fields, index) = (rest, index + 1);
        }
        if matches!(self.runs, Runs::Nothing) && named != !0 {
            return u64::MAX;
        }
        // Std's code on fields that lead nowhere else cannot reach even a shared cell.
        let mut untouched = if is_contained { !named } else { !named & fixed } | if self.is_shared { fixed } else { 0 };
        let mut allowed = self.allowed;
        while let [name, rest @ ..] = allowed {
            (untouched, allowed) = (untouched | (receiver.called(name, false) & receiver.unseen), rest);
        }
        untouched
    }
}
