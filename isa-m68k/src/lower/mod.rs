//! What each instruction computes, as IR.
//!
//! Values are zero-extended from their size unless a name says otherwise. Where Motorola leaves a
//! condition code undefined, it gets the value that WinUAE's `cputest` found on real 68020s.

mod arithmetic;
mod bit_fields;
mod bounds;
pub(crate) mod cache_control;
mod control;
mod decimal;
mod flags;
mod float;
mod float_state;
mod latches;
mod modules;
mod moves;
mod multiply;
mod operands;
mod shifts;
mod system;
#[cfg(test)]
mod tests;

use crate::decode::{Reason, Undefined};
use crate::encoding::operand::{Operand, Size};
use crate::encoding::operation::Alu::{Compare, Eor, Subtract};
use crate::encoding::operation::{Condition, Operation};
use crate::encoding::{Availability, Instruction};
use crate::float::Coprocessor;
use crate::traps;
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Builder, Link, Unary, Value};

/// One instruction on its way into the IR.
pub(crate) struct Lowering<'a> {
    pub ir: &'a mut Builder,
    pub instruction: &'a Instruction,
}

/// Writes the IR of `instruction`, for a processor that has this `coprocessor` or none.
pub fn lower(instruction: &Instruction, coprocessor: Option<Coprocessor>, ir: &mut Builder) {
    let mut lowering = Lowering { ir, instruction };
    if instruction.form.privileged {
        lowering.require_supervisor();
    }
    lowering.operate(coprocessor);
}

/// What the processor raises for words that are not one of its instructions.
pub fn refusal(undefined: Undefined) -> &'static Trap {
    match undefined.reason {
        Reason::LineA => &traps::LINE_A,
        Reason::LineF => &traps::LINE_F,
        Reason::ReservedBits => &Trap::Illegal("an extension word has a reserved value"),
        Reason::Needs(Availability::M68020) => {
            &Trap::Illegal("only the 68020 has this instruction")
        }
        Reason::Needs(Availability::M68030) => {
            &Trap::Illegal("this instruction needs the MMU of a 68030")
        }
        Reason::Needs(Availability::M68040) => &Trap::Illegal("this instruction needs a 68040"),
        Reason::Needs(Availability::M68060) => &Trap::Illegal("this instruction needs a 68060"),
        Reason::Illegal | Reason::Needs(Availability::Both) => &traps::ILLEGAL,
    }
}

const fn bits(size: Size) -> u64 {
    8 * size.bytes() as u64
}

const fn mask(size: Size) -> u64 {
    (1 << bits(size)) - 1
}

impl Lowering<'_> {
    fn operate(&mut self, coprocessor: Option<Coprocessor>) {
        use Operation::*;
        let size = self.instruction.size;
        match self.instruction.operation {
            Move | MoveQuick => self.move_data(),
            MoveAddress => self.move_address(),
            MoveMultiple => self.move_multiple(),
            MovePeripheral => self.move_peripheral(),
            MoveToStatus => self.move_to_status(),
            MoveFromStatus => self.move_from_status(),
            MoveUserStack | MoveControl => self.move_control(),
            MoveSpace => self.move_space(),
            LoadAddress => self.load_address(),
            PushAddress => self.push_address(),
            Exchange => self.exchange(),
            Swap => self.swap(),
            Extend if size == Size::Long => self.extend(Size::Word),
            Extend | ExtendByte => self.extend(Size::Byte),
            Link => self.link(),
            Unlink => self.unlink(),

            AluQuick(alu) if matches!(self.operand(1), Operand::Address(_)) => {
                self.address_arithmetic(alu)
            }
            Alu(alu) | AluImmediate(alu) | AluQuick(alu) => self.arithmetic(alu),
            CompareMemory => self.arithmetic(Compare),
            AluAddress(alu) => self.address_arithmetic(alu),
            AluExtended(alu) => self.modify_with_source(|this, a, b| this.extended(alu, a, b)),
            AluDecimal(alu) => self.modify_with_source(|this, a, b| this.decimal(alu, a, b)),
            AluStatus(alu) => self.change_status(alu),
            Clear => self.clear(),
            Negate => self.modify(0, |this, b| this.calculate(Subtract, 0.into(), b)),
            NegateExtended => self.modify(0, |this, b| this.extended(Subtract, 0.into(), b)),
            NegateDecimal => self.modify(0, |this, b| this.decimal(Subtract, 0.into(), b)),
            Not => self.modify(0, |this, a| this.calculate(Eor, a, mask(size).into())),
            Test => self.test(),
            TestAndSet => self.test_and_set(),
            Multiply(sign) => self.multiply(sign),
            Divide(sign) => self.divide(sign, matches!(self.operand(1), Operand::Pair(..))),
            DivideWithRemainder(sign) => self.divide(sign, false),
            Pack => self.pack(),
            Unpack => self.unpack(),
            Shift(kind, direction) => self.shift(kind, direction),
            Bit(action) => self.single_bit(action),
            BitField(action) => self.bit_field(action),
            CompareAndSwap => self.compare_and_swap(),
            CompareAndSwapTwo => self.compare_and_swap_two(),
            Check => self.check(),
            CheckBounds => self.compare_bounds(true),
            CompareBounds => self.compare_bounds(false),

            Branch(condition) => self.branch(condition),
            BranchToSubroutine | JumpToSubroutine => self.jump(self::Link::Call),
            Jump => self.jump(self::Link::None),
            DecrementAndBranch(condition) => self.count_down_until(condition),
            Set(condition) => {
                let holds = self.condition(condition);
                self.set_if(holds)
            }
            TrapIf(condition) => self.trap_if(condition),
            TrapOnOverflow => self.trap_if(Condition::OverflowSet),
            Trap => self.ir.trap(traps::numbered(self.number(0) as u8)),
            Return => self.return_and_drop(0),
            ReturnAndDeallocate => self.return_and_drop((self.number(0) as i16).into()),
            ReturnAndRestore => self.return_and_restore(),
            ReturnFromException => self.return_from_exception(),
            CallModule => self.call_module(),
            ReturnFromModule => self.return_from_module(),
            Nop => {}
            Illegal | Later => self.ir.trap(&traps::ILLEGAL),
            Breakpoint => self.ir.trap(&self::Trap::Illegal("no debugger answers BKPT")),
            Reset => self.ir.trap(&self::Trap::Illegal("RESET is for devices, and there are none")),
            Stop => self.ir.trap(&self::Trap::Illegal("STOP awaits an interrupt, and none comes")),
            MemoryManagement => self.ir.trap(&self::Trap::Illegal("the MMU is not modelled")),

            Float(_)
            | FloatStore
            | FloatConstant
            | FloatMoveMultiple
            | FloatMoveControl
            | FloatBranch(_)
            | FloatDecrementAndBranch(_)
            | FloatSet(_)
            | FloatTrapIf(_)
            | FloatNop
            | FloatSave
            | FloatRestore => match coprocessor {
                Some(coprocessor) => self.float(coprocessor),
                None => self.ir.trap(&traps::NO_FPU),
            },
        }
    }

    /// The low `size` of `value`.
    pub fn truncate(&mut self, size: Size, value: Value) -> Value {
        self.ir.and(value, mask(size))
    }

    /// The low `size` of `value`, sign-extended to 64 bits.
    pub fn signed(&mut self, size: Size, value: Value) -> Value {
        let operator = match size {
            Size::Byte => Unary::SignExtend8,
            Size::Word => Unary::SignExtend16,
            _ => Unary::SignExtend32,
        };
        self.ir.unary(operator, value)
    }
}

/// The signed number in the low `bits` of `value`.
fn sign_extend(value: u64, bits: u64) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
