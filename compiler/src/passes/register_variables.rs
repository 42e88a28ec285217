//! Keeps the variables that `regVar` names in registers, where the others stay in memory.
//!
//! A variable gets a second slot, which stands for it wherever it has a register and is then promoted.
//! It moves between the two on each edge where that changes, so any jump is safe.

use super::memory::{in_slot, slot_uses};
use super::{Context, promote};
use crate::analysis::Flow;
use crate::ir::{Access, Builder, ExitKind, Function, Op, RegisterRequest, SlotId, Type, Value};
use crate::machine::RegisterSet;
use rustc_hash::FxHashMap;

/// The variables that have registers after each request, the first request being none.
fn residents(
    requests: &[RegisterRequest],
    context: &Context,
    type_of: impl Fn(SlotId) -> Option<Type>,
) -> Vec<Vec<(SlotId, Type)>> {
    let (target, mut slots, mut all) =
        (context.target, [None; RegisterRequest::SLOTS], vec![Vec::new()]);
    let file = target.registers();
    for request in requests {
        for (number, &variable) in (request.first..).zip(&request.variables) {
            slots.iter_mut().filter(|slot| **slot == variable).for_each(|slot| *slot = None);
            slots[number] = variable;
        }
        // They get as many registers as calls preserve, in the order of their slots.
        let mut free = file.preserved & file.order.iter().copied().collect();
        let has_room = |&(_, ty): &(SlotId, Type)| {
            let widest = target.data_model().widest;
            let (count, held) =
                if ty.is_integer() && ty.bytes() > widest.bytes() { (2, widest) } else { (1, ty) };
            let taken: RegisterSet =
                (free & target.class(held).members).iter().take(count).collect();
            let fits = taken.iter().count() == count;
            free = if fits { free & !taken } else { free };
            fits
        };
        let typed = slots.iter().flatten().filter_map(|&slot| Some((slot, type_of(slot)?)));
        all.push(typed.filter(has_room).collect());
    }
    all
}

pub fn run(function: &mut Function, context: &mut Context) {
    let requests = std::mem::take(&mut function.register_requests);
    if requests.is_empty() || context.settings.is_on("promote") {
        return;
    }
    let flow = Flow::of(function);
    let uses = slot_uses(function, &flow);
    let residents = residents(&requests, context, |slot| {
        match uses[slot].as_ref().filter(|it| it.is_promotable())?.parts[..] {
            [(0, ty)] => Some(ty),
            _ => None,
        }
    });
    let (own_slots, mut seconds) = (function.slots.len(), FxHashMap::<SlotId, Value>::default());
    for &(slot, _) in residents.iter().flatten() {
        seconds.entry(slot).or_insert_with(|| {
            let second = function.slots.push(function.slots[slot]);
            function.floating(Op::Slot(second), function.pointer)
        });
    }
    // Instructions are made in the order of the source, so a block's first says where it is.
    let mut rulings = function.blocks.parallel(0);
    for &block in &flow.order[1..] {
        let before = flow.predecessors[block].first().map_or(0, |&before| rulings[before]);
        let first =
            function.blocks[block].body.first().filter(|_| function.blocks[block].label.is_none());
        rulings[block] =
            first.map_or(before, |&first| requests.partition_point(|it| it.from <= first));
        for value in function.blocks[block].body.clone() {
            let made = &function.values[value];
            let address =
                made.operands.first().filter(|_| matches!(made.op, Op::Load(_) | Op::Store(_)));
            if let Some((slot, _)) = address.and_then(|&address| in_slot(function, address))
                && residents[rulings[block]].iter().any(|it| it.0 == slot)
            {
                function.values[value].operands[0] = seconds[&slot];
            }
        }
    }
    for &block in &flow.order {
        for position in 0..function.blocks[block].exit.edges.len() {
            let (edge, line) = (
                function.blocks[block].exit.edges[position].clone(),
                function.blocks[block].exit.line,
            );
            let [old, new] = [block, edge.to].map(|it| &residents[rulings[it]]);
            if old == new || function.blocks[block].exit.kind == ExitKind::Indirect {
                continue;
            }
            let between = function.add_block();
            function.blocks[block].exit.edges[position] = between.into();
            let mut builder = Builder { function, block: between, line };
            let leaving = old.iter().filter(|it| !new.contains(it)).map(|it| (it, true));
            for (&(slot, ty), leaves) in
                leaving.chain(new.iter().filter(|it| !old.contains(it)).map(|it| (it, false)))
            {
                let first = builder.function.floating(Op::Slot(slot), builder.function.pointer);
                let access = Access::aligned(builder.function.slots[slot].alignment);
                let [from, to] =
                    if leaves { [seconds[&slot], first] } else { [first, seconds[&slot]] };
                let value = builder.load(ty, from, access);
                builder.store(to, value, access);
            }
            builder.jump(edge.to, &edge.arguments);
        }
    }
    promote::run_on(function, |slot| crate::Id::index(slot) >= own_slots);
}
