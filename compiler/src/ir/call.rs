//! How values cross into code that the compiler does not see: calls and inline assembly.

use super::Type;
use crate::machine::{Class, Register, RegisterSet};

/// Where a value is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// In a register.
    Register(Register),
    /// At this offset among the arguments on the stack.
    Stack(u64),
    /// The value is the address of an object. The caller copies that onto the stack, and the callee
    /// gets the address of the copy.
    #[allow(missing_docs)]
    Copied { offset: u64, size: u64, alignment: u64 },
}

/// One value that is passed or returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Passed {
    pub ty: Type,
    pub place: Place,
}

/// A call as the ABI makes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// What goes in.
    pub parameters: Vec<Passed>,
    /// What comes out, all of it in registers.
    pub results: Vec<Passed>,
    /// The bytes of arguments on the stack.
    pub stack_bytes: u64,
    /// Whether the function takes more arguments than it names.
    pub is_variadic: bool,
    /// Whether it can return again later, as `setjmp` does.
    pub returns_twice: bool,
    /// Whether the call is a jump, made in the place of the return that follows it.
    pub is_jump: bool,
}

/// Where an operand of inline assembly must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// In a register of this class.
    Register(Class),
    /// In such a register, though it is an object of this many bytes. Its value is the object's address.
    Aggregate(Class, u64),
    /// In memory. Its value is the address.
    Memory,
    /// A constant, or the address of a symbol.
    Constant,
    /// In the register of the output with this number.
    Tied(usize),
}

impl Constraint {
    /// That of a letter that asks for a constant in `range`, if the operand is one.
    pub(crate) fn within(range: std::ops::Range<i64>, constant: Option<i64>) -> Option<Self> {
        constant.filter(|constant| range.contains(constant)).map(|_| Self::Constant)
    }

    /// The message for an operand that `letters` cannot take.
    pub(crate) fn unsuited(letters: &str) -> String {
        format!("the operand does not suit the constraint `{letters}`")
    }
}

/// What inline assembly does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Reads it.
    In,
    /// Writes it once every input has been read.
    Out,
    /// Writes it at any time.
    EarlyOut,
    /// Reads and writes it.
    InOut,
}

/// An operand of inline assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct AssemblyOperand {
    pub constraint: Constraint,
    pub direction: Direction,
}

impl AssemblyOperand {
    /// Whether the instruction has a value for it among its own operands.
    pub fn takes_value(self) -> bool {
        !self.has_result() || self.direction == Direction::InOut
    }

    /// Whether it gives the [`Result`](super::Op::Result) of its own number.
    pub fn has_result(self) -> bool {
        self.direction != Direction::In && matches!(self.constraint, Constraint::Register(_))
    }
}

/// An `asm` statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assembly {
    /// Its text. `%0` is an operand, `%z0` one with a modifier, `%=` a number of its own and `%%` a `%`.
    pub template: String,
    /// Its outputs, then its inputs.
    pub operands: Vec<AssemblyOperand>,
    /// The registers that it changes besides.
    pub clobbers: RegisterSet,
    /// Whether it is volatile, or reads or writes any memory.
    pub is_volatile: bool,
}

impl Assembly {
    /// Whether it does more than compute its results from values.
    pub fn has_effects(&self) -> bool {
        let is_in_memory = |operand: &AssemblyOperand| {
            matches!(operand.constraint, Constraint::Memory | Constraint::Aggregate(..))
        };
        self.is_volatile || self.operands.iter().any(is_in_memory)
    }
}
