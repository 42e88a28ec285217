//! Puts blocks in order, and adds the jumps that the order needs.

use super::{Code, Effects, Habits, Instruction, InstructionSet, Kind, Operand, Place};
use crate::Table;
use crate::analysis::{Dominators, Flow, Loops};
use crate::ir::BlockId;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most empty blocks in a row that an edge skips. Some loops are empty all the way round.
const SKIP_LIMIT: usize = 64;
/// A block that runs less often than this in a call is given no copy of the one that it jumps to.
const RARELY: f32 = 0.1;
/// From this frequency on, what is only jumped to is aligned.
const OFTEN: f32 = 2.0;

/// Adds the jumps that the order of a function's blocks needs, and drops those that cannot be reached.
pub fn order_blocks(code: &mut Code, target: &dyn InstructionSet) {
    skip_empty_blocks(code);
    let (flow, mut is_listed) = (code.flow(), code.blocks.parallel(false));
    let listed = code.order.iter().chain(&flow.order).copied();
    code.order = listed
        .filter(|&id| flow.reaches(id) && !std::mem::replace(&mut is_listed[id], true))
        .collect();
    for position in 0..code.order.len() {
        let (next, block) =
            (code.order.get(position + 1).copied(), &mut code.blocks[code.order[position]]);
        if block.branches() && Some(block.successors[0]) == next {
            let (branch, otherwise) =
                (block.instructions.last_mut().expect("it branches"), block.successors[1]);
            if target.invert(branch) {
                branch.retarget(block.successors[0], otherwise);
                block.successors.swap(0, 1);
                block.probability = 1.0 - block.probability;
            }
        }
        let falls = block.branches() || block.falls();
        if let Some(&successor) =
            block.successors.last().filter(|&&successor| falls && Some(successor) != next)
        {
            block.instructions.push(target.jump(successor));
        }
    }
    // A label that nothing reaches is still defined.
    let unreached: Vec<_> = code.blocks.ids().filter(|&block| !flow.reaches(block)).collect();
    let labels: Vec<_> = unreached
        .into_iter()
        .flat_map(|block| std::mem::take(&mut code.blocks[block].labels))
        .collect();
    code.blocks[code.order[0]].labels.extend(labels);
}

fn skip_empty_blocks(code: &mut Code) {
    let skip = |&block: &BlockId| match code.blocks[block].successors[..] {
        [next] if code.blocks[block].instructions.is_empty() => Some(next),
        _ => None,
    };
    let destination = |block| {
        std::iter::successors(Some(block), skip)
            .take(SKIP_LIMIT)
            .last()
            .filter(|end| skip(end).is_none())
            .unwrap_or(block)
    };
    let destinations: crate::Table<BlockId, BlockId> = code.blocks.ids().map(destination).collect();
    for id in code.blocks.ids() {
        let block = &mut code.blocks[id];
        block.successors.iter_mut().for_each(|successor| *successor = destinations[*successor]);
        for operand in block.instructions.last_mut().into_iter().flat_map(|last| &mut last.operands)
        {
            if let Operand::Label(label) = operand {
                *label = destinations[*label];
            }
        }
        let labels = std::mem::take(&mut block.labels);
        code.blocks[destinations[id]].labels.extend(labels);
    }
}

/// Lets each block fall into its likeliest successor, after Pettis and Hansen's "Profile Guided Code
/// Positioning". What is cold comes last.
pub fn reorder_blocks(code: &mut Code, habits: &Habits) {
    skip_empty_blocks(code);
    let flow = code.flow();
    let loops = Loops::of(&flow, &Dominators::of(&flow));
    code.blocks[flow.order[0]].is_cold = false;
    for &block in &flow.order[1..] {
        let mut earlier = flow.predecessors[block]
            .iter()
            .filter(|&&before| flow.position[before] < flow.position[block]);
        code.blocks[block].is_cold |= earlier.all(|&before| code.blocks[before].is_cold);
    }
    let (next, heads) = chains(code, &flow, &loops, habits);
    // A chain is ready once a block that leads to it is placed. The deepest in loops goes first.
    let mut is_ready = code.blocks.parallel(false);
    let mut ready = BinaryHeap::from([(true, 0, Reverse(0), flow.order[0])]);
    is_ready[flow.order[0]] = true;
    code.order.clear();
    while let Some((.., head)) = ready.pop() {
        for id in std::iter::successors(Some(head), |&id| next[id]) {
            code.order.push(id);
            for head in code.blocks[id].successors.iter().map(|&to| heads[to]) {
                let rank = (
                    !code.blocks[head].is_cold,
                    loops.depth(head),
                    Reverse(flow.position[head]),
                    head,
                );
                ready.extend((!std::mem::replace(&mut is_ready[head], true)).then_some(rank));
            }
        }
    }
}

/// The block that each falls into, and the first of the chain that each is in.
fn chains(
    code: &Code,
    flow: &Flow,
    loops: &Loops,
    habits: &Habits,
) -> (Table<BlockId, Option<BlockId>>, Table<BlockId, BlockId>) {
    let mut edges = Vec::new();
    for &from in &flow.order {
        let block = &code.blocks[from];
        for &to in block.successors.iter().filter(|&&to| code.blocks[to].is_cold == block.is_cold) {
            let is_forward = flow.position[to] > flow.position[from];
            let may_fall = !habits.keeps_loops_whole || loops.depth(to) >= loops.depth(from);
            // A branch that goes round stays at the bottom of its loop. A jump costs more than a branch.
            if block.branches() && is_forward && may_fall {
                edges.push((block.frequency_to(to), from, to));
            } else if block.falls() && block.successors.len() == 1 {
                edges.push((2.0 * block.frequency, from, to));
            }
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut next, mut is_entered) = (code.blocks.parallel(None), code.blocks.parallel(false));
    // The other end of the chain, for a block at either end of one.
    let mut ends: Table<BlockId, BlockId> = code.blocks.ids().collect();
    for (_, from, to) in edges {
        if next[from].is_none() && !is_entered[to] && ends[from] != to {
            let (first, last) = (ends[from], ends[to]);
            (next[from], is_entered[to], ends[first], ends[last]) = (Some(to), true, last, first);
        }
    }
    let mut heads = ends;
    for &head in flow.order.iter().filter(|&&id| !is_entered[id]) {
        std::iter::successors(Some(head), |&id| next[id]).for_each(|id| heads[id] = head);
    }
    (next, heads)
}

/// Replaces a jump to a block of at most `limit` instructions with a copy of it, if that needs no jump in
/// its turn. A return stands for an epilogue of that length.
pub fn duplicate_tails(code: &mut Code, limit: usize, epilogue: usize) {
    skip_empty_blocks(code);
    for position in 0..code.order.len() {
        let (id, next) = (code.order[position], code.order.get(position + 1).copied());
        let (block, &[to]) = (&code.blocks[id], &code.blocks[id].successors[..]) else { continue };
        let (tail, frequency) = (&code.blocks[to], block.frequency);
        if Some(to) == next
            || to == id
            || frequency < RARELY
            || !block.falls()
            || tail.instructions.len() > limit
        {
            continue;
        }
        let length = |instruction: &Instruction| match instruction.kind {
            Kind::Plain(_) if !instruction.effects.contains(Effects::CALLS) => 1,
            Kind::Return => epilogue,
            _ => limit + 1,
        };
        let gains = match tail.branches() {
            true => {
                next.is_some_and(|next| tail.successors.contains(&next))
                    || tail
                        .successors
                        .iter()
                        .any(|&on| tail.frequency_to(on) > 0.8 * tail.frequency)
            }
            false => !tail.falls(),
        };
        if gains && tail.instructions.iter().map(length).sum::<usize>() <= limit {
            let mut tail = tail.clone();
            // What is known of its addresses may be for another turn of a loop.
            tail.instructions
                .iter_mut()
                .filter(|it| matches!(it.place, Place::Known(_)))
                .for_each(|it| it.place = Place::Unknown);
            code.blocks[to].frequency = (tail.frequency - frequency).max(0.0);
            let block = &mut code.blocks[id];
            block.instructions.extend(tail.instructions);
            (block.successors, block.probability) = (tail.successors, tail.probability);
        }
    }
}

/// Aligns the blocks of a finished function that are jumped to much more often than they are fallen into.
/// It takes those that are jumped back to if `loops`, and otherwise those that nothing falls into.
pub fn align_blocks(code: &mut Code, alignment: u64, loops: bool) {
    let (mut is_placed, mut from_below) = (code.blocks.parallel(false), code.blocks.parallel(0.0));
    for &id in &code.order {
        is_placed[id] = true;
        let block = &code.blocks[id];
        block
            .successors
            .iter()
            .filter(|&&to| is_placed[to])
            .for_each(|&to| from_below[to] += block.frequency_to(to));
    }
    for pair in code.order.windows(2) {
        let (before, id) = (&code.blocks[pair[0]], pair[1]);
        let fallen = if before.successors.contains(&id) { before.frequency_to(id) } else { 0.0 };
        let block = &mut code.blocks[id];
        let suits = if loops {
            from_below[id] >= OFTEN.max(3.0 * fallen)
        } else {
            fallen == 0.0 && block.frequency >= OFTEN
        };
        if suits && !block.is_cold {
            block.alignment = block.alignment.max(alignment);
        }
    }
}
