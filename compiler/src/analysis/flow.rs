//! The blocks that can be reached, and the edges between them.

use crate::ir::{BlockId, Function};
use crate::{Id, Table};
use smallvec::SmallVec;

/// A control-flow graph that starts at block 0.
pub struct Flow {
    /// The blocks that can be reached, in reverse postorder, a block's first successor soonest.
    pub order: Vec<BlockId>,
    /// Each block's position in that order, or `u32::MAX`.
    pub position: Table<BlockId, u32>,
    /// The start of each edge into each block, from those that can be reached.
    pub predecessors: Table<BlockId, SmallVec<[BlockId; 4]>>,
}

impl Flow {
    /// The graph of a function in SSA form.
    pub fn of(function: &Function) -> Self {
        Self::new(&function.blocks, |block| block.exit.edges.iter().map(|edge| edge.to))
    }

    /// The graph of any blocks.
    pub fn new<'a, B, S>(blocks: &'a Table<BlockId, B>, successors: impl Fn(&'a B) -> S) -> Self
    where
        S: DoubleEndedIterator<Item = BlockId>,
    {
        let (entry, mut order) = (BlockId::at(0), Vec::new());
        let (mut is_seen, mut stack) =
            (blocks.parallel(false), vec![(entry, successors(&blocks[entry]))]);
        is_seen[entry] = true;
        while let Some((block, rest)) = stack.last_mut() {
            match rest.next_back() {
                Some(next) if std::mem::replace(&mut is_seen[next], true) => {}
                Some(next) => stack.push((next, successors(&blocks[next]))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        let (mut position, mut predecessors) =
            (blocks.parallel(u32::MAX), blocks.parallel(SmallVec::new()));
        for (index, &block) in (0..).zip(&order) {
            position[block] = index;
            successors(&blocks[block]).for_each(|next| predecessors[next].push(block));
        }
        Self { order, position, predecessors }
    }

    /// The positions of the two ends of each edge that leads back, the earlier first.
    fn back_edges(&self) -> impl Iterator<Item = (u32, u32)> {
        let edges = self.order.iter().flat_map(move |&to| {
            self.predecessors[to].iter().map(move |&from| (self.position[to], self.position[from]))
        });
        edges.filter(|(to, from)| to <= from)
    }

    /// Whether any block can run twice.
    pub fn has_cycles(&self) -> bool {
        self.back_edges().next().is_some()
    }

    /// Whether each block may run twice, as one may that an edge leads back across.
    pub fn may_repeat(&self) -> Table<BlockId, bool> {
        let (mut may_repeat, mut edges, mut end) =
            (self.position.parallel(false), self.back_edges().peekable(), 0);
        for (position, &block) in (0..).zip(&self.order) {
            while let Some((_, from)) = edges.next_if(|&(to, _)| to == position) {
                end = end.max(from + 1);
            }
            may_repeat[block] = position < end;
        }
        may_repeat
    }

    /// Whether control can reach a block.
    pub fn reaches(&self, block: BlockId) -> bool {
        self.position[block] != u32::MAX
    }
}
