//! What the compiler knows of one check: its frame's text, and which parts need no snapshot.

use crate::mask::Exit;
use crate::report::frame::Written;
use crate::report::violation::Meter;

/// The most paths of fields that one body can take notes on.
pub(super) const PATHS: usize = 64;

/// The paths of fields, such as `self.a.b`, through which a body uses its receiver.
pub(super) type Fields = &'static [&'static [&'static str]];

/// One checked function, or one use of a macro.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Site {
    pub(crate) written: Written,
    pub(crate) view: &'static str,
    /// The receiver's parts that notes can follow, and those that need no recording at all.
    pub(super) followed: u64,
    pub(super) omitted: u64,
    /// Whether that is all of them, and nothing else is watched.
    pub is_proven: bool,
    pub(super) may_have_cells: bool,
    pub(super) is_public: bool,
    /// The paths that the body uses, the part that each starts at, and a bit for each whose part notes can follow.
    pub(super) fields: Fields,
    pub(super) firsts: [u8; PATHS],
    pub(super) uses: u64,
    /// Whether one of those has several fields.
    pub(super) is_deep: bool,
    /// Whether the body may write without a note, so that all must be kept on entry.
    pub(super) is_opaque: bool,
    /// Whether callers count on it to take notes for them.
    pub(super) is_helper: bool,
}

const BLANK: Site = Site {
    written: Written { meter: Meter::new("", || ""), roots: &[""], paths: [""; 3], guarded: &[], is_secret: false },
    view: "",
    followed: 0,
    omitted: 0,
    is_proven: false,
    may_have_cells: true,
    is_public: false,
    fields: &[],
    firsts: [0; PATHS],
    uses: 0,
    is_deep: false,
    is_opaque: false,
    is_helper: false,
};

impl Site {
    /// A site that watches its receiver alone, with the paths that have no guard.
    #[must_use]
    pub const fn new(function: &'static str, paths: &'static str) -> Self {
        let mut site = BLANK;
        (site.written.meter.function, site.written.paths[0]) = (function, paths);
        site
    }

    #[must_use]
    pub const fn meter(&self) -> &Meter {
        &self.written.meter
    }

    /// Says that the body may write without a note.
    #[must_use]
    pub const fn opaque(mut self) -> Self {
        self.is_opaque = true;
        self
    }

    /// Says that callers count on it to take notes for them.
    #[must_use]
    pub const fn helping(mut self) -> Self {
        self.is_helper = true;
        self
    }

    /// Names the type that the function belongs to.
    #[must_use]
    pub const fn of(mut self, owner: fn() -> &'static str) -> Self {
        self.written.meter.owner = owner;
        self
    }

    /// Names the watched objects, unless the receiver is the only one.
    #[must_use]
    pub const fn watching(mut self, roots: &'static [&'static str]) -> Self {
        self.written.roots = roots;
        (self.is_proven, self.may_have_cells) = (false, true);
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
    pub const fn public(mut self) -> Self {
        self.is_public = true;
        self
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

    /// Has the check run even if it is proved, for its keys and guards are calls that the user expects to see.
    #[must_use]
    pub const fn evaluating(mut self) -> Self {
        self.is_proven = false;
        self
    }
}
