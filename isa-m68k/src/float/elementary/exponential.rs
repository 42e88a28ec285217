//! Exponentials, logarithms and the hyperbolic functions, of arguments inside their domains.

use super::real::{Real, reciprocal_factorials, reciprocal_odd_numbers};

pub(super) const LN_2: Real = Real::new(false, 0xb172_17f7_d1cf_79ab_c9e3_b398_03f2_f6af, -128);
pub(super) const LN_10: Real = Real::new(false, 0x935d_8ddd_aaa8_ac16_ea56_d62b_82d3_0a29, -126);
pub(super) const LOG2_E: Real = Real::new(false, 0xb8aa_3b29_5c17_f0bb_be87_fed0_691d_3e89, -127);
pub(super) const LOG10_E: Real = Real::new(false, 0xde5b_d8a9_3728_7195_355b_aaaf_ad33_dc32, -129);

/// (eˣ − 1) / x, for |x| up to ½ ln 2.
const EXPONENTIAL: [u128; 22] = reciprocal_factorials(1, 1);
/// (artanh x) / x in powers of x², for |x| up to 0.2.
const INVERSE_TANGENT: [u128; 24] = reciprocal_odd_numbers();

/// `n` and `m` such that eˣ = 2ⁿ(1 + m), with `m` small.
fn split_exponential(x: Real) -> (i32, Real) {
    // From here on, every result overflows or underflows in the same way.
    let x = if x.is_below(16) { x } else { Real::new(x.is_negative(), 1, 16) };
    let twos = (x * LOG2_E).nearest_integer();
    let rest = if twos == 0 { x } else { x - Real::from(twos) * LN_2 };
    (twos, rest * rest.sum_of(&EXPONENTIAL))
}

pub(super) fn exp(x: Real) -> Real {
    let (twos, excess) = split_exponential(x);
    (Real::ONE + excess).scaled(twos)
}

pub(super) fn exp_minus_one(x: Real) -> Real {
    match split_exponential(x) {
        (0, excess) => excess,
        (twos, excess) => (Real::ONE + excess).scaled(twos) - Real::ONE,
    }
}

/// ln((1 + x) / (1 − x)), for small x.
fn ln_of_ratio(x: Real) -> Real {
    (x * (x * x).sum_of(&INVERSE_TANGENT)).scaled(1)
}

pub(super) fn ln(x: Real) -> Real {
    // Leaves a number between ¾ and 1½.
    let twos = x.0.exponent() + (x.0.significand() >> 126 & 1) as i32;
    let rest = x.scaled(-twos);
    Real::from(twos) * LN_2 + ln_of_ratio((rest - Real::ONE) / (rest + Real::ONE))
}

pub(super) fn ln_of_one_plus(x: Real) -> Real {
    if x.is_below(-2) { ln_of_ratio(x / (x + Real::TWO)) } else { ln(x + Real::ONE) }
}

/// For positive x.
pub(super) fn sinh(x: Real) -> Real {
    let excess = exp_minus_one(x);
    (excess + excess / (excess + Real::ONE)).scaled(-1)
}

pub(super) fn cosh(x: Real) -> Real {
    let growth = exp(x);
    (growth + Real::ONE / growth).scaled(-1)
}

/// For positive x.
pub(super) fn tanh(x: Real) -> Real {
    let excess = exp_minus_one(x.scaled(1));
    let total = excess + Real::TWO;
    if x.is_below(0) { excess / total } else { Real::ONE - Real::TWO / total }
}

/// For positive x.
pub(super) fn artanh(x: Real) -> Real {
    ln_of_one_plus(x.scaled(1) / (Real::ONE - x)).scaled(-1)
}
