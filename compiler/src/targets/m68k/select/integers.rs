//! Instructions whose results are integers.

use super::Selection;
use super::operands::class_for;
use crate::ir::{Binary, Conversion, Op, Type, Unary, Value};
use crate::machine::{Operand, Register};
use crate::targets::m68k::mnemonics::{further, mover, sized};
use crate::targets::m68k::registers::{ADDRESSES, DATA};

/// A step of a pointer up to this size may yet become part of an addressing mode.
const SMALL_STEP: u64 = 128;

/// The instruction for an operator whose destination may be in memory.
pub fn updating(operator: Binary) -> Option<&'static str> {
    Some(match operator {
        Binary::Add => "add",
        Binary::Subtract => "sub",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "eor",
        _ => return None,
    })
}

impl Selection<'_, '_> {
    /// Selects a sum or a difference of long words, unless it needs a data register.
    pub(super) fn in_any_register(&mut self, value: Value, to: Register) -> bool {
        let made = self.selector.definition(value);
        let (&Op::Binary(operator @ (Binary::Add | Binary::Subtract), _), Type::I32, &[a, b]) =
            (&made.op, made.ty, &made.operands[..])
        else {
            return false;
        };
        if operator == Binary::Subtract && self.constant(a) == Some(0) || self.is_rotation(value) {
            return false;
        }
        let (sum, offset) = self.selector.split_offset(value);
        let terms = if sum == value {
            self.made_by(Binary::Add, sum)
        } else {
            self.folded(Binary::Add, sum)
        };
        let is_scaled = |term| self.selector.foldable(term).is_some() && self.scaled(term).1 > 1;
        let is_symbol = |term| matches!(self.selector.definition(term).op, Op::Address(..));
        match terms {
            Some([a, b])
                if (is_scaled(a) || is_scaled(b))
                    && (self.selector.is_wanted_in(value, ADDRESSES)
                        || is_symbol(a)
                        || is_symbol(b)) =>
            {
                let address = self.indexed(a, b, offset);
                self.load_address(address, to);
            }
            _ => self.update(operator, a, b, to),
        }
        true
    }

    /// `to` is a data register.
    pub(super) fn integer(&mut self, value: Value, to: Register) {
        let instruction = self.selector.definition(value);
        match (&instruction.op, &instruction.operands[..]) {
            _ if self.on_bits(value, to) => {}
            (&Op::Binary(operator, _), &[a, b]) => self.binary(operator, a, b, to),
            (&Op::Unary(operator), &[a]) => self.unary(operator, a, to),
            (&Op::Compare(relation), &[a, b]) => self.truth(relation, a, b, to),
            (&Op::Convert(conversion), &[a]) => self.convert(conversion, a, instruction.ty, to),
            (op, _) => unreachable!("{op:?} has been expanded"),
        }
    }

    fn unary(&mut self, operator: Unary, a: Value, to: Register) {
        let (result, [offset, width]) = (Operand::update(to), [0, 32].map(Operand::Integer));
        match operator {
            Unary::CountLeadingZeros => {
                let a = self.held(a, DATA);
                self.emit("bfffo", [a, offset, width, Operand::write(to)]);
            }
            Unary::CountTrailingZeros => {
                let lowest = self.selector.temporary(DATA);
                self.selector.put(lowest, a);
                self.emit("neg.l", [Operand::update(lowest)]);
                let a = self.held(a, DATA);
                self.emit("and.l", [a, Operand::update(lowest)]);
                self.emit("bfffo", [Operand::read(lowest), offset, width, Operand::write(to)]);
                self.emit("eor.w", [Operand::Integer(31), result]);
            }
            _ => {
                self.fetch(a, to);
                self.emit("ror.w", [Operand::Integer(8), result]);
                if self.type_of(a) == Type::I32 {
                    self.emit("swap", [result]);
                    self.emit("ror.w", [Operand::Integer(8), result]);
                }
            }
        }
    }

    /// Puts the low bits of `source` in a register, with zeros above.
    pub(super) fn zero_extend(&mut self, source: Operand, ty: Type, to: Register) {
        self.emit("move.l", [Operand::Integer(0), Operand::write(to)]);
        self.emit(mover(ty), [source, Operand::update(to)]);
    }

    fn convert(&mut self, conversion: Conversion, a: Value, ty: Type, to: Register) {
        let from = self.type_of(a);
        match conversion {
            Conversion::Truncate => match self.in_memory(a) {
                Some(address) => {
                    let address = further(address, (from.bytes() - ty.bytes()) as i64);
                    self.emit(mover(ty), [Operand::Memory(address), Operand::write(to)]);
                }
                None => self.selector.put(to, a),
            },
            Conversion::SignExtend => {
                self.fetch(a, to);
                let mnemonic =
                    if (from, ty) == (Type::I8, Type::I32) { "extb.l" } else { sized("ext", ty) };
                self.emit(mnemonic, [Operand::update(to)]);
            }
            Conversion::ZeroExtend => {
                let source = self.place(a, DATA);
                self.zero_extend(source, from, to);
            }
            Conversion::Reinterpret => {
                let a = self.selector.register(a);
                self.emit("fmove.s", [Operand::read(a), Operand::write(to)]);
            }
            Conversion::FloatToSigned => self.truncate_float(a, to),
            _ => unreachable!("{conversion:?} has been expanded"),
        }
    }

    /// The source of an instruction that [updates](updating) a register or memory with `b`.
    pub(super) fn addend(&self, operator: Binary, b: Value) -> Option<(&'static str, Operand)> {
        let step = self.constant(b).filter(|step| step.unsigned_abs() <= SMALL_STEP)?;
        match operator {
            Binary::Add => Some(("add", Operand::Integer(step))),
            Binary::Subtract => Some(("add", Operand::Integer(self.type_of(b).signed(-step)))),
            _ => None,
        }
    }

    /// An operator that [updates](updating) its destination.
    fn update(&mut self, operator: Binary, a: Value, b: Value, to: Register) {
        let [mut a, mut b] = if operator.commutes() { self.in_order(a, b) } else { [a, b] };
        let (ty, name) = (self.type_of(a), updating(operator).expect("it updates"));
        let is_small = self.constant(b).is_some_and(|it| i8::try_from(it).is_ok());
        if matches!(operator, Binary::And | Binary::Or) && is_small && !self.selector.dies_here(a) {
            // The constant is made in the destination, in place of a copy.
            (a, b) = (b, a);
        }
        let (name, source) = self.addend(operator, b).unwrap_or_else(|| match operator {
            Binary::Add | Binary::Subtract => (name, self.source(b, class_for(ty))),
            Binary::Xor => (name, self.direct(b, DATA)),
            _ => (name, self.source(b, DATA)),
        });
        self.fetch(a, to);
        self.emit(sized(name, ty), [source, Operand::update(to)]);
    }

    fn binary(&mut self, operator: Binary, a: Value, b: Value, to: Register) {
        use Binary::*;
        let (ty, result) = (self.type_of(a), Operand::update(to));
        match (operator, [a, b].map(|operand| self.constant(operand))) {
            (Subtract, [Some(0), _]) if self.as_mask(b, to) => {}
            (Subtract, [Some(0), _]) => {
                self.fetch(b, to);
                self.emit(sized("neg", ty), [result]);
            }
            (Xor, [_, Some(-1)]) => {
                self.fetch(a, to);
                self.emit(sized("not", ty), [result]);
            }
            (Add | Subtract | And | Or | Xor, _) => self.update(operator, a, b, to),
            (ShiftLeft | ShiftRightSigned | ShiftRightUnsigned, _) => {
                self.shift(operator, a, b, to)
            }
            (Multiply, _) => self.multiply(a, b, to),
            (DivideUnsigned | RemainderUnsigned, _) if ty == Type::I16 => {
                let (divisor, dividend) = (self.source(b, DATA), self.source(a, DATA));
                self.zero_extend(dividend, ty, to);
                self.emit("divu.w", [divisor, result]);
                (operator == RemainderUnsigned).then(|| self.emit("swap", [result]));
            }
            (DivideSigned | DivideUnsigned, _) => {
                let divisor = self.source(b, DATA);
                self.fetch(a, to);
                self.emit(
                    if operator == DivideSigned { "divs.l" } else { "divu.l" },
                    [divisor, result],
                );
            }
            _ => {
                let lower = self.selector.temporary(DATA);
                self.both_halves(operator, [a, b], [to, lower]);
            }
        }
    }

    /// The word that gives a value when it is extended in that way, or the value if it is such a constant.
    fn word_of(&self, value: Value, extension: Conversion) -> Option<Value> {
        let range = if extension == Conversion::SignExtend { -0x8000..0x8000 } else { 0..0x10000 };
        let word = self.converted(extension, value).filter(|&it| self.type_of(it) == Type::I16);
        word.or(self.constant(value).filter(|it| range.contains(it)).map(|_| value))
    }

    fn multiply(&mut self, a: Value, b: Value, to: Register) {
        let of_words = |(extension, mnemonic)| {
            Some((mnemonic, self.word_of(a, extension)?, self.word_of(b, extension)?))
        };
        let forms = [(Conversion::SignExtend, "muls.w"), (Conversion::ZeroExtend, "mulu.w")];
        let short = forms.into_iter().filter(|_| self.is_on("narrow")).find_map(of_words);
        let (mnemonic, a, b) = short.unwrap_or((sized("muls", self.type_of(a)), a, b));
        let [a, b] = self.in_order(a, b);
        let source = self.source(b, DATA);
        self.fetch(a, to);
        self.emit(mnemonic, [source, Operand::update(to)]);
    }
}
