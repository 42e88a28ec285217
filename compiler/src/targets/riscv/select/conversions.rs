//! Conversions.

use super::Selection;
use crate::analysis::Bounds;
use crate::ir::{self, Binary, Conversion, Op, Type, Value};
use crate::machine::{Operand, Register};

impl Selection<'_, '_> {
    pub(super) fn convert(&mut self, conversion: Conversion, a: Value, ty: Type, to: Register) {
        use Conversion::*;
        let (from, is_signed) = (self.selector.function.type_of(a), conversion == SignExtend);
        if let (SignExtend | ZeroExtend, Some(load @ ir::Instruction { op: Op::Load(_), .. })) =
            (conversion, self.selector.foldable(a))
        {
            return self.load(load, is_signed, to);
        }
        let is_word = from == Type::I64 && ty == Type::I32;
        let shifts = [Binary::ShiftRightSigned, Binary::ShiftRightUnsigned];
        if conversion == Truncate
            && is_word
            && let Some((shifted, 32)) =
                shifts.into_iter().find_map(|shift| self.with_constant(a, shift))
        {
            let shifted = self.read(shifted);
            return self.emit("srai", to, [shifted, Operand::Integer(32)]);
        }
        let bounds = Bounds::near(self.selector.function, self.selector.module, a);
        let is_extended = match conversion {
            Truncate => !is_word || bounds.is_within(i32::MIN.into(), i32::MAX.into()),
            SignExtend => {
                from == Type::I32 || matches!(self.selector.definition(a).op, Op::Load(_))
            }
            ZeroExtend => from == Type::I32 && bounds.least >= 0,
            _ => false,
        };
        if is_extended {
            return self.selector.put(to, a);
        }
        let source = self.read_low(a);
        let (integer, float) = if from.is_float() { (ty, from) } else { (from, ty) };
        let form = 2 * usize::from(integer == Type::I64) + usize::from(float == Type::F64);
        let mnemonic = match conversion {
            Truncate => "sext.w",
            ZeroExtend if from == Type::I8 => {
                return self.emit("andi", to, [source, Operand::Integer(0xff)]);
            }
            SignExtend | ZeroExtend => {
                let spare = Operand::Integer(8 * (self.target.word() - from.bytes()) as i64);
                let raised = self.compute("slli", [source, spare]);
                return self.emit(
                    if is_signed { "srai" } else { "srli" },
                    to,
                    [Operand::read(raised), spare],
                );
            }
            Precision => ["fcvt.s.d", "fcvt.d.s"][usize::from(ty == Type::F64)],
            Reinterpret if from.is_float() => ["fmv.x.w", "fmv.x.d"][form / 2],
            Reinterpret => ["fmv.w.x", "fmv.d.x"][form / 2],
            SignedToFloat => ["fcvt.s.w", "fcvt.d.w", "fcvt.s.l", "fcvt.d.l"][form],
            UnsignedToFloat => ["fcvt.s.wu", "fcvt.d.wu", "fcvt.s.lu", "fcvt.d.lu"][form],
            FloatToSigned => {
                return self.emit(
                    ["fcvt.w.s", "fcvt.w.d", "fcvt.l.s", "fcvt.l.d"][form],
                    to,
                    [source, Operand::Word("rtz")],
                );
            }
            FloatToUnsigned => {
                return self.emit(
                    ["fcvt.wu.s", "fcvt.wu.d", "fcvt.lu.s", "fcvt.lu.d"][form],
                    to,
                    [source, Operand::Word("rtz")],
                );
            }
        };
        self.emit(mnemonic, to, [source]);
    }
}
