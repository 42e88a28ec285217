//! Jump threading: an edge that decides the branch of the small block that it leads to gets a copy of
//! that block with no branch.

use super::edges::{Incoming, Variable};
use super::size::block_size;
use super::{Context, Level};
use crate::analysis::{Flow, Ranges, Shortcut};
use crate::ir::{BlockId, ExitKind, Function, Op, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most instructions in a block that is copied, where size matters and where it does not.
const LARGEST: [usize; 2] = [1, 8];
/// The most parameters of such a block.
const PARAMETERS: usize = 32;

/// For each value of a block that is copied, what it is in that block and in each copy.
type Versions = FxHashMap<Value, FxHashMap<BlockId, Value>>;

pub fn run(function: &mut Function, context: &mut Context) {
    let (flow, largest) = (Flow::of(function), LARGEST[usize::from(context.level >= Level::Speed)]);
    let mut can_copy = function.blocks.parallel(false);
    for &id in &flow.order {
        let (block, before) = (&function.blocks[id], &flow.predecessors[id]);
        let is_unique = |&value: &Value| match &function.values[value].op {
            Op::Call(signature) => signature.returns_twice,
            op => matches!(op, Op::Assembly(_)),
        };
        can_copy[id] = matches!(block.exit.kind, ExitKind::Branch | ExitKind::Switch(_))
            && before.len() > 1
            && before.iter().all(|&from| flow.position[from] < flow.position[id])
            && block.label.is_none()
            && block.parameters.len() <= PARAMETERS
            && block_size(function, &block.body) <= largest
            && !block.body.iter().any(is_unique);
    }
    if !can_copy.contains(&true) {
        return;
    }
    let ranges = Ranges::with_shortcuts(function, &flow, context.module, |block| can_copy[block]);
    let mut copies = BTreeMap::new();
    for Shortcut { from, edge, next_edge } in ranges.shortcuts {
        let original = function.blocks[from].exit.edges[edge].to;
        let copy = *copies.entry((original, next_edge)).or_insert_with(|| function.add_block());
        function.blocks[from].exit.edges[edge].to = copy;
    }
    let mut versions = Versions::default();
    for (&(original, edge), &copy) in &copies {
        fill(function, original, edge, copy, &mut versions);
    }
    if !versions.is_empty() {
        repair(function, versions);
    }
}

/// Makes `copy` do what `original` does, and then take its edge at `position`.
fn fill(
    function: &mut Function,
    original: BlockId,
    position: usize,
    copy: BlockId,
    versions: &mut Versions,
) {
    let source = &function.blocks[original];
    let (parameters, body) = (source.parameters.clone(), source.body.clone());
    let (edge, line, is_cold) =
        (source.exit.edges[position].clone(), source.exit.line, source.is_cold);
    let mut copies = FxHashMap::default();
    for parameter in parameters {
        copies.insert(parameter, function.add_parameter(copy, function.type_of(parameter)));
    }
    for value in body {
        let mut instruction = function.values[value].clone();
        instruction
            .operands
            .iter_mut()
            .for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
        copies.insert(value, function.values.push(instruction));
        function.blocks[copy].body.push(copies[&value]);
    }
    let arguments =
        Vec::from_iter(edge.arguments.iter().map(|value| *copies.get(value).unwrap_or(value)));
    function.blocks[copy].is_cold = is_cold;
    crate::ir::Builder { function, block: copy, line }.jump(edge.to, &arguments);
    for (value, new) in copies {
        versions.entry(value).or_default().extend([(original, value), (copy, new)]);
    }
}

/// Gives each use of a value that has been copied the version that reaches it.
fn repair(function: &mut Function, versions: Versions) {
    let flow = Flow::of(function);
    let incoming = Incoming::of(function, &flow);
    let variable = |(value, made)| (value, Variable::new(function.type_of(value), made));
    let mut variables: FxHashMap<_, _> = versions.into_iter().map(variable).collect();
    // The arguments that are added on the way are right already.
    let counts = |&block: &BlockId| {
        Vec::from_iter(function.blocks[block].exit.edges.iter().map(|edge| edge.arguments.len()))
    };
    let counts: Vec<_> = flow.order.iter().map(counts).collect();
    for (&block, counts) in flow.order.iter().zip(counts) {
        let mut reaching = |function: &mut Function, used: Value| {
            variables
                .get_mut(&used)
                .map_or(used, |variable| variable.after(function, &incoming, block))
        };
        for value in function.blocks[block].body.clone() {
            for position in 0..function.values[value].operands.len() {
                function.values[value].operands[position] =
                    reaching(function, function.values[value].operands[position]);
            }
        }
        for position in 0..function.blocks[block].exit.operands.len() {
            function.blocks[block].exit.operands[position] =
                reaching(function, function.blocks[block].exit.operands[position]);
        }
        for (edge, position) in counts
            .into_iter()
            .enumerate()
            .flat_map(|(edge, count)| (0..count).map(move |position| (edge, position)))
        {
            let used = function.blocks[block].exit.edges[edge].arguments[position];
            function.blocks[block].exit.edges[edge].arguments[position] = reaching(function, used);
        }
    }
}
