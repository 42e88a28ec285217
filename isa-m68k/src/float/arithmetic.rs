//! The arithmetic instructions, for any operands in any mode.

use super::calculation::{Answer, Calculation};
use super::elementary;
use super::status::{Codes, Exceptions};
use crate::encoding::operation::Function;
use cyclade_float::{Bits, Class, Finite, Format, Rounding};

/// The results of FSGLMUL and FSGLDIV: single precision, with the extended range.
pub(super) const LONG_RANGE_SINGLE: Format = Format::extended(24);

impl Calculation {
    /// What `function` leaves in its destination. Of FSINCOS, this is the sine.
    pub(super) fn evaluate(&mut self, function: Function, destination: Bits, source: Bits) -> Bits {
        let source = self.quiet(source);
        let destination = if function.is_dyadic() { self.quiet(destination) } else { source };
        let [a, b] = [destination, source].map(|bits| Format::EXTENDED.unpack(bits));
        match (a, b) {
            (Class::Nan { .. }, _) => destination,
            (_, Class::Nan { .. }) => source,
            _ => self.evaluate_numbers(function, a, b),
        }
    }

    fn evaluate_numbers(&mut self, function: Function, a: Class, b: Class) -> Bits {
        use Function::*;
        let short =
            |class| if let Class::Finite(it) = class { Class::Finite(chopped(it)) } else { class };
        let (format, a, b) = match function {
            SingleMultiply | SingleDivide => (LONG_RANGE_SINGLE, short(a), short(b)),
            _ => (self.control.precision(), a, b),
        };
        let answer = match function {
            Add | Subtract => {
                let b = if function == Add { b } else { -b };
                return self.ieee(format, |ieee| ieee.sum(format, a, b));
            }
            Multiply | SingleMultiply => {
                return self.ieee(format, |ieee| ieee.product(format, a, b));
            }
            Divide | SingleDivide => return self.ieee(format, |ieee| ieee.quotient(format, a, b)),
            SquareRoot => return self.ieee(format, |ieee| ieee.root(format, b)),
            Move => Answer::Exact(b),
            Absolute => Answer::Exact(if b.is_negative() { -b } else { b }),
            Negate => Answer::Exact(-b),
            Integer => self.integer_part(b, self.rounding()),
            Truncate => self.integer_part(b, Rounding::TowardZero),
            GetExponent => part(b, |number| i64::from(number.exponent()).into()),
            GetMantissa => part(b, |number| number.scaled(-number.exponent())),
            Modulo => self.remainder(a, b, Rounding::TowardZero),
            Remainder => self.remainder(a, b, Rounding::NearestEven),
            Scale => scale(a, b),
            _ => elementary::evaluate(function, b),
        };
        self.deliver(answer)
    }

    /// The condition codes of FCMP.
    pub(super) fn compare(&mut self, destination: Bits, source: Bits) -> Codes {
        let [a, b] = [destination, source].map(|bits| Format::EXTENDED.unpack(self.quiet(bits)));
        Codes::of_order(self.environment().order(a, b), a)
    }

    fn integer_part(&mut self, class: Class, rounding: Rounding) -> Answer {
        let Class::Finite(number) = class else { return Answer::Exact(class) };
        let (whole, inexact) = whole(number, rounding);
        self.raise_if(inexact, Exceptions::INEXACT);
        Answer::Exact(Class::Finite(whole))
    }

    /// What is left of `dividend` when the quotient is rounded toward zero or to nearest.
    fn remainder(&mut self, dividend: Class, divisor: Class, rounding: Rounding) -> Answer {
        let (rest, quotient) = match (dividend, divisor) {
            (Class::Finite(a), Class::Finite(b)) if !b.is_zero() => divide(a, b, rounding),
            (Class::Finite(a), Class::Infinite { .. }) => (a, 0),
            _ => return Answer::Undefined,
        };
        let negative = dividend.is_negative() != divisor.is_negative();
        self.quotient = Some(u8::from(negative) << 7 | quotient & 0x7f);
        Answer::Exact(Class::Finite(rest))
    }
}

/// An operand of FSGLMUL or FSGLDIV: the first 24 bits of `number`.
#[inline(always)]
pub(super) fn chopped(number: Finite) -> Finite {
    Finite::new(number.is_negative(), number.significand() >> 40, number.exponent() - 23)
}

/// `number` rounded to an integer of its own sign, and whether that changed it.
#[inline(always)]
pub(super) fn whole(number: Finite, rounding: Rounding) -> (Finite, bool) {
    if number.exponent() >= 63 {
        return (number, false);
    }
    let integer = number.to_integer(rounding);
    (Finite::new(number.is_negative(), integer.wrapped.unsigned_abs(), 0), integer.inexact)
}

/// FGETEXP or FGETMAN.
fn part(class: Class, extract: impl FnOnce(Finite) -> Finite) -> Answer {
    match class {
        Class::Finite(number) if number.is_zero() => Answer::Exact(class),
        Class::Finite(number) => Answer::Exact(Class::Finite(extract(number))),
        _ => Answer::Undefined,
    }
}

fn scale(class: Class, power: Class) -> Answer {
    /// Enough to take any number out of range.
    const LIMIT: i32 = 1 << 16;
    let Class::Finite(power) = power else { return Answer::Undefined };
    let Class::Finite(number) = class else { return Answer::Exact(class) };
    let steps = match power.exponent() {
        16.. if !power.is_zero() => [LIMIT, -LIMIT][usize::from(power.is_negative())],
        _ => power.to_integer(Rounding::TowardZero).wrapped as i32,
    };
    Answer::Exact(Class::Finite(number.scaled(steps)))
}

/// The exact remainder, and the low bits of the quotient's magnitude.
fn divide(dividend: Finite, divisor: Finite, rounding: Rounding) -> (Finite, u8) {
    let gap = dividend.exponent() - divisor.exponent();
    if dividend.is_zero() || gap < -1 {
        return (dividend, 0);
    }
    // Long division, in units of the last place of the smaller exponent.
    let modulus = u128::from(divisor.significand()) << u32::from(gap < 0);
    let (mut rest, mut quotient) = (u128::from(dividend.significand()), 0u128);
    let mut places = gap.max(0);
    loop {
        let step = places.min(64);
        quotient = (quotient << step).wrapping_add((rest << step) / modulus);
        rest = (rest << step) % modulus;
        places -= step;
        if places == 0 {
            break;
        }
    }
    let overshoots = rounding == Rounding::NearestEven && 2 * rest + (quotient & 1) > modulus;
    let magnitude = if overshoots { modulus - rest } else { rest };
    let scale = dividend.exponent().min(divisor.exponent()) - 63;
    let rest = Finite::new(dividend.is_negative() != overshoots, magnitude as u64, scale);
    (rest, (quotient as u8).wrapping_add(overshoots.into()))
}
