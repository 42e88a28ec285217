//! Finds the row of an instruction word.

use crate::encoding::{Row, Word};
use crate::table::TABLE;
use std::sync::LazyLock;

impl Row {
    /// The first row that matches `word`.
    pub fn of(word: Word) -> Option<&'static Self> {
        static BY_OPCODE: LazyLock<[Vec<&Row>; 64]> = LazyLock::new(|| {
            let mut rows = [const { Vec::new() }; 64];
            TABLE.iter().for_each(|row| rows[row.pattern.bits as usize >> 26].push(row));
            rows
        });
        BY_OPCODE[word.0 as usize >> 26].iter().copied().find(|row| row.pattern.matches(word))
    }
}
