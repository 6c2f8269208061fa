//! Runs the body of an async call, which encloses other calls only while it is polled.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::future::poll_fn;
use core::pin::Pin;

use super::local::replace_call;
use super::sharing::Call;
use crate::model::{Model, Place, Recording};

/// The call, if it watches shared cells, and its view.
pub struct Task(pub(super) Option<(Arc<Call>, &'static str)>);

/// Puts back the call that was running before a poll.
struct Restore(Option<Arc<Call>>);

impl Drop for Restore {
    fn drop(&mut self) {
        replace_call(self.0.take());
    }
}

fn bytes<T: Model + ?Sized>(value: &T, view: &'static str) -> Vec<u8> {
    let mut recording = Recording::default();
    recording.tables.view = view;
    recording.record(value, 0, Place::SHARED, &mut |_| ());
    recording.tape.recorded().into()
}

impl Task {
    /// Runs a body that holds its objects where nothing else can look at them.
    pub fn run<F: Future + Unpin>(self, body: F) -> impl Future<Output = F::Output> + Unpin {
        self.watch(body, None::<&()>)
    }

    /// Runs a body whose one watched object is shared, if it is given.
    ///
    /// A call that encloses this one may run its own code while this one is parked. Its claims then excuse
    /// changes, unless the object is seen to be the same when this call resumes as when it was parked.
    pub fn watch<F: Future + Unpin, T: Model + ?Sized>(
        self,
        mut body: F,
        object: Option<&T>,
    ) -> impl Future<Output = F::Output> + Unpin {
        let mut parked = None;
        poll_fn(move |context| {
            let Some((call, view)) = &self.0 else { return Pin::new(&mut body).poll(context) };
            let look = || object.map(|object| bytes(object, view));
            if parked.take().is_some_and(|was: Option<_>| was.is_none() || was != look()) {
                call.note_overtaken();
            }
            let restore = Restore(replace_call(Some(Arc::clone(call))));
            let poll = Pin::new(&mut body).poll(context);
            drop(restore);
            parked = (poll.is_pending() && call.has_claiming_ancestor()).then(look);
            poll
        })
    }
}
