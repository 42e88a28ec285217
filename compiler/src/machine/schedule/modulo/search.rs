//! Finds when each node issues if a turn starts every so many cycles, by Rau's "Iterative Modulo
//! Scheduling".

use crate::machine::schedule::Costs;
use crate::machine::schedule::costs::Cost;
use crate::machine::schedule::graph::{Edge, Graph};
use crate::machine::schedule::list::{Row, room_in};
use std::cmp::Reverse;

/// How many times each node is placed, on average, before a period is given up.
const PATIENCE: usize = 5;
/// The most times that a longest way is followed into another turn.
const MOST_SWEEPS: usize = 24;

/// The least cycles from a node to the other end of an edge, within the earlier's turn.
pub fn span(edge: &Edge, period: i32) -> i32 {
    edge.latency - period * edge.turns
}

/// The longest way on from each node, unless a recurrence is too long for the period.
pub fn heights(graph: &Graph, period: i32) -> Option<Vec<i32>> {
    let mut heights = vec![0; graph.size()];
    for _ in 0..MOST_SWEEPS {
        let mut is_settled = true;
        for node in (0..graph.size()).rev() {
            let ways =
                graph.successors[node].iter().map(|edge| span(edge, period) + heights[edge.node]);
            let height = ways.fold(0, i32::max);
            is_settled &= std::mem::replace(&mut heights[node], height) == height;
        }
        if is_settled {
            return Some(heights);
        }
    }
    None
}

/// The least period below `limit` that the pipes, the units and the recurrences seem to allow.
pub fn least_period(graph: &Graph, costs: &mut Costs, limit: i32) -> i32 {
    let mut nodes =
        Vec::from_iter((0..graph.size()).filter(|&node| graph.costs[node].sort.is_some()));
    // Those that have only one pipe are packed first.
    nodes.sort_by_cached_key(|&node| costs.fit([graph.costs[node].sort; 2].into_iter().flatten()));
    let (mut rows, mut units) = (Vec::<Row>::new(), [0; 16]);
    let mut first_open = rustc_hash::FxHashMap::default();
    for node in nodes {
        let open = first_open.entry(graph.costs[node].sort).or_insert(0);
        let mut with_room = rows.iter().enumerate().skip(*open);
        let found = with_room.find_map(|(index, row)| {
            Some((index, room_in(row, node, 0..=row.len(), &graph.costs, costs)?))
        });
        let (index, position) = found.unwrap_or((rows.len(), 0));
        rows.resize(rows.len().max(index + 1), Row::new());
        rows[index].insert(position, node);
        *open = index;
        graph.costs[node]
            .unit
            .into_iter()
            .for_each(|(unit, busy)| units[usize::from(unit) % 16] += busy);
    }
    let issuing = rows.len() as u32 + graph.costs.iter().map(|cost| cost.after).sum::<u32>();
    let (mut least, mut most) = (units.into_iter().fold(issuing, u32::max) as i32, limit);
    while least < most {
        let middle = (least + most) / 2;
        if heights(graph, middle).is_some() { most = middle } else { least = middle + 1 }
    }
    least
}

/// How the nodes of a loop get in each other's way in different cycles.
pub struct Clashes {
    /// Each node's number among the kinds that there are.
    kinds: Vec<usize>,
    /// For two kinds: the distances after one of the first at which one of the second cannot issue.
    banned: Vec<Vec<Vec<i32>>>,
}

impl Clashes {
    /// Those of a graph.
    pub fn of(graph: &Graph, costs: &mut Costs) -> Self {
        let mut distinct = Vec::<Cost>::new();
        let kind = |cost: &Cost| {
            distinct.iter().position(|other| other.sort == cost.sort).unwrap_or_else(|| {
                distinct.push(*cost);
                distinct.len() - 1
            })
        };
        let kinds = graph.costs.iter().map(kind).collect();
        let mut between = |first: &Cost, later: &Cost| {
            let Some((own, other)) = first.sort.zip(later.sort) else { return Vec::new() };
            let shared =
                first.unit.filter(|(unit, _)| later.unit.is_some_and(|(other, _)| other == *unit));
            let (busy, bits) =
                (shared.map_or(0, |(_, busy)| busy), costs.collision(own, other).banned);
            let is_banned = |&distance: &u32| {
                distance < busy
                    || (1..=first.after).contains(&distance)
                    || bits.unbounded_shr(distance) & 1 != 0
            };
            (0..=busy.max(first.after).max(u8::BITS))
                .filter(is_banned)
                .map(|distance| distance as i32)
                .collect()
        };
        let banned = distinct
            .iter()
            .map(|first| distinct.iter().map(|later| between(first, later)).collect())
            .collect();
        Self { kinds, banned }
    }

    /// Whether nodes at these times would clash with themselves, a period later.
    pub fn wrap(&self, times: &[u32], period: i32) -> bool {
        let near = |(_, time): &(usize, i32)| *time < u8::BITS as i32;
        let timed =
            || times.iter().enumerate().map(|(node, &time)| (self.kinds[node], time as i32));
        timed().filter(near).any(|(later, start)| {
            timed()
                .any(|(first, time)| self.banned[first][later].contains(&(period + start - time)))
        })
    }

    /// How much a node keeps others out.
    pub fn weight(&self, node: usize) -> usize {
        self.banned[self.kinds[node]].iter().map(Vec::len).sum()
    }
}

/// Nodes at their times, and in the rows that those come to.
pub struct Table<'a> {
    graph: &'a Graph,
    clashes: &'a Clashes,
    branch: usize,
    period: i32,
    times: Vec<Option<i32>>,
    rows: Vec<Row>,
    /// For each kind and row: how many nodes keep it out.
    bans: Vec<Vec<i32>>,
}

impl<'a> Table<'a> {
    /// An empty one.
    pub fn new(graph: &'a Graph, clashes: &'a Clashes, branch: usize, period: i32) -> Self {
        let rows = vec![Row::new(); period as usize];
        let bans = vec![vec![0; period as usize]; clashes.banned.len()];
        Self { graph, clashes, branch, period, times: vec![None; graph.size()], rows, bans }
    }

    /// Places every node, in the order of `queue` and no earlier than its floor. It gives up if the
    /// `effort`, which counts the rows that may yet be tried, runs out.
    /// If it `packs`, a node that stops the others for a while starts at a multiple of that while.
    pub fn fill(
        mut self,
        packs: bool,
        (queue, floors): (Vec<usize>, Vec<i32>),
        effort: &mut usize,
        costs: &mut Costs,
    ) -> Option<Self> {
        let (graph, period) = (self.graph, self.period);
        let mut tried = vec![i32::MIN; graph.size()];
        for _ in 0..PATIENCE * graph.size() {
            let Some(&node) = queue.iter().find(|&&node| self.times[node].is_none()) else {
                return Some(self);
            };
            let length = if packs { 1 + graph.costs[node].after as i32 } else { 1 };
            let suits = |time: &i32| {
                time.rem_euclid(period) % length == 0 && time.rem_euclid(period) + length <= period
            };
            let from = |time: i32| (time..time + period).find(suits).unwrap_or(time);
            let earliest = from(self.earliest(node).max(floors[node]));
            // It is better to move a rival than everything that follows.
            let latest =
                self.latest(node).filter(|&latest| latest >= earliest && tried[node] < latest);
            let mut times =
                (earliest..=latest.unwrap_or(i32::MAX).min(earliest + period - 1)).filter(suits);
            let free = times.find(|&time| self.place(node, time, costs));
            *effort =
                effort.checked_sub(free.map_or(period, |time| time + 1 - earliest) as usize)?;
            tried[node] = free.unwrap_or_else(|| {
                let time = from(earliest.max(tried[node].saturating_add(1)));
                self.force(node, time, costs);
                time
            });
            for edge in graph.successors[node].iter().filter(|edge| edge.node != node) {
                if self.times[edge.node].is_some_and(|time| time < tried[node] + span(edge, period))
                {
                    self.remove(edge.node);
                }
            }
        }
        None
    }

    /// Moves the branch toward the end, but not past the next turn of a node that it `keeps`. Then moves
    /// each result as near to its uses as there is room for.
    pub fn compact(
        &mut self,
        has_result: impl Fn(usize) -> bool,
        keeps: &[usize],
        costs: &mut Costs,
    ) {
        let last = self.times.iter().flatten().copied().max().unwrap_or(0);
        self.sink(&has_result, last, costs);
        let first = keeps.iter().map(|&node| self.time(node)).fold(last, i32::min);
        let latest = self.latest(self.branch).unwrap_or(i32::MAX).min(first + self.period - 1);
        let earliest = self.time(self.branch);
        self.shift(
            self.branch,
            (last..=latest).chain((earliest..last.min(latest + 1)).rev()),
            costs,
        );
        self.sink(&has_result, last.max(self.time(self.branch)), costs);
    }

    fn sink(&mut self, has_result: impl Fn(usize) -> bool, last: i32, costs: &mut Costs) {
        let mut nodes = Vec::from_iter((0..self.times.len()).filter(|&node| has_result(node)));
        nodes.sort_by_key(|&node| Reverse(self.time(node)));
        for node in nodes {
            if let Some(latest) = self.latest(node) {
                self.shift(node, (self.time(node)..=latest.min(last)).rev(), costs);
            }
        }
    }

    /// Each node's time, counted so that the branch ends a period and the first is in the first. Also the
    /// rows, in that order.
    pub fn finish(mut self) -> (Vec<i32>, Vec<Row>) {
        let origin = self.time(self.branch) + 1;
        let first =
            self.times.iter().flatten().map(|time| (time - origin).div_euclid(self.period)).min();
        let origin = origin + first.unwrap_or(0) * self.period;
        self.rows.rotate_left(origin.rem_euclid(self.period) as usize);
        (self.times.iter().flatten().map(|time| time - origin).collect(), self.rows)
    }

    fn time(&self, node: usize) -> i32 {
        self.times[node].expect("it has been placed")
    }

    fn row(&self, time: i32) -> usize {
        time.rem_euclid(self.period) as usize
    }

    fn earliest(&self, node: usize) -> i32 {
        let edges = self.graph.predecessors[node].iter();
        edges
            .filter_map(|edge| Some(self.times[edge.node]? + span(edge, self.period)))
            .fold(0, i32::max)
    }

    fn latest(&self, node: usize) -> Option<i32> {
        let edges = self.graph.successors[node].iter().filter(|edge| edge.node != node);
        edges.filter_map(|edge| Some(self.times[edge.node]? - span(edge, self.period))).min()
    }

    /// Moves a node to the first of `times` that has room.
    fn shift(&mut self, node: usize, mut times: impl Iterator<Item = i32>, costs: &mut Costs) {
        let time = self.time(node);
        let position = self.remove(node);
        if !times.any(|time| self.place(node, time, costs)) {
            self.insert(node, time, position);
        }
    }

    fn room(&self, node: usize, row: &[usize], costs: &mut Costs) -> Option<usize> {
        let last = row.len() - usize::from(row.last() == Some(&self.branch));
        room_in(
            row,
            node,
            if node == self.branch { last..=last } else { 0..=last },
            &self.graph.costs,
            costs,
        )
    }

    fn place(&mut self, node: usize, time: i32, costs: &mut Costs) -> bool {
        let row = self.row(time);
        let is_banned = self.bans[self.clashes.kinds[node]][row] > 0;
        let position = if is_banned { None } else { self.room(node, &self.rows[row], costs) };
        position.map(|position| self.insert(node, time, position)).is_some()
    }

    /// Places a node, and removes those that are in its way.
    fn force(&mut self, node: usize, time: i32, costs: &mut Costs) {
        let Clashes { kinds, banned } = self.clashes;
        for other in 0..self.times.len() {
            let Some(own) = self.times[other] else { continue };
            let hits = |first: usize, later: usize, gap: i32| {
                banned[kinds[first]][kinds[later]]
                    .iter()
                    .any(|distance| (distance - gap) % self.period == 0)
            };
            if hits(node, other, own - time) || hits(other, node, time - own) {
                self.remove(other);
            }
        }
        while !self.place(node, time, costs) {
            let row = &self.rows[self.row(time)];
            let mut makes_room = |other: &usize| {
                self.room(
                    node,
                    &Row::from_iter(row.iter().copied().filter(|own| own != other)),
                    costs,
                )
                .is_some()
            };
            self.remove(row.iter().copied().find(&mut makes_room).unwrap_or(row[0]));
        }
    }

    fn insert(&mut self, node: usize, time: i32, position: usize) {
        let row = self.row(time);
        self.rows[row].insert(position, node);
        self.times[node] = Some(time);
        self.ban(node, time, 1);
    }

    /// Takes a node out, and returns its position in its row.
    fn remove(&mut self, node: usize) -> usize {
        let time = self.time(node);
        let row = self.row(time);
        let position =
            self.rows[row].iter().position(|&own| own == node).expect("it is in its row");
        self.rows[row].remove(position);
        self.times[node] = None;
        self.ban(node, time, -1);
        position
    }

    fn ban(&mut self, node: usize, time: i32, change: i32) {
        let (banned, own) = (&self.clashes.banned, self.clashes.kinds[node]);
        for (kind, bans) in self.bans.iter_mut().enumerate() {
            let (after, before) = (banned[own][kind].iter(), banned[kind][own].iter());
            for other in
                after.map(|distance| time + distance).chain(before.map(|distance| time - distance))
            {
                bans[other.rem_euclid(self.period) as usize] += change;
            }
        }
    }
}
