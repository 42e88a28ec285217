//! Shrink-wrapping: makes a function's frame only on the paths that need it.

use super::{Area, Block, Code, Effects, Instruction, Kind, RegisterFile, RegisterSet};
use crate::Table;
use crate::analysis::{Dominators, Flow};
use crate::ir::BlockId;
use rustc_hash::FxHashMap;

/// What stands for the prologue until the target adds that.
const MARK: &str = ".prologue_here";
/// The most instructions from a block to the return, for it to be copied for the paths without a frame.
const TAIL_LIMIT: usize = 10;
/// The most tries at a place for the prologue.
const TRIES: usize = 8;
/// The prologue stays at the start unless it would run less often than this.
const WORTH: f32 = 0.9;

fn needs_frame(instruction: &Instruction, file: &RegisterFile) -> bool {
    let own = file.preserved | RegisterSet::only(file.stack_pointer);
    instruction.effects.contains(Effects::CALLS)
        || matches!(instruction.kind, Kind::Inline(_))
        || instruction.areas().any(|area| area != Area::Incoming)
        || (instruction.read() | instruction.written()) & own != RegisterSet::EMPTY
}

/// The blocks that can be reached from `start`, itself only by way of others, without passing any that `is_barred`.
fn reached(
    code: &Code,
    start: BlockId,
    is_barred: impl Fn(BlockId) -> bool,
) -> Table<BlockId, bool> {
    let (mut is_reached, mut pending) = (code.blocks.parallel(false), vec![start]);
    while let Some(block) = pending.pop() {
        let next = code.blocks[block].successors.iter().copied().filter(|&it| !is_barred(it));
        pending.extend(next.filter(|&it| !std::mem::replace(&mut is_reached[it], true)));
    }
    is_reached
}

/// The block before which the prologue can go, if that is not the first. It dominates all that it leads
/// to, but for those that `may_share` with the paths that have no frame.
fn start_of_frame(
    code: &Code,
    file: &RegisterFile,
    flow: &Flow,
    may_share: impl Fn(BlockId) -> bool,
) -> Option<BlockId> {
    let is_needy =
        |&block: &BlockId| code.blocks[block].instructions.iter().any(|it| needs_frame(it, file));
    if code.is_dynamic
        || code.is_reentered
        || code.signature.is_variadic
        || is_needy(&flow.order[0])
    {
        return None;
    }
    let mut framed = Vec::from_iter(flow.order.iter().copied().filter(is_needy));
    let (mut start, dominators) = (*framed.first()?, Dominators::of(flow));
    for _ in 0..TRIES {
        for block in framed {
            while !dominators.dominates(start, block) {
                start = dominators.parent[start]?;
            }
        }
        let is_reached = reached(code, start, &may_share);
        framed = flow
            .order
            .iter()
            .copied()
            .filter(|&it| is_reached[it] && !dominators.dominates(start, it))
            .collect();
        if is_reached[start] {
            framed.push(dominators.parent[start]?);
        } else if framed.is_empty() {
            return Some(start)
                .filter(|&start| start != flow.order[0] && code.blocks[start].frequency < WORTH);
        }
    }
    None
}

/// Whether each block can do without the frame.
pub fn frameless_blocks(code: &Code, file: &RegisterFile) -> Table<BlockId, bool> {
    let Some(start) = start_of_frame(code, file, &code.flow(), |_| false) else {
        return code.blocks.parallel(false);
    };
    let is_framed = reached(code, start, |_| false);
    code.blocks.ids().map(|block| block != start && !is_framed[block]).collect()
}

/// Gives the paths that need no frame their own copies of the short ends that they share with the others.
pub fn separate_returns(code: &mut Code, file: &RegisterFile) {
    let (flow, mut lengths) = (code.flow(), code.blocks.parallel(None));
    for &id in flow.order.iter().rev() {
        let block = &code.blocks[id];
        let rest: Option<usize> = block.successors.iter().map(|&next| lengths[next]).sum();
        let is_plain = |length: &usize| {
            *length <= TAIL_LIMIT
                && block.labels.is_empty()
                && !block.jumps_indirectly()
                && !block.instructions.iter().any(|it| needs_frame(it, file))
        };
        lengths[id] = rest.map(|rest| rest + block.instructions.len().max(1)).filter(is_plain);
    }
    let Some(start) = start_of_frame(code, file, &flow, |block| lengths[block].is_some()) else {
        return;
    };
    let (is_framed, is_bare) =
        (reached(code, start, |_| false), reached(code, flow.order[0], |it| it == start));
    let mut copies = FxHashMap::default();
    for &block in flow.order.iter().filter(|&&it| is_framed[it] && is_bare[it]) {
        let copy = Block { frequency: 0.0, ..code.blocks[block].clone() };
        copies.insert(block, code.blocks.push(copy));
    }
    for &block in flow.order.iter().filter(|&&it| is_bare[it] || it == flow.order[0]) {
        let from = copies.get(&block).copied().unwrap_or(block);
        for next in code.blocks[from].successors.clone() {
            if let Some(&copy) =
                copies.get(&next).filter(|_| code.blocks[from].successors.contains(&next))
            {
                let (frequency, whole) =
                    (code.blocks[from].frequency_to(next), code.blocks[next].frequency);
                code.blocks[copy].frequency += frequency;
                code.blocks[next].frequency = (whole - frequency).max(whole / 100.0);
                code.blocks[from].redirect(next, copy);
            }
        }
    }
    code.order = code.flow().order;
}

/// Marks the place of the prologue, and what runs without the frame.
pub fn shrink_wrap(code: &mut Code, file: &RegisterFile) {
    separate_returns(code, file);
    let is_frameless = frameless_blocks(code, file);
    code.order = code.flow().order;
    for &block in code.order.iter().filter(|&&block| is_frameless[block]) {
        let instructions = code.blocks[block].instructions.iter_mut();
        let affected =
            instructions.filter(|it| it.kind == Kind::Return || it.areas().next().is_some());
        affected.for_each(|instruction| instruction.effects |= Effects::FRAMELESS);
    }
    if let Some(&start) = code.order.iter().find(|&&block| !is_frameless[block]) {
        let mark = Instruction::new(MARK, []).with(Effects::VOLATILE);
        code.blocks[start].instructions.insert(0, Instruction { line: code.line, ..mark });
    }
}

impl Code {
    /// Puts a prologue where the frame is first needed, and an epilogue before each return after that.
    pub fn wrap(&mut self, prologue: Vec<Instruction>, epilogue: &[Instruction]) {
        let mut is_marked = false;
        self.rewrite(|instruction, out| match instruction.kind {
            Kind::Plain(MARK) => {
                out.extend_from_slice(&prologue);
                is_marked = true;
            }
            Kind::Return if !instruction.effects.contains(Effects::FRAMELESS) => {
                out.extend(epilogue.iter().cloned().chain([instruction]));
            }
            _ => out.push(instruction),
        });
        if !is_marked {
            self.prepend(prologue);
        }
    }
}
