//! What a family implements to be run by the engines.

use crate::ir::Builder;
use crate::{
    Cause, CauseName, Events, FetchCache, Fetcher, Incidents, Issue, MemoryFault, MemorySystem,
    Outcome, StoreHazards, Wait,
};
use std::hash::Hash;

/// An instruction set and the pipeline of one processor that runs it.
pub trait Processor: 'static {
    /// What the pipeline needs to know about one instruction.
    type Timing: Copy;
    /// The pipeline's state, relative to the current cycle. The default is an idle pipeline. It is
    /// memoised, so it should forget whatever no longer matters.
    type State: Clone + Default + Eq + Hash;
    /// Everything that has a long memory.
    type Caches: MemorySystem;

    /// The causes that [`step`](Self::step) books.
    const CAUSES: &'static [CauseName];

    /// Those of them that are booked for cycles in which something issues. The others are stalls.
    const ISSUE_CAUSES: &'static [Cause] = &[Cause::ISSUE];

    /// The names of its pipes, and of the units that are not pipelined.
    const RESOURCES: &'static [&'static str];

    /// Empty caches.
    fn caches(&self) -> Self::Caches;

    /// The extensions that it has, as Linux reports them in `AT_HWCAP`.
    fn capabilities(&self) -> u64 {
        0
    }

    /// The facts about the pipeline that the engines plan with.
    fn traits(&self) -> PipelineTraits;

    /// Decodes one instruction into `ir`. One that is illegal becomes a trap.
    fn decode(&self, code: &mut Fetcher, ir: &mut Builder) -> Result<Self::Timing, MemoryFault>;

    /// One instruction as text.
    fn disassemble(&self, code: &mut Fetcher) -> Result<String, MemoryFault>;

    /// Issues one instruction, and tells `book` the cause of every cycle that passes. A pure
    /// function, in which only the aftermath and the new state depend on `outcome`.
    fn step(
        &self,
        state: &mut Self::State,
        instruction: &Self::Timing,
        events: Events,
        outcome: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> Issue;

    /// What a profile counts when an instruction is stepped from this state.
    #[inline]
    fn incidents(
        &self,
        _: &Self::State,
        _: &Self::Timing,
        events: Events,
        outcome: Outcome,
    ) -> Incidents {
        Incidents {
            fetch_misses: (events.fetch != Wait::NONE).into(),
            data_miss: events.data.result != Wait::NONE,
            mispredicted: outcome.mispredicted(),
        }
    }

    /// What an instruction occupies, given the results of its [`step`](Self::step).
    fn usage(&self, state: &Self::State, instruction: &Self::Timing, issue: Issue) -> Usage;

    /// The units that a queue will pass an instruction on to, and the cycles for which it keeps
    /// each busy. The state is the one that it was stepped from.
    fn queued_work(
        &self,
        _: &Self::State,
        _: &Self::Timing,
        _: Events,
        _: Issue,
    ) -> Vec<(u8, u32)> {
        Vec::new()
    }
}

/// What an instruction occupies. Pipes and units are indices into [`Processor::RESOURCES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    /// The pipe that it issues to, which takes nothing else in that cycle.
    pub pipe: Option<u8>,
    /// A unit that is not pipelined, and the cycles for which it is busy.
    pub unit: Option<(u8, u32)>,
    /// The cycles from its issue until its result can be used. Zero if it has none.
    pub latency: u32,
}

/// Facts about a pipeline that hold in every state.
#[derive(Clone, Copy, Debug)]
pub struct PipelineTraits {
    /// The most instructions that complete in one cycle.
    pub width: u32,
    /// The most cycles that one step takes, apart from any [`Wait`] among its events.
    pub longest_step: u32,
    /// When an access that follows a store closely conflicts with it.
    pub store_hazards: StoreHazards,
    /// The `system` cycles that the kernel takes to repair a misaligned access.
    pub repair_cycles: u64,
    /// The instruction cache, if the engines are to run it in place of [`MemorySystem::fetch`].
    pub fetch_cache: Option<FetchCache>,
}
