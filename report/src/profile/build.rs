//! Makes [`Details`] from what an engine has counted.

use super::{CauseText, Details, Flow, Instruction, ObjectFile, Share, waits};
use crate::Function;
use crate::functions::identify;
use cyclade_loader::Symbols;
use cyclade_sim_core::ir::{Exit, Link};
use cyclade_sim_core::{Cause, Fetcher, GRANULE, Machine, Permissions, Profile, Sample};
use rustc_hash::FxHashMap;

/// Finds the position in a record of the function that holds an address.
pub struct FunctionIndex<'a> {
    symbols: &'a Symbols,
    positions: FxHashMap<(&'a str, Option<u64>), usize>,
}

impl<'a> FunctionIndex<'a> {
    /// An index of `functions`, which were named by `symbols`.
    pub fn new(functions: &'a [Function], symbols: &'a Symbols) -> Self {
        let keys = functions.iter().map(|function| (&*function.object, function.address));
        Self { symbols, positions: keys.zip(0..).collect() }
    }

    /// The function at `address`, if any of it was measured.
    pub fn at(&self, address: u64) -> Option<usize> {
        self.positions.get(&identify(self.symbols, address)).copied()
    }
}

impl ObjectFile {
    /// Describes a file with these contents.
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), size: bytes.len() as u64, crc32: crc32fast::hash(bytes) }
    }
}

impl Details {
    /// The instructions of `profile`, without their sources. The run must be over, because code
    /// that has since been rewritten or unmapped is put back in `machine` to be disassembled.
    pub fn new(profile: &Profile, functions: &FunctionIndex, machine: &mut dyn Machine) -> Self {
        let instructions = profile.samples.iter().filter_map(|sample| {
            let is_idle = sample.tally.executions == 0 && sample.tally.cycles.is_empty();
            let function = functions.at(sample.pc).filter(|_| !is_idle)?;
            Some(Instruction { function, text: disassemble(sample, machine), ..figures(sample) })
        });
        let causes = profile.causes.iter().zip(0..).map(|(cause, number)| CauseText {
            is_stall: !profile.issue_causes.contains(&Cause(number)),
            key: cause.key.to_owned(),
            description: cause.description.to_owned(),
        });
        let objects = functions.symbols.objects().iter();
        let mut details = Self {
            objects: objects.map(|file| ObjectFile::new(&file.name, file.image.bytes())).collect(),
            causes: causes.collect(),
            instructions: instructions.collect(),
            ..Self::default()
        };
        waits::explain(&mut details, machine);
        details
    }
}

fn figures(Sample { pc, encoding, exit, target, tally, .. }: &Sample) -> Instruction {
    let flow = match *exit {
        Exit::Next | Exit::Trap(_) => Flow::Next,
        Exit::Branch { .. } => Flow::Branch,
        Exit::Jump { link, .. } | Exit::Indirect { link, .. } => match link {
            Link::None => Flow::Jump,
            Link::Call => Flow::Call,
            Link::Return => Flow::Return,
        },
    };
    let digits = encoding.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let shares = tally.cycles.iter();
    Instruction {
        address: *pc,
        bytes: digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect(),
        executions: tally.executions,
        cycles: tally.total_cycles(),
        shares: shares
            .map(|&(cause, cycles)| Share { cause: cause.0.into(), cycles, awaited: None })
            .collect(),
        flow,
        target: *target,
        taken: tally.taken,
        mispredicted: tally.mispredicted,
        jumped_to: tally.jumped_to,
        fetch_misses: tally.fetch_misses,
        data_misses: tally.data_misses,
        ..Instruction::default()
    }
}

fn disassemble(Sample { pc, encoding, .. }: &Sample, machine: &mut dyn Machine) -> String {
    let mut text = || {
        let (memory, length) = (machine.memory(), encoding.len() as u64);
        if memory.code(*pc, length).ok() != Some(encoding) {
            let pages =
                pc - pc % GRANULE..(pc + length.max(Fetcher::REACH)).next_multiple_of(GRANULE);
            for page in pages.step_by(GRANULE as usize) {
                if memory.code(page, 1).is_err() {
                    memory.map(page..page + GRANULE, Permissions::all()).ok()?;
                }
            }
            memory.patch(*pc, encoding).ok()?;
        }
        machine.disassemble(*pc)
    };
    (!encoding.is_empty()).then(&mut text).flatten().unwrap_or_else(|| "?".to_owned())
}
