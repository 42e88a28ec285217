//! `cargo xtask`: benchmarks and long comparisons, which need outside tools.

#![forbid(unsafe_code)]

mod accuracy;
mod assembler;
mod bench_speed;
mod campaigns;
mod compiler;
mod debian;
mod experiments;
mod family;
mod fuzz;
mod guests;
mod install;
mod speed;
mod spu;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::family::Families;

/// Benchmarks and long comparisons. What they fetch and build stays under target/.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time the release build beside QEMU
    Speed {
        #[command(flatten)]
        families: Families,
        /// Time only the programs whose names contain this
        filter: Option<String>,
        /// Keep the best of this many runs
        #[arg(long, default_value = "3")]
        runs: NonZeroU32,
        /// Only build the guests, under target/guests
        #[arg(long)]
        build_only: bool,
        /// Time this binary [default: the release build, brought up to date]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
    },
    /// Time `cyclade bench` on a 20-line snippet beside llvm-mca
    BenchSpeed {
        /// Keep the best of this many runs
        #[arg(long, default_value = "50")]
        runs: NonZeroU32,
    },
    /// Assemble gcc's output for Lua, compare it with the GNU assembler's, then link and run it
    AsLua {
        /// The family to compile for
        #[arg(long, default_value = "alpha")]
        family: assembler::Family,
    },
    /// Time `cyclade as` beside the GNU assembler, on 100,000 and 1,000,000 lines
    AsSpeed {
        /// Keep the best of this many runs
        #[arg(long, default_value = "5")]
        runs: NonZeroU32,
    },
    /// Build binutils for spu-elf, and compare the SPU's assembler, linker and disassembler with it
    AsSpu,
    /// Compare the bundled compiler with gcc on random programs, for every target
    CcCsmith {
        #[command(flatten)]
        campaign: compiler::Campaign,
        /// How many programs to compare
        #[arg(long, default_value_t = 500)]
        count: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        first: u64,
    },
    /// Compare the bundled compiler's optimised code with its plain code, on random loops
    CcLoops {
        #[command(flatten)]
        campaign: compiler::Campaign,
        /// How many programs to compare
        #[arg(long, default_value_t = 100)]
        count: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        first: u64,
    },
    /// Build Lua with the bundled compiler, and compare it with gcc's
    CcLua(compiler::Campaign),
    /// Compare the cycles of the bundled compiler's code with gcc's and clang's
    CcQuality {
        #[command(flatten)]
        subject: compiler::Subject,
        /// Also run `cyclade tune` on each kernel
        #[arg(long)]
        tune: bool,
    },
    /// Time the bundled compiler beside gcc, and on long sources
    CcSpeed {
        #[command(flatten)]
        subject: compiler::Subject,
        /// The lines of each generated source, which is also tried at ten times that
        #[arg(long, default_value_t = 20_000)]
        lines: usize,
    },
    /// Run GCC's torture tests through the bundled compiler
    CcTorture {
        #[command(flatten)]
        campaign: compiler::Campaign,
        /// Run only the tests whose names contain this
        filter: Option<String>,
        /// Name the tests under each cause
        #[arg(long)]
        list: bool,
    },
    /// Build zlib with the bundled compiler, and compare a round trip with gcc's
    CcZlib(compiler::Campaign),
    /// Run the studies in examples/, and write docs/experiments.md
    Experiments {
        /// Use this binary [default: the checked build, brought up to date]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
    },
    /// Feed damaged input to each reader, and keep what makes one panic under target/fuzz
    Fuzz(fuzz::Options),
    /// Install the last commit from a git URL and from packages, and try both binaries
    Install,
    /// Compare modelled cycles with measurements of real hardware
    Accuracy {
        /// Compare only this processor
        #[arg(long, value_name = "NAME")]
        cpu: Option<accuracy::Measured>,
        /// The directory that holds the tables of measurements
        #[arg(long, value_name = "DIR")]
        measured: PathBuf,
        /// Change a parameter of that processor
        #[arg(long, value_name = "KEY=VALUE", requires = "cpu")]
        set: Vec<String>,
        /// Also list each RISC-V measurement that is off by more than this
        #[arg(long, value_name = "PERCENT")]
        list: Option<f64>,
    },
    /// Compare random C programs with QEMU
    Csmith {
        #[command(flatten)]
        families: Families,
        /// How many programs to compare, with each compiler
        #[arg(long, default_value_t = 200)]
        count: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        first: u64,
    },
    /// Compare Lua, running real scripts, with QEMU
    Lua {
        #[command(flatten)]
        families: Families,
    },
    /// Compare random instruction sequences with QEMU
    Random {
        #[command(flatten)]
        families: Families,
        /// How many programs to compare, in each family
        #[arg(long, default_value_t = 20)]
        seeds: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        first: u64,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Speed { families, filter, runs, build_only, binary } => {
            let runs = (!build_only).then_some(runs);
            speed::run(&families, &filter.unwrap_or_default(), runs, binary.as_deref())
        }
        Task::BenchSpeed { runs } => bench_speed::run(runs),
        Task::AsLua { family } => assembler::lua(family),
        Task::AsSpeed { runs } => assembler::speed(runs),
        Task::CcCsmith { campaign, count, first } => compiler::csmith::run(&campaign, first, count),
        Task::CcLoops { campaign, count, first } => compiler::loops::run(&campaign, first, count),
        Task::CcLua(campaign) => compiler::packages::lua(&campaign),
        Task::CcQuality { subject, tune } => compiler::quality::run(&subject, tune),
        Task::CcSpeed { subject, lines } => compiler::speed::run(&subject, lines),
        Task::CcTorture { campaign, filter, list } => {
            compiler::torture::run(&campaign, &filter.unwrap_or_default(), list)
        }
        Task::CcZlib(campaign) => compiler::packages::zlib(&campaign),
        Task::Experiments { binary } => experiments::run(binary.as_deref()),
        Task::Fuzz(options) => fuzz::run(options),
        Task::Install => install::run(),
        Task::AsSpu => spu::compare(),
        Task::Accuracy { cpu, measured, set, list } => accuracy::run(cpu, &measured, &set, list),
        Task::Csmith { families, count, first } => families
            .toolchains()
            .try_for_each(|toolchain| campaigns::csmith(toolchain, first, count)),
        Task::Lua { families } => families.toolchains().try_for_each(campaigns::lua),
        Task::Random { families, seeds, first } => {
            families.iter().try_for_each(|family| campaigns::random(family, first, seeds))
        }
    }
}

#[test]
fn the_manual_names_only_tasks_and_options_that_exist() -> Result<()> {
    use clap::CommandFactory;
    use cyclade_tests::workspace;

    let (tasks, mut count) = (Task::command(), 0);
    for page in workspace::files(&workspace::path("docs"), &["md"])? {
        for rest in std::fs::read_to_string(&page)?.split("cargo xtask ").skip(1) {
            let line = rest.split(['`', '\n']).next().unwrap_or(rest);
            let mut words = line.split([' ', '[', ']']);
            let Some(name) = words.next().filter(|&name| name != "--help") else { continue };
            let task = tasks.find_subcommand(name).unwrap_or_else(|| panic!("{page:?}: {line}"));
            for option in words.filter_map(|word| word.strip_prefix("--")) {
                let exists = task.get_arguments().any(|it| it.get_long() == Some(option));
                assert!(exists, "{page:?}: {line}");
            }
            count += 1;
        }
    }
    assert!(count > 10);
    Ok(())
}
