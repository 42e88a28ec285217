//! The lengths of instructions.

use super::mnemonics::parts;
use crate::ir::Type;
use crate::machine::{Address, Base, Displacement, Instruction, Kind, Operand};

fn extension(Address { base, index, displacement, .. }: Address) -> u64 {
    let offset = if let Displacement::Integer(offset) = displacement { offset } else { i64::MAX };
    let is_absolute = base == Base::Absolute;
    match (offset, index.is_some()) {
        (0, false) if !is_absolute => 0,
        (0, true) => 2,
        (-0x80..0x80, true) if !is_absolute => 2,
        (-0x8000..0x8000, is_indexed) => 2 + 2 * u64::from(is_indexed),
        (_, is_indexed) => 4 + 2 * u64::from(is_indexed),
    }
}

/// The bytes of an instruction, if they are known. A branch is taken to have the shortest reach.
pub fn bytes(instruction: &Instruction) -> Option<u64> {
    let (name, ty) = parts(instruction);
    let (own, constant) = match name {
        _ if !matches!(instruction.kind, Kind::Plain(_)) => return None,
        "jbsr" => return None,
        "moveq" | "addq" | "subq" | "lsl" | "lsr" | "asr" | "rol" | "ror" => (2, 0),
        "btst" => (2, 2),
        "dbra" | "movem" | "fmovecr" | "bfextu" | "bfffo" => (4, 0),
        "muls" | "mulu" | "divs" | "divu" | "divsl" | "divul" if ty == Type::I32 => (4, 4),
        _ => (if name.starts_with('f') { 4 } else { 2 }, ty.bytes().max(2)),
    };
    let operands = instruction.operands.iter().map(|operand| match *operand {
        Operand::Integer(_) | Operand::Symbol(_) => constant,
        Operand::Memory(address) => extension(address),
        _ => 0,
    });
    Some(own + operands.sum::<u64>())
}
