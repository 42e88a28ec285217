//! Comparisons, and the branches and choices that follow from them.

use super::constants::repeated;
use super::{Selection, lane_bytes};
use crate::ir::Relation::{self, *};
use crate::ir::{self, Binary, BlockId, Conversion, Op, Type, Value};
use crate::machine::Operand::{self, Integer};
use crate::machine::{Effects, Instruction};

/// The shuffle that copies the high word of each doubleword to its low one.
const HIGH_WORDS: u128 = 0x00010203_00010203_08090a0b_08090a0b;
/// The high word of a double's infinity.
const INFINITY: i64 = 0x7ff0_0000;

/// The most steps of logic that are looked through for the comparisons behind a condition.
const MASK_DEPTH: u32 = 8;

/// Ones in the lanes where something holds, or else where it does not. Of a doubleword, only the high
/// word counts.
#[derive(Clone, Copy)]
struct Mask {
    bits: Operand,
    is_inverted: bool,
}

/// The comparison of lanes of that many bytes, or of the words of wider ones, with a register and with an immediate.
fn mnemonics(relation: Relation, bytes: u64) -> [&'static str; 2] {
    let by_size = match relation {
        Equal => [["ceqb", "ceqbi"], ["ceqh", "ceqhi"], ["ceq", "ceqi"]],
        Greater => [["cgtb", "cgtbi"], ["cgth", "cgthi"], ["cgt", "cgti"]],
        _ => [["clgtb", "clgtbi"], ["clgth", "clgthi"], ["clgt", "clgti"]],
    };
    by_size[bytes.min(4).ilog2() as usize]
}

impl Selection<'_, '_> {
    fn mask(&mut self, relation: Relation, a: Value, b: Value) -> Mask {
        let bytes = lane_bytes(self.type_of(a));
        let bits = match relation {
            NotEqual | FloatNotEqual | LessOrEqual | BelowOrEqual | Less | Below => {
                let mask = self.mask(relation.negated().expect("it has an opposite"), a, b);
                return Mask { is_inverted: !mask.is_inverted, ..mask };
            }
            FloatLess | FloatLessOrEqual => return self.mask(relation.swapped(), b, a),
            GreaterOrEqual | AboveOrEqual => {
                let strict = if relation == GreaterOrEqual { Greater } else { Above };
                match self.immediate(b, bytes) {
                    // An immediate comes second, so it is lowered by one.
                    Some(Integer(least @ (-127..0 | 1..))) if bytes < 8 => {
                        let a = self.read(a);
                        self.step(mnemonics(strict, bytes)[1], [a, Integer(least - 1)])
                    }
                    // The sign is in the first word.
                    Some(Integer(0)) if strict == Greater => {
                        let a = self.read(a);
                        self.step(mnemonics(strict, bytes)[1], [a, Integer(-1)])
                    }
                    _ => return Mask { is_inverted: true, ..self.mask(strict, b, a) },
                }
            }
            Equal | Greater | Above if bytes < 8 => {
                let a = self.read(a);
                self.step_on(mnemonics(relation, bytes), bytes, a, b)
            }
            Equal | Greater | Above => {
                let a = self.read(a);
                let b = self.immediate(b, 4).unwrap_or_else(|| self.read(b));
                self.compare_doublewords(relation, a, b)
            }
            _ if bytes == 8 => return self.compare_doubles(relation, a, b),
            // A single is never a NaN.
            FloatGreaterOrEqual => {
                return Mask { is_inverted: true, ..self.mask(FloatGreater, b, a) };
            }
            FloatEqual | FloatGreater => {
                let operands = [a, b].map(|operand| self.read(operand));
                self.step(if relation == FloatEqual { "fceq" } else { "fcgt" }, operands)
            }
        };
        Mask { bits, is_inverted: false }
    }

    /// `relation` is one that words have, and `b` may be an immediate for both words.
    fn compare_doublewords(&mut self, relation: Relation, a: Operand, b: Operand) -> Operand {
        let form = usize::from(matches!(b, Integer(_)));
        let mut words = |relation| self.step(mnemonics(relation, 4)[form], [a, b]);
        let equal = words(Equal);
        if relation == Equal {
            let low = self.rotate(equal, 4);
            return self.step("and", [equal, low]);
        }
        let above = words(Above);
        let high = if relation == Above { above } else { words(Greater) };
        let low = self.rotate(above, 4);
        self.step("selb", [high, low, equal])
    }

    /// The high word of each double without its sign, plus one if the low word has any bits. That is zero
    /// only for a zero, and more than [`INFINITY`] only for a NaN.
    fn magnitude(&mut self, double: Operand) -> Operand {
        let (high, has_bits) = (self.absolute(double, 8), self.step("clgti", [double, Integer(0)]));
        let low = self.rotate(has_bits, 4);
        self.step("sf", [low, high])
    }

    /// As integers, with care for signs, zeros and NaNs. What is known of a constant is not worked out.
    fn compare_doubles(&mut self, relation: Relation, a: Value, b: Value) -> Mask {
        // It is found whether a >= b fails, which is that b > a or either is a NaN.
        let is_inverted = relation == FloatGreaterOrEqual;
        let values = if is_inverted { [b, a] } else { [a, b] };
        let constants = values.map(|value| {
            self.lane(value, 8).map(|bits| f64::from_bits(bits as u64)).filter(|it| !it.is_nan())
        });
        let mut operands = values.map(|value| self.read(value));
        if self.target.has_enhanced_double {
            let [first, second] = if is_inverted { [operands[1], operands[0]] } else { operands };
            let mnemonic = if relation == FloatEqual { "dfceq" } else { "dfcgt" };
            let mut bits = self.step(mnemonic, [first, second]);
            if is_inverted {
                let equal = self.step("dfceq", operands);
                bits = self.step("or", [bits, equal]);
            }
            return Mask { bits, is_inverted: false };
        }
        let unknown = operands.into_iter().zip(constants).filter(|(_, known)| known.is_none());
        let magnitudes: Vec<_> = unknown.map(|(operand, _)| self.magnitude(operand)).collect();

        let mut known = constants.into_iter().flatten();
        if relation != FloatEqual && !known.clone().any(f64::is_sign_positive) {
            // Two negative numbers are in the opposite order to their bits.
            let both = self.step("and", operands);
            let signs = self.step("rotmai", [both, Integer(-31)]);
            let signs = self.shuffle(signs, signs, HIGH_WORDS);
            operands = operands.map(|operand| self.step("xor", [operand, signs]));
        }
        let (integral, for_zeros) =
            if relation == FloatEqual { (Equal, "or") } else { (Greater, "andc") };
        let mut bits = self.compare_doublewords(integral, operands[0], operands[1]);
        if known.all(|constant| constant == 0.0) {
            let all = magnitudes.iter().copied().reduce(|a, b| self.step("or", [a, b]));
            let all = all.unwrap_or_else(|| self.constant(0));
            let are_zeros = self.step("ceqi", [all, Integer(0)]);
            bits = self.step(for_zeros, [bits, are_zeros]);
        }
        // A NaN's bits equal only another's, and no constant's.
        let suspects = if relation == FloatEqual { magnitudes.len() / 2 } else { magnitudes.len() };
        for &magnitude in &magnitudes[..suspects] {
            let infinity = self.constant(repeated(INFINITY as u64, 4));
            let is_nan = self.step("clgt", [magnitude, infinity]);
            bits = self.step(if is_inverted { "or" } else { "andc" }, [bits, is_nan]);
        }
        Mask { bits, is_inverted }
    }

    /// The value of a comparison.
    pub(super) fn comparison(&mut self, relation: Relation, a: Value, b: Value) -> Operand {
        let (Mask { mut bits, is_inverted }, ty) = (self.mask(relation, a, b), self.type_of(a));
        if !matches!(ty, Type::Vector(_)) {
            return self.step(if is_inverted { "ai" } else { "andi" }, [bits, Integer(1)]);
        } else if lane_bytes(ty) == 8 {
            bits = self.shuffle(bits, bits, HIGH_WORDS);
        }
        if is_inverted { self.step("nor", [bits, bits]) } else { bits }
    }

    /// The comparison that a condition is, if it can be made here.
    fn folded_comparison(&self, condition: Value) -> Option<(Relation, Value, Value)> {
        match self.selector.foldable(condition)? {
            &ir::Instruction { op: Op::Compare(relation), ref operands, .. } => {
                Some((relation, operands[0], operands[1]))
            }
            _ => None,
        }
    }

    /// Whether a word is all ones or zero.
    fn is_mask(&self, value: Value, depth: u32) -> bool {
        let ir::Instruction { op, operands, ty, .. } = self.selector.definition(value);
        let is_mask = |index: usize| depth > 0 && self.is_mask(operands[index], depth - 1);
        *ty == Type::I32
            && match op {
                Op::Integer(integer) => matches!(integer, 0 | -1),
                Op::Binary(Binary::And | Binary::Or | Binary::Xor, _) => is_mask(1) && is_mask(0),
                _ => self.negated_comparison(value).is_some(),
            }
    }

    /// The comparison of scalars that a value is the negative of.
    fn negated_comparison(&self, value: Value) -> Option<(Relation, Value, Value)> {
        let [zero, truth] = self.applied(value, Binary::Subtract)?;
        let is_word = self.type_of(value) == Type::I32 && self.quadword(zero) == Some(0);
        self.selector.function.as_relation(truth, true).filter(|_| is_word)
    }

    /// The same, or the opposite of the one that a value's complement is the negative of.
    fn signed_comparison(&self, value: Value) -> Option<(Relation, Value, Value)> {
        let Some(inner) = self.complemented(value) else { return self.negated_comparison(value) };
        self.negated_comparison(inner)
            .and_then(|(relation, a, b)| Some((relation.negated()?, a, b)))
    }

    /// The mask of a value that is the negative of a comparison, or the complement of that.
    fn mask_of(&mut self, value: Value) -> Option<Mask> {
        let inner = self.complemented(value);
        let (relation, a, b) = self.negated_comparison(inner.unwrap_or(value))?;
        let mask = self.mask(relation, a, b);
        Some(Mask { is_inverted: mask.is_inverted != inner.is_some(), ..mask })
    }

    /// A word that is computed from comparisons as a mask, if it is one.
    pub(super) fn combined_mask(&mut self, value: Value) -> Option<Operand> {
        let Mask { bits, is_inverted } = self.mask_of(value).or_else(|| {
            let is_mask = self.is_mask(value, MASK_DEPTH);
            self.joined(value, |own, operand| is_mask.then(|| own.condition(operand)))
        })?;
        Some(if is_inverted { self.step("nor", [bits, bits]) } else { bits })
    }

    /// The mask of a conjunction or a disjunction, given how to find those of its operands.
    fn joined(
        &mut self,
        value: Value,
        mut find: impl FnMut(&mut Self, Value) -> Option<Mask>,
    ) -> Option<Mask> {
        let (is_and, [a, b]) = self
            .applied(value, Binary::And)
            .map(|it| (true, it))
            .or(self.applied(value, Binary::Or).map(|it| (false, it)))?;
        let (a, b) = (find(self, a)?, find(self, b)?);
        let (a, b) = if a.is_inverted { (b, a) } else { (a, b) };
        let mnemonics = if is_and { ["and", "andc", "nor"] } else { ["or", "orc", "nand"] };
        let mnemonic = mnemonics[usize::from(a.is_inverted) + usize::from(b.is_inverted)];
        Some(Mask { bits: self.step(mnemonic, [a.bits, b.bits]), is_inverted: false })
    }

    /// Whether a value is a comparison, or several joined, that nothing else needs as a number.
    fn is_test(&self, value: Value, depth: u32) -> bool {
        let operands = self.folded(value, Binary::And).or(self.folded(value, Binary::Or));
        self.folded_comparison(value).is_some()
            || depth > 0
                && operands.is_some_and(|both| both.iter().all(|&one| self.is_test(one, depth - 1)))
    }

    /// Ones if an integer is not zero.
    fn condition(&mut self, condition: Value) -> Mask {
        // To compare words again is no dearer than to test the result.
        let is_cheap = |&(_, a, _): &(Relation, Value, Value)| self.type_of(a).bytes() == 4;
        let comparison = self.selector.function.as_relation(condition, true).filter(is_cheap);
        if let Some((relation, a, b)) = comparison.or(self.folded_comparison(condition)) {
            return self.mask(relation, a, b);
        } else if let Some(mask) = self.mask_of(condition) {
            return mask;
        } else if self.is_test(condition, MASK_DEPTH) {
            return self
                .joined(condition, |own, operand| Some(own.condition(operand)))
                .expect("it joins two tests");
        }
        let (is_mask, bits) = (self.is_mask(condition, MASK_DEPTH), self.read(condition));
        match is_mask {
            true => Mask { bits, is_inverted: false },
            false => Mask { bits: self.step("ceqi", [bits, Integer(0)]), is_inverted: true },
        }
    }

    /// The first of two values of that many bytes if a condition holds, and otherwise the second.
    pub(super) fn choose(
        &mut self,
        condition: Value,
        [then, otherwise]: [Operand; 2],
        bytes: u64,
    ) -> Operand {
        let Mask { mut bits, is_inverted } = self.condition(condition);
        if bytes > 4 {
            bits = self.step("fsm", [bits]);
        }
        let [for_zeros, for_ones] = if is_inverted { [then, otherwise] } else { [otherwise, then] };
        self.step("selb", [for_zeros, for_ones, bits])
    }

    pub fn branch(&mut self, condition: Value, target: BlockId) {
        let (mnemonic, tested) =
            match self.folded_comparison(condition).or(self.signed_comparison(condition)) {
                Some((relation @ (Equal | NotEqual), a, b))
                    if self.type_of(a) == Type::I32 && self.quadword(b) == Some(0) =>
                {
                    self.zero_test(a, relation == Equal)
                }
                _ if self.is_test(condition, MASK_DEPTH) || self.is_mask(condition, MASK_DEPTH) => {
                    let Mask { bits, is_inverted } = self.condition(condition);
                    (if is_inverted { "brz" } else { "brnz" }, bits)
                }
                _ => self.zero_test(condition, false),
            };
        let branch = Instruction::new(mnemonic, [tested, Operand::Label(target)]);
        self.selector.emit(branch.with(Effects::ENDS_BLOCK));
    }

    /// The branch on whether a word is zero, and what it reads. A halfword need not be extended.
    fn zero_test(&mut self, word: Value, is_taken_on_zero: bool) -> (&'static str, Operand) {
        let (mnemonics, tested) = match self.selector.foldable(word) {
            Some(ir::Instruction {
                op: Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend),
                operands,
                ..
            }) if self.type_of(operands[0]) == Type::I16 => (["brhnz", "brhz"], operands[0]),
            _ => (["brnz", "brz"], word),
        };
        (mnemonics[usize::from(is_taken_on_zero)], self.read(tested))
    }
}
