//! Products of integers, from the products of 16 bits that the SPU has.

use super::constants::repeated;
use super::{Selection, lane_bytes};
use crate::analysis::Bounds;
use crate::ir::{Binary, Conversion, Op, Type, Value};
use crate::machine::Operand::{self, Integer};

/// The shuffle that exchanges the words of each doubleword.
const EXCHANGED: u128 = 0x04050607_00010203_0c0d0e0f_08090a0b;
/// The shuffle that makes doublewords of the low words of those of its operands.
const JOINED: u128 = 0x04050607_14151617_0c0d0e0f_1c1d1e1f;

impl Selection<'_, '_> {
    /// How many low bits hold all of each lane of a value, with zeros above or else with its sign.
    fn significant_bits(&self, value: Value, is_signed: bool) -> u32 {
        let (definition, ty) = (self.selector.definition(value), self.type_of(value).element());
        let constant = |value| self.lane(value, ty.bytes().max(4));
        let second = || constant(definition.operands[1]);
        let width = |number: i64| 64 - ty.unsigned(number).leading_zeros();
        let left_by_shift = || second().map(|count| ty.bits() - count as u32 % ty.bits());
        let unsigned = match (constant(value), &definition.op) {
            (Some(negative @ ..0), _) if is_signed => Some(width(!negative)),
            (Some(number), _) => Some(width(number)),
            (_, Op::Convert(Conversion::ZeroExtend)) => {
                Some(self.type_of(definition.operands[0]).bits())
            }
            (_, Op::Convert(Conversion::SignExtend)) if is_signed => {
                Some(self.type_of(definition.operands[0]).bits() - 1)
            }
            (_, Op::Binary(Binary::And, _)) => second().map(width),
            (_, Op::Binary(Binary::ShiftRightUnsigned, _)) => left_by_shift(),
            (_, Op::Binary(Binary::ShiftRightSigned, _)) if is_signed => {
                left_by_shift().map(|bits| bits - 1)
            }
            _ => None,
        };
        let bounded = self
            .type_of(value)
            .is_integer()
            .then(|| Bounds::near(self.selector.function, self.selector.module, value));
        let bounded = bounded
            .filter(|bounds| is_signed || bounds.least >= 0)
            .map(|bounds| width(bounds.most.max(!bounds.least).max(0)));
        unsigned.into_iter().chain(bounded).fold(ty.bits(), u32::min) + u32::from(is_signed)
    }

    pub(super) fn multiply(&mut self, ty: Type, a: Value, b: Value) -> Operand {
        let bytes = lane_bytes(ty);
        // The bits that the multiplier takes at once, or that the product of words takes.
        let half = 4 * bytes as u32;
        let [are_short, are_short_signed] = [false, true]
            .map(|is_signed| [a, b].map(|value| self.significant_bits(value, is_signed) <= half));
        let source = self.read(a);
        match bytes {
            2 => {
                let b = self.read(b);
                self.multiply_halfwords(source, b)
            }
            4 if are_short_signed == [true; 2] => self.step_on(["mpy", "mpyi"], 4, source, b),
            4 if are_short == [true; 2] => self.step_on(["mpyu", "mpyui"], 4, source, b),
            4 if let Some(product) = self.multiply_by_shifts(source, b) => product,
            _ => {
                let operands = [source, self.read(b)];
                match bytes {
                    4 => self.multiply_words(operands, are_short),
                    _ => self.multiply_doublewords(operands, are_short == [true; 2]),
                }
            }
        }
    }

    /// A product with a constant that is a power of two, or the sum or the difference of two.
    fn multiply_by_shifts(&mut self, a: Operand, factor: Value) -> Option<Operand> {
        let factor = self.lane(factor, 4)? as u32;
        if factor.is_power_of_two() {
            return Some(self.step("shli", [a, Integer(factor.ilog2().into())]));
        }
        let low = factor & factor.wrapping_neg();
        let (mnemonic, high) = [("a", factor - low), ("sf", factor.wrapping_add(low))]
            .into_iter()
            .find(|(_, high)| high.is_power_of_two())?;
        let terms = [low, high].map(|power| match power.ilog2() {
            0 => a,
            count => self.step("shli", [a, Integer(count.into())]),
        });
        Some(self.step(mnemonic, terms))
    }

    fn multiply_halfwords(&mut self, a: Operand, b: Operand) -> Operand {
        let (high, low) = (self.step("mpyhh", [a, b]), self.step("mpy", [a, b]));
        let high = self.step("shli", [high, Integer(16)]);
        let low_halves = self.constant(repeated(0xffff, 4));
        self.step("selb", [high, low, low_halves])
    }

    /// An operand that is short has no high half to multiply.
    fn multiply_words(&mut self, [a, b]: [Operand; 2], are_short: [bool; 2]) -> Operand {
        let crossed = [[a, b], [b, a]].into_iter().zip(are_short).filter(|(_, is_short)| !is_short);
        let terms: Vec<_> = crossed.map(|(operands, _)| self.step("mpyh", operands)).collect();
        let low = self.step("mpyu", [a, b]);
        terms.into_iter().rfold(low, |sum, term| self.step("a", [sum, term]))
    }

    /// The high word of each unsigned product of words.
    fn high_words(&mut self, a: Operand, b: Operand) -> Operand {
        let turned = self.step("roti", [a, Integer(16)]);
        let [lowest, highest, first, second] =
            [("mpyu", a), ("mpyhhu", a), ("mpyu", turned), ("mpyhhu", turned)]
                .map(|(mnemonic, a)| self.step(mnemonic, [a, b]));
        let from_lowest = self.step("rotmi", [lowest, Integer(-16)]);
        let first = self.step("a", [first, from_lowest]);
        let [carry, middle] = ["cg", "a"].map(|mnemonic| self.step(mnemonic, [first, second]));
        let carry = self.step("shli", [carry, Integer(16)]);
        let from_middle = self.step("rotmi", [middle, Integer(-16)]);
        let sum = self.step("a", [highest, carry]);
        self.step("a", [sum, from_middle])
    }

    pub(super) fn multiply_high(&mut self, is_signed: bool, a: Value, b: Value) -> Operand {
        let may_be_negative =
            [a, b].map(|value| is_signed && self.significant_bits(value, false) == 32);
        let [a, b] = [a, b].map(|operand| self.read(operand));
        let unsigned = self.high_words(a, b);
        let pairs = [(a, b), (b, a)].into_iter().zip(may_be_negative).filter(|&(_, may)| may);
        pairs.fold(unsigned, |high, ((one, other), _)| {
            let is_positive = self.step("cgti", [one, Integer(-1)]);
            let excess = self.step("andc", [other, is_positive]);
            self.step("sf", [excess, high])
        })
    }

    fn multiply_doublewords(&mut self, [a, b]: [Operand; 2], are_short: bool) -> Operand {
        let (mut high, low) = (self.high_words(a, b), self.multiply_words([a, b], [false; 2]));
        if !are_short {
            let exchanged = self.shuffle(b, b, EXCHANGED);
            let crossed = self.multiply_words([a, exchanged], [false; 2]);
            let other = self.rotate(crossed, -4);
            let both = self.step("a", [crossed, other]);
            high = self.step("a", [high, both]);
        }
        self.shuffle(high, low, JOINED)
    }
}
