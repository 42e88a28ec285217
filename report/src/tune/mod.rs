//! The record of `tune`, which is also its JSON.

mod text;

pub use text::Cycles;

use crate::Conditions;
use crate::json::versioned;
use indexmap::IndexMap;
use serde::Serialize;

/// Less than this is an error of rounding.
const NEGLIGIBLE: f64 = 5e-4;

/// How candidates were timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TimedAs {
    /// As by `run`.
    Program,
    /// As by `bench`, for one iteration of each region.
    Snippet,
}

/// A candidate's time.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Cost {
    /// All its cycles.
    pub cycles: f64,
    /// The same by cause.
    pub breakdown: IndexMap<String, f64>,
}

impl Cost {
    fn of(&self, cause: &str) -> f64 {
        self.breakdown.get(cause).copied().unwrap_or_default()
    }

    /// The causes whose cycles are different in `after`, and by how much, the greatest fall first.
    fn changes(&self, after: &Self) -> IndexMap<String, f64> {
        let causes = self.breakdown.keys().chain(after.breakdown.keys());
        let changes = causes.map(|cause| (cause.clone(), after.of(cause) - self.of(cause)));
        let mut changes: IndexMap<_, _> = changes.filter(|it| it.1.abs() > NEGLIGIBLE).collect();
        changes.sort_by(|_, a, _, b| a.total_cmp(b));
        changes
    }
}

/// What one choice does, on top of those before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gain {
    /// An option or an edit.
    pub choice: String,
    /// The cycles that it saves. It is negative for one that only pays with a later one.
    pub saved: f64,
    /// The change in each cause.
    pub causes: IndexMap<String, f64>,
}

impl Gain {
    /// That of a choice which leads from `before` to `after`.
    pub fn between(choice: String, before: &Cost, after: &Cost) -> Self {
        Self { choice, saved: before.cycles - after.cycles, causes: before.changes(after) }
    }
}

/// Why a candidate could not win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    /// Its results are not the baseline's.
    Differs,
    /// It ran far more instructions.
    RanAway,
    /// It could not be built or timed.
    Failed,
}

/// A candidate that could not win.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Rejected {
    pub choices: String,
    pub kind: Rejection,
    pub reason: String,
}

/// What became of the candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// All that were tried, rejected or not. The baseline is not one.
    pub tried: u64,
    /// Those more whose code had been seen before.
    pub repeated: u64,
    /// See [`Rejection::Differs`].
    pub differed: u64,
    /// See [`Rejection::RanAway`].
    pub ran_away: u64,
    /// See [`Rejection::Failed`].
    pub failed: u64,
}

impl Tally {
    /// Counts one more that was tried and rejected.
    pub fn count(&mut self, kind: Rejection) {
        self.tried += 1;
        *match kind {
            Rejection::Differs => &mut self.differed,
            Rejection::RanAway => &mut self.ran_away,
            Rejection::Failed => &mut self.failed,
        } += 1;
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Nothing more that it could think of gained.
    Settled,
    /// Its time was up.
    Time,
    /// It had tried as many candidates as it might.
    Count,
    /// Its user stopped it.
    Interrupted,
}

/// The result of a search. It displays as `cyclade tune` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// The source's base name.
    pub program: String,
    /// The processor.
    #[serde(flatten)]
    pub conditions: Conditions,
    /// What the cycles are of.
    pub timed_as: TimedAs,
    /// The source as it was given.
    pub baseline: Cost,
    /// The best candidate, or the baseline again.
    pub winner: Cost,
    /// The baseline's cycles over the winner's.
    pub speedup: f64,
    /// The winner's choices. Their savings add up to the whole.
    pub gains: Vec<Gain>,
    /// For a compiler's source, the options to add.
    pub options: Option<Vec<String>>,
    /// For assembly, the winner's source.
    pub source: Option<String>,
    /// The lines of that which changed and those near them, by number.
    #[serde(skip)]
    pub excerpt: Vec<(usize, String)>,
    /// A shell command that times the winner again, if there is one.
    pub command: Option<String>,
    /// What became of the candidates.
    pub candidates: Tally,
    /// The first few that were rejected.
    pub rejected: Vec<Rejected>,
    /// Why the search ended.
    pub ending: Ending,
    /// What could not be checked, and advice.
    pub notes: Vec<String>,
}

impl Tuning {
    /// That of a search which has timed only its baseline.
    pub fn new(conditions: Conditions, timed_as: TimedAs, baseline: Cost) -> Self {
        Self {
            program: String::new(),
            conditions,
            timed_as,
            winner: baseline.clone(),
            baseline,
            speedup: 1.0,
            gains: Vec::new(),
            options: None,
            source: None,
            excerpt: Vec::new(),
            command: None,
            candidates: Tally::default(),
            rejected: Vec::new(),
            ending: Ending::Settled,
            notes: Vec::new(),
        }
    }

    /// The record as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        versioned(self)
    }
}
