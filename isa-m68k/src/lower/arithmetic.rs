//! Addition, subtraction, logic and comparison, and the instructions that test and then change.

use super::latches::Purpose;
use super::operands::{Place, access};
use super::{Lowering, bits};
use crate::encoding::operand::{Operand, Size};
use crate::encoding::operation::{Alu, Bit, Condition};
use crate::registers::{data, general};
use cyclade_sim_core::ir::{Binary, Value};

pub(super) fn operator(alu: Alu) -> Binary {
    match alu {
        Alu::Add => Binary::Add,
        Alu::Subtract | Alu::Compare => Binary::Subtract,
        Alu::And => Binary::And,
        Alu::Or => Binary::Or,
        Alu::Eor => Binary::Xor,
    }
}

impl Lowering<'_> {
    pub(super) fn arithmetic(&mut self, alu: Alu) {
        if alu != Alu::Compare {
            return self.modify_with_source(|this, a, b| this.calculate(alu, a, b));
        }
        let size = self.instruction.size;
        let (b, a) = (self.fetch(0, size), self.fetch(1, size));
        self.compare(size, a, b);
    }

    /// `a` combined with `b`, which sets the condition codes.
    pub(super) fn calculate(&mut self, alu: Alu, a: Value, b: Value) -> Value {
        if matches!(alu, Alu::Add | Alu::Subtract) {
            return self.sum_with_carry(alu, [a, b, 0.into()]);
        }
        let result = self.ir.binary(operator(alu), a, b);
        self.set_codes(self.instruction.size, result);
        result
    }

    /// As [`calculate`](Self::calculate), with X as a carry, for one part of a longer number.
    pub(super) fn extended(&mut self, alu: Alu, a: Value, b: Value) -> Value {
        let carry = self.extend_bit();
        let result = self.sum_with_carry(alu, [a, b, carry]);
        self.accumulate_zero();
        result
    }

    fn sum_with_carry(&mut self, alu: Alu, terms: [Value; 3]) -> Value {
        let size = self.instruction.size;
        let sum = self.sum(size, alu, terms);
        self.extend_carry();
        self.truncate(size, sum)
    }

    fn compare(&mut self, size: Size, a: Value, b: Value) {
        self.sum(size, Alu::Compare, [a, b, 0.into()]);
    }

    /// The exact sum or difference, which sets every condition code but X.
    fn sum(&mut self, size: Size, alu: Alu, [a, b, carry]: [Value; 3]) -> Value {
        let signed_terms = [a, b].map(|term| self.signed(size, term));
        let [signed, unsigned] = [signed_terms, [a, b]].map(|[a, b]| {
            let partial = self.ir.binary(operator(alu), a, b);
            self.ir.binary(operator(alu), partial, carry)
        });
        // A plain difference cannot overflow all the way to zero, so Z needs no alignment.
        let is_plain_difference = alu != Alu::Add && carry == 0.into();
        let signed = if is_plain_difference { signed } else { self.align(size, signed) };
        let aligned = self.align(size, unsigned);
        self.set_results(signed, aligned);
        unsigned
    }

    pub(super) fn address_arithmetic(&mut self, alu: Alu) {
        let (b, register) = (self.fetch_widened(0), self.register(1));
        let a = self.ir.read(register);
        if alu == Alu::Compare {
            return self.compare(Size::Long, a, b);
        }
        let sum = self.ir.binary(operator(alu), a, b);
        let result = self.truncate(Size::Long, sum);
        self.ir.write(register, result);
    }

    pub(super) fn clear(&mut self) {
        self.deposit(0, self.instruction.size, 0.into());
        self.set_codes_signed(0.into());
    }

    pub(super) fn test(&mut self) {
        let value = self.fetch(0, self.instruction.size);
        self.set_codes(self.instruction.size, value);
    }

    pub(super) fn test_and_set(&mut self) {
        self.modify(0, |this, byte| {
            this.set_codes(Size::Byte, byte);
            this.ir.or(byte, 0x80)
        });
    }

    pub(super) fn single_bit(&mut self, action: Bit) {
        let size = self.instruction.size;
        let number = self.fetch(0, Size::Long);
        let number = self.ir.and(number, bits(size) - 1);
        let bit = self.ir.shift_left(1, number);
        let place = self.locate(1, size);
        let old = self.read(place, size);
        let tested = self.ir.and(old, bit);
        self.set_zero(tested);
        let new = match action {
            Bit::Test => return,
            Bit::Change => self.ir.xor(old, bit),
            Bit::Clear => self.ir.xor(old, tested),
            Bit::Set => self.ir.or(old, bit),
        };
        self.write(place, size, new);
    }

    pub(super) fn compare_and_swap(&mut self) {
        let size = self.instruction.size;
        let (expected, update) = (self.fetch(0, size), self.fetch(1, size));
        let address = self.address(self.memory(2), size.bytes().into());
        let found = self.load(size, address, 0);
        let matches = self.compare_for_swap(found, expected);
        self.ir.store_if(matches, access(size, false), address, update);
        self.deposit(0, size, found);
    }

    pub(super) fn compare_and_swap_two(&mut self) {
        let size = self.instruction.size;
        let [Operand::Pair(c1, c2), Operand::Pair(u1, u2), Operand::IndirectPair(r1, r2)] =
            *self.instruction.operands()
        else {
            unreachable!("CAS2 has three pairs")
        };
        let compared = [c1, c2].map(|number| Place::Register(data(number)));
        let expected = compared.map(|place| self.read(place, size));
        let addresses = [r1, r2].map(|number| self.ir.read(general(number)));
        let bytes = Value::Constant(size.bytes().into());
        let found = [0, 1].map(|n| self.load_latched(n, addresses[n], bytes, Purpose::Update));
        let first_matches = self.ir.equal(found[0], expected[0]);
        let [a, b] =
            [found, expected].map(|[first, second]| self.ir.select(first_matches, second, first));
        let matches = self.compare_for_swap(a, b);
        let stored_bytes = self.ir.multiply(matches, bytes);
        // The first operand goes last, so it prevails where the two coincide.
        for (n, update) in [(1, u2), (0, u1)] {
            self.store_bytes(addresses[n], stored_bytes, Value::Slot(data(update)));
        }
        for n in [1, 0] {
            self.write(compared[n], size, found[n]);
        }
    }

    /// Whether the two are equal. The pipeline is told if they are not.
    fn compare_for_swap(&mut self, found: Value, expected: Value) -> Value {
        self.compare(self.instruction.size, found, expected);
        let differs = self.condition(Condition::NotEqual);
        self.ir.detail(differs);
        self.ir.xor(differs, 1)
    }
}
