//! Reads an instruction of either length, and finds its row.

use crate::encoding::{Instruction, Row};
use crate::table::{Compressed, scalar};
use crate::{Extensions, Xlen, vector};
use cyclade_sim_core::{Fetcher, MemoryFault};
use std::sync::LazyLock;

impl Instruction {
    /// The instruction of 32 bits that `word` is, whichever extension it needs.
    pub fn decode(word: u32, xlen: Xlen) -> Option<Self> {
        fn by_opcode(rows: &'static [Row]) -> [Vec<&'static Row>; 128] {
            let mut groups = [const { Vec::new() }; 128];
            rows.iter().for_each(|row| groups[row.bits as usize % 128].push(row));
            groups
        }
        // Apart, so that a scalar program never builds the vector table.
        static SCALAR: LazyLock<[Vec<&Row>; 128]> = LazyLock::new(|| by_opcode(scalar::rows()));
        static VECTOR: LazyLock<[Vec<&Row>; 128]> = LazyLock::new(|| by_opcode(vector::rows()));
        let find = |groups: &[Vec<&'static Row>; 128]| {
            let mut group = groups[word as usize % 128].iter().copied();
            group
                .find(|row| word & row.mask == row.bits && row.only.is_none_or(|only| only == xlen))
        };
        Some(Self { word, length: 4, row: find(&SCALAR).or_else(|| find(&VECTOR))? })
    }
}

/// What lies at an address.
#[derive(Clone, Copy, Debug)]
pub struct Fetched {
    /// As in memory: only 16 of them if it is compressed.
    pub bits: u32,
    /// 2 or 4.
    pub length: u8,
    /// What it means, unless it is no instruction in any extension.
    pub instruction: Option<Instruction>,
    /// All the extensions that it needs.
    pub needs: Extensions,
}

impl Fetched {
    /// The instruction that starts in the low half of `bits`.
    pub fn decode(bits: u32, xlen: Xlen) -> Self {
        let (bits, length, word, encoding) = if is_compressed(bits) {
            let (row, word) = Compressed::decode(bits as u16, xlen).unzip();
            (bits & 0xffff, 2, word, row.map(|row| row.extension | Extensions::C))
        } else {
            (bits, 4, Some(bits), None)
        };
        let instruction = word
            .and_then(|word| Instruction::decode(word, xlen))
            .map(|instruction| Instruction { length, ..instruction });
        let needs = instruction.map(|instruction| instruction.row.extensions).into_iter();
        Self { bits, length, instruction, needs: needs.chain(encoding).collect() }
    }
}

/// Whether the instruction that starts in the low bits is of 16 bits.
pub fn is_compressed(bits: u32) -> bool {
    bits & 3 != 3
}

/// Reads one instruction. It is made of 16-bit parcels, and is aligned only to those.
pub fn fetch(code: &mut Fetcher, xlen: Xlen) -> Result<Fetched, MemoryFault> {
    let mut bits = u32::from(u16::from_le_bytes(code.take()?));
    if !is_compressed(bits) {
        bits |= u32::from(u16::from_le_bytes(code.take()?)) << 16;
    }
    Ok(Fetched::decode(bits, xlen))
}
