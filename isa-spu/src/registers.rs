//! Where the SPU's state lives in the register file.

use cyclade_sim_core::ir::Wide;
use cyclade_sim_core::{Registers, Slot};
use std::ops::Range;

/// The register in which calls leave their return address.
pub const LINK: u8 = 0;
/// The stack pointer.
pub const STACK: u8 = 1;

/// Register `number`. Word 0, the preferred word, is the most significant of its 128 bits.
pub const fn register(number: u8) -> Wide {
    Wide(Slot(2 * number as u16))
}

/// The floating-point status and control register, as `fscrrd` reads it.
pub const FPSCR: Wide = Wide(Slot(256));
/// The address at which `iret` resumes.
pub const SRR0: Slot = Slot(258);
/// 1 while interrupts are enabled, and otherwise 0.
pub const INTERRUPTS_ENABLED: Slot = Slot(259);
/// The branch hint, or 0 if there is none. Programs cannot see it.
pub const HINT: Slot = Slot(260);
/// The code of the last `stop`, or 0x3fff after `stopd`.
pub const STOP_CODE: Slot = Slot(261);
/// The lowest address of the stack plus [`SIGN`], or 0 if the stack is not watched. Programs cannot
/// see it.
pub const STACK_LIMIT: Slot = Slot(262);
/// The sign of a word. With it flipped, signed words compare as unsigned ones do.
pub const SIGN: u64 = 1 << 31;
/// The slots that hold the state of the channels.
pub const CHANNEL_SLOTS: Range<u16> = 272..512;

/// The four words of register `number`, preferred word first.
pub fn words(registers: &Registers, number: u8) -> [u32; 4] {
    let value = registers.wide(register(number).0);
    [96, 64, 32, 0].map(|shift| (value >> shift) as u32)
}

/// Sets the four words of register `number`, preferred word first.
pub fn set_words(registers: &mut Registers, number: u8, words: [u32; 4]) {
    let value = words.into_iter().fold(0, |value, word| value << 32 | u128::from(word));
    registers.set_wide(register(number).0, value);
}
