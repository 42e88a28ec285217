//! Estimates and their interpolation, inline for operands whose exponent raises no flag.

use crate::float::estimates::*;
use crate::float::single::SIGN;
use crate::lower::{Lowering, bytes};
use cyclade_sim_core::ir::Lanes::*;
use cyclade_sim_core::ir::Lanewise::*;
use cyclade_sim_core::ir::Shift::RightUnsigned;
use cyclade_sim_core::ir::{Wide, WideHelper};

const EXPONENTS: u128 = Of32.splat(255 << 23);

impl Lowering<'_> {
    pub(crate) fn estimate_reciprocal(&mut self) {
        self.estimate(&RECIPROCAL, &RECIPROCALS, |i, a, exponent| {
            let exponent = i.apply(SubtractSaturating, Of16, Of32.splat(253 << 23), exponent);
            let sign = i.and(a, Of32.splat(SIGN.into()));
            i.or(sign, exponent)
        });
    }

    pub(crate) fn estimate_reciprocal_root(&mut self) {
        self.estimate(&RECIPROCAL_ROOT, &RECIPROCAL_ROOTS, |i, _, exponent| {
            let half = i.shifted(RightUnsigned, Of32, exponent, 1);
            let difference = i.apply(Subtract, Of32, Of32.splat(190 << 23), half);
            i.and(difference, EXPONENTS)
        });
    }

    /// `head` makes the result's sign and exponent from the operand and its exponent field.
    fn estimate(
        &mut self,
        helper: &'static WideHelper,
        table: &[u32],
        head: fn(&mut Self, Wide, Wide) -> Wide,
    ) {
        self.compute(|i, a, _| {
            let exponent = i.and(a, EXPONENTS);
            let (head, fraction) = (head(i, a, exponent), i.look_up(table, a));
            let (estimate, is_zero) = (i.or(head, fraction), i.apply(Equal, Of32, exponent, 0));
            i.ir.call_wide_if(is_zero, estimate, helper, i.word)
        });
    }

    /// The entries for `a`. A swizzle picks one of their three bytes from sixteen entries.
    fn look_up(&mut self, table: &[u32], a: Wide) -> Wide {
        let shifted = self.shifted(RightUnsigned, Of32, a, 18);
        let spread = self.swizzle(shifted, bytes(|n| n & !3));
        let index = self.and(spread, Of8.splat(table.len() as u64 - 1));
        let indices: Vec<_> = (0..table.len() as u64 / 16)
            .map(|part| self.xor(index, Of8.splat(16 * part)))
            .collect();
        let [low, middle, high] = [0, 8, 16].map(|shift| {
            let parts = table.chunks(16).zip(&indices).map(|(entries, &index)| {
                self.swizzle(bytes(|n| (entries[usize::from(n)] >> shift) as u8), index)
            });
            let parts: Vec<_> = parts.collect();
            let byte = parts[1..].iter().fold(parts[0], |byte, &part| self.or(byte, part));
            self.and(byte, Of32.splat(0xff << shift))
        });
        let lower = self.or(low, middle);
        self.or(lower, high)
    }

    /// Works on the bits of B, which is right unless the result needs another exponent.
    pub(crate) fn interpolate(&mut self) {
        const STEPS: u128 = Of32.splat(0x3ff);
        self.compute(|i, a, b| {
            let (position, step) = (i.and(a, Of32.splat(0x7_ffff)), i.and(b, STEPS));
            let product = i.apply(Multiply, Of32, position, step);
            let rounded_up = i.apply(Add, Of32, product, Of32.splat(511));
            let (base, fall) = (i.and_not(b, STEPS), i.shifted(RightUnsigned, Of32, rounded_up, 9));
            let result = i.apply(Subtract, Of32, base, fall);
            let changes = i.xor(result, b);
            let borrows = i.and(changes, EXPONENTS);
            // Only exponents 0 and 255 are followed by 1 and 0.
            let following = i.apply(Add, Of32, b, Of32.splat(1 << 23));
            let following = i.and(following, Of32.splat(254 << 23));
            let is_extreme = i.apply(Equal, Of32, following, 0);
            let doubts = i.or(borrows, is_extreme);
            i.ir.call_wide_if(doubts, result, &INTERPOLATE, i.word)
        });
    }
}
