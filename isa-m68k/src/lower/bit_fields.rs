//! Bit fields. Bits are numbered from the most significant, and a field in a register wraps.

use super::Lowering;
use super::latches::Purpose;
use crate::encoding::operand::{Amount, Memory, Operand, Size};
use crate::encoding::operation::{BitField, Sign};
use crate::registers::data;
use cyclade_sim_core::Slot;
use cyclade_sim_core::ir::{Binary, Unary, Value};

#[derive(Clone, Copy)]
struct Field {
    action: BitField,
    /// A signed number of 32 bits.
    offset: Value,
    /// From 1 to 32.
    width: Value,
}

impl Lowering<'_> {
    pub(super) fn bit_field(&mut self, action: BitField) {
        let index = usize::from(action == BitField::Insert);
        let Operand::BitField { offset, width } = self.operand(index + 1) else {
            unreachable!("a field follows its base")
        };
        let [offset, width] = [offset, width].map(|amount| match amount {
            Amount::Constant(constant) => Value::Constant(constant as u64),
            Amount::Data(number) => Value::Slot(data(number)),
        });
        let width = self.ir.subtract(width, 1);
        let width = self.ir.and(width, 31);
        let field = Field { action, offset, width: self.ir.add(width, 1) };
        match self.operand(index) {
            Operand::Memory(memory) => self.field_in_memory(field, memory),
            _ => self.field_in_register(field, self.register(index)),
        }
    }

    fn field_in_register(&mut self, field: Field, register: Slot) {
        let rightwards = self.ir.subtract(0, field.offset);
        let rotated = self.ir.binary(Binary::RotateRight32, Value::Slot(register), rightwards);
        let window = self.ir.shift_left(rotated, 32);
        let Some(flips) = self.act_on_field(field, window) else { return };
        let end = self.ir.add(field.offset, field.width);
        let flips = self.ir.binary(Binary::RotateRight32, flips, end);
        let changed = self.ir.xor(Value::Slot(register), flips);
        self.ir.write(register, changed);
    }

    /// Only the bytes that hold the field are accessed.
    fn field_in_memory(&mut self, field: Field, memory: Memory) {
        let (base, offset) = (self.address(memory, 0), self.signed(Size::Long, field.offset));
        let skipped = self.ir.shift_right_signed(offset, 3);
        let address = self.ir.add(base, skipped);
        let address = if address == base { base } else { self.truncate(Size::Long, address) };
        let first_bit = self.ir.and(offset, 7);
        let end = self.ir.add(first_bit, field.width);
        let rounded = self.ir.add(end, 7);
        let bytes = self.ir.shift_right(rounded, 3);
        let spans_five = self.ir.equal(bytes, 5);
        if spans_five != 0.into() {
            self.ir.detail(spans_five);
        }

        let whole = [Size::Byte, Size::Word, Size::Long]
            .into_iter()
            .find(|size| bytes == u64::from(size.bytes()).into());
        let purpose = match field.action {
            BitField::Test | BitField::Extract(_) | BitField::FindFirstOne => Purpose::Read,
            _ => Purpose::Update,
        };
        let old = match whole {
            Some(size) => self.load(size, address, 0),
            None => self.load_latched(0, address, bytes, purpose),
        };
        let loaded_bits = self.ir.shift_left(bytes, 3);
        let from_first = self.ir.subtract(loaded_bits, first_bit);
        let distance = self.ir.subtract(64, from_first);
        let window = self.ir.shift_left(old, distance);
        let Some(flips) = self.act_on_field(field, window) else { return };
        let after_field = self.ir.subtract(loaded_bits, end);
        let flips = self.ir.shift_left(flips, after_field);
        let new = self.ir.xor(old, flips);
        match whole {
            Some(size) => self.store(size, address, 0, new),
            None => self.store_bytes(address, bytes, new),
        }
    }

    /// Acts on the field at the top of `window`, and returns the bits of it that are to change.
    fn act_on_field(&mut self, field: Field, window: Value) -> Option<Value> {
        let below = self.ir.subtract(64, field.width);
        let tested = match field.action {
            BitField::Insert => self.ir.shift_left(Value::Slot(self.register(0)), below),
            _ => window,
        };
        let signed = self.ir.shift_right_signed(tested, below);
        self.set_codes_signed(signed);
        let result = match field.action {
            BitField::Test => return None,
            BitField::Change => return Some(self.ir.shift_right(u64::MAX, below)),
            BitField::Clear => return Some(self.ir.shift_right(window, below)),
            BitField::Set | BitField::Insert => {
                let new = if field.action == BitField::Set { u64::MAX.into() } else { tested };
                let flips = self.ir.xor(window, new);
                return Some(self.ir.shift_right(flips, below));
            }
            BitField::Extract(Sign::Signed) => self.truncate(Size::Long, signed),
            BitField::Extract(Sign::Unsigned) => self.ir.shift_right(window, below),
            BitField::FindFirstOne => {
                let zeros = self.ir.unary(Unary::CountLeadingZeros, window);
                let zeros = self.ir.binary(Binary::MinimumUnsigned, zeros, field.width);
                let position = self.ir.add(field.offset, zeros);
                self.truncate(Size::Long, position)
            }
        };
        self.ir.write(self.register(2), result);
        None
    }
}
