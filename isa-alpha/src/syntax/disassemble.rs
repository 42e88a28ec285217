//! Code as lines that assemble again, with relocations written as operators.

use super::operators::{Meaning, OPERATORS};
use super::print::Decoded;
use super::relocations::{BRADDR, BRSGP, ELF_LITERAL, GPDISP, HINT, LITUSE, NEXT, TLSGD, TLSLDM};
use crate::encoding::{Operand, Word};
use cyclade_assembler::{Code, Line, Relocation};
use rustc_hash::{FxHashMap, FxHashSet};

/// What relocations add to the text of an instruction.
#[derive(Default)]
struct Annotation {
    value: Option<String>,
    operator: Option<String>,
}

/// The instruction at `offset`, if a line starts there.
fn word_at(code: &Code, offset: u64) -> Option<Word> {
    let (range, bytes) = (code.range(), code.bytes());
    let is_line = offset >= range.start && (offset - range.start).is_multiple_of(4);
    let word = bytes.get(offset as usize..range.end as usize)?.first_chunk().filter(|_| is_line)?;
    Some(Word(u32::from_le_bytes(*word)))
}

pub fn lines(code: &mut Code) -> Vec<Line> {
    let mut annotations = annotations(code);
    let mut lines = Vec::new();
    for offset in code.range().step_by(4) {
        let Some(word) = word_at(code, offset) else { break };
        let Annotation { value: mut given, operator } =
            annotations.remove(&offset).unwrap_or_default();
        let (raw, mut note) = (format!(".long {:#010x}", word.0), None);
        let text = match Decoded::of(word) {
            None => raw,
            Some(decoded) if !decoded.is_canonical => {
                note = Some(decoded.text(false, |_, number| number.to_string()));
                raw
            }
            Some(decoded) => decoded.text(given.is_some(), |operand, number| match operand {
                _ if let Some(value) = given.take() => value,
                Operand::Target | Operand::TargetHint
                    if operand == Operand::Target || code.has_symbol(offset, number + NEXT) =>
                {
                    let text;
                    (text, note) = code.target(offset, number + NEXT);
                    text
                }
                _ => number.to_string(),
            }),
        };
        let text = operator.map_or_else(|| text.clone(), |operator| format!("{text} {operator}"));
        lines.push(Line { offset, size: 4, text, note });
    }
    lines
}

/// The operand whose value a relocation gives, if it gives one.
fn filled(kind: u32) -> Option<Operand> {
    match kind {
        LITUSE | GPDISP => None,
        BRADDR | BRSGP => Some(Operand::Target),
        HINT => Some(Operand::TargetHint),
        _ => Some(Operand::Memory),
    }
}

fn operator(relocation: &Relocation) -> Option<&'static str> {
    let found = OPERATORS.iter().find(|(_, meaning)| {
        let is_other_use = matches!(meaning, Meaning::Use(way) if *way != relocation.addend);
        meaning.field().relocation == Some(relocation.kind) && !is_other_use
    });
    found.map(|(name, _)| *name)
}

/// Whether the instruction that `relocation` applies to can be written with it.
fn is_expressible(code: &Code, relocation: &Relocation) -> bool {
    let decoded =
        |offset| word_at(code, offset).and_then(Decoded::of).filter(|decoded| decoded.is_canonical);
    let Some(own) = decoded(relocation.offset) else { return false };
    match relocation.kind {
        GPDISP => {
            let second = decoded(relocation.offset.wrapping_add_signed(relocation.addend));
            own.row.mnemonic == "ldah" && second.is_some_and(|second| second.row.mnemonic == "lda")
        }
        kind => {
            let has_text = matches!(kind, BRADDR | HINT) || operator(relocation).is_some();
            has_text && filled(kind).is_none_or(|operand| own.is_empty(operand))
        }
    }
}

fn annotations(code: &mut Code) -> FxHashMap<u64, Annotation> {
    let (mut annotations, mut claimed) =
        (FxHashMap::<_, Annotation>::default(), FxHashSet::default());
    let (relocations, mut next) = (code.relocations(), 0);
    while let Some(first) = relocations.get(next) {
        // A sequence is the set-up of a call if it has one, a literal, and that literal's uses.
        let set_up = usize::from(matches!(first.kind, TLSGD | TLSLDM));
        let uses = match &relocations[next + set_up..] {
            [literal, later @ ..] if literal.kind == ELF_LITERAL => {
                later.iter().take_while(|later| later.kind == LITUSE).count()
            }
            _ => 0,
        };
        let members = next..next + 1 + if uses > 0 { set_up + uses } else { 0 };
        next = members.end;
        let second = (first.kind == GPDISP).then(|| first.offset.wrapping_add_signed(first.addend));
        let sequence = &relocations[members.clone()];
        // An instruction has room for one operator and a hint.
        let mut places = sequence.iter().map(|member| member.offset).chain(second);
        if first.kind == LITUSE
            || !sequence.iter().all(|member| is_expressible(code, member))
            || !places.all(|offset| claimed.insert((offset, first.kind == HINT)))
        {
            continue;
        }
        let is_numbered = uses > 0 || second.is_some();
        let number = if is_numbered { format!("!{}", code.fresh_number()) } else { String::new() };
        for (index, member) in members.zip(sequence) {
            code.imply(index);
            if filled(member.kind).is_some() {
                annotations.entry(member.offset).or_default().value = Some(code.express(index));
            }
            for (offset, name) in [member.offset]
                .into_iter()
                .chain(second)
                .filter_map(|offset| Some((offset, operator(member)?)))
            {
                annotations.entry(offset).or_default().operator = Some(format!("!{name}{number}"));
            }
        }
    }
    annotations
}
