//! The 21164's memory system, in absolute cycles: translation buffers, I- and D-cache, the miss
//! address file and the write buffer, in front of the [shared levels](super::levels).
//!
//! A function that is `QUICK` declines whatever is rare, before it has changed anything.

use super::causes::*;
use super::figures::{Figures, LONGEST_QUEUE};
use super::levels::Levels;
use bytemuck::Zeroable;
use cyclade_sim_core::{
    AccessCounts, AccessKind, Answer, Cache, CacheTraffic, DataWaits, Delivery, FilterLines,
    Filters, Lookup, MemorySystem, Place, Queue, Request, Tlb, Victim, Wait,
};
use std::hint::select_unpredictable;

const PAGE_SHIFT: u32 = 13;
/// The bytes that one entry of the write buffer merges.
pub const WRITE_BLOCK: u64 = 32;

/// The miss that filled a line of the D-cache.
#[derive(Clone, Copy, Zeroable)]
struct Fill {
    delivery: Delivery,
    /// The quadwords that loads have asked it for.
    quadwords: u32,
}

/// The run of lines that has been prefetched since an instruction miss. Lines go by number.
#[derive(Default)]
struct RefillBuffer {
    /// The line that missed, and when.
    origin: u64,
    started: u64,
    /// The first line that the buffer holds.
    first: u64,
    /// When each line was taken, and so made room, by its number modulo the array's length.
    taken: [u64; LONGEST_QUEUE],
}

/// Everything about a 21164 that has a long memory.
pub struct Caches {
    figures: Figures,
    itb: Tlb<PAGE_SHIFT>,
    dtb: Tlb<PAGE_SHIFT>,
    icache: Cache<(), 1>,
    refill: RefillBuffer,
    dcache: Cache<Fill, 1>,
    misses: Queue,
    writes: Queue,
    /// The block that each entry of the write buffer holds.
    written: [u64; LONGEST_QUEUE],
    levels: Levels,
}

impl Caches {
    pub(super) fn new(figures: &Figures) -> Self {
        Self {
            figures: figures.clone(),
            itb: Tlb::new(figures.itb.entries),
            dtb: Tlb::new(figures.dtb.entries),
            icache: Cache::new(figures.icache),
            refill: RefillBuffer::default(),
            dcache: Cache::new(figures.dcache),
            misses: Queue::new(figures.miss_entries),
            writes: Queue::new(figures.write_buffer_entries),
            written: [0; LONGEST_QUEUE],
            levels: Levels::new(figures),
        }
    }

    /// Drops what depends on a line that has left the S-cache, of which the D-cache holds a subset.
    #[inline(never)]
    fn evict(&mut self, victim: Victim, filters: &mut Filters) {
        let end = victim.address() + if victim.is_line() { self.figures.scache.line } else { 0 };
        filters.store.forget(victim.address()..end);
        let mut address = victim.address();
        while address < end {
            if let Some(frame) = self.dcache.find(address) {
                frame.invalidate();
                filters.load.vacate(address);
            }
            address += self.figures.dcache.line;
        }
    }

    #[inline(always)]
    fn load<const QUICK: bool>(
        &mut self,
        Request { address, now, conflict, .. }: Request,
        filters: &mut Filters,
    ) -> Option<DataWaits> {
        let replay = u64::from(self.figures.replay);
        let quadword = 1 << (address / 8 % 32);
        let place = self.dcache.try_locate::<QUICK>(address)?;
        let below = match place.is_hit {
            true => place,
            false if QUICK && !self.misses.is_next_free(now) => return None,
            false => self.levels.locate::<QUICK>(address)?,
        };
        let (replays, delivery) = match self.dcache.look_up_at(place, address) {
            Lookup::Hit(frame) => {
                let Fill { delivery, quadwords } = &mut frame.data;
                let replays =
                    if delivery.ready() > now { *quadwords & quadword != 0 } else { conflict };
                *quadwords |= quadword;
                (if replays { replay } else { 0 }, *delivery)
            }
            Lookup::Miss(frame, displaced) => {
                let (entry, replays) = self.misses.claim(now, replay);
                let (delivery, evicted) = self.levels.read(below, address, now + replays);
                frame.data = Fill { delivery, quadwords: quadword };
                self.misses.free_from[entry % LONGEST_QUEUE] = delivery.ready();
                filters.load.vacate(displaced.address());
                if let Some(victim) = evicted {
                    self.evict(victim, filters);
                }
                (replays, delivery)
            }
        };
        let result = delivery.wait_from(now + replays);
        Some(DataWaits { hold: Wait::new(replays, REPLAY), result })
    }

    /// A store that hits the S-cache leaves the write buffer at the rate that the pipeline tracks.
    /// Returns the cycles of its replays.
    #[inline(always)]
    fn store<const QUICK: bool>(
        &mut self,
        Request { address, now, conflict, .. }: Request,
        filters: &mut Filters,
    ) -> Option<u64> {
        let replays = if conflict { self.figures.replay.into() } else { 0 };
        if self.levels.write_if_present(address, now + replays) {
            return Some(replays);
        }
        (!QUICK).then(|| replays + self.store_behind_miss(address, now + replays, filters))
    }

    /// A store that misses keeps its entry until the line has arrived.
    #[inline(never)]
    fn store_behind_miss(&mut self, address: u64, now: u64, filters: &mut Filters) -> u64 {
        let block = address & !(WRITE_BLOCK - 1);
        let holds_block =
            |&entry: &usize| self.written[entry] == block && self.writes.free_from[entry] > now;
        let (entry, replays) = match (0..self.figures.write_buffer_entries).find(holds_block) {
            Some(entry) => (entry, 0),
            None => self.writes.claim(now, self.figures.replay.into()),
        };
        let (ready, evicted) = self.levels.write(address, now + replays);
        (self.written[entry], self.writes.free_from[entry]) = (block, ready);
        if let Some(victim) = evicted {
            self.evict(victim, filters);
        }
        replays
    }

    /// The wait for the line at `address` to reach the I-cache, by way of the refill buffer.
    #[inline(always)]
    fn refill(&mut self, place: Place, address: u64, now: u64, filters: &mut Filters) -> Wait {
        let line = address >> self.figures.icache.line.trailing_zeros();
        let (depth, interval) =
            (self.figures.prefetch_lines as u64, self.figures.scache_level.busy);
        let slot = |line: u64| line as usize % LONGEST_QUEUE;
        let RefillBuffer { origin, started, first, taken } = &mut self.refill;
        let prefetched = line.wrapping_sub(*first) < depth;
        *origin = select_unpredictable(prefetched, *origin, line);
        *started = select_unpredictable(prefetched, *started, now);
        let room =
            select_unpredictable(line - *origin > depth, taken[slot(line.wrapping_sub(depth))], 0);
        let start = room.max(*started + (line - *origin) * interval).min(now);
        (*first, taken[slot(line)]) = (line + 1, now);
        let (delivery, evicted) = self.levels.read_at(place, address, start);
        if let Some(victim) = evicted {
            self.evict(victim, filters);
        }
        Delivery::new(delivery.ready(), ICACHE_MISS).wait_from(now)
    }

    #[inline(always)]
    fn fetch_line<const QUICK: bool>(
        &mut self,
        address: u64,
        now: u64,
        filters: &mut Filters,
    ) -> Option<Wait> {
        let place = self.icache.try_locate::<QUICK>(address)?;
        // The I-cache is virtual, so only a miss is translated.
        if place.is_hit {
            return Some(Wait::NONE);
        }
        let below = self.levels.locate::<QUICK>(address)?;
        let is_translated = match QUICK {
            true => self.itb.translate_quietly(address).then_some(true)?,
            false => self.itb.translate(address, |_| {}),
        };
        if let Lookup::Miss(_, displaced) = self.icache.look_up_at(place, address) {
            filters.fetch.vacate(displaced.address());
        }
        let miss = if is_translated { 0 } else { self.figures.itb.miss };
        let wait = self.refill(below, address, now + miss, filters);
        Some(if is_translated { wait } else { Wait::new(miss, TLB_MISS).then(wait) })
    }

    #[inline(always)]
    fn translated_access<const QUICK: bool>(
        &mut self,
        request: Request,
        filters: &mut Filters,
    ) -> Option<Answer> {
        if request.kind == AccessKind::Store {
            let hold = Wait::new(self.store::<QUICK>(request, filters)?, WRITE_BUFFER);
            return Some(Answer { waits: DataWaits { hold, result: Wait::NONE }, is_quiet: true });
        }
        let waits = self.load::<QUICK>(request, filters)?;
        Some(match request.kind {
            AccessKind::Load => Answer { waits, is_quiet: true },
            _ => Answer {
                waits: DataWaits { result: Wait::NONE, ..waits },
                is_quiet: waits.result == Wait::NONE,
            },
        })
    }
}

const THOROUGH: &str = "only what is quick declines";

impl MemorySystem for Caches {
    fn filter_lines(&self) -> FilterLines {
        let Figures { icache, dcache, .. } = self.figures;
        FilterLines { fetch: icache.line, load: dcache.line, store: WRITE_BLOCK }
    }

    #[inline(always)]
    fn fetch(&mut self, address: u64, now: u64, filters: &mut Filters) -> Wait {
        self.fetch_line::<false>(address, now, filters).expect(THOROUGH)
    }

    #[inline(always)]
    fn try_fetch(&mut self, address: u64, now: u64, filters: &mut Filters) -> Option<Wait> {
        self.fetch_line::<true>(address, now, filters)
    }

    #[inline(always)]
    fn access(&mut self, mut request: Request, filters: &mut Filters) -> Answer {
        let is_translated = self.dtb.translate(request.address, |range| {
            filters.load.forget(range.clone());
            filters.store.forget(range);
        });
        let miss = if is_translated { 0 } else { self.figures.dtb.miss };
        request.now += miss;
        let mut answer = self.translated_access::<false>(request, filters).expect(THOROUGH);
        if !is_translated {
            answer.waits.hold = Wait::new(miss, TLB_MISS).then(answer.waits.hold);
        }
        answer
    }

    #[inline(always)]
    fn try_access(&mut self, request: Request, filters: &mut Filters) -> Option<Answer> {
        self.dtb.translate_quietly(request.address).then_some(())?;
        self.translated_access::<true>(request, filters)
    }

    fn traffic(&self, counts: AccessCounts) -> Vec<CacheTraffic> {
        let [scache, bcache] = self.levels.misses();
        let (icache, dcache) = (self.icache.misses, self.dcache.misses);
        [
            ("icache", counts.fetches, icache),
            ("dcache", counts.loads, dcache),
            ("scache", icache + dcache + counts.stores, scache),
            ("bcache", scache, bcache),
            ("itb", icache, self.itb.misses),
            ("dtb", counts.loads + counts.stores, self.dtb.misses),
        ]
        .map(|(name, accesses, misses)| CacheTraffic { name, accesses, misses })
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tests::figures;
    use cyclade_sim_core::Cause;

    const DATA: u64 = 0x10_0000;

    /// Caches in which the first page of [`DATA`] is translated, with every port idle by cycle 1000.
    struct Rig(Caches, Box<Filters>);

    impl Rig {
        fn new(settings: &[(&str, &str)]) -> Self {
            let caches = Caches::new(&figures(settings));
            let filters = Filters::new(caches.filter_lines());
            let mut rig = Self(caches, filters);
            rig.access(AccessKind::Load, DATA + 8128, 0);
            rig
        }

        fn access(&mut self, kind: AccessKind, address: u64, now: u64) -> DataWaits {
            self.0
                .access(Request { kind, address, size: 8, now, conflict: false }, &mut self.1)
                .waits
        }

        fn latency(&mut self, address: u64, now: u64) -> (u32, Cause) {
            let result = self.access(AccessKind::Load, address, now).result;
            (result.cycles(), result.cause())
        }
    }

    #[test]
    fn each_level_answers_with_its_latency() {
        let mut rig = Rig::new(&[("scache.size", "8192"), ("scache.ways", "1")]);
        assert_eq!(rig.latency(DATA, 1000), (96, BCACHE_MISS));
        assert_eq!(rig.latency(DATA + 8, 2000).0, 0);
        assert_eq!(rig.latency(DATA + 32, 3000), (8, DCACHE_MISS));
        rig.latency(DATA + 8192, 4000);
        assert_eq!(rig.latency(DATA + 32, 5000), (23, SCACHE_MISS));
    }

    #[test]
    fn loads_merge_with_a_pending_miss_and_replay_on_its_quadword() {
        let mut rig = Rig::new(&[]);
        rig.latency(DATA, 1000);
        assert_eq!(rig.latency(DATA + 8, 1010), (86, BCACHE_MISS));
        let again = rig.access(AccessKind::Load, DATA + 8, 1020);
        assert_eq!((again.hold, again.result.cycles()), (Wait::new(7, REPLAY), 69));
    }

    #[test]
    fn the_seventh_miss_replays_until_an_entry_is_free() {
        for (kind, cause) in [(AccessKind::Load, REPLAY), (AccessKind::Store, WRITE_BUFFER)] {
            let mut rig = Rig::new(&[]);
            let holds: Vec<_> =
                (0..7).map(|n| rig.access(kind, DATA + 64 * n, 1000 + n).hold).collect();
            assert_eq!(holds[..6], [Wait::NONE; 6]);
            assert_eq!(holds[6], Wait::new(90u64.next_multiple_of(7), cause));
        }
    }

    #[test]
    fn a_new_page_costs_a_tlb_miss() {
        let mut rig = Rig::new(&[]);
        assert_eq!(rig.access(AccessKind::Load, DATA + 8192, 1000).hold, Wait::new(35, TLB_MISS));
    }

    #[test]
    fn a_store_that_merges_after_its_line_was_displaced_keeps_its_entry() {
        let settings =
            [("scache.size", "512"), ("scache.ways", "1"), ("write_buffer.entries", "1")];
        let mut rig = Rig::new(&settings);
        rig.access(AccessKind::Store, DATA, 1000);
        rig.latency(DATA + 512, 1001);
        rig.access(AccessKind::Store, DATA + 8, 1095);
        // The line is on its way again from the B-cache, until cycle 1118.
        assert_eq!(
            rig.access(AccessKind::Store, DATA + 64, 1100).hold,
            Wait::new(21, WRITE_BUFFER)
        );
    }
}
