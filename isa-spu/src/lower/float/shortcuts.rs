//! Arithmetic on ordinary operands, in the host's own lanes.
//!
//! The host rounds to nearest, and a few more operations find the sign of its error exactly. That
//! says whether a single must step toward zero, and whether a double is inexact. This holds unless
//! something overflows, which makes the error a NaN, or has bits below the least normal number,
//! which small operands are turned away to prevent.

use crate::encoding::Field;
use crate::float::Arithmetic;
use crate::lower::Lowering;
use cyclade_sim_core::ir::Lanes::{self, *};
use cyclade_sim_core::ir::Lanewise::{self, *};
use cyclade_sim_core::ir::Wide;

/// A result as the host rounds it.
#[derive(Clone, Copy)]
pub struct Rounded {
    pub value: Wide,
    /// Has the sign of the exact result less `value`, and is zero only if they are equal.
    pub error: Wide,
}

pub fn signs(lanes: Lanes) -> u128 {
    lanes.splat(1 << (lanes as u32 - 1))
}

impl Lowering<'_> {
    /// The result, and bits that are all zero if it can be relied on.
    pub(super) fn rounded(&mut self, operation: Arithmetic, lanes: Lanes) -> (Rounded, Wide) {
        let [a, b, t] = [Field::A, Field::B, Field::T].map(|field| self.register(field));
        let mut rounded = match operation {
            Arithmetic::Sum => self.two_sum(FloatAdd, lanes, a, b),
            Arithmetic::Difference => self.two_sum(FloatSubtract, lanes, a, b),
            Arithmetic::Product => {
                let value = self.apply(FloatMultiply, lanes, a, b);
                let negated = self.xor(value, signs(lanes));
                Rounded { value, error: self.ir.lanewise(FloatFused, lanes, [a, b, negated]) }
            }
            _ => {
                let addend = if operation.subtracts() { self.xor(t, signs(lanes)) } else { t };
                self.fused(lanes, [a, b, addend])
            }
        };
        // An infinite product has an infinite error of the other sign.
        let witness = match operation {
            Arithmetic::Product => self.apply(FloatAdd, lanes, rounded.value, rounded.error),
            _ => rounded.error,
        };
        let overflowed = self.ir.lanewise(FloatIsNan, lanes, [witness]);
        let small = self.small_operands(operation, lanes);
        if operation.is_negated() {
            let [value, error] = [rounded.value, rounded.error].map(|x| self.xor(x, signs(lanes)));
            rounded = Rounded { value, error };
        }
        (rounded, self.or(overflowed, small))
    }

    /// Knuth's sum, or difference, with its exact error.
    pub(super) fn two_sum(
        &mut self,
        operator: Lanewise,
        lanes: Lanes,
        a: Wide,
        b: Wide,
    ) -> Rounded {
        let inverse = if operator == FloatAdd { FloatSubtract } else { FloatAdd };
        let value = self.apply(operator, lanes, a, b);
        let from_b = self.apply(FloatSubtract, lanes, value, a);
        let from_a = self.apply(FloatSubtract, lanes, value, from_b);
        let lost_of_a = self.apply(FloatSubtract, lanes, a, from_a);
        let lost_of_b = self.apply(inverse, lanes, b, from_b);
        Rounded { value, error: self.apply(operator, lanes, lost_of_a, lost_of_b) }
    }

    /// The error is `a × b + (c - value)`, with the bracket split exactly into two parts. Adding the
    /// larger to the product may round, but not when the sum is as small as the other part, so
    /// the total keeps its sign.
    fn fused(&mut self, lanes: Lanes, [a, b, c]: [Wide; 3]) -> Rounded {
        let value = self.ir.lanewise(FloatFused, lanes, [a, b, c]);
        let rest = self.two_sum(FloatSubtract, lanes, c, value);
        let most = self.ir.lanewise(FloatFused, lanes, [a, b, rest.value]);
        Rounded { value, error: self.apply(FloatAdd, lanes, most, rest.error) }
    }

    /// Has a bit set if an operand is not zero, yet so small that a result could have bits below
    /// the least normal number.
    fn small_operands(&mut self, operation: Arithmetic, lanes: Lanes) -> Wide {
        let (exponent_bits, fraction_bits) = if lanes == Of32 { (8, 23) } else { (11, 52) };
        let bias = (1 << (exponent_bits - 1)) - 1;
        let least_exponent: u64 = match operation {
            Arithmetic::Sum | Arithmetic::Difference => fraction_bits + 1,
            _ => fraction_bits + 1 + bias / 2,
        };
        let fields = &[Field::A, Field::B, Field::T][..2 + usize::from(operation.is_fused())];
        // Doubling drops the sign. Negating then leaves zero least, and makes the smallest greatest.
        let minus_two = self.ir.splat(lanes, 2u64.wrapping_neg().into());
        let key = |i: &mut Self, field| {
            let operand = i.register(field);
            if lanes == Of32 {
                return i.apply(Multiply, lanes, operand, minus_two);
            }
            let doubled = i.apply(Add, lanes, operand, operand);
            i.apply(Subtract, lanes, 0, doubled)
        };
        let greatest = fields[1..].iter().fold(key(self, fields[0]), |greatest, &field| {
            let key = key(self, field);
            self.apply(MaximumUnsigned, Of16, greatest, key)
        });
        // Every halfword of the limit but the top one is all ones, so only that one counts.
        let limit = !(least_exponent << (fraction_bits + 1));
        self.apply(SubtractSaturating, Of16, greatest, lanes.splat(limit))
    }

    /// The singles, rounded toward zero, with every zero positive.
    pub(super) fn truncated(&mut self, Rounded { value, error }: Rounded) -> Wide {
        let sign = self.and(value, signs(Of32));
        let outward = self.xor(error, sign);
        let zero = self.ir.wide_constant(0);
        let is_too_great = self.apply(FloatLess, Of32, outward, zero);
        let value = self.apply(FloatAdd, Of32, value, zero);
        self.apply(Add, Of32, value, is_too_great)
    }
}
