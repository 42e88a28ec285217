//! Memory as an instruction sees it when it makes too many accesses to spell out in the IR.

use crate::hardware::Hardware;
use crate::ir::Mover;
use crate::{
    AccessCounts, AccessKind, Answer, Command, Context, DataWaits, Filter, Filters, GRANULE,
    Intent, Memory, MemoryFault, MemorySystem, Registers, Request, Stall, Trap, Wait,
};
use std::ops::Range;

/// The memory system, as one instruction meets it.
trait Model {
    /// Shows it the lines of a permitted load that miss the filter, and returns the number of all.
    fn load(&mut self, address: u64, length: u64, filters: &mut Filters, memory: &Memory) -> u64;
    /// The same for a store.
    fn store(&mut self, address: u64, length: u64, filters: &mut Filters, memory: &Memory) -> u64;
    /// The command's `now` is filled in here.
    fn command(&mut self, command: Command) -> Result<(), Trap>;
}

struct Encounter<'a, 'o, C> {
    caches: &'a mut C,
    observer: Option<&'o mut dyn FnMut(Request)>,
    issue: u64,
    total: DataWaits,
    long_stall: &'a mut Option<Stall>,
}

impl<C: MemorySystem> Encounter<'_, '_, C> {
    fn now(&self) -> u64 {
        self.issue + u64::from(self.total.hold.cycles())
    }

    #[inline(always)]
    fn access(
        &mut self,
        kind: AccessKind,
        bytes: Range<u64>,
        filters: &mut Filters,
        memory: &Memory,
    ) -> u64 {
        let (Range { start: mut address, end }, mut lines) = (bytes, 0);
        // A memory system that times misalignment sees such an access whole, and unfiltered.
        let is_whole =
            C::TIMES_MISALIGNMENT && address < end && !address.is_multiple_of(end - address);
        while address < end {
            let filter = filters.of(kind == AccessKind::Store);
            let next = if is_whole { end } else { filter.line(address).end.min(end) };
            if is_whole || self.observer.is_some() || !filter.passes(address, 1) {
                let size = (next - address).min(u8::MAX.into()) as u8;
                let request = Request { kind, address, size, now: self.now(), conflict: false };
                if let Some(observe) = &mut self.observer {
                    std::hint::cold_path();
                    observe(request);
                }
                let Answer { waits, is_quiet } = self.caches.access(request, filters);
                self.total = self.total.then(waits);
                if is_quiet && waits == DataWaits::default() {
                    filters.admit(kind, address, memory);
                }
            }
            (address, lines) = (next, lines + 1);
        }
        lines
    }
}

impl<C: MemorySystem> Model for Encounter<'_, '_, C> {
    fn load(&mut self, address: u64, length: u64, filters: &mut Filters, memory: &Memory) -> u64 {
        self.access(AccessKind::Load, address..address + length, filters, memory)
    }

    fn store(&mut self, address: u64, length: u64, filters: &mut Filters, memory: &Memory) -> u64 {
        self.access(AccessKind::Store, address..address + length, filters, memory)
    }

    fn command(&mut self, command: Command) -> Result<(), Trap> {
        let stall = self.caches.command(Command { now: self.now(), ..command })?;
        if stall.cycles > Wait::MAX_CYCLES.into() {
            *self.long_stall = Some(stall);
        } else {
            self.total.hold = self.total.hold.then(Wait::new(stall.cycles, stall.cause));
        }
        Ok(())
    }
}

impl AccessCounts {
    #[inline(always)]
    fn of(&mut self, is_store: bool) -> &mut u64 {
        if is_store { &mut self.stores } else { &mut self.loads }
    }
}

impl Filters {
    #[inline(always)]
    fn of(&self, is_store: bool) -> &Filter {
        if is_store { &self.store } else { &self.load }
    }
}

/// Access to the lines that pass the filters, which takes no time and cannot fault.
pub struct Hits<'a> {
    filters: &'a Filters,
    memory: &'a mut Memory,
    counts: &'a mut AccessCounts,
}

impl<'a> Hits<'a> {
    /// What a [`Shortcut`](crate::ir::Shortcut) works with.
    #[inline(always)]
    pub fn within(context: &'a mut Context, memory: &'a mut Memory) -> (&'a mut Registers, Self) {
        let Context { registers, filters, bus_counts: counts, .. } = context;
        (registers, Self { filters, memory, counts })
    }

    /// Loads `length` bytes, and returns `reach` bytes, which is no fewer. On `None` it does nothing.
    #[inline(always)]
    pub fn read(&mut self, address: u64, length: u64, reach: u64) -> Option<&[u8]> {
        self.count(Intent::Read, address, length, reach)?;
        self.memory.bytes(address, reach).ok()
    }

    /// As [`Self::read`], for a store. Only the first `length` bytes may be changed.
    #[inline(always)]
    pub fn write(&mut self, address: u64, length: u64, reach: u64) -> Option<&mut [u8]> {
        self.count(Intent::Write, address, length, reach)?;
        self.memory.bytes_mut(address, reach).ok()
    }

    #[inline(always)]
    fn count(&mut self, intent: Intent, address: u64, length: u64, reach: u64) -> Option<()> {
        if length == 0
            || reach > GRANULE - address % GRANULE
            || !self.memory.is_plain(address, intent)
        {
            return None;
        }
        let (filter, mut next, mut lines) = (self.filters.of(intent == Intent::Write), address, 0);
        while filter.passes(next, 1) {
            (next, lines) = (filter.line(next).end, lines + 1);
            if next - address >= length {
                *self.counts.of(intent == Intent::Write) += lines;
                return Some(());
            }
        }
        None
    }
}

/// Checked and timed access to guest memory. An access that is refused does nothing at all.
pub struct Bus<'a> {
    memory: &'a mut Memory,
    filters: &'a mut Filters,
    /// Whether the filters alone can pass an access.
    uses_filters: bool,
    counts: &'a mut AccessCounts,
    model: &'a mut dyn Model,
    hit_watchpoint: bool,
}

impl Bus<'_> {
    /// Loads `length` bytes.
    #[inline(always)]
    pub fn read(&mut self, address: u64, length: u64) -> Result<&[u8], MemoryFault> {
        self.read_ahead(address, length, length)
    }

    /// Loads `length` bytes. If there are `reach` that can be read, returns those, at no more cost.
    #[inline(always)]
    pub fn read_ahead(
        &mut self,
        address: u64,
        length: u64,
        reach: u64,
    ) -> Result<&[u8], MemoryFault> {
        let bytes =
            self.memory.bytes(address, reach).or_else(|_| self.memory.bytes(address, length))?;
        self.counts.loads += self.model.load(address, length, self.filters, self.memory);
        Ok(bytes)
    }

    /// Stores `bytes`.
    #[inline(always)]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryFault> {
        let length = bytes.len() as u64;
        self.memory.permit(address, length, Intent::Write)?;
        self.counts.stores += self.model.store(address, length, self.filters, self.memory);
        self.hit_watchpoint |= self.memory.is_watched(address..address + length);
        self.memory.write(address, bytes)
    }

    /// Moves the elements in `range` between `elements` and memory, for as long as they are aligned,
    /// permitted and, if stored, far from code. Returns the first that is not, and leaves it alone.
    /// Element 0 is at byte `origin`, and one without an address is skipped.
    #[inline(never)]
    pub fn move_elements<const SIZE: usize, const IS_STORE: bool>(
        &mut self,
        elements: &mut [u8],
        origin: usize,
        mut range: Range<usize>,
        address: impl Fn(&[u8], usize) -> Option<u64>,
    ) -> usize {
        if !self.uses_filters {
            return range.start;
        }
        let (intent, size) = (if IS_STORE { Intent::Write } else { Intent::Read }, SIZE as u64);
        let (memory, filters, mut count, end) =
            (&mut *self.memory, &mut *self.filters, 0, range.end);
        let stop = range.find(|&index| {
            let Some(address) = address(elements, index) else { return false };
            if !address.is_multiple_of(size) || !memory.is_plain(address, intent) {
                return true;
            }
            let (address, start) = (address & !(size - 1), origin + index * SIZE);
            let element = &mut elements[start..start + SIZE];
            let moved = match IS_STORE {
                true => memory.bytes_mut(address, size).map(|to| to.copy_from_slice(element)),
                false => memory.bytes(address, size).map(|from| element.copy_from_slice(from)),
            };
            moved.expect("a plain access is permitted");
            if !filters.of(IS_STORE).passes(address, 1) {
                std::hint::cold_path();
                match IS_STORE {
                    true => self.model.store(address, size, filters, memory),
                    false => self.model.load(address, size, filters, memory),
                };
            }
            count += 1;
            false
        });
        *self.counts.of(IS_STORE) += count;
        stop.unwrap_or(end)
    }

    /// Passes a [`Command`] to the memory system.
    pub fn command(&mut self, registers: &mut Registers, arguments: [u64; 3]) -> Result<(), Trap> {
        let Self { memory, filters, model, .. } = self;
        model.command(Command { arguments, now: 0, registers, memory, filters })
    }

    /// Guest memory, for looking ahead at no cost in cycles.
    pub fn memory(&self) -> &Memory {
        self.memory
    }
}

impl<C: MemorySystem> Hardware<C> {
    /// Runs a mover for an instruction that issues `now`. With an `observer`, no access is filtered.
    #[inline(always)]
    pub(crate) fn transfer(
        &mut self,
        mover: &Mover,
        arguments: [u64; 3],
        now: u64,
        observer: Option<&mut dyn FnMut(Request)>,
    ) -> (DataWaits, Option<Trap>) {
        let (uses_filters, total) =
            (observer.is_none() && !C::TIMES_MISALIGNMENT, DataWaits::default());
        let Self { caches, long_stall, .. } = self;
        let mut model = Encounter { caches, observer, issue: now, total, long_stall };
        let Context { registers, filters, bus_counts: counts, .. } = &mut *self.context;
        let memory = &mut self.memory;
        let mut bus =
            Bus { memory, filters, uses_filters, counts, model: &mut model, hit_watchpoint: false };
        let trap = (mover.function)(registers, &mut bus, arguments).err();
        if trap.is_some() {
            // Its lines were quiet at its own cycle, which the clock will now fall short of.
            bus.filters.load.clear();
        }
        let trap = trap.or(bus.hit_watchpoint.then_some(Trap::Watchpoint));
        (model.total, trap)
    }
}
