//! Compares the two ends of a log, and makes a violation of what differs.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::log::{Log, TOO_DEEP};
use super::sharing::Claim;
use crate::diff::{Diff, Findings, Root, aliases_are_unchanged, passes};
use crate::mask::Mask;
use crate::path::Draft;
use crate::report::frame::Report;
use crate::report::render::Renderer;
use crate::report::secrets::secret_objects;
use crate::report::violation::Violation;
use crate::tape::{Cell, Reader, Value};

/// How many changes a violation keeps. The rest are only counted.
const KEPT: usize = 1000;

impl Log {
    /// Whether the quick comparison finds every change allowed.
    pub(super) fn passes(&mut self) -> bool {
        if self.laws.is_watching && !self.draft.recording.tables.broken.is_empty() {
            return false;
        }
        if matches!(self.reserved, Some(_)) && self.overreach().is_some() {
            return false;
        }
        let None = self.trouble else { return false };
        let Draft { mask, recording, .. } = &mut self.draft;
        if self.entries.len == 0 {
            return !(recording.tables.is_too_deep && self.is_on);
        }
        let reader = recording.reader();
        let mut index = 0;
        if recording.tables.is_too_deep
            || (reader.has_aliases && !aliases_are_unchanged(&reader, recording.tables.objects.len))
        {
            return false;
        }
        while index < self.entries.len {
            let entry = &self.entries.items[index];
            index += 1;
            if let Some(new) = entry.new
                && let Some(scope) = mask.root(entry.root)
                && !passes(&reader, mask, &entry.old, new, scope)
            {
                return false;
            }
        }
        true
    }

    /// Runs `compare` on the full comparison of the entries under a mask.
    pub(crate) fn with_diff<R>(&self, mut mask: Mask, compare: impl FnOnce(&mut Diff<'_>, &[Root]) -> R) -> R {
        let (reader, entries) = (self.draft.recording.reader(), self.entries.live());
        // A watched object that lies in a shared one has two paths, though no pointer is repeated.
        let objects = self.draft.recording.tables.objects.live();
        let is_inside =
            |address: usize| objects.iter().any(|object| address.wrapping_sub(object.address) < object.size);
        let reader = Reader {
            has_aliases: reader.has_aliases || entries.iter().any(|entry| is_inside(entry.address)),
            ..reader
        };
        let root = |entry: &super::log::Entry| Root {
            name: self.site.written.roots[entry.root],
            old: entry.old,
            new: Value { at: entry.new.unwrap_or(entry.old.at), ..entry.old },
            scope: entry.new.and(mask.root(entry.root)),
        };
        let roots: Vec<_> = entries.iter().map(root).collect();
        // Other calls come and go meanwhile, so each answer is kept.
        let answers = RefCell::new(BTreeMap::new());
        let excuses = |cell: &Cell| {
            let Some(call) = self.presence.call.as_ref().filter(|_| cell.address != 0) else { return false };
            let mut claims = reader.addresses(cell).map(Claim::Cell).chain([Claim::Type((cell.type_name)())]);
            claims.any(|claim| *answers.borrow_mut().entry(claim).or_insert_with(|| call.is_contended(claim)))
        };
        compare(&mut Diff::new(reader, mask, &excuses, &roots), &roots)
    }

    /// Compares the entries in full. The error says why that cannot be done.
    #[cold]
    #[track_caller]
    pub(super) fn judge(&mut self) -> Result<Option<Violation>, String> {
        if self.draft.recording.tables.is_too_deep {
            self.give_up(TOO_DEEP);
        }
        self.trouble.take().map_or(Ok(()), Err)?;
        let mut findings = Findings::keeping(KEPT);
        self.add_overreach(&mut findings);
        if !self.entries.live().is_sorted_by(|a, b| a.root < b.root) {
            self.sort_parts();
        }
        let reader = self.draft.recording.reader();
        let (secrets, is_too_large) = self.with_diff(self.draft.mask.clone(), |diff, roots| {
            diff.secrets = secret_objects(&reader, roots.iter().flat_map(|root| [root.old, root.new]));
            diff.report(roots, &mut findings);
            (core::mem::take(&mut diff.secrets), diff.is_too_large)
        });
        if is_too_large {
            self.give_up(TOO_DEEP);
            return self.judge();
        }
        let broken = if findings.total == 0 { self.locate_broken(&mut findings) } else { None };
        if findings.total == 0 {
            return Ok(None);
        }
        let report = Report {
            frame: &self.site.written,
            holding: self.holding,
            exit: self.draft.exit,
            has_company: self.presence.call.is_some(),
            schemas: self
                .entries
                .live()
                .iter()
                .map(|entry| entry.old.schema)
                .chain(self.unlogged.live().iter().chain(reader.schemas).copied())
                .collect(),
            mask: &self.draft.mask,
            findings: &findings,
            renderer: Renderer { reader, secrets: &secrets, limit: 2000 },
        };
        let Some(broken) = broken else { return Ok(Some(report.violation())) };
        Ok(Some(report.of_invariant(&self.draft.recording.tables.broken[broken].2)))
    }
}
