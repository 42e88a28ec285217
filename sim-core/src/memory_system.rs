//! What a family's caches and queues implement, and what the engines ask of them.

use crate::{CacheTraffic, Cause, DataWaits, FilterLines, Filters, Memory, Registers, Trap, Wait};
use std::any::Any;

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
    /// Whether it conflicts with the store before it. See [`StoreHazards`](crate::StoreHazards).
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

/// An instruction that addresses the memory system itself, such as to start a transfer.
#[allow(missing_docs)]
pub struct Command<'a> {
    /// The family gives them their meaning.
    pub arguments: [u64; 3],
    /// The cycle in which the instruction would issue.
    pub now: u64,
    /// It may change the slots that its mover declares.
    pub registers: &'a mut Registers,
    pub memory: &'a mut Memory,
    pub filters: &'a mut Filters,
}

/// How long a [`Command`] holds its instruction back. Up to [`Wait::MAX_CYCLES`] this is an event. A
/// longer stall follows the instruction, and drains the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Stall {
    pub cycles: u64,
    pub cause: Cause,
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
