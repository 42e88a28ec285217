//! The one list of passes: those over the SSA form, and then those over machine code.

mod dead_code;
mod flow;
mod inline;
mod lanes;
mod legalise;
mod loops;
mod machine;
mod memory;
mod numbers;
mod pass;
mod promote;
mod replacements;
mod scatter;
mod simplify;
mod unused;

pub(crate) use inline::Callees;
pub(crate) use machine::{MACHINE_PASSES, MachineContext};
pub use numbers::{NUMBERS, Number};
pub(crate) use pass::Work;
pub use pass::{ALWAYS, FROM_O1, FROM_O2, FROM_O3, FROM_OS, Need, ON_REQUEST, Pass};
pub(crate) use unused::drop_unused;

use crate::Settings;
use crate::ir::Module;
use crate::target::Target;
use pass::pass;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `-O0`: every variable stays in memory.
    #[default]
    None,
    /// `-O1`.
    Some,
    /// `-Os`: as `-O2`, without what only makes code larger.
    Size,
    /// `-O2`.
    Speed,
    /// `-O3`.
    Most,
}

/// What a pass can see besides its function.
#[allow(dead_code)]
pub(crate) struct Context<'a> {
    pub module: &'a mut Module,
    pub target: &'a dyn Target,
    pub level: Level,
    pub settings: &'a Settings,
    pub callees: &'a Callees,
}

/// When a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// On each function as the front end made it.
    Preparing,
    /// Before the function can be inlined, and after the functions that it calls.
    Optimising,
    /// Once all inlining is done.
    Improving,
    /// Just before its instructions are selected.
    Legalising,
}

/// Every pass, in order. Some are there more than once.
pub fn all() -> impl Iterator<Item = &'static Pass> {
    PASSES.iter().map(|(_, pass)| pass).chain(MACHINE_PASSES)
}

const PARSE: Pass = pass("parse", ALWAYS, |_, _| {}, "the function as the front end made it");
const FLOW: Pass =
    pass("flow", ALWAYS, flow::run, "joins blocks, and drops branches that cannot be taken");
const SCATTER: Pass =
    pass("scatter", FROM_O1, scatter::run, "copies small structures member by member");
const WIDEN_LANES: Pass = pass(
    "widen-lanes",
    FROM_O1,
    lanes::widen,
    "reaches the scalars in a vector variable as its lanes",
);
const FOLD_LANES: Pass =
    pass("fold-lanes", FROM_O1, lanes::fold, "follows scalars through vectors, and finds splats");
const PROMOTE: Pass =
    pass("promote", FROM_O1, promote::run, "keeps variables and members in registers");
const SIMPLIFY: Pass =
    pass("simplify", FROM_O1, simplify::run, "folds constants, and reuses values and loads");
const DEAD_CODE: Pass = pass("dead-code", ALWAYS, dead_code::run, "drops values that nothing uses");
const INLINE: Pass =
    pass("inline", FROM_O1, inline::run, "inlines small functions, and those that are called once")
        .also(&["inline-functions", "inline-small-functions"]);
const ALWAYS_INLINE: Pass =
    pass("always-inline", ALWAYS, inline::run_where_asked, "inlines the functions that must be");
const FRAME: Pass = pass(
    "frame",
    ALWAYS,
    legalise::frame::run,
    "copies structures to the stack for calls, and aligns slots",
);
const SWITCH: Pass =
    pass("switch", ALWAYS, legalise::switch::run, "makes jump tables and trees of branches");
const DIVIDE: Pass = pass(
    "divide",
    FROM_O1,
    legalise::divide::run,
    "divides by constants with shifts and multiplications",
);
const EXPAND: Pass = pass(
    "expand",
    ALWAYS,
    legalise::expand::run,
    "rewrites what the target has no instruction for",
);
const SPLIT: Pass =
    pass("split", ALWAYS, legalise::split::run, "halves integers that are wider than a register");

/// The passes over the SSA form, in order. Some run more than once.
pub static PASSES: &[(Stage, Pass)] = {
    use Stage::*;
    &[
        (Preparing, PARSE),
        (Preparing, FLOW),
        (Preparing, PROMOTE),
        (Optimising, ALWAYS_INLINE),
        (Optimising, FLOW),
        (Optimising, INLINE),
        (Optimising, SIMPLIFY),
        (Optimising, FLOW),
        (Optimising, SCATTER),
        (Optimising, WIDEN_LANES),
        (Optimising, PROMOTE),
        (Optimising, FOLD_LANES),
        (Optimising, SIMPLIFY),
        (Optimising, DEAD_CODE),
        (Optimising, FLOW),
        (Improving, loops::ROTATE),
        (Improving, loops::HOIST),
        (Improving, loops::KEEP),
        (Improving, loops::FINAL_VALUES),
        (Improving, loops::DELETE),
        (Improving, loops::WIDEN),
        (Improving, loops::REDUCE),
        (Improving, loops::FINAL_VALUES),
        (Improving, loops::COMPARE_POINTERS),
        (Improving, loops::COUNT_DOWN),
        (Improving, loops::HOIST),
        (Improving, FLOW),
        (Improving, SIMPLIFY),
        (Improving, DEAD_CODE),
        (Improving, FLOW),
        (Legalising, FRAME),
        (Legalising, SWITCH),
        (Legalising, DIVIDE),
        (Legalising, EXPAND),
        (Legalising, SPLIT),
        (Legalising, FOLD_LANES),
        (Legalising, SIMPLIFY),
        (Legalising, EXPAND),
        (Legalising, DEAD_CODE),
    ]
};
