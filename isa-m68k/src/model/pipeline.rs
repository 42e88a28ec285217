//! The sequencer: it works through an instruction's parts while the bus and the FPU run beside it.
//!
//! It waits for each read. It only starts a write or a prefetch, which then keeps the bus from the
//! next access.

use super::bus::{Busy, Time};
use super::figures::{BURST_LINE, LONG_WORD, Speed};
use super::timing::{FloatWork, Part, Shape, Timing};
use super::transfers::{Bank, Transfers};
use super::{M68k, causes};
use cyclade_sim_core::{Cause, Events, Issue, Outcome};

/// The sequencer can run this far ahead of a slow prefetch: the pipe holds one more instruction.
const PIPE_RESERVE: Time = 2;
/// The long words of a line that follow the first.
const REST_OF_LINE: u32 = (BURST_LINE / LONG_WORD - 1) as u32;

/// What earlier instructions have left unfinished. Times are clocks from now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Until the bus is free. After a jump, it is negative by as much as the refill can start early.
    bus: i16,
    bus_cause: Cause,
    /// Until the latest write would end without wait states.
    tail: u8,
    /// The pipe is empty.
    pub(super) jumped: bool,
    /// Since the latest bus slot.
    phase: u8,
    /// Until the FPU takes another instruction.
    float_accepts: u16,
    /// Until it is idle.
    float_finishes: u16,
    /// The registers that it is computing.
    float_results: u16,
}

/// One instruction on its way.
struct Sequencer<'a, B> {
    processor: &'a M68k,
    book: &'a mut B,
    /// The clocks of a bus cycle without wait states.
    cycle: Time,
    now: Time,
    bus: Busy,
    /// The tail of the latest part, which only a head can pass under.
    tail: Busy,
    /// When the instruction has enough of its prefetches to end.
    prefetched: Time,
    /// Where its code is.
    code: Bank,
    /// A prefetch waits for its reads.
    owes_prefetch: bool,
    reads_left: u32,
    /// Its last reads are taken to be the unusual ones.
    unusual_reads: Transfers,
    each_write: Transfers,
}

impl State {
    #[inline]
    pub(super) fn step(
        &mut self,
        processor: &M68k,
        Timing { plan, prefetch }: &Timing,
        events: Events,
        outcome: Outcome,
        book: &mut impl FnMut(Cause, u32),
    ) -> Issue {
        let (start, cycle) = (Time::from(self.phase), processor.figures.model.bus_cycle().into());
        let operation = plan.operation(outcome.taken, events.detail);
        let repetition = plan.repetition(events.detail);
        let repeated_reads = repetition.map_or(0, |(part, count)| u16::from(part.reads) * count);
        let mut sequencer = Sequencer {
            processor,
            book,
            cycle,
            now: start,
            bus: Busy { until: start + Time::from(self.bus), cause: self.bus_cause },
            tail: Busy { until: start + Time::from(self.tail), cause: causes::WRITE },
            prefetched: start,
            code: prefetch.bank,
            owes_prefetch: false,
            reads_left: u32::from(plan.address.reads + operation.reads) + u32::from(repeated_reads),
            unusual_reads: Transfers::reads(events.data),
            each_write: Transfers::each_write(events.data),
        };
        let misses = prefetch.misses(events, self.jumped, outcome.taken);
        sequencer.refill(misses.refill);
        let issued = sequencer.now;

        if outcome.taken && sequencer.bus.until <= issued {
            sequencer.work(causes::BRANCH_ALIGNMENT, plan.misplaced.into());
        }
        if plan.synchronises {
            sequencer.wait_for(sequencer.bus);
        }
        (0..misses.early).for_each(|_| sequencer.prefetch());
        sequencer.owes_prefetch = misses.late;
        if sequencer.reads_left == 0 {
            sequencer.prefetch_if_owed();
        }
        if let Some(float) = &plan.float {
            let conflicts = float.conflicts & self.float_results != 0;
            let wait = if conflicts { self.float_finishes } else { self.float_accepts };
            sequencer.wait_until(start + Time::from(wait), causes::FLOAT_WAIT);
        }
        sequencer.run(&plan.address);
        if operation.reads == 0 {
            sequencer.prefetch_if_owed();
        }
        sequencer.run(operation);
        sequencer.work(operation.cause, plan.correction.into());
        if let Some((part, count)) = repetition {
            (0..count).for_each(|_| sequencer.run(part));
        }
        sequencer.prefetch_if_owed();
        sequencer.wait_until(sequencer.prefetched, causes::ICACHE_MISS);

        let Sequencer { now, bus, tail, .. } = sequencer;
        self.bus = (bus.until - now).max(if outcome.taken { -cycle } else { 0 }) as i16;
        self.bus_cause = if self.bus > 0 { bus.cause } else { Cause::default() };
        self.tail = (tail.until - now).max(0) as u8;
        self.jumped = outcome.taken;
        self.phase = (now & Time::from(processor.figures.memory.slot - 1)) as u8;
        self.advance_float((now - start).try_into().unwrap_or(u16::MAX), plan.float.as_ref());
        Issue {
            delay: (issued - start) as u32,
            aftermath: (now - issued) as u32,
            ..Issue::default()
        }
    }

    #[inline]
    fn advance_float(&mut self, elapsed: u16, work: Option<&FloatWork>) {
        self.float_accepts = self.float_accepts.saturating_sub(elapsed);
        self.float_finishes = self.float_finishes.saturating_sub(elapsed);
        if let Some(work) = work.filter(|work| work.exclusive + work.tail > 0) {
            self.float_accepts = self.float_finishes + work.exclusive;
            self.float_finishes = self.float_accepts + work.tail;
            self.float_results = work.results;
        }
        if self.float_finishes == self.float_accepts {
            self.float_results = 0;
        }
    }
}

impl<B: FnMut(Cause, u32)> Sequencer<'_, B> {
    #[inline]
    fn work(&mut self, cause: Cause, clocks: Time) {
        if clocks > 0 {
            (self.book)(cause, clocks as u32);
            self.now += clocks;
        }
    }

    #[inline]
    fn wait_until(&mut self, time: Time, cause: Cause) {
        self.work(cause, time - self.now);
    }

    #[inline]
    fn wait_for(&mut self, busy: Busy) {
        self.wait_until(busy.until, busy.cause);
    }

    fn speed(&self, bank: Bank) -> Speed {
        self.processor.regions.speed(bank)
    }

    /// The bus cycles that move `size` aligned bytes.
    fn port_cycles(&self, size: u8) -> u32 {
        self.processor.figures.bus_cycles(0, size).into()
    }

    /// When a burst whose first long word comes at `first` is over.
    fn burst_end(&self, first: Time) -> Time {
        first + REST_OF_LINE as Time * Time::from(self.processor.figures.burst_beat)
    }

    /// Fetches a line of code, no sooner than `earliest`. Returns when it starts, and when its
    /// first long word comes.
    fn fetch_line(&mut self, earliest: Time) -> (Time, Time) {
        let (start, speed) = (earliest.max(self.bus.until), self.speed(self.code));
        let first = speed.after(start, self.port_cycles(LONG_WORD as u8), self.cycle);
        let until = match self.code {
            _ if !self.processor.figures.icache_bursts => first,
            Bank::ORDINARY => self.burst_end(first),
            _ => speed.after(first, REST_OF_LINE, self.cycle),
        };
        self.bus = Busy { until, cause: causes::ICACHE_MISS };
        (start, first)
    }

    /// Waits for the `missed` lines that fill the pipe after a jump, whose last clocks hide the
    /// first bus cycle.
    #[inline]
    fn refill(&mut self, missed: [bool; 2]) {
        let due = [self.now - self.cycle, self.now];
        for (_, earliest) in missed.into_iter().zip(due).filter(|&(missed, _)| missed) {
            let (_, arrival) = self.fetch_line(earliest);
            self.wait_until(arrival, causes::ICACHE_MISS);
        }
    }

    fn prefetch(&mut self) {
        let (start, arrival) = self.fetch_line(self.now);
        self.prefetched = (start + self.cycle).max(arrival - PIPE_RESERVE);
    }

    #[inline]
    fn prefetch_if_owed(&mut self) {
        if std::mem::take(&mut self.owes_prefetch) {
            self.prefetch();
        }
    }

    #[inline]
    fn run(&mut self, part: &Part) {
        let accesses = part.reads + part.writes;
        let internal = (Time::from(part.clocks) - Time::from(accesses) * self.cycle).max(0);
        let head = internal.min(part.head.into());
        self.work(part.cause, head);
        if Time::from(part.clocks) > head {
            self.wait_for(self.tail);
        }
        if accesses == 0 {
            self.work(part.cause, internal - head);
        } else {
            self.run_accesses(part, internal - head);
        }
    }

    /// Makes a part's accesses, with `spare` internal clocks spread evenly among them.
    fn run_accesses(&mut self, part: &Part, mut spare: Time) {
        let accesses = part.reads + part.writes;
        let leads = matches!(part.shape, Shape::Address | Shape::Indirect) || part.reads == 0;
        let trails = !leads && part.writes == 0;
        let mut gaps = Time::from(accesses - 1 + u8::from(leads) + u8::from(trails));
        for index in 0..accesses {
            if index > 0 || leads {
                let gap = spare / gaps;
                self.work(part.cause, gap);
                (spare, gaps) = (spare - gap, gaps - 1);
            }
            let tail = if index + 1 == accesses { part.tail.into() } else { 0 };
            if index >= part.reads {
                self.prefetch_if_owed();
                self.write(part.size, tail);
                continue;
            }
            let is_pointer = index == 0 && part.shape == Shape::Indirect;
            let on_time = self.now + self.cycle;
            self.read(if is_pointer { LONG_WORD as u8 } else { part.size }, tail);
            if part.shape == Shape::Stream {
                spare -= self.now - on_time;
            }
            if self.reads_left == 0 && trails {
                self.prefetch_if_owed();
            }
        }
        self.work(part.cause, spare);
    }

    fn read(&mut self, size: u8, tail: Time) {
        let Transfers { bank, count, splits } = self.unusual_reads;
        let is_unusual = count >= self.reads_left;
        let splits = match is_unusual || count == 0 {
            true => splits / self.reads_left,
            false => 0,
        };
        self.unusual_reads.splits -= splits;
        self.reads_left -= 1;

        let has_cache = self.processor.figures.dcache_size != 0;
        if has_cache && !is_unusual {
            self.work(causes::OPERAND, self.cycle - tail);
            self.work(causes::MISALIGNED, splits as Time * self.cycle);
            // The operand is there a clock sooner, which only shortens a tail.
            self.tail = Busy { until: self.now + tail - 1, cause: causes::OPERAND };
            return;
        }
        self.wait_for(self.bus);
        let bank = if is_unusual { bank } else { Bank::ORDINARY };
        // A cache is filled with whole long words.
        let (cause, size) = match has_cache {
            true => (causes::DCACHE_MISS, LONG_WORD as u8),
            false => (causes::OPERAND, size),
        };
        let (speed, mut end) = (self.speed(bank), self.now);
        self.work(cause, self.cycle - tail);
        let further = self.port_cycles(size) - 1;
        for (count, cause) in
            [(1, causes::WAIT_STATES), (further, causes::NARROW_PORT), (splits, causes::MISALIGNED)]
        {
            end = speed.after(end, count, self.cycle);
            self.wait_until(end - tail, cause);
        }
        self.tail = Busy { until: end, cause };
        self.bus =
            Busy { until: if bank == Bank::BURST { self.burst_end(end) } else { end }, cause };
    }

    fn write(&mut self, size: u8, tail: Time) {
        self.wait_for(self.bus);
        let Transfers { bank, splits, .. } = self.each_write;
        let until = self.speed(bank).after(self.now, self.port_cycles(size) + splits, self.cycle);
        self.bus =
            Busy { until, cause: if splits > 0 { causes::MISALIGNED } else { causes::WRITE } };
        self.tail = Busy { until: self.now + self.cycle, cause: causes::WRITE };
        self.work(causes::OPERAND, self.cycle - tail);
    }
}
