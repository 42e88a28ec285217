//! The passes that place instructions and blocks, with their switches and numbers.

use super::MachineContext;
use crate::machine::{self, Code, schedule};
use crate::targets::spu;

/// The instructions of padding that are worth a cycle in each call, unless another number is given.
const PADDING_WORTH: u32 = 1;

pub(super) fn pipeline(code: &mut Code, context: &mut MachineContext) {
    if let Some(costs) = &mut context.costs {
        schedule::pipeline_loops(code, costs, context.settings.number("pipeline"));
    }
}

pub(super) fn gather_stores(code: &mut Code, context: &mut MachineContext) {
    context.costs.iter_mut().for_each(|costs| spu::streams::run(code, costs));
}

pub(super) fn early(code: &mut Code, context: &mut MachineContext) {
    if let Some(costs) = &mut context.costs {
        schedule::schedule_early(code, costs, context.settings.is_on("schedule-across"));
    }
}

pub(super) fn late(code: &mut Code, context: &mut MachineContext) {
    if let (Some(costs), Some(frame)) = (&mut context.costs, &context.frame) {
        if context.settings.is_on("schedule-accesses") {
            code.mark_saves(frame, context.target.registers().stack_pointer);
        }
        schedule::schedule_late(code, costs);
    }
}

pub(super) fn overlap(code: &mut Code, context: &mut MachineContext) {
    context.costs.iter_mut().for_each(|costs| schedule::overlap(code, costs));
}

pub(super) fn reorder_blocks(code: &mut Code, context: &mut MachineContext) {
    machine::reorder_blocks(code, &context.target.habits());
}

pub(super) fn duplicate_tails(code: &mut Code, context: &mut MachineContext) {
    let limit = context.settings.number("duplicate-tails");
    let epilogue =
        context.frame.as_ref().map_or(0, |frame| frame.saved.len() + usize::from(frame.size > 0));
    machine::duplicate_tails(
        code,
        limit.unwrap_or(context.target.habits().jump_worth) as usize,
        1 + epilogue,
    );
}

fn alignment(context: &MachineContext, name: &str) -> u64 {
    context.settings.number(name).map_or(context.target.habits().alignment, u64::from)
}

pub(super) fn align_functions(code: &mut Code, context: &mut MachineContext) {
    let wanted = alignment(context, "align-functions");
    let own = &mut context.module.symbols[code.symbol].alignment;
    *own = wanted.max(*own);
}

pub(super) fn align_loops(code: &mut Code, context: &mut MachineContext) {
    machine::align_blocks(code, alignment(context, "align-loops"), true);
}

pub(super) fn align_jumps(code: &mut Code, context: &mut MachineContext) {
    machine::align_blocks(code, alignment(context, "align-jumps"), false);
}

pub(super) fn slot(code: &mut Code, context: &mut MachineContext) {
    let settings = context.settings;
    let worth = if settings.is_on("padding") {
        settings.number("padding").unwrap_or(PADDING_WORTH)
    } else {
        0
    };
    context.costs.iter_mut().for_each(|costs| schedule::slot(code, &mut costs.timer, worth));
}

pub(super) fn hints(code: &mut Code, context: &mut MachineContext) {
    let may_pad = context.settings.is_on("padding");
    context.costs.iter_mut().for_each(|costs| spu::hints::run(code, &mut costs.timer, may_pad));
}
