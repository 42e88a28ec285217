//! Moves the step of a variable past the uses of its old value, so that the two can share a register.

use super::Context;
use crate::analysis::Flow;
use crate::ir::{Binary, Function, Op, Value};
use rustc_hash::FxHashMap;

pub fn run(function: &mut Function, _: &mut Context) {
    for block in Flow::of(function).order {
        let is_step = |value: Value| {
            let made = &function.values[value];
            matches!(made.op, Op::Binary(Binary::Add, _))
                && function.as_integer(made.operands[1]).is_some()
                && function.values[made.operands[0]].op == Op::Parameter
        };
        // Each waits for its first use, and its position keeps the order fixed.
        let (mut waiting, mut body) = (FxHashMap::<Value, usize>::default(), Vec::new());
        let own = &function.blocks[block];
        for (position, &value) in own.body.iter().enumerate() {
            let made = &function.values[value];
            body.extend(made.operands.iter().copied().filter(|it| waiting.remove(it).is_some()));
            // What lived through a call instead might need a saved register.
            if matches!(made.op, Op::Call(_)) && own.exit.edges.is_empty() {
                release(&mut waiting, &mut body);
            }
            match is_step(value) {
                true => _ = waiting.insert(value, position),
                false => body.push(value),
            }
        }
        // The step that a branch tests comes last, so that its condition codes can serve.
        let test = own.exit.operands.first().and_then(|tested| body.pop_if(|last| last == tested));
        let test = test.filter(|&test| {
            let is_comparison = matches!(function.values[test].op, Op::Compare(_));
            body.extend((!is_comparison).then_some(test));
            is_comparison
        });
        let is_tested = |last: &mut Value| {
            is_step(*last) && test.is_some_and(|it| function.values[it].operands.contains(last))
        };
        let counter = body.pop_if(is_tested);
        release(&mut waiting, &mut body);
        body.extend(counter.into_iter().chain(test));
        function.blocks[block].body = body;
    }
}

fn release(waiting: &mut FxHashMap<Value, usize>, body: &mut Vec<Value>) {
    let mut steps = Vec::from_iter(waiting.drain());
    steps.sort_by_key(|&(_, position)| position);
    body.extend(steps.into_iter().map(|(step, _)| step));
}
