//! The directives that choose the processor, and those for floating-point data.

use super::forms::size_named;
use super::relocations::Use;
use super::{M68kSyntax, arguments, floats, relocations};
use crate::encoding::Availability;
use crate::encoding::operand::Size;
use cyclade_assembler::{Assembler, Cursor, Problem, Result};

pub const NAMES: &[&str] =
    &[".cpu", ".arch", ".exact", ".extend", ".ldouble", "machine", "mc68020"];

/// The processor called `name`, or the nearest to it. Earlier ones have nothing that the 68020 lacks.
fn processor(name: &str) -> Option<Availability> {
    Some(match name.trim_start_matches("mc").trim_start_matches('m').replace("ec", "").as_str() {
        "68000" | "68008" | "68010" | "68020" | "68881" | "68882" => Availability::M68020,
        "68030" | "68851" => Availability::M68030,
        "68040" => Availability::M68040,
        "68060" => Availability::M68060,
        _ => return None,
    })
}

/// Whether `name` is one of the family's directives in Devpac's style.
pub fn is_devpac(name: &str) -> bool {
    matches!(name, "machine" | "fpu") || name.starts_with("mc") && processor(name).is_some()
}

impl M68kSyntax {
    /// Allows the instructions of the processor called `name`, if there is one.
    pub(super) fn allow(&mut self, name: &str) -> bool {
        processor(&name.to_ascii_lowercase())
            .inspect(|&named| self.latest = self.latest.max(named))
            .is_some()
    }

    pub(super) fn own_directive(
        &mut self,
        name: &str,
        line: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        match name {
            ".cpu" | ".arch" | "machine" => {
                let start = *line;
                if !self.allow(line.word()) {
                    return Err(start.expected("a processor from 68000 to 68060"));
                }
                line.take_rest();
            }
            "opt" => {
                let options = line.rest().to_ascii_lowercase();
                let named = options.split(',').filter_map(|option| option.strip_prefix("p="));
                named.flat_map(|names| names.split('/')).for_each(|name| _ = self.allow(name));
                return Ok(false);
            }
            _ if is_devpac(name) => {
                self.allow(name);
                line.take_rest();
            }
            ".exact" => self.is_exact = true,
            ".swbeg" | ".proc" => _ = line.take_rest(),
            ".extend" | ".ldouble" => {
                out.each(line, |out, line| self.float(line, Size::Extended, 1, out))?
            }
            ".long" if line.rest().contains('@') => out.each(line, long)?,
            _ => return self.float_data(name, line, out),
        }
        Ok(true)
    }

    /// Obeys `dc` or `dcb`, if its size is a floating-point one.
    fn float_data(&self, name: &str, line: &mut Cursor, out: &mut Assembler) -> Result<bool> {
        let Some((stem @ ("dc" | "dcb" | "blk"), letter @ ("s" | "d" | "x" | "p"))) =
            name.trim_start_matches('.').split_once('.')
        else {
            return Ok(false);
        };
        let Some(size) = size_named(letter).filter(|_| stem == "dc" || line.rest().contains(','))
        else {
            return Ok(false);
        };
        out.align_automatically(2)?;
        if stem == "dc" {
            return out.each(line, |out, line| self.float(line, size, 1, out)).map(|()| true);
        }
        let count = out.count(line, u32::MAX.into(), "a count")?;
        line.expect(b',')?;
        self.float(line, size, count, out).map(|()| true)
    }

    fn float(&self, line: &mut Cursor, size: Size, count: u64, out: &mut Assembler) -> Result {
        let text = line.split(line.rest().find(',').unwrap_or(line.rest().len()));
        let rules = super::Rules { has_prefixes: false, ..self.rules(out) };
        let bytes = floats::read(text, size, rules, out)?.to_be_bytes();
        out.repeat(&bytes[16 - usize::from(size.bytes())..], count)
    }
}

/// An item of `.long`, which may have a relocation operator.
fn long(out: &mut Assembler, line: &mut Cursor) -> Result {
    let (value, position) = (arguments::operated(line, out)?, out.position());
    if value.operator.is_none() {
        return out.data(4, value.expression, value.span);
    } else if !out.is_address(value.expression) {
        return Err(Problem::new(value.span, "a relocation needs a symbol"));
    }
    let field = relocations::field(value.operator, Size::Long, Use::Data, false);
    out.fix(position, field, value.expression, value.span);
    out.emit(&[0; 4])
}
