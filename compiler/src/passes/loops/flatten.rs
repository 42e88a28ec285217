//! Unrolls short loops altogether.

use super::copy::{copy_loop, jump};
use super::induction::{Evolution, Inductions};
use super::nest::{Loop, Nest, Way};
use super::rules::Rules;
use super::tidy;
use super::unroll::{GROWTH, size};
use crate::ir::{Binary, Constant, Function, Instruction, Op, Value};
use crate::passes::{Context, Level, promote};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most exits whose counts are worked out.
const EXITS: usize = 4;
/// The most turns of a loop that is unrolled altogether, and of one that makes calls.
const MOST_TURNS: u64 = 16;
const FEW_TURNS: u64 = 4;
/// The fewest turns that are left to the vectoriser, and the same for a reduction inside another loop.
const VECTOR_TURNS: [u64; 2] = [8, 12];
/// How often a loop that has become innermost is looked at in its turn.
const ROUNDS: usize = 3;

/// Leaves those that may yet be vectorised.
pub fn run_early(function: &mut Function, context: &mut Context) {
    flatten_all(function, context, context.settings.is_on("vectorise"));
}

pub fn run(function: &mut Function, context: &mut Context) {
    flatten_all(function, context, false);
}

fn flatten_all(function: &mut Function, context: &mut Context, awaits_vectoriser: bool) {
    let largest = Rules::of(context).flattened << u32::from(context.level == Level::Most);
    let mut room = GROWTH;
    for _ in 0..ROUNDS {
        let (Some(nest), before) = (Nest::of(function, context), room) else { break };
        for shape in &nest.loops {
            let Some(size) = size(function, shape).filter(|&size| size <= 2 * largest) else {
                continue;
            };
            let Some((exit, turns)) = count(function, &nest, shape, awaits_vectoriser) else {
                continue;
            };
            let total =
                size.saturating_sub(folding(function, context, shape)).max(1) * turns as usize;
            let is_small = total <= largest && (turns <= FEW_TURNS || !shape.calls(function));
            if (turns == 1 || is_small) && size * turns as usize <= room {
                room -= size * turns as usize;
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

/// An exit that is taken after a few turns, and how many.
fn count(
    function: &Function,
    nest: &Nest,
    shape: &Loop,
    awaits_vectoriser: bool,
) -> Option<(Way, u64)> {
    let mut inductions = Inductions::of(function, shape);
    let counted = shape
        .exits
        .iter()
        .rev()
        .take(EXITS)
        .find_map(|&exit| Some((exit, inductions.trips(function, nest, exit)?.turns()?)));
    let Some((exit, turns)) = counted else {
        let exit = shape.last_exit(function)?;
        return Some((exit, rehearse(function, shape, exit)?));
    };
    let carries =
        inductions.variables(function).len() < function.blocks[shape.header].parameters.len();
    let is_reduction = carries && nest.tree.all[shape.id].parent.is_some();
    let waits = awaits_vectoriser
        && shape.exits.len() == 1
        && turns >= VECTOR_TURNS[usize::from(is_reduction)];
    (turns <= MOST_TURNS && !waits).then_some((exit, turns))
}

/// About how many of a loop's instructions would become constants, or offsets, in each copy.
fn folding(function: &Function, context: &Context, shape: &Loop) -> usize {
    let variables = Inductions::of(function, shape).variables(function).into_iter();
    let is_constant = |it: &Evolution| it.start.terms.is_empty() && it.step.terms.is_empty();
    let mut constants: FxHashSet<_> =
        variables.filter(|it| is_constant(&it.1)).map(|it| it.0).collect();
    let mut offsets = 0;
    for value in shape.instructions(function) {
        let Instruction { op, operands, .. } = &function.values[value];
        let is_known = |&operand: &Value| match function.values[operand].op {
            Op::Address(symbol, _) => context.module.symbols[symbol].facts.is_read_only,
            _ => function.as_constant(operand).is_some() || constants.contains(&operand),
        };
        if operands.iter().all(is_known) && !op.has_effects() {
            constants.insert(value);
        } else if matches!(op, Op::Binary(Binary::Add, _)) {
            offsets += usize::from(operands.iter().any(|operand| constants.contains(operand)));
        }
    }
    constants.len() + offsets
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
