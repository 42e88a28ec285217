//! Regroups chains of one integer operator, so that the terms that are ready last are joined last.

use super::Context;
use super::replacements::{Fate, Replacements, rewrite_block};
use crate::analysis::Flow;
use crate::ir::{Binary, Function, Instruction, Op, Value};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most terms of a chain.
const TERMS: usize = 16;
/// When a value that comes round a loop is taken to be ready, so that its own chain stays short.
const CARRIED: u32 = 6;

fn operator(instruction: &Instruction) -> Option<Binary> {
    let Op::Binary(operator @ (Binary::Add | Binary::And | Binary::Or | Binary::Xor), _) =
        instruction.op
    else {
        return None;
    };
    instruction.ty.is_integer().then_some(operator)
}

pub fn run(function: &mut Function, context: &mut Context) {
    let (flow, mut replacements) = (Flow::of(function), Replacements::default());
    let (uses, multiply) = (function.use_counts(&flow.order), context.target.costs().multiply);
    for &block in &flow.order {
        let is_header = flow.predecessors[block]
            .iter()
            .any(|&from| flow.position[from] >= flow.position[block]);
        let parameters = function.blocks[block].parameters.iter();
        // When each value of the block is ready, and the operator that each is an operand of.
        let mut ready: FxHashMap<Value, u32> =
            parameters.map(|&parameter| (parameter, u32::from(is_header) * CARRIED)).collect();
        let mut users = FxHashMap::default();
        for &value in &function.blocks[block].body {
            let instruction = &function.values[value];
            let is_access = matches!(instruction.op, Op::Load(_) | Op::Store(_));
            let operands = instruction.operands.iter().enumerate();
            users.extend(operands.map(|(position, &operand)| {
                (operand, (operator(instruction), is_access && position == 0))
            }));
        }
        rewrite_block(function, block, &mut replacements, |builder, value| {
            let function = &*builder.function;
            let (instruction, time) =
                (&function.values[value], |value: &Value| ready.get(value).copied().unwrap_or(0));
            let latency = match instruction.op {
                Op::Load(_) => 2,
                Op::Binary(Binary::Multiply, _) => multiply,
                _ => 1,
            };
            let (old_time, own) = (
                instruction.operands.iter().map(time).max().unwrap_or(0) + latency,
                operator(instruction),
            );
            let is_link = |term: Value| {
                ready.contains_key(&term)
                    && uses.get(crate::Id::index(term)) == Some(&1)
                    && operator(&function.values[term]) == own
            };
            let (user, is_address) = users.get(&value).copied().unwrap_or_default();
            let (mut terms, mut pending) = (BinaryHeap::new(), Vec::new());
            if own.is_some() && !is_address && (user != own || uses[value] > 1) {
                pending.extend(instruction.operands.iter().copied());
            }
            while let Some(term) = pending.pop() {
                match is_link(term) && terms.len() + pending.len() < TERMS {
                    true => pending.extend(function.values[term].operands.iter().copied()),
                    false => terms.push(Reverse((time(&term), term))),
                }
            }
            ready.insert(value, old_time);
            let (Some(own), true) =
                (own, terms.len() > 2 && join(terms.clone(), |a, _| a).0 < old_time)
            else {
                return Fate::Kept;
            };
            let (time, sum) = join(terms, |a, b| builder.binary(own, a, b));
            ready.insert(sum, time);
            Fate::Replaced(sum)
        });
    }
    replacements.apply(function);
}

/// Joins the two terms that are ready first until one is left, and returns that with its time.
fn join(
    mut terms: BinaryHeap<Reverse<(u32, Value)>>,
    mut both: impl FnMut(Value, Value) -> Value,
) -> (u32, Value) {
    loop {
        let Reverse(first) = terms.pop().expect("a chain has terms");
        let Some(Reverse((time, second))) = terms.pop() else { return first };
        terms.push(Reverse((time + 1, both(first.1, second))));
    }
}
