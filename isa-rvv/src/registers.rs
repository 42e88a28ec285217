//! Where the state of a hart lives in the register file.

use cyclade_sim_core::Slot;

/// Integer register `number`. On RV32 it holds its value sign-extended. Slot 0 is never written.
pub const fn integer(number: u8) -> Slot {
    Slot(number as u16)
}

/// Floating-point register `number`. Narrower values are NaN-boxed to 64 bits.
pub const fn float(number: u8) -> Slot {
    Slot(32 + number as u16)
}

/// The accrued floating-point exceptions.
pub const FFLAGS: Slot = Slot(64);
/// The dynamic rounding mode.
pub const FRM: Slot = Slot(65);
/// The fixed-point saturation flag.
pub const VXSAT: Slot = Slot(66);
/// The element at which the next vector instruction starts.
pub const VSTART: Slot = Slot(67);
/// The vector length.
pub const VL: Slot = Slot(68);
/// The low eight bits of `vtype`, or [`VILL`].
pub const VTYPE: Slot = Slot(69);
/// The fixed-point rounding mode.
pub const VXRM: Slot = Slot(70);
/// The address that `lr` reserved, plus 1. Zero when there is no reservation.
pub const RESERVATION: Slot = Slot(71);
/// The privilege mode: [`USER`] or [`MACHINE`].
pub const PRIVILEGE: Slot = Slot(72);
/// The machine status. With its [`FS`] or [`VS`] field zero, that unit is off.
pub const MSTATUS: Slot = Slot(73);
/// The machine's trap vector.
pub const MTVEC: Slot = Slot(74);
/// The address of the instruction that trapped to machine mode.
pub const MEPC: Slot = Slot(75);
/// The cause of that trap.
pub const MCAUSE: Slot = Slot(76);
/// Its address or instruction.
pub const MTVAL: Slot = Slot(77);
/// Two slots that are not zero only while the host's arithmetic may stand in for the guest's: the
/// unit is on, [`FRM`] is nearest and [`FFLAGS`] has inexact. Whatever ends that must zero both.
pub const QUICK_FLOAT: [Slot; 2] = [Slot(78), Slot(79)];
/// The first of the slots for other control registers.
pub const OTHER_CSRS: Slot = Slot(80);
/// The first of the slots for the predictors. Programs cannot see them.
pub const PREDICTORS: Slot = Slot(112);
/// The start of v0. The 32 vector registers follow each other without gaps, whatever VLEN is.
pub const VECTORS: Slot = Slot(128);
/// The start of the room in which vector instructions prepare operands. Programs cannot see them.
pub const VECTOR_STAGING: Slot = VECTORS.plus(32 * (4096 / 64));

/// The value of [`VTYPE`] when the vector type is illegal, on RV32 too.
pub const VILL: u64 = 1 << 63;
/// User mode.
pub const USER: u64 = 0;
/// Machine mode.
pub const MACHINE: u64 = 3;
/// The floating-point unit's field of [`MSTATUS`].
pub const FS: u64 = 3 << 13;
/// The vector unit's field of [`MSTATUS`].
pub const VS: u64 = 3 << 9;

/// The other fields of [`MSTATUS`].
pub mod status {
    /// Interrupts are enabled.
    pub const MIE: u64 = 1 << 3;
    /// They were before the last trap.
    pub const MPIE: u64 = 1 << 7;
    /// The lowest bit of [`MPP`].
    pub const MPP_SHIFT: u64 = 11;
    /// The privilege mode before the last trap.
    pub const MPP: u64 = 3 << MPP_SHIFT;
    /// On RV64: user mode has 64 bits too.
    pub const UXL: u64 = 2 << 32;
}
