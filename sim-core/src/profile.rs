//! Where a run's cycles went, instruction by instruction.

use crate::ir::Exit;
use crate::{Cause, CauseName, Events, FetchCache, Incidents, Outcome, Wait};
use smallvec::SmallVec;

/// How control reached an instruction, where its predecessor alone does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Arrival {
    #[default]
    Direct,
    IndirectCall,
    IndirectJump,
}

/// The totals of one version of one instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Times it completed.
    pub executions: u64,
    /// Times it jumped.
    pub taken: u64,
    /// Times its direction or target was mispredicted.
    pub mispredicted: u64,
    /// Its fetches that the instruction cache could not answer in time.
    pub fetch_misses: u64,
    /// Times its result came late from beyond the data cache.
    pub data_misses: u64,
    /// Times an indirect call reached it.
    pub called: u64,
    /// Times an indirect jump reached it.
    pub jumped_to: u64,
    /// Its cycles, in order of cause.
    pub cycles: SmallVec<[(Cause, u64); 2]>,
    /// The greatest [`Events::detail`] that it ran with.
    pub(crate) detail: u16,
    /// A bit for each cause of a result of its that came late.
    late_causes: u16,
}

impl Tally {
    /// All its cycles.
    pub fn total_cycles(&self) -> u64 {
        self.cycles.iter().map(|(_, cycles)| cycles).sum()
    }

    pub(crate) fn was_late_for(&self, cause: Cause) -> bool {
        self.late_causes.unbounded_shr(cause.0.into()) & 1 != 0
    }

    #[inline]
    pub(crate) fn book(&mut self, cause: Cause, cycles: u64) {
        match self.cycles.iter().position(|&(booked, _)| booked >= cause) {
            Some(index) if self.cycles[index].0 == cause => self.cycles[index].1 += cycles,
            _ if cycles == 0 => {}
            Some(index) => self.cycles.insert(index, (cause, cycles)),
            None => self.cycles.push((cause, cycles)),
        }
    }

    #[inline]
    pub(crate) fn count(
        &mut self,
        arrival: Arrival,
        events: Events,
        outcome: Outcome,
        incidents: Incidents,
        times: u64,
    ) {
        if times > 0 {
            let late = events.data.result;
            self.detail = self.detail.max(events.detail);
            self.late_causes |= u16::from(late != Wait::NONE) << late.cause().0;
        }
        self.executions += times;
        self.taken += u64::from(outcome.taken) * times;
        self.mispredicted += u64::from(incidents.mispredicted) * times;
        self.fetch_misses += u64::from(incidents.fetch_misses) * times;
        self.data_misses += u64::from(incidents.data_miss) * times;
        self.called += u64::from(arrival == Arrival::IndirectCall) * times;
        self.jumped_to += u64::from(arrival == Arrival::IndirectJump) * times;
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.executions += other.executions;
        self.taken += other.taken;
        self.mispredicted += other.mispredicted;
        self.fetch_misses += other.fetch_misses;
        self.data_misses += other.data_misses;
        self.called += other.called;
        self.jumped_to += other.jumped_to;
        self.detail = self.detail.max(other.detail);
        self.late_causes |= other.late_causes;
        other.cycles.iter().for_each(|&(cause, cycles)| self.book(cause, cycles));
    }
}

/// An instruction's bytes.
pub type Encoding = SmallVec<[u8; 8]>;

/// What kind of branch an instruction is to the program, however it is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    /// It may go to a constant address.
    Conditional,
    /// A jump or call to a constant address.
    Direct,
    /// A jump or call to a computed address.
    Indirect,
    /// A return from a call.
    Return,
}

/// One version of one instruction, with its totals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Its address.
    pub pc: u64,
    /// Its bytes. Empty for time spent where nothing could be fetched, for the versions of code that
    /// was rewritten too often to keep them apart, and for a straight run of cold instructions in a
    /// program that ran too many to keep those apart.
    pub encoding: Encoding,
    /// Where control goes after it.
    pub exit: Exit,
    /// What kind of branch it is, if any.
    pub kind: Option<BranchKind>,
    /// Where it jumps to, if that is a constant, even if `exit` is indirect.
    pub target: Option<u64>,
    /// Its totals.
    pub tally: Tally,
}

impl Sample {
    /// The look-ups in `cache` for its own lines and, after it has jumped, for those of its target.
    pub(crate) fn fetches(&self, cache: FetchCache) -> u64 {
        let lines = cache.lines(self.pc..self.pc + self.encoding.len() as u64);
        let own = lines.end - lines.start - u64::from(cache.shared_lines(self.pc));
        let shared = match self.exit {
            Exit::Jump { target, .. } | Exit::Branch { target, .. } => cache.shared_lines(target),
            // A computed target is taken to lie where the most lines are shared.
            _ => cache.shared_lines((1 << cache.line_shift) - 2),
        };
        own * self.tally.executions + u64::from(shared) * self.tally.taken
    }
}

/// The traffic of one cache or translation buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheTraffic {
    /// Its name in processor files and records.
    pub name: &'static str,
    /// Look-ups.
    pub accesses: u64,
    /// Look-ups that missed.
    pub misses: u64,
}

/// Everything that a run has [counted](crate::Attention::counts). Both engines give equal profiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    /// All cycles: the sum over `samples`.
    pub cycles: u64,
    /// All instructions: the sum over `samples`.
    pub instructions: u64,
    /// The names of the processor's causes, indexed by [`Cause`].
    pub causes: &'static [CauseName],
    /// [`Processor::ISSUE_CAUSES`](crate::Processor::ISSUE_CAUSES).
    pub issue_causes: &'static [Cause],
    /// [`Processor::RESOURCES`](crate::Processor::RESOURCES).
    pub resources: &'static [&'static str],
    /// Every instruction that ran, in order of address.
    pub samples: Vec<Sample>,
    /// The caches and translation buffers.
    pub caches: Vec<CacheTraffic>,
    /// Misaligned accesses that the kernel repaired.
    pub repaired_accesses: u64,
}
