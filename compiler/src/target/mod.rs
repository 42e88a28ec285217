//! What a target tells the compiler: its data, its ABI and its instructions.

mod abi;
mod costs;
mod data_model;

pub use abi::{Convention, Passing, Piece, Prototype, Shape};
pub use costs::Costs;
pub use data_model::{BitFields, DataModel};

use crate::ir::{Builder, Constraint, Function, Instruction, Module, Signature, Slot, Value};
use crate::machine::{InstructionSet, Register};

bitflags::bitflags! {
    /// Some of the families of targets.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Families: u8 {
        /// The Alpha.
        const ALPHA = 1;
        /// The 68020 and 68030.
        const M68K = 2;
        /// RV32 and RV64.
        const RISCV = 4;
        /// The SPU.
        const SPU = 8;
    }
}

/// A processor and its ABI, as C and the SSA form see them.
pub trait Target: InstructionSet {
    /// Its one family.
    fn family(&self) -> Families;

    /// The sizes and layout of its types.
    fn data_model(&self) -> &DataModel;

    /// C source that comes before every unit: its own macros, and the type `__builtin_va_list`.
    fn prelude(&self) -> String;

    /// The bytes of the local store, if everything must fit in one.
    fn local_store(&self) -> Option<u64> {
        None
    }

    /// How a function is called.
    fn convention(&self, prototype: &Prototype) -> Convention;

    /// The room in which a variadic function saves its argument registers, which its prologue fills.
    /// It lies just below the arguments on the stack.
    fn variadic_area(&self, signature: &Signature) -> Option<Slot>;

    /// Makes the `va_list` at `list` start after the parameters of the builder's function.
    fn start_variadic(&self, builder: &mut Builder, list: Value);

    /// Steps the `va_list` at `list` over an argument, and returns the address of that.
    fn next_variadic(&self, builder: &mut Builder, list: Value, shape: &Shape) -> Value;

    /// What one of its own letters, or `r`, asks of an operand of inline assembly, or why it cannot
    /// be had. `constant` is the operand's value, if that is known.
    fn constraint(
        &self,
        letters: &str,
        shape: &Shape,
        constant: Option<i64>,
    ) -> Result<Constraint, String>;

    /// The register that a clobber or a register variable names.
    fn register_named(&self, name: &str) -> Option<Register>;

    /// The bits of a register of its vector unit, if it has one that strip-mines loops.
    fn vector_bits(&self) -> u32 {
        0
    }

    /// What its instructions cost.
    fn costs(&self) -> Costs {
        Costs::of(self.family())
    }

    /// Whether a select is worth making of a branch.
    fn chooses(&self, function: &Function, select: &Instruction) -> bool {
        self.selects(function, select)
    }

    /// Whether a function can end with a [jump](InstructionSet::jump_to) to `callee`.
    fn can_jump_to(&self, _: &Function, _: &Module, _callee: Value) -> bool {
        false
    }

    /// Whether it can select an instruction. The others are rewritten with simpler ones, or as calls.
    /// Every target has `I32`'s addition, subtraction, logic and shifts, the same for its widest integer,
    /// every comparison of 32 bits or more, aligned accesses, extensions and truncations.
    fn selects(&self, function: &Function, instruction: &Instruction) -> bool;
}
