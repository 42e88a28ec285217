//! Moves each load down to its only use, past the stores that cannot change it, so that it can be an operand.

use crate::analysis::{Aliases, Flow};
use crate::ir::{Function, Op};
use crate::passes::Context;

/// The most instructions that a load passes.
const DISTANCE: usize = 48;

pub fn sink(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let (aliases, uses) =
        (Aliases::of(function, &flow, context.module), function.use_counts(&flow.order));
    for block in flow.order {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        for position in (0..body.len()).rev() {
            let load = body[position];
            let is_plain =
                matches!(function.values[load].op, Op::Load(access) if !access.is_volatile);
            let Some(location) =
                (is_plain && uses[load] == 1).then(|| aliases.read_by(function, load)).flatten()
            else {
                continue;
            };
            let is_user = |&value: &_| function.values[value].operands.contains(&load);
            let stops = |value: &_| {
                is_user(value)
                    || matches!(
                        function.values[*value].op,
                        Op::Call(_) | Op::Assembly(_) | Op::RestoreStack
                    )
                    || aliases.may_write(function, *value, &location)
            };
            let passed = body[position + 1..].iter().take(DISTANCE).position(stops);
            if let Some(passed) = passed.filter(|passed| is_user(&body[position + 1 + passed])) {
                body[position..=position + passed].rotate_left(1);
            }
        }
        function.blocks[block].body = body;
    }
}
