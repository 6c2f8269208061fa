//! It owns the panic handler, and so fails to compile if anything brings in std.

#![no_std]

extern crate alloc;

use alloc::collections::BTreeMap;
use core::cell::RefCell;

use frame_assert::{Model, Snapshot, assert_frame, ensures, frame, invariant, requires};

#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[derive(Default, Model)]
pub struct Registers {
    values: BTreeMap<u8, u32>,
    reads: RefCell<u32>,
}

#[frame]
#[invariant(self.values.len() <= 16)]
impl Registers {
    #[requires(at < 16)]
    #[ensures(self.values[&at] == value)]
    #[frame(values[at])]
    pub fn write(&mut self, at: u8, value: u32) {
        self.values.insert(at, value);
    }

    /// The planted fault: an observer that counts.
    pub fn read(&self, at: u8) -> Option<u32> {
        *self.reads.borrow_mut() += 1;
        self.values.get(&at).copied()
    }
}

pub fn reset(registers: &mut Registers) -> Snapshot {
    assert_frame!(registers, values[0] => registers.write(0, 0));
    Snapshot::of(registers)
}

#[test]
#[should_panic = "reads: 0 -> 1"]
fn a_violation_is_caught() {
    let mut registers = Registers::default();
    reset(&mut registers);
    registers.read(0);
}

#[cfg(test)]
mod threads;
