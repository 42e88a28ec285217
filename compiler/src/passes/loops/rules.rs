//! What suits the loops of each target. The figures are estimates.

use crate::passes::Context;
use crate::target::Families;

/// Those of one target.
pub struct Rules {
    /// The pointers and other variables that a loop can be given.
    variables: usize,
    /// The same, if it makes calls.
    saved_variables: usize,
    /// How far from a pointer an access can be, with room left for unrolling.
    pub reach: u64,
    /// The instructions of a loop that is unrolled at `-O3`. It has half as many at `-O2`.
    pub unrolled: usize,
    /// The instructions that a whole loop may become at `-O2`. It is twice as many at `-O3`.
    pub flattened: usize,
    /// The turns of each outer loop that are jammed.
    pub jammed: u32,
}

impl Rules {
    #[rustfmt::skip]
    pub fn of(context: &Context) -> Self {
        match context.target.family() {
            Families::ALPHA => Self { variables: 14, saved_variables: 3, reach: 30_000, unrolled: 96, flattened: 128, jammed: 4 },
            // Its cache holds 256 bytes.
            Families::M68K => Self { variables: 5, saved_variables: 3, reach: 30_000, unrolled: 60, flattened: 16, jammed: 2 },
            Families::SPU => Self { variables: 32, saved_variables: 12, reach: 7_000, unrolled: 96, flattened: 96, jammed: 4 },
            _ => Self { variables: 14, saved_variables: 6, reach: 1_600, unrolled: 96, flattened: 192, jammed: 4 },
        }
    }

    /// How many variables a loop can be given.
    pub fn room(&self, calls: bool) -> usize {
        if calls { self.saved_variables } else { self.variables }
    }
}
