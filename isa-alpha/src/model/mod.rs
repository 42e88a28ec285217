//! The 21164 as a [`Processor`].

mod caches;
mod causes;
mod figures;
mod levels;
mod pipeline;
mod scoreboard;
#[cfg(test)]
mod tests;
mod timing;

pub use figures::Figures;

use crate::encoding::{Row, Word};
use crate::lower::{Core, lower};
use crate::syntax::instruction_text;
use caches::{Caches, WRITE_BLOCK};
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{
    Cause, CauseName, Events, Fetcher, Issue, MemoryFault, Outcome, ParameterError, Parameters,
    PipelineTraits, Processor, StoreHazards, Usage,
};
use figures::{LONGEST_PENALTY, LONGEST_UNIT};
use pipeline::State;
use timing::Timing;

/// The bytes of an aligned group of four instructions.
pub const GROUP: u64 = 16;

/// An Alpha 21164 or 21164A.
#[derive(Clone, Debug)]
pub struct Alpha {
    pub(crate) figures: Figures,
}

impl Alpha {
    /// The processor that `parameters` describe.
    pub fn new(parameters: &Parameters) -> Result<Self, ParameterError> {
        Ok(Self { figures: Figures::read(parameters)? })
    }
}

impl Processor for Alpha {
    type Timing = Timing;
    type State = State;
    type Caches = Caches;

    const CAUSES: &'static [CauseName] = causes::NAMES;
    const RESOURCES: &'static [&'static str] = pipeline::RESOURCES;

    fn caches(&self) -> Caches {
        Caches::new(&self.figures)
    }

    fn capabilities(&self) -> u64 {
        self.figures.bwx.into()
    }

    fn traits(&self) -> PipelineTraits {
        PipelineTraits {
            width: 4,
            longest_step: (2 * LONGEST_UNIT + LONGEST_PENALTY).into(),
            store_hazards: StoreHazards { load_bits: 0x1ffc, store_distance: WRITE_BLOCK as u32 },
            fetch_cache: None,
            repair_cycles: self.figures.unaligned,
        }
    }

    fn decode(&self, code: &mut Fetcher, ir: &mut Builder) -> Result<Timing, MemoryFault> {
        let pc = code.pc();
        code.take::<4>()?;
        // Slotting looks at the whole group.
        let bytes = u128::from_le_bytes(code.neighbours(pc - pc % GROUP)?);
        let words = [0, 32, 64, 96].map(|shift| Word((bytes >> shift) as u32));
        let (group, position) =
            (words.map(|word| (word, Row::of(word))), (pc % GROUP / 4) as usize);
        let (word, row) = group[position];
        let Figures { bwx, branch_counters, return_stack, .. } = self.figures;
        lower(ir, word, row, pc, Core { bwx, branch_counters, return_stack });
        Ok(Timing::new(group, position, &self.figures))
    }

    fn disassemble(&self, code: &mut Fetcher) -> Result<String, MemoryFault> {
        Ok(instruction_text(Word(u32::from_le_bytes(code.take()?)), code.pc()))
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
        state.usage(&self.figures, instruction, issue)
    }
}
