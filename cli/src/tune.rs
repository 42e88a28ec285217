//! `cyclade tune`.

use crate::Result;
use crate::compare::ResultChecks;
use crate::options::count;
use crate::output::{OutputFile, complain, publish, tell};
use crate::run::INTERRUPTED;
use crate::setup::Spelled;
use crate::streams::Console;
use cyclade::report::{Cycles, Ending, TimedAs, Tuning};
use cyclade::{BenchOptions, Budget, Grouped, Progress, Tune, Tuned};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  cyclade tune --cpu 21164 --function kernel --candidates 20 kernel.c
  cyclade tune --cpu x60 --time 2 kernel.c -- input.txt
  cyclade tune --cpu 21164 --no-alias --time 2 -o fast.s examples/alpha/daxpy-loop.s
  cyclade tune --cpu spu --candidates 200 --call sum --reg r3=table,r4=64 sum.s

The status is 0 whether or not anything beats the baseline, 130 after Ctrl-C, and 125 if Cyclade fails.";

const ASSEMBLY: &str = "Tuning assembly";

/// Search for the fastest options for a C file, or order, padding and hints for assembly
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A source in C or assembly
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// The arguments of every candidate
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    /// Search for this long: 30, 0.5s, 2m or 1h [default: 10s, unless --candidates is given]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    time: Option<Duration>,

    /// Try at most this many candidates; without --time, the result is the same on any host
    #[arg(long, value_name = "N", value_parser = count)]
    candidates: Option<u64>,

    /// Write the winner: its source if it is assembly, and otherwise its executable
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    #[command(flatten)]
    checks: ResultChecks,

    /// Print no progress
    #[arg(long, short)]
    quiet: bool,

    /// Take it that accesses through different registers never overlap, so that they may pass
    #[arg(long, help_heading = ASSEMBLY)]
    no_alias: bool,

    /// Time it as `bench` does [default: if it has no _start, and no routine is called]
    #[arg(long, help_heading = ASSEMBLY)]
    snippet: bool,

    /// Run this once before a snippet
    #[arg(long = "setup", value_name = "ASM", help_heading = ASSEMBLY)]
    preamble: Option<String>,

    #[command(flatten)]
    shared: Spelled,
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = |(unit, scale)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale);
    let time =
        units.into_iter().find_map(seconds).and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a time, such as 30, 0.5s or 2m")
}

impl Arguments {
    /// The command that times the winner again, if it has a file.
    fn command(&self, tuning: &Tuning) -> Option<String> {
        let text = |word: &std::ffi::OsStr| word.to_string_lossy().into_owned();
        let mut options = Vec::from_iter(self.shared.words.iter().map(|word| match text(word) {
            long if long.starts_with("--") => long,
            short => short.replacen('=', "", 1),
        }));
        let (mut verb, mut file) = ("run", &self.file);
        if let Some(chosen) = &tuning.options {
            let has_level = chosen.iter().any(|option| option.starts_with("-O"));
            options.retain(|option| !(has_level && option.starts_with("-O")));
            options.extend(chosen.iter().cloned());
        } else {
            file = self.output.as_ref().filter(|&path| path != "-")?;
        }
        if tuning.timed_as == TimedAs::Snippet {
            // `bench` cannot be told of symbols or directories.
            let is_known = |it: &String| it.starts_with("--cpu") || it.starts_with("--set");
            options.iter().all(|it| is_known(it) || it.starts_with("--")).then_some(())?;
            options.retain(is_known);
            if !options.iter().any(|option| option.starts_with("--cpu")) {
                options.push(format!("--cpu={}", tuning.conditions.cpu));
            }
            options.extend(self.preamble.iter().map(|setup| format!("--setup={setup}")));
            verb = "bench";
        }
        options.push(text(file.as_os_str()));
        options.extend(self.arguments.iter().map(|argument| text(argument)));
        let quoted = options.iter().map(|word| {
            let is_plain = |it: char| it.is_ascii_alphanumeric() || "-=_./,+:".contains(it);
            match !word.is_empty() && word.chars().all(is_plain) {
                true => Some(word.into()),
                false => shlex::try_quote(word).ok(),
            }
        });
        Some(format!("cyclade {verb} {}", quoted.collect::<Option<Vec<_>>>()?.join(" ")))
    }

    fn show(&self, console: &Console, progress: Progress) -> std::ops::ControlFlow<()> {
        let tried = Grouped(progress.candidates);
        let Some(best) = progress.cycles.map(Cycles) else {
            return console.progress(format_args!("running the baseline"));
        };
        if progress.is_news && !self.quiet {
            console.start_line();
            match progress.candidates {
                0 => complain(format_args!("the baseline takes {best} cycles")),
                _ => complain(format_args!("{best} cycles, within {tried} candidates")),
            }
        }
        console.progress(format_args!("{tried} candidates, the best {best} cycles"))
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { file, time, candidates, shared: Spelled { setup, .. }, .. } = &arguments;
    let check = |path: &PathBuf| OutputFile::check(path, setup.inputs(file, &arguments.arguments));
    let json = arguments.json.as_ref().map(check).transpose()?;
    let output = arguments.output.as_ref().map(check).transpose()?;
    output.iter().try_for_each(|output| output.check_apart(&json))?;

    let console = Console::new(arguments.quiet)?;
    let is_snippet = arguments.snippet || arguments.preamble.is_some();
    let preamble = arguments.preamble.clone().unwrap_or_default();
    let time = time.or(candidates.is_none().then_some(Tune::USUAL_TIME));
    let tune = Tune {
        recipe: setup.recipe(file),
        setup: Box::new(|runnable| setup.run_of(runnable, arguments.arguments.clone())),
        input: console.streams().stdin,
        expectations: arguments.checks.expectations(None),
        budget: Budget { time, candidates: *candidates },
        snippet: is_snippet.then(|| BenchOptions { setup: preamble, ..BenchOptions::default() }),
        has_distinct_pointers: arguments.no_alias,
    };
    let result = tune.execute_with(|progress| arguments.show(&console, progress));
    console.hide_progress();
    let Tuned { mut tuning, file: winner, warnings } = result?;
    tell(warnings);
    tuning.command = arguments.command(&tuning);
    if output.is_none() && !tuning.excerpt.is_empty() {
        tuning.notes.push("To keep the winner's whole source, add -o FILE.".into());
    }

    // One file that fails does not keep the other from being written.
    let is_silent = output.as_ref().is_some_and(OutputFile::is_stdout);
    let text = if is_silent { String::new() } else { tuning.to_string() };
    let status = publish(text, json, || tuning.to_json());
    let mode = if tuning.source.is_some() { 0o666 } else { 0o777 };
    output.map(|file| file.write(&winner, mode)).transpose()?;
    status.map(|it| if tuning.ending == Ending::Interrupted { INTERRUPTED.into() } else { it })
}
