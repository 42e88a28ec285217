//! Code as lines that assemble again, with relocations written as symbols.

use super::print::{self, Marks, Name, Number};
use super::relocations;
use crate::decode::decode_any;
use crate::encoding::operand::{Memory, Operand};
use crate::encoding::{Availability, Instruction, encode};
use cyclade_assembler::{Code, Line};
use rustc_hash::FxHashMap;

const MARKS: Marks = Marks { register: "%", hexadecimal: "0x" };

pub fn lines(code: &mut Code) -> Vec<Line> {
    let relocations = code.relocations().iter().enumerate();
    let by_offset: FxHashMap<_, _> = relocations.map(|(index, it)| (it.offset, index)).collect();
    let (mut lines, mut offset, end) = (Vec::new(), code.range().start, code.range().end);
    while offset + 2 <= end {
        let bytes = &code.bytes()[offset as usize..end as usize];
        let mut words = bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
        let pc = code.address().unwrap_or(0).wrapping_add(offset) as u32;
        let decoded = decode_any(pc, || words.next().ok_or(())).ok().and_then(Result::ok);
        // What runs into a symbol is data.
        let is_whole = |instruction: &Instruction| {
            (2..instruction.length())
                .step_by(2)
                .all(|within| !code.has_symbol(offset, within.into()))
        };
        let line = match decoded.filter(is_whole) {
            Some(instruction) if can_be_written(&instruction) => {
                line(code, offset, &instruction, &by_offset)
            }
            Some(instruction) => Line {
                note: Some(print::instruction_text(&instruction)),
                ..raw(offset, &bytes[..instruction.length() as usize])
            },
            None => raw(offset, &bytes[..2]),
        };
        offset += line.size;
        lines.push(line);
    }
    lines
}

fn raw(offset: u64, bytes: &[u8]) -> Line {
    let words =
        bytes.as_chunks().0.iter().map(|&word| format!("{:#06x}", u16::from_be_bytes(word)));
    let text = format!(".word {}", words.collect::<Vec<_>>().join(","));
    Line { offset, size: bytes.len() as u64, text, note: None }
}

/// Whether the text of `instruction` says all that its words do, for a processor that is modelled.
fn can_be_written(instruction: &Instruction) -> bool {
    let (form, given) = (instruction.form, instruction.words());
    let encoded = encode(form, instruction.pc, instruction.operands()).map(|it| it.words);
    // A negative byte fills the other half of its word too.
    let has_immediate = instruction.operands().iter().any(|it| matches!(it, Operand::Immediate(_)));
    let agrees = |(index, (&own, &other)): (usize, (&u16, &u16))| {
        own == other
            || has_immediate
                && index == form.opcode_words.into()
                && other != 0
                && own == 0xff00 | other
    };
    form.availability <= Availability::M68030
        && encoded.is_some_and(|words| given.iter().zip(&words).enumerate().all(agrees))
}

fn line(
    code: &mut Code,
    offset: u64,
    instruction: &Instruction,
    relocations: &FxHashMap<u64, usize>,
) -> Line {
    let mut note = instruction.operands().iter().find_map(|operand| match operand {
        Operand::Memory(Memory::AbsoluteLong(address)) => code.at_address((*address).into()),
        _ => None,
    });
    let text = print::text_with(instruction, MARKS, &mut |number| {
        let relocation = relocations.get(&(offset + u64::from(number.offset)));
        if let Some(symbol) = relocation.and_then(|&index| symbol(code, index, number)) {
            return Some(Name::Symbol(symbol));
        }
        let (text, near) = code.target(offset, i64::from(number.origin?) + i64::from(number.value));
        note = near.or(note.take());
        Some(Name::Near(guarded(text)))
    });
    Line { offset, size: instruction.length().into(), text, note }
}

/// The expression that asks for the relocation of that index in the place of `number`, if any does.
fn symbol(code: &mut Code, index: usize, number: Number) -> Option<String> {
    let (bytes, is_relative, operator) = relocations::spelling(code.relocations()[index].kind)?;
    // The assembler would fill in the distance to a local symbol itself.
    let suits = bytes == number.bytes.into()
        && number.value == 0
        && is_relative == number.origin.is_some()
        && !(is_relative && code.is_local(index))
        && code.has_named_symbol(index);
    let within = number.origin.map_or(0, |origin| i64::from(number.offset) - i64::from(origin));
    let text = guarded(suits.then(|| code.express_plus(index, -within))?);
    Some(operator.map_or_else(|| text.clone(), |operator| format!("{text}@{operator}")))
}

/// `text`, in brackets if its end could be taken for a size.
fn guarded(text: String) -> String {
    let is_ambiguous =
        matches!(text.as_bytes(), [.., b'.', letter] if b"bwlsBWLS".contains(letter));
    if is_ambiguous { format!("({text})") } else { text }
}
