//! Selects the accesses that are made by way of whole words: those of bytes and 16-bit words on a
//! processor that has none, and those that are not aligned.

use super::memory::{at, fits};
use super::registers::INTEGERS;
use super::select::Selection;
use crate::ir::{self, Type};
use crate::machine::{Address, Base, Displacement, Effects, Instruction, Operand, Register};

/// The instructions that extract, insert and mask a type: its low part, then its high part.
fn mnemonics(ty: Type) -> [[&'static str; 2]; 3] {
    match ty {
        Type::I8 => [["extbl"; 2], ["insbl"; 2], ["mskbl"; 2]],
        Type::I16 => [["extwl", "extwh"], ["inswl", "inswh"], ["mskwl", "mskwh"]],
        Type::I32 => [["extll", "extlh"], ["insll", "inslh"], ["mskll", "msklh"]],
        _ => [["extql", "extqh"], ["insql", "insqh"], ["mskql", "mskqh"]],
    }
}

fn moved(mut address: Address, distance: i64) -> Address {
    match &mut address.displacement {
        Displacement::Integer(offset) => *offset += distance,
        Displacement::Symbol(_) => unreachable!("the address has no relocation"),
    }
    address
}

impl Selection<'_, '_> {
    /// How far an access is into its aligned longword, if that is known and it stays within that.
    fn lane(&self, access: &ir::Instruction, ty: Type) -> Option<i64> {
        let (own, address) = (access.op.access()?, self.bounds(access.operands[0]));
        let lane = match own.member.and_then(|member| member.lane) {
            _ if !self.selector.settings.is_on("aligned-bytes") => return None,
            _ if own.alignment >= 4 => 0,
            _ if address.known_low_bits() >= 2 => address.ones as i64 & 3,
            lane => lane?.into(),
        };
        (lane + ty.bytes() as i64 <= 4).then_some(lane)
    }

    /// An address with no relocation, which leaves room to add a few bytes.
    fn plain_address(&mut self, address: ir::Value) -> Address {
        let (base, offset) = self.selector.split_offset(address);
        match self.selector.frame_address(address) {
            Some(address) => address,
            None if fits(offset) && fits(offset + 8) => at(self.selector.register(base), offset),
            None => at(self.selector.register(address), 0),
        }
    }

    /// A register whose low three bits are those of an address.
    fn position(&mut self, address: Address) -> Operand {
        match (address.base, address.displacement) {
            (Base::Register(base), Displacement::Integer(offset)) if offset % 8 == 0 => {
                Operand::read(base)
            }
            _ => {
                let exact = self.selector.temporary(INTEGERS);
                self.load_address("lda", exact, address);
                Operand::read(exact)
            }
        }
    }

    /// The same, for the address of an access, which may be wanted in a register anyway.
    fn own_position(&mut self, access: &ir::Instruction, address: Address) -> Operand {
        let is_whole =
            matches!(address.displacement, Displacement::Integer(offset) if offset % 8 == 0);
        if is_whole { self.position(address) } else { self.read(access.operands[0]) }
    }

    fn fetch(
        &mut self,
        mnemonic: &'static str,
        address: Address,
        access: &ir::Instruction,
    ) -> Operand {
        let (whole, effects) =
            (self.selector.temporary(INTEGERS), Effects::of_access(&access.op) & Effects::VOLATILE);
        self.selector.emit(
            Instruction::new(mnemonic, [Operand::write(whole), Operand::Memory(address)])
                .with(effects | Effects::LOADS),
        );
        Operand::read(whole)
    }

    /// Loads an integer with zeros above it.
    pub fn load_part(&mut self, load: &ir::Instruction, is_aligned: bool, to: Register) {
        let [low, high] = mnemonics(load.ty)[0];
        if let Some(lane) = self.lane(load, load.ty) {
            let address = self.address(load.operands[0], -lane);
            let whole = self.fetch("ldl", address, load);
            let (mnemonic, literal) = match (load.ty, lane) {
                (Type::I8, 0) => ("and", 0xff),
                (Type::I32, _) => ("addl", 0),
                _ => (low, lane),
            };
            return self.emit(mnemonic, [whole, Operand::Integer(literal)], to);
        }
        let address = self.plain_address(load.operands[0]);
        let (first, position) =
            (self.fetch("ldq_u", address, load), self.own_position(load, address));
        if is_aligned {
            return self.emit(low, [first, position], to);
        }
        let last = self.fetch("ldq_u", moved(address, load.ty.bytes() as i64 - 1), load);
        let halves = [self.compute(low, [first, position]), self.compute(high, [last, position])];
        if load.ty != Type::I32 {
            return self.emit("bis", halves, to);
        }
        let whole = self.compute("bis", halves);
        self.emit("addl", [whole, Operand::Integer(0)], to);
    }

    /// Loads an aligned byte or word with its sign extended.
    pub fn load_signed(&mut self, load: &ir::Instruction, to: Register) {
        let size = load.ty.bytes() as i64;
        let (raised, bytes) = match self.lane(load, load.ty) {
            Some(lane) => {
                let address = self.address(load.operands[0], -lane);
                let whole = self.fetch("ldl", address, load);
                match lane + size {
                    4 => (whole, 4),
                    end => (self.compute("sll", [whole, Operand::Integer(64 - 8 * end)]), 8),
                }
            }
            None => {
                let address = self.plain_address(load.operands[0]);
                let operands =
                    [self.fetch("ldq_u", address, load), self.position(moved(address, size))];
                (self.compute("extqh", operands), 8)
            }
        };
        self.emit("sra", [raised, Operand::Integer(8 * (bytes - size))], to);
    }

    pub fn store_part(&mut self, store: &ir::Instruction, is_aligned: bool) {
        let (ty, is_zero) = (
            self.selector.function.type_of(store.operands[1]),
            self.selector.function.as_integer(store.operands[1]) == Some(0),
        );
        let ([_, inserts, masks], value) = (mnemonics(ty), self.read(store.operands[1]));
        let ([fetcher, storer], position, words) = match self.lane(store, ty) {
            Some(lane) => (
                ["ldl", "stl"],
                Operand::Integer(lane),
                vec![(0, self.address(store.operands[0], -lane))],
            ),
            None => {
                // The high part comes first, so that the low one has the last word if they share a quadword.
                let address = self.plain_address(store.operands[0]);
                let high = (!is_aligned).then(|| (1, moved(address, ty.bytes() as i64 - 1)));
                (
                    ["ldq_u", "stq_u"],
                    self.own_position(store, address),
                    high.into_iter().chain([(0, address)]).collect(),
                )
            }
        };
        let olds =
            Vec::from_iter(words.iter().map(|&(_, address)| self.fetch(fetcher, address, store)));
        for ((half, address), old) in words.into_iter().zip(olds) {
            let ([insert, mask], operand) = match (ty, position) {
                (Type::I8, Operand::Integer(0)) => (["and", "bic"], Operand::Integer(0xff)),
                _ => ([inserts[half], masks[half]], position),
            };
            let mut merged = self.compute(mask, [old, operand]);
            if !is_zero {
                let inserted = self.compute(insert, [value, operand]);
                merged = self.compute("bis", [merged, inserted]);
            }
            self.selector.emit(
                Instruction::new(storer, [merged, Operand::Memory(address)])
                    .with(Effects::of_access(&store.op)),
            );
        }
    }
}
