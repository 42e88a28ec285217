//! Decides what an instruction's loads find in memory that nothing has written.

use crate::flow::SMALL_INTEGER;
use crate::instruction::Instruction;
use crate::scratch::Seed;
use cyclade_sim_core::ir::{Exit, Op, Semantics, evaluate};
use cyclade_sim_core::{Memory, Registers, Touch};
use std::ops::Range;

/// The bytes above a stacked return address that are taken for arguments.
const ARGUMENT_BYTES: u64 = 256;

/// The addresses of the arguments that start at `first`.
pub fn stacked_arguments(first: u64) -> Range<u64> {
    first..first + ARGUMENT_BYTES
}

/// What one instruction's loads need.
#[derive(Clone)]
pub struct Needs {
    /// What it loads is used as this address.
    pub pointer: Option<u64>,
    /// See [`Traits::loaded_number`](crate::Traits::loaded_number).
    pub integer: Option<u64>,
    pub is_float: bool,
    /// Where a function's arguments are.
    pub arguments: Range<u64>,
}

impl Needs {
    /// The seed of its load at `position`.
    pub fn seed(&self, position: usize, touch: &Touch) -> Option<Seed> {
        let pointer = self.pointer.filter(|_| position == 0 || self.integer.is_none());
        let argument = self.arguments.contains(&touch.address).then_some(SMALL_INTEGER);
        let integer = self.integer.or(argument).map(Seed::Integer);
        pointer.map(Seed::Pointer).or(self.is_float.then_some(Seed::Number)).or(integer)
    }
}

/// The loads that `instruction` starts with, up to the first that is refused. One that traps has
/// left no trace of them.
pub fn first_loads(
    instruction: &Instruction,
    memory: &Memory,
    registers: &Registers,
) -> Vec<Touch> {
    let (mut registers, mut loads) = (Box::new(registers.clone()), Vec::new());
    for op in &instruction.semantics.ops {
        match *op {
            Op::Load { to, base, offset, access } => {
                let address = registers[base].wrapping_add_signed(offset.into());
                let Ok(bytes) = memory.bytes(address, access.size.into()) else { break };
                registers[to] = access.decode(bytes) as u64;
                loads.push(Touch { address, access, is_store: false });
            }
            Op::Constant { .. }
            | Op::Copy { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::BinaryConstant { .. } => {
                evaluate(&Semantics { ops: [*op][..].into(), exit: Exit::Next }, &mut registers);
            }
            Op::Store { .. } | Op::Transfer { .. } => break,
            // No address comes from these.
            _ => {}
        }
    }
    loads
}
