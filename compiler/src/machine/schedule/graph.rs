//! Which instructions must come how long after which.

use super::costs::{Cost, Costs};
use crate::machine::{Code, Effects, Instruction, Register, RegisterSet, Role};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The effects whose order can matter.
pub const ORDERED: Effects = Effects::LOADS.union(Effects::STORES).union(Effects::VOLATILE);

/// What one node asks of another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The other node.
    pub node: usize,
    /// The least cycles from the issue of the earlier to that of the later.
    pub latency: i32,
    /// The later is this many turns of a loop on.
    pub turns: i32,
}

/// Instructions, or chains of them. Within a turn, every edge leads to a later node.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Graph {
    pub costs: Vec<Cost>,
    pub successors: Vec<SmallVec<[Edge; 4]>>,
    pub predecessors: Vec<SmallVec<[Edge; 4]>>,
}

/// Visits the registers that an instruction reads and writes, whether it names them or not. Those
/// that may be `grouped` count as one.
fn visit_all(
    instruction: &Instruction,
    grouped: RegisterSet,
    mut visit: impl FnMut(Register, Role),
) {
    let mut visit = |register, role| match grouped.contains(register) {
        true => grouped.iter().take(1).for_each(|first| visit(first, role)),
        false => visit(register, role),
    };
    instruction.visit_registers(&mut visit);
    instruction.reads.iter().for_each(|register| visit(register, Role::Read));
    instruction.clobbers.iter().for_each(|register| visit(register, Role::Write));
}

/// The cycles from one access to a later one that it must precede.
pub fn memory_latency(
    code: &Code,
    costs: &mut Costs,
    [first, later]: [&Instruction; 2],
    turns: i64,
) -> i32 {
    if first.effects.contains(Effects::STORES)
        && later.effects == Effects::LOADS
        && code.distance(first, later, turns) == Some(0)
        && let [Some(store), Some(load)] =
            [first, later].map(|one| costs.of(one, &code.classes).sort)
    {
        return 1 + costs.collision(store, load).shadow as i32;
    }
    1
}

impl Graph {
    /// Nodes of these costs, with no edges.
    pub fn new(costs: Vec<Cost>) -> Self {
        let edges = vec![SmallVec::new(); costs.len()];
        Self { costs, successors: edges.clone(), predecessors: edges }
    }

    /// The graph of chains of instructions that run in sequence.
    pub fn of_chains(chains: &[&[Instruction]], code: &Code, costs: &mut Costs) -> Self {
        let mut graph =
            Self::new(chains.iter().map(|chain| costs.of_chain(chain, &code.classes)).collect());
        let grouped = costs.timer.target.habits().grouped;
        let mut uses = FxHashMap::<Register, (Option<usize>, SmallVec<[usize; 4]>)>::default();
        let mut accesses = Vec::<(usize, &Instruction)>::new();
        for (node, chain) in chains.iter().enumerate() {
            for instruction in *chain {
                visit_all(instruction, grouped, |register, role| {
                    let (writer, readers) = uses.entry(register).or_default();
                    if let Some(writer) = writer.filter(|&writer| writer != node) {
                        let latency = graph.costs[writer].latency;
                        graph.join(
                            writer,
                            node,
                            if role.reads() { latency } else { latency.min(1) } as i32,
                            0,
                        );
                    }
                    if role.writes() {
                        let others = readers.drain(..).filter(|&reader| reader != node);
                        others.for_each(|reader| graph.join(reader, node, 0, 0));
                    }
                });
                visit_all(instruction, grouped, |register, role| {
                    let (writer, readers) = uses.entry(register).or_default();
                    if role.writes() { *writer = Some(node) } else { readers.push(node) }
                });
                if instruction.effects.intersects(ORDERED) {
                    for &(earlier, access) in
                        accesses.iter().rev().filter(|&&(earlier, _)| earlier != node)
                    {
                        let is_volatile =
                            (access.effects | instruction.effects).contains(Effects::VOLATILE);
                        if is_volatile {
                            graph.join(earlier, node, 0, 0);
                        } else if code.must_precede(access, instruction, 0) {
                            graph.join(
                                earlier,
                                node,
                                memory_latency(code, costs, [access, instruction], 0),
                                0,
                            );
                        }
                        if access.effects.contains(Effects::VOLATILE) {
                            break;
                        }
                    }
                    accesses.push((node, instruction));
                }
            }
        }
        graph
    }

    /// The number of its nodes.
    pub fn size(&self) -> usize {
        self.costs.len()
    }

    /// Adds an edge.
    pub fn join(&mut self, from: usize, to: usize, latency: i32, turns: i32) {
        self.successors[from].push(Edge { node: to, latency, turns });
        self.predecessors[to].push(Edge { node: from, latency, turns });
    }

    /// The longest way from each node to the end of a turn.
    pub fn heights(&self) -> Vec<i32> {
        let mut heights = vec![0; self.size()];
        for node in (0..self.size()).rev() {
            let edges = self.successors[node].iter().filter(|edge| edge.turns == 0);
            let own = self.costs[node].latency as i32;
            heights[node] = edges.map(|edge| edge.latency + heights[edge.node]).fold(own, i32::max);
        }
        heights
    }
}
