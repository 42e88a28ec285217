//! Moves instructions between blocks: up from both arms of a branch, down into the arm that uses them.

use super::Context;
use super::edges::Incoming;
use super::replacements::Replacements;
use crate::Table;
use crate::analysis::{Dominators, Flow, Frequencies, Loops, can_trap};
use crate::ir::{BlockId, ExitKind, Function, Instruction, Op, Value};

/// The most instructions of a block, or blocks of a path, that are looked at.
const WINDOW: usize = 32;
/// An instruction sinks to a block that runs at most this share of the time.
const RARER: f32 = 0.7;

/// Does once what both arms of a branch start by doing, and makes one store of those that all the ways
/// into a block end with.
pub fn share(function: &mut Function, _: &mut Context) {
    let (flow, mut replacements) = (Flow::of(function), Replacements::default());
    for &block in flow.order.iter().rev() {
        let exit = &function.blocks[block].exit;
        let is_own = |to: BlockId| {
            flow.predecessors[to].len() == 1 && function.blocks[to].parameters.is_empty()
        };
        if exit.kind == ExitKind::Branch && exit.edges.iter().all(|edge| is_own(edge.to)) {
            hoist(function, block, &mut replacements);
        }
    }
    replacements.apply(function);
    let incoming = Incoming::of(function, &flow);
    for &block in &flow.order {
        for _ in 0..WINDOW {
            if merge_stores(function, block, &incoming).is_none() {
                break;
            }
        }
    }
}

/// The first instructions of a block that could come before all the others.
fn movable(function: &Function, block: BlockId) -> Vec<Value> {
    let (mut is_first, mut found) = (true, Vec::new());
    for &value in function.blocks[block].body.iter().take(WINDOW) {
        let op = &function.values[value].op;
        is_first &= !op.has_effects();
        if op.is_pure() && (is_first || !can_trap(function, value))
            || is_first && matches!(op, Op::Load(_))
        {
            found.push(value);
        }
        if matches!(op, Op::Call(_)) {
            break;
        }
    }
    found
}

fn hoist(function: &mut Function, block: BlockId, replacements: &mut Replacements) {
    let arms = [0, 1].map(|side| function.blocks[block].exit.edges[side].to);
    let [ones, mut others] = arms.map(|arm| movable(function, arm));
    for one in ones {
        others.iter().chain([&one]).for_each(|&value| replacements.update(function, value));
        let Instruction { op, ty, operands, .. } = &function.values[one];
        let is_twin = |&other: &Value| {
            let other = &function.values[other];
            (&other.op, &other.ty, &other.operands) == (op, ty, operands)
        };
        // Operands that both arms can use come from before the branch.
        let Some(position) = others.iter().position(is_twin) else { continue };
        let other = others.remove(position);
        for (arm, value) in arms.into_iter().zip([one, other]) {
            function.blocks[arm].body.retain(|&kept| kept != value);
        }
        function.blocks[block].body.push(one);
        replacements.insert(other, one);
    }
}

fn merge_stores(function: &mut Function, join: BlockId, incoming: &Incoming) -> Option<()> {
    let last_store = |&(from, _): &(BlockId, usize)| {
        let block = Some(&function.blocks[from])
            .filter(|block| block.exit.kind == ExitKind::Jump && from != join)?;
        let last = block
            .body
            .iter()
            .rev()
            .take(WINDOW)
            .find(|&&value| !function.values[value].op.is_pure())?;
        let instruction = &function.values[*last];
        let Op::Store(access) = instruction.op else { return None };
        (!access.is_volatile).then_some((
            from,
            *last,
            access,
            instruction.operands[0],
            instruction.operands[1],
        ))
    };
    let stores: Vec<_> = incoming.0[join].iter().map(last_store).collect::<Option<_>>()?;
    let [(_, first, mut access, address, stored), _, ..] = stores[..] else { return None };
    let ty = function.type_of(stored);
    if stores.iter().any(|&(.., other, value)| other != address || function.type_of(value) != ty) {
        return None;
    }
    for (from, store, own, _, stored) in stores {
        access = access.common(own);
        function.blocks[from].body.retain(|&value| value != store);
        function.blocks[from].exit.edges[0].arguments.push(stored);
    }
    let parameter = function.add_parameter(join, ty);
    (function.values[first].op, function.values[first].operands[1]) =
        (Op::Store(access), parameter);
    function.blocks[join].body.insert(0, first);
    Some(())
}

/// Moves each pure instruction down to the block that comes before all its uses, if that is rarer.
pub fn sink(function: &mut Function, _: &mut Context) {
    let flow = Flow::of(function);
    if flow.order.iter().flat_map(|&id| &function.blocks[id].body).any(|&it| function.is_fence(it))
    {
        return;
    }
    let dominators = Dominators::of(&flow);
    let loops = Loops::of(&flow, &dominators);
    let frequencies = Frequencies::of(function, &flow, &loops).blocks;
    let above =
        |block| std::iter::successors(Some(block), |&block| dominators.parent[block]).take(WINDOW);
    let mut needed: Table<Value, Option<BlockId>> = function.values.parallel(None);
    let need = |needed: &mut Option<BlockId>, block| {
        if *needed == Some(flow.order[0]) {
            return;
        }
        let common = needed.map_or(Some(block), |other| {
            above(block).find(|&above| dominators.dominates(above, other))
        });
        *needed = Some(common.unwrap_or(flow.order[0]));
    };
    let mut sunk = function.blocks.parallel(Vec::new());
    for &block in flow.order.iter().rev() {
        function.blocks[block].exit.uses().for_each(|used| need(&mut needed[used], block));
        let mut body = std::mem::take(&mut function.blocks[block].body);
        body.reverse();
        body.retain(|&value| {
            let instruction = &function.values[value];
            let lowest = needed[value].filter(|_| instruction.op.is_pure());
            let way = lowest
                .into_iter()
                .flat_map(above)
                .take_while(|&to| to != block && dominators.dominates(block, to));
            let mut way = way.filter(|&to| loops.innermost[to] == loops.innermost[block]);
            let to = way.find(|&to| frequencies[to] <= RARER * frequencies[block]);
            instruction
                .operands
                .iter()
                .for_each(|&used| need(&mut needed[used], to.unwrap_or(block)));
            to.inspect(|&to| sunk[to].push(value)).is_none()
        });
        body.reverse();
        function.blocks[block].body = body;
    }
    for &block in &flow.order {
        function.blocks[block].body.splice(0..0, sunk[block].iter().rev().copied());
    }
}

/// Gives each branch on a comparison of integers one of its own, in its block.
pub fn repeat_comparisons(function: &mut Function, _: &mut Context) {
    let order = Flow::of(function).order;
    let uses = function.use_counts(&order);
    for id in order {
        let block = &function.blocks[id];
        if let (ExitKind::Branch, &[test]) = (&block.exit.kind, &block.exit.operands[..])
            && function.as_relation(test, true).is_some()
            && (uses[test] > 1 || !block.body.contains(&test))
        {
            let copy = function.values.push(function.values[test].clone());
            function.blocks[id].body.push(copy);
            function.blocks[id].exit.operands[0] = copy;
        }
    }
}
