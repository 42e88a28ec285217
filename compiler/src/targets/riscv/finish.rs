//! Prologues and epilogues, and addresses that are out of range.

use super::RiscV;
use super::abi::unnamed_registers;
use super::registers::{FIRST_FLOAT, FRAME, SCRATCH, STACK};
use super::select::{access, fits};
use crate::ir::Type;
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Frame, Instruction, Kind, Operand, Register,
};

fn on_stack(offset: i64) -> Operand {
    Operand::Memory(Address::new(Base::Register(STACK), offset))
}

fn move_stack(distance: i64) -> Option<Instruction> {
    (distance != 0).then(|| {
        Instruction::new("addi", [Operand::write(STACK), on_stack(distance)])
            .with(Effects::VOLATILE)
    })
}

fn copy(to: Register, from: Register) -> Instruction {
    Instruction::new("mv", [Operand::write(to), Operand::read(from)]).with(Effects::VOLATILE)
}

pub fn finish(target: &RiscV, code: &mut Code, frame: &Frame) {
    let transfer = |(register, offset): (Register, u64), is_store: bool| {
        let ty = if register.0 >= FIRST_FLOAT { Type::F64 } else { target.model.pointer };
        let (operand, effects) = if is_store {
            (Operand::read(register), Effects::STORES)
        } else {
            (Operand::write(register), Effects::LOADS)
        };
        Instruction::new(access(ty, is_store, true), [operand, on_stack(offset as i64)])
            .with(effects)
    };
    let unnamed = unnamed_registers(&code.signature)
        .zip((frame.variadic..frame.size).step_by(target.word() as usize));
    let saves = frame.saved.iter().copied().chain(unnamed).map(|saved| transfer(saved, true));
    let prologue = move_stack(-(frame.size as i64))
        .into_iter()
        .chain(saves)
        .chain(code.is_dynamic.then(|| copy(FRAME, STACK)));
    let restores = frame.saved.iter().map(|&saved| transfer(saved, false));
    let epilogue = code.is_dynamic.then(|| copy(STACK, FRAME)).into_iter().chain(restores);
    code.wrap(prologue.collect(), &Vec::from_iter(epilogue.chain(move_stack(frame.size as i64))));
    code.rewrite(|instruction, out| match instruction.kind {
        Kind::Return => {
            let mnemonic = match instruction.operands.first() {
                None => "ret",
                Some(Operand::Symbol(_)) => "tail",
                Some(_) => "jr",
            };
            out.push(Instruction { kind: Kind::Plain(mnemonic), ..instruction });
        }
        _ => out.push(instruction),
    });
    code.rewrite(reach);
}

/// Spells out an `addi` of an address, and goes by the scratch register to what is too far.
fn reach(mut instruction: Instruction, out: &mut Vec<Instruction>) {
    let is_whole = instruction.mnemonic().starts_with('v');
    if let [
        _,
        Operand::Memory(Address {
            base: Base::Register(base),
            displacement: Displacement::Integer(offset),
            ..
        }),
    ] = &mut instruction.operands[..]
    {
        if !fits(*offset) || is_whole && *offset != 0 {
            out.push(Instruction::new(
                "li",
                [Operand::write(SCRATCH), Operand::Integer(std::mem::take(offset))],
            ));
            out.push(Instruction::new(
                "add",
                [
                    Operand::write(SCRATCH),
                    Operand::read(SCRATCH),
                    Operand::read(std::mem::replace(base, SCRATCH)),
                ],
            ));
        }
        let sum = [Operand::read(*base), Operand::Integer(*offset)];
        if instruction.mnemonic() == "addi" {
            instruction.operands.truncate(1);
            instruction.operands.extend(sum);
        }
    }
    out.push(instruction);
}
