//! The state that instructions act on, and the one path from an access into the memory system.

use crate::{
    AccessCounts, AccessKind, FetchCache, Filters, MapError, Memory, MemorySystem, Registers,
    Stall, Wait, predict,
};
use bytemuck::Zeroable;

/// The state that compiled code reads and writes directly.
#[derive(Zeroable)]
#[repr(C)]
pub struct Context {
    /// The register file.
    pub registers: Registers,
    /// The address of the latest store.
    pub last_store: u64,
    /// Room for compiled code and its callbacks to pass values.
    pub mailbox: [u64; 12],
    /// The directions of the latest branches that are predicted with history, the latest lowest.
    pub history: u64,
    /// The tags that the latest fetch from a [`FetchCache`] found, from the start of its first group.
    pub evicted: [u32; (FetchCache::BLOCK_LINES + FetchCache::GROUP) as usize],
    /// The lines that movers have accessed.
    pub(crate) bus_counts: AccessCounts,
    /// The access filters.
    pub filters: Filters,
    /// The predictors' table of addresses.
    pub addresses: [u64; predict::ADDRESSES],
    /// The two-bit branch counters. Hosts forward a stored word to a load sooner than a byte.
    pub counters: [u32; predict::COUNTERS],
    /// Compiled code's own guesses at where an indirect jump's target has its code.
    pub labels: [u32; Context::LABELS],
}

impl Context {
    /// The number of [`labels`](Self::labels).
    pub const LABELS: usize = 4096;

    /// Whether an access needs neither a permission check nor the cache model.
    #[inline(always)]
    pub(crate) fn passes(&self, kind: AccessKind, address: u64, size: u8) -> bool {
        let filter =
            if kind == AccessKind::Store { &self.filters.store } else { &self.filters.load };
        filter.passes(address, size)
    }
}

pub(crate) struct Hardware<C> {
    pub context: Box<Context>,
    pub memory: Memory,
    pub caches: C,
    /// What the current instruction's command waits for, if that is too long for an event.
    pub long_stall: Option<Stall>,
}

impl<C: MemorySystem> Hardware<C> {
    pub fn new(caches: C) -> Result<Self, MapError> {
        let mut context: Box<Context> = bytemuck::zeroed_box();
        context.filters.reset(caches.filter_lines());
        Ok(Self { context, memory: Memory::new()?, caches, long_stall: None })
    }

    #[inline(always)]
    pub fn fetch(&mut self, line: u64, now: u64) -> Wait {
        let wait = self.caches.fetch(line, now, &mut self.context.filters);
        self.context.filters.fetch.admit(line);
        wait
    }

    #[inline(always)]
    pub fn try_fetch(&mut self, line: u64, now: u64) -> Option<Wait> {
        let filters = &mut self.context.filters;
        self.caches.try_fetch(line, now, filters).inspect(|_| filters.fetch.admit(line))
    }
}
