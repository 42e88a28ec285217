//! Every name for an instruction: those of the table, their variants and their aliases.

use crate::encoding::Field::{A, T};
use crate::encoding::Operand::{self, Number, Register};
use crate::encoding::{Immediate, Place, Role, Row};
use crate::table::TABLE;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// What a name assembles to.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    pub row: &'static Row,
    /// Its word before the operands are put in.
    pub bits: u32,
    pub operands: &'static [Operand],
}

const MOVE: &[Operand] = &[Register(T, Role::Write), Register(A, Role::Read)];
const SYSTEM_CALL: &[Operand] =
    &[MOVE[0], MOVE[1], Number(Immediate { place: Place::I7, accepted: None, usual: None })];

/// Each alias, the row that it stands for, and its operands if they are not the row's.
const ALIASES: &[(&str, &str, Option<&[Operand]>)] = &[
    ("lr", "ori", Some(MOVE)),
    ("syscall", "mtspr", Some(SYSTEM_CALL)),
    ("bit", "binz", None),
    ("bif", "biz", None),
    ("biht", "bihnz", None),
    ("bihf", "bihz", None),
];

static MNEMONICS: LazyLock<FxHashMap<String, Mnemonic>> = LazyLock::new(|| {
    let aliases = ALIASES.iter().map(|&(name, original, operands)| {
        (name, Row::named(original).expect("an alias stands for a row"), operands)
    });
    let mut mnemonics = FxHashMap::default();
    for (name, row, operands) in TABLE.iter().map(|row| (row.mnemonic, row, None)).chain(aliases) {
        let variants = row.features.iter().map(|it| (format!("{name}{}", it.suffix), it.bit));
        for (name, bit) in variants.chain([(name.to_owned(), 0)]) {
            let bits = row.bits() | bit;
            let operands = operands.unwrap_or_else(|| row.operands_of(bits));
            mnemonics.insert(name, Mnemonic { row, bits, operands });
        }
    }
    mnemonics
});

pub fn find(name: &str) -> Option<Mnemonic> {
    MNEMONICS.get(name).copied()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    MNEMONICS.keys().map(String::as_str)
}
