//! `cyclade compare`.

use crate::Result;
use crate::output::{ResultFiles, ResultOptions, complain, misuse};
use crate::run::{AT_A_LIMIT, INTERRUPTED};
use crate::setup::Spelled;
use crate::streams::Console;
use crate::variant::Description;
use clap::error::ErrorKind::InvalidValue;
use cyclade::report::{Check, Comparison, Criteria, Verdict};
use cyclade::{Compare, Cpu, Expectations, Grouped, Notice, Observer, Pattern, in_parallel};
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const EXAMPLES: &str = "\
Examples:
  cyclade compare old.s new.s
  cyclade compare ./old ./new -- input.txt
  cyclade compare loop.s 'loop.s --cpu 68030' 'loop.s --set bus.wait_states=2' --cpu 68020
  cyclade compare --cc alpha-linux-gnu-gcc --function kernel 'k.c -O2' 'k.c -O3'
  cyclade compare --fail-above 2% baseline.json ./a.out
  cyclade compare before/ after/

The status is 1 if the results differ, 3 if a variant is too slow, 4 if one dies or measures nothing,
124 if one reaches a limit, and 125 if Cyclade fails.";

/// Run variants side by side, and say which is faster and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Executables, sources or saved records, each with any options of its own; or two directories of records
    #[arg(required = true, num_args = 1.., value_name = "VARIANT")]
    variants: Vec<OsString>,

    /// The arguments of every variant
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    #[command(flatten)]
    results: ResultOptions,

    #[command(flatten)]
    checks: ResultChecks,

    /// Fail if a variant is slower than the first by more than this: 2%
    #[arg(long, value_name = "PERCENT", value_parser = percentage, allow_hyphen_values = true)]
    fail_above: Option<f64>,

    /// Print no progress, and no comparison unless it fails
    #[arg(long, short)]
    quiet: bool,

    #[command(flatten)]
    shared: Spelled,
}

/// Says when two runs have the same results.
#[derive(clap::Args)]
pub struct ResultChecks {
    /// What must be the same in all variants
    #[arg(long, value_enum, default_value = "output")]
    check: CheckName,

    /// Do not compare the lines of output in which this matches
    #[arg(long, value_name = "REGEX")]
    ignore_output: Vec<Pattern>,
}

impl ResultChecks {
    pub fn expectations(&self, fail_above: Option<f64>) -> Expectations {
        let check = match self.check {
            CheckName::Output => Check::Output,
            CheckName::Status => Check::Status,
        };
        let criteria = Criteria { check, fail_above };
        Expectations { criteria, ignored_output: self.ignore_output.clone() }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CheckName {
    /// The exit status and all that they write
    Output,
    /// Only the exit status
    Status,
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>().ok();
    let number = number.filter(|&number| number.is_finite() && number > -100.0);
    number.ok_or("expected a percentage, such as 2% or 0.5%")
}

/// Follows one variant. All of them share one line of progress.
struct Terminal<'a> {
    console: &'a Console,
    variant: usize,
    cycles: &'a [AtomicU64],
}

impl Observer for Terminal<'_> {
    fn notice(&mut self, notice: Notice) {
        self.console.start_line();
        complain(format_args!("{}: {notice}", Comparison::tag(self.variant)));
    }

    fn progress(&mut self, _: u64, cycles: u64) -> ControlFlow<()> {
        self.cycles[self.variant].store(cycles, Relaxed);
        let all = Grouped(self.cycles.iter().map(|cycles| cycles.load(Relaxed)).sum());
        self.console.progress(format_args!("{all} cycles in {} variants", self.cycles.len()))
    }
}

impl Arguments {
    fn conclude(
        &self,
        verdict: Verdict,
        text: impl ToString,
        files: ResultFiles,
        json: impl FnOnce() -> String,
        html: impl FnOnce() -> String,
    ) -> Result<ExitCode> {
        let is_silent = self.quiet && verdict == Verdict::Passed;
        files.publish(if is_silent { String::new() } else { text.to_string() }, json, html)?;
        Ok(ExitCode::from(match verdict {
            Verdict::Passed => 0,
            Verdict::Differs => 1,
            Verdict::TooSlow => 3,
            Verdict::Unmeasured | Verdict::Faulted => 4,
            Verdict::AtLimit => AT_A_LIMIT,
            Verdict::Interrupted => INTERRUPTED,
        }))
    }

    fn suites(&self, directories: [&Path; 2]) -> Result<ExitCode> {
        let entries = directories.iter().flat_map(|directory| directory.read_dir()).flatten();
        let inputs: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        let files = self.results.check(inputs.iter().map(PathBuf::as_path))?;
        let suite =
            cyclade::compare_suites(directories, &self.checks.expectations(self.fail_above))?;
        self.conclude(suite.verdict, &suite, files, || suite.to_json(), || suite.to_html())
    }

    fn variants(&self) -> Result<ExitCode> {
        let parse = |text: &OsString| {
            Description::parse(text, &self.shared.words).unwrap_or_else(|error| error.exit())
        };
        let descriptions: Vec<_> = self.variants.iter().map(parse).collect();
        let inputs = descriptions.iter().flat_map(Description::inputs);
        let files = self.results.check(inputs.chain(self.arguments.iter().map(Path::new)))?;
        let variants =
            in_parallel(descriptions, |description| description.prepare(&self.arguments));
        let variants: Vec<_> = variants.into_iter().collect::<std::result::Result<_, _>>()?;

        let console = Console::new(self.quiet)?;
        let cycles: Vec<_> = variants.iter().map(|_| AtomicU64::new(0)).collect();
        let compare = Compare {
            variants,
            input: console.streams().stdin,
            expectations: self.checks.expectations(self.fail_above),
        };
        let result = compare.execute_with(|variant| Terminal {
            console: &console,
            variant,
            cycles: &cycles,
        });
        console.hide_progress();
        let comparison = result?;
        let html = || {
            let built_in = Cpu::named(&comparison.variants[0].run.cpu);
            comparison.to_html(&built_in.map(|cpu| cpu.values()).unwrap_or_default())
        };
        self.conclude(comparison.verdict, &comparison, files, || comparison.to_json(), html)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    match Vec::from_iter(arguments.variants.iter().map(Path::new))[..] {
        [_] => misuse(
            InvalidValue,
            "give at least two variants, as in: cyclade compare loop.s 'loop.s --cpu 68030'",
        ),
        [first, second] if first.is_dir() && second.is_dir() => arguments.suites([first, second]),
        ref paths if paths.iter().any(|path| path.is_dir()) => misuse(
            InvalidValue,
            "a directory of records can only be compared with one other directory",
        ),
        _ => arguments.variants(),
    }
}
