//! Replaces the test of a loop whose count is known with a cheaper one.

use super::effects::{Ignored, needed};
use super::induction::Inductions;
use super::nest::{Loop, Nest};
use super::tidy;
use super::trips::{Trips, is_seen_outside};
use crate::ir::{Binary, Function, Op, Relation, Type, Value};
use crate::passes::Context;
use crate::target::Families;
use rustc_hash::FxHashSet;

/// The largest loop that is given a `dbra` beside an index that it still needs.
const SMALL: usize = 40;

/// A loop whose last exit is counted.
struct Counted<'a> {
    inductions: Inductions<'a>,
    trips: Trips,
    /// The values that are needed for more than its test.
    needed: FxHashSet<Value>,
    /// Whether a variable would go with the test.
    frees_variable: bool,
}

fn each_counted(
    function: &mut Function,
    context: &mut Context,
    mut change: impl FnMut(&mut Function, &Nest, Counted) -> Option<()>,
) {
    let Some(nest) = Nest::of(function, context) else { return };
    let mut has_changed = false;
    for shape in &nest.loops {
        let mut inductions = Inductions::of(function, shape);
        let Some(trips) = inductions.last_trips(function, &nest).filter(Trips::is_cheap) else {
            continue;
        };
        let needed = needed(function, shape, Ignored { test: Some(trips.exit), results: None });
        let frees_variable =
            function.blocks[shape.header].parameters.iter().any(|it| !needed.contains(it));
        has_changed |=
            change(function, &nest, Counted { inductions, trips, needed, frees_variable })
                .is_some();
    }
    tidy(function, context, has_changed);
}

/// Makes a loop go round again while `value` is not `end`.
pub fn repeat_until(function: &mut Function, shape: &Loop, value: Value, end: Value) {
    let relation = if shape.back.position == 0 { Relation::NotEqual } else { Relation::Equal };
    let condition = shape.at_end(function).compare(relation, value, end);
    function.blocks[shape.back.from].exit.operands[0] = condition;
}

/// Gives a loop a variable that goes down from `first`, and ends it when that has become `end`.
pub fn count_from(function: &mut Function, shape: &Loop, first: Value, end: i64) {
    let [_, next] =
        shape.add_variable(function, first, |latch, own| latch.with_constant(Binary::Add, own, -1));
    let end = function.integer(function.type_of(first), end);
    repeat_until(function, shape, next, end);
}

/// Tests a pointer that the loop needs anyway.
pub fn compare_pointers(function: &mut Function, context: &mut Context) {
    each_counted(function, context, |function, nest, mut counted| {
        let (shape, ty) = (counted.inductions.shape, function.pointer);
        let mut variables = counted.inductions.variables(function).into_iter();
        let (variable, evolution) = variables.find(|(variable, evolution)| {
            let Some(step) = evolution.step.as_constant(ty).filter(|&step| step != 0) else {
                return false;
            };
            // It must not come to its last value sooner, by wrapping.
            let period = ty.unsigned(-1) >> step.trailing_zeros();
            counted.frees_variable
                && function.type_of(*variable) == ty
                && counted.needed.contains(variable)
                && (counted.trips.most_repeats() <= period
                    || walks_memory(function, nest, &mut counted.inductions, step))
        })?;
        let [_, next] = shape.sources(function, variable)?;
        let mut before = shape.before(function);
        let end =
            evolution.at(&counted.trips.build(&mut before, ty).offset(1)?)?.build(&mut before, ty);
        repeat_until(function, shape, next, end);
        Some(())
    });
}

/// Whether every turn that is counted accesses memory `step` further on, so that they span less than all of it.
fn walks_memory(function: &Function, nest: &Nest, inductions: &mut Inductions, step: i64) -> bool {
    let shape = inductions.shape;
    let passed = shape.blocks.iter().filter(|&&block| nest.is_always_passed(shape, block));
    let mut instructions =
        passed.flat_map(|&block| &function.blocks[block].body).map(|&it| &function.values[it]);
    shape.exits.len() == 1
        && !shape.has(function, is_seen_outside)
        && instructions.any(|instruction| {
            matches!(instruction.op, Op::Load(_) | Op::Store(_))
                && (inductions.evolution(function, instruction.operands[0]))
                    .is_some_and(|address| address.step == step.into())
        })
}

/// Counts down to zero, or on the 68020 to -1.
pub fn count_down(function: &mut Function, context: &mut Context) {
    let has_dbra = context.target.family() == Families::M68K;
    each_counted(function, context, |function, _, counted| {
        let shape = counted.inductions.shape;
        if has_dbra {
            return count_to_minus_one(function, counted);
        }
        counted.frees_variable.then(|| {
            let turns = counted.trips.build_turns(&mut shape.before(function));
            count_from(function, shape, turns, 0);
        })
    });
}

fn count_to_minus_one(function: &mut Function, mut counted: Counted) -> Option<()> {
    let (shape, trips) = (counted.inductions.shape, &counted.trips);
    let ty = if trips.most_repeats() <= u16::MAX.into() { Type::I16 } else { Type::I32 };
    let variables = counted.inductions.variables(function);
    let own = variables.iter().find(|(variable, evolution)| {
        let own = function.type_of(*variable);
        counted.needed.contains(variable)
            && (own == ty || own == Type::I32)
            && evolution.step.as_constant(own) == Some(-1)
            && trips.as_polynomial(own).and_then(|count| count.distance_to(&evolution.start, own))
                == Some(0)
    });
    if let Some(&(variable, _)) = own {
        let next = shape.at_end(function).with_constant(Binary::Add, variable, -1);
        let index =
            function.blocks[shape.header].parameters.iter().position(|&it| it == variable)?;
        shape.back.edge_mut(function).arguments[index] = next;
        let end = function.integer(function.type_of(variable), -1);
        repeat_until(function, shape, next, end);
        return Some(());
    }
    let is_small = shape.height == 0 && !shape.calls(function) && shape.size(function)? <= SMALL;
    (counted.frees_variable || is_small).then(|| {
        let mut before = shape.before(function);
        let first = trips.build(&mut before, ty).build(&mut before, ty);
        count_from(function, shape, first, -1);
    })
}
