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
}

impl Rules {
    pub fn of(context: &Context) -> Self {
        match context.target.family() {
            Families::ALPHA => Self { variables: 14, saved_variables: 3, reach: 30_000 },
            Families::M68K => Self { variables: 5, saved_variables: 3, reach: 30_000 },
            Families::SPU => Self { variables: 32, saved_variables: 12, reach: 7_000 },
            _ => Self { variables: 14, saved_variables: 6, reach: 1_600 },
        }
    }

    /// How many variables a loop can be given.
    pub fn room(&self, calls: bool) -> usize {
        if calls { self.saved_variables } else { self.variables }
    }
}
