//! The calls that an expansion makes to note what a body writes to, and to lend a place to a method that notes it too.
//!
//! ```text
//! check.follow(site, self);
//! (if check.wants(0) { check.spot(&self.items).call(Push).keep() }, self.items.push(item)).1;
//! (if check.wants(1) { check.call(.., self, ..) }, self.helper(), check.collect(..)).1;
//! check.assert_unchanged(0, self);
//! ```

use alloc::boxed::Box;

use super::frame::{Check, open};
use super::local::{keep_log, with_loan};
use super::log::{Entry, Held, Log};
use super::site::Site;
use crate::model::{AsRoot, Live, Model};
use crate::notes::spot::{Mark, Spot};
use crate::notes::{Lent, Loan, Notes, ROOT};
use crate::schema::Schema;
use crate::tape::is_same_name;

/// What a `#[frame]` block says of one of its methods.
#[derive(Clone, Copy)]
pub struct Helper {
    /// Whether it takes `&mut self` and hands up its notes.
    pub takes_notes: bool,
    /// Whether it takes `&self` and has no `unsafe`.
    pub only_reads: bool,
    /// The module in which it is visible. Outside that, its name means some other method.
    pub within: &'static str,
}

impl Helper {
    pub const UNKNOWN: Self = Self { takes_notes: false, only_reads: false, within: "" };

    /// The module that lies so many levels above another, or its crate.
    #[must_use]
    pub const fn above(module: &'static str, mut levels: usize) -> &'static str {
        let (mut end, mut at) = (module.len(), module.len());
        while levels > 0 && at > 1 {
            at -= 1;
            if module.as_bytes()[at] == b':' {
                (at, end, levels) = (at - 1, at - 1, levels - 1);
            }
        }
        match core::str::from_utf8(module.as_bytes().split_at(end).0) {
            Ok(above) => above,
            Err(_) => module,
        }
    }

    /// Whether a call of it from a module is sure to write nothing.
    #[inline(always)]
    #[must_use]
    pub fn is_read_in(&self, module: &str) -> bool {
        self.only_reads && self.is_visible(module)
    }

    /// Whether a call of it from a module hands up its notes.
    #[inline(always)]
    fn takes_notes_in(&self, module: &str) -> bool {
        self.takes_notes && self.is_visible(module)
    }

    #[inline]
    fn is_visible(&self, module: &str) -> bool {
        let len = self.within.len();
        len == 0
            || is_same_name(self.within, module)
            || module.strip_prefix(self.within).is_some_and(|rest| rest.starts_with(':'))
    }
}

const UNSEEN: &str =
    "a field's model is not known in this impl: replace `where Self: Model` by a bound on each type parameter";

impl Check {
    /// Starts on the notes of the receiver, and records those of its parts that notes cannot follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn follow<T: Model + ?Sized>(&mut self, site: &'static Site, receiver: &T) {
        self.help(site, receiver);
        self.snapshot(0, receiver, Held::Alone);
    }

    /// Starts on the notes of the receiver, if this check or its caller needs any.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn help<T: Model + ?Sized>(&mut self, site: &'static Site, receiver: &T) {
        if self.is_enabled && site.followed != 0 {
            self.wants =
                begin(&mut self.log, site, &AsRoot(receiver), T::SCHEMA, &raw const *receiver as *const u8 as usize);
        }
    }

    /// Whether the fields that the site lists under this number need a note. If so, the next spot starts at them.
    #[inline(always)]
    pub fn wants(&mut self, path: u32) -> bool {
        self.wants >> path & 1 == 1 && self.find(path)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&mut self, path: u32) -> bool {
        let is_open = find(self.log(), path as usize);
        if !is_open {
            self.wants &= !(1 << path);
        }
        is_open
    }

    /// The same for some fields of a place that the body has borrowed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn wants_in(&mut self, Mark(mark): Mark, fields: &[&str]) -> bool {
        let Some(note) = mark else { return false };
        let log = self.log();
        log.next = log.notes.find(note, fields);
        matches!(log.next, Some(_))
    }

    /// Starts a chain at the place that has just been asked about.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spot<'a>(&'a mut self, value: Option<&'a dyn Live>) -> Spot<'a> {
        self.log().spot(value)
    }

    /// Comes before a call of a method on the receiver itself. If the call has a number, the receiver may be lent to it.
    /// The flag says whether the call is sure to go to a helper of that name that only reads, if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call<T: Model + ?Sized>(
        &mut self,
        call: Option<usize>,
        receiver: &T,
        method: &Helper,
        module: &str,
        is_own: bool,
    ) {
        if !(is_own && method.is_read_in(module)) {
            let call = if method.takes_notes_in(module) { call } else { None };
            if !self.log().call(call, &AsRoot(receiver), &raw const *receiver as *const u8 as usize) {
                self.wants = 0;
            }
        }
    }

    /// Takes over the notes of the call with this number, if its receiver was lent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collect(&mut self, call: usize) {
        if let Some(log) = &mut *self.log
            && log.notes.lent.len > 0
        {
            log.collect(call);
        }
    }

    /// Whether a caller is waiting for the notes.
    #[inline(always)]
    #[must_use]
    pub fn is_lent(&self) -> bool {
        matches!(&*self.log, Some(log) if log.is_borrowed)
    }
}

/// It gives the bits of the uses that need notes.
fn begin(
    slot: &mut Option<Box<Log>>,
    site: &'static Site,
    receiver: &dyn Live,
    schema: &'static Schema,
    address: usize,
) -> u64 {
    let asked = |loan: Loan| if loan.address == address && loan.id == receiver.id() { loan.parts } else { 0 };
    let lent = if site.is_helper { with_loan(|loan, _| asked(loan.get())) } else { 0 };
    let log = match slot {
        Some(log) => log,
        None if lent == 0 => return 0,
        None => slot.insert(open(site, false, false)),
    };
    let own = match log.allowed_parts(0, schema) {
        Some(allowed) if log.is_on => {
            log.allowed = allowed;
            site.followed & !allowed & !site.omitted
        }
        _ => 0,
    };
    // With no notes to hand up, one walk of the whole is the quickest way to keep all of it.
    if lent == 0 && (own == 0 || site.is_opaque) {
        return 0;
    }
    log.is_borrowed = lent != 0;
    log.notes.begin(schema, own | lent);
    if site.is_opaque {
        log.notes.whole(&mut log.draft.recording, ROOT, receiver);
        return 0;
    }
    if site.is_deep {
        log.next = Some(ROOT);
        log.spot(Some(receiver)).vet(site.fields);
    }
    site.uses
}

fn find(log: &mut Log, path: usize) -> bool {
    let (site, notes) = (log.site, &mut log.notes);
    log.next = match site.fields[path] {
        [] => Some(ROOT),
        [_] => notes.part(ROOT, site.firsts[path] as usize),
        [_, rest @ ..] => notes.part(ROOT, site.firsts[path] as usize).and_then(|part| notes.find(part, rest)),
    };
    matches!(log.next, Some(_))
}

impl Spot<'_> {
    /// Lends the place to the call with this number, if its method takes notes. Otherwise the chain goes on.
    pub fn lend(self, call: usize, helper: &Helper, module: &str) -> Self {
        let (Some((note, value)), true) = (self.place, helper.takes_notes_in(module)) else {
            return self;
        };
        let Some(parts) = self.notes.to_lend(note) else { return self.only_if(false) };
        self.notes.lend(call, note, Loan { address: &raw const *value as *const u8 as usize, id: value.id(), parts });
        Self { place: None, ..self }
    }
}

impl Notes {
    /// Asks the next method on the place of a note to take notes for the call with this number.
    #[inline]
    fn lend(&mut self, call: usize, note: usize, loan: Loan) {
        self.lent.push(Lent(call, note, with_loan(|slot, _| slot.replace(loan))));
    }
}

impl Log {
    #[inline]
    fn spot<'a>(&'a mut self, value: Option<&'a dyn Live>) -> Spot<'a> {
        let place = match (self.next, value) {
            (Some(note), Some(value)) => Some((note, value)),
            (Some(_), None) => {
                self.give_up(UNSEEN);
                None
            }
            (None, _) => None,
        };
        Spot { notes: &mut self.notes, recording: &mut self.draft.recording, place }
    }

    /// Lends the receiver to the call with this number, or else keeps all of it. It says whether notes are still needed.
    fn call(&mut self, call: Option<usize>, receiver: &dyn Live, address: usize) -> bool {
        if let Some(call) = call {
            self.notes.lend(call, ROOT, Loan { address, id: receiver.id(), parts: self.notes.parts });
            return true;
        }
        if self.is_borrowed || !self.notes.is_blank() {
            self.notes.whole(&mut self.draft.recording, ROOT, receiver);
            return false;
        }
        // With no note to put back, this is a snapshot like any other.
        let old = self.notes.snapshot(&mut self.draft.recording, receiver);
        if let Some(old) = old {
            self.entries.push(Entry { root: 0, old, new: None, is_free: false, is_shared: false, address });
        }
        false
    }

    fn collect(&mut self, call: usize) {
        let mut index = self.notes.lent.len;
        while index > 0 && self.notes.lent.items[index - 1].0 != call {
            index -= 1;
        }
        if index == 0 {
            return;
        }
        let Lent(_, note, hidden) = self.notes.lent.items[index - 1];
        self.notes.lent.len = index - 1;
        let Some(mut callee) = with_loan(|loan, returned| (loan.set(hidden), returned.take()).1) else { return };
        let Log { notes, draft, trouble, .. } = &mut *callee;
        if let Some(_) = trouble {
            self.trouble = trouble.take();
        }
        self.draft.recording.tables.is_too_deep |= draft.recording.tables.is_too_deep;
        self.notes.merge(&mut self.draft.recording, note, (notes, ROOT, draft.recording.tape.recorded()));
        release(callee);
    }

    /// Withdraws the loans that a panic or an early exit has left out.
    #[cold]
    pub(super) fn recall(&mut self) {
        let Lent(.., hidden) = self.notes.lent.items[0];
        self.notes.lent.len = 0;
        drop(with_loan(|loan, returned| (loan.set(hidden), returned.take()).1));
    }

    /// Looks each noted place up again, once the mask is complete.
    pub(super) fn revisit(&mut self, receiver: &dyn Live) {
        if self.draft.recording.tables.is_too_deep {
            return;
        }
        self.draft.recording.split();
        let is_lawful = !self.laws.is_asked(0) || self.notes.obey(&mut self.draft.recording, receiver);
        if !is_lawful
            || matches!(self.draft.mask.root(0), Some(scope) if !self.notes.pass(&mut self.draft, receiver, scope))
        {
            for (old, new) in self.notes.parts(&mut self.draft, receiver) {
                self.entries.push(Entry { root: 0, old, new: Some(new), is_free: false, is_shared: false, address: 0 });
            }
        }
    }
}

/// Ends a log. One that holds notes for a caller is left for that to collect.
#[inline]
pub(super) fn release(mut log: Box<Log>) {
    if log.notes.lent.len > 0 {
        log.recall();
    }
    if log.is_borrowed {
        log.is_borrowed = false;
        log.leave();
        return drop(with_loan(|_, returned| returned.replace(Some(log))));
    }
    let bytes = log.clear();
    keep_log(log, bytes);
}
