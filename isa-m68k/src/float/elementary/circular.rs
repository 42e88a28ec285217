//! The circular functions and their inverses.

use super::real::{Real, reciprocal_factorials, reciprocal_odd_numbers};
use crate::float::natural::{self, join};
use std::sync::LazyLock;

pub(super) const HALF_PI: Real = Real::new(false, 0xc90f_daa2_2168_c234_c4c6_628b_80dc_1cd1, -127);

/// (sin x) / x in powers of −x², for |x| up to π/4.
const SINE: [u128; 14] = reciprocal_factorials(1, 2);
/// (1 − cos x) / x², likewise. Leaving the 1 out of the series keeps every cosine below it.
const COSINE: [u128; 14] = reciprocal_factorials(2, 2);
/// (arctan x) / x in powers of −x², for |x| up to tan(π/8).
const INVERSE_TANGENT: [u128; 44] = reciprocal_odd_numbers();

/// An angle as a number of quarter turns and a rest of at most π/4.
#[derive(Clone, Copy)]
pub(super) struct Angle {
    quarters: u8,
    rest: Real,
}

impl Angle {
    /// Reduces a positive number of 64 bits, however great, by the method of Payne and Hanek: only
    /// 256 bits of 2/π matter, since earlier ones give whole turns.
    pub fn of(x: Real) -> Self {
        if x.is_below(-1) {
            return Self { quarters: 0, rest: x };
        }
        let mut words = bits_of_two_over_pi(x.0.exponent() - 64);
        natural::multiply(&mut words, (x.0.significand() >> 64) as u64);
        let (high, low) = (join(words[3], words[2]), join(words[1], words[0]));
        let fraction = (high << 2) as i128;
        let rest =
            Real::new(fraction < 0, fraction.unsigned_abs(), -128) + Real::new(false, low, -254);
        Self { quarters: (high >> 126) as u8 + u8::from(fraction < 0), rest: rest * HALF_PI }
    }

    pub fn sine(self) -> Real {
        let square = -(self.rest * self.rest);
        let value = match self.quarters % 2 {
            0 => self.rest * square.sum_of(&SINE),
            _ => Real::ONE + square * square.sum_of(&COSINE),
        };
        if self.quarters & 2 == 0 { value } else { -value }
    }

    pub fn cosine(self) -> Real {
        Self { quarters: self.quarters + 1, ..self }.sine()
    }
}

/// 256 bits of 2/π, from the one worth 2<sup>−`first`</sup> on, least significant word first.
fn bits_of_two_over_pi(first: i32) -> [u64; 4] {
    static SHORT: LazyLock<Vec<u64>> = LazyLock::new(|| two_over_pi(8));
    static LONG: LazyLock<Vec<u64>> = LazyLock::new(|| two_over_pi(261));
    let fraction = if first < 128 { &SHORT } else { &LONG };
    let (start, shift) = ((first - 1).div_euclid(64), (first - 1).rem_euclid(64));
    let word = |index: i32| usize::try_from(index).map_or(0, |index| fraction[index]);
    [3, 2, 1, 0]
        .map(|index| (join(word(start + index), word(start + index + 1)) << shift >> 64) as u64)
}

/// The first `length` words of 2/π, most significant first, and the last a little short.
///
/// Ramanujan's series, 16/π = Σ (42k + 5) C(2k, k)³ / 2¹²ᵏ, gives 6 bits a term.
fn two_over_pi(length: usize) -> Vec<u64> {
    let mut sum = vec![0; length + 1];
    for k in (0..=length as u64 * 64 / 6).rev() {
        natural::multiply(&mut sum, (2 * k + 1).pow(3));
        natural::divide(&mut sum, 512 * (k + 1).pow(3));
        sum[length] += 42 * k + 5;
    }
    natural::divide(&mut sum, 8);
    sum.into_iter().rev().skip(1).collect()
}

/// The angle of the point (`x`, `y`), which is in the first quadrant and not the origin.
pub(super) fn direction(x: Real, y: Real) -> Real {
    /// About tan(π/8).
    const SIXTEENTH_TURN: Real = Real::new(false, 53, -7);
    let small = |slope: Real| slope * (-(slope * slope)).sum_of(&INVERSE_TANGENT);
    if y.exceeds(x) {
        HALF_PI - direction(y, x)
    } else if y.exceeds(x * SIXTEENTH_TURN) {
        HALF_PI.scaled(-1) + small((y - x) / (y + x))
    } else {
        small(y / x)
    }
}

/// √(1 − x²).
pub(super) fn other_leg(x: Real) -> Real {
    ((Real::ONE - x) * (Real::ONE + x)).root()
}
