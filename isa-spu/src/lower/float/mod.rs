//! The floating-point instructions' IR.

mod estimates;
mod shortcuts;

use super::Lowering;
use crate::encoding::Field;
use crate::float::status::{self, in_word};
use crate::float::{Arithmetic, double, single};
use crate::registers::FPSCR;
use cyclade_sim_core::ir::Lanes::*;
use cyclade_sim_core::ir::Lanewise::{self, *};
use cyclade_sim_core::ir::{Shift, Wide, WideHelper};
use shortcuts::signs;

const MAGNITUDES: u128 = Of32.splat(!single::SIGN as u64);

/// 2 to the power `exponent`, in every single.
fn powers_of_two(exponent: i64) -> u128 {
    Of32.splat(((127 + exponent) as u64) << 23)
}

impl Lowering<'_> {
    pub(crate) fn by_helper(&mut self, helper: &'static WideHelper) {
        self.compute(|i, _, _| i.ir.call_wide(helper, i.word));
    }

    pub(crate) fn single(&mut self, operation: Arithmetic) {
        let (rounded, doubts) = self.rounded(operation, Of32);
        let (shortcut, argument) = (self.truncated(rounded), operation.argument(self.word));
        self.compute(|i, _, _| i.ir.call_wide_if(doubts, shortcut, &single::ARITHMETIC, argument));
    }

    /// The shortcut holds while both lanes round to nearest, and no flag has to change.
    pub(crate) fn double(&mut self, operation: Arithmetic) {
        const INEXACT: u128 = in_word(1, status::INEXACT) | in_word(2, status::INEXACT);
        const MATTERS: u128 = INEXACT | in_word(0, status::ROUNDING);
        let (rounded, doubts) = self.rounded(operation, Of64);
        let is_exact = self.apply(FloatEqual, Of64, rounded.error, 0);
        let excused = self.and(is_exact, INEXACT);
        let matters = self.xor(excused, MATTERS);
        let unusual = self.xor(FPSCR, INEXACT);
        let obstacles = self.and(unusual, matters);
        let (doubts, argument) = (self.or(doubts, obstacles), operation.argument(self.word));
        self.compute(|i, _, _| {
            i.ir.call_wide_if(doubts, rounded.value, &double::ARITHMETIC, argument)
        });
    }

    /// The scale of a conversion, unless it is one at which denormals could matter.
    fn ordinary_scale(&self) -> Option<i64> {
        self.immediate().filter(|&scale| scale < 127).map(|scale| scale as i64)
    }

    /// `shift` says whether the integers are signed. Their top 24 bits and their low 8 each convert
    /// exactly.
    pub(crate) fn convert_from_integer(&mut self, shift: Shift) {
        let is_signed = shift == Shift::RightSigned;
        let Some(scale) = self.ordinary_scale() else {
            let helper = if is_signed { &single::FROM_SIGNED } else { &single::FROM_UNSIGNED };
            return self.by_helper(helper);
        };
        self.compute(|i, a, _| {
            let parts = [(i.shifted(shift, Of32, a, 8), 8), (i.and(a, Of32.splat(0xff)), 0)];
            let [high, low] = parts.map(|(part, weight)| {
                let float = i.ir.lanewise(SignedToFloat, Of32, [part]);
                i.apply(FloatMultiply, Of32, float, powers_of_two(weight - scale))
            });
            let sum = i.two_sum(FloatAdd, Of32, high, low);
            i.truncated(sum)
        });
    }

    pub(crate) fn convert_to_integer(&mut self, conversion: Lanewise) {
        let Some(scale) = self.ordinary_scale() else {
            let is_signed = conversion == FloatToSigned;
            return self.by_helper(if is_signed {
                &single::TO_SIGNED
            } else {
                &single::TO_UNSIGNED
            });
        };
        self.compute(|i, a, _| {
            // The host's greatest number saturates just as those with exponent 255 do.
            let (magnitude, sign) = (i.and(a, MAGNITUDES), i.and(a, signs(Of32)));
            let greatest = Of32.splat(f32::MAX.to_bits().into());
            let finite = i.apply(MinimumUnsigned, Of32, magnitude, greatest);
            let finite = i.or(finite, sign);
            let scaled = i.apply(FloatMultiply, Of32, finite, powers_of_two(scale));
            i.ir.lanewise(conversion, Of32, [scaled])
        });
    }

    /// Integers that are ordered as the singles' magnitudes are.
    pub(crate) fn magnitudes(&mut self, a: Wide) -> Wide {
        let magnitude = self.and(a, MAGNITUDES);
        let fraction = Of32.splat(single::FRACTION.into());
        let is_normal = self.apply(GreaterSigned, Of32, magnitude, fraction);
        self.and(magnitude, is_normal)
    }

    /// Integers that are ordered as the singles are.
    pub(crate) fn ranks(&mut self, a: Wide) -> Wide {
        let (magnitude, sign) = (self.magnitudes(a), self.shifted(Shift::RightSigned, Of32, a, 31));
        let complement = self.xor(magnitude, sign);
        self.apply(Subtract, Of32, complement, sign)
    }

    pub(crate) fn compare_singles(&mut self, relation: Lanewise, key: fn(&mut Self, Wide) -> Wide) {
        self.compute(|i, a, b| {
            let (a, b) = (key(i, a), key(i, b));
            i.apply(relation, Of32, a, b)
        });
    }

    pub(crate) fn write_status(&mut self) {
        let status = self.and(self.register(Field::A), status::WRITABLE);
        self.ir.write_wide(FPSCR, status);
    }
}
