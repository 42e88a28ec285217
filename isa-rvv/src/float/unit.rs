//! RISC-V's arithmetic on the bits of numbers, with its flags and its canonical NaN.
//!
//! Operands and results lie in the low bits of a `u64`, with zeros above. Operations are always
//! inlined, so that a constant width folds away.

use crate::encoding::Width;
use cyclade_float::{
    Bits, Class, Environment, Finite, Format, NanPolicy, Propagation, Rounding, Tininess,
};
use std::cmp::Ordering;

/// The bits of `fflags`.
pub mod flag {
    pub const INEXACT: u64 = 1;
    pub const INVALID: u64 = 1 << 4;
}

impl Width {
    pub const fn bits(self) -> u32 {
        16 << self as u32
    }

    /// The sign bit of a number of this width.
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of a number's fraction.
    pub const fn fraction_bits(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    pub const fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub const fn least_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    pub const fn canonical_nan(self) -> u64 {
        self.infinity() | self.least_normal() >> 1
    }

    /// The ones above a number of this width in a floating-point register.
    pub const fn nan_box(self) -> u64 {
        u64::MAX << (self.bits() - 1) << 1
    }

    /// The number in a floating-point register: the canonical NaN unless it is properly boxed.
    pub const fn unbox(self, register: u64) -> u64 {
        if register >= self.nan_box() { register & !self.nan_box() } else { self.canonical_nan() }
    }

    pub const fn is_nan(self, a: u64) -> bool {
        self.magnitude(a) > self.infinity()
    }

    /// The result of `fclass`.
    pub const fn classify(self, a: u64) -> u64 {
        let magnitude = self.magnitude(a);
        let rank = (magnitude != 0) as u32
            + (magnitude >= self.least_normal()) as u32
            + (magnitude == self.infinity()) as u32;
        1 << match (self.is_nan(a), a == magnitude) {
            (true, _) => 8 + (magnitude >= self.canonical_nan()) as u32,
            (false, true) => 4 + rank,
            (false, false) => 3 - rank,
        }
    }

    const fn magnitude(self, a: u64) -> u64 {
        a & (self.sign() - 1)
    }

    pub(super) const fn format(self) -> Format {
        [Format::HALF, Format::SINGLE, Format::DOUBLE][self as usize]
    }
}

/// The integers that a conversion reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    /// From 8 to 64.
    pub bits: u32,
    pub signed: bool,
}

/// A rounding mode, and the accrued exceptions.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub rounding: Rounding,
    /// As in `fflags`. Start from the register's value: with inexact set, the host does most work.
    pub flags: u64,
}

/// Returns the host's result if it is right and raises nothing new. `$is_exact` says whether a
/// tiny result is known to be exact.
macro_rules! try_host {
    ($unit:ident, $width:ident, |$($operand:ident),+| $result:expr, $is_exact:expr) => {
        if $unit.is_quick() && $width != Width::Half {
            let result = if $width == Width::Word {
                $(let $operand = f32::from_bits($operand as u32);)+
                u64::from($result.to_bits())
            } else {
                $(let $operand = f64::from_bits($operand);)+
                $result.to_bits()
            };
            let magnitude = $width.magnitude(result);
            if magnitude < $width.infinity() && (magnitude > $width.least_normal() || $is_exact) {
                return result;
            }
        }
    };
}

impl Unit {
    /// A unit that rounds as `mode` says, if that is a valid value of `frm`.
    #[inline(always)]
    pub fn new(mode: u64, flags: u64) -> Option<Self> {
        use Rounding::*;
        let rounding = *[NearestEven, TowardZero, Down, Up, NearestAway].get(mode as usize)?;
        Some(Self { rounding, flags })
    }

    /// Whether it rounds as the host does, and one more inexact result would change nothing.
    #[inline(always)]
    pub fn is_quick(&self) -> bool {
        self.rounding == Rounding::NearestEven && self.flags & flag::INEXACT != 0
    }

    #[inline(always)]
    pub fn add(&mut self, width: Width, a: u64, b: u64) -> u64 {
        try_host!(self, width, |a, b| a + b, true);
        self.exactly(width, |exact, format| exact.add(format, a.into(), b.into()))
    }

    #[inline(always)]
    pub fn subtract(&mut self, width: Width, a: u64, b: u64) -> u64 {
        self.add(width, a, b ^ width.sign())
    }

    #[inline(always)]
    pub fn multiply(&mut self, width: Width, a: u64, b: u64) -> u64 {
        try_host!(self, width, |a, b| a * b, width.magnitude(a) == 0 || width.magnitude(b) == 0);
        self.exactly(width, |exact, format| exact.multiply(format, a.into(), b.into()))
    }

    #[inline(always)]
    pub fn divide(&mut self, width: Width, a: u64, b: u64) -> u64 {
        try_host!(self, width, |a, b| a / b, width.magnitude(a) == 0);
        self.exactly(width, |exact, format| exact.divide(format, a.into(), b.into()))
    }

    /// `a × b + c`, rounded once. The negated forms flip the signs of `a` and `c` first.
    #[inline(always)]
    pub fn multiply_add(&mut self, width: Width, a: u64, b: u64, c: u64) -> u64 {
        let has_zero_factor = || width.magnitude(a) == 0 || width.magnitude(b) == 0;
        try_host!(self, width, |a, b, c| a.mul_add(b, c), has_zero_factor());
        self.exactly(width, |exact, format| {
            exact.multiply_add(format, a.into(), b.into(), c.into())
        })
    }

    #[inline(always)]
    pub fn square_root(&mut self, width: Width, a: u64) -> u64 {
        try_host!(self, width, |a| a.sqrt(), true);
        self.exactly(width, |exact, format| exact.square_root(format, a.into()))
    }

    /// The lesser number. A NaN counts only if both are NaNs.
    #[inline(always)]
    pub fn minimum(&mut self, width: Width, a: u64, b: u64) -> u64 {
        self.extreme(width, a, b, Ordering::Less, a | b)
    }

    /// The greater number. A NaN counts only if both are NaNs.
    #[inline(always)]
    pub fn maximum(&mut self, width: Width, a: u64, b: u64) -> u64 {
        self.extreme(width, a, b, Ordering::Greater, a & b)
    }

    /// The order of two numbers. Only a signalling NaN is invalid, as for `feq`.
    #[inline(always)]
    pub fn compare_quiet(&mut self, width: Width, a: u64, b: u64) -> Option<Ordering> {
        if width.is_nan(a) || width.is_nan(b) {
            let signals = |a| width.is_nan(a) && width.magnitude(a) < width.canonical_nan();
            self.raise_if(signals(a) || signals(b), flag::INVALID);
            return None;
        }
        let key = |a| if a < width.sign() { a as i64 } else { -(width.magnitude(a) as i64) };
        Some(key(a).cmp(&key(b)))
    }

    /// The order of two numbers. Any NaN is invalid, as for `flt` and `fle`.
    #[inline(always)]
    pub fn compare_signalling(&mut self, width: Width, a: u64, b: u64) -> Option<Ordering> {
        let order = self.compare_quiet(width, a, b);
        self.raise_if(order.is_none(), flag::INVALID);
        order
    }

    /// `a` in another format.
    #[inline(always)]
    pub fn convert(&mut self, from: Width, to: Width, a: u64) -> u64 {
        if (from, to) == (Width::Word, Width::Double) && !from.is_nan(a) {
            return f64::from(f32::from_bits(a as u32)).to_bits();
        }
        self.exactly(to, |exact, format| exact.convert(from.format(), format, a.into()))
    }

    /// `a` rounded to an integer, saturating. A negative result is extended to 64 bits.
    #[inline(always)]
    pub fn round_to_integer(&mut self, width: Width, to: IntegerType, a: u64) -> u64 {
        let greatest = u64::MAX >> (64 - to.bits) >> u32::from(to.signed);
        let least = if to.signed { !greatest } else { 0 };
        let negative = a >= width.sign() && !width.is_nan(a);
        if let Class::Finite(number) = width.format().unpack(a.into())
            && number.exponent() < 64
        {
            let integer = number.to_integer(self.rounding);
            let value = integer.wrapped as u64;
            if if negative {
                value.wrapping_neg() <= least.wrapping_neg()
            } else {
                value <= greatest
            } {
                self.raise_if(integer.inexact, flag::INEXACT);
                return value;
            }
        }
        self.flags |= flag::INVALID;
        if negative { least } else { greatest }
    }

    /// The number nearest to the integer in the low bits of `a`.
    #[inline(always)]
    pub fn convert_integer(&mut self, from: IntegerType, width: Width, a: u64) -> u64 {
        let unused = 64 - from.bits;
        let number = match from.signed {
            true => Finite::from((a as i64) << unused >> unused),
            false => Finite::new(false, a << unused >> unused, 0),
        };
        self.exactly(width, |exact, format| exact.round(format, number.into()))
    }

    #[inline(always)]
    fn extreme(&mut self, width: Width, a: u64, b: u64, wanted: Ordering, of_equals: u64) -> u64 {
        match self.compare_quiet(width, a, b) {
            Some(Ordering::Equal) => of_equals,
            Some(order) if order == wanted => a,
            None if !width.is_nan(a) => a,
            None if width.is_nan(b) => width.canonical_nan(),
            _ => b,
        }
    }

    #[inline(always)]
    pub(super) fn raise_if(&mut self, condition: bool, flags: u64) {
        self.flags |= if condition { flags } else { 0 };
    }

    /// Runs an operation in software.
    #[inline(always)]
    pub(super) fn exactly(
        &mut self,
        width: Width,
        operation: impl FnOnce(&mut Environment, Format) -> Bits,
    ) -> u64 {
        let nans = NanPolicy { propagation: Propagation::First, default_is_negative: false };
        let mut environment = Environment::new(self.rounding, Tininess::AfterRounding, nans);
        let result = operation(&mut environment, width.format()) as u64;
        // `fflags` has the five exceptions in the opposite order.
        self.flags |= u64::from(environment.flags.bits().reverse_bits() >> 3);
        if width.is_nan(result) { width.canonical_nan() } else { result }
    }
}
