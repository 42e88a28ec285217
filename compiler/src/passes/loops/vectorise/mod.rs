//! Strip-mines inner loops for RISC-V's vector unit. Each strip does as many turns as the unit grants.

mod dependences;
mod plan;

pub use plan::{Carried, Plan};

use super::induction::{Evolution, Inductions};
use super::nest::{Loop, Nest};
use super::overlap::streams;
use super::polynomial::Atom;
use super::tidy;
use super::trips::Trips;
use crate::analysis::Aliases;
use crate::ir::{Binary, Builder, Edge, Function, Op, Relation, Type, Value};
use crate::passes::Context;
use crate::targets::riscv::vector::{Program, Scalars};

/// The largest loop that is looked at.
const LARGEST: usize = 200;

pub fn run(function: &mut Function, context: &mut Context) {
    // The program's own assembly may keep things in the vector unit.
    let has_assembly = function.values.iter().any(|it| matches!(it.op, Op::Assembly(_)));
    if has_assembly || context.target.vector_bits() == 0 {
        return;
    }
    let Some(nest) = Nest::of(function, context) else { return };
    let aliases = nest.aliases(function, context);
    let mut has_changed = false;
    for shape in &nest.loops {
        if shape.exits.len() == 1
            && !function.blocks[shape.header].is_cold
            && shape.size(function).is_some_and(|size| size <= LARGEST)
            && nest.is_flat(function, shape)
        {
            has_changed |= vectorise(function, context, &nest, aliases, shape).is_some();
        }
    }
    tidy(function, context, has_changed);
}

fn vectorise(
    function: &mut Function,
    context: &Context,
    nest: &Nest,
    aliases: &Aliases,
    shape: &Loop,
) -> Option<()> {
    let (mut inductions, ty) = (Inductions::of(function, shape), function.pointer);
    let trips = inductions.last_trips(function, nest).filter(Trips::is_cheap)?;
    let repeats = trips.build(&mut shape.before(function), ty);
    let tests = dependences::assume_no_wrap(function, &mut inductions, &repeats);
    let streams = streams(function, aliases, &mut inductions)?;
    let mut plan = Plan::of(function, nest, &mut inductions, &trips)?;
    // Without an array to bound it, the count might not fit in a register.
    if !streams.iter().any(|stream| stream.step(ty) != Some(0))
        && (plan.carried.is_empty() || trips.most_repeats() >= ty.unsigned(-1))
    {
        return None;
    }
    let hazards = dependences::find(&streams, &repeats, tests, ty)?;
    if hazards.count() > 0 && !context.settings.is_on("test-overlap") {
        return None;
    }
    // A load of one place can come first, since no store may reach it.
    for load in
        streams.iter().filter(|it| it.step(ty) == Some(0) && plan.unconditional.contains(&it.block))
    {
        let mut before = shape.before(function);
        let address = load.address.as_ref()?.start.build(&mut before, ty);
        plan.homes.remove(&load.value);
        plan.preloaded.insert(load.value, before.load(load.ty, address, load.place.access));
    }
    let program = Program::choose(function, &plan, context, hazards.count())?;

    let mut results = trips.exit.edge(function).clone();
    let mut before = shape.before(function);
    for result in &mut results.arguments {
        if let Some(evolution) = plan.evolutions.get(result) {
            let ty = before.function.type_of(*result);
            let count = trips.build(&mut before, ty);
            *result = evolution.at(&count)?.build(&mut before, ty);
        }
    }
    let turns = repeats.offset(1)?.build(&mut before, ty);
    let setup = before.function.add_block();
    if hazards.count() == 0 {
        before.jump(setup, &[]);
    } else {
        // Nothing after this fails, but on constants that no address has.
        let lanes = program.configure(&mut before, turns);
        let (tests, one) =
            (hazards.tests(&Atom::Signed(lanes).into(), ty)?, before.integer(Type::I32, 1));
        let (is_safe, scalar) =
            (tests.build(&mut before, one), shape.entry.edge(before.function).clone());
        before.branch(is_safe, setup, scalar);
        before.function.blocks[shape.header].is_brief = true;
    }
    emit(Builder { block: setup, ..before }, &plan, &program, turns, results);
    Some(())
}

/// Appends the loop of strips, which goes on by `results`.
fn emit(mut setup: Builder, plan: &Plan, program: &Program, turns: Value, mut results: Edge) {
    let (ty, line) = (setup.function.pointer, setup.line);
    let [strip, end] = [(); 2].map(|()| setup.function.add_block());
    program.emit_setup(&mut setup, turns);
    let left = setup.function.add_parameter(strip, ty);
    let mut cursors = Cursors { plan, setup: setup.block, known: Vec::new(), firsts: vec![turns] };
    let mut builder = Builder { function: &mut *setup.function, block: strip, line };
    let lanes = program.emit_strip(&mut builder, left, &mut cursors);
    builder.line = line;
    let mut nexts = vec![builder.binary(Binary::Subtract, left, lanes)];
    for &(_, current, step) in &cursors.known {
        let lanes = builder.resize(lanes, builder.function.type_of(step), true);
        let travel = builder.binary(Binary::Multiply, lanes, step);
        nexts.push(builder.binary(Binary::Add, current, travel));
    }
    if plan.turns.is_some_and(|turns| turns <= program.fewest_lanes()) {
        builder.jump(end, &[]);
    } else {
        let zero = builder.integer(ty, 0);
        let is_more = builder.compare(Relation::NotEqual, nexts[0], zero);
        builder.branch(is_more, Edge { to: strip, arguments: nexts }, end);
    }
    builder.block = end;
    for (next, total) in program.emit_totals(&mut builder, turns) {
        results
            .arguments
            .iter_mut()
            .filter(|result| **result == next)
            .for_each(|result| *result = total);
    }
    builder.jump(results.to, &results.arguments);
    setup.jump(strip, &cursors.firsts);
}

/// The variables of the loop of strips, which say where values that evolve stand at the start of each.
struct Cursors<'a> {
    plan: &'a Plan,
    setup: crate::ir::BlockId,
    /// Each with its step for one turn.
    known: Vec<(&'a Evolution, Value, Value)>,
    firsts: Vec<Value>,
}

impl Scalars for Cursors<'_> {
    fn evolving(&mut self, builder: &mut Builder, value: Value) -> [Value; 2] {
        let (evolution, ty) = (&self.plan.evolutions[&value], builder.function.type_of(value));
        let alike = self.known.iter().filter(|it| builder.function.type_of(it.1) == ty);
        let near = alike.filter_map(|&(own, current, step)| {
            let distance = own.distance_to(evolution, ty).filter(|it| it.unsigned_abs() < 2048)?;
            Some((current, distance, step))
        });
        let (current, distance, step) =
            near.min_by_key(|it| it.1.unsigned_abs()).unwrap_or_else(|| {
                let mut setup = Builder {
                    function: &mut *builder.function,
                    block: self.setup,
                    line: builder.line,
                };
                let [first, step] =
                    [&evolution.start, &evolution.step].map(|it| it.build(&mut setup, ty));
                let current = builder.function.add_parameter(builder.block, ty);
                self.firsts.push(first);
                self.known.push((evolution, current, step));
                (current, 0, step)
            });
        [builder.with_constant(Binary::Add, current, distance), step]
    }
}
