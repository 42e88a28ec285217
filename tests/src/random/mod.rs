//! Random instruction sequences, run under QEMU and on both engines.

pub mod alpha;
pub mod loops;
pub mod m68k;
pub mod operands;
pub mod signatures;
pub mod vector;
