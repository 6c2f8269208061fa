//! Compares pairs of values from a list, so that depth costs no stack.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::findings::{Findings, Segment, Trail, What};
use crate::digest::Hasher;
use crate::host::Floor;
use crate::mask::{Keys, Mask, Scope};
use crate::overlap::Cells;
use crate::read::{Cell, Node, Parts, Reader, Value, address};
use crate::schema::{Access, Kind, Schema};

/// Something that is still to be compared, or to be reported when its turn comes.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub what: What,
    pub scope: Scope,
    pub trail: Trail,
    pub segment: Option<Segment>,
    pub secret: bool,
}

impl Task {
    pub fn new(what: What, scope: Scope, trail: Trail, segment: Option<Segment>) -> Self {
        Self { what, scope, trail, segment, secret: false }
    }
}

/// Two shared objects, and the scope that they were compared in.
type Meeting = [usize; 5];

pub(crate) struct Diff<'t> {
    pub(super) reader: Reader<'t>,
    pub(super) mask: Mask,
    pub(super) hasher: Hasher<'t>,
    pub(super) excused: &'t Cells,
    has_holes: bool,
    /// The shared objects that something secret leads to.
    pub secrets: BTreeSet<usize>,
    /// The meetings that are known, or assumed, to find nothing; and the order they came in.
    assumed: (BTreeSet<Meeting>, Vec<Meeting>),
    /// The meetings that have been reported on, and the objects in them.
    reported: (BTreeSet<Meeting>, BTreeSet<usize>),
    floor: Floor,
    pub too_deep: bool,
}

impl<'t> Diff<'t> {
    pub fn new(reader: Reader<'t>, mask: Mask, excused: &'t Cells, has_holes: bool) -> Self {
        let mut hasher = Hasher::default();
        hasher.excused = Some(excused);
        let (secrets, assumed, reported) = Default::default();
        Self {
            reader,
            mask,
            hasher,
            excused,
            has_holes,
            secrets,
            assumed,
            reported,
            floor: Floor::below_here(),
            too_deep: false,
        }
    }

    pub fn mask(&mut self) -> &mut Mask {
        &mut self.mask
    }

    /// Adds every change that the scope does not allow, under the name of the root.
    pub fn report(&mut self, root: &'static str, old: Value, new: Value, scope: Scope, findings: &mut Findings) {
        let name = Some(Segment::Root(root)).filter(|_| !root.is_empty());
        self.run(Task::new(What::Values(Some(old), Some(new)), scope, Trail::default(), name), Some(findings));
    }

    /// Whether the scope allows every change.
    pub fn allows(&mut self, old: Value, new: Value, scope: Scope) -> bool {
        if self.reader.identical(old, new) {
            return true;
        }
        // Keys are matched by recursion, and a key may lead to the next collection.
        self.too_deep |= self.floor.is_reached();
        let mark = self.assumed.1.len();
        let allowed = !self.too_deep
            && self.run(Task::new(What::Values(Some(old), Some(new)), scope, Trail::default(), None), None);
        if !allowed {
            for meeting in self.assumed.1.drain(mark..) {
                self.assumed.0.remove(&meeting);
            }
        }
        allowed
    }

    /// Without `findings`, stops at the first change and returns false.
    fn run(&mut self, first: Task, mut findings: Option<&mut Findings>) -> bool {
        let (mut next, mut tasks) = (Some(first), Vec::new());
        while let Some(mut task) = next.take().or_else(|| tasks.pop()) {
            if let (Some(findings), Some(segment)) = (&mut findings, task.segment) {
                task.trail = findings.extend(task.trail, segment);
            }
            let change = match task.what {
                What::Values(Some(old), Some(new)) => {
                    let queued = tasks.len();
                    let change = self.compare(old, new, &mut task, findings.as_deref_mut(), &mut tasks);
                    tasks[queued..].reverse();
                    change
                }
                change => Some(change),
            };
            match (change, &mut findings) {
                (None, _) => {}
                (Some(change), Some(findings)) => findings.add(task.trail, change),
                (Some(_), None) => return false,
            }
        }
        true
    }

    /// Compares the outermost layers, and queues what lies inside them.
    fn compare(
        &mut self,
        mut old: Value,
        mut new: Value,
        task: &mut Task,
        mut findings: Option<&mut Findings>,
        tasks: &mut Vec<Task>,
    ) -> Option<What> {
        let whole = What::Values(Some(old), Some(new));
        loop {
            if task.secret && findings.is_some() {
                return (!self.allows(old, new, task.scope)).then_some(What::Secret);
            }
            let nodes = (self.reader.open(old), self.reader.open(new));
            if let (Schema::Dynamic { is_opaque: true }, Some(findings)) = (old.schema, &mut findings) {
                task.trail = findings.extend(task.trail, Segment::Opaque);
            }
            let is_shared = matches!(nodes, (Node::Shared(_), _) | (_, Node::Shared(_)));
            match nodes {
                (Node::Leaf(a, x), Node::Leaf(b, y)) => {
                    return (a.name.id != b.name.id || x != y).then_some(What::Values(Some(old), Some(new)));
                }
                (Node::Any, _) | (_, Node::Any) | (Node::Option(None), Node::Option(None)) => return None,
                (Node::Cell(a), Node::Cell(b))
                    if a.access == Access::THREAD_LOCAL && b.access == a.access && a.address != b.address =>
                {
                    // A future has moved to another thread, whose value is another.
                    return None;
                }
                // What others did to one object cannot excuse its being replaced, unless it is a real cell.
                (Node::Cell(a), Node::Cell(b))
                    if a.address != b.address
                        && matches!(a.value.schema, Schema::Dynamic { .. })
                        && a.access != Access::BUSY
                        && b.access != Access::BUSY =>
                {
                    (old, new) = (a.value, b.value);
                }
                (Node::Cell(a), Node::Cell(b)) => (old, new) = (self.enter(a, task)?, self.enter(b, task)?),
                (Node::Cell(a), _) => old = self.enter(a, task)?,
                (_, Node::Cell(b)) => new = self.enter(b, task)?,
                (Node::Shared(a) | Node::Indirect(a), Node::Shared(b) | Node::Indirect(b))
                | (Node::Option(Some(a)), Node::Option(Some(b))) => (old, new) = (a, b),
                (Node::Shared(a) | Node::Indirect(a), _) => old = a,
                (_, Node::Shared(b) | Node::Indirect(b)) => new = b,
                (Node::Record(a), Node::Record(b)) if are_alike(&a, &b) => return self.parts(a, b, task, tasks),
                (Node::Variant(a), Node::Variant(b)) => {
                    let scopes = [a, b].map(|variant| self.mask.part(task.scope, variant.record.name.id, &[]));
                    return match scopes {
                        [None, None] => None,
                        [Some(scope), _] if are_alike(&a, &b) => {
                            if let Some(findings) = findings {
                                task.trail = findings.extend(task.trail, Segment::Name(a.record.name.text));
                            }
                            self.parts(a, b, &Task { scope, ..*task }, tasks)
                        }
                        _ => Some(whole),
                    };
                }
                (Node::Items(a), Node::Items(b)) if family(a.kind) == family(b.kind) => {
                    self.items(a, b, task, findings.is_some_and(|findings| !findings.is_full()), tasks);
                    return None;
                }
                _ => return Some(whole),
            }
            if is_shared && self.reader.has_aliases {
                if !self.is_first_meeting(old, new, task.scope, findings.as_deref()) {
                    return None;
                }
                task.secret |= self.secrets.contains(&old.at) || self.secrets.contains(&new.at);
            }
        }
    }

    /// The value of a cell, unless it is left out of this check.
    fn enter(&self, cell: Cell, task: &mut Task) -> Option<Value> {
        if cell.access == Access::SHARED {
            task.trail = task.trail.in_cell(cell.address, matches!(cell.value.schema, Schema::Dynamic { .. }));
        }
        (cell.access != Access::BUSY && !self.excused.contains(cell.address)).then_some(cell.value)
    }

    fn is_first_meeting(&mut self, old: Value, new: Value, scope: Scope, findings: Option<&Findings>) -> bool {
        let meeting = [old.at, new.at, address(old.schema), address(new.schema), scope.id()];
        let Some(findings) = findings else {
            let is_first = self.assumed.0.insert(meeting);
            self.assumed.1.extend(is_first.then_some(meeting));
            return is_first;
        };
        // Two rings of unlike lengths would bring every node of one to every node of the other.
        // Once the verdict is settled, objects that have both been looked at are left alone.
        let (meetings, objects) = &mut self.reported;
        let has_stranger = scope.0 != 0 || (objects.insert(old.at) | objects.insert(new.at));
        (has_stranger || findings.total == 0) && meetings.insert(meeting)
    }

    fn parts(&mut self, old: Parts, new: Parts, task: &Task, tasks: &mut Vec<Task>) -> Option<What> {
        let count = old.record.parts.len();
        for ((part, old), (_, new)) in self.reader.parts(old).zip(self.reader.parts(new)) {
            if let Some(scope) =
                self.mask.part(task.scope, part.name.id, part.groups).filter(|_| !self.reader.identical(old, new))
            {
                let task =
                    Task::new(What::Values(Some(old), Some(new)), scope, task.trail, Some(Segment::Part(part, count)));
                tasks.push(Task { secret: part.secret, ..task });
            }
        }
        None
    }

    /// Lends the mask out, beside the engine that it needs to match keys.
    pub(super) fn with_mask<R>(&mut self, ask: impl FnOnce(&mut Mask, &mut Self) -> R) -> R {
        // Keys are compared in a closed scope, for which an empty mask does as well.
        let mut mask = core::mem::take(&mut self.mask);
        let answer = ask(&mut mask, self);
        self.mask = mask;
        answer
    }
}

impl Keys for Diff<'_> {
    fn reader(&self) -> Reader<'_> {
        self.reader
    }

    fn equal(&mut self, a: Value, b: Value) -> bool {
        self.allows(a, b, Scope::CLOSED)
    }

    fn hashable(&self) -> bool {
        !self.has_holes
    }

    fn counts_unseen(&self) -> bool {
        true
    }
}

fn are_alike(a: &Parts, b: &Parts) -> bool {
    let (a, b) = (a.record, b.record);
    core::ptr::eq(a, b)
        || (a.name.id == b.name.id
            && a.parts.iter().map(|part| part.name.id).eq(b.parts.iter().map(|part| part.name.id)))
}

/// Maps of all kinds can be compared with one another.
fn family(kind: Kind) -> Kind {
    if matches!(kind, Kind::Grouped | Kind::Ordered) { Kind::Hashed } else { kind }
}
