//! The record of a run, which is also its JSON.

use crate::Details;
use crate::functions::{Function, functions};
use cyclade_loader::Symbols;
use cyclade_sim_core::{BranchKind, Profile, Sample};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The version of the JSON records that this release writes.
pub const SCHEMA: u32 = 1;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// The guest exited with this status.
    Code(u8),
    /// The guest died of this signal, numbered as on most Linux hosts.
    Signal(u8),
    /// The guest was stopped.
    Limit(Limit),
}

/// What stopped a guest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// It reached the most instructions allowed.
    Instructions,
    /// Its user interrupted it.
    Interrupted,
}

/// Where and why a guest died.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The signal's name.
    pub signal: String,
    /// What happened.
    pub cause: String,
    /// The address of the instruction.
    pub pc: u64,
    /// The instruction, if it can be fetched.
    pub instruction: Option<String>,
    /// The function that holds it, and the offset.
    pub symbol: Option<String>,
    /// The address that was refused, if an access was.
    pub address: Option<u64>,
    /// What to do about it, if it is a known pitfall.
    pub advice: Option<String>,
}

/// The traffic of a cache or translation buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct CacheFigures {
    pub accesses: u64,
    pub misses: u64,
}

/// How well one kind of branch was predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Branches {
    pub executed: u64,
    pub taken: u64,
    pub mispredicted: u64,
}

/// What chose the part of a run that was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum PartKind {
    Function,
    Markers,
}

/// The calls after the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarmCalls {
    /// How many there were.
    pub calls: u64,
    /// The cycles of all of them.
    pub cycles: u64,
    /// The cycles of the quickest.
    pub least: u64,
    /// The cycles of the slowest.
    pub most: u64,
}

/// The part of a run that a record describes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// What chose it.
    pub kind: PartKind,
    /// The function or the marker, as the user named it.
    pub name: Option<String>,
    /// The calls from outside it, or the passes from a begin marker to an end marker.
    pub calls: u64,
    /// The cycles of the first.
    pub first: Option<u64>,
    /// The others.
    pub warm: Option<WarmCalls>,
    /// The run ended during the last.
    pub is_unfinished: bool,
    /// The cycles of the whole run.
    pub run_cycles: u64,
    /// The instructions of the whole run.
    pub run_instructions: u64,
}

/// What tells one stream of output from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    /// Its length.
    pub bytes: u64,
    /// Its 128-bit XXH3 hash, in hexadecimal.
    pub xxh128: String,
}

/// What a record says that no profile does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circumstances {
    /// The program's base name.
    pub program: String,
    /// The processor's name.
    pub cpu: String,
    /// The parameters that differ from the built-in processor's.
    pub settings: IndexMap<String, serde_json::Value>,
    /// Its clock.
    pub clock_hz: u64,
    /// How the run ended.
    pub exit: Exit,
    /// Why the guest died, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// The system calls made, by name.
    pub system_calls: IndexMap<String, u64>,
}

/// Everything measured in one run. Only its `origin` depends on the host, and nothing on the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// [`SCHEMA`].
    pub schema: u32,
    /// What ran, on what, and how it ended.
    #[serde(flatten)]
    pub run: Circumstances,
    /// In a directory of records: what tells it from another run of that name, such as the
    /// program's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// What was measured, if not the whole run. The figures below are then that part's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    /// All cycles.
    pub cycles: u64,
    /// All instructions completed.
    pub instructions: u64,
    /// Cycles by cause. They add up to `cycles`.
    pub breakdown: IndexMap<String, u64>,
    /// Caches and translation buffers, by name.
    pub caches: IndexMap<String, CacheFigures>,
    /// `conditional` branches, `direct` jumps and calls, `indirect` ones, and `return`s.
    pub branches: IndexMap<String, Branches>,
    /// Misaligned accesses that the kernel repaired.
    pub unaligned_accesses: u64,
    /// The size of the program's code, without its libraries.
    pub code_bytes: Option<u64>,
    /// What the guest wrote to `stdout` and `stderr`, and an SPU to its `mailboxes` and to the
    /// `memory` that was saved. Whatever is empty is left out. Early releases wrote none of this.
    pub output: Option<IndexMap<String, Digest>>,
    /// Functions, the costliest first. Their cycles add up to `cycles`.
    pub functions: Vec<Function>,
    /// The figures of each instruction, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Details>,
}

fn branches(samples: &[Sample]) -> IndexMap<String, Branches> {
    let mut kinds =
        ["conditional", "direct", "indirect", "return"].map(|k| (k, Branches::default()));
    for Sample { kind, tally, .. } in samples {
        let (_, kind) = &mut kinds[match kind {
            None => continue,
            Some(BranchKind::Conditional) => 0,
            Some(BranchKind::Direct) => 1,
            Some(BranchKind::Indirect) => 2,
            Some(BranchKind::Return) => 3,
        }];
        kind.executed += tally.executions;
        kind.taken += tally.taken;
        kind.mispredicted += tally.mispredicted;
    }
    kinds.into_iter().map(|(name, figures)| (name.to_owned(), figures)).collect()
}

impl Record {
    /// Adds a profile up.
    pub fn new(run: Circumstances, profile: &Profile, symbols: &Symbols) -> Self {
        let mut breakdown: IndexMap<_, _> =
            profile.causes.iter().map(|c| (c.key.to_owned(), 0)).collect();
        for &(cause, cycles) in profile.samples.iter().flat_map(|sample| &sample.tally.cycles) {
            breakdown[usize::from(cause.0)] += cycles;
        }
        let caches = profile.caches.iter().map(|cache| {
            (cache.name.to_owned(), CacheFigures { accesses: cache.accesses, misses: cache.misses })
        });
        Self {
            schema: SCHEMA,
            run,
            origin: None,
            part: None,
            cycles: profile.cycles,
            instructions: profile.instructions,
            breakdown,
            caches: caches.collect(),
            branches: branches(&profile.samples),
            unaligned_accesses: profile.repaired_accesses,
            code_bytes: symbols.objects().first().map(|program| program.image.code_size()),
            output: None,
            functions: functions(profile, symbols),
            profile: None,
        }
    }

    /// The time that the cycles take on the processor.
    pub fn seconds(&self) -> f64 {
        self.cycles as f64 / self.run.clock_hz as f64
    }

    /// The instructions of the whole run, whatever part was measured.
    pub fn run_instructions(&self) -> u64 {
        self.part.as_ref().map_or(self.instructions, |part| part.run_instructions)
    }

    /// The record as JSON, ending in a newline. It is indented unless it has a profile.
    pub fn to_json(&self) -> String {
        let json = match self.profile {
            Some(_) => serde_json::to_string(self),
            None => serde_json::to_string_pretty(self),
        };
        json.expect("a record's keys are strings or numbers") + "\n"
    }
}
