//! Counts in the wide type, where a loop extends a narrow index that cannot wrap.

use super::counters::Counters;
use super::induction::{Evolution, Inductions, Reading};
use super::nest::{Loop, Nest};
use super::polynomial::Atom;
use super::rules::Rules;
use super::tidy;
use super::trips::Trips;
use crate::ir::{Conversion, Function, Op, Overflow, Value};
use crate::passes::Context;

/// The most exits whose counts are worked out.
const EXITS: usize = 4;

pub fn run(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let (rules, mut has_changed) = (Rules::of(context), false);
    for shape in &nest.loops {
        let extensions = extensions(function, &nest, shape);
        let mut counters =
            Counters { shape, known: Vec::new(), reach: 1 << 30, overflow: Overflow::Impossible };
        let room = 2 * rules.room(shape.calls(function));
        for (value, evolution) in extensions {
            if counters.known.len() < room {
                counters.express(function, value, &evolution);
                has_changed = true;
            }
        }
    }
    tidy(function, context, has_changed);
}

/// The extensions in a loop that evolve.
fn extensions(function: &Function, nest: &Nest, shape: &Loop) -> Vec<(Value, Evolution)> {
    let is_extension = |&value: &Value| {
        let instruction = &function.values[value];
        matches!(instruction.op, Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend))
            && instruction.ty.bits() <= function.pointer.bits()
    };
    let blocks = nest.own_blocks(shape);
    let values = blocks.iter().flat_map(|&block| &function.blocks[block].body);
    let candidates: Vec<_> = values.copied().filter(is_extension).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut inductions = Inductions::of(function, shape);
    let exits = shape.exits.iter().rev().take(EXITS);
    let counts: Vec<_> = exits.filter_map(|&exit| inductions.trips(function, nest, exit)).collect();
    inductions.widens = true;
    let evolve = |value: Value| {
        let polynomial = inductions.expand(function, value, Reading::Signed);
        for atom in polynomial.atoms() {
            if inductions.varies(atom)
                && let Some(own) =
                    atom.value().and_then(|narrow| inductions.evolution(function, narrow))
                && let Some(exact) =
                    counts.iter().find_map(|trips| bounded(function, atom, &own, trips))
            {
                inductions.settled.insert(atom, exact);
            }
        }
        let evolution = inductions.evolve(function, &polynomial, Reading::Signed)?;
        (!evolution.is_fixed()).then_some((value, evolution))
    };
    candidates.into_iter().filter_map(evolve).collect()
}

/// The exact evolution of an atom whose bits evolve as `own`, if an exit comes before it could wrap.
fn bounded(function: &Function, atom: Atom, own: &Evolution, trips: &Trips) -> Option<Evolution> {
    let (ty, reading) =
        (function.type_of(atom.value()?), Reading::exact(matches!(atom, Atom::Signed(_))));
    let step = own.step.as_constant(ty)?;
    if let (Some(start), Some(repeats)) = (own.start.as_constant(ty), trips.repeats()) {
        let start = reading.of(ty, start);
        let is_within =
            reading.range(ty).contains(&(start + i128::from(step) * i128::from(repeats)));
        return is_within.then(|| Evolution { start: (start as i64).into(), step: step.into() });
    }
    // It lies between what one turn tests and what the turn before did.
    let (_, before) = trips.before.as_ref().filter(|it| it.0 == reading && trips.tested == ty)?;
    let ahead = trips.evolution.distance_to(own, ty)?.checked_add(step)?;
    (step.min(0)..=step.max(0)).contains(&ahead).then_some(())?;
    Some(Evolution { start: before.offset(ahead)?, step: step.into() })
}
