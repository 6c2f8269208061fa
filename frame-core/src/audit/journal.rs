//! Counts facts, and appends them to a file of this process as it goes, so that it does not matter how the process ends.
//!
//! A line holds the id of a function, a count and a fact, with tabs between them. A later line replaces an earlier one
//! of the same fact. A large count is written only each time that it has grown by a few percent.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use core::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::sync::LazyLock;

use crate::host::Lock;

/// The most facts that are kept of one function. Past that, nothing more is said of what its keys equalled.
const FACTS: usize = 5000;

/// So many different keys at one place are as good as any number.
const VARIETY: usize = 8;

#[derive(Default)]
struct Known {
    counts: BTreeMap<String, u64>,
    /// The hashes of some keys, by their place. They stay in this process.
    keys: BTreeMap<String, BTreeSet<u64>>,
}

static KNOWN: Lock<BTreeMap<&'static str, Known>> = Lock::new(BTreeMap::new());

static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
    let name = format!("{}-{}", std::process::id(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos());
    let path = std::path::Path::new(&std::env::var_os("FRAME_ASSERT_RECORDS")?).join(name);
    File::create(path).inspect_err(complain).ok()
});

fn complain(error: &std::io::Error) {
    std::eprintln!("cannot record what the checks saw: {error}");
}

pub(super) fn times(id: &'static str, fact: &str) -> u64 {
    KNOWN.with(|known| known.get(id).and_then(|known| known.counts.get(fact).copied()).unwrap_or(0))
}

/// Whether a key is one of the first few different ones at its place.
pub(super) fn is_novel(id: &'static str, place: &str, hash: u64) -> bool {
    KNOWN.with(|known| {
        let seen = known.entry(id).or_default().keys.entry(place.into()).or_default();
        seen.len() < VARIETY && seen.insert(hash)
    })
}

pub(super) fn count(id: &'static str, facts: impl IntoIterator<Item = String>) {
    KNOWN.with(|known| {
        let (counts, mut lines) = (&mut known.entry(id).or_default().counts, String::new());
        for mut fact in facts {
            if counts.len() >= FACTS && fact.starts_with("keys\t") && !counts.contains_key(&fact) {
                fact.truncate(fact.rfind('\t').map_or(0, |tab| tab + 1));
            }
            let count = counts.get(&fact).map_or(1, |count| count + 1);
            let exact_bits = if fact == "call" { 12 } else { 5 };
            if count.trailing_zeros() + exact_bits >= count.ilog2() {
                _ = writeln!(lines, "{id}\t{count}\t{fact}");
            }
            counts.insert(fact, count);
        }
        if let Some(mut file) = FILE.as_ref() {
            _ = file.write_all(lines.as_bytes()).inspect_err(complain);
        }
    });
}
