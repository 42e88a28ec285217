//! Which physical registers are live where, and the removal of what writes only dead ones.

use super::{Area, Code, Effects, Instruction, Kind, RegisterFile, RegisterSet};
use crate::Table;
use crate::ir::BlockId;

/// The live registers of a function that has no virtual ones. A group is known by its first.
pub struct Live {
    /// At the start of each block.
    pub before: Table<BlockId, RegisterSet>,
    /// At its end.
    pub after: Table<BlockId, RegisterSet>,
}

impl Live {
    /// Those of a function, given the ones that matter once it has returned.
    pub fn of(code: &Code, at_return: RegisterSet) -> Self {
        let (flow, empty) = (code.flow(), code.blocks.parallel(RegisterSet::EMPTY));
        let (mut live, mut written) = (Self { before: empty.clone(), after: empty.clone() }, empty);
        for &block in &flow.order {
            for instruction in code.blocks[block].instructions.iter().rev() {
                live.before[block] = instruction.live_before(live.before[block]);
                written[block] = written[block] | instruction.written();
            }
        }
        let (mut pending, mut is_pending) = (flow.order.clone(), code.blocks.parallel(true));
        while let Some(block) = pending.pop() {
            is_pending[block] = false;
            let successors = code.blocks[block].successors.iter().map(|&next| live.before[next]);
            live.after[block] = successors.reduce(RegisterSet::with).unwrap_or(at_return);
            let before = live.before[block] | live.after[block] & !written[block];
            if std::mem::replace(&mut live.before[block], before) != before {
                let earlier = flow.predecessors[block].iter().copied();
                pending.extend(earlier.filter(|&it| !std::mem::replace(&mut is_pending[it], true)));
            }
        }
        live
    }

    /// The registers that are live after each instruction of a block.
    pub fn after_each(&self, code: &Code, block: BlockId) -> Vec<RegisterSet> {
        let instructions = code.blocks[block].instructions.iter().rev();
        let step = |live: &mut RegisterSet, instruction: &Instruction| {
            Some(std::mem::replace(live, instruction.live_before(*live)))
        };
        let mut sets = Vec::from_iter(instructions.scan(self.after[block], step));
        sets.reverse();
        sets
    }
}

/// Drops the instructions whose results nothing reads, and the spills that nothing loads.
pub fn sweep(code: &mut Code, file: &RegisterFile) {
    let is_spill_store =
        |it: &Instruction| matches!(it.kind, Kind::Spill(_)) && it.operands[0].is_read();
    let mut is_read = code.slots.parallel(false);
    for area in code.instructions().filter(|it| !is_spill_store(it)).flat_map(Instruction::areas) {
        if let Area::Slot(slot) = area {
            is_read[slot] = true;
        }
    }
    let allocated = RegisterSet::from_iter(file.order.iter().copied());
    let reserved =
        if code.is_dynamic { RegisterSet::only(file.frame_pointer) } else { RegisterSet::EMPTY };
    let live = Live::of(code, RegisterSet::EMPTY);
    for &block in &code.order {
        let (mut after, mut is_followed) = (live.after[block], false);
        let instructions = &mut code.blocks[block].instructions;
        instructions.reverse();
        instructions.retain(|instruction| {
            let written = instruction.written();
            let is_dead = match is_spill_store(instruction) {
                true => {
                    instruction.areas().all(|it| matches!(it, Area::Slot(slot) if !is_read[slot]))
                }
                false => {
                    written != RegisterSet::EMPTY
                        && written & (after | reserved | !allocated) == RegisterSet::EMPTY
                        && instruction.clobbers == RegisterSet::EMPTY
                        && Effects::LOADS.contains(instruction.effects)
                }
            };
            let is_kept = !is_dead || is_followed;
            if is_kept {
                after = instruction.live_before(after);
                is_followed = instruction.effects.contains(Effects::FOLLOWS);
            }
            is_kept
        });
        instructions.reverse();
    }
}
