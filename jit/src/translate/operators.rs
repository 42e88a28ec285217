//! The pure operators.

use super::Translator;
use crate::boundary::mailbox;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Opcode, Type, Value};
use cyclade_sim_core::ir::{Binary, Fused, Helper, Unary};

/// For a host that cannot fuse, where Cranelift would want a library routine.
static FUSED_FLOAT: Helper =
    Helper { function: |_, operands| (Fused::Float.apply(operands), None), writes: 0..0 };
static FUSED_SINGLE: Helper =
    Helper { function: |_, operands| (Fused::Single.apply(operands), None), writes: 0..0 };

impl Translator<'_> {
    pub(super) fn unary(&mut self, operator: Unary, a: Value) -> Value {
        let narrow = match operator {
            Unary::SignExtend8 => I8,
            Unary::SignExtend16 => I16,
            Unary::SignExtend32 => I32,
            Unary::CountLeadingZeros => return self.builder.ins().clz(a),
            Unary::CountTrailingZeros => return self.builder.ins().ctz(a),
            Unary::CountOnes => return self.builder.ins().popcnt(a),
            Unary::SwapBytes => return self.builder.ins().bswap(a),
            _ => return self.float_unary(operator, a),
        };
        let low = self.truncate(narrow, a);
        self.builder.ins().sextend(I64, low)
    }

    fn float_unary(&mut self, operator: Unary, a: Value) -> Value {
        let a = match operator {
            Unary::IntegerToFloat | Unary::IntegerToSingle => a,
            Unary::SingleToFloat => self.number(F32, a),
            _ => self.number(F64, a),
        };
        let emit = self.builder.ins();
        let result = match operator {
            Unary::FloatSquareRoot => emit.sqrt(a),
            Unary::SingleToFloat => emit.fpromote(F64, a),
            Unary::FloatToSingle => emit.fdemote(F32, a),
            Unary::RoundToSingle => {
                let single = emit.fdemote(F32, a);
                self.builder.ins().fpromote(F64, single)
            }
            Unary::IntegerToFloat => emit.fcvt_from_sint(F64, a),
            Unary::IntegerToSingle => emit.fcvt_from_sint(F32, a),
            Unary::FloatToInteger => return emit.fcvt_to_sint_sat(I64, a),
            _ => unreachable!("{operator:?} is an integer operator"),
        };
        self.bits(result)
    }

    pub(super) fn binary(&mut self, operator: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let emit = self.builder.ins();
        let relation = match operator {
            Add => return emit.iadd(a, b),
            Subtract => return emit.isub(a, b),
            Multiply => return emit.imul(a, b),
            MultiplyHighUnsigned => return emit.umulhi(a, b),
            MultiplyHighSigned => return emit.smulhi(a, b),
            DivideSigned | RemainderSigned => return self.signed_division(operator, a, b),
            DivideUnsigned | RemainderUnsigned => return self.unsigned_division(operator, a, b),
            MinimumSigned => return emit.smin(a, b),
            MinimumUnsigned => return emit.umin(a, b),
            MaximumSigned => return emit.smax(a, b),
            MaximumUnsigned => return emit.umax(a, b),
            And => return emit.band(a, b),
            Or => return emit.bor(a, b),
            Xor => return emit.bxor(a, b),
            ShiftLeft => return emit.ishl(a, b),
            ShiftRightUnsigned => return emit.ushr(a, b),
            ShiftRightSigned => return emit.sshr(a, b),
            RotateRight => return emit.rotr(a, b),
            RotateRight32 => {
                let low = emit.ireduce(I32, a);
                let rotated = self.builder.ins().rotr(low, b);
                return self.builder.ins().uextend(I64, rotated);
            }
            Equal => IntCC::Equal,
            NotEqual => IntCC::NotEqual,
            LessSigned => IntCC::SignedLessThan,
            LessOrEqualSigned => IntCC::SignedLessThanOrEqual,
            GreaterSigned => IntCC::SignedGreaterThan,
            GreaterOrEqualSigned => IntCC::SignedGreaterThanOrEqual,
            LessUnsigned => IntCC::UnsignedLessThan,
            LessOrEqualUnsigned => IntCC::UnsignedLessThanOrEqual,
            SingleAdd | SingleSubtract | SingleMultiply | SingleDivide => {
                return self.float_binary(F32, operator, a, b);
            }
            _ => return self.float_binary(F64, operator, a, b),
        };
        let holds = emit.icmp(relation, a, b);
        self.builder.ins().uextend(I64, holds)
    }

    /// The host traps on a divisor of 0, so it is given 1.
    fn unsigned_division(&mut self, operator: Binary, a: Value, b: Value) -> Value {
        let one = self.constant(1);
        let divisor = self.builder.ins().umax(b, one);
        let (usual, by_zero) = match operator {
            Binary::DivideUnsigned => {
                (self.builder.ins().udiv(a, divisor), self.constant(u64::MAX))
            }
            _ => (self.builder.ins().urem(a, divisor), a),
        };
        self.builder.ins().select(b, usual, by_zero)
    }

    /// The host may trap on a divisor of 0 or -1, so it is given 1.
    fn signed_division(&mut self, operator: Binary, a: Value, b: Value) -> Value {
        let (one, successor) = (self.constant(1), self.add_constant(b, 1));
        let is_safe = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, successor, one);
        let divisor = self.builder.ins().select(is_safe, b, one);
        let (by_nonzero, by_zero) = if operator == Binary::DivideSigned {
            let negated = self.builder.ins().ineg(a);
            let dividend = self.builder.ins().select(is_safe, a, negated);
            (self.builder.ins().sdiv(dividend, divisor), self.constant(u64::MAX))
        } else {
            (self.builder.ins().srem(a, divisor), a)
        };
        self.builder.ins().select(b, by_nonzero, by_zero)
    }

    fn float_binary(&mut self, format: Type, operator: Binary, a: Value, b: Value) -> Value {
        let (a, b) = (self.number(format, a), self.number(format, b));
        let emit = self.builder.ins();
        let result = match operator {
            Binary::FloatAdd | Binary::SingleAdd => emit.fadd(a, b),
            Binary::FloatSubtract | Binary::SingleSubtract => emit.fsub(a, b),
            Binary::FloatMultiply | Binary::SingleMultiply => emit.fmul(a, b),
            Binary::FloatDivide | Binary::SingleDivide => emit.fdiv(a, b),
            Binary::FloatEqual => emit.fcmp(FloatCC::Equal, a, b),
            Binary::FloatOrdered => emit.fcmp(FloatCC::Ordered, a, b),
            Binary::FloatLess => emit.fcmp(FloatCC::LessThan, a, b),
            Binary::FloatLessOrEqual => emit.fcmp(FloatCC::LessThanOrEqual, a, b),
            _ => unreachable!("{operator:?} is an integer operator"),
        };
        self.bits(result)
    }

    pub(super) fn fused(&mut self, operator: Fused, operands: [Value; 3]) -> Value {
        let (format, helper) = match operator {
            Fused::Float => (F64, &FUSED_FLOAT),
            Fused::Single => (F32, &FUSED_SINGLE),
        };
        if !self.can_fuse {
            self.invoke(helper, operands);
            return self.read_mail(mailbox::RESULT);
        }
        let [a, b, c] = operands.map(|operand| self.number(format, operand));
        let result = self.builder.ins().fma(a, b, c);
        self.bits(result)
    }

    /// The number of this `format` that a slot's value holds.
    fn number(&mut self, format: Type, mut value: Value) -> Value {
        if format == F32 {
            let is_word = |&low: &Value| self.builder.func.dfg.value_type(low) == I32;
            let low = self.operand_of(value, Opcode::Uextend).filter(is_word);
            value = low.unwrap_or_else(|| self.builder.ins().ireduce(I32, value));
        }
        self.cast(format, value)
    }

    /// A number or a truth value, as a slot holds it.
    fn bits(&mut self, value: Value) -> Value {
        let narrow = match self.builder.func.dfg.value_type(value) {
            F64 => return self.cast(I64, value),
            F32 => self.cast(I32, value),
            _ => value,
        };
        self.builder.ins().uextend(I64, narrow)
    }
}
