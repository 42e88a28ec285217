//! Hands what one turn stores to the next in a register, in place of a load.

use super::effects::certain;
use super::induction::Inductions;
use super::nest::{Nest, replace};
use super::overlap::{Stream, streams};
use super::tidy;
use crate::ir::{Function, Type};
use crate::passes::Context;

/// The most values that one loop is made to carry.
const LIMIT: usize = 4;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let (aliases, ty) = (nest.aliases(function, context), function.pointer);
    let mut has_changed = false;
    for shape in nest.loops.iter().filter(|shape| shape.height == 0) {
        let Some(streams) = streams(function, aliases, &mut Inductions::of(function, shape)) else {
            continue;
        };
        let (certain, mut room) = (certain(function, &nest, shape), LIMIT);
        for (index, load) in streams.iter().enumerate() {
            if let Some(address) = load.address.as_ref().filter(|_| !load.is_store && room > 0)
                && let Some(store) = source(&streams, index, ty)
                && certain.contains(&load.value)
                && nest.is_always_passed(shape, store.block)
                && nest.is_flat(function, shape)
            {
                let mut before = shape.before(function);
                let start = address.start.build(&mut before, ty);
                let first = before.load(load.ty, start, load.place.access);
                let stored = function.values[store.value].operands[1];
                let [carried, _] = shape.add_variable(function, first, |_, _| stored);
                replace(function, load.value, carried);
                (room, has_changed) = (room - 1, true);
            }
        }
    }
    tidy(function, context, has_changed);
}

/// The store that is the last to write what the load at `index` reads in the next turn.
fn source(streams: &[Stream], index: usize, ty: Type) -> Option<&Stream> {
    let load = &streams[index];
    let step = load.step(ty).filter(|step| step.unsigned_abs() >= load.place.size)?;
    let this_turn = streams[..index].iter().rev().map(|stream| (stream, 0));
    let turn_before = streams.iter().rev().map(|stream| (stream, step));
    for (store, ago) in this_turn.chain(turn_before).filter(|(store, _)| store.may_clash(load)) {
        let distance = load.distance_to(store, ty)?.checked_sub(ago)?;
        if (1 - store.size()..load.size()).contains(&distance) {
            return (distance == 0 && ago != 0 && store.ty == load.ty).then_some(store);
        }
    }
    None
}
