//! Works out the results of loops without them, and drops the loops that then do nothing.

use super::copy::jump;
use super::effects::{Ignored, is_idle, needed};
use super::induction::Inductions;
use super::nest::{Loop, Nest};
use super::tidy;
use super::trips::Trips;
use crate::ir::Function;
use crate::passes::Context;

/// Gives the values that evolve, and are only needed after the loop, their last values directly.
pub fn final_values(function: &mut Function, context: &mut Context) {
    let Some(nest) = Nest::of(function, context) else { return };
    let has_changed =
        nest.loops.iter().fold(false, |any, shape| settle(function, &nest, shape).is_some() | any);
    tidy(function, context, has_changed);
}

fn settle(function: &mut Function, nest: &Nest, shape: &Loop) -> Option<()> {
    let exit = *shape.exits.last().filter(|exit| !exit.edge(function).arguments.is_empty())?;
    let mut inductions = Inductions::of(function, shape);
    let trips = inductions.trips(function, nest, exit).filter(Trips::is_cheap)?;
    let needed = needed(function, shape, Ignored { test: Some(exit), results: Some(exit) });
    let mut changed = None;
    for (index, result) in exit.edge(function).arguments.clone().into_iter().enumerate() {
        let ty = function.type_of(result);
        if inductions.defines(result)
            && !needed.contains(&result)
            && ty.bits() <= function.pointer.bits()
            && let Some(evolution) = inductions.evolution(function, result)
        {
            let mut before = shape.before(function);
            let Some(last) = evolution.at(&trips.build(&mut before, ty)) else { continue };
            exit.edge_mut(function).arguments[index] = last.build(&mut before, ty);
            changed = Some(());
        }
    }
    changed
}

/// Drops the loops that end, and have no effects or results.
pub fn delete(function: &mut Function, context: &mut Context) {
    /// The most levels of a nest that go.
    const LEVELS: usize = 8;
    for _ in 0..LEVELS {
        let Some(nest) = Nest::of(function, context) else { return };
        let mut has_changed = false;
        for shape in &nest.loops {
            if let [exit] = shape.exits[..]
                && nest.is_flat(function, shape)
                && is_idle(function, shape)
                && Inductions::of(function, shape).trips(function, &nest, exit).is_some()
            {
                jump(function, shape.entry.from, exit.edge(function).clone());
                has_changed = true;
            }
        }
        if !tidy(function, context, has_changed) {
            break;
        }
    }
}
