//! Unrolls inner loops by a factor.

use super::copy::{copy_loop, jump};
use super::effects::is_idle;
use super::grouped::{Group, run_first};
use super::induction::Inductions;
use super::nest::{Loop, Nest};
use super::overlap::{Stream, Tests, bundles, pairs, streams};
use super::polynomial::Polynomial;
use super::rules::Rules;
use super::tidy;
use super::trips::Trips;
use crate::ir::{Binary, Edge, Function, Instruction, Op, Promise, Value};
use crate::passes::{Context, Level};
use crate::target::Families;
use rustc_hash::FxHashMap;

/// The most instructions that one run of a pass adds to a function.
pub const GROWTH: usize = 6000;
/// The largest loop that a factor which the user gives can make.
const LARGEST: usize = 1024;
/// The most comparisons that are made before a loop so that its loads can pass its stores.
const TESTS: usize = 6;

/// The size of a loop that can be unrolled. An idle one is there only because it is to be kept.
pub fn size(function: &Function, shape: &Loop) -> Option<usize> {
    let is_plain =
        shape.height == 0 && !function.blocks[shape.header].is_cold && !is_idle(function, shape);
    shape.size(function).filter(|_| is_plain)
}

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let aliases = nest.aliases(function, context);
    let mut room = GROWTH;
    for shape in &nest.loops {
        let Some(size) = size(function, shape).filter(|_| !function.blocks[shape.header].is_brief)
        else {
            continue;
        };
        let mut inductions = Inductions::of(function, shape);
        let Some(trips) = inductions.last_trips(function, &nest).filter(Trips::is_cheap) else {
            continue;
        };
        let factor = match context.settings.number("unroll") {
            Some(factor) => factor.min((LARGEST / size) as u32),
            None => choose_factor(function, context, shape, &trips, size),
        };
        if factor < 2 || room < size * factor as usize {
            continue;
        }
        room -= size * factor as usize;
        let turns = trips.build_turns(&mut shape.before(function));
        let streams = streams(function, aliases, &mut inductions)
            .filter(|_| context.settings.is_on("test-overlap") && shape.exits.len() == 1);
        let ty = function.pointer;
        let repeats = trips.build(&mut shape.before(function), ty);
        let scope = function.scopes.checked_add(1);
        let parted = scope
            .zip(streams)
            .and_then(|(scope, streams)| part(function, &streams, &repeats, scope));
        function.scopes += u8::from(parted.is_some());
        let (tests, promises) = parted.unwrap_or_default();
        let group = chain(function, shape, factor, &promises);
        run_first(function, shape, group, factor, turns, &tests);
    }
    tidy(function, context, room < GROWTH);
}

fn choose_factor(
    function: &Function,
    context: &Context,
    shape: &Loop,
    trips: &Trips,
    size: usize,
) -> u32 {
    let rules = Rules::of(context);
    let is_68020 = context.target.family() == Families::M68K;
    // The 68881 hides a loop's own work, and unrolling only saves it the copies that branches cause.
    let is_slow = |value| {
        let instruction = &function.values[value];
        matches!(instruction.op, Op::Binary(operator, _) if operator.divides())
            || instruction.ty.is_float() && is_68020 == (shape.blocks.len() == 1)
    };
    if shape.calls(function) || shape.instructions(function).any(is_slow) {
        return 1;
    }
    let is_most = context.level == Level::Most;
    // Two instructions issue in a cycle, and the index and its test will go.
    let waits = !is_68020 && 2 * recurrence(function, shape) + 2 > size;
    if waits || shape.exits.len() > 1 && !is_most {
        return 1;
    }
    let budget = (rules.unrolled >> u32::from(!is_most))
        / if is_68020 { 1 } else { shape.blocks.len().min(2) };
    let most = (budget / size).clamp(1, if is_most { 16 } else { 4 }) as u64;
    let factor = match trips.turns() {
        Some(turns) => (most.div_ceil(2).max(2)..=most)
            .rev()
            .find(|&it| turns.is_multiple_of(it) && it < turns),
        None => None,
    };
    let fits = |&factor: &u64| trips.turns().is_none_or(|turns| turns >= 4 * factor);
    factor.or(Some(1 << most.ilog2()).filter(fits)).unwrap_or(1) as u32
}

/// The tests that show a loop's bundles of streams to be apart, and what its accesses can then promise.
fn part(
    function: &Function,
    streams: &[Stream],
    repeats: &Polynomial,
    scope: u8,
) -> Option<(Tests, Vec<(Stream, Promise)>)> {
    let (ty, mut tests) = (function.pointer, Tests::default());
    let bundles = bundles(streams, ty);
    for (a, b) in pairs(&bundles).filter(|(a, b)| a.may_clash(b, streams)) {
        let [a, b] = [a, b].map(|bundle| tests.sweep(&bundle.span, &bundle.step, repeats, ty));
        tests.separate(&a?, &b?, ty)?;
    }
    let promises = (1..).zip(&bundles).flat_map(|(pointer, bundle)| {
        bundle
            .members
            .iter()
            .map(move |&index| (streams[index].clone(), Promise { scope, pointer }))
    });
    let is_worthwhile = (1..=TESTS).contains(&tests.len()) && streams.iter().any(|it| !it.is_store);
    is_worthwhile.then(|| (tests, promises.collect()))
}

/// Copies of a loop's body, each of which leads to the next.
fn chain(
    function: &mut Function,
    shape: &Loop,
    factor: u32,
    promises: &[(Stream, Promise)],
) -> Group {
    let mut copies: Vec<_> = (0..factor).map(|_| copy_loop(function, shape)).collect();
    for (_, names) in &copies {
        for (stream, promise) in promises {
            if let Op::Load(access) | Op::Store(access) =
                &mut function.values[names.of(stream.value)].op
            {
                access.promise = Some(*promise);
            }
        }
    }
    for ((copy, _), (next, _)) in copies.iter().zip(&copies[1..]) {
        let arguments = copy.back.edge(function).arguments.clone();
        jump(function, copy.back.from, Edge { to: next.header, arguments });
    }
    let header = copies[0].0.header;
    let (end, last) = copies.pop().expect("there are several");
    end.back.edge_mut(function).to = header;
    Group { shape: Loop { header, ..end }, last }
}

/// Roughly the cycles that a turn must wait for the turn before.
fn recurrence(function: &Function, shape: &Loop) -> usize {
    /// The most variables that are followed.
    const VARIABLES: usize = 32;
    let variables =
        function.blocks[shape.header].parameters.iter().zip(&shape.back.edge(function).arguments);
    let cycle = |(&parameter, next): (&Value, &Value)| {
        let mut delays = FxHashMap::from_iter([(parameter, 0)]);
        for value in shape.instructions(function) {
            let Instruction { op, ty, operands, .. } = &function.values[value];
            let latency = match op {
                Op::Binary(Binary::Multiply, _) | Op::Load(_) => 3,
                _ if ty.is_float() => 4,
                _ => 1,
            };
            let ready = operands.iter().filter_map(|operand| delays.get(operand)).max();
            delays.extend(ready.map(|ready| (value, ready + latency)));
        }
        delays.get(next).copied()
    };
    variables.take(VARIABLES).filter_map(cycle).max().unwrap_or(0)
}
