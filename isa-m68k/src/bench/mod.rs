//! The 68020 and 68030 as a [`Target`] for microbenchmarks.

mod peak;
mod samples;
mod table;

use crate::M68k;
use crate::encoding::Instruction;
use crate::encoding::operand::{Memory, Mode, Operand, Size};
use crate::encoding::operation::Operation;
use crate::float;
use crate::registers::{LATCHES, STACK_POINTER, flag, general, set_status};
use crate::syntax::M68kSyntax;
use cyclade_assembler::Syntax;
use cyclade_bench::{
    Geometry, IssueRules, PeakTest, Published, Register, SMALL_INTEGER, Simulated, TableEntry,
    Target, Traits, Transfer, VectorSetting,
};
use cyclade_sim_core::ir::{Access, Misalignment, Op, Semantics};
use cyclade_sim_core::{Fetcher, MemoryFault, Registers, Slot};
use samples::Coverage;

const POINTER: Access =
    Access { size: 4, signed: false, big_endian: true, misalignment: Misalignment::Performed };
/// Stands for the size of a cache that is not there, which nothing outgrows.
const ROOMY: u64 = 8192;

impl M68k {
    /// Loops that time each form of each instruction in each addressing mode, of which
    /// [`Target::table`] has the usual ones. They leave latency out.
    pub fn every_form(&self) -> Vec<TableEntry> {
        table::entries(self, Coverage::Everything)
    }

    fn instruction(&self, code: &mut Fetcher) -> Option<Instruction> {
        self.read(code).ok()?.ok()
    }
}

/// Whether a copy of the instruction elsewhere would not do the same there.
fn is_anchored(instruction: &Instruction) -> bool {
    instruction.operands().iter().any(|operand| match operand {
        Operand::Memory(Memory::AbsoluteShort(_) | Memory::AbsoluteLong(_)) => {
            instruction.operation == Operation::Jump
        }
        _ => matches!(operand.mode(), Some(Mode::PcDisplaced | Mode::PcIndexed)),
    })
}

/// A value of its operand in memory with which an operation does not trap, if it can.
fn harmless_operand(operation: Operation) -> Option<u64> {
    use Operation::*;
    match operation {
        Divide(_) | DivideWithRemainder(_) => Some(SMALL_INTEGER),
        CheckBounds | FloatRestore | FloatMoveControl => Some(0),
        _ => None,
    }
}

impl Target for M68k {
    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(M68kSyntax::new(self.figures.model))
    }

    fn outline(&self, code: &mut Fetcher) -> Result<Semantics, MemoryFault> {
        let mut semantics = self.lower(code)?;
        // What is loaded into a latch may be a pointer.
        for op in &mut semantics.ops {
            if let Op::Transfer { mover, arguments: [base, ..], .. } = *op
                && mover.writes == LATCHES
            {
                *op = Op::Load { to: Slot(LATCHES.start), base, offset: 0, access: POINTER };
            }
        }
        Ok(semantics)
    }

    fn issue_rules(&self) -> IssueRules {
        IssueRules { is_serial: true, ..IssueRules::default() }
    }

    fn geometry(&self) -> Geometry {
        let or_roomy = |size| if size == 0 { ROOMY } else { size };
        Geometry {
            instruction_alignment: 2,
            group: 1 << self.figures.fetch_cache().line_shift,
            instruction_cache: or_roomy(self.figures.icache_size),
            data_cache: or_roomy(self.figures.dcache_size),
            // Clear of the addresses that an Amiga or an Atari gives a meaning.
            copies: 0x1000_0000..0x2000_0000,
            scratch: 0x2000_0000..0x8000_0000,
        }
    }

    fn has_absolute_addresses(&self) -> bool {
        true
    }

    fn registers(&self) -> Vec<Register> {
        let register = |number| {
            let name = format!("{}{}", if number < 8 { 'd' } else { 'a' }, number % 8);
            Register { slot: general(number), name, number: None }
        };
        (0..16).map(register).collect()
    }

    fn link_register(&self) -> Slot {
        STACK_POINTER
    }

    fn stacked_pointer(&self) -> Option<Access> {
        Some(POINTER)
    }

    fn reset(&self, registers: &mut Registers) {
        set_status(registers, flag::SUPERVISOR);
        float::reset(registers);
        let mut state = float::State::of(registers);
        for (image, sixteenths) in state.data.iter_mut().zip(17..) {
            *image = [0x3f, 0xff, 0, 0, sixteenths << 3, 0, 0, 0, 0, 0, 0, 0];
        }
        state.restore(registers);
    }

    fn instruction_traits(&self, code: &mut Fetcher) -> Traits {
        let Some(instruction) = self.instruction(code) else { return Traits::default() };
        let bytes = match instruction.operation {
            Operation::FloatMoveMultiple => 8 * Size::Extended.bytes(),
            _ => Size::Double.bytes(),
        };
        let transfer =
            Transfer { argument: 0, bytes: bytes.into(), stride: None, is_indexed: false };
        Traits {
            is_self_relative: is_anchored(&instruction),
            loaded_number: harmless_operand(instruction.operation),
            transfer: (instruction.operation != Operation::MoveControl).then_some(transfer),
            ..Traits::default()
        }
    }

    fn published(&self, code: &mut Fetcher, taken: bool, detail: u16) -> Option<Published> {
        let [best, cache, worst] =
            self.manual(&self.instruction(code)?, taken, detail).map(f64::from);
        Some(Published { best, cache, worst })
    }

    fn configure(&self, _: &VectorSetting, _: &mut Registers) -> Result<(), String> {
        Err("LMUL and SEW comments are for RISC-V, and this is a 68020 or 68030".to_owned())
    }

    fn table(&self) -> Vec<TableEntry> {
        table::entries(self, Coverage::Usual)
    }

    fn peak(&self) -> Vec<PeakTest> {
        peak::tests(self)
    }
}
