//! Floating-point instructions.
//!
//! The coprocessor works in extended precision unless it is told otherwise, so each result is followed
//! by a `round`, which [a later pass](crate::targets::m68k::rounding) spells out or makes needless. The
//! exceptions are a result that is only stored, and a product that only one sum uses, which C allows
//! to be contracted.

use super::Selection;
use crate::ir::{Binary, Constant, Conversion, Op, Type, Unary, Value};
use crate::machine::{Effects, Instruction, Operand, Reference, Register};
use crate::targets::m68k::mnemonics::{absolute, further, mover, sized};
use crate::targets::m68k::registers::{DATA, floats};
use crate::targets::m68k::rounding::round_trip;

/// The numbers in the coprocessor's own table, and their places in it.
const BUILT_IN: [(f64, i64); 5] =
    [(0.0, 0x0f), (1.0, 0x32), (10.0, 0x33), (100.0, 0x34), (1e4, 0x35)];

impl Selection<'_, '_> {
    /// `to` is a floating-point register.
    pub(super) fn float(&mut self, value: Value, to: Register) {
        let ty = self.type_of(value);
        if self.unrounded(value, to) && ty != Type::F80 && !self.selector.settings.reassociates {
            self.emit_with(sized("round", ty), [Operand::update(to)], Effects::FOLLOWS);
        }
    }

    /// A `float` or a `double` that is a constant.
    fn number(&self, value: Value) -> Option<f64> {
        match (&self.selector.definition(value).op, self.type_of(value)) {
            (&Op::Bits(bits), Type::F32) => Some(f32::from_bits(bits as u32).into()),
            (&Op::Bits(bits), Type::F64) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    /// Computes a value, and says whether it may have more precision than its type.
    fn unrounded(&mut self, value: Value, to: Register) -> bool {
        let instruction = self.selector.definition(value);
        let (ty, result) = (instruction.ty, Operand::write(to));
        match (&instruction.op, &instruction.operands[..]) {
            (&Op::Bits(bits), _) => {
                let is_same =
                    |it: &&(f64, i64)| self.number(value).map(f64::to_bits) == Some(it.0.to_bits());
                match BUILT_IN.iter().find(is_same) {
                    Some(&(_, place)) => self.emit("fmovecr", [Operand::Integer(place), result]),
                    None => self.load_literal(value, bits, to),
                }
                false
            }
            (&Op::Unary(operator), &[a]) => {
                let name = match operator {
                    Unary::Negate => "fneg",
                    Unary::Absolute => "fabs",
                    _ => "fsqrt",
                };
                self.apply(name, a, result);
                operator == Unary::SquareRoot
            }
            (&Op::Binary(operator, _), &[a, b]) => {
                self.arithmetic(operator, [a, b], false, to);
                true
            }
            (Op::Convert(Conversion::Precision), &[a]) if ty.bytes() < self.type_of(a).bytes() => {
                let from = self.selector.register(a);
                let trip = round_trip(&mut self.selector.code, ty, from, to);
                trip.into_iter().for_each(|it| self.selector.emit(it));
                false
            }
            (Op::Convert(Conversion::Precision), &[a]) => {
                self.fetch(a, to);
                false
            }
            (&Op::Convert(conversion), &[a]) => {
                let (format, source) = self.as_number(conversion, a);
                self.emit(sized("fmove", format), [source, result]);
                format == Type::I32 && ty == Type::F32
            }
            (op, _) => unreachable!("{op:?} has been expanded"),
        }
    }

    /// The format and the operand from which the coprocessor can take an integer's conversion.
    fn as_number(&mut self, conversion: Conversion, integer: Value) -> (Type, Operand) {
        if conversion == Conversion::Reinterpret {
            return (Type::F32, self.place(integer, DATA));
        }
        let narrow =
            self.selector.foldable(integer).and(self.converted(Conversion::SignExtend, integer));
        let integer = narrow.unwrap_or(integer);
        (self.type_of(integer), self.place(integer, DATA))
    }

    /// The narrowest format that holds a constant, and its place in memory.
    fn literal(&mut self, value: Value, bits: u128) -> (Type, Operand) {
        let single = self
            .number(value)
            .filter(|&it| f64::from(it as f32) == it && ((it as f32).is_normal() || it == 0.0));
        let (ty, bits) = single
            .map_or((self.type_of(value), bits), |it| (Type::F32, (it as f32).to_bits().into()));
        let symbol = self.selector.literal(Constant::Bits(bits).to_bytes(ty, true));
        (ty, Operand::Memory(absolute(Reference { symbol, offset: 0, part: "" })))
    }

    fn load_literal(&mut self, value: Value, bits: u128, to: Register) {
        let (format, place) = self.literal(value, bits);
        self.selector.emit(Instruction::new(mover(format), [place, Operand::write(to)]));
    }

    /// The register to store a value from, which the store will round.
    pub(super) fn for_storing(&mut self, value: Value) -> Register {
        match self.selector.foldable(value).map(|it| (&it.op, &it.operands[..])) {
            Some((Op::Convert(Conversion::Precision), &[from])) => self.selector.register(from),
            Some((Op::Unary(_) | Op::Binary(..) | Op::Convert(_), _)) => {
                let register = self.selector.temporary(floats(self.type_of(value)));
                self.unrounded(value, register);
                register
            }
            _ => self.selector.register(value),
        }
    }

    /// `is_contracted` if only a sum uses the result.
    fn arithmetic(
        &mut self,
        operator: Binary,
        [a, b]: [Value; 2],
        is_contracted: bool,
        to: Register,
    ) {
        let is_sum = matches!(operator, Binary::FloatAdd | Binary::FloatSubtract);
        let product = |value| {
            self.folded(Binary::FloatMultiply, value).filter(|_| is_sum && self.is_on("contract"))
        };
        let [a, b] = if operator.commutes() { self.in_order(a, b) } else { [a, b] };
        let ([first, second], result) = ([a, b].map(product), Operand::update(to));
        let name = match operator {
            Binary::FloatAdd => "fadd",
            Binary::FloatSubtract => "fsub",
            Binary::FloatMultiply if is_contracted && self.type_of(a) == Type::F32 => "fsglmul",
            Binary::FloatMultiply => "fmul",
            _ => "fdiv",
        };
        let second = second.map(|factors| {
            let product = self.selector.temporary(floats(self.type_of(b)));
            self.arithmetic(Binary::FloatMultiply, factors, true, product);
            product
        });
        match first {
            Some(factors) => self.arithmetic(Binary::FloatMultiply, factors, true, to),
            None if self.is_converted_freely(a) => {
                self.unrounded(a, to);
            }
            None => self.fetch(a, to),
        }
        match second {
            Some(product) => self.emit(sized(name, Type::F80), [Operand::read(product), result]),
            None if operator == Binary::FloatMultiply && self.number(b) == Some(2.0) => {
                self.emit("fadd.x", [Operand::read(to), result]);
            }
            None if a == b => self.emit(sized(name, Type::F80), [Operand::read(to), result]),
            None => self.apply(name, b, result),
        }
    }

    /// Whether a value is an exact conversion, which an instruction can make as it takes its operand.
    fn is_converted_freely(&self, value: Value) -> bool {
        self.selector.foldable(value).is_some_and(|made| match made.op {
            Op::Convert(Conversion::Precision) => {
                self.type_of(made.operands[0]).bytes() < made.ty.bytes()
            }
            Op::Convert(Conversion::SignedToFloat) => made.ty != Type::F32,
            _ => false,
        })
    }

    /// The format and the operand from which an instruction can take a value.
    fn float_source(&mut self, value: Value) -> (Type, Operand) {
        let made = self.selector.definition(value);
        match made.op {
            Op::Bits(bits) if self.shares_constants() => {
                let register = self.selector.temporary(floats(made.ty));
                self.load_literal(value, bits, register);
                (Type::F80, Operand::read(register))
            }
            Op::Bits(bits) => self.literal(value, bits),
            Op::Convert(Conversion::Precision) if self.is_converted_freely(value) => {
                self.float_source(made.operands[0])
            }
            Op::Convert(conversion) if self.is_converted_freely(value) => {
                self.as_number(conversion, made.operands[0])
            }
            _ if let Some(address) = self.in_memory(value) => (made.ty, Operand::Memory(address)),
            _ => (Type::F80, Operand::read(self.selector.register(value))),
        }
    }

    /// Emits an instruction whose source is a value.
    fn apply(&mut self, name: &str, value: Value, destination: Operand) {
        let (format, source) = self.float_source(value);
        self.emit(sized(name, format), [source, destination]);
    }

    pub(super) fn compare_floats(&mut self, a: Value, b: Value) {
        if self.number(b) == Some(0.0) {
            let (format, source) = self.float_source(a);
            return self.emit(sized("ftst", format), [source]);
        }
        let a = self.selector.register(a);
        self.apply("fcmp", b, Operand::read(a));
    }

    /// Puts the integer part of a number in a data register.
    pub(super) fn truncate_float(&mut self, value: Value, to: Register) {
        let whole = self.selector.temporary(floats(self.type_of(value)));
        self.apply("fintrz", value, Operand::write(whole));
        self.emit("fmove.l", [Operand::read(whole), Operand::write(to)]);
    }

    /// The long words of a constant or of a load, which need not go through the coprocessor.
    pub(super) fn long_words(&mut self, value: Value) -> Option<Vec<Operand>> {
        let ty = self.type_of(value);
        if let Op::Bits(bits) = self.selector.definition(value).op {
            let bytes = Constant::Bits(bits).to_bytes(ty, true);
            let immediate = |&word| Operand::Integer(i32::from_be_bytes(word).into());
            return Some(bytes.as_chunks().0.iter().map(immediate).collect());
        }
        let address = self.in_memory(value)?;
        Some(
            (0..ty.bytes() as i64)
                .step_by(4)
                .map(|it| Operand::Memory(further(address, it)))
                .collect(),
        )
    }
}
