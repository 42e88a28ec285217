//! An instruction as text, in GNU syntax.

use super::arguments::{Argument, Values};
use super::encode::decode;
use super::forms::{Form, qualified, usual};
use crate::encoding::{Bank, Operand, Row, Word};

/// The instruction `word` at address `pc`, with its target as an address.
pub fn instruction_text(word: Word, pc: u64) -> String {
    let Some(decoded) = Decoded::of(word) else {
        return format!(".long {:#010x}", word.0);
    };
    decoded.text(false, |operand, number| match operand {
        Operand::Target | Operand::TargetHint => {
            format!("{:#x}", pc.wrapping_add_signed(4 + number))
        }
        _ => number.to_string(),
    })
}

/// An instruction and its operands.
pub struct Decoded {
    pub row: &'static Row,
    qualifiers: u8,
    arguments: Values,
    /// Whether its text assembles to the same word: the bits that mean nothing are as usual.
    pub is_canonical: bool,
}

impl Decoded {
    pub fn of(word: Word) -> Option<Self> {
        let row = Row::of(word)?;
        let (qualifiers, arguments) =
            (row.pattern.qualifiers.map_or(0, |_| word.qualifiers()), decode(row, word));
        let again = Form::plain(row, qualifiers)
            .encode(&arguments)
            .ok()
            .and_then(|encoded| encoded.settled().ok());
        Some(Self {
            row,
            qualifiers,
            arguments,
            is_canonical: again.is_some_and(|encoded| encoded.word == word.0),
        })
    }

    /// Whether it has `operand`, with a value of zero.
    pub fn is_empty(&self, operand: Operand) -> bool {
        let argument = self
            .row
            .operands
            .iter()
            .position(|&own| own == operand)
            .map(|index| self.arguments[index]);
        argument.and_then(Argument::address).is_some_and(|(value, _)| value.as_number() == Some(0))
    }

    /// Its text, with its value as `value` writes it. An alias may hide the value, unless `shows_value`.
    pub fn text(&self, shows_value: bool, mut value: impl FnMut(Operand, i64) -> String) -> String {
        let (mut name, mut operands) = usual(self.row, &self.arguments);
        if shows_value
            && operands
                .iter()
                .all(|(_, argument)| !matches!(argument, Argument::Memory(..) | Argument::Value(_)))
        {
            (name, operands) = (
                self.row.mnemonic,
                self.row.operands.iter().copied().zip(self.arguments.clone()).collect(),
            );
        }
        let mut text =
            qualified(name, self.row, self.qualifiers).expect("the row allows its qualifiers");
        for (index, (operand, argument)) in operands.into_iter().enumerate() {
            let number =
                argument.address().and_then(|(value, _)| value.as_number()).unwrap_or_default();
            text += if index == 0 { " " } else { ", " };
            text += &match argument {
                Argument::Register(Bank::Integer, register) => format!("${register}"),
                Argument::Register(Bank::Float, register) => format!("$f{register}"),
                Argument::Base(base) => format!("(${base})"),
                Argument::Memory(_, base) => format!("{}(${base})", value(operand, number)),
                _ if operand == Operand::PalFunction => format!("{number:#x}"),
                Argument::Value(_) | Argument::Either(..) => value(operand, number),
            };
        }
        text
    }
}
