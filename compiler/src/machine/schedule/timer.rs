//! Times a target's instructions on the model.

use crate::machine::{Instruction, Kind, Printer};
use crate::model::{Bytes, Issued, Moment, Pipeline, Run};
use crate::target::Target;
use cyclade_sim_core::Outcome;
use rustc_hash::FxHashMap;

/// The most lines whose code is remembered.
const REMEMBERED_LINES: usize = 1 << 16;
/// The most bytes that a line is taken to make.
const LONGEST_LINE: usize = 64;

/// A pipeline, and the code of the lines that it has assembled.
pub struct Timer<'a> {
    /// Whose instructions they are.
    pub target: &'a dyn Target,
    /// What became of the machine instructions of the latest run.
    pub issued: Vec<Issued>,
    pipeline: Box<dyn Pipeline + 'a>,
    known: FxHashMap<String, Option<Bytes>>,
    /// A group of instructions that do nothing.
    filler: Vec<u8>,
    code: Vec<u8>,
}

/// Whether inline assembly is at most one statement, and no directive or label.
fn is_simple(template: &str) -> bool {
    !template.contains(['\n', ';', ':']) && !template.trim_start().starts_with('.')
}

impl<'a> Timer<'a> {
    /// One for a unit.
    pub fn new(target: &'a dyn Target, pipeline: Box<dyn Pipeline + 'a>) -> Self {
        let (issued, known, filler, code) = Default::default();
        Self { target, issued, pipeline, known, filler, code }
    }

    /// The code of each instruction, whose registers are physical, if it can be had.
    pub fn encode<'i>(
        &mut self,
        instructions: impl IntoIterator<Item = &'i Instruction>,
    ) -> Vec<Option<Bytes>> {
        if self.known.len() > REMEMBERED_LINES {
            self.known.clear();
        }
        let text = |instruction: &Instruction| match &instruction.kind {
            Kind::Plain(directive) if directive.starts_with('.') => Some(String::new()),
            Kind::Plain(_) => Some(Printer::nameless(self.target, instruction)),
            Kind::Inline(assembly) if is_simple(&assembly.template) => {
                Some(Printer::nameless(self.target, instruction))
            }
            _ => None,
        };
        let texts: Vec<_> = instructions.into_iter().map(text).collect();
        let is_new = |text: &&String| {
            !self.known.contains_key(*text) && self.known.insert((*text).clone(), None).is_none()
        };
        let new: Vec<_> = texts.iter().flatten().filter(is_new).map(String::as_str).collect();
        self.learn(&new);
        texts.iter().map(|text| self.known[text.as_ref()?].clone()).collect()
    }

    /// Assembles lines together, or in halves if one of them is wrong.
    fn learn(&mut self, lines: &[&str]) {
        if lines.is_empty() {
            return;
        }
        match self.pipeline.assemble(&self.target.preamble(), lines) {
            Some(encoded) => {
                for (line, bytes) in lines.iter().zip(encoded) {
                    let known = self.known.get_mut(*line).expect("it has been listed");
                    *known = Some(bytes).filter(|bytes| bytes.len() <= LONGEST_LINE);
                }
            }
            None if lines.len() == 1 => {}
            None => lines.chunks(lines.len().div_ceil(2)).for_each(|half| self.learn(half)),
        }
    }

    /// Steps through at most 500 lines, which start at `address` and have padding on either side.
    pub fn run<'b>(
        &mut self,
        from: Moment,
        address: u64,
        lines: impl IntoIterator<Item = &'b Bytes>,
        outcome: Outcome,
    ) -> Moment {
        let habits = self.target.habits();
        if let (true, [(mnemonic, _), ..]) = (self.filler.is_empty(), habits.padding) {
            let one = self.encode([&Instruction::new(mnemonic, [])]).remove(0).unwrap_or_default();
            self.filler = one.iter().copied().cycle().take(habits.group as usize).collect();
        }
        let lead = self.filler.len().min((address % habits.group) as usize);
        self.code.clear();
        self.code.extend_from_slice(&self.filler[..lead]);
        lines.into_iter().for_each(|line| self.code.extend_from_slice(line));
        let stepped = lead..self.code.len();
        self.code.extend_from_slice(&self.filler);
        self.issued.clear();
        let address = (address - lead as u64) % 4096;
        let run = Run { from, code: &self.code, address, stepped, outcome };
        let moment = self.pipeline.run(run, &mut self.issued);
        self.issued.iter_mut().for_each(|issued| issued.offset -= lead);
        moment
    }

    /// Steps through lines that start a group and find the pipeline idle. Every moment is forgotten.
    pub fn run_alone<'b>(&mut self, lines: impl IntoIterator<Item = &'b Bytes>) -> &[Issued] {
        self.forget();
        self.run(Moment::default(), 0, lines, Outcome::default());
        &self.issued
    }

    /// The cycles that the latest run took.
    pub fn cycles(&self) -> u32 {
        self.issued.last().map_or(0, |last| last.end)
    }

    /// Forgets every moment.
    pub fn forget(&mut self) {
        self.pipeline.forget();
    }
}
