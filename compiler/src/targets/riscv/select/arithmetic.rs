//! Operators on two values.

use super::{Selection, fits};
use crate::ir::Binary::{self, *};
use crate::ir::{self, Conversion, Op, Type, Unary, Value};
use crate::machine::Operand::{self, Integer};
use crate::machine::Register;

impl Selection<'_, '_> {
    pub(super) fn binary(&mut self, operator: Binary, ty: Type, a: Value, b: Value, to: Register) {
        if self
            .fused(operator, ty, [a, b], to)
            .or_else(|| self.by_shifts(operator, ty, [a, b], to))
            .is_some()
        {
            return;
        }
        // For a whole register or a double, and for 32 bits of 64 or a single; then with an immediate.
        let (plain, immediate) = match operator {
            Add => (["add", "addw"], ["addi", "addiw"]),
            Subtract => (["sub", "subw"], [""; 2]),
            Multiply => (["mul", "mulw"], [""; 2]),
            MultiplyHighSigned => (["mulh"; 2], [""; 2]),
            MultiplyHighUnsigned => (["mulhu"; 2], [""; 2]),
            DivideSigned => (["div", "divw"], [""; 2]),
            DivideUnsigned => (["divu", "divuw"], [""; 2]),
            RemainderSigned => (["rem", "remw"], [""; 2]),
            RemainderUnsigned => (["remu", "remuw"], [""; 2]),
            And => (["and"; 2], ["andi"; 2]),
            Or => (["or"; 2], ["ori"; 2]),
            Xor => (["xor"; 2], ["xori"; 2]),
            ShiftLeft => (["sll", "sllw"], ["slli", "slliw"]),
            ShiftRightSigned => (["sra", "sraw"], ["srai", "sraiw"]),
            ShiftRightUnsigned => (["srl", "srlw"], ["srli", "srliw"]),
            FloatAdd => (["fadd.d", "fadd.s"], [""; 2]),
            FloatSubtract => (["fsub.d", "fsub.s"], [""; 2]),
            FloatMultiply => (["fmul.d", "fmul.s"], [""; 2]),
            FloatDivide => (["fdiv.d", "fdiv.s"], [""; 2]),
        };
        let form =
            usize::from(ty == Type::F32 || ty.is_integer() && ty != self.target.model.pointer);
        let is_shift = matches!(operator, ShiftLeft | ShiftRightSigned | ShiftRightUnsigned);
        let mask = if is_shift { i64::from(ty.bits()) - 1 } else { -1 };
        let b = self
            .with_constant(b, And)
            .filter(|it| is_shift && it.1 & mask == mask)
            .map_or(b, |it| it.0);
        let constant = self.immediate(b).filter(|_| !immediate[form].is_empty());
        let reads_low =
            plain[form].ends_with('w') || operator == And && constant.is_some_and(|it| it >= 0);
        let mut read = |value| if reads_low { self.read_low(value) } else { self.read(value) };
        let a = read(a);
        match constant {
            Some(b) => self.emit(immediate[form], to, [a, Integer(b & mask)]),
            None => {
                let b = read(b);
                self.emit(plain[form], to, [a, b]);
            }
        }
    }

    /// A sum or a difference with a product, rounded once.
    fn fused(
        &mut self,
        operator: Binary,
        ty: Type,
        [a, b]: [Value; 2],
        to: Register,
    ) -> Option<()> {
        let product =
            |value| self.applied(value, FloatMultiply).filter(|_| self.selector.settings.contracts);
        let (mut factors, addend, mut negates_product, negates_addend) =
            match (operator, product(a), product(b)) {
                (FloatAdd | FloatSubtract, Some(factors), _) => {
                    (factors, b, false, operator == FloatSubtract)
                }
                (FloatAdd | FloatSubtract, _, Some(factors)) => {
                    (factors, a, operator == FloatSubtract, false)
                }
                _ => return None,
            };
        for factor in &mut factors {
            if let Some(ir::Instruction { op: Op::Unary(Unary::Negate), operands, .. }) =
                self.selector.foldable(*factor)
            {
                (*factor, negates_product) = (operands[0], !negates_product);
            }
        }
        let mnemonics = match (negates_product, negates_addend) {
            (false, false) => ["fmadd.d", "fmadd.s"],
            (false, true) => ["fmsub.d", "fmsub.s"],
            (true, false) => ["fnmsub.d", "fnmsub.s"],
            (true, true) => ["fnmadd.d", "fnmadd.s"],
        };
        let sources = [factors[0], factors[1], addend].map(|value| self.read(value));
        self.emit(mnemonics[usize::from(ty == Type::F32)], to, sources);
        Some(())
    }

    /// A field that is cut out and moved, by a shift up and a shift down.
    fn by_shifts(
        &mut self,
        operator: Binary,
        ty: Type,
        [a, b]: [Value; 2],
        to: Register,
    ) -> Option<()> {
        let constant = self.selector.function.as_integer(b)?;
        let (bits, register_bits) = (i64::from(ty.bits()), 8 * self.target.word() as i64);
        let ones = |mask: i64| {
            (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| i64::from(mask.count_ones()))
        };
        // The value, where the field starts in it, its length, and where it goes.
        let (whole, start, length, place) = match (operator, self.selector.foldable(a)) {
            (And, _) if !fits(constant) => {
                let (whole, start) = self.with_constant(a, ShiftRightUnsigned)?;
                (whole, start, ones(constant)?, 0)
            }
            (
                ShiftLeft,
                Some(ir::Instruction { op: Op::Convert(Conversion::ZeroExtend), operands, .. }),
            ) if !matches!(self.selector.definition(operands[0]).op, Op::Load(_))
                && !self.is_natural(operands[0]) =>
            {
                let length = Some(self.selector.function.type_of(operands[0]).bits())
                    .filter(|&it| it > 8)?;
                (operands[0], 0, length.into(), constant)
            }
            _ => return None,
        };
        if !(0..bits).contains(&start)
            || !(0..bits).contains(&place)
            || start + length > bits
            || place + length >= bits
        {
            return None;
        }
        let whole = self.read_low(whole);
        let raised = self.compute("slli", [whole, Integer(register_bits - start - length)]);
        self.emit("srli", to, [Operand::read(raised), Integer(register_bits - length - place)]);
        Some(())
    }

    /// Whether a value is of 32 bits and not negative, so that its register has zeros above them.
    fn is_natural(&self, value: Value) -> bool {
        let function = self.selector.function;
        function.type_of(value) == Type::I32
            && crate::analysis::Bounds::near(function, self.selector.module, value).least >= 0
    }
}
