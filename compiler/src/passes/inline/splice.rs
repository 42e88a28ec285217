//! Copies one function into another.

use crate::analysis::{Aliases, Flow, Object};
use crate::ir::{
    Access, Builder, Edge, Exit, ExitKind, Function, Module, Op, Place, Promise, Type, Value,
};
use rustc_hash::FxHashMap;

/// What `restrict` says of each access of a function.
pub type Promises = FxHashMap<Value, Promise>;

/// Those of a function that is to be inlined outside any loop, with scopes that `caller` has not used.
pub fn promises(callee: &Function, caller: &mut Function, module: &Module) -> Promises {
    let Some(last) = caller.scopes.checked_add(callee.scopes).and_then(|sum| sum.checked_add(1))
    else {
        return Promises::default();
    };
    if callee.restricted.is_empty() && callee.scopes == 0 {
        return Promises::default();
    }
    let (flow, first) = (Flow::of(callee), std::mem::replace(&mut caller.scopes, last));
    let aliases = Aliases::of(callee, &flow, module);
    let gets_away = callee
        .restricted
        .iter()
        .any(|&pointer| aliases.escaped().contains(&Object::Unique(pointer)));
    let promise = |&value: &Value| {
        let place = match callee.values[value].op {
            Op::Load(_) => aliases.read_by(callee, value)?,
            Op::Store(_) => aliases.written_by(callee, value)?,
            _ => return None,
        };
        let position =
            callee.restricted.iter().position(|&pointer| place.object == Object::Unique(pointer));
        let promise = match (place.access.promise, position, place.object) {
            (Some(own), ..) => Promise { scope: first + own.scope, ..own },
            (_, Some(position), _) => {
                Promise { scope: last - 1, pointer: (position + 1).try_into().ok()? }
            }
            (.., Object::Anything) => return None,
            (.., Object::Shared) if gets_away => return None,
            _ => Promise { scope: last - 1, pointer: 0 },
        };
        Some((value, promise))
    };
    flow.order.iter().flat_map(|&block| &callee.blocks[block].body).filter_map(promise).collect()
}

/// Appends a copy of `callee`, and returns its results.
pub fn splice(
    builder: &mut Builder,
    callee: &Function,
    mut arguments: Vec<Value>,
    promises: &Promises,
) -> Vec<Value> {
    for (argument, passed) in arguments.iter_mut().zip(&callee.signature.parameters) {
        if let Place::Copied { size, alignment, .. } = passed.place {
            let copy = builder.slot(size, alignment);
            builder.push(
                Op::CopyMemory(size, Access::aligned(alignment)),
                Type::Void,
                &[copy, std::mem::replace(argument, copy)],
            );
        }
    }
    let (order, end) = (Flow::of(callee).order, builder.function.add_block());
    let blocks: FxHashMap<_, _> =
        order.iter().map(|&block| (block, builder.function.add_block())).collect();
    let is_cold = builder.function.blocks[builder.block].is_cold;
    builder.jump(blocks[&callee.entry()], &arguments);
    let (caller, mut copies) = (&mut *builder.function, FxHashMap::default());
    for &block in &order {
        let (old, new) = (&callee.blocks[block], blocks[&block]);
        copies.extend(
            old.parameters.iter().map(|&parameter| {
                (parameter, caller.add_parameter(new, callee.type_of(parameter)))
            }),
        );
        for &value in &old.body {
            let mut instruction = callee.values[value].clone();
            instruction
                .operands
                .iter_mut()
                .for_each(|operand| *operand = copy_of(*operand, callee, caller, &mut copies));
            if let Some(access) = instruction.op.access_mut() {
                access.promise = promises.get(&value).copied();
            }
            let copy = caller.values.push(instruction);
            copies.insert(value, copy);
            caller.blocks[new].body.push(copy);
        }
        let mut exit = old.exit.clone();
        exit.uses_mut()
            .for_each(|operand| *operand = copy_of(*operand, callee, caller, &mut copies));
        exit.edges.iter_mut().for_each(|edge| edge.to = blocks[&edge.to]);
        if exit.kind == ExitKind::Return {
            exit = Exit {
                kind: ExitKind::Jump,
                edges: vec![Edge { to: end, arguments: exit.operands.drain(..).collect() }],
                ..exit
            };
        }
        (caller.blocks[new].exit, caller.blocks[new].is_cold) = (exit, old.is_cold || is_cold);
    }
    (caller.blocks[end].is_cold, builder.block) = (is_cold, end);
    callee.signature.results.iter().map(|result| caller.add_parameter(end, result.ty)).collect()
}

/// The caller's value for one of the callee's, which has been copied already unless it floats.
fn copy_of(
    value: Value,
    callee: &Function,
    caller: &mut Function,
    copies: &mut FxHashMap<Value, Value>,
) -> Value {
    *copies.entry(value).or_insert_with(|| {
        let op = match callee.values[value].op {
            Op::Slot(slot) => Op::Slot(caller.slots.push(callee.slots[slot])),
            ref other => other.clone(),
        };
        caller.floating(op, callee.type_of(value))
    })
}
