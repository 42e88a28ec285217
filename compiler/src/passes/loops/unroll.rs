//! Unrolls inner loops, by a factor or altogether.

use super::copy::{copy_loop, jump};
use super::effects::is_idle;
use super::grouped::{Group, run_first};
use super::induction::Inductions;
use super::nest::{Loop, Nest, Way};
use super::overlap::{Stream, Tests, bundles, pairs, streams};
use super::polynomial::Polynomial;
use super::rules::Rules;
use super::tidy;
use super::trips::Trips;
use crate::ir::{Binary, Constant, Edge, Function, Instruction, Op, Promise, Value};
use crate::passes::{Context, Level, promote};
use crate::target::Families;
use rustc_hash::FxHashMap;

/// The most instructions that one run of a pass adds to a function.
pub const GROWTH: usize = 6000;
/// The largest loop that a factor which the user gives can make.
const LARGEST: usize = 1024;
/// The most comparisons that are made before a loop so that its loads can pass its stores.
const TESTS: usize = 6;
/// The most turns of a loop that is unrolled altogether, and of one that makes calls.
const MOST_TURNS: u64 = 16;
const FEW_TURNS: u64 = 4;
/// The fewest turns that are left to the vectoriser, and the same for a reduction inside another loop.
const VECTOR_TURNS: [u64; 2] = [8, 12];
/// How often a loop that has become innermost is looked at in its turn.
const ROUNDS: usize = 3;

/// The size of a loop that can be unrolled. An idle one is there only because it is to be kept.
fn size(function: &Function, shape: &Loop) -> Option<usize> {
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

/// Unrolls short loops altogether, but for those that may yet be vectorised.
pub fn fully_at_first(function: &mut Function, context: &mut Context) {
    fully_unless(function, context, context.settings.is_on("vectorise"));
}

pub fn fully(function: &mut Function, context: &mut Context) {
    fully_unless(function, context, false);
}

fn fully_unless(function: &mut Function, context: &mut Context, awaits_vectoriser: bool) {
    let largest = Rules::of(context).flattened << u32::from(context.level == Level::Most);
    let mut room = GROWTH;
    for _ in 0..ROUNDS {
        let (Some(nest), before) = (Nest::of(function, context), room) else { break };
        for shape in &nest.loops {
            let (Some(size), Some(&exit)) = (size(function, shape), shape.exits.last()) else {
                continue;
            };
            let mut inductions = Inductions::of(function, shape);
            let turns = match inductions.trips(function, &nest, exit) {
                Some(trips) => trips.turns().filter(|&turns| {
                    let carries = inductions.variables(function).len()
                        < function.blocks[shape.header].parameters.len();
                    let is_reduction = carries && nest.tree.all[shape.id].parent.is_some();
                    !awaits_vectoriser || turns < VECTOR_TURNS[usize::from(is_reduction)]
                }),
                None => rehearse(function, shape, exit).filter(|_| size <= largest),
            };
            let Some(turns) = turns.filter(|&turns| turns <= MOST_TURNS) else { continue };
            // The step, the test and the branch go.
            let total = size.saturating_sub(3).max(1) * turns as usize;
            if (turns == 1 || total <= largest && (turns <= FEW_TURNS || !shape.calls(function)))
                && total <= room
            {
                room -= total;
                flatten(function, shape, exit, turns);
            }
        }
        if !tidy(function, context, room < before) {
            break;
        }
        // Small arrays may now have only constant indices.
        if context.settings.is_on("promote") && !function.slots.is_empty() {
            promote::run(function, context);
            tidy(function, context, true);
        }
    }
}

/// Replaces a loop with a copy for each of its turns, in the last of which `exit` is taken.
fn flatten(function: &mut Function, shape: &Loop, exit: Way, turns: u64) {
    let index = shape.exits.iter().position(|&other| other == exit).expect("it is an exit");
    let mut way_in = shape.entry;
    for _ in 1..turns {
        let (copy, _) = copy_loop(function, shape);
        way_in.edge_mut(function).to = copy.header;
        let onward = Way { position: 1 - exit.position, ..copy.exits[index] };
        jump(function, onward.from, onward.edge(function).clone());
        way_in = if onward == copy.back { Way { position: 0, ..onward } } else { copy.back };
    }
    way_in.edge_mut(function).to = shape.header;
    jump(function, exit.from, exit.edge(function).clone());
}

/// The turns of a loop whose last test follows from constants alone, as with a shifted bit, if they are few.
fn rehearse(function: &Function, shape: &Loop, exit: Way) -> Option<u64> {
    shape.last_exit(function).filter(|&last| last == exit)?;
    let (body, parameters) =
        (&function.blocks[exit.from], &function.blocks[shape.header].parameters);
    let mut known = FxHashMap::default();
    let constant = |known: &FxHashMap<Value, Constant>, value| {
        function.as_constant(value).or(known.get(&value).copied())
    };
    for turns in 1..=MOST_TURNS {
        let way = if turns == 1 { shape.entry } else { shape.back };
        let given = parameters.iter().zip(&way.edge(function).arguments);
        known = given.filter_map(|(&to, &from)| Some((to, constant(&known, from)?))).collect();
        for value in shape.instructions(function) {
            let Instruction { op, ty, operands, .. } = &function.values[value];
            let result = match (
                op,
                operands
                    .iter()
                    .map(|&it| constant(&known, it))
                    .collect::<Option<Vec<_>>>()
                    .as_deref(),
            ) {
                (&Op::Binary(operator, _), Some(&[a, b])) if ty.is_integer() => {
                    a.binary(operator, b, *ty)
                }
                (&Op::Compare(relation), Some(&[a, b])) if !relation.is_float() => a
                    .compare(relation, b, function.type_of(operands[0]))
                    .map(|holds| Constant::Integer(holds.into())),
                _ => None,
            };
            known.extend(result.map(|result| (value, result)));
        }
        if (constant(&known, body.exit.operands[0])? == Constant::Integer(0))
            == (exit.position == 1)
        {
            return Some(turns);
        }
    }
    None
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
