//! Makes values of the parts of slots that are only loaded and stored, by Cytron and others'
//! "Efficiently Computing Static Single Assignment Form", pruned by liveness.

use super::Context;
use super::memory::{in_slot, slot_uses};
use super::replacements::{Fate, Replacements, rewrite_block};
use crate::Table;
use crate::analysis::{Dominators, Flow};
use crate::ir::{BlockId, Builder, Conversion, Function, Op, SlotId, Type, Value};
use rustc_hash::FxHashMap;

/// A part of a slot.
struct Variable {
    ty: Type,
    /// The blocks that store it.
    writers: Vec<BlockId>,
    /// The blocks that load it before any store.
    readers: Vec<BlockId>,
}

type Numbers = FxHashMap<(SlotId, i64), usize>;

/// The variable that an instruction loads or stores.
fn variable_of(function: &Function, value: Value, numbers: &Numbers) -> Option<usize> {
    let instruction = &function.values[value];
    let address = instruction
        .operands
        .first()
        .filter(|_| matches!(instruction.op, Op::Load(_) | Op::Store(_)))?;
    numbers.get(&in_slot(function, *address)?).copied()
}

pub fn run(function: &mut Function, _: &mut Context) {
    run_on(function, |_| true);
}

/// Promotes the slots that `is_chosen`.
pub fn run_on(function: &mut Function, is_chosen: impl Fn(SlotId) -> bool) {
    let (flow, mut numbers, mut variables) = (Flow::of(function), Numbers::default(), Vec::new());
    for (slot, usage) in slot_uses(function, &flow).entries().filter(|&(slot, _)| is_chosen(slot)) {
        for &(offset, ty) in
            usage.iter().filter(|usage| usage.is_promotable()).flat_map(|usage| &usage.parts)
        {
            numbers.insert((slot, offset), variables.len());
            variables.push(Variable { ty, writers: Vec::new(), readers: Vec::new() });
        }
    }
    if variables.is_empty() {
        return;
    }
    for &block in &flow.order {
        for &value in &function.blocks[block].body {
            let Some(Variable { writers, readers, .. }) =
                variable_of(function, value, &numbers).map(|number| &mut variables[number])
            else {
                continue;
            };
            if writers.last() != Some(&block) {
                let list = if function.type_of(value) == Type::Void { writers } else { readers };
                list.extend((list.last() != Some(&block)).then_some(block));
            }
        }
    }
    let dominators = Dominators::of(&flow);
    let joins = place_parameters(function, &flow, &dominators, &variables);
    rename(function, &dominators, &variables, &numbers, &joins);
}

fn frontiers(flow: &Flow, dominators: &Dominators) -> Table<BlockId, Vec<BlockId>> {
    let mut frontiers = flow.position.parallel(Vec::new());
    for &block in &flow.order {
        for &before in &flow.predecessors[block] {
            let mut runner = Some(before);
            while let Some(current) = runner.filter(|&current| {
                runner != dominators.parent[block] && frontiers[current].last() != Some(&block)
            }) {
                frontiers[current].push(block);
                runner = dominators.parent[current];
            }
        }
    }
    frontiers
}

/// Gives blocks a parameter for each variable whose values meet there, and returns those.
fn place_parameters(
    function: &mut Function,
    flow: &Flow,
    dominators: &Dominators,
    variables: &[Variable],
) -> Table<BlockId, Vec<(usize, Value)>> {
    let (frontiers, mut joins) =
        (frontiers(flow, dominators), function.blocks.parallel(Vec::new()));
    // Each holds, for a block, the latest variable that this was found true of.
    let [mut writes, mut is_live, mut is_met] =
        [(); 3].map(|()| function.blocks.parallel(usize::MAX));
    for (number, variable) in variables.iter().enumerate() {
        if let [only] = variable.writers[..]
            && variable
                .readers
                .iter()
                .all(|&reader| reader != only && dominators.dominates(only, reader))
        {
            continue;
        }
        variable.writers.iter().for_each(|&block| writes[block] = number);
        let mut pending = variable.readers.clone();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_live[block], number) != number {
                pending.extend(
                    flow.predecessors[block].iter().filter(|&&before| writes[before] != number),
                );
            }
        }
        pending.extend(variable.writers.iter().filter(|_| !variable.readers.is_empty()));
        while let Some(block) = pending.pop() {
            for &join in frontiers[block]
                .iter()
                .filter(|&&join| std::mem::replace(&mut is_met[join], number) != number)
            {
                if is_live[join] == number {
                    joins[join].push((number, function.add_parameter(join, variable.ty)));
                    pending.push(join);
                }
            }
        }
    }
    joins
}

fn rename(
    function: &mut Function,
    dominators: &Dominators,
    variables: &[Variable],
    numbers: &Numbers,
    joins: &Table<BlockId, Vec<(usize, Value)>>,
) {
    let mut current: Vec<_> =
        variables.iter().map(|variable| function.floating(Op::Undefined, variable.ty)).collect();
    // What each block on the way down the tree has overwritten.
    let (mut overwritten, mut replacements) =
        (Vec::<(BlockId, usize, Value)>::new(), Replacements::default());
    for &block in &dominators.preorder {
        while let Some((_, number, old)) =
            overwritten.pop_if(|(writer, ..)| !dominators.dominates(*writer, block))
        {
            current[number] = old;
        }
        overwritten.extend(joins[block].iter().map(|&(number, parameter)| {
            (block, number, std::mem::replace(&mut current[number], parameter))
        }));
        rewrite_block(function, block, &mut replacements, |builder: &mut Builder, value| {
            let Some(number) = variable_of(builder.function, value, numbers) else {
                return Fate::Kept;
            };
            let instruction = &builder.function.values[value];
            let Some(&stored) = instruction.operands.get(1) else {
                return Fate::Replaced(builder.convert(
                    Conversion::Reinterpret,
                    current[number],
                    instruction.ty,
                ));
            };
            let stored = builder.convert(Conversion::Reinterpret, stored, variables[number].ty);
            overwritten.push((block, number, std::mem::replace(&mut current[number], stored)));
            Fate::Dropped
        });
        for edge in &mut function.blocks[block].exit.edges {
            edge.arguments.extend(joins[edge.to].iter().map(|&(number, _)| current[number]));
        }
    }
    replacements.apply(function);
}
