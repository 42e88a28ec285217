//! Makes one block of an inner loop, for a target whose branches are dear and whose loads cannot fault.
//!
//! Every block's work is done in each turn. A *mask*, all ones or zero, says whether the block would have
//! run: it chooses among the values of a join, and sends a store that is not wanted to the function's sink.

use super::Context;
use crate::analysis::{Dominators, Flow, Frequencies, LoopId, Loops};
use crate::ir::{Binary, BlockId, Builder, Edge, ExitKind, Function, Op, Relation, Type, Value};
use rustc_hash::FxHashMap;

/// The most blocks and instructions in a loop that is tried.
const MOST_BLOCKS: usize = 24;
const MOST_INSTRUCTIONS: usize = 240;
/// How many times longer an instruction takes among branches than in one block, where turns overlap.
const OVERLAP: f32 = 2.5;
/// The work of making a block's mask.
const MASK: f32 = 1.5;

/// `None` is all ones.
type Mask = Option<Value>;

pub fn run(function: &mut Function, context: &mut Context) {
    let flow = Flow::of(function);
    let dominators = Dominators::of(&flow);
    let loops = Loops::of(&flow, &dominators);
    let mut members = loops.all.parallel(Some(Vec::new()));
    loops.all.iter().filter_map(|own| own.parent).for_each(|outer: LoopId| members[outer] = None);
    for &block in &flow.order {
        loops.innermost[block]
            .and_then(|id| members[id].as_mut())
            .into_iter()
            .for_each(|all| all.push(block));
    }
    let candidates = Vec::from_iter(
        members.iter().flatten().filter(|blocks| (2..=MOST_BLOCKS).contains(&blocks.len())),
    );
    if candidates.is_empty() {
        return;
    }
    let frequencies = Frequencies::of(function, &flow, &loops);
    for blocks in candidates {
        if is_worthwhile(function, &flow, &frequencies, blocks, context).is_some_and(|it| it) {
            flatten(function, &dominators, blocks);
        }
    }
}

/// `None` if the loop cannot be made one block.
fn is_worthwhile(
    function: &Function,
    flow: &Flow,
    frequencies: &Frequencies,
    blocks: &[BlockId],
    context: &Context,
) -> Option<bool> {
    let costs = context.target.costs();
    let cost = |&value: &Value| match &function.values[value].op {
        Op::Load(access) if !access.is_volatile => Some(2.0),
        Op::Store(access)
            if !access.is_volatile
                && u64::from(access.alignment)
                    >= function.type_of(function.values[value].operands[1]).bytes() =>
        {
            Some(4.0)
        }
        Op::Assembly(assembly) if !assembly.has_effects() => Some(1.0),
        Op::Result(_) => Some(0.0),
        Op::Binary(Binary::Multiply, _) => Some(costs.multiply as f32),
        Op::Binary(operator, _) if operator.is_float() && function.type_of(value) == Type::F64 => {
            Some(7.0)
        }
        op => op.is_pure().then_some(1.0),
    };
    let (mut whole, mut usual, mut size) = (0.0, 0.0, 0);
    for &id in blocks {
        let (block, share) =
            (&function.blocks[id], frequencies.blocks[id] / frequencies.blocks[blocks[0]]);
        let is_forward = |edge: &Edge| {
            edge.to == blocks[0]
                || !blocks.contains(&edge.to)
                || flow.position[edge.to] > flow.position[id]
        };
        if block.is_cold
            || block.label.is_some()
            || !matches!(block.exit.kind, ExitKind::Jump | ExitKind::Branch)
            || !block.exit.edges.iter().all(is_forward)
        {
            return None;
        }
        let work: f32 = block.body.iter().map(cost).sum::<Option<_>>()?;
        let selects = if id == blocks[0] {
            0
        } else {
            block.parameters.len() * (flow.predecessors[id].len() - 1)
        };
        let stays = block.exit.kind == ExitKind::Branch
            && block.exit.edges.iter().all(|edge| blocks.contains(&edge.to));
        whole += work + MASK + selects as f32;
        usual +=
            share * (OVERLAP * (work + 1.0) + if stays { costs.branch as f32 * 0.6 } else { 0.0 });
        size += block.body.len();
    }
    let leaves = blocks
        .iter()
        .flat_map(|&id| &function.blocks[id].exit.edges)
        .any(|edge| !blocks.contains(&edge.to));
    Some(leaves && size <= MOST_INSTRUCTIONS && whole < usual)
}

fn either(builder: &mut Builder, ways: &[(Mask, Edge)]) -> Mask {
    let masks: Vec<_> = ways.iter().map(|(mask, _)| *mask).collect::<Option<_>>()?;
    masks.into_iter().reduce(|a, b| builder.binary(Binary::Or, a, b))
}

/// The argument at a position of the one of `ways` that is taken.
fn chosen(builder: &mut Builder, ways: &[(Mask, Edge)], position: usize) -> Value {
    let arguments = || ways.iter().map(|(mask, edge)| (*mask, edge.arguments[position]));
    let count = |value| arguments().filter(|&(_, own)| own == value).count();
    let usual = arguments()
        .map(|(_, value)| value)
        .max_by_key(|&value| count(value))
        .expect("there is a way");
    let others = arguments().filter(|&(_, value)| value != usual);
    others.fold(usual, |rest, (mask, value)| {
        mask.map_or(value, |mask| builder.select(mask, value, rest))
    })
}

/// The first of a loop's `blocks` that dominates the one at `index`, and from which every way leads there.
fn twin(
    function: &Function,
    dominators: &Dominators,
    blocks: &[BlockId],
    index: usize,
) -> Option<usize> {
    let mut is_sure = vec![false; blocks.len()];
    is_sure[index] = true;
    for earlier in (0..index).rev() {
        let leads_there = |edge: &Edge| {
            blocks[1..].iter().position(|&own| own == edge.to).is_some_and(|to| is_sure[to + 1])
        };
        is_sure[earlier] = function.blocks[blocks[earlier]].exit.edges.iter().all(leads_there);
    }
    (0..index)
        .find(|&earlier| is_sure[earlier] && dominators.dominates(blocks[earlier], blocks[index]))
}

/// Appends an instruction of a block that runs under a mask.
fn append(builder: &mut Builder, value: Value, mask: Mask) {
    if let (Op::Store(_), Some(mask)) = (&builder.function.values[value].op, mask) {
        let sink = builder.function.sink();
        let address = builder.select(mask, builder.function.values[value].operands[0], sink);
        builder.function.values[value].operands[0] = address;
    }
    builder.function.blocks[builder.block].body.push(value);
}

fn flatten(function: &mut Function, dominators: &Dominators, blocks: &[BlockId]) {
    let twins: Vec<_> =
        (0..blocks.len()).map(|index| twin(function, dominators, blocks, index)).collect();
    let (header, mut masks) = (blocks[0], Vec::<Mask>::new());
    let (mut ways, mut exits) = (FxHashMap::<BlockId, Vec<(Mask, Edge)>>::default(), Vec::new());
    let mut builder = Builder { line: function.blocks[header].exit.line, function, block: header };
    for (&id, twin) in blocks.iter().zip(twins) {
        let block = &mut builder.function.blocks[id];
        let (body, exit) = (std::mem::take(&mut block.body), std::mem::take(&mut block.exit));
        let parameters =
            if id == header { Vec::new() } else { std::mem::take(&mut block.parameters) };
        let entering = ways.remove(&id).unwrap_or_default();
        let mask = twin.map_or_else(|| either(&mut builder, &entering), |twin| masks[twin]);
        masks.push(mask);
        for (position, parameter) in parameters.into_iter().enumerate() {
            let value = chosen(&mut builder, &entering, position);
            let instruction = &mut builder.function.values[parameter];
            (instruction.op, instruction.operands) = (Op::Copy, [value][..].into());
            append(&mut builder, parameter, None);
        }
        body.into_iter().for_each(|value| append(&mut builder, value, mask));
        builder.line = exit.line;
        let holds = exit.operands.first().map(|&condition| {
            let ty = builder.function.type_of(condition);
            let truth = match builder.function.as_relation(condition, true) {
                Some(_) => condition,
                None => {
                    let zero = builder.integer(ty, 0);
                    builder.compare(Relation::NotEqual, condition, zero)
                }
            };
            let zero = builder.integer(Type::I32, 0);
            builder.binary(Binary::Subtract, zero, truth)
        });
        for (side, edge) in exit.edges.into_iter().enumerate() {
            let own = holds.map(|holds| {
                if side == 0 { holds } else { builder.with_constant(Binary::Xor, holds, -1) }
            });
            let both = mask.zip(own).map(|(mask, own)| builder.binary(Binary::And, mask, own));
            let list = if blocks.contains(&edge.to) {
                ways.entry(edge.to).or_default()
            } else {
                &mut exits
            };
            list.push((both.or(mask).or(own), edge));
        }
    }
    let returning = ways.remove(&header).unwrap_or_default();
    let again = either(&mut builder, &returning).expect("the loop has a way out");
    let positions = 0..builder.function.blocks[header].parameters.len();
    let mut onward = (
        again,
        Edge {
            to: header,
            arguments: positions.map(|at| chosen(&mut builder, &returning, at)).collect(),
        },
    );
    // After the loop, the masks say which way it was left.
    let (_, last) = exits.pop().expect("the loop has a way out");
    for (mask, edge) in exits {
        let next = builder.function.add_block();
        builder.branch(onward.0, onward.1, next);
        (builder.block, onward) = (next, (mask.expect("it is one of two ways"), edge));
    }
    builder.branch(onward.0, onward.1, last);
}
