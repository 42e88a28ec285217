//! Runs variants side by side, and compares them.

mod agreement;
mod capture;
mod directory;
mod parallel;
mod suite;

pub(crate) use agreement::Finished;
pub use agreement::Pattern;
pub(crate) use capture::{SharedInput, execute_privately};
pub use directory::{RecordDirectory, Slot as RecordSlot};
pub use parallel::in_parallel;
pub use suite::compare_suites;

use crate::{Depth, Error, Observer, Record, Run};
use cyclade_report::{Comparison, Criteria};
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Where a variant's figures come from.
pub enum Contender {
    /// A run that is still to be made. Its streams and files are replaced by private ones.
    Run(Box<Run>),
    /// The record of an earlier one.
    Saved(Box<Record>),
}

/// One of the things that are compared.
pub struct Variant {
    /// What to call it.
    pub label: String,
    /// What it is.
    pub contender: Contender,
}

/// What is expected of the variants.
#[derive(Clone, Debug, Default)]
pub struct Expectations {
    /// What must be the same, and how much slower than the first a variant may be.
    pub criteria: Criteria,
    /// The lines of output in which any of these matches are not compared.
    pub ignored_output: Vec<Pattern>,
}

/// What to compare, and how. Start from [`Compare::new`].
///
/// ```
/// use cyclade::{Compare, Contender, Cpu, Program, Run, Variant};
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
/// let program = Program::load("examples/alpha/hello")?;
/// let mut variants = Vec::new();
/// for latency in ["100", "300"] {
///     let mut cpu = Cpu::named("21164")?;
///     cpu.set("memory.latency", latency)?;
///     let run = Run { cpu: Some(cpu), ..Run::new(program.clone()) };
///     variants.push(Variant { label: latency.into(), contender: Contender::Run(run.into()) });
/// }
/// let comparison = Compare::new(variants).execute()?;
/// assert_eq!(comparison.same_output, Some(true));
/// assert!(comparison.contrasts[0].ratio > Some(1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Compare {
    /// At least two. The first is the baseline, and all that run know themselves by the name of the
    /// first that does.
    pub variants: Vec<Variant>,
    /// The standard input of each. It is read only as far as one of them asks.
    pub input: Box<dyn Read + Send>,
    /// What is expected of them.
    pub expectations: Expectations,
}

impl Compare {
    /// A comparison with no input, in which all output must be the same.
    pub fn new(variants: Vec<Variant>) -> Self {
        Self { variants, input: Box::new(io::empty()), expectations: Expectations::default() }
    }

    /// Runs the variants, as many at a time as the host has processors, and compares them.
    pub fn execute(self) -> Result<Comparison, Error> {
        self.execute_with(|_| ())
    }

    /// The same, with an observer for the variant at each position.
    pub fn execute_with<O: Observer>(
        self,
        observer: impl Fn(usize) -> O + Sync,
    ) -> Result<Comparison, Error> {
        self.check()?;
        let name = self
            .runs()
            .next()
            .map(|run| run.alias.clone().or(run.program.path.file_name().map(OsString::from)));
        let (input, has_failed) = (SharedInput::new(self.input), AtomicBool::new(false));
        let finish = |(position, Variant { label, contender })| {
            let mut run = match contender {
                Contender::Saved(record) => return Ok((label, Finished::saved(*record))),
                Contender::Run(run) => *run,
            };
            run.alias = name.clone().flatten();
            run.measure.depth = run.measure.depth.max(Depth::Instructions);
            match execute_privately(run, &input, observer(position), &has_failed) {
                Ok(finished) => Ok((label, finished)),
                Err(source) => {
                    has_failed.store(true, Relaxed);
                    Err(Error::Variant { label, source: source.into() })
                }
            }
        };
        let results = in_parallel(self.variants.into_iter().enumerate().collect(), finish);
        let (labels, finished): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_, _>>()?;

        let expectations = &self.expectations;
        let agreements =
            finished[1..].iter().map(|other| expectations.agreement([&finished[0], other]));
        let agreements: Vec<_> = agreements.collect::<Result<_, _>>()?;
        let pairs = finished[1..].iter().map(|other| [&finished[0], other]);
        let notes = expectations.notes(pairs.zip(&agreements));
        let variants = labels.into_iter().zip(finished.into_iter().map(|one| one.record));
        Ok(Comparison::new(variants.collect(), agreements, expectations.criteria, notes))
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.variants.iter().filter_map(|variant| match &variant.contender {
            Contender::Run(run) => Some(&**run),
            Contender::Saved(_) => None,
        })
    }

    fn check(&self) -> Result<(), Error> {
        if self.variants.len() < 2 {
            return Err(Error::Compare("it takes at least two variants".into()));
        }
        shared_pipe(self.runs()).map_or(Ok(()), |problem| Err(Error::Compare(problem)))
    }
}

/// What to tell a user if two of `runs` would read one pipe.
pub(crate) fn shared_pipe<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Option<String> {
    let named = runs
        .into_iter()
        .flat_map(|run| run.arguments.iter().map(|it| run.working_directory.join(it)));
    // These name the guest's own streams.
    let is_own = |path: &std::path::Path| {
        ["stdin", "stdout", "stderr", "fd/0", "fd/1", "fd/2"]
            .iter()
            .any(|it| path.strip_prefix("/dev") == Ok(it.as_ref()))
    };
    let mut pipes = named
        .filter(|path| !is_own(path) && path.metadata().is_ok_and(|it| it.file_type().is_fifo()))
        .collect::<Vec<_>>();
    pipes.sort();
    let pipe = pipes.windows(2).find(|pair| pair[0] == pair[1])?[0].display();
    Some(format!("{pipe} is a pipe, which the variants cannot share; use a file or standard input"))
}
