//! The scalar instructions, and the way from the bytes of any instruction to its IR.

mod checks;
mod compressed;
mod control;
mod csr;
pub mod float;
mod integer;
mod memory;
mod table;
#[cfg(test)]
mod tests;

pub use checks::{FLOAT_OFF, VECTOR_OFF};
pub use compressed::{COMPRESSED, Compressed, compress};
pub use csr::CSRS;
pub use float::lower::FLOAT_CONSTANTS;
pub use memory::CACHE_BLOCK;
pub use table::rows;

use crate::encoding::{Class, Instruction};
use crate::lowering::{Hooks, Lowering};
use crate::{Extensions, Isa, Xlen};
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{Fetcher, MemoryFault, Trap};

/// What lies at an address.
#[derive(Clone, Copy, Debug)]
pub struct Fetched {
    /// As in memory: only 16 of them if it is compressed.
    pub bits: u32,
    /// 2 or 4.
    pub length: u8,
    /// What it means, unless it is no instruction in any extension.
    pub instruction: Option<Instruction>,
    /// All the extensions that it needs.
    pub needs: Extensions,
}

impl Fetched {
    /// The instruction that starts in the low half of `bits`.
    pub fn decode(bits: u32, xlen: Xlen) -> Self {
        let (bits, length, word, encoding) = if is_compressed(bits) {
            let (row, word) = Compressed::decode(bits as u16, xlen).unzip();
            (bits & 0xffff, 2, word, row.map(|row| row.extension | Extensions::C))
        } else {
            (bits, 4, Some(bits), None)
        };
        let instruction = word
            .and_then(|word| Instruction::decode(word, xlen))
            .map(|instruction| Instruction { length, ..instruction });
        let needs = instruction.map(|instruction| instruction.row.extensions).into_iter();
        Self { bits, length, instruction, needs: needs.chain(encoding).collect() }
    }
}

/// Whether the instruction that starts in the low bits is of 16 bits.
pub fn is_compressed(bits: u32) -> bool {
    bits & 3 != 3
}

/// Reads one instruction. It is made of 16-bit parcels, and is aligned only to those.
pub fn fetch(code: &mut Fetcher, xlen: Xlen) -> Result<Fetched, MemoryFault> {
    let mut bits = u32::from(u16::from_le_bytes(code.take()?));
    if !is_compressed(bits) {
        bits |= u32::from(u16::from_le_bytes(code.take()?)) << 16;
    }
    Ok(Fetched::decode(bits, xlen))
}

/// Writes the IR of any instruction, or the trap that says why `isa` cannot run it.
pub fn lower(ir: &mut Builder, fetched: &Fetched, pc: u64, isa: &Isa, hooks: &dyn Hooks) {
    let Some(instruction) = fetched.instruction else {
        return ir.trap(&Trap::Illegal("no instruction has this encoding"));
    };
    let missing = fetched.needs - isa.extensions;
    if !missing.is_empty() {
        return checks::absence(missing).into_iter().for_each(|trap| ir.trap(trap));
    }
    // The other vector instructions check the unit with the rest of their rules.
    if instruction.row.class == Class::VectorConfigure {
        checks::require_vector_unit(ir);
    }
    if matches!(instruction.row.class, Class::Vector(_)) {
        hooks.describe_vector(ir, &instruction);
    }
    (instruction.row.lower)(&mut Lowering { ir, instruction, pc, isa, hooks });
}
