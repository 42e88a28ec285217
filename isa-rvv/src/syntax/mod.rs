//! RISC-V assembly language, as the GNU assembler reads it.
//!
//! A mnemonic has *forms*, each one machine instruction, and perhaps an *expansion* into several.
//! Nothing is left for a linker to relax.

mod aliases;
mod architecture;
mod arguments;
mod directives;
mod disassemble;
mod drafts;
mod emit;
mod expansions;
pub(crate) mod forms;
pub(crate) mod names;
mod print;
mod raw;
mod relocations;
mod target;
#[cfg(test)]
mod tests;

pub use print::instruction_text;
pub use target::RiscVTarget;

use crate::{Extensions, Isa, Xlen};
use architecture::Architecture;
use cyclade_assembler::{Assembler, Cursor, Problem, Result, Span, Syntax, Target};
use forms::Mnemonic;

/// What `.option` changes, and saves.
#[derive(Clone, Copy)]
struct Settings {
    extensions: Extensions,
    /// Whether `la` goes through the global offset table.
    is_position_independent: bool,
    /// Whether instructions are neither compressed nor lengthened.
    is_exact: bool,
}

/// Reads one RISC-V source.
pub struct RiscVSyntax {
    /// The extensions of the processor.
    implemented: Extensions,
    /// What the object file says of itself.
    architecture: Architecture,
    /// The header's flags for the calling convention, if one was named.
    convention: Option<u32>,
    settings: Settings,
    saved: Vec<Settings>,
    has_instructions: bool,
}

/// Of several ways to read a statement, the failure that got furthest, and the bytes that it left.
#[derive(Default)]
struct Attempts(Option<(usize, Problem)>);

impl Attempts {
    /// What `read` makes of `line`, which moves only if it succeeds.
    fn attempt<T>(
        &mut self,
        line: &mut Cursor,
        read: impl FnOnce(&mut Cursor) -> Result<T>,
    ) -> Option<T> {
        let mut ahead = *line;
        match read(&mut ahead) {
            Ok(result) => {
                *line = ahead;
                return Some(result);
            }
            Err(problem) => {
                // Of those that reach the end, the last is the most general.
                let left = ahead.rest().len();
                if left == 0 || self.0.as_ref().is_none_or(|(least, _)| left < *least) {
                    self.0 = Some((left, problem));
                }
            }
        }
        None
    }

    fn failure(self) -> Option<Problem> {
        self.0.map(|(_, problem)| problem)
    }
}

impl RiscVSyntax {
    /// The language of a processor, until the source or an option names another architecture.
    pub fn new(&Isa { xlen, extensions, .. }: &Isa) -> Self {
        Self {
            implemented: extensions,
            architecture: Architecture { xlen, extensions, least_vlen: 0 },
            convention: None,
            settings: Settings { extensions, is_position_independent: false, is_exact: false },
            saved: Vec::new(),
            has_instructions: false,
        }
    }

    fn xlen(&self) -> Xlen {
        self.architecture.xlen
    }

    fn allows(&self, needs: Extensions) -> bool {
        self.settings.extensions.contains(needs)
    }

    /// Refuses the instruction called `name` unless all that it `needs` may be used.
    fn require(&self, name: &str, needs: Extensions, span: Span) -> Result {
        let missing = needs - self.settings.extensions;
        let Some((flag, extension)) = missing.iter_names().last() else { return Ok(()) };
        let key = flag.to_lowercase();
        let (why, help) = match self.implemented.contains(extension) {
            true => ("the chosen architecture leaves out", format!("add `.option arch, +{key}`")),
            false => ("this processor lacks", format!("--set {key}=true adds it")),
        };
        let title = [&flag[..1], &key[1..]].concat();
        let message = format!("`{name}` needs the {title} extension, which {why}");
        Err(Problem::new(span, message).help(help))
    }
}

impl Syntax for RiscVSyntax {
    fn target(&self) -> &'static dyn Target {
        RiscVTarget::of(self.xlen())
    }

    fn machine_option(&mut self, option: &str) -> std::result::Result<(), String> {
        match option.split_once('=') {
            Some(("arch", name)) => self.choose_architecture(Architecture::parse(name)?),
            Some(("abi", name)) => self.convention = Some(architecture::convention(name)?),
            _ => return Err("RISC-V takes -march=NAME and -mabi=NAME".to_owned()),
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        name: &str,
        span: Span,
        line: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        let Some(Mnemonic { forms, expansion }) = forms::find(name) else {
            return drafts::refuse(name, span).map(|()| false);
        };
        self.start_instruction(out);
        let (mut attempts, xlen) = (Attempts::default(), self.xlen());
        let at_width = || forms.iter().filter(|form| form.exists_at(xlen));
        for form in at_width().filter(|form| self.allows(form.needs)) {
            if let Some(encoded) = attempts.attempt(line, |line| self.read(form, line, out)) {
                return self.emit(form, encoded, out).map(|()| true);
            }
        }
        if let Some(expansion) = expansion
            && attempts.attempt(line, |line| expansion(self, name, line, out)).is_some()
        {
            return Ok(true);
        }
        let Some(form) = at_width().next().or(forms.first()) else {
            return attempts.failure().map_or(Ok(false), Err);
        };
        if !form.exists_at(xlen) {
            return Err(self.other_width(name, span));
        }
        self.require(name, form.needs, span)?;
        let problem = attempts.failure().expect("a form was tried");
        Err(problem.help(format!("write `{}`", form.usage())))
    }

    fn directive(&mut self, name: &str, line: &mut Cursor, out: &mut Assembler) -> Result<bool> {
        let found = directives::DIRECTIVES.iter().find(|(known, _)| *known == name);
        found.map_or(Ok(false), |(_, obey)| obey(self, line, out).map(|()| true))
    }

    fn vocabulary(&self) -> Vec<&'static str> {
        forms::names().chain(directives::DIRECTIVES.iter().map(|(name, _)| *name)).collect()
    }

    fn register(&self, line: &mut Cursor, out: &Assembler) -> Option<u32> {
        arguments::any_register(line, out)
    }

    fn finish(&mut self, out: &mut Assembler) -> Result {
        out.set_header_flags(self.architecture.header_flags(self.convention));
        out.switch_to_kind(".riscv.attributes", object::elf::SHT_RISCV_ATTRIBUTES.0);
        out.emit(&self.architecture.attributes())
    }
}
