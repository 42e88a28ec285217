//! Fills cycle after cycle with the most urgent instructions that are ready.

use super::costs::{Cost, Costs};
use super::graph::Graph;
use super::pressure::Pressure;
use smallvec::SmallVec;
use std::cmp::Reverse;

/// The most instructions that are ready and are tried for one place.
const MOST_TRIED: usize = 48;
/// How many cycles back an instruction is checked for collisions.
const COLLISION_REACH: u32 = 3;

/// The nodes that issue in one cycle, in order.
pub type Row = SmallVec<[usize; 4]>;

/// Nodes in a new order.
pub struct Schedule {
    /// The order.
    pub order: Vec<usize>,
    /// The cycle of each node.
    pub times: Vec<u32>,
    /// The cycles that they take to issue.
    pub length: u32,
}

/// The last of `positions` at which a node can join a row.
pub fn room_in(
    row: &[usize],
    node: usize,
    positions: std::ops::RangeInclusive<usize>,
    of_nodes: &[Cost],
    costs: &mut Costs,
) -> Option<usize> {
    positions.rev().find(|&position| {
        let nodes = row[..position].iter().chain([&node]).chain(&row[position..]);
        costs.fit(nodes.filter_map(|&node| of_nodes[node].sort))
    })
}

struct Lister<'a, 'b> {
    graph: &'a Graph,
    costs: &'a mut Costs<'b>,
    schedule: Schedule,
    cycle: u32,
    row: Row,
    /// When each unit is free.
    units: SmallVec<[(u8, u32); 4]>,
}

/// Schedules one turn, the most `urgent` first. A node of a later `segment` takes only a place that would be empty.
pub fn list_schedule(
    graph: &Graph,
    segments: &[u32],
    urgent: &[i32],
    mut pressure: Option<&mut Pressure>,
    costs: &mut Costs,
) -> Schedule {
    let size = graph.size();
    let rank = |&node: &usize| (segments[node], Reverse(urgent[node]), node);
    let count =
        |node: usize| graph.predecessors[node].iter().filter(|edge| edge.turns == 0).count();
    let mut waiting: Vec<_> = (0..size).map(count).collect();
    let mut ready: Vec<_> = (0..size).filter(|&node| waiting[node] == 0).collect();
    ready.sort_by_key(rank);
    let schedule = Schedule { order: Vec::new(), times: vec![0; size], length: 0 };
    let mut lister =
        Lister { graph, costs, schedule, cycle: 0, row: Row::new(), units: SmallVec::new() };
    let (mut earliest, mut is_placed, mut oldest) = (vec![0; size], vec![false; size + 1], 0);
    while !ready.is_empty() {
        // The oldest is always allowed, so the pressure passes its limit by no more than it did before.
        let is_allowed = |&(_, &node): &(usize, &usize)| {
            earliest[node] <= lister.cycle
                && (node == oldest
                    || pressure.as_ref().is_none_or(|pressure| pressure.allows(node)))
        };
        let tried: SmallVec<[_; 16]> = ready
            .iter()
            .enumerate()
            .filter(is_allowed)
            .take(MOST_TRIED)
            .map(|(index, _)| index)
            .collect();
        let Some(index) = tried.into_iter().find(|&index| lister.place(ready[index])) else {
            let soonest = ready.iter().map(|&node| earliest[node]).min().unwrap_or(0);
            lister.close_row();
            lister.cycle = lister.cycle.max(soonest);
            continue;
        };
        let node = ready.remove(index);
        pressure.iter_mut().for_each(|pressure| pressure.issue(node));
        is_placed[node] = true;
        oldest += is_placed[oldest..].iter().take_while(|&&is_placed| is_placed).count();
        for edge in graph.successors[node].iter().filter(|edge| edge.turns == 0) {
            earliest[edge.node] = earliest[edge.node].max(lister.cycle + edge.latency as u32);
            waiting[edge.node] -= 1;
            if waiting[edge.node] == 0 {
                ready.insert(
                    ready.partition_point(|other| rank(other) < rank(&edge.node)),
                    edge.node,
                );
            }
        }
    }
    lister.close_row();
    Schedule { length: lister.cycle, ..lister.schedule }
}

impl Lister<'_, '_> {
    /// Puts a node in this cycle, if there is room.
    fn place(&mut self, node: usize) -> bool {
        let (graph, cost) = (self.graph, self.graph.costs[node]);
        let is_busy =
            |(unit, _)| self.units.iter().any(|&(own, free)| own == unit && free > self.cycle);
        if cost.unit.is_some_and(is_busy) {
            return false;
        }
        let follows = |other: &usize| {
            graph.predecessors[node].iter().any(|edge| edge.node == *other && edge.turns == 0)
        };
        let first = self.row.iter().rposition(follows).map_or(0, |position| position + 1);
        let room = room_in(&self.row, node, first..=self.row.len(), &graph.costs, self.costs);
        let Some(position) = room.filter(|_| !self.collides(cost)) else { return false };
        self.row.insert(position, node);
        self.schedule.times[node] = self.cycle;
        if let Some((unit, busy)) = cost.unit {
            self.units.retain(|(own, _)| *own != unit);
            self.units.push((unit, self.cycle + busy));
        }
        true
    }

    fn collides(&mut self, cost: Cost) -> bool {
        let recent = self
            .schedule
            .order
            .iter()
            .rev()
            .map(|&node| (node, self.cycle - self.schedule.times[node]));
        recent.take_while(|&(_, distance)| distance <= COLLISION_REACH).any(|(node, distance)| {
            let sorts = self.graph.costs[node].sort.zip(cost.sort);
            sorts.is_some_and(|(first, later)| {
                self.costs.collision(first, later).banned >> distance & 1 != 0
            })
        })
    }

    fn close_row(&mut self) {
        self.cycle +=
            1 + self.row.iter().map(|&node| self.graph.costs[node].after).max().unwrap_or(0);
        self.schedule.order.extend(self.row.drain(..));
    }
}
