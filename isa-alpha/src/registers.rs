//! Where the Alpha's state lives in the register file.

use cyclade_sim_core::Slot;

/// The integer and the floating-point register that read as zero. Their slots are never written.
pub const ZERO: u8 = 31;

/// Integer register `number`.
pub const fn integer(number: u8) -> Slot {
    Slot(number as u16)
}

/// Floating-point register `number`.
pub const fn float(number: u8) -> Slot {
    Slot(32 + number as u16)
}

/// The floating-point control register.
pub const FPCR: Slot = Slot(64);
/// The kernel's software floating-point control word, as `osf_setsysinfo` sets it.
pub const FLOAT_CONTROL: Slot = Slot(65);
/// The thread pointer: PALcode's "unique" value.
pub const UNIQUE: Slot = Slot(66);
/// The address that a locked load reserved, plus 1. Zero when the lock flag is clear, as it is after
/// every system call and signal.
pub const LOCK: Slot = Slot(67);
/// The flag that `rc` and `rs` read.
pub const INTERRUPT_FLAG: Slot = Slot(68);
/// The top of the return predictor's stack. Programs cannot see it.
pub const RETURN_STACK_TOP: Slot = Slot(69);

/// The FPCR that Linux gives a new process: round to nearest, traps disabled.
pub const INITIAL_FPCR: u64 = 0x680e_8000_0000_0000;
