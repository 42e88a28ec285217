//! Estimates of reciprocals and reciprocal square roots, and the interpolation that refines them.
//!
//! The fraction of an estimate is a 13-bit base above a 10-bit step. The values are those that the
//! RPCS3 emulator gives. The last bits of an interpolation, and its flags, are unconfirmed.

use super::single::{FRACTION, SIGN, each_single, exponent, operand_flags, power_of_two};
use super::single::{truncate, value};
use super::status::{DIVIDE_BY_ZERO, in_word};
use super::{each_lane, helper};
use cyclade_sim_core::Registers;
use cyclade_sim_core::ir::WideHelper;

/// By the top five bits of the operand's fraction.
#[rustfmt::skip]
pub const RECIPROCALS: [u32; 32] = [
    0x7ffbe0, 0x7f87a6, 0x70ef72, 0x708b40, 0x638b12, 0x633aea, 0x5792c4, 0x574aa0,
    0x4cca7e, 0x4c9262, 0x430a44, 0x42d62a, 0x3a2e12, 0x39fdfa, 0x3215e4, 0x31f1d2,
    0x2aa9be, 0x2a85ac, 0x23d59a, 0x23bd8e, 0x1d8576, 0x1d8576, 0x17ad5a, 0x17ad5a,
    0x124543, 0x124543, 0x0d392d, 0x0d392d, 0x08851a, 0x08851a, 0x041d07, 0x041d07,
];

/// By the low bit of the operand's exponent, and the top five bits of its fraction.
#[rustfmt::skip]
pub const RECIPROCAL_ROOTS: [u32; 64] = [
    0x350160, 0x34e954, 0x2f993d, 0x2f993d, 0x2aa523, 0x2aa523, 0x26190d, 0x26190d,
    0x21e4f9, 0x21e4f9, 0x1e00e9, 0x1e00e9, 0x1a5cd9, 0x1a5cd9, 0x16f8cb, 0x16f8cb,
    0x13ccc0, 0x13ccc0, 0x10ccb3, 0x10ccb3, 0x0e00aa, 0x0e00aa, 0x0b58a1, 0x0b58a1,
    0x08d498, 0x08d498, 0x067491, 0x067491, 0x043089, 0x043089, 0x020c83, 0x020c83,
    0x7ffdf4, 0x7fd1de, 0x7859c8, 0x783dba, 0x71559c, 0x71559c, 0x6ae57c, 0x6ae57c,
    0x64f561, 0x64f561, 0x5f7149, 0x5f7149, 0x5a4d33, 0x5a4d33, 0x55811f, 0x55811f,
    0x51050f, 0x51050f, 0x4cc8fe, 0x4cc8fe, 0x48d0f0, 0x48d0f0, 0x4510e4, 0x4510e4,
    0x4180d7, 0x4180d7, 0x3e24cc, 0x3e24cc, 0x3af4c3, 0x3af4c3, 0x37e8ba, 0x37e8ba,
];

pub static RECIPROCAL: WideHelper = helper(|registers, word| {
    estimate(registers, word, |a| {
        a & SIGN | 253u32.saturating_sub(exponent(a)) << 23 | RECIPROCALS[a as usize >> 18 & 31]
    })
});

pub static RECIPROCAL_ROOT: WideHelper = helper(|registers, word| {
    estimate(registers, word, |a| {
        (190 - exponent(a).div_ceil(2)) << 23 | RECIPROCAL_ROOTS[a as usize >> 18 & 63]
    })
});

/// Lowers the base in B by its step, in proportion to the low 19 bits of A.
pub static INTERPOLATE: WideHelper = helper(|registers, word| {
    each_single(registers, word, |[a, b, _]| {
        let (base, step) = (1 << 13 | (b & FRACTION) >> 10, b & 0x3ff);
        let significand = (i64::from(base) << 19) - i64::from(step * (a & 0x7_ffff));
        let unit = value(b & !FRACTION) * power_of_two(-13 - 19);
        let (result, flags) = truncate(significand as f64 * unit);
        (result, flags | operand_flags(b))
    })
});

/// Applies `of` to each lane. A zero gives the greatest exponent, and counts as a division by zero.
#[inline(always)]
fn estimate(registers: &mut Registers, word: u32, of: impl Fn(u32) -> u32) -> u128 {
    each_lane::<4>(registers, word, |index, [a, ..]| match exponent(a as u32) {
        0 => ((of(a as u32) | 255 << 23).into(), in_word(3, DIVIDE_BY_ZERO >> index)),
        _ => (of(a as u32).into(), 0),
    })
}
