//! `vfrec7` and `vfrsqrt7`. Each entry of the specification's tables is the true value at the middle
//! of its interval, rounded to seven bits of fraction.

use super::float_unit::software::{divide, multiply, square_root};
use crate::encoding::Width;
use crate::float::Unit;

const PRECISION: u32 = 7;

fn bias(width: Width) -> i64 {
    (width.infinity() >> width.fraction_bits() >> 1) as i64
}

fn one(width: Width) -> u64 {
    bias(width) as u64 * width.least_normal()
}

/// The biased exponent and the first `bits` of the fraction, once normalised, of a number that is
/// finite and not zero.
fn normalise(width: Width, a: u64, bits: u32) -> Option<(i64, u64)> {
    let magnitude = Some(a & !width.sign()).filter(|a| (1..width.infinity()).contains(a))?;
    let shift = width.fraction_bits().saturating_sub(magnitude.ilog2());
    let normal = magnitude << shift;
    let exponent = (normal >> width.fraction_bits()) as i64 - i64::from(shift);
    Some((exponent, (normal % width.least_normal()) >> (width.fraction_bits() - bits)))
}

/// The significand, with its leading one, nearest to `value`, which lies between a half and one.
fn significand(width: Width, value: f64) -> u64 {
    ((value * f64::from(2 << PRECISION) + 0.5) as u64) << (width.fraction_bits() - PRECISION)
}

/// The middle of interval `index`, of those that `bits` bits cut between 1 and 2.
fn middle(index: u64, bits: u32) -> f64 {
    1.0 + (index as f64 + 0.5) / f64::from(1 << bits)
}

pub fn reciprocal(unit: &mut Unit, width: Width, a: u64) -> u64 {
    let Some((exponent, index)) = normalise(width, a, PRECISION) else {
        return divide(unit, width, one(width), a);
    };
    let (sign, significand) =
        (a & width.sign(), significand(width, middle(index, PRECISION).recip()));
    match 2 * bias(width) - 1 - exponent {
        exponent if exponent > 2 * bias(width) => {
            let greatest = width.infinity() - 1;
            multiply(unit, width, sign | greatest, greatest)
        }
        exponent @ 1.. => sign | ((exponent as u64 - 1) * width.least_normal() + significand),
        exponent => sign | significand >> (1 - exponent),
    }
}

pub fn reciprocal_root(unit: &mut Unit, width: Width, a: u64) -> u64 {
    let Some((exponent, index)) = normalise(width, a, PRECISION - 1).filter(|_| a < width.sign())
    else {
        let root = square_root(unit, width, a);
        return divide(unit, width, one(width), root);
    };
    let scaled = middle(index, PRECISION - 1) * if exponent % 2 == 0 { 2.0 } else { 1.0 };
    let exponent = (3 * bias(width) - 1 - exponent) as u64 / 2;
    (exponent - 1) * width.least_normal() + significand(width, scaled.sqrt().recip())
}
