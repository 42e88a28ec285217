//! Every instruction: its encoding, mnemonic, sizes, operands and operation.
//!
//! A *row* is written for each layout of operands. It stands for one [`Form`] for each of its sizes
//! and conditions. The decoder, the assembler and the disassembler all work from the forms. Where
//! patterns overlap, the first wins.

mod float;
mod integer;
mod row;
mod system;

use crate::encoding::Form;
use std::sync::LazyLock;

/// Every form.
pub fn forms() -> &'static [Form] {
    static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
        let mut forms = Vec::with_capacity(1200);
        let rows = integer::ROWS.iter().copied().chain(system::rows()).chain(float::rows());
        rows.for_each(|row| row.expand(&mut forms));
        forms
    });
    &FORMS
}
