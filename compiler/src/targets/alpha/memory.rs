//! Selects addresses, loads and stores.

use super::registers::{FLOAT_ZERO, GLOBAL, INTEGERS};
use super::select::Selection;
use crate::ir::{self, Binary, Constant, Conversion, Linkage, Module, Op, SymbolId, Type, Value};
use crate::machine::{
    Address, Base, Displacement, Effects, Instruction, Operand, Reference, Register,
};

pub fn fits(displacement: i64) -> bool {
    i16::try_from(displacement).is_ok()
}

pub fn at(base: Register, offset: i64) -> Address {
    Address::new(Base::Register(base), offset)
}

/// The target of a jump, which is written with no displacement.
pub fn through(register: Register) -> Operand {
    Operand::Memory(Address { index: Some((register, 1)), ..Address::new(Base::Absolute, 0) })
}

/// Whether a symbol is sure to be linked with this unit, and so to share its global pointer.
pub fn is_near(module: &Module, symbol: SymbolId) -> bool {
    let symbol = &module.symbols[symbol];
    symbol.is_defined
        && symbol.alias_of.is_none()
        && matches!(symbol.linkage, Linkage::Internal | Linkage::External)
}

/// The instruction that loads a register that is written, or stores one that is read.
pub fn transfer(ty: Type, register: Operand, address: Address) -> Instruction {
    let [load, store] = match ty {
        Type::I8 => ["ldbu", "stb"],
        Type::I16 => ["ldwu", "stw"],
        Type::I32 => ["ldl", "stl"],
        Type::F32 => ["lds", "sts"],
        Type::F64 => ["ldt", "stt"],
        _ => ["ldq", "stq"],
    };
    let (mnemonic, effects) =
        if register.is_read() { (store, Effects::STORES) } else { (load, Effects::LOADS) };
    Instruction::new(mnemonic, [register, Operand::Memory(address)]).with(effects)
}

fn relocated(base: Register, symbol: SymbolId, offset: i64, part: &'static str) -> Address {
    Address {
        displacement: Displacement::Symbol(Reference { symbol, offset, part }),
        ..at(base, 0)
    }
}

/// Loads a symbol's address from the global offset table.
pub fn from_table(to: Register, symbol: SymbolId) -> Instruction {
    Instruction::new(
        "ldq",
        [Operand::write(to), Operand::Memory(relocated(GLOBAL, symbol, 0, "!literal"))],
    )
}

impl Selection<'_, '_> {
    /// An instruction of the memory format that has no effects.
    pub fn load_address(&mut self, mnemonic: &'static str, to: Register, address: Address) {
        self.selector
            .emit(Instruction::new(mnemonic, [Operand::write(to), Operand::Memory(address)]));
    }

    pub fn load_from_table(&mut self, to: Register, symbol: SymbolId) {
        self.selector.emit(from_table(to, symbol));
    }

    /// The address of a symbol. An offset that is out of range is mended later.
    pub fn symbol(&mut self, symbol: SymbolId, offset: i64) -> Address {
        let base = self.selector.temporary(INTEGERS);
        if !is_near(self.selector.module, symbol) {
            self.load_from_table(base, symbol);
            return at(base, offset);
        }
        self.load_address("ldah", base, relocated(GLOBAL, symbol, offset, "!gprelhigh"));
        relocated(base, symbol, offset, "!gprellow")
    }

    pub fn literal(&mut self, constant: Constant, ty: Type, to: Register) {
        if constant == Constant::Bits(0) {
            return self.emit("cpys", [Operand::read(FLOAT_ZERO); 2], to);
        }
        let symbol = self.selector.literal(constant.to_bytes(ty, false));
        let address = self.symbol(symbol, 0);
        self.selector.emit(Instruction {
            effects: Effects::empty(),
            ..transfer(ty, Operand::write(to), address)
        });
    }

    /// The address `distance` bytes from a value. An offset that is out of range is mended later.
    pub fn address(&mut self, address: Value, distance: i64) -> Address {
        let (base, offset) = Some(self.selector.split_offset(address))
            .filter(|&(_, offset)| fits(offset))
            .unwrap_or((address, 0));
        let (offset, is_alone) =
            (offset + distance, base == address || self.selector.foldable(address).is_some());
        if let Some(Address { base, displacement: Displacement::Integer(offset), .. }) =
            self.selector.frame_address(address)
        {
            return Address::new(base, offset + distance);
        }
        match (&self.selector.definition(base).op, self.selector.foldable(base)) {
            (&Op::Address(symbol, start), _) => self.symbol(symbol, start + offset),
            // An index is added to the high part of a symbol's address.
            (Op::Binary(Binary::Add, _), Some(sum))
                if let Op::Address(symbol, start) =
                    self.selector.definition(sum.operands[0]).op
                    && is_alone
                    && is_near(self.selector.module, symbol) =>
            {
                let start = self.symbol(symbol, start + offset);
                let Base::Register(high) = start.base else { unreachable!("it is in a register") };
                Address { base: Base::Register(self.add_to(sum.operands[1], high)), ..start }
            }
            _ => at(self.selector.register(base), offset),
        }
    }

    /// Whether an access of a type is aligned, and whether one instruction can then make it.
    fn directness(&self, access: &ir::Instruction, ty: Type) -> (bool, bool) {
        let is_aligned =
            access.op.access().is_some_and(|access| u64::from(access.alignment) >= ty.bytes());
        (is_aligned, is_aligned && (ty.bits() >= 32 || self.target.has_bwx))
    }

    /// What the bits above a byte or a word are, if it is loaded.
    pub fn extension_of(&self, value: Value) -> Option<Conversion> {
        let load = Some(self.selector.definition(value))
            .filter(|load| matches!(load.op, Op::Load(_)) && load.ty.bits() < 32)?;
        let is_signed = self.directness(load, load.ty) == (true, false)
            && self.known.as_ref().is_some_and(|known| known.is_signed(value));
        Some(if is_signed { Conversion::SignExtend } else { Conversion::ZeroExtend })
    }

    pub fn load(&mut self, value: Value, to: Register) {
        let load = self.selector.definition(value);
        if self.extension_of(value) == Some(Conversion::SignExtend) {
            return self.load_signed(load, to);
        } else if let (is_aligned, false) = self.directness(load, load.ty) {
            return self.load_part(load, is_aligned, to);
        }
        let address = self.address(load.operands[0], 0);
        self.selector.emit(
            transfer(load.ty, Operand::write(to), address).with(Effects::of_access(&load.op)),
        );
    }

    pub fn store(&mut self, store: &ir::Instruction) {
        let ty = self.selector.function.type_of(store.operands[1]);
        if let (is_aligned, false) = self.directness(store, ty) {
            return self.store_part(store, is_aligned);
        }
        let (value, address) = (self.read(store.operands[1]), self.address(store.operands[0], 0));
        self.selector.emit(transfer(ty, value, address).with(Effects::of_access(&store.op)));
    }
}
