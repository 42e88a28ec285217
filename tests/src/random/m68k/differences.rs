//! Where QEMU 10 is not the 68020, each with the reason. "PRM" is the M68000 Family Programmer's
//! Reference Manual. The comparison with the `m68k` crate covers what is left out here.

use cyclade_isa_m68k::encoding::operand::{Amount, Memory, Operand, Size};
use cyclade_isa_m68k::encoding::operation::Operation::*;
use cyclade_isa_m68k::encoding::operation::{self, Operation, Sign};
use cyclade_isa_m68k::encoding::{Form, Instruction};
use cyclade_isa_m68k::registers::flag::{C, N, V, Z};

use super::{State, words};

/// Whether a form can be compared.
pub fn is_comparable(form: &Form) -> bool {
    let leaves_the_frame = matches!(
        form.operation,
        Branch(_)
            | BranchToSubroutine
            | DecrementAndBranch(_)
            | Jump
            | JumpToSubroutine
            | Return
            | ReturnAndDeallocate
            | ReturnAndRestore
            | Trap
            | Illegal
            | Breakpoint
    );
    // The PRM gives the 68020 these, and QEMU lacks some or all of their forms.
    let is_missing = matches!(
        form.operation,
        Pack | Unpack | CompareBounds | CheckBounds | CallModule | ReturnFromModule
    );
    !(leaves_the_frame || is_missing || form.privileged || words::is_float(form))
}

/// The condition codes that the PRM leaves undefined, given those that Cyclade set.
pub fn undefined_codes(operation: Operation, codes: u16) -> u16 {
    match operation {
        AluDecimal(_) | NegateDecimal | CompareBounds | CheckBounds => N | V,
        Divide(_) | DivideWithRemainder(_) if codes & V != 0 => N | Z,
        Check => N | Z | V | C,
        _ => 0,
    }
}

/// Whether QEMU may die of an instruction.
pub fn is_fatal(instruction: &Instruction, before: &State) -> bool {
    let is_least = |number: u8| before.registers[usize::from(number)] == 1 << 31;
    match (instruction.operation, instruction.operands()) {
        // It refuses a bit number whose upper byte is not zero, as the PRM draws it.
        (Bit(_), [Operand::Immediate(_), _]) => instruction.words()[1] > 0xff,
        // The PRM has the least number over -1 overflow. QEMU's own division traps.
        (Divide(Sign::Signed) | DivideWithRemainder(Sign::Signed), [_, dividend]) => {
            match *dividend {
                Operand::Pair(high, low) => is_least(high) || is_least(low),
                other => matches!(other, Operand::Data(number) if is_least(number)),
            }
        }
        _ => false,
    }
}

/// Whether QEMU is known to give another result.
pub fn is_excused(instruction: &Instruction, before: &State) -> bool {
    let (operands, opcode) = (instruction.operands(), instruction.words()[0]);
    let value = |number: u8| before.registers[usize::from(number)];
    let steps_stack_by_byte = instruction.size == Size::Byte
        && operands.iter().any(|operand| {
            matches!(operand, Operand::Memory(Memory::PostIncrement(7) | Memory::PreDecrement(7)))
        });
    match (instruction.operation, operands) {
        // The PRM keeps the stack pointer even. For these, QEMU does not.
        (AluExtended(_) | TestAndSet | CompareAndSwap, _) if steps_stack_by_byte => true,
        // The PRM defines no result for digits above 9, which memory may hold too.
        (AluDecimal(_) | NegateDecimal, _) => !operands.iter().all(|operand| {
            matches!(*operand, Operand::Data(n) if value(n) & 0xf < 10 && value(n) & 0xf0 < 0xa0)
        }),
        // Nor for a product whose halves go to one register.
        (Multiply(_), &[_, Operand::Pair(high, low)]) => high == low,
        // The PRM leaves the first operand in a register that is compared twice; QEMU the second.
        (CompareAndSwapTwo, &[Operand::Pair(first, second), ..]) => first == second,
        // UNLK A7 leaves what it loaded, as in the other emulator. QEMU leaves the old A7 plus 4.
        (Unlink, [Operand::Address(7)]) => true,
        // The PRM sets V if the sign changes. In memory, QEMU does not.
        (Shift(operation::Shift::Arithmetic, operation::Direction::Left), [_]) => true,
        // In memory, the PRM tells arithmetic from logical shifts by bit 9. QEMU looks at bit 3.
        (Shift(operation::Shift::Arithmetic | operation::Shift::Logical, _), [_]) => {
            opcode >> 9 & 1 != opcode >> 3 & 1
        }
        // The PRM adds the whole offset to the result. QEMU adds its low five bits.
        (
            BitField(operation::BitField::FindFirstOne),
            &[Operand::Data(_), Operand::BitField { offset: Amount::Data(number), .. }, _],
        ) => value(number) >= 32,
        _ => false,
    }
}
