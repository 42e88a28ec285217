//! Where the difference between a variant and the baseline comes from.

use super::align::{Alignment, align};
use super::change::{Change, growth};
use super::code::{CodeSide, SideBySide};
use super::pairing::{FunctionPair, pair_functions};
use super::{Agreement, Criteria, Verdict, time_ratio};
use crate::{Instruction, Profiled, Record};
use indexmap::IndexSet;
use serde::Serialize;
use std::cmp::Reverse;

/// The most functions whose code is set side by side.
const LISTED_FUNCTIONS: usize = 8;

/// The cause that changed most, and the instruction in which it did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Lead {
    /// The cause's key.
    pub cause: String,
    /// The instruction's function.
    pub function: String,
    /// The instruction in each, unless one lacks it.
    pub sides: [Option<CodeSide>; 2],
    /// Its cycles with that cause, in each.
    pub cycles: [u64; 2],
    /// The instruction that it waited for where it spent more of them.
    pub awaited: Option<String>,
}

/// One variant against the baseline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contrast {
    /// Its position among the variants.
    pub variant: usize,
    /// How the two came out.
    pub verdict: Verdict,
    /// Its simulated time over the baseline's, if both ran to their end and took any.
    pub ratio: Option<f64>,
    /// Whether their results agree.
    #[serde(flatten)]
    pub agreement: Agreement,
    /// The causes, the greatest change first. Their growths add up to the whole.
    pub causes: Vec<Change>,
    /// The functions, likewise.
    pub functions: Vec<Change>,
    /// The first thing to look at, if both have a profile and a cause changed.
    pub lead: Option<Lead>,
    /// The hot code, if both have a profile: the lead's function, then those that changed most.
    pub code: Vec<SideBySide>,
}

impl Contrast {
    pub(super) fn new(
        variant: usize,
        records: [&Record; 2],
        agreement: Agreement,
        criteria: Criteria,
    ) -> Self {
        let (causes, mut pairs) = (ranked_causes(records), pair_functions(records));
        pairs.sort_by_key(|pair| rank(records, &pair.change));
        let (lead, code) = match records.map(Record::profiled) {
            [Ok(baseline), Ok(other)] => explain([baseline, other], causes.first(), &pairs),
            _ => (None, Vec::new()),
        };
        Self {
            variant,
            verdict: criteria.judge(records, &agreement.mismatches),
            ratio: time_ratio(records),
            agreement,
            causes,
            functions: pairs.into_iter().map(|pair| pair.change).collect(),
            lead,
            code,
        }
    }
}

/// Puts greater changes first, and of two of one size the one that explains the total.
fn rank(records: [&Record; 2], change: &Change) -> Reverse<(i64, i64, u64)> {
    let direction = growth(records.map(|record| record.cycles)).signum();
    Reverse((change.growth().abs(), change.growth() * direction, change.cycles[0]))
}

pub(super) fn ranked_causes(records: [&Record; 2]) -> Vec<Change> {
    let keys: IndexSet<_> = records.iter().flat_map(|record| record.breakdown.keys()).collect();
    let change = |key: &String| Change {
        name: key.clone(),
        renamed: None,
        cycles: records.map(|record| record.breakdown.get(key).copied().unwrap_or(0)),
    };
    let mut causes: Vec<_> =
        keys.into_iter().map(change).filter(|it| it.cycles != [0, 0]).collect();
    causes.sort_by_key(|cause| rank(records, cause));
    causes
}

/// The lead for the cause `top`, and the listings.
fn explain(
    profiles: [Profiled; 2],
    top: Option<&Change>,
    pairs: &[FunctionPair],
) -> (Option<Lead>, Vec<SideBySide>) {
    let found = top.filter(|top| top.growth() != 0).and_then(|top| lead(profiles, top, pairs));
    let first = found.as_ref().map(|&(_, pair, row)| (pair, Some(row)));
    let rest = (0..pairs.len()).filter(|&pair| first.is_none_or(|first| first.0 != pair));
    let listed = first.into_iter().chain(rest.map(|pair| (pair, None))).take(LISTED_FUNCTIONS);
    let code = listed.map(|(pair, lead_row)| {
        let FunctionPair { change, bodies } = &pairs[pair];
        SideBySide::new(profiles, change.clone(), &align(profiles, bodies), lead_row)
    });
    let code = code.collect();
    (found.map(|(lead, ..)| lead), code)
}

/// The lead, with the positions of its function and of its row in their alignment.
fn lead(
    profiles: [Profiled; 2],
    cause: &Change,
    pairs: &[FunctionPair],
) -> Option<(Lead, usize, usize)> {
    let numbers =
        profiles.map(|profile| profile.details.causes.iter().position(|it| it.key == cause.name));
    let share = |side: usize, one: &Instruction| {
        one.shares.iter().find(|share| Some(share.cause) == numbers[side]).copied()
    };
    let cycles = |side, one: &Instruction| share(side, one).map_or(0, |share| share.cycles);
    let both = |sides: [Option<&Instruction>; 2]| {
        [0, 1].map(|side| sides[side].map_or(0, |one| cycles(side, one)))
    };
    let rank = |cycles| Reverse(growth(cycles) * cause.growth().signum());

    let (position, pair) = pairs.iter().enumerate().min_by_key(|(_, pair)| {
        rank([0, 1].map(|side| pair.bodies[side].iter().map(|one| cycles(side, one)).sum()))
    })?;
    let Alignment(rows) = align(profiles, &pair.bodies);
    let (index, row) = rows.iter().enumerate().min_by_key(|(_, row)| rank(both(row.partners)))?;
    let costlier = usize::from(cause.growth() > 0);
    let awaited = row.partners[costlier].and_then(|one| share(costlier, one)?.awaited);
    let profile = profiles[costlier];
    let lead = Lead {
        cause: cause.name.clone(),
        function: pair.change.name.clone(),
        sides: CodeSide::both(profiles, row.partners),
        cycles: both(row.partners),
        awaited: awaited.map(|index| profile.text_of(&profile.details.instructions[index])),
    };
    Some((lead, position, index))
}
