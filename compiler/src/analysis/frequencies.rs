//! How likely each edge is and how often each block runs, by estimated rules in the manner of Wu and
//! Larus's "Static Branch Frequency and Program Profile Analysis".

use super::{Flow, LoopId, Loops};
use crate::Table;
use crate::ir::{BlockId, ExitKind, Function, Op, Relation};
use smallvec::SmallVec;

/// The weight of an edge that is cold or leads only to a stop, against an ordinary one's 1.
const COLD: f32 = 1.0 / 500.0;
/// The turns that a loop is taken to make.
const TURNS: f32 = 10.0;
/// The same, for one that [is brief](crate::ir::Block::is_brief).
const BRIEF_TURNS: f32 = 2.5;
/// The most turns that a loop is taken to make, whatever its exits are.
const MOST_TURNS: f32 = 50.0;
/// The weight of an edge that enters a loop.
const ENTERS_LOOP: f32 = 3.0;
/// That of an edge to a block of its own which makes a call, or which returns.
const ASIDE: f32 = 0.6;
/// That of an equality, or of a negative number.
const SPECIAL: f32 = 0.45;
/// No block is taken to run more often.
const MOST_OFTEN: f32 = 1e12;

/// The estimates for a function.
pub struct Frequencies {
    /// How often each block runs for one call of the function.
    pub blocks: Table<BlockId, f32>,
    /// The probability of each edge of each block's exit.
    pub edges: Table<BlockId, SmallVec<[f32; 2]>>,
}

impl Frequencies {
    /// Estimates them.
    pub fn of(function: &Function, flow: &Flow, loops: &Loops) -> Self {
        let edges = probabilities(function, flow, loops);
        let mut members = loops.all.parallel(Vec::new());
        for &block in &flow.order {
            loops.around(block).for_each(|id| members[id].push(block));
        }
        let mut turns = function.blocks.parallel(1f32);
        let mut blocks = function.blocks.parallel(0f32);
        // Each loop by itself from the inside out, which gives its turns, and then the whole.
        for region in members.iter().chain([&flow.order]) {
            region.iter().for_each(|&block| blocks[block] = 0.0);
            blocks[region[0]] = 1.0;
            let mut returning = 0.0;
            for &block in region {
                blocks[block] = (blocks[block] * turns[block]).min(MOST_OFTEN);
                for (edge, probability) in
                    function.blocks[block].exit.edges.iter().zip(&edges[block])
                {
                    if edge.to == region[0] {
                        returning += blocks[block] * probability;
                    } else if flow.position[edge.to] > flow.position[block] {
                        blocks[edge.to] += blocks[block] * probability;
                    }
                }
            }
            turns[region[0]] = 1.0 / (1.0 - returning).max(1.0 / MOST_TURNS);
        }
        Self { blocks, edges }
    }
}

fn probabilities(
    function: &Function,
    flow: &Flow,
    loops: &Loops,
) -> Table<BlockId, SmallVec<[f32; 2]>> {
    let is_in = |block, id: LoopId| loops.around(block).any(|other| other == id);
    let leaves = |from, to| loops.innermost[from].filter(|&id| !is_in(to, id));
    let (mut is_doomed, mut exits) = (function.blocks.parallel(false), loops.all.parallel(0f32));
    for &id in flow.order.iter().rev() {
        let block = &function.blocks[id];
        is_doomed[id] = block.is_cold
            || block.exit.kind != ExitKind::Return
                && block.exit.edges.iter().all(|edge| is_doomed[edge.to]);
        let warm = block.exit.edges.iter().filter(|edge| !is_doomed[edge.to]);
        warm.filter_map(|edge| leaves(id, edge.to)).for_each(|left| exits[left] += 1.0);
    }
    let heads_loop = |block| loops.innermost[block].is_some_and(|id| loops.all[id].header == block);
    let weight = |from: BlockId, position: usize| {
        let exit = &function.blocks[from].exit;
        let to = exit.edges[position].to;
        if is_doomed[to] {
            return COLD;
        } else if let Some(left) = leaves(from, to) {
            let is_brief = function.blocks[loops.all[left].header].is_brief;
            return 1.0
                / ((if is_brief { BRIEF_TURNS } else { TURNS } - 1.0) * exits[left].min(3.0));
        } else if exit.kind != ExitKind::Branch
            || leaves(from, exit.edges[1 - position].to).is_some()
        {
            return 1.0;
        }
        let (next, is_own) = (&function.blocks[to], flow.predecessors[to].len() == 1);
        let enters =
            |block| heads_loop(block) && !loops.innermost[block].is_some_and(|id| is_in(from, id));
        let calls =
            || next.body.iter().any(|&value| matches!(function.values[value].op, Op::Call(_)));
        let by_place = match &next.exit.edges[..] {
            _ if enters(to) => ENTERS_LOOP,
            [only] if is_own && enters(only.to) => ENTERS_LOOP,
            _ if is_own && (next.exit.kind == ExitKind::Return || calls()) => ASIDE,
            _ => 1.0,
        };
        by_place * if special_edge(function, from) == Some(position) { SPECIAL } else { 1.0 }
    };
    let mut edges = function.blocks.parallel(SmallVec::new());
    for &block in &flow.order {
        let positions = 0..function.blocks[block].exit.edges.len();
        edges[block] = positions.map(|position| weight(block, position)).collect();
        let total: f32 = edges[block].iter().sum();
        edges[block].iter_mut().for_each(|weight| *weight /= total);
    }
    edges
}

/// The edge of a branch that is taken for an equality, or for a number that is not positive.
fn special_edge(function: &Function, block: BlockId) -> Option<usize> {
    use Relation::*;
    let condition = &function.values[function.blocks[block].exit.operands[0]];
    let Op::Compare(relation) = condition.op else {
        // A word that is loaded or passed and then tested is most often a pointer.
        return (condition.ty == function.pointer && !condition.op.is_pure()).then_some(1);
    };
    match (relation, function.as_integer(condition.operands[1])) {
        (Equal | NotEqual, Some(0))
            if function.type_of(condition.operands[0]) != function.pointer =>
        {
            None
        }
        (Equal | FloatEqual, _) | (Less | LessOrEqual, Some(0)) => Some(0),
        (NotEqual | FloatNotEqual, _) | (Greater | GreaterOrEqual, Some(0)) => Some(1),
        _ => None,
    }
}
