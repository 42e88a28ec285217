//! Gives a decoder the bytes of code.

use crate::{Intent, Memory, MemoryFault, Refusal};
use std::ops::Range;

/// Reads one instruction's bytes, and notes which bytes its decoding depends on.
pub struct Fetcher<'a> {
    memory: &'a Memory,
    pub(crate) bytes: Range<u64>,
    pub(crate) consulted: Range<u64>,
}

impl<'a> Fetcher<'a> {
    /// How far from its address a decoder may look, in either direction.
    pub const REACH: u64 = 32;

    /// A fetcher for the instruction at `pc`.
    pub fn new(memory: &'a Memory, pc: u64) -> Self {
        Self { memory, bytes: pc..pc, consulted: pc..pc }
    }

    /// The instruction's address.
    pub fn pc(&self) -> u64 {
        self.bytes.start
    }

    /// The address after the bytes that have been read.
    pub fn end(&self) -> u64 {
        self.bytes.end
    }

    /// The instruction's next `N` bytes, which must be aligned to `N`.
    pub fn take<const N: usize>(&mut self) -> Result<[u8; N], MemoryFault> {
        let address = self.bytes.end;
        if !address.is_multiple_of(N as u64) {
            let refusal = Refusal::Misaligned;
            return Err(MemoryFault { address, intent: Intent::Execute, refusal });
        }
        let bytes = self.neighbours(address)?;
        self.bytes.end += N as u64;
        Ok(bytes)
    }

    /// `N` bytes of nearby code that affect how the instruction is timed.
    pub fn neighbours<const N: usize>(&mut self, address: u64) -> Result<[u8; N], MemoryFault> {
        let bytes = self.memory.code(address, N as u64)?;
        let end = address + N as u64;
        debug_assert!(address.abs_diff(self.pc()).max(end.abs_diff(self.pc())) <= Self::REACH);
        self.consulted = self.consulted.start.min(address)..self.consulted.end.max(end);
        Ok(std::array::from_fn(|index| bytes[index]))
    }
}
