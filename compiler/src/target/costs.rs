//! What the passes over the SSA form weigh against each other.

use super::Families;

/// Estimated costs on a target, in additions.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// The work that is worth doing to be rid of a branch that is hard to predict.
    pub branch: u32,
    /// A select.
    pub select: u32,
    /// A multiplication of 32 bits, with its constant.
    pub multiply: u32,
    /// The same, of 64 bits.
    pub long_multiply: u32,
    /// A shift by a constant.
    pub shift: u32,
    /// Whether one instruction adds to or subtracts from a value times 4 or 8.
    pub scales: bool,
    /// Whether a byte is stored by reading and writing the word around it.
    pub rewrites_words: bool,
    /// The fewest cases for which a jump through a table beats a tree of branches.
    pub table_cases: u32,
}

impl Costs {
    #[rustfmt::skip]
    pub(crate) fn of(family: Families) -> Self {
        match family {
            Families::ALPHA => Self { branch: 7, select: 1, multiply: 7, long_multiply: 10, shift: 1, scales: true, rewrites_words: false, table_cases: 8 },
            Families::M68K => Self { branch: 0, select: 4, multiply: 18, long_multiply: 18, shift: 2, scales: false, rewrites_words: false, table_cases: 5 },
            Families::SPU => Self { branch: 16, select: 2, multiply: 6, long_multiply: 12, shift: 1, scales: false, rewrites_words: false, table_cases: 5 },
            _ => Self { branch: 6, select: 2, multiply: 3, long_multiply: 4, shift: 1, scales: false, rewrites_words: false, table_cases: 5 },
        }
    }
}
