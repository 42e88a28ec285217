//! Code as lines that assemble again.

use super::names::CHANNELS;
use super::print::{self, is_relative, number_in};
use super::relocations::{self, Half};
use crate::LOCAL_STORE;
use crate::encoding::{Field, Operand, Place, Row};
use cyclade_assembler::{Code, Line, Resolution};
use rustc_hash::FxHashMap;

/// Whether some source text assembles to `word`: it has no stray bits, and its numbers are allowed.
fn has_source(row: &Row, word: u32) -> bool {
    let feature = row.features.iter().find(|it| it.is_set(word)).map_or(0, |it| it.bit);
    let bits = row.operands_of(word).iter().try_fold(row.bits() | feature, |bits, operand| {
        let copied = |field: Field| field.insert(field.extract(word));
        let number =
            |immediate| relocations::encode(immediate, number_in(immediate, word).into()).ok();
        Some(
            bits | match *operand {
                Operand::Register(field, _) => copied(field),
                Operand::Channel | Operand::Special => copied(Field::A),
                Operand::Number(immediate) => number(immediate)?,
                Operand::Displaced(immediate) => number(immediate)? | copied(Field::A),
            },
        )
    });
    bits == Some(word)
}

/// One instruction that is being written.
struct Writer<'a, 'b, 'c> {
    code: &'c mut Code<'a, 'b>,
    row: &'static Row,
    offset: u64,
    /// The indexes of its relocations.
    relocations: &'c [usize],
    note: Option<String>,
}

impl Writer<'_, '_, '_> {
    /// The expression that would give the number in `place` its relocation, if it has one.
    fn relocated(&mut self, place: Place) -> Option<String> {
        let halves = [(None, ""), (Some(Half::High), "@h"), (Some(Half::Low), "@l")];
        let (index, suffix) = self.relocations.iter().find_map(|&index| {
            let relocation = self.code.relocations()[index];
            let (_, suffix) = halves.into_iter().find(|&(half, _)| {
                relocations::deferred(self.row, place, half).is_ok_and(|field| {
                    let is_filled = matches!(field.resolution, Resolution::Relative(_))
                        && self.code.is_local(index);
                    field.relocation == Some(relocation.kind) && !is_filled
                })
            })?;
            Some((index, suffix))
        })?;
        // Without a symbol it would be read back as a number.
        self.code.name_of(index).parse::<i64>().is_err().then(|| self.code.express(index) + suffix)
    }

    fn number(&mut self, place: Place, number: i32) -> String {
        if number == 0
            && let Some(expression) = self.relocated(place)
        {
            return expression;
        }
        let (mut distance, start) = (i64::from(number), self.code.address());
        // In an object, a call to a label would gain a relocation.
        if !is_relative(place) || start.is_none() && self.row.mnemonic == "brsl" {
            if place == Place::Absolute {
                self.note = self.code.at_address(number as u64);
            }
            return print::plain(place, number);
        }
        if let Some(pc) = start.map(|start| start.wrapping_add(self.offset) % LOCAL_STORE)
            && place == Place::Relative
        {
            distance = (pc.wrapping_add_signed(distance) % LOCAL_STORE) as i64 - pc as i64;
        }
        let (text, note) = self.code.target(self.offset, distance);
        let is_inside = !text.starts_with(".+") && !text.starts_with(".-");
        self.note = note;
        // A number is a distance too, and needs no relocation even in a call.
        if is_inside || self.row.mnemonic != "brsl" { text } else { distance.to_string() }
    }
}

pub fn lines(code: &mut Code) -> Vec<Line> {
    let mut relocations = FxHashMap::<u64, Vec<usize>>::default();
    for (index, relocation) in code.relocations().iter().enumerate() {
        relocations.entry(relocation.offset).or_default().push(index);
    }
    let range = code.range();
    let bytes = code.bytes().get(range.start as usize..range.end as usize).unwrap_or_default();
    let words = bytes.as_chunks().0.iter().map(|&bytes| u32::from_be_bytes(bytes));
    let line = |(offset, word): (u64, u32)| {
        let (text, note) = match Row::of(word) {
            Some(row) if has_source(row, word) => {
                let relocations = relocations.get(&offset).map_or(&[][..], Vec::as_slice);
                let note = channel_name(row, word);
                let mut writer = Writer { code, row, offset, relocations, note };
                (print::text(row, word, |place, number| writer.number(place, number)), writer.note)
            }
            row => (print::data(word), row.map(|row| print::text(row, word, print::plain))),
        };
        Line { offset, size: 4, text, note }
    };
    (range.start..).step_by(4).zip(words).map(line).collect()
}

fn channel_name(row: &Row, word: u32) -> Option<String> {
    let channel = row.operands.contains(&Operand::Channel).then(|| Field::A.extract(word))?;
    let (name, _) = CHANNELS.names.iter().find(|(_, number)| *number == u32::from(channel))?;
    Some((*name).to_owned())
}
