//! Prologues and epilogues, and addresses that are out of range.

use super::abi::REGISTER_BYTES;
use super::memory::{at, fits, through, transfer};
use super::registers::{
    ARGUMENTS, FIRST_ARGUMENT, FIRST_FLOAT, FRAME, GLOBAL, LINK, PROCEDURE, SCRATCH, STACK, ZERO,
};
use crate::ir::Type;
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Frame, Instruction, Kind, Operand, Register,
};

fn move_stack(distance: i64) -> Option<Instruction> {
    (distance != 0).then(|| {
        Instruction::new("lda", [Operand::write(STACK), Operand::Memory(at(STACK, distance))])
            .with(Effects::VOLATILE)
    })
}

fn copy(to: Register, from: Register) -> Instruction {
    Instruction::new("mov", [Operand::read(from), Operand::write(to)]).with(Effects::VOLATILE)
}

/// Sets the global pointer, given the register that holds this instruction's address.
pub fn load_global_pointer(here: Register) -> Instruction {
    Instruction::new("ldgp", [Operand::write(GLOBAL), Operand::Memory(at(here, 0))])
        .with(Effects::VOLATILE)
}

fn on_stack(register: Register, role: fn(Register) -> Operand, offset: u64) -> Instruction {
    transfer(
        if register.0 < FIRST_FLOAT { Type::I64 } else { Type::F64 },
        role(register),
        at(STACK, offset as i64),
    )
}

pub fn finish(code: &mut Code, frame: &Frame) {
    let needs_global = code.instructions().any(|instruction| {
        let mut reads =
            instruction.reads.contains(GLOBAL) || matches!(instruction.kind, Kind::Inline(_));
        instruction.visit_registers(|register, role| reads |= register == GLOBAL && role.reads());
        reads
    });
    let unnamed = (code.signature.parameters.len() as u32..ARGUMENTS)
        .filter(|_| code.signature.is_variadic)
        .flat_map(|position| {
            let (register, offset) =
                (FIRST_ARGUMENT + position, frame.variadic + 8 * u64::from(position));
            [
                (Register(FIRST_FLOAT + register), offset),
                (Register(register), offset + REGISTER_BYTES),
            ]
        });
    let mut prologue = Vec::from_iter(move_stack(-(frame.size as i64)));
    prologue.extend(
        frame
            .saved
            .iter()
            .copied()
            .chain(unnamed)
            .map(|(register, offset)| on_stack(register, Operand::read, offset)),
    );
    prologue.extend(code.is_dynamic.then(|| copy(FRAME, STACK)));
    let restores = frame
        .saved
        .iter()
        .rev()
        .map(|&(register, offset)| on_stack(register, Operand::write, offset));
    let epilogue = code.is_dynamic.then(|| copy(STACK, FRAME)).into_iter().chain(restores);
    code.wrap(prologue, &Vec::from_iter(epilogue.chain(move_stack(frame.size as i64))));
    let mut start = Vec::from_iter(needs_global.then(|| load_global_pointer(PROCEDURE)));
    start.push(
        Instruction::new(".prologue", [Operand::Integer(needs_global.into())])
            .with(Effects::VOLATILE),
    );
    code.prepend(start);
    code.rewrite(|instruction, out| match instruction.kind {
        Kind::Return => {
            let (mnemonic, operands) = match instruction.operands[..] {
                [callee] => ("br", [Operand::write(ZERO), callee][..].into()),
                _ => ("ret", [Operand::write(ZERO), through(LINK), Operand::Integer(1)].into()),
            };
            out.push(Instruction { kind: Kind::Plain(mnemonic), operands, ..instruction });
        }
        _ => out.push(instruction),
    });
    code.rewrite(reach);
}

/// Goes by the scratch register to what is too far.
fn reach(mut instruction: Instruction, out: &mut Vec<Instruction>) {
    if let [
        _,
        Operand::Memory(Address {
            base: Base::Register(base),
            displacement: Displacement::Integer(offset),
            ..
        }),
    ] = &mut instruction.operands[..]
    {
        while !fits(*offset) {
            let high = ((*offset - i64::from(*offset as i16)) >> 16)
                .clamp(i16::MIN.into(), i16::MAX.into());
            out.push(Instruction::new(
                "ldah",
                [
                    Operand::write(SCRATCH),
                    Operand::Memory(at(std::mem::replace(base, SCRATCH), high)),
                ],
            ));
            *offset -= high << 16;
        }
    }
    out.push(instruction);
}
