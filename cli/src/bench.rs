//! `cyclade bench`.

use crate::Result;
use crate::options::{CpuOptions, size};
use crate::output::{OutputFile, publish, tell};
use clap::ArgGroup;
use cyclade::assembler::Source;
use cyclade::{BenchOptions, Cpu};
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  cyclade bench --cpu 21164 -e 'ldq $2,0($1); addq $2,$3,$3; lda $1,8($1)'
  cyclade bench --cpu 21164 --offset 8 -e '1: subq $1,1,$1; fnop; fnop; bne $1,1b'
  alpha-linux-gnu-gcc -O2 -S -o - kernel.c | cyclade bench --cpu 21164a -
  cyclade bench --cpu 21164 --table 'mul*'

Comments that start LLVM-MCA-BEGIN and LLVM-MCA-END mark regions to time separately.";

/// Time a snippet of assembly in its steady state, or every instruction
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    group(ArgGroup::new("subject").required(true)),
    mut_arg("cpu", |cpu| cpu.required(true).help(CpuOptions::WITHOUT_DEFAULT)),
)]
pub struct Arguments {
    #[command(flatten)]
    cpu: CpuOptions,

    /// The snippet's file, or - for stdin
    #[arg(group = "subject", value_name = "FILE.s")]
    file: Option<PathBuf>,

    /// The snippet itself, with ; between instructions
    #[arg(short, group = "subject", value_name = "ASM")]
    expression: Option<String>,

    /// List the latency and throughput of every instruction, or of those that match
    #[arg(long, group = "subject", value_name = "PATTERN", num_args = 0..=1)]
    #[arg(default_missing_value = "", conflicts_with_all = ["setup", "align", "offset", "footprint"])]
    table: Option<String>,

    /// Run this once first
    #[arg(long, value_name = "ASM")]
    setup: Option<String>,

    /// Start the snippet at a multiple of this many bytes
    #[arg(long, value_name = "N", value_parser = size)]
    align: Option<u64>,

    /// Start it this many bytes past that, or past the start of a fetch group
    #[arg(long, value_name = "N", value_parser = size)]
    offset: Option<u64>,

    /// Let pointers advance this far before they are wound back [default: within the first cache]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    footprint: Option<u64>,

    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { cpu: choice, file, expression, table, setup, align, offset, footprint, json } =
        arguments;
    let cpu = choice.resolve(Cpu::all().swap_remove(0))?;
    let inputs = [&file, &choice.cpu].into_iter().filter_map(Option::as_deref);
    let json = json.map(|json| OutputFile::check(&json, inputs)).transpose()?;
    if let Some(pattern) = table {
        let record = cyclade::instruction_table(&cpu, &pattern)?;
        return publish(&record, json, || record.to_json());
    }
    let snippet = match file {
        Some(path) => cyclade::read_snippet(&path)?,
        None => Source::new("-e", expression.unwrap_or_default()),
    };
    let options = BenchOptions { setup: setup.unwrap_or_default(), align, offset, footprint };
    let (record, warnings) = cyclade::bench(&cpu, &snippet, &options)?;
    tell(warnings);
    publish(&record, json, || record.to_json())
}
