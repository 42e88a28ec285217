//! Integer arithmetic. On RV32 every operation works as its W form does on RV64.

use super::Lowering;
use crate::Xlen;
use crate::encoding::Field::{Rs1, Rs2};
use crate::encoding::{Immediate, Operand};
use cyclade_sim_core::ir::Binary::{self, *};
use cyclade_sim_core::ir::{Helper, Unary, Value};

const LOW_WORD: u64 = u32::MAX as u64;

/// The low XLEN bits of `value`, with zeros above.
pub fn unsigned(i: &mut Lowering, value: Value) -> Value {
    i.ir.and(value, i.isa.xlen.mask())
}

/// Whether the operation is on 32 bits.
fn is_word(i: &Lowering) -> bool {
    const W_OPCODE: u32 = 1 << 3;
    i.isa.xlen == Xlen::Rv32 || i.instruction.word & W_OPCODE != 0
}

/// Writes a result that has the operation's width.
fn set_sized(i: &mut Lowering, value: Value) {
    let value = if is_word(i) { i.ir.unary(Unary::SignExtend32, value) } else { value };
    i.set_extended(value);
}

/// An operand of the operation's width, extended to 64 bits.
fn extend(i: &mut Lowering, value: Value, signed: bool) -> Value {
    match (is_word(i), signed) {
        (true, false) => i.ir.and(value, LOW_WORD),
        (true, true) if i.isa.xlen == Xlen::Rv64 => i.ir.unary(Unary::SignExtend32, value),
        _ => value,
    }
}

/// The immediate, or else Rs2.
fn second(i: &Lowering) -> Value {
    match i.instruction.row.operands.last() {
        Some(&Operand::Number(immediate)) => (i.immediate(immediate) as u64).into(),
        _ => i.integer(Rs2),
    }
}

/// The second operand as the number of a bit.
fn position(i: &mut Lowering) -> Value {
    if is_word(i) { i.ir.and(second(i), 31) } else { second(i) }
}

/// `lui`, and `auipc` with the PC as `base`.
pub fn upper(i: &mut Lowering, base: u64) {
    let offset = (i.immediate(Immediate::U) << 12) as i32;
    i.set_integer(base.wrapping_add_signed(offset.into()).into());
}

/// An operation whose low bits depend only on its operands' low bits.
pub fn arithmetic(i: &mut Lowering, operator: Binary) {
    match i.ir.binary(operator, i.integer(Rs1), second(i)) {
        unchanged if unchanged == i.integer(Rs1) && i.isa.xlen == Xlen::Rv32 => {
            i.set_extended(unchanged)
        }
        result => set_sized(i, result),
    }
}

/// An operation that keeps its operands' sign extension.
pub fn logic(i: &mut Lowering, operator: Binary) {
    let result = i.ir.binary(operator, i.integer(Rs1), second(i));
    i.set_extended(result);
}

/// Logic with the second operand inverted.
pub fn inverted(i: &mut Lowering, operator: Binary) {
    let b = i.ir.not(i.integer(Rs2));
    let result = i.ir.binary(operator, i.integer(Rs1), b);
    i.set_extended(result);
}

pub fn shift_left(i: &mut Lowering) {
    let count = position(i);
    let result = i.ir.shift_left(i.integer(Rs1), count);
    set_sized(i, result);
}

pub fn shift_right(i: &mut Lowering, operator: Binary) {
    let signed = operator == ShiftRightSigned;
    let (a, count) = (extend(i, i.integer(Rs1), signed), position(i));
    let result = i.ir.binary(operator, a, count);
    let is_extended = signed || matches!(count, Value::Constant(1..));
    if is_extended { i.set_extended(result) } else { set_sized(i, result) }
}

pub fn rotate_right(i: &mut Lowering) {
    rotate(i, second(i));
}

pub fn rotate_left(i: &mut Lowering) {
    let count = i.ir.subtract(0, i.integer(Rs2));
    rotate(i, count);
}

fn rotate(i: &mut Lowering, count: Value) {
    let operator = if is_word(i) { RotateRight32 } else { RotateRight };
    let result = i.ir.binary(operator, i.integer(Rs1), count);
    set_sized(i, result);
}

/// The upper half of a product, given which operands are signed.
pub fn multiply_high(i: &mut Lowering, signed: [bool; 2]) {
    let (a, b) = (extend(i, i.integer(Rs1), signed[0]), extend(i, i.integer(Rs2), signed[1]));
    let result = match signed {
        _ if is_word(i) => {
            let product = i.ir.multiply(a, b);
            i.ir.shift_right_signed(product, 32)
        }
        [true, true] => i.ir.binary(MultiplyHighSigned, a, b),
        [true, false] => {
            let high = i.ir.binary(MultiplyHighUnsigned, a, b);
            let sign = i.ir.shift_right_signed(a, 63);
            let excess = i.ir.and(sign, b);
            i.ir.subtract(high, excess)
        }
        _ => i.ir.binary(MultiplyHighUnsigned, a, b),
    };
    i.set_extended(result);
}

pub fn divide(i: &mut Lowering, operator: Binary) {
    let signed = matches!(operator, DivideSigned | RemainderSigned);
    let [a, b] = [Rs1, Rs2].map(|field| extend(i, i.integer(field), signed));
    let result = i.ir.binary(operator, a, b);
    set_sized(i, result);
}

/// `shNadd`, and the `.uw` forms, which take the low word of Rs1.
pub fn shift_add(i: &mut Lowering, count: u64) {
    let index = match i.isa.xlen {
        Xlen::Rv64 => extend(i, i.integer(Rs1), false),
        Xlen::Rv32 => i.integer(Rs1),
    };
    let scaled = i.ir.shift_left(index, count);
    let sum = i.ir.add(scaled, i.integer(Rs2));
    i.set_integer(sum);
}

pub fn shift_left_unsigned_word(i: &mut Lowering) {
    let index = i.ir.and(i.integer(Rs1), LOW_WORD);
    let scaled = i.ir.shift_left(index, second(i));
    i.set_extended(scaled);
}

pub fn unary(i: &mut Lowering, operator: Unary) {
    let result = i.ir.unary(operator, i.integer(Rs1));
    i.set_extended(result);
}

pub fn zero_extend_half(i: &mut Lowering) {
    let result = i.ir.and(i.integer(Rs1), 0xffff);
    i.set_extended(result);
}

pub fn count(i: &mut Lowering, operator: Unary) {
    let a = match operator {
        Unary::CountTrailingZeros if is_word(i) => i.ir.or(i.integer(Rs1), !LOW_WORD),
        _ => extend(i, i.integer(Rs1), false),
    };
    let count = i.ir.unary(operator, a);
    let padding = if is_word(i) && operator == Unary::CountLeadingZeros { 32 } else { 0 };
    let result = i.ir.subtract(count, padding);
    i.set_extended(result);
}

pub fn reverse_bytes(i: &mut Lowering) {
    let reversed = i.ir.unary(Unary::SwapBytes, i.integer(Rs1));
    let result = i.ir.shift_right_signed(reversed, 64 - i.isa.xlen as u64);
    i.set_extended(result);
}

/// `orc.b`.
pub fn fill_bytes(i: &mut Lowering) {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let a = i.integer(Rs1);
    let low = i.ir.and(a, LOW_BITS);
    let carried = i.ir.add(low, LOW_BITS);
    let any = i.ir.or(carried, a);
    let tops = i.ir.and(any, !LOW_BITS);
    let ones = i.ir.shift_right(tops, 7);
    let result = i.ir.multiply(ones, 0xff);
    i.set_integer(result);
}

/// `bset` with `Or`, `binv` with `Xor` and `bclr` with `And`.
pub fn change_bit(i: &mut Lowering, operator: Binary) {
    let position = position(i);
    let bit = i.ir.shift_left(1, position);
    let mask = if operator == And { i.ir.not(bit) } else { bit };
    let result = i.ir.binary(operator, i.integer(Rs1), mask);
    i.set_integer(result);
}

pub fn extract_bit(i: &mut Lowering) {
    let position = position(i);
    let shifted = i.ir.shift_right(i.integer(Rs1), position);
    let result = i.ir.and(shifted, 1);
    i.set_extended(result);
}

/// The XLEN bits of a carry-less product from bit `lowest` up.
pub fn carryless(i: &mut Lowering, lowest: u64) {
    static MULTIPLY: Helper = Helper {
        function: |_, [a, b, lowest]| {
            let multiples = [0, u128::from(a), u128::from(a) << 1, u128::from(a) << 1 ^ a as u128];
            let digit = |place| multiples[(b >> (2 * place)) as usize % 4];
            ((((0..32).rfold(0, |sum, place| sum << 2 ^ digit(place))) >> lowest) as u64, None)
        },
        writes: 0..0,
    };
    let [a, b] = [Rs1, Rs2].map(|field| unsigned(i, i.integer(field)));
    let result = i.ir.call(&MULTIPLY, [a, b, lowest.into()]);
    i.set_integer(result);
}

/// `czero`: Rs1, or zero if whether Rs2 is zero equals `if_zero`.
pub fn conditional_zero(i: &mut Lowering, if_zero: bool) {
    let (a, zero) = (i.integer(Rs1), 0.into());
    let (if_set, if_clear) = if if_zero { (a, zero) } else { (zero, a) };
    let result = i.ir.select(i.integer(Rs2), if_set, if_clear);
    i.set_extended(result);
}
