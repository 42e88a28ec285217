//! Keeps a variable whose address is taken in a slot of its own until the address first gets away, so
//! that it can be promoted up to there.

use super::Context;
use super::edges::Incoming;
use crate::analysis::Flow;
use crate::ir::{Access, BlockId, Builder, ExitKind, Function, Op, Type, Value};
use std::collections::BTreeMap;

/// The most variables of one function, since each takes a walk through it.
const VARIABLES: usize = 16;

/// The type with which an instruction loads or stores the whole of a slot, if it names it only for that.
fn accessed_as(function: &Function, value: Value, slot: Value) -> Option<Type> {
    let (instruction, Op::Slot(id)) = (&function.values[value], &function.values[slot].op) else {
        return None;
    };
    let ty = match (&instruction.op, &instruction.operands[..]) {
        (op, _) if op.access()?.is_volatile => return None,
        (Op::Load(_), &[address]) if address == slot => instruction.ty,
        (Op::Store(_), &[address, stored]) if address == slot && stored != slot => {
            function.type_of(stored)
        }
        _ => return None,
    };
    (ty.bytes() == function.slots[*id].size).then_some(ty)
}

pub fn run(function: &mut Function, _: &mut Context) {
    let (flow, mut variables) = (Flow::of(function), BTreeMap::new());
    let may_repeat = flow.may_repeat();
    for &block in &flow.order {
        if function.blocks[block].exit.kind == ExitKind::Indirect {
            return;
        }
        for &value in &function.blocks[block].body {
            let instruction = &function.values[value];
            if matches!(&instruction.op, Op::Call(signature) if signature.returns_twice) {
                return;
            } else if let Some(&slot) = instruction.operands.first().filter(|_| may_repeat[block]) {
                variables.extend(accessed_as(function, value, slot).map(|ty| (slot, ty)));
            }
        }
    }
    variables.into_iter().take(VARIABLES).for_each(|(slot, ty)| localise(function, slot, ty));
}

fn localise(function: &mut Function, slot: Value, ty: Type) {
    let flow = Flow::of(function);
    let escape_in = |function: &Function, id: BlockId| {
        let block = &function.blocks[id];
        let escapes = |&value: &Value| {
            function.values[value].operands.contains(&slot)
                && accessed_as(function, value, slot) != Some(ty)
        };
        block.body.iter().position(escapes).or(block
            .exit
            .uses()
            .any(|used| used == slot)
            .then_some(block.body.len()))
    };
    let mut is_after = function.blocks.parallel(false);
    let mut pending: Vec<_> =
        flow.order.iter().copied().filter(|&block| escape_in(function, block).is_some()).collect();
    while let Some(block) = pending.pop() {
        let edges = function.blocks[block].exit.edges.iter();
        pending.extend(
            edges.map(|edge| edge.to).filter(|&to| !std::mem::replace(&mut is_after[to], true)),
        );
    }
    let before = Vec::from_iter(flow.order.iter().copied().filter(|&block| !is_after[block]));
    let may_repeat = flow.may_repeat();
    let gains = |&block: &BlockId| {
        may_repeat[block]
            && function.blocks[block]
                .body
                .iter()
                .any(|&value| accessed_as(function, value, slot).is_some())
    };
    let (Op::Slot(id), true) = (function.values[slot].op.clone(), before.iter().any(gains)) else {
        return;
    };
    let (early, access) =
        (function.slots.push(function.slots[id]), Access::aligned(function.slots[id].alignment));
    let (early, mut incoming) =
        (function.floating(Op::Slot(early), function.pointer), Incoming::of(function, &flow));
    let hand_over = |function: &mut Function, block: BlockId| {
        let mut builder = Builder { line: function.blocks[block].exit.line, function, block };
        let value = builder.load(ty, early, access);
        builder.store(slot, value, access);
    };
    for block in before {
        let escape = escape_in(function, block);
        let rest = escape.map(|position| function.blocks[block].body.split_off(position));
        for &value in &function.blocks[block].body {
            function.values[value]
                .operands
                .iter_mut()
                .filter(|operand| **operand == slot)
                .for_each(|operand| *operand = early);
        }
        if let Some(rest) = rest {
            hand_over(function, block);
            function.blocks[block].body.extend(rest);
            continue;
        }
        for position in 0..function.blocks[block].exit.edges.len() {
            if is_after[function.blocks[block].exit.edges[position].to] {
                let between = incoming.block_on(function, (block, position));
                hand_over(function, between);
            }
        }
    }
}
