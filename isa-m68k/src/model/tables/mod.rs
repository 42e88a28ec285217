//! The manuals' tables: section 8.2 of the MC68020's, 11.6 of the MC68030's and 8.5 of the FPU's.

pub mod addresses;
pub mod float;
pub mod operations;

use super::timing::Part;
use crate::decode::Model;

/// The same row in both processors' tables.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The 68020's best, cache and worst cases.
    m68020: [u16; 3],
    /// The 68030's head, tail, cache case and no-cache case.
    m68030: [u16; 4],
    reads: u8,
    writes: u8,
}

impl Row {
    /// Its figures for one processor, with operands of `size` bytes.
    pub fn part(self, model: Model, size: u8) -> Part {
        let Self { m68020: [best, cache, worst], m68030, reads, writes } = self;
        let [head, tail, clocks, worst] = match model {
            Model::M68030 => m68030,
            // What overlap saves in the best case is a head. The manual gives no tails: a write
            // leaves the 68030's, and the clock by which the bus cycle is longer.
            Model::M68020 if writes > 0 => [cache - best, m68030[1] + 1, cache, worst],
            Model::M68020 => [cache - best, 0, cache, worst],
        };
        Part { clocks, head, tail, worst, reads, writes, size, ..Part::default() }
    }
}
