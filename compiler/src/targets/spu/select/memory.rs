//! Loads and stores. The SPU moves only aligned quadwords, so a load rotates its bytes into the preferred
//! slot, and a store shuffles them into what is there.

use super::super::registers::QUADWORD;
use super::constants::{INSERTION_CONTROLS, insertion};
use super::location::{Position, Quadword};
use super::{Selection, preferred_slot, register_of};
use crate::ir::{Access, Op, Type, Value};
use crate::machine::Operand::{self, Integer};
use crate::machine::{Address, Base, Effects, Instruction};

impl Selection<'_, '_> {
    fn load_quadword(&mut self, from: Quadword, access: Access) -> Operand {
        let ([mnemonic, _], operands) = from.form();
        self.step_with(mnemonic, operands, Effects::of_access(&Op::Load(access)))
    }

    fn store_quadword(&mut self, to: Quadword, stored: Operand, access: Access) {
        let ([_, mnemonic], operands) = to.form();
        let store = Instruction::new(mnemonic, [stored].into_iter().chain(operands));
        self.selector.emit(store.with(Effects::of_access(&Op::Store(access))));
    }

    fn may_straddle(&self, address: Value, bytes: u64, access: Access) -> bool {
        let known = self.known_position(address, access);
        known.map_or(u64::from(access.alignment) < bytes, |start| start as u64 + bytes > QUADWORD)
    }

    pub(super) fn load(&mut self, ty: Type, address: Value, access: Access) -> Operand {
        let slot = preferred_slot(ty.bytes());
        if self.may_straddle(address, ty.bytes(), access) {
            let address = self.read(address);
            let bytes = self.load_straddling(address, access);
            return self.rotate(bytes, -slot);
        }
        let (quadword, Position { register, offset }) = self.locate(address, access);
        let loaded = self.load_quadword(quadword, access);
        let count = match (register, (offset - slot) & 15) {
            (None, bytes) => return self.rotate(loaded, bytes),
            (Some(register), 0) => register,
            (Some(register), bytes) => self.step("ai", [register, Integer(bytes)]),
        };
        self.step("rotqby", [loaded, count])
    }

    /// The 16 bytes from any address.
    fn load_straddling(&mut self, address: Operand, access: Access) -> Operand {
        let [first, second] =
            [0, 16].map(|offset| self.load_quadword(Quadword::at(address, offset), access));
        let start = self.step("andi", [address, Integer(15)]);
        let back = self.step("ai", [start, Integer(-16)]);
        let parts = [self.step("shlqby", [first, start]), self.step("rotqmby", [second, back])];
        self.step("or", parts)
    }

    pub(super) fn store(&mut self, address: Value, value: Value, access: Access) {
        let (bytes, stored) = (self.type_of(value).bytes(), self.read(value));
        let sunk = self.selector.function.unless_sunk(address);
        let wanted = sunk.map_or(address, |(.., wanted)| wanted);
        if self.may_straddle(wanted, bytes, access) {
            let address = self.read(address);
            return self.store_straddling(address, stored, bytes, access);
        }
        let (quadword, Position { register, offset }) = self.locate(wanted, access);
        // Only the store itself need be kept from an address that is not wanted.
        let to = sunk.map_or(quadword, |(condition, sink, is_sunk, _)| {
            let (sink, own) = (self.read(sink), self.address_of(quadword));
            Quadword::at(
                self.choose(condition, if is_sunk { [sink, own] } else { [own, sink] }, 4),
                0,
            )
        });
        let is_alone = bytes == QUADWORD
            || self.selector.settings.is_on("whole-stores") && self.ends_object(wanted, bytes);
        let control = match register {
            None if offset == 0 && is_alone => {
                let whole = self.rotate(stored, preferred_slot(bytes));
                return self.store_quadword(to, whole, access);
            }
            None => self.constant(insertion(offset, bytes)),
            Some(register) => {
                let at = Address::new(Base::Register(register_of(register)), offset & 15);
                self.step(INSERTION_CONTROLS[bytes.ilog2() as usize], [Operand::Memory(at)])
            }
        };
        let old = self.load_quadword(quadword, access);
        let new = self.step("shufb", [stored, old, control]);
        self.store_quadword(to, new, access);
    }

    /// Merges into the quadword of the first byte, and then into that of the last, which may be the same.
    /// The one after is left alone, since DMA may be filling it.
    fn store_straddling(&mut self, address: Operand, stored: Operand, bytes: u64, access: Access) {
        let stored = self.rotate(stored, preferred_slot(bytes));
        let (mask, start) = (
            self.constant(u128::MAX << (128 - 8 * bytes)),
            self.step("andi", [address, Integer(15)]),
        );
        let [right, left] = [0, 16].map(|from| self.step("sfi", [start, Integer(from)]));
        let (placed, last) = (
            self.step("rotqby", [stored, right]),
            self.step("ai", [address, Integer(bytes as i64 - 1)]),
        );
        for (within, shift, count) in [(address, "rotqmby", right), (last, "shlqby", left)] {
            let (quadword, mask) = (Quadword::at(within, 0), self.step(shift, [mask, count]));
            let old = self.load_quadword(quadword, access);
            let new = self.step("selb", [old, placed, mask]);
            self.store_quadword(quadword, new, access);
        }
    }
}
