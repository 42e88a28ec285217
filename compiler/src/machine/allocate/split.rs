//! Cuts up the pieces that get no register.

use super::coalesce::leader;
use super::liveness::{Touch, Touches};
use super::ranges::{Ranges, holds, meeting, meets, tidy, without};
use super::spans::Spans;
use super::{Allocator, Piece};
use crate::analysis::LoopId;
use crate::ir::BlockId;
use crate::machine::{Network, Register};
use rustc_hash::FxHashSet;

/// A piece that has been cut down this many times is only cut into single uses.
const LAST_GENERATION: u8 = 5;
/// The registers round whose obstacles the best cut is worked out.
const CANDIDATES: usize = 3;
/// A value that has been fetched waits at most this many points for its next use.
const RUN_GAP: u32 = 32;
/// Cutting at loops is tried if it costs less than this share of what getting round obstacles does.
const LOOP_SHARE: f32 = 0.7;
/// A use that finds an obstacle costs this much more than a load, since it displaces something.
const STRANDED: f32 = 1.25;

/// The part of a piece that can stay in a register, and what its loads and stores cost.
struct Plan {
    cost: f32,
    kept: Ranges,
}

impl Allocator<'_> {
    fn spans_of(&self, piece: usize) -> Spans<'_> {
        Spans::of(self, &self.pieces[piece].ranges, &self.pieces[piece].touches)
    }

    fn can_split(&mut self, piece: usize) -> bool {
        if !self.may_split || self.effort == 0 || self.pieces[piece].generation >= LAST_GENERATION {
            return false;
        }
        let spans = self.spans_of(piece).all;
        let (count, can) = (spans.len(), spans.iter().all(|span| self.has_plain_edges(span)));
        self.spend(4 * count);
        can
    }

    /// Cuts up a piece that has no register, in the best way.
    pub(super) fn split(&mut self, piece: usize) {
        if !self.can_split(piece) {
            return self.shatter(piece);
        }
        let in_memory = self.cost_in_memory(piece);
        let plan = self.best_plan(piece).filter(|plan| plan.cost < in_memory);
        let (loops, cost) = self.loops_that_use(piece);
        if !loops.is_empty() && cost < LOOP_SHARE * plan.as_ref().map_or(in_memory, |it| it.cost) {
            let Piece { ranges, generation, .. } = &self.pieces[piece];
            return self.divide(piece, &ranges.clone(), *generation, |this, block| {
                this.loops.around(block).find(|id| loops.contains(id))
            });
        }
        self.carry_out(piece, plan);
    }

    /// Cuts up a piece if it can be done for less than `cost`.
    pub(super) fn split_for_less(&mut self, piece: usize, cost: f32) -> bool {
        if self.pieces[piece].generation > 0 || !self.can_split(piece) {
            return false;
        }
        let in_memory = self.cost_in_memory(piece);
        let plan = self.best_plan(piece).filter(|plan| plan.cost < in_memory);
        let is_cheaper = plan.as_ref().map_or(in_memory, |plan| plan.cost) < cost;
        if is_cheaper {
            self.carry_out(piece, plan);
        }
        is_cheaper
    }

    /// Cuts a piece that lives through a call where the frame starts, so that no preserved register
    /// is needed before that.
    pub(super) fn split_at_frame(&mut self, piece: usize) -> bool {
        let Piece { ranges, touches, .. } = &self.pieces[piece];
        let mut clobbers = self.liveness.clobbers.iter();
        let is_needed = touches.iter().any(|touch| self.is_frameless[touch.block])
            && clobbers.any(|(_, points)| super::ranges::overlap(ranges, points))
            && self.can_split(piece);
        if is_needed {
            let ranges = self.pieces[piece].ranges.clone();
            self.divide(piece, &ranges, 0, |this, block| this.is_frameless[block]);
        }
        is_needed
    }

    fn carry_out(&mut self, piece: usize, plan: Option<Plan>) {
        let Some(Plan { kept, .. }) = plan else { return self.shatter(piece) };
        self.divide(piece, &kept, self.pieces[piece].generation + 1, |_, _| ());
        self.make_runs(piece, &kept);
    }

    /// The outermost loops that use a piece but do not hold all of it, and the cost of moving it in.
    fn loops_that_use(&self, piece: usize) -> (FxHashSet<LoopId>, f32) {
        let spans = self.spans_of(piece).all;
        let mut common = Vec::from_iter(self.loops.around(spans[0].block));
        for span in &spans {
            common.retain(|&id| self.loops.around(span.block).any(|other| other == id));
        }
        let outermost =
            |block| self.loops.around(block).take_while(|id| !common.contains(id)).last();
        let touches = &self.pieces[piece].touches;
        let loops: FxHashSet<_> = touches.iter().filter_map(|it| outermost(it.block)).collect();
        let mut cost = 0.0;
        for span in &spans {
            let own = |block| outermost(block).filter(|id| loops.contains(id));
            let onward = self.onward(self.pieces[piece].index, span);
            let crossing = onward.filter(|&next| own(next) != own(span.block));
            cost += crossing.map(|next| self.cost_of_edge(span.block, next)).sum::<f32>();
        }
        (loops, cost * self.memory.cost_of_fetch(self.pieces[piece].index))
    }

    /// The cheapest way to keep a piece in a register that others have for some of the time.
    fn best_plan(&mut self, piece: usize) -> Option<Plan> {
        let Piece { index, touches, .. } = &self.pieces[piece];
        let members = self.code.classes[*index].members & !self.unsaved;
        let frequency = |block: BlockId| self.code.blocks[block].frequency;
        let total: f32 = touches.iter().map(|touch| frequency(touch.block)).sum();
        let guess = |register: &Register| {
            let obstacles = self.obstacles(piece, *register);
            let met = touches.iter().filter(|touch| meets(&obstacles, &touch.points));
            let blocks = obstacles.iter().filter_map(|it| self.liveness.blocks_in(it).next());
            let stranded: f32 = met.map(|touch| frequency(touch.block)).sum();
            (2.0 * stranded + blocks.map(frequency).sum::<f32>().min(total), obstacles)
        };
        let candidates = self.order.iter().rev().filter(|&&register| members.contains(register));
        let mut candidates = Vec::from_iter(candidates.map(guess));
        let mut effort: usize = candidates.iter().map(|it| it.1.len() + touches.len()).sum();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        candidates.dedup_by(|a, b| a.1 == b.1);
        let changes = !self.memory.has_recipe(*index) && touches.iter().any(|touch| touch.writes);
        let mut plans = Vec::new();
        for (_, obstacles) in candidates.into_iter().take(CANDIDATES) {
            for stores_late in [false, true].into_iter().take(1 + usize::from(changes)) {
                plans.extend(self.plan(piece, obstacles.clone(), stores_late, &mut effort));
            }
        }
        self.spend(effort);
        plans.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The best way round `obstacles`, if the value is stored whenever it changes or, if it
    /// `stores_late`, whenever it leaves its register. The sink's side of the cut is in the register.
    fn plan(
        &self,
        piece: usize,
        mut obstacles: Ranges,
        stores_late: bool,
        effort: &mut usize,
    ) -> Option<Plan> {
        let Piece { index, ranges, touches, .. } = &self.pieces[piece];
        let (load, life) = (self.memory.cost_of_fetch(*index), &self.liveness.lives[*index].ranges);
        let frequency = |block: BlockId| self.code.blocks[block].frequency;
        let (mut cost, mut stranded) = (0.0, Vec::new());
        for touch in touches {
            if meets(&obstacles, &touch.points) {
                cost += STRANDED * self.cost_of_touch(*index, touch);
                stranded.push(touch.points.clone());
            } else if touch.writes && !stores_late && !self.memory.has_recipe(*index) {
                cost += frequency(touch.block);
            }
        }
        obstacles.extend(stranded);
        tidy(&mut obstacles);
        let spans = Spans::of(self, &without(ranges, &obstacles), touches);
        let (mut network, outside) = (Network::default(), Network::SOURCE);
        // Where each span starts and ends.
        let mut nodes = Vec::with_capacity(spans.all.len());
        for span in &spans.all {
            let Some(first) = span.touches.first() else {
                nodes.push([if span.enters && span.leaves { network.node() } else { outside }; 2]);
                continue;
            };
            let [entry, exit] =
                [span.enters, span.leaves].map(|it| if it { network.node() } else { outside });
            if first.reads {
                network.link(entry, Network::SINK, load * frequency(span.block));
            }
            let is_changed = span.enters || span.touches.iter().any(|touch| touch.writes);
            let goes_on = match span.leaves {
                true => self.onward(*index, span).next().is_some(),
                false => holds(life, span.points.end),
            };
            if stores_late && is_changed && goes_on {
                network.link(exit, Network::SINK, frequency(span.block));
            }
            nodes.push([entry, exit]);
        }
        for (span, &[entry, exit]) in spans.all.iter().zip(&nodes) {
            for &before in self.liveness.flow.predecessors[span.block].iter() {
                let from = spans.leaving.get(&before).map_or(outside, |&other| nodes[other][1]);
                if entry != outside {
                    network.link(from, entry, load * self.cost_of_edge(before, span.block));
                }
            }
            for next in self.onward(*index, span).filter(|_| stores_late && exit != outside) {
                let to = spans.entering.get(&next).map_or(outside, |&other| nodes[other][0]);
                network.link(to, exit, self.cost_of_edge(span.block, next));
            }
        }
        let cut = network.cut(self.effort.saturating_sub(*effort));
        *effort = effort.saturating_add(cut.as_ref().map_or(self.effort, |cut| cut.effort));
        let (cut, mut kept) = (cut?, Ranges::new());
        for (span, nodes) in spans.all.iter().zip(nodes) {
            let [is_entered, is_left] = nodes.map(|node| cut.is_by_sink(node));
            let points = |touch: Option<&'_ Touch>, is_whole| match is_whole {
                true => Some(span.points.clone()),
                false => touch.map(|touch| touch.points.clone()),
            };
            let ends =
                points(span.touches.first(), is_entered).zip(points(span.touches.last(), is_left));
            kept.extend(ends.map(|(first, last)| first.start..last.end));
        }
        tidy(&mut kept);
        Some(Plan { cost: cost + cut.cost, kept })
    }

    /// Makes a piece of each connected part of `ranges` whose blocks are in one `region`.
    fn divide<Region: PartialEq>(
        &mut self,
        piece: usize,
        ranges: &Ranges,
        generation: u8,
        region: impl Fn(&Self, BlockId) -> Region,
    ) {
        let Piece { index, ref touches, .. } = self.pieces[piece];
        let spans = Spans::of(self, ranges, touches);
        let mut leaders = Vec::from_iter(0..spans.all.len());
        for (own, span) in spans.all.iter().enumerate() {
            for next in self.onward(index, span) {
                if let Some(&other) = spans.entering.get(&next)
                    && region(self, next) == region(self, span.block)
                {
                    let [own, other] = [own, other].map(|it| leader(&mut leaders, it));
                    leaders[own] = other;
                }
            }
        }
        let mut parts = vec![(Ranges::new(), Touches::new()); spans.all.len()];
        for (own, span) in spans.all.iter().enumerate() {
            let (ranges, touches) = &mut parts[leader(&mut leaders, own)];
            ranges.push(span.points.clone());
            touches.extend(span.touches.iter().cloned());
        }
        self.memory.note_split(index);
        for (mut ranges, touches) in parts {
            tidy(&mut ranges);
            self.add_part(index, ranges, touches, generation);
        }
    }

    fn add_part(&mut self, index: usize, ranges: Ranges, touches: Touches, generation: u8) {
        match &touches[..] {
            [] => {}
            [only] if ranges[..] == [only.points.clone()] => self.isolate(index, only),
            _ => {
                let part = self.add_piece(index, ranges, touches, generation);
                self.enqueue(part);
            }
        }
    }

    /// Keeps a piece in memory, but for runs of uses that are close together.
    pub(super) fn shatter(&mut self, piece: usize) {
        self.memory.note_split(self.pieces[piece].index);
        self.make_runs(piece, &Ranges::new());
    }

    /// Makes pieces for the touches of one that are not `kept`.
    fn make_runs(&mut self, piece: usize, kept: &Ranges) {
        let Piece { index, generation, .. } = self.pieces[piece];
        let touches = std::mem::take(&mut self.pieces[piece].touches);
        let ranges = std::mem::take(&mut self.pieces[piece].ranges);
        let is_kept = |touch: &Touch| meets(kept, &touch.points);
        let are_near = |a: &Touch, b: &Touch| {
            let both = a.points.start..b.points.end;
            generation < LAST_GENERATION
                && a.block == b.block
                && b.reads
                && (a.reads || !self.memory.has_recipe(index))
                && b.points.start - a.points.end <= RUN_GAP
                && !(is_kept(a) || is_kept(b))
                && meeting(&ranges, &both).count() == 1
                && !self.liveness.clobbers.iter().any(|(_, points)| meets(points, &both))
        };
        let runs = Vec::from_iter(touches.chunk_by(are_near).filter(|run| !is_kept(&run[0])));
        // A run that is the whole piece would only fail again.
        let is_whole = runs.len() == 1
            && runs[0].len() == touches.len()
            && ranges.len() == 1
            && ranges[0].start == touches[0].points.start;
        for run in runs.into_iter().flat_map(|run| run.chunks(if is_whole { 1 } else { run.len() }))
        {
            let points = Ranges::from_elem(run[0].points.start..run[run.len() - 1].points.end, 1);
            let generation = (generation + 1).max(LAST_GENERATION - 1);
            self.add_part(index, points, run.iter().cloned().collect(), generation);
        }
    }
}
