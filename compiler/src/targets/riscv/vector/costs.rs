//! Estimates of the cycles of a turn, after rvv-bench's figures for the X60 and the C908.

use super::{Pace, Program, Step};
use crate::ir::{Binary, Function, Op, Unary};
use crate::passes::loops::Plan;

/// The counts at which a loop whose count is unknown is weighed: by itself, and inside another.
const LIKELY_TURNS: [[u64; 3]; 2] = [[20, 60, 400], [10, 24, 120]];
/// The cycles of each strip's `vsetvli` and branch, and of each change of SEW.
const STRIP: f32 = 6.0;
const CHANGE: f32 = 2.0;
/// Those of the way into the loop, of a test there, and of bringing a total to a scalar register.
const ENTRY: f32 = 4.0;
const TEST: f32 = 3.0;
const TOTAL: f32 = 16.0;
/// The share of other work that an ordered sum hides.
const OVERLAPPED: f32 = 0.75;

/// The cycles of a turn of a loop that has `tests` before it.
pub fn per_turn(program: &Program, plan: &Plan, vlen: u32, tests: usize) -> f32 {
    let listing = &program.listing;
    let lanes = u64::from(vlen * program.lmul / listing.widest);
    let cycles = |step: &Step| {
        let operands = step.forms[0].sources().chain(step.result);
        let registers = operands.map(|lanes| program.width(lanes)).max().unwrap_or(1) as f32;
        match step.pace {
            Pace::BothPipes => registers,
            Pace::OnePipe | Pace::Consecutive => 2.0 * registers,
            Pace::Divider => 30.0 * registers,
            Pace::OrderedSum => 3.0 * lanes as f32,
            Pace::Segments => (6 + 6 * step.fields.len()) as f32 * registers,
            Pace::Scattered => lanes as f32 + 2.0,
        }
    };
    let is_access = |step: &&Step| step.pace.is_access();
    let memory: f32 = listing.strip.iter().filter(is_access).map(cycles).sum();
    let others = listing.strip.iter().filter(|step| !is_access(step));
    // A result takes about 4 cycles however short it is, and half of them are waited for.
    let arithmetic: f32 = others.map(|step| cycles(step).max(3.0)).sum();
    let mut widths: Vec<_> = listing.strip.iter().filter_map(|step| step.sew).collect();
    widths.dedup();
    let changes = widths.len().saturating_sub(1) as f32;
    let mut strip =
        STRIP + CHANGE * changes + memory.max(arithmetic) + memory.min(arithmetic) / 2.0;
    // The rest of the next strip is done while an ordered sum goes on.
    let ordered: f32 =
        listing.strip.iter().filter(|step| step.pace == Pace::OrderedSum).map(cycles).sum();
    strip -= ordered.min(strip - ordered) * OVERLAPPED;
    let folds = listing.totals.iter().map(|total| TOTAL + 3.0 * program.width(total.lanes) as f32);
    let once =
        ENTRY + TEST * tests as f32 + listing.setup.iter().map(cycles).chain(folds).sum::<f32>();
    let at = |turns: u64| (once + turns.div_ceil(lanes) as f32 * strip) / turns as f32;
    plan.turns.map_or_else(
        || LIKELY_TURNS[usize::from(plan.is_nested)].map(at).iter().product::<f32>().cbrt(),
        at,
    )
}

/// The cycles of a turn of the same loop without vectors.
pub fn scalar_turn(function: &Function, plan: &Plan) -> f32 {
    let mut cycles = 1.0;
    for block in &plan.blocks {
        let body = function.blocks[*block]
            .body
            .iter()
            .filter(|&&value| plan.step(function, value).is_none());
        let work = body.map(|&value| match function.values[value].op {
            Op::Binary(Binary::FloatDivide, _) | Op::Unary(Unary::SquareRoot) => 18.0,
            Op::Binary(operator, _) if operator.divides() => 8.0,
            Op::Binary(operator, _) if operator.is_float() => 1.5,
            Op::Binary(Binary::Multiply, _) => 1.5,
            Op::Select => 3.0,
            Op::Convert(_) | Op::Compare(_) => 0.4,
            _ => 0.8,
        });
        let work: f32 = work.sum();
        cycles += if plan.unconditional.contains(block) { work } else { 2.5 + work / 2.0 };
    }
    let adds_floats = plan.carried.iter().any(|it| function.type_of(it.parameter).is_float());
    cycles.max(if adds_floats { 5.5 } else { 0.0 })
}
