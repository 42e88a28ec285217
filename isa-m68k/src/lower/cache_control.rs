//! The cache control register, as MOVEC reaches it. Its value is kept by the memory system.

use crate::registers::CAAR;
use bitflags::bitflags;
use cyclade_sim_core::ir::{Builder, Mover, Value};
use cyclade_sim_core::{Bus, FetchCache, Registers, Slot, Trap};

bitflags! {
    /// The bits of CACR. A 68020 has the first four.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Cacr: u64 {
        const ENABLE_INSTRUCTIONS = 1 << 0;
        const FREEZE_INSTRUCTIONS = 1 << 1;
        const CLEAR_INSTRUCTION_ENTRY = 1 << 2;
        const CLEAR_INSTRUCTIONS = 1 << 3;
        const BURST_INSTRUCTIONS = 1 << 4;
        const ENABLE_DATA = 1 << 8;
        const FREEZE_DATA = 1 << 9;
        const CLEAR_DATA_ENTRY = 1 << 10;
        const CLEAR_DATA = 1 << 11;
        const BURST_DATA = 1 << 12;
        const WRITE_ALLOCATE = 1 << 13;

        const INSTRUCTION_MODES = 0x0003;
        const DATA_MODES = 0x3300;
    }
}

/// The first argument of a command that reads CACR into the slot that the second names.
pub const READ: u64 = 0;
/// The first argument of a command that writes the second to CACR. The third is CAAR.
const WRITE: u64 = 1;

fn command(registers: &mut Registers, bus: &mut Bus, arguments: [u64; 3]) -> Result<(), Trap> {
    bus.command(registers, arguments)
}

/// Lowers a move from CACR to a data or address register, as an instruction's last operation.
pub(super) fn read_cacr(ir: &mut Builder, destination: Slot) {
    static MOVER: Mover = Mover { function: command, writes: 0..16 };
    ir.transfer(&MOVER, [READ, destination.0.into(), 0].map(Value::from));
}

/// Lowers a move to CACR, as an instruction's last operation.
pub(super) fn write_cacr(ir: &mut Builder, value: Value) {
    static MOVER: Mover =
        Mover { function: command, writes: FetchCache::FROZEN.0..FetchCache::TAGS.end };
    ir.end_block();
    ir.transfer(&MOVER, [WRITE.into(), value, ir.read(CAAR)]);
}
