//! The start of the list of passes: those over the SSA form.

use super::pass::FROM_O0;
use super::pass::{Pass, pass, unit_pass};
use super::*;
use crate::ir::Function;
use crate::target::Families;
use crate::targets::m68k;

#[rustfmt::skip]
mod rows {
    use super::*;

    pub const PARSE: Pass = pass("parse", ALWAYS, |_, _| {}, "the function as the front end made it");
    pub const FLOW: Pass = pass("flow", ALWAYS, flow::run, "joins blocks, propagates copies, and drops branches that cannot be taken");
    pub const DEAD_CODE: Pass = pass("dead-code", ALWAYS, dead_code::run, "drops values that nothing uses");
    pub const TIDY: Pass = pass("tidy", FROM_O1, tidy, "repeats `flow` and `dead-code` between other passes");
    pub const PROMOTE: Pass = pass("promote", FROM_O1, promote::run, "keeps variables and members in registers");
    pub const SCATTER: Pass = pass("scatter", FROM_O1, scatter::run, "cuts local structures and arrays into the members that are used, so that `promote` can take them").also(&["tree-sra"]);
    pub const LOCALISE: Pass = pass("localise", FROM_OS, localise::run, "keeps a variable in a register until its address is first passed on");
    pub const WIDEN_LANES: Pass = pass("widen-lanes", FROM_O1, lanes::widen, "reaches the scalars in a vector variable as its lanes");
    pub const FOLD_LANES: Pass = pass("fold-lanes", FROM_O1, lanes::fold, "follows scalars through vectors, and finds splats");

    pub const ALIGN_DATA: Pass = unit_pass("align-data", FROM_O2, survey::align_data, "aligns arrays and structures to a word");
    pub const LIBRARY_FACTS: Pass = unit_pass("library-facts", FROM_O1, library_calls::describe, "knows which of the C library's functions only read, and which allocate").also(&["builtin"]);
    pub const CONSTANT_ARGUMENTS: Pass = unit_pass("constant-arguments", FROM_OS, survey::arguments, "gives a `static` function the constants that all its calls pass, and drops unused arguments").also(&["ipa-cp"]);
    pub const STATIC_FACTS: Pass = unit_pass("static-facts", FROM_O1, survey::statics, "finds the objects that never change, and those whose addresses go nowhere").also(&["ipa-reference"]);
    pub const CALLEE_FACTS: Pass = pass("callee-facts", FROM_O1, callee_facts::run, "finds the functions that write no memory, read none, or never return").also(&["ipa-pure-const"]);

    pub const ALWAYS_INLINE: Pass = pass("always-inline", ALWAYS, inline::run_where_asked, "inlines the functions that must be");
    pub const INLINE: Pass = pass("inline", FROM_O1, inline::run, "inlines functions that are called once, and small ones, the more so in loops and for constant arguments").also(&["inline-functions", "inline-small-functions"]);
    pub const INLINE_RECURSION: Pass = pass("inline-recursion", FROM_O2, inline::run_on_itself, "inlines a small function in itself").also(&["inline-functions"]);
    pub const TAIL_RECURSION: Pass = pass("tail-recursion", FROM_OS, tail_calls::make_loops, "makes a loop of a function's last call of itself, even if its result is added to or multiplied").also(&["optimize-sibling-calls"]);
    pub const SIBLING_CALLS: Pass = pass("sibling-calls", FROM_OS, tail_calls::mark, "makes a function's last call a jump, where the ABI allows").also(&["optimize-sibling-calls"]);
    pub const LIBRARY_CALLS: Pass = pass("library-calls", FROM_O1, library_calls::fold, "does short copies and clearings, and `strlen` and `strcmp` of constants in place").also(&["builtin"]);

    pub const SIMPLIFY: Pass = pass("simplify", FROM_O1, simplify::run, "folds constants, applies algebra, and reuses values and nearby loads");
    pub const PROPAGATE: Pass = pass("propagate", FROM_O1, propagate::run, "follows constants, ranges and known bits through branches and loops, to drop tests, masks and extensions").also(&["tree-ccp", "tree-vrp"]);
    pub const REUSE_LOADS: Pass = pass("reuse-loads", FROM_OS, loads::run, "reuses loaded and stored values across blocks, and moves a load to the one path that lacks it").also(&["gcse", "tree-pre"]);
    pub const DEAD_STORES: Pass = pass("dead-stores", FROM_O1, dead_stores::run, "drops stores that nothing can read").also(&["tree-dse", "dse"]);
    pub const PACK_STORES: Pass = pass("pack-stores", FROM_OS, pack_stores::run, "makes one store of neighbouring bytes, if they are constants or the processor has no byte stores").only(Families::SPU.complement()).also(&["store-merging"]);
    pub const WIDEN: Pass = pass("widen", FROM_O1, bits::widen, "keeps `char` and `short` variables extended").only(Families::M68K.complement());
    pub const TRIM: Pass = pass("trim", FROM_O1, bits::trim, "drops masks and extensions of bits that nothing reads");
    pub const REGROUP: Pass = pass("regroup", FROM_O2, regroup::run, "regroups integer sums and logic, to shorten chains of dependences").only(Families::M68K.complement()).also(&["tree-reassoc"]);

    pub const THREAD: Pass = pass("thread-jumps", FROM_O1, thread::run, "skips a branch on the paths that decide it");
    pub const MERGE_BRANCHES: Pass = pass("merge-branches", FROM_O1, branches::merge, "makes one range test of two, and one branch of two where branches are dear");
    pub const IF_CONVERT: Pass = pass("if-convert", FROM_O1, branches::convert, "makes selects of branches with short arms").also(&["if-conversion"]);
    pub const SPECULATE_LOADS: Pass = pass("speculate-loads", FROM_O2, branches::speculate_loads, "moves loads that cannot fault above branches, here and in `if-convert`").only(Families::M68K.complement()).also(&["sched-spec-load"]);
    pub const PREDICATE: Pass = pass("predicate", FROM_O2, predicate::run, "makes one block of an inner loop, in which masks choose the values and the stores that count").only(Families::SPU).also(&["tree-loop-if-convert"]);
    pub const SHARE: Pass = pass("share-code", FROM_OS, motion::share, "does once what both arms of a branch start with, or the store that they end with").also(&["code-hoisting", "crossjumping"]);
    pub const SINK: Pass = pass("sink", FROM_O1, motion::sink, "moves a computation into the arm that uses it").also(&["tree-sink"]);
    pub const REPEAT_COMPARISONS: Pass = pass("repeat-comparisons", FROM_O1, motion::repeat_comparisons, "compares again at each branch, where that beats keeping the result").only(Families::M68K.union(Families::RISCV));
    pub const SWITCH_TABLES: Pass = pass("switch-tables", FROM_OS, switches::make_tables, "makes a look-up of a switch that only chooses constants").also(&["tree-switch-conversion"]);
    pub const SWITCH_BITS: Pass = pass("switch-bits", FROM_O1, switches::test_bits, "tests a range or the bits of a mask for a switch with few places to go").also(&["bit-tests"]);

    pub const FRAME: Pass = pass("frame", ALWAYS, legalise::frame::run, "copies structures to the stack for calls, and aligns slots");
    pub const SWITCH: Pass = pass("switch", ALWAYS, legalise::switch::run, "makes jump tables and trees of branches");
    pub const DIVIDE: Pass = pass("divide", FROM_O1, legalise::divide::run, "divides by constants with shifts and multiplications");
    pub const MULTIPLY: Pass = pass("multiply", FROM_O0, multiply::run, "multiplies by constants with shifts and additions");
    pub const EXPAND: Pass = pass("expand", ALWAYS, legalise::expand::run, "rewrites what the target has no instruction for");
    pub const EXTEND_LOADS: Pass = pass("extend-loads", FROM_O1, crate::targets::riscv::extensions::run, "loads a byte or a half with the extension that most of its users want").only(Families::RISCV);
    pub const SPLIT: Pass = pass("split", ALWAYS, legalise::split::run, "halves integers that are wider than a register");
}

fn tidy(function: &mut Function, context: &mut Context) {
    dead_code::run(function, context);
    flow::run(function, context);
}

const DIVIDE_WORDS: Pass = pass(
    "divide-words",
    FROM_O1,
    m68k::narrow::divide_words,
    "divides with the 16-bit instructions where the operands fit",
)
.only(Families::M68K);
const NARROW: Pass = pass(
    "narrow",
    FROM_O1,
    m68k::narrow::run,
    "works on bytes and words without extending them, and multiplies words as words",
)
.only(Families::M68K);
const SPLIT_CONDITIONS: Pass = pass(
    "split-conditions",
    FROM_O1,
    m68k::branches::split_conditions,
    "branches on each comparison of a condition in turn",
)
.only(Families::M68K);
const SINK_LOADS: Pass = pass(
    "memory-operands",
    FROM_O1,
    m68k::loads::sink,
    "moves a load down to its only use, so that it can be an operand",
)
.only(Families::M68K);
const REGISTER_VARIABLES: Pass = pass(
    "register-variables",
    FROM_O0,
    super::register_variables::run,
    "keeps the variables that `regVar` names in registers, when `promote` is off",
);
const SINK_STEPS: Pass = pass(
    "sink-steps",
    FROM_O1,
    super::sink_steps::run,
    "steps a variable after the uses of its old value, so that the two share a register",
);

/// The passes over the SSA form, in order. Some run more than once.
pub static PASSES: &[(Stage, Pass)] = {
    use Stage::*;
    use rows::*;
    &[
        (Preparing, PARSE),
        (Preparing, REGISTER_VARIABLES),
        (Preparing, FLOW),
        (Preparing, PROMOTE),
        (Surveying, ALIGN_DATA),
        (Surveying, LIBRARY_FACTS),
        (Surveying, CONSTANT_ARGUMENTS),
        (Surveying, STATIC_FACTS),
        (Optimising, ALWAYS_INLINE),
        (Optimising, INLINE),
        (Optimising, TIDY),
        (Optimising, SIMPLIFY),
        (Optimising, TIDY),
        (Optimising, INLINE),
        (Optimising, LIBRARY_CALLS),
        (Optimising, LOCALISE),
        (Optimising, SCATTER),
        (Optimising, WIDEN_LANES),
        (Optimising, PROMOTE),
        (Optimising, FOLD_LANES),
        (Optimising, TIDY),
        (Optimising, WIDEN),
        (Optimising, SIMPLIFY),
        (Optimising, TIDY),
        (Optimising, TAIL_RECURSION),
        (Optimising, SWITCH_TABLES),
        (Optimising, SWITCH_BITS),
        (Optimising, MERGE_BRANCHES),
        (Optimising, PROPAGATE),
        (Optimising, REUSE_LOADS),
        (Optimising, TIDY),
        (Optimising, SIMPLIFY),
        (Optimising, DEAD_STORES),
        (Optimising, TIDY),
        (Optimising, THREAD),
        (Optimising, TIDY),
        (Optimising, INLINE_RECURSION),
        (Optimising, CALLEE_FACTS),
        (Improving, DEAD_CODE),
        (Improving, FLOW),
        (Improving, WIDEN),
        (Improving, SIMPLIFY),
        (Improving, REUSE_LOADS),
        (Improving, SHARE),
        (Improving, TIDY),
        (Improving, THREAD),
        (Improving, TIDY),
        (Improving, MERGE_BRANCHES),
        (Improving, IF_CONVERT),
        (Improving, PROPAGATE),
        (Improving, TIDY),
        (Improving, SIMPLIFY),
        (Improving, TIDY),
        (Improving, loops::ROTATE),
        (Improving, PROPAGATE),
        (Improving, TIDY),
        (Improving, loops::TEST_OVERLAP),
        (Improving, loops::UNROLL_SHORT),
        (Improving, loops::HOIST),
        (Improving, loops::KEEP),
        (Improving, loops::UNSWITCH),
        (Improving, loops::WIDEN),
        (Improving, loops::IDIOMS),
        (Improving, loops::FINAL_VALUES),
        (Improving, loops::DELETE),
        (Improving, loops::JAM),
        (Improving, DIVIDE.only(Families::RISCV)),
        (Improving, loops::VECTORISE),
        (Improving, loops::UNROLL_FULLY),
        (Improving, loops::CARRY),
        (Improving, loops::HOIST),
        (Improving, loops::REDUCE),
        (Improving, loops::FINAL_VALUES),
        (Improving, loops::UNROLL),
        (Improving, loops::UNROLL_FULLY),
        (Improving, loops::COMPARE_POINTERS),
        (Improving, loops::COUNT_DOWN),
        (Improving, loops::HOIST),
        (Improving, TIDY),
        (Improving, PROPAGATE),
        (Improving, SIMPLIFY),
        (Improving, REUSE_LOADS),
        (Improving, DEAD_STORES),
        (Improving, PACK_STORES),
        (Improving, TIDY),
        (Legalising, FRAME),
        (Legalising, SWITCH),
        (Legalising, DIVIDE_WORDS),
        (Legalising, DIVIDE),
        (Legalising, MULTIPLY),
        (Legalising, EXPAND),
        (Legalising, SPLIT),
        (Legalising, FOLD_LANES),
        (Legalising, SIMPLIFY),
        (Legalising, PROPAGATE),
        (Legalising, TIDY),
        (Legalising, TRIM),
        (Legalising, SIMPLIFY),
        (Legalising, TIDY),
        (Legalising, PREDICATE),
        (Legalising, TIDY),
        (Legalising, REGROUP),
        (Legalising, EXPAND),
        (Legalising, DEAD_CODE),
        (Legalising, SINK),
        (Legalising, SPECULATE_LOADS),
        (Legalising, REPEAT_COMPARISONS),
        (Legalising, TIDY),
        (Legalising, EXTEND_LOADS),
        (Legalising, SPLIT_CONDITIONS),
        (Legalising, NARROW),
        (Legalising, DEAD_CODE),
        (Legalising, SINK_LOADS),
        (Legalising, SINK_STEPS),
        (Legalising, SIBLING_CALLS),
    ]
};
