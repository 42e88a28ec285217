//! The one table of the numbers that `-fNAME=N` sets.

use crate::target::Families;
use std::ops::RangeInclusive;

/// A number that a pass heeds. If it is not given, the pass chooses.
pub struct Number {
    /// What `-f` calls it. A pass may have the same name.
    pub name: &'static str,
    /// What it means.
    pub description: &'static str,
    /// The least and the most that it can be.
    pub range: RangeInclusive<u32>,
    /// Whether it must be a power of two.
    pub is_power_of_two: bool,
    /// The targets that heed it.
    pub families: Families,
}

impl Number {
    /// All that it can be, in order.
    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.range.clone().filter(|value| !self.is_power_of_two || value.is_power_of_two())
    }
}

/// Every number.
#[rustfmt::skip]
pub static NUMBERS: &[Number] = &[
    Number { name: "unroll", range: 1..=16, is_power_of_two: false, families: Families::all(), description: "the turns of an inner loop that are done at a time" },
    Number { name: "jam", range: 1..=8, is_power_of_two: false, families: Families::all(), description: "the turns of each outer loop that are jammed" },
    Number { name: "lmul", range: 1..=8, is_power_of_two: true, families: Families::RISCV, description: "the vector registers in a group of a loop's widest lanes, if there are enough; the loop is then vectorised whether that pays or not" },
    Number { name: "inline", range: 1..=512, is_power_of_two: true, families: Families::all(), description: "the instructions that inlining may add to a call outside loops" },
    Number { name: "if-convert", range: 0..=24, is_power_of_two: false, families: Families::ALPHA.union(Families::SPU), description: "the instructions that are worth running to avoid a branch" },
    Number { name: "jump-tables", range: 2..=64, is_power_of_two: true, families: Families::all(), description: "the fewest cases of a switch that a table of jumps is made for" },
    Number { name: "pipeline", range: 1..=12, is_power_of_two: false, families: Families::M68K.complement(), description: "the most turns of a loop that overlap" },
    Number { name: "duplicate-tails", range: 0..=32, is_power_of_two: false, families: Families::all(), description: "the most instructions that are copied to save a jump" },
    Number { name: "align-functions", range: 1..=128, is_power_of_two: true, families: Families::all(), description: "the bytes that functions are aligned to, if the target needs no more" },
    Number { name: "align-loops", range: 1..=128, is_power_of_two: true, families: Families::all(), description: "the bytes that loops are aligned to" },
    Number { name: "align-jumps", range: 1..=128, is_power_of_two: true, families: Families::all(), description: "the bytes that the targets of jumps are aligned to" },
    Number { name: "padding", range: 0..=8, is_power_of_two: false, families: Families::ALPHA.union(Families::SPU), description: "the instructions of padding that are worth one cycle in each call" },
];
