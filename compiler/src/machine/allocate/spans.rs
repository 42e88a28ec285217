//! Parts of a life, block by block.

use super::Allocator;
use super::liveness::Touch;
use crate::ir::BlockId;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What code on an edge costs, against the same in a block. One that needs a block of its own may
/// also need a jump.
const ON_EDGE: f32 = 1.02;
const ON_CRITICAL_EDGE: f32 = 1.5;

/// Points of one block that follow each other.
pub struct Span<'a> {
    pub block: BlockId,
    pub points: Range<u32>,
    pub touches: &'a [Touch],
    /// Whether it starts as its block does, and whether it ends so.
    pub enters: bool,
    pub leaves: bool,
}

/// The spans of one virtual register.
#[derive(Default)]
pub struct Spans<'a> {
    pub all: Vec<Span<'a>>,
    /// The position of the one that enters each block, and of the one that leaves it.
    pub entering: FxHashMap<BlockId, usize>,
    pub leaving: FxHashMap<BlockId, usize>,
}

impl<'a> Spans<'a> {
    /// Those of `ranges`, which hold all of each touch or none of it.
    pub fn of(allocator: &Allocator, ranges: &[Range<u32>], touches: &'a [Touch]) -> Self {
        let mut spans = Self::default();
        spans.add(allocator, ranges, touches);
        spans
    }

    /// Adds those of other ranges.
    pub fn add(&mut self, allocator: &Allocator, ranges: &[Range<u32>], touches: &'a [Touch]) {
        let before = |point| touches.partition_point(|touch| touch.points.start < point);
        for range in ranges {
            for block in allocator.liveness.blocks_in(range) {
                let whole = &allocator.liveness.spans[block];
                let points = range.start.max(whole.start)..range.end.min(whole.end);
                let (enters, leaves) = (points.start == whole.start, points.end == whole.end);
                self.entering.extend(enters.then_some((block, self.all.len())));
                self.leaving.extend(leaves.then_some((block, self.all.len())));
                let touches = &touches[before(points.start)..before(points.end)];
                self.all.push(Span { block, points, touches, enters, leaves });
            }
        }
    }
}

impl Allocator<'_> {
    /// How often an instruction on an edge runs, with something added for being there.
    pub(super) fn cost_of_edge(&self, from: BlockId, to: BlockId) -> f32 {
        let is_critical = self.code.blocks[from].successors.len() > 1
            && self.liveness.flow.predecessors[to].len() > 1;
        self.code.blocks[from].frequency_to(to)
            * if is_critical { ON_CRITICAL_EDGE } else { ON_EDGE }
    }

    /// The blocks after a span that the value of virtual register `index` goes on to.
    pub(super) fn onward(&self, index: usize, span: &Span) -> impl Iterator<Item = BlockId> {
        let successors =
            if span.leaves { &self.code.blocks[span.block].successors[..] } else { &[] };
        successors.iter().copied().filter(move |&next| self.liveness.enters(index, next))
    }

    /// Whether code can be put on each edge that a span is entered by.
    pub(super) fn has_plain_edges(&self, span: &Span) -> bool {
        let predecessors = &self.liveness.flow.predecessors[span.block];
        !span.enters
            || predecessors.len() < 2
            || predecessors.iter().all(|&before| !self.code.blocks[before].jumps_indirectly())
    }
}
