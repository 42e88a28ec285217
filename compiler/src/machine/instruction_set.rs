//! What a target tells the back end.

use super::{
    Address, Class, Code, Frame, FrameRules, Habits, Instruction, Operand, Register, RegisterSet,
    Selector,
};
use crate::Settings;
use crate::ir::{BlockId, Module, Passed, SymbolId, Type, Value};

/// A target's registers.
#[derive(Clone, Debug)]
pub struct RegisterFile {
    /// Those that can be allocated, the cheapest to use first.
    pub order: Vec<Register>,
    /// Those that a function must save if it changes them. A link register is among them, and also
    /// among a call's clobbers.
    pub preserved: RegisterSet,
    /// Those that a call may change.
    pub clobbered: RegisterSet,
    /// The stack pointer.
    pub stack_pointer: Register,
    /// The register that is kept from allocation in a function whose stack pointer moves.
    pub frame_pointer: Register,
}

/// A target's instructions.
pub trait InstructionSet: Sync {
    /// Its registers.
    fn registers(&self) -> &RegisterFile;

    /// Its rules for moving and placing instructions.
    fn habits(&self) -> Habits;

    /// What its ABI asks of a frame.
    fn frame_rules(&self) -> FrameRules;

    /// The registers that can hold a type.
    fn class(&self, ty: Type) -> Class;

    /// The registers that can be the base of an address.
    fn address_class(&self) -> Class;

    /// Emits code that puts `value` in `to`: a constant, an address, or the result of an instruction
    /// other than a copy, a call or assembly. For one that has no result, `to` means nothing.
    fn select(&self, selector: &mut Selector, value: Value, to: Register);

    /// Emits a branch to `target` that is taken if `condition` is not zero. Only its last instruction jumps.
    fn branch(&self, selector: &mut Selector, condition: Value, target: BlockId);

    /// Emits a jump to a computed address.
    fn jump_indirect(&self, selector: &mut Selector, address: Value);

    /// Emits whatever a call needs before its arguments are put in their registers. Returns the
    /// instructions that come after that. The one that [calls](super::Effects::CALLS) is then given the
    /// registers that it reads and clobbers.
    fn call(&self, selector: &mut Selector, callee: Value) -> Vec<Instruction>;

    /// The same, for a call that [is a jump](crate::ir::Signature::is_jump). The last instruction is a
    /// [return](super::Kind::Return) whose operand says where the epilogue goes.
    fn jump_to(&self, _: &mut Selector, _callee: Value) -> Vec<Instruction> {
        unreachable!("the target makes no call as a jump")
    }

    /// The instruction that puts a function's result in its physical register.
    fn give_result(&self, _: &Selector, to: Register, from: Register) -> Instruction {
        Instruction::copy(to, from)
    }

    /// Emits pushes of the `bytes` of a call's arguments that go on the stack, and returns the instruction
    /// that drops them, for a target that would rather not store them in its frame.
    fn push_arguments(
        &self,
        _: &mut Selector,
        _: &[Value],
        _: &[Passed],
        _bytes: u64,
    ) -> Option<Instruction> {
        None
    }

    /// Emits a load or a store of an argument of type `ty` on the stack.
    fn access_argument(
        &self,
        selector: &mut Selector,
        ty: Type,
        register: Operand,
        address: Address,
    );

    /// Emits a load or a store of an object of that many `bytes`, for a target that has
    /// [such a constraint](crate::ir::Constraint::Aggregate).
    fn access_aggregate(
        &self,
        _: &mut Selector,
        _bytes: u64,
        _register: Operand,
        _address: Register,
    ) {
        unreachable!("the target has no constraint for aggregates")
    }

    /// Appends a copy of one physical register to another, or of a group of `width`.
    fn copy(&self, to: Register, from: Register, width: u8, out: &mut Vec<Instruction>);

    /// Appends a store of a physical register that is read, or a load of one that is written.
    fn spill(&self, register: Operand, class: Class, address: Address, out: &mut Vec<Instruction>);

    /// Makes an instruction use `address` in place of a spilled `register`, if it can.
    fn fold_spill(
        &self,
        _: &Code,
        _: &mut Instruction,
        _register: Register,
        _address: Address,
    ) -> bool {
        false
    }

    /// Makes an instruction do without `register` by doing the work of `recipe`, which sets it, if it can.
    fn fold_recipe(
        &self,
        _: &Code,
        _: &mut Instruction,
        _register: Register,
        _recipe: &Instruction,
    ) -> bool {
        false
    }

    /// A jump.
    fn jump(&self, target: BlockId) -> Instruction;

    /// Gives a conditional branch the opposite condition, if that can be had.
    fn invert(&self, branch: &mut Instruction) -> bool;

    /// Adds the prologue and the epilogues to a function whose blocks are in order, and mends what is
    /// out of range.
    fn finish(&self, code: &mut Code, frame: &Frame, module: &mut Module, settings: &Settings);

    /// Functions start at multiples of this.
    fn code_alignment(&self) -> u64;

    /// The directives that a file starts with.
    fn preamble(&self) -> String;

    /// The directives that come before and after the instructions of a function, beyond its name,
    /// type and size.
    fn function_directives(&self, _module: &Module, _symbol: SymbolId) -> [String; 2] {
        Default::default()
    }

    /// Appends the text of an operand, given the text of the symbol or label in it. `modifier` is the
    /// letter that inline assembly put before its number.
    fn print_operand(
        &self,
        operand: &Operand,
        name: &str,
        modifier: Option<char>,
        out: &mut String,
    );

    /// What comes before the operand at `position`, which is not the first.
    fn separator(&self, _instruction: &Instruction, _position: usize) -> &'static str {
        ","
    }

    /// Appends whatever follows the operands of an instruction.
    fn print_suffix(&self, _instruction: &Instruction, _out: &mut String) {}
}
