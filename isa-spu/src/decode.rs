//! Finds the row of an instruction word, or of a mnemonic.

use crate::encoding::Row;
use crate::table::TABLE;
use std::sync::LazyLock;

impl Row {
    /// The row of an instruction word.
    pub fn of(word: u32) -> Option<&'static Self> {
        static BY_TOP_BITS: LazyLock<Vec<Option<&Row>>> = LazyLock::new(|| {
            let mut rows = vec![None; 1 << 11];
            for row in TABLE {
                let spread = 1 << (11 - row.format.opcode_bits());
                rows[(row.bits() >> 21) as usize..][..spread].fill(Some(row));
            }
            rows
        });
        BY_TOP_BITS[(word >> 21) as usize]
    }

    /// The row with this mnemonic.
    pub fn named(mnemonic: &str) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.mnemonic == mnemonic)
    }
}
