//! Decides whether another checked call may have written to a shared cell.
//!
//! Before its body runs, a call claims the cells that its frame leads to or into. A claim is filed
//! under the cell's address, in one of many tables, so calls on unrelated objects do not meet. Only a
//! call that finds a change looks the cell up: it is excused if some claim on it overlapped the call in
//! time, and came from neither a call nested in it nor one that encloses it.

use alloc::collections::{BTreeMap, BTreeSet};
use core::sync::atomic::Ordering::Relaxed;

use super::local::replace_call;
use crate::host::sync::{Arc, AtomicUsize};
use crate::host::{Lock, now, tick};
use crate::model::Confinement;
use crate::tape::digest::mix;

/// What a call may write to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// The cell at an address.
    Cell(usize),
    /// Any cell of the type with this name. They lie behind a lock that the call found busy.
    Type(&'static str),
}

/// A checked call that watches shared cells.
pub(super) struct Call {
    /// The call that it is nested in, and how many enclose it in all.
    parent: Option<Arc<Call>>,
    depth: usize,
    started: u64,
    notes: Lock<Notes>,
}

#[derive(Default)]
struct Notes {
    /// It is empty once the call has ended.
    claims: BTreeSet<Claim>,
    /// The table remembers only the last call to give up each claim. When a call nested in this one overwrites
    /// the record of a call that overlapped this one, the claim is noted here instead.
    displaced: BTreeSet<Claim>,
    /// The cells that stayed the same whenever this call's future was pending, so that no enclosing call wrote
    /// to them. It is `None` until the future has been pending.
    undisturbed: Option<BTreeSet<Claim>>,
}

/// Who has claimed one cell.
#[derive(Default)]
struct Claimants {
    running: usize,
    /// When the last call to end did so, and the call that it was nested in.
    last: Option<(u64, Option<Arc<Call>>)>,
}

/// One of the tables. It is aligned so that two never share a cache line.
#[repr(align(64))]
struct Shard(Lock<Claims>);

struct Claims {
    claimants: BTreeMap<Claim, Claimants>,
    /// When each of the running calls that are filed here started.
    running: BTreeSet<u64>,
    /// The number of cells at which those that no running call can ask about are dropped.
    sweep_at: usize,
}

const SHARDS: usize = if cfg!(feature = "std") { 256 } else { 1 };
static TABLES: [Shard; SHARDS] =
    [const { Shard(Lock::new(Claims { claimants: BTreeMap::new(), running: BTreeSet::new(), sweep_at: 64 })) }; SHARDS];

/// How many futures watch cells that are confined to one thread. With none, no two calls can overlap on such a cell.
static CONFINED_FUTURES: AtomicUsize = AtomicUsize::new(0);

fn table(claim: Claim) -> &'static Lock<Claims> {
    let key = match claim {
        Claim::Cell(address) => address,
        Claim::Type(name) => name.len(),
    };
    &TABLES[(mix(0, key as u64) >> 48) as usize % SHARDS].0
}

impl Call {
    fn ancestors(&self) -> impl Iterator<Item = &Self> {
        core::iter::successors(self.parent.as_deref(), |call| call.parent.as_deref())
    }

    /// Whether it is `call` or encloses it.
    fn encloses(&self, call: Option<&Self>) -> bool {
        let mut lineage = call.into_iter().flat_map(|call| [call].into_iter().chain(call.ancestors()));
        lineage.find(|call| call.depth <= self.depth).is_some_and(|call| core::ptr::eq(call, self))
    }

    pub fn claim(&self, claim: Claim) {
        if self.notes.with(|notes| notes.claims.insert(claim)) {
            table(claim).with(|table| table.claimants.entry(claim).or_default().running += 1);
        }
    }

    fn has(&self, claim: Claim) -> bool {
        self.notes.with(|notes| notes.claims.contains(&claim))
    }

    /// Whether another call that overlapped this one made the claim.
    pub fn is_contended(&self, claim: Claim) -> bool {
        let found = table(claim).with(|table| table.claimants.get(&claim).map(|all| (all.running, all.last.clone())));
        let (is_displaced, was_overtaken) = self.notes.with(|notes| {
            (notes.displaced.contains(&claim), notes.undisturbed.as_ref().is_some_and(|cells| !cells.contains(&claim)))
        });
        let (running, last) = found.unwrap_or_default();
        let enclosing = || if was_overtaken { 0 } else { self.ancestors().filter(|call| call.has(claim)).count() };
        is_displaced
            || last.is_some_and(|(ended, parent)| ended >= self.started && !self.encloses(parent.as_deref()))
            || (running > 0 && running > self.has(claim) as usize + enclosing())
    }

    /// Whether a call that encloses it has claimed anything.
    pub fn has_claiming_ancestor(&self) -> bool {
        self.ancestors().any(|call| call.notes.with(|notes| !notes.claims.is_empty()))
    }

    /// Notes that the call was parked, and that these cells are as it left them.
    pub fn resume(&self, mut unchanged: BTreeSet<Claim>) {
        self.notes.with(|notes| {
            unchanged.retain(|cell| notes.undisturbed.as_ref().is_none_or(|earlier| earlier.contains(cell)));
            notes.undisturbed = Some(unchanged);
        });
    }

    fn release(&self, claim: Claim) {
        let (earlier, is_due) = table(claim).with(|table| {
            let claimants = table.claimants.entry(claim).or_default();
            claimants.running -= 1;
            (claimants.last.replace((now(), self.parent.clone())), table.claimants.len() >= table.sweep_at)
        });
        // This call hides the earlier one from the calls that enclose it, so those that overlapped that one are told.
        if let Some((ended, parent)) = earlier {
            for call in self
                .ancestors()
                .take_while(|call| !call.encloses(parent.as_deref()))
                .filter(|call| call.started <= ended)
            {
                call.notes.with(|notes| notes.displaced.insert(claim));
            }
        }
        if is_due {
            let oldest = TABLES.iter().fold(now(), |oldest, Shard(table)| {
                table.with(|table| table.running.first().map_or(oldest, |&first| first.min(oldest)))
            });
            table(claim).with(|table| {
                table
                    .claimants
                    .retain(|_, all| all.running > 0 || all.last.as_ref().is_some_and(|last| last.0 >= oldest));
                table.sweep_at = 64 + 2 * table.claimants.len();
            });
        }
    }
}

/// One check's part in all this. It has none until it meets a cell that another call could reach.
#[derive(Default)]
pub(super) struct Presence {
    pub call: Option<Arc<Call>>,
    pub is_future: bool,
    is_confined_future: bool,
}

impl Presence {
    /// The table that the call is filed in. Any will do, and this spreads threads over them.
    fn home(&self) -> &'static Lock<Claims> {
        table(Claim::Cell(core::ptr::from_ref(self).addr()))
    }

    /// Joins the running calls, just before a shared cell is read. The presence must not move until it leaves.
    pub fn join(&mut self, confinement: Confinement) {
        if let Confinement::OneThread = confinement {
            if self.is_future && !core::mem::replace(&mut self.is_confined_future, true) {
                CONFINED_FUTURES.fetch_add(1, Relaxed);
            } else if !self.is_future && CONFINED_FUTURES.load(Relaxed) == 0 {
                return;
            }
        }
        if let None = self.call {
            let started =
                self.home().with(|table| Some(tick()).filter(|&time| table.running.insert(time))).unwrap_or(0);
            let parent = replace_call(None);
            let depth = parent.as_ref().map_or(0, |parent| parent.depth + 1);
            self.call =
                Some(Arc::new(Call { parent: parent.clone(), depth, started, notes: Lock::new(Notes::default()) }));
            // A future encloses other calls only while it is polled.
            replace_call(if self.is_future { parent } else { self.call.clone() });
        }
    }

    pub fn leave(&mut self) {
        let Some(call) = self.call.take() else { return };
        if !self.is_future {
            replace_call(call.parent.clone());
        }
        if core::mem::take(&mut self.is_confined_future) {
            CONFINED_FUTURES.fetch_sub(1, Relaxed);
        }
        for claim in call.notes.with(|notes| core::mem::take(&mut notes.claims)) {
            call.release(claim);
        }
        self.home().with(|table| table.running.remove(&call.started));
    }
}
