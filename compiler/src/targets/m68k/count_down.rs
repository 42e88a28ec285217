//! Ends loops that count down to -1 with `dbra`.

use super::mnemonics::{change, parts};
use super::registers::is_data;
use super::sizes::bytes;
use crate::Table;
use crate::ir::{BlockId, Type};
use crate::machine::{Code, Effects, Instruction, Kind, Operand, Register};

/// The most instructions that a `dbra` is sure to reach back over, each as long as any can be.
const REACH: usize = 0x8000 / 24;
/// The most instructions between a decrement and its test.
const DISTANCE: usize = 32;
/// The bytes of a loop within which every branch is short.
const SHORT_LOOP: u64 = 126;

/// The position of a block's conditional branch back to a loop's start, and that of the start in the order.
fn back_branch(
    code: &Code,
    positions: &Table<BlockId, usize>,
    block: BlockId,
    mnemonic: &str,
) -> Option<(usize, usize)> {
    let instructions = &code.blocks[block].instructions;
    let branch = instructions.iter().rposition(|it| it.mnemonic() == mnemonic)?;
    let &Operand::Label(start) = instructions[branch].operands.last()? else { return None };
    (positions[start] <= positions[block]).then_some((branch, positions[start]))
}

fn positions(code: &Code) -> Table<BlockId, usize> {
    let mut positions = code.blocks.parallel(0);
    code.order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    positions
}

/// The position of the decrement that a comparison with -1 tests, with the counter and its type.
fn decrement(instructions: &[Instruction]) -> Option<(usize, Register, Type)> {
    let (test, body) = instructions.split_last()?;
    let (("cmp", ty), &[Operand::Integer(-1), Operand::Register(counter, _)]) =
        (parts(test), &test.operands[..])
    else {
        return None;
    };
    let is_about = |it: &Instruction| (it.read() | it.written()).contains(counter);
    let distance = body.iter().rev().take(DISTANCE).position(is_about)?;
    let position = body.len() - 1 - distance;
    let is_decrement = match (parts(&body[position]), &body[position].operands[..]) {
        (("subq", own), [Operand::Integer(1), _]) | (("add", own), [Operand::Integer(-1), _]) => {
            own == ty
        }
        _ => false,
    };
    let is_tied = instructions[position + 1].effects.contains(Effects::FOLLOWS);
    let is_counter = body[position].operands.last() == Some(&Operand::update(counter));
    (is_decrement && is_counter && !is_tied && is_data(counter) && ty != Type::I8)
        .then_some((position, counter, ty))
}

/// Joins a decrement, a comparison with -1 and a branch back.
pub fn use_dbra(code: &mut Code) {
    let (positions, mut counts) = (positions(code), vec![0]);
    for &block in &code.order {
        let weight = |it: &Instruction| match &it.kind {
            Kind::Inline(assembly) if !assembly.template.trim().is_empty() => REACH,
            _ => 1,
        };
        counts.push(
            counts[counts.len() - 1]
                + 1
                + code.blocks[block].instructions.iter().map(weight).sum::<usize>(),
        );
    }
    for (own, block) in code.order.clone().into_iter().enumerate() {
        let Some((branch, start)) = back_branch(code, &positions, block, "jne") else { continue };
        let instructions = &mut code.blocks[block].instructions;
        let found =
            decrement(&instructions[..branch]).filter(|_| counts[own + 1] - counts[start] < REACH);
        let Some((position, counter, ty)) = found else { continue };
        let (counter, mut looping) = (Operand::update(counter), instructions[branch].clone());
        let (label, line) = (looping.operands[0], looping.line);
        change(&mut looping, "dbra", [counter, label]);
        // The upper word is counted each time that the lower runs out.
        let upper = [
            Instruction::new("clr.w", [counter]),
            Instruction::new("subq.l", [Operand::Integer(1), counter]),
            Instruction::new("jcc", [label]).with(Effects::ENDS_BLOCK | Effects::FOLLOWS),
        ];
        let upper =
            upper.into_iter().filter(|_| ty == Type::I32).map(|it| Instruction { line, ..it });
        instructions.splice(branch - 1..=branch, [looping].into_iter().chain(upper));
        instructions.remove(position);
    }
}

/// Starts each short loop so that its `dbra` is at 4n+2, where a 68020 takes a clock less.
pub fn align_dbra(code: &mut Code) {
    let (positions, mut settled) = (positions(code), 0);
    for own in 0..code.order.len() {
        let block = code.order[own];
        let Some((branch, start)) = back_branch(code, &positions, block, "dbra") else { continue };
        let is_innermost = start >= std::mem::replace(&mut settled, own + 1);
        let blocks = code.order[start..own].iter().map(|&it| &code.blocks[it]);
        let earlier = blocks.flat_map(|it| &it.instructions);
        let body =
            earlier.chain(&code.blocks[block].instructions[..branch]).take(SHORT_LOOP as usize);
        let Some(length @ ..SHORT_LOOP) =
            body.map(bytes).sum::<Option<u64>>().filter(|_| is_innermost && start > 0)
        else {
            continue;
        };
        code.order[start..=own].iter().for_each(|&it| code.blocks[it].alignment = 0);
        if length % 4 == 2 {
            code.blocks[code.order[start]].alignment = 4;
        } else {
            let before = &mut code.blocks[code.order[start - 1]].instructions;
            let line = before.last().map_or(code.line, |last| last.line);
            let padding = [
                Instruction::new(".balignw", [Operand::Word("4,0x284c")]),
                Instruction::new("move.l", [Operand::Word("%a4,%a4")]),
            ];
            before.extend(padding.map(|it| Instruction { line, ..it }));
        }
    }
}
