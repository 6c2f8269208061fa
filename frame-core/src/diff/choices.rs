//! Decides which key each `?` stands for.

use alloc::vec::Vec;

use super::collections::{Listing, Suspect};
use super::engine::Diff;
use super::findings::What;
use super::order::Kept;
use crate::mask::{Key, Level, Scope};

/// A `?` of a level, and a number that it shares with those that allow just what it does.
type Choice = (usize, usize);

/// The changes at one key that need a `?`.
type Need = (Key, Vec<What>);

/// Judges what each need has been given, and what is left.
type Accept<'a, D> = dyn FnMut(&mut D, &[Vec<usize>], &[Choice]) -> bool + 'a;

impl Diff<'_> {
    /// The scope of the element at `key`, if `chosen` are spent on it.
    pub(crate) fn scope(&mut self, level: Level, key: Key, chosen: &[usize]) -> Option<Scope> {
        if level.is_closed() {
            Some(Scope::CLOSED)
        } else {
            self.with_mask(|mask, keys| mask.element(level, key, chosen, keys))
        }
    }

    /// Whether the `?` of a level can be spent so that nothing is left to report.
    pub(super) fn fits_choices(&mut self, listing: &mut Listing, kept: &[Kept], choices: &[Choice]) -> bool {
        let (level, mut needs) = (listing.level, Vec::<Need>::new());
        while let Some(Suspect { key, what }) = self.next_suspect(listing).filter(|_| needs.len() <= choices.len()) {
            if !self.covers(level, key, &[what], &[]) {
                match needs.iter_mut().find(|need| self.is_same_key(need.0, key)) {
                    Some(need) => need.1.push(what),
                    None => needs.push((key, Vec::from([what]))),
                }
            }
        }
        self.spend(level, &needs, choices, &mut Vec::new(), &mut |diff, spent, free| {
            let moves = diff.moves(kept, |diff, key| {
                let need = needs.iter().position(|need| diff.is_same_key(need.0, key));
                diff.scope(level, key, need.map_or(&[], |need| &spent[need])).is_none()
            });
            let needs: Vec<_> = moves.iter().map(|suspect| (suspect.key, Vec::from([suspect.what]))).collect();
            diff.spend(level, &needs, free, &mut Vec::new(), &mut |_, _, _| true)
        })
    }

    fn is_same_key(&mut self, a: Key, b: Key) -> bool {
        matches!((a, b), (Key::Value(a), Key::Value(b)) if self.allows(a, b, Scope::CLOSED))
    }

    fn covers(&mut self, level: Level, key: Key, changes: &[What], chosen: &[usize]) -> bool {
        let Some(scope) = self.scope(level, key, chosen) else { return true };
        changes.iter().all(|&change| {
            self.may_appear(change, scope)
                || matches!(change, What::Values(Some(old), Some(new)) if self.allows(old, new, scope))
        })
    }

    /// Looks for a way to spend some of `free` on each need, so that all are covered. `spent`
    /// holds what the first has got so far, and `accept` has the last word on each way found.
    fn spend(
        &mut self,
        level: Level,
        needs: &[Need],
        free: &[Choice],
        spent: &mut Vec<Vec<usize>>,
        accept: &mut Accept<'_, Self>,
    ) -> bool {
        if needs.len() > free.len() {
            return false;
        }
        if needs.is_empty() {
            return accept(self, spent, free);
        }
        spent.push(Vec::new());
        let found = self.spend_more(level, needs, free, 0, spent, accept);
        spent.pop();
        found
    }

    /// Gives the first need one more choice, from `from` on.
    fn spend_more(
        &mut self,
        level: Level,
        needs: &[Need],
        free: &[Choice],
        from: usize,
        spent: &mut Vec<Vec<usize>>,
        accept: &mut Accept<'_, Self>,
    ) -> bool {
        let this = spent.len() - 1;
        (from..free.len()).any(|index| {
            if free[from..index].iter().any(|earlier| earlier.1 == free[index].1) {
                return false;
            }
            let mut rest = free.to_vec();
            spent[this].push(rest.remove(index).0);
            let found = if self.covers(level, needs[0].0, &needs[0].1, &spent[this]) {
                self.spend(level, &needs[1..], &rest, spent, accept)
            } else {
                self.spend_more(level, needs, &rest, index, spent, accept)
            };
            spent[this].pop();
            found
        })
    }
}
