//! What each instruction computes.
//!
//! A quadword is one 128-bit number, so the SPU's element 0 is the IR's highest lane.

pub(crate) mod channels;
mod control;
mod float;
mod integer;
mod memory;
mod permute;
mod shift;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use {control::Test, shift::Motion};

use crate::LOCAL_STORE;
use crate::encoding::{Field, Operand, Place, Row};
use crate::registers::{SIGN, STACK, STACK_LIMIT, register};
use crate::traps;
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Builder, Lanes, Lanewise, Link, Shift, Value, Wide};

/// Writes the IR of the instruction `word` at `pc`, and returns its row. A word that the processor
/// cannot run has none, and becomes a trap.
pub fn lower(ir: &mut Builder, word: u32, pc: u64, enhanced_double: bool) -> Option<&'static Row> {
    let Some(row) = Row::of(word) else {
        ir.trap(&Trap::Illegal("it is not an SPU instruction"));
        return None;
    };
    if row.needs_enhanced_double && !enhanced_double {
        ir.trap(&Trap::Illegal("only the PowerXCell 8i has it; try `--cpu spu-edp`"));
        return None;
    }
    let mut lowering = Lowering { ir, word, pc, row };
    if lowering.next() == 0 {
        lowering.ir.jump(0, Link::None);
    }
    (row.lower)(&mut lowering);
    Some(row)
}

/// One instruction on its way into the IR.
pub struct Lowering<'a> {
    /// Where its operations go.
    pub ir: &'a mut Builder,
    /// The instruction.
    pub word: u32,
    /// Its address.
    pub pc: u64,
    row: &'static Row,
}

/// A quadword that is computed, or one that is constant.
pub(crate) trait Quadword: Copy {
    fn operand(self, ir: &mut Builder) -> Wide;
}

impl Quadword for Wide {
    fn operand(self, _: &mut Builder) -> Wide {
        self
    }
}

impl Quadword for u128 {
    fn operand(self, ir: &mut Builder) -> Wide {
        ir.wide_constant(self)
    }
}

macro_rules! bitwise {
    ($($name:ident: $operator:ident),*) => {$(
        pub(crate) fn $name(&mut self, a: impl Quadword, b: impl Quadword) -> Wide {
            self.apply(Lanewise::$operator, Lanes::Of8, a, b)
        }
    )*};
}

impl Lowering<'_> {
    /// The register that `field` names.
    pub fn register(&self, field: Field) -> Wide {
        register(field.extract(self.word))
    }

    /// The preferred word of the register that `field` names.
    pub fn preferred_word(&mut self, field: Field) -> Value {
        self.ir.shift_right(Value::Slot(self.register(field).0.plus(1)), 32)
    }

    /// Writes the low 32 bits of `value` to the target's preferred word, and zero to the rest.
    pub fn write_preferred_word(&mut self, value: Value) {
        const PREFERRED: u128 = 0xffff_ffff << 96;
        match value {
            Value::Constant(value) => self.write(u128::from(value) << 96),
            Value::Slot(_) => {
                let words = self.ir.splat(Lanes::Of32, value);
                let word = self.and(words, PREFERRED);
                self.write(word);
            }
        }
    }

    /// Writes the target.
    pub(crate) fn write(&mut self, value: impl Quadword) {
        let target = self.row.destination(self.word).expect("the row has a target");
        let value = value.operand(self.ir);
        if target == STACK && matches!(self.row.mnemonic, "a" | "ai" | "sf") {
            self.check_stack(value);
        }
        self.ir.write_wide(register(target), value);
    }

    /// Traps if the stack pointer is about to move from above its limit to below.
    fn check_stack(&mut self, moved: Wide) {
        let [was_below, is_below] = [register(STACK), moved].map(|pointer| {
            let address = self.ir.shift_right(Value::Slot(pointer.0.plus(1)), 32);
            let address = self.ir.xor(address, SIGN);
            self.ir.less_unsigned(address, Value::Slot(STACK_LIMIT))
        });
        let crosses = self.ir.less_unsigned(was_below, is_below);
        self.ir.trap_if(crosses, &Trap::Software(traps::STACK_OVERFLOW));
    }

    /// Writes the target with what `compute` makes of the registers in fields A and B.
    pub(crate) fn compute(&mut self, compute: impl FnOnce(&mut Self, Wide, Wide) -> Wide) {
        let result = compute(self, self.register(Field::A), self.register(Field::B));
        self.write(result);
    }

    /// The address of the next instruction.
    fn next(&self) -> u64 {
        (self.pc + 4) % LOCAL_STORE
    }

    /// The last operand, if it is a number. A distance from the instruction becomes an address.
    pub(crate) fn immediate(&self) -> Option<u64> {
        let (Operand::Number(number) | Operand::Displaced(number)) = self.row.operands.last()?
        else {
            return None;
        };
        let origin = if number.place == Place::Relative { self.pc } else { 0 };
        Some(origin.wrapping_add_signed(number.place.extract(self.word).into()))
    }

    /// The second operand: the immediate in every lane, or else the register in field B.
    fn second(&mut self, lanes: Lanes) -> Wide {
        match self.immediate() {
            Some(value) => self.ir.splat(lanes, value.into()),
            None => self.register(Field::B),
        }
    }

    /// The second operand as a scalar: the immediate, or else the preferred word in field B.
    fn second_scalar(&mut self) -> Value {
        self.immediate().map_or_else(|| self.preferred_word(Field::B), Value::Constant)
    }

    pub(crate) fn apply(
        &mut self,
        operator: Lanewise,
        lanes: Lanes,
        a: impl Quadword,
        b: impl Quadword,
    ) -> Wide {
        let operands = [a.operand(self.ir), b.operand(self.ir)];
        self.ir.lanewise(operator, lanes, operands)
    }

    bitwise! { and: And, and_not: AndNot, or: Or, xor: Xor, swizzle: Swizzle }

    /// The bits of `ones` where `mask` has ones, and those of `zeros` elsewhere.
    pub(crate) fn select(&mut self, mask: Wide, ones: impl Quadword, zeros: impl Quadword) -> Wide {
        let operands = [mask, ones.operand(self.ir), zeros.operand(self.ir)];
        self.ir.lanewise(Lanewise::Select, Lanes::Of8, operands)
    }

    pub(crate) fn shifted(&mut self, shift: Shift, lanes: Lanes, a: Wide, count: u64) -> Wide {
        if count == 0 { a } else { self.ir.shift_lanes(shift, lanes, a, count) }
    }
}

/// The quadword whose byte `n`, counting from the least significant, is `byte(n)`.
pub(crate) fn bytes(byte: impl Fn(u8) -> u8) -> u128 {
    u128::from_le_bytes(std::array::from_fn(|n| byte(n as u8)))
}
