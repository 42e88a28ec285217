//! Finds out what a function does, for its callers, and uses what is known of its own callees.

use super::Context;
use crate::analysis::{Aliases, Flow, Location, Object};
use crate::ir::{Exit, ExitKind, Function, Inlining, Linkage, Op, Purity, Value};

pub fn run(function: &mut Function, context: &mut Context) {
    for block in Flow::of(function).order {
        let stops = |&value: &Value| {
            function
                .callee(value)
                .is_some_and(|callee| context.module.symbols[callee].facts.never_returns)
        };
        if let Some(last) = function.blocks[block].body.iter().position(stops) {
            let block = &mut function.blocks[block];
            block.body.truncate(last + 1);
            block.exit = Exit { line: block.exit.line, ..Exit::default() };
        }
    }
    let symbol = &context.module.symbols[function.symbol];
    let is_opaque = symbol.is_kept && function.inlining == Inlining::Never;
    if is_opaque || !matches!(symbol.linkage, Linkage::Internal | Linkage::External) {
        return;
    }
    let flow = Flow::of(function);
    let aliases = Aliases::of(function, &flow, context.module);
    let (mut purity, mut always_returns) = (Purity::Constant, !flow.has_cycles());
    let is_seen =
        |place: &Location| !matches!(place.object, Object::Slot(_)) && !place.is_read_only;
    for &value in flow.order.iter().flat_map(|&block| &function.blocks[block].body) {
        let (op, callee) = (&function.values[value].op, function.callee(value));
        if matches!(op, Op::Call(_)) {
            always_returns &=
                callee.is_some_and(|callee| context.module.symbols[callee].facts.always_returns);
        }
        purity = purity.max(
            match (aliases.read_by(function, value), aliases.written_by(function, value)) {
                _ if callee == Some(function.symbol) => Purity::Constant,
                _ if op.access().is_some_and(|access| access.is_volatile) => Purity::Writes,
                (_, Some(place)) if is_seen(&place) => Purity::Writes,
                (Some(place), _) if is_seen(&place) => Purity::Reads,
                _ => aliases.purity(function, value),
            },
        );
    }
    let ends = |kind| flow.order.iter().any(|&block| function.blocks[block].exit.kind == kind);
    let facts = &mut context.module.symbols[function.symbol].facts;
    facts.never_returns = !ends(ExitKind::Return);
    facts.always_returns =
        always_returns && !ends(ExitKind::Unreachable) && function.inlining != Inlining::Never;
    facts.purity = if facts.never_returns { Purity::Writes } else { purity };
}
