//! A decoded instruction.

use super::Form;
use super::operand::{Operand, Size};
use super::operation::Operation;

/// The words of the longest instruction.
pub const MOST_WORDS: usize = 11;
pub(crate) const MOST_OPERANDS: usize = 4;

/// One instruction, with all of its extension words read.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// What it does.
    pub operation: Operation,
    /// The size of its data.
    pub size: Size,
    /// The form that it has: its mnemonic, and whether it is privileged.
    pub form: &'static Form,
    /// Its address.
    pub pc: u32,
    pub(crate) operands: [Operand; MOST_OPERANDS],
    pub(crate) words: [u16; MOST_WORDS],
    pub(crate) word_count: u8,
}

impl Instruction {
    /// Its operands, in the order of the source text.
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.form.fields.len()]
    }

    /// The words that it was decoded from.
    pub fn words(&self) -> &[u16] {
        &self.words[..self.word_count.into()]
    }

    /// Its length in bytes.
    pub fn length(&self) -> u32 {
        2 * u32::from(self.word_count)
    }

    /// The address of the instruction after it.
    pub fn next_pc(&self) -> u32 {
        self.pc.wrapping_add(self.length())
    }
}
