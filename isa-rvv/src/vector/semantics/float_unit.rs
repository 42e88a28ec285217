//! Floating-point operations on elements: tried on the host, and done in software if that fails.

use super::estimates;
use crate::encoding::Width;
use crate::float::{IntegerType, Unit, accrue, flag};
use crate::registers::{FFLAGS, FRM, QUICK_FLOAT};
use crate::vector::element::Integer;
use cyclade_float::Rounding;
use cyclade_sim_core::Registers;
use std::ops::{Add, BitXor, Div, Mul};

/// The bits of a floating-point element.
pub trait Real: Integer + BitXor<Output = Self> {
    const WIDTH: Width;
    /// A type in which a sum, product or quotient can be rounded on its way to this one.
    type Host: PartialOrd
        + Into<f64>
        + Add<Output = Self::Host>
        + Mul<Output = Self::Host>
        + Div<Output = Self::Host>;

    fn host(self) -> Self::Host;
    /// Rounds to nearest. This and the next two may give up, with a NaN.
    fn round(number: Self::Host) -> Self;
    fn round_double(number: f64) -> Self;
    fn fused(a: Self, b: Self, c: Self) -> Self;

    #[inline(always)]
    fn sign(self) -> Self {
        self & Self::truncate(Self::WIDTH.sign())
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self ^ self.sign()
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self ^ Self::truncate(Self::WIDTH.sign())
    }

    /// Whether it is a number whose magnitude is no more than that of the number `limit`.
    #[inline(always)]
    fn is_within(self, limit: u64) -> bool {
        self.magnitude() <= Self::truncate(limit)
    }

    /// As [`Self::is_within`], without the limit itself.
    #[inline(always)]
    fn is_below(self, limit: u64) -> bool {
        self.magnitude() < Self::truncate(limit)
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.is_within(0)
    }

    #[inline(always)]
    fn is_number(self) -> bool {
        self.is_within(Self::WIDTH.infinity())
    }
}

/// Whether the lowest `dropped` bits are exactly a half, so that rounding twice may go wrong.
#[inline(always)]
fn is_tie(bits: u32, dropped: u32) -> bool {
    bits << (32 - dropped) == 1 << 31
}

impl Real for u16 {
    const WIDTH: Width = Width::Half;
    type Host = f32;

    #[inline(always)]
    fn host(self) -> f32 {
        const REBIAS: f32 = (1u128 << 112) as f32;
        let is_finite = u64::from(self.magnitude()) < Width::Half.infinity();
        let scaled = f32::from_bits(u32::from(self.magnitude()) << 13) * REBIAS;
        let exponent = if is_finite { 0 } else { f32::INFINITY.to_bits() };
        f32::from_bits(scaled.to_bits() | exponent | u32::from(self.sign()) << 16)
    }

    #[inline(always)]
    fn round(number: f32) -> Self {
        let bits = number.abs().to_bits();
        let rounded = ((bits + 0xfff + (bits >> 13 & 1)) >> 13).wrapping_sub(112 << 10);
        let is_normal =
            (Width::Half.least_normal()..Width::Half.infinity()).contains(&rounded.into());
        let otherwise = if bits == 0 { 0 } else { Width::Half.canonical_nan() as u16 };
        ((number.to_bits() >> 16) as u16).sign()
            | if is_normal { rounded as u16 } else { otherwise }
    }

    #[inline(always)]
    fn round_double(number: f64) -> Self {
        Self::round(number as f32)
    }

    #[inline(always)]
    fn fused(a: Self, b: Self, c: Self) -> Self {
        let sum = a.host() * b.host() + c.host();
        Self::round(if is_tie(sum.to_bits(), 13) { f32::NAN } else { sum })
    }
}

impl Real for u32 {
    const WIDTH: Width = Width::Word;
    type Host = f32;

    #[inline(always)]
    fn host(self) -> f32 {
        f32::from_bits(self)
    }

    #[inline(always)]
    fn round(number: f32) -> Self {
        number.to_bits()
    }

    #[inline(always)]
    fn round_double(number: f64) -> Self {
        (number as f32).to_bits()
    }

    #[inline(always)]
    fn fused(a: Self, b: Self, c: Self) -> Self {
        a.host().mul_add(b.host(), c.host()).to_bits()
    }
}

impl Real for u64 {
    const WIDTH: Width = Width::Double;
    type Host = f64;

    /// Not every host's SIMD compares integers of this width.
    #[inline(always)]
    fn is_within(self, limit: u64) -> bool {
        self.host().abs() <= limit.host()
    }

    #[inline(always)]
    fn is_below(self, limit: u64) -> bool {
        self.host().abs() < limit.host()
    }

    #[inline(always)]
    fn host(self) -> f64 {
        f64::from_bits(self)
    }

    #[inline(always)]
    fn round(number: f64) -> Self {
        number.to_bits()
    }

    #[inline(always)]
    fn round_double(number: f64) -> Self {
        number.to_bits()
    }

    #[inline(always)]
    fn fused(a: Self, b: Self, c: Self) -> Self {
        a.host().mul_add(b.host(), c.host()).to_bits()
    }
}

/// Operations that run on the `HOST`, or else in software.
#[derive(Clone, Copy)]
pub struct Fpu<const HOST: bool> {
    unit: Unit,
    /// Above every number if the modes let the host round, and otherwise zero.
    ceiling: u64,
    /// Whether all the host's results so far are right, and raise no new flag.
    pub stands: bool,
}

impl Fpu<false> {
    pub fn accrue(self, registers: &mut Registers) {
        accrue(registers, self.unit.flags);
    }
}

impl<const HOST: bool> Fpu<HOST> {
    #[inline(always)]
    pub fn new(registers: &Registers) -> Self {
        let (mode, flags) = (registers[FRM], registers[FFLAGS]);
        // The mode has been checked.
        let unit = Unit::new(mode, flags).unwrap_or(Unit { rounding: Rounding::TowardZero, flags });
        Self { unit, ceiling: registers[QUICK_FLOAT[0]], stands: true }
    }

    /// The host's `result`, which stands if it is `valid`, or else that of `software`.
    #[inline(always)]
    fn either<T: Integer>(
        &mut self,
        (result, valid): (T, bool),
        software: impl FnOnce(&mut Unit) -> u64,
    ) -> T {
        self.stands &= valid;
        if HOST { result } else { T::truncate(software(&mut self.unit)) }
    }

    /// A rounded `result`, which is valid if it is finite, and exact if it is tiny.
    #[inline(always)]
    fn rounded<T: Real>(&self, result: T, is_exact_if_tiny: bool) -> (T, bool) {
        let is_large = !result.is_within(T::WIDTH.least_normal());
        // The modes change the limit, which spares every lane a test.
        let is_finite = result.is_below(T::WIDTH.infinity().min(self.ceiling));
        (result, is_finite & (is_large | is_exact_if_tiny))
    }

    #[inline(always)]
    pub fn add<T: Real>(&mut self, a: T, b: T) -> T {
        let host = self.rounded(T::round(a.host() + b.host()), true);
        self.either(host, |unit| software::add(unit, T::WIDTH, a.extend(), b.extend()))
    }

    #[inline(always)]
    pub fn subtract<T: Real>(&mut self, a: T, b: T) -> T {
        self.add(a, b.negated())
    }

    #[inline(always)]
    pub fn multiply<T: Real>(&mut self, a: T, b: T) -> T {
        let host = self.rounded(T::round(a.host() * b.host()), a.is_zero() | b.is_zero());
        self.either(host, |unit| software::multiply(unit, T::WIDTH, a.extend(), b.extend()))
    }

    #[inline(always)]
    pub fn divide<T: Real>(&mut self, a: T, b: T) -> T {
        let host = self.rounded(T::round(a.host() / b.host()), a.is_zero());
        self.either(host, |unit| software::divide(unit, T::WIDTH, a.extend(), b.extend()))
    }

    /// `a × b + c`, rounded once.
    #[inline(always)]
    pub fn fused<T: Real>(&mut self, a: T, b: T, c: T) -> T {
        let host = self.rounded(T::fused(a, b, c), a.is_zero() | b.is_zero());
        let [a, b, c] = [a.extend(), b.extend(), c.extend()];
        self.either(host, |unit| software::multiply_add(unit, T::WIDTH, a, b, c))
    }

    #[inline(always)]
    pub fn square_root<T: Real>(&mut self, a: T) -> T {
        let host = self.rounded(T::round_double(a.host().into().sqrt()), true);
        self.either(host, |unit| software::square_root(unit, T::WIDTH, a.extend()))
    }

    #[inline(always)]
    pub fn minimum<T: Real>(&mut self, a: T, b: T) -> T {
        let lesser = if a.host() < b.host() { a } else { b };
        let host = (lesser | (a | b).sign(), a.is_number() & b.is_number());
        self.either(host, |unit| unit.minimum(T::WIDTH, a.extend(), b.extend()))
    }

    #[inline(always)]
    pub fn maximum<T: Real>(&mut self, a: T, b: T) -> T {
        let greater = if a.host() > b.host() { a } else { b };
        let host = (greater.magnitude() | (a & b).sign(), a.is_number() & b.is_number());
        self.either(host, |unit| unit.maximum(T::WIDTH, a.extend(), b.extend()))
    }

    /// `test` of two numbers, as 0 or 1. If it `signals`, a quiet NaN is invalid too.
    #[inline(always)]
    pub fn compare<T: Real>(
        &mut self,
        signals: bool,
        a: T,
        test: impl Fn(&T::Host, &T::Host) -> bool,
        b: T,
    ) -> u8 {
        let truth = u8::from(test(&a.host(), &b.host()));
        self.either((truth, a.is_number() & b.is_number()), |unit| {
            let compare = if signals { Unit::compare_signalling } else { Unit::compare_quiet };
            compare(unit, T::WIDTH, a.extend(), b.extend());
            truth.into()
        })
    }

    #[inline(always)]
    pub fn widen<T: Real, Wide: Real>(&mut self, a: T) -> Wide {
        let host = (Wide::round_double(a.host().into()), a.is_number());
        self.either(host, |unit| software::convert(unit, T::WIDTH, Wide::WIDTH, a.extend()))
    }

    #[inline(always)]
    pub fn narrow<Wide: Real, T: Real>(&mut self, a: Wide) -> T {
        let host = self.rounded(T::round_double(a.host().into()), a.is_zero());
        self.either(host, |unit| software::convert(unit, Wide::WIDTH, T::WIDTH, a.extend()))
    }

    #[inline(always)]
    pub fn narrow_to_odd<Wide: Real, T: Real>(&mut self, a: Wide) -> T {
        self.either((T::zeroed(), false), |unit| {
            let mut truncating = Unit { rounding: Rounding::TowardZero, flags: 0 };
            let result = software::convert(&mut truncating, Wide::WIDTH, T::WIDTH, a.extend());
            unit.flags |= truncating.flags;
            result | u64::from(truncating.flags & flag::INEXACT != 0)
        })
    }

    /// `a` as an integer, rounded by `frm` unless it `truncates`.
    #[inline(always)]
    pub fn integer<T: Real, I: Integer>(&mut self, a: T, truncates: bool) -> I {
        let number: f64 = a.host().into();
        let whole = if truncates { number.trunc() } else { number.round_ties_even() };
        let fits = (number >= I::LEAST) & (number < I::GREATEST);
        self.either(
            (I::from_whole(whole), fits & ((self.ceiling != 0) | (whole == number))),
            |unit| {
                let rounding = if truncates { Rounding::TowardZero } else { unit.rounding };
                let mut rounder = Unit { rounding, ..*unit };
                let result =
                    software::round_to_integer(&mut rounder, T::WIDTH, I::TYPE, a.extend());
                unit.flags = rounder.flags;
                result
            },
        )
    }

    /// The number nearest to an integer.
    #[inline(always)]
    pub fn real<I: Integer, T: Real>(&mut self, a: I) -> T {
        let number = a.to_double();
        let result = T::round_double(number);
        let is_whole = (I::TYPE.bits < 64) | (number.abs() < (1u64 << 53) as f64);
        let valid = is_whole
            & result.is_number()
            & ((self.ceiling != 0) | (result.host().into() == number));
        self.either((result, valid), |unit| {
            software::convert_integer(unit, I::TYPE, T::WIDTH, a.extend())
        })
    }

    #[inline(always)]
    pub fn reciprocal_estimate<T: Real>(&mut self, a: T) -> T {
        self.either((a, false), |unit| estimates::reciprocal(unit, T::WIDTH, a.extend()))
    }

    #[inline(always)]
    pub fn root_estimate<T: Real>(&mut self, a: T) -> T {
        self.either((a, false), |unit| estimates::reciprocal_root(unit, T::WIDTH, a.extend()))
    }
}

/// One copy of each of the [`Unit`]'s larger operations, which are otherwise inlined.
pub mod software {
    use super::{IntegerType, Unit, Width};

    macro_rules! outlined {
        ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
            #[inline(never)]
            pub fn $name(unit: &mut Unit, $($argument: $type),*) -> u64 {
                unit.$name($($argument),*)
            }
        )*};
    }

    outlined! {
        add(width: Width, a: u64, b: u64);
        multiply(width: Width, a: u64, b: u64);
        divide(width: Width, a: u64, b: u64);
        multiply_add(width: Width, a: u64, b: u64, c: u64);
        square_root(width: Width, a: u64);
        convert(from: Width, to: Width, a: u64);
        round_to_integer(width: Width, to: IntegerType, a: u64);
        convert_integer(from: IntegerType, width: Width, a: u64);
    }
}
