//! About how many machine instructions code comes to.

use crate::analysis::Flow;
use crate::ir::{Conversion, Function, Op, Value};

/// The instructions of a call, besides one for each argument.
pub const CALL: usize = 3;

pub fn block_size(function: &Function, body: &[Value]) -> usize {
    let size = |&value: &Value| match function.values[value].op {
        Op::Call(_) => CALL + function.values[value].operands.len() - 1,
        Op::CopyMemory(..) | Op::ClearMemory(..) => 2 * CALL,
        Op::Copy | Op::Result(_) | Op::Convert(Conversion::Truncate | Conversion::SignExtend) => 0,
        _ => 1,
    };
    body.iter().map(size).sum()
}

pub fn function_size(function: &Function, flow: &Flow) -> usize {
    let blocks = flow.order.iter().map(|&block| &function.blocks[block]);
    blocks.map(|block| block_size(function, &block.body) + block.exit.edges.len() / 2).sum()
}
