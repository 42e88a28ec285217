//! Floating-point operations, copies of signs, and moves of the FPCR.

use super::Lowering;
use crate::encoding::Field;
use crate::float::{self, Operation};

impl Lowering<'_> {
    pub(super) fn operate_on_floats(&mut self, operation: Operation) {
        let (a, b) = (self.float(Field::A), self.float(Field::B));
        let result = float::operate(self.ir, operation, self.word.qualifiers(), a, b);
        self.set_float(Field::C, result);
    }

    /// Joins the top `count` bits of Fa, perhaps inverted, to the rest of Fb.
    pub fn copy_top_bits(&mut self, count: u32, invert: bool) {
        let (a, b) = (self.float(Field::A), self.float(Field::B));
        let top = u64::MAX << (64 - count);
        let mut result = b;
        if a != b {
            let (high, low) = (self.ir.and(a, top), self.ir.and(b, !top));
            result = self.ir.or(high, low);
        }
        let result = self.ir.xor(result, if invert { top } else { 0 });
        self.set_float(Field::C, result);
    }

    pub fn read_fpcr(&mut self) {
        let value = float::read_fpcr(self.ir);
        self.set_float(Field::A, value);
    }

    pub fn write_fpcr(&mut self) {
        let value = self.float(Field::A);
        float::write_fpcr(self.ir, value);
    }
}
