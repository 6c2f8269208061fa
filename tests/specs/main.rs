//! Algebraic specifications.

#![expect(clippy::trivially_copy_pass_by_ref, reason = "signatures are chosen for their shapes")]

mod congu;
mod faults;
mod immutable;
mod imperative;
mod monitor;
mod paper;
mod standard;

mod library {
    frame_assert::spec! {
        include "tests/specs/files/stack.spc";
        include "tests/specs/files/bag.spc";
        include "tests/specs/files/queue.spc";
        include "tests/specs/files/set.spc";
        include "tests/specs/files/list.spc";
        include "tests/specs/files/map.spc";
    }
}
