//! Code as lines that assemble again, with relocations written as operators.
//!
//! The lines do not ask for relaxation, so the relocations that allow it are left out.

use super::emit::encode;
use super::expansions::{RETURN_ADDRESS, TAIL_TEMPORARY};
use super::print;
use super::relocations::{ALIGN, BRANCH, CALL_PLT, JAL, OPERATORS, RELAX, RVC_BRANCH, RVC_JUMP};
use crate::Xlen;
use crate::decode::Fetched;
use crate::encoding::Operand;
use cyclade_assembler::{Code, Line};
use rustc_hash::FxHashMap;

/// The instruction at `offset`, unless the code ends first.
fn fetch(code: &Code, offset: u64, xlen: Xlen) -> Option<Fetched> {
    let rest = code.bytes().get(offset as usize..code.range().end as usize)?;
    let bits = rest.iter().take(4).rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
    Some(Fetched::decode(bits, xlen)).filter(|fetched| usize::from(fetched.length) <= rest.len())
}

/// `call` or `tail`, if the two instructions at `offset` are what that gives.
fn call_at(code: &Code, offset: u64, xlen: Xlen) -> Option<&'static str> {
    let words = [fetch(code, offset, xlen)?.bits, fetch(code, offset + 4, xlen)?.bits];
    let calls = [("call", RETURN_ADDRESS, RETURN_ADDRESS), ("tail", 0, TAIL_TEMPORARY)];
    let found = calls.into_iter().find(|&(_, link, base)| {
        words == [encode("auipc", &[base, 0], xlen).1, encode("jalr", &[link, base], xlen).1]
    });
    found.map(|(name, ..)| name)
}

/// The text of the number in `fetched`, if it can stand for the relocation of that index.
fn relocated_number(code: &mut Code, index: usize, fetched: &Fetched) -> Option<String> {
    let (instruction, relocation) = (fetched.instruction?, code.relocations()[index]);
    let operand = *instruction.row.operands.last()?;
    let (immediate, value) = (operand.immediate()?, operand.value_in(instruction.word));
    if let Operand::Target(_) = operand {
        // Only a local label is sure to give the same bits again.
        let is_jump = matches!(relocation.kind, BRANCH | JAL | RVC_BRANCH | RVC_JUMP);
        if is_jump && code.name_of(index) == code.target(relocation.offset, value).0 {
            code.imply(index);
        }
        return None;
    }
    let operator = OPERATORS.iter().find(|operator| {
        (operator.immediate, operator.field.relocation) == (Some(immediate), Some(relocation.kind))
    });
    let operator = operator.filter(|_| value == 0 && fetched.length == 4)?;
    Some(format!("%{}({})", operator.name, code.express(index)))
}

pub fn lines(code: &mut Code, xlen: Xlen) -> Vec<Line> {
    let mut relocations = FxHashMap::default();
    for (index, relocation) in code.relocations().iter().enumerate() {
        match relocation.kind {
            RELAX | ALIGN => code.imply(index),
            kind => _ = relocations.insert(relocation.offset, (index, kind)),
        }
    }
    let (mut lines, mut offset) = (Vec::new(), code.range().start);
    while let Some(fetched) = fetch(code, offset, xlen) {
        let (relocation, mut note) = (relocations.get(&offset).copied(), None);
        let (size, text) = match relocation {
            Some((index, CALL_PLT))
                if !code.is_local(index)
                    && let Some(name) = call_at(code, offset, xlen) =>
            {
                (8, format!("{name} {}", code.express(index)))
            }
            _ => {
                let number =
                    relocation.and_then(|(index, _)| relocated_number(code, index, &fetched));
                let text = print::text(&fetched, xlen, number.as_deref(), |distance| {
                    let text;
                    (text, note) = code.target(offset, distance);
                    text
                });
                (fetched.length.into(), text)
            }
        };
        lines.push(Line { offset, size, text, note });
        offset += size;
    }
    lines
}
