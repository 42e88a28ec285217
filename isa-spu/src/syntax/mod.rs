//! SPU assembly language, as the GNU assembler reads it.

mod arguments;
mod disassemble;
mod forms;
mod names;
mod print;
mod relocations;
mod target;
#[cfg(test)]
pub(crate) mod tests;

pub use print::instruction_text;
pub(crate) use print::is_relative;
pub use target::SpuTarget;

use cyclade_assembler::{Assembler, Cursor, Problem, Result, Span, Syntax, Target};
use cyclade_sim_core::{ParameterError, Parameters};

type Directive = fn(&mut Assembler, &mut Cursor) -> Result;

static DIRECTIVES: &[(&str, Directive)] = &[
    (".half", |out, line| out.integers(line, 2, true)),
    (".ffloat", |out, line| out.floats(line, 4, Some)),
    (".dfloat", |out, line| out.floats(line, 8, Some)),
];

/// Reads one SPU source.
pub struct SpuSyntax {
    /// Whether the processor has the PowerXCell 8i's instructions.
    pub(crate) enhanced_double: bool,
}

impl SpuSyntax {
    /// The language of the processor that `parameters` describe.
    pub fn new(parameters: &Parameters) -> std::result::Result<Self, ParameterError> {
        Ok(Self { enhanced_double: parameters.switch("float.enhanced_double")? })
    }
}

impl Syntax for SpuSyntax {
    fn target(&self) -> &'static dyn Target {
        &SpuTarget
    }

    fn instruction(
        &mut self,
        name: &str,
        span: Span,
        line: &mut Cursor,
        out: &mut Assembler,
    ) -> Result<bool> {
        let Some(mnemonic) = forms::find(name) else { return Ok(false) };
        if mnemonic.row.needs_enhanced_double && !self.enhanced_double {
            // A library may choose at run time, and the GNU assembler has no way to ask for them.
            let problem = Problem::new(span, format!("only the PowerXCell 8i can run `{name}`"));
            out.warn(problem.help("use --cpu spu-edp"));
        }
        arguments::assemble(name, mnemonic, line, out).map(|()| true)
    }

    fn directive(&mut self, name: &str, line: &mut Cursor, out: &mut Assembler) -> Result<bool> {
        let found = DIRECTIVES.iter().find(|(known, _)| *known == name);
        found.map_or(Ok(false), |(_, directive)| directive(out, line).map(|()| true))
    }

    fn vocabulary(&self) -> Vec<&'static str> {
        forms::names().chain(DIRECTIVES.iter().map(|(name, _)| *name)).collect()
    }

    fn register(&self, line: &mut Cursor, out: &Assembler) -> Option<u32> {
        let mut ahead = *line;
        let word = ahead.word();
        let named = word.strip_prefix('$').and_then(|name| names::GENERAL.number(name));
        let number = named.filter(|&number| number < 128).or_else(|| out.register_alias(word))?;
        *line = ahead;
        Some(number)
    }

    fn finish(&mut self, _: &mut Assembler) -> Result {
        Ok(())
    }
}
