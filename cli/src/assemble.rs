//! `cyclade as`.

use crate::Result;
use crate::options::CpuOptions;
use crate::output::tell;
use crate::targets::{Targets, chosen_cpu};
use cyclade::{Build, symbol_definition};
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  cyclade as --cpu 21164 -o hello hello.s
  cyclade as --cpu 21164a -c kernel.s
  cyclade as --cpu x60 -march=rv64gcv -c dot.s
  cyclade as --cpu 21164 -o program main.s kernel.o libtools.a";

/// Assemble sources, and link them with objects and archives into a static executable
#[derive(clap::Args)]
#[command(mut_arg("cpu", |cpu| cpu.help(CpuOptions::WITHOUT_DEFAULT)), after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    cpu: CpuOptions,

    /// Write an object file for each source, and do not link
    #[arg(short = 'c')]
    objects: bool,

    /// The file to write [default: a.out, or with -c the source's name with .o]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Record each instruction's line, in sources that have no .loc directives
    #[arg(short = 'g')]
    debug_lines: bool,

    /// Choose the architecture, as in -march=rv32gcv, or the calling convention, as in -mabi=ilp32
    #[arg(short = 'm', value_name = "OPTION")]
    machine: Vec<String>,

    /// Look here too for the files that .include and .incbin name
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,

    /// Define a symbol [default value: 1]
    #[arg(short = 'D', long = "defsym", value_name = "NAME[=NUMBER]", value_parser = symbol_definition)]
    define: Vec<(String, i64)>,

    /// Sources, object files and archives; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { cpu, objects, output, debug_lines, machine, include, define, files } =
        arguments;
    let mut build = Build::new(chosen_cpu(&cpu)?);
    build.options.debug_lines = debug_lines;
    build.options.machine = machine;
    build.options.include_directories = include;
    build.options.definitions = define;
    let targets = Targets { sources: &files, cpu: &cpu, output: output.as_deref() };
    if !objects {
        let file = targets.executable()?;
        let built = build.executable(&files)?;
        tell(built.warnings);
        return file.write(&built.bytes, 0o777).map(|()| ExitCode::SUCCESS);
    }
    for (file, built) in targets.each("-c", "o")?.iter().zip(build.objects(&files)?) {
        tell(built.warnings);
        file.write(&built.bytes, 0o666)?;
    }
    Ok(ExitCode::SUCCESS)
}
