//! Runs real programs on modelled processors, and says how many cycles they take and why.
//!
//! ```
//! use cyclade::{Cpu, Exit, Program, Run};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
//! let program = Program::load("examples/alpha/hello")?;
//! let stock = Run::new(program.clone()).execute()?.record;
//! assert_eq!(stock.run.exit, Exit::Code(0));
//! assert_eq!(stock.breakdown.values().sum::<u64>(), stock.cycles);
//!
//! let mut cpu = Cpu::named("21164")?;
//! cpu.set("memory.latency", "300")?;
//! let slow = Run { cpu: Some(cpu), ..Run::new(program) }.execute()?.record;
//! assert!(slow.cycles > stock.cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod assembly;
mod bench;
mod c;
mod compare;
mod cpu;
mod debugger;
mod embedded;
mod error;
mod families;
mod family;
mod input;
mod measure;
mod output;
mod outside;
mod program;
mod recipe;
mod run;
mod system;
mod tune;

pub use assembly::{Build, Built, disassemble, is_assembly};
pub use bench::{bench, instruction_table, peak, read_snippet};
pub use c::{Compiler, Stage, is_c};
pub use compare::{
    Compare, Contender, Expectations, Pattern, RecordDirectory, RecordSlot, Variant,
    compare_suites, in_parallel,
};
pub use cpu::Cpu;
pub use cyclade_assembler as assembler;
pub use cyclade_bench::{
    Error as BenchError, Execution, Failure, InstructionFigures, Measurement,
    Options as BenchOptions, Peak, Place, Shape, TableRow, Unmeasured,
};
pub use cyclade_compiler as compiler;
pub use cyclade_isa_spu::channels::Feed;
pub use cyclade_isa_spu::ppe::{Abi as SpuAbi, Ppe};
pub use cyclade_os::linux::{FileChange, Notice, PrivateFiles, Streams};
pub use cyclade_os::routine::{Call, Operand, Region, whole_number};
pub use cyclade_report as report;
pub use cyclade_report::{BenchRecord, Conditions, PeakRecord, TableRecord};
pub use cyclade_report::{
    Branches, CacheFigures, Circumstances, Exit, Fault, Function, Grouped, Limit, Printable,
    Record, Summary,
};
pub use cyclade_sim_core::{Figure, Parameter, Profile};
pub use error::Error;
pub use family::Engine;
pub use input::{has_read, read_memory};
pub use measure::{Depth, Measure, Scope, Window, WindowStart, read_profile, read_record};
pub use program::Program;
pub use recipe::{CompileOptions, CpuChoice, Recipe, Runnable, symbol_definition};
pub use run::{Observer, Outcome, Run};
pub use tune::{Budget, Progress, RunSetup, Tune, Tuned};
