//! Times snippets of assembly in their steady state, on any processor that implements [`Target`].
//!
//! [`bench`] times a user's snippet. [`table`] and [`peak`] time the snippets that a family
//! generates, in the same way.
#![forbid(unsafe_code)]

mod bottleneck;
mod decimal;
mod error;
mod flow;
mod harness;
mod instruction;
mod kernel;
mod laps;
mod measurement;
mod peak;
mod placement;
mod program;
mod regions;
mod scratch;
mod seeds;
mod steady;
mod table;
mod tally;
mod target;
mod tier;
mod vectors;

pub use decimal::Decimal;
pub use error::{Error, Failure, Place};
pub use flow::SMALL_INTEGER;
pub use instruction::operands;
pub use kernel::{Experiment, Kernel};
pub use measurement::{Execution, InstructionFigures, Measurement, Published, Shape};
pub use peak::{Peak, PeakTest, Unit, Unmeasured, peak};
pub use table::{TableEntry, TableRow, table};
pub use target::{
    Geometry, IssueRules, Register, Simulated, Target, Traits, Transfer, VectorSetting, VectorUnit,
};
pub use tier::Tier;

use cyclade_assembler::{Diagnostics, Source};
use harness::Harness;
use program::{Body, Program};
use steady::Effort;

/// The largest [`Options::align`].
pub const ALIGN_LIMIT: u64 = 1 << 16;
/// The largest [`Options::footprint`].
pub const FOOTPRINT_LIMIT: u64 = 64 << 20;

/// How a snippet is set up and laid out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Assembly that runs once first. It may use the snippet's symbols.
    pub setup: String,
    /// Start at a multiple of this power of two. The default is to keep the assembled alignment.
    pub align: Option<u64>,
    /// Start this many bytes past that multiple, or past the start of a fetch group.
    pub offset: Option<u64>,
    /// The bytes by which pointers advance before they are wound back. The default keeps them all
    /// within the first-level cache.
    pub footprint: Option<u64>,
}

impl Options {
    fn check(&self, geometry: &Geometry) -> Result<(), Error> {
        let (align, step) = (self.align.unwrap_or(geometry.group), geometry.instruction_alignment);
        let offset = self.offset.unwrap_or(0);
        Err(Error::Request(match self.footprint {
            _ if !align.is_power_of_two() || !(step..=ALIGN_LIMIT).contains(&align) => format!(
                "the alignment must be a power of two from {step} to {ALIGN_LIMIT}, not {align}"
            ),
            _ if offset >= align || !offset.is_multiple_of(step) => {
                format!("the offset must be a multiple of {step} below {align}, not {offset}")
            }
            Some(footprint) if !(1..=FOOTPRINT_LIMIT).contains(&footprint) => {
                format!("the footprint must be from 1 to {FOOTPRINT_LIMIT} bytes, not {footprint}")
            }
            _ => return Ok(()),
        }))
    }
}

/// Times each region of a snippet, or the whole if it marks none. Also returns the assembler's
/// warnings.
pub fn bench(
    target: &dyn Target,
    snippet: &Source,
    assembly: &cyclade_assembler::Options,
    options: &Options,
) -> Result<(Vec<Measurement>, Diagnostics), Error> {
    let program = Program::assemble(target, snippet, &options.setup, assembly)?;
    let time = |body| time(target, &program, body, options, Effort::THOROUGH);
    Ok((program.regions.iter().map(time).collect::<Result<_, _>>()?, program.warnings))
}

fn time(
    target: &dyn Target,
    program: &Program,
    body: &Body,
    options: &Options,
    effort: Effort,
) -> Result<Measurement, Error> {
    options.check(&target.geometry())?;
    let mut harness = Harness::new(target, program, body.addresses.clone(), options)?;
    let window = steady::settle(&mut harness, effort)?;
    Ok(Measurement { name: body.name.clone(), ..tally::measure(&mut harness, window)? })
}
