//! What a family implements to be run by the engines.

use crate::ir::Builder;
use crate::{
    CacheTraffic, Cause, CauseName, Command, DataWaits, Events, FetchCache, FilterLines, Filters,
    Incidents, Intent, Issue, Memory, MemoryFault, Outcome, Refusal, Stall, StoreHazards, Trap,
    Usage, Wait,
};
use std::any::Any;
use std::hash::Hash;
use std::ops::Range;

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

/// The kinds of data access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AccessKind {
    Load,
    Store,
    Prefetch,
}

/// A permitted data access.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// What it does.
    pub kind: AccessKind,
    /// Its first byte.
    pub address: u64,
    /// Its size in bytes.
    pub size: u8,
    /// The cycle in which its instruction issues, given the events so far.
    pub now: u64,
    /// Whether it conflicts with the store before it. See [`StoreHazards`].
    pub conflict: bool,
}

/// What became of a [`Request`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Answer {
    /// What its instruction waits for.
    pub waits: DataWaits,
    /// More accesses of its kind to the line of its first byte, without conflicts, do nothing once its result has
    /// come; and at once if there is no such wait.
    pub is_quiet: bool,
}

impl Answer {
    /// A hit.
    pub const QUIET: Self =
        Self { waits: DataWaits { hold: Wait::NONE, result: Wait::NONE }, is_quiet: true };
}

/// How many accesses of each kind a run made. The memory system sees few of them.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
#[allow(missing_docs)]
pub struct AccessCounts {
    pub fetches: u64,
    pub loads: u64,
    pub stores: u64,
}

/// The caches, queues and buffers of a processor, which work in absolute cycles.
///
/// The engines skip the calls that the [`Filters`] promise would do nothing, so the memory system
/// must make a filter forget a line before the promise stops holding.
pub trait MemorySystem: Any {
    /// Whether a mover's access that is not aligned to its length is shown whole and is never
    /// filtered, as a misaligned load or store is. It must then be shorter than 256 bytes.
    const TIMES_MISALIGNMENT: bool = false;

    /// The line sizes of the filters.
    fn filter_lines(&self) -> FilterLines;

    /// Fetches the line at `address` for an instruction that would otherwise issue `now`. Fetching
    /// it again must do nothing, at least until another line is fetched.
    fn fetch(&mut self, address: u64, now: u64, filters: &mut Filters) -> Wait;

    /// Performs an access.
    fn access(&mut self, request: Request, filters: &mut Filters) -> Answer;

    /// As [`fetch`](Self::fetch), but it may decline a rare case before it has changed anything. The
    /// usual cases are then compiled apart, to much shorter code.
    #[inline(always)]
    fn try_fetch(&mut self, address: u64, now: u64, filters: &mut Filters) -> Option<Wait> {
        Some(self.fetch(address, now, filters))
    }

    /// The same for [`access`](Self::access).
    #[inline(always)]
    fn try_access(&mut self, request: Request, filters: &mut Filters) -> Option<Answer> {
        Some(self.access(request, filters))
    }

    /// Obeys an instruction that addresses the memory system itself, by way of
    /// [`Bus::command`](crate::Bus::command), and says how long that holds the instruction back.
    fn command(&mut self, _: Command) -> Result<Stall, Trap> {
        Err(Trap::Illegal("this processor's memory system takes no commands"))
    }

    /// The traffic so far. Each figure is a sum of `counts` and of its own counters.
    fn traffic(&self, counts: AccessCounts) -> Vec<CacheTraffic>;
}

/// Memory that answers at once, for a processor whose pipeline accounts for every access.
#[derive(Clone, Copy, Debug)]
pub struct Uncached;

impl MemorySystem for Uncached {
    fn filter_lines(&self) -> FilterLines {
        FilterLines { fetch: crate::GRANULE, load: crate::GRANULE, store: 64 }
    }

    fn fetch(&mut self, _: u64, _: u64, _: &mut Filters) -> Wait {
        Wait::NONE
    }

    fn access(&mut self, _: Request, _: &mut Filters) -> Answer {
        Answer::QUIET
    }

    fn traffic(&self, _: AccessCounts) -> Vec<CacheTraffic> {
        Vec::new()
    }
}

/// Reads one instruction's bytes, and notes which bytes its decoding depends on.
pub struct Fetcher<'a> {
    memory: &'a Memory,
    pub(crate) bytes: Range<u64>,
    pub(crate) consulted: Range<u64>,
}

impl<'a> Fetcher<'a> {
    /// How far from its address a decoder may look, in either direction.
    pub const REACH: u64 = 32;

    /// A fetcher for the instruction at `pc`.
    pub fn new(memory: &'a Memory, pc: u64) -> Self {
        Self { memory, bytes: pc..pc, consulted: pc..pc }
    }

    /// The instruction's address.
    pub fn pc(&self) -> u64 {
        self.bytes.start
    }

    /// The address after the bytes that have been read.
    pub fn end(&self) -> u64 {
        self.bytes.end
    }

    /// The instruction's next `N` bytes, which must be aligned to `N`.
    pub fn take<const N: usize>(&mut self) -> Result<[u8; N], MemoryFault> {
        let address = self.bytes.end;
        if !address.is_multiple_of(N as u64) {
            let refusal = Refusal::Misaligned;
            return Err(MemoryFault { address, intent: Intent::Execute, refusal });
        }
        let bytes = self.neighbours(address)?;
        self.bytes.end += N as u64;
        Ok(bytes)
    }

    /// `N` bytes of nearby code that affect how the instruction is timed.
    pub fn neighbours<const N: usize>(&mut self, address: u64) -> Result<[u8; N], MemoryFault> {
        let bytes = self.memory.code(address, N as u64)?;
        let end = address + N as u64;
        debug_assert!(address.abs_diff(self.pc()).max(end.abs_diff(self.pc())) <= Self::REACH);
        self.consulted = self.consulted.start.min(address)..self.consulted.end.max(end);
        Ok(std::array::from_fn(|index| bytes[index]))
    }
}
