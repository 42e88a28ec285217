//! The in-order cores, as one parameterised [`Processor`].

mod caches;
mod causes;
mod detail;
mod figures;
mod hooks;
mod levels;
mod pipeline;
mod prefetch;
mod sequencer;
#[cfg(test)]
mod tests;
mod timing;
mod work;

use crate::decode::fetch;
use crate::encoding::Class;
use crate::lower::lower;
use crate::syntax::instruction_text;
use crate::{Isa, Xlen};
use caches::Caches;
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{
    Cause, CauseName, Events, Fetcher, Issue, MemoryFault, Outcome, ParameterError, Parameters,
    PipelineTraits, Processor, StoreHazards, Usage,
};
pub(crate) use figures::{Figures, Hierarchy};
use pipeline::State;
pub(crate) use prefetch::WINDOW as PREFETCH_WINDOW;
use timing::Timing;

/// A RISC-V core with vectors.
#[derive(Clone, Debug)]
pub struct RiscV {
    pub(crate) figures: Figures,
}

impl RiscV {
    /// The core that `parameters` describe, running programs of this width.
    pub fn new(parameters: &Parameters, xlen: Xlen) -> Result<Self, ParameterError> {
        Ok(Self { figures: Figures::read(parameters, xlen)? })
    }

    /// The variant of the architecture that it implements.
    pub fn isa(&self) -> &Isa {
        &self.figures.isa
    }
}

impl Processor for RiscV {
    type Timing = Timing;
    type State = State;
    type Caches = Caches;

    const CAUSES: &'static [CauseName] = causes::NAMES;
    const RESOURCES: &'static [&'static str] = pipeline::RESOURCES;

    fn caches(&self) -> Caches {
        Caches::new(&self.figures.hierarchy)
    }

    fn capabilities(&self) -> u64 {
        self.isa().extensions.letters()
    }

    fn traits(&self) -> PipelineTraits {
        PipelineTraits {
            width: self.figures.issue.width.into(),
            longest_step: pipeline::longest_step(&self.figures),
            store_hazards: StoreHazards::default(),
            fetch_cache: None,
            repair_cycles: 0,
        }
    }

    fn decode(&self, code: &mut Fetcher, ir: &mut Builder) -> Result<Timing, MemoryFault> {
        let (pc, isa) = (code.pc(), self.isa());
        let fetched = fetch(code, isa.xlen)?;
        if let Some(instruction) = &fetched.instruction
            && let Class::Divide(width) = instruction.row.class
        {
            detail::describe_divide(ir, instruction, width, isa.xlen);
        }
        lower(ir, &fetched, pc, isa, &self.figures);
        let timing =
            fetched.instruction.map(|instruction| Timing::new(&instruction, &self.figures));
        Ok(timing.unwrap_or(Timing::PLAIN))
    }

    fn disassemble(&self, code: &mut Fetcher) -> Result<String, MemoryFault> {
        let (pc, xlen) = (code.pc(), self.isa().xlen);
        Ok(instruction_text(&fetch(code, xlen)?, pc, xlen))
    }

    #[inline]
    fn step(
        &self,
        state: &mut State,
        instruction: &Timing,
        events: Events,
        outcome: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> Issue {
        state.step(&self.figures, instruction, events, outcome, book)
    }

    fn usage(&self, state: &State, instruction: &Timing, issue: Issue) -> Usage {
        state.usage(instruction, issue)
    }

    fn queued_work(
        &self,
        state: &State,
        instruction: &Timing,
        events: Events,
        issue: Issue,
    ) -> Vec<(u8, u32)> {
        state.queued_work(&self.figures, instruction, events, issue)
    }
}
