//! The orders in which the nodes of a loop are given their times.

use super::search::{Clashes, span};
use crate::machine::schedule::graph::Graph;
use std::cmp::Reverse;

/// A recurrence is tight if it has at most this many cycles to spare.
const TIGHT: i32 = 6;
/// The most nodes at which recurrences are taken to start.
const MOST_RECURRENCES: usize = 64;

/// What comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The longest way on.
    Height,
    /// Tight recurrences, before their cycles are taken.
    Recurrences,
    /// What came first in the source, which keeps the fewest values live.
    Source,
    /// The nodes that keep others out of nearby cycles.
    Clashes,
    /// Height, give or take a little, which differs with this number.
    Chance(usize),
}

impl Priority {
    /// Each is tried in turn for a period.
    pub const ALL: [Self; 6] = [
        Self::Height,
        Self::Recurrences,
        Self::Source,
        Self::Clashes,
        Self::Chance(1),
        Self::Chance(2),
    ];

    /// The nodes in order, and the earliest time of each. `None` if that would only repeat [`Self::Height`].
    pub fn order(
        self,
        graph: &Graph,
        clashes: &Clashes,
        heights: &[i32],
        period: i32,
    ) -> Option<(Vec<usize>, Vec<i32>)> {
        let (mut queue, top) = (Vec::from_iter(0..graph.size()), heights.iter().copied().max()?);
        let favour: Vec<_> = match self {
            Self::Recurrences | Self::Chance(2) => {
                slacks(graph, period).into_iter().map(|slack| (TIGHT + 1 - slack).max(0)).collect()
            }
            Self::Clashes => queue.iter().map(|&node| clashes.weight(node) as i32).collect(),
            _ => vec![0; graph.size()],
        };
        let rank = |node: usize| match self {
            Self::Source => 0,
            Self::Chance(seed) => {
                heights[node]
                    + ((node + 1).wrapping_mul(seed.wrapping_mul(0x9e37_79b9)) >> 12 & 7) as i32
            }
            _ => heights[node],
        };
        queue.sort_by_key(|&node| Reverse((favour[node], rank(node))));
        // One that is taken out of turn starts late, to leave room for those that must come before it.
        let floor = |node: usize| if favour[node] > 0 { period + top - heights[node] } else { 0 };
        let differs =
            !matches!(self, Self::Recurrences | Self::Clashes) || favour.iter().any(|&own| own > 0);
        differs.then(|| (queue, (0..graph.size()).map(floor).collect()))
    }
}

/// The cycles to spare in the tightest recurrence of two nodes or more that each node is on.
fn slacks(graph: &Graph, period: i32) -> Vec<i32> {
    let size = graph.size();
    let mut slacks = vec![i32::MAX; size];
    let returns = |start: usize| {
        graph.predecessors[start].iter().filter(move |edge| edge.turns > 0 && edge.node > start)
    };
    for start in (0..size).filter(|&start| returns(start).next().is_some()).take(MOST_RECURRENCES) {
        // The longest ways from the start to each node, and from each round to the start.
        let (mut out, mut back) = (vec![None; size], vec![None; size]);
        out[start] = Some(0);
        returns(start)
            .for_each(|edge| back[edge.node] = back[edge.node].max(Some(span(edge, period))));
        let within = |node: usize| graph.successors[node].iter().filter(|edge| edge.turns == 0);
        for node in start..size {
            within(node).for_each(|edge| {
                out[edge.node] = out[edge.node].max(out[node].map(|way| way + edge.latency))
            });
        }
        for node in (start..size).rev() {
            back[node] = within(node)
                .map(|edge| back[edge.node].map(|way| way + edge.latency))
                .fold(back[node], Option::max);
            slacks[node] = out[node]
                .zip(back[node])
                .map_or(slacks[node], |(out, back)| slacks[node].min(-out - back));
        }
    }
    slacks
}
