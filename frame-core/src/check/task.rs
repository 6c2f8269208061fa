//! Runs the body of an async call, which encloses other calls only while it is polled.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::future::poll_fn;
use core::ops::Range;
use core::pin::Pin;

use super::invariant::Subject;
use super::local::replace_call;
use super::sharing::{Call, Claim};
use crate::host::sync::Arc;
use crate::model::{AsRoot, Model, Place, Recording};
use crate::tape::{Node, Value};

/// The call, if it watches shared cells, and its view; and the objects that are midway while it is polled.
pub struct Task(pub(super) Option<(Arc<Call>, &'static str)>, pub(super) Vec<Subject>);

/// Puts back the call that was running before a poll.
struct Restore(Option<Arc<Call>>);

impl Drop for Restore {
    fn drop(&mut self) {
        replace_call(self.0.take());
    }
}

/// A watched object as it was when its call was parked or resumed.
#[derive(Default)]
struct Sight {
    recording: Recording,
    /// Where the bytes of each shared cell are, by its address.
    cells: BTreeMap<usize, Range<usize>>,
}

impl Sight {
    fn of<T: Model + ?Sized>(value: &T, view: &'static str) -> Self {
        let Self { mut recording, mut cells } = Self::default();
        recording.tables.view = view;
        let at = recording.record(&AsRoot(value), T::FACTS, 0, Place::SHARED, &mut |_| ());
        let mut pending = Vec::from_iter((!recording.tables.is_too_deep).then_some(Value::new(T::SCHEMA, at)));
        let (reader, mut objects) = (recording.reader(), BTreeSet::new());
        while let Some(value) = pending.pop() {
            let node = reader.open(value);
            match node {
                Node::Shared(pointer) if !objects.insert(pointer.target.at) => continue,
                Node::Cell(cell) if !cell.is_busy() => {
                    let end = reader.skip(value.schema, value.at);
                    cells.extend(reader.addresses(&cell).map(|address| (address, value.at..end)));
                }
                _ => {}
            }
            reader.inside(node, |_, inner| pending.push(inner));
        }
        Self { recording, cells }
    }

    /// The cells that are the same in a later sight. With aliases, a cell's own bytes may not hold all its value.
    fn unchanged(&self, later: &Self) -> BTreeSet<Claim> {
        let (old, new) = (self.recording.reader(), later.recording.reader());
        if (old.has_aliases || new.has_aliases) && old.bytes != new.bytes {
            return BTreeSet::new();
        }
        let is_same = |(address, bytes): &(&usize, &Range<usize>)| {
            later.cells.get(address).is_some_and(|now| old.bytes[(*bytes).clone()] == new.bytes[now.clone()])
        };
        self.cells.iter().filter(is_same).map(|(address, _)| Claim::Cell(*address)).collect()
    }
}

impl Task {
    /// Runs a body that holds its objects where nothing else can look at them.
    pub fn run<F: Future + Unpin>(self, body: F) -> impl Future<Output = F::Output> + Unpin {
        self.watch(body, None::<&()>)
    }

    /// Runs a body whose one watched object is shared, if it is given.
    ///
    /// A call that encloses this one may run its own code while this one is parked. Its claims then excuse
    /// each cell, unless that is seen to be the same when this call resumes as when it was parked.
    pub fn watch<F: Future + Unpin, T: Model + ?Sized>(
        self,
        mut body: F,
        object: Option<&T>,
    ) -> impl Future<Output = F::Output> + Unpin {
        let mut parked: Option<Box<Sight>> = None;
        poll_fn(move |context| {
            let _midway: Vec<_> =
                if self.1.is_empty() { Vec::new() } else { self.1.iter().map(|subject| subject.enter(true)).collect() };
            let Some((call, view)) = &self.0 else { return Pin::new(&mut body).poll(context) };
            let look = || Box::new(object.map_or_default(|object| Sight::of(object, view)));
            if let Some(was) = parked.take() {
                call.resume(was.unchanged(&look()));
            }
            let restore = Restore(replace_call(Some(Arc::clone(call))));
            let poll = Pin::new(&mut body).poll(context);
            drop(restore);
            parked = (poll.is_pending() && call.has_claiming_ancestor()).then(look);
            poll
        })
    }
}
