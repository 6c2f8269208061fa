//! What the compiler knows of one check: its frame, and which parts need no snapshot.

use crate::schema::{CELL_FREE, DEFAULT_VIEW, Name, PLAIN, Part, Record, Schema, includes, name};

/// One step of a path.
#[derive(Clone, Copy)]
pub enum Step {
    /// A part, group or variant.
    Part(Name),
    /// `.*`
    EveryPart,
    /// The keys that are evaluated into the slots `first..end`.
    Keys(usize, usize),
}

/// Makes a [`Step::Part`].
#[must_use]
pub const fn part(text: &'static str) -> Step {
    Step::Part(name(text))
}

/// Makes a [`Step::Keys`].
#[must_use]
pub const fn keys(first: usize, end: usize) -> Step {
    Step::Keys(first, end)
}

/// Makes a `Path`.
#[must_use]
pub const fn path(root: usize, clause: usize, steps: &'static [Step]) -> Path {
    Path { root, clause, steps }
}

/// One path of a frame.
pub struct Path {
    /// The watched object that it starts at.
    pub root: usize,
    /// The attribute that it stands in.
    pub clause: usize,
    pub steps: &'static [Step],
}

/// One `#[frame]` attribute, as it was written.
pub struct Clause {
    pub paths: &'static str,
    pub guard: Option<&'static str>,
}

/// Makes a `Clause`, with no guard if that is empty.
#[must_use]
pub const fn clause(paths: &'static str, guard: &'static str) -> Clause {
    Clause { paths, guard: if guard.is_empty() { None } else { Some(guard) } }
}

/// What a body can write to through its receiver.
pub enum Reach {
    /// Only these fields: none, through `&self`.
    Fields(&'static [&'static str]),
    /// Anything.
    Unknown,
}

/// One checked function, or one use of a macro.
#[expect(clippy::struct_excessive_bools, reason = "each is a shortcut of its own")]
pub struct Site {
    pub function: &'static str,
    /// The name of the type that the function belongs to, if any.
    pub owner: fn() -> &'static str,
    /// The names of the watched objects. The receiver's is empty.
    pub roots: &'static [&'static str],
    pub clauses: &'static [Clause],
    pub paths: &'static [Path],
    /// The source of the key in each slot.
    pub keys: &'static [&'static str],
    pub view: Option<Name>,
    /// The receiver's parts that need no snapshot.
    pub omitted: u64,
    /// The paths that leave nothing to do once those are omitted.
    pub spent: u64,
    /// Whether nothing at all is left to do.
    pub proven: bool,
    /// Whether every path is spent.
    pub is_closed: bool,
    /// Whether every path that is not spent has keys, so that the mask cannot abridge a snapshot.
    pub is_keyed: bool,
    /// Whether some parts are omitted, and the others are small.
    pub is_small: bool,
}

impl Site {
    /// An observer of the receiver.
    pub const OBSERVER: Self = Self {
        function: "",
        owner: || "",
        roots: &[""],
        clauses: &[],
        paths: &[],
        keys: &[],
        view: None,
        omitted: 0,
        spent: 0,
        proven: false,
        is_closed: false,
        is_keyed: false,
        is_small: false,
    };

    /// The same in the function of this name.
    #[must_use]
    pub const fn new(function: &'static str) -> Self {
        Self { function, ..Self::OBSERVER }
    }

    #[must_use]
    pub const fn watching(self, roots: &'static [&'static str]) -> Self {
        Self { roots, ..self }
    }

    #[must_use]
    pub const fn written(self, clauses: &'static [Clause], keys: &'static [&'static str]) -> Self {
        Self { clauses, keys, ..self }
    }

    #[must_use]
    pub const fn allowing(self, paths: &'static [Path]) -> Self {
        Self { paths, ..self }
    }

    #[must_use]
    pub const fn in_view(self, view: &'static str) -> Self {
        Self { view: Some(name(view)), ..self }
    }

    #[inline(always)]
    pub(crate) const fn view_id(&self) -> u64 {
        match self.view {
            Some(view) => view.id,
            None => DEFAULT_VIEW,
        }
    }

    /// Leaves out each part of the receiver that the frame allows whole, or that the body cannot
    /// write to. A part with a cell in it always stays: other calls must learn that we watch it.
    pub(crate) const fn prove(mut self, receiver: &Schema, facts: u8, reach: &Reach) -> Self {
        let mut all = facts & PLAIN != 0 && matches!(reach, Reach::Fields([]));
        if let Schema::Record(record) = receiver {
            let (mut index, mut kept) = (0, 0_u64);
            (all, self.is_small) = (true, record.parts.len() <= 64);
            while index < record.parts.len() {
                let part = &record.parts[index];
                let allowing = self.paths_allowing(part);
                let allowed = allowing != 0 && part.facts & CELL_FREE != 0;
                let needless = allowed || !part.is_in(self.view_id()) || is_out_of(reach, record, part);
                all &= needless;
                if needless && index < 64 {
                    self.omitted |= 1 << index;
                    self.spent |= allowing;
                } else {
                    kept |= allowing;
                    self.is_small &= part.is_small;
                }
                index += 1;
            }
            self.spent &= !kept;
        }
        (self.is_closed, self.is_keyed) = (true, true);
        let mut index = 0;
        while index < self.paths.len() {
            let mut steps = self.paths[index].steps;
            while let [Step::Part(_) | Step::EveryPart, rest @ ..] = steps {
                steps = rest;
            }
            let is_spent = crate::read::is_set(self.spent, index);
            self.is_closed &= is_spent;
            self.is_keyed &= is_spent || !steps.is_empty();
            index += 1;
        }
        self.is_small &= self.is_closed && self.omitted != 0;
        self.proven = all && self.roots.len() == 1 && self.keys.is_empty() && !self.has_guard();
        self
    }

    /// The paths that, under no condition, allow all of a part of the receiver.
    const fn paths_allowing(&self, part: &Part) -> u64 {
        let (mut index, mut paths) = (0, 0);
        while index < self.paths.len() && index < 64 {
            let path = &self.paths[index];
            let covers = match path.steps {
                [Step::Part(step)] => step.id == part.name.id || includes(part.groups, step.id),
                _ => false,
            };
            if covers && path.root == 0 && self.clauses[path.clause].guard.is_none() {
                paths |= 1 << index;
            }
            index += 1;
        }
        paths
    }

    const fn has_guard(&self) -> bool {
        let mut clauses = self.clauses;
        while let [Clause { guard: None, .. }, rest @ ..] = clauses {
            clauses = rest;
        }
        !clauses.is_empty()
    }
}

const fn is_out_of(reach: &Reach, record: &Record, part: &Part) -> bool {
    let Reach::Fields(mut named) = *reach else { return false };
    while let [field, rest @ ..] = named {
        let field = name(field);
        // A name that is not a field goes through `DerefMut`, which can write to anything.
        if field.id == part.field.id || !includes(record.fields, field.id) {
            return false;
        }
        named = rest;
    }
    part.facts & PLAIN != 0
}
