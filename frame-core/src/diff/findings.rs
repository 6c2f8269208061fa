//! What a comparison found, as data.

use alloc::vec::Vec;

use crate::mask::Key;
use crate::schema::Part;
use crate::tape::Value;

#[derive(Clone, Copy)]
pub(crate) enum Segment {
    /// A watched object other than the receiver.
    Root(&'static str),
    Variant(&'static str),
    Part(&'static Part),
    /// From here on a path cannot follow.
    Opaque,
    Key(Key),
}

#[derive(Clone, Copy)]
pub(crate) enum What {
    /// The old and the new value. One that is `None` is absent.
    Values(Option<Value>, Option<Value>),
    Secret,
    /// A returned expression is about to insert an entry, or may write to the place.
    Inserted,
    Lent,
    /// An entry of an ordered map went from one position to another.
    Moved(usize, usize),
}

/// A place in a model.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail {
    /// The index of its last segment, plus one.
    pub(super) last: usize,
    /// The innermost real cell around it that others can reach, and that cell's last segment.
    pub cell: Option<(usize, usize)>,
    /// Whether another thread or task could have written here.
    pub is_shared: bool,
    /// Whether it lies in a collection where more changed than its `?` allow.
    pub is_overspent: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub trail: Trail,
    pub what: What,
}

pub(crate) struct Findings {
    pub found: Vec<Found>,
    pub total: usize,
    /// Whether some sequence seems to have changed only in its order.
    pub is_reordered: bool,
    kept: usize,
    segments: Vec<(usize, Segment)>,
}

impl Findings {
    /// Changes past the first `kept` are only counted.
    pub fn keeping(kept: usize) -> Self {
        Self { found: Vec::new(), total: 0, is_reordered: false, kept, segments: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.found.len() >= self.kept
    }

    pub fn add(&mut self, trail: Trail, what: What) {
        self.total += 1;
        if !self.is_full() {
            self.found.push(Found { trail, what });
        }
    }

    pub fn extend(&mut self, trail: Trail, segment: Segment) -> Trail {
        if self.is_full() {
            return trail;
        }
        self.segments.push((trail.last, segment));
        Trail { last: self.segments.len(), ..trail }
    }

    /// The segments of a trail: all of them, or those inside its cell.
    pub fn path(&self, trail: Trail, inside_cell: bool) -> Vec<Segment> {
        let stop = trail.cell.filter(|_| inside_cell).map_or(0, |cell| cell.1);
        let (mut path, mut last) = (Vec::new(), trail.last);
        while last > stop {
            path.push(self.segments[last - 1].1);
            last = self.segments[last - 1].0;
        }
        path.reverse();
        path
    }
}

impl Trail {
    pub(super) fn in_cell(self, address: usize, computed: bool) -> Self {
        // The getters of one object all have its address.
        Self { is_shared: true, cell: if computed { self.cell } else { Some((address, self.last)) }, ..self }
    }
}
