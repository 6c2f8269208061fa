//! Which shared cells were watched by two calls at once.
//!
//! A call joins a list before it reads its first shared cell, and publishes the cells that it has
//! read before its body runs. When it ends, it tells each other call which of that call's cells it
//! watched. So a call that finds a change knows every call that ran beside it, ended or not.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::host::{Global, enter_call};

/// Addresses, as ranges.
#[derive(Default)]
pub(crate) struct Cells(Vec<(usize, usize)>);

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, start: usize, end: usize) {
        match self.0.last_mut() {
            Some(last) if last.0 <= start && start <= last.1 => last.1 = last.1.max(end),
            _ => self.0.push((start, end)),
        }
    }

    /// Sorts the ranges and joins those that touch.
    fn tidy(&mut self) {
        if self.0.len() > 1 {
            self.0.sort_unstable();
            self.0.dedup_by(|next, last| {
                let touches = next.0 <= last.1;
                if touches {
                    last.1 = last.1.max(next.1);
                }
                touches
            });
        }
    }

    /// Adds the addresses that are in both of two tidy sets.
    fn add_common(&mut self, a: &Self, b: &Self) {
        let (few, many) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
        let len = self.0.len();
        for &(start, end) in &few.0 {
            let first = many.0.partition_point(|range| range.1 <= start);
            let common = many.0[first..].iter().take_while(|range| range.0 < end);
            self.0.extend(common.map(|range| (range.0.max(start), range.1.min(end))));
        }
        if self.0.len() > len {
            self.tidy();
        }
    }

    pub fn contains(&self, address: usize) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 <= address)).is_some_and(|range| range.0 <= address)
    }
}

struct Call {
    id: usize,
    /// The call that it is nested in.
    caller: usize,
    /// Unknown until it has read them all.
    cells: Option<Cells>,
    /// What calls that have ended watched beside it.
    contended: Cells,
}

struct Calls {
    running: Vec<Call>,
    last_id: usize,
}

static CALLS: Global<Calls> = Global::new(Calls { running: Vec::new(), last_id: 0 });
/// How many of the running calls are futures.
static FUTURES: AtomicUsize = AtomicUsize::new(0);

impl Calls {
    fn find(&self, id: usize) -> Option<usize> {
        self.running.iter().rposition(|call| call.id == id)
    }

    /// Whether one of two calls is nested in the other. A caller is older than what it calls.
    fn are_nested(&self, a: &Call, b: &Call) -> bool {
        let (outer, inner) = if a.id < b.id { (a, b) } else { (b, a) };
        let mut caller = inner.caller;
        while caller > outer.id {
            caller = self.find(caller).map_or(0, |index| self.running[index].caller);
        }
        caller == outer.id
    }
}

/// One call's place in the list.
#[derive(Default)]
pub(crate) struct Watch {
    /// Zero until it has joined.
    pub id: usize,
    caller: usize,
    pub is_future: bool,
    pub is_unpublished: bool,
    cells: Cells,
}

impl Watch {
    /// Notes a cell that is about to be read. Only a future can overlap another call on a cell
    /// that is confined to one thread.
    pub fn note(&mut self, address: usize, size: usize, confined: bool) {
        if confined && !self.is_future && FUTURES.load(Ordering::Relaxed) == 0 {
            return;
        }
        if self.id == 0 {
            self.join();
        }
        self.cells.add(address, address + size.max(1));
    }

    fn join(&mut self) {
        (self.caller, self.is_unpublished) = (enter_call(0), true);
        self.id = CALLS.with(|calls| {
            calls.last_id = calls.last_id.wrapping_add(1).max(1);
            calls.running.push(Call {
                id: calls.last_id,
                caller: self.caller,
                cells: None,
                contended: Cells::default(),
            });
            calls.last_id
        });
        // A future is the caller only while it is polled.
        enter_call(if self.is_future { self.caller } else { self.id });
        FUTURES.fetch_add(usize::from(self.is_future), Ordering::Relaxed);
    }

    pub fn publish(&mut self) {
        self.is_unpublished = false;
        self.cells.tidy();
        let cells = core::mem::take(&mut self.cells);
        CALLS.with(|calls| calls.find(self.id).map(|index| calls.running[index].cells = Some(cells)));
    }

    /// The cells that some other call has watched too.
    pub fn contended(&self) -> Cells {
        let mut contended = Cells::default();
        if self.id != 0 {
            CALLS.with(|calls| {
                let this = &calls.running[calls.find(self.id)?];
                let cells = this.cells.as_ref()?;
                contended.add_common(cells, &this.contended);
                for other in calls.running.iter().filter(|other| other.id != this.id && !calls.are_nested(this, other))
                {
                    other.cells.iter().for_each(|theirs| contended.add_common(cells, theirs));
                }
                Some(())
            });
        }
        contended
    }

    pub fn leave(&mut self) {
        if !self.is_future {
            enter_call(self.caller);
        }
        FUTURES.fetch_sub(usize::from(self.is_future), Ordering::Relaxed);
        let cells = CALLS.with(|calls| {
            let this = calls.running.remove(calls.find(self.id)?);
            let cells = this.cells.as_ref()?;
            for index in 0..calls.running.len() {
                if !calls.are_nested(&this, &calls.running[index]) {
                    let other = &mut calls.running[index];
                    other.contended.add_common(cells, other.cells.as_ref().unwrap_or(cells));
                }
            }
            this.cells
        });
        // A short list is kept, so that the next check allocates nothing.
        self.cells = cells.filter(|cells| cells.0.capacity() <= 1 << 16).unwrap_or_default();
        self.cells.0.clear();
        self.id = 0;
    }
}
