//! The unit's registers. FPSR is kept a field to a slot, so that each can be written alone.

use super::calculation::DEFAULT_NAN;
use super::natural::join;
use crate::registers::FPU;
use cyclade_float::Bits;
use cyclade_sim_core::{Registers, Slot};

const FIRST: Slot = Slot(FPU.start);

/// The significand of `FPn`.
#[inline(always)]
pub(crate) fn significand(number: u8) -> Slot {
    FIRST.plus(2 * u16::from(number % 8))
}

/// The sign and exponent of `FPn`.
#[inline(always)]
pub(crate) fn head(number: u8) -> Slot {
    significand(number).plus(1)
}

pub(crate) const CONTROL: Slot = FIRST.plus(16);
/// 1 once any instruction has run since a reset, so that FSAVE has more than a null frame to write.
pub(crate) const IN_USE: Slot = FIRST.plus(17);
pub(crate) const INSTRUCTION_ADDRESS: Slot = FIRST.plus(18);
pub(crate) const CODES: Slot = FIRST.plus(19);
pub(crate) const QUOTIENT: Slot = FIRST.plus(20);
pub(crate) const EXCEPTIONS: Slot = FIRST.plus(21);
pub(crate) const ACCRUED: Slot = FIRST.plus(22);
/// Where a helper leaves the part of its result above the 64 bits that it returns.
pub(crate) const RESULT_HIGH: Slot = FIRST.plus(23);
/// Where FSINCOS leaves its cosine, in two slots.
pub(crate) const COSINE: Slot = FIRST.plus(24);
pub(crate) const END: Slot = FIRST.plus(26);

/// The bits of a control register that one slot holds, shifted down.
pub(crate) struct Field {
    pub slot: Slot,
    pub shift: u64,
    pub mask: u64,
}

/// FPCR, FPSR and FPIAR. Bits that are in no field read as zero.
pub(crate) const CONTROL_REGISTERS: [&[Field]; 3] = [
    &[Field { slot: CONTROL, shift: 0, mask: 0xfff0 }],
    &[
        Field { slot: CODES, shift: 24, mask: 0x0f },
        Field { slot: QUOTIENT, shift: 16, mask: 0xff },
        Field { slot: EXCEPTIONS, shift: 8, mask: 0xff },
        Field { slot: ACCRUED, shift: 0, mask: 0xf8 },
    ],
    &[Field { slot: INSTRUCTION_ADDRESS, shift: 0, mask: 0xffff_ffff }],
];

/// An extended number as memory holds it, with 16 unused bits after the exponent.
#[inline(always)]
pub(crate) fn to_image(bits: Bits) -> u128 {
    join((bits >> 64 << 16) as u64, bits as u64)
}

/// What the user can see of the floating-point unit, for signal frames and debuggers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// FP0 to FP7, as FMOVEM stores them.
    pub data: [[u8; 12]; 8],
    /// FPCR.
    pub control: u32,
    /// FPSR.
    pub status: u32,
    /// FPIAR.
    pub instruction_address: u32,
}

impl State {
    /// The present state.
    pub fn of(registers: &Registers) -> Self {
        let [control, status, instruction_address] = CONTROL_REGISTERS.map(|fields| {
            fields.iter().map(|field| (registers[field.slot] << field.shift) as u32).sum()
        });
        let data = std::array::from_fn(|number| read_image(registers, number as u8));
        Self { data, control, status, instruction_address }
    }

    /// Makes this the present state.
    pub fn restore(&self, registers: &mut Registers) {
        let values = [self.control, self.status, self.instruction_address];
        for (fields, value) in CONTROL_REGISTERS.into_iter().zip(values) {
            for field in fields {
                registers[field.slot] = u64::from(value) >> field.shift & field.mask;
            }
        }
        (0..).zip(self.data).for_each(|(number, image)| write_image(registers, number, image));
    }
}

/// `FPn`, as FMOVEM stores it.
pub(crate) fn read_image(registers: &Registers, number: u8) -> [u8; 12] {
    let [_, _, _, _, image @ ..] = to_image(registers.wide(significand(number))).to_be_bytes();
    image
}

/// Sets `FPn` as FMOVEM does, to any bits at all.
pub(crate) fn write_image(registers: &mut Registers, number: u8, image: [u8; 12]) {
    let [first, second, _, _, rest @ ..] = image;
    registers[head(number)] = u16::from_be_bytes([first, second]).into();
    registers[significand(number)] = u64::from_be_bytes(rest);
}

/// Resets the floating-point unit: NaNs in the data registers, and zeros in the rest.
pub fn reset(registers: &mut Registers) {
    registers.0[CONTROL.index()..END.index()].fill(0);
    (0..8).for_each(|number| registers.set_wide(significand(number), DEFAULT_NAN));
}
