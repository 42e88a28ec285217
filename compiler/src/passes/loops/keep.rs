//! Keeps a place that a loop stores to in a register.
//!
//! Its loads go if nothing else in the loop writes it. Its stores move to the exits if nothing else
//! reads it either, and each exit comes after one, so that no store is invented.

use super::effects::{Traffic, certain};
use super::nest::{Loop, Nest, prepend, replace};
use super::rules::Rules;
use super::tidy;
use crate::analysis::{Aliases, Anchor, Frequencies, Location, is_always_readable};
use crate::ir::{BlockId, Builder, Function, Op, Purity, Type, Value};
use crate::passes::Context;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most places that are looked at in one loop.
const CANDIDATES: usize = 32;

/// A place, and the loads and stores of just that.
struct Kept {
    place: Location,
    ty: Type,
    accesses: Vec<Value>,
    is_loaded: bool,
    sinks: bool,
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let aliases = nest.aliases(function, context);
    let frequencies = nest.frequencies(function);
    let mut has_changed = false;
    for shape in &nest.loops {
        for kept in choose(function, context, &nest, aliases, frequencies, shape) {
            keep(function, &nest, shape, &kept);
            has_changed = true;
        }
    }
    tidy(function, context, has_changed);
}

/// The type that a plain load or store moves.
pub fn moved_type(function: &Function, value: Value) -> Option<Type> {
    let instruction = &function.values[value];
    match instruction.op {
        Op::Load(access) if !access.is_volatile => Some(instruction.ty),
        Op::Store(access) if !access.is_volatile => Some(function.type_of(instruction.operands[1])),
        _ => None,
    }
}

fn choose(
    function: &Function,
    context: &Context,
    nest: &Nest,
    aliases: &Aliases,
    frequencies: &Frequencies,
    shape: &Loop,
) -> Vec<Kept> {
    let (traffic, own) = (Traffic::of(function, aliases, shape), shape.values(function));
    let mut places = Vec::<(Location, Type)>::new();
    for &(store, place) in &traffic.writes {
        let is_fixed = !matches!(place.anchor, Anchor::Value(base) if own.contains(&base));
        if is_fixed && places.len() < CANDIDATES && !places.iter().any(|it| it.0.is_same(&place)) {
            places.extend(moved_type(function, store).map(|ty| (place, ty)));
        }
    }
    if places.is_empty() {
        return Vec::new();
    }
    let certain = certain(function, nest, shape);
    let homes: FxHashMap<Value, BlockId> = (shape.blocks.iter())
        .flat_map(|&block| function.blocks[block].body.iter().map(move |&value| (value, block)))
        .collect();
    let consider = |(mut place, ty): (Location, Type)| {
        let mut alike = |all: &[(Value, Location)]| {
            let mut found = Vec::new();
            for (value, other) in all {
                if other.is_same(&place) && moved_type(function, *value) == Some(ty) {
                    place.access = place.access.common(other.access);
                    found.push(*value);
                }
            }
            found
        };
        let (loads, stores) = (alike(&traffic.reads), alike(&traffic.writes));
        let follows_store = |block: BlockId| {
            stores.iter().any(|store| nest.dominators.dominates(homes[store], block))
        };
        let accesses = [&loads[..], &stores].concat();
        let can_load = accesses.iter().any(|access| certain.contains(access))
            || is_always_readable(function, context.module, &place);
        let uses: f32 = accesses.iter().map(|access| frequencies.blocks[homes[access]]).sum();
        if traffic.may_write(&place, &stores)
            || !loads.is_empty() && !can_load
            || uses < 2.0 * frequencies.blocks[shape.entry.from]
        {
            return None;
        }
        // A call may leave by `longjmp`.
        let sinks = !traffic.may_read(&place, &loads)
            && (traffic.calls != Purity::Writes || matches!(place.anchor, Anchor::Slot(_)))
            && !shape.exits.is_empty()
            && shape.exits.iter().all(|exit| follows_store(exit.from));
        let is_loaded = !loads.is_empty();
        (sinks || is_loaded).then_some(Kept { place, ty, accesses, is_loaded, sinks })
    };
    let room = Rules::of(context).room(shape.calls(function));
    places.into_iter().filter_map(consider).take(room).collect()
}

/// Appends the address of a place.
fn address_of(builder: &mut Builder, place: &Location) -> Value {
    let base = match place.anchor {
        Anchor::Slot(slot) => builder.function.floating(Op::Slot(slot), builder.function.pointer),
        Anchor::Symbol(symbol) => builder.address(symbol),
        Anchor::Value(value) => value,
    };
    builder.offset(base, place.offset)
}

fn keep(function: &mut Function, nest: &Nest, shape: &Loop, kept: &Kept) {
    let (place, ty) = (&kept.place, kept.ty);
    let mut before = shape.before(function);
    let first = if kept.is_loaded {
        let address = address_of(&mut before, place);
        before.load(ty, address, place.access)
    } else {
        function.floating(Op::Undefined, ty)
    };
    // Every block gets a parameter, and tidying drops those that are not needed.
    shape.entry.edge_mut(function).arguments.push(first);
    let accesses: FxHashSet<_> = kept.accesses.iter().copied().collect();
    let mut last = FxHashMap::default();
    for &block in &shape.blocks {
        let mut held = function.add_parameter(block, ty);
        for value in std::mem::take(&mut function.blocks[block].body) {
            if accesses.contains(&value) {
                match function.values[value].operands[..] {
                    [_, stored] => held = stored,
                    _ => replace(function, value, held),
                }
                if kept.sinks && function.type_of(value) == Type::Void {
                    continue;
                }
            }
            function.blocks[block].body.push(value);
        }
        let edges = function.blocks[block].exit.edges.iter_mut();
        edges
            .filter(|edge| nest.contains(shape.id, edge.to))
            .for_each(|edge| edge.arguments.push(held));
        last.insert(block, held);
    }
    for exit in shape.exits.iter().filter(|_| kept.sinks) {
        let stored = exit.pass(function, last[&exit.from]);
        prepend(function, exit.edge(function).to, |builder| {
            let address = address_of(builder, place);
            builder.store(address, stored, place.access);
        });
    }
}
