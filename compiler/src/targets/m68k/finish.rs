//! Prologues and epilogues, and the stack pointer's movements between them.

use super::mnemonics::{advance, as_advance, further, parts, top};
use super::registers::{FLOATS, FRAME, STACK, is_float, saved_bytes};
use super::rounding::CONTROL;
use crate::machine::{
    Base, Block, Code, Effects, Frame, Instruction, Kind, Operand, Register, RegisterSet, Step,
};

/// The fewest registers for which one `movem` is quicker than a move of each, when it has to be fetched.
const FEWEST_MOVED_TOGETHER: usize = 4;
/// The most bytes of arguments that are left on the stack for a later call to drop.
const MOST_LEFT: i64 = 64;

fn move_stack(distance: i64) -> Option<Instruction> {
    (distance != 0).then(|| advance(STACK, distance))
}

fn copy(to: Register, from: Register) -> Instruction {
    Instruction::new("move.l", [Operand::read(from), Operand::write(to)])
}

/// The instructions that push the saved registers, or that pop them.
fn transfer_saved(frame: &Frame, is_push: bool) -> Vec<Instruction> {
    let transfer = |mnemonic, saved: &[(Register, u64)]| {
        let registers = saved.iter().map(|&(register, _)| register);
        match is_push {
            true => Instruction::new(
                mnemonic,
                registers.map(Operand::read).chain([top(Step::DecrementBefore)]),
            )
            .with(Effects::STORES),
            false => Instruction::new(
                mnemonic,
                [top(Step::IncrementAfter)].into_iter().chain(registers.map(Operand::write)),
            )
            .with(Effects::LOADS),
        }
    };
    let mut out = Vec::new();
    for saved in frame.saved.chunk_by(|a, b| is_float(a.0) == is_float(b.0)) {
        if is_float(saved[0].0) {
            out.push(transfer("fmovem.x", saved));
        } else if saved.len() >= FEWEST_MOVED_TOGETHER {
            out.push(transfer("movem.l", saved));
        } else {
            out.extend(saved.chunks(1).map(|one| transfer("move.l", one)));
        }
    }
    if is_push {
        out.reverse();
    }
    out
}

/// Mends the addresses in a block for what has been pushed. Arguments that are done with `may_wait`
/// to be dropped until the block ends.
fn follow_pushes(block: &mut Block, may_wait: bool) {
    // The bytes that have been pushed, and those of them that still matter.
    let (mut depth, mut needed) = (0, 0);
    let old = std::mem::take(&mut block.instructions);
    let branch = old.iter().position(|it| it.effects.contains(Effects::ENDS_BLOCK));
    let end = branch
        .and_then(|it| old[..=it].iter().rposition(|it| !it.effects.contains(Effects::FOLLOWS)));
    let drop = |depth: &mut i64, out: &mut Vec<Instruction>| {
        let line = out.last().map(|last| last.line).unwrap_or_default();
        out.extend(move_stack(std::mem::take(depth)).map(|it| Instruction { line, ..it }));
    };
    for (position, mut instruction) in old.into_iter().enumerate() {
        if Some(position) == end {
            drop(&mut depth, &mut block.instructions);
        }
        if let Some((STACK, _)) = as_advance(&instruction) {
            needed = 0;
            if !may_wait || depth > MOST_LEFT {
                drop(&mut depth, &mut block.instructions);
            }
            continue;
        }
        let (name, ty) = parts(&instruction);
        let mut pushed = 0;
        if name == "pea" {
            (pushed, instruction.reads, instruction.clobbers) =
                (4, RegisterSet::only(STACK), RegisterSet::only(STACK));
        }
        for operand in &mut instruction.operands {
            match operand {
                Operand::Memory(address) if address.base == Base::Register(STACK) => {
                    match address.step {
                        Step::None => *address = further(*address, depth),
                        // It takes the place of an old argument.
                        Step::DecrementBefore if name == "move" && needed == 0 && depth > 0 => {
                            (address.step, needed) = (Step::None, 4);
                        }
                        Step::DecrementBefore => pushed = ty.bytes() as i64,
                        Step::IncrementAfter => pushed = -(ty.bytes() as i64),
                    }
                }
                _ => {}
            }
        }
        (depth, needed) = (depth + pushed, needed + pushed);
        block.instructions.push(instruction);
    }
    if !block.successors.is_empty() {
        drop(&mut depth, &mut block.instructions);
    }
}

pub fn finish(code: &mut Code, frame: &Frame) {
    let is_dynamic = code.is_dynamic;
    for &block in &code.order {
        follow_pushes(&mut code.blocks[block], !is_dynamic && code.outgoing_bytes == 0);
    }
    // The saved registers lie between the outgoing arguments and the slots.
    let below = frame.saved.first().map_or(0, |&(_, offset)| offset) as i64;
    let saved: u64 = frame.saved.iter().map(|it| saved_bytes(it.0)).sum();
    let above = (frame.size - saved) as i64 - below;
    let mut prologue = Vec::from_iter(move_stack(-above));
    prologue.extend(transfer_saved(frame, true).into_iter().chain(move_stack(-below)));
    prologue.extend(is_dynamic.then(|| copy(FRAME, STACK)));
    let mut epilogue = Vec::from_iter(is_dynamic.then(|| copy(STACK, FRAME)));
    epilogue.extend(
        move_stack(below).into_iter().chain(transfer_saved(frame, false)).chain(move_stack(above)),
    );
    code.wrap(prologue, &epilogue);
    code.rewrite(|instruction, out| match (&instruction.kind, as_advance(&instruction)) {
        (Kind::Return, _) => {
            let mnemonic = if instruction.operands.is_empty() { "rts" } else { "jmp" };
            out.push(Instruction { kind: Kind::Plain(mnemonic), ..instruction });
        }
        // Nothing that the coprocessor does may pass a change of its precision.
        _ if instruction.operands.last() == Some(&CONTROL) => {
            out.push(Instruction {
                reads: FLOATS.members,
                clobbers: FLOATS.members,
                ..instruction
            });
        }
        (_, Some((STACK, distance))) => {
            let earlier = out.pop_if(|last| matches!(as_advance(last), Some((STACK, _))));
            let earlier = earlier.as_ref().and_then(as_advance).map_or(0, |it| it.1);
            out.extend(move_stack(earlier + distance).map(|it| it.with(Effects::VOLATILE)));
        }
        _ => out.push(instruction),
    });
}
