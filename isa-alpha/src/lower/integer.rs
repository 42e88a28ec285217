//! Integer arithmetic, logic and byte manipulation.

use super::Lowering;
use crate::encoding::Field::{A, C};
use cyclade_sim_core::ir::{Binary, Unary, Value};
use cyclade_sim_core::{Arithmetic, Trap};

const OVERFLOW: &Trap = &Trap::Arithmetic(Arithmetic::IntegerOverflow);
const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
const BYTE_TOPS: u64 = EVERY_BYTE << 7;

/// Which of the two quadwords that an unaligned field spans.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

fn field_mask(bytes: u32) -> u64 {
    u64::MAX >> (64 - 8 * bytes)
}

impl Lowering<'_> {
    fn scaled_result(&mut self, operator: Binary, shift: u64) -> Value {
        let a = self.ir.shift_left(self.integer(A), shift);
        self.ir.binary(operator, a, self.second())
    }

    pub fn quad(&mut self, operator: Binary) {
        self.scaled(operator, 0);
    }

    pub fn scaled(&mut self, operator: Binary, shift: u64) {
        let result = self.scaled_result(operator, shift);
        self.set_integer(C, result);
    }

    pub fn long(&mut self, operator: Binary, shift: u64) {
        let result = self.scaled_result(operator, shift);
        let result = self.ir.unary(Unary::SignExtend32, result);
        self.set_integer(C, result);
    }

    /// Applies `operator` to Ra and the complement of the second operand.
    pub fn inverted(&mut self, operator: Binary) {
        let b = self.ir.not(self.second());
        let result = self.ir.binary(operator, self.integer(A), b);
        self.set_integer(C, result);
    }

    pub fn checked_long(&mut self, operator: Binary) {
        let [a, b] =
            [self.integer(A), self.second()].map(|x| self.ir.unary(Unary::SignExtend32, x));
        let exact = self.ir.binary(operator, a, b);
        let result = self.ir.unary(Unary::SignExtend32, exact);
        let overflow = self.ir.not_equal(exact, result);
        self.ir.trap_if(overflow, OVERFLOW);
        self.set_integer(C, result);
    }

    pub fn checked_quad(&mut self, operator: Binary) {
        let (a, b) = (self.integer(A), self.second());
        let result = self.ir.binary(operator, a, b);
        let overflow = if operator == Binary::Multiply {
            let high = self.ir.binary(Binary::MultiplyHighSigned, a, b);
            let sign = self.ir.shift_right_signed(result, 63);
            self.ir.not_equal(high, sign)
        } else {
            // A sum overflows when its sign differs from that of both terms.
            let term = if operator == Binary::Add { b } else { self.ir.not(b) };
            let [first, second] = [a, term].map(|term| self.ir.xor(result, term));
            let both = self.ir.and(first, second);
            self.ir.less_signed(both, 0)
        };
        self.ir.trap_if(overflow, OVERFLOW);
        self.set_integer(C, result);
    }

    pub fn extend(&mut self, operator: Unary) {
        let result = self.ir.unary(operator, self.second());
        self.set_integer(C, result);
    }

    /// Sets bit n where byte n of Ra is at least byte n of the second operand.
    pub fn compare_bytes(&mut self) {
        let (a, b) = (self.integer(A), self.second());
        let ir = &mut *self.ir;
        // Each byte's top bit: a's low 7 bits are at least b's.
        let (raised, lowered) = (ir.or(a, BYTE_TOPS), ir.and(b, !BYTE_TOPS));
        let low_bits = ir.subtract(raised, lowered);
        // That decides only where the top bits are equal.
        let not_b = ir.not(b);
        let (greater, not_less) = (ir.and(not_b, a), ir.or(not_b, a));
        let by_low_bits = ir.and(not_less, low_bits);
        let at_least = ir.or(greater, by_low_bits);
        let tops = ir.and(at_least, BYTE_TOPS);
        let gathered = ir.multiply(tops, 0x0002_0408_1020_4081);
        let result = ir.shift_right(gathered, 56);
        self.set_integer(C, result);
    }

    /// Keeps, or else clears, the bytes of Ra that the second operand's low bits select.
    pub fn zap(&mut self, keep: bool) {
        let (a, b) = (self.integer(A), self.second());
        let ir = &mut *self.ir;
        let selected = ir.xor(b, if keep { 0 } else { 0xff });
        let selected = ir.and(selected, 0xff);
        let copies = ir.multiply(selected, EVERY_BYTE);
        let own_bits = ir.and(copies, 0x8040_2010_0804_0201);
        let carried = ir.add(own_bits, !BYTE_TOPS);
        let tops = ir.and(carried, BYTE_TOPS);
        let ones = ir.shift_right(tops, 7);
        let mask = ir.multiply(ones, 0xff);
        let result = ir.and(a, mask);
        self.set_integer(C, result);
    }

    /// The second operand's byte offset in bits. Shifts ignore what lies above the low 6.
    fn bit_offset(&mut self) -> Value {
        self.ir.shift_left(self.second(), 3)
    }

    /// One half of `value` shifted left by the byte offset into 128 bits.
    fn position(&mut self, value: Value, half: Half) -> Value {
        let offset = self.bit_offset();
        if half == Half::Low {
            return self.ir.shift_left(value, offset);
        }
        // Two steps, so that an offset of zero shifts by 64.
        let (halved, rest) = (self.ir.shift_right(value, 1), self.ir.not(offset));
        self.ir.shift_right(halved, rest)
    }

    pub fn extract(&mut self, bytes: u32, half: Half) {
        let offset = self.bit_offset();
        let shifted = match half {
            Half::Low => self.ir.shift_right(self.integer(A), offset),
            Half::High => {
                let rest = self.ir.subtract(0, offset);
                self.ir.shift_left(self.integer(A), rest)
            }
        };
        let result = self.ir.and(shifted, field_mask(bytes));
        self.set_integer(C, result);
    }

    pub fn insert(&mut self, bytes: u32, half: Half) {
        let field = self.ir.and(self.integer(A), field_mask(bytes));
        let result = self.position(field, half);
        self.set_integer(C, result);
    }

    pub fn mask(&mut self, bytes: u32, half: Half) {
        let field = self.position(field_mask(bytes).into(), half);
        let kept = self.ir.not(field);
        let result = self.ir.and(self.integer(A), kept);
        self.set_integer(C, result);
    }

    /// Clears the bits of the extensions that are present.
    pub fn architecture_mask(&mut self) {
        let result = self.ir.and(self.second(), !u64::from(self.core.bwx));
        self.set_integer(C, result);
    }

    pub fn implementation_version(&mut self) {
        const EV5_FAMILY: u64 = 1;
        self.set_integer(C, EV5_FAMILY);
    }
}
