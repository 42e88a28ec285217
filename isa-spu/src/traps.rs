//! The numbers of the [`Trap::Software`](cyclade_sim_core::Trap::Software) that instructions raise.

/// `stop` or `stopd`. [`STOP_CODE`](crate::registers::STOP_CODE) holds its code.
pub const STOP: u32 = 0;
/// A halt instruction whose condition held.
pub const HALT: u32 = 1;
/// The instruction has completed. It has left [mail](crate::channels::Channels::mail), or may have
/// moved the [next interrupt](crate::channels::next_interrupt).
pub const ATTENTION: u32 = 2;
/// A channel instruction has waited until an interrupt, and must be run again afterwards.
pub const INTERRUPTED: u32 = 3;
/// The stack pointer has passed [`STACK_LIMIT`](crate::registers::STACK_LIMIT).
pub const STACK_OVERFLOW: u32 = 4;
