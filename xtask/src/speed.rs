//! Cyclade's time, with timing on, as a ratio of QEMU's with none: whole process, wall clock.

mod limits;
mod short;
mod spu;

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use cyclade_tests::compare::Comparison;
use cyclade_tests::{Engine, Guest, Linkage, Product, Profile, Toolchain, workspace};

use crate::family::{Families, Family};
use crate::guests;

/// The best times of one program.
struct Timing {
    qemu: Duration,
    cyclade: Duration,
    instructions: u64,
}

impl Timing {
    /// Runs the two in turn, so that both meet the same load, and checks that they agree.
    fn measure(comparison: Comparison, guest: &Guest, runs: u32) -> Result<Self> {
        let mut best = Self { qemu: Duration::MAX, cyclade: Duration::MAX, instructions: 0 };
        for _ in 0..runs {
            let qemu = comparison.qemu(guest)?;
            ensure!(qemu.status.success(), "{guest:?} fails under QEMU: {}", qemu.text());
            let run = comparison.check_engine(&qemu, guest, Engine::Fast)?;
            best.qemu = best.qemu.min(qemu.elapsed);
            best.cyclade = best.cyclade.min(run.outcome.elapsed);
            best.instructions = run.record.instructions;
        }
        Ok(best)
    }

    fn ratio(&self) -> f64 {
        self.cyclade.div_duration_f64(self.qemu)
    }

    fn print(&self, name: &str) {
        let (qemu, cyclade) = (self.qemu.as_secs_f64(), self.cyclade.as_secs_f64());
        let mips = self.instructions as f64 / cyclade / 1e6;
        println!("{name:<32}{qemu:>10.4}{cyclade:>12.4}{:>8.2}{mips:>8.0}", self.ratio());
    }
}

/// The chosen programs of one family.
struct Suite {
    toolchain: &'static Toolchain,
    /// Each program's group, name and executable.
    programs: Vec<(&'static str, String, Guest)>,
    short_runs: Vec<(String, Guest)>,
}

impl Suite {
    fn build(family: Family, filter: &str) -> Result<Self> {
        let mut programs = Vec::new();
        for (group, toolchain) in family.speed_groups() {
            let directory = workspace::path("tests/programs/speed").join(group);
            for source in workspace::files(&directory, &["c", "cpp", "f90", "lua", "sql"])? {
                let name = format!("{group}/{}", workspace::stem(&source));
                if name.contains(filter) {
                    programs.push((*group, name, build(toolchain, &source)?));
                }
            }
        }
        let toolchain = &family.toolchains()[0];
        Ok(Self { toolchain, programs, short_runs: short::build(toolchain, filter)? })
    }

    fn measure(&self, product: &Product, runs: u32) -> Result<()> {
        let toolchain = self.toolchain;
        let comparison = Comparison { product, toolchain };
        println!(
            "{:<32}{:>10}{:>12}{:>8}{:>8}",
            toolchain.name, "QEMU, s", "Cyclade, s", "ratio", "MIPS"
        );
        let mut ratios = Vec::new();
        for members in self.programs.chunk_by(|a, b| a.0 == b.0) {
            for (_, name, guest) in members {
                let timing = Timing::measure(comparison, guest, runs)?;
                timing.print(name);
                ratios.push(timing.ratio());
            }
            summarise(members[0].0, &ratios[ratios.len() - members.len()..]);
        }
        if let Some(last) = self.programs.iter().rposition(|program| program.0 != "vector") {
            summarise("all scalar programs", &ratios[..=last]);
        }
        short::measure(comparison, &self.short_runs, runs)?;
        println!();
        Ok(())
    }
}

/// Builds the programs whose names contain `filter`. Given `runs`, times them and prints a table
/// for each family.
pub fn run(
    families: &Families,
    filter: &str,
    runs: Option<NonZeroU32>,
    binary: Option<&Path>,
) -> Result<()> {
    let has_spu = families.iter().any(|family| family == Family::Spu);
    let spu = if has_spu { spu::Rates::build(filter)? } else { None };
    let compiled = families.iter().filter(|&family| family != Family::Spu);
    let suites = compiled.map(|family| Suite::build(family, filter));
    let mut suites = suites.collect::<Result<Vec<_>>>()?;
    suites.retain(|suite| !suite.short_runs.is_empty() || !suite.programs.is_empty());
    let has_limits = families.iter().any(|it| it == Family::Alpha) && "limits".contains(filter);
    ensure!(
        !suites.is_empty() || spu.is_some() || has_limits,
        "no program's name contains {filter:?}"
    );
    let Some(runs) = runs else { return Ok(()) };
    let product = binary.map_or_else(|| Product::build(Profile::Release), Product::open)?;
    suites.iter().try_for_each(|suite| suite.measure(&product, runs.get()))?;
    spu.iter().try_for_each(|spu| spu.measure(&product, runs.get()))?;
    if has_limits { limits::measure(&product) } else { Ok(()) }
}

fn summarise(group: &str, ratios: &[f64]) {
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    println!("{group}: geometric mean {:.2}, worst {worst:.2}\n", geometric_mean(ratios));
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

fn build(toolchain: &Toolchain, source: &Path) -> Result<Guest> {
    if workspace::has_extension(source, "lua") {
        return Ok(guests::lua(toolchain, Linkage::Static)?.argument(source));
    } else if workspace::has_extension(source, "sql") {
        return Ok(guests::sqlite(toolchain)?.argument(source));
    }
    let executable = guests::directory(toolchain, "speed")?.join(workspace::stem(source));
    toolchain.compile(&[source], Linkage::Static, &[], &executable)
}
