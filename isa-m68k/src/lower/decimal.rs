//! Binary-coded decimal.

use super::Lowering;
use super::arithmetic::operator;
use crate::encoding::operand::Size;
use crate::encoding::operation::Alu;
use cyclade_sim_core::ir::Value;

impl Lowering<'_> {
    /// `a` plus or minus `b` and X. The binary result is corrected by 6 in each digit that carries,
    /// which defines it for invalid digits too. N follows the result, and V is cleared.
    pub(super) fn decimal(&mut self, alu: Alu, a: Value, b: Value) -> Value {
        let (operator, extend) = (operator(alu), self.extend_bit());
        let digits = [a, b].map(|value| self.ir.and(value, 0xf));
        let [low, binary] = [digits, [a, b]].map(|[a, b]| {
            let partial = self.ir.binary(operator, a, b);
            self.ir.binary(operator, partial, extend)
        });
        // A difference that borrows is huge as an unsigned number.
        let (low_limit, limit) = if alu == Alu::Add { (9, 0x9f) } else { (0xf, 0xff) };
        let low_carries = self.ir.less_unsigned(low_limit, low);
        let correction = self.ir.multiply(low_carries, 6);
        let partial = self.ir.binary(operator, binary, correction);
        let carries = self.ir.less_unsigned(limit, partial);
        let high_carries =
            if alu == Alu::Add { carries } else { self.ir.less_unsigned(limit, binary) };
        let correction = self.ir.multiply(high_carries, 0x60);
        let corrected = self.ir.binary(operator, partial, correction);
        let result = self.truncate(Size::Byte, corrected);

        let carry = self.ir.shift_left(carries, 8);
        let carried = self.ir.or(result, carry);
        self.set_codes(Size::Byte, carried);
        self.extend_carry();
        self.accumulate_zero();
        result
    }

    pub(super) fn pack(&mut self) {
        let word = self.fetch(0, Size::Word);
        let adjusted = self.ir.add(word, u64::from(self.number(2)));
        let moved = self.ir.shift_right(adjusted, 4);
        let (high, low) = (self.ir.and(moved, 0xf0), self.ir.and(adjusted, 0xf));
        let byte = self.ir.or(high, low);
        self.deposit(1, Size::Byte, byte);
    }

    pub(super) fn unpack(&mut self) {
        let byte = self.fetch(0, Size::Byte);
        let moved = self.ir.shift_left(byte, 4);
        let both = self.ir.or(moved, byte);
        let digits = self.ir.and(both, 0x0f0f);
        let adjusted = self.ir.add(digits, u64::from(self.number(2)));
        let word = self.truncate(Size::Word, adjusted);
        self.deposit(1, Size::Word, word);
    }
}
