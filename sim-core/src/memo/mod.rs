//! Memoised timing: the fast engine, apart from its compiler.
//!
//! The pipeline is a pure function, so the timing of a [`Block`] depends only on the state that it
//! is entered in and the events that it meets. A [`Node`] holds that timing, and its [`Edge`]s lead
//! to the next block's nodes. Timing a block is then one addition and one pointer to follow, and
//! the profile is the edges' counts multiplied out. An event, such as a miss, moves to a node for the
//! rest of the block, without leaving the block's code.
//!
//! Whatever is unusual goes to the [`ReferenceEngine`], which the memo holds and keeps up to date
//! between slices of a run.

mod attend;
mod blocks;
mod descents;
mod graph;
mod interpret;
mod jumps;
mod node;
mod site;

pub use blocks::{BLOCK_LIMIT, Block, Step};
pub use jumps::{JUMP_CACHE_ENTRIES, JUMP_STATE_FACTOR, Jump};
pub use node::{Abandon, BlockId, Clock, Cursor, Edge, Entry, Moment, Node, NodeId, STOP_BITS};
pub use site::{Need, Site};

use crate::reference::Progress;
use crate::{
    Arrival, Attention, Context, Deadline, Machine, Outcome, PipelineTraits, Processor, Profile,
    ReferenceEngine, Stop, Trap, Wait,
};
use descents::Descents;
use indexmap::IndexSet;
use jumps::JumpCache;
use node::{Arena, INSTRUCTION_SHIFT, SLICE_END, StateId};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The most cycles between two returns to the engine's loop.
const SLICE_CYCLES: u64 = 1 << 20;
/// The edges' counts are folded this often, in instructions, so that they cannot overflow.
const FOLD_INTERVAL: u64 = 1 << 31;

/// Everything about the past that a block's timing and tallies depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Situation<S> {
    pipeline: S,
    arrival: Arrival,
    attention: Attention,
    /// After an indirect jump: whatever decides, with its target, whether the run stops. The cache of
    /// jumps then never holds one that does.
    origin: u32,
}

/// Why a block, or compiled code, stopped.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Pause {
    /// The block at `cursor` has run, and its edge is still to be [raised](Memo::raise) or
    /// [followed](Memo::follow).
    Finished { cursor: Cursor, outcome: Outcome, target: u64 },
    /// A block stopped short, and is still to be [abandoned](Memo::abandon).
    Abandoned(Abandon),
}

/// A [`ReferenceEngine`] with a bounded memo of its timing.
pub struct Memo<P: Processor> {
    engine: ReferenceEngine<P>,
    blocks: Vec<Block>,
    block_starts: FxHashMap<u64, BlockId>,
    free_blocks: Vec<BlockId>,
    nodes: Arena,
    states: IndexSet<Situation<P::State>, FxBuildHasher>,
    roots: FxHashMap<(u64, StateId), NodeId>,
    children: FxHashMap<(u32, StateId, u64, u32), NodeId>,
    jump_cache: JumpCache,
    descents: Descents,
    /// The state that the latest slice started in.
    entry_state: StateId,
    warm_runs: u64,
    shortcuts_unchecked: bool,
    /// The cycle at which the [`Clock`] would have read zero, wrapping.
    slice_origin: u64,
    /// The cycle from which a block might overrun the deadline.
    horizon: u64,
    /// The latest line that entered the load filter, perhaps before its fill.
    admitted_last: u64,
    /// What the latest mover raised, until the reference engine takes it over.
    mover_trap: Option<Trap>,
    folded_at: u64,
    flushes: u64,
}

impl<P: Processor> Memo<P> {
    /// A memo whose nodes take at most about `bytes`, for code that has run `warm_runs` times.
    pub fn new(engine: ReferenceEngine<P>, bytes: usize, warm_runs: u64) -> Self {
        let nodes = Arena::new(bytes);
        Self {
            engine,
            blocks: Vec::new(),
            block_starts: FxHashMap::default(),
            free_blocks: Vec::new(),
            jump_cache: JumpCache::new(),
            descents: Descents::new(),
            nodes,
            states: IndexSet::default(),
            roots: FxHashMap::default(),
            children: FxHashMap::default(),
            entry_state: 0,
            warm_runs,
            shortcuts_unchecked: false,
            slice_origin: 0,
            horizon: 0,
            admitted_last: 0,
            mover_trap: None,
            folded_at: 0,
            flushes: 0,
        }
    }

    /// The reference engine, which is up to date outside a slice.
    pub fn engine(&self) -> &ReferenceEngine<P> {
        &self.engine
    }

    /// The reference engine, for anything but running it or reading its profile.
    pub fn engine_mut(&mut self) -> &mut ReferenceEngine<P> {
        &mut self.engine
    }

    /// The registers, filters and predictors.
    #[inline]
    pub fn context(&mut self) -> &mut Context {
        &mut self.engine.hardware.context
    }

    /// The facts about the pipeline.
    pub fn traits(&self) -> PipelineTraits {
        self.engine.traits
    }

    /// The host address of guest address 0.
    #[inline]
    pub fn guest_memory(&self) -> *mut u8 {
        self.engine.hardware.memory.host_base()
    }

    /// The cache of indirect jumps, which stays where it is.
    pub fn jump_cache(&mut self) -> *const Jump {
        self.jump_cache.entries().as_ptr()
    }

    /// A node.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }

    /// The address by which compiled code knows a node.
    #[inline]
    pub fn address_of(&self, node: NodeId) -> usize {
        self.nodes.address_of(node)
    }

    /// The node whose edges `address` lies in.
    #[inline]
    pub fn id_at(&self, address: usize) -> NodeId {
        self.nodes.id_at(address)
    }

    /// The bytes that the nodes take.
    pub fn size(&self) -> usize {
        self.nodes.bytes()
    }

    /// How often it has been emptied.
    pub fn flushes(&self) -> u64 {
        self.flushes
    }

    /// Whether it must be [flushed](Self::flush) before the next slice.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.nodes.is_full()
    }

    /// Whether it must [absorb changes](Self::absorb_changes) before the next instruction.
    #[inline]
    pub fn has_changes(&self) -> bool {
        self.engine.hardware.memory.has_changes() || self.engine.code.is_full()
    }

    /// Whether a deadline has been reached.
    #[inline]
    pub fn has_reached(&self, deadline: Deadline) -> bool {
        self.engine.has_reached(deadline)
    }

    /// Marks the start of a call of [`Machine::run`].
    pub fn resume(&mut self) {
        self.engine.trapped_at = None;
    }

    /// Runs one instruction on the reference engine.
    pub fn step(&mut self) -> Result<(), Stop> {
        self.engine.step(Progress::default())
    }

    /// Starts a slice that is sure to end before the deadline, unless the deadline is too near or
    /// the code is cold.
    pub fn enter(&mut self, deadline: Deadline) -> Option<Cursor> {
        let PipelineTraits { width, longest_step, .. } = self.engine.traits;
        // A block can wait for an earlier result, and then meet all three waits of an instruction.
        let longest_block = 4 * Wait::MAX_CYCLES + BLOCK_LIMIT as u32 * longest_step;
        self.horizon = deadline.cycles.saturating_sub(longest_block.into());
        let instructions = deadline.instructions.saturating_sub(self.engine.instructions);
        let cycles = (instructions.saturating_sub(BLOCK_LIMIT as u64) / u64::from(width))
            .saturating_sub(1)
            .min(self.horizon.saturating_sub(self.engine.cycles))
            .min(SLICE_CYCLES);
        if cycles == 0 {
            return None;
        }
        if self.engine.instructions - self.folded_at > FOLD_INTERVAL {
            self.fold();
        }
        if std::mem::take(&mut self.shortcuts_unchecked) {
            self.check_shortcuts();
        }
        let ReferenceEngine { pipeline, arrival, pc, .. } = &self.engine;
        let (situation, pc) = (self.situation(pipeline.clone(), *arrival), *pc);
        // After a system call the state is usually the same as last time.
        if self.states.get_index(self.entry_state as usize) != Some(&situation) {
            self.entry_state = self.intern(situation);
        }
        let clock = Clock::from(SLICE_END) - cycles;
        self.slice_origin = self.engine.cycles.wrapping_sub(clock);
        Some(Cursor { node: self.root(pc, self.entry_state)?, clock })
    }

    /// Ends the slice before the block at `cursor`.
    pub fn leave(&mut self, cursor: Cursor) {
        let node = &self.nodes[cursor.node];
        self.settle(node.pc, node.state, cursor.clock);
    }

    fn settle(&mut self, pc: u64, state: StateId, clock: Clock) {
        let Situation { pipeline, arrival, .. } = self.states[state as usize].clone();
        self.engine.cycles = self.cycles_at(clock);
        self.engine.instructions += clock >> INSTRUCTION_SHIFT;
        (self.engine.pc, self.engine.pipeline, self.engine.arrival) = (pc, pipeline, arrival);
    }

    /// Takes the edge out of a block that has run. Returns the next block, or ends the slice.
    #[inline]
    pub fn follow(
        &mut self,
        cursor: Cursor,
        outcome: Outcome,
        target: u64,
    ) -> Result<Option<Cursor>, Stop> {
        let indirect = self.block_of(cursor.node).exits_indirectly();
        let edge = &mut self.nodes[cursor.node].edges[outcome.index()];
        edge.count += 1;
        let Edge { advance, next, .. } = *edge;
        let clock = cursor.clock + Clock::from(advance);
        if clock as u32 & STOP_BITS == 0 {
            if !indirect {
                return Ok(Some(Cursor { node: self.id_at(next), clock }));
            }
            if let Some(node) = self.jump_cache.find(target, next as StateId) {
                return Ok(Some(Cursor { node: self.id_at(node), clock }));
            }
        }
        self.link(cursor, outcome, target, indirect)
    }

    #[inline(never)]
    fn link(
        &mut self,
        from: Cursor,
        outcome: Outcome,
        target: u64,
        indirect: bool,
    ) -> Result<Option<Cursor>, Stop> {
        let edge = self.nodes[from.node].edges[outcome.index()];
        let (advance, state) = match edge.advance & !Edge::DETOUR {
            0 => self.work_out_exit(from.node, outcome),
            advance if indirect => (advance, edge.next as StateId),
            advance => (advance, self.nodes[self.id_at(edge.next)].state),
        };
        let clock = from.clock + Clock::from(advance);
        let last = self.block_of(from.node).steps.last().expect("a block has instructions");
        let passage = self.engine.pass(last.bytes.clone(), last.semantics.exit, outcome, target);
        if let Some(node) = self.root(target, state) {
            let (advance, next) = if indirect {
                if passage.is_ok() {
                    self.jump_cache.insert(
                        target,
                        state,
                        self.address_of(node),
                        self.nodes[node].entry.label,
                    );
                }
                (advance, state as usize)
            } else {
                let detour =
                    if self.is_covered(node) && passage.is_ok() { 0 } else { Edge::DETOUR };
                (advance | detour, self.address_of(node))
            };
            self.nodes[from.node].edges[outcome.index()] = Edge { advance, next, ..edge };
            let [block, successor] = [from.node, node].map(|id| self.nodes[id].block);
            let successors = &mut self.blocks[block as usize].successors;
            if !successors.contains(&successor) && successors.len() < usize::from(u8::MAX) {
                successors.push(successor);
            }
            if clock as u32 & STOP_BITS == 0 && !self.is_full() && passage.is_ok() {
                return Ok(Some(Cursor { node, clock }));
            }
        }
        self.settle(target, state, clock);
        passage.map(|()| None)
    }

    /// Ends the slice after a block that has run, if its last instruction traps.
    #[inline]
    pub fn raise(&mut self, cursor: Cursor) -> Result<(), Stop> {
        let block = self.block_of(cursor.node);
        let Some(trap) = block.exit().trap() else { return Ok(()) };
        let last = block.steps.last().expect("a block has instructions");
        let (pc, next) = (last.bytes.start, last.bytes.end);
        let mut edge = self.nodes[cursor.node].edges[0];
        if edge.advance == Edge::DETOUR {
            let (advance, state) = self.work_out_exit(cursor.node, Outcome::default());
            (edge.advance, edge.next) = (advance | Edge::DETOUR, state as usize);
        }
        self.nodes[cursor.node].edges[0] = Edge { count: edge.count + 1, ..edge };
        let clock = cursor.clock + Clock::from(edge.advance - Edge::DETOUR);
        self.settle(next, edge.next as StateId, clock);
        self.engine.trapped_at = Some(pc);
        Err(Stop::Trap { trap, pc })
    }

    /// Ends the slice part of the way through a block: times the instructions that have run, and
    /// has the reference engine finish the one that was interrupted.
    pub fn abandon(&mut self, Abandon { cursor, site }: Abandon) -> Result<(), Stop> {
        self.leave(cursor);
        // The instruction that awaits the fill may never run now.
        self.engine.hardware.context.filters.load.forget_line(self.admitted_last);
        let node = &self.nodes[cursor.node];
        let (block, interrupted) = (&self.blocks[node.block as usize], site.instruction() as usize);
        for index in node.first as usize..interrupted {
            self.engine.complete(block.ids[index], block.events(node, index), Outcome::default());
        }
        if let Some(cache) = self.engine.traits.fetch_cache {
            let (first, early) =
                (cache.lines(block.bytes()).start, block.misses_after(interrupted, node.misses));
            cache.unfetch(first, early, &mut self.engine.hardware.context);
        }
        let mut events = block.events(node, interrupted);
        if site.need() == Need::Fetch {
            // The usual detail was only a guess at what comes later.
            events.detail = 0;
        }
        self.engine.pc = block.steps[interrupted].bytes.start;
        self.engine.step(Progress {
            stage: site.stage(),
            events,
            mover_trap: self.mover_trap.take(),
        })
    }

    /// Where the cycles have gone so far.
    pub fn profile(&mut self) -> Profile {
        self.fold();
        self.engine.profile()
    }
}
