//! Measures what checks cost, to space out those that are sampled and to name a function whose checks are slow.
//!
//! Reading the clock costs as much as a small check. So a check that has been quick is timed only now and then, and one
//! that has been refused is not even considered for a while.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::cell::Cell;

use super::local::{with_accounts, with_rests};
use crate::host::{Checking, Lock, nanoseconds, notify};
use crate::report::violation::{Meter, function_name};

/// The time that a thread's sampled checks may take before any is skipped.
const FREE: u64 = 100_000_000;
/// How many of a function's first calls are checked, whatever they cost.
const FIRST_CALLS: u32 = 3;
/// The time after which a function is named.
const SLOW: u64 = 10_000_000_000;
/// A check that takes this long is always timed.
const NOTICEABLE: u64 = 1_000_000;
const LONGEST_REST: u8 = 63;

/// For some meters, how many more times each is to be passed over.
pub(super) type Rests = [Cell<(usize, u8)>; 64];

#[derive(Default)]
struct Account {
    is_sampled: bool,
    calls: u32,
    /// How many calls in a row have been refused.
    refusals: u32,
    spent: u64,
    /// What its last check cost. The next is taken to cost as much.
    last: u64,
    /// What has been spent since the total of all threads was last told.
    untold: u64,
    rest: u8,
}

/// What one thread has spent.
#[derive(Default)]
pub(super) struct Accounts {
    all: BTreeMap<usize, Account>,
    /// How many attributes are sampled, when the first of them was met, and what they have spent.
    sampled: u64,
    since: u64,
    spent: u64,
    /// Whether sampling is ignored.
    is_thorough: bool,
}

static TOTALS: Lock<BTreeMap<String, u64>> = Lock::new(BTreeMap::new());

impl Meter {
    #[must_use]
    pub const fn new(function: &'static str, owner: fn() -> &'static str) -> Self {
        Self { function, owner }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> usize {
        &raw const *self as usize
    }

    /// Whether it is to be passed over once more.
    #[inline(always)]
    pub(super) fn is_resting(&self, rests: &Rests) -> bool {
        let slot = &rests[(self.key() >> 3) % 61];
        match slot.get() {
            (key, left @ 1..) if key == self.key() => {
                slot.set((key, left - 1));
                true
            }
            _ => false,
        }
    }

    fn rest(&self, calls: u8) {
        with_rests(|rests| rests[(self.key() >> 3) % 61].set((self.key(), calls)));
    }

    /// Whether this call is to be checked, if sampled checks may take so many thousandths of the time outside them.
    #[must_use]
    pub fn sample(&self, share: u64) -> bool {
        #[cfg(frame_assert_audit)]
        if crate::audit::is_inferring() {
            return true;
        }
        if with_rests(|rests| self.is_resting(rests)) {
            return false;
        }
        let now = nanoseconds();
        let rest = with_accounts(|accounts| accounts.decide(self.key(), now, share));
        rest.inspect(|&calls| self.rest(calls)).is_none()
    }

    /// Adds the time that one check took.
    #[cold]
    pub(super) fn charge(&self, cost: u64) {
        let (rest, untold) = with_accounts(|accounts| accounts.charge(self.key(), cost));
        self.rest(rest);
        if let Some(notice) = (untold > 0).then(|| self.tell(untold)).flatten() {
            notify(&notice);
        }
    }

    /// Adds to the function's total over all threads, and gives the notice if that has now become slow.
    fn tell(&self, cost: u64) -> Option<String> {
        let name = function_name(self.owner, self.function);
        let total = TOTALS.with(|totals| {
            let total = totals.entry(name.clone()).or_default();
            *total += cost;
            *total
        });
        (total >= SLOW && total - cost < SLOW).then(|| {
            alloc::format!(
                "frame-assert: the checks of `{name}` have taken ten seconds. To spend less, write `check = sampled` on its \
                 attributes, or fill a large state inside `unchecked(|| ..)`."
            )
        })
    }
}

impl Accounts {
    /// It is `None` if the call is to be checked, and otherwise says how many more calls are refused with it.
    fn decide(&mut self, key: usize, now: u64, share: u64) -> Option<u8> {
        let account = self.all.entry(key).or_default();
        if !core::mem::replace(&mut account.is_sampled, true) {
            self.since = if self.sampled == 0 { now } else { self.since };
            self.sampled += 1;
        }
        account.calls = account.calls.saturating_add(1);
        let budget = FREE + (now - self.since).saturating_sub(self.spent) / 1000 * share;
        // A function that has had less than its part of the budget is checked even if others have had more.
        if self.is_thorough
            || account.calls <= FIRST_CALLS
            || self.spent + account.last <= budget
            || account.spent + account.last <= budget / self.sampled
        {
            account.refusals = 0;
            return None;
        }
        account.refusals = account.refusals.saturating_add(1);
        Some(u8::try_from(account.refusals / 2).unwrap_or(u8::MAX).min(LONGEST_REST))
    }

    /// It gives how many checks may now go untimed, and the time that is to be told to all threads.
    fn charge(&mut self, key: usize, cost: u64) -> (u8, u64) {
        let account = self.all.entry(key).or_default();
        (account.spent, account.last) = (account.spent + cost, cost);
        self.spent += if account.is_sampled { cost } else { 0 };
        // The checks that went untimed are taken to have been like this one, but quick.
        account.untold += cost + u64::from(account.rest) * cost.min(NOTICEABLE);
        account.rest = if account.is_sampled {
            0
        } else {
            u8::try_from(NOTICEABLE / (cost + 1)).unwrap_or(u8::MAX).min(LONGEST_REST)
        };
        (account.rest, if account.untold > SLOW / 1000 { core::mem::take(&mut account.untold) } else { 0 })
    }
}

/// Times one evaluation of conditions, if that is due.
pub(super) struct Stopwatch<'a>(&'a Meter, u64);

impl<'a> Stopwatch<'a> {
    pub fn start(meter: &'a Meter) -> Option<Self> {
        if with_rests(|rests| meter.is_resting(rests)) { None } else { Some(Self(meter, nanoseconds())) }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        self.0.charge(nanoseconds() - self.1);
    }
}

pub fn unchecked<R>(action: impl FnOnce() -> R) -> R {
    let _skipping = Checking::skip();
    action()
}

/// Runs `action` with every sampled check due.
pub fn thoroughly<R>(action: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            with_accounts(|accounts| accounts.is_thorough = self.0);
        }
    }
    with_rests(|rests| rests.iter().for_each(|slot| slot.set((0, 0))));
    let _restore = Restore(with_accounts(|accounts| core::mem::replace(&mut accounts.is_thorough, true)));
    action()
}

#[cfg(test)]
mod tests {
    use super::{Accounts, FIRST_CALLS, FREE, Meter, NOTICEABLE, SLOW};

    /// Runs calls on a clock of its own. Each function has a period, and the cost of its check. A call takes 1 µs.
    fn checked<const N: usize>(functions: [(u64, u64); N], share: u64, calls: u64) -> ([u64; N], u64) {
        let (mut accounts, mut now, mut counts) = (Accounts::default(), 0, [0; N]);
        for call in 0..calls {
            for (key, (_, cost)) in functions.into_iter().enumerate().filter(|(_, (period, _))| call % period == 0) {
                if accounts.decide(key, now, share).is_none() {
                    accounts.charge(key, cost);
                    (now, counts[key]) = (now + cost, counts[key] + 1);
                }
            }
            now += 1000;
        }
        (counts, accounts.spent)
    }

    #[test]
    fn a_small_test_is_checked_in_full() {
        assert_eq!(checked([(1, 50_000)], 50, 2000).0, [2000]);
    }

    #[test]
    fn checks_take_their_share_of_the_time() {
        for (share, outside) in [(1000, 1_000_000_000), (50, 50_000_000)] {
            let spent = checked([(1, 1_000_000), (3, 200_000)], share, 1_000_000).1;
            assert!(spent.abs_diff(FREE + outside) <= (FREE + outside) / 5, "{spent}");
        }
    }

    #[test]
    fn a_busy_function_starves_no_other() {
        assert_eq!(checked([(1, 1_000_000), (10_000, 1_000_000)], 1000, 1_000_000).0[1], 100);
        assert_eq!(checked([(1, 60 * FREE)], 1000, 1000).0, [u64::from(FIRST_CALLS)]);
    }

    #[test]
    fn a_slow_function_is_named_once() {
        let notices = [(); 4].map(|()| Meter::new("ship", || "app::Shop").tell(SLOW / 2));
        assert_eq!(notices.each_ref().map(Option::is_some), [false, true, false, false]);
        assert!(
            notices[1]
                .as_ref()
                .is_some_and(|notice| notice.contains("`Shop::ship`") && notice.contains("check = sampled"))
        );
    }

    #[test]
    fn checks_that_go_untimed_still_count() {
        let (mut accounts, mut told, mut calls) = (Accounts::default(), 0, 0);
        while told == 0 {
            let (rest, untold) = accounts.charge(0, NOTICEABLE / 10);
            (told, calls) = (untold, calls + 1 + u64::from(rest));
        }
        assert!(told.abs_diff(calls * NOTICEABLE / 10) <= NOTICEABLE, "{told} in {calls}");
    }
}
