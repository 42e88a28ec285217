//! Branches on each comparison of a condition in turn, since making a truth of one takes longer.

use crate::Table;
use crate::analysis::Flow;
use crate::ir::{Binary, Builder, ExitKind, Function, Op, Value};
use crate::passes::Context;

/// How far a condition is followed.
const DEPTH: u32 = 6;

/// Adds the instructions of a condition to `parts`, if it is made of comparisons that have no other use.
fn gather(
    function: &Function,
    uses: &Table<Value, u32>,
    value: Value,
    depth: u32,
    parts: &mut Vec<Value>,
) -> bool {
    let made = &function.values[value];
    parts.push(value);
    uses[value] == 1
        && match made.op {
            Op::Compare(_) => true,
            Op::Binary(Binary::And | Binary::Or, _) if depth < DEPTH => {
                made.operands.iter().all(|&part| gather(function, uses, part, depth + 1, parts))
            }
            _ => false,
        }
}

pub fn split_conditions(function: &mut Function, _: &mut Context) {
    let mut pending = Flow::of(function).order;
    let uses = function.use_counts(&pending);
    while let Some(block) = pending.pop() {
        let (own, mut parts) = (&function.blocks[block], Vec::new());
        let (ExitKind::Branch, &[condition]) = (&own.exit.kind, &own.exit.operands[..]) else {
            continue;
        };
        let (&Op::Binary(operator, _), &[first, second]) =
            (&function.values[condition].op, &function.values[condition].operands[..])
        else {
            continue;
        };
        if !gather(function, &uses, condition, 0, &mut parts)
            || !parts.iter().all(|it| own.body.contains(it))
        {
            continue;
        }
        parts.clear();
        gather(function, &uses, second, 0, &mut parts);
        let (rest, line, is_cold) = (
            function.add_block(),
            function.blocks[block].exit.line,
            function.blocks[block].is_cold,
        );
        let body = std::mem::take(&mut function.blocks[block].body)
            .into_iter()
            .filter(|&it| it != condition);
        (function.blocks[rest].body, function.blocks[block].body) =
            body.partition(|it| parts.contains(it));
        function.blocks[rest].is_cold = is_cold;
        let [then, otherwise] =
            [0, 1].map(|position| function.blocks[block].exit.edges[position].clone());
        Builder { function, block: rest, line }.branch(second, then.clone(), otherwise.clone());
        let mut builder = Builder { function, block, line };
        match operator {
            Binary::And => builder.branch(first, rest, otherwise),
            _ => builder.branch(first, then, rest),
        }
        pending.extend([block, rest]);
    }
}
