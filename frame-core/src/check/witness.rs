//! Tells `explore!` what the checks on its thread have seen, even where the call that it makes catches panics.

use core::cell::Cell;

use crate::report::violation::Violation;

#[derive(Default)]
pub struct Witness {
    /// How many checks have started.
    pub checks: u64,
    /// The first violation.
    pub violation: Option<Violation>,
    /// Whether that then ended some checked call around it.
    pub is_nested: bool,
}

std::thread_local! {
    static CHECKS: Cell<u64> = const { Cell::new(0) };
    // It has no destructor, so it can be read while the thread ends. It is empty then.
    static CURRENT: core::mem::ManuallyDrop<Cell<Option<Witness>>> = const { core::mem::ManuallyDrop::new(Cell::new(None)) };
}

impl Witness {
    /// Runs `action`, which must not unwind.
    pub fn watch<R>(&mut self, action: impl FnOnce() -> R) -> R {
        let outer = CURRENT.with(|current| current.replace(Some(core::mem::take(self))));
        let before = CHECKS.get();
        let value = action();
        *self = CURRENT.with(|current| current.replace(outer)).unwrap_or_default();
        self.checks += CHECKS.get() - before;
        value
    }
}

/// Says that a check is running.
#[inline]
pub fn tally() {
    CHECKS.set(CHECKS.get() + 1);
}

fn tell(news: impl FnOnce(&mut Witness)) {
    CURRENT.with(|current| {
        let mut witness = current.take();
        witness.as_mut().map(news);
        current.set(witness);
    });
}

pub(super) fn saw(violation: &Violation) {
    tell(|witness| _ = witness.violation.get_or_insert_with(|| violation.clone()));
}

/// Says that a panic has left the body of a checked call.
pub(super) fn unwound() {
    tell(|witness| witness.is_nested |= witness.violation.is_some());
}
