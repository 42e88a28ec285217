//! The `cyclade` command: arguments and terminal output.

mod allocator;
mod assemble;
mod bench;
mod compare;
mod compile;
mod completions;
mod cpus;
mod disassemble;
mod measure;
mod narrow;
mod options;
mod output;
mod peak;
mod ppe;
mod report;
mod routine;
mod run;
mod setup;
mod streams;
mod targets;
mod tune;
mod variant;

use clap::{Parser, Subcommand};
use cyclade::Printable;
use std::process::ExitCode;

/// The exit status for Cyclade's own errors.
const OWN_ERROR: u8 = 125;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const EXAMPLES: &str = "\
Examples:
  cyclade run --cpu spu kernel.c
  cyclade compare --cpu 21164 'kernel.c -O1' 'kernel.c -O3'
  cyclade help run";

/// Runs real programs on modelled processors, and says how many cycles they take and why.
#[derive(Parser)]
#[command(name = "cyclade", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Arguments>),
    Compare(Box<compare::Arguments>),
    Tune(Box<tune::Arguments>),
    Report(report::Arguments),
    Bench(bench::Arguments),
    Peak(peak::Arguments),
    Cc(Box<compile::Arguments>),
    As(assemble::Arguments),
    Disasm(disassemble::Arguments),
    Cpus(cpus::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|command| command == "cc") {
        words = words.into_iter().map(compile::respell).collect();
    }
    let builds = words.get(1).is_some_and(|word| word == "cc" || word == "as" || word == "run");
    let cli = Cli::try_parse_from(words).unwrap_or_else(|mut error| {
        // An unknown option of gcc's is not a file, as clap's tip supposes.
        if builds {
            error.remove(clap::error::ContextKind::Suggested);
        }
        error.exit()
    });
    let result = match cli.command {
        Command::Run(arguments) => run::run(*arguments),
        Command::Compare(arguments) => compare::run(*arguments),
        Command::Tune(arguments) => tune::run(*arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Peak(arguments) => peak::run(arguments),
        Command::Cc(arguments) => compile::run(*arguments),
        Command::As(arguments) => assemble::run(arguments),
        Command::Disasm(arguments) => disassemble::run(arguments),
        Command::Cpus(arguments) => cpus::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
    };
    result.unwrap_or_else(|error| {
        explain(&*error);
        OWN_ERROR.into()
    })
}

/// Tells the user of an error, with a build's own messages.
fn explain(error: &(dyn std::error::Error + 'static)) {
    match error.downcast_ref() {
        Some(cyclade::Error::Build(diagnostics)) => return output::tell(diagnostics),
        Some(cyclade::Error::Compiler { messages, .. }) => output::tell(messages),
        _ => {}
    }
    output::complain(Printable(error));
}
