//! The results of comparing variants, which are also the JSON of `cyclade compare`.
//!
//! The first variant is the baseline. Wherever two figures come as a pair, the baseline's is first.

mod align;
mod change;
mod code;
mod contrast;
mod pairing;
mod suite;
mod suite_text;
pub(crate) mod text;

pub use align::Edit;
pub use change::Change;
pub use code::{CodeRow, CodeSide, SideBySide};
pub use contrast::{Contrast, Lead};
pub use suite::{Suite, SuitePair};

use crate::json::indented;
use crate::{Exit, Limit, Record, SCHEMA};
use serde::{Serialize, Serializer};

/// What must be the same in all variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The exit status and all that they write.
    #[default]
    Output,
    /// Only the exit status.
    Status,
}

/// What a comparison is judged by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Criteria {
    /// What must be the same.
    pub check: Check,
    /// The most by which a variant may be slower than the baseline, in per cent.
    pub fail_above: Option<f64>,
}

/// How a comparison came out, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing is wrong.
    Passed,
    /// A variant is slower than [`Criteria::fail_above`] allows.
    TooSlow,
    /// The variants' results differ.
    Differs,
    /// A variant never reached the part that was to be measured.
    Unmeasured,
    /// A variant died of a signal.
    Faulted,
    /// A variant reached its limit of instructions.
    AtLimit,
    /// The user stopped it.
    Interrupted,
}

impl Verdict {
    /// What one run deserves by itself.
    pub fn of_run(record: &Record) -> Self {
        match record.run.exit {
            Exit::Limit(Limit::Interrupted) => Self::Interrupted,
            Exit::Limit(Limit::Instructions) => Self::AtLimit,
            Exit::Signal(_) => Self::Faulted,
            _ if record.part.as_ref().is_some_and(|part| part.calls == 0) => Self::Unmeasured,
            Exit::Code(_) => Self::Passed,
        }
    }
}

impl Criteria {
    /// The verdict on a variant with these `mismatches` against its baseline.
    fn judge(&self, pair: [&Record; 2], mismatches: &[Mismatch]) -> Verdict {
        let differs = match self.check {
            Check::Output => !mismatches.is_empty(),
            Check::Status => pair[0].run.exit != pair[1].run.exit,
        };
        let flaws = [(differs, Verdict::Differs), (self.is_too_slow(pair), Verdict::TooSlow)];
        let flaws = flaws.into_iter().filter_map(|(has, flaw)| has.then_some(flaw));
        pair.map(Verdict::of_run).into_iter().chain(flaws).fold(Verdict::Passed, Ord::max)
    }

    fn is_too_slow(&self, [baseline, other]: [&Record; 2]) -> bool {
        // A variant that is exactly at the threshold must not fail by a rounding error.
        const SLACK: f64 = 1e-12;
        let allowed = |percent: f64| baseline.seconds() * (1.0 + percent / 100.0 + SLACK);
        self.fail_above.is_some_and(|percent| other.seconds() > allowed(percent))
    }
}

/// The time that the second run takes over that of the first, if both finish and take any.
fn time_ratio(pair @ [baseline, other]: [&Record; 2]) -> Option<f64> {
    let clocks = baseline.run.clock_hz as f64 / other.run.clock_hz as f64;
    let ratio = other.cycles as f64 / baseline.cycles as f64 * clocks;
    (ratio.is_normal() && pair.map(Verdict::of_run) == [Verdict::Passed; 2]).then_some(ratio)
}

/// One result in which a variant differs from the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mismatch {
    /// `exit`, one of [`Record::output`], or `file` and a path.
    pub what: String,
    /// The first line that differs, from 1 and in the baseline, if that is known.
    pub line: Option<u64>,
    /// What each has there: the user's text, or a few words.
    pub sides: [String; 2],
}

/// What is known of the results of a variant and the baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Agreement {
    /// Where they differ.
    pub mismatches: Vec<Mismatch>,
    /// Whether their output could not be compared at all, because a record has no digest of it.
    pub is_unknown: bool,
}

/// Whether all have the same results, if that is known.
fn same_output<'a>(mut all: impl Iterator<Item = &'a Agreement> + Clone) -> Option<bool> {
    let is_same = all.clone().all(|one| one.mismatches.is_empty());
    (!is_same || all.all(|one| !one.is_unknown)).then_some(is_same)
}

/// Variants, and how each differs from the first. It displays as the text of `cyclade compare`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// [`SCHEMA`].
    pub schema: u32,
    /// How it came out.
    pub verdict: Verdict,
    /// Whether all have the same exit status and output, if that is known.
    pub same_output: Option<bool>,
    /// What it was judged by.
    #[serde(flatten)]
    pub criteria: Criteria,
    /// What to call each variant.
    pub labels: Vec<String>,
    /// Sentences on what could not be compared, and advice.
    pub notes: Vec<String>,
    /// Each variant after the first, against the first.
    pub contrasts: Vec<Contrast>,
    /// Their records. The JSON leaves out the profiles.
    #[serde(serialize_with = "without_profiles")]
    pub variants: Vec<Record>,
}

fn without_profiles<S: Serializer>(records: &[Record], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(records.iter().map(|record| Record { profile: None, ..record.clone() }))
}

impl Comparison {
    /// Compares labelled records. There is one of `agreements` for each after the first.
    pub fn new(
        variants: Vec<(String, Record)>,
        agreements: Vec<Agreement>,
        criteria: Criteria,
        notes: Vec<String>,
    ) -> Self {
        let (labels, variants): (Vec<_>, Vec<_>) = variants.into_iter().unzip();
        let others = variants.iter().enumerate().skip(1).zip(agreements);
        let contrasts: Vec<_> = others
            .map(|((variant, other), agreement)| {
                Contrast::new(variant, [&variants[0], other], agreement, criteria)
            })
            .collect();
        Self {
            schema: SCHEMA,
            verdict: contrasts.iter().map(|one| one.verdict).fold(Verdict::Passed, Ord::max),
            same_output: same_output(contrasts.iter().map(|one| &one.agreement)),
            criteria,
            labels,
            notes,
            contrasts,
            variants,
        }
    }

    /// The short name of the variant at a position: `A` to `Z`, and then its number.
    pub fn tag(variant: usize) -> String {
        ('A'..='Z').nth(variant).map_or_else(|| format!("#{}", variant + 1), String::from)
    }

    /// The comparison as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        indented(self)
    }
}
