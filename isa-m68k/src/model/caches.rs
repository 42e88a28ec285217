//! What the pipeline cannot know of an operand: its alignment, its memory, and whether it is cached.

use super::data_cache::DataCache;
use super::figures::{Figures, LONG_WORD};
use super::regions::Regions;
use super::transfers::{Bank, Transfers};
use crate::decode::Model;
use crate::lower::cache_control::{Cacr, READ};
use cyclade_sim_core::{
    AccessCounts, AccessKind, Answer, CacheTraffic, Command, DataWaits, FetchCache, FilterLines,
    Filters, GRANULE, MemorySystem, Registers, Request, Slot, Stall, Trap, Wait,
};

/// Without a data cache, only code and regions keep a line out of the store filter.
const STORE_LINE: u64 = 256;

/// The memory system of a 68020 or 68030.
pub struct Caches {
    figures: Figures,
    regions: Regions,
    cacr: Cacr,
    data_cache: Option<DataCache>,
    read_misses: u64,
    /// The instruction cache's tags while it is disabled. The engines then see an empty one.
    hidden_tags: Vec<u32>,
    /// If memory is all alike and uncached: the waits of loads and of stores, by size and alignment.
    uniform_waits: Option<[[[DataWaits; 4]; 4]; 2]>,
}

impl Caches {
    /// Empty caches that are enabled, as an operating system leaves them.
    pub(super) fn new(figures: &Figures, regions: &Regions) -> Self {
        let mut cacr = Cacr::ENABLE_INSTRUCTIONS | Cacr::ENABLE_DATA;
        cacr.set(Cacr::BURST_INSTRUCTIONS, figures.icache_bursts);
        cacr.set(Cacr::BURST_DATA, figures.dcache_bursts);
        cacr.set(Cacr::WRITE_ALLOCATE, figures.write_allocate);
        let mut memory = Self {
            figures: figures.clone(),
            regions: regions.clone(),
            cacr: cacr & lasting_bits(figures),
            data_cache: DataCache::new(figures.dcache_size),
            read_misses: 0,
            hidden_tags: Vec::new(),
            uniform_waits: None,
        };
        if memory.data_cache.is_none() && regions.is_uniform() {
            let waits = [Transfers::as_reads, Transfers::as_write].map(|report| {
                [1, 2, 3, 4].map(|size| {
                    [0, 1, 2, 3]
                        .map(|offset| report(unless_ordinary(memory.transfer(offset, size))))
                })
            });
            memory.uniform_waits = Some(waits);
        }
        memory
    }

    /// An access that goes to the bus.
    #[inline]
    fn transfer(&self, address: u64, size: u8) -> Transfers {
        let splits = self.figures.bus_cycles(address, size) - self.figures.bus_cycles(0, size);
        Transfers { bank: self.regions.bank(address), count: 1, splits: splits.into() }
    }

    #[inline]
    fn read(&mut self, address: u64, size: u8, filters: &mut Filters) -> DataWaits {
        let Some(cache) = &mut self.data_cache else {
            return unless_ordinary(self.transfer(address, size)).as_reads();
        };
        if !self.cacr.contains(Cacr::ENABLE_DATA) {
            self.read_misses += 1;
            return self.transfer(address, size).as_reads();
        }
        let mut transfers = Transfers::default();
        for (position, entry) in entries(address, size).enumerate() {
            transfers.splits = position as u32;
            if cache.holds(entry) {
                continue;
            }
            let (bank, fills) = (self.regions.bank(entry), !self.cacr.contains(Cacr::FREEZE_DATA));
            let can_burst = bank == Bank::ORDINARY && u64::from(self.figures.port) == LONG_WORD;
            let burst = fills && can_burst && self.cacr.contains(Cacr::BURST_DATA);
            if fills {
                cache.fill(entry, burst, filters);
            }
            (transfers.bank, transfers.count) = (if burst { Bank::BURST } else { bank }, 1);
        }
        self.read_misses += u64::from(transfers.count);
        transfers.as_reads()
    }

    #[inline]
    fn write(&mut self, address: u64, size: u8, filters: &mut Filters) -> DataWaits {
        let modes = self.cacr & (Cacr::ENABLE_DATA | Cacr::FREEZE_DATA | Cacr::WRITE_ALLOCATE);
        if let Some(cache) = &mut self.data_cache
            && modes == Cacr::ENABLE_DATA | Cacr::WRITE_ALLOCATE
        {
            // Only a whole entry can be allocated. Part of one displaces what was there.
            if u64::from(size) == LONG_WORD && address.is_multiple_of(LONG_WORD) {
                cache.fill(address, false, filters);
            }
            for entry in entries(address, size) {
                if !cache.has_tag(entry) {
                    cache.clear_entry(entry, filters);
                }
            }
        }
        unless_ordinary(self.transfer(address, size)).as_write()
    }

    /// Whether aligned accesses to the filter's line at `address` are ordinary and change nothing.
    #[inline]
    fn is_quiet(&self, is_store: bool, address: u64) -> bool {
        let lines = self.filter_lines();
        let is_ordinary = |line| self.regions.is_ordinary(address, line);
        match &self.data_cache {
            None => is_ordinary(if is_store { lines.store } else { lines.load }),
            Some(cache) => {
                let is_hit = self.cacr.contains(Cacr::ENABLE_DATA) && cache.holds(address);
                is_hit && (!is_store || is_ordinary(lines.store))
            }
        }
    }

    fn control_instruction_cache(&mut self, new: Cacr, entry: u64, registers: &mut Registers) {
        let shape = self.figures.fetch_cache();
        let tags = &mut FetchCache::tags(registers)[..shape.entries as usize];
        if !self.cacr.contains(Cacr::ENABLE_INSTRUCTIONS) {
            tags.copy_from_slice(&self.hidden_tags);
        }
        if new.contains(Cacr::CLEAR_INSTRUCTIONS) {
            tags.fill(0);
        } else if new.contains(Cacr::CLEAR_INSTRUCTION_ENTRY) {
            tags[shape.place(entry >> shape.line_shift).0] = 0;
        }
        if !new.contains(Cacr::ENABLE_INSTRUCTIONS) {
            self.hidden_tags = tags.to_vec();
            tags.fill(0);
        }
        let fills = new & Cacr::INSTRUCTION_MODES == Cacr::ENABLE_INSTRUCTIONS;
        registers[FetchCache::FROZEN] = (!fills).into();
    }

    fn control_data_cache(&mut self, new: Cacr, entry: u64, filters: &mut Filters) {
        let Some(cache) = &mut self.data_cache else { return };
        if new.contains(Cacr::CLEAR_DATA) {
            cache.clear(filters);
        } else if new.contains(Cacr::CLEAR_DATA_ENTRY) {
            cache.clear_entry(entry, filters);
        }
        if !new.contains(Cacr::ENABLE_DATA) {
            cache.hide(filters);
        }
    }
}

/// The bits of CACR that keep what is written to them.
fn lasting_bits(figures: &Figures) -> Cacr {
    let mut bits = Cacr::INSTRUCTION_MODES;
    let is_68030 = figures.model == Model::M68030;
    bits.set(Cacr::BURST_INSTRUCTIONS, is_68030);
    bits.set(Cacr::DATA_MODES, is_68030 || figures.dcache_size != 0);
    bits
}

/// The addresses of the one or two long words that an operand lies in.
fn entries(address: u64, size: u8) -> impl Iterator<Item = u64> {
    (address / LONG_WORD..(address + u64::from(size)).div_ceil(LONG_WORD)).map(|n| n * LONG_WORD)
}

/// The pipeline needs no word of an aligned access to ordinary memory.
fn unless_ordinary(transfers: Transfers) -> Transfers {
    let is_ordinary = transfers.bank == Bank::ORDINARY && transfers.splits == 0;
    if is_ordinary { Transfers::default() } else { transfers }
}

impl MemorySystem for Caches {
    const TIMES_MISALIGNMENT: bool = true;

    #[inline]
    fn filter_lines(&self) -> FilterLines {
        match self.data_cache {
            None => FilterLines { fetch: GRANULE, load: GRANULE, store: STORE_LINE },
            Some(_) => FilterLines { fetch: GRANULE, load: LONG_WORD, store: LONG_WORD },
        }
    }

    fn fetch(&mut self, _: u64, _: u64, _: &mut Filters) -> Wait {
        Wait::NONE
    }

    #[inline]
    fn access(&mut self, request: Request, filters: &mut Filters) -> Answer {
        let (is_store, mut waits) = (request.kind == AccessKind::Store, DataWaits::default());
        // An operand of the FPU moves a long word at a time.
        for offset in (0..request.size).step_by(LONG_WORD as usize) {
            let address = request.address + u64::from(offset);
            let size = (request.size - offset).min(LONG_WORD as u8);
            waits = waits.then(match is_store {
                true => self.write(address, size, filters),
                false => self.read(address, size, filters),
            });
        }
        Answer { waits, is_quiet: self.is_quiet(is_store, request.address) }
    }

    #[inline(always)]
    fn try_access(&mut self, request: Request, _: &mut Filters) -> Option<Answer> {
        let by_size = &self.uniform_waits.as_ref()?[usize::from(request.kind == AccessKind::Store)];
        let by_alignment = by_size.get(usize::from(request.size) - 1)?;
        Some(Answer { waits: by_alignment[(request.address % LONG_WORD) as usize], is_quiet: true })
    }

    fn command(&mut self, command: Command) -> Result<Stall, Trap> {
        let [action, operand, entry] = command.arguments;
        if action == READ {
            command.registers[Slot(operand as u16)] = self.cacr.bits();
        } else {
            let new = Cacr::from_bits_truncate(operand);
            self.control_instruction_cache(new, entry, command.registers);
            self.control_data_cache(new, entry, command.filters);
            self.cacr = new & lasting_bits(&self.figures);
        }
        Ok(Stall::default())
    }

    fn traffic(&self, counts: AccessCounts) -> Vec<CacheTraffic> {
        let traffic =
            CacheTraffic { name: "dcache", accesses: counts.loads, misses: self.read_misses };
        self.data_cache.iter().map(|_| traffic).collect()
    }
}
