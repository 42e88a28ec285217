//! The memory system, in absolute cycles: the first-level caches and the miss queue, in front of the
//! [prefetcher](super::prefetch) and the [shared levels](super::levels).

use super::causes::*;
use super::figures::Hierarchy;
use super::levels::Levels;
use super::prefetch::Prefetcher;
use cyclade_sim_core::{
    AccessCounts, AccessKind, Answer, Cache, CacheTraffic, DataWaits, Delivery, FilterLines,
    Filters, Lookup, MemorySystem, Queue, Request, Wait,
};

/// Everything about a core that has a long memory.
pub struct Caches {
    lines: FilterLines,
    fill: u64,
    icache: Cache<(), 4>,
    /// The line after the last that missed the I-cache, which is fetched ahead.
    next_code: (u64, Delivery),
    /// Each line remembers its fill.
    dcache: Cache<Delivery, 4>,
    misses: Queue,
    prefetcher: Prefetcher,
    levels: Levels,
}

impl Caches {
    pub(super) fn new(figures: &Hierarchy) -> Self {
        let line = figures.dcache.line;
        Self {
            lines: FilterLines { fetch: figures.icache.line, load: line, store: line },
            fill: figures.fill,
            icache: Cache::new(figures.icache),
            next_code: (u64::MAX, Delivery::default()),
            dcache: Cache::new(figures.dcache),
            misses: Queue::new(figures.miss_entries),
            prefetcher: Prefetcher::new(figures),
            levels: Levels::new(figures),
        }
    }

    /// An access to one line. Only a load waits for the data.
    #[inline(always)]
    fn touch(
        &mut self,
        kind: AccessKind,
        address: u64,
        now: u64,
        filters: &mut Filters,
    ) -> DataWaits {
        let is_store = kind == AccessKind::Store;
        let (frame, hold) = match self.dcache.look_up(address) {
            Lookup::Hit(frame) => (frame, Wait::NONE),
            Lookup::Miss(frame, victim) => {
                filters.load.forget_line(victim.address());
                filters.store.forget_line(victim.address());
                let (entry, queued) = self.misses.claim(now, 1);
                let now = now + queued;
                frame.data = self.prefetcher.supply(address, is_store, now, &mut self.levels);
                let left =
                    if victim.is_dirty() { self.levels.write(victim.address(), now) } else { 0 };
                self.misses.free_from[entry % Queue::LONGEST] = frame.data.ready().max(left);
                let fill = if kind == AccessKind::Load { self.fill } else { 0 };
                (
                    frame,
                    Wait::new(queued + fill, if queued > fill { MISS_QUEUE } else { DCACHE_MISS }),
                )
            }
        };
        if is_store {
            frame.soil();
        }
        DataWaits { hold, result: frame.data.wait_from(now + u64::from(hold.cycles())) }
    }

    /// A misaligned access that runs on into a second line.
    #[cold]
    #[inline(never)]
    fn straddle(&mut self, request: Request, filters: &mut Filters) -> DataWaits {
        let Request { kind, address, size, now, .. } = request;
        let first = self.touch(kind, address, now, filters);
        let (last_byte, now) =
            (address + u64::from(size) - 1, now + u64::from(first.hold.cycles()));
        first.then(self.touch(kind, last_byte, now, filters))
    }
}

impl MemorySystem for Caches {
    fn filter_lines(&self) -> FilterLines {
        self.lines
    }

    #[inline(always)]
    fn fetch(&mut self, address: u64, now: u64, filters: &mut Filters) -> Wait {
        let Lookup::Miss(_, victim) = self.icache.look_up(address) else { return Wait::NONE };
        filters.fetch.forget_line(victim.address());
        let line = address & !(self.lines.fetch - 1);
        let (fetched, arrival) = self.next_code;
        let delivery = if line == fetched { arrival } else { self.levels.read(line, now) };
        let next = line + self.lines.fetch;
        self.next_code = (next, self.levels.read(next, now));
        Delivery::new(delivery.ready(), ICACHE_MISS).wait_from(now)
    }

    #[inline(always)]
    fn access(&mut self, request: Request, filters: &mut Filters) -> Answer {
        let Request { kind, address, size, now, .. } = request;
        let fits = (address & (self.lines.load - 1)) + u64::from(size) <= self.lines.load;
        let waits = if fits {
            self.touch(kind, address, now, filters)
        } else {
            self.straddle(request, filters)
        };
        if kind == AccessKind::Load {
            return Answer { waits, is_quiet: fits };
        }
        // A prefetched line enters the filter of loads, so it must have arrived.
        let is_quiet = fits && (kind == AccessKind::Store || waits.result == Wait::NONE);
        Answer { waits: DataWaits { result: Wait::NONE, ..waits }, is_quiet }
    }

    fn traffic(&self, counts: AccessCounts) -> Vec<CacheTraffic> {
        [
            ("icache", counts.fetches, self.icache.misses),
            ("dcache", counts.loads + counts.stores, self.dcache.misses),
            ("l2", self.levels.accesses, self.levels.misses()),
        ]
        .map(|(name, accesses, misses)| CacheTraffic { name, accesses, misses })
        .into()
    }
}
