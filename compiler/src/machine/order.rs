//! Puts blocks in order, and adds the jumps that the order needs.

use super::{Code, Effects, InstructionSet, Operand};
use crate::analysis::{Dominators, Flow, Loops};
use crate::ir::BlockId;
use std::collections::BinaryHeap;

/// The most empty blocks in a row that an edge skips. Some loops are empty all the way round.
const SKIP_LIMIT: usize = 64;

/// Orders a function's blocks: loops in one piece, and cold blocks last.
pub fn order_blocks(code: &mut Code, target: &dyn InstructionSet) {
    skip_empty_blocks(code);
    let flow = code.flow();
    code.order = choose_order(code, &flow);
    raise_back_edges(code, &flow);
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
        let falls = block.branches()
            || block
                .instructions
                .last()
                .is_none_or(|last| !last.effects.contains(Effects::ENDS_BLOCK));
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

/// A block comes after the warm ones that lead forward to it. Of those that could come next, the
/// deepest in loops does, and then the one that has just become possible.
fn choose_order(code: &mut Code, flow: &Flow) -> Vec<BlockId> {
    let loops = Loops::of(flow, &Dominators::of(flow));
    let mut waiting = code.blocks.parallel(0);
    code.blocks[flow.order[0]].is_cold = false;
    for &block in &flow.order[1..] {
        let earlier = flow.predecessors[block]
            .iter()
            .filter(|&&before| flow.position[before] < flow.position[block]);
        let warm = earlier.clone().filter(|&&before| !code.blocks[before].is_cold).count();
        code.blocks[block].is_cold |= warm == 0;
        waiting[block] = if code.blocks[block].is_cold { earlier.count() } else { warm };
    }
    let (mut order, mut ready) = (Vec::new(), BinaryHeap::from([(true, 0, (0, 0), flow.order[0])]));
    while let Some((is_warm, .., block)) = ready.pop() {
        order.push(block);
        let successors = &code.blocks[block].successors;
        for (rank, &next) in successors.iter().rev().enumerate() {
            let is_cold = code.blocks[next].is_cold;
            if flow.position[block] < flow.position[next] && (is_warm || is_cold) {
                waiting[next] -= 1;
                ready.extend(
                    (waiting[next] == 0)
                        .then(|| (!is_cold, loops.depth(next), (order.len(), rank), next)),
                );
            }
        }
    }
    order
}

/// Moves a block that only leads from a loop's last branch to its start to before that start, which
/// saves a jump each time round.
fn raise_back_edges(code: &mut Code, flow: &Flow) {
    let mut raised = code.blocks.parallel(None);
    let mut is_raised = code.blocks.parallel(false);
    for pair in code.order.windows(2) {
        let (latch, block) = (&code.blocks[pair[0]], &code.blocks[pair[1]]);
        if let ([header], [only]) = (&block.successors[..], &flow.predecessors[pair[1]][..])
            && *only == pair[0]
            && latch.branches()
            && block.is_cold == code.blocks[*header].is_cold
            && flow.position[*header] < flow.position[pair[1]]
        {
            raised[*header]
                .replace(pair[1])
                .into_iter()
                .for_each(|earlier| is_raised[earlier] = false);
            is_raised[pair[1]] = true;
        }
    }
    let kept = code.order.iter().filter(|&&block| !is_raised[block]);
    code.order = kept.flat_map(|&block| raised[block].into_iter().chain([block])).collect();
}
