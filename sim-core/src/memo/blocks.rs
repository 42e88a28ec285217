//! Blocks: the runs of instructions whose timing is memoised together.

use super::interpret::{Action, script};
use super::{BlockId, Edge, Entry, Memo, Need, Node, NodeId, Site};
use crate::code::InstructionId;
use crate::ir::{Exit, Op, Semantics};
use crate::{Cause, Events, FetchCache, Machine, Outcome, Processor, Wait};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// The most instructions in a block.
pub const BLOCK_LIMIT: usize = 32;

/// One instruction of a block.
#[derive(Debug)]
pub struct Step {
    /// The addresses of its bytes.
    pub bytes: Range<u64>,
    /// What it computes.
    pub semantics: Semantics,
    /// The fetch filter's lines that it is the first of its block to lie in. With a [`FetchCache`], a
    /// block has one such site for all its lines.
    pub fetches: SmallVec<[(Site, u64); 1]>,
    /// The block's lines of the [`FetchCache`] that are fetched for it, as bits.
    own_lines: u32,
    /// The position of its first line among the block's.
    first_line: u32,
    /// The site of each operation.
    pub sites: SmallVec<[Site; 4]>,
    /// The detail that nodes take it to have, and which is then no event. There is one only if its
    /// detail is given once, before any operation needs the cycle.
    pub usual_detail: Option<u16>,
}

impl Step {
    /// Its events, in a block whose lines had these `misses`.
    #[inline]
    pub(super) fn events(&self, misses: u32) -> Events {
        self.flip_detail(Events::of_missed_lines((misses & self.own_lines) >> self.first_line))
    }

    /// Converts events to or from the form that nodes hold, in which the usual detail is zero.
    #[inline]
    pub(super) fn flip_detail(&self, events: Events) -> Events {
        Events { detail: events.detail ^ self.usual_detail.unwrap_or(0), ..events }
    }

    /// The sites that have a moment in each node.
    pub(super) fn moments(&self) -> impl Iterator<Item = Site> {
        let fetches = self.fetches.iter().map(|(site, _)| site);
        fetches.chain(&self.sites).copied().filter(|site| site.need() != Need::Nothing)
    }
}

fn count_loads(semantics: &Semantics) -> usize {
    semantics
        .ops
        .iter()
        .filter(|op| matches!(op, Op::Load { .. } | Op::Prefetch { .. } | Op::Transfer { .. }))
        .count()
}

/// Instructions that run in sequence, up to the first that can jump or trap.
#[derive(Debug)]
pub struct Block {
    /// The instructions. Empty once the code has changed.
    pub steps: Arc<[Step]>,
    /// The blocks that have followed it.
    pub successors: SmallVec<[BlockId; 2]>,
    /// The instructions that have been shadowed in any of its nodes, as bits.
    pub shadowed: u32,
    /// The instructions that its compiled code can handle being shadowed.
    pub(super) covered: u32,
    pub(super) entry: Entry,
    pub(super) ids: SmallVec<[InstructionId; 8]>,
    pub(super) nodes: Vec<NodeId>,
    pub(super) script: Box<[Action]>,
    exit: Exit,
    bytes: Range<u64>,
}

impl Block {
    /// The addresses of its instructions.
    #[inline]
    pub fn bytes(&self) -> Range<u64> {
        self.bytes.clone()
    }

    /// The events of instruction `index` in one of its nodes.
    #[inline]
    pub(super) fn events(&self, node: &Node, index: usize) -> Events {
        if index == node.first as usize {
            self.steps[index].flip_detail(Events::from_bits(node.events))
        } else {
            self.steps[index].events(node.misses)
        }
    }

    /// Those of `misses` that were fetched for instructions after number `index`.
    pub(super) fn misses_after(&self, index: usize, misses: u32) -> u32 {
        self.steps[index + 1..].iter().fold(0, |lines, step| lines | step.own_lines & misses)
    }

    /// Where control goes at its end.
    #[inline]
    pub fn exit(&self) -> Exit {
        self.exit
    }

    /// The address after its last instruction.
    pub fn end(&self) -> u64 {
        self.bytes.end
    }

    #[inline]
    pub(super) fn covers(&self, shadowed: u32) -> bool {
        shadowed & !self.covered == 0
    }

    pub(super) fn entry_for(&self, node: &Node) -> Entry {
        if node.is_root() && self.covers(node.shadowed) { self.entry } else { Entry::default() }
    }

    #[inline]
    pub(super) fn exits_indirectly(&self) -> bool {
        matches!(self.exit(), Exit::Indirect { .. })
    }
}

impl<P: Processor> Memo<P> {
    /// All blocks, by id.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The block that starts at `pc`, if one has been made.
    pub fn block_starting_at(&self, pc: u64) -> Option<BlockId> {
        self.block_starts.get(&pc).copied()
    }

    /// How often a block has lately ended in each outcome.
    pub fn outcomes(&self, id: BlockId) -> [u64; 4] {
        let nodes = self.blocks[id as usize].nodes.iter().map(|&node| &self.nodes[node]);
        std::array::from_fn(|index| {
            nodes.clone().map(|node| u64::from(node.edges[index].count)).sum()
        })
    }

    /// Whether the instruction at `pc` has run often enough for its timing to be worth keeping.
    #[inline]
    pub fn is_warm(&mut self, pc: u64) -> bool {
        let engine = &mut self.engine;
        engine.code.at(pc, &engine.processor, &mut engine.hardware).is_ok_and(|id| {
            let decoded = &engine.code.instructions[id as usize];
            decoded.in_block || decoded.runs >= self.warm_runs
        })
    }

    /// The instructions of the block that starts at `pc`.
    fn decode_block(&mut self, start: u64) -> SmallVec<[InstructionId; 8]> {
        let mut pc = start;
        let (engine, mut ids, mut ops) = (&mut self.engine, SmallVec::new(), 0);
        while let Ok(id) = engine.code.at(pc, &engine.processor, &mut engine.hardware) {
            let decoded = &mut engine.code.instructions[id as usize];
            let Semantics { ops: own, exit } = &decoded.semantics;
            ops += own.len() + decoded.encoding.len();
            let has_too_many_lines = engine.traits.fetch_cache.is_some_and(|cache| {
                let lines = cache.lines(start..decoded.pc + decoded.encoding.len() as u64);
                lines.end - lines.start > cache.entries.min(FetchCache::BLOCK_LINES)
            });
            if (ops >= Site::LIMIT || has_too_many_lines) && !ids.is_empty() {
                break;
            }
            let ends = *exit != Exit::Next || own.iter().any(|op| matches!(op, Op::TrapIf { .. }));
            (pc, decoded.in_block) = (decoded.end(), true);
            ids.push(id);
            if ends || ids.len() == BLOCK_LIMIT || engine.zones.separate(start, pc) {
                break;
            }
        }
        ids
    }

    fn steps(&self, ids: &[InstructionId]) -> Vec<Step> {
        let shift = self.engine.hardware.context.filters.fetch.line_shift();
        let (mut unfetched, cache) = (0, self.engine.traits.fetch_cache);
        let start = self.engine.code.instructions[ids[0] as usize].pc;
        let step = |(index, &id): (usize, &InstructionId)| {
            let decoded = &self.engine.code.instructions[id as usize];
            let lines = decoded.pc >> shift..((decoded.end() - 1) >> shift) + 1;
            let first_new = std::mem::replace(&mut unfetched, lines.end);
            let is_site =
                |n, line| if cache.is_some() { index + n == 0 } else { line >= first_new };
            let new_lines = lines.enumerate().filter(|&(n, line)| is_site(n, line));
            let (first_line, own_lines) = cache.map_or((0, 0), |cache| {
                let (lines, origin) =
                    (cache.lines(decoded.pc..decoded.end()), start >> cache.line_shift);
                let shared = if index == 0 { 0 } else { cache.shared_lines(decoded.pc).into() };
                let below = |line: u64| ((1u64 << (line - origin)) - 1) as u32;
                ((lines.start - origin) as u32, below(lines.end) - below(lines.start + shared))
            });
            let (ops, awaited) = (decoded.semantics.ops.iter(), self.is_awaited(&ids[index..]));
            let sites: SmallVec<[Site; 4]> =
                ops.enumerate().map(|(n, op)| Site::of_op(index, n, op, awaited)).collect();
            let mut needs =
                sites.iter().map(|site| site.need()).filter(|&need| need != Need::Nothing);
            let leads_with_detail =
                needs.next() == Some(Need::Detail) && needs.all(|need| need != Need::Detail);
            Step {
                bytes: decoded.pc..decoded.end(),
                semantics: decoded.semantics.clone(),
                fetches: new_lines
                    .map(|(n, line)| (Site::of_fetch(index, n), line << shift))
                    .collect(),
                own_lines,
                first_line,
                sites,
                usual_detail: leads_with_detail.then_some(decoded.usual_detail.value),
            }
        };
        let mut steps: Vec<Step> = ids.iter().enumerate().map(step).collect();
        let sites = steps
            .iter_mut()
            .flat_map(|step| step.fetches.iter_mut().map(|(site, _)| site).chain(&mut step.sites));
        for (moment, site) in sites.rev().filter(|site| site.need() != Need::Nothing).enumerate() {
            site.set_moment(moment);
        }
        steps
    }

    /// The block that starts at `pc`, unless the code there is [cold](Self::is_warm).
    pub(super) fn block_at(&mut self, pc: u64) -> Option<BlockId> {
        if let Some(id) = self.block_starting_at(pc) {
            return Some(id);
        }
        let ids = self.is_warm(pc).then(|| self.decode_block(pc))?;
        let steps = self.steps(&ids);
        let last = steps.last().expect("what is warm can be decoded");
        let block = Block {
            script: script(&steps),
            exit: last.semantics.exit,
            bytes: pc..last.bytes.end,
            steps: steps.into(),
            successors: SmallVec::new(),
            shadowed: 0,
            covered: u32::MAX,
            entry: Entry::default(),
            ids,
            nodes: Vec::new(),
        };
        let id = self.free_blocks.pop().unwrap_or(self.blocks.len() as BlockId);
        match self.blocks.get_mut(id as usize) {
            Some(unused) => *unused = block,
            None => self.blocks.push(block),
        }
        self.block_starts.insert(pc, id);
        Some(id)
    }

    /// Asks the pipeline whether a very late result of the first instruction holds up the next load.
    /// One stall must last until the result comes: lesser ones that follow it, such as for a port,
    /// need not happen when the result is less late.
    fn is_awaited(&self, ids: &[InstructionId]) -> bool {
        const LATE: u32 = Wait::MAX_CYCLES / 2;
        let loads = |id| count_loads(&self.engine.code.instructions[id as usize].semantics);
        if loads(ids[0]) != 1 {
            return false;
        }
        let mut state = P::State::default();
        let mut late = Events::default();
        late.data.result = Wait::new(LATE.into(), Cause::SYSTEM);
        let mut elapsed = self.issue(&mut state, ids[0], late, Outcome::default()).aftermath;
        for &id in &ids[1..] {
            let (start, mut stall_end) = (elapsed, None);
            let book = &mut |_, cycles| {
                elapsed += cycles;
                stall_end = stall_end.or((cycles > LATE / 2).then_some(elapsed));
            };
            let timing = &self.engine.code.instructions[id as usize].timing;
            let (events, outcome) = Default::default();
            let issue = self.engine.processor.step(&mut state, timing, events, outcome, book);
            if let Some(end) = stall_end {
                return end.min(start + issue.delay) >= LATE;
            } else if loads(id) > 0 {
                break;
            }
        }
        false
    }

    /// Brings the memo up to date with guest memory and within the limit on decoded code. Returns the
    /// blocks that are gone.
    pub fn absorb_changes(&mut self) -> Vec<BlockId> {
        let stale = self.engine.take_stale();
        let mut gone = self.discard_holders(&stale);
        self.engine.code.retire(&stale);
        if self.engine.code.is_full() {
            self.fold();
            let swept = self.engine.code.sweep();
            gone.extend(self.discard_holders(&swept));
        }
        gone
    }

    /// Does away with the blocks that hold any of `ids`, which are in order.
    fn discard_holders(&mut self, ids: &[InstructionId]) -> Vec<BlockId> {
        if !ids.iter().any(|&id| self.engine.code.instructions[id as usize].in_block) {
            return Vec::new();
        }
        self.discard(|block| block.ids.iter().any(|id| ids.binary_search(id).is_ok()))
    }

    /// As [`Machine::set_zones`]. Returns the blocks that are gone, which is all of them.
    pub fn set_zones(&mut self, zones: Vec<Range<u64>>) -> Vec<BlockId> {
        self.engine.set_zones(zones);
        self.discard(|block| !block.ids.is_empty())
    }

    /// Empties the memo, and does away with some blocks. Returns those, in order.
    fn discard(&mut self, is_doomed: impl Fn(&Block) -> bool) -> Vec<BlockId> {
        self.flush();
        let mut gone = Vec::new();
        for (id, block) in (0..).zip(&mut self.blocks).filter(|(_, block)| is_doomed(block)) {
            self.block_starts.remove(&block.steps[0].bytes.start);
            (block.steps, block.script) = Default::default();
            block.ids.clear();
            gone.push(id);
        }
        for block in &mut self.blocks {
            block.successors.retain(|id| gone.binary_search(id).is_err());
        }
        self.free_blocks.extend(&gone);
        gone
    }

    /// Gives a block compiled code, which tests the accesses in `covered` for conflicts.
    pub fn install(&mut self, id: BlockId, entry: Entry, covered: u32) {
        let block = &mut self.blocks[id as usize];
        (block.entry, block.covered) = (entry, covered);
        for &id in &block.nodes {
            let node = &mut self.nodes[id];
            node.entry = block.entry_for(node);
            self.jump_cache.remove(node.pc, node.state);
        }
        self.shortcuts_unchecked |= !block.covers(block.shadowed);
    }

    /// Takes a block's compiled code away.
    pub fn uninstall(&mut self, id: BlockId) {
        self.install(id, Entry::default(), u32::MAX);
    }

    /// Cuts every shortcut that would lead compiled code to a node that it does not cover.
    pub(super) fn check_shortcuts(&mut self) {
        self.descents.clear();
        for block in &self.blocks {
            let is_outgrown = |block: &Block| !block.covers(block.shadowed);
            let leads_to_outgrown = !block.exits_indirectly()
                && block.successors.iter().any(|&id| is_outgrown(&self.blocks[id as usize]));
            if !is_outgrown(block) && !leads_to_outgrown {
                continue;
            }
            for &id in &block.nodes {
                let steps = &block.steps[self.nodes[id].first as usize..];
                for site in steps.iter().flat_map(Step::moments) {
                    self.nodes.moment_mut(id, site).keys = [0; 2];
                }
                for outcome in (0..4).filter(|_| leads_to_outgrown) {
                    let edge = self.nodes[id].edges[outcome];
                    if edge.advance & Edge::DETOUR == 0 && !self.is_covered(self.id_at(edge.next)) {
                        self.nodes[id].edges[outcome].advance |= Edge::DETOUR;
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn block_of(&self, node: NodeId) -> &Block {
        &self.blocks[self.nodes[node].block as usize]
    }

    /// Whether a node needs no test that its block's compiled code leaves out.
    #[inline]
    pub fn is_covered(&self, node: NodeId) -> bool {
        self.block_of(node).covers(self.nodes[node].shadowed)
    }
}
