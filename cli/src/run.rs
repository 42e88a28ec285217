//! `cyclade run`.

use crate::Result;
use crate::measure::MeasureOptions;
use crate::output::{complain, tell, tell_report};
use crate::report::ViewOptions;
use crate::setup::Spelled;
use crate::streams::Console;
use cyclade::report::View;
use cyclade::{Error, Exit, Grouped, Limit, Notice, Observer, RecordDirectory, Run};
use signal_hook::consts::SIGINT;
use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

pub const AT_A_LIMIT: u8 = 124;
pub const INTERRUPTED: u8 = 128 + SIGINT as u8;

const EXAMPLES: &str = "\
Examples:
  cyclade run examples/alpha/hello
  cyclade run --cpu 21164a --json out.json ./a.out input.txt
  cyclade run --set dcache.size=16384 --set memory.latency=60 ./a.out
  cyclade run --function kernel --show loops,code ./a.out
  cyclade run --cc 'riscv64-linux-gnu-gcc -static' -O3 -DN=100 kernel.c
  cyclade run --cpu a1200 --call sum --reg a0=table,d0=99 sum.asm

The status is the guest's, 128 + n if it dies of signal n, 124 at a limit, and 125 if Cyclade fails.";

/// Run a program, and say how many cycles it takes and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write the results as JSON in this directory, under a name made of the program's and its arguments
    #[arg(long, value_name = "DIR")]
    json_dir: Option<PathBuf>,

    /// Write the results with the figures and source of every instruction, for `cyclade report`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// List the guest's system calls on stderr
    #[arg(long)]
    strace: bool,

    /// Wait for gdb on this port of 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "PORT")]
    gdb: Option<u16>,

    /// Print no summary and no progress
    #[arg(long, short)]
    quiet: bool,

    /// The executable or source, then its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,

    #[command(flatten)]
    setup: Spelled,

    #[command(flatten)]
    measure: MeasureOptions,

    #[command(flatten)]
    views: ViewOptions,
}

const WORDS_AFTER_THE_PROGRAM: &str = "the words after the program are its own arguments: put \
    options before it, and link several sources with `cyclade cc`";

/// Whether an argument of the guest looks like an option or another source.
fn is_for_the_build(word: &OsStr) -> bool {
    let path = Path::new(word);
    word.as_encoded_bytes().starts_with(b"-") || cyclade::is_c(path) || cyclade::is_assembly(path)
}

struct Terminal(Arc<Console>);

impl Observer for Terminal {
    fn notice(&mut self, notice: Notice) {
        self.0.start_line();
        match notice {
            Notice::Trace(_) => tell(format_args!("{notice}\n")),
            _ => complain(notice),
        }
    }

    fn awaits_gdb(&mut self, address: SocketAddr, settings: &[&str]) {
        let options = String::from_iter(settings.iter().map(|setting| format!(" -ex '{setting}'")));
        complain(format_args!("waiting for: gdb-multiarch{options} -ex 'target remote {address}'"));
    }

    fn progress(&mut self, instructions: u64, cycles: u64) -> ControlFlow<()> {
        let (cycles, instructions) = (Grouped(cycles), Grouped(instructions));
        self.0.progress(format_args!("{cycles} cycles, {instructions} instructions"))
    }
}

pub fn run(mut arguments: Arguments) -> Result<ExitCode> {
    let path = PathBuf::from(arguments.command.remove(0));
    let Spelled { setup, words } = arguments.setup;
    let run = setup.run(&path, arguments.command.clone()).inspect_err(|error| {
        let is_of_build = matches!(error, Error::NoCpu { .. } | Error::Build(_));
        if is_of_build && arguments.command.iter().any(|word| is_for_the_build(word)) {
            complain(WORDS_AFTER_THE_PROGRAM);
        }
    })?;
    let inputs = Vec::from_iter(setup.inputs(&path, &arguments.command));
    let mut outputs = arguments.views.check([arguments.json, arguments.profile], &inputs)?;
    let memory_files = setup.ppe.outputs(&inputs, outputs.files())?;
    let directory = arguments.json_dir.map(RecordDirectory::create).transpose()?;
    let slot = directory.map(|directory| directory.slot(&run, &words));
    let measure = arguments.measure.measure(run.measure.scope.clone(), outputs.needs());
    outputs.fall_back_on([
        (View::Functions, measure.stacks),
        (View::Timeline, measure.window.is_some()),
    ]);

    let console = Console::new(arguments.quiet || arguments.gdb.is_some())?;
    let run = Run {
        streams: console.streams(),
        trace_system_calls: arguments.strace,
        gdb_port: arguments.gdb,
        measure,
        ..run
    };
    let outcome = run.execute_with(&mut Terminal(console.clone()))?;

    let record = &outcome.record;
    console.hide_progress();
    if let Some(fault) = &record.run.fault {
        console.start_line();
        complain(format_args!("the guest died of {fault}"));
    } else if record.run.exit == Exit::Limit(Limit::Instructions) {
        console.start_line();
        complain(format_args!(
            "stopped at the limit of {} instructions",
            Grouped(record.run_instructions())
        ));
    }
    if record.part.as_ref().is_some_and(|part| part.calls == 0) {
        console.start_line();
        complain("nothing was measured: the run never reached that function or marker");
    }
    if !arguments.quiet {
        console.start_line();
        tell_report(outcome.summary());
    }
    for (file, contents) in memory_files.iter().zip(&outcome.saved_memory) {
        file.write(contents, 0o666)?;
    }
    outputs.write(record)?;
    slot.map(|slot| slot.save(record)).transpose()?;
    let views = outputs.text(record)?;
    if !views.is_empty() {
        console.start_line();
        tell_report(views);
    }
    Ok(ExitCode::from(match record.run.exit {
        Exit::Code(code) => code,
        Exit::Signal(signal) => 128 + signal,
        Exit::Limit(Limit::Instructions) => AT_A_LIMIT,
        Exit::Limit(Limit::Interrupted) => INTERRUPTED,
    }))
}
