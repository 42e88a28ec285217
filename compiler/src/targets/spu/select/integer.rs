//! Integers: sums, logic, shifts, counts and changes of width.

use super::constants::{by_bytes, repeated};
use super::{Selection, lane_bytes, preferred_slot};
use crate::ir::Binary::{self, *};
use crate::ir::{Conversion, Op, Type, Unary, Value};
use crate::machine::Operand::{self, Integer};

/// Shuffles that move the carry, or the absence of a borrow, from each low word to its high one.
const CARRIES: u128 = 0x04050607_80808080_0c0d0e0f_80808080;
const BORROWS: u128 = 0x04050607_c0c0c0c0_0c0d0e0f_c0c0c0c0;

impl Selection<'_, '_> {
    pub(super) fn integer_binary(
        &mut self,
        operator: Binary,
        ty: Type,
        a: Value,
        b: Value,
    ) -> Operand {
        let bytes = lane_bytes(ty);
        let is_swapped = operator.commutes() && self.quadword(a).is_some();
        let (a, b) = if is_swapped { (b, a) } else { (a, b) };
        match (operator, bytes) {
            (Add, _) if self.quadword(b) == Some(0) => self.read(a),
            (And | Or | Xor, _) => self.logic(operator, a, b),
            (Multiply, _) => self.multiply(ty, a, b),
            (MultiplyHighSigned | MultiplyHighUnsigned, _) => {
                self.multiply_high(operator == MultiplyHighSigned, a, b)
            }
            (Add, 2 | 4) => {
                let a = self.read(a);
                self.step_on(if bytes == 2 { ["ah", "ahi"] } else { ["a", "ai"] }, bytes, a, b)
            }
            (Subtract, 2 | 4) => {
                let b = self.read(b);
                self.step_on(if bytes == 2 { ["sfh", "sfhi"] } else { ["sf", "sfi"] }, bytes, b, a)
            }
            (Add | Subtract, _) => {
                let [a, b] = [a, b].map(|operand| self.read(operand));
                match bytes {
                    1 => self.sum_bytes(operator, a, b),
                    _ => self.sum_doublewords(operator, a, b),
                }
            }
            (_, 8) => self.shift_doubleword(operator, a, b),
            _ => self.shift_lanes(operator, bytes, a, b),
        }
    }

    /// By halfwords, once for the low bytes and once with nothing to carry into the high ones.
    fn sum_bytes(&mut self, operator: Binary, a: Operand, b: Operand) -> Operand {
        let mnemonic = if operator == Add { "ah" } else { "sfh" };
        let high_bytes = self.constant(repeated(0xff00, 2));
        let b_high = self.step("and", [b, high_bytes]);
        let [low, high] = [b, b_high].map(|b| self.step(mnemonic, [b, a]));
        self.step("selb", [low, high, high_bytes])
    }

    pub(super) fn sum_doublewords(&mut self, operator: Binary, a: Operand, b: Operand) -> Operand {
        let (generate, pattern, extended) =
            if operator == Add { ("cg", CARRIES, "addx") } else { ("bg", BORROWS, "sfx") };
        let carries = self.step(generate, [b, a]);
        let carries = self.shuffle(carries, carries, pattern);
        self.accumulate(extended, [b, a, carries])
    }

    /// What a value is the complement of.
    pub(super) fn complemented(&self, value: Value) -> Option<Value> {
        let [inner, mask] = self.applied(value, Xor)?;
        (self.quadword(mask) == Some(u128::MAX)).then_some(inner)
    }

    fn logic(&mut self, operator: Binary, a: Value, b: Value) -> Operand {
        let (plain, with_complement, immediates) = match operator {
            And => ("and", "andc", ["andi", "andhi", "andbi"]),
            Or => ("or", "orc", ["ori", "orhi", "orbi"]),
            _ => ("xor", "eqv", ["xori", "xorhi", "xorbi"]),
        };
        let inverted = [(And, "nand"), (Or, "nor"), (Xor, "eqv")]
            .into_iter()
            .filter(|_| operator == Xor && self.quadword(b) == Some(u128::MAX))
            .find_map(|(inner, mnemonic)| Some((mnemonic, self.folded(a, inner)?)));
        let fused = inverted.or_else(|| {
            let mut orders = [(a, b), (b, a)].into_iter();
            orders.find_map(|(a, b)| Some((with_complement, [a, self.complemented(b)?])))
        });
        let immediate = (immediates.into_iter().zip([4, 2, 1]))
            .find_map(|(mnemonic, bytes)| Some((mnemonic, self.immediate(b, bytes)?)));
        let rotated = if operator == And { None } else { self.rotation(a, b) };
        let (mnemonic, operands) = match (fused, immediate, rotated) {
            (Some((mnemonic, operands)), ..) => (mnemonic, operands.map(|value| self.read(value))),
            (_, Some((mnemonic, b)), _) => (mnemonic, [self.read(a), b]),
            (.., Some((source, count))) => ("roti", [self.read(source), Integer(count)]),
            _ => (plain, [self.read(a), self.read(b)]),
        };
        self.step(mnemonic, operands)
    }

    /// The words that two shifts together rotate, and how far to the left.
    fn rotation(&self, a: Value, b: Value) -> Option<(Value, i64)> {
        [(a, b), (b, a)].into_iter().find_map(|(left, right)| {
            let ([source, up], [other, down]) =
                (self.applied(left, ShiftLeft)?, self.applied(right, ShiftRightUnsigned)?);
            let (up, down) = (self.lane(up, 4)?, self.lane(down, 4)?);
            let is_word = self.type_of(source).element() == Type::I32;
            (is_word && source == other && up + down == 32).then_some((source, up & 31))
        })
    }

    /// Shifts words or halfwords. One to the right takes the negative of its count.
    fn shift_lanes(&mut self, operator: Binary, bytes: u64, a: Value, b: Value) -> Operand {
        let ([plain, immediate], negate) = match (operator, bytes) {
            (ShiftLeft, 2) => (["shlh", "shlhi"], None),
            (ShiftLeft, _) => (["shl", "shli"], None),
            (ShiftRightSigned, 2) => (["rotmah", "rotmahi"], Some("sfhi")),
            (ShiftRightSigned, _) => (["rotma", "rotmai"], Some("sfi")),
            (_, 2) => (["rothm", "rothmi"], Some("sfhi")),
            _ => (["rotm", "rotmi"], Some("sfi")),
        };
        let a = self.read(a);
        if let Some(count) = self.lane(b, bytes).map(|count| count & (8 * bytes as i64 - 1)) {
            return self
                .step(immediate, [a, Integer(if negate.is_some() { -count } else { count })]);
        }
        let count = self.read(b);
        let count = negate.map_or(count, |negate| self.step(negate, [count, Integer(0)]));
        self.step(plain, [a, count])
    }

    /// Shifts the whole register, by bits and then by bytes.
    fn shift_doubleword(&mut self, operator: Binary, a: Value, b: Value) -> Operand {
        let (a, count) = (self.read(a), self.doubleword_count(b));
        match operator {
            ShiftLeft => {
                let alone = self.first_doubleword(a);
                self.shift_quadword_left(alone, count)
            }
            ShiftRightUnsigned => self.shift_quadword_right(a, count),
            _ => {
                let signs = self.step("rotmai", [a, Integer(-31)]);
                let signs = self.step("fsm", [signs]);
                let positive = self.step("xor", [a, signs]);
                let shifted = self.shift_quadword_right(positive, count);
                self.step("xor", [shifted, signs])
            }
        }
    }

    /// A register with zeros after its first eight bytes.
    pub(super) fn first_doubleword(&mut self, a: Operand) -> Operand {
        let mask = self.constant(u128::MAX << 64);
        self.step("and", [a, mask])
    }

    /// The count of a shift of 64 bits, as a number or in the preferred word.
    fn doubleword_count(&mut self, count: Value) -> Operand {
        let definition = self.selector.definition(count);
        match definition.op {
            Op::Integer(count) => Integer(count & 63),
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend) => {
                self.read(definition.operands[0])
            }
            _ => {
                let count = self.read(count);
                self.rotate(count, 4)
            }
        }
    }

    /// The steps among `counts` that move anything.
    fn shift_by_numbers(&mut self, a: Operand, counts: [(&'static str, i64); 2]) -> Operand {
        let moves = counts.into_iter().filter(|&(_, count)| count != 0);
        moves.fold(a, |a, (mnemonic, count)| self.step(mnemonic, [a, Integer(count)]))
    }

    pub(super) fn shift_quadword_left(&mut self, a: Operand, count: Operand) -> Operand {
        if let Integer(count) = count {
            return self.shift_by_numbers(a, [("shlqbii", count % 8), ("shlqbyi", count / 8)]);
        }
        let partly = self.step("shlqbi", [a, count]);
        self.step("shlqbybi", [partly, count])
    }

    pub(super) fn shift_quadword_right(&mut self, a: Operand, count: Operand) -> Operand {
        if let Integer(count) = count {
            return self.shift_by_numbers(a, [("rotqmbii", -count % 8), ("rotqmbyi", -count / 8)]);
        }
        let [bits, bytes] = [0, 7].map(|from| self.step("sfi", [count, Integer(from)]));
        let partly = self.step("rotqmbi", [a, bits]);
        self.step("rotqmbybi", [partly, bytes])
    }

    pub(super) fn integer_unary(&mut self, operator: Unary, ty: Type, a: Operand) -> Operand {
        let of_words = match operator {
            Unary::SwapBytes => {
                let last = (preferred_slot(ty.bytes()) * 2 + ty.bytes() as i64 - 1) as u8;
                let period = lane_bytes(ty) as u8;
                return self.shuffle(a, a, by_bytes(|byte| last - byte % period));
            }
            Unary::CountOnes => {
                let of_bytes = self.step("cntb", [a]);
                let twice = self.step("sumb", [of_bytes, of_bytes]);
                self.step("rotmi", [twice, Integer(-16)])
            }
            _ => self.step("clz", [a]),
        };
        if ty == Type::I32 {
            return of_words;
        }
        let mut low = self.rotate(of_words, 4);
        if operator == Unary::CountLeadingZeros {
            let is_high_empty = self.step("ceqi", [a, Integer(0)]);
            low = self.step("and", [low, is_high_empty]);
        }
        let count = self.step("a", [of_words, low]);
        self.resize(count, Type::I32, ty, false)
    }

    pub(super) fn resize(&mut self, a: Operand, from: Type, to: Type, is_signed: bool) -> Operand {
        let word = match (from, is_signed) {
            (Type::I64, _) => self.rotate(a, 4),
            _ if to.bytes() < from.bytes() || from == Type::I32 => a,
            (Type::I8, true) => {
                let half = self.step("xsbh", [a]);
                self.step("xshw", [half])
            }
            (_, true) => self.step("xshw", [a]),
            (_, false) => self.step_by(["and", "andi"], a, from.unsigned(-1) as i64),
        };
        if to != Type::I64 {
            return word;
        }
        let low = self.step("rotqmbyi", [word, Integer(-4)]);
        if is_signed { self.step("xswd", [low]) } else { low }
    }
}
