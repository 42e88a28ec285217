//! The simulator's model of a processor, as the compiler asks it.
//!
//! The compiler has no table of latencies. It assembles instructions, and has the pipeline that
//! runs programs step through them.

use cyclade_assembler::{Options, Source, Syntax, assemble};
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{Events, Fetcher, MapError, Memory, Outcome, Permissions, Processor, Usage};
use smallvec::SmallVec;
use std::fmt;
use std::ops::Range;

/// Where code is put to be decoded.
const CODE: Range<u64> = 0x4000..0x1_4000;

/// The machine code of one line of assembly.
pub type Bytes = SmallVec<[u8; 12]>;

/// A processor, with its parameters.
pub trait Model: Send + Sync {
    /// Its pipeline, for one unit's use.
    fn pipeline(&self) -> Result<Box<dyn Pipeline + '_>, MapError>;
}

impl fmt::Debug for dyn Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Model")
    }
}

/// A state that a pipeline has been in. The default is idle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment(usize);

/// Instructions to step through. Every access hits, and every branch but the last falls through.
pub struct Run<'a> {
    /// The state that they find.
    pub from: Moment,
    /// The code, with any neighbours that affect its timing. At most 32 KiB.
    pub code: &'a [u8],
    /// How far past a multiple of 4096 it lies.
    pub address: u64,
    /// The part of it that runs.
    pub stepped: Range<usize>,
    /// What the last instruction does.
    pub outcome: Outcome,
}

/// What became of one machine instruction. Cycles count from the start of its run.
#[derive(Clone, Copy, Debug)]
pub struct Issued {
    /// Where it starts in the code.
    pub offset: usize,
    /// The cycle in which it issues.
    pub cycle: u32,
    /// The last cycle in which it keeps the others from issuing.
    pub end: u32,
    /// What it occupies.
    pub usage: Usage,
    /// Whether it follows a store so closely that it is replayed if their addresses are the same.
    pub is_shadowed: bool,
}

/// An assembler and a pipeline.
pub trait Pipeline {
    /// The code of each line after `preamble`, unless one is wrong.
    fn assemble(&self, preamble: &str, lines: &[&str]) -> Option<Vec<Bytes>>;

    /// Steps through instructions, appends what became of each, and returns the state after them.
    fn run(&mut self, run: Run, issued: &mut Vec<Issued>) -> Moment;

    /// Forgets every moment but the idle one.
    fn forget(&mut self);
}

/// The model of any processor that the simulator has.
pub struct Simulated<P, F> {
    /// The processor.
    pub processor: P,
    /// Starts to read a source for it.
    pub syntax: F,
}

struct Stepper<'a, P: Processor, F> {
    model: &'a Simulated<P, F>,
    memory: Memory,
    states: Vec<P::State>,
}

impl<P, F, S> Model for Simulated<P, F>
where
    P: Processor + Send + Sync,
    F: Fn(&P) -> S + Send + Sync,
    S: Syntax,
{
    fn pipeline(&self) -> Result<Box<dyn Pipeline + '_>, MapError> {
        let mut memory = Memory::new()?;
        memory.map(CODE, Permissions::EXECUTE)?;
        Ok(Box::new(Stepper { model: self, memory, states: vec![P::State::default()] }))
    }
}

impl<P: Processor, F: Fn(&P) -> S, S: Syntax> Pipeline for Stepper<'_, P, F> {
    fn assemble(&self, preamble: &str, lines: &[&str]) -> Option<Vec<Bytes>> {
        let mut syntax = (self.model.syntax)(&self.model.processor);
        let source = Source::new("", format!("{preamble}{}\n", lines.join("\n")));
        let options = Options { list_instructions: true, ..Options::default() };
        let assembly = assemble(&mut syntax, vec![source], &options).ok()?;
        let (text, first) = (assembly.object.section_bytes(".text")?, preamble.lines().count() + 1);
        let mut encoded = vec![Bytes::new(); lines.len()];
        for listed in &assembly.instructions {
            let bytes = text.get(listed.offset as usize..(listed.offset + listed.size) as usize)?;
            encoded.get_mut((listed.line as usize).checked_sub(first)?)?.extend_from_slice(bytes);
        }
        Some(encoded)
    }

    fn run(&mut self, run: Run, issued: &mut Vec<Issued>) -> Moment {
        let (processor, start) = (&self.model.processor, CODE.start + run.address);
        self.memory.patch(start, run.code).expect("the code is short");
        let (mut state, mut now) = (self.states[run.from.0].clone(), 0);
        let mut offset = run.stepped.start;
        while offset < run.stepped.end {
            let mut code = Fetcher::new(&self.memory, start + offset as u64);
            let Ok(timing) = processor.decode(&mut code, &mut Builder::default()) else { break };
            let next = (code.end() - start) as usize;
            let outcome = if next < run.stepped.end { Outcome::default() } else { run.outcome };
            let issue =
                processor.step(&mut state, &timing, Events::default(), outcome, &mut |_, _| {});
            let (cycle, usage) = (now + issue.delay, processor.usage(&state, &timing, issue));
            now = cycle + issue.aftermath;
            issued.push(Issued { offset, cycle, end: now, usage, is_shadowed: issue.shadowed });
            offset = next;
        }
        self.states.push(state);
        Moment(self.states.len() - 1)
    }

    fn forget(&mut self) {
        self.states.truncate(1);
    }
}
