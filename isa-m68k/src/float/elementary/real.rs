//! Numbers of 128 bits, in which each operation is good to about 124.

use crate::float::natural::join;
use cyclade_float::{Finite, Rounding, Unrounded};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A working number. Its exponent has no bound that matters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Real(pub Unrounded);

/// The coefficients of a power series, lowest power first, in units of 2⁻¹²⁷.
pub(super) type Series = [u128];

/// One, as a coefficient.
const UNIT: u128 = 1 << 127;

/// 1/`first`!, 1/(`first` + `stride`)! and so on.
pub(super) const fn reciprocal_factorials<const N: usize>(
    first: usize,
    stride: usize,
) -> [u128; N] {
    let (mut series, mut term, mut n) = ([0; N], UNIT, 0);
    while n <= first + stride * (N - 1) {
        if n >= first && (n - first).is_multiple_of(stride) {
            series[(n - first) / stride] = term;
        }
        n += 1;
        term /= n as u128;
    }
    series
}

/// 1, 1/3, 1/5 and so on.
pub(super) const fn reciprocal_odd_numbers<const N: usize>() -> [u128; N] {
    let (mut series, mut n) = ([0; N], 0);
    while n < N {
        series[n] = UNIT / (2 * n as u128 + 1);
        n += 1;
    }
    series
}

impl Real {
    pub const ONE: Self = Self::new(false, 1, 0);
    pub const TWO: Self = Self::new(false, 2, 0);

    /// `magnitude` × 2<sup>`scale`</sup>, with a sign.
    #[inline]
    pub const fn new(negative: bool, magnitude: u128, scale: i32) -> Self {
        Self(Unrounded::new(negative, magnitude, scale))
    }

    pub fn is_zero(self) -> bool {
        self.0.significand() == 0
    }

    pub fn is_negative(self) -> bool {
        self.0.is_negative()
    }

    /// Whether the magnitude is less than 2<sup>`exponent`</sup>.
    pub fn is_below(self, exponent: i32) -> bool {
        self.is_zero() || self.0.exponent() < exponent
    }

    /// Whether it is greater than `other`.
    pub fn exceeds(self, other: Self) -> bool {
        let difference = self - other;
        !difference.is_negative() && !difference.is_zero()
    }

    #[inline]
    pub fn with_sign(self, negative: bool) -> Self {
        Self::new(negative, self.0.significand(), self.0.exponent() - 127)
    }

    pub fn magnitude(self) -> Self {
        self.with_sign(false)
    }

    /// The number × 2<sup>`scale`</sup>.
    #[inline]
    pub fn scaled(self, scale: i32) -> Self {
        Self::new(self.is_negative(), self.0.significand(), self.0.exponent() - 127 + scale)
    }

    /// An integer within about a half of the number, which must be small enough.
    pub fn nearest_integer(self) -> i32 {
        self.leading().to_integer(Rounding::NearestEven).wrapped as i32
    }

    /// The square root, by one step of Newton's method from that of the first 64 bits.
    pub fn root(self) -> Self {
        let estimate = Self(self.leading().root());
        if self.is_zero() { self } else { (estimate + self / estimate).scaled(-1) }
    }

    /// Sums a series in this number, which is below 1 and small enough that the terms shrink.
    pub fn sum_of(self, series: &Series) -> Self {
        let shift = (-1 - self.0.exponent()) as u32;
        let fraction = self.0.significand().unbounded_shr(shift);
        let sum = series.iter().rfold(0, |rest, &coefficient| {
            let term = multiply_high(fraction, rest);
            if self.is_negative() { coefficient - term } else { coefficient + term }
        });
        Self::new(false, sum, -127)
    }

    fn leading(self) -> Finite {
        self.0.round(64, Rounding::TowardZero).0
    }
}

/// The upper half of a product, short by at most 2.
#[inline]
fn multiply_high(a: u128, b: u128) -> u128 {
    let [(a_high, a_low), (b_high, b_low)] = [a, b].map(|x| (x >> 64, join(0, x as u64)));
    a_high * b_high + ((a_high * b_low) >> 64) + ((a_low * b_high) >> 64)
}

impl From<i32> for Real {
    fn from(integer: i32) -> Self {
        Self::new(integer < 0, integer.unsigned_abs().into(), 0)
    }
}

impl Neg for Real {
    type Output = Self;
    fn neg(self) -> Self {
        self.with_sign(!self.is_negative())
    }
}

/// An addend that is too small to show still moves the sum in its direction.
impl Add for Real {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.sum(other.0, Rounding::NearestEven))
    }
}

impl Sub for Real {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Real {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let magnitude = multiply_high(self.0.significand(), other.0.significand());
        let scale = self.0.exponent() + other.0.exponent() - 126;
        Self::new(self.is_negative() != other.is_negative(), magnitude, scale)
    }
}

/// Multiplies by a reciprocal of 64 bits, and corrects that once.
impl Div for Real {
    type Output = Self;
    fn div(self, divisor: Self) -> Self {
        let reciprocal = Finite::from(1).quotient(divisor.leading());
        let reciprocal = Self(reciprocal.expect("no function divides by zero"));
        let estimate = self * reciprocal;
        estimate + (self - estimate * divisor) * reciprocal
    }
}
