//! Every way to write one machine instruction, gathered from the tables by mnemonic.

use super::aliases::{self, Argument};
use super::expansions::{self, Expansion};
use crate::encoding::{Bank, Class, Field, Immediate, Instruction, Operand, Role, Row};
use crate::table::{COMPRESSED, Compressed, rows};
use crate::{Extensions, Xlen};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// One way to write one machine instruction.
#[derive(Clone, Debug)]
pub struct Form {
    pub mnemonic: &'static str,
    /// The row of the instruction, or of the one that it is short for.
    pub row: &'static Row,
    /// Its row, if it is written as a compressed instruction.
    pub compressed: Option<&'static Compressed>,
    /// The word, with zero in the operands that are written.
    pub template: u32,
    pub operands: Vec<Operand>,
    /// Operands that are not written, each after the one whose value it repeats.
    repeats: Vec<(Operand, Operand)>,
    pub needs: Extensions,
    only: Option<Xlen>,
}

/// All that one mnemonic can mean. The forms are tried first.
#[derive(Default)]
pub struct Mnemonic {
    pub forms: Vec<Form>,
    pub expansion: Option<Expansion>,
}

impl Form {
    /// The form that a row gives.
    pub fn of_row(row: &'static Row) -> Self {
        Self {
            mnemonic: &row.mnemonic,
            row,
            compressed: None,
            template: without(row.bits, &row.operands),
            operands: row.operands.to_vec(),
            repeats: Vec::new(),
            needs: row.extensions,
            only: row.only,
        }
    }

    pub fn of_compressed(short: &'static Compressed) -> Self {
        let full = Instruction::decode(short.template, short.only.unwrap_or(Xlen::Rv64));
        let row = full.expect("a compressed instruction stands for a full one").row;
        Self {
            mnemonic: short.mnemonic,
            compressed: Some(short),
            template: without(short.template, short.operands),
            operands: short.operands.to_vec(),
            needs: row.extensions | short.extension | Extensions::C,
            only: short.only,
            ..Self::of_row(row)
        }
    }

    /// This form under another name, with `arguments` for its operands. It keeps any further ones.
    fn alias(&self, mnemonic: &'static str, arguments: &[Argument]) -> Self {
        let mut targets = self.operands.clone();
        if let [_, Operand::Memory(offset)] = targets[..]
            && arguments.len() == 3
        {
            let base = Operand::Register(Bank::Integer, Field::Rs1, Role::Read);
            targets.splice(1.., [Operand::Number(offset), base]);
        }
        let mut form = Self { mnemonic, ..self.clone() };
        let mut written = std::collections::BTreeMap::new();
        for (&target, argument) in targets.iter().zip(arguments) {
            match *argument {
                Argument::Is(value) => form.template |= target.bits_for(value).expect("it fits"),
                Argument::Written(index) => match *written.entry(index).or_insert(target) {
                    first if first != target => form.repeats.push((first, target)),
                    _ => {}
                },
            }
        }
        form.operands = written.into_values().chain(targets.drain(arguments.len()..)).collect();
        form
    }

    pub fn exists_at(&self, xlen: Xlen) -> bool {
        self.only.is_none_or(|only| only == xlen)
    }

    /// The word in which the written operands have these `bits`.
    pub fn word(&self, bits: u32) -> u32 {
        let repeat = |(from, to): &(Operand, Operand)| to.bits_for(from.value_in(bits));
        self.repeats.iter().filter_map(repeat).fold(self.template | bits, |word, more| word | more)
    }

    /// Whether it can be written so as to give `word`.
    pub fn expresses(&self, word: u32) -> bool {
        self.word(word ^ without(word, &self.operands)) == word
    }

    /// How it is written, with names in place of the operands.
    pub fn usage(&self) -> String {
        let name = |operand: &Operand| match *operand {
            Operand::Register(bank, field, role) => {
                let letter = match bank {
                    Bank::Integer => 'r',
                    Bank::Float => 'f',
                    Bank::Vector(_) => 'v',
                };
                let suffix = match (field, role) {
                    (Field::Rd, Role::Write | Role::Update) => "d",
                    (Field::Rs1, _) => "s1",
                    (Field::Rs2, _) => "s2",
                    (Field::Rs3 | Field::Rd, _) => "s3",
                };
                format!(", {letter}{suffix}")
            }
            other => String::from(match other {
                Operand::Number(Immediate::Shift(_)) => ", amount",
                Operand::Target(_) => ", label",
                Operand::Memory(_) => ", offset(rs1)",
                Operand::Base => ", (rs1)",
                Operand::Csr => ", csr",
                Operand::Rounding(_) if self.has_fixed_rounding() => ", rtz",
                Operand::Rounding(_) => "[, rounding]",
                Operand::FenceSet(_) => ", iorw",
                Operand::VectorType(_) => ", e32, m1, ta, ma",
                Operand::Mask => "[, v0.t]",
                Operand::Carry => ", v0",
                _ => ", number",
            }),
        };
        let operands: String = self.operands.iter().map(name).collect();
        format!("{}{}", self.mnemonic, operands.trim_start_matches(','))
    }

    /// Whether the rounding mode, if it is an operand, must be the row's own.
    pub fn has_fixed_rounding(&self) -> bool {
        Operand::Rounding(0).part_of(self.row.mask) != 0
    }
}

/// `word`, with zero in these operands.
fn without(word: u32, operands: &[Operand]) -> u32 {
    operands.iter().fold(word, |word, operand| word & !operand.part_of(word))
}

struct Index {
    mnemonics: FxHashMap<&'static str, Mnemonic>,
    /// For the mnemonic of a row, the aliases that a disassembly prefers to it, the best first.
    preferred: FxHashMap<&'static str, Vec<Form>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut mnemonics = FxHashMap::<_, Mnemonic>::default();
    let mut preferred = FxHashMap::<_, Vec<_>>::default();
    for form in rows().map(Form::of_row).chain(COMPRESSED.iter().map(Form::of_compressed)) {
        let mnemonic = mnemonics.entry(form.mnemonic).or_default();
        let is_access = matches!(form.row.class, Class::Load(_) | Class::Store(_));
        if is_access && form.compressed.is_none() {
            mnemonic.expansion = Some(expansions::access_symbol);
        }
        mnemonic.forms.push(form);
    }
    for (table, is_preferred) in [(aliases::PREFERRED, true), (aliases::ACCEPTED, false)] {
        for &(name, original, arguments) in table {
            let own = mnemonics[original].forms.iter().filter(|form| form.row.mnemonic == original);
            let forms: Vec<_> = own
                .filter(|form| *form.operands == *form.row.operands)
                .map(|form| form.alias(name, arguments))
                .collect();
            if is_preferred {
                preferred.entry(original).or_default().extend(forms.iter().cloned());
            }
            mnemonics.entry(name).or_default().forms.extend(forms);
        }
    }
    for &(names, expansion) in expansions::EXPANSIONS {
        names
            .iter()
            .for_each(|name| mnemonics.entry(name).or_default().expansion = Some(expansion));
    }
    Index { mnemonics, preferred }
});

pub fn find(name: &str) -> Option<&'static Mnemonic> {
    INDEX.mnemonics.get(name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    INDEX.mnemonics.keys().copied()
}

/// The aliases to show in place of `row`, the best first.
pub fn preferred(row: &Row) -> &'static [Form] {
    INDEX.preferred.get(&*row.mnemonic).map_or(&[], Vec::as_slice)
}
