//! The reference engine: it interprets one instruction at a time and steps the pipeline for each.
//!
//! The fast engine holds one too, and hands it everything unusual: traps, repaired accesses, stores
//! into code and the last instructions before a deadline.

use crate::attention::{UncountedTraffic, Zones};
use crate::awaited::awaited;
use crate::code::{Code, Decoded, InstructionId};
use crate::hardware::Hardware;
use crate::ir::interpret::{Effects, execute, resolve};
use crate::ir::{Access, Exit, Link, Misalignment, Mover};
use crate::trace::{Probe, Tracer};
use crate::{
    AccessKind, Answer, Arrival, Attention, Awaited, CacheTraffic, Cause, Context, Deadline,
    Events, Fetcher, Intent, Issue, Machine, MapError, Memory, MemoryFault, MemorySystem, Outcome,
    Passage, PipelineTraits, Processor, Profile, Refusal, Registers, Request, Stall, Steering,
    Stop, Tally, Touch, Traced, Trap, Wait,
};
use std::any::Any;
use std::ops::Range;

/// An instruction's dealings with the memory system are numbered: first each line that it is
/// fetched from, then its operations from this number.
pub(crate) const FIRST_OP_STAGE: usize = 16;

/// How far an abandoned attempt at an instruction got. The memory system has seen that much.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub stage: usize,
    pub events: Events,
    /// What its mover raised, if that has run.
    pub mover_trap: Option<Trap>,
}

/// The engine that defines every result and every cycle.
pub struct ReferenceEngine<P: Processor> {
    pub(crate) processor: P,
    pub(crate) traits: PipelineTraits,
    pub(crate) hardware: Hardware<P::Caches>,
    pub(crate) code: Code<P>,
    pub(crate) pipeline: P::State,
    pub(crate) arrival: Arrival,
    pub(crate) pc: u64,
    pub(crate) cycles: u64,
    pub(crate) instructions: u64,
    /// The instruction that `system` cycles are booked to, if not the next.
    pub(crate) trapped_at: Option<u64>,
    pub(crate) attention: Attention,
    pub(crate) zones: Zones,
    uncounted: UncountedTraffic,
    repaired_accesses: u64,
    uses_filters: bool,
}

impl<P: Processor> ReferenceEngine<P> {
    /// A processor with zero registers and nothing mapped.
    pub fn new(processor: P) -> Result<Self, MapError> {
        Ok(Self {
            traits: processor.traits(),
            hardware: Hardware::new(processor.caches())?,
            processor,
            code: Code::new(),
            pipeline: P::State::default(),
            arrival: Arrival::Direct,
            pc: 0,
            cycles: 0,
            instructions: 0,
            trapped_at: None,
            attention: Attention::default(),
            zones: Zones::default(),
            uncounted: UncountedTraffic::default(),
            repaired_accesses: 0,
            uses_filters: true,
        })
    }

    /// Shows every access to the memory system. That is slower, and must change nothing else.
    pub fn without_filters(mut self) -> Self {
        self.uses_filters = false;
        self
    }

    #[inline]
    pub(crate) fn has_reached(&self, deadline: Deadline) -> bool {
        self.instructions >= deadline.instructions || self.cycles >= deadline.cycles
    }

    /// Acts on changed permissions, and returns the instructions that must be retired.
    pub(crate) fn take_stale(&mut self) -> Vec<InstructionId> {
        let (ranges, rights_withdrawn) = self.hardware.memory.take_changes();
        if rights_withdrawn {
            self.hardware.context.filters.load.clear();
            self.hardware.context.filters.store.clear();
        }
        self.code.depending_on(&ranges)
    }

    #[inline]
    fn absorb_changes(&mut self) {
        if self.hardware.memory.has_changes() {
            let stale = self.take_stale();
            self.code.retire(&stale);
        }
        if self.code.is_full() {
            self.code.sweep();
        }
    }

    /// Runs the next instruction.
    #[inline]
    pub(crate) fn step(&mut self, progress: Progress) -> Result<(), Stop> {
        let pc = self.pc;
        let (id, outcome) = self.try_step(progress, &mut ()).map_err(|trap| {
            self.trapped_at = Some(pc);
            Stop::Trap { trap, pc }
        })?;
        if !self.is_watching() {
            return Ok(());
        }
        let decoded = &self.code.instructions[id as usize];
        self.pass(pc..decoded.end(), decoded.semantics.exit, outcome, self.pc)
    }

    /// Whether anything but a trap or a deadline can end a run.
    #[inline]
    pub(crate) fn is_watching(&self) -> bool {
        self.attention.follows_calls || !self.zones.is_empty()
    }

    /// Ends the run if the way from the instruction at `bytes` to `target` is watched.
    pub(crate) fn pass(
        &self,
        bytes: Range<u64>,
        exit: Exit,
        outcome: Outcome,
        target: u64,
    ) -> Result<(), Stop> {
        let link = exit.link(outcome);
        if self.attention.follows_calls && link != Link::None
            || self.zones.separate(bytes.start, target)
        {
            return Err(Stop::Passed(Passage { from: bytes.start, after: bytes.end, link }));
        }
        Ok(())
    }

    #[inline]
    fn try_step(
        &mut self,
        progress: Progress,
        probe: &mut impl Probe,
    ) -> Result<(InstructionId, Outcome), Trap> {
        let id =
            self.code.at(self.pc, &self.processor, &mut self.hardware).map_err(Trap::Memory)?;
        let decoded = &self.code.instructions[id as usize];
        let mut attempt = Attempt {
            processor: &self.processor,
            traits: &self.traits,
            hardware: &mut self.hardware,
            pipeline: &self.pipeline,
            cycles: self.cycles,
            instructions: self.instructions,
            decoded,
            progress,
            trap: None,
            repairs: 0,
            uses_filters: self.uses_filters,
            probe,
        };
        attempt.fetch();
        execute(&decoded.semantics.ops, &mut attempt)?;
        let Attempt { progress, trap, repairs, .. } = attempt;
        let trap = trap.or(decoded.semantics.exit.trap());
        probe.steer(decoded.semantics.exit, &mut self.hardware.context.registers);
        let (next, outcome) =
            resolve(decoded.semantics.exit, decoded.end(), &mut self.hardware.context);
        probe.issue(&self.processor, &self.pipeline, &decoded.timing, progress.events, outcome);
        self.complete(id, progress.events, outcome);
        if repairs > 0 {
            self.repaired_accesses += repairs * u64::from(self.attention.counts);
            let cycles = repairs * self.traits.repair_cycles;
            self.hardware.long_stall = Some(Stall { cycles, cause: Cause::SYSTEM });
        }
        if let Some(stall) = self.hardware.long_stall.take() {
            probe.book(stall.cause, stall.cycles.try_into().unwrap_or(u32::MAX));
            self.drain(self.pc, stall);
        }
        self.pc = next;
        trap.map_or(Ok((id, outcome)), Err)
    }

    /// Steps the pipeline for an instruction that has been executed.
    #[inline]
    pub(crate) fn complete(&mut self, id: InstructionId, events: Events, outcome: Outcome) {
        let Decoded { timing, tally, semantics, runs, usual_detail, .. } =
            &mut self.code.instructions[id as usize];
        let times = u64::from(self.attention.counts);
        let incidents = self.processor.incidents(&self.pipeline, timing, events, outcome);
        let mut book = |cause, cycles| tally.book(cause, u64::from(cycles) * times);
        let issue = self.processor.step(&mut self.pipeline, timing, events, outcome, &mut book);
        tally.count(self.arrival, events, outcome, incidents, times);
        self.code.started += usize::from(*runs == 0);
        *runs += 1;
        usual_detail.vote(events.detail);
        self.arrival = semantics.exit.arrival();
        self.cycles += u64::from(issue.delay + issue.aftermath);
        self.instructions += 1;
    }

    fn drain(&mut self, pc: u64, stall: Stall) {
        if self.attention.counts {
            self.code.book_drained(pc, stall);
        }
        self.cycles += stall.cycles;
        self.pipeline = P::State::default();
    }
}

impl<P: Processor> Machine for ReferenceEngine<P> {
    fn run(&mut self, deadline: Deadline) -> Stop {
        self.trapped_at = None;
        while !self.has_reached(deadline) {
            self.absorb_changes();
            if let Err(stop) = self.step(Progress::default()) {
                return stop;
            }
        }
        Stop::Deadline
    }

    fn trace(&mut self, steering: Steering) -> Result<Traced, Trap> {
        self.absorb_changes();
        let pc = self.pc;
        let traced = Traced { pc, issued: self.cycles, ..Traced::default() };
        let mut tracer = Tracer { steering, traced };
        let result = self.try_step(Progress::default(), &mut tracer);
        self.trapped_at = result.is_err().then_some(pc);
        let (id, outcome) = result?;
        let decoded = &self.code.instructions[id as usize];
        let stop = self.pass(pc..decoded.end(), decoded.semantics.exit, outcome, self.pc).err();
        Ok(Traced { stop, ..tracer.traced })
    }

    fn pc(&self) -> u64 {
        self.pc
    }

    fn set_pc(&mut self, pc: u64) {
        self.pc = pc;
    }

    fn registers(&mut self) -> &mut Registers {
        &mut self.hardware.context.registers
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.hardware.memory
    }

    fn memory_system(&mut self) -> &mut dyn Any {
        &mut self.hardware.caches
    }

    fn cycles(&self) -> u64 {
        self.cycles
    }

    fn instructions(&self) -> u64 {
        self.instructions
    }

    fn charge_system(&mut self, cycles: u64) {
        self.drain(self.trapped_at.unwrap_or(self.pc), Stall { cycles, cause: Cause::SYSTEM });
    }

    fn set_attention(&mut self, attention: Attention) {
        if attention.counts != self.attention.counts {
            let totals = self.hardware.caches.traffic(self.hardware.context.bus_counts);
            self.uncounted.switch(&totals, attention.counts);
        }
        self.attention = attention;
    }

    fn set_zones(&mut self, zones: Vec<Range<u64>>) {
        self.zones = Zones::new(zones);
    }

    fn disassemble(&self, pc: u64) -> Option<String> {
        self.processor.disassemble(&mut Fetcher::new(&self.hardware.memory, pc)).ok()
    }

    fn profile(&mut self) -> Profile {
        let (samples, mut accesses) = self.code.samples();
        accesses.loads += self.hardware.context.bus_counts.loads;
        accesses.stores += self.hardware.context.bus_counts.stores;
        let attention = self.attention;
        self.set_attention(Attention::default());
        let mut caches = self.hardware.caches.traffic(accesses);
        self.uncounted.deduct(&mut caches);
        self.set_attention(attention);
        let sum =
            |figure: fn(&Tally) -> u64| samples.iter().map(|sample| figure(&sample.tally)).sum();
        if let Some(cache) = self.traits.fetch_cache {
            let fetches = samples.iter().map(|sample| sample.fetches(cache)).sum();
            let misses = sum(|tally| tally.fetch_misses);
            caches.insert(0, CacheTraffic { name: "icache", accesses: fetches, misses });
        }
        Profile {
            cycles: sum(Tally::total_cycles),
            instructions: sum(|tally| tally.executions),
            causes: P::CAUSES,
            issue_causes: P::ISSUE_CAUSES,
            resources: P::RESOURCES,
            samples,
            caches,
            repaired_accesses: self.repaired_accesses,
        }
    }

    fn awaited(&self, path: &[u64]) -> Vec<Awaited> {
        let path: Option<Vec<_>> = path.iter().map(|&pc| self.code.decoded_at(pc)).collect();
        awaited(&self.processor, &path.unwrap_or_default())
    }
}

/// One instruction on its way through the memory system.
struct Attempt<'a, P: Processor, W> {
    processor: &'a P,
    traits: &'a PipelineTraits,
    hardware: &'a mut Hardware<P::Caches>,
    pipeline: &'a P::State,
    cycles: u64,
    instructions: u64,
    decoded: &'a Decoded<P::Timing>,
    progress: Progress,
    /// A trap to raise once the instruction has completed.
    trap: Option<Trap>,
    repairs: u64,
    uses_filters: bool,
    probe: &'a mut W,
}

impl<P: Processor, W: Probe> Attempt<'_, P, W> {
    /// How the instruction would issue, given the events so far.
    #[inline(never)]
    fn trial(&self) -> Issue {
        let (mut state, events) = (self.pipeline.clone(), self.progress.events);
        let timing = &self.decoded.timing;
        self.processor.step(&mut state, timing, events, Outcome::default(), &mut |_, _| {})
    }

    #[inline]
    fn fetch(&mut self) {
        if let Some(cache) = self.traits.fetch_cache {
            if self.progress.stage == 0 {
                let lines = cache.lines(self.decoded.pc..self.decoded.end());
                self.progress.events =
                    Events::of_missed_lines(cache.fetch(lines, &mut self.hardware.context));
            }
            return;
        }
        let mut line = self.hardware.context.filters.fetch.line(self.decoded.pc);
        for stage in 0.. {
            if stage >= self.progress.stage
                && !(self.uses_filters && self.hardware.context.filters.fetch.passes(line.start, 1))
            {
                let now = self.cycles + u64::from(self.trial().delay);
                self.progress.events.add_fetch(self.hardware.fetch(line.start, now));
            }
            if line.end >= self.decoded.end() {
                break;
            }
            line = self.hardware.context.filters.fetch.line(line.end);
        }
    }

    /// Checks an access and shows it to the memory system.
    #[inline]
    fn prepare(
        &mut self,
        op: usize,
        kind: AccessKind,
        address: u64,
        access: Access,
    ) -> Result<(), MemoryFault> {
        let (size, is_store) = (access.size, kind == AccessKind::Store);
        let passes = self.uses_filters && self.hardware.context.passes(kind, address, size);
        if !passes {
            let intent = if is_store { Intent::Write } else { Intent::Read };
            let misaligned = !address.is_multiple_of(size.into());
            if misaligned && access.misalignment == Misalignment::Faults {
                return Err(MemoryFault { address, intent, refusal: Refusal::Misaligned });
            }
            self.hardware.memory.permit(address, size.into(), intent)?;
            if misaligned && access.misalignment == Misalignment::Repaired {
                self.repairs += 1;
                return Ok(());
            }
        }
        let last_store = self.hardware.context.last_store;
        let hazards = self.traits.store_hazards;
        let hazard = hazards.exist() && hazards.conflict(is_store, address, last_store);
        if (hazard || !passes) && FIRST_OP_STAGE + op >= self.progress.stage {
            let issue = self.trial();
            let conflict = hazard && issue.shadowed;
            if conflict || !passes {
                let now = self.cycles + u64::from(issue.delay);
                let request = Request { kind, address, size, now, conflict };
                let Answer { waits, is_quiet } =
                    self.hardware.caches.access(request, &mut self.hardware.context.filters);
                self.progress.events.add_access(waits);
                if is_quiet && waits.result == Wait::NONE {
                    self.hardware.context.filters.admit(kind, address, &self.hardware.memory);
                }
            }
        }
        if is_store {
            self.hardware.context.last_store = address;
        }
        Ok(())
    }
}

impl<P: Processor, W: Probe> Effects for Attempt<'_, P, W> {
    type Abort = Trap;

    #[inline]
    fn context(&mut self) -> &mut Context {
        &mut self.hardware.context
    }

    #[inline]
    fn load(&mut self, op: usize, address: u64, access: Access) -> Result<u128, Trap> {
        self.prepare(op, AccessKind::Load, address, access).map_err(Trap::Memory)?;
        self.probe.touch(Touch { address, access, is_store: false });
        let bytes = self.hardware.memory.bytes(address, access.size.into());
        Ok(access.decode(bytes.map_err(Trap::Memory)?))
    }

    #[inline]
    fn store(&mut self, op: usize, address: u64, access: Access, value: u128) -> Result<(), Trap> {
        self.prepare(op, AccessKind::Store, address, access).map_err(Trap::Memory)?;
        self.probe.touch(Touch { address, access, is_store: true });
        if self.hardware.memory.is_watched(address..address + u64::from(access.size)) {
            self.trap(op, Trap::Watchpoint)?;
        }
        let bytes = &access.encode(value)[..access.size.into()];
        self.hardware.memory.write(address, bytes).map_err(Trap::Memory)
    }

    fn prefetch(&mut self, op: usize, address: u64) -> Result<(), Trap> {
        // A prefetch that would fault is dismissed.
        if self.prepare(op, AccessKind::Prefetch, address, Access::BYTE).is_ok() {
            self.probe.touch(Touch { address, access: Access::BYTE, is_store: false });
        }
        Ok(())
    }

    fn transfer(&mut self, op: usize, mover: &Mover, arguments: [u64; 3]) -> Result<(), Trap> {
        let mut trap = self.progress.mover_trap;
        if FIRST_OP_STAGE + op >= self.progress.stage {
            let now = self.cycle(op);
            let mut observe = |Request { kind, address, size, .. }| {
                let access = Access { size, ..Access::BYTE };
                self.probe.touch(Touch { address, access, is_store: kind == AccessKind::Store });
            };
            let observer =
                (W::WATCHES || !self.uses_filters).then_some(&mut observe as &mut dyn FnMut(_));
            let waits;
            (waits, trap) = self.hardware.transfer(mover, arguments, now, observer);
            self.progress.events.add_access(waits);
        }
        trap.map_or(Ok(()), |trap| self.trap(op, trap))
    }

    fn retired(&mut self, _: usize) -> u64 {
        self.instructions
    }

    fn cycle(&mut self, _: usize) -> u64 {
        self.cycles + u64::from(self.trial().delay)
    }

    fn detail(&mut self, op: usize, value: u16) -> Result<(), Trap> {
        if FIRST_OP_STAGE + op >= self.progress.stage {
            self.progress.events.detail = value;
        }
        Ok(())
    }

    fn trap(&mut self, _: usize, trap: Trap) -> Result<(), Trap> {
        if !trap.completes() {
            return Err(trap);
        }
        self.trap.get_or_insert(trap);
        Ok(())
    }
}
