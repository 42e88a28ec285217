//! Unroll-and-jam: several turns of an outer loop go through its inner loops together, so that they
//! share loads and do not wait for each other. Each turn's own operations keep their order.

use super::copy::Renaming;
use super::grouped::{Group, run_first};
use super::induction::{Evolution, Inductions, Reading};
use super::nest::{Loop, Nest, Way, ways};
use super::overlap::{Span, Stream, Tests, streams};
use super::polynomial::Polynomial;
use super::rules::Rules;
use super::tidy;
use super::trips::Trips;
use super::unroll::GROWTH;
use crate::analysis::Aliases;
use crate::ir::{Binary, Builder, Edge, Function, Relation, Value};
use crate::passes::Context;
use rustc_hash::{FxHashMap, FxHashSet};

/// The largest nest that is jammed, and the most instructions that a turn adds to its innermost loop.
const LARGEST: usize = 160;
const LARGEST_TURN: usize = 16;
/// The most comparisons that are made before it.
const TESTS: usize = 12;

pub fn run(function: &mut Function, context: &mut Context) {
    let factor = context.settings.number("jam").unwrap_or(Rules::of(context).jammed);
    let mut room = if factor > 1 { GROWTH } else { return };
    let may_test = context.settings.is_on("test-overlap");
    for height in [2, 1] {
        let Some(nest) = Nest::of(function, context) else { return };
        let mut outer = nest.loops.iter().filter(|shape| shape.height == height).peekable();
        if outer.peek().is_none() {
            continue;
        }
        let (aliases, before) = (nest.aliases(function, context), room);
        for shape in outer {
            let Some(size) = shape.size(function).filter(|&size| size <= LARGEST) else { continue };
            if size * factor as usize <= room
                && jam(function, &nest, aliases, shape, factor, may_test).is_some()
            {
                room -= size * factor as usize;
            }
        }
        tidy(function, context, room < before);
    }
}

fn jam(
    function: &mut Function,
    nest: &Nest,
    aliases: &Aliases,
    shape: &Loop,
    factor: u32,
    may_test: bool,
) -> Option<()> {
    let mut inductions = Inductions::of(function, shape);
    let variables = inductions.variables(function);
    if variables.len() < function.blocks[shape.header].parameters.len() || shape.exits.len() > 1 {
        return None;
    }
    let trips = inductions.last_trips(function, nest).filter(Trips::is_cheap)?;
    let streams = streams(function, aliases, &mut inductions)?;
    let varying = varying(function, shape, &streams);
    let mut others = shape.blocks.iter().filter(|&&block| block != shape.back.from);
    if others
        .any(|&block| function.blocks[block].exit.operands.iter().any(|it| varying.contains(it)))
        || trips.turns().is_some_and(|turns| turns < factor.into())
        || !pays(function, nest, shape, &streams, &varying)
    {
        return None;
    }
    let repeats = trips.as_polynomial(function.pointer)?;
    let tests = independence(function, nest, &mut inductions, &streams, &repeats)
        .filter(|tests| may_test || tests.len() == 0)?;
    let turns = trips.build_turns(&mut shape.before(function));
    let group = in_step(function, shape, &variables, &varying, factor);
    run_first(function, shape, group, factor, turns, &tests);
    Some(())
}

/// The values and stores that each turn needs its own of.
fn varying(function: &Function, shape: &Loop, streams: &[Stream]) -> FxHashSet<Value> {
    let is_changed = |load: &&Stream| {
        load.is_store
            || streams.iter().any(|store| store.is_store && store.place.is_same(&load.place))
    };
    let mut varying: FxHashSet<_> = streams.iter().filter(is_changed).map(|it| it.value).collect();
    varying.extend(&function.blocks[shape.header].parameters);
    loop {
        let known = varying.len();
        for &block in &shape.blocks {
            for &value in &function.blocks[block].body {
                if function.values[value].operands.iter().any(|used| varying.contains(used)) {
                    varying.insert(value);
                }
            }
            for edge in &function.blocks[block].exit.edges {
                for (&parameter, argument) in
                    function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
                {
                    if varying.contains(argument) {
                        varying.insert(parameter);
                    }
                }
            }
        }
        if varying.len() == known {
            return varying;
        }
    }
}

/// Whether there is one small innermost loop, in which turns would share an address.
fn pays(
    function: &Function,
    nest: &Nest,
    shape: &Loop,
    streams: &[Stream],
    varying: &FxHashSet<Value>,
) -> bool {
    let depth = nest.tree.depth(shape.header) + shape.height;
    let mut deepest = shape.blocks.iter().filter(|&&block| nest.tree.depth(block) == depth);
    let (Some(&inner), None) = (deepest.next(), deepest.next()) else { return false };
    let is_shared = |stream: &Stream| !varying.contains(&function.values[stream.value].operands[0]);
    let own = function.blocks[inner].body.iter().filter(|value| varying.contains(value));
    own.count() <= LARGEST_TURN
        && streams.iter().any(|stream| stream.block == inner && is_shared(stream))
}

/// What an access covers in the first turn of the outer loop, and how far that moves in each.
fn footprint(
    function: &Function,
    nest: &Nest,
    outer: &mut Inductions,
    stream: &Stream,
    tests: &mut Tests,
) -> Option<(Span, Polynomial)> {
    let (ty, address) = (function.pointer, function.values[stream.value].operands[0]);
    let reading = Reading::Low(ty);
    let mut span =
        Span { start: outer.expand(function, address, reading), length: stream.size().into() };
    for id in nest.tree.around(stream.block).take_while(|&id| id != outer.shape.id) {
        let position = nest.loops.binary_search_by_key(&id, |shape| shape.id).ok()?;
        let mut inner = Inductions::of(function, &nest.loops[position]);
        let repeats = inner.last_trips(function, nest)?.as_polynomial(ty)?;
        let Evolution { start, step } = inner.evolve(function, &span.start, reading)?;
        if repeats.atoms().chain(step.atoms()).any(|atom| outer.varies(atom)) {
            return None;
        }
        span = tests.sweep(&Span { start, ..span }, &step, &repeats, ty)?;
    }
    let Evolution { start, step } = outer.evolve(function, &span.start, reading)?;
    Some((Span { start, ..span }, step))
}

/// The tests under which the accesses of different turns can be interleaved.
fn independence(
    function: &Function,
    nest: &Nest,
    outer: &mut Inductions,
    streams: &[Stream],
    repeats: &Polynomial,
) -> Option<Tests> {
    let (ty, mut tests) = (function.pointer, Tests::default());
    for (index, a) in streams.iter().enumerate() {
        for b in streams[index..].iter().filter(|b| a.may_clash(b)) {
            let (own, step) = footprint(function, nest, outer, a, &mut tests)?;
            let (other, other_step) = footprint(function, nest, outer, b, &mut tests)?;
            if own != other || step != other_step {
                let (own, other) = (
                    tests.sweep(&own, &step, repeats, ty)?,
                    tests.sweep(&other, &other_step, repeats, ty)?,
                );
                tests.separate(&own, &other, ty)?;
            } else if step != Polynomial::default() {
                tests.require(Relation::GreaterOrEqual, step, own.length, ty)?;
            } else if !meet_once(function, nest, outer.shape, a, b) {
                return None;
            }
        }
    }
    (tests.len() <= TESTS).then_some(tests)
}

/// Whether two accesses of one place in one block come to each address just once in a turn of the
/// outer loop. The turns then reach it in their old order.
fn meet_once(function: &Function, nest: &Nest, outer: &Loop, a: &Stream, b: &Stream) -> bool {
    let is_inner = |shape: &&Loop| {
        Some(shape.id) == nest.tree.innermost[a.block]
            && nest.tree.all[shape.id].parent == Some(outer.id)
    };
    let step = nest.loops.iter().find(is_inner).and_then(|inner| {
        let address = Inductions::of(function, inner)
            .evolution(function, function.values[a.value].operands[0])?;
        address.step.as_constant(function.pointer)
    });
    a.block == b.block
        && a.place.is_same(&b.place)
        && step.is_some_and(|step| step.unsigned_abs() >= a.place.size)
}

/// A copy of a nest, each of whose blocks does its work for `factor` turns.
fn in_step(
    function: &mut Function,
    shape: &Loop,
    variables: &[(Value, Evolution)],
    varying: &FxHashSet<Value>,
    factor: u32,
) -> Group {
    let places: FxHashMap<_, _> =
        shape.blocks.iter().map(|&block| (block, function.add_block())).collect();
    let (mut turns, header) = (vec![Renaming::default(); factor as usize], places[&shape.header]);
    for (variable, evolution) in variables {
        let ty = function.type_of(*variable);
        let step = evolution.step.build(&mut shape.before(function), ty);
        let mut value = function.add_parameter(header, ty);
        let mut start = Builder { block: header, ..shape.before(function) };
        for turn in &mut turns {
            turn.0.insert(*variable, value);
            value = start.binary(Binary::Add, value, step);
        }
    }
    for &block in &shape.blocks {
        let to = places[&block];
        for parameter in
            function.blocks[block].parameters.clone().into_iter().filter(|_| to != header)
        {
            let mut name = None;
            for turn in &mut turns {
                let shared = name.filter(|_| !varying.contains(&parameter));
                name = shared
                    .or_else(|| Some(function.add_parameter(to, function.type_of(parameter))));
                turn.0.extend(name.map(|name| (parameter, name)));
            }
        }
        for index in 0..turns.len() {
            for value in function.blocks[block].body.clone() {
                if index == 0 || varying.contains(&value) {
                    turns[index].instruction(function, value, to);
                } else {
                    let shared = turns[0].of(value);
                    turns[index].0.insert(value, shared);
                }
            }
        }
        let (mut exit, last) = (function.blocks[block].exit.clone(), &turns[turns.len() - 1]);
        exit.operands.iter_mut().for_each(|operand| *operand = last.of(*operand));
        for (way, edge) in ways(function, block).zip(&mut exit.edges) {
            let mut arguments = Vec::new();
            for (parameter, &argument) in
                function.blocks[edge.to].parameters.iter().zip(&edge.arguments)
            {
                let is_each = varying.contains(parameter) && way.from != shape.back.from;
                let givers = if is_each { &turns[..] } else { std::slice::from_ref(last) };
                arguments.extend(givers.iter().map(|turn| turn.of(argument)));
            }
            *edge = Edge { to: places.get(&edge.to).copied().unwrap_or(edge.to), arguments };
        }
        function.blocks[to].exit = exit;
    }
    let back = Way { from: places[&shape.back.from], ..shape.back };
    Group {
        shape: Loop { header, back, ..shape.clone() },
        last: turns.pop().expect("there are several"),
    }
}
