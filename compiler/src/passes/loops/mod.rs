//! The passes over loops.

mod carry;
mod closure;
mod copy;
mod counters;
mod effects;
mod exit_test;
mod flatten;
mod grouped;
mod hoist;
mod idioms;
mod induction;
mod jam;
mod keep;
mod nest;
mod overlap;
mod polynomial;
mod reduce;
mod results;
mod rotate;
mod rules;
mod trips;
mod unroll;
mod unswitch;
mod vectorise;
mod widen;

pub(crate) use nest::Memory;
pub(crate) use vectorise::{Carried, Plan};

use super::pass::pass;
use super::{Context, FROM_O1, FROM_O2, Pass, dead_code, flow, simplify};
use crate::ir::Function;
use crate::target::Families;

#[rustfmt::skip]
mod rows {
    use super::*;

    pub const ROTATE: Pass = pass("rotate", FROM_O1, rotate::run, "moves a loop's test to its end, with a copy before it").also(&["tree-ch"]);
    pub const HOIST: Pass = pass("hoist", FROM_O1, hoist::run, "moves values, loads and pure calls that do not change out of loops").also(&["move-loop-invariants", "tree-loop-im"]);
    pub const KEEP: Pass = pass("keep-stored", FROM_O1, keep::run, "keeps what a loop stores at one address in a register").also(&["move-loop-stores", "tree-loop-im"]);
    pub const FINAL_VALUES: Pass = pass("final-values", FROM_O1, results::final_values, "works out the last values of a loop's counters without it").also(&["tree-scev-cprop"]);
    pub const DELETE: Pass = pass("delete-loops", FROM_O1, results::delete, "drops loops that do nothing");
    pub const WIDEN: Pass = pass("widen-indices", FROM_O1, widen::run, "counts in the width of a pointer where a narrow index cannot wrap");
    pub const REDUCE: Pass = pass("strength-reduce", FROM_O1, reduce::run, "steps pointers and products in place of working them out from an index").also(&["ivopts"]);
    pub const COMPARE_POINTERS: Pass = pass("exit-test", FROM_O1, exit_test::compare_pointers, "ends a loop by one of its pointers, so that its index goes").only(Families::RISCV).also(&["ivopts"]);
    pub const COUNT_DOWN: Pass = pass("count-down", FROM_O1, exit_test::count_down, "ends a loop by a counter that goes down to 0, or to -1 for `dbra`").only(Families::RISCV.complement()).also(&["branch-count-reg"]);
    pub const UNSWITCH: Pass = pass("unswitch", FROM_O2, unswitch::run, "copies a small loop for each way of a branch that never changes in it").also(&["unswitch-loops"]);
    pub const UNROLL_SHORT: Pass = pass("unroll-fully", FROM_O2, flatten::run_early, "replaces a short loop with copies of its body").also(&["peel-loops"]);
    pub const UNROLL_FULLY: Pass = pass(UNROLL_SHORT.name, FROM_O2, flatten::run, UNROLL_SHORT.description).also(UNROLL_SHORT.aliases);
    pub const JAM: Pass = pass("jam", FROM_O2, jam::run, "takes several turns of outer loops through an inner loop together").also(&["loop-unroll-and-jam"]);
    pub const VECTORISE: Pass = pass("vectorise", FROM_O2, vectorise::run, "strip-mines inner loops for the vector unit").only(Families::RISCV).also(&["tree-vectorize", "tree-loop-vectorize", "vectorize"]);
    pub const IDIOMS: Pass = pass("loop-idioms", FROM_O2, idioms::run, "calls `memset` or `memcpy` for a loop that fills or copies bytes or halves").only(Families::RISCV.complement()).also(&["tree-loop-distribute-patterns"]);
    pub const CARRY: Pass = pass("carry-stored", FROM_O2, carry::run, "hands what a turn stores to the next in a register").also(&["predictive-commoning"]);
    pub const UNROLL: Pass = pass("unroll", FROM_O2, unroll::run, "does several turns of an inner loop at a time").also(&["unroll-loops", "unroll-all-loops"]);
    pub const TEST_OVERLAP: Pass = pass("test-overlap", FROM_O2, |_, _| {}, "tests at run time that arrays are apart, for `unroll`, `jam` and `vectorise`");
}
pub use rows::*;

/// Clears up after a pass, if that `has_changed` anything, which is returned.
fn tidy(function: &mut Function, context: &mut Context, has_changed: bool) -> bool {
    if has_changed {
        *context.loops = Memory::default();
        flow::run(function, context);
        if context.settings.is_on("simplify") {
            simplify::run(function, context);
        }
        dead_code::run(function, context);
        flow::run(function, context);
    }
    has_changed
}
