//! What the compiler knows of one check: its frame's text, and which parts need no snapshot.

use core::marker::PhantomData;

use crate::mask::Exit;
use crate::model::Model;
use crate::report::frame::Written;
use crate::report::violation::Meter;
use crate::schema::{
    CELL_FREE, FIXED, FLAT, PLAIN, Part, Record, SEALED, STD_ONLY, Schema, UNIT, Views, includes, is_same, is_unseen,
};

/// The code that a body can run, as far as its tokens show.
#[derive(Clone, Copy)]
enum Runs {
    /// It only reads fields.
    Nothing,
    /// It uses only operators and the names of std's methods, on fields and primitives.
    Std,
    /// It is a `const fn`.
    Const,
    Anything,
}

/// One checked function, or one use of a macro.
pub struct Site {
    pub(crate) written: Written,
    pub(crate) view: &'static str,
    /// The receiver's parts that need no snapshot.
    pub(crate) omitted: u64,
    /// Whether that is all of them, and nothing else is watched.
    pub is_proven: bool,
    pub(crate) may_have_cells: bool,
    pub(crate) is_public: bool,
    pub(crate) noting: Noting,
}

/// The most paths of fields that one body can take notes on.
const PATHS: usize = 64;

/// How a method takes notes on its receiver.
pub(crate) struct Noting {
    pub schema: &'static Schema,
    /// The parts that notes can follow.
    pub parts: u64,
    /// The paths of fields that the body uses, the part that each starts at, and those that start at one of `parts`.
    pub paths: &'static [&'static [&'static str]],
    pub firsts: [u8; PATHS],
    pub uses: u64,
    /// Whether one of those has several fields.
    pub is_deep: bool,
    /// Whether the body may write without a note, so that all must be kept on entry.
    pub is_opaque: bool,
    /// Whether callers count on it to take notes for them.
    pub is_helper: bool,
}

impl Site {
    /// A site that watches its receiver alone, with the paths that have no guard.
    #[must_use]
    pub const fn new(function: &'static str, paths: &'static str) -> Self {
        let written = Written {
            meter: Meter::new(function, || ""),
            roots: &[""],
            paths: [paths, "", ""],
            guarded: &[],
            is_secret: false,
        };
        let noting = Noting {
            schema: UNIT,
            parts: 0,
            paths: &[],
            firsts: [0; PATHS],
            uses: 0,
            is_deep: false,
            is_opaque: true,
            is_helper: false,
        };
        Self { written, view: "", omitted: 0, is_proven: false, may_have_cells: true, is_public: false, noting }
    }

    #[must_use]
    pub const fn meter(&self) -> &Meter {
        &self.written.meter
    }

    /// Says that the body takes notes on these paths of fields of its receiver. With none given, it takes no notes.
    #[must_use]
    pub const fn noting(
        mut self,
        receiver: Option<&'static Schema>,
        derefs: bool,
        paths: Option<&'static [&'static [&'static str]]>,
    ) -> Self {
        let Some(schema @ Schema::Record(record @ Record { is_derived: true, packed: None, .. })) = receiver else {
            return self;
        };
        let (noting, mut index) = (&mut self.noting, 0);
        while index < record.parts.len() && record.parts.len() < 64 && allowance(record) & FIXED == FIXED {
            let part = &record.parts[index];
            noting.parts |=
                ((part.facts & (FIXED | FLAT) == FIXED | FLAT && matches!(part.views, Views::All)) as u64) << index;
            index += 1;
        }
        noting.schema = schema;
        let (Some(paths), false) = (paths, derefs) else { return self };
        (noting.paths, noting.is_opaque, index) = (paths, false, 0);
        while index < paths.len() {
            let mut part = 0;
            while part < record.parts.len()
                && matches!(paths[index], [name, ..] if !is_same(name, record.parts[part].field))
            {
                part += 1;
            }
            if paths[index].is_empty() || crate::tape::is_set(noting.parts, part) {
                noting.firsts[index] = part.to_le_bytes()[0];
                noting.uses |= 1 << index;
                noting.is_deep |= paths[index].len() > 1;
            }
            index += 1;
        }
        self
    }

    /// Says that callers count on it to take notes for them.
    #[must_use]
    pub const fn helping(mut self) -> Self {
        self.noting.is_helper = true;
        self
    }

    /// Names the type that the function belongs to.
    #[must_use]
    pub const fn of(mut self, owner: fn() -> &'static str) -> Self {
        self.written.meter.owner = owner;
        self
    }

    #[must_use]
    pub const fn watching(mut self, roots: &'static [&'static str]) -> Self {
        self.written.roots = roots;
        self
    }

    #[must_use]
    pub const fn guarded(mut self, guarded: &'static [(&'static str, &'static str, Exit)]) -> Self {
        self.written.guarded = guarded;
        self
    }

    /// Gives the paths with no guard that may change if the body panics, and if its future is dropped.
    #[must_use]
    pub const fn exits(mut self, panic: &'static str, cancel: &'static str) -> Self {
        self.written.paths = [self.written.paths[0], panic, cancel];
        self
    }

    /// Says that the function is `pub` or belongs to a trait, so that the invariants of types hold when it returns.
    #[must_use]
    pub const fn public(self) -> Self {
        Self { is_public: true, ..self }
    }

    #[must_use]
    pub const fn secret(mut self) -> Self {
        self.written.is_secret = true;
        self
    }

    #[must_use]
    pub const fn in_view(self, view: &'static str) -> Self {
        Self { view, ..self }
    }

    /// Completes the site of a method of `T`, with what is known of its body.
    #[must_use]
    pub const fn on<T: Model + ?Sized>(self, Body(body, _): Body<T>) -> Self {
        self.prove(T::SCHEMA, T::FACTS, &body).of(core::any::type_name::<T>)
    }

    /// Has the check run even if it is proved, for its keys and guards are calls that the user expects to see.
    #[must_use]
    pub const fn evaluating(self) -> Self {
        Self { is_proven: false, ..self }
    }

    /// Leaves out each part of the receiver that the body cannot reach, or that may change whole and has no cell.
    const fn prove(mut self, receiver: &Schema, facts: u8, body: &Uses) -> Self {
        let fixed = if matches!(body.runs, Runs::Const) { PLAIN } else { FIXED };
        let is_frozen = facts & fixed == fixed && (body.is_shared || matches!(body.named, Some([])));
        self.is_proven = is_frozen || matches!((body.runs, body.named), (Runs::Nothing, Some(_)));
        if let (true, Schema::Record(Record { is_derived: true, .. })) = (self.is_proven, receiver) {
            self.omitted = u64::MAX;
        } else if let Schema::Record(record @ Record { is_derived: true, .. }) = receiver {
            let (allowance, mut index) = (allowance(record), 0);
            self.is_proven = true;
            while index < record.parts.len() {
                let part = &record.parts[index];
                let is_named =
                    part.field.is_empty() || !matches!(body.named, Some(named) if !includes(named, part.field));
                let is_needless = (part.facts & allowance & fixed == fixed && (body.is_shared || !is_named))
                    || (!is_named && body.is_contained(record.parts))
                    || (is_unseen(record, part) && includes(body.allowed, part.name))
                    || !part.is_in(self.view);
                self.is_proven &= is_needless;
                self.omitted |= if is_needless && index < 64 { 1 << index } else { 0 };
                index += 1;
            }
        }
        self.is_proven &= self.written.roots.len() == 1;
        self.may_have_cells = cfg!(frame_assert_audit) || facts & CELL_FREE == 0 || self.written.roots.len() > 1;
        self
    }
}

/// The facts that a record's parts can keep. A raw pointer that is hidden in one of them may lead to any.
const fn allowance(record: &Record) -> u8 {
    let mut parts = record.parts;
    while let [part, rest @ ..] = parts {
        if part.facts & FIXED == PLAIN {
            return record.facts & !SEALED;
        }
        parts = rest;
    }
    record.facts
}

/// What the tokens of a body with no `unsafe` show of its use of `self`.
#[derive(Clone, Copy)]
struct Uses {
    /// The fields that it names. It is `None` if the body may reach any.
    named: Option<&'static [&'static str]>,
    /// Whether the receiver has a `Deref`, so that a name may be a field of its target.
    derefs: bool,
    /// Whether the receiver is `&self`.
    is_shared: bool,
    runs: Runs,
    /// The parts that the frame allows whole.
    allowed: &'static [&'static str],
}

/// The body of a method of `T`. It may do anything, until its methods say otherwise.
pub struct Body<T: ?Sized>(Uses, PhantomData<T>);

impl<T: ?Sized> Body<T> {
    pub(crate) const fn new(derefs: bool) -> Self {
        Self(Uses { named: None, derefs, is_shared: false, runs: Runs::Anything, allowed: &[] }, PhantomData)
    }

    /// Says that it uses `self` only to name these fields.
    #[must_use]
    pub const fn naming(mut self, fields: &'static [&'static str]) -> Self {
        if !self.0.derefs || matches!(fields, []) {
            self.0.named = Some(fields);
        }
        self
    }

    #[must_use]
    pub const fn shared(mut self) -> Self {
        self.0.is_shared = true;
        self
    }

    #[must_use]
    pub const fn reading_only(mut self) -> Self {
        self.0.runs = Runs::Nothing;
        self
    }

    #[must_use]
    pub const fn std_only(mut self) -> Self {
        self.0.runs = Runs::Std;
        self
    }

    #[must_use]
    pub const fn const_only(mut self) -> Self {
        self.0.runs = Runs::Const;
        self
    }

    #[must_use]
    pub const fn allowed(mut self, allowed: &'static [&'static str]) -> Self {
        self.0.allowed = allowed;
        self
    }
}

impl Uses {
    /// Whether it runs only std's code, on fields that lead nowhere else. Then it cannot reach even a shared cell.
    const fn is_contained(&self, parts: &[Part]) -> bool {
        let (Runs::Std, Some(mut named)) = (self.runs, self.named) else { return false };
        while let [field, rest @ ..] = named {
            let mut others = parts;
            while let [part, later @ ..] = others {
                if part.facts & STD_ONLY != 0 && is_same(part.field, field) {
                    break;
                }
                others = later;
            }
            if others.is_empty() {
                return false;
            }
            named = rest;
        }
        true
    }
}
