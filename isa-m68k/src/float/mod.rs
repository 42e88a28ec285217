//! The 68881 and 68882, which compute the same results, in 80-bit precision.
//!
//! An instruction's operands move through the IR a long word at a time, as they do on the bus, and
//! one helper call does its arithmetic. An enabled exception traps at the end of the instruction
//! that raises it, where the chip waits for the next floating-point instruction.

mod arithmetic;
mod calculation;
mod constants;
mod convert;
mod elementary;
pub(crate) mod helpers;
mod natural;
mod packed;
pub(crate) mod registers;
pub(crate) mod status;
#[cfg(test)]
mod tests;

pub use registers::{State, reset};

/// A floating-point coprocessor. They differ in their timing, and in the frame that FSAVE writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Coprocessor {
    M68881,
    M68882,
}
