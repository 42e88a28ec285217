//! The PAL calls open to programs. The first three raise
//! [`Trap::Software`](cyclade_sim_core::Trap::Software) with their number.

/// A breakpoint.
pub const BPT: u32 = 0x80;
/// A failed check.
pub const BUGCHK: u32 = 0x81;
/// A trap whose code is in r16.
pub const GENTRAP: u32 = 0xaa;
/// A system call.
pub const CALLSYS: u32 = 0x83;
/// Makes earlier stores visible to instruction fetch.
pub const IMB: u32 = 0x86;
/// Reads the thread pointer into r0.
pub const RDUNIQUE: u32 = 0x9e;
/// Sets the thread pointer from r16.
pub const WRUNIQUE: u32 = 0x9f;
