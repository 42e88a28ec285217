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
];
