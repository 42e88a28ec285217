//! Loops that measure each form of the instruction table.

use super::samples::{Coverage, INDEX_VALUE, STATUS, operand_lists};
use crate::M68k;
use crate::decode::decode;
use crate::encoding::operand::{Base, Indexed, Memory, Operand};
use crate::encoding::operation::{Condition, Operation};
use crate::encoding::{Form, Instruction, encode};
use crate::syntax::print::{Marks, Name, mnemonic, text_with};
use crate::table::forms;
use cyclade_bench::{Experiment, Kernel, TableEntry};

/// The condition codes are clear, so of the usual conditions `ne` holds and `eq` does not.
const USUAL_CONDITIONS: [&str; 3] = ["", "eq", "ne"];

/// Why an instruction cannot be repeated, if it cannot.
fn obstacle(operation: Operation) -> Option<&'static str> {
    use Operation::*;
    Some(match operation {
        Trap | Illegal | Breakpoint => "it raises an exception",
        Reset | Stop => "it resets or stops the machine",
        CallModule | ReturnFromModule => "it needs a module descriptor",
        MemoryManagement => "the MMU is not modelled",
        _ => return None,
    })
}

/// Whether a form stands for those that differ from it in their condition alone.
fn is_chosen(form: &Form, coverage: Coverage) -> bool {
    match form.operation {
        Operation::TrapIf(_) | Operation::FloatTrapIf(_) => form.condition == "eq",
        Operation::DecrementAndBranch(Condition::False) => true,
        _ => coverage == Coverage::Everything || USUAL_CONDITIONS.contains(&form.condition),
    }
}

fn is_float(instruction: &Instruction) -> bool {
    instruction.words()[0] >> 12 == 0xf
}

/// The instruction, with `label` as its target and as its data near the PC.
fn text(instruction: &Instruction) -> String {
    let jumps = matches!(instruction.operation, Operation::Jump | Operation::JumpToSubroutine);
    let is_absolute = matches!(instruction.operands(), [Operand::Memory(Memory::AbsoluteLong(_))]);
    text_with(instruction, Marks { register: "", hexadecimal: "$" }, &mut |number| {
        let label = "label".to_owned();
        match number.origin {
            Some(_) => Some(Name::Near(label)),
            None => (jumps && is_absolute).then_some(Name::Symbol(label)),
        }
    })
}

/// The setup that makes the effective address of a jump come to `label`, if one can.
fn aim(memory: Memory) -> Option<String> {
    let before_label = |distance: i32| Some(format!("lea label-{distance},a0"));
    match memory {
        Memory::Indirect(_) => before_label(0),
        Memory::Displaced(_, distance) => before_label(distance.into()),
        Memory::AbsoluteShort(_) => None,
        Memory::Indexed(Indexed { base: Base::Pc(_), .. }) => Some("moveq #0,d7".to_owned()),
        Memory::Indexed(Indexed { base, displacement, indirection, .. }) => {
            let index = if matches!(base, Base::Address(_)) { INDEX_VALUE } else { 0 };
            let Some(indirection) = indirection else {
                return before_label(displacement.value() + index);
            };
            let [early, late] = if indirection.post_indexed { [0, index] } else { [index, 0] };
            let (inner, outer) = (displacement.value() + early, indirection.outer.value() + late);
            Some(format!("lea cell-{inner},a0; move.l #label-{outer},cell"))
        }
        _ => Some(String::new()),
    }
}

/// The setup that keeps an instruction from trapping, and on its usual way.
fn setup(instruction: &Instruction) -> Option<String> {
    use Operation::*;
    let setup = match instruction.operation {
        Jump | JumpToSubroutine => match instruction.operands() {
            [Operand::Memory(memory)] => aim(*memory)?,
            _ => return None,
        },
        Check | CheckBounds => "moveq #0,d2".to_owned(),
        CompareAndSwap | CompareAndSwapTwo => "clr.l d1; clr.l d2; clr.l d3; clr.l d4".to_owned(),
        MoveToStatus => format!("move.w #{STATUS},d1"),
        MoveControl => "moveq #1,d1".to_owned(),
        _ => String::new(),
    };
    Some(setup + "\nmove.w #0,ccr")
}

fn entry(instruction: &Instruction, coverage: Coverage) -> Option<TableEntry> {
    use Operation::*;
    let (text, setup) = (text(instruction), setup(instruction)?);
    let own = |code: &str, rest, position| {
        Experiment::Share(Kernel::calling(code, rest).after(&setup), position)
    };
    // The NOP lets the pushes finish.
    let returning = |pushes: &str| {
        let code = format!("{}; nop; {text}; label:", pushes.replace("PC", "pea label(pc)"));
        own(&code, "", pushes.split(';').count() + 1)
    };
    let mut latency = None;
    let throughput = match instruction.operation {
        Branch(_) | DecrementAndBranch(_) | Jump | FloatBranch(_) | FloatDecrementAndBranch(_) => {
            own(&format!("{text}; nop; label:"), "", 0)
        }
        BranchToSubroutine | JumpToSubroutine => own(&text, "nop; label: nop; rts", 0),
        Return | ReturnAndDeallocate => returning("PC"),
        ReturnAndRestore => returning("PC; clr.w -(sp)"),
        ReturnFromException => returning("clr.w -(sp); PC; move.w sr,-(sp)"),
        _ => {
            let (data, wait) =
                (".balign 4; label: .skip 128", if is_float(instruction) { "fnop" } else { "nop" });
            // The harness cannot tell how far a list in a register moves a pointer.
            let is_dynamic = instruction.operation == FloatMoveMultiple
                && instruction.operands().iter().any(|each| matches!(each, Operand::Data(_)));
            let rewind = if is_dynamic { "movea.l a4,a0; movea.l a4,a1" } else { "" };
            let waited = Kernel::calling(&format!("{text}; {wait}; {rewind}"), data).after(&setup);
            let alone = Kernel::new(format!("{wait}; {rewind}"));
            latency = Some(Experiment::Difference(waited, alone, 1.0));
            own(&format!("{text}; {rewind}"), data, 0)
        }
    };
    let note = match (instruction.operation, instruction.form.condition) {
        (Branch(_) | FloatBranch(_), "ne") => Some("taken"),
        (Branch(_) | FloatBranch(_), "eq") => Some("not taken"),
        (DecrementAndBranch(_), "eq" | "f") => Some("looping; the mean of both alignments"),
        (DecrementAndBranch(_) | FloatDecrementAndBranch(_), "ne") => Some("its condition holds"),
        _ => None,
    };
    let latency = match coverage {
        Coverage::Usual => latency.unwrap_or_else(|| throughput.clone()),
        Coverage::Everything => Experiment::Impossible(String::new()),
    };
    Some(TableEntry { mnemonic: text, latency, throughput, note })
}

/// The instruction of `processor` that has this form and these operands, if there is one.
fn instance(processor: &M68k, form: &Form, operands: &[Operand]) -> Option<Instruction> {
    let mut words = encode(form, 0, operands)?.words.into_iter();
    let instruction = decode(processor.figures.model, 0, || words.next().ok_or(())).ok()?.ok()?;
    let is_missing = is_float(&instruction) && processor.coprocessor().is_none();
    (std::ptr::eq(instruction.form, form) && !is_missing).then_some(instruction)
}

pub fn entries(processor: &M68k, coverage: Coverage) -> Vec<TableEntry> {
    let mut entries = Vec::<TableEntry>::new();
    for form in forms().iter().filter(|form| is_chosen(form, coverage)) {
        let lists = operand_lists(form, coverage);
        let mut instances = lists.iter().filter_map(|list| instance(processor, form, list));
        let Some(reason) = obstacle(form.operation) else {
            entries.extend(instances.filter_map(|instruction| entry(&instruction, coverage)));
            continue;
        };
        let (mnemonic, none) = (mnemonic(form), Experiment::impossible(reason));
        if instances.next().is_some() && entries.iter().all(|entry| entry.mnemonic != mnemonic) {
            entries.push(TableEntry {
                mnemonic,
                latency: none.clone(),
                throughput: none,
                note: None,
            });
        }
    }
    entries
}
