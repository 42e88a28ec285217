//! Shifts and rotations.

use super::{Lowering, bits, mask};
use crate::encoding::operand::Size;
use crate::encoding::operation::{Direction, Shift};
use crate::registers::{EXTEND, UNSIGNED_RESULT};
use cyclade_sim_core::ir::{Binary, Value};

impl Lowering<'_> {
    pub(super) fn shift(&mut self, kind: Shift, direction: Direction) {
        let (size, last) = (self.instruction.size, self.instruction.operands().len() - 1);
        let count = if last == 0 { 1.into() } else { self.fetch(0, Size::Long) };
        let count = self.ir.and(count, 63);
        self.modify(last, |this, value| {
            let result = match (kind, direction) {
                (Shift::Rotate, _) => return this.rotate(direction, value, count),
                (Shift::RotateExtended, _) => this.rotate_extended(direction, value, count),
                (_, Direction::Left) => this.shift_left(kind, value, count),
                (Shift::Logical, _) => this.shift_right(Binary::ShiftRightUnsigned, value, count),
                (Shift::Arithmetic, _) => {
                    let value = this.signed(size, value);
                    this.shift_right(Binary::ShiftRightSigned, value, count)
                }
            };
            let extend = this.ir.select(count, this.ir.read(UNSIGNED_RESULT), Value::Slot(EXTEND));
            this.ir.write(EXTEND, extend);
            result
        });
    }

    fn shift_left(&mut self, kind: Shift, value: Value, count: Value) -> Value {
        let (size, shifted) = (self.instruction.size, self.ir.shift_left(value, count));
        self.set_codes(size, shifted);
        if kind == Shift::Arithmetic {
            let [before, after] = [value, shifted].map(|value| self.signed(size, value));
            let restored = self.ir.shift_right_signed(after, count);
            let overflows = self.ir.not_equal(restored, before);
            self.set_overflow(overflows);
        }
        self.truncate(size, shifted)
    }

    fn shift_right(&mut self, operator: Binary, value: Value, count: Value) -> Value {
        let mut result = self.ir.binary(operator, value, count);
        if operator == Binary::ShiftRightSigned {
            result = self.truncate(self.instruction.size, result);
        }
        let one_less = self.ir.subtract(count, 1);
        let last_out = self.ir.binary(operator, value, one_less);
        self.set_codes_with_carry(result, last_out, count);
        result
    }

    fn rotate(&mut self, direction: Direction, value: Value, count: Value) -> Value {
        let size = self.instruction.size;
        let rightwards =
            if direction == Direction::Left { self.ir.subtract(0, count) } else { count };
        // A long word of copies rotates as each of them does.
        let copies = self.ir.multiply(value, u64::from(u32::MAX) / mask(size));
        let rotated = self.ir.binary(Binary::RotateRight32, copies, rightwards);
        let result = if size == Size::Long { rotated } else { self.truncate(size, rotated) };
        let position = if direction == Direction::Left { 0 } else { 31 };
        let last_out = self.ir.shift_right(rotated, position);
        self.set_codes_with_carry(result, last_out, count);
        result
    }

    fn rotate_extended(&mut self, direction: Direction, value: Value, count: Value) -> Value {
        let (size, extend) = (self.instruction.size, self.extend_bit());
        let extend = self.ir.shift_left(extend, bits(size));
        let ring = self.ir.or(extend, value);
        let steps = self.ir.binary(Binary::RemainderUnsigned, count, bits(size) + 1);
        let rest = self.ir.subtract(bits(size) + 1, steps);
        let (up, down) = if direction == Direction::Left { (steps, rest) } else { (rest, steps) };
        let (high, low) = (self.ir.shift_left(ring, up), self.ir.shift_right(ring, down));
        let rotated = self.ir.or(high, low);
        self.set_codes(size, rotated);
        self.truncate(size, rotated)
    }

    /// C is the lowest bit of `last_out`, unless `count` is zero.
    fn set_codes_with_carry(&mut self, result: Value, last_out: Value, count: Value) {
        let (size, carry) = (self.instruction.size, self.ir.select(count, last_out, 0));
        let carry = self.ir.shift_left(carry, bits(size));
        let carried = self.ir.or(carry, result);
        self.set_codes(size, carried);
    }
}
