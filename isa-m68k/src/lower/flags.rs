//! Setting and testing the condition codes, in the form that [`SIGNED_RESULT`] describes.

use super::{Lowering, bits};
use crate::encoding::operand::Size;
use crate::encoding::operation::Condition;
use crate::registers::{EXTEND, SIGNED_RESULT, UNSIGNED_RESULT};
use cyclade_sim_core::ir::{Binary, Value};
use std::ops::Range;

/// The slots of the condition codes.
pub const CODES: Range<u16> = SIGNED_RESULT.0..EXTEND.0 + 1;
const CARRY: u64 = 1 << 32;
const SIGN: u64 = 1 << 63;

impl Lowering<'_> {
    pub(super) fn set_results(&mut self, signed: Value, unsigned: Value) {
        self.ir.write(SIGNED_RESULT, signed);
        self.ir.write(UNSIGNED_RESULT, unsigned);
    }

    /// `value` moved up so that the sign of `size` is bit 31.
    pub(super) fn align(&mut self, size: Size, value: Value) -> Value {
        self.ir.shift_left(value, 32 - bits(size))
    }

    /// Sets N and Z from `result`, and clears V and C. A carry may lie just above `size`, to set C.
    pub(super) fn set_codes(&mut self, size: Size, result: Value) {
        let (signed, unsigned) = (self.signed(size, result), self.align(size, result));
        self.set_results(signed, unsigned);
    }

    /// Sets N and Z from a sign-extended `result` of up to 32 bits, and clears V and C.
    pub(super) fn set_codes_signed(&mut self, result: Value) {
        let unsigned = self.truncate(Size::Long, result);
        self.set_results(result, unsigned);
    }

    /// Sets V, which has just been cleared, if `overflows` is 1.
    pub(super) fn set_overflow(&mut self, overflows: Value) {
        let sign = self.ir.shift_left(overflows, 63);
        let signed = self.ir.xor(self.ir.read(SIGNED_RESULT), sign);
        self.ir.write(SIGNED_RESULT, signed);
    }

    /// Sets Z alone, if the 32 bits of `value` are zero.
    pub(super) fn set_zero(&mut self, value: Value) {
        let sign = self.ir.and(self.ir.read(SIGNED_RESULT), SIGN);
        let signed = self.ir.or(sign, value);
        self.ir.write(SIGNED_RESULT, signed);
    }

    /// Clears the Z that has just been set, unless it was set before this instruction too.
    pub(super) fn accumulate_zero(&mut self) {
        let old = self.truncate(Size::Long, Value::Slot(SIGNED_RESULT));
        let signed = self.ir.or(self.ir.read(SIGNED_RESULT), old);
        self.ir.write(SIGNED_RESULT, signed);
    }

    /// Makes X equal to C.
    pub(super) fn extend_carry(&mut self) {
        self.ir.write(EXTEND, self.ir.read(UNSIGNED_RESULT));
    }

    /// X, as 0 or 1.
    pub(super) fn extend_bit(&mut self) -> Value {
        let upper = self.ir.shift_right(self.ir.read(EXTEND), 32);
        self.ir.and(upper, 1)
    }

    /// Whether `condition` holds, as 0 or 1.
    pub(super) fn condition(&mut self, condition: Condition) -> Value {
        use Binary::{Equal, GreaterOrEqualSigned, LessSigned, NotEqual};
        let (signed, unsigned) = (self.ir.read(SIGNED_RESULT), self.ir.read(UNSIGNED_RESULT));
        // Conditions come in pairs, of which the second is the first's opposite.
        let (value, relations) = match condition {
            Condition::True | Condition::False => (0.into(), [Equal, NotEqual]),
            Condition::Higher | Condition::LowerOrSame => {
                let low = self.truncate(Size::Long, signed);
                let borrowed_if_zero = self.ir.add(low, u64::MAX);
                let either = self.ir.or(borrowed_if_zero, unsigned);
                (self.ir.and(either, CARRY), [Equal, NotEqual])
            }
            Condition::CarryClear | Condition::CarrySet => {
                (self.ir.and(unsigned, CARRY), [Equal, NotEqual])
            }
            Condition::NotEqual | Condition::Equal => {
                (self.truncate(Size::Long, signed), [NotEqual, Equal])
            }
            Condition::OverflowClear | Condition::OverflowSet => {
                let negative = self.ir.shift_left(unsigned, 32);
                (self.ir.xor(negative, signed), [GreaterOrEqualSigned, LessSigned])
            }
            Condition::Plus | Condition::Minus => {
                (self.signed(Size::Long, unsigned), [GreaterOrEqualSigned, LessSigned])
            }
            Condition::GreaterOrEqual | Condition::Less => {
                (signed, [GreaterOrEqualSigned, LessSigned])
            }
            Condition::Greater | Condition::LessOrEqual => {
                (signed, [Binary::GreaterSigned, Binary::LessOrEqualSigned])
            }
        };
        self.ir.binary(relations[condition as usize % 2], value, 0)
    }
}
