//! The decoded instructions, and the tally of each version of each.

use crate::hardware::Hardware;
use crate::ir::{Builder, Exit, Link, Op, Prediction, Semantics};
use crate::{
    AccessCounts, Arrival, BranchKind, Cause, Encoding, Fetcher, MemoryFault, Processor, Sample,
    Stall, Tally, prefault,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::ops::Range;

/// Past this many retired versions, further ones are merged by address.
const RETIRED_LIMIT: usize = 1 << 16;

/// Once this many decoded instructions have run, the cold ones are swept away.
const DECODED_LIMIT: usize = 1 << 17;
/// An instruction is cold until it has run this often.
const COLD_RUNS: u64 = 16;

/// The instructions that room is made for at a time.
const GROWTH: usize = 512;

pub(crate) type InstructionId = u32;

/// Boyer and Moore's vote, which finds the value that a majority have, if there is one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Majority {
    pub value: u16,
    lead: u8,
}

impl Majority {
    #[inline]
    pub fn vote(&mut self, value: u16) {
        if self.lead == 0 {
            self.value = value;
        }
        self.lead = self.lead.saturating_add_signed(if value == self.value { 1 } else { -1 });
    }
}

pub(crate) struct Decoded<T> {
    pub pc: u64,
    pub encoding: Encoding,
    consulted: Range<u64>,
    pub semantics: Semantics,
    pub timing: T,
    pub tally: Tally,
    /// Times that the reference engine has run it, whether or not they counted.
    pub runs: u64,
    /// The detail that most of those runs had, if any did.
    pub usual_detail: Majority,
    /// Whether a block of the memo includes it.
    pub in_block: bool,
    live: bool,
}

impl<T> Decoded<T> {
    #[inline]
    pub fn end(&self) -> u64 {
        self.pc + self.encoding.len() as u64
    }

    fn sample(&self) -> Sample {
        let (pc, exit) = (self.pc, self.semantics.exit);
        let constant = |slot| {
            self.semantics.ops.iter().find_map(|op| match *op {
                Op::Constant { to, value } if to == slot => Some(value),
                _ => None,
            })
        };
        let target = match exit {
            Exit::Next | Exit::Trap(_) => None,
            Exit::Jump { target, .. } | Exit::Branch { target, .. } => Some(target),
            Exit::Indirect { target, .. } => constant(target),
        };
        // A jump that must be hinted has the exit of a branch, or of an indirect jump if it links.
        let kind = match exit {
            Exit::Next | Exit::Trap(_) => None,
            Exit::Branch { condition, prediction: Prediction::Computed(_), .. }
                if constant(condition) == Some(1) =>
            {
                Some(BranchKind::Direct)
            }
            Exit::Branch { .. } => Some(BranchKind::Conditional),
            Exit::Indirect { link: Link::Return, .. } => Some(BranchKind::Return),
            Exit::Indirect { .. } if target.is_none() => Some(BranchKind::Indirect),
            Exit::Jump { .. } | Exit::Indirect { .. } => Some(BranchKind::Direct),
        };
        let (encoding, tally) = (self.encoding.clone(), self.tally.clone());
        Sample { pc, encoding, exit, kind, target, tally }
    }

    fn count_accesses(&self, counts: &mut AccessCounts) {
        counts.fetches += self.tally.executions;
        for op in &self.semantics.ops {
            match op {
                Op::Load { .. } | Op::Prefetch { .. } => counts.loads += self.tally.executions,
                Op::Store { .. } => counts.stores += self.tally.executions,
                _ => {}
            }
        }
    }
}

impl Exit {
    /// How the next instruction is reached.
    #[inline]
    pub(crate) fn arrival(self) -> Arrival {
        match self {
            Self::Indirect { link: Link::Call, .. } => Arrival::IndirectCall,
            Self::Indirect { link: Link::None, .. } => Arrival::IndirectJump,
            _ => Arrival::Direct,
        }
    }
}

fn order(a: &Sample, b: &Sample) -> std::cmp::Ordering {
    (a.pc, &a.encoding).cmp(&(b.pc, &b.encoding))
}

fn sort_and_merge(samples: &mut Vec<Sample>) {
    samples.sort_unstable_by(order);
    samples.dedup_by(|later, earlier| {
        let is_same = order(later, earlier).is_eq();
        if is_same {
            earlier.tally.absorb(&later.tally);
        }
        is_same
    });
}

pub(crate) struct Code<P: Processor> {
    pub instructions: Vec<Decoded<P::Timing>>,
    by_address: FxHashMap<u64, InstructionId>,
    free: Vec<InstructionId>,
    /// The latest instruction looked up. Straight code is decoded in order, so its neighbour is likely next.
    latest: InstructionId,
    retired: FxHashMap<(u64, Encoding), Sample>,
    /// What has been swept away, in order. Straight runs of cold instructions are merged.
    swept: Vec<Sample>,
    retired_accesses: AccessCounts,
    /// How many of the instructions have [run](Decoded::runs).
    pub started: usize,
    /// The cycles spent with the pipeline drained, by address: they can fall where nothing is decoded.
    drained: BTreeMap<(u64, Cause), u64>,
}

impl<P: Processor> Code<P> {
    pub fn new() -> Self {
        Self {
            // Untouched pages cost nothing, and growing would copy.
            instructions: Vec::with_capacity(1 << 14),
            by_address: FxHashMap::with_capacity_and_hasher(7 * GROWTH, FxBuildHasher),
            free: Vec::new(),
            latest: 0,
            retired: FxHashMap::default(),
            swept: Vec::new(),
            retired_accesses: AccessCounts::default(),
            started: 0,
            drained: BTreeMap::new(),
        }
    }

    /// The instruction at `pc`, decoded if need be.
    #[inline]
    pub fn at(
        &mut self,
        pc: u64,
        processor: &P,
        hardware: &mut Hardware<P::Caches>,
    ) -> Result<InstructionId, MemoryFault> {
        let is_there = |&id: &InstructionId| {
            self.instructions.get(id as usize).is_some_and(|d| d.pc == pc && d.live)
        };
        let near = [self.latest + 1, self.latest].into_iter().find(is_there);
        let id = match near.or_else(|| self.by_address.get(&pc).copied()) {
            Some(id) => id,
            None => self.decode(pc, processor, hardware)?,
        };
        self.latest = id;
        Ok(id)
    }

    /// The instruction at `pc`, if it is decoded.
    pub fn decoded_at(&self, pc: u64) -> Option<&Decoded<P::Timing>> {
        Some(&self.instructions[*self.by_address.get(&pc)? as usize])
    }

    #[inline(never)]
    fn decode(
        &mut self,
        pc: u64,
        processor: &P,
        hardware: &mut Hardware<P::Caches>,
    ) -> Result<InstructionId, MemoryFault> {
        let (mut fetcher, mut ir) = (Fetcher::new(&hardware.memory, pc), Builder::default());
        let timing = processor.decode(&mut fetcher, &mut ir)?;
        let Fetcher { bytes, consulted, .. } = fetcher;
        let encoding = hardware.memory.code(pc, bytes.end - pc)?.into();
        hardware.memory.watch(consulted.clone());
        hardware.context.filters.store.forget(consulted.clone());
        let (semantics, tally) = (ir.finish(), Tally::default());
        let decoded = Decoded {
            pc,
            encoding,
            consulted,
            semantics,
            timing,
            tally,
            runs: 0,
            usual_detail: Majority::default(),
            in_block: false,
            live: true,
        };
        if self.free.is_empty() && self.instructions.len().is_multiple_of(GROWTH) {
            self.instructions.reserve(GROWTH);
            prefault(&mut self.instructions.spare_capacity_mut()[..GROWTH]);
        }
        let id = self.free.pop().unwrap_or(self.instructions.len() as InstructionId);
        match self.instructions.get_mut(id as usize) {
            Some(unused) => *unused = decoded,
            None => self.instructions.push(decoded),
        }
        self.by_address.insert(pc, id);
        Ok(id)
    }

    /// The instructions whose decoding depends on `ranges`, in order of id.
    pub fn depending_on(&self, ranges: &[Range<u64>]) -> Vec<InstructionId> {
        let mut ids = Vec::new();
        for range in ranges {
            let nearby = range.start.saturating_sub(Fetcher::REACH)..range.end + Fetcher::REACH;
            ids.extend(nearby.step_by(2).filter_map(|pc| self.by_address.get(&pc)).filter(
                |&&id| {
                    let consulted = &self.instructions[id as usize].consulted;
                    consulted.start < range.end && range.start < consulted.end
                },
            ));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Forgets an instruction's decoding, and returns its figures if it has any.
    fn release(&mut self, id: InstructionId) -> Option<Sample> {
        let decoded = &mut self.instructions[id as usize];
        decoded.live = false;
        self.started -= usize::from(decoded.runs > 0);
        self.by_address.remove(&decoded.pc);
        self.free.push(id);
        decoded.count_accesses(&mut self.retired_accesses);
        (decoded.tally.executions > 0).then(|| decoded.sample())
    }

    /// Forgets the decoding of some instructions that have changed, and keeps their tallies.
    pub fn retire(&mut self, ids: &[InstructionId]) {
        let crowded = self.retired.len() >= RETIRED_LIMIT;
        for &id in ids {
            let Some(mut sample) = self.release(id) else { continue };
            if crowded {
                (sample.encoding, sample.exit) = (Encoding::new(), Exit::Next);
                (sample.kind, sample.target) = (None, None);
            }
            self.retired
                .entry((sample.pc, sample.encoding.clone()))
                .and_modify(|known| known.tally.absorb(&sample.tally))
                .or_insert(sample);
        }
    }

    /// Whether it is time to [sweep](Self::sweep).
    #[inline]
    pub fn is_full(&self) -> bool {
        self.started >= DECODED_LIMIT
    }

    /// Forgets the cold instructions, or all if few are cold. Returns them, in order of id.
    pub fn sweep(&mut self) -> Vec<InstructionId> {
        let mut ids: Vec<_> = self.by_address.values().copied().collect();
        let is_cold = |executions| executions < COLD_RUNS;
        let has_run_little = |&id: &InstructionId| {
            let decoded = &self.instructions[id as usize];
            decoded.runs > 0 && is_cold(decoded.tally.executions)
        };
        if ids.iter().copied().filter(has_run_little).count() >= DECODED_LIMIT / 4 {
            ids.retain(has_run_little);
        }
        ids.sort_unstable_by_key(|&id| self.instructions[id as usize].pc);
        // The end of the latest straight run, and how often each of its instructions ran.
        let mut run = None;
        for &id in &ids {
            let Some(sample) = self.release(id) else { continue };
            let Tally { executions, called, jumped_to, .. } = sample.tally;
            let is_plain = sample.exit == Exit::Next && is_cold(executions);
            let continues =
                is_plain && called + jumped_to == 0 && run == Some((sample.pc, executions));
            run = is_plain.then_some((self.instructions[id as usize].end(), executions));
            match self.swept.last_mut().filter(|_| continues) {
                Some(first) => {
                    first.encoding.clear();
                    first.tally.absorb(&sample.tally);
                }
                None => self.swept.push(sample),
            }
        }
        sort_and_merge(&mut self.swept);
        ids.sort_unstable();
        self.free.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    pub fn book_drained(&mut self, pc: u64, Stall { cycles, cause }: Stall) {
        *self.drained.entry((pc, cause)).or_default() += cycles;
    }

    /// Every tally in order of address, and the accesses that they imply.
    pub fn samples(&self) -> (Vec<Sample>, AccessCounts) {
        let mut live: Vec<_> =
            self.instructions.iter().filter(|d| d.live && d.tally.executions > 0).collect();
        live.sort_by_key(|decoded| decoded.pc);
        let mut accesses = self.retired_accesses;
        live.iter().for_each(|decoded| decoded.count_accesses(&mut accesses));
        let mut samples = Vec::with_capacity(
            live.len() + self.retired.len() + self.swept.len() + self.drained.len(),
        );
        prefault(samples.spare_capacity_mut());
        samples.extend(live.into_iter().map(Decoded::sample).chain(self.retired.values().cloned()));
        samples.extend_from_slice(&self.swept);
        sort_and_merge(&mut samples);
        let decoded = samples.len();
        for (&(pc, cause), &cycles) in &self.drained {
            let mut index = samples[..decoded].partition_point(|sample| sample.pc < pc);
            if index == decoded || samples[index].pc != pc {
                if samples.last().is_none_or(|last| last.pc != pc) {
                    let (encoding, tally) = Default::default();
                    samples.push(Sample {
                        pc,
                        encoding,
                        exit: Exit::Next,
                        kind: None,
                        target: None,
                        tally,
                    });
                }
                index = samples.len() - 1;
            }
            samples[index].tally.book(cause, cycles);
        }
        samples.sort_unstable_by(order);
        (samples, accesses)
    }
}
