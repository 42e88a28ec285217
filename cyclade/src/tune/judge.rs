//! Times one candidate, and checks its results against the baseline's.

use super::RunSetup;
use crate::compare::{Finished, SharedInput, execute_privately, shared_pipe};
use crate::{BenchOptions, Build, Depth, Error, Exit, Expectations, Limit, Observer, Runnable};
use cyclade_assembler::Source;
use cyclade_bench::Shape;
use cyclade_report::{Check, Conditions, Cost, Rejection, TimedAs};
use rustc_hash::FxHashMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use xxhash_rust::xxh3::xxh3_128;

/// A candidate has run away at this many times the baseline's instructions, and this many more.
const RUNAWAY: (u64, u64) = (8, 1_000_000);

/// A candidate that has been built.
pub struct Candidate {
    /// Equal for candidates whose code is the same.
    pub fingerprint: u128,
    pub warnings: String,
    form: Form,
}

enum Form {
    /// With the line of the instruction at each address, for assembly.
    Program(Runnable, FxHashMap<u64, u32>),
    Snippet(Source, Build, BenchOptions),
}

impl Candidate {
    pub fn program(runnable: Runnable, lines: FxHashMap<u64, u32>) -> Self {
        let fingerprint = xxh3_128(runnable.program.image.bytes());
        let warnings = runnable.warnings.clone();
        Self { fingerprint, warnings, form: Form::Program(runnable, lines) }
    }

    pub fn snippet(source: Source, build: Build, options: BenchOptions) -> Result<Self, Error> {
        let assembly = build.assemble(vec![source.clone()])?;
        Ok(Self {
            fingerprint: xxh3_128(&assembly.object.to_bytes()),
            warnings: assembly.warnings.to_string(),
            form: Form::Snippet(source, build, options),
        })
    }

    pub fn conditions(&self) -> Result<Conditions, Error> {
        match &self.form {
            Form::Program(runnable, _) => runnable.cpu.conditions(),
            Form::Snippet(_, build, _) => build.cpu.conditions(),
        }
    }

    pub fn timed_as(&self) -> TimedAs {
        match self.form {
            Form::Program(..) => TimedAs::Program,
            Form::Snippet(..) => TimedAs::Snippet,
        }
    }

    /// Its executable, or a snippet's source.
    pub fn into_file(self) -> Vec<u8> {
        match self.form {
            Form::Program(runnable, _) => runnable.program.image.bytes().to_vec(),
            Form::Snippet(source, ..) => source.text().into(),
        }
    }
}

/// The time of a candidate that has passed.
#[derive(Default)]
pub struct Score {
    pub cost: Cost,
    /// Empty unless it is assembly.
    pub lines: Vec<LineCost>,
}

/// The cycles of one instruction, by its line in the candidate's source.
pub struct LineCost {
    pub line: u32,
    pub cycles: f64,
    /// Those in which nothing issued.
    pub stalls: f64,
}

/// Why a candidate has no score.
pub enum Failure {
    Rejected(Rejection, String),
    /// The search ended while it ran.
    Stopped,
}

/// Says whether a run is to go on.
pub type Heartbeat<'a> = &'a (dyn Fn() -> ControlFlow<()> + Sync);

impl Observer for Heartbeat<'_> {
    fn progress(&mut self, _: u64, _: u64) -> ControlFlow<()> {
        self()
    }
}

/// What a candidate did, apart from taking time.
enum Results {
    Program(Box<Finished>),
    /// How each region repeats.
    Snippet(Vec<Shape>),
}

pub struct Judge<'a> {
    setup: &'a RunSetup<'a>,
    input: SharedInput,
    expectations: &'a Expectations,
    baseline: Option<Results>,
}

impl<'a> Judge<'a> {
    pub fn new(setup: &'a RunSetup, input: SharedInput, expectations: &'a Expectations) -> Self {
        Self { setup, input, expectations, baseline: None }
    }

    /// Times the candidate whose results all others must have.
    pub fn take_baseline(&mut self, one: Candidate, heart: Heartbeat) -> Result<Score, Error> {
        let (score, results) = self.time(one, heart)?;
        if let Results::Program(finished) = &results {
            let record = &finished.record;
            let problem = match (&record.run.fault, record.run.exit) {
                (Some(fault), _) => Some(format!("died of {}: {}", fault.signal, fault.cause)),
                (_, Exit::Limit(Limit::Interrupted)) => Some("was stopped before its end".into()),
                (_, Exit::Limit(_)) => Some("reached --max-instructions".into()),
                _ => (record.cycles == 0).then(|| "never reached the measured part".into()),
            };
            problem.map_or(Ok(()), |it| Err(Error::Tune(format!("the baseline {it}"))))?;
        }
        self.baseline = Some(results);
        Ok(score)
    }

    pub fn score(&self, candidate: Candidate, heart: Heartbeat) -> Result<Score, Failure> {
        let failed = |error: Error| Failure::Rejected(Rejection::Failed, first_line(&error));
        let (score, results) = self.time(candidate, heart).map_err(failed)?;
        let (kind, why) = match (&self.baseline, &results) {
            (Some(Results::Program(old)), Results::Program(new)) => match new.record.run.exit {
                Exit::Limit(Limit::Interrupted) => return Err(Failure::Stopped),
                Exit::Limit(_) => (Rejection::RanAway, "it ran far too long".into()),
                _ => match self.difference([old, new]).map_err(failed)? {
                    Some(difference) => (Rejection::Differs, difference),
                    None => return Ok(score),
                },
            },
            (Some(Results::Snippet(old)), Results::Snippet(new)) if old == new => return Ok(score),
            _ => (Rejection::Failed, "it would be repeated in another way".into()),
        };
        Err(Failure::Rejected(kind, why))
    }

    /// What a reader should know of how results were checked.
    pub fn notes(&self, has_rejected: bool) -> Vec<String> {
        let Some(Results::Program(baseline)) = &self.baseline else { return Vec::new() };
        let is_checked = self.expectations.criteria.check == Check::Output;
        let notes = [
            (baseline.is_silent(), "The program writes nothing, so only its status was compared."),
            (
                has_rejected && is_checked && baseline.has_read_a_clock(),
                "The program reads a clock. If it prints timings, use --ignore-output REGEX or --check status.",
            ),
        ];
        notes.into_iter().filter(|note| note.0).map(|note| note.1.into()).collect()
    }

    fn difference(&self, pair: [&Finished; 2]) -> Result<Option<String>, Error> {
        let [old, new] = pair.map(|one| &one.record);
        if new.cycles == 0 || old.part.is_some() != new.part.is_some() {
            return Ok(Some("it does not run the measured part".into()));
        }
        let is_checked = self.expectations.criteria.check == Check::Output;
        let mut mismatches = self.expectations.agreement(pair)?.mismatches.into_iter();
        let first = mismatches.find(|mismatch| is_checked || mismatch.what == "exit");
        Ok(first.map(|it| format!("{}: `{}`, not `{}`", it.what, it.sides[1], it.sides[0])))
    }

    fn time(&self, candidate: Candidate, heart: Heartbeat) -> Result<(Score, Results), Error> {
        match candidate.form {
            Form::Program(runnable, lines) => self.time_program(runnable, &lines, heart),
            Form::Snippet(source, build, options) => time_snippet(&source, &build, &options),
        }
    }

    fn time_program(
        &self,
        runnable: Runnable,
        lines: &FxHashMap<u64, u32>,
        heart: Heartbeat,
    ) -> Result<(Score, Results), Error> {
        let mut run = (self.setup)(runnable)?;
        if let Some(Results::Program(baseline)) = &self.baseline {
            let scaled = baseline.record.run_instructions().saturating_mul(RUNAWAY.0);
            let limit = scaled.saturating_add(RUNAWAY.1);
            run.max_instructions = Some(limit.min(run.max_instructions.unwrap_or(limit)));
        } else if let Some(problem) = shared_pipe([&run, &run]) {
            return Err(Error::Tune(problem));
        }
        // The baseline's instructions show whether it reads a clock.
        if self.baseline.is_none() || !lines.is_empty() {
            run.measure.depth = Depth::Instructions;
        }
        let finished = execute_privately(run, &self.input, heart, &AtomicBool::new(false))?;
        let record = &finished.record;
        let breakdown = record.breakdown.iter().map(|(key, &cycles)| (key.clone(), cycles as f64));
        let costs = record.profile.iter().flat_map(|details| {
            details.instructions.iter().filter_map(|one| {
                let stalls = one.shares.iter().filter(|share| details.causes[share.cause].is_stall);
                let stalls = stalls.map(|share| share.cycles as f64).sum();
                Some(LineCost {
                    line: *lines.get(&one.address)?,
                    cycles: one.cycles as f64,
                    stalls,
                })
            })
        });
        let cost = Cost { cycles: record.cycles as f64, breakdown: breakdown.collect() };
        Ok((Score { cost, lines: costs.collect() }, Results::Program(finished.into())))
    }
}

/// One iteration of each region.
fn time_snippet(
    source: &Source,
    build: &Build,
    options: &BenchOptions,
) -> Result<(Score, Results), Error> {
    let (regions, _) =
        cyclade_bench::bench(&*build.cpu.target()?, source, &build.options, options)?;
    let mut score = Score::default();
    for region in &regions {
        score.cost.cycles += region.cycles_per_iteration;
        for (&cause, cycles) in &region.breakdown {
            *score.cost.breakdown.entry(cause.into()).or_default() += cycles;
        }
        score.lines.extend(region.instructions.iter().map(|one| LineCost {
            line: one.line,
            cycles: one.cycles,
            stalls: one.waits.values().sum(),
        }));
    }
    Ok((score, Results::Snippet(regions.iter().map(|region| region.shape).collect())))
}

pub fn first_line(error: &Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
