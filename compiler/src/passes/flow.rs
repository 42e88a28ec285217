//! Tidies control flow.

use super::Context;
use super::replacements::Replacements;
use crate::Table;
use crate::analysis::Flow;
use crate::ir::{Block, BlockId, Edge, ExitKind, Function, Op, Value};
use rustc_hash::FxHashMap;

/// The most parameters of an empty block that is skipped.
const PASSED_ON: usize = 16;

pub fn run(function: &mut Function, _: &mut Context) {
    decide_exits(function);
    skip_empty_blocks(function);
    decide_exits(function);
    let flow = Flow::of(function);
    let mut replacements = Replacements::default();
    drop_trivial_parameters(function, &flow, &mut replacements);
    join_blocks(function, &flow, &mut replacements);
    replacements.apply(function);
}

/// Makes a jump of each exit that can take only one edge.
fn decide_exits(function: &mut Function) {
    for id in function.blocks.ids() {
        let exit = &function.blocks[id].exit;
        let constant = exit.operands.first().and_then(|&operand| function.as_integer(operand));
        let taken = match (&exit.kind, constant) {
            (ExitKind::Branch, Some(condition)) => usize::from(condition == 0),
            (ExitKind::Switch(cases), Some(value)) => {
                cases.iter().position(|&case| case == value).unwrap_or(cases.len())
            }
            (ExitKind::Branch | ExitKind::Switch(_), _)
                if exit.edges.iter().all(|edge| *edge == exit.edges[0]) =>
            {
                0
            }
            _ => continue,
        };
        function.blocks[id].exit.keep_only(taken);
    }
}

fn skip_empty_blocks(function: &mut Function) {
    let order = Flow::of(function).order;
    let is_bare = |block: &Block| {
        block.body.is_empty()
            && block.exit.kind == ExitKind::Jump
            && block.label.is_none()
            && !block.is_cold
    };
    let mut is_empty: Table<BlockId, bool> = function.blocks.iter().map(is_bare).collect();
    // A block's parameters must not be needed after it.
    if order[1..].iter().any(|&id| is_empty[id] && !function.blocks[id].parameters.is_empty()) {
        let mut uses = function.use_counts(&order);
        for &id in &order {
            let block = &function.blocks[id];
            let own =
                || block.exit.uses().filter(|&value| function.values[value].op == Op::Parameter);
            own().for_each(|value| uses[value] -= 1);
            is_empty[id] &= block.parameters.len() <= PASSED_ON
                && block.parameters.iter().all(|&value| uses[value] == 0);
            own().for_each(|value| uses[value] += 1);
        }
    }
    // Later blocks come first, so that a chain of empty ones is followed once.
    for id in order.into_iter().rev() {
        for index in 0..function.blocks[id].exit.edges.len() {
            let edge = &function.blocks[id].exit.edges[index];
            if is_empty[edge.to] {
                let next = &function.blocks[edge.to];
                let Edge { to, arguments } = &next.exit.edges[0];
                let arguments = arguments.iter().map(|&value| next.given(edge, value)).collect();
                function.blocks[id].exit.edges[index] = Edge { to: *to, arguments };
            }
        }
    }
}

/// Drops each parameter that is only ever given one value, or itself, or the same as another.
fn drop_trivial_parameters(function: &mut Function, flow: &Flow, replacements: &mut Replacements) {
    let mut incoming: Table<BlockId, Vec<&Edge>> = function.blocks.parallel(Vec::new());
    let edges = flow.order.iter().flat_map(|&block| &function.blocks[block].exit.edges);
    edges.filter(|edge| !edge.arguments.is_empty()).for_each(|edge| incoming[edge.to].push(edge));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &flow.order[1..] {
            for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
                let mut sources = incoming[block]
                    .iter()
                    .map(|edge| replacements.resolve(edge.arguments[index]))
                    .filter(|&source| source != parameter);
                let only = sources.next().filter(|&first| sources.all(|other| other == first));
                if let Some(only) = only.filter(|_| replacements.resolve(parameter) == parameter) {
                    replacements.insert(parameter, only);
                    has_changed = true;
                }
            }
        }
    }
    for &block in
        flow.order[1..].iter().filter(|&&block| function.blocks[block].parameters.len() > 1)
    {
        let mut seen = FxHashMap::default();
        for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
            if replacements.resolve(parameter) == parameter {
                let sources =
                    incoming[block].iter().map(|edge| replacements.resolve(edge.arguments[index]));
                let first = *seen.entry(Vec::from_iter(sources)).or_insert(parameter);
                replacements.insert(parameter, first);
            }
        }
    }
    function.retain_parameters(&flow.order, |parameter: Value| {
        replacements.resolve(parameter) == parameter
    });
}

/// Appends each block that has one way in to the block that jumps there.
fn join_blocks(function: &mut Function, flow: &Flow, replacements: &mut Replacements) {
    for &id in &flow.order {
        while let (ExitKind::Jump, [Edge { to, arguments }]) =
            (&function.blocks[id].exit.kind, &function.blocks[id].exit.edges[..])
            && flow.predecessors[*to].len() == 1
        {
            let (to, arguments) = (*to, arguments.clone());
            let next = std::mem::take(&mut function.blocks[to]);
            next.parameters
                .into_iter()
                .zip(arguments)
                .for_each(|(parameter, argument)| replacements.insert(parameter, argument));
            let block = &mut function.blocks[id];
            block.body.extend(next.body);
            (block.exit, block.is_cold) = (next.exit, block.is_cold || next.is_cold);
        }
        let block = &function.blocks[id];
        let is_fatal = block.exit.kind == ExitKind::Unreachable
            && block.body.iter().any(|&value| matches!(function.values[value].op, Op::Call(_)));
        function.blocks[id].is_cold |= is_fatal && id != function.entry();
    }
}
