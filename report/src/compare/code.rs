//! The hot code of a function, in the baseline and in a variant.

use super::align::{Alignment, Edit, Row};
use super::change::{Change, growth};
use crate::{Instruction, Profiled};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A function of up to so many rows is listed whole.
const SHORT: usize = 24;
/// A listing takes no more hot rows once it has so many.
const ENOUGH: usize = 32;
/// The rows on each side of a hot one that come with it, unless they run far less often.
const CONTEXT: usize = 5;
/// A row is cold if the hottest outweighs it by this factor.
const COLD_FACTOR: u64 = 50;

/// An instruction in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CodeSide {
    /// Its address in the guest.
    pub address: u64,
    /// Its disassembly.
    pub text: String,
    /// Times that it completed.
    pub executions: u64,
    /// All its cycles.
    pub cycles: u64,
}

impl CodeSide {
    pub(super) fn both(
        profiles: [Profiled; 2],
        sides: [Option<&Instruction>; 2],
    ) -> [Option<Self>; 2] {
        [0, 1].map(|side| {
            let one @ &Instruction { address, executions, cycles, .. } = sides[side]?;
            Some(Self { address, text: profiles[side].text_of(one), executions, cycles })
        })
    }
}

/// One line of a [`SideBySide`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CodeRow {
    /// How its sides differ.
    pub edit: Edit,
    /// What each has on it.
    pub sides: [Option<CodeSide>; 2],
    /// The cycles that the variant spends on it beyond the baseline's.
    pub growth: i64,
    /// The cause with the greatest part in that.
    pub cause: Option<String>,
    /// Whether it holds the [`Lead`](super::Lead).
    pub is_lead: bool,
    /// Whether rows were left out just before it.
    pub follows_gap: bool,
}

/// The hot part of one function in two runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SideBySide {
    /// The function and all its cycles.
    pub function: Change,
    /// Its rows, in order of address.
    pub rows: Vec<CodeRow>,
}

impl Row<'_> {
    fn each(&self, figure: impl Fn(&Instruction) -> u64) -> [u64; 2] {
        self.sides.map(|side| side.map_or(0, &figure))
    }

    fn executions(&self) -> u64 {
        self.each(|one| one.executions).into_iter().fold(0, u64::max)
    }

    /// How much it deserves to be shown: a change counts for more than a cost.
    fn weight(&self) -> u64 {
        let [before, after] = self.each(|one| one.cycles);
        4 * before.abs_diff(after) + before.max(after)
    }

    /// The cause that has moved most in the direction of the row's cycles.
    fn main_cause(&self, profiles: [Profiled; 2]) -> Option<String> {
        let costlier = match growth(self.each(|one| one.cycles)) {
            0 => return None,
            growth => usize::from(growth > 0),
        };
        let shares = |side: usize| {
            let all = self.sides[side].into_iter().flat_map(|one| &one.shares);
            all.map(move |share| (&profiles[side].details.causes[share.cause].key, share.cycles))
        };
        let gain = |&(key, cycles): &(&String, u64)| {
            cycles.saturating_sub(shares(1 - costlier).find(|it| it.0 == key).map_or(0, |it| it.1))
        };
        shares(costlier).max_by_key(gain).map(|(key, _)| key.clone())
    }
}

/// The positions of the rows that are worth showing.
fn hot_rows(rows: &[Row], lead: Option<usize>) -> BTreeSet<usize> {
    if rows.len() <= SHORT {
        return (0..rows.len()).collect();
    }
    let mut ranked: Vec<_> = (0..rows.len()).collect();
    ranked.sort_by_key(|&index| Reverse(rows[index].weight()));
    let least = rows[ranked[0]].weight() / COLD_FACTOR;
    ranked.retain(|&index| rows[index].weight() >= least);
    let mut chosen = BTreeSet::new();
    for seed in lead.into_iter().chain(ranked) {
        if chosen.len() >= ENOUGH {
            break;
        }
        let is_warm = |&index: &usize| rows[index].executions() >= rows[seed].executions() / 4;
        chosen.extend((0..=seed).rev().take(CONTEXT + 1).take_while(is_warm));
        chosen.extend((seed..rows.len()).take(CONTEXT + 1).take_while(is_warm));
    }
    chosen
}

impl SideBySide {
    pub(super) fn new(
        profiles: [Profiled; 2],
        function: Change,
        Alignment(rows): &Alignment,
        lead: Option<usize>,
    ) -> Self {
        let mut last = None;
        let rows = hot_rows(rows, lead).into_iter().map(|index| {
            let row = &rows[index];
            CodeRow {
                edit: row.edit,
                sides: CodeSide::both(profiles, row.sides),
                growth: growth(row.each(|one| one.cycles)),
                cause: row.main_cause(profiles),
                is_lead: lead == Some(index),
                follows_gap: last.replace(index).is_some_and(|last| last + 1 < index),
            }
        });
        Self { function, rows: rows.collect() }
    }
}
