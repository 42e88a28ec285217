//! Microbenchmarks: a user's snippet, every instruction, and a processor's peaks.

use crate::assembly::read_input;
use crate::{BenchError, BenchOptions, Build, Cpu, Error};
use cyclade_assembler::{Diagnostics, Source};
use cyclade_bench::Target;
use cyclade_report::{BenchRecord, Conditions, PeakRecord, TableRecord};
use std::path::Path;

impl From<BenchError> for Error {
    fn from(error: BenchError) -> Self {
        match error {
            BenchError::Assembly(diagnostics) => Self::Build(diagnostics),
            other => Self::Bench(other),
        }
    }
}

impl Cpu {
    pub(crate) fn conditions(&self) -> Result<Conditions, Error> {
        let clock_hz = self.platform()?.clock_hz;
        Ok(Conditions { cpu: self.name().to_owned(), settings: self.settings(), clock_hz })
    }

    pub(crate) fn target(&self) -> Result<Box<dyn Target>, Error> {
        Ok((self.family.bench)(&self.parameters)?)
    }
}

/// The snippet in a file. A path of `-` is standard input.
pub fn read_snippet(path: &Path) -> Result<Source, Error> {
    read_input(path).map(|(name, bytes)| Source::decode(name, &bytes))
}

/// Times the steady state of a snippet of assembly, or of each region that it marks. Also returns
/// the assembler's warnings.
///
/// ```
/// use cyclade::{BenchOptions, Cpu, assembler::Source};
///
/// let snippet = Source::new("example", "nop");
/// let (record, _) = cyclade::bench(&Cpu::named("21164")?, &snippet, &BenchOptions::default())?;
/// assert_eq!(record.regions[0].cycles_per_iteration, 0.5);
/// # Ok::<(), cyclade::Error>(())
/// ```
pub fn bench(
    cpu: &Cpu,
    snippet: &Source,
    options: &BenchOptions,
) -> Result<(BenchRecord, Diagnostics), Error> {
    let (conditions, assembly) = (cpu.conditions()?, Build::new(cpu.clone()).options);
    let (regions, warnings) = cyclade_bench::bench(&*cpu.target()?, snippet, &assembly, options)?;
    Ok((BenchRecord { conditions, regions }, warnings))
}

/// Measures the latency and throughput of the instructions whose mnemonics contain `pattern` or,
/// if it has the wildcards `*` or `?`, match it.
///
/// ```
/// let table = cyclade::instruction_table(&cyclade::Cpu::named("21164")?, "divt")?;
/// assert_eq!(table.instructions[0].latency, Some(22.0));
/// # Ok::<(), cyclade::Error>(())
/// ```
pub fn instruction_table(cpu: &Cpu, pattern: &str) -> Result<TableRecord, Error> {
    let conditions = cpu.conditions()?;
    Ok(TableRecord { conditions, instructions: cyclade_bench::table(&*cpu.target()?, pattern)? })
}

/// Measures each processor's peak rates and least latencies, beside its theoretical limits.
///
/// ```no_run
/// print!("{}", cyclade::peak(&cyclade::Cpu::all())?);
/// # Ok::<(), cyclade::Error>(())
/// ```
pub fn peak(cpus: &[Cpu]) -> Result<PeakRecord, Error> {
    let measure = |cpu: &Cpu| {
        let conditions = cpu.conditions()?;
        let peaks = cyclade_bench::peak(&*cpu.target()?, conditions.clock_hz)?;
        Ok((conditions, peaks))
    };
    Ok(PeakRecord { processors: cpus.iter().map(measure).collect::<Result<_, Error>>()? })
}
