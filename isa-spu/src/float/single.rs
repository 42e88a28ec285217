//! Single precision, which is not IEEE's: exponent 255 is ordinary, denormals are zero, every zero
//! result is positive, and results are truncated.
//!
//! A double holds any such number, and any product of two, exactly.

use super::status::{DIFFERENT, SINGLE_OVERFLOW, SINGLE_UNDERFLOW};
use super::{Arithmetic, helper, operands};
use crate::encoding::Place;
use crate::registers::FPSCR;
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::WideHelper;

pub const SIGN: u32 = 1 << 31;
pub const FRACTION: u32 = (1 << 23) - 1;
/// A double's exponent field, less that of the same single.
const REBIAS: u64 = 1023 - 127;

pub static ARITHMETIC: WideHelper = helper(|registers, argument| {
    let operation = Arithmetic::of_argument(argument);
    each_single(registers, argument, |operands| arithmetic(operation, operands))
});

pub static FROM_SIGNED: WideHelper = helper(|registers, word| {
    let unit = power_of_two(-Place::ScaleToFloat.extract(word));
    each_single(registers, word, |[a, ..]| truncate(f64::from(a as i32) * unit))
});

pub static FROM_UNSIGNED: WideHelper = helper(|registers, word| {
    let unit = power_of_two(-Place::ScaleToFloat.extract(word));
    each_single(registers, word, |[a, ..]| truncate(f64::from(a) * unit))
});

pub static TO_SIGNED: WideHelper = helper(|registers, word| {
    let scale = power_of_two(Place::ScaleToInteger.extract(word));
    each_single(registers, word, |[a, ..]| ((value(a) * scale) as i32 as u32, 0))
});

pub static TO_UNSIGNED: WideHelper = helper(|registers, word| {
    let scale = power_of_two(Place::ScaleToInteger.extract(word));
    each_single(registers, word, |[a, ..]| ((value(a) * scale) as u32, 0))
});

/// As [`each_lane`](super::each_lane), where `lane` returns the flags of its own word.
#[inline(always)]
pub fn each_single(
    registers: &mut Registers,
    word: u32,
    lane: impl Fn([u32; 3]) -> (u32, u32),
) -> u128 {
    let [a, b, t] = operands(registers, word).map(bytemuck::cast::<u128, [u32; 4]>);
    let (mut results, mut flags) = ([0; 4], [0; 4]);
    for index in 0..4 {
        (results[index], flags[index]) = lane([a[index], b[index], t[index]]);
    }
    registers.set_wide(FPSCR.0, registers.wide(FPSCR.0) | bytemuck::cast::<_, u128>(flags));
    bytemuck::cast(results)
}

pub fn exponent(bits: u32) -> u32 {
    bits >> 23 & 255
}

pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The number that `bits` stand for.
pub fn value(bits: u32) -> f64 {
    let magnitude = (u64::from(bits & !SIGN) << 29) + (REBIAS << 52);
    if exponent(bits) == 0 { 0.0 } else { f64::from_bits(u64::from(bits & SIGN) << 32 | magnitude) }
}

/// The flag for an operand that IEEE 754 reads differently.
pub fn operand_flags(bits: u32) -> u32 {
    let magnitude = bits & !SIGN;
    DIFFERENT * u32::from((magnitude >= 255 << 23) | (magnitude.wrapping_sub(1) < FRACTION))
}

/// The result that stands for `number`, which is no denormal, and its flags. The lanes beside a
/// scalar hold anything, so it does not branch.
#[inline]
pub fn truncate(number: f64) -> (u32, u32) {
    let (bits, high) = (number.to_bits(), (number.to_bits() >> 32) as u32);
    let exponent = (high >> 20 & 0x7ff) as i32 - REBIAS as i32;
    let (overflows, is_tiny) = (exponent > 255, exponent < 1);
    let underflows = is_tiny & (exponent != -(REBIAS as i32));
    let magnitude = ((bits >> 29) as u32).wrapping_sub((REBIAS << 23) as u32) & !SIGN;
    let result = high & SIGN | if overflows { !SIGN } else { magnitude };
    let flags = (SINGLE_OVERFLOW * u32::from(overflows))
        | (SINGLE_UNDERFLOW * u32::from(underflows))
        | (DIFFERENT * u32::from(underflows | (exponent > 254)));
    (if is_tiny { 0 } else { result }, flags)
}

/// `a + b`, rounded toward zero.
fn truncated_sum(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part_of_b = sum - a;
    let error = (a - (sum - part_of_b)) + (b - part_of_b);
    // Both lie between 2^-300 and 2^260 unless they are zero, so the product keeps its sign.
    f64::from_bits(sum.to_bits() - u64::from(error * sum < 0.0))
}

/// Each operation is `a × b + t`, with some signs turned.
#[inline(always)]
fn arithmetic(operation: Arithmetic, [a, b, t]: [u32; 3]) -> (u32, u32) {
    let (b, t) = match operation {
        Arithmetic::Sum | Arithmetic::Difference => (1f32.to_bits(), b),
        Arithmetic::Product => (b, 0),
        _ => (b, t),
    };
    let addend = t ^ (SIGN * u32::from(operation.subtracts()));
    let sum = truncated_sum(value(a) * value(b), value(addend));
    let (result, flags) = truncate(if operation.is_negated() { -sum } else { sum });
    (result, flags | operand_flags(a) | operand_flags(b) | operand_flags(t))
}
