//! Prologues and epilogues, and the constants and offsets that take more than one instruction.

use super::abi::unnamed_registers;
use super::instructions::{copy, transfer};
use super::registers::{FRAME, LINK, QUADWORD, SCRATCH, STACK};
use super::select::{DISPLACEMENTS, LONG_CONSTANT, SHORT_IMMEDIATES, load_word};
use crate::machine::{
    Address, Base, Code, Displacement, Effects, Frame, Instruction, Kind, Operand, Reference,
};

/// The bytes below the stack pointer that the ABI lets a function use without moving it.
const RED_ZONE: u64 = 2000;
/// Where in its caller's frame a function saves its link.
const SAVED_LINK: i64 = QUADWORD as i64;

fn on_stack(offset: i64) -> Address {
    Address::new(Base::Register(STACK), offset)
}

fn move_stack(distance: i64) -> Instruction {
    Instruction::new("ai", [Operand::write(STACK), Operand::Memory(on_stack(distance))])
        .with(Effects::VOLATILE)
}

/// A function that leaves the link register alone saves it all the same, unless it `spares_link`.
pub fn finish(code: &mut Code, frame: &Frame, spares_link: bool) {
    let saves_link = code.instructions().any(|instruction| instruction.clobbers.contains(LINK));
    let (size, is_dynamic) = (frame.size as i64, code.is_dynamic);
    let moves_stack = size > 0 && (saves_link || is_dynamic || frame.size > RED_ZONE);
    let slots = (frame.variadic..frame.size).step_by(QUADWORD as usize);
    let saves = frame.saved.iter().copied().chain(unnamed_registers(&code.signature).zip(slots));

    let mut prologue = Vec::new();
    prologue.extend(
        (saves_link || !spares_link).then(|| transfer(Operand::read(LINK), on_stack(SAVED_LINK))),
    );
    if moves_stack {
        prologue.extend([transfer(Operand::read(STACK), on_stack(-size)), move_stack(-size)]);
    }
    prologue.extend(saves.map(|(saved, at)| transfer(Operand::read(saved), on_stack(at as i64))));
    prologue.extend(is_dynamic.then(|| copy(FRAME, STACK).with(Effects::VOLATILE)));

    let mut epilogue =
        Vec::from_iter(is_dynamic.then(|| copy(STACK, FRAME).with(Effects::VOLATILE)));
    epilogue
        .extend(saves_link.then(|| transfer(Operand::write(LINK), on_stack(size + SAVED_LINK))));
    for &(saved, at) in &frame.saved {
        epilogue.push(transfer(Operand::write(saved), on_stack(at as i64)));
    }
    epilogue.extend(moves_stack.then(|| move_stack(size)));
    code.wrap(prologue, &epilogue);
    code.rewrite(|instruction, out| match instruction.kind {
        Kind::Return => {
            let (mnemonic, to) = instruction
                .operands
                .first()
                .map_or(("bi", Operand::read(LINK)), |&callee| ("br", callee));
            let operands = [to].into_iter().collect();
            out.push(Instruction { kind: Kind::Plain(mnemonic), operands, ..instruction });
        }
        _ => out.push(instruction),
    });
    code.rewrite(|instruction, out| {
        let is_below = !moves_stack && !instruction.effects.contains(Effects::FRAMELESS);
        reach(instruction, if is_below { size } else { 0 }, out)
    });
}

/// Spells out an `ai` of an address, and goes by the scratch register to what is too far. The frame lies
/// that far `below` the stack pointer.
fn reach(mut instruction: Instruction, below: i64, out: &mut Vec<Instruction>) {
    let (mnemonic, indexed, range) = match instruction.mnemonic() {
        "ai" => ("ai", "a", SHORT_IMMEDIATES),
        "lqd" => ("lqd", "lqx", DISPLACEMENTS),
        "stqd" => ("stqd", "stqx", DISPLACEMENTS),
        _ => return spell_constant(instruction, out),
    };
    if let Operand::Memory(Address {
        base: Base::Register(base),
        displacement: Displacement::Integer(offset),
        ..
    }) = instruction.operands[1]
    {
        let offset = if base == STACK { offset - below } else { offset };
        instruction.operands.truncate(1);
        if !range.contains(&offset) {
            spell_constant(load_word(SCRATCH, offset as u32), out);
            instruction.kind = Kind::Plain(indexed);
            instruction.operands.extend([base, SCRATCH].map(Operand::read));
        } else if mnemonic == "ai" {
            instruction.operands.extend([Operand::read(base), Operand::Integer(offset)]);
        } else {
            instruction.operands.push(Operand::Memory(Address::new(Base::Register(base), offset)));
        }
    }
    out.push(instruction);
}

/// Appends an instruction, or the two that a [`LONG_CONSTANT`] stands for.
fn spell_constant(instruction: Instruction, out: &mut Vec<Instruction>) {
    let (LONG_CONSTANT, &[Operand::Register(to, _), constant]) =
        (instruction.mnemonic(), &instruction.operands[..])
    else {
        return out.push(instruction);
    };
    let [high, low] = match constant {
        Operand::Symbol(whole) => {
            ["@h", "@l"].map(|part| Operand::Symbol(Reference { part, ..whole }))
        }
        Operand::Integer(word) => [word >> 16, word & 0xffff].map(Operand::Integer),
        _ => unreachable!("a constant is a symbol or a number"),
    };
    out.push(Instruction::new("ilhu", [Operand::write(to), high]));
    out.push(Instruction::new("iohl", [Operand::update(to), low]));
}
