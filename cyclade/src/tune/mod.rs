//! Searches for the fastest way to compile a C file, or to lay out a source in assembly.

mod edits;
mod judge;
mod options;
mod search;

pub(crate) use edits::rules;

use crate::compare::SharedInput;
use crate::{BenchOptions, Error, Expectations, Recipe, Run, Runnable, c, outside};
use cyclade_report::Tuning;
use edits::Edits;
use judge::Judge;
use options::OptionSpace;
use search::{Search, Space};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::time::Duration;

/// When a search ends, if it has not run out of things to try.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// After this much of the host's time. The baseline always runs to its end.
    pub time: Option<Duration>,
    /// After this many candidates. With no `time`, the search is the same on every host.
    pub candidates: Option<u64>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The candidates that have been tried.
    pub candidates: u64,
    /// The cycles of the best so far, once the baseline has run.
    pub cycles: Option<f64>,
    /// Whether this is the first report of those cycles.
    pub is_news: bool,
}

/// Hears of a search's progress, from any thread, and may end it.
type Reporter<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// Says how a candidate is run.
pub type RunSetup<'a> = Box<dyn Fn(Runnable) -> Result<Run, Error> + Sync + 'a>;

/// What to tune, and how. Start from [`Tune::new`].
///
/// ```
/// use cyclade::{Budget, CpuChoice, Recipe, Tune};
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
/// let cpu = CpuChoice { name: Some("21164".into()), ..CpuChoice::default() };
/// let recipe = Recipe { path: "examples/alpha/daxpy-loop.s".into(), cpu, ..Recipe::default() };
/// let budget = Budget { time: None, candidates: Some(10) };
/// let tuning = Tune { budget, ..Tune::new(recipe) }.execute()?.tuning;
/// assert!(tuning.winner.cycles < tuning.baseline.cycles);
/// # Ok::<(), cyclade::Error>(())
/// ```
pub struct Tune<'a> {
    /// The source, and how its baseline is built. The passes that it names stay as they are.
    pub recipe: Recipe,
    /// How each candidate is run. Its streams and files are replaced by private ones.
    pub setup: RunSetup<'a>,
    /// The standard input of each.
    pub input: Box<dyn Read + Send>,
    /// What must be as in the baseline.
    pub expectations: Expectations,
    /// When to stop.
    pub budget: Budget,
    /// Times assembly as [`bench`](crate::bench) does. One that has no `_start` and no routine to
    /// call is timed so in any case.
    pub snippet: Option<BenchOptions>,
    /// Whether, in assembly, accesses through different registers are known not to overlap.
    pub has_distinct_pointers: bool,
}

/// What a search found.
pub struct Tuned {
    /// The figures and their explanation.
    pub tuning: Tuning,
    /// The winner as a file: a source for assembly, and otherwise an executable.
    pub file: Vec<u8>,
    /// What the baseline's build warned of, as lines that are safe to show in a terminal.
    pub warnings: String,
}

impl Tune<'_> {
    /// The time that a search takes unless it is told otherwise.
    pub const USUAL_TIME: Duration = Duration::from_secs(10);

    /// A search among runs with no arguments and no input, whose output must all be the same.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            setup: Box::new(|Runnable { program, cpu, .. }| {
                Ok(Run { cpu: Some(cpu), ..Run::new(program) })
            }),
            input: Box::new(io::empty()),
            expectations: Expectations::default(),
            budget: Budget { time: Some(Self::USUAL_TIME), candidates: None },
            snippet: None,
            has_distinct_pointers: false,
        }
    }

    /// Searches, on as many threads as the host has processors.
    pub fn execute(self) -> Result<Tuned, Error> {
        self.execute_with(|_| ControlFlow::Continue(()))
    }

    /// The same, with reports many times a second. `Break` ends the search with the best so far.
    pub fn execute_with(
        self,
        report: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<Tuned, Error> {
        let recipe = &self.recipe;
        let refuse = |why: &str| Err(Error::Tune(format!("{} {why}", recipe.path.display())));
        if crate::is_assembly(&recipe.path) {
            if recipe.compiler.is_some() {
                return refuse("is assembly, which only the bundled assembler can edit; omit --cc");
            }
            let edits = Edits::new(recipe, self.snippet.clone(), self.has_distinct_pointers)?;
            self.search(&edits, &report)
        } else if self.snippet.is_some() || self.has_distinct_pointers {
            refuse("is not assembly, so --snippet, --setup and --no-alias do not apply")
        } else if c::is_c(&recipe.path) || outside::is_source(&recipe.path) {
            let options = OptionSpace::new(recipe)?;
            self.search(&options, &report)
        } else {
            refuse("is not a source; give a .c, .s or .asm file")
        }
    }

    fn search(self, space: &impl Space, report: Reporter) -> Result<Tuned, Error> {
        let judge = Judge::new(&self.setup, SharedInput::new(self.input), &self.expectations);
        let search = Search::start(space, judge, self.budget, report)?;
        let program = self.recipe.path.file_name().unwrap_or_default().to_string_lossy().into();
        search.finish(program)
    }
}
