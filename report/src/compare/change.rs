//! A figure in the baseline and in a variant.

use serde::Serialize;

/// The cycles of one cause or function, in the baseline and in the variant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The cause's key or the function's symbol.
    pub name: String,
    /// The function's symbol in the variant, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed: Option<String>,
    /// Its cycles in each.
    pub cycles: [u64; 2],
}

/// How many more the second is than the first.
pub(super) fn growth([before, after]: [u64; 2]) -> i64 {
    after.wrapping_sub(before).cast_signed()
}

impl Change {
    /// The cycles that the variant spends on it beyond the baseline's.
    pub fn growth(&self) -> i64 {
        growth(self.cycles)
    }
}
