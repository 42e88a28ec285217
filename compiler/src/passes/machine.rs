//! The end of the list of passes: those over machine code.

use super::pass::{FROM_O0, Pass, machine_pass, switch};
use super::{ALWAYS, FROM_O1, FROM_O2, FROM_OS, Level, MachineContext, scheduling};
use crate::ir::{Linkage, Type};
use crate::limits;
use crate::machine::{self, Code, Frame, Instruction, Kind, RegisterSet, TooFewRegisters};
use crate::target::Families;
use crate::targets::m68k;
use crate::targets::spu;

/// The targets whose pipelines take an instruction in every cycle, and those that issue aligned groups.
const PIPELINED: Families = Families::M68K.complement();
const GROUPED: Families = Families::ALPHA.union(Families::SPU);

const SHRINK_WRAP: &str = "makes the frame only on the paths that need it";

/// The passes over machine code, in order.
#[rustfmt::skip]
pub(crate) static MACHINE_PASSES: &[Pass] = &[
    switch("select", ALWAYS, "chooses the target's instructions"),
    switch("index-modes", FROM_O0, "adds an index in the addressing mode").only(Families::M68K),
    switch("scaled-modes", FROM_O0, "multiplies an index by 2, 4 or 8 in the addressing mode").only(Families::M68K),
    switch("update-memory", FROM_O0, "changes memory in place").only(Families::M68K),
    switch("bit-instructions", FROM_O1, "uses the instructions for bits, fields and rotations").only(Families::M68K),
    switch("pairs", FROM_O1, "makes a quotient and its remainder, or both halves of a product or a sum, at once").only(Families::M68K),
    switch("contract", FROM_O1, "leaves a product unrounded if only one sum uses it").only(Families::M68K),
    switch("push-arguments", FROM_O1, "pushes arguments, and drops those of several calls at once").only(Families::M68K).also(&["defer-pop"]),
    switch("register-arguments", FROM_O1, "passes arguments in registers to static functions that are only called").only(Families::M68K),
    switch("skip-extensions", FROM_O1, "extends the sign of an `int` only where that is read, and uses ranges in selection").only(Families::ALPHA),
    switch("aligned-bytes", FROM_O1, "loads and stores a byte in fewer instructions where its place in a longword is known").only(Families::ALPHA),
    switch("branch-on-zero", FROM_O1, "tests a floating-point number against zero with no comparison").only(Families::ALPHA),
    switch("near-calls", FROM_O0, "calls the unit's own functions with `bsr`, past their setting of the global pointer").only(Families::ALPHA),
    switch("keep-gp", FROM_O0, "does not set the global pointer again after a call of one of the unit's own functions").only(Families::ALPHA),

    switch("split-calls", FROM_OS, "lets the load of a callee's address be scheduled apart from the call").only(Families::ALPHA),
    switch("whole-stores", FROM_O1, "stores a whole quadword, with no load or shuffle, for a variable that has it to itself").only(Families::SPU),
    switch("return-register", FROM_O1, "computes a result in the register that returns it").only(Families::SPU),
    switch("leaf-link", FROM_O1, "does not save the link register in a function that makes no call").only(Families::SPU),

    // Registers are virtual.
    machine_pass("gather-stores", FROM_O2, scheduling::gather_stores, "gathers the scalars that a loop stores in a register, so that no store waits for the last").only(Families::SPU),
    machine_pass("reuse", FROM_O1, |code, context| machine::reuse(code, context.target), "shares constants and masks, and moves them out of loops"),
    machine_pass("merge-stores", FROM_O1, |code, _| spu::stores::merge(code), "loads and stores a quadword once for all the neighbours that are stored into it").only(Families::SPU).also(&["store-merging"]),
    switch("schedule-accesses", FROM_OS, "lets the schedulers exchange loads and stores that cannot overlap").only(PIPELINED),
    machine_pass("pipeline", FROM_O2, scheduling::pipeline, "starts each turn of a loop of one block before the last has ended").only(PIPELINED).also(&["modulo-sched"]),
    machine_pass("coalesce", FROM_O0, |code, _| machine::coalesce(code), "gives the two ends of a copy one register").also(&["tree-coalesce-vars"]),
    switch("schedule-across", FROM_O2, "lets `schedule` fill idle cycles with harmless instructions from beyond a branch").only(PIPELINED).also(&["sched-interblock", "sched-spec"]),
    machine_pass("schedule", FROM_OS, scheduling::early, "orders instructions for the pipeline, as far as the registers allow").only(PIPELINED).also(&["schedule-insns"]),
    machine_pass("set-precision", FROM_O1, |code, _| m68k::rounding::set_precision(code), "has the FPU round its results, where that is quicker than moving each out and in").only(Families::M68K),
    machine_pass("round", ALWAYS, |code, _| m68k::rounding::spell(code), "rounds the FPU's other results by moving them out and in").only(Families::M68K),
    machine_pass("shrink-wrap", FROM_O2, |code, context| machine::separate_returns(code, context.target.registers()), SHRINK_WRAP),
    switch("split-lives", FROM_O1, "keeps a value in a register in one place and in memory in another, round loops and calls").also(&["caller-saves"]),
    switch("remake", FROM_O1, "makes a constant or an address again instead of keeping it in memory").also(&["lra-remat"]),
    switch("share-slots", FROM_O1, "lets values that are in memory at different times share a slot").also(&["ira-share-spill-slots"]),
    switch("spread-registers", FROM_O2, "takes registers in turn, which leaves the scheduler more freedom").only(Families::M68K.complement()).also(&["rename-registers"]),
    machine_pass("allocate", ALWAYS, allocate, "gives values their registers"),

    // Registers are physical.
    machine_pass("forward-copies", FROM_O1, |code, context| machine::forward(code, context.target), "reads values from where they first were, and drops needless copies and spills").also(&["cprop-registers"]),
    machine_pass("sweep", FROM_O1, |code, context| machine::sweep(code, context.target.registers()), "drops instructions whose results nothing reads"),
    machine_pass("spell-moves", ALWAYS, |code, context| machine::spell_moves(code, context.target), "turns copies and spills into the target's instructions"),
    switch("pre-decrement", FROM_O1, "steps a pointer down as it is used").only(Families::M68K).also(&["auto-inc-dec"]),
    switch("post-increment", FROM_O1, "steps a pointer up as it is used").only(Families::M68K).also(&["auto-inc-dec"]),
    machine_pass("place-steps", FROM_O1, |code, context| m68k::steps::run(code, context.settings), "moves the steps of pointers to where they cost least, or into the two modes above").only(Families::M68K),
    machine_pass("shrink-wrap", FROM_O2, |code, context| machine::shrink_wrap(code, context.target.registers()), SHRINK_WRAP),
    machine_pass("lay-out-frame", ALWAYS, lay_out_frame, "gives variables their places on the stack"),
    machine_pass("merge-tails", FROM_OS, merge_tails, "lets blocks that end alike share their ends, where they are cold or size matters").also(&["crossjumping"]),
    machine_pass("reorder-blocks", FROM_O1, scheduling::reorder_blocks, "lets each block fall into its likeliest successor, and puts what is cold last"),
    machine_pass("duplicate-tails", FROM_O2, scheduling::duplicate_tails, "replaces a jump to a short block with a copy of it"),
    machine_pass("order", ALWAYS, |code, context| machine::order_blocks(code, context.target), "adds the jumps that the order of the blocks needs"),
    machine_pass("finish", ALWAYS, finish, "adds the prologue and the epilogues"),

    // Every instruction is one of the target's, and in its place.
    machine_pass("shorten", FROM_O1, |code, context| m68k::shorten::join_neighbours(code, context.target.registers()), "joins neighbouring instructions").only(Families::M68K).also(&["peephole2"]),
    machine_pass("quick", FROM_O0, |code, context| m68k::shorten::use_quick_forms(code, context.target.registers()), "uses `moveq`, `addq` and the other short forms for constants").only(Families::M68K).also(&["moveq", "addq"]),
    machine_pass("overlap", FROM_OS, scheduling::overlap, "orders a loop's instructions to work beside the FPU and the bus").only(Families::M68K).also(&["schedule-insns2"]),
    machine_pass("dbra", FROM_O1, |code, _| m68k::count_down::use_dbra(code), "ends a loop that counts down with `dbra`").only(Families::M68K),
    machine_pass("condition-codes", FROM_O1, |code, _| m68k::flags::reuse(code), "drops tests whose results are in the condition codes already").only(Families::M68K).also(&["compare-elim"]),
    machine_pass("reschedule", FROM_OS, scheduling::late, "orders instructions again, with the spills, the prologue and the epilogues").only(PIPELINED).also(&["schedule-insns2"]),
    machine_pass("align-functions", FROM_O2, scheduling::align_functions, "aligns each function"),
    machine_pass("align-loops", FROM_O2, scheduling::align_loops, "aligns the start of each busy loop"),
    machine_pass("align-jumps", FROM_O2, scheduling::align_jumps, "aligns the busy blocks that are only jumped to").also(&["align-labels"]),
    machine_pass("align-dbra", FROM_O2, |code, _| m68k::count_down::align_dbra(code), "puts the `dbra` of a short loop at 4n+2, where it takes a clock less").only(Families::M68K),
    switch("padding", FROM_O2, "lets `slot` and `hints` add instructions that do nothing, where they save cycles").only(GROUPED),
    machine_pass("slot", FROM_OS, scheduling::slot, "fits instructions to the aligned groups that issue together").only(GROUPED),
    machine_pass("hints", FROM_O1, scheduling::hints, "hints the branches that are likely to be taken").only(Families::SPU).also(&["branch-hints"]),
    machine_pass("callee-clobbers", FROM_OS, note_clobbers, "lets later callers keep values in the registers that a function leaves alone").also(&["ipa-ra"]),
];

fn allocate(code: &mut Code, context: &mut MachineContext) {
    if let Err(TooFewRegisters(line)) = machine::allocate(code, context.target, context.settings) {
        let why = "the instruction needs more registers than there are";
        context.refusal = Some((line, why.into()));
    }
}

fn lay_out_frame(code: &mut Code, context: &mut MachineContext) {
    code.mark_private_places();
    let target = context.target;
    let size =
        context.frame.insert(Frame::lay_out(code, target.registers(), target.frame_rules())).size;
    let excess = match target.local_store() {
        Some(store) if size > store => {
            format!("are {} bytes more than the local store", size - store)
        }
        _ if size > limits::FRAME_BYTES => {
            format!("pass the limit of {} MiB", limits::FRAME_BYTES >> 20)
        }
        _ => return,
    };
    context.refusal = Some((code.line, format!("the function's variables {excess}")));
}

fn finish(code: &mut Code, context: &mut MachineContext) {
    let frame = context.frame.as_ref().expect("the frame is laid out");
    context.target.finish(code, frame, context.module, context.settings);
}

/// A jump to another function or inline assembly may change anything, and another unit may define a
/// weak function instead.
fn note_clobbers(code: &mut Code, context: &mut MachineContext) {
    let (file, symbol) = (context.target.registers(), &mut context.module.symbols[code.symbol]);
    let is_open = |it: &Instruction| matches!(it.kind, Kind::Inline(_));
    if symbol.linkage != Linkage::Weak && !code.jumps_away && !code.instructions().any(is_open) {
        let free = RegisterSet::from_iter(file.order.iter().copied()) & !file.preserved;
        let classes = [Type::I32, Type::F64].map(|ty| context.target.class(ty).members);
        // Only these are sure to be written one by one, as they are named.
        let sure = free & (classes[0] | classes[1]);
        let written = code.instructions().fold(!sure, |all, it| all | it.written());
        symbol.clobbers = Some(file.clobbered & written);
    }
}

fn merge_tails(code: &mut Code, context: &mut MachineContext) {
    /// A block that runs less often than this in a call is not worth its room.
    const SELDOM: f32 = 0.05;
    machine::merge_tails(
        code,
        context.target.registers().stack_pointer,
        if context.settings.level == Level::Size { f32::INFINITY } else { SELDOM },
    );
}
