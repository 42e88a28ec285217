//! Calls after which a function has nothing left to do.

use super::Context;
use super::replacements::Replacements;
use crate::analysis::{Aliases, Flow, Object, can_trap};
use crate::ir::{
    Binary, BlockId, Builder, ExitKind, Function, Linkage, Op, Overflow, Place, Value,
};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The most instructions between a call and the return that are looked at.
const WINDOW: usize = 8;

/// A call in a block that then returns.
struct Tail {
    block: BlockId,
    /// The call's position in the block.
    position: usize,
    /// What is returned.
    returned: Vec<Value>,
}

/// Whether a function's frame can be given up before a call.
fn is_frame_free(function: &Function, flow: &Flow, context: &Context) -> bool {
    let bodies = flow.order.iter().flat_map(|&block| function.blocks[block].body.iter().copied());
    let is_tied = |value: Value| match &function.values[value].op {
        Op::Call(signature) => signature.returns_twice,
        op => matches!(op, Op::Allocate | Op::ReturnAddress | Op::IncomingArea | Op::VariadicArea),
    };
    !function.signature.is_variadic
        && !function
            .signature
            .parameters
            .iter()
            .any(|passed| matches!(passed.place, Place::Copied { .. }))
        && !function.operands_in(&flow.order).chain(bodies).any(is_tied)
        && !Aliases::of(function, flow, context.module)
            .escaped()
            .iter()
            .any(|object| matches!(object, Object::Slot(_)))
}

/// The last call of a block, if only pure instructions and a return follow it.
fn tail(function: &Function, block: BlockId) -> Option<Tail> {
    let (body, exit) = (&function.blocks[block].body, &function.blocks[block].exit);
    let returned = match (&exit.kind, &exit.edges[..]) {
        (ExitKind::Return, _) => exit.operands.to_vec(),
        (ExitKind::Jump, [edge]) => {
            let next = Some(&function.blocks[edge.to])
                .filter(|next| next.body.is_empty() && next.exit.kind == ExitKind::Return)?;
            next.exit.operands.iter().map(|&value| next.given(edge, value)).collect()
        }
        _ => return None,
    };
    let is_idle = |value: Value| {
        let op = &function.values[value].op;
        matches!(op, Op::Result(_)) || op.is_pure() && !can_trap(function, value)
    };
    let position = (0..body.len()).rev().take(WINDOW).find(|&position| !is_idle(body[position]))?;
    matches!(function.values[body[position]].op, Op::Call(_)).then_some(Tail {
        block,
        position,
        returned,
    })
}

impl Tail {
    fn call(&self, function: &Function) -> Value {
        function.blocks[self.block].body[self.position]
    }

    /// Whether what the call gives is returned as it is.
    fn is_plain(&self, function: &Function) -> bool {
        let (call, Op::Call(signature)) =
            (self.call(function), &function.values[self.call(function)].op)
        else {
            return false;
        };
        let is_passed_on = |(&value, own): (&Value, _)| {
            let instruction = &function.values[value];
            match instruction.op {
                Op::Result(_) => {
                    instruction.operands[0] == call
                        && signature.results.contains(own)
                        && signature.results.len() == self.returned.len()
                }
                _ => instruction.op == Op::Undefined,
            }
        };
        let in_order = (0..).zip(&self.returned).all(|(number, &value)| !matches!(function.values[value].op, Op::Result(own) if own != number));
        in_order && self.returned.iter().zip(&function.signature.results).all(is_passed_on)
    }

    /// The operator that joins the call's one result to other values, to give what is returned.
    fn accumulator(&self, function: &Function) -> Option<Binary> {
        let ([returned], [result, rest @ ..]) =
            (&self.returned[..], &function.blocks[self.block].body[self.position + 1..])
        else {
            return None;
        };
        let Op::Binary(operator @ (Binary::Add | Binary::Multiply), _) =
            function.values[*returned].op
        else {
            return None;
        };
        let mut last =
            Some(*result).filter(|&result| function.values[result].op == Op::Result(0))?;
        let mut chain = FxHashSet::from_iter([last]);
        for &value in rest {
            let instruction = &function.values[value];
            match Vec::from_iter(
                instruction.operands.iter().filter(|operand| chain.contains(operand)),
            )[..]
            {
                [] => {}
                [&only]
                    if only == last
                        && matches!(instruction.op, Op::Binary(own, _) if own == operator) =>
                {
                    last = value;
                    chain.insert(value);
                }
                _ => return None,
            }
        }
        (last == *returned && function.type_of(last).is_integer()).then_some(operator)
    }
}

/// Makes a loop of a function's last calls of itself, also where their results are added to or multiplied.
pub fn make_loops(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let is_own = |tail: &Tail| {
        let call = tail.call(function);
        function.callee(call) == Some(function.symbol)
            && function.values[call].op == Op::Call(function.signature.clone())
    };
    let mut tails: Vec<_> =
        flow.order.iter().filter_map(|&block| tail(function, block)).filter(is_own).collect();
    let operator = tails.iter().find_map(|tail| tail.accumulator(function));
    tails.retain(|tail| {
        tail.is_plain(function) || operator.is_some() && tail.accumulator(function) == operator
    });
    if tails.is_empty()
        || context.module.symbols[function.symbol].linkage == Linkage::Weak
        || !is_frame_free(function, &flow, context)
    {
        return;
    }
    // What `restrict` promises holds for one call.
    function.restricted.clear();
    function
        .values
        .iter_mut()
        .filter_map(|instruction| instruction.op.access_mut())
        .for_each(|access| access.promise = None);
    let (entry, header) = (function.entry(), function.add_block());
    let total = operator.map(|operator| {
        let ty = function.signature.results[0].ty;
        (
            operator,
            function.add_value(Op::Parameter, ty, &[], function.line),
            function.integer(ty, (operator == Binary::Multiply).into()),
        )
    });
    let mut results = Replacements::default();
    for tail in &tails {
        let call = function.blocks[tail.block].body.remove(tail.position);
        let mut arguments = function.values[call].operands[1..].to_vec();
        for value in function.blocks[tail.block].body.split_off(tail.position) {
            match &mut function.values[value].op {
                Op::Result(_) => {
                    let unknown = function.floating(Op::Undefined, function.type_of(value));
                    results.insert(value, total.map_or(unknown, |(_, total, _)| total));
                    continue;
                }
                Op::Binary(_, overflow) => *overflow = Overflow::Wraps,
                _ => {}
            }
            function.blocks[tail.block].body.push(value);
        }
        arguments.extend(total.map(|_| tail.returned[0]));
        Builder { line: function.values[call].line, function, block: tail.block }
            .jump(header, &arguments);
    }
    for &block in &flow.order {
        let exit = &function.blocks[block].exit;
        if let (Some((operator, total, _)), ExitKind::Return) = (total, &exit.kind) {
            let (returned, line) = (exit.operands[0], exit.line);
            function.blocks[block].exit.operands[0] =
                Builder { function, block, line }.binary(operator, total, returned);
        }
    }
    results.apply(function);
    function.blocks[header] = std::mem::take(&mut function.blocks[entry]);
    let parameters = function.blocks[header].parameters.clone();
    let mut arguments = Vec::from_iter(
        parameters.iter().map(|&old| function.add_parameter(entry, function.type_of(old))),
    );
    function.blocks[header].parameters.extend(total.map(|(_, total, _)| total));
    arguments.extend(total.map(|(.., first)| first));
    Builder { line: function.line, function, block: entry }.jump(header, &arguments);
}

/// Marks each last call that the target can make as a jump, and has its block return at once.
pub fn mark(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let mut tails: Vec<_> = flow.order.iter().filter_map(|&block| tail(function, block)).collect();
    tails.retain(|tail| {
        let call = &function.values[tail.call(function)];
        matches!(&call.op, Op::Call(signature) if signature.stack_bytes == 0 && !signature.is_variadic)
            && tail.is_plain(function)
            && context.target.can_jump_to(function, context.module, call.operands[0])
    });
    if tails.is_empty() || !is_frame_free(function, &flow, context) {
        return;
    }
    for tail in tails {
        let call = tail.call(function);
        if let Op::Call(signature) = &mut function.values[call].op {
            Arc::make_mut(signature).is_jump = true;
        }
        function.blocks[tail.block].body.truncate(tail.position + 1);
        let nothing = Vec::from_iter(
            tail.returned
                .iter()
                .map(|&value| function.floating(Op::Undefined, function.type_of(value))),
        );
        Builder { line: function.values[call].line, function, block: tail.block }.exit(
            ExitKind::Return,
            &nothing,
            Vec::new(),
        );
    }
}
