//! Selects integer operators and conversions.

use super::memory::{at, fits};
use super::registers::{INTEGERS, PROCEDURE, SCRATCH};
use super::select::Selection;
use crate::ir::Binary::{self, *};
use crate::ir::{self, Conversion, Op, Type, Value};
use crate::machine::{Effects, Instruction, Operand, Register, RegisterSet};

/// An instruction without its result.
type Operation = (&'static str, Operand, Operand);

/// The operand of `zapnot` that keeps the bits of `mask`, if those are whole bytes.
fn byte_mask(mask: i64) -> Option<i64> {
    mask.to_le_bytes().iter().rev().try_fold(0, |bits, &byte| {
        matches!(byte, 0 | 0xff).then_some(bits << 1 | i64::from(byte & 1))
    })
}

/// The instruction that adds to or subtracts from an operand that is shifted left by 0, 2 or 3.
fn adder(operator: Binary, shift: i64, ty: Type) -> &'static str {
    const ADDS: [[&str; 2]; 3] = [["addq", "addl"], ["s4addq", "s4addl"], ["s8addq", "s8addl"]];
    const SUBTRACTS: [[&str; 2]; 3] =
        [["subq", "subl"], ["s4subq", "s4subl"], ["s8subq", "s8subl"]];
    (if operator == Add { ADDS } else { SUBTRACTS })[(shift as usize).saturating_sub(1)]
        [usize::from(ty == Type::I32)]
}

impl Selection<'_, '_> {
    /// A value as an operator applied to another and a constant.
    pub fn with_constant(&self, value: Value, operator: Binary) -> Option<(Value, i64)> {
        let ir::Instruction { op: Op::Binary(own, _), operands, .. } =
            self.selector.definition(value)
        else {
            return None;
        };
        Some((
            operands[0],
            self.selector.function.as_integer(operands[1]).filter(|_| *own == operator)?,
        ))
    }

    /// A value as another that is shifted left by 0, 2 or 3.
    fn scaled(&self, value: Value) -> (Value, i64) {
        self.with_constant(value, ShiftLeft)
            .filter(|(_, count)| (2..4).contains(count))
            .unwrap_or((value, 0))
    }

    /// The value that another is the complement of.
    fn complemented(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Xor).and_then(|(inner, mask)| (mask == -1).then_some(inner))
    }

    /// `a + b`, where `b` is in a register already.
    pub fn add_to(&mut self, a: Value, b: Register) -> Register {
        let ((a, shift), sum) = (self.scaled(a), self.selector.temporary(INTEGERS));
        let a = self.read(a);
        self.emit(adder(Add, shift, Type::I64), [a, Operand::read(b)], sum);
        sum
    }

    pub fn binary(&mut self, value: Value, operator: Binary, [a, b]: [Value; 2], to: Register) {
        let (ty, constant) =
            (self.selector.function.type_of(value), self.selector.function.as_integer(b));
        let is_loose = ty == Type::I64 || self.is_loose(value);
        let (mnemonic, a, b) = match (operator, constant) {
            _ if operator.divides() => return self.divide(operator, ty, a, b, to),
            (Add, Some(offset)) if is_loose && fits(offset) && !(-255..256).contains(&offset) => {
                let base = self.selector.register(a);
                return self.load_address("lda", to, at(base, offset));
            }
            (Add | Subtract, _) => self.sum(operator, ty, a, b),
            (Or | Xor, _)
                if ty == Type::I32
                    && let Some(rotation) = self.rotation(a, b) =>
            {
                if is_loose {
                    rotation
                } else {
                    self.extended(rotation)
                }
            }
            (And | Or | Xor, _) => self.logic(operator, ty, a, b),
            (ShiftLeft, Some(1)) => (adder(Add, 0, ty), self.read(a), self.read(a)),
            (ShiftLeft, Some(count @ 2..4)) => {
                (adder(Add, count, ty), self.read(a), Operand::Integer(0))
            }
            (ShiftLeft, _) => {
                let shift = ("sll", self.read(a), self.second(b));
                if is_loose || self.known.as_ref().is_some_and(|known| known.shift_fits(value)) {
                    shift
                } else {
                    self.extended(shift)
                }
            }
            (ShiftRightUnsigned, _)
                if ty == Type::I32
                    && !self.known.as_ref().is_some_and(|known| known.shifts_positive(value)) =>
            {
                let source = self.read(a);
                match constant {
                    Some(24) => ("extbl", source, Operand::Integer(3)),
                    Some(16) => ("extwl", source, Operand::Integer(2)),
                    _ => {
                        let shift = (
                            "srl",
                            self.compute("zapnot", [source, Operand::Integer(0xf)]),
                            self.second(b),
                        );
                        if is_loose || constant.is_some_and(|count| count > 0) {
                            shift
                        } else {
                            self.extended(shift)
                        }
                    }
                }
            }
            _ => {
                let mnemonic = match operator {
                    Multiply if ty == Type::I32 => "mull",
                    Multiply => "mulq",
                    MultiplyHighUnsigned => "umulh",
                    ShiftRightSigned => "sra",
                    _ => "srl",
                };
                (mnemonic, self.read(a), self.second(b))
            }
        };
        self.emit(mnemonic, [a, b], to);
    }

    /// An operation, with the sign of its low half extended.
    fn extended(&mut self, (mnemonic, a, b): Operation) -> Operation {
        ("addl", self.compute(mnemonic, [a, b]), Operand::Integer(0))
    }

    fn sum(&mut self, operator: Binary, ty: Type, a: Value, b: Value) -> Operation {
        let (a, b) = if operator == Add && self.scaled(a).1 == 0 && self.scaled(b).1 != 0 {
            (b, a)
        } else {
            (a, b)
        };
        let (a, shift) = self.scaled(a);
        match self.selector.function.as_integer(b) {
            Some(negative @ -255..0) if operator == Add => {
                (adder(Subtract, shift, ty), self.read(a), Operand::Integer(-negative))
            }
            _ => (adder(operator, shift, ty), self.read(a), self.second(b)),
        }
    }

    /// Two shifts of an `I32` that make a rotation, as a shift of a register that holds it twice.
    fn rotation(&mut self, a: Value, b: Value) -> Option<Operation> {
        let shifts = |right, left| {
            self.with_constant(right, ShiftRightUnsigned).zip(self.with_constant(left, ShiftLeft))
        };
        let ((source, right), (same, left)) = shifts(a, b).or(shifts(b, a))?;
        (source == same && (4..32).contains(&left) && right == 32 - left && right % 8 != 0).then(
            || {
                let source = self.read(source);
                let halves = [("zapnot", 0xf), ("sll", 32)].map(|(mnemonic, literal)| {
                    self.compute(mnemonic, [source, Operand::Integer(literal)])
                });
                ("srl", self.compute("bis", halves), Operand::Integer(right))
            },
        )
    }

    fn logic(&mut self, operator: Binary, ty: Type, a: Value, b: Value) -> Operation {
        let [plain, with_complement] = match operator {
            And => ["and", "bic"],
            Or => ["bis", "ornot"],
            _ => ["xor", "eqv"],
        };
        let constant = self.selector.function.as_integer(b);
        match (constant, self.complemented(a), self.complemented(b)) {
            (Some(mask @ 0..), ..)
                if operator == And
                    && let Some(field) = self.field(a, mask, ty) =>
            {
                field
            }
            (Some(mask @ -256..0), ..) => (with_complement, self.read(a), Operand::Integer(!mask)),
            (Some(mask), ..)
                if operator == And
                    && mask != 0xff
                    && let Some(bytes) = byte_mask(mask) =>
            {
                ("zapnot", self.read(a), Operand::Integer(bytes))
            }
            (None, _, Some(inner)) => (with_complement, self.read(a), self.read(inner)),
            (None, Some(inner), _) => (with_complement, self.read(b), self.read(inner)),
            _ => (plain, self.read(a), self.second(b)),
        }
    }

    /// A mask of a shift to the right that keeps none of the bits which that brings in.
    fn field(&mut self, shifted: Value, mask: i64, ty: Type) -> Option<Operation> {
        let (source, count) = self
            .with_constant(shifted, ShiftRightUnsigned)
            .filter(|&(_, count)| (1..ty.bits().into()).contains(&count))?;
        let extractor = [(0xff, "extbl"), (0xffff, "extwl"), (0xffff_ffff, "extll")]
            .into_iter()
            .find(|&(own, _)| own == mask && count % 8 == 0);
        match extractor {
            _ if mask as u64 > ty.unsigned(-1) >> count => None,
            Some((_, mnemonic)) => Some((mnemonic, self.read(source), Operand::Integer(count / 8))),
            None if ty == Type::I32 && self.selector.foldable(shifted).is_some() => {
                let source = self.read(source);
                Some((
                    "and",
                    self.compute("srl", [source, Operand::Integer(count)]),
                    self.literal_or_register(mask),
                ))
            }
            None => None,
        }
    }

    /// The library divides $24 by $25 into $27, returns by $23, and keeps every other register but $28.
    fn divide(&mut self, operator: Binary, ty: Type, a: Value, b: Value, to: Register) {
        const LINK: Register = Register(23);
        let kind = if matches!(operator, DivideSigned | DivideUnsigned) { "div" } else { "rem" };
        let sign = if matches!(operator, DivideSigned | RemainderSigned) { "" } else { "u" };
        let helper = self
            .selector
            .module
            .symbol(&format!("__{kind}{}{sign}", if ty == Type::I32 { 'l' } else { 'q' }), true);
        let operands = [a, b].map(|operand| self.selector.register(operand));
        (24..).zip(operands).for_each(|(number, operand)| {
            self.selector.emit(Instruction::copy(Register(number), operand))
        });
        self.load_from_table(PROCEDURE, helper);
        self.selector.emit(Instruction {
            reads: RegisterSet::span(24, 25),
            clobbers: RegisterSet::span(PROCEDURE.0, SCRATCH.0),
            ..super::calls::jump_to_subroutine(LINK, Some(helper)).with(Effects::VOLATILE)
        });
        self.emit(adder(Add, 0, ty), [Operand::read(PROCEDURE), Operand::Integer(0)], to);
    }

    pub fn resize(&mut self, value: Value, conversion: Conversion, a: Value, to: Register) {
        let (ty, from) = (self.selector.function.type_of(value), self.selector.function.type_of(a));
        let (mnemonic, a, b) = match (conversion, from, self.selector.foldable(a)) {
            (Conversion::Truncate, _, folded) if ty == Type::I32 && !self.is_loose(value) => {
                match folded {
                    _ if self.bounds(a).is_within(i32::MIN.into(), i32::MAX.into()) => {
                        return self.selector.put(to, a);
                    }
                    Some(&ir::Instruction {
                        op: Op::Binary(operator @ (Add | Subtract), _),
                        ref operands,
                        ..
                    }) => self.sum(operator, ty, operands[0], operands[1]),
                    _ => ("addl", self.read(a), Operand::Integer(0)),
                }
            }
            // The bits that a shift brings in are not wanted.
            (Conversion::Truncate, Type::I32, Some(_))
                if let Some((source, count @ 1..)) = self.with_constant(a, ShiftRightUnsigned)
                    && count + i64::from(ty.bits()) <= 32 =>
            {
                ("srl", self.read(source), Operand::Integer(count))
            }
            (Conversion::Truncate, ..) | (Conversion::SignExtend, Type::I32, _) => {
                return self.selector.put(to, a);
            }
            _ if self.extension_of(a) == Some(conversion) => return self.selector.put(to, a),
            (Conversion::ZeroExtend, Type::I8, _) => ("and", self.read(a), Operand::Integer(0xff)),
            (Conversion::ZeroExtend, ..) => {
                ("zapnot", self.read(a), Operand::Integer((1 << from.bytes()) - 1))
            }
            _ if self.target.has_bwx => {
                let source = self.read(a);
                return self.emit(if from == Type::I8 { "sextb" } else { "sextw" }, [source], to);
            }
            _ => {
                let (source, spare) = (self.read(a), Operand::Integer((64 - from.bits()).into()));
                ("sra", self.compute("sll", [source, spare]), spare)
            }
        };
        self.emit(mnemonic, [a, b], to);
    }
}
