//! Makes a copy of a small loop for each way of a branch that goes the same way in every turn.

use super::copy::{copy_loop, jump};
use super::nest::{Loop, Nest};
use super::tidy;
use super::unroll::GROWTH;
use crate::ir::{BlockId, Edge, ExitKind, Function, Op};
use crate::passes::{Context, Level};

/// The largest loop that is copied at `-O2`, and at `-O3`.
const LARGEST: [usize; 2] = [32, 80];
/// The most branches that are taken out of one loop.
const ROUNDS: usize = 2;

pub fn run(function: &mut Function, context: &mut Context) {
    let (largest, mut room) = (LARGEST[usize::from(context.level == Level::Most)], GROWTH);
    for _ in 0..ROUNDS {
        let (Some(nest), before) = (Nest::of(function, context), room) else { return };
        for shape in nest.loops.iter().filter(|shape| shape.height == 0) {
            if let Some(size) = shape.size(function).filter(|&size| size <= largest.min(room))
                && !shape.calls(function)
                && let Some(block) = steady_branch(function, &nest, shape)
            {
                room -= size;
                unswitch(function, shape, block);
            }
        }
        if !tidy(function, context, room < before) {
            return;
        }
    }
}

/// A block of every turn that branches on a value from outside, or on a comparison of such integers.
fn steady_branch(function: &Function, nest: &Nest, shape: &Loop) -> Option<BlockId> {
    let own = shape.values(function);
    shape.blocks.iter().copied().find(|&block| {
        let exit = &function.blocks[block].exit;
        exit.kind == ExitKind::Branch && nest.is_always_passed(shape, block) && {
            let condition = &function.values[exit.operands[0]];
            !own.contains(&exit.operands[0])
                || matches!(condition.op, Op::Compare(relation) if !relation.is_float())
                    && !condition.operands.iter().any(|used| own.contains(used))
        }
    })
}

fn unswitch(function: &mut Function, shape: &Loop, block: BlockId) {
    let exit = function.blocks[block].exit.clone();
    let (copy, _) = copy_loop(function, shape);
    let index = shape.blocks.iter().position(|&other| other == block).expect("it is in the loop");
    for (position, block) in [block, copy.blocks[index]].into_iter().enumerate() {
        jump(function, block, function.blocks[block].exit.edges[position].clone());
    }
    let (condition, entry) =
        (function.values[exit.operands[0]].clone(), shape.entry.edge(function).clone());
    let mut before = shape.before(function);
    let condition = match condition.op {
        Op::Compare(_) => before.push(condition.op, condition.ty, &condition.operands),
        _ => exit.operands[0],
    };
    before.branch(condition, entry.clone(), Edge { to: copy.header, ..entry });
}
