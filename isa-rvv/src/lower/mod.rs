//! What each scalar instruction computes, in the semantic IR, and what the vector ones share with them.

pub mod checks;
pub mod control;
pub mod csr;
pub mod float;
pub mod integer;
pub mod memory;
#[cfg(test)]
mod tests;

use crate::decode::Fetched;
use crate::encoding::{Class, Field, Immediate, Instruction};
use crate::registers;
use crate::{Isa, Xlen};
use cyclade_sim_core::Trap;
use cyclade_sim_core::ir::{Builder, Link, Unary, Value};
use cyclade_sim_core::predict::Counter;

/// The part of an instruction's IR that belongs to the core rather than to the architecture.
pub trait Hooks {
    /// The counter that predicts the conditional branch at `pc`.
    fn counter(&self, pc: u64) -> Counter;

    /// Consults and trains the predictors for a jump from `pc`, which is followed by `next`. For an
    /// indirect jump there is a `target`, and the result is 1 if it was foreseen and 0 if not.
    fn predict_jump(
        &self,
        ir: &mut Builder,
        pc: u64,
        next: u64,
        target: Option<Value>,
        link: Link,
    ) -> Value;

    /// Tells the pipeline what it needs to know at run time about a vector instruction. Called
    /// before the instruction's own operations.
    fn describe_vector(&self, ir: &mut Builder, instruction: &Instruction);

    /// The value of `time` in `cycle`.
    fn time(&self, ir: &mut Builder, cycle: Value) -> Value;
}

/// Writes the IR of any instruction, or the trap that says why `isa` cannot run it.
pub fn lower(ir: &mut Builder, fetched: &Fetched, pc: u64, isa: &Isa, hooks: &dyn Hooks) {
    let Some(instruction) = fetched.instruction else {
        return ir.trap(&Trap::Illegal("no instruction has this encoding"));
    };
    let missing = fetched.needs - isa.extensions;
    if !missing.is_empty() {
        return checks::absence(missing).into_iter().for_each(|trap| ir.trap(trap));
    }
    // The other vector instructions check the unit with the rest of their rules.
    if instruction.row.class == Class::VectorConfigure {
        checks::require_vector_unit(ir);
    }
    if matches!(instruction.row.class, Class::Vector(_)) {
        hooks.describe_vector(ir, &instruction);
    }
    (instruction.row.lower)(&mut Lowering { ir, instruction, pc, isa, hooks });
}

/// One instruction on its way into the IR.
pub struct Lowering<'a> {
    pub ir: &'a mut Builder,
    pub instruction: Instruction,
    pub pc: u64,
    pub isa: &'a Isa,
    pub hooks: &'a dyn Hooks,
}

impl Lowering<'_> {
    pub fn immediate(&self, immediate: Immediate) -> i64 {
        immediate.extract(self.instruction.word)
    }

    pub fn integer(&self, field: Field) -> Value {
        match self.instruction.register(field) {
            0 => 0.into(),
            number => Value::Slot(registers::integer(number)),
        }
    }

    pub fn float(&self, field: Field) -> Value {
        Value::Slot(registers::float(self.instruction.register(field)))
    }

    /// Writes the low XLEN bits of `value` to the integer register Rd.
    pub fn set_integer(&mut self, mut value: Value) {
        if self.isa.xlen == Xlen::Rv32 {
            value = self.ir.unary(Unary::SignExtend32, value);
        }
        self.set_extended(value);
    }

    /// As [`Self::set_integer`], for a value that on RV32 is sign-extended already.
    pub fn set_extended(&mut self, value: Value) {
        match self.instruction.register(Field::Rd) {
            0 => {}
            number => self.ir.write(registers::integer(number), value),
        }
    }

    /// Writes 64 bits to the floating-point register Rd.
    pub fn set_float(&mut self, value: Value) {
        self.ir.write(registers::float(self.instruction.register(Field::Rd)), value);
    }
}
