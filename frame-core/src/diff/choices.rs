//! Decides which key each `?` stands for.

use alloc::vec::Vec;

use super::engine::Diff;
use super::findings::What;
use crate::mask::{Key, Level, Scope};

/// A `?` of a level, and a number that it shares with those that allow just what it does.
pub(super) type Choice = (usize, usize);

/// The changes at one key.
pub(super) type Claim<'a> = (Key, &'a [What]);

/// Judges what each claim has spent, and what is left.
type Accept<'a, D> = dyn FnMut(&mut D, &[Vec<usize>], &[Choice]) -> bool + 'a;

impl Diff<'_> {
    /// The scope of the element at `key`, if `chosen` are spent on it.
    pub(super) fn scope(&mut self, level: Option<Level>, key: Key, chosen: &[usize]) -> Option<Scope> {
        level.map_or(Some(Scope::CLOSED), |level| self.with_mask(|mask, keys| mask.element(level, key, chosen, keys)))
    }

    pub(super) fn covers(&mut self, level: Option<Level>, (key, changes): Claim<'_>, chosen: &[usize]) -> bool {
        let Some(scope) = self.scope(level, key, chosen) else { return true };
        changes
            .iter()
            .all(|change| matches!(*change, What::Values(Some(old), Some(new)) if self.allows(old, new, scope)))
    }

    /// Looks for a way to spend some of `free` on each claim, so that all are covered. `spent`
    /// holds what the first has got so far, and `accept` has the last word on each way found.
    pub(super) fn spend(
        &mut self,
        level: Option<Level>,
        claims: &[Claim<'_>],
        free: &[Choice],
        spent: &mut Vec<Vec<usize>>,
        accept: &mut Accept<'_, Self>,
    ) -> bool {
        if claims.len() > free.len() {
            return false;
        }
        if claims.is_empty() {
            return accept(self, spent, free);
        }
        spent.push(Vec::new());
        let found = self.spend_more(level, claims, free, 0, spent, accept);
        spent.pop();
        found
    }

    /// Gives the first claim one more choice, from `from` on.
    fn spend_more(
        &mut self,
        level: Option<Level>,
        claims: &[Claim<'_>],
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
            let found = if self.covers(level, claims[0], &spent[this]) {
                self.spend(level, &claims[1..], &rest, spent, accept)
            } else {
                self.spend_more(level, claims, &rest, index, spent, accept)
            };
            spent[this].pop();
            found
        })
    }
}
