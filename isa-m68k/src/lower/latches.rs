//! Accesses that are made exactly once, and whose size may be known only at run time.
//!
//! The fast engine may start an instruction again at any access. One that stores twice would then
//! load what it had stored, so it loads through a mover, which leaves the value in a latch.

use super::Lowering;
use crate::encoding::operand::Memory;
use crate::registers::LATCHES;
use cyclade_sim_core::ir::{Mover, Value};
use cyclade_sim_core::{Bus, Intent, MemoryFault, Slot, Trap};

/// Why some bytes are loaded.
#[derive(Clone, Copy)]
pub enum Purpose {
    Read,
    /// To be stored again. They must be writable, so that no store faults after another is done.
    Update,
}

/// Takes an address, a count of bytes, and the latch times two plus the purpose.
static LOAD: Mover = Mover {
    function: |registers, bus, [address, bytes, options]| {
        if options & 1 == Purpose::Update as u64 {
            bus.memory().permit(address, bytes, Intent::Write).map_err(Trap::Memory)?;
        }
        registers[latch(options as usize >> 1)] =
            load(bus, address, bytes).map_err(Trap::Memory)?;
        Ok(())
    },
    writes: LATCHES,
};

/// Takes an address, a count of bytes and a value.
static STORE: Mover = Mover {
    function: |_, bus, [address, bytes, value]| {
        store(bus, address, bytes, value).map_err(Trap::Memory)
    },
    writes: 0..0,
};

pub fn latch(number: usize) -> Slot {
    Slot(LATCHES.start + number as u16)
}

/// The offset and size of each access that moves up to 7 bytes.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    let present = move |size: &u64| bytes & size != 0;
    [4, 2, 1].into_iter().filter(present).map(move |size| (bytes & !(2 * size - 1), size))
}

pub fn load(bus: &mut Bus, address: u64, bytes: u64) -> Result<u64, MemoryFault> {
    pieces(bytes).try_fold(0, |value, (offset, size)| {
        let piece = bus.read(address + offset, size)?;
        Ok(piece.iter().fold(value, |value, &byte| value << 8 | u64::from(byte)))
    })
}

pub fn store(bus: &mut Bus, address: u64, bytes: u64, value: u64) -> Result<(), MemoryFault> {
    let data = &value.to_be_bytes()[8 - bytes as usize..];
    pieces(bytes).try_for_each(|(offset, size)| {
        bus.write(address + offset, &data[offset as usize..][..size as usize])
    })
}

impl Lowering<'_> {
    /// Loads up to 7 bytes by way of latch `number`.
    pub(super) fn load_latched(
        &mut self,
        number: usize,
        address: Value,
        bytes: Value,
        purpose: Purpose,
    ) -> Value {
        self.ir.transfer(&LOAD, [address, bytes, (2 * number as u64 + purpose as u64).into()]);
        Value::Slot(latch(number))
    }

    /// Stores the low `bytes` of `value`: from none to 7.
    pub(super) fn store_bytes(&mut self, address: Value, bytes: Value, value: Value) {
        self.ir.transfer(&STORE, [address, bytes, value]);
    }

    /// As [`address`](Self::address), for an instruction that stores there more than once.
    pub fn latched_address(&mut self, memory: Memory, bytes: i32) -> Value {
        self.address_by(memory, bytes, |this, pointer| {
            this.load_latched(0, pointer, 4.into(), Purpose::Read)
        })
    }
}
