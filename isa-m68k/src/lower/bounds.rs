//! Checks against bounds. Their helpers set the same condition codes however often they are called.

use super::flags::CODES;
use super::operands::access;
use super::{Lowering, bits, sign_extend};
use crate::encoding::operand::{Operand, Size};
use crate::registers::{condition_codes, flag, set_condition_codes};
use crate::traps;
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::{Helper, HelperResult};

/// Takes the value and the bound, sign-extended, and the bits in each.
static CHECK: Helper = Helper {
    function: |registers, [value, bound, bits]| check(registers, value as i64, bound as i64, bits),
    writes: CODES,
};

/// Takes the value and the two bounds, sign-extended.
static COMPARE_PAIR: Helper = Helper {
    function: |registers, operands| {
        compare_pair(registers, operands);
        (0, None)
    },
    writes: CODES,
};

/// As [`COMPARE_PAIR`].
static CHECK_PAIR: Helper = Helper {
    function: |registers, operands| {
        (0, compare_pair(registers, operands).then_some(&traps::OUT_OF_BOUNDS))
    },
    writes: CODES,
};

/// Sets N, Z, V and C.
fn set_codes(registers: &mut Registers, codes: [bool; 4]) {
    let codes = codes.into_iter().fold(0, |codes, is_set| codes << 1 | u16::from(is_set));
    set_condition_codes(registers, condition_codes(registers) & flag::X | codes);
}

fn check(registers: &mut Registers, value: i64, bound: i64, bits: u64) -> HelperResult {
    let fails = value < 0 || value > bound;
    let overflows = sign_extend((bound - value) as u64, bits) != bound - value;
    let carries = bound >= 0 || value < 0 && value > bound;
    set_codes(registers, [value < 0, value == 0, fails && overflows, fails && carries]);
    (0, fails.then_some(&traps::OUT_OF_BOUNDS))
}

/// Returns whether the value is out of bounds. The range runs up from the lower bound and may wrap,
/// which serves signed and unsigned bounds alike.
fn compare_pair(registers: &mut Registers, operands: [u64; 3]) -> bool {
    let [value, lower, upper] = operands.map(|operand| operand as u32);
    let is_outside = value.wrapping_sub(lower) > upper.wrapping_sub(lower);
    let is_bound = value == lower || value == upper;
    // N and V are those of the last subtraction that it takes to decide.
    let (a, b) = match lower <= upper {
        _ if is_bound => (0, 0),
        true if value > lower => (upper, value),
        false if value < upper => (lower, value),
        _ => (value, lower),
    };
    let (difference, overflows) = (a as i32).overflowing_sub(b as i32);
    set_codes(registers, [difference < 0, is_bound, overflows, is_outside]);
    is_outside
}

impl Lowering<'_> {
    pub(super) fn check(&mut self) {
        let size = self.instruction.size;
        let (bound, value) = (self.fetch_signed(0, size), self.fetch_signed(1, size));
        self.ir.call(&CHECK, [value, bound, bits(size).into()]);
    }

    pub(super) fn compare_bounds(&mut self, traps: bool) {
        let (size, address) = (self.instruction.size, self.address(self.memory(0), 0));
        let [lower, upper] = [0, size.bytes().into()]
            .map(|offset| self.ir.load(access(size, true), address, offset));
        let is_address = matches!(self.operand(1), Operand::Address(_));
        let value = self.fetch_signed(1, if is_address { Size::Long } else { size });
        self.ir.call(if traps { &CHECK_PAIR } else { &COMPARE_PAIR }, [value, lower, upper]);
    }
}
