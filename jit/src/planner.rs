//! Chooses what to compile together.
//!
//! A block that the interpreter finds hot is compiled at once, with the warm blocks that follow from
//! it. That leaves hot code in pieces, and crossing between regions is slow. So from time to time
//! the memo's counts are reviewed, and the hottest blocks compiled again as one region.

use crate::Tuning;
use crate::regions::Regions;
use crate::translate::{Region, RegionBlock};
use cyclade_sim_core::ir::{Exit, Link};
use cyclade_sim_core::memo::{BlockId, Memo};
use cyclade_sim_core::{Machine, Processor};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The instructions in the first region.
const FIRST_REGION: usize = 80;
/// The limit grows by one each time this many have run.
const INSTRUCTIONS_PER_GROWTH: u64 = 200_000;
/// A review's region may be this many times as large as others.
const REVIEW_GROWTH: usize = 4;
/// It is worth compiling if it holds one more run in this many than any region does.
const REVIEW_GAIN: u64 = 50;

pub struct Planner {
    /// Each block's runs in the interpreter since it was last compiled.
    heat: Vec<u32>,
    /// Blocks that have become hot. Some may have been compiled since.
    hot: Vec<BlockId>,
    /// Each block's runs at the latest review.
    reviewed_runs: Vec<u64>,
    /// The instruction total at which the next review is due.
    next_review: u64,
    next_label: usize,
    tuning: Tuning,
}

impl Planner {
    pub fn new(tuning: Tuning) -> Self {
        let next_review = u64::from(tuning.hot_runs).pow(2) * 32;
        Self {
            heat: Vec::new(),
            hot: Vec::new(),
            reviewed_runs: Vec::new(),
            next_review,
            next_label: 1,
            tuning,
        }
    }

    fn heat(&self, block: BlockId) -> u32 {
        self.heat.get(block as usize).copied().unwrap_or(0)
    }

    /// Counts a run of a block outside compiled code.
    #[inline]
    pub fn warm(&mut self, block: BlockId) {
        if block as usize >= self.heat.len() {
            self.heat.resize(block as usize + 1, 0);
        }
        let heat = &mut self.heat[block as usize];
        *heat = heat.saturating_add(1);
        if *heat == self.tuning.hot_runs {
            self.hot.push(block);
        }
    }

    /// Forgets the heat of a block that has been compiled or is gone.
    pub fn cool(&mut self, block: BlockId) {
        self.heat.get_mut(block as usize).into_iter().for_each(|heat| *heat = 0);
    }

    /// Whether there may be something to compile, after this many instructions.
    #[inline]
    pub fn has_work(&self, instructions: u64) -> bool {
        !self.hot.is_empty() || instructions >= self.next_review
    }

    /// The next region to compile.
    pub fn plan<P: Processor>(&mut self, memo: &Memo<P>, regions: &Regions) -> Option<Region> {
        let instructions = memo.engine().instructions();
        let chosen = self.gather_hot(memo, regions).or_else(|| {
            (instructions >= self.next_review).then(|| {
                self.next_review = instructions + instructions / 2;
                self.review(memo, regions)
            })?
        })?;
        let mut blocks: Vec<_> = chosen.into_iter().map(|id| RegionBlock::of(memo, id)).collect();
        blocks.sort_by_key(RegionBlock::start);
        let first_label = self.next_label;
        self.next_label += blocks.len();
        Some(Region { blocks, first_label })
    }

    /// The hottest blocks in the interpreter, and the warmest of what follows from them.
    fn gather_hot<P: Processor>(
        &mut self,
        memo: &Memo<P>,
        regions: &Regions,
    ) -> Option<Vec<BlockId>> {
        self.hot.retain(|&block| self.heat[block as usize] >= self.tuning.hot_runs);
        let hottest = *self.hot.iter().max_by_key(|&&block| self.heat(block))?;
        if let Some(region) = regions.home_of(hottest) {
            // It has outgrown its code.
            return Some(regions.blocks_of(region).to_vec());
        }
        let is_candidate = |block| {
            regions.home_of(block).is_none() && self.heat(block) > self.tuning.hot_runs / 16
        };
        let mut seen: FxHashSet<_> =
            self.hot.iter().copied().filter(|&block| is_candidate(block)).collect();
        let mut frontier: BinaryHeap<_> =
            seen.iter().map(|&block| (self.heat(block), block)).collect();
        // Early regions are small, so that the hottest loops do not wait for the rest.
        let growth = (memo.engine().instructions() / INSTRUCTIONS_PER_GROWTH) as usize;
        let limit = self.tuning.region_size.min(FIRST_REGION + growth);
        let (mut chosen, mut size) = (Vec::new(), 0);
        while let Some((_, id)) = frontier.pop().filter(|_| size < limit) {
            let block = &memo.blocks()[id as usize];
            chosen.push(id);
            size += block.steps.len();
            let is_call = matches!(
                block.exit(),
                Exit::Jump { link: Link::Call, .. } | Exit::Indirect { link: Link::Call, .. }
            );
            let return_site = memo.block_starting_at(block.end()).filter(|_| is_call);
            let next = block.successors.iter().copied().chain(return_site);
            frontier.extend(
                next.filter(|&next| is_candidate(next) && seen.insert(next))
                    .map(|next| (self.heat(next), next)),
            );
        }
        Some(chosen)
    }

    /// The blocks that have run most since the last review, unless one region serves as well.
    fn review<P: Processor>(&mut self, memo: &Memo<P>, regions: &Regions) -> Option<Vec<BlockId>> {
        self.reviewed_runs.resize(memo.blocks().len(), 0);
        let (mut ranking, mut by_region) = (Vec::new(), FxHashMap::default());
        for (id, before) in (0..).zip(&mut self.reviewed_runs) {
            let total: u64 = memo.outcomes(id).iter().sum();
            // The counts start again whenever they are folded.
            let runs = total.checked_sub(std::mem::replace(before, total)).unwrap_or(total);
            if let Some(region) = regions.home_of(id).filter(|_| runs > 0) {
                ranking.push((Reverse(runs), id));
                *by_region.entry(region).or_insert(0) += runs;
            }
        }
        ranking.sort_unstable();
        let all: u64 = by_region.values().sum();
        let (mut chosen, mut size, mut held) = (Vec::new(), 0, 0);
        for (Reverse(runs), id) in ranking {
            if size >= REVIEW_GROWTH * self.tuning.region_size || all - held < all / 2000 {
                break;
            }
            chosen.push(id);
            size += memo.blocks()[id as usize].steps.len();
            held += runs;
        }
        (held > by_region.values().max()? + all / REVIEW_GAIN).then_some(chosen)
    }
}
