use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const BATCH: Duration = Duration::from_millis(12);

/// Whether the command line asks for a row.
pub fn is_wanted(name: &str) -> bool {
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// Runs `call` as many times as it is asked, with a rising number. It keeps the loop out of `dyn`.
pub fn repeat(mut call: impl FnMut(usize)) -> impl FnMut(usize) {
    let mut number = 0;
    move |count| {
        let end = number + count;
        while number < end {
            call(number);
            number += 1;
        }
    }
}

/// The nanoseconds that one call of each takes: the best of several rounds, taken in turn.
pub fn race<const N: usize>(mut runners: [&mut dyn FnMut(usize); N]) -> [f64; N] {
    let time = |runner: &mut dyn FnMut(usize), count: u32| {
        let start = Instant::now();
        runner(count as usize);
        start.elapsed()
    };
    let counts = runners
        .each_mut()
        .map(|runner| (0..28).map(|power| 1 << power).find(|&count| time(runner, count) > BATCH).unwrap_or(1 << 28));
    let mut best = [f64::MAX; N];
    for _ in 0..ROUNDS {
        for index in 0..N {
            best[index] =
                best[index].min(time(runners[index], counts[index]).as_secs_f64() * 1e9 / f64::from(counts[index]));
        }
    }
    best
}

pub fn spelt(nanoseconds: f64) -> String {
    match nanoseconds {
        ..100.0 => format!("{nanoseconds:.1} ns"),
        ..1e3 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanoseconds / 1e3),
        _ => format!("{:.1} ms", nanoseconds / 1e6),
    }
}

static EXPECTING: AtomicBool = AtomicBool::new(false);

pub fn is_expecting_a_panic() -> bool {
    EXPECTING.load(Ordering::Relaxed)
}

/// Proves that a check catches a planted violation.
#[track_caller]
pub fn must_fail<T>(check: impl FnOnce() -> T) {
    EXPECTING.store(true, Ordering::Relaxed);
    let has_failed = catch_unwind(AssertUnwindSafe(check)).is_err();
    EXPECTING.store(false, Ordering::Relaxed);
    assert!(has_failed, "a planted violation was missed");
}
