//! The full comparison. It takes pairs of values from a list, so that depth costs no stack.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use super::collections::Listing;
use super::findings::{Findings, Segment, Trail, What};
use super::graph::{Graph, Vertex};
use crate::host::Floor;
use crate::impls::leaves::DEBUG;
use crate::mask::{Cursor, Keys, Mask, Scope};
use crate::schema::{Access, Kind, Schema};
use crate::tape::digest::{Excuses, Hasher};
use crate::tape::{Cell, Node, Parts, Pointer, Reader, Value, address};

/// A watched object, before the body and after it.
pub(crate) struct Root {
    /// It is empty for the receiver.
    pub name: &'static str,
    pub old: Value,
    pub new: Value,
    /// It is `None` if all of the object may change.
    pub scope: Option<Scope>,
}

/// Something that is still to be compared, or to be reported when its turn comes.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub what: What,
    pub scope: Scope,
    pub trail: Trail,
    pub segment: Option<Segment>,
    pub is_secret: bool,
    /// How many `Rc`s and `Arc`s lie on the way to it.
    pub depth: usize,
}

pub(super) enum Job {
    One(Task),
    /// The elements of a collection, which are looked at one by one so that they take no memory.
    Many(Box<Listing>),
}

/// Two shared objects, their schemas, whether they were met on a longer path, and the scope that they were compared in.
type Meeting = ([usize; 4], bool, Vec<Cursor>);

pub(crate) struct Diff<'t> {
    pub reader: Reader<'t>,
    pub mask: Mask,
    pub(super) hasher: Hasher<'t>,
    pub excuses: Excuses<'t>,
    /// It is `None` where no object has two paths.
    pub(super) graph: Option<Graph>,
    /// The depth of the task in hand.
    pub(super) depth: usize,
    /// The shared objects that something secret leads to.
    pub secrets: BTreeSet<usize>,
    /// The meetings that are known, or assumed, to find nothing, and the order that they came in.
    assumed: (BTreeSet<Meeting>, Vec<Meeting>),
    /// The meetings that have been reported on, and the objects in them.
    reported: (BTreeSet<Meeting>, BTreeSet<usize>),
    /// The objects whose pointer was replaced on a shortest path, each with its comparison in place.
    displaced: Vec<(usize, Task)>,
    floor: Floor,
    pub is_too_large: bool,
}

impl<'t> Diff<'t> {
    /// The scopes of the roots must be the mask's.
    pub fn new(reader: Reader<'t>, mut mask: Mask, excuses: Excuses<'t>, roots: &[Root]) -> Self {
        let graph = reader.has_aliases.then(|| Graph::new(&reader, &mut mask, roots));
        let (mut hasher, (secrets, assumed, reported, displaced)) = (Hasher::new(excuses), Default::default());
        hasher.prefers_old = core::ptr::eq(reader.objects[0], reader.objects[1]) && graph.is_some();
        let floor = Floor::below_here();
        Self {
            reader,
            mask,
            hasher,
            excuses,
            graph,
            depth: 0,
            secrets,
            assumed,
            reported,
            displaced,
            floor,
            is_too_large: false,
        }
    }

    /// Adds every change that the scopes of the roots do not allow.
    pub fn report(&mut self, roots: &[Root], findings: &mut Findings) {
        for &Root { name, old, new, scope } in roots {
            let segment = (!name.is_empty()).then_some(Segment::Root(name));
            scope.inspect(|&scope| _ = self.run(Task { segment, ..self.task(old, new, scope) }, Some(findings)));
        }
        // Only a longer path that still leads there shows that the address has not gone to another object.
        while let Some(graph) = &self.graph {
            let (due, rest): (Vec<_>, _) = self.displaced.iter().partition(|(number, _)| graph.passed_over[*number]);
            if due.is_empty() {
                return;
            }
            self.displaced = rest;
            for (number, task) in due {
                let Some(graph) = self.graph.as_mut().filter(|graph| !graph.settled[number]) else { continue };
                if let Some(scope) = graph.scope(&mut self.mask, Vertex::Object(number), task.depth, task.scope) {
                    self.run(Task { scope, ..task }, Some(findings));
                }
            }
        }
    }

    fn task(&self, old: Value, new: Value, scope: Scope) -> Task {
        let what = What::Values(Some(old), Some(new));
        Task { what, scope, trail: Trail::default(), segment: None, is_secret: false, depth: self.depth }
    }

    /// Whether the scope allows every change.
    pub fn allows(&mut self, old: Value, new: Value, scope: Scope) -> bool {
        if self.reader.identical(old, new) {
            return true;
        }
        // Keys are matched by recursion, and a key may lead to the next collection.
        self.is_too_large |= self.floor.is_reached();
        let (mark, cursors) = (self.assumed.1.len(), self.mask.mark());
        let is_allowed = !self.is_too_large && self.run(self.task(old, new, scope), None);
        self.mask.release(cursors);
        if !is_allowed {
            for meeting in self.assumed.1.drain(mark..) {
                self.assumed.0.remove(&meeting);
            }
        }
        is_allowed
    }

    /// Without `findings`, it stops at the first change and returns false.
    fn run(&mut self, first: Task, mut findings: Option<&mut Findings>) -> bool {
        let (mut next, mut jobs, depth) = (Some(first), Vec::new(), self.depth);
        let is_allowed = loop {
            let mut task = match next.take().map(Job::One).or_else(|| jobs.pop()) {
                None => break true,
                Some(Job::One(task)) => task,
                Some(Job::Many(mut listing)) => {
                    next = self.next_element(&mut listing, findings.as_deref_mut());
                    jobs.extend(next.is_some().then_some(Job::Many(listing)));
                    continue;
                }
            };
            if let (Some(findings), Some(segment)) = (&mut findings, task.segment.take()) {
                task.trail = findings.extend(task.trail, segment);
            }
            let change = match task.what {
                What::Values(Some(old), Some(new)) => {
                    self.compare(old, new, &mut task, findings.as_deref_mut(), &mut jobs)
                }
                change => Some(change),
            };
            match (change, &mut findings) {
                (None, _) => {}
                (Some(change), Some(findings)) => findings.add(task.trail, change),
                (Some(_), None) => break false,
            }
        };
        self.depth = depth;
        is_allowed
    }

    /// Compares the outermost layers, and queues what lies inside them.
    fn compare(
        &mut self,
        mut old: Value,
        mut new: Value,
        task: &mut Task,
        mut findings: Option<&mut Findings>,
        jobs: &mut Vec<Job>,
    ) -> Option<What> {
        let whole = What::Values(Some(old), Some(new));
        loop {
            self.depth = task.depth;
            if task.is_secret && findings.is_some() {
                return (!self.allows(old, new, task.scope)).then_some(What::Secret);
            }
            if let (Schema::Computed { is_opaque: true, .. }, Some(findings)) = (old.schema, &mut findings) {
                task.trail = findings.extend(task.trail, Segment::Opaque);
            }
            (old, new) = match (self.reader.open(old), self.reader.open(new)) {
                (Node::Leaf(a, x), Node::Leaf(b, y)) => {
                    let is_equal = a.name == b.name && (x == y || (old.schema.agrees(DEBUG) && differ_in_locks(x, y)));
                    return (!is_equal).then_some(What::Values(Some(old), Some(new)));
                }
                (Node::Any, _) | (_, Node::Any) | (Node::Option(None), Node::Option(None)) => return None,
                (Node::Cell(a), Node::Cell(b)) => self.cells(&a, &b, task)?,
                (Node::Cell(a), _) => (self.enter(&a, task)?, new),
                (_, Node::Cell(b)) => (old, self.enter(&b, task)?),
                (Node::Shared(a), Node::Shared(b)) => self.pointers(&a, &b, task, findings.as_deref())?,
                (Node::Indirect(a), Node::Indirect(b)) | (Node::Option(Some(a)), Node::Option(Some(b))) => (a, b),
                (Node::Indirect(a), _) => (a, new),
                (_, Node::Indirect(b)) => (old, b),
                (Node::Shared(a), _) => self.meet(a.target, new, false, task, findings.as_deref())?,
                (_, Node::Shared(b)) => self.meet(old, b.target, false, task, findings.as_deref())?,
                (Node::Record(a), Node::Record(b)) if are_alike(&a, &b) => return self.parts(a, b, task, jobs),
                (Node::Variant(a), Node::Variant(b)) => {
                    return match [a, b].map(|variant| self.mask.part(task.scope, variant.record.name, &[])) {
                        [None, None] => None,
                        [Some(scope), _] if are_alike(&a, &b) => {
                            if let Some(findings) = findings {
                                task.trail = findings.extend(task.trail, Segment::Variant(a.record.name));
                            }
                            self.parts(a, b, &Task { scope, ..*task }, jobs)
                        }
                        _ => Some(whole),
                    };
                }
                (Node::Items(a), Node::Items(b)) if family(a.kind) == family(b.kind) => {
                    jobs.extend(
                        self.listing(a, b, task, findings.as_deref()).map(|listing| Job::Many(Box::new(listing))),
                    );
                    return None;
                }
                _ => return Some(whole),
            };
        }
    }

    /// The values of two cells, unless they are left out of this check.
    fn cells(&mut self, old: &Cell, new: &Cell, task: &mut Task) -> Option<(Value, Value)> {
        if old.address == new.address {
            if let (Some(graph), true) = (&mut self.graph, old.address != 0) {
                task.scope = graph.scope(&mut self.mask, Vertex::Cell(old.address), task.depth, task.scope)?;
            }
        } else if old.access & new.access & Access::THREAD_LOCAL != 0 {
            // A future has moved to another thread, whose value is another.
            return None;
        } else if old.is_computed() && !old.is_busy() && !new.is_busy() {
            // What others did to one object cannot excuse its being replaced.
            return Some((old.value, new.value));
        }
        Some((self.enter(old, task)?, self.enter(new, task)?))
    }

    fn enter(&self, cell: &Cell, task: &mut Task) -> Option<Value> {
        if cell.address != 0 && cell.access & Access::THREAD_LOCAL == 0 {
            task.trail = task.trail.in_cell(cell.address, cell.is_computed());
        }
        (!cell.is_busy() && !(self.excuses)(cell)).then_some(cell.value)
    }

    /// The objects of two pointers, unless they are judged elsewhere or have been compared already.
    fn pointers(
        &mut self,
        old: &Pointer,
        new: &Pointer,
        task: &mut Task,
        findings: Option<&Findings>,
    ) -> Option<(Value, Value)> {
        task.depth += old.is_counted as usize;
        let mut is_longer = false;
        if let (Some(graph), Some((number, address))) = (&mut self.graph, old.object) {
            is_longer = graph.is_longer(Vertex::Object(number), task.depth);
            if new.object.is_some_and(|(_, other)| other == address) {
                task.scope = graph.scope(&mut self.mask, Vertex::Object(number), task.depth, task.scope)?;
            } else if let (at @ 1.., false, Some(_)) = (self.reader.objects[0][number].at[1], is_longer, findings) {
                let what = What::Values(Some(old.target), Some(Value { at, ..old.target }));
                self.displaced.push((number, Task { what, is_secret: self.secrets.contains(&old.target.at), ..*task }));
            }
        }
        if old.object.is_none() && new.object.is_none() {
            return Some((old.target, new.target));
        }
        self.meet(old.target, new.target, is_longer, task, findings)
    }

    /// Passes two objects on, unless they have met in this scope before. That is what ends a cycle.
    fn meet(
        &mut self,
        old: Value,
        new: Value,
        is_longer: bool,
        task: &mut Task,
        findings: Option<&Findings>,
    ) -> Option<(Value, Value)> {
        if self.graph.is_none() {
            return Some((old, new));
        }
        task.is_secret |= self.secrets.contains(&old.at) || self.secrets.contains(&new.at);
        let meeting =
            ([old.at, new.at, address(old.schema), address(new.schema)], is_longer, self.mask.cursors(task.scope));
        let is_first = if let Some(findings) = findings {
            // Two rings of unlike lengths would bring every node of one to every node of the other.
            // Once the verdict is settled, objects that have both been looked at are left alone.
            let (meetings, objects) = &mut self.reported;
            let is_worth_it =
                findings.total == 0 || !task.scope.is_closed() || (objects.insert(old.at) | objects.insert(new.at));
            is_worth_it && meetings.insert(meeting)
        } else {
            self.assumed.0.insert(meeting.clone()) && (self.assumed.1.push(meeting), true).1
        };
        is_first.then_some((old, new))
    }

    fn parts(&mut self, old: Parts, new: Parts, task: &Task, jobs: &mut Vec<Job>) -> Option<What> {
        let queued = jobs.len();
        for ((part, old), (_, new)) in self.reader.parts(old).zip(self.reader.parts(new)) {
            let scope = self.mask.part(task.scope, part.name, part.groups);
            if let Some(scope) = scope.filter(|_| !self.reader.identical(old, new)) {
                let (what, segment) = (What::Values(Some(old), Some(new)), Some(Segment::Part(part)));
                jobs.push(Job::One(Task { what, scope, segment, is_secret: part.secret, ..*task }));
            }
        }
        jobs[queued..].reverse();
        None
    }

    /// Lends the mask out, beside the engine that it needs to match keys.
    pub(super) fn with_mask<R>(&mut self, ask: impl FnOnce(&mut Mask, &mut Self) -> R) -> R {
        // Keys are compared in a closed scope, for which an empty mask does as well, unless a graph widens it.
        let spare =
            if self.graph.as_ref().is_some_and(Graph::has_named_paths) { self.mask.clone() } else { Mask::default() };
        let mut mask = core::mem::replace(&mut self.mask, spare);
        let answer = ask(&mut mask, self);
        self.mask = mask;
        answer
    }
}

impl Keys for Diff<'_> {
    fn reader(&self) -> &Reader<'_> {
        &self.reader
    }

    fn equal(&mut self, a: Value, b: Value) -> bool {
        self.allows(a, b, Scope::CLOSED)
    }

    fn counts_unseen(&self) -> bool {
        true
    }
}

fn are_alike(a: &Parts, b: &Parts) -> bool {
    let (a, b) = (a.record, b.record);
    core::ptr::eq(a, b)
        || (a.name == b.name && a.parts.iter().map(|part| part.name).eq(b.parts.iter().map(|part| part.name)))
}

/// Maps of all kinds can be compared with one another.
fn family(kind: Kind) -> Kind {
    if matches!(kind, Kind::Grouped | Kind::Ordered) { Kind::Hashed } else { kind }
}

/// Whether two `Debug` texts differ only where one says that a lock or a `RefCell` was busy.
fn differ_in_locks(a: &[u8], b: &[u8]) -> bool {
    let fits = |pattern: &str, text: &str| {
        let pattern = pattern.replace("{ data: <locked>", "{ data: \0").replace("{ value: <borrowed>", "{ value: \0");
        let (Some((first, _)), Some((inner, last))) = (pattern.split_once('\0'), pattern.rsplit_once('\0')) else {
            return false;
        };
        let middle = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
        inner
            .split('\0')
            .skip(1)
            .try_fold(middle, |rest, piece| Some(Some(rest?.split_once(piece)?.1)))
            .flatten()
            .is_some()
    };
    let [a, b] = [a, b].map(String::from_utf8_lossy);
    fits(&a, &b) || fits(&b, &a)
}
