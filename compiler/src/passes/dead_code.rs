//! Drops instructions and parameters whose values reach no effect.

use super::Context;
use crate::analysis::Flow;
use crate::ir::{Function, Op, Purity};

pub fn run(function: &mut Function, context: &mut Context) {
    let is_idle = |value| {
        let facts = function.callee(value).map(|callee| context.module.symbols[callee].facts);
        facts.is_some_and(|facts| facts.always_returns && facts.purity < Purity::Writes)
    };
    let order = Flow::of(function).order;
    let (mut pending, sources) =
        (function.blocks[function.entry()].parameters.clone(), function.sources(&order));
    for block in order.iter().map(|&block| &function.blocks[block]) {
        pending.extend(
            block
                .body
                .iter()
                .filter(|&&value| function.values[value].op.has_effects() && !is_idle(value))
                .chain(&block.exit.operands),
        );
    }
    let mut is_live = function.values.parallel(false);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_live[value], true) {
            let instruction = &function.values[value];
            pending.extend(if instruction.op == Op::Parameter {
                &sources[value][..]
            } else {
                &instruction.operands
            });
        }
    }
    function.retain_parameters(&order, |value| is_live[value]);
    order.iter().for_each(|&block| function.blocks[block].body.retain(|&value| is_live[value]));
}
