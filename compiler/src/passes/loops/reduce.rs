//! Strength reduction: addresses and products that evolve become variables that are added to.

use super::counters::Counters;
use super::induction::{Evolution, Inductions};
use super::nest::{Loop, Nest};
use super::rules::Rules;
use super::tidy;
use crate::analysis::Frequencies;
use crate::ir::{Binary, Function, Op, Overflow, Value};
use crate::passes::Context;
use rustc_hash::FxHashMap;

/// What a multiplication costs, where an addition costs 1.
const PRODUCT: f32 = 4.0;
/// What an access gains by a pointer of its own besides, as the index may then go.
const POINTER: f32 = 1.0;
/// What a variable has to save in each turn, to pay for its step and its register.
const WORTHWHILE: f32 = 1.2;
/// The most groups of values that are weighed in one loop.
const GROUPS: usize = 64;

/// Values that one variable can serve.
struct Group {
    members: Vec<(Value, Evolution)>,
    saving: f32,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let frequencies = nest.frequencies(function);
    let (rules, mut has_changed) = (Rules::of(context), false);
    for shape in &nest.loops {
        let mut inductions = Inductions::of(function, shape);
        let known = inductions.variables(function);
        if known.is_empty() {
            continue;
        }
        let candidates = candidates(function, &nest, frequencies, &mut inductions);
        let mut counters = Counters { shape, known, reach: rules.reach, overflow: Overflow::Wraps };
        let mut room = rules.room(shape.calls(function)) >> shape.height.min(1);
        for Group { members, saving } in groups(function, candidates, rules.reach) {
            let (first, evolution) = &members[0];
            if counters.find(function, function.type_of(*first), evolution).is_none() {
                if saving < WORTHWHILE || room == 0 {
                    continue;
                }
                room -= 1;
            }
            members
                .iter()
                .for_each(|(value, evolution)| counters.express(function, *value, evolution));
            has_changed = true;
        }
    }
    tidy(function, context, has_changed);
}

/// The values that evolve and are used by what does not, each with what it costs in a turn.
fn candidates(
    function: &Function,
    nest: &Nest,
    frequencies: &Frequencies,
    inductions: &mut Inductions,
) -> Vec<(Value, Evolution, f32)> {
    let shape: &Loop = inductions.shape;
    // The cost of each value that evolves, and its position among those found.
    let (mut costs, mut found) = (FxHashMap::<Value, (f32, usize)>::default(), Vec::new());
    for block in nest.own_blocks(shape) {
        let share = frequencies.blocks[block] / frequencies.blocks[shape.header];
        for &value in &function.blocks[block].body {
            let instruction = &function.values[value];
            let cost = match instruction.op {
                _ if instruction.ty.bits() > function.pointer.bits() => continue,
                Op::Binary(Binary::Multiply, _) => PRODUCT,
                Op::Binary(Binary::Add, _)
                    if function.as_integer(instruction.operands[1]).is_some() =>
                {
                    0.0
                }
                Op::Binary(Binary::Add | Binary::Subtract | Binary::ShiftLeft, _)
                | Op::Convert(_) => 1.0,
                Op::Copy => 0.0,
                _ => continue,
            };
            if let Some(evolution) =
                inductions.evolution(function, value).filter(|it| !it.is_fixed())
            {
                let inner = instruction.operands.iter().filter_map(|operand| costs.get(operand));
                let cost = cost + inner.map(|&(cost, _)| cost).sum::<f32>();
                costs.insert(value, (cost, found.len()));
                found.push((value, evolution, share, None));
            }
        }
    }
    let mut note = |used: &Value, is_address: bool| {
        if let Some(&(cost, position)) = costs.get(used).filter(|&&(cost, _)| cost > 0.0) {
            let worth = &mut found[position].3;
            *worth = Some(worth.unwrap_or(cost).max(cost + if is_address { POINTER } else { 0.0 }));
        }
    };
    for block in shape.blocks.iter().map(|&block| &function.blocks[block]) {
        for value in block.body.iter().filter(|value| !costs.contains_key(value)) {
            let instruction = &function.values[*value];
            let is_access = matches!(instruction.op, Op::Load(_) | Op::Store(_));
            let operands = instruction.operands.iter().enumerate();
            operands.for_each(|(position, used)| note(used, is_access && position == 0));
        }
        let inside = block.exit.edges.iter().filter(|edge| nest.contains(shape.id, edge.to));
        inside.flat_map(|edge| &edge.arguments).for_each(|used| note(used, false));
    }
    let used = |(value, evolution, share, worth): (_, _, f32, Option<f32>)| {
        Some((value, evolution, worth? * share))
    };
    found.into_iter().filter_map(used).collect()
}

/// The candidates in groups, those that save most first.
fn groups(function: &Function, candidates: Vec<(Value, Evolution, f32)>, reach: u64) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for (value, evolution, saving) in candidates {
        let ty = function.type_of(value);
        let is_near = |group: &Group| {
            let (first, own) = &group.members[0];
            function.type_of(*first) == ty
                && own.distance_to(&evolution, ty).is_some_and(|it| it.unsigned_abs() <= reach)
        };
        match groups.iter().position(is_near) {
            Some(position) => {
                groups[position].members.push((value, evolution));
                groups[position].saving += saving;
            }
            None if groups.len() < GROUPS => {
                groups.push(Group { members: vec![(value, evolution)], saving })
            }
            None => {}
        }
    }
    groups.sort_by(|a, b| b.saving.total_cmp(&a.saving));
    groups
}
