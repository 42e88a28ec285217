//! Floating point: exact helpers, which also set the FPSCR. The IR computes ordinary operands
//! inline, and calls these for the rest.
//!
//! The behaviour at the edges is what Andrew Church's cell-spu.s found on a real Cell.

pub mod double;
pub mod estimates;
pub mod single;
#[cfg(test)]
mod tests;

pub(crate) use double::{COMPARE, NARROW, TEST_SPECIAL, WIDEN};

use crate::encoding::Field;
use crate::registers::{FPSCR, register};
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::WideHelper;

/// The FPSCR's bits, each within its word.
pub mod status {
    /// In every word, for the single in that word: an operand or result is not IEEE's.
    pub const DIFFERENT: u32 = 1;
    pub const SINGLE_UNDERFLOW: u32 = 2;
    pub const SINGLE_OVERFLOW: u32 = 4;
    /// In words 1 and 2, for doubles 0 and 1.
    pub const DENORMAL_OPERAND: u32 = 0x100;
    pub const NAN_OPERAND: u32 = 0x200;
    pub const INVALID: u32 = 0x400;
    pub const INEXACT: u32 = 0x800;
    pub const UNDERFLOW: u32 = 0x1000;
    pub const OVERFLOW: u32 = 0x2000;
    /// In word 3, for single 0. Those for the others follow on its right.
    pub const DIVIDE_BY_ZERO: u32 = 0x800;
    /// In word 0: two bits for double 0, and two for double 1.
    pub const ROUNDING: u32 = 0xf00;
    /// Every bit that exists.
    pub const WRITABLE: u128 = 0x0000_0f07_0000_3f07_0000_3f07_0000_0f07;

    /// `bits` in word `index` of the FPSCR.
    pub const fn in_word(index: usize, bits: u32) -> u128 {
        (bits as u128) << (96 - 32 * index)
    }
}

/// The arithmetic instructions, on registers A, B and T.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Sum,
    Difference,
    Product,
    /// `a × b + t`.
    ProductPlus,
    /// `a × b - t`.
    ProductMinus,
    /// `-(a × b + t)`.
    NegatedPlus,
    /// `-(a × b - t)`.
    NegatedMinus,
}

impl Arithmetic {
    const ALL: [Self; 7] = [
        Self::Sum,
        Self::Difference,
        Self::Product,
        Self::ProductPlus,
        Self::ProductMinus,
        Self::NegatedPlus,
        Self::NegatedMinus,
    ];

    /// A helper's argument: the register fields of `word`, with this in place of the opcode.
    pub fn argument(self, word: u32) -> u32 {
        word & 0x1f_ffff | (self as u32) << 21
    }

    fn of_argument(argument: u32) -> Self {
        Self::ALL[argument as usize >> 21]
    }

    pub fn is_fused(self) -> bool {
        !matches!(self, Self::Sum | Self::Difference | Self::Product)
    }

    /// Whether its last operand is subtracted.
    pub fn subtracts(self) -> bool {
        matches!(self, Self::Difference | Self::ProductMinus | Self::NegatedMinus)
    }

    pub fn is_negated(self) -> bool {
        matches!(self, Self::NegatedPlus | Self::NegatedMinus)
    }
}

const fn helper(function: fn(&mut Registers, u32) -> u128) -> WideHelper {
    WideHelper { function, writes: FPSCR.0.0..FPSCR.0.0 + 2 }
}

/// Registers A, B and T of the instruction `word`.
#[inline(always)]
fn operands(registers: &Registers, word: u32) -> [u128; 3] {
    [Field::A, Field::B, Field::T].map(|field| registers.wide(register(field.extract(word)).0))
}

/// Computes `N` lanes of the result. `lane` gets the lane's index, from the left, and the lanes of
/// registers A, B and T. It returns the result and the bits to set in the FPSCR.
#[inline(always)]
fn each_lane<const N: usize>(
    registers: &mut Registers,
    word: u32,
    lane: impl Fn(usize, [u64; 3]) -> (u64, u128),
) -> u128 {
    let operands = operands(registers, word);
    let (width, mut result, mut status) = (128 / N, 0, registers.wide(FPSCR.0));
    for index in 0..N {
        let lane_of = |operand: u128| (operand << (width * index) >> (128 - width)) as u64;
        let (value, raised) = lane(index, operands.map(lane_of));
        (result, status) = (result << width | u128::from(value), status | raised);
    }
    registers.set_wide(FPSCR.0, status);
    result
}
