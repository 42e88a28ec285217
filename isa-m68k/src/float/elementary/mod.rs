//! The transcendental functions: their special cases here, and their values in 128-bit arithmetic.
//!
//! Values are good to about 110 bits before they are rounded. The chip's own are good to about 58,
//! and it reduces great angles with a short π, so its last bits differ from these.

mod circular;
mod exponential;
mod real;

use super::calculation::Answer;
use crate::encoding::operation::Function::{self, *};
use circular::{Angle, HALF_PI, direction, other_leg};
use cyclade_float::{Class, Finite};
use exponential::*;
use real::Real;

/// A transcendental `function` of anything but a NaN.
pub(super) fn evaluate(function: Function, argument: Class) -> Answer {
    let negative = argument.is_negative();
    let Class::Finite(number) = argument else { return at_infinity(function, negative) };
    let x = Real(number.into());
    special(function, x).unwrap_or_else(|| {
        let value = near_zero(function, x).unwrap_or_else(|| approximate(function, x));
        exact_logarithm(function, x, value).unwrap_or_else(|| irrational(value))
    })
}

fn at_infinity(function: Function, negative: bool) -> Answer {
    match (function, negative) {
        (Sinh, _) => Answer::Exact(Class::Infinite { negative }),
        (Cosh, _) | (Exp | Exp2 | Exp10 | ExpMinusOne | Log | Log2 | Log10 | LogOnePlus, false) => {
            Answer::Exact(Class::Infinite { negative: false })
        }
        (Exp | Exp2 | Exp10, true) => exact(0.into()),
        (Tanh, _) | (ExpMinusOne, true) => exact(Real::ONE.with_sign(negative)),
        (Atan, _) => irrational(HALF_PI.with_sign(negative)),
        _ => Answer::Undefined,
    }
}

/// The answer if it is exact, infinite or undefined.
fn special(function: Function, x: Real) -> Option<Answer> {
    let negative = x.is_negative();
    let is_unit = || (x.magnitude() - Real::ONE).is_zero();
    let integer = || {
        let nearest = x.is_below(16).then(|| x.nearest_integer());
        nearest.filter(|&nearest| (x - nearest.into()).is_zero())
    };
    Some(match function {
        Log | Log2 | Log10 if x.is_zero() => Answer::Pole { negative: true },
        Cos | Cosh | Exp | Exp2 | Exp10 if x.is_zero() => exact(Real::ONE),
        _ if x.is_zero() && function != Acos => exact(x),
        Log | Log2 | Log10 if negative => Answer::Undefined,
        Log | Acos if !negative && is_unit() => exact(0.into()),
        Atanh if is_unit() => Answer::Pole { negative },
        LogOnePlus if negative && is_unit() => Answer::Pole { negative },
        LogOnePlus if negative && !x.is_below(0) => Answer::Undefined,
        Asin | Acos | Atanh if x.magnitude().exceeds(Real::ONE) => Answer::Undefined,
        Exp2 => exact(Real::ONE.scaled(integer()?)),
        Exp10 => exact(power_of_ten(integer()?)?),
        _ => return None,
    })
}

/// The integer that `logarithm` is near, if `x` is exactly that power of the base.
fn exact_logarithm(function: Function, x: Real, logarithm: Real) -> Option<Answer> {
    let power = match function {
        Log2 => Real::ONE.scaled(logarithm.nearest_integer()),
        Log10 => power_of_ten(logarithm.nearest_integer())?,
        _ => return None,
    };
    (x - power).is_zero().then(|| exact(logarithm.nearest_integer().into()))
}

/// 10<sup>`power`</sup>, if 64 bits hold it.
fn power_of_ten(power: i32) -> Option<Real> {
    let fives = 5u64.checked_pow(power.try_into().ok()?)?;
    Some(Real(Finite::new(false, fives, power).into()))
}

/// The value where the second term of its series is too small to count but for its direction.
fn near_zero(function: Function, x: Real) -> Option<Real> {
    let (first_term, grows) = match function {
        ExpMinusOne if x.is_below(-80) => (x, !x.is_negative()),
        LogOnePlus if x.is_below(-80) => (x, x.is_negative()),
        _ if !x.is_below(-40) => return None,
        Sinh | Tan | Asin | Atanh => (x, true),
        Sin | SinCos | Tanh | Atan => (x, false),
        Cosh => (Real::ONE, true),
        _ => return None,
    };
    let nudge = first_term.scaled(-100);
    Some(if grows { first_term + nudge } else { first_term - nudge })
}

fn approximate(function: Function, x: Real) -> Real {
    let magnitude = x.magnitude();
    let odd = |value: Real| if x.is_negative() { -value } else { value };
    match function {
        Exp => exp(x),
        Exp2 => exp(x * LN_2),
        Exp10 => exp(x * LN_10),
        ExpMinusOne => exp_minus_one(x),
        Log => ln(x),
        Log2 => ln(x) * LOG2_E,
        Log10 => ln(x) * LOG10_E,
        LogOnePlus => ln_of_one_plus(x),
        Sinh => odd(sinh(magnitude)),
        Cosh => cosh(magnitude),
        Tanh => odd(tanh(magnitude)),
        Atanh => odd(artanh(magnitude)),
        Sin | SinCos => odd(Angle::of(magnitude).sine()),
        Cos => Angle::of(magnitude).cosine(),
        Tan => {
            let angle = Angle::of(magnitude);
            odd(angle.sine() / angle.cosine())
        }
        Atan => odd(direction(Real::ONE, magnitude)),
        Asin => odd(direction(other_leg(x), magnitude)),
        Acos if x.is_negative() => HALF_PI + direction(other_leg(x), magnitude),
        Acos => direction(magnitude, other_leg(x)),
        _ => unreachable!("{function:?} is not transcendental"),
    }
}

fn exact(value: Real) -> Answer {
    Answer::Unrounded(value.0)
}

fn irrational(Real(value): Real) -> Answer {
    exact(Real::new(value.is_negative(), value.significand() | 1, value.exponent() - 127))
}
