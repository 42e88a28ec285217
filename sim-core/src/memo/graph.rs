//! Grows the memo by stepping the pipeline, and folds its counts into the profile.

use super::node::{INSTRUCTION_SHIFT, Moment, StateId};
use super::{BlockId, Edge, Entry, Memo, Need, Node, NodeId, Site, Situation, Step};
use crate::code::InstructionId;
use crate::ir::Link;
use crate::{Arrival, Events, Issue, Outcome, Processor};

impl<P: Processor> Memo<P> {
    #[inline]
    pub(super) fn issue(
        &self,
        state: &mut P::State,
        id: InstructionId,
        events: Events,
        outcome: Outcome,
    ) -> Issue {
        let timing = &self.engine.code.instructions[id as usize].timing;
        self.engine.processor.step(state, timing, events, outcome, &mut |_, _| {})
    }

    pub(super) fn situation(&self, pipeline: P::State, arrival: Arrival) -> Situation<P::State> {
        Situation { pipeline, arrival, attention: self.engine.attention, origin: 0 }
    }

    pub(super) fn intern(&mut self, situation: Situation<P::State>) -> StateId {
        self.states.insert_full(situation).0 as StateId
    }

    /// The node for entering `pc` in a state, unless the code there is cold.
    pub(super) fn root(&mut self, pc: u64, state: StateId) -> Option<NodeId> {
        if let Some(&id) = self.roots.get(&(pc, state)) {
            return Some(id);
        }
        let block = self.block_at(pc)?;
        let id = self.add_node(block, 0, state, 0, 0);
        self.roots.insert((pc, state), id);
        Some(id)
    }

    /// The node that follows from `parent` once the instruction at `site` has met `events`.
    pub(super) fn child(&mut self, parent: NodeId, site: Site, events: u64, misses: u32) -> NodeId {
        let (block, first) = (self.nodes[parent].block, site.instruction());
        let mut state = self.nodes.moment(parent, site).state;
        if state == StateId::MAX {
            let (_, pipeline) = self.replay(parent, first as usize, Outcome::default());
            state = self.intern(self.situation(pipeline, Arrival::Direct));
            self.nodes.moment_mut(parent, site).state = state;
        }
        // Code has at most one version in the memo, but blocks overlap.
        let key = (block << 5 | first, state, events, misses);
        if let Some(&id) = self.children.get(&key) {
            return id;
        }
        let id = self.add_node(block, first, state, events, misses);
        self.children.insert(key, id);
        id
    }

    fn add_node(
        &mut self,
        block_id: BlockId,
        first: u32,
        state: StateId,
        events: u64,
        misses: u32,
    ) -> NodeId {
        let block = &self.blocks[block_id as usize];
        let steps = &block.steps[first as usize..];
        let node = Node {
            edges: [Edge::UNKNOWN; 4],
            entry: Entry::default(),
            pc: steps[0].bytes.start,
            state,
            shadowed: 0,
            block: block_id,
            first,
            events,
            misses,
            unused: [0; 3],
        };
        let moments =
            steps.iter().flat_map(Step::moments).next().map_or(0, |site| site.moment() + 1);
        let id = self.nodes.push(node, moments);
        let mut pipeline = self.states[state as usize].pipeline.clone();
        let (mut advance, mut state) = (0, state);
        for (index, step) in (first..).zip(steps) {
            let instruction = block.ids[index as usize];
            let events = block.events(&node, index as usize);
            // An instruction is fetched before its detail is known.
            let fetch_delay = (events.detail != 0 && !step.fetches.is_empty()).then(|| {
                let events = Events { detail: 0, ..events };
                self.issue(&mut pipeline.clone(), instruction, events, Outcome::default()).delay
            });
            let issue = self.issue(&mut pipeline, instruction, events, Outcome::default());
            for site in step.moments() {
                let delay =
                    fetch_delay.filter(|_| site.need() == Need::Fetch).unwrap_or(issue.delay);
                let cycle = advance % (1 << INSTRUCTION_SHIFT) + delay;
                *self.nodes.moment_mut(id, site) = Moment {
                    issue_and_shadow: cycle << 1 | u32::from(issue.shadowed),
                    advance,
                    count: 0,
                    state,
                    keys: [0; 2],
                    children: [0; 2],
                };
            }
            self.nodes[id].shadowed |= u32::from(issue.shadowed) << index;
            (advance, state) = (advance + issue.advance(), StateId::MAX);
        }
        let (node, block) = (&mut self.nodes[id], &mut self.blocks[block_id as usize]);
        node.entry = block.entry_for(node);
        block.shadowed |= node.shadowed;
        block.nodes.push(id);
        id
    }

    /// Steps a node's instructions before position `end`, the last of them with `outcome`. Returns
    /// what they add to the clock, and the state that they leave.
    fn replay(&self, id: NodeId, end: usize, outcome: Outcome) -> (u32, P::State) {
        let node = &self.nodes[id];
        let mut pipeline = self.states[node.state as usize].pipeline.clone();
        let (mut advance, block) = (0, self.block_of(id));
        for index in node.first as usize..end {
            let outcome = if index + 1 == end { outcome } else { Outcome::default() };

            advance += self
                .issue(&mut pipeline, block.ids[index], block.events(node, index), outcome)
                .advance();
        }
        (advance, pipeline)
    }

    /// What a node adds to the clock, and the state that it leaves, when it ends in `outcome`.
    pub(super) fn work_out_exit(&mut self, id: NodeId, outcome: Outcome) -> (u32, StateId) {
        let block = self.block_of(id);
        let (advance, pipeline) = self.replay(id, block.ids.len(), outcome);
        let mut situation = self.situation(pipeline, block.exit().arrival());
        if block.exits_indirectly() && self.engine.is_watching() {
            let is_followed =
                self.engine.attention.follows_calls && block.exit().link(outcome) != Link::None;
            let zone =
                self.engine.zones.find(block.bytes().start).map_or(0, |index| index as u32 + 1);
            situation.origin = if is_followed { u32::MAX } else { zone };
        }
        (advance, self.intern(situation))
    }

    /// Multiplies the counts out into the instructions' tallies, and zeroes them.
    pub(super) fn fold(&mut self) {
        self.folded_at = self.engine.instructions;
        for block in 0..self.blocks.len() {
            for index in 0..self.blocks[block].nodes.len() {
                self.fold_node(self.blocks[block].nodes[index]);
            }
        }
    }

    fn fold_node(&mut self, id: NodeId) {
        let exits =
            self.nodes[id].edges.each_mut().map(|edge| u64::from(std::mem::take(&mut edge.count)));
        let node @ Node { block, first, state, .. } = self.nodes[id];
        let (block, first) = (&self.blocks[block as usize], first as usize);
        let sites = block.steps[first..].iter().flat_map(Step::moments);
        let departures: u64 = sites.map(|site| u64::from(self.nodes.moment(id, site).count)).sum();
        // The runs that are still in this node.
        let mut runs = exits.iter().sum::<u64>() + departures;
        let Situation { mut pipeline, mut arrival, attention, .. } =
            self.states[state as usize].clone();
        for (index, step) in block.steps.iter().enumerate().skip(first) {
            let events = block.events(&node, index);
            for site in step.moments() {
                runs -= u64::from(std::mem::take(&mut self.nodes.moment_mut(id, site).count));
            }
            if runs == 0 {
                return;
            }
            let decoded = &mut self.engine.code.instructions[block.ids[index] as usize];
            let mut book = |pipeline: &mut P::State, outcome, times| {
                let (tally, times) = (&mut decoded.tally, times * u64::from(attention.counts));
                let incidents =
                    self.engine.processor.incidents(pipeline, &decoded.timing, events, outcome);
                let mut book = |cause, cycles| tally.book(cause, u64::from(cycles) * times);
                self.engine.processor.step(pipeline, &decoded.timing, events, outcome, &mut book);
                tally.count(arrival, events, outcome, incidents, times);
            };
            if index + 1 < block.steps.len() {
                book(&mut pipeline, Outcome::default(), runs);
            } else {
                for (outcome, &count) in exits.iter().enumerate().filter(|(_, count)| **count > 0) {
                    book(&mut pipeline.clone(), Outcome::from_index(outcome), count);
                }
            }
            arrival = Arrival::Direct;
        }
    }

    /// Empties the memo, keeping its counts. Blocks and their compiled code stay.
    pub fn flush(&mut self) {
        self.fold();
        self.flushes += 1;
        for &(pc, state) in self.roots.keys() {
            self.jump_cache.remove(pc, state);
        }
        self.blocks.iter_mut().for_each(|block| block.nodes = Vec::new());
        self.nodes.clear();
        self.descents.clear();
        // New maps, because clearing takes time in proportion to the most that a map ever held.
        (self.roots, self.children, self.states) = Default::default();
    }
}

impl Issue {
    /// What the instruction adds to the clock.
    fn advance(self) -> u32 {
        (1 << INSTRUCTION_SHIFT) + self.delay + self.aftermath
    }
}
