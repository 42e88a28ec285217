//! RISC-V's own directives.

use super::architecture::{self, Architecture};
use super::relocations::{THREAD_OFFSET_DOUBLE, THREAD_OFFSET_WORD, VARIANT_CALL};
use super::{RiscVSyntax, RiscVTarget, arguments, raw};
use crate::Extensions;
use crate::attributes::TAG_ARCH;
use cyclade_assembler::{Assembler, Cursor, Field, Problem, Result};

type Directive = fn(&mut RiscVSyntax, &mut Cursor, &mut Assembler) -> Result;

pub const DIRECTIVES: &[(&str, Directive)] = &[
    (".option", RiscVSyntax::option),
    (".attribute", RiscVSyntax::attribute),
    (".insn", raw::instruction),
    (".half", |_, line, out| out.integers(line, 2, false)),
    (".dword", |_, line, out| out.integers(line, 8, false)),
    (".dtprelword", |_, line, out| thread_offset(&THREAD_OFFSET_WORD, &[0; 4], line, out)),
    (".dtpreldword", |_, line, out| thread_offset(&THREAD_OFFSET_DOUBLE, &[0; 8], line, out)),
    (".variant_cc", |_, line, out| {
        let symbol = out.symbol(&line.name()?);
        out.set_symbol_flags(symbol, VARIANT_CALL);
        Ok(())
    }),
];

fn thread_offset(
    field: &'static Field,
    zeros: &[u8],
    line: &mut Cursor,
    out: &mut Assembler,
) -> Result {
    let pending = arguments::address(field, line, out)?;
    out.fix(out.position(), field, pending.value, pending.span);
    out.emit(zeros)
}

impl RiscVSyntax {
    pub(super) fn choose_architecture(&mut self, architecture: Architecture) {
        self.architecture = architecture;
        self.settings.extensions = architecture.extensions;
    }

    /// The architecture called `name`. It may have another width only before any instruction.
    fn architecture_named(
        &mut self,
        name: &str,
        out: &mut Assembler,
    ) -> std::result::Result<Architecture, String> {
        let named = Architecture::parse(name)?;
        if named.xlen != self.xlen() && self.has_instructions {
            return Err("the width cannot change after the first instruction".to_owned());
        }
        self.architecture.xlen = named.xlen;
        out.retarget(RiscVTarget::of(named.xlen));
        Ok(named)
    }

    /// `.attribute TAG, VALUE`. Only the architecture is kept.
    fn attribute(&mut self, line: &mut Cursor, out: &mut Assembler) -> Result {
        let tag = line.word();
        let is_architecture =
            matches!(tag, "arch" | "Tag_RISCV_arch") || tag.parse() == Ok(TAG_ARCH);
        line.expect(b',')?;
        let start = *line;
        if is_architecture {
            let named = self.architecture_named(&line.name()?, out);
            self.choose_architecture(named.map_err(|why| Problem::new(line.since(start), why))?);
        } else if line.peek() == Some(b'"') {
            line.string()?;
        } else {
            out.number(line)?;
        }
        Ok(())
    }

    fn option(&mut self, line: &mut Cursor, out: &mut Assembler) -> Result {
        let start = *line;
        match line.word() {
            "push" => self.saved.push(self.settings),
            "pop" => {
                let unmatched =
                    || Problem::new(out.statement(), "this `.option pop` has no `.option push`");
                self.settings = self.saved.pop().ok_or_else(unmatched)?;
            }
            name @ ("rvc" | "norvc") => self.settings.extensions.set(Extensions::C, name == "rvc"),
            name @ ("pic" | "nopic") => self.settings.is_position_independent = name == "pic",
            name @ ("exact" | "noexact") => self.settings.is_exact = name == "exact",
            "relax" | "norelax" => {}
            "arch" => {
                line.expect(b',')?;
                out.each(line, |out, line| {
                    let start = *line;
                    let change = line.take_while(|byte| byte != b',').trim_ascii_end();
                    self.change_extensions(change, out)
                        .map_err(|why| Problem::new(line.since(start), why))
                })?;
            }
            _ => {
                let names =
                    "push, pop, arch, rvc, pic, relax or exact, or one of the last four after `no`";
                return Err(start.expected(names));
            }
        }
        // The header says whether any instruction may be compressed.
        self.architecture.extensions |= self.settings.extensions & Extensions::C;
        Ok(())
    }

    /// Obeys `+name`, `-name` or a whole ISA string.
    fn change_extensions(
        &mut self,
        change: &str,
        out: &mut Assembler,
    ) -> std::result::Result<(), String> {
        let named =
            |name: &str| architecture::extension(architecture::unversioned(name.trim_start()));
        let present = self.settings.extensions;
        self.settings.extensions = match change.split_at_checked(1) {
            Some(("+", name)) => present | architecture::with_prerequisites(named(name)?),
            Some(("-", name)) => present - named(name)?,
            _ => self.architecture_named(change, out)?.extensions,
        };
        Ok(())
    }
}
