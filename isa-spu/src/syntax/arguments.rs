//! Reads an instruction's operands, and emits it.

use super::forms::Mnemonic;
use super::names::{Bank, CHANNELS, GENERAL, SPECIAL};
use super::relocations::{self, Half};
use crate::encoding::{Field, Immediate, Operand, Place, Role};
use cyclade_assembler::{Assembler, Cursor, Expression, Problem, Result};

/// Reads the operands of `mnemonic`, which was written as `name`, and adds the instruction.
pub fn assemble(name: &str, mnemonic: Mnemonic, line: &mut Cursor, out: &mut Assembler) -> Result {
    let Mnemonic { row, bits: mut word, operands } = mnemonic;
    let given = usize::from(!line.is_done()) + line.rest().matches(',').count();
    let is_optional = matches!(
        operands.first(),
        Some(
            Operand::Register(_, Role::Ignored)
                | Operand::Number(Immediate { place: Place::StopCode, .. })
        )
    );
    let written = &operands[usize::from(is_optional && given < operands.len())..];
    let mut deferred = Vec::new();
    let usage = |problem: Problem| problem.help(format!("write `{}`", pattern(name, operands)));
    if given < written.len() {
        let message = format!("`{name}` takes {}, not {given}", count(written.len()));
        return Err(usage(Problem::new(out.statement(), message)));
    }
    for (index, &operand) in written.iter().enumerate() {
        if index > 0 {
            line.expect(b',').map_err(usage)?;
        }
        if let Operand::Number(immediate) | Operand::Displaced(immediate) = operand {
            let start = *line;
            let ((value, half), span) = (value(line, out)?, line.since(start));
            match value.as_number() {
                Some(number) => {
                    let number = half.map_or(number, |half| half.of(number));
                    word |= relocations::encode(immediate, number)
                        .map_err(|why| Problem::new(span, why))?;
                    if let Some(doubt) = relocations::doubt(immediate, number) {
                        out.warn(Problem::new(span, doubt));
                    }
                }
                None => {
                    let field = relocations::deferred(row, immediate.place, half);
                    deferred.push((field.map_err(|why| Problem::new(span, why))?, value, span));
                }
            }
        }
        word |= match operand {
            Operand::Register(field, _) => field.insert(register(&GENERAL, line, out)?),
            Operand::Channel => Field::A.insert(register(&CHANNELS, line, out)?),
            Operand::Special => Field::A.insert(register(&SPECIAL, line, out)?),
            Operand::Number(_) => 0,
            Operand::Displaced(_) => {
                line.expect(b'(').map_err(usage)?;
                let base = register(&GENERAL, line, out)?;
                line.expect(b')')?;
                Field::A.insert(base)
            }
        };
    }
    if !line.is_done() {
        return Err(usage(line.expected("the end of the statement")));
    }
    let position = out.position();
    out.instruction(&word.to_be_bytes())?;
    deferred.into_iter().for_each(|(field, value, span)| out.fix(position, field, value, span));
    Ok(())
}

fn count(operands: usize) -> String {
    format!("{operands} operand{}", if operands == 1 { "" } else { "s" })
}

/// How an instruction is written.
fn pattern(name: &str, operands: &[Operand]) -> String {
    let shown = operands.iter().map(|operand| match operand {
        Operand::Register(Field::T, _) if operands.len() == 4 => "$rc",
        Operand::Register(Field::T | Field::FourthTarget, _) => "$rt",
        Operand::Register(Field::A, _) => "$ra",
        Operand::Register(Field::B, _) => "$rb",
        Operand::Channel => "$channel",
        Operand::Special => "$special",
        Operand::Displaced(_) => "offset($ra)",
        Operand::Number(immediate) => match immediate.place {
            Place::Trigger | Place::RegisterTrigger => "branch",
            Place::Absolute | Place::Relative => "address",
            _ => "number",
        },
    });
    format!("{name} {}", shown.collect::<Vec<_>>().join(", ")).trim_end().to_owned()
}

/// Reads a register: its name, or an expression for its number.
fn register(bank: &Bank, line: &mut Cursor, out: &mut Assembler) -> Result<u8> {
    let start = *line;
    line.eat(b'$');
    let mut ahead = *line;
    let word = ahead.word();
    let is_whole = matches!(ahead.peek(), None | Some(b',' | b')'));
    let is_name = word.starts_with(|first: char| !first.is_ascii_digit());
    let number = match bank.number(word).or_else(|| out.register_alias(word)) {
        Some(number) if is_whole || is_name => {
            *line = ahead;
            number.into()
        }
        _ if is_name && is_whole && !out.is_constant(word) || line.is_done() => {
            let known = bank.names.iter().map(|(name, _)| *name);
            return Err(start.expected(bank.title).suggest(word, known));
        }
        _ => out.number(line)?,
    };
    u8::try_from(number).ok().filter(|&number| number < 128).ok_or_else(|| {
        let message = format!("{} must be from 0 to 127, not {number}", bank.title);
        Problem::new(line.since(start), message)
    })
}

/// Reads an expression, and which half of it is wanted if not the whole.
fn value(line: &mut Cursor, out: &mut Assembler) -> Result<(Expression, Option<Half>)> {
    let (start, mut half) = (*line, None);
    if { start }.word().strip_prefix('$').and_then(|name| GENERAL.number(name)).is_some() {
        return Err(start.expected("a number or a symbol, not a register"));
    }
    if line.eat(b'%') {
        half = match &*line.word().to_ascii_lowercase() {
            "hi" => Some(Half::High),
            "lo" => Some(Half::Low),
            "pic" => None,
            _ => return Err(Problem::new(line.since(start), "expected `%hi`, `%lo` or `%pic`")),
        };
    }
    let value = out.expression(line)?;
    let suffix = *line;
    if line.eat(b'@') {
        half = Some(match line.word() {
            "h" | "H" => Half::High,
            "l" | "L" => Half::Low,
            _ => return Err(Problem::new(line.since(suffix), "expected `@h` or `@l`")),
        });
    }
    Ok((value, half))
}
