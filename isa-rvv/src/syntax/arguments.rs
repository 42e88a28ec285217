//! Reads operands.

use super::RiscVSyntax;
use super::forms::Form;
use super::names::*;
use super::relocations::{self, OPERATORS};
use crate::Xlen;
use crate::encoding::{Bank, Immediate, Operand, UNMASKED};
use crate::lower::float::FLOAT_CONSTANTS;
use cyclade_assembler::{Assembler, Cursor, Expression, Field, Problem, Result, Span};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

pub const VECTORS: Bank = Bank::Vector(crate::encoding::Span::Mask);

/// A value that is filled in later.
#[derive(Clone, Copy)]
pub struct Pending {
    pub field: &'static Field,
    pub value: Expression,
    pub span: Span,
}

/// Bits of an instruction, and what is still to be put in them.
#[derive(Clone, Copy, Default)]
pub struct Encoded {
    pub bits: u32,
    pub pending: Option<Pending>,
}

/// Reads a register of any bank, if one is next, and gives its DWARF number.
pub fn any_register(line: &mut Cursor, out: &Assembler) -> Option<u32> {
    static NUMBERS: LazyLock<FxHashMap<String, u32>> = LazyLock::new(|| {
        let banks = [('x', Bank::Integer), ('f', Bank::Float), ('v', VECTORS)];
        let numbered = banks.into_iter().flat_map(|(letter, bank)| {
            (0..32).map(move |number| (format!("{letter}{number}"), first_of(bank) + number))
        });
        let named = REGISTER_NAMES.into_iter().zip(0..).chain([("fp", 8)]);
        numbered.chain(named.map(|(name, number)| (name.to_owned(), number))).collect()
    });
    let mut ahead = *line;
    let name = ahead.word();
    let number = NUMBERS.get(name).copied().or_else(|| out.register_alias(name));
    let number = number.or_else(|| NUMBERS.get(&name.to_ascii_lowercase()).copied())?;
    *line = ahead;
    Some(number)
}

/// Reads a register of `bank`, and gives its number there.
pub fn register(bank: Bank, line: &mut Cursor, out: &Assembler) -> Result<i64> {
    let mut ahead = *line;
    match any_register(&mut ahead, out).and_then(|number| number.checked_sub(first_of(bank))) {
        Some(number @ ..32) => {
            *line = ahead;
            Ok(number.into())
        }
        _ => Err(line.expected(match bank {
            Bank::Integer => "an integer register",
            Bank::Float => "a floating-point register",
            Bank::Vector(_) => "a vector register",
        })),
    }
}

/// Reads a register of `bank`, and the comma after it.
pub fn leading_register(bank: Bank, line: &mut Cursor, out: &Assembler) -> Result<i64> {
    let number = register(bank, line, out)?;
    line.expect(b',').map(|()| number)
}

pub fn end(line: &Cursor) -> Result {
    if line.is_done() { Ok(()) } else { Err(line.expected("the end of the statement")) }
}

/// Reads one of `names`, in either case, if one is next.
pub fn keyword<'a>(
    line: &mut Cursor,
    names: impl IntoIterator<Item = (&'a str, i64)>,
) -> Option<i64> {
    let mut ahead = *line;
    let word = ahead.word();
    let (_, code) = names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    *line = ahead;
    Some(code)
}

fn listed(line: &mut Cursor, names: Names) -> Option<i64> {
    keyword(line, names.iter().copied())
}

/// Reads `, v0.t` if anything is left, and gives the value of [`Operand::Mask`].
pub fn mask(line: &mut Cursor) -> Result<i64> {
    if !line.eat(b',') {
        return Ok(UNMASKED);
    }
    listed(line, &[("v0.t", 0)]).ok_or_else(|| line.expected("the mask `v0.t`"))
}

/// Reads an expression that is not just a register's name.
pub fn value(line: &mut Cursor, out: &mut Assembler) -> Result<Expression> {
    let name = { *line }.word();
    // In capitals it is more likely to be a constant that is defined later.
    let is_register = any_register(&mut { *line }, out).is_some() && name != name.to_uppercase();
    if is_register && !out.is_constant(name) {
        return Err(line.expected("a number, not a register"));
    }
    out.expression(line)
}

/// Reads an address for `field`. It may end in `@plt`, which a static link has no use for.
pub fn address(field: &'static Field, line: &mut Cursor, out: &mut Assembler) -> Result<Pending> {
    let start = *line;
    let value = out.expression(line)?;
    if line.eat(b'@') && listed(line, &[("plt", 0)]).is_none() {
        return Err(line.expected("`plt`"));
    }
    Ok(Pending { field, value, span: line.since(start) })
}

/// Reads an operator and its argument, as in `%lo(table)`, for a number laid out as `immediate`.
pub fn operator(
    immediate: Option<Immediate>,
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result<Pending> {
    let start = *line;
    line.expect(b'%')?;
    let name = line.word();
    let suitable = || OPERATORS.iter().filter(|operator| operator.immediate == immediate);
    let Some(operator) = suitable().find(|operator| operator.name == name) else {
        let names: Vec<_> = suitable().map(|operator| format!("%{}", operator.name)).collect();
        let message = match names.is_empty() {
            true => "this operand takes no operator".to_owned(),
            false => format!("the operators for this operand are {}", names.join(", ")),
        };
        return Err(Problem::new(line.since(start), message));
    };
    if line.peek() != Some(b'(') {
        return Err(line.expected("`(`"));
    }
    address(operator.field, line, out)
}

/// Whether `(rs1)` is next.
fn is_at_base(mut line: Cursor, out: &Assembler) -> bool {
    line.eat(b'(') && any_register(&mut line, out).is_some() && line.eat(b')') && !line.eat(b'(')
}

fn base(line: &mut Cursor, out: &Assembler) -> Result<u32> {
    line.expect(b'(')?;
    let number = register(Bank::Integer, line, out)?;
    line.expect(b')').map(|()| Operand::Base.bits_for(number).expect("it is a register"))
}

fn control_register(line: &mut Cursor, out: &mut Assembler) -> Result<i64> {
    let start = *line;
    let known = keyword(line, control_registers());
    known
        .or_else(|| out.expression(line).ok()?.as_number())
        .ok_or_else(|| start.expected("the name or number of a control register"))
}

fn fence_set(line: &mut Cursor) -> Result<i64> {
    let start = *line;
    let mut rest = line.word();
    let is_empty_set = rest == "0";
    let set = FENCE_LETTERS.chars().fold(0, |set, letter| {
        let after = rest.strip_prefix(letter);
        rest = after.unwrap_or(rest);
        set << 1 | i64::from(after.is_some())
    });
    let is_sound = is_empty_set || set != 0 && rest.is_empty();
    is_sound.then_some(set).ok_or_else(|| start.expected("some of the letters `iorw`, in order"))
}

/// The value of a number such as `0x1.4p-2`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1., text), |rest| (-1., rest));
    let (digits, exponent) = text.strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4. * fraction.len() as f64;
    Some(sign * significand as f64 * exponent.exp2())
}

fn float_constant(line: &mut Cursor) -> Result<i64> {
    let start = *line;
    let found = listed(line, NAMED_CONSTANTS).or_else(|| {
        let text = line.take_rest();
        let value = text.parse().ok().or_else(|| hexadecimal_float(text))?;
        (0..).zip(FLOAT_CONSTANTS).find(|&(_, known)| known == value).map(|(index, _)| index)
    });
    found.ok_or_else(|| start.expected("one of the 32 constants of `fli`, such as 0.5, min or inf"))
}

fn vector_type(line: &mut Cursor, out: &mut Assembler) -> Result<i64> {
    let start = *line;
    let Some(mut bits) = listed(line, VECTOR_TYPE[0].1) else {
        let number = out.expression(line).ok().and_then(Expression::as_number);
        return number.ok_or_else(|| start.expected("an element width: e8, e16, e32 or e64"));
    };
    for (_, names) in &VECTOR_TYPE[1..] {
        let mut ahead = *line;
        if ahead.eat(b',')
            && let Some(more) = listed(&mut ahead, names)
        {
            (*line, bits) = (ahead, bits | more);
        }
    }
    match line.eat(b',') {
        true => Err(line.expected("m1 to m8 or mf2 to mf8, then ta or tu, then ma or mu")),
        false => Ok(bits),
    }
}

impl RiscVSyntax {
    /// Reads all the operands of `form`, and gives the instruction: a word, or a parcel.
    pub(super) fn read(
        &self,
        form: &Form,
        line: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<Encoded> {
        let (start, mut all) = (*line, Encoded::default());
        for (index, &operand) in form.operands.iter().enumerate() {
            if index > 0 && !matches!(operand, Operand::Mask | Operand::Rounding(_)) {
                line.expect(b',')?;
            }
            let Encoded { bits, pending } = self.operand(operand, line, out)?;
            all = Encoded { bits: all.bits | bits, pending: pending.or(all.pending) };
        }
        end(line)?;
        let word = form.word(all.bits);
        let bits = match form.compressed {
            None => Some(word).filter(|word| word & form.row.mask == form.row.bits),
            Some(_) if all.pending.is_some_and(|pending| !relocations::is_jump(pending.field)) => {
                return Err(Problem::new(
                    line.since(start),
                    "expected a number that is known here",
                ));
            }
            Some(short) => short.encode(word, self.xlen()).map(u32::from),
        };
        bits.map(|bits| Encoded { bits, ..all }).ok_or_else(|| {
            let message = format!("`{}` has no encoding for these operands", form.mnemonic);
            Problem::new(line.since(start), message)
        })
    }

    /// Reads one operand. One that may be left out comes with its comma.
    pub(super) fn operand(
        &self,
        operand: Operand,
        line: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<Encoded> {
        let (start, mut pending) = (*line, None);
        let number = match operand {
            Operand::Register(bank, ..) => register(bank, line, out)?,
            Operand::Base | Operand::Memory(_) if is_at_base(*line, out) => 0,
            Operand::Base => match out.expression(line).ok().and_then(Expression::as_number) {
                Some(0) => 0,
                _ => return Err(start.expected("a register in brackets, with no offset")),
            },
            Operand::Number(immediate)
            | Operand::Memory(immediate)
            | Operand::Target(immediate) => {
                let field = relocations::field_of(immediate);
                let read = match operand {
                    _ if line.peek() == Some(b'%') => operator(Some(immediate), line, out)?,
                    Operand::Number(_) => {
                        Pending { field, value: value(line, out)?, span: line.since(start) }
                    }
                    _ => address(field, line, out)?,
                };
                let known = read.value.as_number().filter(|_| std::ptr::eq(read.field, field));
                pending = known.is_none().then_some(read);
                known.map_or(0, |number| self.signed(number))
            }
            Operand::Csr => control_register(line, out)?,
            Operand::Rounding(usual) if !line.eat(b',') => usual.into(),
            Operand::Rounding(_) => listed(line, ROUNDING_MODES)
                .ok_or_else(|| line.expected("a rounding mode: rne, rtz, rdn, rup, rmm or dyn"))?,
            Operand::FenceSet(_) => fence_set(line)?,
            Operand::FloatConstant => float_constant(line)?,
            Operand::VectorType(_) => vector_type(line, out)?,
            Operand::Mask => mask(line)?,
            Operand::Carry => listed(line, &[("v0", 0)]).ok_or_else(|| line.expected("`v0`"))?,
        };
        let span = line.since(start);
        let has_base = matches!(operand, Operand::Base | Operand::Memory(_));
        let base = if has_base { base(line, out)? } else { 0 };
        let bits = operand.bits_for(number);
        let bits = bits.ok_or_else(|| Problem::new(span, operand.misfit(number)))?;
        Ok(Encoded { bits: bits | base, pending })
    }

    /// `number`, or on RV32 the negative number that has the same 32 bits.
    pub(super) fn signed(&self, number: i64) -> i64 {
        match (self.xlen(), u32::try_from(number)) {
            (Xlen::Rv32, Ok(bits)) => bits.cast_signed().into(),
            _ => number,
        }
    }
}
