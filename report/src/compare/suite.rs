//! Two sets of records, pair by pair.

use super::{Agreement, Criteria, Verdict, same_output, time_ratio};
use crate::json::indented;
use crate::{Exit, Record, SCHEMA};
use serde::Serialize;

/// The two records of one name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SuitePair {
    /// That name.
    pub name: String,
    /// How the two came out.
    pub verdict: Verdict,
    /// The second's simulated time over the first's, if both ran to their end and took any.
    pub ratio: Option<f64>,
    /// The cycles of each.
    pub cycles: [u64; 2],
    /// The size of each one's code, if both records give it.
    pub code_bytes: Option<[u64; 2]>,
    /// How each ended.
    pub exits: [Exit; 2],
    /// The cause whose cycles changed most.
    pub cause: Option<String>,
    /// Whether their results agree.
    #[serde(flatten)]
    pub agreement: Agreement,
}

impl SuitePair {
    /// Compares two records.
    pub fn new(name: String, pair: [&Record; 2], agreement: Agreement, criteria: Criteria) -> Self {
        let verdict = criteria.judge(pair, &agreement.mismatches);
        let causes = super::contrast::ranked_causes(pair).into_iter();
        Self {
            name,
            verdict,
            ratio: time_ratio(pair),
            cycles: pair.map(|record| record.cycles),
            code_bytes: pair[0].code_bytes.zip(pair[1].code_bytes).map(Into::into),
            exits: pair.map(|record| record.run.exit),
            cause: causes.take(1).find(|cause| cause.growth() != 0).map(|cause| cause.name),
            agreement,
        }
    }
}

/// Two sets of records. It displays as the text of `cyclade compare DIR_A DIR_B`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suite {
    /// [`SCHEMA`].
    pub schema: u32,
    /// The worst of the pairs' verdicts.
    pub verdict: Verdict,
    /// Whether the two of every pair have the same exit status and output, if that is known.
    pub same_output: Option<bool>,
    /// What it was judged by.
    #[serde(flatten)]
    pub criteria: Criteria,
    /// What to call each set.
    pub labels: [String; 2],
    /// Sentences on what could not be compared, and advice.
    pub notes: Vec<String>,
    /// The geometric mean of the pairs' ratios.
    pub geometric_mean: Option<f64>,
    /// The same for the sizes of their code.
    pub code_size_mean: Option<f64>,
    /// The pairs, the worst regression first.
    pub pairs: Vec<SuitePair>,
    /// The names that only one set has.
    pub unpaired: [Vec<String>; 2],
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<_> = ratios.filter(|ratio| ratio.is_normal()).map(f64::ln).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

impl Suite {
    /// Sums pairs up.
    pub fn new(
        labels: [String; 2],
        mut pairs: Vec<SuitePair>,
        unpaired: [Vec<String>; 2],
        criteria: Criteria,
        notes: Vec<String>,
    ) -> Self {
        pairs.sort_by(|a, b| b.ratio.unwrap_or(0.0).total_cmp(&a.ratio.unwrap_or(0.0)));
        let sizes = pairs.iter().filter_map(|pair| pair.code_bytes);
        Self {
            schema: SCHEMA,
            verdict: pairs.iter().map(|pair| pair.verdict).fold(Verdict::Passed, Ord::max),
            same_output: same_output(pairs.iter().map(|pair| &pair.agreement)),
            criteria,
            labels,
            notes,
            geometric_mean: geometric_mean(pairs.iter().filter_map(|pair| pair.ratio)),
            code_size_mean: geometric_mean(sizes.map(|[old, new]| new as f64 / old as f64)),
            pairs,
            unpaired,
        }
    }

    /// The comparison as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        indented(self)
    }
}
