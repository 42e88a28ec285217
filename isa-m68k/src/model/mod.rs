//! The 68020 and the 68030 as a [`Processor`].
//!
//! The planner finds an instruction's rows in the manuals' tables when it is decoded. The pipeline
//! then places their bus cycles, and the memory system tells it of the operands that are unusual.

mod bus;
mod caches;
mod causes;
mod data_cache;
mod figures;
mod float_planner;
mod pipeline;
mod planner;
mod prefetch;
mod regions;
mod tables;
mod timing;
mod transfers;

use crate::decode::{Undefined, decode};
use crate::encoding::Instruction;
use crate::float::Coprocessor;
use crate::lower::{lower, refusal};
use crate::syntax::instruction_text;
use caches::Caches;
use cyclade_sim_core::ir::Builder;
use cyclade_sim_core::{
    Cause, CauseName, Events, Fetcher, Incidents, Issue, MemoryFault, Outcome, ParameterError,
    Parameters, PipelineTraits, Processor, StoreHazards, Usage,
};
use figures::Figures;
use pipeline::State;
use prefetch::Prefetch;
use regions::Regions;
use std::ops::Range;
use timing::Timing;
use transfers::Transfers;

/// More than the clocks of any instruction and of its wait for the FPU, apart from bus cycles.
const LONGEST_WORK: u32 = 5000;
/// More than the bus cycles of any instruction, and of a write that it waits for.
const MOST_BUS_CYCLES: u32 = 160;

/// A 68020 or 68030, with its FPU and its memory.
#[derive(Clone, Debug)]
pub struct M68k {
    pub(crate) figures: Figures,
    regions: Regions,
}

impl M68k {
    /// The processor that `parameters` describe.
    pub fn new(parameters: &Parameters) -> Result<Self, ParameterError> {
        let figures = Figures::read(parameters)?;
        Ok(Self { regions: Regions::new(figures.memory), figures })
    }

    /// Which processor it is.
    pub fn model(&self) -> crate::decode::Model {
        self.figures.model
    }

    /// Gives the code and data at `addresses` their own `wait_states`, and frees them of bus slots.
    pub fn add_region(
        &mut self,
        addresses: Range<u64>,
        wait_states: u32,
    ) -> Result<(), ParameterError> {
        self.regions.add(addresses, wait_states)
    }

    /// Its floating-point unit.
    pub(crate) fn coprocessor(&self) -> Option<Coprocessor> {
        self.figures.coprocessor
    }

    /// The manual's best, cache and worst case for an instruction, given whether it jumps and its
    /// [detail](Events::detail).
    pub(crate) fn manual(&self, instruction: &Instruction, taken: bool, detail: u16) -> [u16; 3] {
        planner::plan(Some(instruction), &self.figures).published(taken, detail)
    }

    /// The clocks that each of many long words takes on the bus, without bursts.
    pub(crate) fn long_word_clocks(&self) -> f64 {
        let Figures { memory, model, .. } = self.figures;
        let cycle = u16::from(memory.wait_states) + model.bus_cycle();
        let cycles = self.figures.bus_cycles(0, figures::LONG_WORD as u8);
        (cycle.next_multiple_of(memory.slot.into()) * u16::from(cycles)).into()
    }

    /// Reads the next instruction.
    pub(crate) fn read(
        &self,
        code: &mut Fetcher,
    ) -> Result<Result<Instruction, Undefined>, MemoryFault> {
        decode(self.figures.model, code.pc() as u32, || code.take().map(u16::from_be_bytes))
    }
}

impl Processor for M68k {
    type Timing = Timing;
    type State = State;
    type Caches = Caches;

    const CAUSES: &'static [CauseName] = causes::NAMES;
    const ISSUE_CAUSES: &'static [Cause] = {
        use causes::*;
        &[Cause::ISSUE, ADDRESS, OPERAND, BRANCH, MULTIPLY, DIVIDE, FLOAT]
    };
    const RESOURCES: &'static [&'static str] = &["FPU"];

    fn caches(&self) -> Caches {
        Caches::new(&self.figures, &self.regions)
    }

    fn traits(&self) -> PipelineTraits {
        let cycle = u32::from(self.figures.model.bus_cycle()) + self.regions.longest_wait();
        PipelineTraits {
            width: 1,
            longest_step: LONGEST_WORK + MOST_BUS_CYCLES * cycle,
            store_hazards: StoreHazards::default(),
            repair_cycles: 0,
            fetch_cache: Some(self.figures.fetch_cache()),
        }
    }

    fn decode(&self, code: &mut Fetcher, ir: &mut Builder) -> Result<Timing, MemoryFault> {
        let instruction = self.read(code)?;
        let plan = planner::plan(instruction.as_ref().ok(), &self.figures);
        match instruction {
            Ok(instruction) => lower(&instruction, self.coprocessor(), ir),
            Err(undefined) => ir.trap(refusal(undefined)),
        }
        let (pc, end) = (code.pc(), code.end());
        Ok(Timing { plan, prefetch: Prefetch::new(pc..end, self.regions.bank(pc), &self.figures) })
    }

    fn disassemble(&self, code: &mut Fetcher) -> Result<String, MemoryFault> {
        Ok(match self.read(code)? {
            Ok(instruction) => instruction_text(&instruction),
            Err(undefined) => format!("dc.w ${:04x}", undefined.word),
        })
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
        state.step(self, instruction, events, outcome, book)
    }

    #[inline]
    fn incidents(
        &self,
        state: &State,
        instruction: &Timing,
        events: Events,
        outcome: Outcome,
    ) -> Incidents {
        Incidents {
            fetch_misses: instruction.prefetch.misses(events, state.jumped, outcome.taken).count(),
            data_miss: self.figures.dcache_size != 0 && Transfers::reads(events.data).count > 0,
            mispredicted: false,
        }
    }

    fn usage(&self, _: &State, instruction: &Timing, issue: Issue) -> Usage {
        let float = instruction.plan.float.map_or(0, |work| work.exclusive + work.tail);
        let unit = (float > 0).then_some((0, float.into()));
        Usage { pipe: None, unit, latency: issue.aftermath + u32::from(float) }
    }
}
