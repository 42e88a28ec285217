//! Lets blocks that end with the same instructions share them.

use super::{Block, Code, Effects, Instruction, Kind, Place, Register};
use crate::ir::BlockId;
use std::collections::BTreeMap;

/// The fewest instructions that are worth a block of their own.
const FEWEST: usize = 3;
/// The most earlier blocks that one is compared with.
const COMPARED: usize = 8;

fn are_alike(a: &Instruction, b: &Instruction) -> bool {
    !matches!(a.kind, Kind::Inline(_))
        && (&a.kind, &a.operands, a.effects, a.reads, a.clobbers)
            == (&b.kind, &b.operands, b.effects, b.reads, b.clobbers)
}

/// How many instructions at the ends of two blocks can be shared.
fn shared(a: &[Instruction], b: &[Instruction]) -> usize {
    let alike = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| are_alike(a, b)).count();
    let tied = a[a.len() - alike..].iter().take_while(|it| it.effects.contains(Effects::FOLLOWS));
    alike - tied.count()
}

/// Merges the ends of blocks that go to the same place, of those that run less often than `ceiling`.
/// Registers are physical, and the frame is laid out. What is pushed in a block is dropped in it, so a
/// block that moves the stack pointer stays whole.
pub fn merge_tails(code: &mut Code, stack_pointer: Register, ceiling: f32) {
    let mut groups = BTreeMap::<BlockId, Vec<BlockId>>::new();
    for &id in &code.order {
        let block = &code.blocks[id];
        let is_level = block.instructions.iter().all(|it| !it.written().contains(stack_pointer));
        if let ([next], true) = (
            &block.successors[..],
            is_level && block.falls() && block.frequency < ceiling && !block.is_scheduled,
        ) {
            groups.entry(*next).or_default().push(id);
        }
    }
    for (next, mut group) in groups {
        for position in 1..group.len() {
            let own = group[position];
            let length = |&other: &usize| {
                shared(&code.blocks[own].instructions, &code.blocks[group[other]].instructions)
            };
            let earlier = (position.saturating_sub(COMPARED)..position)
                .filter(|&it| code.blocks[group[it]].successors == [next]);
            let Some((other, length @ FEWEST..)) =
                earlier.map(|it| (it, length(&it))).max_by_key(|it| it.1)
            else {
                continue;
            };
            if length < code.blocks[group[other]].instructions.len() {
                let head = &mut code.blocks[group[other]];
                let instructions = head.instructions.split_off(head.instructions.len() - length);
                let (frequency, is_cold) = (head.frequency, head.is_cold);
                let tail = code.blocks.push(Block {
                    instructions,
                    successors: vec![next],
                    frequency,
                    is_cold,
                    ..Block::default()
                });
                code.blocks[std::mem::replace(&mut group[other], tail)].successors = vec![tail];
            }
            let block = &mut code.blocks[own];
            block.instructions.truncate(block.instructions.len() - length);
            block.successors = vec![group[other]];
            let (frequency, is_cold) = (block.frequency, block.is_cold);
            let tail = &mut code.blocks[group[other]];
            (tail.frequency, tail.is_cold) = (tail.frequency + frequency, tail.is_cold && is_cold);
            tail.instructions.iter_mut().for_each(|instruction| instruction.place = Place::Unknown);
        }
    }
    code.order = code.flow().order;
}
