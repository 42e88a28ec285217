//! Random instructions of the 68020, and values that often make addresses in one window of memory.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclade_isa_m68k::decode::{Model, decode};
use cyclade_isa_m68k::encoding::{Availability, Form, Instruction};
use cyclade_isa_m68k::table;
use fastrand::Rng;

use crate::random::operands::{integer, pick};

/// Where pointers point. It is low enough for short absolute addresses.
pub const WINDOW: Range<u32> = 0x4f00..0x5000;

/// Some of the 68020's forms, grouped so that every mnemonic is as likely as any other.
pub struct Forms(Vec<Vec<&'static Form>>);

impl Forms {
    /// The forms that are `wanted`.
    pub fn new(wanted: impl Fn(&Form) -> bool) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let exists =
            |form: &Form| matches!(form.availability, Availability::Both | Availability::M68020);
        for form in table::forms().iter().filter(|form| exists(form) && wanted(form)) {
            groups.entry((form.stem, form.privileged)).or_default().push(form);
        }
        // MOVE has far more pairs of modes than anything else.
        let moves = groups.get(&("move", false)).cloned();
        Self(groups.into_values().chain(std::iter::repeat_n(moves, 7).flatten()).collect())
    }

    /// One of them.
    pub fn pick(&self, rng: &mut Rng) -> &'static Form {
        let group = &self.0[rng.usize(..self.0.len())];
        pick(rng, group)
    }
}

/// Whether a form is for the FPU.
pub fn is_float(form: &Form) -> bool {
    form.bits as u16 >> 12 == 0xf
}

/// An instruction of `form` at `pc`.
pub fn instruction(rng: &mut Rng, form: &'static Form, pc: u32) -> Instruction {
    loop {
        let opcode = form.bits | rng.u64(..) & !form.mask;
        if let Some(instruction) = extend(rng, form, opcode, pc) {
            return instruction;
        }
    }
}

/// Gives `opcode` random extension words, if that makes an instruction of `form`.
pub fn extend(rng: &mut Rng, form: &'static Form, opcode: u64, pc: u32) -> Option<Instruction> {
    let mut opcode = (0..form.opcode_words).map(|position| (opcode >> (16 * position)) as u16);
    let next = || Ok::<_, ()>(opcode.next().unwrap_or_else(|| extension_word(rng)));
    decode(Model::M68020, pc, next).ok()?.ok().filter(|found| std::ptr::eq(found.form, form))
}

fn extension_word(rng: &mut Rng) -> u16 {
    match rng.u8(..10) {
        0 | 1 => pick(rng, &[0, 0, 0xffff]),
        2 | 3 => rng.i16(-80..16) as u16,
        4 => pointer(rng) as u16,
        // An index word in the full format.
        5..=7 => rng.u16(..) & 0xfec7 | 0x100 | rng.u16(1..4) << 4,
        _ => integer(rng) as u16,
    }
}

/// An address in the window, more often aligned than not.
pub fn pointer(rng: &mut Rng) -> u32 {
    rng.u32(WINDOW) & pick(rng, &[!3, !3, !1, !0])
}

/// What a register or a long word of memory holds.
pub fn value(rng: &mut Rng) -> u32 {
    match rng.u8(..8) {
        0..=2 => pointer(rng),
        3 => rng.i32(-12..36) as u32,
        // An index of a word, or two valid decimal digits.
        4 => rng.u32(..) << 16 | rng.u32(..10) << 4 | rng.u32(..10),
        _ => integer(rng) as u32,
    }
}

/// The bytes of an instruction.
pub fn bytes(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// Contents for `length` bytes of memory.
pub fn contents(rng: &mut Rng, length: usize) -> Vec<u8> {
    (0..length / 4).flat_map(|_| value(rng).to_be_bytes()).collect()
}
